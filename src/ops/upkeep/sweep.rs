//! `sweep`: deletes envelopes that nobody has refreshed for a long time, unless their rows exist.

use super::envelope_of;
use crate::cache::{Cache, Caches, Outcome, Selection, Sink, WalkedKey};
use crate::error::Failure;
use crate::event::reason::Reason;
use crate::key::{Fingerprint, Seen};
use crate::ops::Work;
use crate::ops::refresh::MinRows;
use crate::ops::sources::{Loadable, OnBadRows, check_rows};
use crate::run::Run;
use crate::source::Source;
use crate::store::{Action, Details, Store};
use crate::time;
use crate::write::Plan;

/// How to tell which items a source still has.
enum LiveItems<'a> {
    Listed(Box<Seen>),
    ByKey(Loadable<'a>),
}

pub struct Sweep<'a> {
    selection: &'a Selection,
    sources: Vec<(&'a Cache, LiveItems<'a>)>,
}

impl<'a> Sweep<'a> {
    /// One pass over each source that can list all its rows. Others are asked key by key.
    pub fn prepare(
        store: &mut Store,
        selection: &'a Selection,
        caches: &'a Caches,
        min_rows: MinRows,
        run: &Run,
    ) -> Result<Sweep<'a>, Failure> {
        let mut sources = Vec::new();
        for cache in selection.caches(caches)? {
            if cache.origin.source()?.is_some_and(Source::lists_all) {
                let keys = check_rows(&cache.origin, OnBadRows::Refuse, run)?.keys()?;
                sources.push((cache, LiveItems::Listed(Box::new(keys))));
            } else if let Some(source) = Loadable::open(cache, run)? {
                if min_rows.applies(&source, selection, true) {
                    source.prove_min_rows(store, selection, caches, run)?;
                }
                sources.push((cache, LiveItems::ByKey(source)));
            }
        }
        Ok(Sweep { selection, sources })
    }

    pub fn has_source(&self) -> bool {
        !self.sources.is_empty()
    }

    pub fn run(&self, work: &mut Work, sink: &mut Sink) -> Result<(), Failure> {
        let run = work.run;
        let details = Details {
            ttls: work.writer.mode().has_backup(),
            ..Details::default()
        };
        let mut planner = |_: &mut Store, entries: Vec<WalkedKey>| {
            let mut plans: Vec<Plan> = entries.into_iter().map(|entry| self.plan(entry)).collect();
            self.spare_those_with_rows(&mut plans, run)?;
            Ok(plans)
        };
        let ended = work.change_each(self.selection, details, &mut planner, sink);
        work.finish(ended)
    }

    fn plan(&self, entry: WalkedKey) -> Plan {
        let cache = entry.cache;
        let key = &entry.found.key;
        let at = match envelope_of(&entry) {
            Ok(envelope) => envelope.expires_at(&cache.format.zone),
            Err(report) => return Plan::Leave(*report),
        };
        let spared =
            |outcome, reason| Plan::Leave(entry.report(outcome).because(reason).expiring(at));
        if time::now().saturating_sub(at) <= cache.policy.stale_for {
            return spared(
                Outcome::Skipped,
                Reason::NotStaleFor(cache.policy.stale_for),
            );
        }
        if self.has_source() {
            let is_covered = cache.keys.surely_include(key)
                || entry.named && cache.origin.shape.read_key(key).is_some();
            match self
                .sources
                .iter()
                .find(|(own, _)| own.is(cache) && is_covered)
            {
                None => return spared(Outcome::Skipped, Reason::NotCoveredBySource),
                Some((_, LiveItems::Listed(keys))) if keys.contains(Fingerprint::of(key)) => {
                    return spared(Outcome::Kept, Reason::StillInSource);
                }
                Some(_) => {}
            }
        }
        let deleted = entry.report(Outcome::Deleted).expiring(at);
        Plan::change(entry.found, Action::Delete, deleted)
    }

    /// Asks the sources that cannot be listed about the keys that are to be deleted.
    fn spare_those_with_rows(&self, plans: &mut [Plan], run: &Run) -> Result<(), Failure> {
        for (cache, rows) in &self.sources {
            let LiveItems::ByKey(source) = rows else {
                continue;
            };
            let mut indexes = Vec::new();
            let mut keys = Vec::new();
            for (index, plan) in plans.iter().enumerate() {
                if let Plan::Change(change) = plan
                    && change.report.cache == cache.name
                {
                    indexes.push(index);
                    keys.push(&change.found.key[..]);
                }
            }
            for (index, entry) in indexes.into_iter().zip(source.load(&keys, run)?) {
                if entry?.is_some()
                    && let Plan::Change(change) = &plans[index]
                {
                    let mut kept = change
                        .report
                        .clone()
                        .turned(Outcome::Kept, Reason::StillInSource);
                    kept.expires_at = change.report.expires_at;
                    plans[index] = Plan::Leave(kept);
                }
            }
        }
        Ok(())
    }
}
