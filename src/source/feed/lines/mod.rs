//! Changes as JSON lines from a file or a pipe.
//!
//! Unlike a database, the writer can wait, so reading stops while the backlog is long.

mod message;

use std::io::{self, BufRead, BufReader, Read};
use std::path::PathBuf;
use std::sync::Arc;

use super::backlog::Backlog;
use super::route::{Route, Touched};
use crate::cancel::POLL;
use crate::error::Failure;
use crate::event::feed::{FeedEvent, PassReason};
use crate::input;
use crate::run::Run;
use crate::source::sql::TableName;
use crate::time;
use message::{Message, Row};

const LONGEST_LINE: u64 = 16 << 20;
/// Later unreadable lines are only counted.
const MOST_NAMED: u64 = 20;

pub struct Lines {
    pub path: PathBuf,
    pub routes: Vec<Route>,
    pub backlog: Arc<Backlog>,
    pub run: Run,
}

impl Lines {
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
        for number in 1.. {
            while self.backlog.is_long() {
                self.run.cancel.sleep(POLL)?;
            }
            let is_whole = read_line(&mut input, &mut line).map_err(|e| self.unreadable(&e))?;
            if line.is_empty() {
                break;
            }
            let message = match is_whole {
                true => message::parse(&line),
                false => Err("it is longer than 16 MiB"),
            };
            match message {
                Ok(message) => self.take(message),
                Err(reason) => self.pass_over(number, reason),
            }
        }
        Ok(())
    }

    fn take(&self, message: Message) {
        match message {
            Message::Nothing => {}
            Message::Rows { table, rows, at } => {
                let at = at.unwrap_or(i64::MAX).clamp(0, time::now());
                self.announce(&table, &rows, at);
            }
            Message::Statement(table) => {
                for route in &self.routes {
                    if table
                        .as_ref()
                        .is_none_or(|table| route.table.matches(table))
                    {
                        route.ask_for_pass(PassReason::Statement, &self.backlog);
                    }
                }
            }
        }
    }

    fn announce(&self, table: &TableName, rows: &[Row], at: i64) {
        let mut is_followed = false;
        for route in self.routes.iter().filter(|one| one.table.matches(table)) {
            is_followed = true;
            let touched = touched_by(rows, route).unwrap_or_else(Touched::unknown);
            route.announce(touched, at, &self.backlog);
        }
        if !is_followed {
            let table = table.to_string();
            self.run.emit(FeedEvent::NotFollowed { table });
        }
    }

    /// It may have been a change to any key.
    fn pass_over(&self, line: u64, reason: &'static str) {
        if self.backlog.count_unreadable_line() <= MOST_NAMED {
            let place = format!("{} line {line}", self.name());
            self.run.emit(FeedEvent::UnreadableLine { place, reason });
        }
        for route in &self.routes {
            self.backlog
                .ask_for_pass(route.cache, PassReason::UnreadableLine);
        }
    }
}

fn touched_by(rows: &[Row], route: &Route) -> Option<Touched> {
    let mut touched = Touched::default();
    for row in rows {
        let columns = route.positions(&row.names)?;
        route.touch(&mut touched, |field| row.cells[columns[field]].clone());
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
