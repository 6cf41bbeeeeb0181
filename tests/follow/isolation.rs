//! What goes wrong with one cache, or one key, touches no other.

use super::{Pair, Service};
use crate::support::*;

/// `aa` is taken out of the log's reach and put back, twice. `bb` is followed all along.
fn bb_goes_on(pair: &Pair, service: &Service, fault: &str, cure: &dyn Fn()) {
    let feed_up = |cache: &str| metric(service.port, &format!("feed_up{{cache=\"{cache}"));
    for _ in 0..2 {
        let v = fastrand::u32(..1 << 30);
        pair.database.run(fault);
        wait_until("aa is not followed", || feed_up("aa") == 0.0);
        pair.database.run(&format!("update bb set v = {v}"));
        pair.wait_for("bb:1", v);
        wait_until("bb is right", || service.behind("bb") == 0.0);
        assert!(feed_up("bb") == 1.0 && service.behind("aa") > 0.0);
        cure();
        wait_until("aa is followed", || feed_up("aa") == 1.0);
        pair.database.run(&format!("update aa set v = {v}"));
        pair.wait_for("aa:1", v);
        wait_until("aa is right", || service.behind("aa") == 0.0);
    }
    let log = service.running.stdout();
    let mut passes = log
        .lines()
        .filter(|line| line.contains("full scan because"));
    assert!(passes.all(|line| line.contains(" aa: ")), "{log}");
}

fn a_dropped_table_stops_only_its_cache(pair: &Pair) -> Service {
    let service = Service::start(&pair.cli, "--follow --recheck 100ms");
    bb_goes_on(pair, &service, "drop table aa", &|| {
        pair.database.add_table("aa", 3)
    });
    service
}

#[test]
fn a_dropped_table_on_mariadb() {
    a_dropped_table_stops_only_its_cache(&Pair::new(Database::mariadb_with_log(""), 3));
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn a_dropped_table_on_mysql() {
    a_dropped_table_stops_only_its_cache(&Pair::new(Database::mysql_with_log(), 3));
}

#[test]
fn a_dropped_or_unpublished_table_or_a_new_partition_on_postgres() {
    let pair = Pair::new(Database::postgres_with_log(), 3);
    drop(a_dropped_table_stops_only_its_cache(&pair));

    pair.database.run(
        "drop table aa; drop publication cachectl; \
         create table aa (id int, v int) partition by list (id); \
         create table first partition of aa for values in (1); alter table first replica identity full; \
         insert into aa values (1, 0); create publication cachectl for table aa, bb",
    );
    let service = Service::start(&pair.cli, "--follow --recheck 100ms");
    let follow_the_advice = || {
        let log = service.running.stderr();
        let (_, advice) = log.rsplit_once("run: ").unwrap();
        pair.database.run(advice.split_once(';').unwrap().0);
    };
    bb_goes_on(
        &pair,
        &service,
        "alter publication cachectl drop table aa",
        &|| {
            pair.database.run("update aa set v = 7");
            pair.wait_for("aa:1", 7);
            follow_the_advice();
        },
    );
    let partition = "drop table if exists rest; create table rest partition of aa default";
    bb_goes_on(&pair, &service, partition, &follow_the_advice);
}

#[test]
fn a_table_that_is_locked_at_the_start_holds_up_no_other() {
    let pair = Pair::new(Database::postgres_with_log(), 3);
    let lock = pair
        .database
        .hold("begin read only; lock table aa in access exclusive mode");
    let _running = pair
        .cli
        .spawn("sync --every 1h --load-timeout 1h --timeout 2s");
    pair.wait_for("bb:1", 0);
    drop(lock);
    pair.wait_for("aa:1", 0);
}

#[test]
fn refresh_keeps_one_cache_warm_while_the_other_is_locked() {
    let pair = Pair::new(Database::mariadb(), 3);
    pair.cli.run("preheat").ok();
    let running = pair
        .cli
        .spawn("refresh --within 1h --every 50ms --load-timeout 1h");
    wait_until("it runs", || running.stdout().contains("aa: 3 keys"));
    for v in 1..=2 {
        let lock = pair
            .database
            .change_and_lock("aa", &format!("update aa set v = {v}"));
        for v in [10, 20] {
            pair.database.run(&format!("update bb set v = {v}"));
            pair.wait_for("bb:1", v);
        }
        drop(lock);
        pair.wait_for("aa:1", v);
    }
}

#[test]
fn a_bad_row_is_named_and_is_behind_until_it_is_right() {
    let pair = Pair::new(Database::mariadb_with_log(""), 5);
    pair.database.run("update aa set v = 7 where id < 3");
    let cache = r#"--cache aa --payload '{"tier":<v:enum(0="A",1="B")>}'"#;
    let service = Service::start(&pair.cli, &format!("--follow --recheck 0s {cache}"));
    service.logs("aa:2");
    assert_eq!((service.behind("aa"), pair.redis.size()), (2.0, 3));
    for (change, behind) in [
        ("update aa set v = 8 where id = 5", 3.0),
        ("update aa set v = 1 where id = 1", 2.0),
        ("delete from aa where id = 2", 1.0),
        ("set sql_log_bin = 0; update aa set v = 1", 0.0),
    ] {
        pair.database.run(change);
        wait_until(change, || service.behind("aa") == behind);
    }
    assert_eq!(data(&pair.redis, "aa:5"), r#"{"tier":"B"}"#);
    service
        .stop()
        .prints("aa:5: the query's row: tier is unproven: column v holds 8");
}

#[test]
fn a_row_that_needs_an_unproven_part_is_behind() {
    let pair = Pair::new(Database::mariadb_with_log(""), 3);
    pair.database.run("update aa set v = null where id > 1");
    let cache = r#"--cache aa --payload '{"id":<id>,"v":unproven <v:number>}'"#;
    let service = Service::start(&pair.cli, &format!("--follow --recheck 0s {cache}"));
    service.logs("aa:1: the query's row: v is unproven");
    assert_eq!((service.behind("aa"), pair.redis.size()), (1.0, 2));
    pair.database.run("update aa set v = 5 where id = 2");
    service.logs("aa:2: the query's row: v is unproven");
    assert_eq!(service.behind("aa"), 2.0);
    pair.database.run("update aa set v = null");
    wait_until("both are right", || service.behind("aa") == 0.0);
    assert_eq!(data(&pair.redis, "aa:1"), r#"{"id":1,"v":null}"#);
}

#[test]
fn a_cache_with_only_bad_rows_does_not_end_the_service() {
    let pair = Pair::new(Database::sqlite(), 3);
    let config = caches_of(&["bb", "aa"]) + r#"payload = '{"tier":<v:enum(1="B")>}'"#;
    pair.cli.write("cachectl.toml", config);
    let running = pair.cli.spawn("sync --every 1h");
    wait_until("it is told", || {
        running.stdout().contains("column v holds 0")
    });
    pair.wait_for("bb:3", 0);
    pair.database
        .run("pragma busy_timeout = 60000; update aa set v = 1");
    wait_until("aa is filled", || pair.redis.get("aa:3").is_some());
}

#[test]
fn a_refusal_does_not_outlive_the_key_that_caused_it() {
    let pair = Pair::new(Database::mariadb_with_log(""), 0);
    let service = Service::start(&pair.cli, "--follow --cache aa");
    pair.redis.set(
        "aa:1",
        r#"{"data":{"id":1},"expireTime":"2030-01-01T00:00:00Z"}"#,
    );
    pair.database.run("insert into aa values (2, 0)");
    service.logs("has another layout");
    assert_eq!(service.behind("aa"), 1.0);
    pair.redis.tell("DEL aa:1");
    pair.database.run("insert into aa values (3, 0)");
    pair.wait_for("aa:3", 0);
    pair.wait_for("aa:2", 0);
}

#[test]
fn passes_do_not_contend_with_the_changes() {
    let pair = Pair::new(Database::mariadb_with_log(""), 3000);
    let service = Service::start(&pair.cli, "--follow --every 10ms --recheck 50ms");
    for v in 1..=5 {
        pair.database.run(&format!("update aa set v = {v}"));
        pair.wait_for("aa:3000", v);
    }
    wait_until("all are right", || service.behind("") == 0.0);
    pair.cli.run("verify --compare-data").ok();
    service.stop().never("locked").never("superseded");
}

#[test]
fn announced_deletions_raise_the_limit_and_a_truncation_does_not() {
    let pair = Pair::new(Database::mariadb_with_log(""), 0);
    // Long keys fill the queue sooner.
    let key = format!("{}:{{id}}", "k".repeat(900));
    pair.database.add_table("big", 60_000);
    let service = Service::start(
        &pair.cli,
        &format!(
            "--follow --key {key} --query 'select * from big' --on-gone delete --yes --recheck 100ms"
        ),
    );
    // Nothing is removed until the queue has overflowed.
    let lock = pair
        .database
        .change_and_lock("big", "delete from big where id > 100");
    wait_until("a pass is owed", || service.behind("") == 60_000.0);
    drop(lock);
    wait_until("they are removed", || service.behind("") == 0.0);
    service.logs("full scan because more keys changed than can be held");
    assert_eq!(pair.redis.size(), 100);
    assert_eq!(metric(service.port, "refused"), 0.0);

    pair.database.run("truncate big");
    service.logs("100 keys: 100 refused");
    service.logs("--max-gone allows 10,");
    assert_eq!(service.behind(""), 100.0);
    wait_until("its locks are released", || pair.redis.size() == 100);
}

#[test]
fn fifty_caches_share_one_reader_and_a_few_connections() {
    let tables: Vec<String> = (0..50).map(|number| format!("t{number}")).collect();
    let pair = Pair::new(Database::mariadb_with_log(""), 0);
    tables
        .iter()
        .for_each(|table| pair.database.add_table(table, 20));
    pair.cli.write("cachectl.toml", caches_of(&tables));
    // One reader, 19 loads, 10 passes and the probe, and the administrator's own.
    let most = 32;
    let _service = Service::start(&pair.cli, "--follow");
    let changes: Vec<String> = tables
        .iter()
        .map(|table| format!("update {table} set v = 1"))
        .collect();
    pair.database
        .run(&format!("begin; {}; commit", changes.join("; ")));
    tables
        .iter()
        .for_each(|table| pair.wait_for(&format!("{table}:20"), 1));
    let readers =
        "select count(*) from information_schema.processlist where command like 'Binlog%'";
    assert_eq!(pair.database.run(readers), "1");
    let used = pair.database.run("show status like 'Max_used_connections'");
    let (_, used) = used.split_once('\t').unwrap();
    assert!(used.parse::<u32>().unwrap() <= most, "{used}");
}
