//! The service under faults: how soon it recovers, and what one cache's trouble costs the others.

use std::collections::BTreeMap;
use std::io::Write;
use std::thread;
use std::time::{Duration, Instant};

use crate::data::Files;
use crate::follow::{memory_kib, wait_on};
use crate::support::{
    BINARY, Cli, Daemon, Database, Oracle, PATIENCE, Redis, caches_of, free_port, is_ready, metric,
    setup,
};

const TIMES_EACH_FAULT: usize = 4;
const LONGEST_FAULT: Duration = Duration::from_secs(50);
/// More than `--load-timeout`, so that the locked cache's loads time out and are tried again.
const LOCKED_FOR: Duration = Duration::from_secs(40);
const CHANGE_EVERY: Duration = Duration::from_millis(5);

fn each_database(measure: impl Fn(&str, Database)) {
    measure("MariaDB", Database::mariadb_with_log(""));
    measure("PostgreSQL", Database::postgres_with_log());
}

/// `sync --follow` of a cache for each table, once it is ready.
pub struct Following {
    pub service: Daemon,
    pub port: u16,
    pub redis: Redis,
    _cli: Cli,
}

impl Following {
    fn start(database: &Database, tables: &[impl AsRef<str>], rows: u32) -> Following {
        tables
            .iter()
            .for_each(|table| database.add_table(table.as_ref(), rows));
        Following::of(database, &caches_of(tables))
    }

    pub fn of(database: &Database, config: &str) -> Following {
        let (redis, cli) = setup();
        let cli = cli.with("CACHECTL_SQL_URL", &database.url);
        cli.write("cachectl.toml", config);
        let port = free_port();
        let flags =
            format!("sync --follow --on-gone delete --yes --quiet --listen 127.0.0.1:{port}");
        let mut command = cli.command(BINARY);
        command
            .args(flags.split(' '))
            .stdout(std::process::Stdio::null());
        let mut service = Daemon(command.spawn().unwrap());
        wait_on(&mut service, || is_ready(port));
        Following {
            service,
            port,
            redis,
            _cli: cli,
        }
    }

    pub fn catch_up(&mut self) {
        wait_on(&mut self.service, || {
            metric(self.port, "behind_keys") == 0.0
        });
    }

    /// The 99th percentile of the time from a statement to its key in `bb`, in milliseconds.
    fn lag_of_bb(&self, database: &Database, length: Duration) -> f64 {
        let mut session = database.hold("select 1");
        let input = session.0.stdin.as_mut().unwrap();
        let mut connection = self.redis.connect();
        let mut writes = connection.as_pubsub();
        writes.psubscribe("__keyspace@0__:bb:*").unwrap();
        writes.set_read_timeout(Some(PATIENCE)).unwrap();
        let changes = length.div_duration_f64(CHANGE_EVERY) as usize;
        let started = Instant::now();
        let mut lags = thread::scope(|scope| {
            let sender = scope.spawn(|| {
                let send = |id: usize| {
                    let due = started + CHANGE_EVERY * id as u32;
                    thread::sleep(due.saturating_duration_since(Instant::now()));
                    let sent = Instant::now();
                    let statement = format!("update bb set v = v + 1 where id = {id};\n");
                    input.write_all(statement.as_bytes()).unwrap();
                    sent
                };
                (1..=changes).map(send).collect::<Vec<_>>()
            });
            let mut arrived = BTreeMap::new();
            while arrived.len() < changes {
                let message = writes.get_message().unwrap();
                let (_, id) = message.get_channel_name().rsplit_once(':').unwrap();
                arrived.insert(id.parse::<usize>().unwrap(), Instant::now());
            }
            let pairs = arrived.into_values().zip(sender.join().unwrap());
            pairs
                .map(|(arrived, sent)| arrived - sent)
                .collect::<Vec<_>>()
        });
        lags.sort();
        lags[(lags.len() - 1) * 99 / 100].as_secs_f64() * 1e3
    }
}

pub fn isolation(_: &Files) {
    each_database(|name, database| {
        let mut following = Following::start(&database, &["aa", "bb"], 10_000);
        following.redis.tell("CONFIG SET notify-keyspace-events K$");
        let free = following.lag_of_bb(&database, LOCKED_FOR / 4);
        let lock = database.change_and_lock("aa", "update aa set v = 1");
        let beside = following.lag_of_bb(&database, LOCKED_FOR);
        assert_eq!(metric(following.port, "behind_keys{cache=\"aa"), 10_000.0);
        drop(lock);
        let unlocked = Instant::now();
        following.catch_up();
        println!(
            "| p99 lag beside a locked table in {name}, which is right {:.1} s after | With no lock | {beside:.1} ms | {free:.1} ms | {:.2} | |",
            unlocked.elapsed().as_secs_f64(),
            beside / free
        );
    });
}

pub fn many_caches(_: &Files) {
    each_database(|name, database| {
        let tables: Vec<String> = (0..50).map(|number| format!("t{number}")).collect();
        let mut following = Following::start(&database, &tables, 2000);
        let sessions = match name {
            "MariaDB" => "select count(*) from information_schema.processlist where user = 'app'",
            _ => "select count(*) from pg_stat_activity where usename = 'app'",
        };
        let sessions = || database.run(sessions).parse::<u32>().unwrap();
        let megabytes = |following: &Following| {
            memory_kib(&following.service, "VmRSS").unwrap() * 1024 / 1_000_000
        };
        let at_first = megabytes(&following);
        let changes: Vec<String> = tables
            .iter()
            .map(|table| format!("update {table} set v = 1"))
            .collect();
        database.run(&format!("begin; {}; commit", changes.join("; ")));
        let mut most = 0;
        wait_on(&mut following.service, || {
            most = most.max(sessions());
            metric(following.port, "outcome=\"updated") == 100_000.0
        });
        following.catch_up();
        thread::sleep(Duration::from_secs(5));
        println!(
            "| 50 caches of 2,000 rows in {name} | | at rest {at_first} MB, and {} MB after every row changed; {most} connections at most, {} at rest | | | |",
            megabytes(&following),
            sessions()
        );
    });
}

/// It overflows the queue, so a pass has to remove the keys, beyond its usual `--max-gone`.
pub fn huge_deletion(_: &Files) {
    each_database(|name, database| {
        let mut following = Following::start(&database, &["aa"], 450_000);
        database.run("delete from aa where id > 1000");
        let started = Instant::now();
        wait_on(&mut following.service, || following.redis.size() == 1000);
        println!(
            "| Removing 449,000 of 450,000 keys in {name} | | {:.1} s | | | {} MB |",
            started.elapsed().as_secs_f64(),
            memory_kib(&following.service, "VmHWM").unwrap() * 1024 / 1_000_000
        );
    });
}

/// The tests' oracle, for longer. Each time includes the 2 s of a second look.
pub fn faults(_: &Files) {
    let longest = |database: Database, seed| {
        let mut longest = BTreeMap::new();
        for (fault, recovery) in Oracle::start(database, seed).run(TIMES_EACH_FAULT, LONGEST_FAULT)
        {
            let so_far = longest.entry(fault).or_insert(recovery);
            *so_far = recovery.max(*so_far);
        }
        longest
    };
    let (mariadb, postgres) = thread::scope(|scope| {
        let mariadb = scope.spawn(|| longest(Database::mariadb_with_log(""), 11));
        let postgres = longest(Database::postgres_with_log(), 12);
        (mariadb.join().unwrap(), postgres)
    });
    for (fault, mariadb) in mariadb {
        println!(
            "| Longest recovery from {fault:?} | | MariaDB {:.1} s, PostgreSQL {:.1} s | | | |",
            mariadb.as_secs_f64(),
            postgres[&fault].as_secs_f64()
        );
    }
}
