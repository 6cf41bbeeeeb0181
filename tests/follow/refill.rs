//! A follower fills an empty cache straight from its stream, and leaves no older row over a newer.

use std::time::Duration;

use super::{Service, Site};
use crate::support::*;

const CACHE: &str = "--key t:{id} --query 'select id, v from t'";
const ROWS: u32 = 3000;

fn site() -> Site {
    let site = Site::new(Database::mariadb_with_log(""));
    site.database.add_table("t", ROWS);
    site
}

#[test]
fn a_cluster_is_refilled_with_redis_ttls() {
    let (site, cluster) = (site(), Cluster::start());
    let cache = format!("{CACHE} --hard-ttl 2h --url {}", cluster.url());
    let service = site.follow(&cache);
    assert_eq!(cluster.size(), u64::from(ROWS));
    assert!(site.is_equal(&cache));
    let key: String = cluster.0[0].ask("RANDOMKEY");
    assert!(cluster.0[0].pttl(&key) > HOUR);
    // Only the trial lock at the start is released.
    assert!(cluster.0[0].command_stat("del", "calls") <= 1.0);
    service.stop().prints("3,000 created");
}

#[test]
fn it_takes_no_lock_and_loads_nothing_by_key() {
    let site = site();
    site.database
        .run("set global log_output = 'TABLE', general_log = 1");
    let service = site.follow(CACHE);
    site.redis.tell("CONFIG RESETSTAT");
    site.redis.tell("FLUSHALL");
    service.logs("full scan because Redis was flushed");
    assert_eq!(site.redis.size(), u64::from(ROWS));
    assert_eq!(site.redis.command_stat("del", "calls"), 0.0);
    let by_key = "select count(*) from mysql.general_log \
                  where user_host like 'app%' and argument like '%cachectl_rows WHERE%'";
    assert_eq!(site.database.run(by_key), "0");
    assert!(site.is_equal(CACHE));
}

/// The first write of the stream is held on its way, with rows 1 and 2 in it, and the last rows still
/// to come. No second look could mend what it leaves.
#[test]
fn rows_that_change_meanwhile_are_not_brought_back() {
    let site = site();
    let relay = Relay::start(site.redis.port, Duration::ZERO);
    let flags = format!(
        "--follow --recheck 0s --on-gone delete --yes --timeout 80s --url {} {CACHE}",
        relay.url()
    );
    let service = Service::start(&site.cli, &flags);
    let gate = relay.hold("{\"data\":{\"id\":1,", 0);
    site.redis.tell("FLUSHALL");
    gate.wait();

    site.database.run(&format!(
        "delete from t where id in (1, {ROWS}); update t set v = 1 where id in (2, 3, {})",
        ROWS - 1
    ));
    service.logs("changes to");
    wait_until("the changes are written", || site.redis.size() == 3);
    // As an application does after its own write.
    site.redis.tell(&format!("DEL t:2 t:{}", ROWS - 1));
    gate.open(Then::PassItOn);

    service.logs("full scan because Redis was flushed");
    wait_until("nothing is behind", || service.behind("") == 0.0);
    assert!(site.is_equal(CACHE));
    assert_eq!(service.count("full scan because"), 1);
}
