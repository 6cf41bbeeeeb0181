//! `sync`: passes, the plan, and the service.

use std::io::Write;
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::service::{rounds, stop};
use crate::support::*;

const FAR: i64 = 1_893_524_645_678;
const CONFIG: &str = "[cache.shop]\nkey = 'cache:shop:{id}'\nquery = 'select * from shop'\n";

fn table(database: &Database, rows: u32) {
    let values: Vec<String> = (1..=rows)
        .map(|id| format!("({id},'Shop {id}',20,1)"))
        .collect();
    database.run("create table shop (id integer primary key, name varchar(40), price integer, version integer)");
    database.run(&format!("insert into shop values {}", values.join(",")));
}

fn row(id: u32, price: u32, version: u32) -> String {
    format!(r#"{{"id":{id},"name":"Shop {id}","price":{price},"version":{version}}}"#)
}

fn configured(url: &str, database: &Database) -> Cli {
    let cli = Cli::at(url).with("CACHECTL_SQL_URL", &database.url);
    cli.write("cachectl.toml", CONFIG);
    cli
}

/// A cache that is equal to a SQLite table.
fn warm(rows: u32) -> (Redis, Database, Cli) {
    let redis = Redis::start();
    let database = Database::sqlite();
    table(&database, rows);
    let cli = configured(&redis.url(), &database);
    cli.run("preheat").ok();
    (redis, database, cli)
}

#[test]
fn a_pass_mends_what_differs_and_rewrites_nothing_else() {
    for database in [
        Database::sqlite(),
        Database::mariadb(),
        Database::postgres(),
    ] {
        let redis = Redis::start();
        table(&database, 1200);
        let cli = configured(&redis.url(), &database);
        cli.run("sync --json").ok().counts(&[("created", 1200)]);
        database.run("update shop set price = 25 where id = 1; delete from shop where id = 2; insert into shop values (2000,'Shop 2000',20,1)");
        redis.tell("DEL cache:shop:3");
        redis.tell("SET cache:shop:4 '' EX 600");
        let respelled = envelope(
            r#"{"version":1,"price":20.0,"name":"Shop \u0035","id":5}"#,
            PAST,
        );
        redis.set("cache:shop:5", &respelled);
        redis.tell("SET cache:shop:6:mutex 1 EX 600");

        let ran = cli.run("sync --json").exits(1);
        let report = ran
            .counts(&[("created", 3), ("updated", 1), ("same", 1196), ("gone", 1)])
            .json();
        assert_eq!(report["keys"].as_array().unwrap().len(), 5);
        assert_eq!(
            report["members"],
            serde_json::json!([{"member": "price", "keys": 1}])
        );
        assert_eq!(
            (data(&redis, "cache:shop:1"), redis.pttl("cache:shop:4")),
            (row(1, 25, 1), -1)
        );
        assert_eq!(redis.get("cache:shop:5"), Some(respelled));
        cli.run("sync --on-gone delete").exits(2).says("--yes");
        cli.run("sync --on-gone delete --yes --within 1m --json")
            .ok()
            .counts(&[("renewed", 1), ("same", 1199), ("gone", 1)]);
        cli.run("sync --json").ok().counts(&[("same", 1200)]);
        assert_eq!(redis.size(), 1201);
    }
}

#[test]
fn the_plan_shows_members_and_examples_and_writes_nothing() {
    let (redis, database, cli) = warm(100);
    database.run("update shop set price = 25 where id > 90; update shop set name = 'New' where id = 91; delete from shop where id = 1");
    redis.tell("DEL cache:shop:2");
    let changes = redis.info("rdb_changes_since_last_save");
    let plan = cli.run("sync --dry-run --on-gone null").ok().stdout;
    for line in [
        "to create: 1\n  cache:shop:2\n",
        "to change: 10\n  cache:shop:91\n",
        "    price: 20 -> 25\n",
        "to remove: 1\n",
        "price   10\nname    1\n",
        "... and 5 more",
    ] {
        assert!(plan.contains(line), "{line:?} in {plan}");
    }
    assert_eq!(
        cli.run("sync --dry-run --json").ok().json()["preview"],
        true
    );
    assert_eq!(redis.info("rdb_changes_since_last_save"), changes);
}

#[test]
fn too_many_gone_keys_are_not_removed() {
    let (redis, database, cli) = warm(200);
    database.run("delete from shop where id > 179; update shop set price = 25 where id = 1");
    let before = redis.snapshot();
    cli.run("sync --on-gone delete --yes")
        .exits(2)
        .says("21 of 200 keys")
        .says("--max-gone 21");
    cli.run("sync --on-gone delete --dry-run")
        .ok()
        .says("this is refused");
    assert_eq!(redis.snapshot(), before);

    let service = cli.spawn("sync --on-gone delete --yes --every 1h --format jsonl");
    wait_until("a pass is done", || rounds(&service).len() == 1);
    stop(service).says("--max-gone allows 20");
    assert_eq!(
        (data(&redis, "cache:shop:1"), redis.size()),
        (row(1, 25, 1), 200)
    );

    cli.run("sync --on-gone null --yes --max-gone 11% --json")
        .ok()
        .counts(&[("gone", 21), ("same", 179)]);
    assert_eq!(redis.get("cache:shop:200").as_deref(), Some(""));
    database.run("delete from shop");
    cli.run("sync --on-gone delete --yes --max-gone 100% --json")
        .ok()
        .counts(&[("gone", 179)]);
}

#[test]
fn a_row_that_the_stream_lacked_is_loaded_before_its_key_counts_as_gone() {
    let (redis, database, cli) = warm(20);
    database.run("delete from shop where id > 5");
    let relay = Relay::start(redis.port, Default::default());
    let gate = relay.hold("SCAN", 0);
    let running = cli.spawn(&format!(
        "sync --on-gone delete --yes --json --url {}",
        relay.url()
    ));
    gate.wait();
    database.run("insert into shop select id + 5, 'Shop ' || (id + 5), 20, 1 from shop");
    gate.open(Then::PassItOn);
    running.wait().ok().counts(&[("same", 10), ("gone", 10)]);
    assert_eq!(redis.size(), 10);
}

#[test]
fn a_bad_row_a_held_lock_and_a_foreign_value_do_not_hold_up_their_batch() {
    let (redis, database, cli) = warm(50);
    database.run("update shop set price = 25; update shop set price = 'n/a' where id = 1");
    redis.tell("SET lock:shop:2 1 EX 600");
    redis.set("cache:shop:3", "{\"id\":3}");
    let ran = cli
        .run("sync --type price=number --wait 100ms --json")
        .exits(4)
        .says("skipped row 1");
    let ran = ran.counts(&[("updated", 47), ("locked", 1), ("refused", 2)]);
    assert_eq!(ran.json()["rejected"], 1);
    assert_eq!(data(&redis, "cache:shop:1"), row(1, 20, 1));
}

#[test]
fn composite_keys_are_loaded_in_batches() {
    let database = Database::mariadb();
    database.run("create table stock (shop int, sku varchar(9), n int, primary key (shop, sku))");
    database.run("insert into stock select seq % 10, concat('s', seq), seq from seq_1_to_2000");
    let redis = Redis::start();
    let cli = Cli::at(&redis.url()).with("CACHECTL_SQL_URL", &database.url);
    let selects = || {
        database
            .run("show global status like 'Com_select'")
            .split_whitespace()
            .last()
            .unwrap()
            .parse::<u32>()
            .unwrap()
    };
    let source = "--key stock:{shop}:{sku} --query 'select * from stock' --json";
    cli.run(&format!("sync {source}"))
        .ok()
        .counts(&[("created", 2000)]);
    cli.run(&format!("refresh 'stock:*' {source}"))
        .ok()
        .counts(&[("refreshed", 2000)]);
    assert!(selects() < 100, "{}", selects());
    cli.run(&format!("verify {source} --compare-data")).ok();
}

#[test]
fn a_file_is_a_snapshot() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(3)).write(
        "cachectl.toml",
        "[cache.shop]\nkey = 'cache:shop:{id}'\nfrom = 'a.csv'",
    );
    cli.run("sync").exits(2).says("snapshot");
    cli.run("sync a.csv --every 1s")
        .exits(2)
        .says("--allow snapshot");
    cli.write("bad.csv", shops(3) + "3,Twice,1\n")
        .run("sync bad.csv")
        .exits(2)
        .says("line 5");
    assert_eq!(redis.size(), 0);
    cli.shell("cachectl sync - < a.csv")
        .ok()
        .prints("3 created");
}

#[test]
fn with_no_envelope_only_existing_keys_are_kept_equal() {
    let (redis, database, cli) = warm(3);
    redis.tell("FLUSHDB");
    redis.set("cache:shop:1", row(1, 20, 1));
    redis.set("cache:shop:2", row(2, 20, 1));
    database.run("update shop set price = 25 where id = 2");
    cli.run("sync --envelope none --ttl 10m --json")
        .ok()
        .says("1 key absent")
        .counts(&[("updated", 1), ("same", 2)]);
    assert_eq!(
        (redis.get("cache:shop:2"), redis.size()),
        (Some(row(2, 25, 1)), 2)
    );
    assert!((1..=600_000).contains(&redis.pttl("cache:shop:2")));
    cli.run("sync --envelope none --existing-only=false --json")
        .ok()
        .counts(&[("created", 1), ("same", 2)]);
}

#[test]
fn several_caches_are_kept_on_every_topology() {
    let database = Database::sqlite();
    table(&database, 600);
    let cluster = Cluster::start();
    let watched = Watched::start();
    let proxy = Twemproxy::start();
    for (url, can_scan) in [
        (cluster.url(), true),
        (watched.url(), true),
        (proxy.url(), false),
    ] {
        let cli = configured(&url, &database);
        let names = "[cache.name]\nkey = 'cache:name:{id}'\nquery = 'select id, name from shop'\n";
        cli.write("cachectl.toml", format!("{CONFIG}{names}"));
        cli.run("sync --json").ok().counts(&[("created", 1200)]);
        cli.run(&format!("put cache:shop:999 '{}'", row(999, 1, 1)))
            .ok();
        cli.run(&format!("put cache:shop:1 '{}'", row(1, 1, 1)))
            .ok();
        let ran = cli.run("sync --on-gone delete --yes --json").ok();
        if can_scan {
            ran.counts(&[("updated", 1), ("gone", 1), ("same", 1199)]);
        } else {
            ran.says("cannot be found")
                .counts(&[("updated", 1), ("same", 1199)]);
        }
        cli.run("verify --compare-data").ok();
    }
}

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
fn the_rate_limits_the_size_of_a_batch() {
    let (redis, database, cli) = warm(40);
    database.run("update shop set price = 25");
    redis.tell("CONFIG RESETSTAT");
    cli.run("sync --rate 39 --json")
        .ok()
        .counts(&[("updated", 40)]);
    // A lock, a write and a release for each key on its own.
    assert_eq!(redis.command_stat("eval", "calls"), 120.0);
}

/// The version in a key, or 0.
fn version(connection: &mut redis::Connection, id: u32) -> u32 {
    let value: Option<String> = redis::cmd("GET")
        .arg(format!("cache:shop:{id}"))
        .query(connection)
        .unwrap();
    let value: serde_json::Value = serde_json::from_str(&value.unwrap_or("{}".into())).unwrap();
    value["data"]["version"].as_u64().unwrap_or(0) as u32
}

/// Writers change rows and sometimes the cache; readers rebuild under the lock, with a plain SET
/// and a plain DEL. The application takes turns on a key among itself, so its own writes never go
/// backwards, and a version that does can only be ours.
#[test]
fn beside_a_live_application_no_newer_value_is_replaced_and_all_ends_equal() {
    const ROWS: u32 = 30;
    let (redis, database, cli) = warm(ROWS);
    database.run("pragma journal_mode = wal");
    let service = cli.spawn("sync --every 1ms --within 1m --on-gone delete --yes --format jsonl");
    let turns: Vec<std::sync::Mutex<u32>> = (0..=ROWS).map(|_| std::sync::Mutex::new(0)).collect();
    let is_over = AtomicBool::new(false);
    let act = |seed: u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let sql = rusqlite::Connection::open(database.folder.path().join("shop.db")).unwrap();
        let mut cache = redis.connect();
        while !is_over.load(Ordering::Relaxed) {
            let id = random.u32(1..=ROWS);
            let mut highest = turns[id as usize].lock().unwrap();
            let cached = version(&mut cache, id);
            assert!(
                cached >= *highest,
                "key {id} went back from {highest} to {cached}"
            );
            *highest = cached;
            let is_writer = random.bool();
            let lock = format!("lock:shop:{id}");
            if is_writer {
                sql.execute("update shop set version = version + 1 where id = ?", [id])
                    .unwrap();
            } else if !redis::cmd("SET")
                .arg(&[&lock, "1", "NX", "EX", "10"])
                .query::<bool>(&mut cache)
                .unwrap()
            {
                continue;
            }
            if !is_writer || random.bool() {
                *highest = sql
                    .query_row("select version from shop where id = ?", [id], |row| {
                        row.get(0)
                    })
                    .unwrap();
                let value = envelope(
                    &row(id, 20, *highest),
                    if random.bool() { FAR } else { PAST },
                );
                redis::cmd("SET")
                    .arg(format!("cache:shop:{id}"))
                    .arg(value)
                    .exec(&mut cache)
                    .unwrap();
            }
            if !is_writer {
                redis::cmd("DEL").arg(&lock).exec(&mut cache).unwrap();
            }
        }
    };
    let total = |outcome: &str| {
        rounds(&service)
            .iter()
            .map(|round| round["summary"][outcome].as_u64().unwrap())
            .sum::<u64>()
    };
    std::thread::scope(|scope| {
        let actors = [1, 2, 3].map(|seed| scope.spawn(move || act(seed)));
        wait_until("sync has both won and lost races", || {
            actors.iter().any(|actor| actor.is_finished())
                || total("updated") > 100 && total("superseded") > 10
        });
        is_over.store(true, Ordering::Relaxed);
    });
    let passes = rounds(&service).len();
    wait_until("a later pass has left no key out", || {
        let is_clean = |round: &serde_json::Value| {
            round["failing"] == serde_json::json!([]) && round["error"].is_null()
        };
        rounds(&service).iter().skip(passes + 1).any(is_clean)
    });
    stop(service);
    cli.run("verify --compare-data --json")
        .ok()
        .counts(&[("ok", ROWS.into())]);
}

#[test]
fn rows_that_a_load_does_not_find_count_against_the_limit_too() {
    let (redis, database, cli) = warm(200);
    database.run("update shop set price = 25");
    let by_key = "--query 'select * from shop' --query-one 'select * from shop where id = {id} and price = 20'";
    let command = format!("sync {by_key} --on-gone delete --yes --backup b");
    cli.run(&command).exits(2).says("200 of 200 keys");
    assert_eq!(redis.size(), 200);
    // The refusal has left no backup in the way.
    cli.run(&format!("{command} --max-gone 200")).ok();
    cli.run(&format!("sync {by_key} --json"))
        .exits(1)
        .counts(&[("gone", 200)]);
}

#[test]
fn missing_keys_that_would_not_fit_are_refused() {
    let (redis, database, cli) = warm(10);
    database.run("update shop set price = 25 where id = 1");
    database.run("with recursive n(i) as (select 11 union all select i + 1 from n where i < 400) insert into shop select i, hex(zeroblob(20000)), 20, 1 from n");
    redis.tell("CONFIG SET maxmemory 8mb");
    redis.tell("CONFIG SET maxmemory-policy allkeys-lru");
    cli.run("sync").exits(2).says("--allow memory");
    let service = cli.spawn("sync --every 1h --format jsonl");
    wait_until("a pass is done", || rounds(&service).len() == 1);
    stop(service).says("--allow memory");
    assert_eq!(
        (data(&redis, "cache:shop:1"), redis.size()),
        (row(1, 25, 1), 10)
    );
    cli.run("sync --allow memory").exits(3).says("were evicted");
}

#[test]
fn every_row_is_reported_when_redis_is_full() {
    let (redis, database, cli) = warm(3000);
    database.run("update shop set price = 25");
    cli.run("sync --backup b").ok();
    database.run("update shop set price = 30");
    redis.tell("CONFIG SET maxmemory 1");
    for command in ["sync", "restore b"] {
        cli.run(&format!("{command} --json"))
            .exits(3)
            .counts(&[("failed", 3000)]);
    }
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
