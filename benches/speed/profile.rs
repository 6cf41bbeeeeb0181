//! Where the time goes: how much of a run the server's one thread was busy, and in which commands.

use crate::data::Files;
use crate::measure::Sample;
use crate::support::Redis;
use crate::{census, warm};

const COMMANDS: [&str; 5] = ["mset", "scan", "mget", "pttl", "exists"];

fn busy(redis: &Redis) -> f64 {
    let seconds = |field| redis.info(field).parse::<f64>().unwrap();
    seconds("used_cpu_user") + seconds("used_cpu_sys")
}

/// Prints the middle one of three runs, by wall time.
fn row(redis: &Redis, name: &str, prepare: impl Fn(), work: impl Fn() -> Sample) {
    let mut runs = [(); 3].map(|()| {
        prepare();
        redis.tell("CONFIG RESETSTAT");
        let (before, wall) = (busy(redis), work().seconds);
        let inside = COMMANDS.map(|command| (command, redis.command_stat(command, "usec") / 1e6));
        (wall, busy(redis) - before, inside)
    });
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (wall, busy, inside) = runs[1];
    let inside: Vec<String> = inside
        .iter()
        .filter(|(_, seconds)| *seconds >= 0.01)
        .map(|(command, seconds)| format!("{} {seconds:.2} s", command.to_uppercase()))
        .collect();
    println!(
        "| {name} | {} | {wall:.2} s | {busy:.2} s | {} |",
        redis.size(),
        inside.join(", ")
    );
}

pub fn run(files: &Files) {
    let redis = Redis::start();
    println!("\n| Work | Keys | Wall | Server busy | Inside commands |\n|---|---|---|---|---|");
    for (name, file) in [
        ("`preheat`, CSV", "rows.csv"),
        ("`preheat`, JSON Lines", "rows.jsonl"),
    ] {
        row(
            &redis,
            name,
            || redis.tell("FLUSHALL SYNC"),
            || warm(&redis.url(), files, file),
        );
    }
    row(
        &redis,
        "`inspect --summary`",
        || (),
        || census(&redis.url()),
    );
}
