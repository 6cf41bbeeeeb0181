use crate::support::*;

fn findings(ran: &Ran, level: &str) -> Vec<String> {
    let report = ran.json();
    let found = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|check| check["level"] == level);
    found
        .inspect(|check| assert!(level == "ok" || check["fix"].is_string()))
        .map(|check| check["check"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_healthy_cache_passes_and_keeps_its_keys() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(5)).run("preheat a.csv $K").ok();
    let before = redis.snapshot();
    let ran = cli.run("doctor $K --lock-kind redisson --json").ok();
    assert_eq!(
        findings(&ran, "ok"),
        [
            "topology",
            "server",
            "memory",
            "round-trip",
            "clock",
            "permissions",
            "layout",
            "locks"
        ]
    );
    assert_eq!(redis.snapshot(), before);
}

#[test]
fn it_finds_trouble_with_layouts_and_locks() {
    for (plant, check, fix) in [
        (
            r#"SET cache:shop:2 '{"data":1,"expireAt":1893524645}'"#,
            "layout",
            "<seconds>",
        ),
        (r#"SET cache:shop:2 '{"id":2}'"#, "layout", "promote"),
        ("SET lock:shop:1 1", "locks", "cachectl unlock cache:shop:1"),
        ("SET cache:shop:1:mutex 1 EX 600", "locks", "{key}:mutex"),
        ("HSET lock:cache:shop:1 a 1", "locks", "lock:{key}"),
    ] {
        let (redis, cli) = setup();
        redis.set("cache:shop:1", envelope("1", PAST));
        redis.tell(plant);
        cli.write("cachectl.toml", "[cache.shop]\nkey = 'cache:shop:{id}'");
        assert_eq!(
            findings(&cli.run("doctor --json").exits(1).prints(fix), "problem"),
            [check]
        );
    }
}

#[test]
fn it_explains_the_eviction_policy_and_sees_a_replica() {
    let redis = Redis::with("maxmemory 100mb\nmaxmemory-policy allkeys-lru");
    let cli = Cli::at(&redis.url());
    assert_eq!(
        findings(
            &cli.run("doctor --json").ok().prints("silently evict"),
            "warning"
        ),
        ["memory"]
    );
    let replica = replica_of(&redis);
    Cli::at(&replica.url())
        .run("doctor")
        .exits(1)
        .prints("read-only replica");
    redis.tell("CONFIG SET maxmemory 1");
    assert!(findings(&cli.run("doctor --json").exits(1), "problem").contains(&"memory".to_owned()));
}

#[test]
fn the_grants_that_it_lists_are_enough() {
    let redis = Redis::start();
    redis.tell("ACL SETUSER app on >pw ~cache:* +get +scan");
    let cli = Cli::at(&format!("redis://app:pw@127.0.0.1:{}", redis.port));
    // A script's own commands show only once scripts are allowed.
    for _ in 0..3 {
        let report = cli.run("doctor $K --json").json();
        let fixes = report["checks"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|check| check["fix"].as_str());
        fixes
            .filter(|fix| fix.starts_with("ACL"))
            .for_each(|fix| redis.tell(&fix.replace("<user>", "app")));
    }
    cli.run("doctor $K").ok();
    assert_eq!(redis.size(), 0);
    cli.write("a.csv", shops(3)).run("preheat a.csv $K").ok();
    cli.run("refresh $K --from a.csv --json")
        .ok()
        .counts(&[("refreshed", 3)]);
}
