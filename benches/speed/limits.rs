//! What the server alone needs for the commands that cachectl sends, which no client can go below.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::time::Instant;

use crate::data::{Files, KEY};
use crate::measure::{Sample, cachectl, compare, redis_cli, timed};
use crate::support::{Cluster, Redis};
use crate::{census, load, pipe};

const ROUNDS: usize = 5;
const PIPE: &str = "`redis-cli --pipe`";
const SLOTS: usize = 16384;
/// About as many of these rows as `preheat` sorts by slot at a time.
const ROWS_SORTED_AT_ONCE: usize = 125_000;

fn stopwatch(work: impl FnOnce()) -> Sample {
    let started = Instant::now();
    work();
    Sample {
        seconds: started.elapsed().as_secs_f64(),
        peak_kib: None,
    }
}

/// Each page of keys is read in one round trip with the next SCAN.
fn bare_census(redis: &Redis) -> Sample {
    stopwatch(|| {
        let mut connection = redis.connect();
        let mut cursor = Some(0u64);
        let mut keys: Vec<Vec<u8>> = Vec::new();
        while cursor.is_some() || !keys.is_empty() {
            let mut commands = redis::pipe();
            if !keys.is_empty() {
                commands.cmd("MGET").arg(&keys);
            }
            let options = ["MATCH", "cache:shop:*", "COUNT", "1000"];
            commands.cmd("SCAN").arg(cursor.unwrap_or(0)).arg(&options);
            let mut replies: Vec<redis::Value> = commands.query(&mut connection).unwrap();
            let (next, page): (u64, Vec<Vec<u8>>) =
                redis::from_redis_value(replies.pop().unwrap()).unwrap();
            keys = if cursor.is_some() { page } else { Vec::new() };
            cursor = cursor.and((next != 0).then_some(next));
        }
    })
}

fn slot(key: &str) -> usize {
    usize::from(crc16::State::<crc16::XMODEM>::calculate(key.as_bytes()) % SLOTS as u16)
}

fn write_mset(reader: &mut redis::Connection, keys: &[String], file: &mut impl Write) {
    let values: Vec<Vec<u8>> = redis::cmd("MGET").arg(keys).query(reader).unwrap();
    assert!(values.iter().all(|value| !value.is_empty()));
    let pairs: Vec<_> = keys.iter().zip(values).collect();
    let command = redis::cmd("MSET").arg(&pairs).get_packed_command();
    file.write_all(&command).unwrap();
}

/// They are in the file's order. In SCAN's they would fall into neighbouring buckets, and be far
/// cheaper for the server than any client could make them.
fn keys(files: &Files) -> Vec<String> {
    let ids = 1..=files.rows;
    ids.map(|id| format!("cache:shop:{id}")).collect()
}

/// Writes what `redis` holds to a file, as MSETs for one server.
pub fn write_msets(redis: &Redis, files: &Files, name: &str) {
    let mut file = BufWriter::new(File::create(files.path(name)).unwrap());
    let mut reader = redis.connect();
    for keys in keys(files).chunks(250) {
        write_mset(&mut reader, keys, &mut file);
    }
}

/// The same by slot, with a file for each of three primaries.
fn write_msets_by_slot(redis: &Redis, files: &Files) {
    let create = |name: &str| BufWriter::new(File::create(files.path(name)).unwrap());
    let mut reader = redis.connect();
    let mut shards = ["0.resp", "1.resp", "2.resp"].map(create);
    for window in keys(files).chunks_mut(ROWS_SORTED_AT_ONCE) {
        window.sort_by_cached_key(|key| slot(key));
        for keys in window.chunk_by(|one, next| slot(one) == slot(next)) {
            let slot = slot(&keys[0]);
            let shard = (1..3).filter(|shard| slot >= shard * SLOTS / 3).count();
            write_mset(&mut reader, keys, &mut shards[shard]);
        }
    }
}

pub fn pipe_file(redis: &Redis, files: &Files, name: &str) -> Sample {
    timed(
        redis_cli(redis).arg("--pipe"),
        Some(File::open(files.path(name)).unwrap()),
    )
}

/// What no check can do without: it reads the file, and keeps a copy.
fn bare_copy(files: &Files) -> Sample {
    stopwatch(|| {
        let mut rows = File::open(files.path("rows.csv")).unwrap();
        let mut copy = tempfile::tempfile().unwrap();
        let mut chunk = vec![0; 1 << 18];
        while let length @ 1.. = rows.read(&mut chunk).unwrap() {
            copy.write_all(&chunk[..length]).unwrap();
        }
    })
}

fn write_shuffled(files: &Files) {
    let text = std::fs::read_to_string(files.path("rows.csv")).unwrap();
    let mut lines: Vec<&str> = text.lines().collect();
    fastrand::Rng::with_seed(1).shuffle(&mut lines[1..]);
    let mut file = File::create(files.path("shuffled.csv")).unwrap();
    file.write_all(lines.join("\n").as_bytes()).unwrap();
    file.sync_all().unwrap();
}

pub fn check(files: &Files) {
    write_shuffled(files);
    let redis = Redis::start();
    let nowhere = format!("unix://{}", files.path("no-server").display());
    let peer = || pipe(&redis, files);
    for (work, name) in [
        ("Checking the CSV, and no more", "rows.csv"),
        ("Checking its rows in random order", "shuffled.csv"),
    ] {
        let check = || {
            let mut command = cachectl(&nowhere);
            command.arg("preheat").arg(files.path(name)).args(KEY);
            timed(command.arg("--dry-run"), None)
        };
        compare(work, PIPE, ROUNDS, check, peer);
    }
    let work = "Copying the CSV, and no more";
    compare(work, PIPE, ROUNDS, || bare_copy(files), peer);
}

pub fn run(files: &Files) {
    let redis = Redis::start();
    load(&redis, &redis.url(), files, "rows.csv");
    compare(
        "`inspect --summary`",
        "bare `SCAN` and `MGET`",
        ROUNDS,
        || census(&redis.url()),
        || bare_census(&redis),
    );
    write_msets(&redis, files, "msets.resp");
    write_msets_by_slot(&redis, files);

    let msets = || {
        redis.tell("FLUSHALL SYNC");
        pipe_file(&redis, files, "msets.resp")
    };
    compare("Ready-made `MSET`s", PIPE, ROUNDS, msets, || {
        pipe(&redis, files)
    });

    let cluster = Cluster::start();
    let msets_by_slot = || {
        cluster.0.iter().for_each(|node| node.tell("FLUSHALL SYNC"));
        let sample = stopwatch(|| {
            std::thread::scope(|scope| {
                for (index, node) in cluster.0.iter().enumerate() {
                    scope.spawn(move || pipe_file(node, files, &format!("{index}.resp")));
                }
            })
        });
        assert_eq!(cluster.size(), files.rows);
        sample
    };
    compare(
        "Ready-made `MSET`s into 3 primaries",
        "into one server",
        ROUNDS,
        msets_by_slot,
        msets,
    );
}
