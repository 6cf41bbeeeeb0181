//! What an operation that changes keys works with, and the loop that most of them share.

use std::sync::Arc;

use super::queue::Queue;
use super::turns::Turns;
use crate::cache::{Caches, Outcome, Report, Selection, Sink, Walk, WalkedKey};
use crate::error::Failure;
use crate::event::reason::Reason;
use crate::run::Run;
use crate::store::{Details, Pace, Store};
use crate::write::{Mode, Plan, Replacer, Writer};

/// How often a write that must win is tried, while others keep writing first.
const MOST_TRIES: usize = 100;

/// Makes one plan for each entry.
pub type Planner<'p, 'a> =
    dyn FnMut(&mut Store, Vec<WalkedKey<'a>>) -> Result<Vec<Plan>, Failure> + 'p;

pub struct Work<'a> {
    pub store: Store,
    pub caches: &'a Caches,
    pub writer: Writer,
    /// Made at the first reload, and kept with what it has sampled.
    pub replacer: Option<Replacer<'a>>,
    pub pace: Pace,
    /// A service's caches share these.
    pub(super) loads: Turns,
    /// In a service's pass, the queue of its cache.
    pub(super) queue: Option<Arc<Queue>>,
    pub run: &'a Run,
}

impl<'a> Work<'a> {
    pub fn new(
        store: Store,
        caches: &'a Caches,
        mode: Mode,
        rate: Option<f64>,
        run: &'a Run,
    ) -> Work<'a> {
        Work {
            store,
            caches,
            writer: Writer::new(mode, run),
            replacer: None,
            pace: Pace::new(rate),
            loads: Turns::new(usize::MAX),
            queue: None,
            run,
        }
    }

    pub fn is_preview(&self) -> bool {
        self.writer.mode().is_preview()
    }

    /// Audits what was written, if the work `ended` well. More work can follow.
    pub fn finish(&mut self, ended: Result<(), Failure>) -> Result<(), Failure> {
        let next = Writer::new(self.writer.mode().clone(), self.run);
        let writer = std::mem::replace(&mut self.writer, next);
        ended?;
        writer.finish(&mut self.store)
    }

    /// Reads the selected keys batch by batch, and carries out what `planner` makes of them.
    pub fn change_each(
        &mut self,
        selection: &Selection,
        details: Details,
        planner: &mut Planner<'_, 'a>,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        let mut walk = Walk::new(
            &mut self.store,
            selection,
            self.caches,
            details,
            self.pace.clone(),
            self.run,
        )?;
        let ended = self.change_all(&mut walk, planner, sink);
        let ended = ended.and(self.writer.flush(&mut self.store, sink));
        if let Err(failure) = &ended {
            walk.report_unreached(failure, sink);
        }
        ended
    }

    fn change_all(
        &mut self,
        walk: &mut Walk<'_, 'a>,
        planner: &mut Planner<'_, 'a>,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        while let Some(entries) = walk.next(&mut self.store)? {
            let plans = planner(&mut self.store, entries).inspect_err(|_| walk.take_back())?;
            self.writer.submit(&mut self.store, plans, sink)?;
        }
        Ok(())
    }

    /// The same for named keys whose change must win. One that someone was seen to write first is
    /// read and planned again.
    pub fn insist(
        &mut self,
        selection: &Selection,
        details: Details,
        planner: &mut Planner<'_, 'a>,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        let mut left = None;
        for tries in 1.. {
            let mut beaten = Selection::default();
            let mut sort = |report: Report| {
                if report.reason == Some(Reason::ChangedSinceRead) && tries < MOST_TRIES {
                    beaten.names.push(&report.key);
                } else {
                    sink(report);
                }
            };
            let ended = self.change_each(
                left.as_ref().unwrap_or(selection),
                details,
                planner,
                &mut sort,
            );
            if let Err(failure) = ended {
                for key in beaten.names.iter() {
                    let report = Report::new(key, self.caches.of(key).ok(), Outcome::Superseded);
                    sink(report.because(Reason::ChangedSinceRead));
                }
                return Err(failure);
            }
            if beaten.names.is_empty() {
                break;
            }
            left = Some(beaten);
        }
        Ok(())
    }
}
