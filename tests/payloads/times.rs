//! Envelopes with more than one time, and expiries that are known by the words in their names.

use serde_json::{Value, json};

use crate::support::*;

fn stored(redis: &Redis, key: &str) -> Value {
    serde_json::from_str(&redis.get(key).unwrap()).unwrap()
}

#[test]
fn a_second_deadline_moves_too_and_other_members_that_vary_are_named() {
    let (redis, cli) = setup();
    let live = |version| {
        format!(
            r#"{{"data":{},"expireTime":"2030-01-01T01:00:00","softExpireTime":"2030-01-01T00:30:00","version":{version}}}"#,
            shop(1)
        )
    };
    redis.set("cache:shop:1", live(4));
    redis.set("cache:shop:2", live(9));
    cli.write("shops.csv", shops(3));
    let preheat =
        "preheat shops.csv $K --like cache:shop:1 --zone UTC --expire-at '2031-05-05 10:00'";
    cli.run(&format!("{preheat} --strict"))
        .exits(2)
        .says("differ in version");
    cli.run(preheat).ok().says("differ in version");
    let third = stored(&redis, "cache:shop:3");
    assert_eq!(third["softExpireTime"], "2031-05-05T10:00:00");
    assert_eq!(third["expireTime"], "2031-05-05T10:30:00");
}

#[test]
fn a_time_of_writing_with_a_ttl_gives_the_expiry() {
    let (redis, cli) = setup();
    let layout = r#"--envelope '{"metadata":{"ttl":<ttl-millis>,"createdTime":<now:millis>},"value":<data>}'"#;
    redis.set(
        "cache:shop:1",
        r#"{"metadata":{"ttl":60000,"createdTime":1700000000000},"value":{"id":1}}"#,
    );
    let state = || {
        cli.run(&format!("inspect cache:shop:1 {layout} --json"))
            .json()["keys"][0]
            .clone()
    };
    assert_eq!(state()["expires_at_ms"], 1_700_000_060_000_i64);

    let started = now();
    cli.run(&format!(
        r#"refresh cache:shop:1 cache:shop:2 {layout} --exec 'echo {{\"id\":2}}' --ttl 1h"#
    ))
    .ok();
    for key in ["cache:shop:1", "cache:shop:2"] {
        let value = stored(&redis, key);
        assert_eq!(value["value"], json!({"id": 2}));
        let written = value["metadata"]["createdTime"].as_i64().unwrap();
        assert!((started..=now()).contains(&written));
        assert_eq!(value["metadata"]["ttl"], HOUR);
    }
    cli.run(&format!("expire cache:shop:1 {layout}")).ok();
    assert_eq!(state()["state"], "stale");
}

#[test]
fn an_expiry_is_known_by_its_words_and_an_entity_is_never_swept() {
    let (redis, cli) = setup();
    for (index, name) in [
        "logicExpireTime",
        "Expiry",
        "logicalExpireAtMs",
        "stale_at",
        "validUntil",
    ]
    .iter()
    .enumerate()
    {
        redis.set(
            format!("cache:shop:{index}"),
            format!(r#"{{"data":{{}},"{name}":{PAST}}}"#),
        );
    }
    redis.set(
        "cache:shop:coupon",
        format!(r#"{{"id":7,"value":20,"expireTime":{PAST}}}"#),
    );
    redis.set(
        "cache:shop:token",
        format!(r#"{{"user":{{"id":7}},"tokenExpiry":{PAST}}}"#),
    );
    redis.set(
        "cache:shop:card",
        format!(r#"{{"id":7,"value":20,"cardExpiry":{PAST}}}"#),
    );
    redis.set(
        "cache:shop:obj",
        format!(r#"{{"obj":{{}},"expireTime":{PAST}}}"#),
    );
    redis.set(
        "cache:shop:gift",
        format!(r#"{{"value":20,"validUntil":{PAST}}}"#),
    );
    redis.set("cache:shop:job", r#"{"data":{},"timeout":0}"#);
    cli.run("sweep 'cache:shop:*' --yes --json")
        .ok()
        .counts(&[("deleted", 6), ("skipped", 5)]);
    assert_eq!(redis.size(), 5);
}

#[test]
fn promote_leaves_what_may_be_an_envelope_or_has_a_reference_from_its_root() {
    let (redis, cli) = setup();
    redis.set(
        "cache:shop:1",
        r#"{"activity":{"id":1},"logicalExpireAt":"2030-01-01T00:00:00"}"#,
    );
    redis.set(
        "cache:shop:2",
        r#"{"shop":{"id":2},"expireTime":1893524645678}"#,
    );
    redis.set(
        "cache:shop:3",
        r#"{"billing":{"id":3},"shipping":{"$ref":"$.billing"}}"#,
    );
    let before = redis.snapshot();
    cli.run("promote cache:shop:1")
        .ok()
        .prints("already an envelope");
    cli.run("promote cache:shop:2")
        .exits(1)
        .prints("may already be an envelope");
    cli.run("promote cache:shop:3").exits(1).prints("$ref");
    assert_eq!(redis.snapshot(), before);
    cli.run("inspect cache:shop:1 --zone UTC")
        .ok()
        .prints("fresh");
}

#[test]
fn a_named_layout_says_in_which_unit_an_expiry_of_zero_is() {
    let (redis, cli) = setup();
    redis.set("cache:shop:1", r#"{"data":1,"expireTime":0}"#);
    let layout = r#"--envelope '{"data":<data>,"expireTime":<seconds>}'"#;
    cli.run(&format!(
        "refresh cache:shop:1 {layout} --exec 'echo 2' --expire-at 2030-01-01T00:00:00Z"
    ))
    .ok();
    assert_eq!(
        redis.get("cache:shop:1").unwrap(),
        r#"{"data":2,"expireTime":1893456000}"#
    );
}

#[test]
fn a_learned_expiry_keeps_its_milliseconds_on_an_empty_redis() {
    let (redis, cli) = setup();
    let value = |id| {
        format!(
            r#"{{"data":{},"expireTime":"2030-01-01 00:00:00.000"}}"#,
            shop(id)
        )
    };
    redis.set("cache:shop:1", value(1));
    redis.set("cache:shop:2", value(2));
    cli.write("shops.csv", shops(3));
    let ran = cli
        .run("preheat shops.csv $K --learn --dry-run --zone UTC")
        .ok();
    cli.write("cachectl.toml", super::cases::config_lines(&ran));
    redis.tell("FLUSHALL");
    cli.run("preheat shops.csv $K --expire-at 2030-01-01").ok();
    assert_eq!(redis.get("cache:shop:3").unwrap(), value(3));
}
