//! What is done to a changed key: it is reloaded, marked stale or deleted.

use std::collections::HashMap;

use super::schedule::Look;
use crate::cache::{Cache, Entry, OnChange, Outcome, Report, Selection};
use crate::error::{Exit, Failure};
use crate::key::{Fingerprint, Seen};
use crate::ops::Work;
use crate::ops::refresh::{Job, Reloader};
use crate::ops::sources::Loadable;
use crate::ops::sync::Equalize;
use crate::ops::upkeep::{WITH_LOCKS, mark_stale, removal};
use crate::run::Run;
use crate::value::envelope::Value;
use crate::write::Plan;

/// What became of a look.
pub struct Answer {
    pub report: Report,
    /// The key may not be right yet.
    pub needs_retry: bool,
}

pub struct Applier<'s, 'a> {
    /// By the feed's numbers.
    pub caches: &'s [&'a Cache],
    pub sources: &'s [Loadable<'a>],
    pub rule: Equalize,
}

impl<'a> Applier<'_, 'a> {
    /// Gives `answer` the position of each look that it gets to, as soon as that is done.
    pub fn apply(
        &self,
        work: &mut Work<'a>,
        looks: &[Look],
        answer: &mut dyn FnMut(usize, Answer),
    ) -> Result<(), Failure> {
        for (number, cache) in self.caches.iter().enumerate() {
            let own = looks
                .iter()
                .enumerate()
                .filter(|(_, look)| look.cache == number);
            let own: Vec<(&[u8], usize)> = own.map(|(at, look)| (&look.key[..], at)).collect();
            if own.is_empty() {
                continue;
            }
            let keys: Vec<&[u8]> = own.iter().map(|(key, _)| *key).collect();
            let positions: HashMap<&[u8], usize> = own.into_iter().collect();
            let mut answer_key = |answered: Answer| {
                if let Some(position) = positions.get(&answered.report.key[..]) {
                    answer(*position, answered);
                }
            };
            match cache.policy.on_change {
                OnChange::Reload => self.reload(work, cache, &keys, &mut answer_key)?,
                OnChange::Expire | OnChange::Delete => {
                    invalidate(work, cache.policy.on_change, &keys, &mut answer_key)?;
                }
            }
        }
        Ok(())
    }

    fn reload(
        &self,
        work: &mut Work<'a>,
        cache: &'a Cache,
        keys: &[&[u8]],
        answer: &mut dyn FnMut(Answer),
    ) -> Result<(), Failure> {
        let sink = &mut |report| answer(Answer::of(report));
        let mut reloader = Reloader::new(work, self.sources, &self.rule, None, sink);
        for key in keys {
            reloader.add(Job {
                key: key.to_vec(),
                cache,
                named: true,
                bytes: 0,
            });
        }
        reloader.finish(Ok(()))
    }
}

impl Answer {
    fn of(report: Report) -> Answer {
        use Outcome::*;
        Answer {
            needs_retry: matches!(report.outcome, Locked | Superseded | Failed),
            report,
        }
    }
}

fn invalidate(
    work: &mut Work,
    action: OnChange,
    keys: &[&[u8]],
    answer: &mut dyn FnMut(Answer),
) -> Result<(), Failure> {
    let run = work.run;
    let mut being_rebuilt = Seen::default();
    let mut planner = |_: &mut _, entries: Vec<Entry>| {
        for entry in entries.iter().filter(|entry| entry.found.lock.is_some()) {
            being_rebuilt.insert(Fingerprint::of(&entry.found.key));
        }
        Ok(entries
            .into_iter()
            .map(|entry| plan(entry, action, run))
            .collect())
    };
    let mut reports = Vec::new();
    let selection = Selection::of_keys(keys.iter().copied());
    let ended = work.change_each(&selection, WITH_LOCKS, &mut planner, &mut |report| {
        reports.push(report);
    });
    for mut report in reports {
        if report.outcome == Outcome::Missing {
            report.exit = Exit::Done;
        }
        let mut answered = Answer::of(report);
        // Such a rebuild may have read the old row, and writes it after us.
        answered.needs_retry |= being_rebuilt.contains(Fingerprint::of(&answered.report.key));
        answer(answered);
    }
    ended
}

/// A null marker has no expiry, and would hide a new row.
fn plan(entry: Entry, action: OnChange, run: &Run) -> Plan {
    let is_null = matches!(entry.cache.read(&entry.found.stored), Some(Value::Null));
    if action == OnChange::Delete || is_null {
        removal(entry)
    } else {
        mark_stale(entry, run)
    }
}
