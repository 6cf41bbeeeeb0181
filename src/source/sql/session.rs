//! One read-only connection to any kind of database. Each query sees the present.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;

use super::error::Error;
use super::rows::Rows;
use super::runtime::{CLOSING_TIME, Runtime, Tick};
use super::statement::Statement;
use super::target::Target;
use super::url::SqlUrl;
use super::value::Column;
use super::{dialect::Dialect, mysql, postgres, sqlite};
use crate::error::Failure;
use crate::source::block::{Block, Emit};
use crate::time::duration;

#[expect(clippy::large_enum_variant, reason = "there are only a few sessions")]
enum Driver {
    MySql(mysql::Connection, Runtime),
    Postgres(postgres::Connection, Runtime),
    Sqlite(sqlite::Connection),
}

pub struct Session {
    pub target: Target,
    driver: Driver,
}

impl Session {
    pub fn open(target: &Target, tick: &mut Tick) -> Result<Session, Failure> {
        let driver = connect(target, tick).map_err(|error| error.during_login(&target.url))?;
        Ok(Session {
            target: target.clone(),
            driver,
        })
    }

    /// Whether it is worth keeping for another load.
    pub fn is_reusable(&self) -> bool {
        match &self.driver {
            Driver::MySql(connection, _) => connection.is_idle(),
            Driver::Postgres(connection, _) => connection.is_idle(),
            // It would go on reading a file that has been replaced, and opening is cheap.
            Driver::Sqlite(_) => false,
        }
    }

    /// Has PostgreSQL plan as if every table were large.
    pub fn prefer_indexes(&mut self) {
        if let Driver::Postgres(connection, _) = &mut self.driver {
            for method in ["enable_seqscan", "enable_hashjoin", "enable_mergejoin"] {
                connection.set(method, "off");
            }
        }
    }

    /// The statement's columns as they are now. It is not run.
    pub fn describe(
        &mut self,
        statement: &Statement,
        tick: &mut Tick,
    ) -> Result<Vec<Column>, Error> {
        let count = AtomicU64::new(0);
        let tick = &mut until_silent(&self.target, &count, tick);
        match &mut self.driver {
            Driver::MySql(connection, runtime) => runtime.run(connection.describe(statement), tick),
            Driver::Postgres(connection, runtime) => {
                runtime.run(connection.describe(statement), tick)
            }
            Driver::Sqlite(connection) => connection.describe(statement, tick),
        }
    }

    /// Emits the rows, and gives the positions of the `columns` whose kind is in doubt.
    pub fn fetch(
        &mut self,
        statement: &Statement,
        columns: &[Column],
        tick: &mut Tick,
        emit: &mut Emit,
    ) -> Result<Vec<usize>, Error> {
        self.fetch_within(self.target.max_row_size, statement, columns, tick, emit)
    }

    pub(super) fn fetch_within(
        &mut self,
        max_row_size: usize,
        statement: &Statement,
        columns: &[Column],
        tick: &mut Tick,
        emit: &mut Emit,
    ) -> Result<Vec<usize>, Error> {
        let count = AtomicU64::new(0);
        let tick = &mut until_silent(&self.target, &count, tick);
        let mut rows = Rows::new(columns, max_row_size, &count);
        match &mut self.driver {
            Driver::MySql(connection, runtime) => {
                runtime.run(connection.fetch(statement, &mut rows, emit), tick)?;
            }
            Driver::Postgres(connection, runtime) => {
                runtime.run(connection.fetch(statement, &mut rows, emit), tick)?;
            }
            Driver::Sqlite(connection) => connection.fetch(statement, &mut rows, tick, emit)?,
        }
        rows.finish(emit)
    }

    /// The rows of one of our own short queries, with every value of a server's as text.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        statement: &Statement,
        tick: &mut Tick,
    ) -> Result<Vec<T>, Error> {
        let mut answers = Vec::new();
        self.fetch_within(usize::MAX, statement, &[], tick, &mut |block: Block| {
            for row in &block.fields {
                let row = String::from_utf8_lossy(&block.bytes[row.clone()]);
                answers.push(serde_json::from_str(&row).map_err(|error| {
                    Failure::failed(format!("the database gave an unexpected answer: {error}"))
                })?);
            }
            Ok(())
        })?;
        Ok(answers)
    }
}

impl Drop for Session {
    /// Without a proper close, the server would log an aborted connection or go on with a query.
    fn drop(&mut self) {
        match &mut self.driver {
            Driver::MySql(connection, runtime) => runtime.run_for(CLOSING_TIME, connection.close()),
            Driver::Postgres(connection, runtime) => {
                runtime.run_for(CLOSING_TIME, connection.close())
            }
            Driver::Sqlite(_) => None,
        };
    }
}

fn connect(target: &Target, tick: &mut Tick) -> Result<Driver, Error> {
    let server = match &target.url {
        SqlUrl::Server(server) => server,
        SqlUrl::Sqlite(path) => return Ok(Driver::Sqlite(sqlite::connect(path, target)?)),
    };
    let started = Instant::now();
    let tick = &mut || {
        if started.elapsed() > target.connect_timeout {
            return Err(timed_out(target, target.connect_timeout, "--timeout"));
        }
        tick()
    };
    let runtime = Runtime::new()?;
    if server.dialect == Dialect::MySql {
        let connection = runtime.run(mysql::connect(server, target), tick)?;
        Ok(Driver::MySql(connection, runtime))
    } else {
        let connection = runtime.run(postgres::connect(server, target), tick)?;
        Ok(Driver::Postgres(connection, runtime))
    }
}

/// Adds to `tick` a limit on the time for which the `count` of rows may stand still.
fn until_silent<'a>(
    target: &'a Target,
    count: &'a AtomicU64,
    tick: &'a mut Tick,
) -> impl FnMut() -> Result<(), Failure> + 'a {
    let mut seen = 0;
    let mut since = Instant::now();
    move || {
        tick()?;
        let now = count.load(Ordering::Relaxed);
        if now != seen {
            seen = now;
            since = Instant::now();
        }
        if since.elapsed() > target.load_timeout {
            return Err(timed_out(target, target.load_timeout, "--load-timeout"));
        }
        Ok(())
    }
}

fn timed_out(target: &Target, waited: Duration, flag: &str) -> Failure {
    let waited = duration::show_length(waited);
    let url = &target.url;
    Failure::failed(format!("{url} timed out: no answer within {waited}"))
        .fix(format!("check it, or raise {flag}"))
}
