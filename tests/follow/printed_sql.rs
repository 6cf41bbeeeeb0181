//! No statement that cachectl prints for PostgreSQL stops the application's own writes.

use super::Site;
use crate::support::*;

const LOGICAL: &str = "-c wal_level=logical";
const BY_CODE: &str = "--key t:{code} --query 'select code, v from t'";
const BY_ID: &str = "--key t:{id} --query 'select id, v from t'";

struct Case {
    /// It makes a table `t`, with at least the columns `id`, `code` and `v`.
    schema: &'static str,
    cache: &'static str,
    /// What the advice says on PostgreSQL 15, and on 18.
    advice: [&'static str; 2],
}

const NO_STATEMENT: &str = "do not give t the replica identity FULL";
const INDEX: &str = "REPLICA IDENTITY USING INDEX";
const FULL: &str = "REPLICA IDENTITY FULL;";

const CASES: [Case; 14] = [
    Case {
        schema: "create table t (id int primary key, code int not null, v int, \
                 g int generated always as (v * 2) stored)",
        cache: BY_CODE,
        advice: [INDEX, INDEX],
    },
    Case {
        schema: "create table t (id int primary key, code int, v int, \
                 g int generated always as (v * 2) stored)",
        cache: BY_CODE,
        advice: [FULL, NO_STATEMENT],
    },
    Case {
        schema: "create table t (id int, code int, v int, g int generated always as (v * 2) stored); \
                 alter table t replica identity full",
        cache: BY_ID,
        advice: ["CREATE PUBLICATION", NO_STATEMENT],
    },
    Case {
        schema: "create table t (id int primary key, code int not null, v int, secret int); \
                 create publication other for table t (id, code, v)",
        cache: BY_CODE,
        advice: [INDEX, INDEX],
    },
    Case {
        schema: "create table t (id int primary key, code int not null, v int); \
                 create publication other for table t (id, v)",
        cache: BY_CODE,
        advice: [NO_STATEMENT, NO_STATEMENT],
    },
    Case {
        schema: "create table t (id int primary key deferrable, code int, v int)",
        cache: BY_ID,
        advice: [FULL, FULL],
    },
    Case {
        schema: "create table t (id int, code int, v int, primary key (id) include (code))",
        cache: BY_CODE,
        advice: [FULL, FULL],
    },
    Case {
        schema: "create table t (id int primary key, code int, v int); \
                 alter table t replica identity nothing",
        cache: BY_ID,
        advice: [FULL, FULL],
    },
    // The bystander has no identity, and may be updated only while its updates are not published.
    Case {
        schema: "create table t (id int primary key, code int, v int); \
                 create publication cachectl for table t, bystander with (publish = 'insert')",
        cache: BY_ID,
        advice: ["--publication cachectl_2"; 2],
    },
    Case {
        schema: "create unlogged table t (id int primary key, code int, v int)",
        cache: BY_ID,
        advice: ["SET LOGGED"; 2],
    },
    Case {
        schema: "create table t (id int, code int, v int) partition by range (id); \
                 create table t1 partition of t default",
        cache: BY_ID,
        advice: ["each new partition refuses updates"; 2],
    },
    Case {
        schema: "create table t (id int primary key, code int, v int); \
                 create table heir () inherits (t); create unlogged table scratch () inherits (t)",
        cache: BY_ID,
        advice: ["FOR TABLE ONLY t, ONLY heir;"; 2],
    },
    Case {
        schema: "create table t (id int primary key, code int, v int); create publication cachectl",
        cache: BY_ID,
        advice: ["ADD TABLE t;"; 2],
    },
    Case {
        schema: "create table whole (id int, code int not null, v int, secret int, primary key (id)) \
                 partition by range (id); create table t partition of whole default; \
                 create publication other for table whole (id, code, v) \
                 with (publish_via_partition_root)",
        cache: BY_CODE,
        advice: [INDEX, INDEX],
    },
];

#[test]
fn postgres() {
    each_case(Database::postgres_with(LOGICAL), 0);
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn postgres_18() {
    each_case(Database::postgres_18_with(LOGICAL), 1);
}

fn each_case(database: Database, version: usize) {
    let site = Site::new(database);
    site.database.run("alter role app replication");
    for case in &CASES {
        site.redis.tell("FLUSHALL");
        site.database.run(&format!(
            "drop publication if exists cachectl, cachectl_2, other; drop schema public cascade; \
             create schema public; create table bystander (id int); {}",
            case.schema
        ));
        let refusal = site.cli.run(&format!("sync --follow {}", case.cache));
        let advice = refusal.exits(2).says(case.advice[version]).stderr;
        the_application_writes(&site);
        for statement in statements(&advice) {
            site.database.run(statement);
            the_application_writes(&site);
        }
        if case.advice[version] != NO_STATEMENT {
            let is_renamed = advice.contains("cachectl_2");
            is_followed(
                &site,
                case.cache,
                if is_renamed { "cachectl_2" } else { "cachectl" },
            );
        }
    }
}

fn statements(advice: &str) -> impl Iterator<Item = &str> {
    let lines = advice.lines().filter_map(|line| line.strip_suffix(';'));
    lines.map(|line| line.rsplit_once(": ").unwrap().1)
}

fn the_application_writes(site: &Site) {
    site.database.run(
        "insert into t (id, code, v) values (1, 1, 1); update t set v = 2; delete from t; \
         insert into bystander values (1); update bystander set id = 2; delete from bystander",
    );
}

fn is_followed(site: &Site, cache: &str, publication: &str) {
    let service = site.follow(&format!("{cache} --publication {publication}"));
    for change in [
        "insert into t (id, code, v) values (1, 1, 1)",
        "update t set code = 2, v = 2",
        "delete from t",
    ] {
        site.change(cache, change);
    }
    service.stop().never("full scan because");
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn a_standby_of_an_idle_postgres_18_names_what_wakes_it() {
    let primary =
        Database::postgres_18_with("-c wal_level=logical -c autovacuum=off -c bgwriter_delay=10s");
    primary.add_table("t", 1);
    primary.run("alter role app replication; create publication cachectl for table t");
    let mut standby = Database::postgres_18_with("-c wal_level=logical -c hot_standby_feedback=on");
    standby.become_standby_of(&primary);
    let site = Site::new(standby);

    // The primary lists its transactions once more after its last write, and then never.
    let mut advice = String::new();
    wait_until("the primary is idle", || {
        advice = site
            .cli
            .run(&format!("doctor --follow --load-timeout 1s {BY_ID}"))
            .stdout;
        !advice.contains("log can be read")
    });
    assert!(
        advice.contains("SELECT pg_log_standby_snapshot();"),
        "{advice}"
    );
    let mut doctor = site.cli.spawn(&format!("doctor --follow {BY_ID}"));
    wait_until("the slot is made", || {
        primary.run("SELECT pg_log_standby_snapshot();");
        doctor.child.try_wait().unwrap().is_some()
    });
    doctor.wait().prints("log can be read");
}
