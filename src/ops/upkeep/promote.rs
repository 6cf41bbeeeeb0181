//! `promote`: wraps plain JSON entries in envelopes.

use super::unsuitable;
use crate::cache::{Cache, Caches, Outcome, Ranking, Selection, Sink, WalkedKey, describe};
use crate::error::Failure;
use crate::event::reason::Reason;
use crate::json;
use crate::ops::Work;
use crate::run::Run;
use crate::source::Loaded;
use crate::store::{Details, Found, Store, Stored};
use crate::value::envelope::{self, Value};
use crate::write::drift::Judge;
use crate::write::{LayoutGuard, Plan, replace};

pub fn promote(
    work: &mut Work,
    selection: &Selection,
    guard: LayoutGuard,
    sink: &mut Sink,
) -> Result<(), Failure> {
    let run = work.run;
    let planner = &mut |_: &mut _, entries: Vec<WalkedKey>| {
        entries
            .into_iter()
            .map(|entry| plan(entry, guard, run))
            .collect()
    };
    let ended = work.change_each(selection, Details::FOR_CHANGE, planner, sink);
    work.finish(ended)
}

fn plan(entry: WalkedKey, guard: LayoutGuard, run: &Run) -> Result<Plan, Failure> {
    if let Some(obstacle) = entry.obstacle() {
        return Ok(Plan::Leave(obstacle));
    }
    let Some(payload) = promotable(entry.cache, &entry.found.stored) else {
        return Ok(Plan::Leave(match entry.cache.read(&entry.found.stored) {
            Some(Value::Envelope(envelope)) if envelope.extra_members().len() > 0 => {
                unsuitable(&entry, Reason::MayBeEnvelope)
            }
            Some(Value::Envelope(_)) => entry
                .report(Outcome::Skipped)
                .because(Reason::AlreadyEnvelope),
            Some(Value::Plain) => unsuitable(&entry, Reason::NotAnObject),
            other => unsuitable(&entry, Reason::Holds(describe(other.as_ref()))),
        }));
    };
    let layout = &entry.cache.format.layout;
    if guard == LayoutGuard::On && envelope::suspected(payload).is_some() {
        return Ok(Plan::Leave(unsuitable(&entry, Reason::MayBeEnvelope)));
    }
    if json::refers_to_root(payload) && !layout.has_data_string() {
        return Ok(Plan::Leave(
            entry.report(Outcome::Refused).because(Reason::RefersToRoot),
        ));
    }
    let judge = Judge {
        cache: entry.cache,
        guard,
        run,
    };
    let loaded = Loaded {
        payload: payload.to_vec(),
        ttl: None,
    };
    let promoted = entry.report(Outcome::Promoted);
    match replace::wrap(judge, layout, &entry.found.key, &loaded) {
        Ok(new) => new.plan(judge, entry.found, promoted),
        Err(refusal) => Ok(Plan::Leave(promoted.turned(Outcome::Refused, refusal))),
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
    let is_promotable = |found: &Found| {
        caches.of(&found.key).is_ok_and(|cache| {
            promotable(cache, &found.stored).is_some() && !caches.is_lock(found, cache)
        })
    };
    let ranking = Ranking {
        selection,
        count,
        rate: Cache::slowest(selection.caches(caches)?),
        run,
    };
    let hot = ranking.hottest(store, &mut |store, keys| {
        Ok(store
            .read(keys.to_vec())?
            .iter()
            .map(is_promotable)
            .collect())
    })?;
    Ok(Selection::of_keys(hot.iter().map(|hot| &hot.key[..])))
}
