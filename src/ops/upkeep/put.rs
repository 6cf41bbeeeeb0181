//! `put`: the write that follows a change in the database. It takes no lock.

use super::expire::mark_stale;
use super::rebuilds::{Rebuilds, WITH_LOCKS};
use crate::cache::{Entry, Outcome, Selection, Sink};
use crate::error::Failure;
use crate::ops::Work;
use crate::source::Loaded;
use crate::store::{Action, Store, Stored};
use crate::value::envelope::Value;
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
    let mut planner = |store: &mut Store, entries: Vec<Entry>| {
        let plan = |entry| rebuilds.note(store, entry, &mut write);
        entries.into_iter().map(plan).collect()
    };
    let ended = work.insist(&Selection::of_keys([key]), WITH_LOCKS, &mut planner, sink);

    // Other data may be older than ours or newer, so the application is made to load it again.
    let mut mend = |store: &mut Store, entry: Entry| {
        let format = &entry.cache.format;
        let now = entry.cache.payload(&entry.found.stored);
        let is_right = now
            .as_ref()
            .is_some_and(|now| format.differences(now, &loaded.payload).is_empty());
        let is_null_marker = matches!(entry.cache.read(&entry.found.stored), Some(Value::Null));
        if entry.found.stored == Stored::Absent || is_right {
            Ok(Plan::Leave(entry.report(Outcome::Skipped)))
        } else if format.layout.is_none() {
            let deleted = entry.report(Outcome::Deleted);
            Ok(Plan::change(entry.found, Action::Delete, deleted))
        } else if is_null_marker {
            write(store, entry)
        } else {
            Ok(mark_stale(entry, run))
        }
    };
    let ended = ended.and_then(|()| rebuilds.outlive(work, &mut mend));
    work.finish(ended)
}
