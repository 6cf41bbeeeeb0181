//! A changed row of a joined table leads to the keys that depend on it, and to no pass.

use std::fs::File;
use std::io::Write;

use super::{Service, Site};
use crate::support::*;

const SCHEMA: &str = "\
    create table maker (id int primary key, country varchar(9)); \
    create table brand (id int primary key, maker_id int, name varchar(9)); \
    create table product (id int primary key, brand_id int); \
    create table tag (id int primary key, weight int); \
    create table brand_tag (brand_id int, tag_id int, primary key (brand_id, tag_id)); \
    create index by_brand on product (brand_id); create index by_maker on brand (maker_id); \
    create index by_tag on brand_tag (tag_id); \
    insert into maker values (1, 'a'), (2, 'b'); insert into tag values (1, 1), (2, 2); \
    insert into brand values (1, 1, 'one'), (2, 2, 'two'), (3, null, 'three'); \
    insert into brand_tag values (1, 1); \
    insert into product values (1, 1), (2, 1), (3, 2), (4, 3), (5, 4)";

/// An inner join, a left join behind it, and a link table in a subquery. Some names stand alone.
const CACHE: &str = "--key p:{id} --query 'select p.id, name, country, \
    (select sum(weight) from brand_tag bt join tag on tag.id = tag_id where bt.brand_id = b.id) as weight \
    from product p join brand b on b.id = p.brand_id left join maker m on m.id = maker_id'";

#[test]
fn mariadb() {
    mysql_family(Database::mariadb_with_log(""), "lower(hex(id))");
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn mysql() {
    mysql_family(Database::mysql_with_log(), "bin_to_uuid(id)");
}

fn mysql_family(database: Database, uuid: &str) {
    let site = Site::new(database);
    each_change_reaches_its_keys(&site);
    subqueries_are_seen_through(&site);
    unlike_types_name_the_right_key(
        &site,
        &[
            ("int", "5", "decimal(9,2)", "5"),
            ("date", "'2024-02-03'", "datetime", "'2024-02-03'"),
            ("varchar(9)", "'abc'", "char(9)", "'ABC'"),
            (
                "varchar(9) character set gbk",
                "'茶'",
                "varchar(9) character set gbk",
                "'茶'",
            ),
            ("bigint", "5", "varchar(9)", "'05'"),
        ],
    );
    let id = "x'123e4567e89b12d3a456426655440000'";
    a_computed_key_is_made_by_the_database(&site, "binary(16)", id, uuid);
    sixteen_bytes_are_a_uuid_to_a_rule(&site, id);
    tables_that_share_the_key_lead_to_a_pass(&site);
}

#[test]
fn postgres() {
    let site = Site::new(Database::postgres_with_log());
    each_change_reaches_its_keys(&site);
    subqueries_are_seen_through(&site);
    unlike_types_name_the_right_key(
        &site,
        &[
            ("int", "5", "numeric(9,2)", "5"),
            ("date", "'2024-02-03'", "timestamp", "'2024-02-03'"),
            ("varchar(9)", "'abc'", "char(9)", "'abc'"),
        ],
    );
    a_computed_key_is_made_by_the_database(&site, "bytea", r"'\x123e00'", "encode(id, 'hex')");
    tables_that_share_the_key_lead_to_a_pass(&site);
    a_join_column_outside_the_identity_leads_to_a_pass(&site);
}

fn each_change_reaches_its_keys(site: &Site) {
    site.database.run(SCHEMA);
    let service = site.follow(CACHE);
    site.change(CACHE, "update brand set name = 'uno' where id = 1");
    wait_until("the second look is over", || service.behind("") == 0.0);
    wait_until("the round is counted", || {
        metric(service.port, "outcome=\"updated") == 2.0
    });
    // The first pass has created four.
    assert_eq!(metric(service.port, "keys_total"), 6.0);
    for change in [
        "update maker set country = 'c' where id = 2",
        "insert into brand values (4, 3, 'four')",
        "insert into maker values (3, 'd')",
        "update maker set id = 4 where id = 3",
        "delete from maker where id = 1",
        "update brand set maker_id = 2 where id = 3",
        "update tag set weight = 9 where id = 1",
        "insert into brand_tag values (2, 1), (2, 2)",
        "update brand_tag set brand_id = 3 where brand_id = 1",
        "delete from tag where id = 2",
        "begin; delete from tag; delete from brand_tag; commit",
        "delete from brand where id = 1",
        "begin; delete from maker; delete from brand; commit",
    ] {
        site.change(CACHE, change);
    }
    assert_eq!(site.redis.ask::<Vec<String>>("KEYS p:*"), [""; 0]);
    let ran = service
        .stop()
        .never("full scan because")
        .never("put an index");
    ran.says("a change in tag leads to the keys that its id finds in brand_tag, brand, product");

    let table = if site.is_postgres() { "" } else { "on product" };
    site.database.run(&format!("drop index by_brand {table}"));
    let doctor = site.cli.run(&format!("doctor --follow {CACHE}")).ok();
    doctor.prints("put an index on product (brand_id)");

    site.database
        .run("insert into brand values (2, 2, 'two'), (3, 3, 'three')");
    let service = Service::start(
        &site.cli,
        &format!("--follow {CACHE} --on-change delete --recheck 0s"),
    );
    site.redis.fill("p:", 4, |_| "cached".to_owned());
    site.database
        .run("update brand set name = 'due' where id = 2");
    wait_until("its key is deleted", || site.redis.get("p:3").is_none());
    wait_until("nothing waits", || service.behind("") == 0.0);
    assert_eq!(site.redis.size(), 3);
    site.redis.tell("FLUSHALL");
}

fn subqueries_are_seen_through(site: &Site) {
    site.database.run("insert into maker values (2, 'b'); insert into tag values (1, 1); insert into brand_tag values (2, 1)");
    let cache = "--key s:{id} --query 'select p.id, w.total, (select name from brand where brand.id = brand_id) as name \
        from product p left join (select bt.brand_id as owner, sum(weight) as total \
          from brand_tag bt join tag t on t.id = bt.tag_id group by bt.brand_id) w on w.owner = p.brand_id \
        where p.brand_id in (select b.id from brand b join maker m on m.id = b.maker_id)'";
    let service = site.follow(cache);
    for change in [
        "update tag set weight = 5",
        "insert into maker values (3, 'c')",
        "update brand set name = 'tre' where id = 3",
        "update brand_tag set brand_id = 3",
        "delete from maker",
    ] {
        site.change(cache, change);
    }
    service
        .stop()
        .never("names no key")
        .never("full scan because");
}

/// Each is the type and the value of a parent's key, and of its child's equal column.
fn unlike_types_name_the_right_key(site: &Site, cases: &[(&str, &str, &str, &str)]) {
    let cache = "--key u:{id} --query \
        'select id, (select sum(n) from child where child.parent = parent.id) as n from parent'";
    for (key_type, key, child_type, child) in cases {
        site.database.run(&format!(
            "drop table if exists parent, child; create table parent (id {key_type} primary key); \
             create table child (parent {child_type} primary key, n int); \
             insert into parent values ({key})"
        ));
        let service = site.follow(cache);
        site.change(cache, &format!("insert into child values ({child}, 1)"));
        site.change(cache, "delete from child");
        service.stop().never("full scan because");
    }
}

fn a_computed_key_is_made_by_the_database(site: &Site, id_type: &str, id: &str, spelled: &str) {
    site.database.run(&format!(
        "create table account (id {id_type} primary key, n int)"
    ));
    let cache = &format!(r#"--key a:{{id}} --query "select {spelled} as id, n from account""#);
    let service = site.follow(cache);
    site.change(cache, &format!("insert into account values ({id}, 1)"));
    site.change(cache, "update account set n = 2");
    site.change(cache, "delete from account");
    service.stop().never("full scan because");
}

fn sixteen_bytes_are_a_uuid_to_a_rule(site: &Site, id: &str) {
    let _service = Service::start(
        &site.cli,
        "--follow --key a:{id} --table account --on-change delete",
    );
    let key = "a:123e4567-e89b-12d3-a456-426655440000";
    site.redis.set(key, "cached");
    site.database
        .run(&format!("insert into account values ({id}, 1)"));
    wait_until("it is deleted", || site.redis.get(key).is_none());
}

/// Neither row is there to lead the other to the key.
fn tables_that_share_the_key_lead_to_a_pass(site: &Site) {
    site.database.run(
        "create table seller (id int primary key, town int); insert into seller values (1, 1); \
         create table buyer (id int primary key, town int); insert into buyer values (2, 1)",
    );
    let cache = "--key m:{s}:{b} --query 'select s.id as s, b.id as b from seller s join buyer b using (town)'";
    let service = site.follow(&format!("{cache} --table seller:all"));
    site.change(
        cache,
        "begin; delete from seller; delete from buyer; commit",
    );
    service.logs("a change in buyer names no key");
}

fn a_join_column_outside_the_identity_leads_to_a_pass(site: &Site) {
    site.database.run(
        "create table offer (id int primary key, brand_id int, off int); \
         insert into offer values (1, 2, 10)",
    );
    let cache = "--key o:{id} --query \
        'select p.id, (select max(off) from offer o where o.brand_id = p.brand_id) as off from product p'";
    let service = site.follow(cache);
    site.change(cache, "update offer set brand_id = 3");
    service.logs("full scan because a change in offer does not name its key");
    service.logs("run: ALTER TABLE offer REPLICA IDENTITY FULL;");
}

#[test]
fn lines_of_changes_are_asked_about_too() {
    let site = Site::new(Database::sqlite());
    site.database.run(SCHEMA);
    site.cli.shell("mkfifo changes").ok();
    let flags = format!("{CACHE} --changes changes --on-gone delete --yes --recheck 0s");
    let service = Service::start(&site.cli, &flags);
    let mut pipe = File::options()
        .write(true)
        .open(site.cli.path("changes"))
        .unwrap();
    for (change, table, row) in [
        (
            "update maker set country = 'c' where id = 1",
            "maker",
            r#"{"id":1}"#,
        ),
        ("delete from brand where id = 2", "brand", r#"{"id":2}"#),
        ("update tag set weight = 7", "tag", r#"{"id":"1"}"#),
    ] {
        site.database
            .run(&format!("pragma busy_timeout = 60000; {change}"));
        assert!(!site.is_equal(CACHE));
        writeln!(
            pipe,
            r#"{{"table":"{table}","type":"update","data":{row}}}"#
        )
        .unwrap();
        wait_until(change, || site.is_equal(CACHE));
    }
    drop(pipe);
    service.running.wait().ok().never("full scan because");
}

#[test]
fn a_question_that_fails_is_asked_again() {
    let site = Site::new(Database::mariadb_with_log(""));
    site.database.run(SCHEMA);
    let service = site.follow(&format!("{CACHE} --load-timeout 1s"));
    let lock = site.database.hold("lock tables product write");
    site.database.run("update maker set country = 'c'");
    service.logs("the keys of a change in maker cannot be found");
    assert!(service.behind("") > 0.0);
    drop(lock);
    wait_until("it is right", || site.is_equal(CACHE));
    service.stop().never("full scan because");
}
