//! `delete`: removes named keys, whatever they hold.

use crate::cache::{Outcome, Report, Selection, Sink, WalkedKey};
use crate::error::Failure;
use crate::ops::Work;
use crate::store::{Action, Details, Stored};
use crate::write::Plan;

pub fn delete(work: &mut Work, selection: &Selection, sink: &mut Sink) -> Result<(), Failure> {
    let planner =
        &mut |_: &mut _, entries: Vec<WalkedKey>| Ok(entries.into_iter().map(removal).collect());
    let ended = work.insist(selection, Details::FOR_CHANGE, planner, sink);
    work.finish(ended)
}

pub fn removal(entry: WalkedKey) -> Plan {
    let cache = entry.unplaced.is_none().then_some(entry.cache);
    let report = |outcome| Report::new(&entry.found.key, cache, outcome);
    if let Err(failure) = entry.found.stored.readable() {
        return Plan::Leave(report(Outcome::Failed).because(failure));
    }
    if entry.found.stored == Stored::Absent {
        return Plan::Leave(report(Outcome::Missing));
    }
    let deleted = report(Outcome::Deleted);
    Plan::change(entry.found, Action::Delete, deleted)
}
