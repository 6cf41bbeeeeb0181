//! What each database's log tells, and how it reaches the keys.

use std::io::Write;

use super::{Service, Shop, cached};
use crate::support::*;

#[test]
fn mariadb() {
    let compress = "set global log_bin_compress = 1, log_bin_compress_min_len = 10";
    mysql_family(Database::mariadb_with_log(""), compress, "uuid");
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn mysql() {
    let compress = "set global binlog_transaction_compression = 1";
    mysql_family(Database::mysql_with_log(), compress, "char(36)");
}

fn mysql_family(database: Database, compress: &str, uuid: &str) {
    let shop = Shop::new(database);
    each_change_reaches_its_keys(&shop);
    shop.database.run(compress);
    each_change_reaches_its_keys(&shop);
    a_hot_row_costs_few_loads(&shop);
    what_names_no_key_leads_to_a_pass(
        &shop,
        &[
            ("truncate sku", "a statement may have changed sku"),
            (
                "set binlog_format = statement; update product set price = price + 1",
                "a statement may have changed product",
            ),
            (
                "insert into sku values (1, 1, 1); set binlog_row_image = minimal; \
                 update sku set stock = 2",
                "a change in sku does not name its key",
            ),
            (
                "xa start 'x'; update product set price = 5; xa end 'x'; xa prepare 'x'; \
                 xa commit 'x'",
                "an XA transaction",
            ),
        ],
    );
    a_cascade_that_is_not_logged_leads_to_a_pass(&shop);
    the_limit_on_a_row_is_not_for_the_catalog(&shop);
    keys_are_spelled_as_the_query_spells_them(
        &shop,
        &format!(
            "t0 timestamp(3) null, t1 time(1), t2 bit(11), t3 set('x'), t4 blob, t5 json, t6 double, \
         a bigint unsigned, b mediumint, c decimal(9,2), d varchar(300) character set gbk, \
         e enum('x', 'it''s'), f date, g datetime(2), h {uuid}"
        ),
        "now(), '-00:00:01.1', 5, 'x', 'blob', '[1]', 1.5, 18446744073709551615, -8000000, -0.5, \
         '茶馆', 'it''s', '2024-02-03', '2024-02-03 04:05:06.7', '123e4567-e89b-12d3-a456-426655440000'",
    );
    the_application_can_be_left_to_rebuild(&shop);
    a_poll_sees_a_late_commit(&shop, "datetime");
}

#[test]
fn postgres() {
    let shop = Shop::new(Database::postgres_with_log());
    each_change_reaches_its_keys(&shop);
    a_hot_row_costs_few_loads(&shop);
    what_names_no_key_leads_to_a_pass(
        &shop,
        &[
            (
                "alter table product alter price type int using price + 1",
                "product was altered",
            ),
            ("truncate sku", "a statement may have changed sku"),
        ],
    );
    keys_are_spelled_as_the_query_spells_them(
        &shop,
        "a bigint, b char(4), c numeric(9,2), d text, e real, f date, g timestamptz, h uuid",
        "-9007199254740993, 'ab', -0.5, '茶馆', 1.1, '2024-02-03', '2024-02-03 04:05:06.7', \
         '123e4567-e89b-12d3-a456-426655440000'",
    );
    partitions_count_as_their_table(&shop);
    a_change_that_is_announced_before_it_is_visible_is_mended(&shop);
    the_application_can_be_left_to_rebuild(&shop);
    a_poll_sees_a_late_commit(&shop, "timestamp");
    wait_until("no slot is left", || {
        shop.database
            .run("select count(*) from pg_replication_slots")
            == "0"
    });
}

/// With no pass to do it for the log, and with two copies side by side.
fn each_change_reaches_its_keys(shop: &Shop) {
    let services = [
        shop.follow("--recheck 300ms"),
        shop.follow("--recheck 300ms"),
    ];
    for change in [
        "update product set price = price + 1 where id = 1",
        "insert into product values (4, 40), (5, 50)",
        "update product set id = 6 where id = 5",
        "delete from product where id in (4, 6)",
        "insert into sku values (1, 1, 5), (2, 1, 6), (3, null, 7)",
        "update sku set product_id = 2 where id = 2",
        "begin; update sku set stock = 9; update product set price = price + 1; commit",
        "delete from sku",
    ] {
        shop.change(change);
    }
    for service in services {
        service
            .stop()
            .says("sku leads to p:{product_id}")
            .never("full scan because");
    }
}

fn a_hot_row_costs_few_loads(shop: &Shop) {
    let service = shop.follow("");
    let mut session = shop.database.hold("select 1");
    let input = session.0.stdin.as_mut().unwrap();
    for price in 1..=2000 {
        writeln!(input, "update product set price = {price} where id = 1;").unwrap();
    }
    wait_until("the last price is cached", || {
        data(&shop.redis, "p:1").contains("2000")
    });
    wait_until("a write is counted", || {
        metric(service.port, "lag_seconds_count") > 0.0
    });
    let loads = metric(service.port, "keys_total");
    assert!(loads < 200.0, "{loads} loads");
}

fn what_names_no_key_leads_to_a_pass(shop: &Shop, cases: &[(&str, &str)]) {
    shop.database.run("insert into sku values (1, 1, 5)");
    for (change, cause) in cases {
        let service = shop.follow("--recheck 100ms");
        shop.change(change);
        service.logs(&format!("full scan because {cause}"));
    }
}

fn a_cascade_that_is_not_logged_leads_to_a_pass(shop: &Shop) {
    let add_parent = |child: &str, parent: &str| {
        shop.database.run(&format!(
            "create table {parent} (id int primary key); insert into {parent} values (1); \
             alter table {child} add {parent} int default 1, \
             add foreign key ({parent}) references {parent} (id) on delete cascade"
        ))
    };
    add_parent("sku", "brand");
    let service = shop.follow("--recheck 100ms");
    // It is added while the service runs, and to a table that the query does not read.
    add_parent("brand", "maker");
    shop.change("delete from maker");
    service.logs("a delete may have cascaded to sku");

    let service = shop.follow("--recheck 100ms");
    add_parent("sku", "depot");
    service.logs("a statement may have changed sku");
    shop.database.run("delete from depot");
    service.logs("a delete may have cascaded to sku");
    shop.database
        .run("alter table sku alter depot set default null, alter brand set default null");

    // The deleted row names its parent's key, and the cascade empties its own.
    shop.database.run(
        "create table menu (id int primary key, up int, \
         foreign key (up) references menu (id) on delete cascade); \
         insert into menu values (1, null), (2, 1), (3, 1), (4, 2)",
    );
    let _service = shop.follow(
        "--key below:{up} --on-gone delete --max-gone 100% --recheck 100ms \
         --query 'select up, count(*) as n from menu where up is not null group by up'",
    );
    shop.database.run("delete from menu where id = 2");
    wait_until("the key below it is gone", || {
        cached(&shop.redis, "below:*").keys().eq(["below:1"])
    });
}

fn the_limit_on_a_row_is_not_for_the_catalog(shop: &Shop) {
    let _service = shop.follow("--max-row-size 64");
    shop.change("update product set price = price + 1");
}

fn keys_are_spelled_as_the_query_spells_them(shop: &Shop, columns: &str, values: &str) {
    shop.database.run(&format!(
        "create table odd ({columns}, primary key (a, b, c, d, e, f, g, h))"
    ));
    let cache = "--key odd|{a}|{b}|{c}|{d}|{e}|{f}|{g}|{h} --query 'select * from odd'";
    let service = shop.follow(cache);
    shop.database
        .run(&format!("insert into odd values ({values})"));
    wait_until("the row has its key", || {
        cached(&shop.redis, "odd|*").len() == 1
    });
    service.stop().never("full scan because");
    shop.cli.run(&format!("verify {cache} --compare-data")).ok();
}

fn partitions_count_as_their_table(shop: &Shop) {
    shop.database.run(
        "create table sale (id int primary key) partition by range (id); \
         create table early partition of sale for values from (0) to (10)",
    );
    let _service =
        shop.follow("--key s:{id} --query 'select * from sale' --on-gone delete --recheck 100ms");
    for (change, key) in [
        ("insert into sale values (1)", "s:1"),
        (
            "create table late partition of sale default; update sale set id = 11",
            "s:11",
        ),
        ("update sale set id = 12", "s:12"),
    ] {
        shop.database.run(change);
        wait_until(key, || cached(&shop.redis, "s:*").keys().eq([key]));
    }
}

/// A commit that waits for a standby is in the log, and is not yet visible.
fn a_change_that_is_announced_before_it_is_visible_is_mended(shop: &Shop) {
    let set_standbys = |names: &str| {
        shop.database.run(&format!(
            "alter system set synchronous_standby_names = '{names}'"
        ));
        shop.database.run("select pg_reload_conf()");
    };
    let is_waiting = "select count(*) from pg_stat_activity where wait_event = 'SyncRep'";
    for (recheck, price) in [("0s", 701), ("5s", 702)] {
        let service = shop.follow(&format!("--recheck {recheck}"));
        set_standbys("absent");
        // The checkpointer has the last word on the setting, and a checkpoint makes it look.
        shop.database.run("checkpoint");
        let mut writer = shop
            .database
            .client(&format!("update product set price = {price} where id = 1"));
        let mut writer = Daemon(writer.spawn().unwrap());
        wait_until("the commit waits", || shop.database.run(is_waiting) == "1");
        service.logs("changes to 1 key: 1 same");
        set_standbys("");
        assert!(writer.0.wait().unwrap().success());

        if recheck == "0s" {
            shop.database
                .run("update product set price = 700 where id = 2");
            wait_until("a later change arrives", || {
                data(&shop.redis, "p:2").contains("700")
            });
            assert!(!data(&shop.redis, "p:1").contains("701"));
        } else {
            shop.becomes_equal("the commit became visible");
        }
        service.stop().never("full scan because");
    }
}

fn the_application_can_be_left_to_rebuild(shop: &Shop) {
    let flags = "--follow --key app:{id} --table product --recheck 0s --on-change";
    let fill = || shop.redis.set("app:1", envelope("[1]", now() + HOUR));
    let is_stale = || parts(&shop.redis, "app:1").1 < now();
    let change = "update product set price = price + 1";

    let service = Service::start(&shop.cli, &format!("{flags} expire"));
    fill();
    shop.redis.set("app:2", "");
    shop.redis.set("lock:app:1", "1");
    shop.database.run(change);
    wait_until("it is stale", is_stale);
    wait_until("the null marker is gone", || {
        shop.redis.get("app:2").is_none()
    });
    // The rebuild that holds the lock had read the old row.
    fill();
    shop.redis.tell("DEL lock:app:1");
    wait_until("it is stale again", is_stale);
    assert_eq!(data(&shop.redis, "app:1"), "[1]");
    shop.database.run("alter table product add note text");
    service.logs("changes were missed");
    drop(service);

    let _service = Service::start(&shop.cli, &format!("{flags} delete --envelope none"));
    shop.redis.set("app:1", "plain");
    shop.database.run(change);
    wait_until("it is deleted", || shop.redis.get("app:1").is_none());
}

fn a_poll_sees_a_late_commit(shop: &Shop, time: &str) {
    let rows: Vec<String> = (1..=500)
        .map(|id| format!("({id}, 0, '2020-01-01')"))
        .collect();
    shop.database.run(&format!(
        "create table dated (id int primary key, price int, changed {time}); \
         insert into dated values {}, (501, 0, '2099-01-01')",
        rows.join(",")
    ));
    let cache = "--key d:{id} --query 'select * from dated' --columns price";
    let service = Service::start(
        &shop.cli,
        &format!("{cache} --changed-column changed --poll 20ms"),
    );
    let set = |id: u32, price: u32, day: u32| {
        format!("update dated set price = {price}, changed = '2020-01-0{day}' where id = {id}")
    };
    let arrives = |id: u32, price: u32| {
        let payload = format!(r#"{{"price":{price}}}"#);
        wait_until(&payload, || {
            data(&shop.redis, &format!("d:{id}")) == payload
        });
    };
    let mut slow = shop.database.hold(&format!("begin; {}", set(1, 1, 2)));
    shop.database.run(&set(2, 2, 3));
    arrives(2, 2);
    writeln!(slow.0.stdin.as_mut().unwrap(), "commit;").unwrap();
    arrives(1, 1);
    shop.database.run(&set(2, 3, 3));
    arrives(2, 3);
    service
        .stop()
        .says("put an index on changed")
        .never("full scan because");
}
