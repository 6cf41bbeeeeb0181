//! `--warm-up` and `--seeds`.

use serde_json::{Value, json};

use super::{Run, model};
use crate::support::*;

/// A key that is asked for `r` times a second is loaded once in each lifetime, load and wait for the
/// next request.
fn loads_a_second(rate: f64, keys: u32, zipf: f64, lifetime: f64, latency: f64) -> f64 {
    let weights = (1..=keys).map(|rank| f64::from(rank).powf(-zipf));
    let total: f64 = weights.clone().sum();
    let cycles = weights.map(|weight| lifetime + latency + total / (rate * weight));
    cycles.map(|cycle| 1.0 / cycle).sum()
}

#[test]
fn steady_state_loads_agree_with_the_closed_form() {
    let load = "--rate 100 --keys 20000 --ttl 30m --warm-up 1h --duration 20m";
    for (strategy, zipf) in [("mutex", 1.0), ("logical", 0.0)] {
        let expected = 1200.0 * loads_a_second(100.0, 20_000, zipf, 1800.0, 0.2);
        model(strategy, &format!("{load} --zipf {zipf}"))
            .has("requests", 120_000.0, 0.01)
            .has("origin_loads", expected, 0.05);
    }
}

#[test]
fn a_run_in_which_nothing_expired_warns_and_proposes_a_run_that_shows_the_stampede() {
    let cli = Cli::offline();
    let load = "simulate --strategy none --rate 50 --ttl 30m --duration 1m --json";
    // Loads for ids that do not exist are no expiries.
    for more in ["", "--absent-share 0.1%"] {
        let ran = cli
            .run(&format!("{load} {more} --assert none.origin_peak<3"))
            .ok()
            .says("prove nothing; add --warm-up 30m");
        let next = ran.json()["next"]["command"].as_str().unwrap().to_owned();
        cli.shell(&next).exits(1).never("prove nothing");
    }
}

#[test]
fn nothing_in_the_warm_up_is_counted_and_events_are_timed_from_its_end() {
    let cold = "--cold --keys 20 --zipf 0 --ttl 1h --instances 1 --app-threads 20";
    assert!(model("mutex", cold).get("starved") > 0.0);
    let warmed = model("mutex", &format!("{cold} --warm-up 5s"));
    for metric in ["origin_loads", "origin_peak", "waited", "starved"] {
        warmed.none(metric);
    }
    let spike = "--rate 100 --warm-up 20s --spike 10 --spike-at 9s";
    let requests = model("logical", spike).timeline("requests");
    assert!(requests[..90].iter().all(|count| *count < 40.0));
    assert!(requests[90..].iter().all(|count| *count > 40.0));
}

#[test]
fn a_trace_is_its_own_warm_up_and_is_then_counted_once() {
    let cli = Cli::offline();
    let lines = (0..1000).map(|index| format!("{:.2},{}\n", f64::from(index) / 100.0, index % 5));
    cli.write("t.csv", lines.collect::<String>());
    let flags = "simulate --json --trace t.csv --strategy mutex --cold --ttl 1h --scale 2";
    Run::of(&cli.run(flags).ok(), 0).has("origin_loads", 5.0, 0.0);
    Run::of(&cli.run(&format!("{flags} --warm-up 25500ms")).ok(), 0)
        .has("requests", 2000.0, 0.0)
        .none("origin_loads");
}

#[test]
fn seeds_give_the_median_of_the_single_runs_and_an_assertion_must_hold_in_each() {
    let cli = Cli::offline();
    let load = "simulate --strategy none --rate 100 --duration 5s";
    let peak = |seed: u32| {
        model("none", &format!("--rate 100 --duration 5s --seed {seed}")).get("origin_peak")
    };
    let mut peaks: Vec<f64> = (3..8).map(peak).collect();
    let ran = cli.run(&format!("{load} --seed 3 --seeds 5 --json")).ok();
    let strategy = &ran.json()["strategies"][0];
    let each = strategy["seeds"].as_array().unwrap().iter();
    let each: Vec<f64> = each
        .map(|seed| seed["origin_peak"].as_f64().unwrap())
        .collect();
    assert_eq!(each, peaks);

    peaks.sort_by(f64::total_cmp);
    let [lowest, _, median, _, highest] = peaks[..] else {
        unreachable!()
    };
    assert_eq!(strategy["origin_peak"].as_f64(), Some(median));
    assert!(median < highest);
    let asserted = |limit: f64| format!("{load} --seed 3 --seeds 5 --assert origin_peak<={limit}");
    cli.run(&asserted(highest))
        .ok()
        .prints(&format!("{lowest}–{highest}"));
    let failed = cli
        .run(&format!("{} --json", asserted(highest - 1.0)))
        .exits(1)
        .json();
    let unlucky = 3 + each.iter().position(|peak| *peak == highest).unwrap();
    assert_eq!(failed["assertions"][0]["actual"], json!(highest));
    assert_eq!(failed["assertions"][0]["failed_seeds"][0], unlucky);
    assert_eq!(failed["recommended"], Value::Null);
}

#[test]
fn seeds_that_replay_one_trace_at_once_each_get_all_of_it() {
    let cli = Cli::offline();
    let lines =
        (0..20_000).map(|index| format!("{:.3},{}\n", f64::from(index) / 1000.0, index % 7));
    cli.write("t.csv", lines.collect::<String>());
    let ran = cli
        .run("simulate --json --trace t.csv --strategy mutex --seeds 4")
        .ok();
    for seed in ran.json()["strategies"][0]["seeds"].as_array().unwrap() {
        assert_eq!([&seed["requests"], &seed["origin_loads"]], [20_000, 28]);
    }
}
