//! `refresh`: once through the selected keys, or as a service, through each cache's share of them.

use std::collections::HashSet;
use std::time::Duration;

use super::{Job, Reloader, Renew, Rule};
use crate::cache::{Cache, Caches, OnGone, Outcome, Report, Selection, Sink, Walk};
use crate::error::Failure;
use crate::ops::Work;
use crate::ops::queue::{DueKey, Setback};
use crate::ops::service::{Duty, Round, Settle};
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
    pub fn once(&self, work: &mut Work<'a>, sink: &mut Sink) -> Result<(), Failure> {
        self.walk(&self.sources, self.selection, work, sink)
    }

    fn prove_min_rows(&self, sources: &[Loadable], work: &mut Work) -> Result<(), Failure> {
        for source in sources {
            let removes = source.cache.policy.on_gone != OnGone::Keep;
            if self.min_rows.applies(source, self.selection, removes) {
                source.prove_min_rows(&mut work.store, self.selection, work.caches, work.run)?;
            }
        }
        Ok(())
    }

    fn walk(
        &self,
        sources: &[Loadable<'a>],
        selection: &Selection,
        work: &mut Work<'a>,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        self.prove_min_rows(sources, work)?;
        // With no envelope, the Redis TTL says what is due.
        let ttls = sources
            .iter()
            .any(|source| source.cache.format.layout.is_none());
        let details = Details {
            ttls,
            ..Details::default()
        };
        let mut walk = Walk::new(
            &mut work.store,
            selection,
            work.caches,
            details,
            Pace::unlimited(),
            work.run,
        )?;
        let is_service = work.queue.is_some();
        let mut reloader = Reloader::new(work, sources, &self.rule, sink);
        let ended = self.offer_due_keys(sources, &mut walk, &mut reloader);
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
        sources: &[Loadable<'a>],
        walk: &mut Walk<'_, 'a>,
        reloader: &mut Reloader<'_, 'a>,
    ) -> Result<(), Failure> {
        while let Some(entries) = walk.next(reloader.store())? {
            for entry in entries {
                if self.is_left_to_another(entry.cache, sources) {
                    continue;
                }
                let job = Job::new(&entry.found, entry.cache, entry.named);
                let obstacle = entry.obstacle();
                let is_ours = entry.unplaced.is_none() && has_source(sources, entry.cache);
                let left = match entry.found.stored.readable() {
                    Ok(()) => self.rule.pass_over(&job, &entry.found).or(obstacle),
                    Err(_) => obstacle,
                };
                match left {
                    Some(report) if is_ours && report.outcome != Outcome::Skipped => {
                        reloader.give_up(&job, report);
                    }
                    Some(report) => reloader.pass_over(report),
                    None => reloader.add(job),
                }
            }
            reloader.advance()?;
        }
        Ok(())
    }

    fn is_left_to_another(&self, cache: &Cache, sources: &[Loadable<'a>]) -> bool {
        !has_source(sources, cache) && has_source(&self.sources, cache)
    }

    /// A cache's part of the selection. The first cache also reports the keys that have no source.
    fn share(&self, cache: &Cache, caches: &Caches) -> Selection {
        let is_first = self.sources[0].cache.is(cache);
        let is_own = |owners: Result<Vec<&Cache>, Failure>| {
            let mut served = owners.unwrap_or_default();
            served.retain(|owner| has_source(&self.sources, owner));
            served.iter().any(|owner| owner.is(cache)) || served.is_empty() && is_first
        };
        let names = self.selection.names.iter();
        let mut share =
            Selection::of_keys(names.filter(|key| is_own(caches.of(key).map(|owner| vec![owner]))));
        share.patterns.clone_from(&self.selection.patterns);
        share
            .patterns
            .retain(|pattern| is_own(caches.under(pattern)));
        share
    }
}

fn has_source(sources: &[Loadable], cache: &Cache) -> bool {
    !Loadable::only(sources, cache).is_empty()
}

impl<'a> Duty<'a> for Refresh<'a> {
    fn pass(
        &self,
        cache: &'a Cache,
        work: &mut Work<'a>,
        round: &mut Round,
    ) -> Result<(), Failure> {
        let own = Loadable::only(&self.sources, cache);
        own.iter()
            .try_for_each(|source| source.rehearse(work.run))?;
        let share = self.share(cache, work.caches);
        self.walk(own, &share, work, &mut |report| round.add(&report))
    }

    fn look(
        &self,
        cache: &'a Cache,
        work: &mut Work<'a>,
        keys: &[DueKey],
        settle: &mut Settle,
    ) -> Result<(), Failure> {
        let own = Loadable::only(&self.sources, cache);
        self.prove_min_rows(own, work)?;
        let rule = Renew {
            longest_wait: Duration::ZERO,
            ..self.rule
        };
        let named: HashSet<&[u8]> = self.selection.names.iter().collect();
        let sink = &mut |report: Report| {
            let setback = Setback::of(&report);
            settle(report, setback);
        };
        let mut reloader = Reloader::new(work, own, &rule, sink);
        for due in keys {
            reloader.add(Job {
                named: named.contains(&due.key[..]),
                ..Job::named(&due.key, cache)
            });
        }
        reloader.finish(Ok(()))
    }
}
