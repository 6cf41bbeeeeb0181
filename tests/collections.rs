//! Hashes, lists, sets, sorted sets, places and arrays of rows.

mod large;
mod learning;
mod refusals;

use crate::support::*;

const PRODUCTS: &str = "id,kind,name,sold,lon,lat,note
3,2,Cup,7,120.149192,30.316078,
1,1,Tea,0.1,-73.985664,40.748441,007
2,2,\"Pot, \"\"clay\"\"\",1e3,8.5,-47.25,
4,1,茶,-2,179.999,-85,x
";

fn with_products() -> (Redis, Cli) {
    let (redis, cli) = setup();
    cli.write("p.csv", PRODUCTS);
    (redis, cli)
}

/// The flags of each type, and a command that shows the key `k:2`.
const TYPES: [(&str, &str, &str); 6] = [
    (
        "--as hash --field id --value name",
        "HMGET k:2 2 3",
        "Pot, \"clay\" Cup",
    ),
    ("--as list --value id", "LRANGE k:2 0 -1", "3 2"),
    ("--as set --value id", "SORT k:2", "2 3"),
    (
        "--as zset --value name --score sold",
        "ZRANGE k:2 0 -1 WITHSCORES",
        "Cup 7 Pot, \"clay\" 1000",
    ),
    (
        "--as geo --value id --position lon,lat",
        "GEOSEARCH k:2 FROMLONLAT 8.5 -47.25 BYRADIUS 1 m",
        "2",
    ),
    (
        "--group --value id --envelope none --existing-only=false",
        "MGET k:2",
        "[3,2]",
    ),
];

#[test]
fn every_command_works_on_every_type() {
    for (flags, shown_by, shown) in TYPES {
        let (redis, cli) = with_products();
        let to_sync = format!("--key k:{{kind}} {flags}");
        let cache = to_sync.replace("--existing-only=false", "");
        let keys = if flags.starts_with("--as") {
            format!("--key k:{{kind}} --as {}", flags.split(' ').nth(1).unwrap())
        } else {
            "--key k:{kind} --envelope none".to_owned()
        };
        let report = cli
            .run(&format!("preheat p.csv {cache} --ttl 1h --json"))
            .ok()
            .json();
        assert_eq!(
            (&report["rows"], &report["written"]),
            (&4.into(), &2.into())
        );
        assert_eq!(redis.words(shown_by), shown, "{flags}");
        assert!(redis.pttl("k:2") > HOUR - 60_000);
        cli.run(&format!("verify p.csv {cache} --compare-data"))
            .ok();
        cli.run(&format!("sync p.csv {to_sync} --json"))
            .ok()
            .counts(&[("same", 2)]);
        cli.run(&format!("inspect {keys} --json"))
            .ok()
            .counts(&[("fresh", 2)]);
        cli.run(&format!("doctor {keys}"))
            .ok()
            .prints("2 sampled keys agree");

        // The second row moves, and the last row of k:1 goes.
        cli.write(
            "q.csv",
            PRODUCTS
                .replace("1,1,Tea", "1,2,Tea")
                .replace("4,1,茶", "4,3,茶"),
        );
        cli.run(&format!("verify q.csv {cache} --compare-data --json"))
            .exits(1)
            .counts(&[("different", 1), ("missing", 1)]);
        let before = redis.words(shown_by);
        cli.run(&format!(
            "sync q.csv {to_sync} --on-gone delete --yes --backup b --json"
        ))
        .ok()
        .counts(&[("created", 1), ("updated", 1), ("gone", 1)]);
        assert_eq!(redis.ask::<u32>("EXISTS k:1"), 0);
        cli.run(&format!("verify q.csv {cache} --compare-data"))
            .ok();
        cli.run("restore b --json").ok().counts(&[("restored", 3)]);
        cli.run("restore b --json").ok().counts(&[("skipped", 3)]);
        cli.run(&format!("verify p.csv {cache} --compare-data"))
            .ok();
        assert_eq!((redis.words(shown_by), redis.size()), (before, 2));

        let payload = cli.run(&format!("get k:2 {keys}")).ok().stdout;
        cli.run(&format!("refresh k:2 --from q.csv {cache} --json"))
            .ok()
            .counts(&[("refreshed", 1)]);
        cli.write("payload.json", &payload);
        cli.shell(&format!("cachectl put k:2 - {keys} < payload.json"))
            .ok();
        assert_eq!(redis.words(shown_by), shown, "{flags}");
        cli.run(&format!("expire k:2 {keys}"))
            .exits(1)
            .prints("no envelope");
        cli.run("delete k:1 k:2 --as hash --json")
            .ok()
            .counts(&[("deleted", 2)]);
    }
}

#[test]
fn a_place_has_the_score_that_geoadd_gives_it() {
    let (redis, cli) = setup();
    let mut rng = fastrand::Rng::with_seed(2);
    let mut csv = "id;lon;lat\n".to_owned();
    let mut geoadd = "GEOADD theirs".to_owned();
    for id in 0..1000 {
        let (lon, lat) = (rng.f64() * 360.0 - 180.0, rng.f64() * 170.0 - 85.0);
        csv += &format!("{id};{lon:.6};{lat:.6}\n").replace('.', ",");
        geoadd += &format!(" {lon:.6} {lat:.6} {id}");
    }
    redis.tell(&geoadd);
    cli.write("a.csv", csv);
    let flags = "--as geo --value id --position lon,lat";
    cli.run(&format!("preheat a.csv --key ours {flags}")).ok();
    let all = |key: &str| redis.words(&format!("ZRANGE {key} 0 -1 WITHSCORES"));
    assert_eq!(all("ours"), all("theirs"));
    cli.run(&format!("verify a.csv --key theirs {flags} --compare-data"))
        .ok();
}

#[test]
fn a_key_with_no_field_needs_a_header_and_finds_it_below_a_title() {
    let (redis, cli) = setup();
    cli.write(
        "a.csv",
        "Prices\r\n\r\nname;price\r\nTea;1,50\r\nPot;2,25\r\n",
    );
    cli.run("preheat a.csv --key all --as list").ok();
    let rows = r#"{"name":"Tea","price":1.50} {"name":"Pot","price":2.25}"#;
    assert_eq!(redis.words("LRANGE all 0 -1"), rows);
    cli.write("b.csv", "1,Tea\n2,Pot\n");
    cli.run("preheat b.csv --key all --as list")
        .exits(2)
        .says("--header");
}

#[test]
fn a_hash_holds_a_row_without_its_nulls() {
    let (redis, cli) = setup();
    let row = r#"{"id":1234567890123456789,"name":"Tea","price":19.90,"tags":["a"],"code":"7","note":null}"#;
    cli.write("a.jsonl", row);
    let key = "h:1234567890123456789";
    redis.tell(&format!("HSET {key} note old"));
    let fields = || redis.words(&format!("HMGET {key} id name price tags code"));
    cli.run("preheat a.jsonl --key h:{id} --as hash --ttl never")
        .ok();
    assert_eq!(fields(), r#"1234567890123456789 Tea 19.90 ["a"] 7"#);
    assert_eq!(
        (redis.ask(&format!("HLEN {key}")), redis.pttl(key)),
        (5, -1)
    );
    cli.run("verify a.jsonl --key h:{id} --as hash --compare-data")
        .ok();
    cli.run(&format!("put {key} --as hash --set price=5.50"))
        .ok();
    assert_eq!(fields(), r#"1234567890123456789 Tea 5.50 ["a"] 7"#);

    let quoted = "a.jsonl --key h:{id} --as hash --raw=false";
    cli.run(&format!("preheat {quoted}"))
        .exits(2)
        .says("whose text has no quotes");
    cli.run(&format!("preheat {quoted} --allow layout")).ok();
    assert_eq!(fields(), r#"1234567890123456789 "Tea" 19.90 ["a"] "7""#);
    cli.run(&format!("verify {quoted} --compare-data")).ok();
    cli.run("preheat a.jsonl --key h:{id} --as hash")
        .exits(2)
        .says("pass --raw=false");
    cli.run(&format!("get {key} --as hash --raw=false"))
        .ok()
        .prints(r#""name":"Tea""#);
}

#[test]
fn an_envelopes_members_are_the_fields_of_a_hash() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(2)).write(
        "cachectl.toml",
        "[cache.shop]\nkey = 'h:{id}'\nas = 'hash'\nenvelope = '{\"expireTime\":<millis>,\"data\":<data>}'",
    );
    cli.run("preheat a.csv").ok();
    assert_eq!(redis.ask::<String>("HGET h:1 data"), shop(1));
    let expiry = || redis.ask::<i64>("HGET h:1 expireTime");
    assert!(expiry() > now() && redis.pttl("h:1") == -1);
    cli.run("expire h:1").ok();
    assert!(expiry() < now());
    cli.run("inspect --json")
        .ok()
        .counts(&[("fresh", 1), ("stale", 1)]);
    cli.write("b.csv", shops(2).replace("19.90", "1.50"));
    cli.run("refresh h:1 --from b.csv").ok().prints("1.50");
    assert!(expiry() > now());
    cli.run("sync b.csv --json")
        .ok()
        .counts(&[("same", 1), ("updated", 1)]);
}

#[test]
fn a_command_prints_the_rows_of_a_key_as_an_array() {
    let (redis, cli) = setup();
    let get = |rows: &str| {
        cli.write("rows.json", rows);
        cli.run("refresh top --key top --as zset --value id --score n --exec 'cat rows.json' --on-gone delete --yes")
    };
    get(r#"[{"id":"a","n":2},{"id":"b","n":"1.5"}]"#).ok();
    assert_eq!(redis.words("ZRANGE top 0 -1"), "b a");
    get(r#"{"id":"a","n":2}"#).exits(3).says("no JSON array");
    get(r#"[{"id":"c","n":2},{"id":"b","n":null}]"#)
        .exits(3)
        .says("not a number");
    assert_eq!(redis.words("ZRANGE top 0 -1"), "b a");
    get("[]").ok();
    assert_eq!(redis.size(), 0);
}

#[test]
fn a_key_with_no_field_is_its_own_caches_beside_a_template_that_it_fits() {
    let (redis, cli) = with_products();
    cli.write(
        "cachectl.toml",
        "from = 'p.csv'\nenvelope = '{\"data\":<data>,\"expireTime\":<seconds>}'\n\
         [cache.one]\nkey = 'k:{id}'\n[cache.all]\nkey = 'k:all'\nas = 'set'\nvalue = 'id'",
    );
    cli.run("preheat").ok();
    cli.run("get k:all").ok().prints("[1,2,3,4]");
    cli.run("sync p.csv --cache one --on-gone delete --yes --json")
        .ok()
        .counts(&[("same", 4)]);
    assert_eq!(redis.size(), 5);
}

#[test]
fn the_memory_check_knows_what_each_type_takes() {
    let rows: String = (0..60_000)
        .map(|id| format!("{id},{},name-{id}\n", id % 40))
        .collect();
    for flags in [
        "--key k:{id} --as hash",
        "--key k:{kind} --as hash --field id --value name",
        "--key k:{kind} --as list",
        "--key k:{kind} --as set --value name",
        "--key k:{kind} --as zset --value name --score id",
    ] {
        let (redis, cli) = setup();
        cli.write("a.csv", format!("id,kind,name\n{rows}"));
        let used = || redis.info("used_memory").parse::<u64>().unwrap();
        let preheat = || cli.run(&format!("preheat a.csv {flags}"));
        preheat().ok();
        let full = used();
        redis.tell("FLUSHALL SYNC");
        let needed = full - used();
        redis.tell(&format!("CONFIG SET maxmemory {}", used() + needed * 2 / 3));
        preheat().exits(2).says("raise maxmemory");
        redis.tell(&format!(
            "CONFIG SET maxmemory {}",
            used() + needed * 3 / 2 + 2_000_000
        ));
        preheat().ok();
        preheat().ok();
    }
}

#[test]
fn a_cluster_and_a_proxy_take_every_type() {
    let (cluster, proxy) = (Cluster::start(), Twemproxy::start());
    let rows = |price: u32| -> String {
        let rows = (0..900).map(|id| format!("{id},{},{price},1,2\n", id % 30));
        format!("id,kind,n,lon,lat\n{}", rows.collect::<String>())
    };
    for url in [cluster.url(), proxy.url()] {
        let cli = Cli::at(&url);
        cli.write("a.csv", rows(1))
            .write("b.csv", rows(2).replace(",1,2\n", ",3,4\n"));
        for flags in [
            "--key h:{id} --as hash",
            "--key l:{kind} --as list",
            "--key s:{kind} --as set",
            "--key z:{kind} --as zset --value id --score n",
            "--key g:{kind} --as geo --value id --position lon,lat",
        ] {
            cli.run(&format!("preheat a.csv {flags}")).ok();
            cli.run(&format!("verify b.csv {flags} --compare-data"))
                .exits(1);
            cli.run(&format!("sync b.csv {flags}")).ok();
            cli.run(&format!("verify b.csv {flags} --compare-data"))
                .ok();
        }
    }
    assert_eq!(cluster.size(), 900 + 4 * 30);
    let cli = Cli::at(&proxy.url());
    cli.write("a.csv", shops(2000));
    cli.run("preheat a.csv --key all --as list")
        .exits(2)
        .says("through a proxy");
}

#[test]
fn a_load_by_key_gives_what_preheat_does_whatever_mariadbs_order() {
    let (redis, database) = (Redis::start(), Database::mariadb());
    database.run(
        "create table t (id int primary key, k int, n int); \
         insert into t values (1, 1, 20), (2, 1, 30), (3, 1, 10), (4, 2, 5)",
    );
    let cli = Cli::at(&redis.url()).with("CACHECTL_SQL_URL", &database.url);
    for query in [
        "(select k, id from t order by n desc)",
        "select k, id, -n as n from t order by (n)",
        "select k, id, -n m from t order by m + 0",
        "select distinct k, k as id from t order by n desc",
        "select k, id from t union select 1, 9 order by -id",
        "select k, id from t order by n desc lock in share mode",
    ] {
        let cache = format!("--key l:{{k}} --as list --value id --query '{query}'");
        cli.run(&format!("preheat {cache}")).ok();
        let listed = redis.words("LRANGE l:1 0 -1");
        redis.tell("DEL l:1");
        cli.run(&format!("refresh l:1 {cache}")).ok();
        assert_eq!(redis.words("LRANGE l:1 0 -1"), listed, "{query}");
    }
}

#[test]
fn a_load_by_key_keeps_the_order_of_the_query() {
    let redis = Redis::start();
    for database in [
        Database::sqlite(),
        Database::mariadb(),
        Database::postgres(),
    ] {
        database.run(
            "create table t (id int primary key, k int, n int); \
             insert into t values (1, 1, 20), (2, 1, 30), (3, 1, 10), (4, 2, 5)",
        );
        let cli = Cli::at(&redis.url()).with("CACHECTL_SQL_URL", &database.url);
        for (key, query, ids) in [
            ("l:{k}", "select k, id from t order by n desc", "2 1 3"),
            (
                "l:{k}",
                "select k, id from t order by (n % 20), t.id desc -- last",
                "1 3 2",
            ),
            (
                "l:{k}",
                "select k, id, n as m from t where id in (select id from t) order by m asc",
                "3 1 2",
            ),
            (
                "l:{k}",
                "select k, id from t union all select 1, 9 order by 2 desc",
                "9 3 2 1",
            ),
            (
                "l:{k}",
                "select k, id, -n as m from t order by (m)",
                "2 1 3",
            ),
            ("l:1", "select id from t order by n limit 2", "4 3"),
        ] {
            cli.run(&format!(
                "refresh l:1 --key {key} --as list --value id --query '{query}'"
            ))
            .ok();
            assert_eq!(
                redis.words("LRANGE l:1 0 -1"),
                ids,
                "{query} on {}",
                database.url
            );
        }
    }
}
