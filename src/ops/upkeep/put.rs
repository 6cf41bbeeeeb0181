//! `put`: the write that follows a change in the database. It takes no lock.

use super::expire::mark_stale;
use super::rebuilds::{Rebuilds, WITH_LOCKS};
use crate::cache::{Entry, Outcome, Selection, Sink};
use crate::error::Failure;
use crate::ops::Work;
use crate::source::Loaded;
use crate::store::{Action, Store, Stored};
use crate::write::{LayoutGuard, Plan, Replacer};

/// Wins over a refresh that is loading, whose compare-and-set then fails. If the refresh writes
/// first, this tries again over it.
pub fn put(
    work: &mut Work,
    key: &[u8],
    loaded: &Loaded,
    guard: LayoutGuard,
    sink: &mut Sink,
) -> Result<(), Failure> {
    let run = work.run;
    let mut replacer = Replacer::new(work.caches, guard, run);
    let mut write = |store: &mut Store, entry: Entry| match entry.obstacle() {
        Some(obstacle) => Ok(Plan::Leave(obstacle)),
        None => {
            let written = entry.report(Outcome::Written);
            replacer.plan(store, entry.cache, entry.found, loaded, written)
        }
    };
    let mut rebuilds = Rebuilds::default();
    let mut old_payload = None;
    let mut planner = |store: &mut Store, entries: Vec<Entry>| {
        let plan = |entry: Entry| {
            old_payload = entry.cache.payload(&entry.found.stored).map(Vec::from);
            rebuilds.note(store, entry, &mut write)
        };
        entries.into_iter().map(plan).collect()
    };
    let ended = work.insist(&Selection::of_keys([key]), WITH_LOCKS, &mut planner, sink);

    let mut mend = |store: &mut Store, entry: Entry| {
        let format = &entry.cache.format;
        let now = entry.cache.payload(&entry.found.stored).map(Vec::from);
        let is_same = |other: Option<&[u8]>| match (&now, other) {
            (Some(now), Some(other)) => format.differences(now, other).is_empty(),
            (now, other) => now.is_none() && other.is_none(),
        };
        if entry.found.stored == Stored::Absent || is_same(Some(&loaded.payload)) {
            Ok(Plan::Leave(entry.report(Outcome::Skipped)))
        } else if is_same(old_payload.as_deref()) {
            write(store, entry)
        } else if format.layout.is_none() {
            // It may be older than ours or newer, so the application is made to load it again.
            let deleted = entry.report(Outcome::Deleted);
            Ok(Plan::change(entry.found, Action::Delete, deleted))
        } else {
            Ok(mark_stale(entry, run))
        }
    };
    let ended = ended.and_then(|()| rebuilds.outlive(work, &mut mend));
    work.finish(ended)
}
