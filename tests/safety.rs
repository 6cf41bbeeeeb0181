//! Writing beside a live application: newer values, rebuilds in flight, and sources in doubt.

use crate::refresh::{HELD, loads};
use crate::support::*;

const KEY: &str = "cache:shop:1";
const FAR: i64 = 1_893_524_645_678;

/// A preheat of three shops that has noted the keys, and waits for its rows on a pipe.
fn reading_its_source(cli: &Cli, flags: &str) -> (Running, std::fs::File) {
    cli.shell("rm -f rows; mkfifo rows").ok();
    let running = cli.spawn(&format!("preheat rows $K --json {flags}"));
    let pipe = std::fs::File::create(cli.path("rows")).unwrap();
    (running, pipe)
}

#[test]
fn what_is_written_or_deleted_while_the_source_is_read_is_kept() {
    for (flags, code, member) in [
        ("--keep-newer", 0, "kept"),
        ("--rate 5000", 0, "kept"),
        ("--backup b", 4, "superseded"),
        ("--rate 5000 --backup b", 4, "superseded"),
        ("--keep-newer --backup b", 0, "kept"),
    ] {
        let (redis, cli) = setup();
        redis.fill("cache:shop:", 3, |_| envelope("1", PAST));
        let (running, mut pipe) = reading_its_source(&cli, flags);
        redis.set(KEY, envelope("2", FAR));
        redis.tell("DEL cache:shop:2");
        redis.set("cache:shop:4", envelope("2", FAR));
        std::io::Write::write_all(&mut pipe, shops(5).as_bytes()).unwrap();
        drop(pipe);
        let report = running.wait().exits(code).json();
        assert_eq!(
            (&report[member], &report["written"]),
            (&3.into(), &2.into()),
            "{flags}"
        );
        assert_eq!(
            [KEY, "cache:shop:3", "cache:shop:4"].map(|key| data(&redis, key)),
            ["2".to_owned(), shop(3), "2".to_owned()]
        );
        assert_eq!(redis.get("cache:shop:2"), None);
    }
}

#[test]
fn where_keys_cannot_be_listed_it_says_which_span_is_covered() {
    let proxy = Twemproxy::start();
    let cli = Cli::at(&proxy.url());
    cli.write("a.csv", shops(50))
        .run("preheat a.csv $K --keep-newer")
        .ok()
        .says("after the source's check");
    cli.run("verify a.csv $K --compare-data").ok();
}

#[test]
fn bad_input_is_told_before_a_server_that_is_down() {
    Cli::offline()
        .write("a.csv", "id\n1\n1\n")
        .run("preheat a.csv $K --keep-newer")
        .exits(2)
        .says("line 3");
}

/// Runs `command` while the application holds the lock, and then lands its rebuild of `rebuilt`.
fn during_a_rebuild(redis: &Redis, cli: &Cli, command: &str, rebuilt: &str) -> Ran {
    redis.tell("SET lock:shop:1 1 EX 600");
    let before = redis.get(KEY);
    let running = cli.spawn(&format!("{command} --wait 60s"));
    wait_until("it has written", || redis.get(KEY) != before);
    redis.set(KEY, envelope(rebuilt, FAR));
    redis.tell("DEL lock:shop:1");
    running.wait()
}

#[test]
fn put_outlives_a_rebuild_in_flight() {
    let (redis, cli) = setup();
    for (rebuilt, data_after, is_fresh) in [("1", "1", false), ("2", "2", true), ("3", "3", false)]
    {
        redis.set(KEY, envelope("1", PAST));
        during_a_rebuild(&redis, &cli, "put cache:shop:1 2 --json", rebuilt)
            .ok()
            .counts(&[("written", 1)]);
        let (data, expiry) = parts(&redis, KEY);
        assert_eq!((data.as_str(), expiry > now()), (data_after, is_fresh));
    }
}

#[test]
fn expire_outlives_a_rebuild_in_flight() {
    let (redis, cli) = setup();
    for command in ["expire cache:shop:1", "expire 'cache:shop:*' --yes"] {
        for expiry in [PAST, now() + HOUR] {
            redis.set(KEY, envelope("1", expiry));
            during_a_rebuild(&redis, &cli, command, "1")
                .ok()
                .says("rebuild overwrote 1 key");
            assert!(parts(&redis, KEY).1 <= now());
        }
    }
}

#[test]
fn a_lock_that_outlasts_the_wait_is_a_warning() {
    let (redis, cli) = setup();
    redis.set(KEY, envelope("1", FAR));
    redis.tell("HSET lock:shop:1 client:1 1");
    for command in ["put cache:shop:1 2", "expire cache:shop:1"] {
        cli.run(&format!("{command} --wait 50ms --quiet"))
            .ok()
            .says("warning: 1 lock still held");
    }
}

#[test]
fn a_pattern_expire_wins_over_a_refresh_that_is_loading_and_does_not_wait_for_it() {
    let (redis, cli) = setup();
    redis.set(KEY, envelope("1", PAST));
    redis.set("cache:shop:2", envelope("1", PAST));
    let refresh = cli.spawn(&format!("refresh {KEY} {HELD}"));
    wait_until("the load has begun", || loads(&cli) == 1);
    cli.run("expire 'cache:shop:*' --yes --wait 1h --json")
        .ok()
        .counts(&[("expired", 1), ("skipped", 1)]);
    cli.write("go", "");
    refresh.wait().exits(4);
    assert!(parts(&redis, KEY).1 <= now());
}

#[test]
fn a_hash_that_changes_during_the_load_is_not_replaced() {
    let (redis, cli) = setup();
    redis.tell("HSET cache:shop:1 a 1");
    let refresh = cli.spawn(&format!("refresh {KEY} {HELD} --allow layout --json"));
    wait_until("the load has begun", || loads(&cli) == 1);
    redis.tell("HSET cache:shop:1 a 2");
    cli.write("go", "");
    refresh.wait().exits(4).counts(&[("superseded", 1)]);
    assert_eq!(redis.ask::<String>("HGET cache:shop:1 a"), "2");
    cli.run(&format!("refresh {KEY} {HELD} --allow layout"))
        .ok();
}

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
fn every_named_key_is_reported_when_redis_is_full() {
    let (redis, cli) = setup();
    redis.fill("cache:shop:", 1200, |_| envelope("1", FAR));
    redis.tell("CONFIG SET maxmemory 1");
    let names: String = (1..=1200).map(|id| format!("cache:shop:{id}\n")).collect();
    cli.write("keys", names).write("a.csv", shops(1200));
    for command in [
        "refresh $K --from a.csv",
        "refresh --exec 'echo 2'",
        "expire",
    ] {
        cli.run(&format!("{command} --keys-from keys --json"))
            .exits(3)
            .counts(&[("failed", 1200)]);
    }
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
fn a_dry_run_counts_what_only_would_write_or_says_that_it_did_not_look() {
    let (redis, cli) = setup();
    redis.fill("cache:shop:", 12, |id| envelope(&shop(id), FAR));
    let command = "preheat a.csv $K --only missing --dry-run";
    cli.write("a.csv", shops(14))
        .run(command)
        .ok()
        .prints("would write 2 keys, 12 kept");
    Cli::offline()
        .write("a.csv", shops(14))
        .run(command)
        .ok()
        .says("did not look at Redis");
    redis.set(KEY, "{\"id\":1}");
    cli.run(command)
        .ok()
        .says("without --dry-run this is refused");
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
fn a_failed_load_is_told_even_if_its_lock_cannot_be_released() {
    let (redis, cli) = setup();
    let running = cli.spawn("refresh a --exec 'echo >> loads; while [ ! -e go ]; do sleep 0.01; done; echo down >&2; false'");
    wait_until("the load has begun", || loads(&cli) == 1);
    redis.tell("ACL SETUSER default -del");
    cli.write("go", "");
    running
        .wait()
        .exits(3)
        .says("down")
        .says("will expire by itself");
}

#[test]
fn flags_that_do_nothing_say_so() {
    let (_redis, cli) = setup();
    cli.write("a.csv", shops(2)).run("preheat a.csv $K").ok();
    for (command, flag) in [
        (
            "preheat a.csv $K --ttl-field id --expire-at 2030-01-01T00:00:00Z",
            "--ttl-field",
        ),
        ("preheat a.csv $K --dry-run --backup b", "--backup"),
        ("sweep 'cache:*' --backup b", "--backup"),
        ("sweep 'cache:*' --min-rows 5", "--min-rows"),
        ("get cache:shop:1 --backup b", "--backup"),
        ("sync a.csv $K --listen 127.0.0.1:0", "--listen"),
        ("sync a.csv $K --max-gone 5", "--max-gone"),
        ("sync a.csv $K --poll 5s", "--poll"),
    ] {
        cli.run(command).ok().says(&format!("{flag} has no effect"));
    }
    assert!(!cli.path("b").exists());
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

#[test]
fn every_named_key_is_reported_after_a_signal() {
    let (_redis, cli) = setup();
    let running = cli.spawn(&format!("refresh a b c d e {HELD} --concurrency 2 --json"));
    wait_until("two are loading", || loads(&cli) == 2);
    signal(&running.child, rustix::process::Signal::TERM);
    running.wait().exits(143).counts(&[("failed", 5)]);
}

#[test]
fn keys_that_vanish_while_redis_evicts_are_not_taken_for_deleted() {
    let (redis, cli) = setup();
    redis.fill("cache:shop:", 3, |_| envelope("1", PAST));
    let (running, mut pipe) = reading_its_source(&cli, "--rate 5000");
    for setting in ["maxmemory-policy allkeys-lru", "maxmemory 1", "maxmemory 0"] {
        redis.tell(&format!("CONFIG SET {setting}"));
        wait_until("the keys are evicted", || {
            setting != "maxmemory 1" || redis.size() == 0
        });
    }
    std::io::Write::write_all(&mut pipe, shops(3).as_bytes()).unwrap();
    drop(pipe);
    running
        .wait()
        .exits(3)
        .says("3 keys vanished while Redis was evicting");
}

#[test]
fn a_cache_name_or_a_mistyped_key_gets_the_hint_that_fits() {
    let (_redis, cli) = setup();
    cli.write("cachectl.toml", TWO_CACHES);
    for command in ["preheat shop", "sync shop", "verify shop"] {
        cli.run(command).exits(2).says("pass --cache shop");
    }
    cli.run("refresh cache:shops:1")
        .exits(2)
        .says("fits no configured cache")
        .says("cache:shop:{id}");
}
