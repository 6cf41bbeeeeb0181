//! `sync --follow` of a joined table: what a change costs the database, and how soon it is cached.

use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use crate::data::Files;
use crate::follow::wait_on;
use crate::healing::Following;
use crate::support::{Database, PATIENCE, caches_of, metric};

const ROWS: u64 = 1_000_000;
/// So each brand has 1% of the products, and each shop 100 of them.
const BRANDS: u64 = 100;
const SHOP_KEYS: u64 = 100;
const LARGE_CHANGES: u64 = 20;
const SMALL_CHANGES: u64 = 200;
const SMALL_GAP: Duration = Duration::from_millis(100);

fn config(joined: &str) -> String {
    let query = format!(
        "select p.*, j.name as {joined} from product p join {joined} j on j.id = p.{joined}_id"
    );
    caches_of(&["bb"]) + &format!("[cache.product]\nkey = 'product:{{id}}'\nquery = '{query}'\n")
}

pub fn run(_: &Files) {
    measure("PostgreSQL", Database::postgres_with_log(), |last| {
        format!("generate_series(1, {last}) as n")
    });
    let mariadb = Database::mariadb_with_log("--innodb-log-file-size=1G --userstat=1");
    measure("MariaDB", mariadb, |last| {
        format!("(select seq as n from seq_1_to_{last}) as numbers")
    });
}

fn measure(name: &str, database: Database, numbers: fn(u64) -> String) {
    let shops = ROWS / SHOP_KEYS;
    for (table, rows) in [("brand", BRANDS), ("shop", shops)] {
        database.run(&format!(
            "create table {table} (id int primary key, name varchar(40)); \
             insert into {table} select n, concat('Name ', n) from {}",
            numbers(rows)
        ));
    }
    database.run(&format!(
        "create table product (id int primary key, brand_id int, shop_id int, name varchar(40), price decimal(8,2)); \
         insert into product select n, 1 + n % {BRANDS}, 1 + n % {shops}, concat('Product ', n), 10.9 + n % 90 from {}; \
         create index by_brand on product (brand_id); create index by_shop on product (shop_id)",
        numbers(ROWS)
    ));
    database.add_table("bb", 10_000);
    database.run(if name == "MariaDB" {
        "analyze table product, brand, shop"
    } else {
        "vacuum analyze"
    });
    cost_of_large_changes(
        name,
        &database,
        &mut Following::of(&database, &config("brand")),
    );
    lag_of_small_changes(name, &database, &Following::of(&database, &config("shop")));
}

fn rename(table: &str, id: u64) -> String {
    format!("update {table} set name = concat(name, '!') where id = {id};\n")
}

/// By the server's own count. In PostgreSQL, an index entry that is read counts as a row.
fn rows_read(name: &str, database: &Database, tables: &str) -> f64 {
    let sum = database.run(&match name {
        "MariaDB" => format!(
            "select coalesce(sum(rows_read), 0) from information_schema.table_statistics \
             where table_name in ({tables})"
        ),
        _ => format!(
            "select (select sum(seq_tup_read) from pg_stat_user_tables where relname in ({tables})) \
             + (select sum(idx_tup_read) from pg_stat_user_indexes where relname in ({tables}))"
        ),
    });
    sum.parse().unwrap()
}

fn cost_of_large_changes(name: &str, database: &Database, following: &mut Following) {
    let read = || {
        // An idle PostgreSQL session reports its counts within 10 s.
        thread::sleep(Duration::from_secs(if name == "MariaDB" { 1 } else { 11 }));
        ["'product', 'brand'", "'bb'"].map(|tables| rows_read(name, database, tables))
    };
    let port = following.port;
    let (before, keys_before) = (read(), metric(port, "keys_total"));
    let mut session = database.hold("select 1");
    let started = Instant::now();
    let mut most_behind: f64 = 0.0;
    for brand in 1..=LARGE_CHANGES {
        session
            .0
            .stdin
            .as_mut()
            .unwrap()
            .write_all(rename("brand", brand).as_bytes())
            .unwrap();
        while started.elapsed().as_secs() < brand {
            most_behind = most_behind.max(metric(port, "behind_seconds"));
            thread::sleep(Duration::from_millis(50));
        }
    }
    let changed = (LARGE_CHANGES * ROWS / BRANDS) as f64;
    wait_on(&mut following.service, || {
        metric(port, "outcome=\"updated") == changed
    });
    following.catch_up();
    let after = read();
    // A pass would count every key.
    assert_eq!(metric(port, "keys_total") - keys_before, changed);
    println!(
        "| A change a second to a row that 1% of 1,000,000 keys depend on, in {name} | | \
         {:.2} rows read for each key, no pass, {} rows of another cache, at most {most_behind:.2} s behind | | | |",
        (after[0] - before[0]) / changed,
        after[1] - before[1]
    );
}

/// Each clock stops at the last of the change's keys.
fn lag_of_small_changes(name: &str, database: &Database, following: &Following) {
    following.redis.tell("CONFIG SET notify-keyspace-events K$");
    let mut connection = following.redis.connect();
    let mut writes = connection.as_pubsub();
    writes.psubscribe("__keyspace@0__:product:*").unwrap();
    writes.set_read_timeout(Some(PATIENCE)).unwrap();
    let mut session = database.hold("select 1");
    let mut lags = Vec::new();
    for number in 1..=SMALL_CHANGES {
        let sent = Instant::now();
        let statement = rename("shop", number);
        session
            .0
            .stdin
            .as_mut()
            .unwrap()
            .write_all(statement.as_bytes())
            .unwrap();
        (0..SHOP_KEYS).for_each(|_| drop(writes.get_message().unwrap()));
        lags.push(sent.elapsed());
        thread::sleep(SMALL_GAP.saturating_sub(sent.elapsed()));
    }
    lags.sort();
    let millis = |percent: usize| lags[(lags.len() - 1) * percent / 100].as_secs_f64() * 1e3;
    println!(
        "| Commit to cache for a row that 100 of them depend on, in {name} | | p50 {:.1} ms, p99 {:.1} ms, most {:.1} ms | | | |",
        millis(50),
        millis(99),
        millis(100)
    );
}
