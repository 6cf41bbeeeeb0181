//! `cargo bench` runs every part but `scale`, `transaction`, `deletion` and `faults`;
//! `cargo bench -- preheat scale` runs those named.
//!
//! Each part starts its own servers, alternates cachectl with its peer, and prints the median of
//! the ratios. docs/performance.md has the method.

mod bare_refresh;
mod changes;
mod collections;
mod data;
mod follow;
mod healing;
mod joins;
mod limits;
mod measure;
mod neighbours;
mod payloads;
mod profile;
mod simulation;
// The tests' servers, of which this needs only some.
#[allow(dead_code, unused_imports)]
#[path = "../../tests/support/mod.rs"]
mod support;

use std::fs::File;
use std::process::Command;
use std::time::Duration;

use changes::Table;
use data::{Files, KEY};
use measure::{Sample, cachectl, compare, many_times, redis_cli, timed};
use support::{Cluster, Redis, Relay};

const ROWS: u64 = 1_000_000;
const ROUNDS: usize = 7;
const ONLY_IF_NAMED: [&str; 4] = ["scale", "transaction", "deletion", "faults"];

type Part = (&'static str, fn(&Files));

fn main() {
    let named: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let parts: &[Part] = &[
        ("preheat", preheat),
        ("again", preheat_again),
        ("payload", payloads::run),
        ("cluster", cluster),
        ("collections", collections::run),
        ("large-key", collections::large_key),
        ("read", read),
        ("delay", delay),
        ("sql", sql),
        ("follow", follow::run),
        ("joins", joins::run),
        ("refill", follow::refill),
        ("watch", follow::watch),
        ("mending", follow::mending),
        ("isolation", healing::isolation),
        ("caches", healing::many_caches),
        ("changes", changes::run),
        ("check", limits::check),
        ("limits", limits::run),
        ("bare-refresh", bare_refresh::run),
        ("profile", profile::run),
        ("neighbours", neighbours::run),
        ("simulate", simulation::speed),
        ("seeds", simulation::seeds),
        ("agreement", simulation::agreement),
        ("scale", scale),
        ("transaction", follow::huge_transaction),
        ("deletion", healing::huge_deletion),
        ("faults", healing::faults),
    ];
    assert!(
        named
            .iter()
            .all(|name| parts.iter().any(|part| part.0 == name)),
        "the parts are {:?}",
        parts.iter().map(|part| part.0).collect::<Vec<_>>()
    );
    let files = Files::write(ROWS);
    println!(
        "{} rows of {} bytes; envelopes of {} bytes",
        ROWS, files.row_bytes, files.envelope_bytes
    );
    println!(
        "| Work | Peer | cachectl | Peer | Ratio (range) | Peak memory |\n|---|---|---|---|---|---|"
    );
    for &(name, part) in parts {
        if named.iter().any(|named| named == name)
            || named.is_empty() && !ONLY_IF_NAMED.contains(&name)
        {
            part(&files);
        }
    }
}

fn warm(url: &str, files: &Files, name: &str) -> Sample {
    timed(
        cachectl(url).arg("preheat").arg(files.path(name)).args(KEY),
        None,
    )
}

fn load(redis: &Redis, url: &str, files: &Files, name: &str) -> Sample {
    redis.tell("FLUSHALL SYNC");
    let sample = warm(url, files, name);
    assert_eq!(redis.size(), files.rows);
    sample
}

fn pipe(redis: &Redis, files: &Files) -> Sample {
    redis.tell("FLUSHALL SYNC");
    let sample = timed(
        redis_cli(redis).arg("--pipe"),
        Some(File::open(files.path("sets.resp")).unwrap()),
    );
    assert_eq!(redis.size(), files.rows);
    sample
}

fn preheat(files: &Files) {
    let redis = Redis::start();
    for (work, name) in [
        ("`preheat` from CSV", "rows.csv"),
        ("`preheat` from JSON Lines", "rows.jsonl"),
    ] {
        compare(
            work,
            "`redis-cli --pipe`",
            ROUNDS,
            || load(&redis, &redis.url(), files, name),
            || pipe(&redis, files),
        );
    }
}

fn preheat_again(files: &Files) {
    let (full, empty) = (Redis::start(), Redis::start());
    load(&full, &full.url(), files, "rows.csv");
    compare(
        "`preheat` over keys that exist",
        "into an empty Redis",
        ROUNDS,
        || warm(&full.url(), files, "rows.csv"),
        || load(&empty, &empty.url(), files, "rows.csv"),
    );
}

fn cluster(files: &Files) {
    let (cluster, single) = (Cluster::start(), Redis::start());
    let into_cluster = || {
        cluster.0.iter().for_each(|node| node.tell("FLUSHALL SYNC"));
        let sample = warm(&cluster.url(), files, "rows.csv");
        assert_eq!(cluster.size(), files.rows);
        sample
    };
    compare(
        "`preheat` into 3 primaries",
        "into one server",
        ROUNDS,
        into_cluster,
        || load(&single, &single.url(), files, "rows.csv"),
    );
}

fn census(url: &str) -> Sample {
    timed(
        cachectl(url).args([
            "inspect",
            "cache:shop:*",
            "--summary",
            "--fail-on",
            "stale,malformed",
        ]),
        None,
    )
}

fn verify(redis: &Redis, files: &Files, more: &[&str]) -> Sample {
    let csv = files.path("rows.csv");
    timed(
        cachectl(&redis.url())
            .arg("verify")
            .arg(csv)
            .args(KEY)
            .args(more),
        None,
    )
}

fn read(files: &Files) {
    let (redis, other) = (Redis::start(), Redis::start());
    load(&redis, &redis.url(), files, "rows.csv");
    // Some keys with a TTL and some held locks, so that neither check has nothing to find.
    for id in (1..files.rows).step_by(10_000) {
        redis.tell(&format!("EXPIRE cache:shop:{id} 3600"));
        redis.tell(&format!("SET lock:shop:{id} 1 EX 3600"));
    }
    compare(
        "`inspect --summary`",
        "`redis-cli --bigkeys`",
        3,
        || census(&redis.url()),
        || timed(redis_cli(&redis).arg("--bigkeys"), None),
    );
    compare(
        "`init`",
        "`inspect --summary`",
        ROUNDS,
        || timed(cachectl(&redis.url()).args(["init", "--output", "-"]), None),
        || census(&redis.url()),
    );
    compare(
        "`verify`",
        "`redis-cli --pipe`",
        ROUNDS,
        || verify(&redis, files, &[]),
        || pipe(&other, files),
    );
    compare(
        "`verify --fresh-for --compare-data`",
        "`redis-cli --pipe`",
        3,
        || verify(&redis, files, &["--fresh-for", "1m", "--compare-data"]),
        || pipe(&other, files),
    );
    for command in ["inspect", "get"] {
        let ours = || many_times(cachectl(&redis.url()).args([command, "cache:shop:7"]));
        compare(
            &format!("`{command} KEY`"),
            "`redis-cli get`",
            ROUNDS,
            ours,
            || many_times(redis_cli(&redis).args(["get", "cache:shop:7"])),
        );
    }
    let sweep = || {
        timed(
            cachectl(&other.url())
                .arg("preheat")
                .arg(files.path("rows.csv"))
                .args(KEY)
                .args(["--expire-at", "2020-01-01"]),
            None,
        );
        let sample = timed(
            cachectl(&other.url()).args(["sweep", "cache:shop:*", "--yes"]),
            None,
        );
        assert_eq!(other.size(), 0);
        sample
    };
    compare(
        "`sweep --yes` of every key",
        "`redis-cli --pipe`",
        3,
        sweep,
        || pipe(&other, files),
    );
}

/// Both sides go through a relay, so that its own cost cancels out.
fn delay(files: &Files) {
    let redis = Redis::start();
    let [far, near] = [5, 0].map(|ms| Relay::start(redis.port, Duration::from_millis(ms)));
    let [to_far, to_near] =
        [&far, &near].map(|relay| || load(&redis, &relay.url(), files, "rows.csv"));
    compare("`preheat`, 5 ms away", "no delay", ROUNDS, to_far, to_near);
    compare(
        "`inspect --summary`, 5 ms away",
        "no delay",
        ROUNDS,
        || census(&far.url()),
        || census(&near.url()),
    );
}

fn sql(files: &Files) {
    let redis = Redis::start();
    for table in Table::on_each_server(ROWS) {
        let name = table.name;
        let preheat = || {
            let sample = table.preheat(&redis);
            assert_eq!(redis.size(), ROWS);
            sample
        };
        let peer = || {
            let client = table.database.client(match name {
                "MariaDB" => "select * from shop",
                _ => "copy shop to stdout csv",
            });
            let mut to_file = Command::new("sh");
            to_file
                .args(["-c", r#"exec "$@" > "$0""#])
                .arg(files.path("export"));
            to_file.arg(client.get_program()).args(client.get_args());
            let exported = timed(&mut to_file, None);
            Sample {
                seconds: exported.seconds + pipe(&redis, files).seconds,
                ..exported
            }
        };
        compare(
            &format!("`preheat` from {name}"),
            "its client, then `--pipe`",
            5,
            preheat,
            peer,
        );
        preheat();
        compare(
            &format!("`sync` of equal rows, {name}"),
            "its `preheat`",
            3,
            || table.run(&redis, "sync"),
            preheat,
        );
    }
}

fn scale(small: &Files) {
    let (large, redis, other) = (Files::write(10 * ROWS), Redis::start(), Redis::start());
    compare(
        "`--pipe` of 10,000,000",
        "of 1,000,000",
        3,
        || pipe(&redis, &large),
        || pipe(&other, small),
    );
    let [ten, one] = [(&redis, &large), (&other, small)]
        .map(|(redis, files)| move || load(redis, &redis.url(), files, "rows.csv"));
    compare("`preheat` of 10,000,000", "of 1,000,000", 3, ten, one);
    compare(
        "`inspect --summary` of 10,000,000",
        "of 1,000,000",
        3,
        || census(&redis.url()),
        || census(&other.url()),
    );
    compare(
        "`verify` of 10,000,000",
        "of 1,000,000",
        3,
        || verify(&redis, &large, &[]),
        || verify(&other, small, &[]),
    );
    drop((redis, other));
    profile::run(&large);
}
