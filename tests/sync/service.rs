//! `sync --every`: polling, restarts and health.

use super::*;

fn answers(port: u16, path: &str, status: &str) -> bool {
    http(port, path).starts_with(&format!("HTTP/1.1 {status}"))
}

#[test]
fn the_service_polls_rides_out_restarts_and_shows_its_health() {
    let mut database = Database::mariadb();
    let mut redis = Redis::start();
    table(&database, 20);
    let cli = configured(&redis.url(), &database);
    let port = free_port();
    cli.run("sync --changed-column nope").exits(2).says("nope");
    cli.run("sync --every 1s --listen nowhere")
        .exits(2)
        .says("cannot listen");
    let service = cli.spawn(&format!(
        "sync --changed-column version --poll 20ms --listen 127.0.0.1:{port} --format jsonl"
    ));
    wait_until("it is ready", || answers(port, "/readyz", "200"));

    let mut idle: Vec<TcpStream> = (0..100)
        .map(|_| TcpStream::connect(("127.0.0.1", port)).unwrap())
        .collect();
    idle[99].write_all(b"\x00\xff nonsense\r\n\r\n").unwrap();
    database.run("update shop set price = 25, version = 2 where id = 1");
    wait_until("the change has arrived", || {
        data(&redis, "cache:shop:1") == row(1, 25, 2)
    });
    wait_until("it is counted", || {
        http(port, "/metrics").contains(r#"cachectl_keys_total{cache="shop",outcome="updated"} 1"#)
    });
    assert!(answers(port, "/healthz", "200") && answers(port, "/other", "404"));
    let metrics = http(port, "/metrics");
    cli.write("metrics", metrics.split_once("\r\n\r\n").unwrap().1);
    let promtool = program("promtool").display().to_string();
    cli.shell(&format!(
        "{promtool} check metrics < metrics; {promtool} check rules {ROOT}/examples/alerts.yml"
    ))
    .ok();
    assert!(
        metrics.contains("cachectl_lag_seconds_count 1") && !metrics.contains("cache:shop"),
        "{metrics}"
    );

    redis.tell("SAVE");
    redis.daemon.kill();
    wait_until("Redis is missed", || answers(port, "/readyz", "503"));
    redis.restart();
    wait_until("it is ready again", || answers(port, "/readyz", "200"));
    database.stop();
    wait_until("the database is missed", || answers(port, "/readyz", "503"));
    database.restart();
    database.run("update shop set price = 30, version = 3 where id = 2");
    wait_until("the change has arrived", || {
        data(&redis, "cache:shop:2") == row(2, 30, 3)
    });
    wait_until("it is ready again", || answers(port, "/readyz", "200"));
    let log = stop(service).lines();
    assert!(
        log.iter().any(|round| round["kind"] == "changes") && log[0]["summary"]["created"] == 20
    );
}

#[test]
fn one_caches_broken_query_does_not_stop_a_service_for_the_others() {
    for command in ["sync", "refresh --within 1h"] {
        let (redis, database, cli) = warm(3);
        database.run("create table other as select * from shop");
        cli.write(
            "cachectl.toml",
            format!("[cache.other]\nkey = 'other:{{id}}'\nquery = 'select * from other'\n{CONFIG}"),
        );
        cli.run("preheat").ok();
        let service = cli.spawn(&format!("{command} --every 50ms --format jsonl"));
        wait_until("a round is done", || !rounds(&service).is_empty());
        database.run("drop table other");
        wait_until("it is told", || service.stdout().contains("no such table"));
        database.run("update shop set price = 25");
        wait_until("the price has arrived", || {
            data(&redis, "cache:shop:1") == row(1, 25, 1)
        });
        stop(service);
    }
}

#[test]
fn a_service_that_cannot_write_ends_at_the_start() {
    let (redis, _database, cli) = warm(3);
    let replica = replica_of(&redis);
    cli.run(&format!("sync --every 1s --url {}", replica.url()))
        .exits(3)
        .says("read-only replica");
    redis.tell("ACL SETUSER default -eval");
    cli.run("refresh --stale --every 1s")
        .exits(3)
        .says("permission for EVAL");
}
