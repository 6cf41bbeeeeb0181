//! `promote`: wraps plain JSON entries in envelopes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::unsuitable::unsuitable;
use crate::cache::{Cache, Caches, Entry, Outcome, Selected, Selection, Sink, describe};
use crate::error::Failure;
use crate::event::problem::Problem;
use crate::event::reason::Reason;
use crate::json;
use crate::key::Key;
use crate::ops::Work;
use crate::run::Run;
use crate::source::Loaded;
use crate::store::{Details, Store, Stored};
use crate::value::envelope::Value;
use crate::write::{LayoutGuard, Plan, replace};

const COUNTERS_AT_ONCE: usize = 100;

pub fn promote(
    work: &mut Work,
    selection: &Selection,
    guard: LayoutGuard,
    sink: &mut Sink,
) -> Result<(), Failure> {
    let planner = &mut |_: &mut _, entries: Vec<Entry>| {
        Ok(entries
            .into_iter()
            .map(|entry| plan(entry, guard))
            .collect())
    };
    let ended = work.change_each(selection, Details::FOR_CHANGE, planner, sink);
    work.finish(ended)
}

fn plan(entry: Entry, guard: LayoutGuard) -> Plan {
    if let Some(obstacle) = entry.obstacle() {
        return Plan::Leave(obstacle);
    }
    let Some(payload) = promotable(entry.cache, &entry.found.stored) else {
        return Plan::Leave(match entry.cache.read(&entry.found.stored) {
            Some(Value::Envelope(envelope)) if envelope.extra_members().len() > 0 => {
                unsuitable(&entry, Reason::MayBeEnvelope)
            }
            Some(Value::Envelope(_)) => entry
                .report(Outcome::Skipped)
                .because(Reason::AlreadyEnvelope),
            Some(Value::Plain) => unsuitable(&entry, Reason::NotAnObject),
            other => unsuitable(&entry, Reason::Holds(describe(other.as_ref()))),
        });
    };
    let format = &entry.cache.format;
    let loaded = Loaded {
        payload: payload.to_vec(),
        ttl: None,
    };
    let promoted = entry.report(Outcome::Promoted);
    match replace::wrap(format, &format.layout, &entry.found.key, &loaded, guard) {
        Ok(new) => new.plan(entry.found, promoted),
        Err(refusal) => Plan::Leave(promoted.turned(Outcome::Refused, refusal)),
    }
}

fn promotable<'a>(cache: &Cache, stored: &'a Stored) -> Option<&'a [u8]> {
    let Some(Value::Plain) = cache.read(stored) else {
        return None;
    };
    let raw = stored.bytes()?.trim_ascii();
    json::members(raw, 0..raw.len()).map(|_| raw)
}

/// The `count` promotable keys with the highest LFU counters.
pub fn hottest(
    store: &mut Store,
    selection: &Selection,
    caches: &Caches,
    count: usize,
    run: &Run,
) -> Result<Selection, Failure> {
    let mut selected = Selected::new(store, selection, run)?;
    let mut best = BinaryHeap::<Reverse<(i64, Key)>>::new();
    while let Some(keys) = selected.next(store, COUNTERS_AT_ONCE)? {
        // Counters come first, because reading a value raises its counter on older servers.
        let counters = store.frequencies(&keys)?.ok_or(Problem::NoLfuCounters)?;
        let floor = match best.peek() {
            Some(Reverse((coldest, _))) if best.len() >= count => *coldest,
            _ => -1,
        };
        let warmer = counters
            .into_iter()
            .zip(keys)
            .filter(|(counter, _)| *counter > floor);
        let (counters, keys): (Vec<i64>, Vec<Key>) = warmer.unzip();
        for (counter, found) in counters.into_iter().zip(store.read(keys)?) {
            if let Ok(cache) = caches.of(&found.key)
                && promotable(cache, &found.stored).is_some()
                && !caches.is_lock(&found, cache)
            {
                best.push(Reverse((counter, found.key)));
            }
            if best.len() > count {
                best.pop();
            }
        }
    }
    let best = best.into_sorted_vec();
    Ok(Selection::of_keys(
        best.iter().map(|Reverse((_, key))| &key[..]),
    ))
}
