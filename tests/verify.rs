use crate::support::*;

#[test]
fn it_names_each_key_that_fails_and_only_those() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(2000))
        .run("preheat a.csv $K --ttl 1h")
        .ok();
    cli.run("verify a.csv $K --fresh-for 20m --compare-data")
        .ok()
        .prints("2,000 keys: 2,000 ok");
    redis.tell("DEL cache:shop:1");
    redis.set("cache:shop:2", envelope(&shop(2), now() + 60_000));
    redis.set("cache:shop:3", shop(3));
    redis.tell("EXPIRE cache:shop:4 600");
    redis.set(
        "cache:shop:5",
        envelope(&shop(5).replace("19.90", "25"), now() + HOUR),
    );
    redis.set(
        "cache:shop:6",
        envelope(
            r#"{"price":1.99e1,"name":"Shop 6","id":6,"tags":null}"#,
            now() + HOUR,
        ),
    );
    redis.set("cache:shop:7", "");
    redis.set("cache:shop:8", envelope("null", now() + HOUR));
    let before = redis.snapshot();

    let always = [("missing", 1), ("plain", 1), ("null", 1), ("no_data", 1)];
    let verify = |flags: &str, more: &[(&str, u64)]| {
        cli.run(&format!("verify a.csv $K --json {flags}"))
            .exits(1)
            .counts(&[&always, more].concat())
    };
    assert_eq!(
        verify("", &[("ok", 1996)]).json()["keys"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    verify(
        "--fresh-for 20m",
        &[("ok", 1994), ("stale", 1), ("has_ttl", 1)],
    );
    verify("--fresh-until 2099-01-01", &[("stale", 1996)]);
    verify("--compare-data", &[("ok", 1995), ("different", 1)])
        .prints(r#"[{"member":"price","old":"25","new":"19.90"}]"#);
    verify("--compare-data --ignore-field price", &[("ok", 1996)]);
    cli.run("verify a.csv $K --compare-data")
        .exits(1)
        .prints("price: cached 25, source 19.90");
    cli.run("verify a.csv $K --min-rows 2001")
        .exits(2)
        .says("fewer than");
    assert_eq!(redis.snapshot(), before);
}
