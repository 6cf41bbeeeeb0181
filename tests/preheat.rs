use rustix::process::Signal;

use crate::support::*;

#[test]
fn writes_envelopes_with_the_payloads_own_digits() {
    let (redis, cli) = setup();
    cli.write(
        "a.csv",
        "id,zip,price,open,note\n1234567890123456789,007,19.90,TRUE,\n2,10001,,false,茶馆\n",
    );
    redis.tell("SET cache:shop:2 '' EX 100");
    let before = now();
    let report = cli
        .run("preheat a.csv $K --json")
        .ok()
        .says(&format!("target: 127.0.0.1:{}", redis.port))
        .json();
    assert_eq!(
        [
            &report["rows"],
            &report["written"],
            &report["caches"][0]["written"]
        ],
        [2, 2, 2]
    );
    let (first, expiry) = parts(&redis, "cache:shop:1234567890123456789");
    assert_eq!(
        first,
        r#"{"id":1234567890123456789,"zip":"007","price":19.90,"open":true,"note":""}"#
    );
    assert!((before..=now()).contains(&(expiry - HOUR / 2)));
    assert_eq!(
        data(&redis, "cache:shop:2"),
        r#"{"id":2,"zip":"10001","price":null,"open":false,"note":"茶馆"}"#
    );
    assert_eq!(redis.pttl("cache:shop:2"), -1);
}

#[test]
fn every_format_gives_the_same_value_by_file_and_by_stdin() {
    let (redis, cli) = setup();
    let row = shop(1);
    for (content, key) in [
        (shops(1), "--key 'cache:shop:{id}'"),
        (
            format!("[\n  {}\n]", row.replace(',', " ,\n ")),
            "--key 'cache:shop:{id}'",
        ),
        (format!("{row}\n{}\n", shop(2)), "--key 'cache:shop:{id}'"),
        (row.clone(), "--key 'cache:shop:{id}'"),
        (format!(r#"{{"cache:shop:1": {row}}}"#), ""),
        (format!(r#"{{"1": {row}}}"#), "--key 'cache:shop:{key}'"),
        (
            format!(r#"[{{"key":"cache:shop:1","data":{row},"ttl":60}}]"#),
            "",
        ),
        (
            format!("key,value\ncache:shop:1,\"{}\"\n", row.replace('"', "\"\"")),
            "",
        ),
    ] {
        cli.write("rows", &content);
        for command in [
            "cachectl preheat rows",
            "cachectl preheat - <rows",
            "cat rows | cachectl preheat",
        ] {
            redis.tell("DEL cache:shop:1");
            cli.shell(&format!("{command} {key}")).ok();
            assert_eq!(data(&redis, "cache:shop:1"), row, "{content}");
        }
    }
}

#[test]
fn bad_input_names_its_line_and_writes_nothing() {
    let (redis, cli) = setup();
    let late = shops(20_000);
    for (name, content, place, cause) in [
        (
            "a.csv",
            "shop,name\n1,a\n".to_owned(),
            "a.csv line 1",
            "the fields are shop, name",
        ),
        (
            "a.csv",
            "id,name\r\n\r\n1,\"a\r\nb\"\r\n2,b,c\r\n".to_owned(),
            "a.csv line 5",
            "3 cells",
        ),
        (
            "a.csv",
            "id,name\n1,a\n2,\"b\n3,c\n".to_owned(),
            "a.csv line 3",
            "not closed",
        ),
        (
            "a.csv",
            format!("{late}7,again,1\n"),
            "a.csv line 20002",
            "cache:shop:7 is already used",
        ),
        ("a.csv", "id,name\n,a\n".to_owned(), "a.csv line 2", "empty"),
        (
            "a.csv",
            "id,id\n1,2\n".to_owned(),
            "a.csv line 1",
            "both called id",
        ),
        ("a.csv", String::new(), "a.csv", "is empty"),
        ("a.csv", "id,name\n".to_owned(), "a.csv", "no rows"),
        ("a.json", "[]".to_owned(), "a.json", "no rows"),
        (
            "a.json",
            "[{\"id\":1},\n{\"id\":2,\n\"a\":tru}]".to_owned(),
            "a.json line 3",
            "broken JSON",
        ),
        (
            "a.json",
            "[{\"id\":1},\n{\"id\":2}\n".to_owned(),
            "a.json line",
            "ends too early",
        ),
        (
            "a.json",
            "[{\"id\":1}\n{\"id\":2}]".to_owned(),
            "a.json line 2",
            "expected , or ]",
        ),
        (
            "a.jsonl",
            "{\"id\":1}\n\n{\"id\":2\n".to_owned(),
            "a.jsonl line 3",
            "broken JSON",
        ),
    ] {
        cli.write(name, content)
            .run(&format!("preheat {name} $K"))
            .exits(2)
            .says(place)
            .says(cause)
            .says("nothing was written");
    }
    cli.run("preheat absent.csv $K")
        .exits(2)
        .says("cannot read absent.csv");
    cli.write("a.csv", shops(2))
        .run("preheat a.csv")
        .exits(2)
        .says("id, name, price")
        .says("--key 'cache:item:{id}'");
    cli.run("preheat a.csv $K --columns id,prise")
        .exits(2)
        .says("did you mean price?");
    cli.write("a.jsonl", shop(1))
        .run("preheat a.jsonl $K --type prise=string")
        .exits(2)
        .says("no field prise");
    let failure = cli
        .run("preheat a.csv $K --min-rows 3 --json")
        .exits(2)
        .json();
    assert_eq!(failure["error"]["code"], 2);
    assert_eq!(redis.size(), 0);
}

#[test]
fn skip_bad_writes_the_rest_and_exits_1() {
    let (redis, cli) = setup();
    cli.write("a.csv", "id,price\n1,5\n2\n1,6\n3,n/a\n4,7\n");
    cli.run("preheat a.csv $K --type price=number")
        .exits(2)
        .says("--skip-bad to write the other 2 rows");
    let report = cli
        .run("preheat a.csv $K --type price=number --skip-bad --json")
        .exits(1)
        .says("line 3")
        .says("line 4")
        .says("line 5")
        .json();
    assert_eq!(
        [&report["rows"], &report["written"], &report["rejected"]],
        [5, 2, 3]
    );
    assert_eq!(
        (data(&redis, "cache:shop:1"), redis.size()),
        (r#"{"id":1,"price":5}"#.to_owned(), 2)
    );
}

#[test]
fn flags_shape_the_payload() {
    let cli = Cli::offline();
    cli.write("a.csv", "ID,type_id,tags\n1,5,\"[1, 2]\"\n");
    for (flags, payload) in [
        ("--rename camel", r#"{"id":1,"typeId":5,"tags":"[1, 2]"}"#),
        (
            "--columns tags,type_id --type tags=json,type_id=string",
            r#"{"tags":[1,2],"type_id":"5"}"#,
        ),
        ("--value type_id", "5"),
        ("--value tags", "[1,2]"),
    ] {
        let rows = cli.run(&format!("preheat a.csv $K --dry-run --format jsonl --expire-at 2030-01-01T19:04:05.678Z {flags}")).ok().lines();
        assert_eq!(
            rows,
            [
                serde_json::json!({ "key": "cache:shop:1", "value": envelope(payload, 1_893_524_645_678) })
            ]
        );
    }
    cli.run("preheat a.csv $K --dry-run")
        .ok()
        .prints("type_id  number")
        .prints("would write 1 key");
    assert_eq!(
        cli.run("preheat a.csv $K --dry-run --json").ok().json()["written"],
        0
    );
}

#[test]
fn lifetimes_come_from_flags_or_rows() {
    let (redis, cli) = setup();
    cli.write("a.csv", "id,life\n1,2h\n2,\n")
        .write("many.csv", shops(300));
    let before = now();
    cli.run("preheat a.csv $K --ttl-field life --ttl 1h --hard-ttl 3h")
        .ok();
    assert!((before..=now()).contains(&(parts(&redis, "cache:shop:1").1 - 2 * HOUR)));
    assert!((before..=now()).contains(&(parts(&redis, "cache:shop:2").1 - HOUR)));
    assert!((2 * HOUR..=3 * HOUR).contains(&redis.pttl("cache:shop:1")));
    cli.run("preheat a.csv $K --ttl-field life --hard-ttl 90m")
        .exits(2)
        .says("does not outlast");
    cli.run("preheat a.csv $K --ttl 1h --jitter 50% --hard-ttl 80m")
        .exits(2)
        .says("up to 1h30m");
    cli.run("preheat a.csv $K --ttl 5")
        .ok()
        .says("rebuild almost constantly");

    cli.run(
        "preheat many.csv $K --expire-at '2030-01-02 03:04:05' --zone Asia/Shanghai --jitter 10m",
    )
    .ok()
    .prints("first expiry");
    let added: Vec<i64> = (1..=300)
        .map(|id| parts(&redis, &format!("cache:shop:{id}")).1 - 1_893_524_645_000)
        .collect();
    assert!(added.iter().all(|ms| (0..=600_000).contains(ms)));
    assert!(added.iter().any(|ms| *ms < 100_000) && added.iter().any(|ms| *ms > 500_000));
}

#[test]
fn only_spares_what_is_there() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(4));
    redis.set("cache:shop:1", envelope("{}", now() + HOUR));
    redis.set("cache:shop:2", envelope("{}", PAST));
    redis.set("cache:shop:3", "");
    let report = cli
        .run("preheat a.csv $K --only missing --json")
        .ok()
        .json();
    assert_eq!([&report["written"], &report["kept"]], [1, 3]);
    let report = cli.run("preheat a.csv $K --only stale --json").ok().json();
    assert_eq!([&report["written"], &report["kept"]], [2, 2]);
    assert_eq!(
        [1, 2, 3].map(|id| data(&redis, &format!("cache:shop:{id}"))),
        ["{}".to_owned(), shop(2), shop(3)]
    );
}

#[test]
fn an_interrupted_load_says_truly_how_far_it_got() {
    let (redis, cli) = setup();
    let running = cli
        .write("a.csv", shops(5000))
        .spawn("preheat a.csv $K --rate 20 --json");
    wait_until("some keys are written", || redis.size() > 2);
    signal(&running.child, Signal::INT);
    let report = running.wait().exits(130).json();
    assert_eq!(report["written"], redis.size());
    assert!(redis.size() < 5000);
}

#[test]
fn a_load_that_will_not_fit_is_refused() {
    let redis = Redis::with("maxmemory 12mb\nmaxmemory-policy allkeys-lru");
    let cli = Cli::at(&redis.url());
    cli.write("large.csv", shops(150_000))
        .write("fits.csv", shops(45_000));
    cli.run("preheat large.csv $K")
        .exits(2)
        .says("evict")
        .says("--allow memory");
    assert_eq!(redis.size(), 0);
    // The second would not fit if the keys that it replaces counted as growth.
    cli.run("preheat fits.csv $K").ok();
    cli.run("preheat fits.csv $K").ok();
    assert_eq!(
        (redis.size(), redis.info("evicted_keys")),
        (45_000, "0".to_owned())
    );

    let report = cli
        .run("preheat large.csv $K --allow memory --json")
        .exits(3)
        .says("were evicted")
        .json();
    assert!(report["lost"].as_u64().unwrap() > 10_000);
}

#[test]
fn the_memory_estimate_is_near_what_redis_uses() {
    let (redis, cli) = setup();
    let used = || redis.info("used_memory").parse::<f64>().unwrap() / f64::from(1 << 20);
    let before = used();
    redis.tell("CONFIG SET maxmemory 4mb");
    let refusal = cli
        .write("a.csv", shops(100_000))
        .run("preheat a.csv $K")
        .exits(2)
        .says("refuse writes")
        .stderr;
    let estimate: f64 = refusal
        .split("about ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    redis.tell("CONFIG SET maxmemory 0");
    cli.run("preheat a.csv $K").ok();
    let ratio = estimate / (used() - before);
    assert!((0.95..1.5).contains(&ratio), "{ratio}");
}
