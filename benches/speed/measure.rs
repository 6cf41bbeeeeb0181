//! Timing whole commands, side by side.

use std::env;
use std::fs::File;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::support::{BINARY, Redis, program};

/// Names a binary to measure in place of this build's, such as one from an archive.
const OWN: &str = "CACHECTL_BENCH_BINARY";
/// Names one to measure beside it, such as the last release.
const OTHER: &str = "CACHECTL_BENCH_OTHER";

static IS_OTHERS_TURN: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub peak_kib: Option<u64>,
}

/// The binary whose turn it is.
pub fn binary() -> Command {
    let is_other = IS_OTHERS_TURN.load(Ordering::Relaxed);
    let named = env::var_os(if is_other { OTHER } else { OWN });
    Command::new(named.unwrap_or(BINARY.into()))
}

pub fn cachectl(url: &str) -> Command {
    let mut command = binary();
    command.args(["--quiet", "--url", url]);
    command
}

pub fn redis_cli(redis: &Redis) -> Command {
    let mut command = Command::new(program("redis-cli"));
    command.args(["-h", "127.0.0.1", "-p", &redis.port.to_string()]);
    command
}

/// Wall time, and peak resident memory as GNU time reports it.
pub fn timed(command: &mut Command, stdin: Option<File>) -> Sample {
    let mut wrapped = Command::new(program("time"));
    wrapped
        .args(["-f", "%M"])
        .arg(command.get_program())
        .args(command.get_args());
    let started = Instant::now();
    let output = wrapped
        .stdin(stdin.map_or_else(Stdio::null, Stdio::from))
        .output()
        .unwrap();
    let (seconds, stderr) = (
        started.elapsed().as_secs_f64(),
        String::from_utf8_lossy(&output.stderr),
    );
    assert!(output.status.success(), "{command:?}: {stderr}");
    Sample {
        seconds,
        peak_kib: stderr.lines().last().and_then(|line| line.parse().ok()),
    }
}

/// The mean of 200 runs, for a command that takes milliseconds.
pub fn many_times(command: &mut Command) -> Sample {
    let started = Instant::now();
    (0..200).for_each(|_| assert!(command.stdout(Stdio::null()).status().unwrap().success()));
    Sample {
        seconds: started.elapsed().as_secs_f64() / 200.0,
        ..timed(command, None)
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints a row of the table, and a second for the other build if there is one. They take turns
/// within each round, so that both meet the same machine.
pub fn compare(
    work: &str,
    peer: &str,
    rounds: usize,
    mut ours: impl FnMut() -> Sample,
    mut theirs: impl FnMut() -> Sample,
) {
    let rounds = env::var("CACHECTL_BENCH_ROUNDS").map_or(rounds, |given| given.parse().unwrap());
    let has_other = env::var_os(OTHER).is_some();
    let (mut pairs, mut other_pairs) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        pairs.push((ours(), theirs()));
        if has_other {
            IS_OTHERS_TURN.store(true, Ordering::Relaxed);
            other_pairs.push((ours(), theirs()));
            IS_OTHERS_TURN.store(false, Ordering::Relaxed);
        }
    }
    print_row(work, peer, &pairs);
    if has_other {
        print_row("The same, with the other build", peer, &other_pairs);
    }
}

fn print_row(work: &str, peer: &str, pairs: &[(Sample, Sample)]) {
    let ratios = || {
        pairs
            .iter()
            .map(|(ours, theirs)| ours.seconds / theirs.seconds)
    };
    let show = |seconds: f64| {
        if seconds < 0.1 {
            format!("{:.2} ms", seconds * 1e3)
        } else {
            format!("{seconds:.2} s")
        }
    };
    let peak_kib = pairs.iter().filter_map(|pair| pair.0.peak_kib).max();
    println!(
        "| {work} | {peer} | {} | {} | {:.2} ({:.2} to {:.2}) | {} |",
        show(median(pairs.iter().map(|pair| pair.0.seconds))),
        show(median(pairs.iter().map(|pair| pair.1.seconds))),
        median(ratios()),
        ratios().fold(f64::MAX, f64::min),
        ratios().fold(0.0, f64::max),
        peak_kib.map_or(String::new(), |kib| format!(
            "{:.0} MB",
            kib as f64 * 1024.0 / 1e6
        )),
    );
}
