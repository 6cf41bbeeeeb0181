//! SQLite, where each value has its own type and a column's declared one is only a hint.

use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use rusqlite::types::{Value as Bound, ValueRef};
use rusqlite::{ErrorCode, OpenFlags, params_from_iter};

use super::error::Error;
use super::rows::Rows;
use super::runtime::Tick;
use super::statement::{Parameter, Statement};
use super::target::Target;
use super::value::{Column, ColumnKind};
use crate::cancel::POLL;
use crate::error::Failure;
use crate::source::block::Emit;

pub struct Connection {
    file: rusqlite::Connection,
    /// The longest wait for a writer.
    busy_timeout: Duration,
}

pub fn connect(path: &Path, target: &Target) -> Result<Connection, Error> {
    if !path.is_file() {
        let failure = Failure::usage(format!("{} does not exist", target.url));
        return Err(failure.fix("check the path in --sql-url").into());
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let file = rusqlite::Connection::open_with_flags(path, flags)?;
    // A longer wait could not be interrupted, so this one is repeated.
    file.busy_timeout(POLL)?;
    Ok(Connection {
        file,
        busy_timeout: target.connect_timeout,
    })
}

const LOCKED: &str = "database is locked";

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        use ErrorCode::*;
        let reason = match &error {
            rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
            other => other.to_string(),
        };
        match error.sqlite_error_code() {
            Some(DatabaseBusy | DatabaseLocked) => Error::Broken(LOCKED.to_owned()),
            Some(OutOfMemory | SystemIoFailure | DatabaseCorrupt | DiskFull | CannotOpen) => {
                Error::Broken(reason)
            }
            _ => Error::Refused(reason),
        }
    }
}

impl Connection {
    pub fn describe(
        &mut self,
        statement: &Statement,
        tick: &mut Tick,
    ) -> Result<Vec<Column>, Error> {
        self.when_unlocked(tick, |connection, _| {
            let prepared = connection.file.prepare(&text(statement))?;
            if prepared.parameter_count() != statement.values().len() {
                return Err(Error::own_parameters());
            }
            if !prepared.readonly() {
                return Ok(Vec::new());
            }
            connection.check_names(statement)?;
            Ok(prepared.columns().map(column).collect())
        })
    }

    pub fn fetch(
        &mut self,
        statement: &Statement,
        rows: &mut Rows,
        tick: &mut Tick,
        emit: &mut Emit,
    ) -> Result<(), Error> {
        self.when_unlocked(tick, |connection, tick| {
            connection.watch(statement, rows, tick, emit)
        })
    }

    /// The driver panics at a column's name or type that is not UTF-8. A view gives them as bytes.
    fn check_names(&self, statement: &Statement) -> Result<(), Error> {
        let query = statement.text(|_, _| "NULL".to_owned());
        let view = format!("CREATE TEMP VIEW cachectl_shape AS {query}");
        if self.file.execute(&view, []).is_err() {
            // It is a PRAGMA or the like, whose names are SQLite's own.
            return Ok(());
        }
        let names = "SELECT CAST(group_concat(name || ' ' || type) AS BLOB) \
            FROM pragma_table_info('cachectl_shape')";
        let names = self
            .file
            .query_one(names, [], |row| row.get::<_, Vec<u8>>(0));
        self.file.execute("DROP VIEW temp.cachectl_shape", [])?;
        let encoding: String = self
            .file
            .query_one("PRAGMA encoding", [], |row| row.get(0))?;
        if encoding == "UTF-8" && str::from_utf8(&names?).is_err() {
            let failure = Failure::usage("a column of the query has a name that is not UTF-8");
            return Err(failure.fix("list the other columns in place of *").into());
        }
        Ok(())
    }

    /// A reader takes its lock before the first row, so nothing is done twice.
    fn when_unlocked<T>(
        &mut self,
        tick: &mut Tick,
        mut work: impl FnMut(&mut Self, &mut Tick) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let started = Instant::now();
        loop {
            match work(self, tick) {
                Err(Error::Broken(reason))
                    if reason == LOCKED && started.elapsed() < self.busy_timeout =>
                {
                    tick()?;
                }
                done => return done,
            }
        }
    }

    /// Runs the query on a thread, which is interrupted and has ended before this returns.
    fn watch(
        &mut self,
        statement: &Statement,
        rows: &mut Rows,
        tick: &mut Tick,
        emit: &mut Emit,
    ) -> Result<(), Error> {
        let interrupter = self.file.get_interrupt_handle();
        let file = &mut self.file;
        let (sender, blocks) = sync_channel(2);
        std::thread::scope(|scope| {
            let reader = scope.spawn(move || {
                let stopped = |_| Failure::failed("the query was stopped");
                read_rows(file, statement, rows, &mut |block| {
                    sender.send(block).map_err(stopped)
                })
            });
            let failure = loop {
                let passed = match blocks.recv_timeout(POLL) {
                    Ok(block) => emit(block),
                    Err(RecvTimeoutError::Timeout) => Ok(()),
                    Err(RecvTimeoutError::Disconnected) => {
                        let lost = Error::Broken("the query stopped unexpectedly".to_owned());
                        return reader.join().unwrap_or(Err(lost));
                    }
                };
                if let Err(failure) = passed.and_then(|()| tick()) {
                    break failure;
                }
            };
            // An interruption is lost if it comes before the query has started.
            loop {
                interrupter.interrupt();
                if let Err(RecvTimeoutError::Disconnected) = blocks.recv_timeout(POLL) {
                    return Err(failure.into());
                }
            }
        })
    }
}

fn text(statement: &Statement) -> String {
    statement.text(|_, _| "?".to_owned())
}

fn column(column: rusqlite::Column) -> Column {
    let declared = column.decl_type().unwrap_or_default().to_uppercase();
    let kind = match declared.as_str() {
        "BOOL" | "BOOLEAN" => ColumnKind::Bool,
        "JSON" => ColumnKind::Json,
        _ => ColumnKind::Text,
    };
    Column::new(column.name(), kind)
}

fn bound(value: &Parameter) -> Bound {
    match value {
        Parameter::Text(text) => Bound::Text(text.clone()),
        Parameter::Bytes(bytes) => Bound::Blob(bytes.clone()),
        Parameter::Number(digits) => match digits.parse() {
            Ok(integer) => Bound::Integer(integer),
            Err(_) => digits.parse().map_or(Bound::Null, Bound::Real),
        },
    }
}

fn read_rows(
    file: &mut rusqlite::Connection,
    statement: &Statement,
    rows: &mut Rows,
    emit: &mut Emit,
) -> Result<(), Error> {
    let mut prepared = file.prepare(&text(statement))?;
    let mut result = prepared.query(params_from_iter(statement.values().map(bound)))?;
    let mut is_first = true;
    while let Some(row) = result.next().map_err(on_some_row)? {
        // The first step prepares the statement again if a table has changed.
        if is_first {
            let names = row.as_ref().column_names();
            rows.begin(names.into_iter().map(str::to_owned).collect())?;
            is_first = false;
        }
        for index in 0..rows.width() {
            cell(row.get_ref(index)?, index, rows);
        }
        rows.end_row(emit)?;
    }
    Ok(())
}

fn on_some_row(error: rusqlite::Error) -> Error {
    match error.into() {
        Error::Refused(reason) => Error::RefusedRow(reason),
        other => other,
    }
}

fn cell(value: ValueRef, index: usize, rows: &mut Rows) {
    match value {
        ValueRef::Null => rows.cell(index, None),
        ValueRef::Integer(integer) => {
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(integer).as_bytes();
            if *rows.kind(index) == ColumnKind::Bool {
                rows.cell(index, Some(digits));
            } else {
                rows.cell_as(index, digits, &ColumnKind::Number);
            }
        }
        ValueRef::Real(real) => {
            rows.cell_as(index, format!("{real:?}").as_bytes(), &ColumnKind::Number)
        }
        ValueRef::Blob(bytes) => rows.cell_as(index, bytes, &ColumnKind::Binary),
        ValueRef::Text(text) if *rows.kind(index) == ColumnKind::Json => {
            rows.cell(index, Some(text))
        }
        ValueRef::Text(text) => rows.cell_as(index, text, &ColumnKind::Text),
    }
}
