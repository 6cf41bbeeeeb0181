//! What `sync` does as a service: its passes, and a reload, a stale mark or a deletion for each key
//! that the queue gives it.

use super::{NoRow, Pass, PassFindings};
use crate::cache::{Cache, OnChange, OnGone, Outcome, Report, Selection, WalkedKey};
use crate::error::{Exit, Failure};
use crate::key::{Fingerprint, Seen};
use crate::ops::Work;
use crate::ops::queue::{DueKey, Setback};
use crate::ops::refresh::{Job, Reloader};
use crate::ops::service::{Duty, Round, Settle};
use crate::ops::sources::Loadable;
use crate::ops::upkeep::{WITH_LOCKS, mark_stale, removal};
use crate::value::envelope::Value;

impl<'a> Duty<'a> for Pass<'_, 'a> {
    fn pass(
        &self,
        cache: &'a Cache,
        work: &mut Work<'a>,
        round: &mut Round,
    ) -> Result<(), Failure> {
        let mut own = Pass {
            sources: Loadable::only(self.sources, cache),
            ..*self
        };
        if work
            .queue
            .as_ref()
            .is_some_and(|queue| queue.feed.is_some())
        {
            own.rule = own.rule.without_waiting();
        }
        let mut findings = PassFindings::default();
        let ended = own.run(work, &mut findings, &mut |report| round.add(&report));
        for (cache, keys) in &findings.same {
            round.tally.add_many(cache.as_deref(), Outcome::Same, *keys);
        }
        round.states = findings.states;
        round.rejected = findings.rejected;
        round.held += findings.unlisted;
        ended
    }

    fn look(
        &self,
        cache: &'a Cache,
        work: &mut Work<'a>,
        keys: &[DueKey],
        settle: &mut Settle,
    ) -> Result<(), Failure> {
        if cache.policy.on_change != OnChange::Reload {
            return invalidate(work, cache.policy.on_change, keys, settle);
        }
        for is_announced in [true, false] {
            let mut rule = self.rule.without_waiting();
            if !is_announced && cache.policy.on_gone != OnGone::Keep {
                // Only a pass, under `--max-gone`, removes a key that no change has named.
                rule.no_row = NoRow::Unexpected;
            }
            let sink = &mut |report: Report| {
                let setback = Setback::of(&report);
                settle(report, setback);
            };
            let mut reloader =
                Reloader::new(work, Loadable::only(self.sources, cache), &rule, sink);
            for due in keys.iter().filter(|due| due.is_announced == is_announced) {
                reloader.add(Job::named(&due.key, cache));
            }
            reloader.finish(Ok(()))?;
        }
        Ok(())
    }
}

fn invalidate(
    work: &mut Work,
    action: OnChange,
    keys: &[DueKey],
    settle: &mut Settle,
) -> Result<(), Failure> {
    let run = work.run;
    let mut being_rebuilt = Seen::default();
    let mut plan = |entry: WalkedKey| {
        if entry.found.lock.is_some() {
            being_rebuilt.insert(Fingerprint::of(&entry.found.key));
        }
        // A null marker has no expiry, and would hide a new row.
        let is_null = matches!(entry.cache.read(&entry.found.stored), Some(Value::Null));
        if action == OnChange::Delete || is_null {
            removal(entry)
        } else {
            mark_stale(entry, run)
        }
    };
    let mut planner =
        |_: &mut _, entries: Vec<WalkedKey>| Ok(entries.into_iter().map(&mut plan).collect());
    let mut reports = Vec::new();
    let selection = Selection::of_keys(keys.iter().map(|due| &due.key[..]));
    let ended = work.change_each(&selection, WITH_LOCKS, &mut planner, &mut |report| {
        reports.push(report);
    });
    for mut report in reports {
        if report.outcome == Outcome::Missing {
            report.exit = Exit::Done;
        }
        // Such a rebuild may have read the old row, and writes it after us.
        let is_locked = being_rebuilt.contains(Fingerprint::of(&report.key));
        let setback = Setback::of(&report).or(is_locked.then_some(Setback {
            outcome: Outcome::Locked,
            exit: report.exit,
        }));
        settle(report, setback);
    }
    ended
}
