//! `sync` with a feed of changes. The cases for one kind of database share a server.

mod blind_spots;
mod collections;
mod faults;
mod healing;
mod isolation;
mod joins;
mod lines;
mod logs;
mod patterns;
mod printed_sql;
mod refill;
mod setup;
mod watch;

use std::collections::BTreeMap;

use rustix::process::Signal;

use crate::support::*;

const CONFIG: &str = r#"
[cache.product]
key = "p:{id}"
lock-ttl = "2s"
on-gone = "delete"
max-gone = "100%"
query = """select p.id, p.price, (select sum(stock) from sku where product_id = p.id) as stock
           from product p"""
"#;

/// Products 1 to 3, whose stock is in a joined table.
struct Shop {
    redis: Redis,
    cli: Cli,
    database: Database,
}

struct Service {
    running: Running,
    port: u16,
}

/// A Redis beside a database, for caches that flags describe.
struct Site {
    redis: Redis,
    cli: Cli,
    database: Database,
}

impl Site {
    fn new(database: Database) -> Site {
        let (redis, cli) = setup();
        Site {
            redis,
            cli: cli.with("CACHECTL_SQL_URL", &database.url),
            database,
        }
    }

    fn is_postgres(&self) -> bool {
        self.database.url.starts_with("postgres")
    }

    /// With the cache's flags, and every key that has no row removed.
    fn follow(&self, cache: &str) -> Service {
        let flags = "--follow --recheck 100ms --on-gone delete --max-gone 100% --yes";
        Service::start(&self.cli, &format!("{flags} {cache}"))
    }

    fn is_equal(&self, cache: &str) -> bool {
        let ran = self.cli.run(&format!("sync --dry-run --json {cache}"));
        let summary = &ran.ok().json()["summary"];
        summary["same"] == summary["total"]
    }

    /// The change must show in the cache.
    #[track_caller]
    fn change(&self, cache: &str, sql: &str) {
        let before = self.redis.snapshot();
        self.database.run(sql);
        wait_until(&format!("the cache is equal, after: {sql}"), || {
            self.is_equal(cache)
        });
        let is_value = |(key, _): &(Vec<u8>, _)| !key.starts_with(b"lock:");
        let now = self.redis.snapshot().into_iter().filter(is_value);
        assert!(!now.eq(before.into_iter().filter(is_value)), "{sql}");
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        show_logs_of_failure(&self.cli);
    }
}

/// The caches `aa` and `bb`, each of its own table.
struct Pair {
    redis: Redis,
    cli: Cli,
    database: Database,
}

impl Pair {
    fn new(database: Database, rows: u32) -> Pair {
        let (redis, cli) = setup();
        database.add_table("aa", rows);
        database.add_table("bb", rows);
        cli.write("cachectl.toml", caches_of(&["aa", "bb"]));
        Pair {
            redis,
            cli: cli.with("CACHECTL_SQL_URL", &database.url),
            database,
        }
    }

    fn all_have(&self, cache: &str, rows: u32, v: u32) -> bool {
        let member = format!(r#""v":{v}}}"#);
        let mut values = self.redis.values(&format!("{cache}:"), rows).into_iter();
        values.all(|value| value.is_some_and(|value| value.contains(&member)))
    }

    #[track_caller]
    fn wait_for(&self, key: &str, v: u32) {
        let member = format!(r#""v":{v}}}"#);
        wait_until(&format!("{key} has {v}"), || {
            self.redis
                .get(key)
                .is_some_and(|value| value.contains(&member))
        });
    }
}

impl Shop {
    fn new(database: Database) -> Shop {
        let (redis, cli) = setup();
        database.run(
            "create table product (id int primary key, price int); \
             create table sku (id int primary key, product_id int, stock int); \
             insert into product values (1, 10), (2, 20), (3, 30)",
        );
        if database.url.starts_with("postgres") {
            database.run("alter table sku replica identity full");
        }
        cli.write("cachectl.toml", CONFIG);
        Shop {
            redis,
            cli: cli.with("CACHECTL_SQL_URL", &database.url),
            database,
        }
    }

    fn follow(&self, flags: &str) -> Service {
        Service::start(&self.cli, &format!("--follow --yes {flags}"))
    }

    /// The payload that each key should have. `condition` is a `where`, or empty.
    fn rows(&self, condition: &str) -> BTreeMap<String, String> {
        let rows = self.database.run(&format!(
            "select concat(id, ' ', price, ' ', \
             coalesce((select sum(stock) from sku where product_id = p.id), -1)) \
             from product p {condition}"
        ));
        let entry = |row: &str| {
            let [id, price, stock] = row.split(' ').collect::<Vec<_>>()[..] else {
                panic!("{row}");
            };
            let stock = stock.replace("-1", "null");
            let payload = format!(r#"{{"id":{id},"price":{price},"stock":{stock}}}"#);
            (format!("p:{id}"), payload)
        };
        rows.lines().map(entry).collect()
    }

    #[track_caller]
    fn becomes_equal(&self, after: &str) {
        let rows = self.rows("");
        wait_until(&format!("the cache is equal, after: {after}"), || {
            cached(&self.redis, "p:*") == rows
        });
    }

    #[track_caller]
    fn change(&self, sql: &str) {
        self.database.run(sql);
        self.becomes_equal(sql);
    }
}

/// The payloads of the keys that match.
fn cached(redis: &Redis, pattern: &str) -> BTreeMap<String, String> {
    let script = "local all = {} for _, key in ipairs(redis.call('keys', ARGV[1])) do \
        table.insert(all, key) table.insert(all, redis.call('get', key)) end return all";
    let values: BTreeMap<String, String> = redis.ask(&format!("EVAL \"{script}\" 0 {pattern}"));
    let payload = |value: &str| {
        let (data, _) = value.rsplit_once(r#","expireTime":"#).expect(value);
        data.trim_start_matches(r#"{"data":"#).to_owned()
    };
    let payloads = values.into_iter();
    payloads
        .map(|(key, value)| (key, payload(&value)))
        .collect()
}

impl Service {
    /// Returns once it is ready.
    fn start(cli: &Cli, flags: &str) -> Service {
        let port = free_port();
        let mut running = cli.spawn(&format!("sync {flags} --listen 127.0.0.1:{port}"));
        wait_until("the service is ready", || {
            let ended = running.child.try_wait().unwrap();
            assert!(ended.is_none(), "{flags}: {}", running.stderr());
            is_ready(port)
        });
        Service { running, port }
    }

    #[track_caller]
    fn logs(&self, text: &str) {
        wait_until(&format!("it logs {text:?}"), || {
            self.running.stdout().contains(text) || self.running.stderr().contains(text)
        });
    }

    /// How often it has logged the text.
    fn count(&self, text: &str) -> usize {
        (self.running.stdout() + &self.running.stderr())
            .matches(text)
            .count()
    }

    /// Of one cache, or of all for "".
    fn behind(&self, cache: &str) -> f64 {
        metric(self.port, &format!("behind_keys{{cache=\"{cache}"))
    }

    #[track_caller]
    fn is_unready(&self, because: &str) {
        wait_until(because, || {
            let answer = http(self.port, "/readyz");
            answer.starts_with("HTTP/1.1 503") && answer.contains(because)
        });
    }

    #[track_caller]
    fn stop(self) -> Ran {
        signal(&self.running.child, Signal::TERM);
        self.running.wait().ok().never("hunter")
    }
}

/// Shows what the services said, which a failed wait does not.
fn show_logs_of_failure(cli: &Cli) {
    if std::thread::panicking() {
        eprintln!("{}", cli.shell("tail -n 12 $(ls -t .*.out .*.err | head -n 16; grep -l '^running until' .*.err | sed 'p; s/err$/out/')").stdout);
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        show_logs_of_failure(&self.cli);
    }
}

impl Drop for Pair {
    fn drop(&mut self) {
        show_logs_of_failure(&self.cli);
    }
}
