//! What each strategy does in the model, under each scenario.

use super::*;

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
