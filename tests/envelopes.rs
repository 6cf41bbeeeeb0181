//! The layouts of real applications, through every command.

use serde_json::Value;

use crate::support::*;

const JACKSON: &str = r#"{"expireTime":[2024,5,6,7,8],"data":{"id":9,"name":"Old","price":1.00}}"#;
const SPRING: &str =
    r#"{"@class":"demo.Entry","data":{"@class":"demo.Shop","id":1},"expireTime":1714950480000}"#;

#[test]
fn what_inspect_prints_reproduces_each_real_layout() {
    let (redis, cli) = setup();
    for line in include_str!("data/envelopes.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let (value, zone) = (
            case["value"].as_str().unwrap(),
            case["zone"]
                .as_str()
                .map_or(String::new(), |zone| format!("--zone {zone}")),
        );
        redis.set("live", value);
        let key = &cli.run(&format!("inspect live --json {zone}")).ok().json()["keys"][0];
        assert_eq!(key["expires_at_ms"], case["expires_at_ms"], "{value}");

        let shown = cli.run(&format!("inspect live {zone}")).ok().stdout;
        cli.write("layout.toml", shown.split_once("cachectl.toml:").unwrap().1)
            .write("a.csv", shops(1));
        for layout in [
            "--config layout.toml".to_owned(),
            format!("--like live {zone}"),
        ] {
            cli.run(&format!(
                "preheat a.csv $K --allow layout --expire-at {} {layout}",
                key["expires_at"].as_str().unwrap()
            ))
            .ok();
            let written = &cli
                .run(&format!("inspect cache:shop:1 --json {zone}"))
                .ok()
                .json()["keys"][0];
            assert_eq!(
                (&written["layout"], &written["expires_at_ms"]),
                (&key["layout"], &key["expires_at_ms"]),
                "{value}"
            );
            assert_eq!(written["data"]["name"], "Shop 1");
        }
    }
}

#[test]
fn each_placeholder_has_its_spelling() {
    let cli = Cli::offline();
    cli.write("a.csv", "id\n1\n");
    for (placeholder, spelled) in [
        ("millis", "1893524645678"),
        ("seconds", "1893524645"),
        ("seconds-decimal", "1893524645.678"),
        ("rfc3339", r#""2030-01-02T03:04:05.678+08:00""#),
        ("local", r#""2030-01-02T03:04:05.678""#),
        ("local-space", r#""2030-01-02 03:04:05.678""#),
        ("jackson-array", "[2030,1,2,3,4,5,678000000]"),
        (
            "gson",
            r#"{"date":{"year":2030,"month":1,"day":2},"time":{"hour":3,"minute":4,"second":5,"nano":678000000}}"#,
        ),
    ] {
        let flags = format!(
            r#"--envelope '{{"e":<{placeholder}>,"d":<data-string>}}' --zone Asia/Shanghai --expire-at '2030-01-02 03:04:05.678'"#
        );
        let rows = cli
            .run(&format!(
                "preheat a.csv $K --dry-run --format jsonl {flags}"
            ))
            .ok()
            .lines();
        assert_eq!(
            rows[0]["value"],
            format!(r#"{{"e":{spelled},"d":"{{\"id\":1}}"}}"#)
        );
    }
    cli.run(r#"preheat a.csv $K --dry-run --envelope '{"data":<data>,"expireTime":<local>}'"#)
        .exits(2)
        .says("--zone");
    cli.run(r#"preheat a.csv $K --dry-run --envelope '{"data":<data>,"expireTime":<milis>}'"#)
        .exits(2)
        .says("<millis>");
}

#[test]
fn preheat_stops_at_another_layout_and_gives_the_flags() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(2));
    // First as a key to be replaced, then as a sibling.
    for key in ["cache:shop:2", "cache:shop:900"] {
        redis.tell("FLUSHALL");
        redis.set(key, JACKSON);
        let before = redis.snapshot();
        let refusal = cli
            .run("preheat a.csv $K --zone +08:00")
            .exits(2)
            .says(key)
            .says("--allow layout")
            .stderr;
        assert_eq!(redis.snapshot(), before);
        let flags = refusal
            .lines()
            .find_map(|line| Some(line.split_once("to match it, pass ")?.1))
            .unwrap();
        cli.run(&format!("preheat a.csv $K {flags}")).ok();
        assert!(
            redis
                .get("cache:shop:1")
                .unwrap()
                .starts_with(r#"{"expireTime":[2"#)
        );
    }
    for plant in [r#"SET cache:shop:1 '{"id":1}'"#, "HSET cache:shop:1 a 1"] {
        redis.tell("FLUSHALL");
        redis.tell(plant);
        cli.run("preheat a.csv $K").exits(2).says("--allow layout");
        cli.run("preheat a.csv $K --allow layout").ok();
        assert_eq!(data(&redis, "cache:shop:1"), shop(1));
    }
}

#[test]
fn member_order_markers_and_locks_are_no_other_layout() {
    let (redis, cli) = setup();
    redis.set(
        "cache:shop:7",
        format!(r#"{{"expireTime": {PAST}, "data": {{"id":7,"typeId":"3"}}}}"#),
    );
    redis.set("cache:shop:8", "");
    redis.set("cache:shop:7:mutex", "1");
    redis.tell("RPUSH cache:shop:type:list a");
    cli.write("a.csv", "id,type_id\n1,3\n");
    cli.run("preheat a.csv $K")
        .ok()
        .says("type_id where the live values have typeId");
    redis.tell("DEL cache:shop:1");
    cli.run("preheat a.csv $K --rename camel")
        .ok()
        .says("typeId is a number in the payload but a string");
}

#[test]
fn refresh_keeps_the_stored_layout_and_needs_the_zone() {
    let (redis, cli) = setup();
    redis.set("cache:shop:1", JACKSON);
    cli.run("inspect cache:shop:1")
        .ok()
        .says("this machine's is assumed");
    for command in [
        "refresh cache:shop:1 --exec 'echo 1'",
        "put cache:shop:1 1",
        "expire cache:shop:1 --in 1h",
        "sweep cache:shop:1",
    ] {
        cli.run(command).exits(1).prints("--zone");
    }
    assert_eq!(redis.get("cache:shop:1").unwrap(), JACKSON);
    cli.run("refresh cache:shop:1 --exec 'echo [19.90]' --zone Asia/Shanghai --expire-at 2030-01-01T19:04:05Z").ok();
    assert_eq!(
        redis.get("cache:shop:1").unwrap(),
        r#"{"expireTime":[2030,1,2,3,4,5],"data":[19.90]}"#
    );
}

#[test]
fn other_members_are_kept_once_the_layout_is_named() {
    let (redis, cli) = setup();
    redis.set(
        "k",
        format!(r#"{{"version":3, "data":1,"expireTime":{PAST}}}"#),
    );
    cli.run("refresh k --exec 'echo 2' --allow layout")
        .exits(1)
        .prints("--envelope");
    cli.run("refresh k --exec 'echo 2' --like k --expire-at 2030-01-01T19:04:05.678Z")
        .ok();
    assert_eq!(
        redis.get("k").unwrap(),
        r#"{"version":3, "data":2,"expireTime":1893524645678}"#
    );
}

#[test]
fn no_writer_puts_an_untyped_payload_under_a_class_tag() {
    let (redis, cli) = setup();
    redis.set("cache:shop:1", SPRING);
    redis.set("plain", r#"{"id":1}"#);
    cli.write("a.csv", shops(1));
    cli.run("preheat a.csv $K --like cache:shop:1")
        .exits(2)
        .says("class-tagged");
    for command in [
        "refresh cache:shop:1 $K --from a.csv",
        r#"put cache:shop:1 '{"id":1}'"#,
        "promote plain --like cache:shop:1",
    ] {
        cli.run(command).exits(1).prints("class-tagged");
    }
    assert_eq!(redis.get("cache:shop:1").unwrap(), SPRING);
    cli.run(r#"put cache:shop:1 '{"@class":"demo.Shop","id":2}' --expire-at 2024-05-05T23:08:00Z"#)
        .ok();
    assert_eq!(
        redis.get("cache:shop:1").unwrap(),
        SPRING.replace(r#""id":1"#, r#""id":2"#)
    );
}

#[test]
fn envelopes_and_payloads_have_one_set_of_spellings() {
    let (redis, cli) = setup();
    cli.write("a.csv", "id,at\n1,2030-01-02 03:04:05.678\n");
    for (name, spelled) in [
        ("rfc3339-utc", r#""2030-01-01T19:04:05.678Z""#),
        ("jackson-iso", r#""2030-01-02T03:04:05.678+08:00""#),
        ("local-space.SSS", r#""2030-01-02 03:04:05.678""#),
        (
            "gson-instant",
            r#"{"seconds":1893524645,"nanos":678000000}"#,
        ),
        ("date(yyyy/MM/dd HH:mm)", r#""2030/01/02 03:04""#),
        ("date(yyyyMMddHHmmss)", r#""20300102030405""#),
    ] {
        redis.tell("FLUSHALL");
        let format = format!(
            r#"$K --zone Asia/Shanghai --envelope '{{"data":<data>,"expireTime":<{name}>}}'"#
        );
        let load = format!(
            r#"preheat a.csv {format} --payload '{{"at":<at:{name}>}}' --expire-at '2030-01-02 03:04:05.678'"#
        );
        let expected = format!(r#"{{"data":{{"at":{spelled}}},"expireTime":{spelled}}}"#);
        // The second load meets the first one's value.
        for _ in 0..2 {
            cli.run(&load).ok();
            assert_eq!(redis.get("cache:shop:1").unwrap(), expected);
        }
        cli.run(&format!("verify a.csv {format} --fresh-until 2030-01-02"))
            .ok();
        cli.run(&format!("verify a.csv {format} --fresh-until 2030-01-03"))
            .exits(1);
    }
    cli.run(r#"preheat a.csv $K --envelope '{"data":<data>,"expireTime":<date>}'"#)
        .exits(2)
        .says("<jackson-iso>");
}

#[test]
fn an_expiry_has_the_offset_of_its_own_season() {
    let (redis, cli) = setup();
    cli.write("a.csv", "id\n1\n");
    let format = r#"$K --envelope '{"data":<data>,"expireTime":<rfc3339>}'"#;
    for (zone, winter, summer) in [
        ("America/New_York", "-05:00", "-04:00"),
        ("Europe/London", "Z", "+01:00"),
    ] {
        for (month, offset) in [("01", winter), ("07", summer)] {
            redis.tell("FLUSHALL");
            cli.run(&format!(
                "preheat a.csv {format} --zone {zone} --expire-at '2031-{month}-02 10:00'"
            ))
            .ok();
            let value = redis.get("cache:shop:1").unwrap();
            assert!(
                value.contains(&format!("2031-{month}-02T10:00:00{offset}\"")),
                "{value}"
            );
        }
    }
    let value = |time: &str| format!(r#"{{"data":{{}},"expireTime":"{time}[America/New_York]"}}"#);
    redis.set("k", value("2031-01-02T10:00:00-0500"));
    cli.run("expire k --at '2031-07-02 10:00' --zone America/New_York")
        .ok();
    assert_eq!(redis.get("k").unwrap(), value("2031-07-02T10:00:00-0400"));
}
