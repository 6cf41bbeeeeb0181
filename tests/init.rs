//! From a Redis that an application has filled to a config file, and the families of its keys.

mod families;
mod file;
mod tables;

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
