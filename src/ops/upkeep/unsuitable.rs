//! What `expire`, `promote` and `sweep` say of a key that they are not for.

use crate::cache::{Entry, Outcome, Report, describe};
use crate::event::reason::Reason;
use crate::store::Stored;
use crate::value::envelope::{Envelope, Value};
use crate::write::replace;

/// A mistake if the user named the key, and routine under a pattern.
pub fn unsuitable(entry: &Entry, reason: impl Into<Reason>) -> Report {
    let outcome = match (&entry.found.stored, entry.named) {
        (Stored::Absent, _) => Outcome::Missing,
        (_, true) => Outcome::Refused,
        (_, false) => Outcome::Skipped,
    };
    entry.report(outcome).because(reason)
}

/// The key's envelope, if that may be changed.
pub fn envelope_of<'e>(entry: &'e Entry) -> Result<Envelope<'e>, Box<Report>> {
    if let Some(obstacle) = entry.obstacle() {
        return Err(obstacle.into());
    }
    let envelope = match entry.cache.read(&entry.found.stored) {
        Some(Value::Envelope(envelope)) => envelope,
        other => return Err(unsuitable(entry, Reason::Holds(describe(other.as_ref()))).into()),
    };
    match replace::may_change(&entry.cache.format, &envelope) {
        Ok(()) => Ok(envelope),
        Err(refusal) if envelope.extra_members().len() > 0 => {
            Err(unsuitable(entry, refusal).into())
        }
        Err(refusal) => Err(entry.report(Outcome::Refused).because(refusal).into()),
    }
}
