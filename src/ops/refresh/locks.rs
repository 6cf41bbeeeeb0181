//! The application's locks for one batch: taken with tokens, renewed during the load, released.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use crate::error::Failure;
use crate::key::Key;
use crate::store::{Lease, Store};

pub(super) struct HeldLocks {
    leases: Vec<Lease>,
    renewed: Instant,
    /// They vanished or changed hands while held. Applications often release with a plain DEL.
    lost: HashSet<Key>,
    /// Redis did not say whether some of them were taken.
    is_unsure: bool,
}

impl HeldLocks {
    pub fn none() -> HeldLocks {
        HeldLocks {
            leases: Vec::new(),
            renewed: Instant::now(),
            lost: HashSet::new(),
            is_unsure: false,
        }
    }

    /// Whether each is now ours. After a failure, those that may be ours are still to be released.
    pub fn take(&mut self, store: &mut Store, leases: Vec<Lease>) -> Result<Vec<bool>, Failure> {
        let answers = store.take_locks(&leases);
        for (lease, answer) in leases.into_iter().zip(&answers.each) {
            if *answer != Some(false) {
                self.leases.push(lease);
            }
        }
        self.is_unsure = answers.failure.is_some();
        match answers.failure {
            Some(failure) => Err(failure),
            None => Ok(answers
                .each
                .iter()
                .map(|answer| *answer == Some(true))
                .collect()),
        }
    }

    /// Renews the leases when a third of them has passed. Cheap to call often.
    pub fn keep(&mut self, store: &mut Store) -> Result<(), Failure> {
        let Some(first) = self.leases.first() else {
            return Ok(());
        };
        if self.renewed.elapsed() < Duration::from_millis(first.ttl.unsigned_abs() / 3) {
            return Ok(());
        }
        self.renewed = Instant::now();
        let answers = store.renew_locks(&self.leases);
        self.note_lost(&answers.each);
        answers.failure.map_or(Ok(()), Err)
    }

    /// The names of those that were not ours all along.
    pub fn release(&mut self, store: &mut Store) -> Result<HashSet<Key>, Failure> {
        let faults = store.faults();
        let mut answers = store.release_locks(&self.leases);
        if answers.failure.is_some() {
            // The store has now given up on the node that failed, so this reaches the others.
            answers = store.release_locks(&self.leases);
        } else if store.faults() == faults && !self.is_unsure {
            // A release that was sent twice finds nothing the second time.
            self.note_lost(&answers.each);
        }
        self.leases.clear();
        answers
            .failure
            .map_or(Ok(std::mem::take(&mut self.lost)), Err)
    }

    fn note_lost(&mut self, answers: &[Option<bool>]) {
        for (lease, answer) in self.leases.iter().zip(answers) {
            if *answer == Some(false) {
                self.lost.insert(lease.name.clone());
            }
        }
    }
}
