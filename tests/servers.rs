//! Servers and proxies that are set up in ways which once gave a wrong answer.

use std::io::Read;
use std::process::Command;

use crate::support::*;

#[test]
fn a_proxy_that_passes_for_one_server_is_read_back_and_gets_one_key_a_script() {
    let proxy = ShardingProxy::start("maxmemory 2mb\nmaxmemory-policy allkeys-lru");
    let cli = Cli::at(&proxy.url());
    cli.write("a.csv", shops(200))
        .run("sync a.csv $K --json")
        .ok()
        .counts(&[("created", 200)]);
    cli.run("verify a.csv $K --compare-data").ok();
    cli.write("b.csv", shops(30_000))
        .run("preheat b.csv $K")
        .exits(3)
        .says("gone since they were written");
}

#[test]
fn an_error_in_the_place_of_a_value_is_a_failure_and_no_missing_key() {
    let mut proxy = ShardingProxy::start("");
    let cli = Cli::at(&proxy.url());
    cli.write("a.csv", shops(100)).run("preheat a.csv $K").ok();
    let (up, down) = (proxy.servers[0].size(), proxy.servers[1].size());
    proxy.servers[1].daemon.kill();
    let names: String = (1..=100).map(|id| format!("cache:shop:{id}\n")).collect();
    cli.write("keys", names);
    for (command, outcome) in [
        ("verify a.csv $K", "ok"),
        ("sync a.csv $K", "same"),
        ("sweep --keys-from keys", "skipped"),
    ] {
        cli.run(&format!("{command} --json"))
            .exits(3)
            .says("upstream")
            .counts(&[(outcome, up), ("failed", down)]);
    }
    cli.run("inspect --keys-from keys")
        .exits(3)
        .never("missing  ");
}

#[test]
fn a_cluster_that_hides_its_slots_is_an_error() {
    let cluster = Cluster::start();
    cluster
        .0
        .iter()
        .for_each(|node| node.tell("ACL SETUSER default -cluster"));
    Cli::at(&cluster.url())
        .run("inspect 'cache:*'")
        .exits(3)
        .says("+cluster|slots");
    let (redis, cli) = setup();
    redis.tell("ACL SETUSER default -cluster");
    cli.run("put a 1").ok();
}

#[test]
fn both_kinds_of_redisson_waiter_are_woken() {
    let cluster = Cluster::start();
    let cli = Cli::at(&cluster.url());
    // `b` is on the first node.
    let node = &cluster.0[0];
    let has_sharded_channels =
        node.ask::<Vec<redis::Value>>("COMMAND INFO ssubscribe") != [redis::Value::Nil];
    let kinds = if has_sharded_channels {
        &["SUBSCRIBE", "SSUBSCRIBE"][..]
    } else {
        &["SUBSCRIBE"]
    };
    for command in [
        "refresh {b} --exec 'echo 1' --lock-kind redisson",
        "unlock {b}",
    ] {
        if command.starts_with("unlock") {
            node.tell("HSET lock:{b} client:1 1");
        }
        let subscribe = |kind: &&str| {
            let mut waiter = node.connect();
            waiter.set_read_timeout(Some(PATIENCE)).unwrap();
            redis::cmd(kind)
                .arg("redisson_lock__channel:lock:{b}")
                .exec(&mut waiter)
                .unwrap();
            waiter
        };
        let waiters: Vec<_> = kinds.iter().map(subscribe).collect();
        cli.run(command).ok();
        for mut waiter in waiters {
            let message: Vec<String> =
                redis::from_redis_value(waiter.recv_response().unwrap()).unwrap();
            assert_eq!(message[2], "0");
        }
    }
}

#[test]
fn the_acl_in_the_manual_is_enough_and_doctor_misses_its_channel() {
    let mut manual = String::new();
    std::fs::File::open(format!("{ROOT}/docs/config.md"))
        .unwrap()
        .read_to_string(&mut manual)
        .unwrap();
    let acl = manual
        .lines()
        .find(|line| line.starts_with("ACL SETUSER"))
        .unwrap();
    let redis = Redis::with("acl-pubsub-default resetchannels");
    let knows_spublish =
        redis.ask::<Vec<redis::Value>>("COMMAND INFO spublish") != [redis::Value::Nil];
    redis.tell(&if knows_spublish {
        acl.to_owned()
    } else {
        acl.replace(" +spublish", "")
    });
    let cli = Cli::at(&format!(
        "redis://cachectl:PASSWORD@127.0.0.1:{}",
        redis.port
    ));
    cli.write("a.csv", shops(100));
    for command in [
        "preheat a.csv $K --backup b",
        "refresh $K --from a.csv --lock-kind redisson",
        "sync a.csv $K",
        "expire $K --yes",
        "delete cache:shop:1",
    ] {
        cli.run(command).ok().never("warning");
    }
    cli.run("doctor $K --lock-kind redisson").ok();
    redis.tell("ACL SETUSER cachectl resetchannels");
    cli.run("doctor $K --lock-kind redisson")
        .exits(1)
        .prints("&redisson_lock__channel:*");
}

#[test]
fn doctor_tells_a_renamed_command_from_a_denied_one() {
    let redis = Redis::with("rename-command EVAL \"\"");
    let cli = Cli::at(&redis.url());
    cli.run("doctor")
        .exits(1)
        .prints("has no EVAL command")
        .never("ACL SETUSER");
    cli.run("put a 1").exits(3).says("has no EVAL command");
    cli.write("a.csv", shops(100)).run("preheat a.csv $K").ok();
}

#[test]
fn tls_mistakes_are_named() {
    let cli = Cli::offline();
    let (redis, url) = tls_redis(cli.folder.path());
    cli.run(&format!(
        "inspect --url rediss://127.0.0.1:{} --tls-ca ca.pem --timeout 1s",
        redis.port
    ))
    .exits(3)
    .says("does not speak TLS");
    cli.run(&format!(
        "inspect --url {url} --tls-ca ca.pem --tls-cert cert.pem --tls-key ca.key"
    ))
    .exits(2)
    .says("--tls-key is not the key");

    let port = free_port();
    let folder = cli.folder.path().display();
    let self_signed = |extensions: &str| {
        let request = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=localhost -keyout own.key -out own.pem";
        succeed(
            Command::new(program("openssl"))
                .current_dir(&cli.folder)
                .args(request.split(' '))
                .args(extensions.split_whitespace()),
        );
        Redis::with(&format!(
            "tls-port {port}\ntls-cert-file {folder}/own.pem\ntls-key-file {folder}/own.key\ntls-auth-clients no"
        ))
    };
    let command = format!("inspect --url rediss://127.0.0.1:{port} --tls-ca own.pem");
    let as_openssl_makes_it = self_signed("");
    cli.run(&command).exits(3).says("basicConstraints=CA:FALSE");
    cli.run(&format!("{command} --tls-insecure")).ok();
    drop(as_openssl_makes_it);
    let _as_advised =
        self_signed("-addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1");
    cli.run(&command).ok();
}

#[test]
fn a_failover_that_another_sentinel_leads_is_followed() {
    let watched = Watched::start();
    let other = Redis::with(&format!(
        "sentinel monitor main 127.0.0.1 {} 2\nsentinel down-after-milliseconds main 60000",
        watched.primary.port
    ));
    let url = format!(
        "redis+sentinel://127.0.0.1:{},127.0.0.1:{}/main",
        other.port, watched.sentinel.port
    );
    // It keeps the first sentinel from hearing of the failover, as it does for a moment anyway.
    for server in [&watched.primary, &watched.replica] {
        server.tell("ACL SETUSER default -publish");
    }
    other.tell("ACL SETUSER default -publish");
    watched.fail_over();
    let cli = Cli::at(&url);
    cli.write("a.csv", shops(100))
        .run("preheat a.csv $K --retry-for 60s")
        .ok();
    assert_eq!(watched.replica.size(), 100);
}
