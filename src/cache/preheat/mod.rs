//! Writing every row of a source as an envelope.

mod audit;
mod encode;
pub mod guard;
pub mod memory;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

pub use audit::{Servers, audit};
pub use encode::{Encoded, Encoder};

use super::Cache;
use super::backup::Backup;
use super::change::{self, Change};
use super::flow::{Pace, Wanted, read_ahead};
use super::outcome::{Outcome, Report};
use crate::error::Failure;
use crate::run::Run;
use crate::source::Checked;
use crate::store::{Acknowledged, Action, Found, Store};
use crate::time;
use crate::value::envelope::{Layout, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Only {
    /// Absent keys
    Missing,
    /// Absent keys, null markers and stale envelopes
    Stale,
}

/// How far a load got. The rows in none of these counts were not sent, or not acknowledged.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub written: u64,
    pub kept: u64,
    pub superseded: u64,
    /// Acknowledged, and then found absent or changed.
    pub lost: u64,
    /// The earliest and the latest expiry written.
    pub expiries: Option<(i64, i64)>,
}

impl Counts {
    pub fn note_expiries(&mut self, more: Option<(i64, i64)>) {
        let both = self
            .expiries
            .zip(more)
            .map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)));
        self.expiries = both.or(self.expiries).or(more);
    }
}

/// One cache's checked rows.
pub struct Load<'a> {
    pub cache: &'a Cache,
    pub rows: Checked,
    pub layout: Layout,
    pub only: Option<Only>,
    pub counts: Counts,
    /// Spent checking and writing.
    pub elapsed: Duration,
    /// Each batch's size and the time that it was encoded at, to encode the same bytes again.
    history: Vec<(usize, i64)>,
}

impl<'a> Load<'a> {
    pub fn new(cache: &'a Cache, rows: Checked, only: Option<Only>) -> Load<'a> {
        Load {
            cache,
            rows,
            layout: cache.format.layout.clone(),
            only,
            counts: Counts::default(),
            elapsed: Duration::ZERO,
            history: Vec::new(),
        }
    }

    pub fn encoder(&self) -> Encoder<'_> {
        Encoder::new(self.cache, &self.layout, self.rows.cursor())
    }

    pub fn write(
        &mut self,
        store: &mut Store,
        backup: Option<&mut Backup>,
        run: &Run,
    ) -> Result<(), Failure> {
        run.stage("writing", Some(self.rows.rows));
        let started = Instant::now();
        let ended = match (self.only, backup) {
            (None, None) => self.overwrite(store, run),
            (_, backup) => self.compare_and_set(store, backup, run),
        };
        self.elapsed += started.elapsed();
        ended
    }

    /// Encodes the next batch while the server works through those already sent.
    fn overwrite(&mut self, store: &mut Store, run: &Run) -> Result<(), Failure> {
        let mut encoder = Encoder::new(self.cache, &self.layout, self.rows.cursor());
        let (mut pace, mut in_flight, mut batch) = (
            Pace::new(self.cache.policy.rate),
            VecDeque::new(),
            Encoded::default(),
        );
        let (mut ended, mut first_failure) = (false, None);
        loop {
            while !ended && first_failure.is_none() && in_flight.len() < pace.window(store) {
                let now = time::now();
                first_failure = encoder
                    .fill(&mut batch, pace.batch_keys(), now)
                    .and_then(|()| pace.admit(batch.len(), store.cancel()))
                    .err();
                ended = encoder.is_done();
                if first_failure.is_none() {
                    self.history.push((batch.len(), now));
                    in_flight.push_back((
                        store.begin_write(&batch.pairs(), self.cache.format.lifetime.hard_ttl),
                        batch.expiries(),
                    ));
                }
            }
            // After a failure the rest are still waited for, so that the count is true.
            let Some((writing, expiries)) = in_flight.pop_front() else {
                return first_failure.map_or(Ok(()), Err);
            };
            let Acknowledged { done, failure } = store.end_write(writing);
            run.advance(done);
            self.counts.written += done;
            self.counts.note_expiries(expiries.filter(|_| done > 0));
            first_failure = first_failure.or(failure);
        }
    }

    fn compare_and_set(
        &mut self,
        store: &mut Store,
        mut backup: Option<&mut Backup>,
        run: &Run,
    ) -> Result<(), Failure> {
        let (cache, only, counts) = (self.cache, self.only, &mut self.counts);
        let mut encoder = Encoder::new(cache, &self.layout, self.rows.cursor());
        let next = |_: &mut Store, most| {
            let (mut batch, now) = (Encoded::default(), time::now());
            encoder.fill(&mut batch, most, now)?;
            self.history.push((batch.len(), now));
            Ok(Wanted {
                keys: batch.keys(),
                locks: Vec::new(),
                with: batch,
            })
        };
        read_ahead(
            store,
            Pace::new(cache.policy.rate),
            backup.is_some(),
            next,
            |store, found, batch| {
                run.advance(found.len() as u64);
                let mut changes = Vec::new();
                for (index, found) in found.into_iter().enumerate() {
                    match only {
                        Some(only) if !is_due(cache, &found, only) => counts.kept += 1,
                        _ => changes.push(overwriting(cache, found, &batch, index)),
                    }
                }
                change::apply(
                    store,
                    changes,
                    backup.as_deref_mut(),
                    &mut |report| match report.outcome {
                        Outcome::Written => {
                            counts.written += 1;
                            counts.note_expiries(report.expires_at.map(|at| (at, at)));
                        }
                        // Someone has just written it, so it is neither missing nor stale any more.
                        Outcome::Superseded if only.is_some() => counts.kept += 1,
                        Outcome::Superseded => counts.superseded += 1,
                        _ => {}
                    },
                )
            },
        )
    }
}

fn overwriting(cache: &Cache, found: Found, batch: &Encoded, index: usize) -> Change {
    let (value, at) = batch.value(index);
    let report = Report::new(&found.key, None, Outcome::Written).expiring(at);
    Change {
        found,
        action: Action::Set(value.to_vec(), cache.format.lifetime.hard_ttl.into()),
        report,
    }
}

fn is_due(cache: &Cache, found: &Found, only: Only) -> bool {
    match cache.read(&found.stored) {
        None => true,
        Some(Value::Null) => only == Only::Stale,
        Some(Value::Envelope(envelope)) if only == Only::Stale => {
            super::replace::may_change(cache, &envelope).is_ok()
                && envelope.expires_at(&cache.format.zone) <= time::now()
        }
        Some(_) => false,
    }
}
