//! `restore`: undoes a run from its backup, for each key that still holds what that run left.

use std::collections::HashMap;
use std::path::Path;

use crate::cache::{Cache, Caches, Outcome, Report, Sink};
use crate::error::{Failure, FailureKind};
use crate::event::reason::Reason;
use crate::key::{Fingerprint, Seen};
use crate::ops::Work;
use crate::run::Run;
use crate::store::{self, Action, BATCH_BYTES, Collections, Details, Found, Store, Stored, Wanted};
use crate::text::printable;
use crate::time;
use crate::write::Plan;
use crate::write::backup::{BackupHeader, BackupReader, BackupRecord, Old};

pub struct Restore {
    reader: BackupReader,
    header: BackupHeader,
    pub keys: u64,
    has_collections: bool,
    /// How many of them have a report.
    reached: u64,
    /// The slowest that the keys' caches ask for.
    pub rate: Option<f64>,
    /// Keys that the run changed more than once, each with its records as one until it is used.
    repeated: HashMap<Fingerprint, Option<BackupRecord>>,
}

impl Restore {
    /// Reads the whole file, so that a damaged one changes nothing.
    pub fn check(path: &Path, caches: &Caches, run: &Run) -> Result<Restore, Failure> {
        let mut reader = BackupReader::open(path)?;
        let header = reader.rewind()?;
        let mut restore = Restore {
            reader,
            header,
            keys: 0,
            has_collections: false,
            reached: 0,
            rate: None,
            repeated: HashMap::new(),
        };
        let mut seen = Seen::default();
        while let Some(record) = restore.reader.next()? {
            run.cancel.check()?;
            restore.has_collections |= record.has_collection();
            let key = Fingerprint::of(&record.key);
            if seen.insert(key) {
                restore.keys += 1;
            } else {
                restore.repeated.insert(key, None);
            }
            let own = Cache::slowest(caches.of(&record.key).or_else(|_| caches.other()));
            restore.rate = restore.rate.into_iter().chain(own).reduce(f64::min);
        }
        restore.reader.rewind()?;
        while !restore.repeated.is_empty()
            && let Some(record) = restore.reader.next()?
        {
            if let Some(merged) = restore.repeated.get_mut(&Fingerprint::of(&record.key)) {
                *merged = Some(match merged.take() {
                    Some(earlier) => earlier.then(record),
                    None => record,
                });
            }
        }
        Ok(restore)
    }

    pub fn run(mut self, work: &mut Work, sink: &mut Sink) -> Result<(), Failure> {
        let age = time::now().saturating_sub(self.header.created_at_ms);
        work.run.note(format!(
            "undoing the {} of {} ago",
            printable(&self.header.command),
            time::duration::show(age)
        ));
        if self.header.server != work.store.name() {
            work.run.warn(format!(
                "the backup was made on {}",
                printable(&self.header.server)
            ));
        }
        if self.has_collections {
            work.store.expect(Collections::all());
        }
        work.run.stage("restoring", Some(self.keys));
        let sink = &mut |report: Report| match report.outcome {
            Outcome::Superseded => sink(report.turned(Outcome::Kept, Reason::ChangedSinceBackup)),
            _ => sink(report),
        };
        let ended = self.undo_all(work, sink);
        let ended = ended.and(work.writer.flush(&mut work.store, sink));
        if ended
            .as_ref()
            .is_err_and(|failure| failure.kind == FailureKind::Failed)
        {
            self.report_unreached(sink)?;
        }
        work.finish(ended)
    }

    fn report_unreached(&mut self, sink: &mut Sink) -> Result<(), Failure> {
        self.reader.rewind()?;
        let mut seen = Seen::default();
        let mut keys = 0;
        while let Some(record) = self.reader.next()? {
            if seen.insert(Fingerprint::of(&record.key)) {
                keys += 1;
                if keys > self.reached {
                    sink(
                        Report::new(&record.key, None, Outcome::Failed).because(Reason::NotReached),
                    );
                }
            }
        }
        Ok(())
    }

    fn undo_all(&mut self, work: &mut Work, sink: &mut Sink) -> Result<(), Failure> {
        self.reader.rewind()?;
        work.writer.watch(&mut work.store)?;
        let mut reader = store::KeyReader::new(Details::FOR_CHANGE, work.pace.clone());
        while let Some(batch) = reader.next(&mut work.store, &mut |_: &mut Store, most| {
            self.records(most)
        })? {
            work.run.advance(batch.len() as u64);
            let mut plans = Vec::with_capacity(batch.len());
            for (found, record) in batch {
                plans.push(undo(work, found, record)?);
            }
            self.reached += plans.len() as u64;
            work.writer.submit(&mut work.store, plans, sink)?;
        }
        Ok(())
    }

    fn records(&mut self, most: usize) -> Result<Option<Vec<Wanted<BackupRecord>>>, Failure> {
        let mut wanted = Vec::new();
        let mut bytes = 0;
        while wanted.len() < most
            && bytes < BATCH_BYTES
            && let Some(record) = self.reader.next()?
        {
            let record = match self.repeated.get_mut(&Fingerprint::of(&record.key)) {
                Some(merged) => merged.take(),
                None => Some(record),
            };
            let Some(record) = record else { continue };
            if let Old::Bytes(_, old) | Old::Dump(old) = &record.old {
                bytes += old.len();
            }
            wanted.push(Wanted::new(record.key.clone(), record));
        }
        Ok((!wanted.is_empty()).then_some(wanted))
    }
}

fn undo(work: &mut Work, found: Found, record: BackupRecord) -> Result<Plan, Failure> {
    let report = |outcome| Report::new(&found.key, None, outcome);
    if let Err(failure) = found.stored.readable() {
        return Ok(Plan::Leave(report(Outcome::Failed).because(failure)));
    }
    let ttl = record.deleted_at.map(|at| at.saturating_sub(time::now()));
    let has_ended = ttl.is_some_and(|ttl| ttl <= 0);
    let is_as_left = record.is_as_left(&found.stored);
    let left = record.left();
    let is_as_before = match (&record.old, &found.stored) {
        (old, Stored::Absent) => has_ended || matches!(old, Old::Absent),
        (Old::Bytes(old_type, old), now) => now.bytes_of(*old_type) == Some(old),
        (Old::Dump(_), now) => matches!(now, Stored::Other(_)),
        (Old::Absent, _) => false,
    };
    let restored = report(Outcome::Restored);
    let (action, restored) = match record.old {
        _ if has_ended => (Action::Delete, restored.because(Reason::OldTtlEnded)),
        Old::Absent => (Action::Delete, restored.because(Reason::DidNotExist)),
        Old::Bytes(old_type, bytes) => (Action::write(old_type, bytes, ttl.into()), restored),
        Old::Dump(dump) => (Action::Revive(dump, ttl), restored),
    };
    if is_as_left {
        return Ok(Plan::change(found, action, restored));
    }
    if is_as_before {
        return Ok(Plan::Leave(
            report(Outcome::Skipped).because(Reason::AlreadyRestored),
        ));
    }
    work.writer.spare(&work.store, &found.key, left, &action)?;
    Ok(Plan::Leave(
        report(Outcome::Kept).because(Reason::ChangedSinceBackup),
    ))
}
