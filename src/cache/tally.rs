//! Counts of outcomes, and the exit code that they add up to.

use super::{Effect, Outcome, Report};
use crate::error::{Exit, Failure, FailureKind};
use crate::event::reason::Reason;
use crate::key::Key;
use crate::text::printable;

const MOST_NAMED: usize = 20;

#[derive(Default)]
pub struct Tally {
    /// By cache and outcome, in the order first seen.
    counts: Vec<(Option<String>, Outcome, u64)>,
    exit: Exit,
    wrote: bool,
    pub locks_lost: u64,
    first_error: Option<String>,
    /// The first key that was refused, or is gone and still cached, with why.
    first_left: Option<String>,
    /// The first keys that failed, or were locked or refused.
    pub troubled: Vec<Key>,
}

impl Tally {
    pub fn add(&mut self, report: &Report) {
        self.add_many(report.cache.as_deref(), report.outcome, 1);
        self.wrote |= report.effect == Effect::Written;
        self.locks_lost += u64::from(report.lock_lost);
        // A guard's refusal is exit 2 only while that still means that nothing was written.
        let is_late_refusal = report.outcome == Outcome::Refused && self.wrote;
        let exit = if is_late_refusal {
            Exit::No
        } else {
            report.exit
        };
        self.exit = self.exit.worse(exit);
        let with_why = || {
            let detail = report.detail();
            let detail = detail.as_deref().unwrap_or(report.outcome.name());
            format!("{}: {detail}", printable(&report.key))
        };
        if exit.is_error() {
            self.first_error.get_or_insert_with(with_why);
        } else if report.outcome == Outcome::Refused || report.reason == Some(Reason::GoneAndKept) {
            self.first_left.get_or_insert_with(with_why);
        }
        let is_troubled = matches!(
            report.outcome,
            Outcome::Failed | Outcome::Locked | Outcome::Refused
        );
        if is_troubled && self.troubled.len() < MOST_NAMED {
            self.troubled.push(report.key.clone());
        }
    }

    /// Keys that get no report of their own, since all is well with them.
    pub fn add_many(&mut self, cache: Option<&str>, outcome: Outcome, keys: u64) {
        let is_same = |count: &&mut (Option<String>, Outcome, u64)| {
            count.1 == outcome && count.0.as_deref() == cache
        };
        match self.counts.iter_mut().find(is_same) {
            Some(count) => count.2 += keys,
            None => self.counts.push((cache.map(str::to_owned), outcome, keys)),
        }
    }

    pub fn by_cache(&self) -> impl Iterator<Item = (Option<&str>, Outcome, u64)> {
        self.counts
            .iter()
            .map(|(cache, outcome, keys)| (cache.as_deref(), *outcome, *keys))
    }

    /// Each of the `usual` outcomes with its count, then any others that occurred.
    pub fn counts(&self, usual: &[Outcome]) -> Vec<(Outcome, u64)> {
        let mut outcomes = usual.to_vec();
        for (_, outcome, _) in &self.counts {
            if !outcomes.contains(outcome) {
                outcomes.push(*outcome);
            }
        }
        outcomes
            .into_iter()
            .map(|outcome| (outcome, self.count(outcome)))
            .collect()
    }

    pub fn count(&self, outcome: Outcome) -> u64 {
        let counts = self.counts.iter().filter(|count| count.1 == outcome);
        counts.map(|count| count.2).sum()
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().map(|count| count.2).sum()
    }

    /// The first key that failed, with why.
    pub fn first_error(&self) -> Option<&str> {
        self.first_error.as_deref()
    }

    pub fn first_left(&self) -> Option<&str> {
        self.first_left.as_deref()
    }

    /// How a run ends that has these outcomes, and that itself `ended` so.
    pub fn exit(&self, ended: Result<(), Failure>) -> Result<Exit, Failure> {
        let mut failure = match (ended, &self.first_error) {
            (Err(failure), _) => failure,
            (Ok(()), Some(error)) if self.exit == Exit::Usage => Failure::usage(error),
            (Ok(()), Some(error)) => Failure::failed(error),
            (Ok(()), None) => return Ok(self.exit),
        };
        // Exit 2 promises that nothing was written.
        if failure.needs_the_user() && self.wrote {
            failure.kind = FailureKind::Failed;
        }
        Err(failure)
    }
}
