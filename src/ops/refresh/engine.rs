//! Reloads keys in batches: lock, read, load, compare-and-set, release.
//!
//! Each load has a thread, and all talk with Redis stays on the caller's. A key whose lock is held
//! waits on its own, and a bad row fails on its own, so neither holds up its batch.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::locks::HeldLocks;
use super::rule::{Decision, Job, Rule};
use super::setbacks::Setbacks;
use crate::cache::{Outcome, Report, Sink};
use crate::cancel::POLL;
use crate::error::{Exit, Failure};
use crate::event::problem::Problem;
use crate::event::reason::Reason;
use crate::key::Key;
use crate::ops::Work;
use crate::ops::sources::Loadable;
use crate::source::{Entry, LoadTimer};
use crate::store::{BATCH_BYTES, Details, Found, Store};
use crate::write::{Plan, Replacer};

/// How long to sleep between tries for a lock, as applications do.
const RETRY: Duration = Duration::from_millis(50);
const MOST_BYTES_A_LOAD: usize = 4 * BATCH_BYTES;

struct Queued<'a> {
    job: Job<'a>,
    /// Its position in `sources`.
    source: usize,
    lock: Key,
    /// Set once its lock has been found held.
    gives_up_at: Option<Instant>,
}

impl Queued<'_> {
    fn naming_lock(&self, report: Report) -> Report {
        Report {
            lock: Some(self.lock.clone()),
            ..report
        }
    }

    fn failed(&self, failure: &Failure) -> Report {
        let report = self.job.report(Outcome::Failed).because(failure.clone());
        self.naming_lock(report.exiting(failure.exit))
    }
}

/// A batch that is being loaded.
struct Load<'a> {
    keys: Vec<(Queued<'a>, Found)>,
    /// Set to make the load end early.
    stop: Arc<OnceLock<Failure>>,
}

type Loaded = Result<Vec<Entry>, Failure>;

pub struct Reloader<'r, 'a> {
    work: &'r mut Work<'a>,
    sources: &'r [Loadable<'a>],
    rule: &'r dyn Rule,
    setbacks: Option<&'r mut Setbacks>,
    sink: &'r mut (dyn FnMut(Report) + 'r),
    concurrency: usize,
    /// One for each source.
    queues: Vec<VecDeque<Queued<'a>>>,
    /// Keys whose locks others hold, and when to try them again.
    waiting: Vec<Queued<'a>>,
    retry_at: Instant,
    /// Keys with a setback, whose turn comes when all others have had theirs.
    postponed: Vec<(Instant, Outcome, Queued<'a>)>,
    troubles: usize,
    batches: u64,
    loads: HashMap<u64, Load<'a>>,
    locks: HashMap<u64, HeldLocks>,
    tell: Sender<(u64, Loaded)>,
    loaded: Receiver<(u64, Loaded)>,
}

impl<'r, 'a> Reloader<'r, 'a> {
    pub fn new(
        work: &'r mut Work<'a>,
        sources: &'r [Loadable<'a>],
        rule: &'r dyn Rule,
        setbacks: Option<&'r mut Setbacks>,
        sink: &'r mut Sink<'_>,
    ) -> Reloader<'r, 'a> {
        let (tell, loaded) = channel();
        let concurrency = sources
            .iter()
            .map(|source| source.cache.policy.concurrency)
            .min();
        Reloader {
            concurrency: concurrency.unwrap_or(1),
            queues: sources.iter().map(|_| VecDeque::new()).collect(),
            waiting: Vec::new(),
            retry_at: Instant::now(),
            postponed: Vec::new(),
            troubles: 0,
            batches: 0,
            loads: HashMap::new(),
            locks: HashMap::new(),
            work,
            sources,
            rule,
            setbacks,
            sink,
            tell,
            loaded,
        }
    }

    pub fn store(&mut self) -> &mut Store {
        &mut self.work.store
    }

    pub fn report(&mut self, report: Report) {
        self.troubles += usize::from(matches!(report.outcome, Outcome::Failed | Outcome::Locked));
        if let Some(setbacks) = &mut self.setbacks {
            setbacks.note(&report);
        }
        (self.sink)(report);
    }

    /// Queues a key, for [`Self::advance`] or [`Self::finish`]. It gets one report.
    pub fn add(&mut self, job: Job<'a>) {
        let source = self
            .sources
            .iter()
            .position(|source| source.cache.is(job.cache));
        let place = source
            .ok_or_else(|| Problem::NoSourceForKey.into())
            .and_then(|source| {
                self.sources[source].loader.accepts(&job.key)?;
                Ok((source, job.cache.lock.name.of(&job.key)?))
            });
        let (source, lock) = match place {
            Ok(place) => place,
            Err::<_, Failure>(refusal) => {
                return self.report(job.report(Outcome::Refused).because(refusal));
            }
        };
        let setback = self
            .setbacks
            .as_ref()
            .and_then(|setbacks| setbacks.of(&job.key));
        let queued = Queued {
            job,
            source,
            lock,
            gives_up_at: None,
        };
        match setback {
            Some(setback) => self
                .postponed
                .push((setback.retry_at, setback.outcome, queued)),
            None => self.queues[source].push_back(queued),
        }
    }

    /// Starts the batches that are full, and sees to those that have been loaded.
    pub fn advance(&mut self) -> Result<(), Failure> {
        self.attend(Duration::ZERO)?;
        for source in 0..self.sources.len() {
            while self.next_batch(source).is_full {
                self.start(source)?;
            }
        }
        Ok(())
    }

    /// Sees every key through if the work has `ended` well, and else only those being loaded.
    pub fn finish(mut self, ended: Result<(), Failure>) -> Result<(), Failure> {
        let ended = ended
            .and_then(|()| self.drain())
            .and_then(|()| self.retry_postponed());
        while !self.loads.is_empty() {
            let _ = self.attend(POLL);
        }
        if ended
            .as_ref()
            .is_err_and(|failure| failure.exit == Exit::Failed)
        {
            let postponed = self.postponed.drain(..).map(|(_, _, queued)| queued);
            let queued = self.queues.drain(..).flatten();
            for queued in queued.chain(self.waiting.drain(..)).chain(postponed) {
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
            for source in 0..self.sources.len() {
                while !self.queues[source].is_empty() {
                    self.start(source)?;
                }
            }
            let has_queued = self.queues.iter().any(|queue| !queue.is_empty());
            if !has_queued && self.loads.is_empty() && self.waiting.is_empty() {
                return Ok(());
            }
            self.attend(if has_queued { Duration::ZERO } else { POLL })?;
        }
    }

    /// Those that have waited longest go first. Once the next round is due, they go on only for as
    /// long as they succeed.
    fn retry_postponed(&mut self) -> Result<(), Failure> {
        self.postponed
            .sort_by_key(|(retry_at, ..)| std::cmp::Reverse(*retry_at));
        self.troubles = 0;
        while let Some((retry_at, outcome, queued)) = self.postponed.pop() {
            let is_late = self
                .setbacks
                .as_ref()
                .is_some_and(|setbacks| setbacks.next_round_is_due());
            if retry_at > Instant::now() || is_late && self.troubles > 0 {
                (self.sink)(queued.job.report(outcome).because(Reason::BackedOff));
            } else {
                self.queues[queued.source].push_back(queued);
                self.advance()?;
            }
        }
        self.drain()
    }

    fn next_batch(&self, source: usize) -> BatchSize {
        let most = self.sources[source]
            .loader
            .batch_keys()
            .min(self.work.pace.batch_keys());
        let mut size = BatchSize {
            keys: 0,
            is_full: false,
        };
        let mut bytes = 0;
        for queued in &self.queues[source] {
            size.keys += 1;
            bytes += queued.job.bytes;
            size.is_full = size.keys >= most || bytes >= MOST_BYTES_A_LOAD;
            if size.is_full {
                break;
            }
        }
        size
    }

    /// Locks and reads a batch, and starts to load those of its keys that are due.
    fn start(&mut self, source: usize) -> Result<(), Failure> {
        self.work.run.cancel.check()?;
        while self.loads.len() >= self.concurrency {
            self.attend(POLL)?;
        }
        while !self.work.pace.delay().is_zero() {
            self.attend(self.work.pace.delay().min(POLL))?;
        }
        let keys = self.next_batch(source).keys;
        let batch: Vec<Queued> = self.queues[source].drain(..keys).collect();
        self.batches += 1;
        let id = self.batches;
        let (held, found) = match self.lock_and_read(id, &batch) {
            Ok(read) => read,
            Err(failure) => {
                self.release(
                    id,
                    batch.iter().map(|queued| queued.failed(&failure)).collect(),
                );
                return Err(failure);
            }
        };
        let mut keys = Vec::with_capacity(batch.len());
        for ((queued, is_ours), found) in batch.into_iter().zip(held).zip(found) {
            if let Err(failure) = found.stored.readable() {
                self.report(queued.failed(&failure));
            } else if let Some(report) = self.rule.pass_over(&queued.job, &found) {
                // Whoever held the lock may have done the work by now.
                self.report(report);
            } else if is_ours {
                keys.push((queued, found));
            } else {
                self.wait_for_lock(queued);
            }
        }
        if keys.is_empty() {
            self.release(id, Vec::new());
            return Ok(());
        }
        self.work.pace.book(keys.len());
        self.spawn(id, source, keys);
        Ok(())
    }

    /// Whether each key's lock is ours, and what the key holds. A preview takes no lock.
    fn lock_and_read(
        &mut self,
        id: u64,
        batch: &[Queued],
    ) -> Result<(Vec<bool>, Vec<Found>), Failure> {
        let held = if self.work.is_preview() {
            vec![true; batch.len()]
        } else {
            let leases = batch
                .iter()
                .map(|queued| queued.job.cache.lock.lease(queued.lock.clone()));
            let locks = self.locks.entry(id).or_insert_with(HeldLocks::none);
            locks.take(&mut self.work.store, leases.collect())?
        };
        let keys = batch.iter().map(|queued| queued.job.key.clone()).collect();
        Ok((held, self.work.store.read_each(keys, Details::FOR_CHANGE)?))
    }

    fn wait_for_lock(&mut self, mut queued: Queued<'a>) {
        let now = Instant::now();
        let wait = queued.job.cache.lock.wait.min(self.rule.longest_wait());
        if now < *queued.gives_up_at.get_or_insert(now + wait) {
            if self.waiting.is_empty() {
                self.retry_at = now + RETRY.min(wait);
            }
            return self.waiting.push(queued);
        }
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

    fn spawn(&mut self, id: u64, source: usize, keys: Vec<(Queued<'a>, Found)>) {
        let load = Load {
            keys,
            stop: Arc::default(),
        };
        let names: Vec<Key> = load
            .keys
            .iter()
            .map(|(queued, _)| queued.job.key.clone())
            .collect();
        let loader = self.sources[source].loader.clone();
        let limit = self.sources[source].cache.origin.load_timeout;
        let cancel = self.work.run.cancel.clone();
        let stop = load.stop.clone();
        let tell = self.tell.clone();
        self.loads.insert(id, load);
        std::thread::spawn(move || {
            let names: Vec<&[u8]> = names.iter().map(Vec::as_slice).collect();
            let mut unless_stopped = || stop.get().cloned().map_or(Ok(()), Err);
            let mut timer = LoadTimer::new(limit, &cancel, &mut unless_stopped);
            // A thread that died in silence would be waited for for ever.
            let loaded = catch_unwind(AssertUnwindSafe(|| loader.load_many(&names, &mut timer)));
            let _ = tell.send((
                id,
                loaded.unwrap_or_else(|_| Err(Failure::failed("internal error"))),
            ));
        });
    }

    /// Waits up to `timeout` for a load to end, and does the chores.
    fn attend(&mut self, timeout: Duration) -> Result<(), Failure> {
        let mut ended = Ok(());
        let mut next = self.loaded.recv_timeout(timeout).ok();
        while let Some((id, loaded)) = next {
            ended = ended.and(self.complete(id, loaded));
            ended = ended.and(self.renew_locks());
            next = self.loaded.try_recv().ok();
        }
        if !self.waiting.is_empty() && Instant::now() >= self.retry_at {
            for queued in self.waiting.drain(..) {
                self.queues[queued.source].push_back(queued);
            }
        }
        ended
            .and(self.renew_locks())
            .and(self.work.run.cancel.check())
    }

    fn renew_locks(&mut self) -> Result<(), Failure> {
        let mut ended = Ok(());
        for (id, load) in &self.loads {
            if let Some(locks) = self.locks.get_mut(id)
                && let Err(failure) = locks.keep(&mut self.work.store)
            {
                let _ = load.stop.set(failure.clone());
                ended = Err(failure);
            }
        }
        ended
    }

    fn complete(&mut self, id: u64, loaded: Loaded) -> Result<(), Failure> {
        let Some(load) = self.loads.remove(&id) else {
            return Ok(());
        };
        let mut reports = Vec::with_capacity(load.keys.len());
        let mut ended = self.work.run.cancel.check();
        if ended.is_ok() {
            let entries = loaded
                .unwrap_or_else(|failure| load.keys.iter().map(|_| Err(failure.clone())).collect());
            let mut plans = Vec::with_capacity(entries.len());
            for ((queued, found), entry) in load.keys.into_iter().zip(entries) {
                let plan = self
                    .plan(&queued, found, entry)
                    .inspect_err(|failure| ended = Err(failure.clone()));
                plans.push(plan.unwrap_or_else(|failure| Plan::Leave(queued.failed(&failure))));
            }
            let Work { writer, store, .. } = &mut *self.work;
            ended = ended.and(writer.apply(store, plans, &mut |report| reports.push(report)));
        }
        self.release(id, reports);
        ended
    }

    /// Fails only when Redis does. The origin's failure is an outcome.
    fn plan(&mut self, queued: &Queued, found: Found, entry: Entry) -> Result<Plan, Failure> {
        let loaded = match entry {
            Ok(loaded) => loaded,
            Err(failure) => return Ok(Plan::Leave(queued.failed(&failure))),
        };
        Ok(
            match (
                self.rule.decide(&queued.job, &found, loaded.as_ref()),
                &loaded,
            ) {
                (Decision::Write(report), Some(loaded)) => {
                    let report = queued.naming_lock(report);
                    let new = || Replacer::new(self.work.caches, self.rule.guard(), self.work.run);
                    self.work.replacer.get_or_insert_with(new).plan(
                        &mut self.work.store,
                        queued.job.cache,
                        found,
                        loaded,
                        report,
                    )?
                }
                (Decision::Remove(action, report), _) => {
                    Plan::change(found, action, queued.naming_lock(report))
                }
                (Decision::Leave(report) | Decision::Write(report), _) => {
                    Plan::Leave(queued.naming_lock(report))
                }
            },
        )
    }

    /// Releases a batch's locks, and then sends its reports with what that showed.
    fn release(&mut self, id: u64, reports: Vec<Report>) {
        let mut locks = self.locks.remove(&id).unwrap_or_else(HeldLocks::none);
        let released = locks.release(&mut self.work.store);
        for mut report in reports {
            match &released {
                Ok(lost) => {
                    report.lock_lost = report.lock.as_ref().is_some_and(|lock| lost.contains(lock))
                }
                Err(failure) if report.reason == Some(failure.clone().into()) => {}
                Err(failure) => {
                    report.exit = report.exit.worse(failure.exit);
                    report.reason = Some(Reason::LockNotReleased {
                        before: report.reason.take().map(Box::new),
                        failure: Box::new(failure.clone()),
                    });
                }
            }
            self.report(report);
        }
    }
}

struct BatchSize {
    keys: usize,
    is_full: bool,
}

impl Drop for Reloader<'_, '_> {
    /// Only a panic leaves any lock to this.
    fn drop(&mut self) {
        for load in self.loads.values() {
            let _ = load.stop.set(Failure::failed("internal error"));
        }
        for locks in self.locks.values_mut() {
            let _ = locks.release(&mut self.work.store);
        }
    }
}
