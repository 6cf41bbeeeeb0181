//! Random writes on two caches beside an application that rebuilds keys, with random faults.
//!
//! One `sync --follow` lives through them all, and no pass is timed. During each fault the metrics
//! must show that it is behind. After it, Redis must equal the tables as soon as they say that it is not.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;
use redis::{FromRedisValue, RedisResult};
use rustix::process::Signal;

use super::{
    Cli, Cluster, Database, HOUR, Redis, Relay, Running, caches_of, data, envelope, free_port,
    is_ready, metric, now, signal, wait_until,
};

const TABLES: [&str; 2] = ["aa", "bb"];
const ROWS: u32 = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    OutOfMemory,
    LostConnections,
    SilentConnections,
    LockedTable,
    DeadNode,
    Flush,
    RedisRestart,
    DatabaseRestart,
}

const FAULTS: [Fault; 8] = [
    Fault::OutOfMemory,
    Fault::LostConnections,
    Fault::SilentConnections,
    Fault::LockedTable,
    Fault::DeadNode,
    Fault::Flush,
    Fault::RedisRestart,
    Fault::DatabaseRestart,
];

pub struct Oracle {
    random: Rng,
    running: Running,
    port: u16,
    cluster: Cluster,
    database: Database,
    /// Between the service and the database.
    relay: Relay,
    /// Every write has a value of its own.
    version: u32,
    _cli: Cli,
}

impl Oracle {
    pub fn start(database: Database, seed: u64) -> Oracle {
        let mut cluster = Cluster::start();
        (0..3).for_each(|primary| cluster.add_replica_of(primary));
        TABLES
            .iter()
            .for_each(|table| database.add_table(table, ROWS));
        let relay = Relay::start(database.port, Duration::ZERO);
        let cli = Cli::at(&cluster.url()).with("CACHECTL_SQL_URL", &relay.in_front_of(&database));
        cli.write("cachectl.toml", caches_of(&TABLES));
        let port = free_port();
        let running = cli.spawn(&format!(
            "sync --follow --every 24h --on-gone delete --max-gone 100% --yes --listen 127.0.0.1:{port}"
        ));
        wait_until("the service is ready", || is_ready(port));
        Oracle {
            random: Rng::with_seed(seed),
            running,
            port,
            cluster,
            database,
            relay,
            version: 0,
            _cli: cli,
        }
    }

    /// Stages every fault `times` over, each for up to `longest` if it is one that lasts. Gives the
    /// time from each one's end until every key was known to be right.
    pub fn run(mut self, times: usize, longest: Duration) -> Vec<(Fault, Duration)> {
        let mut faults = FAULTS.repeat(times);
        self.random.shuffle(&mut faults);
        let mut recoveries = Vec::new();
        for fault in faults {
            self.steps(&TABLES);
            let length = longest.mul_f64(self.random.f64());
            let losses = self.losses_noticed();
            self.stage(fault, length);
            let ended = Instant::now();
            if matches!(fault, Fault::DeadNode | Fault::Flush | Fault::RedisRestart) {
                wait_until("the loss is noticed", || self.losses_noticed() > losses);
            }
            self.steps(&TABLES);
            self.wait_for_the_last_write(&TABLES);
            wait_until("nothing is behind", || self.behind("") == 0.0);
            recoveries.push((fault, ended.elapsed()));
            for table in TABLES {
                assert_eq!(self.cached(table), self.rows(table), "after {fault:?}");
            }
            wait_until("it is ready", || is_ready(self.port));
        }
        let log = self.running.stdout();
        let is_timed =
            |line: &&str| !line.contains("changes to") && !line.contains("full scan because");
        assert_eq!(
            log.lines().filter(is_timed).count(),
            TABLES.len(),
            "only the first passes"
        );
        signal(&self.running.child, Signal::TERM);
        assert!(self.running.child.wait().unwrap().success());
        recoveries
    }

    fn stage(&mut self, fault: Fault, length: Duration) {
        let primaries = self.cluster.primaries();
        // The node that `--url` names goes first.
        let node = if primaries[0] == 0 {
            0
        } else {
            primaries[self.random.usize(..3)]
        };
        match fault {
            Fault::OutOfMemory => {
                self.tell_all("CONFIG SET maxmemory 1");
                self.endure(length);
                wait_until("it is not ready", || !is_ready(self.port));
                self.tell_all("CONFIG SET maxmemory 0");
            }
            Fault::LostConnections => {
                self.relay.cut();
                self.tell_all("CLIENT KILL TYPE normal");
            }
            Fault::SilentConnections => self.relay.silence(),
            Fault::LockedTable => {
                self.version += 1;
                let change = format!("update aa set v = {}", self.version);
                let lock = self.database.change_and_lock("aa", &change);
                wait_until("aa is behind", || self.behind("aa") > 0.0);
                self.steps(&["bb"]);
                self.wait_for_the_last_write(&["bb"]);
                wait_until("bb is not", || self.behind("bb") == 0.0);
                assert_eq!(self.cached("bb"), self.rows("bb"));
                std::thread::sleep(length);
                assert!(self.behind("aa") > 0.0);
                drop(lock);
            }
            Fault::DeadNode => {
                self.cluster.0[node].daemon.kill();
                self.endure(Duration::ZERO);
                wait_until("its replica has taken over", || self.cluster.is_serving());
                self.wait_for_the_last_write(&TABLES);
                self.cluster.0[node].restart();
                self.cluster.wait_until_whole();
            }
            Fault::Flush => self.cluster.0[node].tell("FLUSHALL"),
            Fault::RedisRestart => {
                self.cluster.0[node].restart();
                self.cluster.wait_until_whole();
            }
            Fault::DatabaseRestart => {
                self.database.stop();
                wait_until("the feed is down", || metric(self.port, "feed_up") == 0.0);
                assert!(self.behind("aa") > 0.0 && self.behind("bb") > 0.0);
                std::thread::sleep(length);
                self.database.restart();
            }
        }
    }

    /// Changes every row while keys cannot be written.
    fn endure(&mut self, length: Duration) {
        self.steps(&TABLES);
        self.version += 1;
        for table in TABLES {
            self.database
                .run(&format!("update {table} set v = {}", self.version));
            wait_until("it is behind", || self.behind(table) > 0.0);
        }
        std::thread::sleep(length);
    }

    fn steps(&mut self, tables: &[&str]) {
        for _ in 0..4 {
            let table = tables[self.random.usize(..tables.len())];
            self.step(table);
        }
    }

    /// The application takes a key's lock and reads its row. Then rows change, that one among them,
    /// and only then does it write what it read, with a plain SET. Redis may fail it at any point.
    fn step(&mut self, table: &str) {
        let id = self.random.u32(2..=ROWS);
        let key = format!("{table}:{id}");
        let lock = format!("lock:{key}");
        let is_locked = self.ask(&["SET", &lock, "1", "NX", "EX", "10"]) == Some(true);
        let read = self.rows(table).remove(&key).filter(|_| is_locked);
        let mut statements = vec![self.statement(table, id)];
        for _ in 0..4 {
            let other = self.random.u32(2..=ROWS);
            statements.push(self.statement(table, other));
        }
        self.database.run(&statements.join("; "));
        if let Some(payload) = read {
            self.ask::<()>(&["SET", &key, &envelope(&payload, now() + HOUR)]);
        }
        if is_locked {
            self.ask::<()>(&["DEL", &lock]);
        }
    }

    fn statement(&mut self, table: &str, id: u32) -> String {
        self.version += 1;
        let version = self.version;
        let delete = format!("delete from {table} where id = {id}");
        match self.random.u32(..6) {
            0 => delete,
            1 | 2 => format!("{delete}; insert into {table} values ({id}, {version})"),
            _ => format!("update {table} set v = {version} where id = {id}"),
        }
    }

    /// No metric can know of a change that is still on its way. Row 1 is kept for this.
    fn wait_for_the_last_write(&mut self, tables: &[&str]) {
        self.version += 1;
        let payload = format!(r#""v":{}}}"#, self.version);
        for table in tables {
            self.database.run(&format!(
                "update {table} set v = {} where id = 1",
                self.version
            ));
        }
        for table in tables {
            wait_until("the last write has arrived", || {
                let value = self.ask::<String>(&["GET", &format!("{table}:1")]);
                value.is_some_and(|value| value.contains(&payload))
            });
        }
    }

    /// Of one cache, or of both for "".
    fn behind(&self, cache: &str) -> f64 {
        metric(self.port, &format!("behind_keys{{cache=\"{cache}"))
    }

    fn losses_noticed(&self) -> usize {
        self.running
            .stdout()
            .matches("full scan because Redis")
            .count()
    }

    fn tell_all(&self, command: &str) {
        self.cluster.0.iter().for_each(|node| node.tell(command));
    }

    /// The answer of whichever node takes the command.
    fn ask<T: FromRedisValue>(&self, words: &[&str]) -> Option<T> {
        let ask = |node: &Redis| -> RedisResult<T> {
            let mut connection = redis::Client::open(node.url())?.get_connection()?;
            redis::Cmd::new().arg(words).query(&mut connection)
        };
        self.cluster.0.iter().find_map(|node| ask(node).ok())
    }

    fn rows(&self, table: &str) -> BTreeMap<String, String> {
        let rows = self
            .database
            .run(&format!("select concat(id, ' ', v) from {table}"));
        let entry = |row: &str| {
            let (id, v) = row.split_once(' ').unwrap();
            (format!("{table}:{id}"), format!(r#"{{"id":{id},"v":{v}}}"#))
        };
        rows.lines().map(entry).collect()
    }

    fn cached(&self, table: &str) -> BTreeMap<String, String> {
        let mut cached = BTreeMap::new();
        for node in self.cluster.primaries() {
            let node = &self.cluster.0[node];
            for key in node.ask::<Vec<String>>(&format!("KEYS {table}:*")) {
                cached.insert(key.clone(), data(node, &key));
            }
        }
        cached
    }
}

impl Drop for Oracle {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}\n{}", self.running.stdout(), self.running.stderr());
        }
    }
}
