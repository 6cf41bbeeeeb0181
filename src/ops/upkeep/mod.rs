//! The small writers. Each makes a plan for each key, and leaves the rest to the write path.

mod delete;
mod expire;
mod promote;
mod put;
mod rebuilds;
mod restore;
mod set;
mod sweep;
mod unlock;

use crate::cache::{Outcome, Report, WalkedKey, describe};
use crate::event::reason::Reason;
use crate::store::Stored;
use crate::value::envelope::{Envelope, Value};
use crate::write::replace;
pub use delete::{delete, removal};
pub use expire::{Expire, mark_stale};
pub use promote::{hottest, promote};
pub use put::{NewData, put};
pub use rebuilds::WITH_LOCKS;
pub use restore::Restore;
pub use set::{Assignment, SetMembers};
pub use sweep::Sweep;
pub use unlock::{LiveLocks, unlock};

/// A mistake if the user named the key, and routine under a pattern.
fn unsuitable(entry: &WalkedKey, reason: impl Into<Reason>) -> Report {
    let outcome = match (&entry.found.stored, entry.named) {
        (Stored::Absent, _) => Outcome::Missing,
        (_, true) => Outcome::Refused,
        (_, false) => Outcome::Skipped,
    };
    entry.report(outcome).because(reason)
}

/// The key's envelope, if that may be changed.
fn envelope_of<'e>(entry: &'e WalkedKey) -> Result<Envelope<'e>, Box<Report>> {
    if let Some(obstacle) = entry.obstacle() {
        return Err(obstacle.into());
    }
    let envelope = match entry.cache.read(&entry.found.stored) {
        Some(Value::Envelope(envelope)) => envelope,
        Some(Value::Plain) if entry.found.stored.redis_type().is_some() => {
            let what = "is a collection with no envelope, and so has no logical expiry".to_owned();
            return Err(unsuitable(entry, Reason::Holds(what)).into());
        }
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
