//! Outlives the application's rebuilds that were in flight during a `put` or an `expire`.
//!
//! Such a rebuild may have loaded the old row, and its plain SET may land after our write. Its lock
//! gives it away, so the key is looked at again once that is released.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::cache::{Effect, Outcome, Report, Selection, WalkedKey};
use crate::cancel::POLL;
use crate::error::{Failure, FailureKind};
use crate::key::Key;
use crate::ops::Work;
use crate::store::{BATCH_KEYS, Details, Lease, Locks, Store};
use crate::text::{count, list, printable};
use crate::time::duration;
use crate::write::Plan;

/// How the keys are to be read for [`Rebuilds::note`].
pub const WITH_LOCKS: Details = Details {
    locks: Locks::ReadFirst,
    ..Details::FOR_CHANGE
};

struct Rebuild {
    lock: Key,
    wait: Duration,
    /// What we left in the key.
    left: Option<Vec<u8>>,
}

#[derive(Default)]
pub struct Rebuilds(BTreeMap<Key, Rebuild>);

impl Rebuilds {
    /// Plans a key, and watches it if the application holds its lock.
    pub fn note(
        &mut self,
        store: &mut Store,
        entry: WalkedKey,
        plan: impl FnOnce(&mut Store, WalkedKey) -> Result<Plan, Failure>,
    ) -> Result<Plan, Failure> {
        if entry.found.lock.is_none() {
            return plan(store, entry);
        }
        let key = entry.found.key.clone();
        let rule = &entry.cache.lock;
        let lock = rule.likely_name(&key);
        let wait = rule.wait;
        let unchanged = entry.found.stored.bytes().map(Vec::from);
        let plan = plan(store, entry)?;
        let left = match &plan {
            Plan::Change(change) => change.action.value().map(Vec::from),
            Plan::Leave(report) if report.outcome == Outcome::Refused => return Ok(plan),
            Plan::Leave(_) => unchanged,
        };
        // Another cachectl's compare-and-set fails over what we write.
        if !store
            .holder(&lock)?
            .is_some_and(|holder| Lease::is_cachectl(&holder))
        {
            self.0.insert(key, Rebuild { lock, wait, left });
        }
        Ok(plan)
    }

    /// Waits for the locks, and carries out what `mend` plans for each key that has changed since.
    pub fn outlive(
        self,
        work: &mut Work,
        mend: &mut dyn FnMut(&mut Store, WalkedKey) -> Result<Plan, Failure>,
    ) -> Result<(), Failure> {
        if self.0.is_empty() || work.is_preview() {
            return Ok(());
        }
        work.run.note(format!(
            "the application is rebuilding {}, perhaps from an old row; waiting for it",
            count(self.0.len() as u64, "key")
        ));
        self.wait(work)?;

        let mut planner = |store: &mut Store, entries: Vec<WalkedKey>| {
            let is_as_left = |entry: &WalkedKey| {
                let left = self
                    .0
                    .get(&entry.found.key)
                    .and_then(|rebuild| rebuild.left.as_deref());
                entry.found.stored.bytes() == left
            };
            let changed = entries.into_iter().filter(|entry| !is_as_left(entry));
            changed.map(|entry| mend(store, entry)).collect()
        };
        let mut mended = 0;
        let mut unmended = None;
        let mut sink = |report: Report| match report.outcome {
            _ if report.effect == Effect::Written => mended += 1,
            Outcome::Superseded | Outcome::Failed => unmended = Some(report.key),
            _ => {}
        };
        let selection = Selection::of_keys(self.0.keys().map(Vec::as_slice));
        work.insist(&selection, Details::FOR_CHANGE, &mut planner, &mut sink)?;
        if mended > 0 {
            work.run.note(format!(
                "the application's rebuild overwrote {}, which is now stale or right again",
                count(mended, "key")
            ));
        }
        unmended.map_or(Ok(()), |key| {
            Err(Failure::new(
                FailureKind::Contended,
                format!(
                    "the application's rebuild overwrote {}, and it could not be put right",
                    printable(key)
                ),
            )
            .fix("run the command again"))
        })
    }

    fn wait(&self, work: &mut Work) -> Result<(), Failure> {
        let started = Instant::now();
        let wait = self
            .0
            .values()
            .map(|rebuild| rebuild.wait)
            .max()
            .unwrap_or_default();
        let mut locks: Vec<Key> = self
            .0
            .values()
            .map(|rebuild| rebuild.lock.clone())
            .collect();
        loop {
            let mut held = Vec::with_capacity(locks.len());
            for locks in locks.chunks(BATCH_KEYS) {
                held.extend(work.store.held(locks)?);
            }
            let mut held = held.into_iter();
            locks.retain(|_| held.next().flatten().is_some());
            if locks.is_empty() {
                return Ok(());
            }
            if started.elapsed() >= wait {
                work.run.warn(format!(
                    "{} still held after {} ({}), so a rebuild may yet bring an old value back\n\
                     run the command again later, or raise --wait",
                    count(locks.len() as u64, "lock"),
                    duration::show(duration::millis(wait)),
                    list(locks)
                ));
                return Ok(());
            }
            work.run.cancel.sleep(POLL)?;
        }
    }
}
