//! `--table 'order_*'`: tables by pattern, later ones included.

use super::{Service, Site};
use crate::support::*;

#[test]
fn mariadb() {
    later_tables_are_followed(Database::mariadb_with_log(""), "like order_1");
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn mysql() {
    later_tables_are_followed(Database::mysql_with_log(), "like order_1");
}

#[test]
fn postgres() {
    later_tables_are_followed(
        Database::postgres_with_log(),
        "(like order_1 including all)",
    );
}

fn later_tables_are_followed(database: Database, like: &str) {
    let site = Site::new(database);
    site.database.run(
        "create table order_1 (id int primary key); create table orderx1 (id int primary key)",
    );
    let flags = "--follow --key o:{id} --on-change delete --recheck 0s";
    let service = Service::start(
        &site.cli,
        &format!("{flags} --table 'order_*' --table 'absent_*'"),
    );
    site.redis.fill("o:", 4, |_| "cached".to_owned());
    for (change, key) in [
        (
            "insert into orderx1 values (4); insert into order_1 values (1)".to_owned(),
            "o:1",
        ),
        (
            format!("create table order_2 {like}; insert into order_2 values (2)"),
            "o:2",
        ),
    ] {
        site.database.run(&change);
        wait_until(key, || site.redis.get(key).is_none());
    }
    site.redis.set("o:2", "cached");
    site.database.run("update order_2 set id = 3");
    wait_until("both its keys are gone", || site.redis.size() == 1);
    assert_eq!(service.count("changes were missed"), 0);

    // Its rows come under the pattern with no change of their own.
    site.database.run("alter table orderx1 rename to order_3");
    service.logs("changes were missed");
    site.database.run("delete from order_3");
    wait_until("o:4", || site.redis.size() == 0);
    service.stop().says("no table matches absent_* yet");
}
