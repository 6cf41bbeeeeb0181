//! The scan for families, and the other commands that use it.

use super::*;

#[test]
fn a_sample_covers_every_shard_and_says_so() {
    let cluster = Cluster::start();
    let cli = Cli::at(&cluster.url());
    // Each hash tag is in another shard.
    for (tag, rows) in [("b", 9000), ("c", 3000), ("a", 40)] {
        cli.write("rows", shops(rows));
        cli.run(&format!("preheat rows --key '{{{{{tag}}}}}:shop:{{id}}'"))
            .ok();
    }
    let found = cli.run("init --sample 100 --json").ok().json();
    assert_eq!(found["scan"]["sample"], true);
    assert!(found["scan"]["scanned"].as_u64().unwrap() < 3000);
    for (tag, rows) in [("b", 9000), ("c", 3000), ("a", 40)] {
        assert_eq!(
            family(&found, &format!("{{{{{tag}}}}}:shop:{{id}}"))["count"],
            rows
        );
    }
    assert!(cli.read("cachectl.toml").contains("a sample of"));
}

#[test]
fn a_proxy_that_cannot_be_scanned_is_named() {
    let proxy = Twemproxy::start();
    let cli = Cli::at(&proxy.url());
    cli.run("init").exits(2).says("a server behind it");
    assert!(!cli.path("cachectl.toml").exists());
}

#[test]
fn keys_that_the_user_may_not_read_are_only_listed() {
    let (database, redis, _) = small(SHOP_TABLE, shop_key, named_shop);
    redis.set("private:1", "{}");
    redis.tell("ACL SETUSER reader on >secret ~cache:* +@read +@connection +info");
    let cli = Cli::offline();
    let url = redis.url().replace("//", "//reader:secret@");
    let found = cli
        .run(&format!(
            "init --url {url} --sql-url {} --json",
            database.url
        ))
        .ok()
        .never("secret")
        .json();
    assert_eq!(family(&found, "private:{id}")["kind"], "unknown");
    assert_eq!(family(&found, "cache:shop:{id}")["table"], "shop");
    assert_eq!(config(&cli)["url"], "${CACHECTL_URL}");
}

#[test]
fn inspect_shows_the_same_families() {
    let (redis, cli) = setup();
    fill_redis(&redis);
    let found = cli.run("inspect --families --json").ok().json();
    assert_eq!(found["scan"]["sample"], false);
    assert_eq!(found["families"].as_array().unwrap().len(), 7);
    let sessions = family(&found, "login:token:{token}");
    assert_eq!([&sessions["type"], &sessions["kind"]], ["hash", "session"]);
    let users = family(&found, "user::{name}");
    assert_eq!(users["bytes"], fastjson_account(20).len());
    assert!((1..=HOUR).contains(&users["longest_life_ms"].as_i64().unwrap()));

    let narrowed = cli
        .run("inspect --families user* --format jsonl")
        .ok()
        .lines();
    assert_eq!(narrowed.len(), 1);
    cli.run("inspect --families cache:shop:2").exits(2);

    let bare = cli
        .run("inspect")
        .ok()
        .prints("cache:shop:2 ")
        .never(&token(2));
    assert!(bare.stdout.starts_with("FAMILY"));
    cli.run("inspect $K").ok().never("FAMILY");
}

#[test]
fn the_hottest_keys_are_of_any_kind() {
    let redis = Redis::with("maxmemory-policy allkeys-lfu\nlfu-log-factor 0\nlfu-decay-time 0");
    let cli = Cli::at(&redis.url());
    fill_redis(&redis);
    let session = format!("login:token:{}", token(2));
    for (read, times) in [
        (format!("HGET {session} id"), 30),
        ("GET cache:shop:3".to_owned(), 20),
        ("GET cache:shop:5:mutex".to_owned(), 10),
    ] {
        (0..times).for_each(|_| redis.tell(&read));
    }
    let counter: i64 = redis.ask("OBJECT FREQ cache:shop:3");
    let found = cli.run("inspect --hottest 3 --json").ok().json();
    let keys: Vec<&Value> = (0..3).map(|rank| &found["keys"][rank]["key"]).collect();
    assert_eq!(keys, [&session, "cache:shop:3", "cache:shop:5:mutex"]);
    assert_eq!(found["keys"][1]["lfu_counter"], counter);
    cli.run("inspect cache:* --hottest 1")
        .ok()
        .prints("cache:shop:3")
        .never("login");

    redis.tell("CONFIG SET maxmemory-policy noeviction");
    cli.run("inspect --hottest 3").exits(2).says("allkeys-lfu");
}

#[test]
fn doctor_needs_no_config_to_find_a_stuck_lock_and_a_crowd() {
    let (redis, cli) = setup();
    fill_redis(&redis);
    cli.run("doctor").ok().prints("0 problems, 0 warnings");

    redis.tell("PERSIST cache:shop:5:mutex");
    let expiry = now() + HOUR;
    for id in 1..=100 {
        redis.set(format!("sale:{id}"), envelope("{}", expiry));
    }
    let report = cli.run("doctor --json").exits(1).json();
    let checks = report["checks"].as_array().unwrap().iter();
    let found: Vec<&Value> = checks.filter(|check| check["level"] != "ok").collect();
    let names: Vec<&Value> = found.iter().map(|check| &check["check"]).collect();
    assert_eq!(names, ["locks", "expiry"]);
    for check in found {
        let (_, command) = check["fix"]
            .as_str()
            .unwrap()
            .split_once("cachectl ")
            .unwrap();
        cli.run(command).ok();
    }
    cli.run("doctor").ok().prints("0 problems, 0 warnings");
}
