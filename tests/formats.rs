//! Proven and unproven formats: no guess reaches Redis.

mod guesses;
mod libraries;
mod marks;
mod reader;
mod update;

use crate::support::*;

/// A Redis and a database, and a command line that points at both.
pub struct Shop {
    pub redis: Redis,
    pub database: Database,
    pub cli: Cli,
}

impl Shop {
    pub fn on(database: Database) -> Shop {
        let (redis, cli) = setup();
        let cli = cli.with("CACHECTL_SQL_URL", &database.url);
        Shop {
            redis,
            database,
            cli,
        }
    }

    /// A SQLite table `item` with an id and these `columns`, and what `row` gives for each id.
    pub fn with(columns: &str, rows: u32, row: impl Fn(u32) -> String) -> Shop {
        let shop = Shop::on(Database::sqlite());
        shop.create(columns, rows, row);
        shop
    }

    pub fn create(&self, columns: &str, rows: u32, row: impl Fn(u32) -> String) {
        self.database.run(&format!(
            "create table item (id bigint primary key, name varchar(40), {columns})"
        ));
        let rows: Vec<String> = (1..=rows)
            .map(|id| format!("({id},'Item {id}',{})", row(id)))
            .collect();
        for rows in rows.chunks(500) {
            self.database
                .run(&format!("insert into item values {}", rows.join(",")));
        }
    }

    /// As the application caches the first items: the id, the name, and then `members`.
    pub fn cache(&self, keys: u32, members: impl Fn(u32) -> String) {
        self.redis.fill("item:", keys, |id| item(id, &members(id)));
    }

    /// Writes the config file anew, and empties Redis.
    pub fn init(&self) -> Ran {
        let _ = std::fs::remove_file(self.cli.path("cachectl.toml"));
        let ran = self.cli.run("init").ok();
        self.redis.tell("FLUSHALL");
        ran
    }

    #[track_caller]
    pub fn assert_holds(&self, id: u32, members: &str) {
        let config = self.cli.read("cachectl.toml");
        assert_eq!(
            self.redis.get(&format!("item:{id}")),
            Some(item(id, members)),
            "{config}"
        );
    }
}

pub fn item(id: u32, members: &str) -> String {
    let comma = if members.is_empty() { "" } else { "," };
    format!(r#"{{"id":{id},"name":"Item {id}"{comma}{members}}}"#)
}
