//! What is said when a server refuses a command or answers nonsense.

use std::io::{Read, Write};
use std::net::TcpListener;

use crate::faults::EVERY_COMMAND;
use crate::support::*;

#[test]
fn each_refusal_has_its_own_message() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(3));
    let writers = |cli: &Cli, cause: &str| {
        for command in [
            "preheat a.csv $K --allow memory",
            "put a 1",
            "refresh a --exec 'echo 1'",
        ] {
            cli.run(command).exits(3).says(cause);
        }
    };
    let replica = replica_of(&redis);
    let on_replica = Cli::at(&replica.url());
    writers(on_replica.write("a.csv", shops(3)), "read-only replica");
    drop(replica);
    redis.tell("CONFIG SET maxmemory 1");
    writers(&cli, "out of memory");
    redis.tell("CONFIG SET maxmemory 0");
    redis.tell("ACL SETUSER default -set -mset");
    writers(&cli, "permission");
    cli.run(&format!("inspect --url 127.0.0.1:{}", free_port()))
        .exits(3)
        .says("cannot connect");
}

#[test]
fn a_server_that_is_loading_says_so() {
    let mut redis = Redis::with("key-load-delay 1000000\nrdbcompression no");
    let cli = Cli::at(&redis.url());
    // While loading, a server answers after every 2 MiB.
    (0..30).for_each(|id| redis.tell(&format!("SETRANGE large:{id} 2100000 x")));
    redis.tell("SAVE");
    redis.restart_until("Loading RDB");
    cli.run("inspect cache:shop:1 --timeout 20s --retry-for 200ms")
        .exits(3)
        .says("still loading");
}

#[test]
fn no_answer_from_a_server_causes_a_panic() {
    let answers = [
        "HTTP/1.1 400 Bad Request\r\n\r\n",
        "+OK\r\n",
        ":-7\r\n",
        "$-1\r\n",
        "*0\r\n",
        "*2\r\n:1\r\n*1\r\n:2\r\n",
        "$99999999999999\r\n",
        "-MOVED 1 nowhere\r\n",
        "*1\r\n*3\r\n:9\r\n:-5\r\n*2\r\n$0\r\n\r\n:99999\r\n",
        "-ERR \x1b[2J\r\n",
    ];
    for answer in answers {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cli = Cli::at(&listener.local_addr().unwrap().to_string());
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                std::thread::spawn(move || {
                    let mut request = [0; 1 << 16];
                    while let Ok(length @ 1..) = client.read(&mut request) {
                        let commands =
                            1 + memchr::memmem::find_iter(&request[..length], b"\r\n*").count();
                        let _ = client.write_all(answer.repeat(commands).as_bytes());
                    }
                });
            }
        });
        cli.write("a.csv", shops(3));
        for command in EVERY_COMMAND {
            let ran = cli
                .run(&format!(
                    "{command} --timeout 100ms --retry-for 0{}",
                    if command.starts_with("refresh") {
                        " --wait 0"
                    } else {
                        ""
                    }
                ))
                .never("\x1b");
            assert!(matches!(ran.code, Some(0..=4)), "{ran}");
        }
    }
}

#[test]
fn a_password_is_in_no_output() {
    const SECRET: &str = "s3cr#t";
    let redis = Redis::with("requirepass right");
    let renamed = Redis::with("rename-command AUTH \"\"");
    let (port, closed) = (redis.port, free_port());
    let urls = [
        format!("redis://:{SECRET}@127.0.0.1:{port}"),
        format!("redis://{SECRET}@127.0.0.1:{port}"),
        format!("redis://app:{SECRET}@127.0.0.1:{closed}"),
        format!("redis://:{SECRET}@127.0.0.1:{}", renamed.port),
        format!("rediss://:{SECRET}@127.0.0.1:{port}"),
        format!("redis+sentinel://:{SECRET}@127.0.0.1:{port}/main"),
        format!("redis://:{SECRET}@127.0.0.1:{port}/x"),
        format!("redis://app:{SECRET}"),
        format!("ftp://:{SECRET}@127.0.0.1:{closed}"),
    ];
    let hidden = |ran: Ran| assert!(matches!(ran.never("s3cr").code, Some(2 | 3)));
    for url in &urls {
        for command in ["inspect --timeout 300ms", "doctor --timeout 300ms --json"] {
            hidden(Cli::offline().run(&format!("{command} --url '{url}'")));
            hidden(Cli::at(url).run(command));
            hidden(
                Cli::offline()
                    .write("cachectl.toml", format!("url = '{url}'"))
                    .run(command),
            );
        }
    }
    let cli = Cli::at(&redis.url())
        .with("CACHECTL_PASSWORD", SECRET)
        .with("REDISCLI_AUTH", SECRET)
        .with("CACHECTL_SQL_URL", &urls[0]);
    hidden(cli.run("inspect").says("refused the password"));
    hidden(cli.run(&format!("doctor '{}'", urls[0])));
    hidden(cli.run("preheat $K --query 'select 1'"));
    hidden(cli.run(&format!(
        "preheat $K --query 'select 1' --sql-url 'mysql://127.0.0.1:{closed}/db;password=s3cr'"
    )));
    cli.run("preheat --help").ok().never("s3cr");
    cli.write("password", "right\n")
        .run("inspect --password-file password")
        .ok();
    hidden(
        cli.write("cachectl.toml", format!("url = {}", urls[0]))
            .run("inspect"),
    );
    hidden(
        cli.write("cachectl.toml", format!("password = '{SECRET}'"))
            .run("inspect"),
    );
    Cli::at(&redis.url())
        .run("inspect")
        .exits(3)
        .says("needs a password");
}
