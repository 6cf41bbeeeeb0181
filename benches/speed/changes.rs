//! `sync`, `refresh` and `expire`, as multiples of a `preheat` from the same table.

use crate::data::{self, Files, KEY};
use crate::measure::{Sample, cachectl, compare, timed};
use crate::support::{Database, Redis};

pub const ROWS: u64 = 200_000;
const ROUNDS: usize = 5;

pub struct Table {
    pub name: &'static str,
    pub database: Database,
    /// Without TLS, which the clients that it is compared with do not use either.
    url: String,
}

impl Table {
    /// The table `shop` on each of the two servers in turn.
    pub fn on_each_server(rows: u64) -> impl Iterator<Item = Table> {
        let start = move |name| {
            let (database, numbers, plain) = match name {
                "MariaDB" => (
                    Database::mariadb(),
                    format!("(select seq as n from seq_1_to_{rows}) as numbers"),
                    "disabled",
                ),
                _ => (
                    Database::postgres(),
                    format!("generate_series(1, {rows}) as n"),
                    "disable",
                ),
            };
            database.run(&data::table(&numbers));
            if name == "PostgreSQL" {
                database.run("vacuum analyze shop");
            }
            let url = format!("{}?sslmode={plain}", database.url);
            Table {
                name,
                database,
                url,
            }
        };
        ["MariaDB", "PostgreSQL"].into_iter().map(start)
    }

    pub fn source(&self) -> [&str; 4] {
        ["--sql-url", &self.url, "--query", "select * from shop"]
    }

    pub fn run(&self, redis: &Redis, command: &str) -> Sample {
        let source = self.source();
        timed(
            cachectl(&redis.url()).arg(command).args(source).args(KEY),
            None,
        )
    }

    pub fn preheat(&self, redis: &Redis) -> Sample {
        redis.tell("FLUSHALL SYNC");
        self.run(redis, "preheat")
    }
}

pub fn run(_: &Files) {
    let redis = Redis::start();
    for table in Table::on_each_server(ROWS) {
        let name = table.name;
        let preheat = || table.preheat(&redis);
        let peer = "its `preheat`";
        preheat();
        let pass = || table.run(&redis, "sync");
        compare(
            &format!("`sync` of 200,000 equal rows, {name}"),
            peer,
            ROUNDS,
            pass,
            preheat,
        );
        let refresh = || table.run(&redis, "refresh");
        compare(
            &format!("`refresh` of 200,000 keys, {name}"),
            peer,
            ROUNDS,
            refresh,
            preheat,
        );
        if name == "MariaDB" {
            let expire = || {
                timed(
                    cachectl(&redis.url()).args(["expire", "--yes"]).args(KEY),
                    None,
                )
            };
            compare(
                "`expire --yes` of 200,000 keys",
                "their `preheat` from MariaDB",
                ROUNDS,
                expire,
                preheat,
            );
        }
        assert_eq!(redis.size(), ROWS);
    }
}
