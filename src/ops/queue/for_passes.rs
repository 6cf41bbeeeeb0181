//! A queue as its passes use it.

use std::time::Duration;

use super::keys::Setback;
use super::passes::{PassEnd, PassTimer};
use super::shared::{Contents, Queue, UNANSWERED};
use crate::cache::{Effect, Outcome, Report};
use crate::cancel::Cancel;
use crate::error::Exit;
use crate::event::pass::PassReason;
use crate::event::reason::Reason;
use crate::key::{Fingerprint, Key, Seen};
use crate::time;

impl Queue {
    pub fn wait_for_pass(&self, cancel: &Cancel) {
        let due = |contents: &Contents| contents.passes.as_ref().map_or(i64::MAX, PassTimer::due);
        self.wait(&self.pass_due, due, cancel);
    }

    /// Gives the reason, unless the pass is a timed one.
    pub fn begin_pass(&self) -> Option<PassReason> {
        self.update(|contents, now| {
            contents.dropped_before_pass = contents.dropped_deletions;
            contents.expected_deletions = contents.dropped_deletions + contents.keys.deletions();
            let passes = contents.passes.as_mut()?;
            let reason = passes.begin(now);
            let hears_all = self.feed.is_some_and(|feed| feed.is_complete);
            if passes.emptied_at.is_some() && hears_all && contents.feed_lost_at.is_none() {
                // The change of a key that waits for its second look may not be visible yet.
                let changed = contents.changed_in_refill.insert(Seen::default());
                contents
                    .keys
                    .fingerprints()
                    .for_each(|key| _ = changed.insert(key));
            }
            if let Some(own_writes) = contents.own_writes.as_mut().filter(|_| reason.is_none()) {
                own_writes.overflows = 0;
            }
            reason
        })
    }

    /// How many of the keys that the present pass finds with no row may have been announced so.
    pub fn announced_deletions(&self) -> u64 {
        self.contents().expected_deletions
    }

    /// Whether the present pass may create this absent key from the row in its stream.
    ///
    /// That row is the newest unless a change has been announced since, or is still to be. A later
    /// one finds the key in place, or is caught as the write is released.
    pub fn may_refill(&self, key: &[u8]) -> bool {
        let changed = &self.contents().changed_in_refill;
        changed
            .as_ref()
            .is_some_and(|changed| !changed.contains(Fingerprint::of(key)))
    }

    /// See [`super::keys::KeyQueue::claim`].
    pub fn claim(&self, key: &Key) -> Result<(), Option<Setback>> {
        self.update(|contents, now| contents.keys.claim(key, now))
    }

    /// Takes a pass's word on a key that it has claimed.
    pub fn release(&self, report: &Report) {
        self.update(|contents, now| {
            let key = &report.key;
            contents.note_write(report);
            if !contents.keys.is_claimed(key) {
                return self.release_refilled(contents, report, now);
            }
            let mut setback = Setback::of(report);
            if setback.is_some() && self.is_full(contents) {
                contents.unheld += 1;
                setback = None;
            }
            contents.keys.settle(key, None, setback, now);
            if setback.is_none() && report.reason != Some(Reason::RowVanished) {
                contents.exit = contents.exit.worse(report.exit);
            }
            let was_wrong = report.effect == Effect::Written && report.outcome != Outcome::Renewed;
            let was_owed = contents
                .passes
                .as_ref()
                .is_none_or(|passes| passes.owed.is_some());
            if let Some(feed) = self.feed
                && was_wrong
                && !was_owed
                && !self.is_full(contents)
            {
                contents
                    .keys
                    .await_change(key, now, now.saturating_add(feed.grace));
            }
        });
    }

    /// A key that was created from the stream is not claimed, and is queued only if that went wrong.
    fn release_refilled(&self, contents: &mut Contents, report: &Report, now: i64) {
        let key = &report.key;
        let has_changed = |changed: &Seen| changed.contains(Fingerprint::of(key));
        if report.effect == Effect::Written {
            if contents.changed_in_refill.as_ref().is_some_and(has_changed) {
                contents.keys.announce_found(key, None, false, now);
            }
        } else if matches!(report.outcome, Outcome::Superseded | Outcome::Failed) {
            if self.is_full(contents) {
                contents.unheld += 1;
            } else if contents.keys.claim(key, now).is_ok() {
                contents.keys.settle(key, None, Setback::of(report), now);
            }
        }
    }

    /// Gives the time until the next pass, and whether that is to try this one again.
    pub fn end_pass(&self, mut end: PassEnd, has_bad_rows: bool) -> (Duration, bool) {
        self.update(|contents, now| {
            for key in contents.keys.claimed() {
                contents.keys.settle(&key, None, Some(UNANSWERED), now);
            }
            contents.changed_in_refill = None;
            let unheld = std::mem::take(&mut contents.unheld);
            if let PassEnd::Through { left, .. } = &mut end {
                contents.last_pass_at = time::now();
                *left += unheld;
                if *left == 0 {
                    contents.dropped_deletions -= contents.dropped_before_pass;
                    if let Some(own_writes) = &mut contents.own_writes {
                        own_writes.removals = 0;
                    }
                }
            }
            if has_bad_rows {
                contents.exit = contents.exit.worse(Exit::No);
            }
            let Some(passes) = &mut contents.passes else {
                return (Duration::ZERO, false);
            };
            passes.end(end, contents.feed_lost_at.is_some(), now);
            (self.until(passes.due()), passes.failures > 0)
        })
    }
}
