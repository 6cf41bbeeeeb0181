//! Reloads keys in batches: lock, read, load, compare-and-set, release.
//!
//! Each load has a thread, and all talk with Redis stays on the caller's. A key whose lock is held
//! waits on its own, and a bad row fails on its own, so neither holds up its batch. This file
//! takes a batch as far as its load, and `loaded` from there.

mod loaded;

use std::time::Duration;

use super::batches::{Batches, Queued};
use super::loads::Loads;
use super::locks::HeldLocks;
use super::rule::{Job, Rule};
use crate::cache::{Cache, Outcome, Report, Sink};
use crate::cancel::POLL;
use crate::error::{Exit, Failure, FailureKind};
use crate::event::reason::Reason;
use crate::key::Key;
use crate::ops::Work;
use crate::ops::sources::Loadable;
use crate::ops::turns::Turn;
use crate::source::Loaded;
use crate::store::{Details, Found, Store};
use crate::write::{Plan, Replacer};

pub struct Reloader<'r, 'a> {
    work: &'r mut Work<'a>,
    sources: &'r [Loadable<'a>],
    rule: &'r dyn Rule,
    sink: &'r mut Sink<'r>,
    batches: Batches<'a>,
    loads: Loads<'a>,
    locks: HeldLocks,
    last_batch: u64,
}

impl<'r, 'a> Reloader<'r, 'a> {
    pub fn new(
        work: &'r mut Work<'a>,
        sources: &'r [Loadable<'a>],
        rule: &'r dyn Rule,
        sink: &'r mut Sink<'_>,
    ) -> Reloader<'r, 'a> {
        let batch_keys = |source: &Loadable| source.loader.batch_keys().min(work.pace.batch_keys());
        Reloader {
            batches: Batches::new(sources.iter().map(batch_keys)),
            loads: Loads::new(),
            locks: HeldLocks::default(),
            last_batch: 0,
            work,
            sources,
            rule,
            sink,
        }
    }

    pub fn store(&mut self) -> &mut Store {
        &mut self.work.store
    }

    pub fn report(&mut self, report: Report) {
        if let Some(queue) = &self.work.queue {
            queue.release(&report);
        }
        (self.sink)(report);
    }

    /// Reports a key that is wrong and cannot be reloaded. A service tries it again.
    pub fn give_up(&mut self, job: &Job, report: Report) {
        if self.claim(job) {
            self.report(report);
        }
    }

    /// In a service, a pass leaves a key that is in the queue to the queue.
    fn claim(&mut self, job: &Job) -> bool {
        let Some(Err(setback)) = self.work.queue.as_ref().map(|queue| queue.claim(&job.key)) else {
            return true;
        };
        if let Some(setback) = setback {
            (self.sink)(job.report(setback.outcome).because(Reason::BackedOff));
        }
        false
    }

    /// Reports a key that is not to be loaded.
    pub fn pass_over(&mut self, report: Report) {
        if report.exit == Exit::Done {
            self.rely_on(&report.key);
        }
        self.report(report);
    }

    /// Tells the audit of a key that needed no change.
    pub fn rely_on(&mut self, key: &[u8]) {
        // A failure here is met again by the next read, or else by the audit.
        let _ = self.work.writer.pass_over(&mut self.work.store, key);
    }

    /// Queues a key, for [`Self::advance`] or [`Self::finish`]. It gets one report.
    pub fn add(&mut self, job: Job<'a>) {
        match self.source_and_lock(&job) {
            Ok((source, lock)) => self.batches.push(Queued::new(job, source, lock)),
            Err(refusal) => self.report(job.report(Outcome::Refused).because(refusal)),
        }
    }

    /// Whether [`Self::refill`] may have this absent key.
    pub fn may_refill(&self, cache: &Cache, key: &[u8]) -> bool {
        let is_unpaced = cache.policy.rate.is_none() && !self.work.is_preview();
        // A stream's payloads come without their rows' own lifetimes.
        let has_one_lifetime = cache.origin.shape.ttl_field.is_none();
        let queue = self.work.queue.as_ref();
        is_unpaced && has_one_lifetime && queue.is_some_and(|queue| queue.may_refill(key))
    }

    /// Creates absent keys from payloads that are at hand, with no lock and no load. Each is written
    /// only if it is still absent. One that a guard doubts goes the usual way.
    pub fn refill(&mut self, cache: &'a Cache, rows: Vec<(Found, Vec<u8>)>) -> Result<(), Failure> {
        let mut plans = Vec::with_capacity(rows.len());
        for (found, payload) in rows {
            let work = &mut *self.work;
            let new = || Replacer::new(work.caches, self.rule.guard(), work.run);
            let replacer = work.replacer.get_or_insert_with(new);
            let created = Report::new(&found.key, Some(cache), Outcome::Created);
            let loaded = Loaded { payload, ttl: None };
            match replacer.plan(&mut work.store, cache, found, &loaded, created)? {
                Plan::Leave(report) => self.add(Job::named(&report.key, cache)),
                change => plans.push(change),
            }
        }
        let mut reports = Vec::with_capacity(plans.len());
        let Work { writer, store, .. } = &mut *self.work;
        let submitted = writer.submit_creations(store, plans, &mut |report| reports.push(report));
        reports.into_iter().for_each(|report| self.report(report));
        submitted
    }

    fn flush(&mut self) -> Result<(), Failure> {
        let mut reports = Vec::new();
        let Work { writer, store, .. } = &mut *self.work;
        let flushed = writer.flush(store, &mut |report| reports.push(report));
        reports.into_iter().for_each(|report| self.report(report));
        flushed
    }

    fn source_and_lock(&self, job: &Job) -> Result<(usize, Key), Failure> {
        let source = self
            .sources
            .iter()
            .position(|source| source.cache.is(job.cache));
        let source = source.ok_or(Failure::usage("it belongs to no cache that has a source"))?;
        self.sources[source].loader.accepts(&job.key)?;
        Ok((source, job.cache.lock.name.of(&job.key)?))
    }

    /// Starts the batches that are full, and sees to those that have been loaded.
    pub fn advance(&mut self) -> Result<(), Failure> {
        self.attend(Duration::ZERO)?;
        while let Some(source) = self.batches.source_with_full_batch() {
            self.start(source)?;
        }
        Ok(())
    }

    /// Sees every key through if the work has `ended` well, and else only those being loaded.
    pub fn finish(mut self, ended: Result<(), Failure>) -> Result<(), Failure> {
        let ended = ended.and(self.flush()).and_then(|()| self.drain());
        while self.loads.count() > 0 {
            let _ = self.attend(POLL);
        }
        // A service that is stopped has nothing to tell of the rest.
        let tells_of_the_rest = ended.as_ref().is_err_and(|failure| match failure.kind {
            FailureKind::Interrupted(_) => self.work.queue.is_none(),
            kind => kind == FailureKind::Failed,
        });
        if tells_of_the_rest {
            for queued in self.batches.take_all() {
                (self.sink)(
                    queued
                        .job
                        .report(Outcome::Failed)
                        .because(Reason::NotReached),
                );
            }
        }
        ended
    }

    fn drain(&mut self) -> Result<(), Failure> {
        loop {
            while let Some(source) = self.batches.source_with_any() {
                self.start(source)?;
            }
            if self.loads.count() == 0 && !self.batches.has_locked_out() {
                return Ok(());
            }
            self.attend(POLL)?;
        }
    }

    fn wait_for_turn(&mut self) -> Result<Turn, Failure> {
        let limits = self
            .sources
            .iter()
            .map(|source| source.cache.policy.concurrency);
        let concurrency = limits.min().unwrap_or(1);
        while self.loads.count() >= concurrency {
            self.attend(POLL)?;
        }
        while !self.work.pace.delay().is_zero() {
            self.attend(self.work.pace.delay().min(POLL))?;
        }
        loop {
            self.work.run.cancel.check()?;
            match self.work.loads.try_take(self.loads.count() > 0) {
                Some(turn) => return Ok(turn),
                None => self.attend(POLL / 4)?,
            }
        }
    }

    /// Locks and reads a batch, and starts to load those of its keys that are due.
    fn start(&mut self, source: usize) -> Result<(), Failure> {
        let turn = self.wait_for_turn()?;
        let mut queued = self.batches.take_batch(source);
        queued.retain_mut(|queued| {
            queued.is_claimed = queued.is_claimed || self.claim(&queued.job);
            queued.is_claimed
        });
        self.last_batch += 1;
        let batch = self.last_batch;
        let (held, found) = match self.lock_and_read(batch, source, &queued) {
            Ok(read) => read,
            Err(failure) => {
                self.release(
                    batch,
                    queued
                        .iter()
                        .map(|queued| queued.failed(&failure))
                        .collect(),
                );
                return Err(failure);
            }
        };
        let mut due = Vec::with_capacity(queued.len());
        for ((queued, is_ours), found) in queued.into_iter().zip(held).zip(found) {
            if let Err(failure) = found.stored.readable() {
                self.report(queued.failed(&failure));
            } else if let Some(report) = self.rule.pass_over(&queued.job, &found) {
                // Whoever held the lock may have done the work by now.
                self.pass_over(report);
            } else if is_ours {
                due.push((queued, found));
            } else {
                self.wait_for_lock(queued);
            }
        }
        if due.is_empty() {
            self.release(batch, Vec::new());
        } else {
            self.work.pace.book(due.len());
            self.loads.start(
                batch,
                &self.sources[source],
                due,
                turn,
                self.work.run.cancel.clone(),
            );
        }
        Ok(())
    }

    /// Whether each key's lock is ours, and what the key holds. A preview takes no lock.
    fn lock_and_read(
        &mut self,
        batch: u64,
        source: usize,
        queued: &[Queued],
    ) -> Result<(Vec<bool>, Vec<Found>), Failure> {
        let held = if self.work.is_preview() {
            vec![true; queued.len()]
        } else {
            let names: Vec<&Key> = queued.iter().map(|queued| &queued.lock).collect();
            let rule = &self.sources[source].cache.lock;
            self.locks.take(&mut self.work.store, batch, &names, rule)?
        };
        let keys = queued.iter().map(|queued| queued.job.key.clone()).collect();
        Ok((held, self.work.store.read_each(keys, Details::FOR_CHANGE)?))
    }

    fn wait_for_lock(&mut self, queued: Queued<'a>) {
        let wait = queued.job.cache.lock.wait.min(self.rule.longest_wait());
        let Some(queued) = self.batches.wait_for_lock(queued, wait) else {
            return;
        };
        let lock = queued.lock.clone();
        let held = self.work.store.held(std::slice::from_ref(&lock));
        let reason = match held.unwrap_or_default().pop().flatten() {
            Some(held) => Reason::LockHeld {
                lock,
                ttl: held.ttl,
            },
            None => Reason::LockKeptChangingHands { lock },
        };
        self.report(queued.naming_lock(queued.job.report(Outcome::Locked).because(reason)));
    }
}

impl Drop for Reloader<'_, '_> {
    /// Only a panic leaves any lock to this.
    fn drop(&mut self) {
        self.loads.stop(&Failure::failed("internal error"));
        self.locks.release_all(&mut self.work.store);
    }
}
