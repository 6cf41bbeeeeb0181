//! `--vary`.

use serde_json::{Value, json};

use super::Run;
use crate::support::*;

/// One key that is always in demand, so it loads once a lifetime.
const ONE_KEY: &str = "simulate --strategy logical --rate 200 --duration 59s --origin-latency 1ms";

fn each(ran: &Ran, member: &str) -> Value {
    let document = ran.json();
    let runs = document["runs"].as_array().unwrap();
    runs.iter().map(|run| run[member].clone()).collect()
}

#[test]
fn each_value_gets_a_run_and_those_that_pass_are_named() {
    let cli = Cli::offline();
    let command = format!("{ONE_KEY} --vary ttl=5s,10s,30s --assert logical.origin_loads<=5");
    let ran = cli.run(&format!("{command} --json")).ok();
    assert_eq!(
        each(&ran, "settings"),
        json!([{"ttl": "5s"}, {"ttl": "10s"}, {"ttl": "30s"}])
    );
    assert_eq!(each(&ran, "passed"), json!([false, true, true]));
    for (index, loads) in [11.0, 5.0, 1.0].into_iter().enumerate() {
        Run(each(&ran, "strategies")[index][0].clone()).has("origin_loads", loads, 0.0);
    }
    Run::of(&ran, 0).has("origin_loads", 5.0, 0.0);
    cli.run(&command)
        .ok()
        .prints("2 pass: ttl=10s and ttl=30s")
        .prints("FAILED");
    assert_eq!(
        cli.run(&format!("{command} --format jsonl"))
            .ok()
            .lines()
            .len(),
        3
    );
}

#[test]
fn the_answer_is_no_when_no_run_passes() {
    Cli::offline()
        .run(&format!(
            "{ONE_KEY} --vary ttl=5s,10s --assert logical.origin_loads<2"
        ))
        .exits(1)
        .prints("None of the 2 runs passes");
}

#[test]
fn settings_combine_and_each_run_is_what_its_command_gives() {
    let cli = Cli::offline();
    let flags = "--scenario cold-start --strategy mutex --rate 50 --vary cold=true,false --vary origin_latency=10ms,1s";
    let ran = cli.run(&format!("simulate --json {flags}")).ok();
    assert_eq!(
        each(&ran, "settings")[1],
        json!({"cold": "true", "origin-latency": "1s"})
    );
    assert_eq!(each(&ran, "passed"), json!([null, null, null, null]));
    for run in ran.json()["runs"].as_array().unwrap() {
        let alone = cli
            .shell(&format!("{} --json", run["command"].as_str().unwrap()))
            .ok();
        let alone: Value = serde_json::from_str(&alone.stdout).unwrap();
        assert!(
            alone["strategies"] == run["strategies"],
            "{}",
            run["command"]
        );
        let is_cold = run["settings"]["cold"] == "true";
        assert_eq!(run["strategies"][0]["origin_loads"] != 0, is_cold);
    }
}

#[test]
fn a_bad_list_is_refused_before_any_run() {
    let many = "1,2,3,4,5,6,7,8,9,10,11,12,13,14,15";
    for (flags, cause) in [
        ("--vary ttl", "ttl=1m,5m,30m"),
        ("--vary ttl=1m,soon", "ttl=soon"),
        ("--vary ttl=", "not a duration"),
        ("--vary jiter=1s", "did you mean jitter"),
        ("--vary strategy=mutex,logical", "--strategy"),
        ("--vary ttl=1s --vary ttl=2s", "twice"),
        ("--vary duration=1s,40d", "limit"),
        (
            &format!("--vary seed={many} --vary keys={many}"),
            "200 runs",
        ),
    ] {
        let ran = Cli::offline()
            .run(&format!("simulate {flags}"))
            .exits(2)
            .says(cause);
        assert_eq!(ran.stdout, "");
    }
}

#[test]
fn a_run_too_short_for_its_lifetime_is_named_and_recommends_nothing() {
    let ran = Cli::offline()
        .run("simulate --rate 100 --vary ttl=3s,4s,1m")
        .ok()
        .says("nothing expired with ttl=1m,")
        .prints("each run that has a recommendation");
    ran.prints("from 2 loads (1 at once) with ttl=4s to 3 loads (1 at once) with ttl=3s");
}
