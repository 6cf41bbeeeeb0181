//! The application's locks that a run holds: taken with tokens, renewed during the loads, released.
//!
//! Keys may share a lock, which is then held until the last batch that needs it is done.

use std::collections::hash_map::Entry;
use std::time::{Duration, Instant};

use foldhash::{HashMap, HashSet, HashSetExt};

use crate::cache::LockRule;
use crate::error::Failure;
use crate::key::Key;
use crate::store::{Lease, Store, Writing};

struct OwnLock {
    lease: Lease,
    /// How many keys need it.
    users: usize,
    /// It vanished or changed hands while held. Applications often release with a plain DEL.
    is_lost: bool,
    /// Redis did not say whether it was taken.
    is_unsure: bool,
}

#[derive(Default)]
pub(super) struct HeldLocks {
    by_name: HashMap<Key, OwnLock>,
    /// The lock of each key that has one of ours, by the number of its batch.
    by_batch: HashMap<u64, Vec<Key>>,
    renew_at: Option<Instant>,
}

impl HeldLocks {
    /// Whether each lock is now ours. After a failure, those that may be are still to be released.
    pub fn take(
        &mut self,
        store: &mut Store,
        batch: u64,
        names: &[&Key],
        rule: &LockRule,
    ) -> Result<Vec<bool>, Failure> {
        let mut asked = HashSet::with_capacity(names.len());
        let new = names
            .iter()
            .filter(|name| !self.by_name.contains_key(**name) && asked.insert(**name));
        let leases: Vec<Lease> = new.map(|name| rule.lease(name.to_vec())).collect();
        let renew_at = Instant::now() + third_of(rule.ttl);
        self.renew_at = Some(self.renew_at.map_or(renew_at, |at| at.min(renew_at)));

        let answers = store.take_locks(&leases);
        for (lease, answer) in leases.into_iter().zip(answers.each) {
            if answer != Some(false) {
                let held = OwnLock {
                    lease,
                    users: 0,
                    is_lost: false,
                    is_unsure: answer.is_none(),
                };
                self.by_name.insert(held.lease.name.clone(), held);
            }
        }
        let ours = self.by_batch.entry(batch).or_default();
        let mut each = Vec::with_capacity(names.len());
        for name in names {
            let held = self.by_name.get_mut(*name);
            each.push(held.as_ref().is_some_and(|held| !held.is_unsure));
            if let Some(held) = held {
                held.users += 1;
                ours.push(name.to_vec());
            }
        }
        answers.failure.map_or(Ok(each), Err)
    }

    /// Renews the leases before a third of any has passed. Cheap to call often.
    pub fn keep(&mut self, store: &mut Store) -> Result<(), Failure> {
        if self.renew_at.is_none_or(|at| Instant::now() < at) {
            return Ok(());
        }
        let leases: Vec<Lease> = self
            .by_name
            .values()
            .map(|held| held.lease.clone())
            .collect();
        let shortest = leases.iter().map(|lease| lease.ttl).min();
        self.renew_at = shortest.map(|ttl| Instant::now() + third_of(ttl));
        let answers = store.renew_locks(&leases);
        for (held, answer) in self.by_name.values_mut().zip(answers.each) {
            held.is_lost |= answer == Some(false);
        }
        answers.failure.map_or(Ok(()), Err)
    }

    pub fn begin_release(&mut self, store: &mut Store, batch: u64) -> Release {
        let mut lost = HashSet::new();
        let mut leases = Vec::new();
        let mut is_sure = true;
        for name in self.by_batch.remove(&batch).unwrap_or_default() {
            let Entry::Occupied(mut entry) = self.by_name.entry(name) else {
                continue;
            };
            let held = entry.get_mut();
            held.users -= 1;
            is_sure &= !held.is_unsure;
            if held.is_lost {
                lost.insert(held.lease.name.clone());
            }
            if held.users == 0 {
                leases.push(entry.remove().lease);
            }
        }
        Release {
            faults: is_sure.then(|| store.faults()),
            writing: store.begin_release(&leases),
            leases,
            lost,
        }
    }

    pub fn release_all(&mut self, store: &mut Store) {
        let leases: Vec<Lease> = self.by_name.drain().map(|(_, held)| held.lease).collect();
        store.release_locks(&leases);
    }
}

/// A release that is on its way.
#[must_use]
pub(super) struct Release {
    leases: Vec<Lease>,
    writing: Writing,
    lost: HashSet<Key>,
    /// The store's count when it began. `None` if some lock may never have been taken.
    faults: Option<u64>,
}

impl Release {
    /// Gives the names of the batch's locks that were not ours all along.
    pub fn end(mut self, store: &mut Store) -> Result<HashSet<Key>, Failure> {
        let mut answers = store.end_write(self.writing);
        if answers.failure.is_some() {
            // The store has now given up on the node that failed, so this reaches the others.
            answers = store.release_locks(&self.leases);
        } else if self.faults == Some(store.faults()) {
            // After a fault this shows nothing: a release that is sent twice finds no lock.
            let answered = self.leases.into_iter().zip(answers.each);
            let missing = answered.filter(|(_, answer)| *answer == Some(false));
            self.lost.extend(missing.map(|(lease, _)| lease.name));
        }
        answers.failure.map_or(Ok(self.lost), Err)
    }
}

fn third_of(ttl: i64) -> Duration {
    Duration::from_millis(ttl.unsigned_abs() / 3)
}
