//! The keys that wait for their batch: ready ones, and those whose locks others hold.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::rule::Job;
use crate::cache::{Outcome, Report};
use crate::error::Failure;
use crate::key::Key;
use crate::store::BATCH_BYTES;

/// How long to sleep between tries for a lock, as applications do.
const RETRY: Duration = Duration::from_millis(50);
const MOST_BYTES_A_BATCH: usize = 4 * BATCH_BYTES;

pub(super) struct Queued<'a> {
    pub job: Job<'a>,
    /// The number of its source.
    pub source: usize,
    pub lock: Key,
    /// A service's queue has let the pass have it.
    pub is_claimed: bool,
    /// Set once its lock has been found held.
    gives_up_at: Option<Instant>,
    /// It was in a batch that timed out, so it gets a load and a time limit of its own.
    goes_alone: bool,
}

impl<'a> Queued<'a> {
    pub fn new(job: Job<'a>, source: usize, lock: Key) -> Queued<'a> {
        Queued {
            job,
            source,
            lock,
            is_claimed: false,
            gives_up_at: None,
            goes_alone: false,
        }
    }

    pub fn naming_lock(&self, report: Report) -> Report {
        Report {
            lock: Some(self.lock.clone()),
            ..report
        }
    }

    pub fn failed(&self, failure: &Failure) -> Report {
        let report = self.job.report(Outcome::Failed).because(failure.clone());
        self.naming_lock(report.exiting(failure.exit()))
    }
}

pub(super) struct Batches<'a> {
    /// One for each source, with the most keys that a batch of it takes.
    ready: Vec<(VecDeque<Queued<'a>>, usize)>,
    locked_out: Vec<Queued<'a>>,
    retry_at: Instant,
}

impl<'a> Batches<'a> {
    pub fn new(batch_keys: impl Iterator<Item = usize>) -> Batches<'a> {
        Batches {
            ready: batch_keys.map(|most| (VecDeque::new(), most)).collect(),
            locked_out: Vec::new(),
            retry_at: Instant::now(),
        }
    }

    pub fn push(&mut self, queued: Queued<'a>) {
        self.ready[queued.source].0.push_back(queued);
    }

    /// Takes back the keys of a batch that timed out. Later batches of their source are smaller.
    pub fn split(&mut self, batch: Vec<Queued<'a>>) {
        let smaller = batch.len().div_ceil(4);
        for queued in batch {
            let (queue, most) = &mut self.ready[queued.source];
            *most = smaller.min(*most);
            queue.push_front(Queued {
                goes_alone: true,
                ..queued
            });
        }
    }

    /// Keeps a key for another try at its lock, or gives it back once it has waited that long.
    pub fn wait_for_lock(&mut self, mut queued: Queued<'a>, wait: Duration) -> Option<Queued<'a>> {
        let now = Instant::now();
        if now >= *queued.gives_up_at.get_or_insert(now + wait) {
            return Some(queued);
        }
        if self.locked_out.is_empty() {
            self.retry_at = now + RETRY.min(wait);
        }
        self.locked_out.push(queued);
        None
    }

    /// Makes the keys that were locked out ready again, if it is time.
    pub fn retry_locks(&mut self) {
        if Instant::now() >= self.retry_at {
            for queued in std::mem::take(&mut self.locked_out) {
                self.push(queued);
            }
        }
    }

    pub fn has_locked_out(&self) -> bool {
        !self.locked_out.is_empty()
    }

    /// How many ready keys make a full batch, if there are that many.
    fn full_batch(&self, source: usize) -> Option<usize> {
        let (queue, most) = &self.ready[source];
        let mut bytes = 0;
        for (index, queued) in queue.iter().enumerate() {
            if queued.goes_alone {
                return Some(index.max(1));
            }
            bytes += queued.job.bytes;
            if index + 1 >= *most || bytes >= MOST_BYTES_A_BATCH {
                return Some(index + 1);
            }
        }
        None
    }

    pub fn source_with_full_batch(&self) -> Option<usize> {
        (0..self.ready.len()).find(|source| self.full_batch(*source).is_some())
    }

    pub fn source_with_any(&self) -> Option<usize> {
        self.ready.iter().position(|(queue, _)| !queue.is_empty())
    }

    pub fn take_batch(&mut self, source: usize) -> Vec<Queued<'a>> {
        let keys = self
            .full_batch(source)
            .unwrap_or(self.ready[source].0.len());
        self.ready[source].0.drain(..keys).collect()
    }

    pub fn take_all(&mut self) -> impl Iterator<Item = Queued<'a>> {
        let ready = self.ready.iter_mut().flat_map(|(queue, _)| queue.drain(..));
        ready.chain(self.locked_out.drain(..))
    }
}
