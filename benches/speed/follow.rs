//! `sync --follow`: a burst, the time from commit to cache, one huge transaction, a refill, and
//! `--watch`.
//!
//! Each clock starts as the statement is handed to the database's client, and stops on Redis's word.

use std::collections::HashMap;
use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::data::{self, Files, KEY};
use crate::measure::{Sample, cachectl, compare, timed};
use crate::support::{Daemon, Database, Redis, free_port, is_ready};

const BURST_ROWS: u64 = 200_000;
const STEADY_CHANGES: u64 = 10_000;
const STEADY_GAP: Duration = Duration::from_millis(1);
const REFILL_ROWS: u64 = 1_000_000;
const WATCHED_ROWS: u64 = 100_000;
const SPOILED_KEYS: u64 = 20;
const HUGE_ROWS: u64 = 5_000_000;

struct Bench {
    name: &'static str,
    database: Database,
    redis: Redis,
    rows: u64,
}

fn each_database(rows: u64, measure: fn(&Bench)) {
    let bench = |name, database: Database, numbers: String| {
        database.run(&data::table(&numbers));
        Bench {
            name,
            database,
            redis: Redis::start(),
            rows,
        }
    };
    let numbers = format!("(select seq as n from seq_1_to_{rows}) as numbers");
    let database = Database::mariadb_with_log("--innodb-log-file-size=1G");
    measure(&bench("MariaDB", database, numbers));
    let numbers = format!("generate_series(1, {rows}) as n");
    measure(&bench("PostgreSQL", Database::postgres_with_log(), numbers));
}

pub fn run(_: &Files) {
    each_database(BURST_ROWS, |bench| {
        bench.compare_bursts(5);
        bench.steady();
    });
}

pub fn huge_transaction(_: &Files) {
    each_database(HUGE_ROWS, |bench| bench.compare_bursts(1));
}

pub fn refill(_: &Files) {
    each_database(REFILL_ROWS, |bench| {
        let mut service = bench.follow(&[]);
        let beside = Redis::start();
        let work = format!(
            "Refill of 1,000,000 keys after a flush, from {}",
            bench.name
        );
        let preheat = || {
            beside.tell("FLUSHALL SYNC");
            timed(&mut bench.command_on(&beside, "preheat"), None)
        };
        compare(
            &work,
            "their `preheat`",
            3,
            || bench.refill(&mut service),
            preheat,
        );
        bench.refill_beside_changes(&mut service);
    });
}

pub fn watch(_: &Files) {
    each_database(WATCHED_ROWS, |bench| {
        // A service that is killed leaves locks, which the next would wait for.
        let burst = |flags: &[&str]| {
            bench.preheat();
            bench.burst(flags)
        };
        let work = format!(
            "A burst of {} rows under `--watch` in {}",
            bench.rows, bench.name
        );
        compare(
            &work,
            "Without it",
            3,
            || burst(&["--watch"]),
            || burst(&[]),
        );
    });
}

pub fn mending(_: &Files) {
    each_database(WATCHED_ROWS, Bench::mend_beside_a_copy);
}

impl Bench {
    fn command(&self, name: &str) -> Command {
        self.command_on(&self.redis, name)
    }

    fn command_on(&self, redis: &Redis, name: &str) -> Command {
        let mut command = cachectl(&redis.url());
        let url = format!("{}?sslmode=disable", self.database.url);
        command.args([name, "--sql-url", &url, "--query", "select * from shop"]);
        command.args(KEY);
        command
    }

    fn follow(&self, flags: &[&str]) -> Daemon {
        let port = free_port();
        let mut command = self.command("sync");
        command.args(["--follow", "--listen", &format!("127.0.0.1:{port}")]);
        command.args(["--on-gone", "delete", "--yes"]).args(flags);
        let mut service = Daemon(command.stdout(Stdio::null()).spawn().unwrap());
        wait_on(&mut service, || is_ready(port));
        service
    }

    fn preheat(&self) -> Sample {
        self.redis.tell("FLUSHALL SYNC");
        timed(&mut self.command("preheat"), None)
    }

    fn compare_bursts(&self, rounds: usize) {
        self.preheat();
        let work = format!(
            "`sync --follow` of {} rows changed at once in {}",
            self.rows, self.name
        );
        compare(
            &work,
            "`preheat` of them",
            rounds,
            || self.burst(&[]),
            || self.preheat(),
        );
    }

    /// One key in every hundred is watched, and all are verified afterwards.
    fn burst(&self, flags: &[&str]) -> Sample {
        let mut service = self.follow(flags);
        let mut connection = self.redis.connect();
        let mut read = |id: u64| -> Vec<u8> {
            let key = format!("cache:shop:{id}");
            redis::cmd("GET").arg(key).query(&mut connection).unwrap()
        };
        let watched = (1..=self.rows / 100).map(|number| number * 100);
        let mut unchanged: Vec<(u64, Vec<u8>)> = watched.map(|id| (id, read(id))).collect();
        unchanged.reverse();

        let mut session = self.database.hold("begin; update shop set sold = sold + 1");
        let started = Instant::now();
        writeln!(session.0.stdin.as_mut().unwrap(), "commit;").unwrap();
        wait_on(&mut service, || {
            while unchanged.pop_if(|(id, old)| read(*id) != *old).is_some() {}
            unchanged.is_empty()
        });
        let seconds = started.elapsed().as_secs_f64();
        timed(self.command("verify").arg("--compare-data"), None);
        Sample {
            seconds,
            peak_kib: memory_kib(&service, "VmHWM"),
        }
    }

    /// The clock starts at the flush, so it includes the time until that is noticed.
    fn refill(&self, service: &mut Daemon) -> Sample {
        self.redis.tell("FLUSHALL SYNC");
        let started = Instant::now();
        let mut connection = self.redis.connect();
        wait_on(service, || {
            redis::cmd("DBSIZE").query(&mut connection) == Ok(self.rows)
        });
        let seconds = started.elapsed().as_secs_f64();
        // The pass has yet to audit its writes.
        thread::sleep(Duration::from_secs(1));
        Sample {
            seconds,
            peak_kib: memory_kib(service, "VmHWM"),
        }
    }

    /// Rows are updated and deleted all through it, and every key is verified afterwards.
    fn refill_beside_changes(&self, service: &mut Daemon) {
        let mut session = self.database.hold("select 1");
        let input = session.0.stdin.as_mut().unwrap();
        self.redis.tell("FLUSHALL SYNC");
        let mut rounds = 0;
        wait_on(service, || {
            rounds += 1;
            let [updated, deleted] = [0, 1].map(|_| fastrand::u64(1..=self.rows));
            writeln!(
                input,
                "update shop set sold = sold + 1 where id = {updated};"
            )
            .unwrap();
            writeln!(input, "delete from shop where id = {deleted};").unwrap();
            self.redis.size() + rounds >= self.rows
        });
        thread::sleep(Duration::from_secs(5));
        timed(self.command("verify").arg("--compare-data"), None);
        let rows = self.database.run("select count(*) from shop");
        assert_eq!(self.redis.size().to_string(), rows);
        println!(
            "| The same beside {rounds} updates and as many deletes, from {} | | every key right | | | |",
            self.name
        );
    }

    /// Keys are deleted or made wrong, one at a time, and then the writes of two copies are counted.
    fn mend_beside_a_copy(&self) {
        let mut services = [0, 1].map(|_| self.follow(&["--watch"]));
        let mut longest = Duration::ZERO;
        for id in 1..=SPOILED_KEYS {
            let key = format!("cache:shop:{id}");
            let started = Instant::now();
            match id % 2 {
                0 => self.redis.tell(&format!("DEL {key}")),
                _ => {
                    let value = self
                        .redis
                        .get(&key)
                        .unwrap()
                        .replace("Riverside", "Elsewhere");
                    self.redis.set(&key, value);
                }
            }
            let is_right = |value: String| value.contains("Riverside");
            wait_on(&mut services[0], || {
                self.redis.get(&key).is_some_and(is_right)
            });
            longest = longest.max(started.elapsed());
        }
        thread::sleep(Duration::from_secs(4));
        self.redis.tell("CONFIG RESETSTAT");
        thread::sleep(Duration::from_secs(5));
        println!(
            "| A key that someone deleted or made wrong, with two copies on {} | | right within {} ms; \
             {} scripts run from 4 s to 9 s later | | | |",
            self.name,
            longest.as_millis(),
            self.redis.command_stat("eval", "calls")
        );
    }

    /// Each change is a transaction of its own, on a row of its own.
    fn steady(&self) {
        let _service = self.follow(&[]);
        self.redis.tell("CONFIG SET notify-keyspace-events K$");
        let mut connection = self.redis.connect();
        let mut writes = connection.as_pubsub();
        writes.psubscribe("__keyspace@0__:cache:shop:*").unwrap();
        writes
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();

        let (sent, arrived) = thread::scope(|scope| {
            let sender = scope.spawn(|| self.change_steadily());
            let mut arrived = HashMap::new();
            while (arrived.len() as u64) < STEADY_CHANGES {
                let message = writes.get_message().unwrap();
                let (_, id) = message.get_channel_name().rsplit_once(':').unwrap();
                arrived.insert(id.parse::<u64>().unwrap(), Instant::now());
            }
            let (sent, _session) = sender.join().unwrap();
            (sent, arrived)
        });
        let mut lags: Vec<Duration> = sent.iter().map(|(id, at)| arrived[id] - *at).collect();
        lags.sort();
        let millis = |percent: usize| lags[(lags.len() - 1) * percent / 100].as_secs_f64() * 1e3;
        println!(
            "| Commit to cache in {}, at 1,000 changes a second | | p50 {:.1} ms, p99 {:.1} ms, most {:.1} ms | | | |",
            self.name,
            millis(50),
            millis(99),
            millis(100)
        );
    }

    /// The session must stay open until it has run them all.
    fn change_steadily(&self) -> (Vec<(u64, Instant)>, Daemon) {
        let mut session = self.database.hold("select 1");
        let input = session.0.stdin.as_mut().unwrap();
        let mut sent = Vec::new();
        let mut due = Instant::now();
        for number in 1..=STEADY_CHANGES {
            let id = number * (self.rows / STEADY_CHANGES);
            let statement = format!("update shop set sold = sold + 1 where id = {id};\n");
            due += STEADY_GAP;
            thread::sleep(due.saturating_duration_since(Instant::now()));
            sent.push((id, Instant::now()));
            input.write_all(statement.as_bytes()).unwrap();
        }
        (sent, session)
    }
}

/// It is more patient than the tests' wait, since millions of rows take minutes.
pub fn wait_on(service: &mut Daemon, mut done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !done() {
        assert!(service.0.try_wait().unwrap().is_none(), "sync has ended");
        assert!(
            started.elapsed() < Duration::from_secs(1800),
            "sync is stuck"
        );
        thread::sleep(Duration::from_millis(5));
    }
}

/// `field` is one of those in the process's status.
pub fn memory_kib(service: &Daemon, field: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", service.0.id())).ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
    line.trim_end_matches("kB").trim().parse().ok()
}
