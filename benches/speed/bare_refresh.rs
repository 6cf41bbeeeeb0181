//! What Redis alone needs to reload keys under their locks, with every command ready-made.

use std::fs::File;
use std::io::{BufWriter, Write};

use redis::cmd;

use crate::changes::{ROWS, Table};
use crate::data::Files;
use crate::limits::pipe_file;
use crate::measure::compare;
use crate::support::Redis;

const ROUNDS: usize = 5;
const KEYS_A_SCRIPT: usize = 100;
const TOKEN: &str = "cachectl-00000000000000000000000000000000:1";

// The least that each step can be. They know only string locks, and values that exist.
const TAKE: &str = "for i=1,#KEYS do assert(redis.call('SET',KEYS[i],ARGV[i],'NX','PX',10000)) end";
const SWAP: &str = "for i=1,#KEYS do assert(redis.call('GET',KEYS[i])==ARGV[i])
    redis.call('SET',KEYS[i],ARGV[#KEYS+i]) end";
const RELEASE: &str = "local held=redis.call('MGET',unpack(KEYS))
    for i=1,#KEYS do assert(held[i]==ARGV[i]) end redis.call('DEL',unpack(KEYS))";

/// Each key is swapped for the value that it has now.
fn write_commands(redis: &Redis, files: &Files) {
    let mut file = BufWriter::new(File::create(files.path("refresh.resp")).unwrap());
    let mut reader = redis.connect();
    let ids: Vec<u64> = (1..=ROWS).collect();
    for ids in ids.chunks(KEYS_A_SCRIPT) {
        let named = |prefix| -> Vec<String> {
            ids.iter().map(|id| format!("{prefix}:shop:{id}")).collect()
        };
        let (keys, locks, tokens) = (named("cache"), named("lock"), vec![TOKEN; ids.len()]);
        let values: Vec<Vec<u8>> = cmd("MGET").arg(&keys).query(&mut reader).unwrap();
        let mut steps = redis::pipe();
        steps.cmd("EVAL").arg((TAKE, ids.len(), &locks, &tokens));
        steps.cmd("MGET").arg(&keys);
        for key in &keys {
            steps.cmd("PTTL").arg(key);
        }
        steps
            .cmd("EVAL")
            .arg((SWAP, ids.len(), &keys, &values, &values));
        steps.cmd("EVAL").arg((RELEASE, ids.len(), &locks, &tokens));
        file.write_all(&steps.get_packed_pipeline()).unwrap();
    }
    file.flush().unwrap();
}

pub fn run(files: &Files) {
    let (redis, other) = (Redis::start(), Redis::start());
    let table = Table::on_each_server(ROWS).next().unwrap();
    table.preheat(&redis);
    write_commands(&redis, files);
    compare(
        "Ready-made locks, reads, compare-and-sets and releases of 200,000 keys",
        "their `preheat` from MariaDB",
        ROUNDS,
        || pipe_file(&redis, files, "refresh.resp"),
        || table.preheat(&other),
    );
    assert_eq!(redis.size(), ROWS);
}
