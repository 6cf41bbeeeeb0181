//! `--watch`: a key that someone else deletes or rewrites is looked at.

use super::{Service, Site};
use crate::support::*;

const CACHE: &str = "--key t:{id} --query 'select id, v from t'";

fn site(rows: u32) -> Site {
    let site = Site::new(Database::sqlite());
    site.database.add_table("t", rows);
    site
}

fn row(id: u32) -> String {
    format!(r#"{{"id":{id},"v":0}}"#)
}

fn wrong(id: u32) -> String {
    envelope(&format!(r#"{{"id":{id},"v":9}}"#), now() + HOUR)
}

#[track_caller]
fn becomes_right(redis: &Redis, id: u32) {
    wait_until(&format!("t:{id} is right"), || {
        let value = redis.get(&format!("t:{id}"));
        value.is_some_and(|value| value.contains(&row(id)))
    });
}

/// Whatever the services were going to do about earlier writes has been done.
fn come_to_rest(site: &Site, services: &[Service], spare: u32) {
    for _ in 0..2 {
        site.redis.set(format!("t:{spare}"), "");
        wait_until("the marker is replaced", || {
            site.redis
                .get(&format!("t:{spare}"))
                .is_some_and(|value| !value.is_empty())
        });
        wait_until("nothing waits", || {
            services.iter().all(|one| one.behind("") == 0.0)
        });
    }
}

#[test]
fn a_deleted_marked_or_rewritten_key_is_mended_with_no_pass() {
    let site = site(200);
    let service = Service::start(
        &site.cli,
        &format!("--watch --on-gone delete --yes {CACHE}"),
    );
    site.redis.tell("CONFIG RESETSTAT");
    site.redis.tell("DEL t:1");
    site.redis.set("t:2", "");
    site.redis.set("t:3", wrong(3));
    site.redis.set("t:999", wrong(999));
    site.redis.set("t:other:1", wrong(1));
    site.redis.tell("HSET t:index a 1");
    (1..=3).for_each(|id| becomes_right(&site.redis, id));
    wait_until("the key with no row is gone", || {
        site.redis.get("t:999").is_none()
    });
    wait_until("nothing waits", || service.behind("") == 0.0);
    assert!(site.redis.get("t:other:1").is_some());
    assert_eq!(site.redis.ask::<String>("TYPE t:index"), "hash");
    service.stop().never("full scan because");
}

#[test]
fn keys_with_no_row_are_removed_only_as_far_as_max_gone_allows() {
    let site = site(20);
    let service = Service::start(
        &site.cli,
        &format!("--watch --on-gone delete --max-gone 3 --yes {CACHE}"),
    );
    (101..=110).for_each(|id| site.redis.set(format!("t:{id}"), wrong(id)));
    service.logs("--max-gone allows");
    wait_until("three are removed", || {
        site.redis.ask::<Vec<String>>("KEYS t:*").len() == 27
    });
}

#[test]
fn two_copies_come_to_rest() {
    let site = site(50);
    let services = [0, 1].map(|_| Service::start(&site.cli, &format!("--watch {CACHE}")));
    site.redis.fill("t:", 40, wrong);
    (1..=40).for_each(|id| becomes_right(&site.redis, id));
    come_to_rest(&site, &services, 50);
    let before = site.redis.values("t:", 40);
    come_to_rest(&site, &services, 50);
    assert_eq!(site.redis.values("t:", 40), before);
    let updated = |service: &Service| metric(service.port, "outcome=\"updated");
    assert_eq!(services.iter().map(updated).sum::<f64>(), 40.0);
}

#[test]
fn two_copies_that_disagree_give_up() {
    let site = site(2);
    let copy = |v: u32| {
        let query = format!("select id, iif(id = 1, {v}, 0) as v from t");
        Service::start(
            &site.cli,
            &format!("--watch --key t:{{id}} --query '{query}'"),
        )
    };
    let services = [copy(1), copy(2)];
    wait_until("one gives up", || {
        services
            .iter()
            .any(|one| one.count("someone keeps writing other values") > 0)
    });
    come_to_rest(&site, &services, 2);
    let before = site.redis.get("t:1");
    come_to_rest(&site, &services, 2);
    assert_eq!(site.redis.get("t:1"), before);
}

#[test]
fn evicted_keys_are_not_written_again() {
    let site = site(5000);
    let service = Service::start(&site.cli, &format!("--watch {CACHE}"));
    let used: u64 = site.redis.info("used_memory").parse().unwrap();
    site.redis
        .tell("CONFIG SET maxmemory-policy allkeys-random");
    site.redis
        .tell(&format!("CONFIG SET maxmemory {}", used - 200_000));
    service.logs("Redis is evicting keys");
    site.redis.tell("CONFIG SET maxmemory 0");
    // Its notice comes after those of the evictions.
    site.redis.set("t:1", wrong(1));
    becomes_right(&site.redis, 1);
    wait_until("nothing waits", || service.behind("") == 0.0);
    assert!(site.redis.size() < 4500);
}

#[test]
fn a_lost_connection_leads_to_a_pass() {
    let site = site(2);
    let service = Service::start(&site.cli, &format!("--watch {CACHE}"));
    site.redis.tell("CLIENT KILL TYPE pubsub");
    site.redis.tell("DEL t:1");
    service.logs("full scan because writes by others to Redis may have been missed");
    becomes_right(&site.redis, 1);
    site.redis.tell("DEL t:2");
    becomes_right(&site.redis, 2);
}

#[test]
fn every_primary_of_a_cluster_is_watched() {
    let (site, cluster) = (site(30), Cluster::start());
    let service = Service::start(
        &site.cli,
        &format!("--watch --url {} {CACHE}", cluster.url()),
    );
    for node in &cluster.0 {
        let keys: Vec<String> = node.ask("KEYS t:*");
        node.tell(&format!("DEL {}", keys[0]));
        wait_until(&keys[0], || node.get(&keys[0]).is_some());
    }
    service.stop().never("full scan because");
}

#[test]
fn sentinels_new_primary_is_watched() {
    let (site, group) = (site(2), Watched::start());
    let service = Service::start(&site.cli, &format!("--watch --url {} {CACHE}", group.url()));
    group.primary.tell("DEL t:1");
    becomes_right(&group.primary, 1);
    group.fail_over();
    service.logs("full scan because");
    wait_until("it listens there", || {
        group
            .replica
            .ask::<String>("CLIENT LIST TYPE pubsub")
            .contains("flags=Pt")
    });
    wait_until("nothing waits", || service.behind("") == 0.0);
    group.replica.tell("DEL t:2");
    becomes_right(&group.replica, 2);
}

#[test]
fn a_server_without_tracking_is_refused_and_init_knows() {
    let site = site(30);
    site.cli.run(&format!("preheat {CACHE}")).ok();
    site.cli.run("init --output -").ok().prints("watch = true");
    site.redis
        .tell("ACL SETUSER plain on >pw ~* &* +@all -client|tracking");
    let url = format!("redis://plain:pw@127.0.0.1:{}", site.redis.port);
    site.cli
        .run(&format!("init --output - --url {url}"))
        .ok()
        .never("watch");

    site.cli.write(
        "watched.toml",
        format!("watch = true\n{}", caches_of(&["t"])),
    );
    let doctor = |flags: &str| {
        site.cli
            .run(&format!("doctor --config watched.toml {flags}"))
    };
    doctor("").ok().prints("client tracking is allowed");
    doctor(&format!("--url {url}"))
        .exits(1)
        .prints("--watch needs client tracking");

    let proxy = Twemproxy::start();
    for (url, cause) in [(url, "NOPERM"), (proxy.url(), "it is a proxy")] {
        let ran = site.cli.run(&format!("sync --watch --url {url} {CACHE}"));
        ran.exits(2).says(cause).says("--watch=false");
    }
}
