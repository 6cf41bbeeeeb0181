use crate::support::*;

const TWO_CACHES: &str = r#"
url = "${CACHE_URL}"
ttl = "2h"

[cache.shop]
key = "cache:shop:{id}"
from = "shops.csv"
exec = "cat origin"
type = { price = "string" }
columns = ["id", "price"]

[cache.kind]
key = "cache:shop:kind:{id}"
from = "kinds.csv"
envelope = '{"data":<data>,"expireAt":<seconds>}'
"#;

fn configured() -> (Redis, Cli) {
    let redis = Redis::start();
    let cli = Cli::offline().with("CACHE_URL", &redis.url());
    cli.write("cachectl.toml", TWO_CACHES)
        .write("shops.csv", shops(3))
        .write("kinds.csv", "id\n1\n")
        .write("origin", r#"{"id":9}"#);
    (redis, cli)
}

#[test]
fn bare_commands_cover_every_cache() {
    let (redis, cli) = configured();
    cli.write("kinds.csv", "id\n1\n1\n")
        .run("preheat")
        .exits(2)
        .says("kinds.csv line 3");
    assert_eq!(redis.size(), 0);
    let report = cli
        .write("kinds.csv", "id\n1\n")
        .run("preheat --json")
        .ok()
        .json();
    assert_eq!(
        (&report["written"], &report["caches"][1]["name"]),
        (&4.into(), &"kind".into())
    );
    let (data, expiry) = parts(&redis, "cache:shop:1");
    assert!(data == r#"{"id":1,"price":"19.90"}"# && expiry > now() + HOUR);
    assert!(redis.get("cache:shop:kind:1").unwrap().contains("expireAt"));
    redis.set("unrelated", "1");
    cli.run("inspect --json").ok().counts(&[("fresh", 4)]);
    cli.run("verify --compare-data --json")
        .ok()
        .counts(&[("ok", 4)]);
    assert_eq!(
        cli.run("inspect cache:shop:kind:1 --json").ok().json()["keys"][0]["cache"],
        "kind"
    );
    cli.run("refresh").exits(2).says("no keys");
}

#[test]
fn flags_win_and_a_typed_source_replaces_the_configured_one() {
    let (redis, cli) = configured();
    cli.write("other.csv", "id,price\n7,1\n");
    cli.run("preheat other.csv").exits(2).says("--cache");
    cli.run("preheat other.csv --cache shop --ttl 1m").ok();
    assert!(parts(&redis, "cache:shop:7").1 <= now() + 60_000 && redis.size() == 1);
    cli.run("get cache:shop:1").exits(1);
    cli.run("get cache:shop:1 --load")
        .ok()
        .prints(r#"{"id":9}"#);
    cli.run("refresh cache:shop:1 --from shops.csv").ok();
    assert_eq!(data(&redis, "cache:shop:1"), r#"{"id":1,"price":"19.90"}"#);
    cli.run("refresh cache:shop:kind:1")
        .exits(2)
        .says("snapshot");
    cli.run("inspect --cache shops")
        .exits(2)
        .says("has shop, kind");
}

#[test]
fn paths_are_relative_to_the_file() {
    let (redis, cli) = configured();
    cli.shell("mkdir sub && cd sub && cachectl preheat --config ../cachectl.toml && cachectl refresh cache:shop:1 --config ../cachectl.toml").ok();
    assert_eq!(
        (data(&redis, "cache:shop:1"), redis.size()),
        (r#"{"id":9}"#.to_owned(), 4)
    );
}

#[test]
fn the_url_comes_from_the_flag_then_the_environment_then_the_file() {
    let cli = Cli::offline();
    cli.run("inspect").exits(3).says("no-server");
    cli.write("cachectl.toml", "url = 'unix://configured'")
        .run("inspect")
        .exits(3)
        .says("at configured");
    let cli = cli.with("CACHECTL_URL", "unix://exported");
    cli.run("inspect").exits(3).says("at exported");
    cli.run("inspect --url unix://typed")
        .exits(3)
        .says("at typed");
}

#[test]
fn mistakes_name_their_line() {
    let cli = Cli::offline();
    for (config, place, cause) in [
        (
            "[cache.a]\n\nhard_ttl = '1h'",
            "line 3",
            "did you mean hard-ttl",
        ),
        ("[cache.a]\nttl = '5M'", "line 2", "not a duration"),
        ("yes = true", "line 1", "pass --yes"),
        ("[cache.a]\nallow = ['layout']", "line 2", "pass --allow"),
        ("[cache.a]\nurl = 'x'", "line 2", "about the server"),
        ("[cache]\nkey = 'a'", "line 2", "needs a name"),
        ("\nttl = 5m", "line 2", "TOML"),
        ("url = '${ABSENT}'", "url", "not set"),
        (
            "[cache.a]\nkey = 'c:{id}:x'\n[cache.b]\nkey = 'c:1:{id}'",
            "c:1:x",
            "two caches",
        ),
    ] {
        cli.write("cachectl.toml", config)
            .run("inspect c:1:x")
            .exits(2)
            .says(place)
            .says(cause);
    }
    cli.run("inspect --config absent.toml")
        .exits(2)
        .says("absent.toml");
}

#[test]
fn a_chosen_cache_leaves_its_neighbours_keys_alone() {
    let (redis, cli) = configured();
    redis.set("cache:shop:kind:1", envelope("1", PAST));
    redis.set("cache:shop:1", envelope("1", PAST));
    cli.run("inspect --cache shop --json")
        .ok()
        .counts(&[("stale", 1)]);
    cli.run("sweep --cache shop --from shops.csv --yes --json")
        .ok()
        .counts(&[("kept", 1)]);
    cli.run("refresh $K --exec 'echo 2' --json")
        .ok()
        .counts(&[("refreshed", 1)]);
    cli.run("put cache:shop:kind:1 2 --cache shop")
        .exits(2)
        .says("belongs to the cache kind");
    cli.run("put other 2 --cache shop")
        .exits(2)
        .says("does not fit");

    // With no config to tell, the colon in what would be its id is the only sign.
    let cli = Cli::at(&redis.url());
    cli.write("a.csv", shops(1))
        .run("sweep $K --from a.csv --yes --json")
        .ok()
        .counts(&[("skipped", 2)]);
    cli.run("refresh $K --from a.csv --on-gone delete --yes")
        .exits(1)
        .prints("another cache's");
    assert_eq!(parts(&redis, "cache:shop:kind:1"), ("1".to_owned(), PAST));
}

#[test]
fn a_typed_moment_is_not_moved_by_a_configured_jitter() {
    let (redis, cli) = setup();
    cli.write("cachectl.toml", "jitter = '10%'");
    cli.run("put a 1 --expire-at 2030-01-01T19:04:05Z").ok();
    assert_eq!(parts(&redis, "a").1, 1_893_524_645_000);
    cli.run("expire a --at 2030-01-01T19:04:06Z").ok();
    assert_eq!(parts(&redis, "a").1, 1_893_524_646_000);
}

#[test]
fn a_typed_source_serves_one_cache_and_must_be_whole() {
    let (redis, cli) = configured();
    ["cache:shop:9", "cache:shop:kind:1"]
        .iter()
        .for_each(|key| redis.set(key, envelope("1", PAST)));
    let before = redis.snapshot();
    for command in ["refresh --stale --on-gone delete", "sweep"] {
        cli.write("cachectl.toml", TWO_CACHES)
            .run(&format!("{command} --from shops.csv --yes"))
            .exits(2)
            .says("--cache NAME");
        cli.write("cachectl.toml", format!("min-rows = 100\n{TWO_CACHES}"));
        cli.run(&format!("{command} --cache shop --from shops.csv --yes"))
            .exits(2)
            .says("fewer than");
    }
    assert_eq!(redis.snapshot(), before);
}
