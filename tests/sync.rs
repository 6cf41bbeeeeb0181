//! `sync`: passes and the plan.

mod application;
mod gone;
mod service;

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
fn creations_that_a_lost_connection_cut_off_are_sent_again() {
    let redis = Redis::start();
    let relay = Relay::start(redis.port, Default::default());
    // The long rows put the cut well after the first script, which has 100 keys.
    let name = |id| match id {
        101..=103 => format!("{} end of {id}", "x".repeat(100_000)),
        _ => "short".to_owned(),
    };
    let rows: Vec<String> = (1..=206).map(|id| format!("{id},{}", name(id))).collect();
    relay.before("end of 103", || Then::HangUp);
    Cli::at(&relay.url())
        .write("a.csv", format!("id,name\n{}", rows.join("\n")))
        .run("sync --from a.csv $K --json")
        .ok()
        .counts(&[("created", 206)]);
    assert!(relay.has_fired());
    assert_eq!(redis.size(), 206);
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
        "price  10\nname   1\n",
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
