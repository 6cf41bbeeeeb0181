//! Hashes and sorted sets beside the same commands, ready-made, and one very large key.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::data::Files;
use crate::measure::{Sample, cachectl, compare, redis_cli, timed};
use crate::support::Redis;

const ROUNDS: usize = 5;
const RANKINGS: u64 = 1000;

fn write_lines(path: &Path, lines: impl Iterator<Item = Vec<u8>>) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    lines.for_each(|line| file.write_all(&line).unwrap());
    file.into_inner().unwrap().sync_all().unwrap();
}

fn packed(words: &[&str]) -> Vec<u8> {
    redis::Cmd::new().arg(words).get_packed_command()
}

fn against_pipe(work: &str, peer: &str, files: &Files, source: &str, flags: &str, keys: u64) {
    let redis = Redis::start();
    let into_empty = |load: &dyn Fn() -> Sample| {
        redis.tell("FLUSHALL SYNC");
        let sample = load();
        assert_eq!(redis.size(), keys);
        sample
    };
    let preheat = || {
        let mut command = cachectl(&redis.url());
        timed(
            command
                .arg("preheat")
                .arg(files.path(source))
                .args(flags.split(' ')),
            None,
        )
    };
    let pipe = || {
        let commands = File::open(files.path("commands.resp")).unwrap();
        timed(redis_cli(&redis).arg("--pipe"), Some(commands))
    };
    compare(
        work,
        peer,
        ROUNDS,
        || into_empty(&preheat),
        || into_empty(&pipe),
    );
}

pub fn run(files: &Files) {
    let rows = std::fs::read_to_string(files.path("rows.jsonl")).unwrap();
    let hset = |row: &str| {
        let row: serde_json::Map<String, serde_json::Value> = serde_json::from_str(row).unwrap();
        let key = format!("cache:shop:{}", row["id"]);
        let mut hset = redis::cmd("HSET");
        hset.arg(&key);
        for (name, value) in &row {
            hset.arg(name)
                .arg(value.as_str().map_or(value.to_string(), str::to_owned));
        }
        let expire = packed(&["PEXPIRE", &key, "1800000"]);
        [packed(&["UNLINK", &key]), hset.get_packed_command(), expire].concat()
    };
    write_lines(&files.path("commands.resp"), rows.lines().map(hset));
    let flags = "--key cache:shop:{id} --as hash";
    let peer = "`--pipe` of `UNLINK`, `HSET`, `PEXPIRE`";
    against_pipe(
        "`preheat --as hash`",
        peer,
        files,
        "rows.csv",
        flags,
        files.rows,
    );

    // No two neighbours share a key.
    let row = |id: u64| [id * 7 % RANKINGS, id, id * 31 % 10_007].map(|number| number.to_string());
    let lines = (0..files.rows).map(|id| (row(id).join(",") + "\n").into_bytes());
    write_lines(
        &files.path("ranks.csv"),
        [b"board,id,score\n".to_vec()].into_iter().chain(lines),
    );
    let zadd =
        |[board, id, score]: [String; 3]| packed(&["ZADD", &format!("rank:{board}"), &score, &id]);
    write_lines(
        &files.path("commands.resp"),
        (0..files.rows).map(row).map(zadd),
    );
    let flags = "--key rank:{board} --as zset --value id --score score";
    let work = "`preheat --as zset` into 1,000 keys";
    against_pipe(
        work,
        "`--pipe` of a `ZADD` a row",
        files,
        "ranks.csv",
        flags,
        RANKINGS,
    );
}

/// Replaces a key that has an element for each row, while a reader polls its size.
pub fn large_key(files: &Files) {
    println!(
        "\n| One key of | `preheat` | `sync` of all rows | Of one | Sizes seen | Slowest command |\n|---|---|---|---|---|---|"
    );
    let write = |name: &str, ids: std::ops::Range<u64>| {
        let lines = ids.map(|id| format!("{id},{id}\n").into_bytes());
        write_lines(
            &files.path(name),
            [b"id,n\n".to_vec()].into_iter().chain(lines),
        );
    };
    write("old.csv", 0..files.rows);
    write("new.csv", files.rows..2 * files.rows + 1);
    write("edited.csv", 0..files.rows - 1);
    for (flags, count) in [
        ("--as hash --field id --value n", "HLEN"),
        ("--as list --value id", "LLEN"),
        ("--as set --value id", "SCARD"),
        ("--as zset --value id --score n", "ZCARD"),
    ] {
        let redis = Redis::with("slowlog-log-slower-than 1000\nslowlog-max-len 100000");
        let run = |command: &str, source: &str| {
            let mut line = cachectl(&redis.url());
            line.arg(command)
                .arg(files.path(source))
                .args(["--key", "big"]);
            timed(line.args(flags.split(' ')), None).seconds
        };
        run("preheat", "old.csv");
        let is_done = AtomicBool::new(false);
        let poll = || {
            let mut connection = redis.connect();
            let mut sizes = std::collections::BTreeSet::<u64>::new();
            while !is_done.load(Ordering::Relaxed) {
                sizes.insert(redis::cmd(count).arg("big").query(&mut connection).unwrap());
                std::thread::sleep(Duration::from_millis(1));
            }
            sizes
        };
        let (times, sizes) = std::thread::scope(|scope| {
            let reader = scope.spawn(poll);
            let steps = [
                ("preheat", "new.csv"),
                ("sync", "old.csv"),
                ("sync", "edited.csv"),
            ];
            let times = steps.map(|(command, source)| format!("{:.1} s", run(command, source)));
            is_done.store(true, Ordering::Relaxed);
            (times, reader.join().unwrap())
        });
        let log: Vec<(u64, u64, u64, Vec<String>, String, String)> = redis.ask("SLOWLOG GET -1");
        let slowest = log.iter().max_by_key(|entry| entry.2);
        let slowest = slowest.map_or("under 1 ms".to_owned(), |entry| {
            format!("{} {:.1} ms", entry.3[0], entry.2 as f64 / 1e3)
        });
        println!(
            "| `{flags}` | {} | {sizes:?} | {slowest} |",
            times.join(" | ")
        );
    }
}
