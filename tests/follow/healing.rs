//! Faults that a service must come through with no timed pass, and show while they last.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::{Pair, Service};
use crate::support::*;

const SHORT: Duration = Duration::from_secs(2);

#[test]
fn random_faults_on_mariadb() {
    Oracle::start(Database::mariadb_with_log(""), 1).run(2, SHORT);
}

#[test]
fn random_faults_on_postgres() {
    Oracle::start(Database::postgres_with_log(), 2).run(2, SHORT);
}

#[test]
#[ignore = "tests/run-mysql runs it"]
fn random_faults_on_mysql() {
    Oracle::start(Database::mysql_with_log(), 3).run(2, SHORT);
}

#[test]
fn a_refill_that_finds_no_memory_is_tried_again() {
    let pair = Pair::new(Database::sqlite(), 50);
    let service = Service::start(&pair.cli, "--every 1h");
    for _ in 0..2 {
        pair.redis.tell("CONFIG SET maxmemory 1");
        service.is_unready("refuses writes");
        let refusals = service.count("50 refused");
        pair.redis.tell("FLUSHALL");
        wait_until("both refills are refused", || {
            service.count("50 refused") >= refusals + 2
        });
        assert_eq!((service.behind("aa"), service.behind("bb")), (50.0, 50.0));
        pair.redis.tell("CONFIG SET maxmemory 0");
        wait_until("it is ready", || is_ready(service.port));
        assert_eq!(pair.redis.size(), 100);
    }
    assert!(service.running.stderr().matches("is out of memory").count() >= 2);
}

#[test]
fn a_cut_query_in_a_refill_is_tried_again() {
    let mut pair = Pair::new(Database::mariadb(), 50);
    let relay = Relay::start(pair.database.port, Duration::ZERO);
    let url = relay.in_front_of(&pair.database) + "?sslmode=disabled";
    pair.cli.environment.push(("CACHECTL_SQL_URL", url));
    let service = Service::start(&pair.cli, "--every 1h");
    for cuts in 1..=2 {
        // With the protocol's byte for running a query, and not for preparing one.
        let gate = relay.hold("\x03select id, v from aa", 0);
        pair.redis.tell("FLUSHALL");
        gate.wait();
        wait_until("bb is refilled", || pair.redis.get("bb:50").is_some());
        service.is_unready("has not been filled");
        gate.open(Then::HangUp);
        wait_until("it is ready", || is_ready(service.port));
        assert_eq!(pair.redis.size(), 100);
        assert_eq!(service.count("failed during the query"), cuts);
    }
}

#[test]
fn a_limit_on_connections_only_slows_it_down() {
    let pair = Pair::new(Database::mariadb_with_log(""), 6000);
    pair.database
        .run("alter user app with max_user_connections 6");
    let service = Service::start(&pair.cli, "--follow");
    for v in 1..=2 {
        pair.database
            .run(&format!("update aa set v = {v}; update bb set v = {v}"));
        pair.redis.tell("FLUSHALL");
        pair.wait_for("bb:6000", v);
        wait_until("both are refilled", || {
            pair.redis.size() == 12_000 && service.behind("") == 0.0
        });
        assert!(pair.all_have("aa", 6000, v) && pair.all_have("bb", 6000, v));
    }
}

#[test]
fn silent_connections_are_all_dropped_at_the_first() {
    let pair = Pair::new(Database::postgres(), 6000);
    let relay = Relay::start(pair.database.port, Duration::ZERO);
    let url = relay.in_front_of(&pair.database);
    pair.cli.shell("mkfifo changes").ok();
    let running = pair.cli.spawn(&format!(
        "sync --cache aa --changes changes --recheck 0s --load-timeout 1h --sql-url {url}"
    ));
    let mut pipe = File::options()
        .write(true)
        .open(pair.cli.path("changes"))
        .unwrap();
    let rows: Vec<String> = (1..=6000).map(|id| format!(r#"{{"id":{id}}}"#)).collect();
    let line = format!(
        r#"{{"table":"aa","type":"update","data":[{}]}}"#,
        rows.join(",")
    );
    wait_until("it is filled", || {
        running.stdout().contains("6,000 created")
    });
    for v in 1..=2 {
        pair.database.run(&format!("update aa set v = {v}"));
        relay.silence();
        // Only a connection that has rested is pinged.
        std::thread::sleep(Duration::from_millis(200));
        writeln!(pipe, "{line}").unwrap();
        wait_until("every key is written", || pair.all_have("aa", 6000, v));
    }
    drop(pipe);
    running.wait().ok().never("failed");
}

#[test]
fn each_database_outage_is_logged_and_a_frozen_one_is_not_ready() {
    let mut pair = Pair::new(Database::mariadb_with_log(""), 3);
    let service = Service::start(&pair.cli, "--follow --load-timeout 1h");
    for outages in 1..=2 {
        let warnings = service.count("changes cannot be read");
        pair.database.restart();
        wait_until("it is back", || {
            service.count("changes can be read again") == outages
        });
        assert!(service.count("changes cannot be read") > warnings);
    }
    let service = Service::start(&pair.cli, "--every 1h --load-timeout 1h --timeout 1h");
    let server = Pid::from_raw(pair.database.pid() as i32).unwrap();
    for _ in 0..2 {
        kill_process(server, Signal::STOP).unwrap();
        service.is_unready("a source cannot be read");
        kill_process(server, Signal::CONT).unwrap();
        wait_until("it is ready", || is_ready(service.port));
    }
}

#[test]
fn passes_stand_in_while_a_slot_cannot_be_made() {
    let pair = Pair::new(Database::postgres_with_log(), 3);
    let service = Service::start(&pair.cli, "--follow --load-timeout 1h");
    for v in 1..=2 {
        let open = pair
            .database
            .hold("begin; update bb set v = 9 where id = 3");
        pair.database
            .run("select pg_terminate_backend(pid) from pg_stat_replication");
        service.is_unready("changes cannot be read");
        pair.database.run(&format!("update aa set v = {v}"));
        pair.wait_for("aa:1", v);
        assert_eq!(metric(service.port, "feed_up"), 0.0);
        drop(open);
        wait_until("it follows again", || {
            metric(service.port, "feed_up") == 2.0 && service.behind("") == 0.0
        });
    }
    service
        .stop()
        .prints("full scan because its changes cannot be read");
}

#[test]
fn a_url_may_list_several_nodes_and_a_reshard_is_no_failover() {
    let pair = Pair::new(Database::sqlite(), 200);
    let mut cluster = Cluster::start();
    let down = format!("127.0.0.1:{}", free_port());
    let to = |node: &Redis| format!("--url {down},127.0.0.1:{}", node.port);
    pair.cli
        .run(&format!("sync {}", to(&pair.redis)))
        .exits(2)
        .says("not in a cluster");

    let service = Service::start(&pair.cli, &format!("--every 50ms {}", to(&cluster.0[0])));
    let new = cluster.add_empty_primary();
    for (from, to) in [(0, new), (new, 1)] {
        pair.database
            .run("pragma busy_timeout = 60000; update aa set v = v + 1");
        cluster.reshard(from, to, 300);
        // These passes take longer than the watch's second.
        let passes = service.count("200 same");
        wait_until("it has looked again", || {
            service.count("200 same") > passes + 60
        });
    }
    service
        .stop()
        .never("full scan because")
        .never("restart")
        .never("failover");
}
