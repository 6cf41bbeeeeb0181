//! What the engine asks about each key, and the answer for a row that is gone.

use std::time::Duration;

use crate::cache::{Cache, OnGone, Outcome, Report};
use crate::error::Exit;
use crate::event::reason::Reason;
use crate::key::Key;
use crate::source::Loaded;
use crate::store::{Action, Found, Stored, Ttl};
use crate::value::envelope::Value;
use crate::write::LayoutGuard;

/// A key to reload.
pub struct Job<'a> {
    pub key: Key,
    pub cache: &'a Cache,
    /// It is surely this cache's: the user or a row named it, and no pattern.
    pub named: bool,
    /// About how large its value is, where that is known.
    pub bytes: usize,
}

impl<'a> Job<'a> {
    pub fn new(found: &Found, cache: &'a Cache, named: bool) -> Job<'a> {
        Job {
            key: found.key.clone(),
            cache,
            named,
            bytes: found.stored.bytes().map_or(0, <[u8]>::len),
        }
    }

    /// For a key that a row or a change has named, and that has not been read.
    pub fn named(key: &[u8], cache: &'a Cache) -> Job<'a> {
        Job {
            key: key.to_vec(),
            cache,
            named: true,
            bytes: 0,
        }
    }

    pub fn report(&self, outcome: Outcome) -> Report {
        Report::new(&self.key, Some(self.cache), outcome)
    }
}

pub enum Decision {
    /// Write what was loaded.
    Write(Report),
    Remove(Action, Report),
    Leave(Report),
}

pub trait Rule {
    /// The report for a key that is not to be loaded. It is asked again under the lock.
    fn pass_over(&self, job: &Job, found: &Found) -> Option<Report>;

    /// `loaded` is `None` when the source no longer has the item.
    fn decide(&self, job: &Job, found: &Found, loaded: Option<&Loaded>) -> Decision;

    /// What to say of a key whose own row has `failed`, in a load that did not.
    fn bad_row(&self, failed: Report) -> Report {
        failed
    }

    fn guard(&self) -> LayoutGuard;

    /// The longest wait for someone else's lock, if that is less than the cache's own.
    fn longest_wait(&self) -> Duration {
        Duration::MAX
    }
}

pub fn when_gone(job: &Job, found: &Found, on_gone: OnGone) -> Decision {
    let cache = job.cache;
    let gone = job.report(Outcome::Gone);
    if !job.named && !cache.keys.surely_include(&job.key) {
        return Decision::Leave(gone.because(Reason::MayBeAnotherCaches));
    }
    let null = &cache.format.null;
    match (on_gone, cache.read(&found.stored)) {
        (OnGone::Keep, Some(Value::Null)) => {
            Decision::Leave(gone.because(Reason::MarkedAsGone).exiting(Exit::Done))
        }
        (OnGone::Keep, None) => Decision::Leave(gone.because(Reason::NeverInSource)),
        (OnGone::Keep, Some(_)) => Decision::Leave(gone.because(Reason::GoneAndKept)),
        (OnGone::Delete, _) if found.stored == Stored::Absent => {
            Decision::Leave(gone.because(Reason::NeverInSource).exiting(Exit::Done))
        }
        (OnGone::Delete, _) => Decision::Remove(
            Action::Delete,
            gone.because(Reason::GoneAndDeleted).exiting(Exit::Done),
        ),
        (OnGone::Null, _) => Decision::Remove(
            Action::Set(null.bytes.clone(), Ttl::Millis(null.ttl)),
            gone.because(Reason::GoneAndMarked { ttl: null.ttl })
                .exiting(Exit::Done),
        ),
    }
}
