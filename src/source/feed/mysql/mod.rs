//! The row binary log of MySQL and MariaDB, read as a replica would.
//!
//! Rows in the log have no column names by default, so `tables` takes those from the catalog.

mod cascades;
mod catalog;
mod events;
mod rows;
mod setup;
mod statement;
mod tables;
mod text;

use std::time::Instant;

use futures_util::StreamExt;
use mysql_async::binlog::events::{Event, QueryEvent, TableMapEvent};
use mysql_async::prelude::Queryable;
use mysql_async::{BinlogStream, BinlogStreamRequest};

use super::log::{HEARTBEAT, LONGEST_SILENCE, Log};
use super::news::{Inbox, News};
use super::reader::{FeedReader, Opening};
use crate::backoff::Backoff;
use crate::cancel::POLL;
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::run::Run;
use crate::source::sql::{CLOSING_TIME, Error, Runtime, SessionPurpose, mysql_login};
use crate::time;
use events::EventRole;
use rows::RowsEvent;
use setup::Position;
use statement::StatementEffect;
use tables::Tables;

pub struct BinlogReader {
    log: Log,
    tables: Tables,
    /// Taken only to close it.
    stream: Option<BinlogStream>,
    runtime: Runtime,
    last_heard: Instant,
    /// When the present transaction was committed.
    committed: i64,
    /// When to read the catalog, since a table may have gone or come back, and how often it has been.
    catalog_due: Option<(Instant, u32)>,
}

impl BinlogReader {
    pub fn open(log: &Log, opening: Opening, run: &Run) -> Result<BinlogReader, Failure> {
        let url = &log.source.url;
        let tick = &mut || run.cancel.check();
        let mut session = log.source.connect(SessionPurpose::Loads, run, tick)?;
        let server = setup::inspect(&mut session, run).map_err(|e| e.during_query(url))?;
        // After the position, so that any later change to a table is in the log.
        let tables = Tables::read(log, &mut session, run);
        let tables = tables.map_err(|error| error.during_query(url))?;
        drop(session);
        if let (Opening::First, Some((_, failure))) = (opening, tables.unfollowed.first()) {
            return Err(failure.clone());
        }
        let position = server.check(log, &tables, run)?;

        let runtime = Runtime::new().map_err(|error| error.during_login(url))?;
        let tick = &mut log.within(log.source.connect_timeout, run);
        let stream = match runtime.run(request(log, position), tick) {
            Err(Error::Refused(reason)) if reason.contains("denied") => {
                return Err(server.lacks_privilege(log));
            }
            other => other.map_err(|error| error.during_login(url))?,
        };
        Ok(BinlogReader {
            log: log.clone(),
            catalog_due: tables.unfollowed.first().map(|_| catalog_due(1)),
            tables,
            stream: Some(stream),
            runtime,
            last_heard: Instant::now(),
            committed: time::now(),
        })
    }
}

fn catalog_due(reads: u32) -> (Instant, u32) {
    (Instant::now() + Backoff::FAILURE.pause(reads), reads)
}

async fn request(log: &Log, position: Position) -> Result<BinlogStream, Error> {
    let mut conn = mysql_login(&log.server).await?;
    let period = HEARTBEAT.as_nanos();
    // Without the capability, MariaDB would rewrite its own kinds of event.
    conn.query_drop(format!(
        "SET @master_heartbeat_period = {period}, @source_heartbeat_period = {period}, \
         @mariadb_slave_capability = 4"
    ))
    .await?;
    // Two readers with one id would throw each other out.
    let request = BinlogStreamRequest::new(fastrand::u32(1 << 31..))
        .with_hostname(b"cachectl")
        .with_filename(position.file.as_bytes())
        .with_pos(position.offset);
    let mut stream = conn.get_binlog_stream(request).await?;
    // The first event only names the file, and a refusal comes in its place.
    next_event(&mut stream).await?;
    Ok(stream)
}

async fn next_event(stream: &mut BinlogStream) -> Result<Event, Error> {
    match stream.next().await {
        Some(event) => Ok(event?),
        None => Err(Error::Broken("it ended the log".to_owned())),
    }
}

impl FeedReader for BinlogReader {
    fn read(&mut self, inbox: &dyn Inbox, run: &Run) -> Result<(), Failure> {
        if let Some((_, reads)) = self.catalog_due.take_if(|(at, _)| *at <= Instant::now()) {
            let read = self.read_catalog(None, reads, run);
            read.map_err(|error| error.during_log(&self.log.source.url))?;
        }
        let stream = self.stream.as_mut().expect("taken only when dropped");
        let Some(event) = self.runtime.run_for(POLL, next_event(stream)) else {
            if self.last_heard.elapsed() > LONGEST_SILENCE {
                return Err(self.log.fell_silent());
            }
            return Ok(());
        };
        let taken = event.and_then(|event| self.take(&event, inbox, run));
        self.last_heard = Instant::now();
        taken.map_err(|error| error.during_log(&self.log.source.url))
    }

    fn unfollowed(&self) -> &[(usize, Failure)] {
        &self.tables.unfollowed
    }
}

impl BinlogReader {
    fn take(&mut self, event: &Event, inbox: &dyn Inbox, run: &Run) -> Result<(), Error> {
        let kind = event.header().event_type_raw();
        let query = || event.read_event::<QueryEvent>().ok();
        let understood = match EventRole::of(kind) {
            EventRole::Rows(form) => RowsEvent::parse(form, event.data())
                .map(|rows| self.tables.announce(&rows, self.committed, inbox)),
            EventRole::TableMap => return self.take_map(&event.read_event()?, inbox, run),
            EventRole::Query => {
                query().map(|query| self.take_statement(query.query_raw(), inbox, run))
            }
            EventRole::CompressedQuery => query()
                .and_then(|query| rows::inflate(query.query_raw()))
                .map(|text| self.take_statement(&text, inbox, run)),
            EventRole::LoadQuery => {
                // Its fixed part is longer than a query's, and only names are looked for.
                self.take_statement(&[b"LOAD ", event.data()].concat(), inbox, run);
                Some(())
            }
            EventRole::Gtid => {
                // The log has whole seconds, so a change that arrives within its second is new.
                let end_of_second = i64::from(event.header().timestamp()) * 1000 + 999;
                self.committed = end_of_second.min(time::now());
                Some(())
            }
            EventRole::Harmless => Some(()),
            EventRole::Unknown => None,
        };
        if understood.is_none() {
            self.ask_all(&PassReason::UnknownEvent(kind), inbox);
        }
        Ok(())
    }

    /// The catalog is read only now, when a change of the table is sure to be visible in it.
    fn take_map(&mut self, map: &TableMapEvent, inbox: &dyn Inbox, run: &Run) -> Result<(), Error> {
        if self.tables.is_outdated_for(map, inbox) {
            self.read_catalog(Some(map), 0, run)?;
        }
        self.tables.take_map(map);
        Ok(())
    }

    fn read_catalog(
        &mut self,
        map: Option<&TableMapEvent>,
        reads: u32,
        run: &Run,
    ) -> Result<(), Error> {
        let tick = &mut || run.cancel.check();
        let mut session = self.log.source.connect(SessionPurpose::Loads, run, tick)?;
        let tables = Tables::read(&self.log, &mut session, run)?;
        self.tables.replace_with(tables, map);
        if !self.tables.unfollowed.is_empty() {
            self.catalog_due = Some(catalog_due(reads.saturating_add(1)));
        }
        Ok(())
    }

    fn take_statement(&mut self, text: &[u8], inbox: &dyn Inbox, run: &Run) {
        let text = String::from_utf8_lossy(text);
        let folded = text.to_lowercase();
        let is_named = |table: &str| statement::names(&folded, &table.to_lowercase());
        let names_a_table = match statement::effect(&text) {
            StatementEffect::Nothing => return,
            StatementEffect::CommitsPrepared => {
                return self.ask_all(&PassReason::TwoPhaseCommit, inbox);
            }
            StatementEffect::ChangesRows => {
                run.warn(
                    "a session logs statements in place of rows, and each may have changed any \
                     table; set binlog_format = 'ROW' for it",
                );
                return self.tables.take_row_change(is_named, inbox);
            }
            StatementEffect::DropsDatabase => self.tables.take_statement(|_| true, inbox),
            StatementEffect::CreatesTable => self.tables.take_definition(is_named),
            StatementEffect::MayChangeTables => self.tables.take_statement(is_named, inbox),
        };
        if names_a_table || !self.tables.unfollowed.is_empty() {
            let soon = catalog_due(1);
            self.catalog_due = Some(self.catalog_due.map_or(soon, |due| due.min(soon)));
        }
    }

    fn ask_all(&self, reason: &PassReason, inbox: &dyn Inbox) {
        for cache in self.log.caches() {
            inbox.tell(cache, News::Missed(reason.clone()));
        }
    }
}

impl Drop for BinlogReader {
    fn drop(&mut self) {
        if let Some(stream) = self.stream.take() {
            self.runtime.run_for(CLOSING_TIME, stream.close());
        }
    }
}
