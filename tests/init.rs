//! From a Redis that an application has filled to a config file, and the families of its keys.

use serde_json::{Value, json};

use crate::support::*;

const ROWS: i64 = 30;
/// 2024-03-05 10:11:12 in Shanghai.
const OPENED: i64 = 1_709_604_672_000;
const MINUTE: i64 = 60_000;

/// The shops are in `t_merchant`. `shop` is a decoy, with their ids and columns but other rows.
fn fill_tables(database: &Database) {
    let moment = if database.url.starts_with("postgres") {
        "timestamp"
    } else {
        "datetime"
    };
    let shop = format!(
        "(id bigint primary key, name varchar(40), type_id int, area varchar(20), create_time {moment})"
    );
    let rows = |row: fn(i64) -> String| (1..=ROWS).map(row).collect::<Vec<_>>().join(",");
    database.run(&format!(
        "create table t_merchant {shop}; create table shop {shop}; \
         create table product (id bigint primary key, title varchar(40), price decimal(8,2), \
             on_sale boolean, launched {moment}); \
         create table account (id bigint primary key, login varchar(20) unique, \
             nick_name varchar(40), password varchar(40), birthday date); \
         insert into t_merchant values {}; insert into shop values {}; \
         insert into product values {}; insert into account values {}",
        rows(|id| {
            let area = if id % 4 == 0 { "null" } else { "'大关'" };
            format!(
                "({id}, '茶馆 {id}', {}, {area}, '2024-03-05 10:{:02}:12')",
                id % 3 + 40,
                11 + id
            )
        }),
        rows(|id| format!("({id}, 'Test {id}', 9, 'Nowhere', '2020-01-01 00:00:00')")),
        rows(|id| format!(
            "({}, 'Tea \"{id}\"', {id}.90, {}, '2024-04-{id:02} 08:30:15')",
            product_id(id),
            id % 2 == 0
        )),
        rows(|id| format!(
            "({id}, '{}', 'Fish {id}', 'hash-{id}', '1995-03-{id:02}')",
            login(id)
        )),
    ));
}

fn product_id(number: i64) -> i64 {
    1_790_123_456_789_012_300 + number
}

fn login(id: i64) -> String {
    let letter = |number: i64| char::from(b'a' + (number % 26) as u8);
    format!("an{}{}", letter(id), letter(id / 26))
}

/// Its own member order, no nulls, and dates in milliseconds.
fn hutool_shop(id: i64) -> String {
    let area = if id % 4 == 0 {
        ""
    } else {
        r#""area":"大关","#
    };
    let created = OPENED + id * MINUTE;
    let kind = id % 3 + 40;
    format!(r#"{{{area}"createTime":{created},"name":"茶馆 {id}","typeId":{kind},"id":{id}}}"#)
}

/// Spring's generic serializer: class tags, a wrapped price, and dates as arrays.
fn spring_product(id: i64) -> String {
    format!(
        r#"{{"@class":"com.shop.Product","id":{},"title":"Tea \"{id}\"","price":["java.math.BigDecimal",{id}.90],"onSale":{},"launched":[2024,4,{id},8,30,15]}}"#,
        product_id(id),
        id % 2 == 0
    )
}

/// fastjson under `@Cacheable`: sorted members, no envelope, and no password.
fn fastjson_account(id: i64) -> String {
    let login = login(id);
    format!(
        r#"{{"birthday":"1995-03-{id:02}","id":{id},"login":"{login}","nickName":"Fish {id}"}}"#
    )
}

const SPRING_START: &str = r#"{"@class":"com.shop.RedisData","expireTime":["#;

/// The clock in Shanghai at that moment, as Jackson's array holds it.
fn jackson_clock(at: i64) -> String {
    let clock = chrono::DateTime::from_timestamp_millis(at + 8 * HOUR).unwrap();
    clock.format("%Y,%-m,%-d,%-H,%-M,%-S,123000000").to_string()
}

fn token(number: i64) -> String {
    format!("{:032x}", fastrand::Rng::with_seed(number as u64).u128(..))
}

/// The application has cached two rows in three.
fn fill_redis(redis: &Redis) {
    for id in (1..=ROWS).filter(|id| id % 3 != 1) {
        let expiry = now() + 30 * MINUTE - id * 1000;
        redis.set(
            format!("cache:shop:{id}"),
            envelope(&hutool_shop(id), expiry),
        );
        redis.set(
            format!("mall:{{goods}}:{}", product_id(id)),
            format!(
                r#"{SPRING_START}{}],"data":{}}}"#,
                jackson_clock(expiry),
                spring_product(id)
            ),
        );
        redis.set(format!("user::{}", login(id)), fastjson_account(id));
        redis.tell(&format!("EXPIRE user::{} {}", login(id), 3600 - id));
        redis.tell(&format!("HSET login:token:{} id {id}", token(id)));
        redis.tell(&format!(
            "SET spring:session:{} '{{\"id\":{id}}}' EX 1800",
            token(id)
        ));
        redis.tell(&format!("SET seckill:stock:{id} {}", id % 3 + 40));
    }
    redis.tell("SET cache:shop:999 '' EX 120");
    redis.tell("SET cache:shop:5:mutex 1 EX 600");
}

#[track_caller]
fn family<'a>(document: &'a Value, key: &str) -> &'a Value {
    let mut families = document["families"].as_array().unwrap().iter();
    let found = families.find(|family| family["key"] == key);
    found.unwrap_or_else(|| panic!("no family {key}: {document:#}"))
}

fn config(cli: &Cli) -> Value {
    let table: toml::Table = cli.read("cachectl.toml").parse().unwrap();
    serde_json::to_value(table).unwrap()
}

fn two_commands_bring_the_values_back(database: &Database) {
    let (redis, cli) = setup();
    let cli = cli.with("CACHECTL_SQL_URL", &database.url);
    fill_tables(database);
    fill_redis(&redis);
    // One value is out of date.
    redis.set(
        "cache:shop:2",
        envelope(&hutool_shop(2).replace("茶馆", "Old"), PAST),
    );

    let before = redis.snapshot();
    let found = cli
        .run("init --json")
        .ok()
        .never(SQL_PASSWORD)
        .never(&token(2))
        .json();
    assert_eq!(redis.snapshot(), before);
    for (key, count, kind, table) in [
        ("cache:shop:{id}", 21, "envelope", json!("t_merchant")),
        ("mall:{{goods}}:{id}", 20, "envelope", json!("product")),
        ("user::{login}", 20, "plain", json!("account")),
        ("login:token:{token}", 20, "session", Value::Null),
        ("spring:session:{token}", 20, "session", Value::Null),
        ("seckill:stock:{id}", 20, "counter", Value::Null),
        ("cache:shop:{id}:mutex", 1, "lock", Value::Null),
    ] {
        let family = family(&found, key);
        let said = [&family["count"], &family["kind"], &family["table"]];
        assert_eq!(said, [&json!(count), &json!(kind), &table], "{key}");
    }
    assert_eq!(family(&found, "cache:shop:{id}")["reproduced"], 19);
    let file = config(&cli);
    assert_eq!(file["strict"], true);
    assert_eq!(file["cache"].as_object().unwrap().len(), 3);
    assert_eq!(file["cache"]["shop"]["lock"], "cache:shop:{id}:mutex");
    assert_eq!(file["cache"]["shop"]["ttl"], "30m");
    assert_eq!(file["cache"]["user"]["ttl"], "1h");

    redis.tell("FLUSHALL");
    let started = now();
    cli.run("preheat").ok();
    assert_eq!(redis.size(), 3 * ROWS as u64);
    for id in 1..=ROWS {
        let (shop, expiry) = parts(&redis, &format!("cache:shop:{id}"));
        assert_eq!(shop, hutool_shop(id));
        assert!((started + 30 * MINUTE..now() + 34 * MINUTE).contains(&expiry));

        let product = redis
            .get(&format!("mall:{{goods}}:{}", product_id(id)))
            .unwrap();
        let (clock, data) = product.split_once(r#"],"data":"#).unwrap();
        assert!(clock.starts_with(SPRING_START), "{clock}");
        assert_eq!(data, spring_product(id) + "}");

        let user = format!("user::{}", login(id));
        assert_eq!(redis.get(&user), Some(fastjson_account(id)));
        assert!((1..=66 * MINUTE).contains(&redis.pttl(&user)));
    }
    let product = format!("mall:{{goods}}:{}", product_id(1));
    let seen = cli
        .run(&format!("inspect {product} --zone Asia/Shanghai --json"))
        .json();
    let expiry = seen["keys"][0]["expires_at_ms"].as_i64().unwrap();
    assert!((started + 30 * MINUTE..now() + 34 * MINUTE).contains(&expiry));
    cli.run("verify --compare-data").ok();
}

#[test]
fn three_java_writers_come_back_from_mariadb() {
    two_commands_bring_the_values_back(&Database::mariadb());
}

#[test]
fn three_java_writers_come_back_from_postgresql() {
    two_commands_bring_the_values_back(&Database::postgres());
}

#[test]
fn rows_are_looked_up_by_key_and_the_password_stays_out() {
    let database = Database::mariadb_with("--userstat");
    database.run(
        "create table shop (id bigint primary key, code varchar(20) unique, name varchar(20)); \
         insert into shop select seq, concat('c', seq), concat('Shop ', seq) from seq_1_to_20000; \
         flush table_statistics",
    );
    let (redis, cli) = setup();
    for id in 1..=5 {
        let shop = format!(r#"{{"id":{id},"name":"Shop {id}"}}"#);
        redis.set(format!("cache:shop:{id}"), envelope(&shop, now() + HOUR));
    }
    cli.run(&format!("init --sql-url '{}'", database.url))
        .ok()
        .prints("reproduces 5 of 5")
        .prints("export CACHECTL_SQL_URL")
        .never(SQL_PASSWORD);
    assert_eq!(config(&cli)["sql-url"], "${CACHECTL_SQL_URL}");
    let read =
        "select rows_read from information_schema.table_statistics where table_name = 'shop'";
    assert!(database.run(read).parse::<u32>().unwrap() <= 10);
    cli.run("preheat").exits(2).says("export CACHECTL_SQL_URL");

    let elsewhere = Cli::at("unix://elsewhere").with("CACHECTL_SQL_URL", &database.url);
    elsewhere
        .run(&format!("init --url {}", redis.url()))
        .ok()
        .prints("export CACHECTL_URL")
        .never("export CACHECTL_SQL_URL");

    let wrong = database.url.replace(SQL_PASSWORD, "wrong");
    cli.run(&format!("init --sql-url '{wrong}' --output other.toml"))
        .exits(3)
        .says("cannot connect");
    assert!(!cli.path("other.toml").exists());
}

#[test]
fn a_table_in_another_schema_is_found_by_uuid() {
    let database = Database::postgres();
    database.run(
        r#"create schema "Sales"; create table notes (id json); create table tags (id int primary key);
        create table "Sales"."Order" ("No" uuid primary key, paid timestamptz, items jsonb);
        insert into "Sales"."Order" select md5(n::text)::uuid, to_timestamp(1709604672 + n),
            jsonb_build_array(n, 7) from generate_series(1, 5) n"#,
    );
    let (redis, cli) = setup();
    let cli = cli.with("CACHECTL_SQL_URL", &database.url);
    let order = |number: i64| {
        let id = database.run(&format!("select md5('{number}')::uuid"));
        let paid = OPENED + number * 1000;
        let payload = format!(r#"{{"no":"{id}","paid":{paid},"items":[{number},7]}}"#);
        (format!("order:{id}"), payload)
    };
    for (key, payload) in (1..=4).map(order) {
        redis.set(key, envelope(&payload, now() + HOUR));
    }
    let found = cli.run("init --json").ok().json();
    assert_eq!(family(&found, "order:{No}")["table"], "Sales.Order");
    cli.run("preheat").ok();
    let (key, payload) = order(5);
    assert_eq!(data(&redis, &key), payload);
}

/// SQLite with these tables, and a Redis with `key(id)` holding `payload(id)` for ids 1 to 6.
fn small(
    tables: &str,
    key: fn(i64) -> String,
    payload: fn(i64) -> String,
) -> (Database, Redis, Cli) {
    let database = Database::sqlite();
    database.run(&tables.replace("IDS", "(select value as n from generate_series(1, 8))"));
    let (redis, cli) = setup();
    for id in 1..=6 {
        redis.set(key(id), envelope(&payload(id), now() + HOUR));
    }
    (database, redis, cli)
}

const SHOP_TABLE: &str = "create table shop (id integer primary key, name text); \
    insert into shop select n, 'Shop ' || n from IDS;";

fn shop_key(id: i64) -> String {
    format!("cache:shop:{id}")
}

fn named_shop(id: i64) -> String {
    format!(r#"{{"id":{id},"name":"Shop {id}"}}"#)
}

fn init(cli: &Cli, database: &Database) -> Ran {
    cli.run(&format!("init --sql-url '{}'", database.url)).ok()
}

#[test]
fn a_member_with_no_column_is_named_and_its_cache_commented_out() {
    let (database, redis, cli) = small(SHOP_TABLE, shop_key, |id| {
        format!(
            r#"{{"id":{id},"name":"Shop {id}","skus":[{{"sku":{}}}]}}"#,
            id * 77
        )
    });
    for id in 1..=6 {
        redis.set(format!("brief:{id}"), named_shop(id));
    }
    init(&cli, &database).prints("No column explains skus");
    assert!(cli.read("cachectl.toml").contains("\n#[cache.shop]\n"));

    cli.shell(r"sed 's/^#\([^ ]\)/\1/' cachectl.toml > unfinished.toml")
        .ok();
    cli.run("preheat --config unfinished.toml --cache shop")
        .exits(2)
        .says("skus");
    let joined = r#"select *, json_array(json_object('sku', id * 77)) as skus from shop"#;
    let file = cli.read("unfinished.toml");
    let finished = file.replace(r#"'select * from "shop"'"#, &format!(r#""{joined}""#));
    cli.write("finished.toml", finished);
    cli.run("preheat --config finished.toml --cache shop")
        .ok()
        .says("payload = ");
    assert_eq!(
        data(&redis, "cache:shop:8"),
        r#"{"id":8,"name":"Shop 8","skus":[{"sku":616}]}"#
    );

    redis.tell("FLUSHALL");
    cli.run("preheat").ok();
    assert_eq!(redis.size(), 8);
    assert_eq!(redis.get("brief:8"), Some(named_shop(8)));
    assert_eq!(redis.pttl("brief:8"), -1);
}

#[test]
fn a_like_name_proves_nothing_and_only_breaks_a_tie() {
    let (database, _redis, cli) = small(SHOP_TABLE, shop_key, |id| {
        format!(r#"{{"id":{id},"name":"Other {}"}}"#, id * id)
    });
    init(&cli, &database).prints("No table's rows reproduce");
    assert_eq!(config(&cli)["cache"], Value::Null);

    let (database, _redis, cli) = small(SHOP_TABLE, shop_key, |id| {
        format!(r#"[{{"sku":{id},"title":"Tea {}"}}]"#, id * id)
    });
    init(&cli, &database).prints("No table's rows reproduce");

    let twins = format!(
        "{SHOP_TABLE} {}",
        SHOP_TABLE.replace("shop", "a_shop_backup")
    );
    let (database, _redis, cli) = small(&twins, shop_key, named_shop);
    init(&cli, &database);
    assert_eq!(
        config(&cli)["cache"]["shop"]["query"],
        r#"select * from "shop""#
    );
    assert!(cli.read("cachectl.toml").contains("a_shop_backup"));
}

#[test]
fn text_is_a_cache_only_if_a_table_proves_it() {
    let tables = format!("{SHOP_TABLE} alter table shop add open boolean as (id % 2)");
    let (database, redis, cli) = small(&tables, shop_key, named_shop);
    for id in 1..=3 {
        redis.set(format!("title:{id}"), format!("Shop {id}"));
        redis.set(format!("voted:{id}"), (id % 2 == 1).to_string());
    }
    init(&cli, &database);
    assert_eq!(config(&cli)["cache"]["voted"], Value::Null);
    cli.run("preheat").ok();
    assert_eq!(redis.get("title:8").unwrap(), "Shop 8");
}

#[test]
fn keys_of_several_fields_find_their_columns() {
    let stock = "create table stock (sku integer, city text, tenant_id integer, sold integer, \
            amount integer, primary key (sku, city)); \
        insert into stock select n, iif(n % 2, 'oslo', 'lima'), 7, 2, n * 100 from IDS";
    fn city(id: i64) -> &'static str {
        ["lima", "oslo"][id as usize % 2]
    }
    let (database, redis, cli) = small(
        stock,
        |id| format!("v:2:7:stock:{}:{{{id}}}", city(id)),
        |id| format!(r#"{{"city":"{}","amount":{id}00}}"#, city(id)),
    );
    redis.tell("HSET lock:v:2:7:stock:oslo:{1} client:1 1");
    init(&cli, &database);
    let cache = &config(&cli)["cache"]["v-stock"];
    assert_eq!(cache["key"], "v:2:{tenant_id}:stock:{city}:{{{sku}}}");
    cli.run("preheat").ok();
    assert_eq!(
        data(&redis, "v:2:7:stock:lima:{8}"),
        r#"{"city":"lima","amount":800}"#
    );
}

#[test]
fn a_template_that_covers_other_keys_says_so() {
    let (database, redis, cli) = small(SHOP_TABLE, shop_key, named_shop);
    redis.set("cache:shop:list", "[1,2]");
    for id in 1..=20 {
        let value = envelope(&named_shop(id), now() + HOUR);
        redis.set(format!("shop:{id}"), &value);
        redis.set(format!("shop:brief_{id}"), &value);
    }
    init(&cli, &database).prints("also covers the keys of shop:brief_{id}");
    assert!(
        cli.read("cachectl.toml")
            .contains("also covers cache:shop:list")
    );
    cli.run("preheat").ok();
    assert_eq!(data(&redis, "cache:shop:8"), named_shop(8));
}

#[test]
fn a_redisson_lock_a_null_marker_and_a_redis_ttl_are_kept() {
    let (database, redis, cli) = small(SHOP_TABLE, |id| format!("mall:shop:{id}"), named_shop);
    for id in 1..=6 {
        redis.tell(&format!("EXPIRE mall:shop:{id} 86400"));
    }
    redis.set("mall:shop:99", r#""""#);
    redis.tell("HSET lock:shop:3 client:1 1");
    redis.tell("SET lock:order:3 1");
    init(&cli, &database);
    let cache = &config(&cli)["cache"]["mall-shop"];
    assert_eq!(cache["lock"], "lock:shop:{id}");
    assert_eq!(cache["lock-kind"], "redisson");
    assert_eq!(cache["null-marker"], r#""""#);
    assert_eq!(cache["hard-ttl"], "1d");
    cli.run("preheat").ok();
    assert!(redis.pttl("mall:shop:8") > HOUR);
}

#[test]
fn the_file_is_valid_whatever_keys_and_names_hold() {
    let name = "\"we'ird\"\"\n[cache.x]\u{1b}\"";
    let tables = SHOP_TABLE
        .replace("shop", name)
        .replace("(id", "(\"the id\"");
    let (database, redis, cli) = small(&tables, |id| format!("a\"'\\\n*\u{9b}茶:{id}"), named_shop);
    redis.set(b"\xff\n[x]:1", "{}");
    redis.set(b"\xac\xed\x00\x05t\x00\x06shop:1", envelope("{}", PAST));
    redis.set("exec = 'boom'\n\0", envelope("{}", PAST));
    redis.set("", "empty");
    init(&cli, &database).never("\u{1b}").never("\u{9b}");
    assert_eq!(config(&cli)["cache"].as_object().unwrap().len(), 1);
    assert!(
        !cli.read("cachectl.toml")
            .contains(['\u{1b}', '\u{9b}', '\0'])
    );
    cli.run("preheat").ok();
    assert_eq!(data(&redis, "a\"'\\\n*\u{9b}茶:8"), named_shop(8));
}

#[test]
fn with_no_database_the_file_serves_for_looking() {
    let redis = Redis::start();
    let cli = Cli::offline();
    fill_redis(&redis);
    cli.run(&format!("init --url {} --zone Asia/Shanghai", redis.url()))
        .ok()
        .prints("fill in cachectl.toml");
    let file = config(&cli);
    assert_eq!(file["cache"]["user"]["envelope"], "none");
    assert_eq!(file["cache"]["mall-goods"]["zone"], "Asia/Shanghai");
    assert!(cli.read("cachectl.toml").contains("\n#query = "));
    cli.run("inspect --cache mall-goods --json")
        .ok()
        .counts(&[("fresh", 20)]);
}

#[test]
fn an_empty_redis_gives_a_start_from_the_tables() {
    let (database, redis, cli) = small(SHOP_TABLE, shop_key, named_shop);
    redis.tell("FLUSHALL");
    let bare = cli
        .run("init --output -")
        .ok()
        .prints("#[cache.shop]")
        .stdout;
    assert!(bare.parse::<toml::Table>().is_ok());
    assert!(!cli.path("cachectl.toml").exists());

    init(&cli, &database).prints("no keys");
    cli.shell(r"sed -i 's/^#\([^ ]\)/\1/' cachectl.toml && cachectl preheat")
        .ok();
    assert_eq!(data(&redis, "cache:shop:8"), named_shop(8));
}

#[test]
fn a_file_is_never_overwritten() {
    let (_redis, cli) = setup();
    cli.write("cachectl.toml", "ttl = '1h'\n");
    cli.run("init").exits(2).says("already exists");
    assert_eq!(cli.read("cachectl.toml"), "ttl = '1h'\n");
    cli.run("init --output no/folder.toml")
        .exits(2)
        .says("cannot write");
    cli.run("init --output new.toml")
        .ok()
        .prints("--config new.toml");
}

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
