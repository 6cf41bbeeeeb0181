//! What every writer refuses or keeps apart: sources in doubt, other layouts and other caches.

mod newer;
mod reports;

use crate::refresh::{HELD, loads};
use crate::support::*;
use newer::during_a_rebuild;

const KEY: &str = "cache:shop:1";
const FAR: i64 = 1_893_524_645_678;

#[test]
fn no_kind_of_source_removes_keys_when_it_has_too_few_rows() {
    let (redis, cli) = setup();
    let database = Database::sqlite();
    database.run("create table shop (id integer primary key); insert into shop values (1), (2)");
    redis.fill("cache:shop:", 100, |_| envelope("1", PAST));
    let cli = cli.with("CACHECTL_SQL_URL", &database.url);
    cli.write("a.csv", shops(2));
    let before = redis.snapshot();
    for source in [
        "--from a.csv",
        "--query 'select * from shop'",
        "--query-one 'select * from shop where id = {id}'",
        "--exec '[ $CACHECTL_FIELD_ID -le 2 ] && echo 1 || echo null'",
    ] {
        for command in [
            "refresh 'cache:shop:*' --on-gone delete",
            "sweep 'cache:shop:*'",
        ] {
            cli.run(&format!("{command} $K --yes {source} --min-rows 90"))
                .exits(2)
                .says("fewer than --min-rows 90");
            assert_eq!(redis.snapshot(), before);
        }
    }
    cli.write(
        "cachectl.toml",
        "[cache.shop]\nkey = 'cache:shop:{id}'\nquery = 'select * from shop'\nmin-rows = 90",
    );
    cli.run("refresh --cache shop --on-gone delete --yes")
        .exits(2);
    cli.run("refresh cache:shop:9 --on-gone delete").ok();
    cli.run("refresh --cache shop --on-gone delete --yes --min-rows 2")
        .ok();
    assert_eq!(redis.size(), 2);
}

#[test]
fn a_new_key_beside_siblings_of_another_layout_is_refused() {
    let (redis, cli) = setup();
    redis.set(
        "cache:shop:2",
        r#"{"data":1,"expireTime":"2030-01-02T03:04:05Z"}"#,
    );
    for command in [
        "refresh cache:shop:1 --exec 'echo 1'",
        "refresh cache:shop:1 $K --exec 'echo 1'",
        "get cache:shop:1 --exec 'echo 1'",
        "put cache:shop:1 1",
    ] {
        cli.run(command)
            .exits(2)
            .says("another layout")
            .says("--envelope");
        assert_eq!(redis.size(), 1);
        cli.run(&format!("{command} --like cache:shop:2")).ok();
        redis.tell("DEL cache:shop:1");
        cli.run(&format!("{command} --allow layout")).ok();
        redis.tell("DEL cache:shop:1");
    }
    cli.run("put cache:user:1 1").ok();
}

const TWO_CACHES: &str = "
[cache.shop]
key = 'cache:shop:{id}'
from = 'a.csv'
[cache.user]
key = 'cache:user:{id}'
from = 'a.csv'
";

#[test]
fn delete_keeps_to_the_chosen_cache() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(2))
        .write("cachectl.toml", TWO_CACHES)
        .run("preheat")
        .ok();
    cli.run("delete --cache shop cache:shop:1 cache:user:1")
        .exits(2)
        .says("does not fit the cache shop");
    assert_eq!(redis.size(), 4);
}

#[test]
fn a_missing_like_key_stops_only_its_own_cache() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(2)).write(
        "cachectl.toml",
        format!("{TWO_CACHES}like = 'cache:user:9'"),
    );
    cli.run("preheat")
        .exits(1)
        .says("cache user: --like cache:user:9");
    assert_eq!(redis.size(), 2);
    for command in [
        "preheat --cache shop",
        "put cache:shop:1 1",
        "expire 'cache:shop:*' --yes",
        "inspect",
    ] {
        cli.run(command).ok();
    }
    for command in [
        "preheat --cache user",
        "put cache:user:1 1",
        "expire 'cache:user:*' --yes",
    ] {
        cli.run(command).exits(2).says("does not exist");
    }
    cli.run("doctor")
        .exits(1)
        .prints("--like cache:user:9")
        .prints("shop: ");
}

#[test]
fn reading_large_values_evicts_nothing() {
    let (redis, cli) = setup();
    let large = envelope(&format!("\"{}\"", "x".repeat(100_000)), FAR);
    // However many absent keys come first, they say nothing of the others' size.
    (601..=1000).for_each(|id| redis.set(format!("cache:shop:{id}"), &large));
    let used: u64 = redis.info("used_memory").parse().unwrap();
    redis.tell(&format!("CONFIG SET maxmemory {}", used + (12 << 20)));
    redis.tell("CONFIG SET maxmemory-policy allkeys-lru");
    let names: String = (1..=1000).map(|id| format!("cache:shop:{id}\n")).collect();
    cli.write("keys", names).write("a.csv", shops(1000));
    cli.run("verify a.csv $K --json")
        .exits(1)
        .counts(&[("missing", 600), ("ok", 400)]);
    cli.run("inspect --keys-from keys --summary").exits(1);
    assert_eq!(redis.info("evicted_keys"), "0");
}

#[test]
fn restore_takes_a_pipe_a_configured_rate_and_keys_that_were_written_twice() {
    let (redis, cli) = setup();
    redis.set(KEY, envelope("1", PAST));
    let before = redis.snapshot();
    during_a_rebuild(&redis, &cli, "put cache:shop:1 2 --backup b", "1").ok();
    // What the application wrote in between is the newest value that is not ours.
    cli.shell("cat b | cachectl restore - --json")
        .ok()
        .prints(r#""restored":1"#);
    assert_eq!(parts(&redis, KEY), ("1".to_owned(), FAR));

    redis.set(KEY, envelope("1", PAST));
    cli.write("a.csv", shops(40))
        .run("preheat a.csv $K --backup c")
        .ok();
    let scripts = redis.command_stat("eval", "calls");
    cli.write("cachectl.toml", "rate = 39")
        .shell("cachectl restore <(cat c)")
        .ok();
    assert_eq!(redis.snapshot(), before);
    // At that rate, a batch is one key.
    assert_eq!(redis.command_stat("eval", "calls") - scripts, 40.0);
}

#[test]
fn a_new_envelope_among_plain_values_is_a_warning_and_refused_under_strict() {
    let (redis, cli) = setup();
    redis.fill("cache:shop:", 3, shop);
    let command = "refresh cache:shop:9 --exec 'echo 1'";
    cli.run(&format!("{command} --strict"))
        .exits(2)
        .says("none was recognised");
    cli.run(command).ok().says("none was recognised");
}

#[test]
fn keys_that_share_a_lock_do_not_wait_for_each_other() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(1200)).run("preheat a.csv $K").ok();
    cli.run("refresh $K --from a.csv --lock lock:shops --wait 0 --json")
        .ok()
        .counts(&[("refreshed", 1200)]);
    cli.run("refresh 'cache:shop:1?' --exec 'echo 1' --lock lock:shops --wait 0 --json")
        .ok()
        .counts(&[("refreshed", 10)]);
    assert_eq!(redis.size(), 1200);
}

#[test]
fn a_slow_row_fails_alone() {
    let database = Database::postgres();
    database.run("create table shop as select n as id, case n when 7 then 600 else 0 end as nap from generate_series(1, 20) n; grant select on shop to app");
    let (redis, cli) = setup();
    redis.fill("cache:shop:", 20, |_| envelope(r#"{"id":0}"#, PAST));
    let query = "--query 'select id, pg_sleep(nap)::text as nap from shop' --columns id";
    let cli = cli.with("CACHECTL_SQL_URL", &database.url);
    let ran = cli.run(&format!("refresh $K {query} --load-timeout 3s --json"));
    ran.exits(3)
        .says("cache:shop:7: the load timed out")
        .counts(&[("refreshed", 19), ("failed", 1)]);
}
