//! One cache's checked rows, and the two ways to write them.

use std::time::Duration;

use super::baseline::Baseline;
use super::encode::{Encoded, Encoder};
use crate::cache::{Cache, Effect, Outcome, Report};
use crate::error::Failure;
use crate::event::reason::Reason;
use crate::key::{Fingerprint, Seen};
use crate::run::Run;
use crate::source::{Checked, Cursor};
use crate::store::{
    self, Action, BATCH_KEYS, Deployment, Details, Found, KeyReader, Pace, Store, Stored, Wanted,
};
use crate::time;
use crate::value::envelope::{Layout, Value};
use crate::write::{Blind, Plan, WriteRecord, Writer, Writes, Written, replace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Only {
    /// Absent keys
    Missing,
    /// Absent keys, null markers and stale envelopes
    Stale,
}

impl Only {
    fn takes(self, cache: &Cache, found: &Found) -> bool {
        match (cache.read(&found.stored), self) {
            (None, _) | (Some(Value::Null), Only::Stale) => true,
            (Some(Value::Envelope(envelope)), Only::Stale) => {
                replace::may_change(&cache.format, &envelope).is_ok()
                    && envelope.expires_at(&cache.format.zone) <= time::now()
            }
            _ => false,
        }
    }
}

/// How far a load got. The rows in none of these counts were not sent, or not acknowledged.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub written: u64,
    /// What a dry run would write.
    pub planned: u64,
    /// Not among those that `--only` takes.
    pub unwanted: u64,
    /// Written or deleted by someone else meanwhile.
    pub newer: u64,
    /// Acknowledged, and then found absent or changed.
    pub lost: u64,
    /// The earliest and the latest expiry written.
    pub expiries: Option<(i64, i64)>,
}

impl Counts {
    fn note_expiry(&mut self, at: Option<i64>) {
        if let Some(at) = at {
            let (first, last) = self.expiries.unwrap_or((at, at));
            self.expiries = Some((first.min(at), last.max(at)));
        }
    }
}

pub struct Load<'a> {
    pub cache: &'a Cache,
    pub rows: Checked,
    /// Spent checking and writing.
    pub elapsed: Duration,
    pub(super) layout: Layout,
    pub(super) only: Option<Only>,
    pub(super) baseline: Option<Baseline>,
    /// `--reader` has been asked about every row.
    pub(super) was_read_back: bool,
    /// Each batch's size and the time that it was encoded at, to encode the same bytes again.
    history: Vec<(usize, i64)>,
    /// The rows went out slot by slot, so that a cluster could take several in one command.
    is_by_slot: bool,
    pub(super) progress: Progress,
}

impl<'a> Load<'a> {
    pub(super) fn new(
        cache: &'a Cache,
        rows: Checked,
        only: Option<Only>,
        baseline: Option<Baseline>,
    ) -> Load<'a> {
        Load {
            cache,
            rows,
            elapsed: Duration::ZERO,
            layout: cache.format.layout.clone(),
            only,
            baseline,
            was_read_back: false,
            history: Vec::new(),
            is_by_slot: false,
            progress: Progress::default(),
        }
    }

    pub fn encoder(&self) -> Encoder<'_> {
        let cursor = cursor(&self.rows, self.is_by_slot);
        Encoder::new(&self.cache.format, &self.layout, cursor)
    }

    /// Encodes the next batch while the server works through those already sent.
    pub(super) fn overwrite(&mut self, store: &mut Store, run: &Run) -> Result<(), Failure> {
        self.is_by_slot = store.deployment() == Deployment::Cluster;
        let cursor = cursor(&self.rows, self.is_by_slot);
        let mut encoder = Encoder::new(&self.cache.format, &self.layout, cursor);
        // A batch is shared out among the primaries.
        let most = BATCH_KEYS * store.shards().len();
        let mut blind = Blind::new();
        let mut spare = None;
        let mut ended = Ok(());
        loop {
            while ended.is_ok() && !encoder.is_done() && blind.batches_in_flight() < store.window()
            {
                let mut batch: Encoded = spare.take().unwrap_or_default();
                let now = time::now();
                ended = run
                    .cancel
                    .check()
                    .and_then(|()| encoder.fill(&mut batch, most, now));
                if ended.is_ok() {
                    self.history.push((batch.len(), now));
                    blind.send(store, batch);
                }
            }
            // After a failure the rest are still waited for, so that the count is true.
            let Some(landed) = blind.receive(store) else {
                return ended;
            };
            run.advance(landed.written);
            self.progress.counts.written += landed.written;
            if landed.written > 0 {
                landed
                    .rows
                    .each()
                    .for_each(|(_, at)| self.progress.counts.note_expiry(at));
            }
            ended = ended.and(landed.ended);
            spare = Some(landed.rows);
        }
    }

    /// Reads each key first, and writes by compare-and-set.
    pub(super) fn compare_and_set(
        &mut self,
        store: &mut Store,
        writer: &mut Writer,
        run: &Run,
    ) -> Result<(), Failure> {
        let ended = self.submit_all(store, writer, run);
        let mut reports = Vec::new();
        let ended = ended.and(writer.flush(store, &mut |report| reports.push(report)));
        self.progress.count(reports, writer.is_disturbed(store));
        ended?;
        match self.progress.unconfirmed {
            0 => Ok(()),
            keys => Err(crate::write::unconfirmed(keys)),
        }
    }

    fn submit_all(
        &mut self,
        store: &mut Store,
        writer: &mut Writer,
        run: &Run,
    ) -> Result<(), Failure> {
        let cache = self.cache;
        let mut encoder = Encoder::new(&cache.format, &self.layout, self.rows.cursor());
        let mut encoded = Encoded::default();
        let mut feed = |_: &mut Store, most| {
            let now = time::now();
            encoder.fill(&mut encoded, most, now)?;
            self.history.push((encoded.len(), now));
            let wanted = encoded.each().map(|(write, expires_at)| {
                Wanted::new(write.key.to_vec(), (write.action(), expires_at))
            });
            Ok((encoded.len() > 0).then(|| wanted.collect()))
        };
        let details = Details {
            ttls: writer.mode().has_backup(),
            ..Details::FOR_CHANGE
        };
        let rate = if writer.mode().is_preview() {
            None
        } else {
            cache.policy.rate
        };
        let mut reader = KeyReader::new(details, Pace::new(rate));
        while let Some(batch) = reader.next(store, &mut feed)? {
            run.advance(batch.len() as u64);
            let now = time::now();
            let mut plans = Vec::with_capacity(batch.len());
            for (found, (action, expires_at)) in batch {
                found.stored.readable()?;
                let report = |outcome| Report {
                    expires_at,
                    ..Report::new(&found.key, None, outcome)
                };
                plans.push(
                    if self.only.is_some_and(|only| !only.takes(cache, &found)) {
                        Plan::Leave(report(Outcome::Skipped))
                    } else if self
                        .baseline
                        .as_ref()
                        .is_some_and(|baseline| baseline.has_changed(&found, now))
                    {
                        let mut newer = report(Outcome::Superseded);
                        if found.stored == Stored::Absent {
                            newer.reason = Some(Reason::DeletedSinceScan);
                        }
                        Plan::Leave(newer)
                    } else {
                        let written = report(Outcome::Written);
                        Plan::change(found, action, written)
                    },
                );
            }
            let mut reports = Vec::new();
            let submitted = writer.submit(store, plans, &mut |report| reports.push(report));
            self.progress.count(reports, writer.is_disturbed(store));
            submitted?;
        }
        Ok(())
    }

    pub fn counts(&self) -> Counts {
        self.progress.counts
    }
}

fn cursor(rows: &Checked, is_by_slot: bool) -> Cursor<'_> {
    if is_by_slot {
        // Neighbouring slots share a primary, and every batch should give work to all of them.
        rows.cursor_by(|key| store::slot(key).reverse_bits())
    } else {
        rows.cursor()
    }
}

#[derive(Default)]
pub(super) struct Progress {
    pub counts: Counts,
    /// The newer keys, which the audit leaves alone.
    theirs: Seen,
    /// How many keys seemed newer after a fault, and so may have been rolled back.
    doubted: u64,
    taken_for_deleted: u64,
    unconfirmed: u64,
}

impl Progress {
    fn count(&mut self, reports: Vec<Report>, is_disturbed: bool) {
        for report in reports {
            match (report.effect, report.outcome) {
                (Effect::Planned, _) => self.counts.planned += 1,
                (Effect::Written, _) => {
                    self.counts.written += 1;
                    self.counts.note_expiry(report.expires_at);
                }
                (_, Outcome::Skipped) => self.counts.unwanted += 1,
                (_, Outcome::Superseded) => {
                    self.counts.newer += 1;
                    if is_disturbed {
                        self.doubted += 1;
                    } else {
                        self.theirs.insert(Fingerprint::of(&report.key));
                        self.taken_for_deleted +=
                            u64::from(report.reason == Some(Reason::DeletedSinceScan));
                    }
                }
                _ => self.unconfirmed += 1,
            }
        }
    }
}

impl WriteRecord for Load<'_> {
    fn replay(&mut self) -> Result<Writes<'_>, Failure> {
        let load = &*self;
        let mut encoder = load.encoder();
        let mut batch = Encoded::default();
        let batches = load.history.iter().flat_map(move |(most, then)| {
            if let Err(failure) = encoder.fill(&mut batch, *most, *then) {
                return vec![Err(failure)];
            }
            let age = time::now() - then;
            let ours = batch
                .each()
                .filter(|(write, _)| !load.progress.theirs.contains(Fingerprint::of(write.key)));
            let written = ours.map(|(write, _)| Written {
                key: write.key.to_vec(),
                before: load
                    .baseline
                    .as_ref()
                    .map(|baseline| baseline.digest(write.key)),
                action: Action::write(
                    write.redis_type,
                    write.value.to_vec(),
                    write.ttl.map(|ttl| ttl - age).into(),
                ),
            });
            written.map(Ok).collect()
        });
        Ok(Box::new(batches))
    }

    /// Under `--only`, other bytes may be a key that was kept, unless that key is due.
    fn tolerance(&self) -> Box<dyn Fn(&Found) -> bool> {
        let cache = self.cache.clone();
        let only = self.only;
        Box::new(move |found| only.is_some_and(|only| !only.takes(&cache, found)))
    }

    fn taken_for_deleted(&self) -> u64 {
        self.progress.taken_for_deleted
    }

    fn lost(&mut self, keys: u64) {
        self.progress.counts.lost = keys;
    }

    fn recovered(&mut self) {
        if self.only.is_none() {
            let doubted = std::mem::take(&mut self.progress.doubted);
            self.progress.counts.newer -= doubted;
            self.progress.counts.written += doubted;
        }
    }
}
