//! `expire`, `promote` and `sweep`.

use crate::refresh::{HELD, loads};
use crate::support::*;

#[test]
fn expire_marks_stale_or_moves_the_expiry() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(200))
        .run("preheat a.csv $K --ttl 3h")
        .ok();
    let expiries = || {
        (1..=200)
            .map(|id| parts(&redis, &format!("cache:shop:{id}")).1)
            .collect::<Vec<_>>()
    };
    let before = expiries();
    assert_eq!(
        cli.run("expire 'cache:*' --json")
            .ok()
            .counts(&[("planned", 200)])
            .json()["preview"],
        true
    );
    assert_eq!(expiries(), before);

    let started = now();
    cli.run("expire cache:shop:1 cache:shop:999 --json")
        .exits(1)
        .counts(&[("expired", 1), ("missing", 1)]);
    assert!((started - 2000..now()).contains(&expiries()[0]));
    cli.run("expire 'cache:*' --in 2h --extend-only --yes --json")
        .ok()
        .counts(&[("moved", 1), ("skipped", 199)]);
    cli.run("expire 'cache:*' --at '2030-01-01 19:04:05' --jitter 10m --yes")
        .ok();
    let added: Vec<i64> = expiries().iter().map(|at| at - 1_893_524_645_000).collect();
    assert!(
        added.iter().all(|ms| (0..=600_000).contains(ms))
            && added.iter().max().unwrap() - added.iter().min().unwrap() > 400_000
    );
    assert_eq!(
        (data(&redis, "cache:shop:1"), redis.pttl("cache:shop:1")),
        (shop(1), -1)
    );
    cli.run("expire cache:shop:1 --in 2h --hard-ttl 1h")
        .exits(2)
        .says("does not outlast");
    cli.run("expire cache:shop:1 60").exits(2).says("--in 60s");
    cli.run("expire cache:shop:1 --dry-run --json")
        .ok()
        .counts(&[("planned", 1)]);
    cli.run("expire cache:shop:1 --in 1h --jitter 0.1")
        .exits(2)
        .says("10%");
    cli.run("expire cache:shop:1 --jitter 1m")
        .exits(2)
        .says("--in");
}

#[test]
fn promote_wraps_objects_and_removes_their_ttl() {
    let (redis, cli) = setup();
    redis.tell(&format!("SET cache:1 '{}' EX 600", shop(1)));
    redis.set("cache:2", "[1]");
    redis.set("cache:3", "");
    redis.set("cache:4", envelope("1", PAST));
    cli.run("promote 'cache:*' --json")
        .ok()
        .counts(&[("planned", 1), ("skipped", 3)]);
    cli.run("promote 'cache:*' --yes --json")
        .ok()
        .counts(&[("promoted", 1), ("skipped", 3)]);
    assert_eq!(
        (data(&redis, "cache:1"), redis.pttl("cache:1")),
        (shop(1), -1)
    );
    cli.run("promote cache:2")
        .exits(1)
        .prints("not a JSON object");
    cli.run("promote 'cache:*' --hottest 1 --yes")
        .exits(2)
        .says("LFU");
}

#[test]
fn promote_hottest_goes_by_lfu_counters() {
    let redis = Redis::with("maxmemory-policy allkeys-lfu\nlfu-log-factor 0\nlfu-decay-time 0");
    let cli = Cli::at(&redis.url());
    (0..300).for_each(|id| redis.set(format!("cache:{id}"), shop(id)));
    redis.set("cache:wrapped", envelope("1", PAST));
    for (key, reads) in [
        ("cache:wrapped", 40),
        ("cache:7", 30),
        ("cache:200", 20),
        ("cache:5", 10),
    ] {
        (0..reads).for_each(|_| _ = redis.get(key));
    }
    cli.run("promote 'cache:*' --hottest 2 --json")
        .ok()
        .counts(&[("planned", 2)]);
    let promoted = cli
        .run("promote 'cache:*' --hottest 2 --yes --format jsonl")
        .ok()
        .lines();
    assert_eq!(
        promoted
            .iter()
            .map(|key| key["key"].clone())
            .collect::<Vec<_>>(),
        ["cache:7", "cache:200"]
    );
    assert_eq!(
        (data(&redis, "cache:7"), redis.get("cache:5").unwrap()),
        (shop(7), shop(5))
    );
}

#[test]
fn sweep_deletes_the_long_stale_and_spares_what_the_source_has() {
    let (redis, cli) = setup();
    for (id, expiry) in [
        (1, PAST),
        (2, PAST),
        (3, PAST),
        (4, now() - 2 * HOUR),
        (5, now() + HOUR),
    ] {
        redis.set(format!("cache:shop:{id}"), envelope("1", expiry));
    }
    redis.set("cache:user:1", envelope("1", PAST));
    cli.run("sweep 'cache:*'")
        .ok()
        .prints("4 planned")
        .prints("--yes")
        .says("no such item")
        .says("give a source");
    cli.run("sweep 'cache:*' --exec false --yes").exits(3);
    assert_eq!(redis.size(), 6);
    let exec = r#"--exec '[ $CACHECTL_FIELD_ID = 3 ] && echo null || echo 1'"#;
    cli.run(&format!("sweep $K {exec} --yes --json"))
        .ok()
        .counts(&[("deleted", 1), ("kept", 2), ("skipped", 2)]);
    cli.write("a.csv", shops(1));
    cli.run("sweep 'cache:*' $K --from a.csv --yes --json")
        .ok()
        .counts(&[("deleted", 1), ("kept", 1), ("skipped", 3)]);
    cli.run("sweep 'cache:*' --stale-for 1h --yes --json")
        .ok()
        .counts(&[("deleted", 3), ("skipped", 1)]);
    assert_eq!(redis.ask::<Vec<String>>("KEYS *"), ["cache:shop:5"]);
}

#[test]
fn a_key_rewritten_between_the_read_and_the_write_survives() {
    for (command, old) in [
        ("sweep", envelope("1", PAST)),
        ("expire", envelope("1", now() + HOUR)),
        ("promote", shop(1)),
    ] {
        let redis = Redis::start();
        let (relay, mut other) = (
            Relay::start(redis.port, Default::default()),
            redis.connect(),
        );
        redis.set("cache:a", old);
        relay.before("EVAL", move || {
            redis::cmd("SET")
                .arg(&["cache:a", "theirs"])
                .exec(&mut other)
                .unwrap();
            Then::PassItOn
        });
        Cli::at(&relay.url())
            .run(&format!("{command} 'cache:*' --yes --json"))
            .exits(4)
            .counts(&[("superseded", 1)]);
        assert_eq!(redis.get("cache:a").unwrap(), "theirs");
    }
}

#[test]
fn a_coupon_and_a_lock_come_through_untouched() {
    let (redis, cli) = setup();
    for (id, expiry) in [(1, PAST), (2, now() + HOUR)] {
        redis.set(
            format!("cache:shop:{id}"),
            format!(r#"{{"id":7,"value":20,"expireTime":{expiry}}}"#),
        );
    }
    redis.set("cache:shop:1:mutex", "1");
    let before = redis.snapshot();
    for command in ["sweep", "expire", "promote"] {
        cli.run(&format!("{command} 'cache:*' --yes --json"))
            .ok()
            .counts(&[("skipped", 2)]);
        cli.run(&format!(
            "{command} cache:shop:1 cache:shop:2 cache:shop:1:mutex --json"
        ))
        .exits(1)
        .counts(&[("refused", 3)]);
    }
    assert_eq!(redis.snapshot(), before);
}

#[test]
fn expiring_a_stale_key_defeats_a_refresh_that_is_loading() {
    let (redis, cli) = setup();
    redis.set("cache:a", envelope("1", PAST));
    let refresh = cli.spawn(&format!("refresh cache:a {HELD}"));
    wait_until("the load has begun", || loads(&cli) == 1);
    cli.run("expire cache:a").ok();
    cli.write("go", "");
    refresh.wait().exits(4);
    assert!(parts(&redis, "cache:a").1 < PAST);
}
