//! `refresh --every`, whose loop `sync --every` shares.

use rustix::process::Signal;
use serde_json::Value;

use crate::support::*;

/// The rounds that a service under `--format jsonl` has logged so far.
pub fn rounds(running: &Running) -> Vec<Value> {
    let log = running.stdout();
    let whole = log.rsplit_once('\n').map_or("", |(whole, _)| whole);
    whole
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn stop(running: Running) -> Ran {
    signal(&running.child, Signal::TERM);
    running.wait().ok()
}

#[test]
fn a_wrong_setting_ends_it_at_the_start() {
    let locked = Redis::with("requirepass right");
    let command = "refresh a --every 1s --exec 'echo 1'";
    Cli::at(&locked.url())
        .with("CACHECTL_PASSWORD", "wrong")
        .run(command)
        .exits(3)
        .says("refused the password");
    Cli::at(&format!("127.0.0.1:{}", free_port()))
        .run(command)
        .exits(3)
        .says("cannot connect");
    Cli::offline()
        .run(&format!("{command} --expire-at 2020-01-01T00:00:00Z"))
        .exits(2)
        .says("has passed");
}

#[test]
fn failing_keys_and_stuck_locks_are_named_and_do_not_hold_up_the_others() {
    let (redis, cli) = setup();
    redis.fill("cache:shop:", 140, |_| envelope("1", PAST));
    redis.fill("lock:shop:", 30, |_| "1".to_owned());
    let loader = "echo $CACHECTL_FIELD_ID >> loads; [ $CACHECTL_FIELD_ID -gt 135 ] && echo 2";
    let running = cli.spawn(&format!(
        "refresh $K --stale --every 300ms --wait 1h --exec '{loader}' --format jsonl"
    ));
    for _ in 0..3 {
        wait_until("the healthy key is fresh", || {
            parts(&redis, "cache:shop:140").1 > now()
        });
        redis.set("cache:shop:140", envelope("1", PAST));
    }
    wait_until("some rounds are done", || rounds(&running).len() >= 8);
    let mut rounds = stop(running).lines();
    rounds.retain(|round| round["kind"] == "pass");
    assert_eq!(
        (
            &rounds[0]["summary"]["failed"],
            &rounds[0]["summary"]["locked"]
        ),
        (&105.into(), &30.into())
    );
    assert_eq!(rounds[0]["failing"].as_array().unwrap().len(), 20);
    assert!(
        rounds
            .iter()
            .all(|round| round["next_in_ms"].as_i64() <= Some(300))
    );
    let tries = cli.read("loads").lines().filter(|id| *id == "100").count();
    assert!(
        tries < rounds.len() - 1,
        "{tries} tries in {} rounds",
        rounds.len()
    );
}

#[test]
fn it_goes_on_when_nobody_reads_its_log() {
    let (redis, cli) = setup();
    let script = "cachectl refresh a --every 10ms --exec 'echo >> loads; echo 1' > >(head -1 > /dev/null; touch closed) &
        until [ -e closed ]; do sleep 0.01; done
        rm loads
        until [ -e loads ] && [ $(wc -l < loads) -gt 5 ]; do kill -0 $!; sleep 0.01; done
        kill $!
        wait $!";
    cli.shell(script).ok();
    assert_eq!(data(&redis, "a"), "1");
}

#[test]
fn it_stops_once_its_expiry_has_passed() {
    let (_redis, cli) = setup();
    let script = "cachectl refresh a --every 50ms --exec 'echo 1' --expire-at $(date -u -d '5 seconds' +%FT%TZ)";
    cli.shell(script).ok().says("--expire-at has passed");
}
