//! Each expected figure is worked out from the flags, not taken from an earlier run. Only
//! `released` compares with recorded figures.

mod advice;
mod cache;
mod live;
mod load;
mod logs;
mod released;
mod report;
mod search;
mod steady;
mod strategies;
mod trace;
mod vary;

use rustix::process::Signal;
use serde_json::Value;

use crate::support::*;

/// 2,000 requests a second for a key that takes 0.1 s to load and expires 4 times.
const HOT: &str = "--rate 2000 --origin-latency 100ms --ttl 2s --duration 9.5s --origin-pool 10000";
const EXPIRIES: f64 = 4.0;
/// Requests that arrive during one load.
const DURING_A_LOAD: f64 = 200.0;

struct Run(Value);

impl Run {
    fn of(ran: &Ran, index: usize) -> Run {
        let run = Run(ran.json()["strategies"][index].clone());
        assert_eq!(
            run.get("requests"),
            ["fresh", "stale", "empty", "failed"]
                .map(|part| run.get(part))
                .iter()
                .sum::<f64>()
        );
        run
    }

    fn get(&self, metric: &str) -> f64 {
        self.0[metric].as_f64().unwrap()
    }

    fn timeline(&self, metric: &str) -> Vec<f64> {
        let moments = self.0["timeline"].as_array().unwrap();
        moments
            .iter()
            .map(|moment| moment[metric].as_f64().unwrap())
            .collect()
    }

    /// `within` is a share of `expected`.
    #[track_caller]
    fn has(&self, metric: &str, expected: f64, within: f64) -> &Run {
        let actual = self.get(metric);
        assert!(
            (actual - expected).abs() <= expected * within,
            "{}.{metric} is {actual}, not {expected}",
            self.0["name"]
        );
        self
    }

    #[track_caller]
    fn none(&self, metric: &str) -> &Run {
        self.has(metric, 0.0, 0.0)
    }
}

fn model(strategy: &str, flags: &str) -> Run {
    Run::of(
        &Cli::offline()
            .run(&format!("simulate --json --strategy {strategy} {flags}"))
            .ok(),
        0,
    )
}

#[test]
fn one_seed_gives_one_output_and_the_command_reproduces_it() {
    let cli = Cli::offline();
    let flags = "--strategy all --scenario avalanche --keys 50 --rate 300 --origin-jitter 50% --update-rate 5";
    let run = |seed: u32| {
        cli.run(&format!("simulate {flags} --seed {seed} --json"))
            .ok()
    };
    let first = run(7);
    assert!(
        first.stdout == run(7).stdout && first.json()["strategies"] != run(8).json()["strategies"]
    );
    assert!(
        (1..9)
            .all(|index| Run::of(&first, index).get("requests")
                == Run::of(&first, 0).get("requests"))
    );
    assert!(
        cli.shell(&format!(
            "{} --json",
            first.json()["command"].as_str().unwrap()
        ))
        .ok()
        .stdout
            == first.stdout
    );
}

#[test]
fn an_assertion_over_no_requests_fails() {
    let ran = Cli::offline()
        .run("simulate --rate 0.001 --duration 1s --assert logical.p99_ms<5 --json")
        .exits(1)
        .says("no request arrived");
    Run::of(&ran, 0).none("requests");
    assert_eq!(ran.json()["assertions"][0]["passed"], false);
    assert_eq!(ran.json()["recommended"], Value::Null);
}

#[test]
fn a_flag_that_has_no_effect_says_so() {
    let cli = Cli::offline();
    cli.write("t.csv", "0.5,a\n1.5,b\n");
    for (flags, warning) in [
        (
            "--outage-at 3s",
            "--outage-at has no effect without --outage-for",
        ),
        (
            "--outage-at 1m --outage-for 1s",
            "--outage-for has no effect: the run ends at 10s",
        ),
        ("--rebuild-overflow caller-runs", "without --rebuild-queue"),
        (
            "--crash-at 10s",
            "--crash-at has no effect: the run ends at 10s",
        ),
        ("--crash-at 1s --ttl 1h", "no rebuild starts after it"),
        ("--spike-at 3s", "--spike-at has no effect without --spike"),
        (
            "--spike 5 --spike-at 30s",
            "--spike has no effect: the run ends",
        ),
        ("--beta 2", "unless --strategy has xfetch"),
        (
            "--lock-ttl 1s --strategy none",
            "unless --strategy has mutex",
        ),
        ("--follow-lag 1s --strategy follow", "without --update-rate"),
        ("--write-through", "without --update-rate"),
        ("--null-ttl 1m", "without --absent-share"),
        ("--zipf 2", "only one key"),
        ("--cold --stagger", "--stagger has no effect with --cold"),
        ("--origin-cores 100", "--origin-pool"),
        ("--trace-key x", "without --trace"),
        (
            "--trace t.csv --keys 5",
            "--keys has no effect with --trace",
        ),
        ("--trace t.csv --duration 1m", "the trace lasts only 2s"),
        (
            "--ttl 1s --vary ttl=2s,3s",
            "--ttl has no effect with --vary",
        ),
        ("--vary beta=1,2", "--vary beta has no effect"),
        ("--url unix://unused", "--live"),
        (
            "--list --report r.html",
            "--report has no effect with --list",
        ),
    ] {
        cli.run(&format!("simulate --rate 20 {flags}"))
            .ok()
            .says("warning")
            .says(warning);
    }
    for flags in [
        "--scenario origin-outage --outage-at 2s",
        "--scenario holder-crash",
        "--rebuild-queue 1 --rebuild-overflow drop",
        "--outage-at 1s --vary outage-for=0,1s",
        "--strategy all --beta 2 --hot-keys 1 --timer-late 1s",
    ] {
        assert_eq!(
            cli.run(&format!("simulate --rate 20 {flags}")).ok().stderr,
            ""
        );
    }
}

#[test]
fn assertions_gate_ci_and_absurd_input_is_refused() {
    let cli = Cli::offline();
    cli.write("shops.csv", shops(1));
    cli.run("simulate --assert logical.p99_ms<5 --assert 'mutex.origin_loads <= 10' --assert logical.max_ms<mutex.max_ms").ok();
    let ran = cli
        .run("simulate --assert none.origin_loads<=10 --assert logical.failed==0 --json")
        .exits(1)
        .says("none.origin_loads<=10");
    assert_eq!(
        [0, 1].map(|index| ran.json()["assertions"][index]["passed"].clone()),
        [false, true]
    );
    for (flags, cause) in [
        ("--assert mutx.p99_ms<5", "no strategy mutx"),
        ("--assert mutex.p98<5", "no metric p98"),
        ("--assert xfetch.p99_ms<5", "not being run"),
        ("--assert mutex.p99_ms", "not an assertion"),
        ("--strategy lru", "no strategy lru"),
        ("--report shops.csv", "would overwrite"),
        ("--rate 0", "--rate"),
        ("--rate NaN", "--rate"),
        ("--rate 1e7 --duration 100000s", "limit"),
        ("--report absent/report.html", "report"),
        ("--report .", "report"),
        ("--rate 1e6 --spike 1000", "limit"),
        ("--scale 0", "--scale"),
        ("--origin-cores 0", "--origin-cores"),
    ] {
        assert_eq!(
            cli.run(&format!("simulate {flags}"))
                .exits(2)
                .says(cause)
                .stdout,
            ""
        );
    }
}

#[test]
fn only_a_run_with_a_timer_is_held_to_its_limit() {
    let simulate = |strategy: &str| {
        let flags = "--ttl 1ms --duration 20d --rate 0.001";
        Cli::offline().run(&format!("simulate {flags} --strategy {strategy}"))
    };
    simulate("none").ok();
    simulate("scheduled").exits(2).says("timer");
}

#[test]
fn from_cache_forecasts_the_wave_without_writing() {
    let (redis, cli) = setup();
    cli.write("a.csv", shops(200))
        .run("preheat a.csv $K --ttl 60s")
        .ok();
    let before = redis.snapshot();
    let run = Run::of(&cli.run("simulate --from-cache 'cache:shop:*' --strategy logical --duration 100s --rate 500 --json").ok(), 0);
    let timeline = run.has("origin_loads", 200.0, 0.0).0["timeline"]
        .as_array()
        .unwrap();
    let first = timeline
        .iter()
        .position(|moment| moment["origin_loads"] != 0)
        .unwrap();
    assert!((20..=60).contains(&first), "{first}");
    assert_eq!(redis.snapshot(), before);
    cli.run("simulate --from-cache 'none:*'")
        .exits(2)
        .says("no key");
}
