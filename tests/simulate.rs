//! Each expected figure is worked out from the flags, not taken from an earlier run. Only
//! `released` compares with recorded figures.

mod cache;
mod load;
mod released;
mod report;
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
fn the_three_classic_strategies_agree_with_theory() {
    model("none", HOT)
        .has("origin_loads", EXPIRIES * DURING_A_LOAD, 0.12)
        .has("max_ms", 100.0, 0.01)
        .none("stale");
    // A waiter wakes at most one retry after the load.
    model("mutex", HOT)
        .has("origin_loads", EXPIRIES, 0.0)
        .has("p99_ms", 125.0, 0.21)
        .none("stale");
    let logical = model("logical-expire", HOT);
    logical
        .has("origin_loads", EXPIRIES, 0.0)
        .has("stale", EXPIRIES * DURING_A_LOAD, 0.12);
    logical
        .has("max_ms", 0.4, 0.0)
        .has("max_stale_ms", 100.0, 0.02)
        .has("requests", 19_000.0, 0.03);
}

#[test]
fn logical_local_queues_a_rebuild_for_every_stale_read() {
    // One expiry; 10 rebuilds run at once, and all the others wait.
    let run = model(
        "logical-local",
        "--rate 2000 --origin-latency 100ms --ttl 4s --duration 7s --instances 1",
    );
    run.has("origin_loads", DURING_A_LOAD, 0.2)
        .has("stale", run.get("origin_loads"), 0.0);
    run.has("rebuild_queue_peak", run.get("stale") - 10.0, 0.01)
        .has("origin_peak", 10.0, 0.0);
}

#[test]
fn a_bounded_rebuild_queue_drops_or_makes_the_caller_wait() {
    let flags = "--rate 2000 --origin-latency 100ms --ttl 4s --duration 7s --instances 1 --origin-pool 1000 --rebuild-queue 5";
    let dropping = model("logical-local", flags);
    dropping
        .has("origin_loads", 15.0, 0.07)
        .has("rebuilds_dropped", DURING_A_LOAD - 15.0, 0.2)
        .has("rebuild_queue_peak", 5.0, 0.0);
    model(
        "logical-local",
        &format!("{flags} --rebuild-overflow caller-runs"),
    )
    .has("max_ms", 100.0, 0.01)
    .none("rebuilds_dropped");
}

#[test]
fn rate_limit_refuses_all_but_its_burst() {
    // The bucket's 20, and 2 more that drip in during the load.
    let run = model("rate-limit", &format!("{HOT} --load-limit 20"));
    run.has("origin_loads", EXPIRIES * 22.0, 0.06).has(
        "failed",
        EXPIRIES * (DURING_A_LOAD - 22.0),
        0.12,
    );
}

#[test]
fn scheduled_is_seamless_until_its_timer_is_late() {
    // At 1.6 s, 3.2 s, 4.8 s, 6.4 s and 8 s.
    model("scheduled", HOT)
        .has("origin_loads", 5.0, 0.0)
        .has("max_ms", 0.2, 0.0);
    let late = model(
        "scheduled",
        "--rate 2000 --origin-latency 100ms --ttl 2s --duration 3s --origin-pool 10000 --timer-late 1s",
    );
    late.has("origin_loads", DURING_A_LOAD + 1.0, 0.2);
}

#[test]
fn xfetch_averages_e_to_the_one_over_beta_loads_an_expiry() {
    for beta in [1.0f64, 2.0] {
        // A load starts about 10 ms x beta x ln(rate x 10 ms x beta) early, and the cycle ends as the last does.
        let cycle = 0.5 - 0.01 * beta * (10.0 * beta).ln() + 0.01;
        let run = model(
            "xfetch",
            &format!("--rate 1000 --origin-latency 10ms --ttl 500ms --duration 400s --beta {beta}"),
        );
        run.has("origin_loads", 400.0 / cycle * (1.0 / beta).exp(), 0.1)
            .none("stale");
    }
}

#[test]
fn hybrid_serves_stale_only_for_its_hot_keys() {
    // Two equally popular keys, so each has half of the requests.
    let run = model("hybrid", &format!("{HOT} --keys 2 --zipf 0 --hot-keys 1"));
    run.has("origin_loads", 2.0 * EXPIRIES, 0.0)
        .has("stale", EXPIRIES * DURING_A_LOAD / 2.0, 0.15)
        .has("max_ms", 125.0, 0.21);
}

#[test]
fn jitter_flattens_an_avalanche() {
    // 2,000 keys each load once. Spread over 5 s that is 400 loads a second, or 20 at once.
    let together = model("mutex", "--scenario avalanche");
    assert!(
        together
            .has("origin_loads", 2000.0, 0.01)
            .get("origin_peak")
            > 500.0
    );
    assert!(
        (20.0..50.0)
            .contains(&model("mutex", "--scenario avalanche --jitter 100%").get("origin_peak"))
    );
}

#[test]
fn a_null_marker_stops_penetration() {
    // 30% of 10,000 requests, for 100 ids.
    model("none", "--scenario penetration")
        .has("origin_loads", 3000.0, 0.06)
        .has("empty", 3000.0, 0.06)
        .none("wrongly_empty");
    model("mutex", "--scenario penetration --null-ttl 2m").has("origin_loads", 100.0, 0.0);
}

#[test]
fn logical_answers_empty_on_a_cold_start() {
    let run = model("logical", "--scenario cold-start");
    run.has("wrongly_empty", run.get("requests"), 0.0)
        .none("origin_loads");
    model("mutex", "--scenario cold-start")
        .has("origin_loads", 100.0, 0.0)
        .none("empty");
}

#[test]
fn a_slow_origin_causes_duplicate_rebuilds() {
    // A 2.5 s load under a 1 s lock: rebuilds start at 0, 1 and 2 s.
    for strategy in ["mutex", "logical"] {
        model(strategy, "--scenario slow-origin")
            .has("origin_loads", 3.0, 0.0)
            .has("origin_peak", 3.0, 0.0);
    }
}

#[test]
fn logical_rides_out_an_outage() {
    // The key expires at 4 s and the origin is back at 7 s, with one try each 0.2 s in between.
    let run = model("logical", "--scenario origin-outage");
    run.none("failed")
        .has("stale", 3200.0, 0.06)
        .has("max_stale_ms", 3200.0, 0.07)
        .has("origin_failures", 15.0, 0.07);
    model("none", "--scenario origin-outage --origin-pool 1000").has("failed", 3000.0, 0.06);
}

#[test]
fn a_crashed_holder_costs_one_lock_ttl() {
    // 2 s for the lock to lapse, and then a load of 0.2 s.
    model("mutex", "--scenario holder-crash")
        .has("max_ms", 2200.0, 0.03)
        .has("failed", 1.0, 0.0);
    model("logical", "--scenario holder-crash")
        .has("max_stale_ms", 2200.0, 0.02)
        .none("failed");
}

#[test]
fn waiting_readers_starve_others_and_every_request_is_counted() {
    // All 10 threads are taken for the 1 s load, during which about 1,000 requests arrive.
    model(
        "mutex",
        "--instances 1 --app-threads 10 --origin-latency 1s --duration 6s",
    )
    .has("starved", 1000.0, 0.12);
    // The load never ends, so the last 6 s of requests all time out.
    model("mutex", "--origin-latency 1h --request-timeout 1s")
        .has("timed_out", 6000.0, 0.05)
        .has("max_ms", 1000.0, 0.0);
}

#[test]
fn write_through_cures_outdated_answers() {
    // With updates at rate u and a lifetime T, a read is outdated with odds 1 - (1 - e^-uT) / uT.
    let flags =
        "--rate 100 --duration 2000s --ttl 1s --origin-latency 0 --round-trip 0 --update-rate 1";
    model("mutex", flags).has("outdated", 200_000.0 * (-1f64).exp(), 0.08);
    model("mutex", &format!("{flags} --write-through")).none("outdated");
}

#[test]
fn a_slow_load_overwrites_a_newer_write() {
    // Each write renews the 1 s lifetime, so at 1 update a second the key expires after e - 1
    // seconds. A row that changes during the 0.5 s load is then wrong until its next change or expiry.
    let cycle = (1f64.exp() - 1.0) + 0.5 + 1.0 / 50.0;
    let wrong = (1.0 - (-0.5f64).exp()) * (1.0 - (-1f64).exp());
    let flags = "--rate 50 --duration 3000s --ttl 1s --origin-latency 500ms --update-rate 1 --write-through";
    model("mutex", flags).has("outdated", 150_000.0 * wrong / cycle, 0.12);
}

#[test]
fn follow_leaves_answers_outdated_only_for_its_lag_and_one_load() {
    // Each row changes 0.1 times a second, and is wrong for 0.4 s + 0.01 s after each change.
    let flags = "--rate 100 --duration 1000s --keys 20 --zipf 0 --ttl 1h --origin-latency 10ms --update-rate 2";
    model("follow", &format!("{flags} --follow-lag 400ms"))
        .has("outdated", 100_000.0 * (1.0 - (-0.041f64).exp()), 0.1)
        .has("origin_loads", 2000.0, 0.08)
        .none("waited");
    // Without it a row is right only until its first change, some 10 s into the 1,000.
    model("logical", flags).has("outdated", 99_000.0, 0.02);
}

#[test]
fn follow_fills_a_cold_cache_in_batches() {
    // Two queries of 500 keys, which end at 0.2 s and 0.4 s.
    model("follow", "--cold --keys 1000 --zipf 0 --ttl 1h")
        .has("origin_loads", 2.0, 0.0)
        .has("wrongly_empty", 300.0, 0.15);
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

/// Runs one strategy on both engines.
#[track_caller]
fn assert_engines_agree(cli: &Cli, strategy: &str, flags: &str, metrics: &[&str]) {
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
