//! What Redis and the database each need to reload keys, with every command ready-made.

use std::fs::File;
use std::io::{BufWriter, Write};

use redis::cmd;

use crate::changes::{ROWS, Table};
use crate::data::Files;
use crate::limits::pipe_file;
use crate::measure::{compare, timed};
use crate::support::Redis;

const ROUNDS: usize = 5;
const KEYS_A_SCRIPT: usize = 100;
const KEYS_A_QUERY: usize = 500;

// The least that each step can be. They know only string locks, and values that exist.
const TAKE: &str = "for i=1,#KEYS do assert(redis.call('SET',KEYS[i],ARGV[i],'NX','PX',10000)) end";
const SWAP: &str = "for i=1,#KEYS do assert(redis.call('GET',KEYS[i])==ARGV[i])
    redis.call('SET',KEYS[i],ARGV[#KEYS+i],'KEEPTTL') end";
const RELEASE: &str = "local held=redis.call('MGET',unpack(KEYS))
    for i=1,#KEYS do assert(held[i]==ARGV[i]) end redis.call('DEL',unpack(KEYS))";

/// The keys come in SCAN's order, and each gets a token and a value that Lua has not met before.
fn write_commands(redis: &Redis, files: &Files) {
    let mut file = BufWriter::new(File::create(files.path("refresh.resp")).unwrap());
    let mut reader = redis.connect();
    let mut cursor = Some(0u64);
    while let Some(at) = cursor {
        let mut scan = cmd("SCAN");
        scan.arg((at, "MATCH", "cache:shop:*", "COUNT", 1000));
        let (next, page): (u64, Vec<String>) = scan.query(&mut reader).unwrap();
        cursor = (next != 0).then_some(next);
        file.write_all(&scan.get_packed_command()).unwrap();
        for keys in page.chunks(KEYS_A_SCRIPT) {
            let old: Vec<String> = cmd("MGET").arg(keys).query(&mut reader).unwrap();
            file.write_all(&reload(keys, &old)).unwrap();
        }
    }
    file.flush().unwrap();
}

fn reload(keys: &[String], old: &[String]) -> Vec<u8> {
    let for_each_key = |make: fn(&String) -> String| keys.iter().map(make).collect::<Vec<_>>();
    let locks = for_each_key(|key| key.replace("cache", "lock"));
    let tokens = for_each_key(|_| format!("cachectl-{:032x}:1", fastrand::u128(..)));
    let new: Vec<String> = old.iter().map(|old| old.replace("Old", "New")).collect();
    let mut steps = redis::pipe();
    steps.cmd("EVAL").arg((TAKE, keys.len(), &locks, &tokens));
    steps.cmd("MGET").arg(keys);
    for key in keys {
        steps.cmd("PTTL").arg(key);
    }
    steps.cmd("EVAL").arg((SWAP, keys.len(), keys, old, &new));
    steps
        .cmd("EVAL")
        .arg((RELEASE, keys.len(), &locks, &tokens));
    steps.get_packed_pipeline()
}

/// The rows of the keys in `redis`, in the order of its hash table, as SCAN has them too.
fn write_queries(redis: &Redis, files: &Files) {
    let mut file = BufWriter::new(File::create(files.path("refresh.sql")).unwrap());
    let keys: Vec<String> = cmd("KEYS").arg("*").query(&mut redis.connect()).unwrap();
    for keys in keys.chunks(KEYS_A_QUERY) {
        let ids = keys.join(",").replace("cache:shop:", "");
        writeln!(file, "select * from shop where id in ({ids});").unwrap();
    }
    file.flush().unwrap();
}

pub fn run(files: &Files) {
    let (redis, other) = (Redis::start(), Redis::start());
    for table in Table::on_each_server(ROWS) {
        let peer = format!("their `preheat` from {}", table.name);
        let preheat = || table.preheat(&other);
        let commands = || {
            table.preheat(&redis);
            write_commands(&redis, files);
            pipe_file(&redis, files, "refresh.resp")
        };
        let work = "Ready-made locks, reads, compare-and-sets and releases of 200,000 keys";
        compare(work, &peer, ROUNDS, commands, preheat);
        assert_eq!(redis.size(), ROWS);

        write_queries(&redis, files);
        let queries = || {
            let queries = File::open(files.path("refresh.sql")).unwrap();
            timed(&mut table.database.session(), Some(queries))
        };
        let work = "Ready-made queries for their rows";
        compare(work, &peer, ROUNDS, queries, preheat);
    }
}
