//! The rule of `refresh`: a key that is due gets its row and a new lifetime, changed or not.

use std::time::Duration;

use super::rule::{Decision, Job, Rule, when_gone};
use crate::cache::{Outcome, Report, describe};
use crate::event::reason::Reason;
use crate::source::Loaded;
use crate::store::Found;
use crate::time;
use crate::value::envelope::Value;
use crate::write::{LayoutGuard, replace};

#[derive(Clone, Copy)]
pub struct Renew {
    /// Only keys that go stale within this many milliseconds; `None` for all.
    pub within: Option<i64>,
    pub guard: LayoutGuard,
    pub longest_wait: Duration,
}

impl Renew {
    fn not_due(&self, job: &Job, found: &Found, value: &Value, within: i64) -> Option<Report> {
        let format = &job.cache.format;
        let now = time::now();
        let skipped = || job.report(Outcome::Skipped);
        match value {
            Value::Envelope(envelope) => {
                let at = envelope.expires_at(&format.zone);
                let is_guess = envelope.needs_zone() && format.require_zone().is_err();
                (at > now + within && !is_guess)
                    .then(|| skipped().because(Reason::NotDue).expiring(at))
            }
            Value::Plain if format.layout.is_none() => match found.ttl {
                Some(ttl) if ttl <= within => None,
                Some(ttl) => Some(
                    skipped()
                        .because(Reason::NotDue)
                        .expiring(now.saturating_add(ttl)),
                ),
                None => Some(skipped().because(Reason::NotDue)),
            },
            Value::Null if job.named => None,
            Value::Null => Some(skipped().because(Reason::Holds(describe(Some(value))))),
            _ if job.named || self.guard == LayoutGuard::Off => None,
            _ => Some(skipped().because(Reason::Holds(describe(Some(value))))),
        }
    }
}

impl Rule for Renew {
    fn pass_over(&self, job: &Job, found: &Found) -> Option<Report> {
        let value = job.cache.read(&found.stored);
        if value.is_none() && !job.named {
            return Some(
                job.report(Outcome::Skipped)
                    .because(Reason::DeletedSinceScan),
            );
        }
        if value.is_some() && job.cache.policy.only_missing {
            return Some(
                job.report(Outcome::Skipped)
                    .because(Reason::OwnedByApplication),
            );
        }
        if let (Some(value), Some(within)) = (&value, self.within)
            && let Some(skipped) = self.not_due(job, found, value, within)
        {
            return Some(skipped);
        }
        let refusal = replace::may_replace(&job.cache.format, value.as_ref(), self.guard).err()?;
        Some(job.report(Outcome::Refused).because(refusal))
    }

    fn decide(&self, job: &Job, found: &Found, loaded: Option<&Loaded>) -> Decision {
        let Some(loaded) = loaded else {
            return when_gone(job, found, job.cache.policy.on_gone);
        };
        let mut report = job.report(Outcome::Refreshed);
        let changes = |old: &[u8]| job.cache.format.changes(old, &loaded.payload);
        let old = job.cache.payload(&found.stored);
        let other = old.is_none().then(|| job.cache.read(&found.stored));
        match (old, other.flatten()) {
            (Some(old), _) => report.differences = changes(&old),
            (None, Some(Value::Envelope(_))) => report.differences = changes(b"null"),
            (None, Some(Value::Plain | Value::Malformed(_) | Value::Foreign(_))) => {
                report.reason = Some(Reason::Overwritten)
            }
            _ if job.named
                && !job.cache.format.layout_is_named
                && !job.cache.format.layout.is_none() =>
            {
                report.reason = Some(Reason::CreatedInDefaultLayout)
            }
            _ => report.reason = Some(Reason::Created),
        }
        Decision::Write(report)
    }

    fn guard(&self) -> LayoutGuard {
        self.guard
    }

    fn longest_wait(&self) -> Duration {
        self.longest_wait
    }
}
