//! Undoes a run from its backup, for each key that still holds what that run left.

use std::path::Path;

use super::backup::{Header, Old, Reader, Record};
use super::change::{self, Change};
use super::flow::{Pace, Wanted, read_ahead};
use super::outcome::{Outcome, Report, Sink};
use crate::error::Failure;
use crate::run::Run;
use crate::store::{Action, BATCH_BYTES, Found, Store, Stored};
use crate::time;

/// Reads the whole file, so that a damaged one changes nothing, and counts its records.
pub fn check(path: &Path, run: &Run) -> Result<(Header, u64), Failure> {
    let ((mut reader, header), mut records) = (Reader::open(path)?, 0);
    while reader.next()?.is_some() {
        run.cancel.check()?;
        records += 1;
    }
    Ok((header, records))
}

pub fn restore(
    store: &mut Store,
    path: &Path,
    rate: Option<f64>,
    run: &Run,
    sink: &mut Sink,
) -> Result<(), Failure> {
    let (mut reader, _) = Reader::open(path)?;
    let next = |_: &mut Store, most| {
        let (mut records, mut bytes) = (Vec::<Record>::new(), 0);
        while records.len() < most && bytes < BATCH_BYTES {
            let Some(record) = reader.next()? else { break };
            bytes += if let Old::Bytes(old) | Old::Dump(old) = &record.old {
                old.len()
            } else {
                0
            };
            records.push(record);
        }
        Ok(Wanted {
            keys: records.iter().map(|record| record.key.clone()).collect(),
            locks: Vec::new(),
            with: records,
        })
    };
    read_ahead(
        store,
        Pace::new(rate),
        false,
        next,
        |store, found, records| {
            run.advance(records.len() as u64);
            let changes = found
                .into_iter()
                .zip(records)
                .filter_map(|(found, record)| {
                    undo(found, record).map_err(|report| sink(*report)).ok()
                });
            let changes = changes.collect();
            change::apply(store, changes, None, &mut |report| {
                sink(if report.outcome == Outcome::Superseded {
                    kept(&report.key)
                } else {
                    report
                });
            })
        },
    )
}

fn kept(key: &[u8]) -> Report {
    Report::new(key, None, Outcome::Kept).because("someone has changed it since")
}

fn undo(found: Found, record: Record) -> Result<Change, Box<Report>> {
    let ttl = record.deleted_at.map(|at| at.saturating_sub(time::now()));
    let ended = ttl.is_some_and(|ttl| ttl <= 0);
    if !record.is_as_left(&found.stored) {
        let as_before = match (&record.old, &found.stored) {
            (Old::Bytes(old), Stored::Bytes(now)) => old == now,
            (old, Stored::Absent) => ended || matches!(old, Old::Absent),
            (old, stored) => matches!((old, stored), (Old::Dump(_), Stored::Other(_))),
        };
        let skipped =
            Report::new(&found.key, None, Outcome::Skipped).because("it is already as it was");
        return Err(Box::new(if as_before { skipped } else { kept(&found.key) }));
    }
    let report = Report::new(&found.key, None, Outcome::Restored);
    let (action, report) = match record.old {
        _ if ended => (
            Action::Delete,
            report.because("deleted: its old Redis TTL has ended"),
        ),
        Old::Absent => (
            Action::Delete,
            report.because("deleted: it did not exist before"),
        ),
        Old::Bytes(bytes) => (Action::Set(bytes, ttl.into()), report),
        Old::Dump(dump) => (Action::Revive(dump, ttl), report),
    };
    Ok(Change {
        found,
        action,
        report,
    })
}
