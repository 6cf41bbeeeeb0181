//! Changes as JSON lines from a file or a pipe.
//!
//! Unlike a database, the writer can wait, so reading stops while a queue is long.

mod image;
mod message;

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::news::{Inbox, News};
use super::route::{ChangedCell, Route, Touched};
use crate::cancel::POLL;
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::input;
use crate::run::Run;
use crate::source::sql::TableName;
use crate::text::excerpt;
use crate::time;
use image::RowImage;
use message::{ChangeMessage, ChangedRows};

const LONGEST_LINE: u64 = 16 << 20;
/// Beyond these in a minute, unreadable lines are only counted.
const MOST_NAMED: u64 = 20;
const MINUTE: Duration = Duration::from_secs(60);
const ROWS_AT_ONCE: usize = 1000;
const NO_TABLE: &str =
    "it names no table; for a flattened row, set add.fields=op,table in Debezium";

pub struct LineFeed {
    pub path: PathBuf,
    pub routes: Vec<Route>,
    pub inbox: Arc<dyn Inbox>,
    pub run: Run,
}

impl LineFeed {
    /// It is not opened yet, because opening a named pipe waits for its writer.
    pub fn check_path(&self) -> Result<(), Failure> {
        if input::is_stdin(&self.path) {
            return Ok(());
        }
        match self.path.metadata() {
            Ok(found) if found.is_dir() => {
                Err(self.unreadable(&io::ErrorKind::IsADirectory.into()))
            }
            Ok(_) => Ok(()),
            Err(error) => Err(self.unreadable(&error)),
        }
    }

    fn name(&self) -> String {
        input::name(&self.path)
    }

    fn unreadable(&self, error: &io::Error) -> Failure {
        Failure::usage(format!("cannot read {}: {error}", self.name())).fix("check --changes")
    }

    pub fn read_to_end(&self) -> Result<(), Failure> {
        let raw = input::open(&self.path).map_err(|error| self.unreadable(&error))?;
        let mut input = BufReader::with_capacity(1 << 16, raw);
        let mut line = Vec::new();
        let mut minute_began = Instant::now();
        let mut unreadable = 0;
        for number in 1_u64.. {
            let is_whole = read_line(&mut input, &mut line).map_err(|e| self.unreadable(&e))?;
            if line.is_empty() {
                break;
            }
            let message = match is_whole {
                true => message::parse(&line),
                false => Err("it is longer than 16 MiB"),
            };
            let Err(reason) = message.and_then(|message| self.take(message)) else {
                continue;
            };
            if minute_began.elapsed() > MINUTE {
                minute_began = Instant::now();
                unreadable = 0;
            }
            unreadable += 1;
            if unreadable <= MOST_NAMED {
                let place = format!("{} line {number}", self.name());
                self.run.warn(format!("{place} is passed over: {reason}"));
            }
            self.pass_over();
        }
        Ok(())
    }

    fn take(&self, message: ChangeMessage) -> Result<(), &'static str> {
        match message {
            ChangeMessage::Nothing => {}
            ChangeMessage::Rows {
                table,
                rows,
                are_deleted,
                at,
            } => {
                let at = at.unwrap_or(i64::MAX).clamp(0, time::now());
                let table = table.or_else(|| self.only_table()).ok_or(NO_TABLE)?;
                self.announce(&table, rows, are_deleted, at)?;
            }
            ChangeMessage::Statement(table) => {
                for route in &self.routes {
                    if table
                        .as_ref()
                        .is_none_or(|table| route.table.matches(table))
                    {
                        route.ask_for_pass(PassReason::Statement, &*self.inbox);
                    }
                }
            }
        }
        Ok(())
    }

    /// A flattened row need not name its table, where there is no choice.
    fn only_table(&self) -> Option<TableName> {
        let first = &self.routes.first()?.table;
        let is_only = self.routes.iter().all(|route| route.table == *first);
        is_only.then(|| first.clone())
    }

    fn announce(
        &self,
        table: &TableName,
        mut rows: ChangedRows,
        are_deleted: bool,
        at: i64,
    ) -> Result<(), &'static str> {
        let routes = || self.routes.iter().filter(|one| one.table.matches(table));
        if routes().next().is_none() {
            self.run.note(format!(
                "changes in {table} are passed over; if they count, name it with --table"
            ));
            return Ok(());
        }
        loop {
            let some: Vec<RowImage> = rows.by_ref().take(ROWS_AT_ONCE).collect::<Result<_, _>>()?;
            if some.is_empty() {
                return Ok(());
            }
            while self.inbox.is_long() && self.run.cancel.sleep(POLL).is_ok() {}
            for route in routes() {
                let touched = touched_by(&some, route, are_deleted, &self.run);
                route.announce(touched.unwrap_or_else(Touched::unknown), at, &*self.inbox);
            }
        }
    }

    /// It may have been a change to any key.
    fn pass_over(&self) {
        self.inbox.count_unreadable_line();
        for route in &self.routes {
            self.inbox
                .tell(route.cache, News::Missed(PassReason::UnreadableLine));
        }
    }
}

fn touched_by(rows: &[RowImage], route: &Route, are_deleted: bool, run: &Run) -> Option<Touched> {
    let mut touched = Touched::new(are_deleted);
    for row in rows {
        let placement = route.placement(&row.names)?;
        let width = placement.columns().count();
        let is_told = |index: usize| row.tells(index, width, &route.declared);
        if let Some(index) = placement.columns().find(|index| !is_told(*index)) {
            run.warn(format!(
                "a change in {} does not say what {} held before, so it {}; {}",
                route.table,
                excerpt(&row.names[index], 64),
                route.fallback(),
                row.cure()
            ));
        }
        route.touch(&mut touched, &placement, |index| match is_told(index) {
            true => row.cell(index, &route.declared),
            false => ChangedCell::Unknown,
        });
    }
    Some(touched)
}

/// False if the line was too long, and its rest was skipped. It is empty at the end of the input.
fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    let length = input.take(LONGEST_LINE).read_until(b'\n', line)?;
    if length as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        return Ok(false);
    }
    Ok(true)
}
