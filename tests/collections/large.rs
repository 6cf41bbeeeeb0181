//! Keys that are too large for one command.

use std::sync::atomic::{AtomicBool, Ordering};

use rustix::process::Signal;

use crate::support::*;

const TYPES: [&str; 4] = [
    "--as hash --field id --value n",
    "--as list --value id",
    "--as set --value id",
    "--as zset --value id --score n",
];

fn rows(ids: impl IntoIterator<Item = u32>) -> String {
    let rows = ids.into_iter().map(|id| format!("{id},{id}\n"));
    format!("id,n\n{}", rows.collect::<String>())
}

fn size(redis: &Redis) -> u32 {
    let script = "return redis.call(({hash='HLEN',list='LLEN',set='SCARD',zset='ZCARD',none='EXISTS'})\
                  [redis.call('TYPE',KEYS[1]).ok],KEYS[1])";
    redis.ask(&format!("EVAL \"{script}\" 1 big"))
}

#[test]
fn a_reader_sees_the_old_key_or_the_new_one() {
    for flags in TYPES {
        let (redis, cli) = setup();
        cli.write("a.csv", rows(0..20_000))
            .write("b.csv", rows(50_000..75_000));
        cli.run(&format!("preheat a.csv --key big {flags}")).ok();
        let is_done = AtomicBool::new(false);
        std::thread::scope(|scope| {
            let reader = scope.spawn(|| {
                let mut sizes = std::collections::BTreeSet::new();
                while !is_done.load(Ordering::Relaxed) {
                    sizes.insert(size(&redis));
                    std::thread::sleep(std::time::Duration::from_millis(2));
                }
                sizes
            });
            let ran = ["preheat b.csv", "refresh big --from a.csv", "sync b.csv"]
                .map(|command| cli.run(&format!("{command} --key big {flags} --ttl never")));
            is_done.store(true, Ordering::Relaxed);
            assert_eq!(Vec::from_iter(reader.join().unwrap()), [20_000, 25_000]);
            ran.map(Ran::ok)
        });
        assert_eq!(
            (size(&redis), redis.size(), redis.pttl("big")),
            (25_000, 1, -1)
        );
        cli.run(&format!("verify b.csv --key big {flags} --compare-data"))
            .ok();
        let key_type = flags.split(' ').nth(1).unwrap();
        cli.run(&format!("delete big --as {key_type} --backup b"))
            .ok();
        assert_eq!(redis.size(), 0);
        cli.run("restore b").ok();
        cli.run(&format!("verify b.csv --key big {flags} --compare-data"))
            .ok();
        assert_eq!(redis.command_stat("dump", "calls"), 0.0);
    }
}

#[test]
fn one_changed_row_writes_only_the_difference() {
    for flags in TYPES {
        let (redis, cli) = setup();
        let mut ids: Vec<u32> = (0..5000).collect();
        cli.write("a.csv", rows(ids.clone()));
        cli.run(&format!("preheat a.csv --key big {flags}")).ok();
        let edits: [fn(&mut Vec<u32>); 7] = [
            |ids| ids[2500] = 9001,
            |ids| ids.insert(2000, 9002),
            |ids| ids.insert(0, 9003),
            |ids| ids.push(9004),
            |ids| _ = ids.remove(3000),
            |ids| _ = ids.remove(0),
            |ids| _ = ids.pop(),
        ];
        for edit in edits {
            edit(&mut ids);
            cli.write("a.csv", rows(ids.clone()));
            let changes = || {
                redis
                    .info("rdb_changes_since_last_save")
                    .parse::<u32>()
                    .unwrap()
            };
            let before = changes();
            cli.run(&format!("sync a.csv --key big {flags} --json"))
                .ok()
                .counts(&[("updated", 1)]);
            assert!(changes() - before < 10, "{flags}");
            cli.run(&format!("verify a.csv --key big {flags} --compare-data"))
                .ok();
        }
    }
}

#[test]
fn a_list_becomes_any_other_list() {
    let (redis, cli) = setup();
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..4 {
        let mut lists = vec![Vec::new(); 300];
        let mut csv = "k,n\n".to_owned();
        for (key, list) in lists.iter_mut().enumerate() {
            for _ in 0..rng.usize(1..if key < 290 { 8 } else { 300 }) {
                list.push(rng.u8(..3));
                csv += &format!("{key},{}\n", list[list.len() - 1]);
            }
        }
        cli.write("a.csv", csv);
        cli.run("sync a.csv --key l:{k} --as list --value n").ok();
        for (key, list) in lists.iter().enumerate() {
            let live: Vec<u32> = redis.ask(&format!("LRANGE l:{key} 0 -1"));
            assert!(live.into_iter().eq(list.iter().map(|n| u32::from(*n))));
        }
    }
}

/// Holds `command` at its first request that has `marker`.
fn held(redis: &Redis, cli: &Cli, command: &str, marker: &'static str) -> (Running, Gate) {
    let relay = Relay::start(redis.port, Default::default());
    let gate = relay.hold(marker, 0);
    let flags = "--key big --as set --value id --timeout 60s";
    let running = cli.spawn(&format!("{command} {flags} --url {}", relay.url()));
    gate.wait();
    (running, gate)
}

fn with_old_and_new() -> (Redis, Cli) {
    let (redis, cli) = setup();
    cli.write("a.csv", rows(0..4000))
        .write("b.csv", rows(5000..10_000));
    cli.run("preheat a.csv --key big --as set --value id").ok();
    (redis, cli)
}

#[test]
fn a_newer_write_stays_at_every_step() {
    for marker in ["SADD", "WATCH", "RENAME"] {
        let (redis, cli) = with_old_and_new();
        let (running, gate) = held(&redis, &cli, "refresh big --from b.csv", marker);
        redis.tell("SADD big theirs");
        gate.open(Then::PassItOn);
        running.wait().exits(4);
        assert_eq!((size(&redis), redis.size()), (4001, 1), "{marker}");
    }
}

#[test]
fn a_lost_connection_or_a_lost_copy_is_made_up_for() {
    for command in ["refresh big --from b.csv", "preheat b.csv"] {
        for (marker, is_evicted) in [("SADD", false), ("WATCH", false), ("WATCH", true)] {
            let (redis, cli) = with_old_and_new();
            let (running, gate) = held(&redis, &cli, command, marker);
            if is_evicted {
                redis.tell(&format!("DEL {}", redis.words("KEYS big:*")));
            }
            gate.open(if is_evicted {
                Then::PassItOn
            } else {
                Then::HangUp
            });
            running.wait().ok();
            assert_eq!(
                (size(&redis), redis.size()),
                (5000, 1),
                "{command}, {marker}"
            );
        }
    }
}

#[test]
fn a_killed_run_leaves_the_old_key_and_a_copy_that_expires() {
    let (redis, cli) = with_old_and_new();
    let (running, gate) = held(&redis, &cli, "preheat b.csv", "RENAME");
    signal(&running.child, Signal::KILL);
    running.wait();
    gate.open(Then::HangUp);
    assert_eq!(size(&redis), 4000);
    assert!((1..=30_000).contains(&redis.pttl(&redis.words("KEYS big:*"))));
}

#[test]
fn a_cluster_renames_within_the_keys_slot() {
    let cluster = Cluster::start();
    let cli = Cli::at(&cluster.url());
    cli.write("a.csv", rows(0..4000))
        .write("b.csv", rows(5000..10_000));
    for key in ["big", "big{{tag}}", "big{{}}", "big{{"] {
        let flags = format!("--key {key} --as zset --value id --score n");
        cli.run(&format!("preheat a.csv {flags}")).ok();
        cli.run(&format!("sync b.csv {flags}")).ok();
        cli.run(&format!("verify b.csv {flags} --compare-data"))
            .ok();
    }
    assert_eq!(cluster.size(), 4);
}

#[test]
fn rows_are_grouped_wherever_they_stand_in_a_large_file() {
    let (redis, cli) = setup();
    let filler = "x".repeat(200);
    let rows = (0..60_000).map(|id| format!("{id},{},{filler}\n", id * 7 % 600));
    cli.write(
        "a.csv",
        format!("id,k,filler\n{}", rows.collect::<String>()),
    );
    cli.run("preheat a.csv --key l:{k} --as list")
        .ok()
        .prints("wrote 600 keys");
    let elements: Vec<String> = redis.ask("LRANGE l:7 0 -1");
    let expected =
        (0..100).map(|n| format!(r#"{{"id":{},"k":7,"filler":"{filler}"}}"#, 1 + 600 * n));
    assert!(elements.into_iter().eq(expected));
}
