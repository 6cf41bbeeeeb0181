//! `expire`: changes when envelopes go stale, and no other byte.

use super::envelope_of;
use super::rebuilds::{Rebuilds, WITH_LOCKS};
use crate::cache::{Cache, Outcome, Report, Selection, Sink, WalkedKey};
use crate::error::Failure;
use crate::event::reason::Reason;
use crate::ops::Work;
use crate::run::Run;
use crate::store::{Action, Store};
use crate::time::{self, SECOND, YEAR};
use crate::value::envelope::{Envelope, Expiry};
use crate::write::{Plan, replace};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expire {
    Now,
    /// To the end of the cache's lifetime.
    Move,
    /// The same, but never forward.
    Extend,
}

impl Expire {
    pub fn run(
        self,
        work: &mut Work,
        selection: &Selection,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        let run = work.run;
        let mut plan = |_: &mut Store, entry: WalkedKey| Ok(self.plan(entry, run));
        let mut rebuilds = Rebuilds::default();
        let mut planner = |store: &mut Store, entries: Vec<WalkedKey>| {
            entries
                .into_iter()
                .map(|entry| rebuilds.note(store, entry, plan))
                .collect()
        };
        let ended = work.change_each(selection, WITH_LOCKS, &mut planner, sink);
        let ended = ended.and_then(|()| rebuilds.outlive(work, &mut plan));
        work.finish(ended)
    }

    fn plan(self, entry: WalkedKey, run: &Run) -> Plan {
        let (action, report) = match envelope_of(&entry) {
            Ok(envelope) => self.decide(&entry, &envelope, run),
            Err(report) => return Plan::Leave(*report),
        };
        match action {
            Some(action) => Plan::change(entry.found, action, report),
            None => Plan::Leave(report),
        }
    }

    fn decide(self, entry: &WalkedKey, envelope: &Envelope, run: &Run) -> (Option<Action>, Report) {
        let format = &entry.cache.format;
        let now = time::now();
        let old = envelope.expires_at(&format.zone);
        let is_contested = entry.named || entry.found.lock.is_some();
        let (at, outcome) = match self {
            Expire::Now => (
                stale_moment(envelope, old, now, is_contested),
                Outcome::Expired,
            ),
            _ => (
                self.moved(entry.cache, &entry.found.key, envelope, old),
                Outcome::Moved,
            ),
        };
        let Some(at) = at else {
            let reason = if self == Expire::Now {
                Reason::AlreadyStale
            } else {
                Reason::LastsLonger
            };
            return (
                None,
                entry.report(Outcome::Skipped).because(reason).expiring(old),
            );
        };
        let ttl = replace::redis_ttl(format, entry.found.ttl, at, run);
        let reason = Reason::OldExpiry {
            from_now: old.saturating_sub(now),
        };
        let action = Action::write(
            format.redis_type(),
            envelope.with_expiry(at, &format.zone),
            ttl,
        );
        (
            Some(action),
            entry.report(outcome).expiring(at).because(reason),
        )
    }

    fn moved(self, cache: &Cache, key: &[u8], envelope: &Envelope, old: i64) -> Option<i64> {
        let at = envelope.settle(cache.format.lifetime.expiry(key, time::now(), None));
        (self == Expire::Move || at > old).then_some(at)
    }
}

pub fn mark_stale(entry: WalkedKey, run: &Run) -> Plan {
    Expire::Now.plan(entry, run)
}

/// The expiry that marks an envelope stale, or `None` if it is. Never 0, which Hutool reads as null.
fn stale_moment(envelope: &Envelope, old: i64, now: i64, is_contested: bool) -> Option<i64> {
    // A whole second back, for applications whose clocks are a little behind.
    let just_now = envelope.settle(Expiry {
        at: now - SECOND,
        exact: false,
    });
    match (old > now, is_contested) {
        (true, _) => Some(just_now),
        (false, false) => None,
        // The bytes must change all the same, or a refresh that is loading the old row would win.
        (false, true) if old > 10 * YEAR => Some(old - SECOND),
        (false, true) => Some(just_now),
    }
}
