//! `refresh`: once through the selected keys.

use super::{Job, Reloader, Renew, Rule, Setbacks};
use crate::cache::{OnGone, Selection, Sink, Walk};
use crate::error::Failure;
use crate::ops::Work;
use crate::ops::sources::Loadable;
use crate::store::{Details, Pace};

/// When a source is held to its `--min-rows`, which may cost a pass over it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MinRows {
    /// It is on the command line.
    Always,
    BeforeRemovingMany,
}

impl MinRows {
    pub fn applies(self, source: &Loadable, selection: &Selection, removes: bool) -> bool {
        let least = source.cache.origin.min_rows;
        let is_many = !selection.patterns.is_empty() || selection.names.len() as u64 >= least;
        self == MinRows::Always || removes && is_many
    }
}

pub struct Refresh<'a> {
    pub selection: &'a Selection,
    pub sources: Vec<Loadable<'a>>,
    pub rule: Renew,
    pub min_rows: MinRows,
}

impl<'a> Refresh<'a> {
    pub fn round(
        &self,
        work: &mut Work<'a>,
        setbacks: Option<&mut Setbacks>,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        for source in &self.sources {
            let removes = source.cache.policy.on_gone != OnGone::Keep;
            if self.min_rows.applies(source, self.selection, removes) {
                source.prove_min_rows(&mut work.store, self.selection, work.caches, work.run)?;
            }
        }
        // With no envelope, the Redis TTL says what is due.
        let ttls = self
            .sources
            .iter()
            .any(|source| source.cache.format.layout.is_none());
        let details = Details {
            ttls,
            ..Details::default()
        };
        let mut walk = Walk::new(
            &mut work.store,
            self.selection,
            work.caches,
            details,
            Pace::unlimited(),
            work.run,
        )?;
        let is_service = setbacks.is_some();
        let mut reloader = Reloader::new(work, &self.sources, &self.rule, setbacks, sink);
        let ended = self.offer_due_keys(&mut walk, &mut reloader);
        let ended = reloader.finish(ended);
        if let Err(failure) = &ended
            && !is_service
        {
            walk.report_unreached(failure, sink);
        }
        work.finish(ended)
    }

    fn offer_due_keys(
        &self,
        walk: &mut Walk<'_, 'a>,
        reloader: &mut Reloader<'_, 'a>,
    ) -> Result<(), Failure> {
        while let Some(entries) = walk.next(reloader.store())? {
            for entry in entries {
                let job = Job::new(&entry.found, entry.cache, entry.named);
                let obstacle = entry.obstacle();
                let left = match entry.found.stored.readable() {
                    Ok(()) => self.rule.pass_over(&job, &entry.found).or(obstacle),
                    Err(_) => obstacle,
                };
                match left {
                    Some(report) => reloader.pass_over(report),
                    None => reloader.add(job),
                }
            }
            reloader.advance()?;
        }
        Ok(())
    }
}
