//! The live engine, against a real server.

use super::*;

/// Runs one strategy once on each engine.
///
/// A busy machine stretches a live run's loads and round trips, so its figures are held to the
/// model's only if it kept time. What follows from the strategy's rules must hold however late it ran.
#[track_caller]
pub fn assert_engines_agree(cli: &Cli, strategy: &str, flags: &str, metrics: &[&str]) {
    let command = format!("simulate --json --strategy {strategy} {flags}");
    let model = Run::of(&cli.run(&command).ok(), 0);
    let ran = cli.run(&format!("{command} --live"));
    let live = Run::of(&ran, 0);
    let is_valid = ran.json()["valid"] == true;
    ran.exits(if is_valid { 0 } else { 1 });

    assert_eq!(live.timeline("requests"), model.timeline("requests"));
    assert!(model.get("origin_loads") > 0.0 && live.get("origin_loads") > 0.0);
    live.none("empty");
    match strategy {
        "none" | "rate-limit" => _ = live.none("stale"),
        "mutex" => assert!(live.none("stale").get("origin_peak") <= model.get("origin_peak")),
        "logical" => assert!(live.get("origin_peak") <= model.get("origin_peak")),
        _ => assert!(live.get("stale") + live.get("outdated") > 0.0),
    }
    if is_valid {
        for metric in metrics {
            live.has(metric, model.get(metric), 0.2);
        }
    }
}

#[test]
fn a_live_run_agrees_with_the_model() {
    let (redis, cli) = setup();
    redis.set("other", "1");
    let flags =
        "--rate 300 --duration 1900ms --ttl 800ms --origin-latency 400ms --origin-pool 1000";
    for strategy in ["none", "mutex", "logical", "logical-local", "rate-limit"] {
        assert_engines_agree(&cli, strategy, flags, &["origin_loads", "stale", "failed"]);
    }
    assert_engines_agree(
        &cli,
        "mutex",
        &format!("{flags} --warm-up 500ms"),
        &["origin_loads"],
    );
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
