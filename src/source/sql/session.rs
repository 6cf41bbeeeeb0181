//! One connection, driven from ordinary blocking code, with every wait bounded.

use std::pin::pin;
use std::time::Duration;

use futures_util::{Stream, TryStreamExt};
use sqlx::mysql::MySqlDatabaseError;
use tokio::runtime::Runtime;
use tokio::time::timeout;

use super::query::Query;
use super::url::{Dialect, malformed};
use super::value::{self, Column, Kind};
use super::{SqlSource, SqlUrl, mysql, postgres, sqlite};
use crate::error::Failure;
use crate::json;
use crate::source::shape::{Keying, unknown_field};
use crate::source::{LoadTimer, Shape};
use crate::text::{excerpt, size};
use crate::time::duration;

pub enum Error {
    Driver(sqlx::Error),
    Own(Failure),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Error {
        Error::Driver(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        Error::Own(failure)
    }
}

type Take<'a> = dyn FnMut(&[u8]) -> Result<(), Failure> + 'a;

/// Builds each row as a JSON object and hands it on.
pub struct Sink<'a, 't> {
    source: &'a SqlSource,
    columns: &'a [Column],
    prefixes: Vec<Vec<u8>>,
    row: Vec<u8>,
    take: &'a mut Take<'t>,
}

impl Sink<'_, '_> {
    /// `cell` is called for each column of each row, and calls [`Self::cell`].
    pub async fn drain<R>(
        &mut self,
        mut rows: impl Stream<Item = sqlx::Result<R>> + Unpin,
        cell: impl Fn(&R, usize, &mut Self) -> sqlx::Result<()>,
    ) -> Result<(), Error> {
        let limit = self.source.load_timeout;
        while let Some(row) = timeout(limit, rows.try_next())
            .await
            .map_err(|_| silent(self.source, limit, "--load-timeout"))??
        {
            self.row.clear();
            for index in 0..self.columns.len() {
                self.row.extend_from_slice(&self.prefixes[index]);
                cell(&row, index, self)?;
            }
            self.row.push(b'}');
            if self.row.len() > self.source.max_row_size {
                let message = format!(
                    "a row of the query is larger than {}",
                    size(self.source.max_row_size as u64)
                );
                return Err(Failure::usage(message)
                    .fix("select less, or raise --max-row-size")
                    .into());
            }
            (self.take)(&self.row)?;
        }
        Ok(())
    }

    pub fn kind(&self, index: usize) -> &Kind {
        &self.columns[index].kind
    }

    /// `kind` replaces the column's, for SQLite, where each value has its own.
    pub fn cell(&mut self, index: usize, text: Option<&[u8]>, kind: Option<&Kind>) {
        let column = &self.columns[index];
        let kind = kind.unwrap_or(&column.kind);
        if *kind == Kind::Bool && !matches!(text, None | Some(b"0" | b"1" | b"t" | b"f")) {
            let name = &column.name;
            self.source.note(format!(
                "column {name} is declared as a boolean but holds other numbers too; \
                 pass --type {name}=number to keep its 0 and 1 as numbers"
            ));
        }
        value::write(text, kind, &mut self.row);
    }
}

enum Connection {
    MySql(mysql::Connection),
    Postgres(postgres::Connection),
    Sqlite(sqlite::Connection),
}

macro_rules! on_driver {
    ($connection:expr, $driver:ident => $call:expr) => {
        match $connection {
            Connection::MySql($driver) => $call,
            Connection::Postgres($driver) => $call,
            Connection::Sqlite($driver) => $call,
        }
    };
}

pub struct Session {
    source: SqlSource,
    /// Taken during each call, and put back only after a success: a query may still be running.
    connection: Option<Connection>,
    runtime: Option<Runtime>,
}

impl Session {
    /// With `timer`, the server is also told to give up on a query after the load timeout.
    pub fn open(source: &SqlSource, timer: Option<&mut LoadTimer>) -> Result<Session, Failure> {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build();
        let runtime = runtime
            .map_err(|error| Failure::failed(format!("cannot start the SQL client: {error}")))?;
        let limit = timer.is_some().then_some(source.load_timeout);
        let connect = async {
            Ok(match &source.url {
                SqlUrl::Server {
                    dialect: Dialect::MySql,
                    url,
                    ..
                } => Connection::MySql(mysql::connect(url, source, limit).await?),
                SqlUrl::Server { url, .. } => {
                    Connection::Postgres(postgres::connect(url, source, limit).await?)
                }
                SqlUrl::Sqlite(path) => Connection::Sqlite(sqlite::connect(path, source).await?),
            })
        };
        let wait = source.connect_timeout;
        let bounded = async {
            timeout(wait, connect)
                .await
                .map_err(|_| silent(source, wait, "--timeout"))?
        };
        let mut session = Session {
            source: source.clone(),
            connection: None,
            runtime: Some(runtime),
        };
        session.connection = Some(session.drive(bounded, timer).map_err(|error| {
            match error {
                Error::Own(failure) => failure,
                Error::Driver(sqlx::Error::Configuration(_)) => malformed(),
                Error::Driver(error) => Failure::failed(format!(
                    "cannot connect to {}: {}",
                    source.url,
                    reason(&error)
                ))
                .fix("check that it is running, and the address, user and password in --sql-url"),
            }
        })?);
        Ok(session)
    }

    /// The query's columns, which must have every field that `shape` names.
    pub fn describe(
        &mut self,
        query: &Query,
        shape: &Shape,
        timer: Option<&mut LoadTimer>,
    ) -> Result<Vec<Column>, Failure> {
        let (source, limit) = (self.source.clone(), self.source.load_timeout);
        let columns = self.call(timer, async |connection| {
            let describe =
                async { on_driver!(connection, driver => driver.describe(query, &source).await) };
            timeout(limit, describe)
                .await
                .map_err(|_| silent(&source, limit, "--load-timeout"))?
        })?;
        if columns.is_empty() {
            return Err(Failure::usage("the query gives no columns")
                .fix("give a SELECT; the connection is read-only"));
        }
        let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        let binding = shape
            .bind(&names, Keying::Fields)
            .map_err(|failure| failure.at("the query"))?;
        binding.lacking.first().map_or(Ok(columns), |field| {
            Err(unknown_field(field, &names).at("the query"))
        })
    }

    /// `values` fill the query's holes, in order.
    pub fn fetch(
        &mut self,
        query: &Query,
        columns: &[Column],
        values: &[&str],
        timer: Option<&mut LoadTimer>,
        take: &mut Take,
    ) -> Result<(), Failure> {
        let prefix = |(index, column): (usize, &Column)| {
            let mut prefix = vec![if index == 0 { b'{' } else { b',' }];
            json::quote(column.name.as_bytes(), &mut prefix);
            [prefix, vec![b':']].concat()
        };
        let (source, prefixes) = (
            self.source.clone(),
            columns.iter().enumerate().map(prefix).collect(),
        );
        let mut sink = Sink {
            source: &source,
            columns,
            prefixes,
            row: Vec::new(),
            take,
        };
        self.call(timer, async |connection| on_driver!(connection, driver => driver.fetch(query, values, &mut sink).await))
    }

    fn call<T>(
        &mut self,
        timer: Option<&mut LoadTimer>,
        work: impl AsyncFnOnce(&mut Connection) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        let mut connection = self
            .connection
            .take()
            .ok_or_else(|| Failure::failed("the connection was lost"))?;
        let done = self
            .drive(work(&mut connection), timer)
            .map_err(|error| self.explain(error))?;
        self.connection = Some(connection);
        Ok(done)
    }

    fn drive<T>(
        &self,
        work: impl Future<Output = Result<T, Error>>,
        timer: Option<&mut LoadTimer>,
    ) -> Result<T, Error> {
        let runtime = self.runtime.as_ref().expect("taken only when dropped");
        let Some(timer) = timer else {
            return runtime.block_on(work);
        };
        let mut work = pin!(work);
        loop {
            match runtime.block_on(async { timeout(crate::cancel::POLL, &mut work).await }) {
                Ok(done) => return done,
                Err(_) => timer.tick()?,
            }
        }
    }

    /// A fault of the query is the user's to mend (exit 2); anything else is the origin's (exit 3).
    fn explain(&self, error: Error) -> Failure {
        let error = match error {
            Error::Own(failure) => return failure,
            Error::Driver(error) => error,
        };
        let origin_failed = error.as_database_error().is_none_or(|error| {
            let code = error.code().unwrap_or_default();
            match (
                self.source.url.dialect(),
                error.try_downcast_ref::<MySqlDatabaseError>(),
            ) {
                // Busy, locked, out of memory, I/O, corrupt or full, in the low byte.
                (Dialect::Sqlite, _) => code
                    .parse::<u32>()
                    .is_ok_and(|code| matches!(code & 0xff, 5..=7 | 10 | 11 | 13)),
                // Shutdown, lock wait, killed, timed out.
                (_, Some(error))
                    if matches!(error.number(), 1053 | 1205 | 1317 | 1927 | 1969 | 3024) =>
                {
                    true
                }
                _ => ["08", "40", "53", "55P03", "57", "58", "70", "XX"]
                    .iter()
                    .any(|class| code.starts_with(class)),
            }
        });
        if origin_failed {
            Failure::failed(format!(
                "{} failed during the query: {}",
                self.source.url,
                reason(&error)
            ))
            .fix("run the command again when it is well")
        } else {
            Failure::usage(format!(
                "{} refused the query: {}",
                self.source.url,
                reason(&error)
            ))
            .fix("fix the query")
        }
    }
}

impl Drop for Session {
    /// Says goodbye, or the server would log an aborted connection.
    fn drop(&mut self) {
        let Some(runtime) = self.runtime.take() else {
            return;
        };
        if let Some(connection) = self.connection.take() {
            let close = async {
                on_driver!(connection, driver => sqlx::Connection::close(driver.inner).await)
            };
            let _ = runtime.block_on(async { timeout(Duration::from_millis(200), close).await });
        }
        // Otherwise a stuck name lookup would be waited for.
        runtime.shutdown_background();
    }
}

fn reason(error: &sqlx::Error) -> String {
    excerpt(
        error
            .as_database_error()
            .map_or_else(|| error.to_string(), |error| error.message().to_owned()),
        400,
    )
}

fn silent(source: &SqlSource, waited: Duration, flag: &str) -> Failure {
    let waited = duration::show(duration::millis(waited));
    Failure::failed(format!(
        "{} timed out: no answer within {waited}",
        source.url
    ))
    .fix(format!("check it, or raise {flag}"))
}
