//! With no format given: what writers and `verify` make of values in another form than the rows.

use crate::support::*;

const WRITERS: [&str; 4] = [
    "preheat rows.json $K",
    "refresh cache:shop:1 $K --from rows.json",
    "refresh cache:shop:3 $K --from rows.json",
    "get cache:shop:3 $K --from rows.json",
];

/// Keys 1 and 2 hold `live`, and rows 1 to 3 are `row`. Each `#` is the id.
fn bench(live: &str, row: &str) -> (Redis, Cli, impl Fn(&Redis)) {
    let (redis, cli) = setup();
    let rows = ["1", "2", "3"].map(|id| row.replace('#', id));
    cli.write("rows.json", rows.join("\n"));
    let live = live.to_owned();
    let reset = move |redis: &Redis| {
        redis.tell("FLUSHALL");
        for id in ["1", "2"] {
            redis.set(
                format!("cache:shop:{id}"),
                envelope(&live.replace('#', id), PAST),
            );
        }
    };
    reset(&redis);
    (redis, cli, reset)
}

#[test]
fn every_writer_warns_once_and_strict_refuses_and_the_cure_works() {
    for (live, row, warning) in [
        (
            r#"{"id":#,"createTime":"2024-03-0#T10:11:12"}"#,
            r#"{"id":#,"createTime":"2024-03-0# 10:11:12"}"#,
            "where the live values spell a date as",
        ),
        (
            r#"{"id":#,"name":"Tea #"}"#,
            r#"{"id":#,"name":"Tea #","password":"x#"}"#,
            "have no password",
        ),
        (
            r#"{"id":#,"skus":[{"skuId":"10#"}]}"#,
            r#"{"id":#,"skus":[{"sku_id":10#}]}"#,
            "skus[].sku_id is a number in the payload but a string in the live values",
        ),
    ] {
        let (redis, cli, reset) = bench(live, row);
        let before = redis.snapshot();
        cli.run("preheat rows.json $K --dry-run").ok().says(warning);
        for writer in WRITERS {
            reset(&redis);
            cli.run(&format!("{writer} --strict"))
                .exits(2)
                .says(warning);
            assert_eq!(redis.snapshot(), before, "{writer}");
            let ran = cli.run(writer).ok().says(warning).says("--learn");
            assert_eq!(ran.stderr.matches("warning:").count(), 1, "{ran}");
            reset(&redis);
            cli.run(&format!("{writer} --strict --learn"))
                .ok()
                .never("warning");
        }
        assert_eq!(data(&redis, "cache:shop:3"), live.replace('#', "3"));
        let ran = cli.run("refresh 'cache:shop:*' $K --from rows.json").ok();
        assert_eq!(ran.stderr.matches("warning:").count(), 1, "{ran}");
    }
}

#[test]
fn the_guard_refuses_what_the_reader_is_known_to_throw_on() {
    for (live, row, why) in [
        (
            r#"{"id":#,"at":[2024,3,#,10,11]}"#,
            r#"{"id":#,"at":"2024-03-0# 10:11:00"}"#,
            "spell a date as [2024,3,",
        ),
        (
            r#"["a.Sku",{"id":#}]"#,
            r#"{"@class":"a.Sku","id":#}"#,
            r#"lacks the wrapper ["a.Sku",..]"#,
        ),
        (
            r#"{"@class":"a.Sku","id":#,"price":["java.math.BigDecimal",#9.90]}"#,
            r#"{"@class":"a.Sku","id":#,"price":#9.90}"#,
            "price lacks the wrapper",
        ),
    ] {
        let (redis, cli, reset) = bench(live, row);
        let before = redis.snapshot();
        for writer in WRITERS {
            cli.run(writer).exits(2).says(why).says("--learn");
            assert_eq!(redis.snapshot(), before, "{writer}");
        }
        cli.run("preheat rows.json $K --learn").ok();
        assert_eq!(data(&redis, "cache:shop:3"), live.replace('#', "3"));
        for writer in WRITERS {
            reset(&redis);
            cli.run(&format!("{writer} --allow layout")).ok();
            assert_ne!(redis.snapshot(), before, "{writer}");
        }
    }
}

#[test]
fn a_null_that_comes_or_goes_is_no_other_form() {
    let (redis, cli) = setup();
    redis.set("cache:shop:1", envelope(r#"{"id":1}"#, PAST));
    redis.set("cache:shop:2", envelope(r#"{"id":2,"note":"shut"}"#, PAST));
    cli.write("rows.csv", "id,note,tag\n1,new,\\N\n2,\\N,hot\n");
    cli.run("refresh cache:shop:1 $K --from rows.csv --strict")
        .ok();
    let template = r#"--payload '{"id":<id>,"note":<note?>,"tag":<tag?>}'"#;
    cli.run(&format!(
        "refresh cache:shop:2 $K --from rows.csv --strict {template}"
    ))
    .ok();
    assert_eq!(data(&redis, "cache:shop:2"), r#"{"id":2,"tag":"hot"}"#);
}

#[test]
fn put_takes_what_the_application_writes_and_warns_of_less() {
    let (redis, cli) = setup();
    redis.set(
        "cache:shop:1",
        envelope(r#"{"id":1L,"name":"Tea","weight":1.5D}"#, PAST),
    );
    let own = r#"{"id":1L,"name":"Tea","weight":1.25D}"#;
    cli.run(&format!("put cache:shop:1 '{own}'"))
        .ok()
        .never("warning");
    assert_eq!(data(&redis, "cache:shop:1"), own);
    cli.run(r#"put cache:shop:1 '{"id":1}' --strict"#).exits(2);
    assert_eq!(data(&redis, "cache:shop:1"), own);
    cli.run(r#"put cache:shop:1 '{"id":1}'"#)
        .ok()
        .says("lacks name, weight")
        .never("--learn");
}

#[test]
fn a_number_in_a_tagged_envelope_needs_no_tag() {
    let (redis, cli) = setup();
    redis.set(
        "cache:shop:1",
        r#"{"@class":"a.R","data":42,"expireTime":1714950480000}"#,
    );
    cli.run("refresh cache:shop:1 --exec 'echo 43'").ok();
    assert!(
        redis
            .get("cache:shop:1")
            .unwrap()
            .starts_with(r#"{"@class":"a.R","data":43,"#)
    );
}

#[test]
fn verify_judges_by_meaning_and_shows_both_values() {
    let (redis, cli, _) = bench(
        r#"{"id":#,"price":19.9,"photos":["new.JPG","b.JPG"],"at":"2024-03-05T10:11:12"}"#,
        r#"{"id":#,"price":19.90,"photos":["new.JPG","b.JPG"],"at":"2024-03-05 10:11:12"}"#,
    );
    let wrong = r#"{"id":3,"price":19.9,"photos":["old.JPG","b.JPG"],"at":"2024-03-05 10:11:12"}"#;
    redis.set("cache:shop:3", envelope(wrong, PAST));
    cli.run("verify rows.json $K --compare-data")
        .exits(1)
        .says("--learn or --payload");
    let verify = r#"verify rows.json $K --compare-data --payload '{"id":<id>,"price":<price>,"photos":<photos>,"at":<at:local>}'"#;
    cli.run(verify)
        .exits(1)
        .prints(r#"photos[0]: cached "old.JPG", source "new.JPG""#)
        .prints(r#"at: cached "2024-03-05 10:11:12", source "2024-03-05T10:11:12""#)
        .prints("2 ok, 1 different");
}
