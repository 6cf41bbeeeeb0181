//! The live engine, against a real server.

use super::*;

/// Runs one strategy on both engines.
#[track_caller]
pub fn assert_engines_agree(cli: &Cli, strategy: &str, flags: &str, metrics: &[&str]) {
    let command = format!("simulate --json --strategy {strategy} {flags}");
    let model = Run::of(&cli.run(&command).ok(), 0);
    // On a busy machine a run may rightly call itself invalid, and then it says nothing.
    let mut tries = (0..30).map(|_| cli.run(&format!("{command} --live")));
    let valid = tries.find(|ran| ran.json()["valid"] == true);
    let live = Run::of(&valid.expect("a valid run").ok(), 0);
    live.has("requests", model.get("requests"), 0.0);
    assert!(model.get("origin_loads") > 0.0);
    for metric in metrics {
        live.has(metric, model.get(metric), 0.2);
    }
}

#[test]
fn a_valid_live_run_agrees_with_the_model() {
    let (redis, cli) = setup();
    redis.set("other", "1");
    let flags =
        "--rate 300 --duration 1900ms --ttl 800ms --origin-latency 400ms --origin-pool 1000";
    for strategy in ["none", "mutex", "logical", "logical-local", "rate-limit"] {
        assert_engines_agree(&cli, strategy, flags, &["origin_loads", "stale", "failed"]);
    }
    assert_eq!(redis.size(), 1);
}

#[test]
fn a_live_run_that_falls_behind_is_invalid_and_still_cleans_up() {
    let (redis, cli) = setup();
    let flags = "simulate --live --strategy logical --assert logical.requests>0 --json --duration";
    let running = cli.spawn(&format!("{flags} 2s"));
    wait_until("it is under way", || {
        redis.command_stat("get", "calls") > 10.0
    });
    redis.tell("CLIENT PAUSE 500");
    let report = running.wait().exits(1).says("invalid").json();
    assert_eq!(
        [&report["valid"], &report["assertions"][0]["passed"]],
        [false, false]
    );

    let running = cli.spawn(&format!("{flags} 10m"));
    wait_until("it has a key", || redis.size() > 0);
    signal(&running.child, Signal::INT);
    running.wait().exits(130);
    assert_eq!(redis.size(), 0);
}
