//! What becomes of a batch once it is loaded: it is planned, written, released and reported.
//!
//! So that neither waits idle, Redis writes a part of a batch while the next part is planned. If
//! another batch is already loaded, Redis releases this one's locks while that one is planned.

use std::time::Duration;

use super::Reloader;
use crate::cache::Report;
use crate::error::Failure;
use crate::event::reason::Reason;
use crate::ops::Work;
use crate::ops::refresh::batches::Queued;
use crate::ops::refresh::loads::FinishedLoad;
use crate::ops::refresh::locks::Release;
use crate::ops::refresh::rule::Decision;
use crate::source::Entry;
use crate::store::{Found, Stored};
use crate::write::{Plan, Replacer};

/// A larger batch is written in parts of about this many keys.
const KEYS_A_PART: usize = 100;

impl<'a> Reloader<'_, 'a> {
    /// Waits up to `timeout` for a load to end, and does the chores.
    pub(super) fn attend(&mut self, mut timeout: Duration) -> Result<(), Failure> {
        let mut ended = Ok(());
        let mut last_batch = None;
        while let Some((batch, loaded)) = self.loads.next(timeout) {
            let mut reports = Vec::new();
            ended = ended.and(self.complete(loaded, &mut reports));
            if let Some((release, reports)) = last_batch {
                self.report_released(release, reports);
            }
            let Work { writer, store, .. } = &mut *self.work;
            ended = ended.and(writer.flush(store, &mut |report| reports.push(report)));
            last_batch = Some((self.locks.begin_release(store, batch), reports));
            ended = ended.and(self.renew_locks());
            timeout = Duration::ZERO;
        }
        if let Some((release, reports)) = last_batch {
            self.report_released(release, reports);
        }
        self.batches.retry_locks();
        ended
            .and(self.renew_locks())
            .and(self.work.run.cancel.check())
    }

    fn renew_locks(&mut self) -> Result<(), Failure> {
        let renewed = self.locks.keep(&mut self.work.store);
        renewed.inspect_err(|failure| self.loads.stop(failure))
    }

    /// The writer may still owe some of the reports.
    fn complete(
        &mut self,
        loaded: FinishedLoad<'a>,
        reports: &mut Vec<Report>,
    ) -> Result<(), Failure> {
        let mut ended = self.work.run.cancel.check();
        match loaded {
            FinishedLoad::TooSlow(keys) => self.batches.split(keys),
            FinishedLoad::Failed(keys, failure) if ended.is_ok() => {
                reports.extend(keys.iter().map(|queued| queued.failed(&failure)))
            }
            FinishedLoad::Failed(keys, _) => keys
                .into_iter()
                .for_each(|queued| self.batches.push(queued)),
            FinishedLoad::Each(keys) if ended.is_ok() => ended = self.write(keys, reports),
            FinishedLoad::Each(keys) => keys
                .into_iter()
                .for_each(|(queued, ..)| self.batches.push(queued)),
        }
        ended
    }

    fn write(
        &mut self,
        keys: Vec<(Queued, Found, Entry)>,
        reports: &mut Vec<Report>,
    ) -> Result<(), Failure> {
        // With a backup, each part would wait for the disk. And if the reply to a key's creation is
        // lost, only the keys sent along with it can show whether it ran.
        let is_written_whole = self.work.writer.mode().has_backup()
            || keys
                .iter()
                .any(|(_, found, _)| found.stored == Stored::Absent);
        let parts = match is_written_whole {
            true => 1,
            false => (keys.len() / KEYS_A_PART).max(1),
        };
        let keys_a_part = keys.len().div_ceil(parts).max(1);
        let (queued, loads): (Vec<_>, Vec<_>) = keys
            .into_iter()
            .map(|(queued, found, entry)| (queued, (found, entry)))
            .unzip();
        let mut loads = loads.into_iter();
        let mut ended = Ok(());
        for part in queued.chunks(keys_a_part) {
            let planned = ended.and_then(|()| {
                let keys = part.iter().zip(&mut loads);
                keys.map(|(queued, (found, entry))| self.plan(queued, found, entry))
                    .collect()
            });
            let Work { writer, store, .. } = &mut *self.work;
            ended = match planned {
                Ok(plans) => writer.submit(store, plans, &mut |report| reports.push(report)),
                Err(failure) => {
                    reports.extend(part.iter().map(|queued| queued.failed(&failure)));
                    Err(failure)
                }
            };
        }
        ended
    }

    /// Fails only when Redis or `--reader` does. The origin's failure is an outcome.
    fn plan(&mut self, queued: &Queued, found: Found, entry: Entry) -> Result<Plan, Failure> {
        let loaded = match entry {
            Ok(loaded) => loaded,
            Err(failure) => return Ok(Plan::Leave(self.rule.bad_row(queued.failed(&failure)))),
        };
        let work = &mut *self.work;
        match (
            self.rule.decide(&queued.job, &found, loaded.as_ref()),
            &loaded,
        ) {
            (Decision::Write(report), Some(loaded)) => {
                let new = || Replacer::new(work.caches, self.rule.guard(), work.run);
                let replacer = work.replacer.get_or_insert_with(new);
                let report = queued.naming_lock(report);
                let plan = replacer.plan(&mut work.store, queued.job.cache, found, loaded, report);
                Ok(match plan? {
                    Plan::Leave(report)
                        if matches!(report.reason, Some(Reason::ReaderRefused(_))) =>
                    {
                        Plan::Leave(self.rule.bad_row(report))
                    }
                    plan => plan,
                })
            }
            (Decision::Remove(action, report), _) => {
                Ok(Plan::change(found, action, queued.naming_lock(report)))
            }
            (Decision::Leave(report) | Decision::Write(report), _) => {
                Ok(Plan::Leave(queued.naming_lock(report)))
            }
        }
    }

    pub(super) fn release(&mut self, batch: u64, reports: Vec<Report>) {
        let release = self.locks.begin_release(&mut self.work.store, batch);
        self.report_released(release, reports);
    }

    /// Sends a batch's reports, with what the release of its locks has shown.
    fn report_released(&mut self, release: Release, reports: Vec<Report>) {
        let released = release.end(&mut self.work.store);
        for mut report in reports {
            match &released {
                Ok(lost) => {
                    report.lock_lost = report.lock.as_ref().is_some_and(|lock| lost.contains(lock))
                }
                Err(failure) if report.reason == Some(failure.clone().into()) => {}
                Err(failure) => {
                    report.exit = report.exit.worse(failure.exit());
                    report.reason = Some(Reason::LockNotReleased {
                        before: report.reason.take().map(Box::new),
                        failure: Box::new(failure.clone()),
                    });
                }
            }
            self.report(report);
        }
    }
}
