//! How a family is tied to its table, and what else is learned.

use super::*;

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
fn a_member_that_fits_two_columns_is_left_to_the_user() {
    let tables = format!(
        "{SHOP_TABLE} alter table shop add list_price int as (1000 + id); \
         alter table shop add sale_price int as (1000 + min(id, 6))"
    );
    let (database, _redis, cli) = small(&tables, shop_key, |id| {
        format!(r#"{{"id":{id},"name":"Shop {id}","price":100{id}}}"#)
    });
    let report = init(&cli, &database).stdout;
    let report = report.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(
        report.contains("price fits the columns list_price, sale_price equally"),
        "{report}"
    );
    cli.run("preheat")
        .exits(2)
        .says("price is unproven for 2 rows");

    // Here the name gives the best guess.
    let (database, redis, cli) = small(&tables, shop_key, |id| {
        format!(r#"{{"id":{id},"name":"Shop {id}","salesPrice":100{id}}}"#)
    });
    init(&cli, &database).prints("salesPrice fits the columns sale_price, list_price");
    let accepted = cli
        .read("cachectl.toml")
        .replace("unproven(<list_price:number>)", "");
    cli.write("cachectl.toml", accepted).run("preheat").ok();
    assert!(data(&redis, "cache:shop:8").contains(r#""salesPrice":1006"#));
}
