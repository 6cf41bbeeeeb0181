//! `put`: the write that follows a change in the database. It takes no lock.

use super::expire::mark_stale;
use super::rebuilds::{Rebuilds, WITH_LOCKS};
use super::set::SetMembers;
use crate::cache::{Outcome, Selection, Sink, WalkedKey};
use crate::error::{Exit, Failure};
use crate::ops::Work;
use crate::source::Loaded;
use crate::store::{Action, Store, Stored};
use crate::value::envelope::Value;
use crate::write::drift::Judge;
use crate::write::{LayoutGuard, Plan, Replacer};

pub enum NewData {
    Payload(Loaded),
    /// `--set`.
    Members(SetMembers),
}

impl NewData {
    fn is_in(&self, entry: &WalkedKey) -> bool {
        let Some(live) = entry.cache.payload(&entry.found.stored) else {
            return false;
        };
        let wanted = match self {
            NewData::Payload(loaded) => Some(loaded.payload.clone()),
            NewData::Members(members) => members.applied_to(&live),
        };
        wanted.is_some_and(|wanted| entry.cache.format.differences(&live, &wanted).is_empty())
    }
}

/// Wins over a refresh that is loading, whose compare-and-set then fails. If the refresh writes
/// first, this tries again over it.
pub fn put(
    work: &mut Work,
    key: &[u8],
    data: &NewData,
    guard: LayoutGuard,
    sink: &mut Sink,
) -> Result<(), Failure> {
    let run = work.run;
    let mut replacer = Replacer::new(work.caches, guard, run);
    let mut write = |store: &mut Store, entry: WalkedKey| {
        if let Some(obstacle) = entry.obstacle() {
            return Ok(Plan::Leave(obstacle));
        }
        let cache = entry.cache;
        let judge = Judge { cache, guard, run };
        let written = entry.report(Outcome::Written);
        let refused = |refusal: Failure| {
            let refused = written.clone().turned(Outcome::Refused, refusal);
            Ok(Plan::Leave(refused.exiting(Exit::Usage)))
        };
        match data {
            NewData::Payload(loaded) => match judge.fits_template(key, &loaded.payload, None) {
                Ok(()) => replacer.plan(store, cache, entry.found, loaded, written),
                Err(refusal) => refused(refusal),
            },
            NewData::Members(members) => match members.obstacle(&entry, guard) {
                Some(obstacle) => Ok(Plan::Leave(obstacle)),
                None => match members.new_value(judge, &entry.found) {
                    Ok(new) => new.plan(judge, entry.found, written),
                    Err(refusal) => refused(refusal),
                },
            },
        }
    };
    let mut rebuilds = Rebuilds::default();
    let mut planner = |store: &mut Store, entries: Vec<WalkedKey>| {
        let plan = |entry| rebuilds.note(store, entry, &mut write);
        entries.into_iter().map(plan).collect()
    };
    let ended = work.insist(&Selection::of_keys([key]), WITH_LOCKS, &mut planner, sink);

    // Other data may be older than ours or newer, so the application is made to load it again.
    let mut mend = |store: &mut Store, entry: WalkedKey| {
        let is_null_marker = matches!(entry.cache.read(&entry.found.stored), Some(Value::Null));
        if entry.found.stored == Stored::Absent || data.is_in(&entry) {
            Ok(Plan::Leave(entry.report(Outcome::Skipped)))
        } else if entry.cache.format.layout.is_none() {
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
