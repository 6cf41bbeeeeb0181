//! `--envelope none`: plain cached objects, counters and raw text.

use std::collections::HashSet;

use crate::support::*;

const NONE: &str = "$K --envelope none";
const MINUTE: i64 = 60_000;

/// Whether the key was given a Redis TTL of `least` to `most` since `started`.
fn has_ttl(redis: &Redis, key: &str, started: i64, (least, most): (i64, i64)) -> bool {
    let ttl = redis.pttl(key);
    (least - (now() - started) - 1..=most).contains(&ttl)
}

#[test]
fn every_writer_stores_the_payload_alone_with_a_jittered_redis_ttl() {
    let (redis, cli) = setup();
    cli.write("shops.csv", shops(50));
    let started = now();
    cli.run(&format!("preheat shops.csv {NONE} --ttl 1h --jitter 50%"))
        .ok();
    let mut minutes = HashSet::new();
    for id in 1..=50 {
        let key = format!("cache:shop:{id}");
        assert_eq!(redis.get(&key).unwrap(), shop(id));
        assert!(has_ttl(&redis, &key, started, (HOUR, 90 * MINUTE)));
        minutes.insert(redis.pttl(&key) / MINUTE);
    }
    assert!(minutes.len() > 10);

    for writer in [
        "refresh cache:shop:7 --from shops.csv".to_owned(),
        "preheat shops.csv --only missing".to_owned(),
        "get cache:shop:7 --from shops.csv".to_owned(),
        format!("put cache:shop:7 '{}'", shop(7)),
    ] {
        redis.tell("DEL cache:shop:7");
        cli.run(&format!("{writer} {NONE} --ttl 3h"))
            .ok()
            .never("warning");
        assert_eq!(redis.get("cache:shop:7").unwrap(), shop(7), "{writer}");
        assert!(
            has_ttl(&redis, "cache:shop:7", started, (3 * HOUR, 3 * HOUR)),
            "{writer}"
        );
    }
    cli.run(&format!("get cache:shop:7 {NONE}"))
        .ok()
        .prints(&shop(7));
}

#[test]
fn verify_refresh_inspect_and_doctor_go_by_the_redis_ttl() {
    let (redis, cli) = setup();
    cli.write("shops.csv", shops(3));
    cli.write("cachectl.toml", "[cache.shop]\nkey = 'cache:shop:{id}'\nenvelope = 'none'\nttl = '1h'\nfrom = 'shops.csv'\n");
    cli.run("preheat").ok();
    cli.run("inspect --fail-on plain,has-ttl,stale")
        .ok()
        .prints("3 fresh");
    cli.run("doctor")
        .prints("3 sampled keys agree with the cache's type");
    redis.tell("EXPIRE cache:shop:1 600");
    redis.set("cache:shop:2", shop(2).replace("19.90", "5"));
    let verify = "verify --compare-data --fresh-for 20m --json";
    cli.run(verify)
        .exits(1)
        .counts(&[("ok", 1), ("has_ttl", 1), ("different", 1)]);
    cli.run("refresh --from shops.csv --within 20m --json")
        .ok()
        .counts(&[("refreshed", 1), ("skipped", 2)]);
    cli.run("refresh cache:shop:2 --from shops.csv")
        .ok()
        .prints("price: 5 -> 19.90");
    cli.run(verify).ok();
    cli.run("promote cache:shop:1").exits(2).says("no envelope");
}

#[test]
fn a_counter_can_be_decremented_and_only_missing_leaves_a_live_one() {
    let (redis, cli) = setup();
    cli.write("stock.csv", "id,stock\n1,40\n2,7\n");
    let preheat = format!("preheat stock.csv {NONE} --value stock --ttl never --only missing");
    cli.run(&preheat).ok();
    assert_eq!(redis.ask::<i64>("DECR cache:shop:1"), 39);
    redis.tell("DEL cache:shop:2");
    cli.run(&preheat).ok();
    assert_eq!(redis.get("cache:shop:1").unwrap(), "39");
    assert_eq!(redis.get("cache:shop:2").unwrap(), "7");
    assert_eq!(redis.pttl("cache:shop:2"), -1);

    cli.run("put cache:shop:3 12 --like cache:shop:1")
        .ok()
        .never("warning");
    assert_eq!(redis.get("cache:shop:3").unwrap(), "12");
    assert_eq!(redis.pttl("cache:shop:3"), -1);
    cli.run("put cache:shop:3 13 --envelope none")
        .ok()
        .says("--ttl never");
}

#[test]
fn raw_text_has_no_quotes_and_the_guard_knows() {
    let (redis, cli) = setup();
    cli.write("names.csv", "id,name\n1,\"Green \"\"tea\"\"\"\n2,007\n");
    let flags = format!("names.csv {NONE} --value name --ttl 1h");
    cli.run(&format!("preheat {flags} --raw")).ok();
    assert_eq!(redis.get("cache:shop:1").unwrap(), r#"Green "tea""#);
    assert_eq!(redis.get("cache:shop:2").unwrap(), "007");
    cli.run(&format!("verify {flags} --raw --compare-data").replace(" --ttl 1h", ""))
        .ok();
    assert_eq!(
        cli.run("get cache:shop:2 --like cache:shop:1").ok().stdout,
        "007\n"
    );
    cli.run("put cache:shop:2 'Oolong tea' --like cache:shop:1")
        .ok();
    assert_eq!(redis.get("cache:shop:2").unwrap(), "Oolong tea");

    let before = redis.snapshot();
    cli.run(&format!("preheat {flags}"))
        .exits(2)
        .says("--envelope none --raw");
    cli.run(&format!("refresh cache:shop:1 --from {flags}"))
        .exits(2)
        .says("--envelope none --raw");
    assert_eq!(redis.snapshot(), before);
}

#[test]
fn envelopes_and_plain_values_do_not_replace_each_other() {
    let (redis, cli) = setup();
    cli.write("shops.csv", shops(2));
    redis.set("cache:shop:1", shop(1));
    cli.run("preheat shops.csv $K")
        .exits(2)
        .says("--envelope none");
    redis.set("cache:shop:1", envelope(&shop(1), PAST));
    cli.run(&format!("preheat shops.csv {NONE}"))
        .exits(2)
        .says("<data>");
    cli.run(&format!("refresh cache:shop:1 --from shops.csv {NONE}"))
        .exits(1)
        .prints("is an envelope");
    cli.run(&format!("refresh cache:shop:2 --from shops.csv {NONE}"))
        .exits(2);
    cli.run("preheat shops.csv $K --ttl never")
        .exits(2)
        .says("--envelope none");
    cli.run(&format!("preheat shops.csv {NONE} --ttl 0s"))
        .exits(2)
        .says("at once");
    cli.run("preheat shops.csv $K --raw")
        .exits(2)
        .says("--envelope none");
    assert_eq!(redis.size(), 1);
}

#[test]
fn sync_learns_plain_values_and_rewrites_only_those_that_differ() {
    let (redis, cli) = setup();
    let value = |id, name| format!(r#"{{"id":"{id}","name":"{name}","at":[2024,3,{id},10,11]}}"#);
    for (id, name) in [(11, "Tea"), (12, "Dock"), (13, "Old")] {
        redis.set(format!("cache:shop:{id}"), value(id, name));
        redis.tell(&format!("EXPIRE cache:shop:{id} 600"));
    }
    let rows = [(11, "Tea"), (12, "Dock"), (13, "New"), (14, "Cold")];
    let rows = rows.map(|(id, name)| format!("{id},{name},2024-03-{id} 10:11:00\n"));
    cli.write("rows.csv", format!("id,name,at\n{}", rows.concat()));
    let before = redis.snapshot();
    cli.run(&format!("sync rows.csv {NONE}"))
        .exits(2)
        .says("spell a date as");
    assert_eq!(redis.snapshot(), before);

    cli.run("sync rows.csv $K --learn --ttl 2h")
        .ok()
        .prints("1 updated");
    assert_eq!(redis.get("cache:shop:13").unwrap(), value(13, "New"));
    assert!(redis.pttl("cache:shop:13") > HOUR);
    assert!(redis.pttl("cache:shop:11") < HOUR);
    assert_eq!(redis.get("cache:shop:14"), None);
}

#[test]
fn a_refresh_tells_what_it_did_to_a_plain_value() {
    let (redis, cli) = setup();
    redis.set("n", "5");
    cli.run("refresh n --envelope none --raw --exec 'echo 5'")
        .ok()
        .never("->");
    cli.run("refresh n --allow layout --exec 'echo 5'")
        .ok()
        .prints("written over")
        .never("created");
}

#[test]
fn a_flag_for_quoting_outranks_the_configured_one() {
    let (redis, cli) = setup();
    let config = "[cache.word]\nkey = 'w:{id}'\nenvelope = 'none'\nraw = true";
    cli.write("cachectl.toml", config);
    cli.run("put w:1 '[1]' --double-encoded").ok();
    assert_eq!(redis.get("w:1").unwrap(), r#""[1]""#);

    let config =
        "envelope = 'none'\nraw = true\n[cache.text]\nkey = 't:{id}'\ndouble-encoded = false";
    cli.write("cachectl.toml", config);
    cli.run(r#"put t:1 '"tea"'"#).ok();
    assert_eq!(redis.get("t:1").unwrap(), "tea");
}

#[test]
fn a_redis_ttl_in_the_wrong_unit_is_found() {
    let (redis, cli) = setup();
    redis.tell("SET n:1 1 EX 60");
    redis.tell("SET n:2 1 EX 9000000000000000");
    let ran = cli.run("inspect n:* --envelope none --summary --json").ok();
    let report = ran.counts(&[("fresh", 2), ("far_future", 1)]).json();
    assert_eq!(report["histogram"].as_array().unwrap().len(), 1);
}
