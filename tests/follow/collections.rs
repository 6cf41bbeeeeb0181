//! The example shop, which has one cache of each kind.

use super::*;

fn the_sale_follows(database: Database) {
    let redis = Redis::start();
    let example =
        |name: &str| std::fs::read_to_string(format!("{ROOT}/examples/sale/{name}")).unwrap();
    database.run(&format!("\n{}", example("tables.sql")));
    if database.url.starts_with("postgres") {
        database.run(
            "alter table product replica identity full; alter table store replica identity full",
        );
    }
    let cli = Cli::at(&redis.url()).with("CACHECTL_SQL_URL", &database.url);
    cli.write("cachectl.toml", example("cachectl.toml"));
    cli.run("preheat").ok();
    assert_eq!(redis.size(), 5 + 3 + 3 + 1 + 1 + 1 + 3 + 2);

    cli.run("doctor").ok();

    let service = Service::start(&cli, "--follow --yes --every 1h");
    let becomes = |command: &str, words: &str| {
        wait_until(&format!("{command} gives {words}"), || {
            redis.words(command) == words
        });
    };
    let products_are = |category: u32, ids: &[u64]| {
        wait_until(&format!("category {category} has {ids:?}"), || {
            let value = redis.get(&format!("category:{category}:products"));
            let value: serde_json::Value =
                serde_json::from_str(&value.unwrap_or("{}".into())).unwrap();
            let products = value["data"].as_array().cloned().unwrap_or_default();
            products
                .iter()
                .map(|product| product["id"].as_u64().unwrap())
                .eq(ids.iter().copied())
        });
    };
    let near_zurich = "GEOSEARCH stores-in:zurich FROMLONLAT 8.5 47.4 BYRADIUS 20 km ASC";

    database.run("update product set price = 50, stock = 0, sold = 600 where id = 1");
    becomes("HMGET stock 1 2", "0 40");
    becomes("ZREVRANGE best-sellers:1 0 -1", "1 2");
    products_are(1, &[2, 1]);
    database.run("update category set sort = 0 where id = 3; update store set name = 'Altstadt' where id = 3");
    becomes("LRANGE categories 0 0", r#"{"id":3,"name":"Cups"}"#);
    becomes("HMGET store:3 name", "Altstadt");

    database.run("update product set category_id = 1 where id = 4");
    becomes("ZREVRANGE best-sellers:1 0 -1", "1 2 4");
    becomes("ZREVRANGE best-sellers:2 0 -1", "3");
    products_are(1, &[4, 2, 1]);
    database.run("update store set city = 'zurich', lon = 8.5, lat = 47.4 where id = 2");
    becomes(near_zurich, "2 3");
    becomes("ZRANGE stores-in:hangzhou 0 -1", "1");
    database.run("insert into product values (6, 4, 'Tray', 9, 1, 0)");
    becomes("ZRANGE best-sellers:4 0 -1", "6");

    database.run("delete from product where id in (3, 5); delete from store where id = 3");
    becomes("SORT product-ids", "1 2 4 6");
    becomes("KEYS best-sellers:[23]", "");
    becomes("KEYS store:3", "");
    becomes(near_zurich, "2");
    products_are(2, &[]);
    wait_until("nothing is behind", || service.behind("") == 0.0);
    cli.run("verify --compare-data").ok();
    service.stop().never("warning");
}

#[test]
fn on_mariadb() {
    the_sale_follows(Database::mariadb_with_log(""));
}

#[test]
fn on_postgres() {
    the_sale_follows(Database::postgres_with_log());
}

#[test]
fn a_key_with_a_bad_row_is_not_written_without_it() {
    let (redis, database) = (Redis::start(), Database::mariadb_with_log(""));
    database.run(
        "create table t (id int primary key, k int, n int); \
         insert into t values (1, 1, 5), (2, 1, null), (3, 2, 7)",
    );
    let cli = Cli::at(&redis.url()).with("CACHECTL_SQL_URL", &database.url);
    let cache = "--key z:{k} --as zset --value id --score n --query 'select * from t'";
    let service = Service::start(&cli, &format!("--follow --watch {cache}"));
    service.logs("the score n is null");
    assert_eq!(redis.words("KEYS z:*"), "z:2");
    database.run("update t set n = 1 where id = 2");
    wait_until("it is whole", || redis.words("ZRANGE z:1 0 -1") == "2 1");
    redis.tell("ZADD z:2 9 stray");
    wait_until("it is mended", || redis.words("ZRANGE z:2 0 -1") == "3");
}
