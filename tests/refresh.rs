use rustix::process::{Pid, Signal, test_kill_process};

use crate::support::*;

/// Says that it has started, and then waits to be let go.
pub const HELD: &str = "--exec 'echo $$ >> loads; while [ ! -e go ]; do sleep 0.01; done; echo 2'";
const KEY: &str = "cache:shop:1";

fn stale() -> (Redis, Cli) {
    let (redis, cli) = setup();
    redis.set(KEY, envelope("1", PAST));
    (redis, cli)
}

pub fn loads(cli: &Cli) -> usize {
    cli.read("loads").lines().count()
}

fn held(cli: &Cli, flags: &str) -> Running {
    let running = cli.spawn(&format!("refresh {KEY} {HELD} --json {flags}"));
    wait_until("the load has begun", || loads(cli) == 1);
    running
}

#[test]
fn one_key_shows_its_lock_and_what_changed() {
    let (redis, cli) = setup();
    redis.set(KEY, envelope(&shop(1).replace("19.90", "25"), now() + HOUR));
    cli.write("a.csv", shops(2));
    cli.run("refresh cache:shop:1 $K --from a.csv")
        .ok()
        .prints("lock:shop:1")
        .prints("price: 25 -> 19.90")
        .says("saved");
    cli.run("refresh cache:shop:2 $K --from a.csv --json")
        .ok()
        .counts(&[("refreshed", 1)]);
    assert_eq!(
        (
            data(&redis, KEY),
            data(&redis, "cache:shop:2"),
            redis.size()
        ),
        (shop(1), shop(2), 2)
    );
    cli.run("refresh other:1 $K --from a.csv --on-gone null")
        .exits(1)
        .prints("does not fit");
    cli.run("refresh cache:shop:1").exits(2).says("no source");
    cli.run("refresh 'user:*' --exec true")
        .exits(1)
        .prints("no keys match");
}

#[test]
fn thirty_processes_cause_one_load() {
    let (redis, cli) = stale();
    let all: Vec<Running> = (0..30)
        .map(|_| cli.spawn(&format!("refresh {KEY} --stale --wait 60s {HELD}")))
        .collect();
    wait_until("they are all at the lock", || {
        redis.info("connected_clients").parse::<u32>().unwrap() > 30
    });
    cli.write("go", "");
    let outputs: Vec<String> = all
        .into_iter()
        .map(|running| running.wait().ok().stdout)
        .collect();
    assert_eq!(
        outputs
            .iter()
            .filter(|text| text.contains("refreshed"))
            .count(),
        1
    );
    assert_eq!(
        (loads(&cli), data(&redis, KEY), redis.size()),
        (1, "2".to_owned(), 1)
    );
}

#[test]
fn a_long_load_keeps_its_lock() {
    let (redis, cli) = stale();
    let running = held(&cli, "--lock-ttl 1500ms");
    let (token, started) = (redis.get("lock:shop:1").unwrap(), now());
    wait_until("three leases have passed", || {
        assert_eq!(redis.get("lock:shop:1").as_ref(), Some(&token));
        assert!((0..=1500).contains(&redis.pttl("lock:shop:1")));
        now() > started + 4500
    });
    cli.write("go", "");
    running.wait().ok().counts(&[("refreshed", 1)]);
}

#[test]
fn a_change_during_the_load_is_left_as_it_was_made() {
    for change in ["SET cache:shop:1 theirs", "DEL cache:shop:1"] {
        let (redis, cli) = stale();
        let running = held(&cli, "");
        redis.tell(change);
        let theirs = redis.get(KEY);
        cli.write("go", "");
        running.wait().exits(4).counts(&[("superseded", 1)]);
        assert_eq!((redis.get(KEY), redis.get("lock:shop:1")), (theirs, None));
    }
}

#[test]
fn among_many_keys_just_those_that_others_touched_are_named() {
    const REWRITTEN: [u32; 4] = [1, 100, 101, 437];
    let (redis, direct) = setup();
    direct.write("a.csv", shops(3000));
    direct.run("preheat a.csv $K --expire-at 2020-01-01").ok();
    let relay = Relay::start(redis.port, Default::default());
    let mut other = redis.connect();
    relay.before("KEEPTTL", move || {
        let mut commands = redis::pipe();
        for id in REWRITTEN {
            commands.set(format!("cache:shop:{id}"), envelope("0", PAST));
        }
        commands.del("lock:shop:250").exec(&mut other).unwrap();
        Then::PassItOn
    });
    let cli = Cli::at(&relay.url());
    let keys: Vec<String> = (1..=3000).map(|id| format!("cache:shop:{id}")).collect();
    cli.write("a.csv", shops(3000))
        .write("keys", keys.join("\n"));
    let report = cli
        .run("refresh --keys-from keys $K --from a.csv --concurrency 1 --json")
        .exits(4)
        .counts(&[("refreshed", 2996), ("superseded", 4), ("lock_lost", 1)])
        .json();
    for record in report["keys"].as_array().unwrap() {
        let key = record["key"].as_str().unwrap();
        let id: u32 = key["cache:shop:".len()..].parse().unwrap();
        let is_theirs = REWRITTEN.contains(&id);
        assert_eq!(record["outcome"] == "superseded", is_theirs, "{key}");
        assert_eq!(record["lock_lost"], id == 250, "{key}");
        if is_theirs {
            assert_eq!(data(&redis, key), "0");
        }
    }
    assert_eq!(redis.size(), 3000, "no lock is left");
}

#[test]
fn someone_elses_lock_is_never_released() {
    let (redis, cli) = stale();
    let running = held(&cli, "");
    redis.tell("SET lock:shop:1 theirs EX 600");
    cli.write("go", "");
    running
        .wait()
        .ok()
        .counts(&[("refreshed", 1), ("lock_lost", 1)]);
    cli.run("refresh cache:shop:1 --exec 'echo 3' --wait 100ms")
        .exits(4)
        .prints("lock:shop:1 is held");
    assert_eq!(
        (data(&redis, KEY), redis.get("lock:shop:1")),
        ("2".to_owned(), Some("theirs".to_owned()))
    );
    cli.run("refresh cache:shop:1 $K --exec 'echo 3' --lock 'mutex:{id}'")
        .ok()
        .prints("mutex:1");
    cli.run("refresh cache:shop:1 $K --exec 'echo 3' --lock 'cache:shop:{id}'")
        .exits(2)
        .says("same name");
}

#[test]
fn redis_ttls_are_kept_set_or_dropped_as_the_value_needs() {
    let (redis, cli) = stale();
    redis.tell("EXPIRE cache:shop:1 600");
    cli.run("refresh cache:shop:1 --exec 'echo 2'")
        .ok()
        .says("Redis will delete it");
    assert!((1..=600_000).contains(&redis.pttl(KEY)));
    cli.run("refresh cache:shop:1 --exec 'echo 2' --hard-ttl 2h")
        .ok();
    assert!(redis.pttl(KEY) > HOUR);
    redis.tell("SET cache:shop:1 '' EX 600");
    cli.run("refresh cache:shop:1 --exec 'echo 3'").ok();
    assert_eq!((data(&redis, KEY), redis.pttl(KEY)), ("3".to_owned(), -1));
}

#[test]
fn a_failed_load_leaves_the_old_value() {
    let (redis, cli) = stale();
    let before = redis.snapshot();
    for (loader, cause) in [
        ("echo 2; echo down >&2; exit 7", "down"),
        ("true", "printed nothing"),
        ("echo {oops", "broken JSON"),
        ("yes", "printed more than"),
    ] {
        cli.run(&format!("refresh {KEY} --exec '{loader}' --json"))
            .exits(3)
            .says(cause)
            .counts(&[("failed", 1)]);
        assert_eq!(redis.snapshot(), before);
    }
}

fn is_running(pid: &str) -> bool {
    let zombie =
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z"));
    test_kill_process(Pid::from_raw(pid.parse().unwrap()).unwrap()).is_ok() && !zombie
}

#[test]
fn a_timeout_or_a_signal_leaves_no_lock_and_no_child() {
    for (stop, flags, code) in [
        (None, "--load-timeout 2s", 3),
        (Some(Signal::INT), "", 130),
        (Some(Signal::TERM), "", 143),
    ] {
        let (redis, cli) = stale();
        let before = redis.snapshot();
        let running = cli.spawn(&format!(
            "refresh {KEY} --exec 'sleep 600 & echo $$ $! > pids; wait' --json {flags}"
        ));
        wait_until("the load has begun", || cli.read("pids").ends_with('\n'));
        // Twice, as `timeout` does.
        [stop, stop]
            .into_iter()
            .flatten()
            .for_each(|stop| signal(&running.child, stop));
        assert_eq!(running.wait().exits(code).json()["error"]["code"], code);
        assert_eq!(redis.snapshot(), before);
        cli.read("pids")
            .split_whitespace()
            .for_each(|pid| wait_until("the child is gone", || !is_running(pid)));
    }
}

#[test]
fn a_key_reaches_the_command_only_as_a_value() {
    let (redis, cli) = setup();
    let key = "cache:shop:$(touch owned);`touch owned`";
    cli.run(&format!(r#"refresh '{key}' $K --exec 'printf "[\"%s\",\"%s\"]" "$CACHECTL_KEY" "$CACHECTL_FIELD_ID"'"#)).ok();
    assert_eq!(
        data(&redis, key),
        format!(r#"["{key}","{}"]"#, &key["cache:shop:".len()..])
    );
    assert!(!cli.path("owned").exists());
}

#[test]
fn patterns_take_only_what_is_due() {
    let (redis, cli) = stale();
    redis.set("cache:shop:2", envelope("1", now() + 60_000));
    redis.set("cache:shop:3", envelope("1", now() + HOUR));
    redis.set("cache:shop:4", r#"{"id":4}"#);
    redis.set("cache:shop:3:mutex", "1");
    let refresh = |flags: &str| {
        cli.run(&format!(
            "refresh 'cache:shop:*' --exec 'echo 2' --json {flags}"
        ))
    };
    refresh("--stale")
        .ok()
        .counts(&[("refreshed", 1), ("skipped", 3)]);
    refresh("--within 5m")
        .ok()
        .counts(&[("refreshed", 1), ("skipped", 3)]);
    assert_eq!(
        [data(&redis, "cache:shop:2"), data(&redis, "cache:shop:3")],
        ["2", "1"]
    );
    refresh("")
        .exits(1)
        .counts(&[("refreshed", 3), ("refused", 1)]);
    refresh("--allow layout").ok().counts(&[("refreshed", 4)]);
    assert_eq!(redis.get("cache:shop:3:mutex").unwrap(), "1");
}

#[test]
fn concurrency_bounds_the_loads() {
    let (_redis, cli) = setup();
    cli.write("a.csv", shops(12)).run("preheat a.csv $K").ok();
    let loader = "echo + >> loads; while [ ! -e go ]; do sleep 0.01; done; echo - >> loads; echo 2";
    let running = cli.spawn(&format!(
        "refresh 'cache:*' --concurrency 3 --exec '{loader}'"
    ));
    wait_until("three are loading", || loads(&cli) == 3);
    cli.write("go", "");
    running.wait().ok().prints("12 refreshed");
    let at_once = cli
        .read("loads")
        .lines()
        .scan(0, |now, line| {
            *now += if line == "+" { 1 } else { -1 };
            Some(*now)
        })
        .max();
    assert_eq!(at_once, Some(3));
}

#[test]
fn on_gone_decides_what_becomes_of_a_deleted_row() {
    let (redis, cli) = stale();
    cli.run("refresh cache:shop:1 --exec 'echo null' --json")
        .exits(1)
        .counts(&[("gone", 1)]);
    cli.run("refresh 'cache:*' --exec 'echo null' --on-gone delete")
        .exits(2)
        .says("--yes");
    assert_eq!(data(&redis, KEY), "1");
    cli.run("refresh cache:shop:1 --exec 'echo null' --on-gone null --null-marker NONE")
        .ok();
    assert_eq!(redis.get(KEY).unwrap(), "NONE");
    assert!((1..=120_000).contains(&redis.pttl(KEY)));
    cli.run("refresh 'cache:*' --exec 'echo null' --on-gone delete --null-marker NONE --yes")
        .ok();
    assert_eq!(redis.size(), 0);
}

#[test]
fn a_redisson_lock_is_a_hash_that_is_renewed_and_announced() {
    let (redis, cli) = stale();
    let mut connection = redis.connect();
    let mut listener = connection.as_pubsub();
    listener
        .subscribe("redisson_lock__channel:{lock:shop:1}")
        .unwrap();
    listener.set_read_timeout(Some(PATIENCE)).unwrap();
    let running = held(&cli, "--lock-kind redisson --lock-ttl 3s");
    let fields: Vec<String> = redis.ask("HGETALL lock:shop:1");
    assert!(
        fields[0].rsplit_once(':').unwrap().1.parse::<u32>().is_ok() && fields[1..] == ["1"],
        "{fields:?}"
    );
    wait_until("the lease is renewed", || {
        redis.command_stat("pexpire", "calls") >= 2.0
    });
    cli.run("inspect cache:shop:1").ok().prints(&fields[0]);
    cli.write("go", "");
    running.wait().ok().counts(&[("refreshed", 1)]);
    assert_eq!(
        listener
            .get_message()
            .unwrap()
            .get_payload::<String>()
            .unwrap(),
        "0"
    );

    redis.tell("HSET lock:shop:1 client:1 1");
    for kind in ["redisson", "string"] {
        cli.run(&format!(
            "refresh {KEY} --exec 'echo 3' --wait 0 --lock-kind {kind}"
        ))
        .exits(4);
    }
}

#[test]
fn two_copies_keep_keys_warm_with_one_load_each() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(20))
        .run("preheat a.csv $K --ttl 1m")
        .ok();
    let command = "refresh 'cache:*' --every 50ms --within 2m --exec 'echo >> loads; echo 2'";
    let copies = [
        cli.spawn(&format!("{command} --format jsonl")),
        cli.spawn(&format!("{command} --json")),
    ];
    wait_until("some rounds are done", || {
        copies
            .iter()
            .all(|copy| copy.stdout().matches("round\":").count() >= 3)
    });
    cli.run("expire cache:shop:1").ok();
    wait_until("it is warm again", || parts(&redis, KEY).1 > now());
    let [lines, document] =
        copies.map(|copy| (signal(&copy.child, Signal::TERM), copy.wait().ok()).1);
    assert_eq!(
        (
            &lines.lines()[1]["summary"]["total"],
            &document.json()["rounds"][1]["round"]
        ),
        (&20.into(), &2.into())
    );
    assert_eq!((loads(&cli), redis.size()), (21, 20));
    cli.run("refresh 'cache:*' $K --every 1s --from a.csv")
        .exits(2)
        .says("--allow snapshot");
}

#[test]
fn keeping_warm_backs_off_and_recovers() {
    let (mut redis, cli) = stale();
    let running = cli.spawn(
        "refresh cache:shop:1 --every 20ms --stale --exec 'cat origin' --timeout 1s --format jsonl",
    );
    let tries = || running.stdout().matches("retries").count();
    wait_until("the origin has failed a few times", || tries() >= 2);
    redis.daemon.kill();
    wait_until("Redis is missed", || {
        running.stdout().contains("cannot connect")
    });
    cli.write("origin", "2");
    redis.restart();
    wait_until("it has recovered", || {
        redis.get(KEY).is_some() && running.stdout().contains(r#""error":null"#)
    });
    signal(&running.child, Signal::INT);
    let rounds = running.wait().ok().lines();
    let tries = rounds.iter().filter(|round| round["kind"] == "retries");
    let pauses = tries.map(|round| round["next_in_ms"].as_u64().unwrap().div_ceil(2000) * 2);
    assert_eq!(pauses.take(2).collect::<Vec<_>>(), [2, 4]);
}
