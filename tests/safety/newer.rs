//! A value that is newer than ours, or a rebuild in flight, is never lost.

use super::*;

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

/// Runs `command` while the application holds the lock, and then lands its rebuild of `rebuilt`.
pub fn during_a_rebuild(redis: &Redis, cli: &Cli, command: &str, rebuilt: &str) -> Ran {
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
