//! Requirements, overload, and the reasons given for a recommendation.

use serde_json::{Value, json};

use crate::support::*;

fn simulate(flags: &str) -> Ran {
    Cli::offline().run(&format!("simulate --json {flags}"))
}

#[test]
fn the_recommendation_comes_from_those_that_meet_every_requirement() {
    let ran = simulate("--assert stale==0 --assert origin_peak<5").ok();
    let document = ran.json();
    assert_eq!(document["recommended"], "mutex");
    let checks = document["assertions"].as_array().unwrap().iter();
    let failed: Vec<&Value> = checks
        .filter(|each| each["passed"] == false)
        .map(|each| &each["strategy"])
        .collect();
    assert_eq!(failed, [&json!("logical"), &json!("none")]);

    let ran = simulate("--assert stale==0 --assert p99_ms<5")
        .exits(1)
        .says("no strategy meets");
    assert_eq!(ran.json()["recommended"], Value::Null);
}

#[test]
fn a_strategy_that_was_not_held_to_a_failed_assertion_is_not_called_best() {
    let cli = Cli::offline();
    for more in ["", "--assert mutex.origin_loads<10"] {
        let flags = format!("simulate --json --report r.html --assert logical.p99_ms<0.1 {more}");
        assert_eq!(cli.run(&flags).exits(1).json()["recommended"], Value::Null);
        assert!(!cli.read("r.html").contains('★'));
    }
    let both = simulate("--assert logical.stale==0 --assert 'mutex.stale == 0'").exits(1);
    assert_eq!(both.json()["recommended"], "mutex");
}

#[test]
fn an_origin_that_no_strategy_relieves_is_called_overloaded() {
    // 1,000 keys that live 2 s need about 300 loads a second. Each origin can do 50.
    let load = "--keys 1000 --zipf 0 --ttl 2s --stagger";
    for origin in [
        "--origin-pool 10",
        "--origin-cores 10",
        "--origin-pool 10 --strategy logical",
        "--origin-pool 10 --instances 1 --rebuild-pool 2 --strategy mutex,logical,rate-limit",
        "--origin-pool 10 --assert p99_ms<5",
    ] {
        let document = simulate(&format!("{load} {origin}")).ok().json();
        assert_eq!(document["recommended"], Value::Null, "{origin}");
        assert_eq!(document["overloaded"], true, "{origin}");
        assert!(
            document["verdict"][1]
                .as_str()
                .unwrap()
                .contains("50 loads a second")
        );
    }
    for copes in [load, "--scenario avalanche", "--origin-cores 2"] {
        assert_eq!(simulate(copes).ok().json()["overloaded"], false, "{copes}");
    }
}

#[test]
fn the_rebuild_pool_is_named_when_it_is_what_spares_the_origin() {
    let cli = Cli::offline();
    let lines =
        (0..6000).map(|index| format!("{:.3},{}\n", f64::from(index) / 1000.0, index % 600));
    cli.write("t.csv", lines.collect::<String>());
    let flags = "simulate --trace t.csv --ttl 4s --report r.html";
    cli.run(flags)
        .ok()
        .prints("--rebuild-pool 10 in each of 10 instances limits the loads at once under logical")
        .prints("--origin-latency=200ms")
        .never("  --ttl=4s");
    assert!(cli.read("r.html").contains("--rebuild-pool 10 in each"));
    cli.run(&format!("{flags} --rebuild-pool 100"))
        .ok()
        .never("limits the loads");
}

#[test]
fn each_next_step_runs_as_printed_and_they_end_at_the_most_traffic() {
    let cli = Cli::offline();
    let lines = (0..200).map(|index| format!("{:.1},{}\n", f64::from(index) / 10.0, index % 100));
    cli.write("my log.csv", lines.collect::<String>());
    let mut command =
        "cachectl simulate --trace 'my log.csv' --strategy none --ttl 20s --origin-pool 10"
            .to_owned();
    let mut document = Value::Null;
    for expected in ["--warm-up=20s", "--assert", "--find-max=scale"] {
        document =
            serde_json::from_str(&cli.shell(&format!("{command} --json")).ok().stdout).unwrap();
        command = document["next"]["command"].as_str().unwrap().to_owned();
        assert!(command.contains(expected), "{command}");
    }
    assert_eq!(document["recommended"], "none");
    cli.shell(&command)
        .ok()
        .prints("The assertions hold up to --scale")
        .never("Next,");
}
