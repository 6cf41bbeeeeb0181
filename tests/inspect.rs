use serde_json::json;

use crate::support::*;

fn menagerie(redis: &Redis) {
    let fresh = envelope(&shop(1), now() + HOUR);
    for key in ["fresh", "locked", "stuck"] {
        redis.set(format!("cache:{key}"), &fresh);
    }
    redis.tell(&format!("SET cache:doomed '{fresh}' EX 600"));
    redis.set("cache:stale", envelope("1", PAST));
    redis.set("cache:hollow", format!(r#"{{"expireTime":{PAST}}}"#));
    redis.set("cache:micros", envelope("1", now() * 1000));
    redis.set(
        "cache:coupon",
        format!(r#"{{"id":7,"value":20,"expireTime":{PAST}}}"#),
    );
    redis.set("cache:null", "");
    redis.set("cache:plain", r#"{"id":1}"#);
    redis.set("cache:malformed", r#"{"data":1,"expireTime":"soon"}"#);
    redis.set("cache:java", b"\xac\xed\x00\x05sr\x00\x09demo.Shop");
    redis.tell("HSET cache:hash a 1");
    redis.tell("SET lock:locked someone EX 600");
    redis.set("lock:stuck", "1");
    redis.set("cache:fresh:mutex", "1");
}

#[test]
fn every_state_and_finding_is_counted_and_locks_are_not_entries() {
    let (redis, cli) = setup();
    menagerie(&redis);
    let counts = [
        ("fresh", 5),
        ("stale", 3),
        ("null", 1),
        ("plain", 1),
        ("malformed", 1),
        ("foreign", 2),
        ("has_ttl", 1),
        ("no_data", 1),
        ("locked", 2),
        ("stuck_lock", 1),
        ("far_future", 1),
        ("extra_members", 1),
    ];
    let report = cli.run("inspect --json").ok().counts(&counts).json();
    assert_eq!(
        (
            report["keys"].as_array().unwrap().len(),
            &report["summary"]["total"]
        ),
        (13, &json!(13))
    );
    cli.run("inspect 'cache:*' 'cache:s*' cache:stale --json")
        .ok()
        .counts(&counts);
    cli.run("inspect 'cache:*'")
        .ok()
        .prints("a Java-serialized demo.Shop")
        .prints("a Redis hash")
        .prints("can never be rebuilt");
    let listed = cli
        .run("inspect --state plain,stuck-lock --format jsonl --data")
        .ok()
        .lines();
    assert_eq!(
        listed
            .iter()
            .map(|key| key["data"]["id"].clone())
            .collect::<Vec<_>>(),
        [1, 1]
    );
}

#[test]
fn one_key_is_shown_in_full() {
    let (redis, cli) = setup();
    redis.set("cache:shop:1", envelope(&shop(1), 1_893_524_645_678));
    redis.tell("SET lock:shop:1 pod-7 EX 600");
    let shown = cli.run("inspect cache:shop:1 --zone Asia/Shanghai").ok();
    shown
        .prints("2030-01-02 03:04:05 +08:00 (")
        .prints("lock:shop:1, held by pod-7 for")
        .prints("\n  \"price\": 19.90\n");
    let key = &cli
        .run("inspect cache:shop:1 --json")
        .ok()
        .prints("19.90")
        .json()["keys"][0];
    assert_eq!(
        (&key["expires_at"], &key["redis_ttl_ms"]),
        (&json!("2030-01-01T19:04:05.678Z"), &json!(null))
    );
    assert_eq!(key["bytes"], redis.get("cache:shop:1").unwrap().len());
    cli.run("inspect cache:shop:2").exits(1).prints("missing");
}

#[test]
fn fail_on_takes_states_and_findings() {
    let (redis, cli) = setup();
    cli.run("inspect 'cache:*'").ok().prints("no keys match");
    cli.run("inspect 'cache:*' --fail-on stale")
        .exits(1)
        .says("no keys match");
    menagerie(&redis);
    cli.run("inspect 'cache:f*' --fail-on stale,has-ttl").ok();
    cli.run("inspect 'cache:*' --summary --fail-on stuck-lock,missing")
        .exits(1)
        .says("1 stuck-lock");
    cli.run("inspect --fail-on stael").exits(2).says("stale");
}

#[test]
fn a_large_cache_is_listed_in_order_with_its_busiest_second() {
    let (redis, cli) = setup();
    let second = (now() + HOUR) / 1000 * 1000;
    cli.write("a.csv", shops(30_000))
        .run("preheat a.csv $K --ttl 2h --jitter 1h")
        .ok();
    (0..100).for_each(|id| redis.set(format!("cache:shop:x{id}"), envelope("1", second + id)));
    let table = cli
        .run("inspect")
        .ok()
        .prints("... and 30,050 more")
        .prints("Busiest second: 100 keys")
        .stdout;
    let first: Vec<&str> = table
        .lines()
        .skip_while(|line| !line.starts_with("KEY"))
        .skip(1)
        .take(50)
        .map(|line| line.split(' ').next().unwrap())
        .collect();
    assert_eq!(
        first,
        (1..=50)
            .map(|id| format!("cache:shop:{id}"))
            .collect::<Vec<_>>()
    );
    let report = cli
        .run("inspect --summary --json")
        .ok()
        .counts(&[("fresh", 30_100)])
        .json();
    let buckets = report["histogram"]
        .as_array()
        .unwrap()
        .iter()
        .map(|bucket| bucket["keys"].as_u64().unwrap());
    assert_eq!(buckets.sum::<u64>(), 30_100);
    assert_eq!(
        cli.run("inspect --format jsonl --limit 7")
            .ok()
            .lines()
            .len(),
        7
    );
    assert_eq!(
        cli.shell("cachectl inspect --format jsonl | head -1")
            .ok()
            .stderr,
        ""
    );

    // Far from the server, the scan is split into lanes.
    let relay = Relay::start(redis.port, std::time::Duration::from_millis(10));
    Cli::at(&relay.url())
        .run("inspect --summary --json")
        .ok()
        .counts(&[("fresh", 30_100)]);
}

#[test]
fn keys_and_values_cannot_steer_the_terminal() {
    let (redis, cli) = setup();
    redis.set(b"cache:\x1b[2J\xff", envelope("\"\x1b]0;x\x07\"", PAST));
    redis.set("cache:a*b", "\x1b[31m");
    cli.run("inspect --data")
        .ok()
        .prints(r"cache:\x1b[2J\xff")
        .never("\x1b");
    cli.run("inspect 'cache:a*b' --literal")
        .ok()
        .prints("plain")
        .never("\x1b");
    assert_eq!(
        cli.run("inspect --state stale --json").ok().json()["keys"][0]["key_base64"],
        "Y2FjaGU6G1sySv8="
    );
}

#[test]
fn java_serialized_keys_are_pointed_out() {
    let (redis, cli) = setup();
    redis.set(b"\xac\xed\x00\x05t\x00\x0ccache:shop:1", "x");
    cli.run("inspect 'cache:shop:*'")
        .ok()
        .says("Java-serialized");
    cli.run("inspect cache:shop:1")
        .exits(1)
        .says("Java-serialized");
    cli.write("a.csv", shops(1))
        .run("preheat --from a.csv $K")
        .ok()
        .says("Java-serialized");
    cli.run("inspect 'cache:user:*'").ok().never("Java");
}

#[test]
fn keys_can_come_from_a_file() {
    let (redis, cli) = setup();
    menagerie(&redis);
    cli.write(
        "keys",
        "\u{feff}cache:fresh\r\n\r\n cache:absent \r\ncache:fresh\r\n",
    );
    cli.run("inspect --keys-from keys --json")
        .exits(1)
        .counts(&[("fresh", 1), ("missing", 1)]);
    cli.write("keys", format!("a\n{}", "k".repeat(5000)))
        .run("inspect --keys-from keys")
        .exits(2)
        .says("keys line 2");
}

#[test]
fn inspection_leaves_lfu_counters_alone_where_the_server_can() {
    let redis = Redis::with("maxmemory-policy allkeys-lfu\nlfu-log-factor 0\nlfu-decay-time 0");
    let cli = Cli::at(&redis.url());
    let can = redis::cmd("CLIENT")
        .arg(&["NO-TOUCH", "ON"])
        .exec(&mut redis.connect())
        .is_ok();
    redis.set("cache:a", envelope("1", PAST));
    let counter = || redis.ask::<u32>("OBJECT FREQ cache:a");
    let before = counter();
    cli.run("inspect 'cache:*'").ok();
    assert_eq!(counter(), before + u32::from(!can));
    cli.run("get cache:a").ok();
    assert_eq!(counter(), before + u32::from(!can) + 1);
}
