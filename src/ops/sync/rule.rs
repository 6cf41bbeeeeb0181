//! The rule of `sync`: a key is written only if the application would see a difference.

use std::time::Duration;

use crate::cache::{Cache, Outcome, Report};
use crate::error::Exit;
use crate::event::reason::Reason;
use crate::json::Difference;
use crate::ops::inspect::Mark;
use crate::ops::refresh::{Decision, Job, Rule, when_gone};
use crate::source::Loaded;
use crate::store::{Found, Stored};
use crate::time;
use crate::value::envelope::Value;
use crate::write::{LayoutGuard, MemoryGuard, replace};

#[derive(Clone, Copy)]
pub struct Equalize {
    /// Equal values are renewed if they go stale within this many milliseconds.
    pub within: Option<i64>,
    pub guard: LayoutGuard,
    pub longest_wait: Duration,
    pub memory_guard: MemoryGuard,
    pub no_row: NoRow,
    /// Off while the missing keys would not fit in memory.
    pub has_room: bool,
}

/// What it means when a load finds no row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NoRow {
    /// `--on-gone` says what to do.
    Gone,
    /// So many are gone that the source is in doubt.
    TooMany,
    /// The stream had the row a moment ago.
    Unexpected,
}

/// What a key needs, to be equal to its row.
#[derive(Debug)]
pub(super) enum Need {
    Nothing,
    Creating,
    Updating(Vec<Difference>),
    Renewing,
}

impl Equalize {
    /// For a service, whose queue tries a locked key again.
    pub(super) fn without_waiting(self) -> Equalize {
        Equalize {
            longest_wait: Duration::ZERO,
            ..self
        }
    }

    /// Also gives the state that the key is in.
    pub(super) fn compare(
        &self,
        cache: &Cache,
        found: &Found,
        wanted: &[u8],
        now: i64,
    ) -> (Mark, Need) {
        match self.compare_values(cache, found, wanted, now) {
            (state, _) if is_owned_by_application(cache, found) => (state, Need::Nothing),
            compared => compared,
        }
    }

    fn compare_values(
        &self,
        cache: &Cache,
        found: &Found,
        wanted: &[u8],
        now: i64,
    ) -> (Mark, Need) {
        let format = &cache.format;
        let value = cache.read(&found.stored);
        let (live, expires_at) = match &value {
            None if cache.creates_keys() => return (Mark::Missing, Need::Creating),
            None => return (Mark::Missing, Need::Nothing),
            Some(Value::Null) => return (Mark::Null, Need::Creating),
            Some(Value::Envelope(envelope)) if !format.layout.is_none() => {
                (envelope.payload(), Some(envelope.expires_at(&format.zone)))
            }
            Some(Value::Plain) if format.layout.is_none() => (
                cache.payload(&found.stored),
                found.ttl.map(|ttl| now.saturating_add(ttl)),
            ),
            Some(Value::Plain) => return (Mark::Plain, Need::Updating(Vec::new())),
            Some(Value::Malformed(_)) => return (Mark::Malformed, Need::Updating(Vec::new())),
            Some(_) => return (Mark::Foreign, Need::Updating(Vec::new())),
        };
        let ends_by = |moment: i64| expires_at.is_some_and(|at| at <= moment);
        let differences = match live {
            Some(live) if *live == *wanted => Vec::new(),
            Some(live) => format.differences(&live, wanted),
            None => format.differences(b"null", wanted),
        };
        let need = match self.within {
            _ if !differences.is_empty() => Need::Updating(differences),
            Some(within) if ends_by(now + within) => Need::Renewing,
            _ => Need::Nothing,
        };
        (
            if ends_by(now) {
                Mark::Stale
            } else {
                Mark::Fresh
            },
            need,
        )
    }
}

fn is_owned_by_application(cache: &Cache, found: &Found) -> bool {
    cache.policy.only_missing && found.stored != Stored::Absent
}

impl Rule for Equalize {
    fn pass_over(&self, job: &Job, found: &Found) -> Option<Report> {
        if found.stored == Stored::Absent && !job.cache.creates_keys() {
            return Some(job.report(Outcome::Same));
        }
        if found.stored == Stored::Absent && !self.has_room {
            return Some(job.report(Outcome::Refused).because(Reason::NoRoom));
        }
        if is_owned_by_application(job.cache, found) && job.cache.payload(&found.stored).is_none() {
            return Some(job.report(Outcome::Same));
        }
        let value = job.cache.read(&found.stored);
        let refusal = replace::may_replace(&job.cache.format, value.as_ref(), self.guard).err()?;
        Some(job.report(Outcome::Refused).because(refusal))
    }

    fn decide(&self, job: &Job, found: &Found, loaded: Option<&Loaded>) -> Decision {
        let Some(loaded) = loaded else {
            let gone = |reason| Decision::Leave(job.report(Outcome::Gone).because(reason));
            return match (job.cache.payload(&found.stored), self.no_row) {
                (None, NoRow::Unexpected) => gone(Reason::NeverInSource),
                (None, _) => Decision::Leave(job.report(Outcome::Same)),
                (Some(_), NoRow::Unexpected) => gone(Reason::RowVanished),
                (Some(_), NoRow::TooMany) => {
                    Decision::Leave(job.report(Outcome::Refused).because(Reason::TooManyGone))
                }
                (Some(_), NoRow::Gone) => when_gone(job, found, job.cache.policy.on_gone),
            };
        };
        match self
            .compare(job.cache, found, &loaded.payload, time::now())
            .1
        {
            Need::Nothing => Decision::Leave(job.report(Outcome::Same)),
            Need::Creating => Decision::Write(job.report(Outcome::Created)),
            Need::Renewing => Decision::Write(job.report(Outcome::Renewed)),
            Need::Updating(differences) => Decision::Write(Report {
                differences,
                ..job.report(Outcome::Updated)
            }),
        }
    }

    /// A row that cannot be made into a value is an answer, and no failure of the database.
    fn bad_row(&self, failed: Report) -> Report {
        match failed.exit {
            Exit::Usage => Report {
                outcome: Outcome::Refused,
                exit: Exit::No,
                ..failed
            },
            _ => failed,
        }
    }

    fn guard(&self) -> LayoutGuard {
        self.guard
    }

    fn longest_wait(&self) -> Duration {
        self.longest_wait
    }
}
