//! `unlock`: removes locks whose holders are gone.

use crate::cache::{Caches, Outcome, Report, Selection, Sink, WalkedKey};
use crate::error::Failure;
use crate::event::reason::Reason;
use crate::ops::Work;
use crate::store::{Action, Details, Locks, Store, Stored};
use crate::value::envelope::{self, Value};
use crate::write::Plan;

/// What becomes of a named key's lock that has a TTL, and so probably a living holder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LiveLocks {
    Refuse,
    Remove,
}

pub fn unlock(
    work: &mut Work,
    selection: &Selection,
    live: LiveLocks,
    sink: &mut Sink,
) -> Result<(), Failure> {
    let caches = work.caches;
    let details = Details {
        locks: Locks::Read,
        ..Details::default()
    };
    let mut planner = |store: &mut Store, entries: Vec<WalkedKey>| {
        entries
            .iter()
            .map(|entry| plan(store, entry, caches, live))
            .collect()
    };
    let ended = work.change_each(selection, details, &mut planner, sink);
    work.finish(ended)
}

/// The change is to the lock, and the report is about its key.
fn plan(
    store: &mut Store,
    entry: &WalkedKey,
    caches: &Caches,
    live: LiveLocks,
) -> Result<Plan, Failure> {
    let WalkedKey { found, cache, .. } = entry;
    let lock = match (entry.obstacle(), cache.lock.name.of(&found.key)) {
        (Some(obstacle), _) => return Ok(Plan::Leave(obstacle)),
        (None, Err(refusal)) => {
            return Ok(Plan::Leave(entry.report(Outcome::Refused).because(refusal)));
        }
        (None, Ok(lock)) => lock,
    };
    let name = lock.clone();
    let report = |outcome, reason| Report {
        lock: Some(name.clone()),
        ..entry.report(outcome).because(reason)
    };
    let leave = |outcome, reason| Ok(Plan::Leave(report(outcome, reason)));
    if found.stored != Stored::Absent && caches.is_lock(found, cache) {
        return leave(Outcome::Refused, Reason::IsALock);
    }
    let held = match found.lock {
        Some(_) => store
            .read_each(vec![lock.clone()], Details::FOR_CHANGE)?
            .pop(),
        None => None,
    };
    let Some(held) = held.filter(|held| held.stored != Stored::Absent) else {
        return leave(Outcome::Skipped, Reason::LockNotHeld { lock });
    };
    let holder = store.holder(&lock)?.unwrap_or_default();
    match (held.ttl, envelope::read(&holder, None)) {
        (_, Value::Envelope(_)) => leave(Outcome::Refused, Reason::LockIsEnvelope { lock }),
        (Some(ttl), _) if !entry.named => {
            leave(Outcome::Skipped, Reason::LockExpires { lock, ttl })
        }
        (Some(ttl), _) if live == LiveLocks::Refuse => {
            leave(Outcome::Refused, Reason::HolderMayBeAlive { lock, ttl })
        }
        (ttl, _) => {
            let unlocked = report(
                Outcome::Unlocked,
                Reason::LockRemoved {
                    lock,
                    holder: holder.clone(),
                },
            );
            Ok(Plan::change(
                held,
                Action::Unlock {
                    had_ttl: ttl.is_some(),
                },
                unlocked,
            ))
        }
    }
}
