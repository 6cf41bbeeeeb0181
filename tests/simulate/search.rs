//! `--find-max`.

use serde_json::Value;

use crate::support::*;

/// Every request is a load of 100 ms, and 10 connections do 100 of them a second.
const ALL_MISS: &str = "simulate --strategy none --absent-share 100% --origin-latency 100ms --origin-pool 10 --duration 30s";

fn found(ran: &Ran) -> f64 {
    ran.json()["found"]["value"].as_f64().unwrap()
}

#[test]
fn it_agrees_with_a_fine_vary_and_with_the_origins_capacity() {
    let cli = Cli::offline();
    let load = format!("{ALL_MISS} --assert p99_ms<1500 --json");
    let rates: Vec<String> = (90..=115).map(|rate| rate.to_string()).collect();
    let varied = cli
        .run(&format!("{load} --vary rate={}", rates.join(",")))
        .ok()
        .json();
    let runs = varied["runs"].as_array().unwrap();
    let finest = 90.0 + runs.iter().rposition(|run| run["passed"] == true).unwrap() as f64;
    assert!((95.0..110.0).contains(&finest), "{finest}");
    for (flags, each) in [
        ("--rate 7 --find-max rate", 1.0),
        ("--rate 900 --find-max rate", 1.0),
        ("--rate 20 --find-max scale", 20.0),
        ("--rate 20 --find-max spike", 20.0),
    ] {
        let rate = found(&cli.run(&format!("{load} {flags}")).ok()) * each;
        assert!(
            (rate / finest - 1.0).abs() <= 0.05,
            "{flags}: {rate}, {finest}"
        );
    }
}

#[test]
fn each_strategy_gets_its_own_limit_and_the_page_draws_them() {
    let cli = Cli::offline();
    let load = "simulate --json --strategy none,mutex --rate 20 --duration 5s --find-max rate";
    let limits = "--assert origin_peak<10 --assert waited<100";
    let ran = cli.run(&format!("{load} {limits} --report r.html")).ok();
    let document = ran.json();
    let limit = |index: usize| {
        document["found"]["strategies"][index]["value"]
            .as_f64()
            .unwrap()
    };
    // One load of 0.2 s holds up 100 requests at about 500 a second, and lets in 10 at about 50.
    assert!((25.0..100.0).contains(&limit(0)) && (350.0..700.0).contains(&limit(1)));
    assert_eq!(found(&ran), limit(1));
    assert_eq!(document["recommended"], "mutex");
    let page = cli.read("r.html");
    assert_eq!(page.matches("<polyline").count(), 4);
    assert_eq!(page.matches(r#"<path class="limit""#).count(), 2);

    // A strategy that is named must hold.
    let named = cli.run(&format!(
        "{load} --assert none.origin_peak<10 --assert mutex.waited<100"
    ));
    assert_eq!(found(&named.ok()), limit(0));
}

#[test]
fn it_says_when_nothing_passes_and_when_nothing_fails() {
    let cli = Cli::offline();
    let load = "simulate --json --strategy logical --rate 20 --duration 5s --find-max scale";
    let ran = cli
        .run(&format!("{load} --assert p99_ms<0.1"))
        .exits(1)
        .prints("Nothing passes");
    assert_eq!(ran.json()["found"]["value"], Value::Null);
    let ran = cli
        .run(&format!("{load} --assert failed==0"))
        .ok()
        .prints("Nothing fails");
    assert_eq!(found(&ran), 1000.0);
    assert_eq!(ran.json()["found"]["fails_at"], Value::Null);
}

#[test]
fn a_search_that_cannot_work_is_refused() {
    let cli = Cli::offline();
    cli.write("t.csv", "1,a\n");
    for (flags, cause) in [
        ("rate", "--assert"),
        ("ttl --assert failed==0", "rate, scale, spike"),
        ("rate --assert failed==0 --trace t.csv", "--find-max scale"),
        ("rate --assert failed==0 --vary ttl=1s,2s", "--vary"),
        ("spike --assert failed==0 --spike-at 1h", "--spike-at"),
    ] {
        cli.run(&format!("simulate --find-max {flags}"))
            .exits(2)
            .says(cause);
    }
}
