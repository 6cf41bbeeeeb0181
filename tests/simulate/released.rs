//! Figures recorded from release 0.1.0. People assert on them in CI, so a seed keeps its results.

use super::Run;
use crate::support::*;

const METRICS: [&str; 7] = [
    "requests",
    "stale",
    "failed",
    "origin_loads",
    "origin_peak",
    "p99_ms",
    "max_ms",
];

/// Each line of `recorded` is a strategy and its `METRICS`.
#[track_caller]
fn assert_unchanged(flags: &str, recorded: &str) {
    let ran = Cli::offline()
        .run(&format!("simulate --json --strategy all {flags}"))
        .ok();
    for (index, line) in recorded.lines().enumerate() {
        let run = Run::of(&ran, index);
        let words: Vec<&str> = line.split_whitespace().collect();
        assert_eq!(run.0["name"], words[0]);
        for (column, metric) in METRICS.iter().enumerate() {
            run.has(metric, words[column + 1].parse().unwrap(), 0.0);
        }
    }
}

#[test]
fn the_defaults() {
    assert_unchanged(
        "",
        "none 10093 0 0 365 186 285.183 297.274
         mutex 10093 0 0 2 1 201.8 201.8
         logical 10093 403 0 2 1 0.4 0.4
         logical-local 10093 384 0 384 100 0.2 0.2
         rate-limit 10093 0 363 22 11 0.2 200.4
         scheduled 10093 0 0 3 1 0.2 0.2
         xfetch 10093 0 0 4 2 0.2 200.4
         hybrid 10093 403 0 2 1 0.4 0.4",
    );
}

#[test]
fn an_avalanche_with_jitter() {
    assert_unchanged(
        "--scenario avalanche --keys 200 --rate 500 --jitter 30% --origin-jitter 50% --seed 7",
        "none 4941 0 0 238 15 68.991 75.235
         mutex 4941 0 0 200 12 72.255 101.0
         logical 4941 236 0 200 12 0.4 0.4
         logical-local 4941 238 0 238 15 0.2 0.2
         rate-limit 4941 0 1592 59 5 54.623 75.331
         scheduled 4941 0 0 400 10 0.2 0.2
         xfetch 4941 0 0 233 14 70.783 75.322
         hybrid 4941 5 0 200 12 72.063 101.0",
    );
}

#[test]
fn an_outage_with_updates_and_a_crash() {
    assert_unchanged(
        "--scenario origin-outage --rate 300 --keys 20 --stagger --absent-share 10% --update-rate 5 --crash-at 1s --seed 3",
        "none 3015 0 534 830 75 200.4 200.4
         mutex 3015 0 304 504 28 2723.839 5000.0
         logical 3015 618 0 153 17 0.4 0.4
         logical-local 3015 539 123 830 74 200.2 200.2
         rate-limit 3015 0 1035 108 10 200.4 200.4
         scheduled 3015 0 534 890 81 200.4 200.4
         xfetch 3015 0 543 886 72 200.4 200.4
         hybrid 3015 88 300 504 28 2723.839 5000.0",
    );
}
