//! What bulk work does to another client of the same server.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::data::{Files, KEY};
use crate::measure::{cachectl, median, timed};
use crate::support::Redis;

/// The p50, p99 and maximum, in milliseconds, of a GET a millisecond while `work` runs.
fn felt(redis: &Redis, work: impl FnOnce()) -> [f64; 3] {
    let (mut connection, done) = (redis.connect(), AtomicBool::new(false));
    let mut waits = std::thread::scope(|scope| {
        let neighbour = scope.spawn(|| {
            let mut waits = Vec::new();
            while !done.load(Ordering::Relaxed) {
                let asked = Instant::now();
                redis::cmd("GET")
                    .arg("other")
                    .exec(&mut connection)
                    .unwrap();
                waits.push(asked.elapsed().as_secs_f64() * 1e3);
                std::thread::sleep(Duration::from_millis(1));
            }
            waits
        });
        work();
        done.store(true, Ordering::Relaxed);
        neighbour.join().unwrap()
    });
    waits.sort_by(f64::total_cmp);
    [0.5, 0.99, 1.0].map(|share| waits[((waits.len() - 1) as f64 * share) as usize])
}

pub fn run(files: &Files) {
    let redis = Redis::start();
    let inspect = || _ = timed(cachectl(&redis.url()).args(["inspect", "--summary"]), None);
    let on_keys = |words: &[&str]| _ = timed(cachectl(&redis.url()).args(words).args(KEY), None);
    let csv = files.path("rows.csv");
    let csv = csv.to_str().unwrap();
    let expire = || on_keys(&["expire", "--in", "1h", "--yes"]);
    let refresh = || on_keys(&["refresh", "--from", csv]);
    let sweep = || {
        on_keys(&["preheat", csv, "--expire-at", "2020-01-01"]);
        on_keys(&["sweep", "--yes"]);
    };
    let works: [(&str, &dyn Fn(), bool, &str); 7] = [
        (
            "nothing",
            &|| std::thread::sleep(Duration::from_secs(1)),
            true,
            "get",
        ),
        (
            "`redis-cli --pipe`",
            &|| _ = crate::pipe(&redis, files),
            true,
            "set",
        ),
        (
            "`preheat`",
            &|| _ = crate::warm(&redis.url(), files, "rows.csv"),
            true,
            "mset",
        ),
        ("`inspect --summary`", &inspect, false, "scan"),
        ("`expire --yes`", &expire, false, "eval"),
        ("`refresh` of every key", &refresh, false, "eval"),
        ("`preheat`, then `sweep --yes`", &sweep, true, "eval"),
    ];
    println!("\n| Beside | p50 | p99 | Max | Its main command, mean |\n|---|---|---|---|---|");
    for (name, work, from_empty, command) in works {
        let round = |_| {
            if from_empty {
                redis.tell("FLUSHALL SYNC");
            }
            redis.tell("CONFIG RESETSTAT");
            felt(&redis, work)
        };
        let rounds: Vec<[f64; 3]> = (0..3).map(round).collect();
        let [p50, p99, max] =
            [0, 1, 2].map(|index| median(rounds.iter().map(|round| round[index])));
        let micros = redis.command_stat(command, "usec_per_call");
        println!(
            "| {name} | {p50:.2} ms | {p99:.2} ms | {max:.1} ms | {} {:.3} ms |",
            command.to_uppercase(),
            micros / 1e3
        );
    }
    println!();
}
