//! Servers that stall, restart or change places in mid-run.

use rustix::process::Signal;

use crate::refresh::{HELD, loads};
use crate::support::*;

const ROWS: u64 = 6000;

/// A preheat that is under way and has a few seconds to go.
fn loading(cli: &Cli, flags: &str, written: impl Fn() -> u64) -> Running {
    let running = cli.write("a.csv", shops(ROWS as u32)).spawn(&format!(
        "preheat a.csv $K --rate 2000 --jitter 5m --json {flags}"
    ));
    wait_until("it is under way", || written() > 200);
    running
}

fn complete(cli: &Cli) {
    cli.run("verify a.csv $K --compare-data --json")
        .ok()
        .counts(&[("ok", ROWS)]);
}

#[test]
fn killed_connections_cost_no_keys() {
    let (redis, cli) = setup();
    let running = loading(&cli, "", || redis.size());
    redis.set("cache:shop:1", envelope(&shop(1), 1_893_524_645_678));
    for more in [1000, 2000, 3000] {
        redis.tell("CLIENT KILL TYPE normal");
        wait_until("it goes on", || redis.size() > more);
    }
    assert_eq!(running.wait().ok().json()["written"], ROWS);
    assert_eq!(parts(&redis, "cache:shop:1").1, 1_893_524_645_678);
    complete(&cli);
}

#[test]
fn keys_lost_in_a_restart_are_written_again() {
    let (mut redis, cli) = setup();
    let running = loading(&cli, "--retry-for 60s", || redis.size());
    redis.restart();
    assert_eq!(running.wait().ok().says("lost key").json()["lost"], 0);
    complete(&cli);
}

#[test]
fn older_values_that_a_restart_brings_back_are_a_failure() {
    let (mut redis, cli) = setup();
    redis.set("cache:shop:1", envelope(&shop(99), PAST));
    redis.tell("SAVE");
    redis.set("cache:shop:1", envelope(&shop(98), PAST));
    let running = loading(&cli, "--retry-for 60s", || redis.size());
    redis.restart();
    assert_eq!(
        running.wait().exits(3).says("cache:shop:1").json()["lost"],
        1
    );
    cli.run("preheat a.csv $K").ok();
    complete(&cli);
}

#[test]
fn a_server_that_stays_away_gives_a_true_count() {
    let mut redis = Redis::with("appendonly yes\nappendfsync always");
    let cli = Cli::at(&redis.url());
    let running = loading(&cli, "--retry-for 300ms", || redis.size());
    redis.daemon.kill();
    let written = running.wait().exits(3).says(&redis.port.to_string()).json()["written"]
        .as_u64()
        .unwrap();
    redis.restart();
    // One batch may have been written without its reply getting out.
    assert!(
        (written..=written + 100).contains(&redis.size()) && written < ROWS,
        "{written}"
    );
    cli.run("preheat a.csv $K").ok();
    complete(&cli);
}

#[test]
fn a_sentinel_failover_is_followed() {
    for crash in [false, true] {
        let mut watched = Watched::start();
        let cli = Cli::at(&watched.url());
        let running = loading(&cli, "--retry-for 60s", || watched.replica.size());
        if crash {
            watched.primary.daemon.kill()
        } else {
            watched.sentinel.tell("SENTINEL FAILOVER main")
        }
        running.wait().ok();
        assert_eq!(
            (watched.replica.info("role"), watched.replica.size()),
            ("master".to_owned(), ROWS)
        );
        complete(&cli);
    }
}

#[test]
fn a_cluster_failover_is_followed() {
    let mut cluster = Cluster::start();
    cluster.add_replica_of(0);
    let cli = Cli::at(&cluster.url());
    let running = loading(&cli, "--retry-for 60s", || cluster.0[3].size());
    cluster.0[0].daemon.kill();
    running.wait().ok();
    complete(&cli.with("CACHECTL_URL", &cluster.0[1].url()));
}

#[test]
fn a_migrating_slot_is_followed() {
    let cluster = Cluster::start();
    let (cli, key) = (Cli::at(&cluster.url()), "--key {{b}}:{id}");
    let [from, to, third] = [&cluster.0[0], &cluster.0[1], &cluster.0[2]];
    let slot: u16 = from.ask("CLUSTER KEYSLOT b");
    let running = cli
        .write("a.csv", shops(ROWS as u32))
        .spawn(&format!("preheat a.csv {key} --rate 1500"));
    wait_until("it is under way", || from.size() > 200);
    to.tell(&format!(
        "CLUSTER SETSLOT {slot} IMPORTING {}",
        cluster.id(0)
    ));
    from.tell(&format!(
        "CLUSTER SETSLOT {slot} MIGRATING {}",
        cluster.id(1)
    ));
    wait_until("ASK has been followed", || to.size() > 200);
    cli.run("inspect {b}:1 --json").ok().counts(&[("fresh", 1)]);
    while let keys @ [_, ..] =
        &from.ask::<Vec<String>>(&format!("CLUSTER GETKEYSINSLOT {slot} 500"))[..]
    {
        from.tell(&format!(
            "MIGRATE 127.0.0.1 {} '' 0 10000 KEYS {}",
            to.port,
            keys.join(" ")
        ));
    }
    [to, from, third]
        .iter()
        .for_each(|node| node.tell(&format!("CLUSTER SETSLOT {slot} NODE {}", cluster.id(1))));
    running.wait().ok();
    assert_eq!(to.size(), ROWS);
    cli.run(&format!("verify a.csv {key} --compare-data")).ok();
}

#[test]
fn a_cluster_gets_msets_and_sets_where_it_refuses_them() {
    let cluster = Cluster::start();
    let cli = Cli::at(&cluster.url());
    cli.write("a.csv", shops(ROWS as u32));
    let preheat = |key: &str| {
        let report = cli.run(&format!("preheat a.csv --key {key} --json")).ok();
        assert_eq!(report.json()["written"], ROWS);
        cli.run(&format!("verify a.csv --key {key} --compare-data"))
            .ok();
    };
    let calls = |command: &str| -> f64 {
        let nodes = cluster.0.iter();
        nodes.map(|node| node.command_stat(command, "calls")).sum()
    };
    preheat("a:{id}");
    assert_eq!(calls("set"), 0.0);
    assert!(calls("mset") < ROWS as f64);

    // The slot stays half moved.
    let slot: u16 = cluster.0[0].ask("CLUSTER KEYSLOT b");
    let [from, to] = [0, 1].map(|index| cluster.id(index));
    cluster.0[1].tell(&format!("CLUSTER SETSLOT {slot} IMPORTING {from}"));
    cluster.0[0].tell(&format!("CLUSTER SETSLOT {slot} MIGRATING {to}"));
    preheat("{{b}}:{id}");
    assert_eq!(calls("set"), ROWS as f64);

    for node in &cluster.0 {
        node.tell("ACL SETUSER default -mset");
    }
    preheat("c:{id}");
    assert_eq!(cluster.size(), 3 * ROWS);
}

#[test]
fn a_write_whose_reply_is_lost_counts_once() {
    // The lock, the compare-and-set, and a deletion.
    for (text, command, outcome) in [
        (
            "'NX'",
            "refresh cache:a --exec 'echo 2' --wait 0",
            "refreshed",
        ),
        ("KEEPTTL", "refresh cache:a --exec 'echo 2'", "refreshed"),
        ("KEEPTTL", "sweep cache:a", "deleted"),
        ("DEL", "delete cache:a", "deleted"),
    ] {
        let redis = Redis::start();
        let relay = Relay::start(redis.port, Default::default());
        redis.set("cache:a", envelope("1", PAST));
        relay.before(text, || Then::LoseTheReply);
        Cli::at(&relay.url())
            .run(&format!("{command} --json"))
            .ok()
            .counts(&[(outcome, 1)]);
        assert!(relay.has_fired());
        assert_eq!(redis.size(), u64::from(outcome == "refreshed"));
    }
}

#[test]
fn a_scan_that_is_cut_off_still_counts_each_key_once() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(20_000))
        .run("preheat a.csv $K")
        .ok();
    let relay = Relay::start(redis.port, Default::default());
    relay.before("cache:shop:12345\r\n", || Then::LoseTheReply);
    Cli::at(&relay.url())
        .run("inspect --summary --json")
        .ok()
        .counts(&[("fresh", 20_000)]);
    assert!(relay.has_fired());
}

pub const EVERY_COMMAND: [&str; 12] = [
    "preheat a.csv $K",
    "verify a.csv $K",
    "inspect",
    "refresh a --exec 'echo 1'",
    "get a",
    "put a 1",
    "delete a",
    "expire a",
    "promote a",
    "sweep a",
    "unlock a",
    "doctor",
];

#[test]
fn a_paused_server_ends_every_command() {
    let (redis, cli) = setup();
    let running = loading(&cli, "--timeout 1s", || redis.size());
    signal(&redis.daemon.0, Signal::STOP);
    for command in EVERY_COMMAND.into_iter().chain(["simulate --live"]) {
        cli.run(&format!("{command} --timeout 100ms"))
            .exits(3)
            .says(&format!("127.0.0.1:{} timed out", redis.port));
    }
    assert!(running.wait().exits(3).says("timed out").json()["written"].as_u64() < Some(ROWS));
}

#[test]
fn a_dead_shard_does_not_keep_locks_on_the_others() {
    let mut cluster = Cluster::start();
    cluster
        .0
        .iter()
        .for_each(|node| node.tell("CONFIG SET cluster-require-full-coverage no"));
    let cli = Cli::at(&cluster.url());
    // `b` is on the first node and `a` on the third.
    let running = cli.spawn(&format!(
        "refresh {{a}} {{b}} {HELD} --lock-ttl 10m --retry-for 200ms"
    ));
    wait_until("both are loading", || loads(&cli) == 2);
    cluster.0[2].daemon.kill();
    cli.write("go", "");
    running.wait().exits(3);
    assert_eq!(cluster.0[0].ask::<Vec<String>>("KEYS *"), ["{b}"]);
}

/// The connection is lost before the server gets the write, and the last key holds its new bytes.
#[test]
fn a_key_that_was_equal_already_is_no_proof_that_a_write_ran() {
    for (flags, text) in [("", "MSET"), ("--keep-newer", SWAP)] {
        let redis = Redis::start();
        let relay = Relay::start(redis.port, Default::default());
        let cli = Cli::at(&relay.url());
        redis.set("cache:shop:20", shop(20));
        redis.tell("EXPIRE cache:shop:20 600");
        relay.before(text, || Then::HangUp);
        let command = format!("preheat a.csv $K --envelope none --ttl never --json {flags}");
        assert_eq!(
            cli.write("a.csv", shops(20)).run(&command).ok().json()["written"],
            20
        );
        assert!(relay.has_fired());
        assert_eq!((redis.size(), redis.pttl("cache:shop:20")), (20, -1));
    }
}

#[test]
fn keys_that_were_skipped_before_a_rollback_are_not_taken_for_done() {
    let mut redis = Redis::start();
    redis.fill("cache:shop:", 40, shop);
    redis.tell("SAVE");
    redis.fill("cache:shop:", 20, |id| envelope(&shop(id), now() + HOUR));
    let relay = Relay::start(redis.port, Default::default());
    let gate = relay.hold(SWAP, 0);
    let cli = Cli::at(&relay.url());
    let running = cli.spawn("promote 'cache:shop:*' --yes --timeout 60s");
    gate.wait();
    redis.restart();
    gate.open(Then::HangUp);
    running
        .wait()
        .exits(3)
        .says("keys that needed no change may need one now");
}
