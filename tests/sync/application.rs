//! Passes beside an application that reads, rebuilds and writes the same keys.

use super::*;

/// The version in a key, or 0.
fn version(connection: &mut redis::Connection, id: u32) -> u32 {
    let value: Option<String> = redis::cmd("GET")
        .arg(format!("cache:shop:{id}"))
        .query(connection)
        .unwrap();
    let value: serde_json::Value = serde_json::from_str(&value.unwrap_or("{}".into())).unwrap();
    value["data"]["version"].as_u64().unwrap_or(0) as u32
}

/// Writers change rows and sometimes the cache; readers rebuild under the lock, with a plain SET
/// and a plain DEL. The application takes turns on a key among itself, so its own writes never go
/// backwards, and a version that does can only be ours.
#[test]
fn beside_a_live_application_no_newer_value_is_replaced_and_all_ends_equal() {
    const ROWS: u32 = 30;
    let (redis, database, cli) = warm(ROWS);
    database.run("pragma journal_mode = wal");
    let service = cli.spawn("sync --every 1ms --within 1m --on-gone delete --yes --format jsonl");
    let turns: Vec<std::sync::Mutex<u32>> = (0..=ROWS).map(|_| std::sync::Mutex::new(0)).collect();
    let is_over = AtomicBool::new(false);
    let act = |seed: u64| {
        let mut random = fastrand::Rng::with_seed(seed);
        let sql = rusqlite::Connection::open(database.folder.path().join("shop.db")).unwrap();
        let mut cache = redis.connect();
        while !is_over.load(Ordering::Relaxed) {
            let id = random.u32(1..=ROWS);
            let mut highest = turns[id as usize].lock().unwrap();
            let cached = version(&mut cache, id);
            assert!(
                cached >= *highest,
                "key {id} went back from {highest} to {cached}"
            );
            *highest = cached;
            let is_writer = random.bool();
            let lock = format!("lock:shop:{id}");
            if is_writer {
                sql.execute("update shop set version = version + 1 where id = ?", [id])
                    .unwrap();
            } else if !redis::cmd("SET")
                .arg(&[&lock, "1", "NX", "EX", "10"])
                .query::<bool>(&mut cache)
                .unwrap()
            {
                continue;
            }
            if !is_writer || random.bool() {
                *highest = sql
                    .query_row("select version from shop where id = ?", [id], |row| {
                        row.get(0)
                    })
                    .unwrap();
                let value = envelope(
                    &row(id, 20, *highest),
                    if random.bool() { FAR } else { PAST },
                );
                redis::cmd("SET")
                    .arg(format!("cache:shop:{id}"))
                    .arg(value)
                    .exec(&mut cache)
                    .unwrap();
            }
            if !is_writer {
                redis::cmd("DEL").arg(&lock).exec(&mut cache).unwrap();
            }
        }
    };
    let total = |outcome: &str| {
        rounds(&service)
            .iter()
            .map(|round| round["summary"][outcome].as_u64().unwrap())
            .sum::<u64>()
    };
    std::thread::scope(|scope| {
        let actors = [1, 2, 3].map(|seed| scope.spawn(move || act(seed)));
        wait_until("sync has both won and lost races", || {
            actors.iter().any(|actor| actor.is_finished())
                || total("updated") > 100 && total("superseded") > 10
        });
        is_over.store(true, Ordering::Relaxed);
    });
    let passes = rounds(&service).len();
    wait_until("a later pass has left no key out", || {
        let is_clean = |round: &serde_json::Value| {
            let count = |outcome: &str| round["summary"][outcome].as_u64().unwrap();
            count("same") + count("renewed") + count("updated") == u64::from(ROWS)
        };
        rounds(&service).iter().skip(passes + 1).any(is_clean)
    });
    stop(service);
    cli.run("verify --compare-data --json")
        .ok()
        .counts(&[("ok", ROWS.into())]);
}
