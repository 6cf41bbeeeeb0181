//! Random changes beside an application, with and without faults.

use std::collections::BTreeMap;

use fastrand::Rng;
use rustix::process::{Pid, Signal, kill_process};

use super::{Service, Shop};
use crate::support::*;

const PRODUCTS: u32 = 30;

struct Workload {
    random: Rng,
    /// The greatest id that a row has had, so that no insert or new id collides.
    last_id: u32,
}

impl Workload {
    fn new(seed: u64, shop: &Shop) -> Workload {
        let rows: Vec<String> = (4..=PRODUCTS).map(|id| format!("({id}, 1)")).collect();
        shop.database
            .run(&format!("insert into product values {}", rows.join(",")));
        Workload {
            random: Rng::with_seed(seed),
            last_id: PRODUCTS,
        }
    }

    fn statement(&mut self, product: u32) -> String {
        self.last_id += 1;
        let new = self.last_id;
        let number = self.random.u32(..1000);
        let some_skus = format!("id % 7 = {}", number % 7);
        match self.random.u32(..20) {
            0 => format!("delete from product where id = {product}"),
            1 => format!("update product set id = {new} where id = {product}"),
            2..=3 => format!("insert into product (id, price) values ({new}, {number})"),
            4..=7 => format!("insert into sku values ({new}, {product}, {number})"),
            8 => format!("delete from sku where {some_skus}"),
            9 => format!("update sku set product_id = {product} where {some_skus}"),
            10..=11 => format!("update sku set stock = {number} where product_id = {product}"),
            12 => format!("begin; update product set price = 0 where id = {product}; rollback"),
            _ => format!("update product set price = {number} where id = {product}"),
        }
    }

    /// The application takes a key's lock and reads its row. Then rows change, that one among them,
    /// and only then does it write what it read, with a plain SET.
    fn step(&mut self, shop: &Shop) {
        let product = self.random.u32(1..=PRODUCTS);
        let lock = format!("lock:p:{product}");
        let is_locked: bool = shop.redis.ask(&format!("SET {lock} 1 NX EX 600"));
        let mut read = BTreeMap::new();
        if is_locked {
            read = shop.rows(&format!("where id = {product}"));
        }
        let mut statements = vec![self.statement(product)];
        for _ in 0..4 {
            let other = self.random.u32(1..=PRODUCTS);
            statements.push(self.statement(other));
        }
        shop.database.run(&statements.join("; "));
        for (key, payload) in read {
            shop.redis.set(key, envelope(&payload, now() + HOUR));
        }
        if is_locked {
            shop.redis.tell(&format!("DEL {lock}"));
        }
    }

    fn steps(&mut self, count: usize, shop: &Shop) {
        for _ in 0..count {
            self.step(shop);
        }
    }
}

#[test]
fn mariadb() {
    mysql_family(Database::mariadb_with_log(""));
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn mysql() {
    mysql_family(Database::mysql_with_log());
}

fn mysql_family(database: Database) {
    let mut shop = Shop::new(database);
    let mut workload = Workload::new(1, &shop);
    without_faults_nothing_drifts(&shop, &mut workload);
    let alter = "alter table product add extra bigint default 7 first";
    every_key_ends_equal(&mut shop, &mut workload, "flush logs", alter);
    a_silent_connection_is_given_up(&shop, |shop| shop.database.pid());
}

#[test]
fn postgres() {
    let mut shop = Shop::new(Database::postgres_with_log());
    let mut workload = Workload::new(2, &shop);
    without_faults_nothing_drifts(&shop, &mut workload);
    let alter = "alter table product alter price type bigint using price + 1";
    every_key_ends_equal(&mut shop, &mut workload, "select pg_switch_wal()", alter);
    a_silent_connection_is_given_up(&shop, |shop| {
        let sender = "select pid from pg_stat_replication order by backend_start desc limit 1";
        shop.database.run(sender).parse().unwrap()
    });
}

fn without_faults_nothing_drifts(shop: &Shop, workload: &mut Workload) {
    shop.database.run("insert into product values (0, 0)");
    let service = shop.follow("--every 150ms");
    workload.steps(40, shop);
    shop.becomes_equal("the workload");
    // Any earlier drift would be counted no later than this one.
    shop.redis.set("p:0", envelope("0", now() + HOUR));
    let drift = || metric(service.port, "drift_total");
    wait_until("the planted drift is counted", || drift() > 0.0);
    assert_eq!(drift(), 1.0);
    service.stop().says("no change was reported");
}

/// No pass is timed, so each fault must be noticed.
fn every_key_ends_equal(shop: &mut Shop, workload: &mut Workload, rotate: &str, alter: &str) {
    let mut service = shop.follow("--recheck 500ms");
    let mut faults = [
        "kill",
        "crash",
        "roll back",
        "flush",
        "database",
        rotate,
        alter,
    ];
    workload.random.shuffle(&mut faults);
    for fault in faults {
        shop.redis.tell("SAVE");
        workload.steps(4, shop);
        match fault {
            "kill" => {
                drop(service);
                workload.steps(2, shop);
                service = shop.follow("--recheck 500ms");
            }
            "crash" => {
                std::fs::remove_file(shop.redis.folder.path().join("dump.rdb")).unwrap();
                shop.redis.restart();
            }
            "roll back" => shop.redis.restart(),
            "flush" => shop.redis.tell("FLUSHALL"),
            "database" => shop.database.restart(),
            statement => _ = shop.database.run(statement),
        }
        workload.steps(4, shop);
        shop.becomes_equal(fault);
    }
    service.stop();
}

/// `sender` gives the process of the test's own database that sends the log.
fn a_silent_connection_is_given_up(shop: &Shop, sender: fn(&Shop) -> u32) {
    let service = shop.follow("");
    let sender = Pid::from_raw(sender(shop) as i32).unwrap();
    kill_process(sender, Signal::STOP).unwrap();
    service.logs("has not answered for 8s");
    kill_process(sender, Signal::CONT).unwrap();
    service.logs("full scan because the connection to the database was lost");
    shop.change("update product set price = price + 1");
}

#[test]
fn a_failover_and_a_flushed_shard_are_noticed() {
    let database = Database::sqlite();
    database.run(
        "create table t (id integer primary key, version); \
         with recursive n(i) as (select 1 union all select i + 1 from n where i < 50) \
         insert into t select i, 0 from n",
    );
    let flags = "--key k:{id} --query 'select * from t' --changed-column version --poll 20ms";
    let cli = |url: &str| Cli::at(url).with("CACHECTL_SQL_URL", &database.url);

    let cluster = Cluster::start();
    let to_cluster = cli(&cluster.url());
    let service = Service::start(&to_cluster, flags);
    cluster.0[1].tell("FLUSHALL");
    service.logs("full scan because Redis was flushed");
    assert_eq!(cluster.size(), 50);

    let watched = Watched::start();
    let to_sentinel = cli(&watched.url());
    let service = Service::start(&to_sentinel, flags);
    watched.sentinel.tell("SENTINEL FAILOVER main");
    service.logs("full scan because Redis may have restarted or failed over");
    database.run("update t set version = 1 where id = 7");
    wait_until("the new primary has the change", || {
        data(&watched.replica, "k:7") == r#"{"id":7,"version":1}"#
    });
}
