//! The simulator's speed, and how well its two engines agree.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::data::Files;
use crate::measure::{binary, cachectl, compare, median, timed};
use crate::support::{Redis, program, succeed};

fn simulate(redis: &Redis, flags: &str) -> Value {
    let output = cachectl(&redis.url())
        .args(["simulate", "--json"])
        .args(flags.split(' '))
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

const TRACE_LINES: u64 = 10_000_000;
const TRACE_RATE: u64 = 5000;
const TRACE_KEYS: u32 = 100_000;

/// An nginx log whose keys follow Zipf's law, as generated requests do. One line in ten is a second
/// out of order.
fn write_log(path: &Path, lines: u64) {
    let mut total = 0.0;
    let mut popularity = Vec::new();
    for rank in 1..=TRACE_KEYS {
        total += 1.0 / f64::from(rank);
        popularity.push(total);
    }
    let mut rng = fastrand::Rng::with_seed(1);
    let mut log = BufWriter::new(File::create(path).unwrap());
    for line in 0..lines {
        let second = (line / TRACE_RATE).saturating_sub(u64::from(line % 10 == 0));
        let time = format!("10/Oct/2030:13:{:02}:{:02} +0800", second / 60, second % 60);
        let point = rng.f64() * total;
        let shop = popularity.partition_point(|sum| *sum <= point);
        let client = rng.u8(..);
        writeln!(
            log,
            r#"10.0.0.{client} - - [{time}] "GET /shop/{shop}?from=app HTTP/1.1" 200 512 "https://shop.example/" "Mozilla/5.0 (X11; Linux x86_64)""#
        )
        .unwrap();
    }
    log.into_inner().unwrap().sync_all().unwrap();
}

/// A log through the three default strategies, beside as many generated requests. The shorter log
/// has nearly the same keys, so the two rows show whether memory grows with the lines.
fn trace(redis: &Redis, files: &Files) {
    let path = files.path("access.log");
    let simulate = || {
        let mut command = cachectl(&redis.url());
        command.args("simulate --ttl 5m --stagger --origin-latency 20ms".split(' '));
        command
    };
    for lines in [TRACE_LINES / 5, TRACE_LINES] {
        write_log(&path, lines);
        let seconds = lines / TRACE_RATE;
        let generated = format!("--rate {TRACE_RATE} --keys {TRACE_KEYS} --duration {seconds}");
        let pattern = ["--trace-key", r"GET /shop/(\d+)"];
        compare(
            &format!("`simulate --trace`, {lines} lines"),
            "as many generated requests",
            3,
            || timed(simulate().arg("--trace").arg(&path).args(pattern), None),
            || timed(simulate().args(generated.split(' ')), None),
        );
    }
    std::fs::remove_file(path).unwrap();
}

/// Seeds share out the cores, so eight on two should take about four times as long as one.
pub fn seeds(_: &Files) {
    let run = |seeds: &str| {
        let load = "simulate --keys 10000 --ttl 1m --warm-up 1m --duration 10m --rate 2000 --seeds";
        timed(binary().args(load.split(' ')).arg(seeds), None)
    };
    compare(
        "`simulate --seeds 8`",
        "one seed",
        3,
        || run("8"),
        || run("1"),
    );
}

pub fn speed(files: &Files) {
    let redis = Redis::start();
    trace(&redis, files);
    let mut peers = Vec::new();
    let mut valid = 0;
    let mut lags = Vec::new();
    let mut ratios = Vec::new();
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
