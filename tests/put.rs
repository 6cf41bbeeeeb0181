//! `put`, `delete` and `unlock`.

use crate::refresh::{HELD, loads};
use crate::support::*;

#[test]
fn put_keeps_the_layout_and_refuses_bad_input() {
    let (redis, cli) = setup();
    redis.set("a", r#""{\"expireAt\":1714950480,\"value\":{}}""#);
    redis.set("plain", "1");
    cli.shell(r#"echo '{ "p": 19.90 }' | cachectl put a - --expire-at 2030-01-01T19:04:05Z"#)
        .ok();
    assert_eq!(
        redis.get("a").unwrap(),
        r#""{\"expireAt\":1893524645,\"value\":{\"p\":19.90}}""#
    );
    let before = redis.snapshot();
    cli.run("put a '{oops'").exits(2).says("broken JSON");
    cli.run("put a null").exits(2).says("cachectl delete");
    cli.run("put plain 2 --json")
        .exits(1)
        .counts(&[("refused", 1)]);
    assert_eq!(redis.snapshot(), before);
}

#[test]
fn put_wins_over_a_refresh_that_is_loading() {
    let (redis, cli) = setup();
    redis.set("cache:a", envelope("1", PAST));
    let refresh = cli.spawn(&format!("refresh cache:a {HELD}"));
    wait_until("the load has begun", || loads(&cli) == 1);
    cli.run("put cache:a 3 --json")
        .ok()
        .counts(&[("written", 1)]);
    cli.write("go", "");
    refresh.wait().exits(4);
    assert_eq!(data(&redis, "cache:a"), "3");
}

#[test]
fn put_tries_again_when_it_loses() {
    let redis = Redis::start();
    let (relay, mut other) = (
        Relay::start(redis.port, Default::default()),
        redis.connect(),
    );
    relay.before("EVAL", move || {
        redis::cmd("SET")
            .arg("a")
            .arg(r#"{"expireAt":1714950480,"data":2}"#)
            .exec(&mut other)
            .unwrap();
        Then::PassItOn
    });
    Cli::at(&relay.url())
        .run("put a 3 --expire-at 2030-01-01T19:04:05Z")
        .ok();
    assert_eq!(
        redis.get("a").unwrap(),
        r#"{"expireAt":1893524645,"data":3}"#
    );
}

#[test]
fn delete_takes_keys_and_no_patterns() {
    let (redis, cli) = setup();
    ["a", "b", "c*"].iter().for_each(|key| redis.set(key, "1"));
    cli.run("delete a '*'").exits(2).says("pattern");
    cli.run("delete").exits(2).says("no keys");
    cli.run("delete a absent --json")
        .exits(1)
        .counts(&[("deleted", 1), ("missing", 1)]);
    cli.run("delete 'c*' --literal").ok();
    assert_eq!(redis.ask::<Vec<String>>("KEYS *"), ["b"]);
}

#[test]
fn unlock_removes_stuck_locks_and_living_ones_only_when_told() {
    let (redis, cli) = setup();
    (1..=4).for_each(|id| redis.set(format!("cache:{id}"), envelope("1", PAST)));
    [
        "SET lock:1 1",
        "HSET lock:2 client:1 1",
        "SET lock:3 1 EX 600",
        "SET lock:absent 1",
    ]
    .iter()
    .for_each(|plant| redis.tell(plant));
    cli.run("unlock 'cache:*' --json")
        .ok()
        .counts(&[("planned", 2), ("skipped", 2)]);
    cli.run("unlock cache:3").exits(1).prints("--yes");
    cli.run("unlock lock:1").exits(1).prints("itself a lock");
    cli.run("unlock cache:1 --key 'cache:{id}' --lock cache:4")
        .exits(1)
        .prints("holds an envelope");
    assert_eq!(redis.size(), 8);
    cli.run("unlock 'cache:*' --yes --json")
        .ok()
        .counts(&[("unlocked", 2), ("skipped", 2)]);
    cli.run("unlock cache:3 cache:absent --yes --json")
        .ok()
        .counts(&[("unlocked", 2)]);
    assert_eq!(redis.size(), 4);
}

#[test]
fn unlock_leaves_a_lock_that_was_taken_anew() {
    let redis = Redis::start();
    let (relay, mut other) = (
        Relay::start(redis.port, Default::default()),
        redis.connect(),
    );
    redis.set("lock:a", "1");
    relay.before("EVAL", move || {
        redis::cmd("SET")
            .arg(&["lock:a", "1", "EX", "600"])
            .exec(&mut other)
            .unwrap();
        Then::PassItOn
    });
    Cli::at(&relay.url())
        .run("unlock cache:a --json")
        .exits(4)
        .counts(&[("superseded", 1)]);
    assert!(redis.pttl("lock:a") > 0);
}

#[test]
fn a_payload_of_another_shape_gets_a_warning() {
    let (redis, cli) = setup();
    redis.set("a", envelope(&shop(1), PAST));
    cli.run("put a [1]")
        .ok()
        .says("an array where the live data is an object");
    cli.run(&format!("put b '{}'", envelope("1", PAST)))
        .ok()
        .says("itself an envelope");
}
