//! The simulator's speed, and how well its two engines agree.

use std::process::Command;

use serde_json::Value;

use crate::data::Files;
use crate::measure::{cachectl, median, timed};
use crate::support::{Redis, program, succeed};

fn simulate(redis: &Redis, flags: &str) -> Value {
    let output = cachectl(&redis.url())
        .args(["simulate", "--json"])
        .args(flags.split(' '))
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn speed(_: &Files) {
    let redis = Redis::start();
    let (mut peers, mut valid, mut lags, mut ratios) = (Vec::new(), 0, Vec::new(), Vec::new());
    for _ in 0..3 {
        let mut peer = Command::new(program("redis-benchmark"));
        let csv = succeed(
            peer.args(["-h", "127.0.0.1", "-p", &redis.port.to_string()])
                .args("-t get -c 50 -n 300000 --csv".split(' ')),
        );
        let rate: f64 = csv
            .lines()
            .last()
            .and_then(|line| line.split('"').nth(3))
            .unwrap()
            .parse()
            .unwrap();
        let load = format!(
            "--strategy logical --keys 1000 --stagger --origin-latency 5ms --rate {rate:.0}"
        );
        let live = simulate(&redis, &format!("{load} --live --duration 5s"));
        valid += u32::from(live["valid"] == true && live["strategies"][0]["failed"] == 0);
        lags.push(live["lag_p99_ms"].as_f64().unwrap());
        let model = timed(
            cachectl(&redis.url())
                .arg("simulate")
                .args(load.split(' '))
                .args(["--duration", "60s"]),
            None,
        );
        ratios.push((60.0 / model.seconds, model.peak_kib.unwrap_or(0)));
        peers.push(rate);
    }
    println!(
        "\nredis-benchmark -t get -c 50: {:.0} requests/s",
        median(peers)
    );
    println!(
        "live engine at that rate: valid in {valid} of 3 runs, lag p99 {:.2} ms",
        median(lags)
    );
    let peak = ratios.iter().map(|ratio| ratio.1).max().unwrap_or(0) as f64 * 1024.0 / 1e6;
    println!(
        "model: {:.1} times that rate, in {peak:.0} MB",
        median(ratios.iter().map(|ratio| ratio.0))
    );
}

pub fn agreement(_: &Files) {
    let redis = Redis::start();
    let [model, live] = ["", " --live"].map(|engine| {
        simulate(
            &redis,
            &format!("--strategy all --keys 20 --hot-keys 2 --stagger{engine}"),
        )
    });
    println!(
        "\n| Strategy | Origin loads | Stale | Failed | p99, ms | Max, ms | Valid |\n|---|---|---|---|---|---|---|"
    );
    for (model, live) in model["strategies"]
        .as_array()
        .unwrap()
        .iter()
        .zip(live["strategies"].as_array().unwrap())
    {
        let cells = ["origin_loads", "stale", "failed", "p99_ms", "max_ms"].map(|metric| {
            let digits = usize::from(metric.ends_with("_ms"));
            format!(
                "{:.digits$} / {:.digits$}",
                model[metric].as_f64().unwrap(),
                live[metric].as_f64().unwrap()
            )
        });
        println!(
            "| `{}` | {} | {} |",
            model["name"].as_str().unwrap(),
            cells.join(" | "),
            live["valid"]
        );
    }
}
