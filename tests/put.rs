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

const PRODUCT: &str = r#"{"@class":"a.P", "id":1,"name":"\u8336","price":["java.math.BigDecimal",19.90],"skus":["java.util.ArrayList",[{"@class":"a.S","stock":7}]],"sale":null}"#;

fn with_template(cli: &Cli) {
    let config = r#"
        strict = true
        [cache.shop]
        key = "cache:shop:{id}"
        payload = """{"@class":"a.P","id":<id>,"name":<name>,"price":["java.math.BigDecimal",<price>],
          "skus":["java.util.ArrayList",<skus:[{"@class":"a.S","stock":<stock:number>}]>],
          "sale":["java.math.BigDecimal",<sale>],"note":<note:string?>}"""
    "#;
    cli.write("cachectl.toml", config);
}

#[test]
fn set_changes_those_members_and_no_other_byte() {
    let (redis, cli) = setup();
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let changed = PRODUCT.replace("19.90", "5.50").replace(":7", ":0");
    type Wrap<'a> = &'a dyn Fn(&str) -> String;
    let layouts: [(&str, Wrap); 5] = [
        ("", &|data| envelope(data, PAST)),
        ("", &|data| envelope(&quoted(data), PAST)),
        ("", &|data| quoted(&envelope(data, PAST))),
        ("--envelope none", &str::to_owned),
        ("--envelope none --double-encoded", &quoted),
    ];
    for (flags, layout) in layouts {
        redis.set("cache:shop:1", layout(PRODUCT));
        redis.tell("EXPIRE cache:shop:1 500");
        cli.run(&format!(
            "put cache:shop:1 --set price=5.50 --set skus[0].stock=0 {flags}"
        ))
        .ok();
        assert_eq!(redis.get("cache:shop:1").unwrap(), layout(&changed));
        assert!((1..=500_000).contains(&redis.pttl("cache:shop:1")));
    }
    redis.set("cache:shop:1", envelope(PRODUCT, PAST));
    cli.run("put cache:shop:1 --set price=19.90 --ttl 2h").ok();
    let (data, expiry) = parts(&redis, "cache:shop:1");
    assert!(data == PRODUCT && expiry > now() + HOUR);
}

#[test]
fn set_refuses_what_the_application_could_not_read() {
    let (redis, cli) = setup();
    cli.run("put cache:shop:1 --set price=1")
        .exits(1)
        .prints("missing");
    redis.set("cache:shop:1", envelope(PRODUCT, PAST));
    cli.run("put cache:shop:1 --set note=1")
        .exits(2)
        .says("--allow layout");
    with_template(&cli);
    for (assignments, said) in [
        ("prise=1", "did you mean price?"),
        ("name=Tea", "double quotes"),
        ("skus[4].stock=1", "has no skus[4].stock"),
        ("price=1 --set price=2", "twice"),
        ("sale=9.5", "lacks the wrapper"),
        ("id=2", "is for 1"),
    ] {
        cli.run(&format!("put cache:shop:1 --set {assignments}"))
            .exits(2)
            .says(said);
    }
    assert_eq!(data(&redis, "cache:shop:1"), PRODUCT);
    cli.run(r#"put cache:shop:1 --set 'note="new"'"#).ok();
    assert!(data(&redis, "cache:shop:1").ends_with(r#""sale":null,"note":"new"}"#));
}

#[test]
fn a_whole_payload_is_held_to_the_template_and_to_its_key() {
    let (redis, cli) = setup();
    with_template(&cli);
    for (payload, said) in [
        (
            PRODUCT.replace(r#""sale":null"#, r#""sale":9.5"#),
            "sale lacks the wrapper",
        ),
        (
            PRODUCT.replace(r#""id":1"#, r#""id":2"#),
            "has id 2, but the key cache:shop:1 is for 1",
        ),
        (
            r#"{"@class":"a.P","id":1}"#.to_owned(),
            "lacks price, skus, sale, name",
        ),
        (PRODUCT.replace("sale", "offer"), "lacks sale"),
    ] {
        cli.run(&format!("put cache:shop:1 '{payload}'"))
            .exits(2)
            .says(said);
    }
    assert_eq!(redis.size(), 0);
    cli.run(&format!("put cache:shop:1 '{PRODUCT}'")).ok();
}
