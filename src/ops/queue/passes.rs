//! When one cache's next pass is due, and whether it is owed one.
//!
//! It is pure. Times are milliseconds since the service started.

use crate::backoff::Backoff;
use crate::event::pass::PassReason;

/// The least rest between the passes that stand in for a feed.
const STAND_IN_REST: i64 = 5000;

/// One or more requests for a pass.
struct Wish {
    reason: PassReason,
    first_due: i64,
    /// A pass that starts before this leaves another to be made.
    last_due: i64,
}

/// How a pass has ended.
#[derive(Clone, Copy)]
pub enum PassEnd {
    Failed,
    Through {
        keys: u64,
        /// Wrong keys that are not in the queue, since a guard kept them so or it had no room.
        left: u64,
        /// Some of those are missing keys.
        is_short: bool,
    },
}

#[derive(Default)]
pub struct PassTimer {
    every: i64,
    timed: i64,
    wish: Option<Wish>,
    /// The pass that is under way: when it began, and why.
    running: Option<(i64, Option<PassReason>)>,
    /// Changes get no pass before this, so that passes take at most half of the time.
    rested: i64,
    /// Passes in a row that have not made every key right.
    pub failures: u32,
    /// The last pass went through all its keys.
    pub got_through: bool,
    /// The cache's keys, as the last pass counted them.
    pub keys: u64,
    /// How many keys only a pass can make right, and since when.
    pub owed: Option<(u64, i64)>,
    /// When Redis was last found to have lost data, until a pass has filled it.
    pub emptied_at: Option<i64>,
    pub last_wish_at: i64,
}

impl PassTimer {
    pub fn new(every: i64) -> PassTimer {
        PassTimer {
            every,
            owed: Some((1, 0)),
            emptied_at: Some(0),
            ..PassTimer::default()
        }
    }

    /// A pass gets no second look, so after a change it waits `recheck` for that to be visible.
    pub fn ask(&mut self, reason: PassReason, recheck: i64, now: i64) {
        self.suspect_all(now);
        self.last_wish_at = now;
        if reason.is_a_loss_of_data() {
            self.emptied_at = Some(now);
        }
        let delay = if reason.is_a_change() { recheck } else { 0 };
        self.wish_for(reason, now.saturating_add(delay));
    }

    fn suspect_all(&mut self, now: i64) {
        let since = self.owed.map_or(now, |(_, since)| since);
        self.owed = Some((self.keys.max(1), since));
    }

    fn wish_for(&mut self, reason: PassReason, due: i64) {
        let wish = self.wish.get_or_insert_with(|| Wish {
            reason: reason.clone(),
            first_due: due,
            last_due: due,
        });
        wish.last_due = wish.last_due.max(due);
        if !reason.is_a_change() {
            wish.reason = reason;
            wish.first_due = wish.first_due.min(due);
        }
    }

    pub fn due(&self) -> i64 {
        let wished = self.wish.as_ref().map_or(i64::MAX, |wish| {
            let rested = if wish.reason.is_a_change() {
                self.rested
            } else {
                0
            };
            wish.first_due.max(rested)
        });
        wished.min(self.timed)
    }

    pub fn is_wished(&self) -> bool {
        self.wish.is_some()
    }

    /// Whether a pass is under way, or has been asked for and not tried.
    pub fn is_busy(&self) -> bool {
        self.running.is_some() || self.failures == 0 && self.owed.is_some()
    }

    /// Gives the reason, unless the pass is a timed one.
    pub fn begin(&mut self, now: i64) -> Option<PassReason> {
        let granted = self.wish.take_if(|wish| wish.first_due <= now);
        if let Some(wish) = granted.as_ref().filter(|wish| wish.last_due > now) {
            self.wish_for(wish.reason.clone(), wish.last_due);
        }
        let reason = granted.map(|wish| wish.reason);
        self.running = Some((now, reason.clone()));
        reason
    }

    /// `is_unfollowed` says that the cache's changes cannot be read.
    pub fn end(&mut self, end: PassEnd, is_unfollowed: bool, now: i64) {
        let Some((began, reason)) = self.running.take() else {
            return;
        };
        self.got_through = matches!(end, PassEnd::Through { .. });
        let PassEnd::Through {
            keys,
            left,
            is_short,
        } = end
        else {
            self.suspect_all(began);
            return self.try_again(reason, 0, now);
        };
        self.keys = keys;
        self.emptied_at.take_if(|at| *at <= began);
        if is_short {
            self.emptied_at.get_or_insert(began);
        }
        let took = now - began;
        if left > 0 {
            self.owed = Some((left, self.owed.map_or(began, |(_, since)| since)));
            self.try_again(None, took, now);
        } else {
            self.owed = None;
            self.failures = 0;
            self.timed = began.saturating_add(self.every);
            self.rested = now + took;
        }
        if is_unfollowed {
            self.wish_for(PassReason::Unfollowed, now + took.max(STAND_IN_REST));
        }
        if self.wish.is_some() {
            self.suspect_all(began);
        }
    }

    fn try_again(&mut self, reason: Option<PassReason>, least_rest: i64, now: i64) {
        self.failures = self.failures.saturating_add(1);
        self.timed = now + Backoff::FAILURE.millis(self.failures).max(least_rest);
        self.rested = self.timed;
        if let Some(reason) = reason {
            self.wish_for(reason, self.timed);
        }
    }
}
