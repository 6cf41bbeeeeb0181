//! The one way in which keys are changed in bulk: back up, then compare-and-set.

use super::backup::Backup;
use super::outcome::{Outcome, Report, Sink};
use crate::error::Failure;
use crate::store::{Acknowledged, Action, Found, Store, Swap};

/// `report` is what to say if it takes place.
pub struct Change {
    pub found: Found,
    pub action: Action,
    pub report: Report,
}

/// Each change is made only if its key still holds what was `found`.
pub fn apply(
    store: &mut Store,
    changes: Vec<Change>,
    backup: Option<&mut Backup>,
    sink: &mut Sink,
) -> Result<(), Failure> {
    if changes.is_empty() {
        return Ok(());
    }
    if let Some(backup) = backup {
        backup.save(store, &changes)?;
    }
    let swaps = changes.iter().map(|change| Swap {
        key: &change.found.key,
        expected: &change.found.stored,
        action: &change.action,
    });
    let Acknowledged { done, failure } = store.swap(&swaps.collect::<Vec<_>>());
    for (Change { report, .. }, swapped) in changes.into_iter().zip(done) {
        sink(match swapped {
            Some(true) => report,
            Some(false) => report.turned(
                Outcome::Superseded,
                "someone changed or deleted it after it was read, and that was kept",
            ),
            None => report.turned(Outcome::Failed, "Redis did not confirm the write"),
        });
    }
    failure.map_or(Ok(()), Err)
}

/// A write that took place is reported even if waiting for replicas then failed.
pub fn apply_one(store: &mut Store, change: Change) -> Result<Report, Failure> {
    let mut reports = Vec::new();
    let ended = apply(store, vec![change], None, &mut |report| {
        reports.push(report)
    });
    match (ended, reports.pop()) {
        (Ok(()), Some(report)) => Ok(report),
        (Err(failure), Some(report)) if report.outcome != Outcome::Failed => Ok(Report {
            exit: failure.exit,
            ..report.because(failure.line())
        }),
        (ended, _) => Err(ended
            .err()
            .unwrap_or_else(|| Failure::failed("Redis did not confirm the write"))),
    }
}
