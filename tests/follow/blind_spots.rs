//! Changes that a log does not show as rows of the followed table are seen, or are warned of.

use super::Site;
use crate::support::*;

const CACHE: &str = "--key t:{id} --query 'select id, v from t'";

#[test]
fn mariadb() {
    let site = Site::new(Database::mariadb_with_log(""));
    mysql_family(&site);
    let replica = Site::new(Database::mariadb_with_log("--server-id=2"));
    let status = site.database.run("show master status");
    let end: Vec<&str> = status.split('\t').collect();
    let source = format!(
        "master_host = '127.0.0.1', master_port = {}, master_log_file = '{}', master_log_pos = {}",
        site.database.port, end[0], end[1]
    );
    a_replica_that_does_not_log_is_named(
        &replica,
        &format!(
            "change master to {source}, master_user = 'app', master_password = '{SQL_PASSWORD}'; \
             start slave"
        ),
    );
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn mysql() {
    let site = Site::new(Database::mysql_with("--log-replica-updates=0"));
    site.database
        .run("grant replication slave, replication client on *.* to app");
    mysql_family(&site);
    site.database.run("drop table t");
    let source = format!(
        "source_host = '127.0.0.1', source_port = {}",
        site.database.port
    );
    a_replica_that_does_not_log_is_named(&site, &format!("change replication source to {source}"));
}

fn mysql_family(site: &Site) {
    site.database.run(
        "create table parent (id int primary key); insert into parent values (1), (2), (3); \
         create table t (id int primary key, v int, \
           foreign key (v) references parent (id) on delete cascade on update cascade); \
         insert into t values (1, 1), (2, 2), (3, 3); \
         create view offer as select * from t; create table audit (n int); \
         create trigger moves after insert on audit for each row update t set v = new.n where id = 1",
    );
    for (change, cause) in [
        (
            "set binlog_format = mixed; update offer set v = 2 where id = 1",
            "a statement may have changed t",
        ),
        (
            "set binlog_format = mixed; insert into audit values (1)",
            "a statement may have changed t",
        ),
        (
            "update parent set id = 4 where id = 3",
            "an update may have cascaded to t",
        ),
        (
            "rename table parent to elder; delete from elder where id = 2",
            "a delete may have cascaded to t",
        ),
    ] {
        let service = site.follow(CACHE);
        site.change(CACHE, change);
        service.logs(&format!("full scan because {cause}"));
    }

    site.database.run(
        "create user narrow identified by 'pw'; grant select (id, v) on shop.t to narrow; \
         grant replication slave, replication client on *.* to narrow",
    );
    let url = format!("mysql://narrow:pw@127.0.0.1:{}/shop", site.database.port);
    let doctor = site
        .cli
        .run(&format!("doctor --follow --json {CACHE} --sql-url {url}"));
    doctor.ok().prints("may not see the foreign keys of shop.t");
}

fn a_replica_that_does_not_log_is_named(site: &Site, make_it_one: &str) {
    site.database.add_table("t", 1);
    let doctor = || {
        site.cli
            .run(&format!("doctor --follow --json {CACHE}"))
            .ok()
    };
    doctor().never("is a replica");
    site.database.run(make_it_one);
    wait_until("it is named", || {
        doctor().stdout.contains("is a replica that does not log")
    });
}

#[test]
fn postgres() {
    postgres_family(Database::postgres_with("-c wal_level=logical"));
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn postgres_18() {
    postgres_family(Database::postgres_18_with("-c wal_level=logical"));
}

fn postgres_family(database: Database) {
    let site = Site::new(database);
    site.database.add_table("t", 2);
    site.database.add_table("u", 2);
    site.database.run(
        "alter role app replication; create publication cachectl for tables in schema public; \
         create view inner_view as select id, v from t; create view offer as select * from inner_view",
    );
    let of_view = "--key t:{id} --query 'select * from offer'";
    let service = site.follow(&format!("{of_view} --table t"));
    site.change(
        of_view,
        "create or replace view inner_view as select id, t.v + u.v + 1 as v from t join u using (id)",
    );
    service.logs("full scan because offer was altered");
    service.logs("the view offer reads u, whose changes are not followed");
    drop(service);

    let service = site.follow(CACHE);
    site.database
        .run("alter publication cachectl drop tables in schema public");
    service.is_unready("changes cannot be read");
    site.change(CACHE, "update t set v = 5");
    drop(service);

    site.database.run(
        "create table sale (id int, v int) partition by range (id); \
         create table early partition of sale (primary key (id)) for values from (0) to (10); \
         create unlogged table late partition of sale for values from (10) to (20); \
         alter publication cachectl add table sale; \
         alter publication cachectl set (publish_via_partition_root)",
    );
    let of_leaf = "--key e:{id} --query 'select * from early'";
    let service = site.follow(of_leaf);
    site.change(of_leaf, "insert into sale values (1, 1)");
    site.change(of_leaf, "delete from early");
    service.stop().never("full scan because");

    std::fs::write(site.database.folder.path().join("far.csv"), "").unwrap();
    site.database.run(&format!(
        "create extension file_fdw; create server files foreign data wrapper file_fdw; \
         create foreign table far partition of sale default server files \
         options (filename '{}/far.csv')",
        site.database.folder.path().display()
    ));
    let doctor = site
        .cli
        .run("doctor --follow --json --key s:{id} --query 'select * from sale'");
    doctor
        .ok()
        .prints("late is unlogged")
        .prints("far is a foreign table");
}
