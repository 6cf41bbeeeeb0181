//! `sync --follow` of a joined table: what a change costs the database, and how soon it is cached.

use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use crate::data::Files;
use crate::follow::wait_on;
use crate::healing::Following;
use crate::support::{Database, PATIENCE, caches_of, metric};

const ROWS: u64 = 1_000_000;
/// Half of the products are of these brands, so each has 1% of all.
const LARGE_BRANDS: u64 = 50;
const SMALL_BRAND_KEYS: u64 = 100;
const LARGE_CHANGES: u64 = 20;
const SMALL_CHANGES: u64 = 200;
const SMALL_GAP: Duration = Duration::from_millis(100);

const CACHE: &str = "[cache.product]\nkey = 'product:{id}'\n\
    query = 'select p.*, b.name as brand from product p join brand b on b.id = p.brand_id'\n";

pub fn run(_: &Files) {
    let mariadb = Database::mariadb_with_log("--innodb-log-file-size=1G --userstat=1");
    measure("MariaDB", mariadb, |last| {
        format!("(select seq as n from seq_1_to_{last}) as numbers")
    });
    measure("PostgreSQL", Database::postgres_with_log(), |last| {
        format!("generate_series(1, {last}) as n")
    });
}

fn measure(name: &str, database: Database, numbers: fn(u64) -> String) {
    let small_brands = ROWS / 2 / SMALL_BRAND_KEYS;
    database.run(&format!(
        "create table brand (id int primary key, name varchar(40)); \
         insert into brand select n, concat('Brand ', n) from {}; \
         create table product (id int primary key, brand_id int, name varchar(40), price decimal(8,2)); \
         insert into product select n, case when n % 2 = 0 \
           then 1 + cast(floor(n / 2) as integer) % {LARGE_BRANDS} \
           else 1 + {LARGE_BRANDS} + cast(floor(n / 2) as integer) % {small_brands} end, \
           concat('Product ', n), 10.9 + n % 90 from {}; \
         create index by_brand on product (brand_id)",
        numbers(LARGE_BRANDS + small_brands),
        numbers(ROWS)
    ));
    database.add_table("bb", 10_000);
    database.run(if name == "MariaDB" {
        "analyze table product, brand"
    } else {
        "vacuum analyze"
    });
    let mut following = Following::of(&database, &(caches_of(&["bb"]) + CACHE));
    cost_of_large_changes(name, &database, &mut following);
    lag_of_small_changes(name, &database, &following);
}

fn rename(brand: u64) -> String {
    format!("update brand set name = concat(name, '!') where id = {brand};\n")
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
            .write_all(rename(brand).as_bytes())
            .unwrap();
        while started.elapsed().as_secs() < brand {
            most_behind = most_behind.max(metric(port, "behind_seconds"));
            thread::sleep(Duration::from_millis(50));
        }
    }
    let changed = (LARGE_CHANGES * ROWS / 100) as f64;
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
        let statement = rename(LARGE_BRANDS + number);
        session
            .0
            .stdin
            .as_mut()
            .unwrap()
            .write_all(statement.as_bytes())
            .unwrap();
        (0..SMALL_BRAND_KEYS).for_each(|_| drop(writes.get_message().unwrap()));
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
