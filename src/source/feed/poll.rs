//! Finds changed rows by a column that grows with each change.
//!
//! Each poll reads the rows above a mark, which is one of the column's own values, so no clock is
//! compared with another. The mark stays behind in two ways: by [`OVERLAP`], for a transaction that
//! commits after later ones, and by [`MARK_RANK`] rows, so that a few rows dated far ahead cannot
//! carry it past all the rest.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::Polled;
use super::news::{Inbox, News};
use super::reader::FeedReader;
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::key::{Fingerprint, Key, Seen};
use crate::run::Run;
use crate::source::block::{Block, RecordForm};
use crate::source::prepare::Preparer;
use crate::source::shape::{Shape, unknown_field};
use crate::source::spool;
use crate::source::sql::{
    Error, Parameter, Query, QueryPlan, Session, SessionPurpose, Statement, full_scans,
};
use crate::text::{excerpt, list};
use crate::{json, time};

const OVERLAP: Duration = Duration::from_secs(10);
const MARK_RANK: usize = 200;
/// For more, a pass is quicker than reading them at each poll of the overlap.
const MOST_ROWS: usize = 250_000;

#[derive(Clone)]
enum Watermark {
    Lowest,
    /// Rows may still be given this very value.
    From(Parameter),
    Above(Parameter),
}

pub struct Poller {
    polled: Polled,
    every: Duration,
    query: Query,
    /// None between polls for SQLite, whose file may be replaced.
    session: Option<Session>,
    mark: Watermark,
    /// Values that become the mark once they are older than the overlap.
    next_marks: VecDeque<(Instant, Parameter)>,
    /// The whole rows of the last poll, since a row can change twice within its column's precision.
    seen: Seen,
    last_poll: Instant,
}

/// What one poll has read.
#[derive(Default)]
struct PolledRows {
    rows: usize,
    seen: Seen,
    keys: Vec<Key>,
    at_mark_rank: Option<Parameter>,
}

impl Poller {
    pub fn open(polled: &Polled, every: Duration, run: &Run) -> Result<Poller, Failure> {
        let mut poller = Poller {
            polled: polled.clone(),
            every,
            query: polled.source.whole_query()?,
            session: None,
            mark: Watermark::Lowest,
            next_marks: VecDeque::new(),
            seen: Seen::default(),
            last_poll: Instant::now(),
        };
        if let Some(value) = poller.fetch(MARK_RANK, run)?.at_mark_rank {
            poller.mark = Watermark::From(value);
        }
        // What is there already is no change.
        poller.poll(run)?;
        poller.warn_of_full_scan(run);
        Ok(poller)
    }
}

impl FeedReader for Poller {
    fn read(&mut self, inbox: &dyn Inbox, run: &Run) -> Result<(), Failure> {
        let pause = self.every.saturating_sub(self.last_poll.elapsed());
        run.cancel.sleep(pause)?;
        let cache = self.polled.cache;
        match self.poll(run)? {
            Some(keys) if keys.is_empty() => {}
            Some(keys) => inbox.tell(
                cache,
                News::Changed {
                    keys,
                    at: time::now(),
                    are_deleted: false,
                },
            ),
            None => inbox.tell(cache, News::Missed(PassReason::Backlog)),
        }
        Ok(())
    }
}

impl Poller {
    /// The keys of the rows that the last poll did not have. `None` if there are too many.
    fn poll(&mut self, run: &Run) -> Result<Option<Vec<Key>>, Failure> {
        self.last_poll = Instant::now();
        let found = self.fetch(MOST_ROWS, run)?;
        self.seen = found.seen;
        if found.rows == MOST_ROWS {
            self.mark = found
                .at_mark_rank
                .map_or(Watermark::Lowest, Watermark::Above);
            self.next_marks.clear();
            return Ok(None);
        }
        let started = self.last_poll;
        let is_due = |(taken, _): &mut (Instant, Parameter)| *taken + OVERLAP <= started;
        while let Some((_, value)) = self.next_marks.pop_front_if(is_due) {
            self.mark = Watermark::Above(value);
        }
        if let Some(value) = found.at_mark_rank {
            self.next_marks.push_back((Instant::now(), value));
        }
        Ok(Some(found.keys))
    }

    fn fetch(&mut self, most: usize, run: &Run) -> Result<PolledRows, Failure> {
        let source = &self.polled.source;
        let tick = &mut || run.cancel.check();
        let mut session = match self.session.take() {
            Some(session) => session,
            None => source.connect(SessionPurpose::Loads, run, tick)?,
        };
        let found = self.fetch_on(&mut session, most, run);
        let found = found.map_err(|error| error.during_query(&source.url))?;
        if session.is_reusable() {
            self.session = Some(session);
        }
        Ok(found)
    }

    fn fetch_on(&self, session: &mut Session, most: usize, run: &Run) -> Result<PolledRows, Error> {
        let shape = &self.polled.shape;
        let tick = &mut || run.cancel.check();
        let plan = QueryPlan::new(session, &self.query, shape, tick)?;
        let column = self.column_in(&plan)?;
        let name = self.quoted(&plan.columns[column].name);
        let mut statement = self.rows_from(&self.mark, &name);
        statement.push(&format!(" ORDER BY {name} DESC LIMIT {most}"));

        let mut found = PolledRows::default();
        plan.fetch(session, &statement, run, tick, &mut |block| {
            found.add(&block, column, &self.seen, shape)
        })?;
        Ok(found)
    }

    fn column_in(&self, plan: &QueryPlan) -> Result<usize, Failure> {
        let names: Vec<String> = plan.columns.iter().map(|c| c.name.clone()).collect();
        let wanted = &self.polled.column;
        self.polled.shape.find(&names, wanted).ok_or_else(|| {
            let failure = unknown_field(wanted, &names).at("--changed-column: the query");
            let fields = failure.fix.clone().unwrap_or_default();
            failure.fix(format!(
                "{fields}\nthe query must select the column, though the cached value need not hold it"
            ))
        })
    }

    fn quoted(&self, name: &str) -> String {
        self.polled.source.url.dialect().quote(name)
    }

    fn rows_from(&self, mark: &Watermark, column: &str) -> Statement {
        let mut statement = self.query.unfilled().select("*");
        match mark {
            Watermark::Lowest => statement.push(&format!(" WHERE {column} IS NOT NULL")),
            Watermark::From(value) => {
                statement.push(&format!(" WHERE {column} >= "));
                statement.push_value(value.clone());
            }
            Watermark::Above(value) => {
                statement.push(&format!(" WHERE {column} > "));
                statement.push_value(value.clone());
            }
        }
        statement
    }

    /// Only advice, so a database that will not explain is no fault.
    fn warn_of_full_scan(&mut self, run: &Run) {
        if let Ok(tables) = self.scanned_tables(run)
            && !tables.is_empty()
        {
            run.warn(format!(
                "each poll reads all of {}; put an index on {}",
                list(tables),
                excerpt(&self.polled.column, 64)
            ));
        }
    }

    fn scanned_tables(&mut self, run: &Run) -> Result<Vec<String>, Error> {
        // There are so few rows that an index would not help.
        if matches!(self.mark, Watermark::Lowest) {
            return Ok(Vec::new());
        }
        let tick = &mut || run.cancel.check();
        let mut session = self
            .polled
            .source
            .connect(SessionPurpose::Loads, run, tick)?;
        let plan = QueryPlan::new(&mut session, &self.query, &self.polled.shape, tick)?;
        let name = self.quoted(&plan.columns[self.column_in(&plan)?].name);
        full_scans(&mut session, &self.rows_from(&self.mark, &name), tick)
    }
}

impl PolledRows {
    /// The rows come highest first.
    fn add(
        &mut self,
        block: &Block,
        column: usize,
        seen_before: &Seen,
        shape: &Shape,
    ) -> Result<(), Failure> {
        let mut changed = Block::new(RecordForm::Json);
        for field in &block.fields {
            let row = &block.bytes[field.clone()];
            self.rows += 1;
            if self.rows == MARK_RANK {
                self.at_mark_rank = value_at(row, column);
            }
            let fingerprint = Fingerprint::of(row);
            self.seen.insert(fingerprint);
            if !seen_before.contains(fingerprint) {
                changed.push(self.rows as u64, &[row]);
            }
        }
        // A bad row has no key to look at, and is for a pass to report.
        let prepared = Preparer::new(shape, false).block(&changed);
        let prepared = prepared.map_err(|(_, failure)| failure)?;
        for good in &prepared.good {
            let row = spool::read_record(&prepared.spool[good.bytes.clone()]);
            self.keys.push(row.key.to_vec());
        }
        Ok(())
    }
}

fn value_at(row: &[u8], column: usize) -> Option<Parameter> {
    let members = json::members(row, 0..row.len())?;
    let value = &row[members.get(column)?.value.clone()];
    if json::is_number(value) {
        return Some(Parameter::Number(
            String::from_utf8_lossy(value).into_owned(),
        ));
    }
    let text = json::unquote(value)?;
    Some(Parameter::Text(String::from_utf8_lossy(&text).into_owned()))
}
