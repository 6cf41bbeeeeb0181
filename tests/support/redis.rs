//! One Redis server. `CACHECTL_TEST_SERVER` names another binary to test against.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use redis::{Connection, FromRedisValue};
use tempfile::TempDir;

use super::{Daemon, free_port, program};

const READY: &str = "Ready to accept";

pub struct Redis {
    pub port: u16,
    pub daemon: Daemon,
    pub folder: TempDir,
    config: String,
}

fn launch(folder: &TempDir, config: &str, ready: &str) -> Daemon {
    let binary = std::env::var_os("CACHECTL_TEST_SERVER")
        .map_or_else(|| program("redis-server"), PathBuf::from);
    let file = folder.path().join("redis.conf");
    std::fs::write(&file, config).unwrap();
    let mut command = Command::new(binary);
    command.arg(file).current_dir(folder);
    if config.contains("sentinel monitor") {
        return Daemon::start(
            command.arg("--sentinel"),
            &folder.path().join("log"),
            "+monitor",
        );
    }
    Daemon::start(&mut command, &folder.path().join("log"), ready)
}

impl Redis {
    pub fn start() -> Redis {
        Redis::with("")
    }

    /// `config` has more lines for redis.conf.
    pub fn with(config: &str) -> Redis {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let storage = if config.contains("sentinel monitor") {
            ""
        } else {
            "save \"\"\nrepl-diskless-sync-delay 0"
        };
        let config = format!(
            "bind 127.0.0.1\nport {port}\nunixsocket {}/socket\n{storage}\n{config}\n",
            folder.path().display()
        );
        Redis {
            port,
            daemon: launch(&folder, &config, READY),
            folder,
            config,
        }
    }

    /// As after a crash: whatever was not saved is gone.
    pub fn restart(&mut self) {
        self.restart_until(READY);
    }

    pub fn restart_until(&mut self, logged: &str) {
        self.daemon.kill();
        self.daemon = launch(&self.folder, &self.config, logged);
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn socket_url(&self) -> String {
        format!("unix://{}/socket", self.folder.path().display())
    }

    pub fn connect(&self) -> Connection {
        redis::Client::open(self.url())
            .unwrap()
            .get_connection()
            .unwrap()
    }

    /// Runs a command written as for redis-cli.
    #[track_caller]
    pub fn ask<T: FromRedisValue>(&self, command: &str) -> T {
        redis::Cmd::new()
            .arg(shlex::split(command).unwrap())
            .query(&mut self.connect())
            .unwrap()
    }

    #[track_caller]
    pub fn tell(&self, command: &str) {
        self.ask::<redis::Value>(command);
    }

    pub fn set(&self, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) {
        redis::cmd("SET")
            .arg(key.as_ref())
            .arg(value.as_ref())
            .exec(&mut self.connect())
            .unwrap();
    }

    /// Sets shops 1 to `keys` under `prefix`, each to its `value`.
    pub fn fill(&self, prefix: &str, keys: u32, value: impl Fn(u32) -> String) {
        let mut mset = redis::cmd("MSET");
        for id in 1..=keys {
            mset.arg(format!("{prefix}{id}")).arg(value(id));
        }
        mset.exec(&mut self.connect()).unwrap();
    }

    /// The values of those keys.
    pub fn values(&self, prefix: &str, keys: u32) -> Vec<Option<String>> {
        let keys: Vec<String> = (1..=keys).map(|id| format!("{prefix}{id}")).collect();
        redis::cmd("MGET")
            .arg(keys)
            .query(&mut self.connect())
            .unwrap()
    }

    pub fn get(&self, key: &str) -> Option<String> {
        redis::cmd("GET")
            .arg(key)
            .query(&mut self.connect())
            .unwrap()
    }

    /// The words that a command gives, with spaces between them.
    #[track_caller]
    pub fn words(&self, command: &str) -> String {
        self.ask::<Vec<String>>(command).join(" ")
    }

    pub fn pttl(&self, key: &str) -> i64 {
        self.ask(&format!("PTTL {key}"))
    }

    pub fn size(&self) -> u64 {
        self.ask("DBSIZE")
    }

    pub fn info(&self, field: &str) -> String {
        let info: String = self.ask("INFO everything");
        info.lines()
            .find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))
            .unwrap_or("")
            .to_owned()
    }

    /// A field of INFO commandstats, such as `calls`; 0 for a command that was never run.
    pub fn command_stat(&self, command: &str, field: &str) -> f64 {
        let stats = self.info(&format!("cmdstat_{command}"));
        stats
            .split(',')
            .find_map(|pair| pair.strip_prefix(field)?.strip_prefix('=')?.parse().ok())
            .unwrap_or(0.0)
    }

    /// Every key with its serialized value, and whether it has a TTL.
    pub fn snapshot(&self) -> BTreeMap<Vec<u8>, (Vec<u8>, bool)> {
        let mut connection = self.connect();
        let state = |key: Vec<u8>| {
            let mut both = redis::pipe();
            let (dump, ttl): (Vec<u8>, i64) = both
                .cmd("DUMP")
                .arg(&key)
                .cmd("PTTL")
                .arg(&key)
                .query(&mut connection)
                .unwrap();
            (key, (dump, ttl >= 0))
        };
        self.ask::<Vec<Vec<u8>>>("KEYS *")
            .into_iter()
            .map(state)
            .collect()
    }
}
