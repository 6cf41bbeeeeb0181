//! Spikes, and an origin that slows down.

use super::{Run, model};
use crate::support::*;

#[test]
fn a_spike_multiplies_the_rate_for_its_span() {
    let run = model(
        "logical",
        "--rate 500 --duration 100s --spike 10 --spike-at 30s --spike-for 10s",
    );
    run.has("requests", 500.0 * (90.0 + 10.0 * 10.0), 0.01);
    for (second, requests) in run.timeline("requests").into_iter().enumerate() {
        let expected = if (30..40).contains(&second) {
            5000.0
        } else {
            500.0
        };
        assert!(
            (requests / expected - 1.0).abs() < 0.2,
            "{requests} in second {second}"
        );
    }
}

#[test]
fn a_spike_lasts_to_the_end_and_stacks_on_scale() {
    model("logical", "--rate 500 --scale 2 --spike 3 --spike-at 6s").has(
        "requests",
        1000.0 * (6.0 + 3.0 * 4.0),
        0.02,
    );
    model("logical", "--spike 0.5 --spike-for 1h").has("requests", 5000.0, 0.04);
}

#[test]
fn a_spike_across_an_expiry_multiplies_the_stampede() {
    // 5,000 requests a second miss for the 0.1 s that the first load takes.
    let flags = "--rate 500 --duration 6s --origin-latency 100ms --origin-pool 1000 --spike 10 --spike-at 3s --spike-for 2s";
    model("none", flags).has("origin_loads", 500.0, 0.12);
}

/// Each request misses, and its load takes 100 ms on a core of its own.
fn cold_loads(trace: &str, flags: &str) -> Run {
    let cli = Cli::offline();
    let command = "simulate --json --trace t.csv --strategy none --cold --origin-latency 100ms --round-trip 0";
    Run::of(
        &cli.write("t.csv", trace)
            .run(&format!("{command} {flags}"))
            .ok(),
        0,
    )
}

fn at_once(loads: u32) -> String {
    (0..loads).map(|key| format!("0.0,k{key}\n")).collect()
}

#[test]
fn loads_share_the_cores() {
    cold_loads(&at_once(40), "").has("max_ms", 100.0, 0.0);
    cold_loads(&at_once(4), "--origin-cores 4").has("max_ms", 100.0, 0.0);
    // 40 loads on 4 cores each run at a tenth of their speed.
    cold_loads(&at_once(40), "--origin-cores 4")
        .has("p50_ms", 1000.0, 0.001)
        .has("max_ms", 1000.0, 0.001);
    // A pool of 20 makes two waves of 500 ms.
    cold_loads(&at_once(40), "--origin-cores 4 --origin-pool 20")
        .has("p50_ms", 500.0, 0.001)
        .has("max_ms", 1000.0, 0.001);
    // Each is alone for 50 ms, and does the other half of its work in the 100 ms that they share.
    cold_loads("0.0,a\n0.05,b\n", "--origin-cores 1")
        .has("p50_ms", 150.0, 0.001)
        .has("max_ms", 150.0, 0.001);
}

#[test]
fn a_stampede_sinks_an_origin_that_one_rebuild_does_not() {
    // The pool fills, and 100 loads of 0.2 s on 2 cores take nearly 10 s. Every request from the
    // expiry at 4 s to the end at 8 s outlasts its 1 s.
    let flags = "--duration 8s --origin-cores 2 --request-timeout 1s";
    model("none", flags).has("failed", 4000.0, 0.05);
    model("none", "--duration 8s --request-timeout 1s").none("failed");
    model("logical", flags)
        .none("failed")
        .has("max_stale_ms", 200.0, 0.02);
}
