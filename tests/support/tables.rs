//! Plain tables of an `id` and a `v`, for tests of several caches.

use std::io::Write;

use super::{Daemon, Database, wait_until};

/// The config of a cache for each table, whose columns are `id` and `v`.
pub fn caches_of(tables: &[impl AsRef<str>]) -> String {
    let cache = |table: &str| {
        format!("[cache.{table}]\nkey = '{table}:{{id}}'\nquery = 'select id, v from {table}'\n")
    };
    tables.iter().map(|table| cache(table.as_ref())).collect()
}

impl Database {
    /// A table for [`caches_of`], with the ids from 1 and a `v` of 0.
    pub fn add_table(&self, name: &str, rows: u32) {
        let numbers = match self.url.split(':').next().unwrap() {
            "postgres" => format!("select generate_series(1, {rows}) as i"),
            _ => format!(
                "with recursive d (i) as (select 0 union all select i + 1 from d where i < 999) \
                 select a.i * 1000 + b.i + 1 as i from d a, d b where a.i <= {rows} / 1000"
            ),
        };
        self.run(&format!(
            "create table {name} (id int primary key, v int); \
             insert into {name} select i, 0 from ({numbers}) as n where i <= {rows}"
        ));
    }

    /// Commits `change`, and leaves the table locked against readers until the result is dropped.
    pub fn change_and_lock(&self, table: &str, change: &str) -> Daemon {
        if !self.url.starts_with("postgres") {
            return self.hold(&format!("lock tables {table} write; {change}"));
        }
        // The lock is queued behind the change, so no reader gets in between.
        let lock = format!("begin; lock table {table}");
        let mut writer = self.hold(&format!("{lock}; {change}"));
        std::thread::scope(|scope| {
            let locker = scope.spawn(|| self.hold(&lock));
            let waiting = "select count(*) from pg_stat_activity \
                           where wait_event = 'relation' and usename = 'admin'";
            wait_until("the lock is queued", || self.run(waiting) == "1");
            writeln!(writer.0.stdin.as_mut().unwrap(), "commit;").unwrap();
            locker.join().unwrap()
        })
    }
}
