//! One cache's queue, as its feed, its worker and its passes share it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::clues::ClueQueue;
use super::keys::{DueKey, KeyQueue, Setback};
use super::own_writes::OwnWrites;
use super::passes::PassTimer;
use crate::cache::{Effect, Outcome, Report};
use crate::cancel::Cancel;
use crate::error::Exit;
use crate::event::pass::PassReason;
use crate::event::reason::Reason;
use crate::key::{Fingerprint, Seen};
use crate::source::News;
use crate::time::duration;

/// For all queues together: about 300,000 short keys. For more, a pass is no slower.
const MOST_BYTES: usize = 48 << 20;
/// What a queue may hold however long the others are.
const OWN_BYTES: usize = 1 << 20;
/// Repeats that fall due within this many milliseconds share a batch.
const SHORTEST_WAIT: i64 = 10;
/// A worker that has been at one batch for this long is held up.
const STALLED: i64 = 5000;

pub(super) const UNANSWERED: Setback = Setback {
    outcome: Outcome::Failed,
    exit: Exit::Failed,
};

/// How a cache's changes arrive. Times are in milliseconds.
#[derive(Clone, Copy)]
pub struct FeedTimes {
    /// The wait for a second look.
    pub recheck: i64,
    /// A feed that is well announces a change within this time.
    pub grace: i64,
    /// It tells this copy of every change, deletions too, as only a log does.
    pub is_complete: bool,
}

#[derive(Default)]
pub(super) struct Contents {
    pub keys: KeyQueue,
    pub clues: ClueQueue,
    /// Only under `--watch`.
    pub own_writes: Option<OwnWrites>,
    /// While a pass may create keys straight from its stream, those whose rows may be newer.
    pub changed_in_refill: Option<Seen>,
    /// `None` for a cache that has nothing to compare.
    pub passes: Option<PassTimer>,
    /// Why changes were lost to such a cache, until that is logged.
    pub missed: Option<PassReason>,
    pub feed_lost_at: Option<i64>,
    pub redis_lost_at: Option<i64>,
    /// The time of the transaction that overflowed it, whose other keys are not worth holding.
    overflowed_at: Option<i64>,
    /// Announced deletions whose keys were dropped, and are left to a pass.
    pub dropped_deletions: u64,
    /// The same when the present pass began, and all the deletions that it may meet.
    pub dropped_before_pass: u64,
    pub expected_deletions: u64,
    /// Keys that the present pass left wrong, and that had no room here.
    pub unheld: u64,
    /// When the worker took its batch, until it has settled it.
    taken_at: Option<i64>,
    last_batch_had_setbacks: bool,
    /// The worker has writes that it has not yet audited.
    pub is_unaudited: bool,
    pub last_pass_at: i64,
    /// What the keys that have left add up to.
    pub exit: Exit,
}

pub struct Queue {
    pub cache: Option<String>,
    pub has_passes: bool,
    pub feed: Option<FeedTimes>,
    contents: Mutex<Contents>,
    keys_due: Condvar,
    pub(super) pass_due: Condvar,
    pub(super) clues_due: Condvar,
    /// The bytes in every cache's queue.
    all_bytes: Arc<AtomicUsize>,
    started: Instant,
}

impl Setback {
    /// `None` if the key is right, or only a pass may see to it.
    pub fn of(report: &Report) -> Option<Setback> {
        use Outcome::*;
        let is_wrong = matches!(report.outcome, Locked | Superseded | Failed | Refused);
        (is_wrong && !is_held_by_guard(report)).then_some(Setback {
            outcome: report.outcome,
            exit: report.exit,
        })
    }
}

/// Whether a guard that judges a whole pass has kept the key wrong.
pub fn is_held_by_guard(report: &Report) -> bool {
    matches!(report.reason, Some(Reason::NoRoom | Reason::TooManyGone))
}

impl Queue {
    /// `every` is the time between passes, if the cache has any.
    pub(super) fn new(
        cache: Option<String>,
        every: Option<Duration>,
        feed: Option<FeedTimes>,
        all_bytes: Arc<AtomicUsize>,
    ) -> Queue {
        Queue {
            cache,
            has_passes: every.is_some(),
            feed,
            contents: Mutex::new(Contents {
                keys: KeyQueue::new(feed.map_or(0, |feed| feed.recheck)),
                clues: ClueQueue::new(feed.map_or(0, |feed| feed.recheck)),
                passes: every.map(|every| PassTimer::new(duration::millis(every))),
                ..Contents::default()
            }),
            keys_due: Condvar::new(),
            pass_due: Condvar::new(),
            clues_due: Condvar::new(),
            all_bytes,
            started: Instant::now(),
        }
    }

    pub(super) fn now(&self) -> i64 {
        duration::millis(self.started.elapsed())
    }

    pub(super) fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Keeps the count of bytes, and wakes whoever now has work sooner.
    pub(super) fn update<T>(&self, change: impl FnOnce(&mut Contents, i64) -> T) -> T {
        let contents = &mut *self.contents();
        let dues = self.dues(contents);
        let bytes = contents.bytes();
        let result = change(contents, self.now());
        let growth = contents.bytes().wrapping_sub(bytes);
        self.all_bytes.fetch_add(growth, Ordering::Relaxed);
        for ((before, _), (after, alarm)) in dues.into_iter().zip(self.dues(contents)) {
            if after < before {
                alarm.notify_all();
            }
        }
        result
    }

    /// When each kind of work is next due, and who waits for it. Changes count apart, because a
    /// thread may be asleep past the time of a repeat, and a change must still wake it.
    pub(super) fn dues(&self, contents: &Contents) -> [(i64, &Condvar); 5] {
        let pass = contents.passes.as_ref().map_or(i64::MAX, PassTimer::due);
        [
            (contents.worker_due(), &self.keys_due),
            (contents.keys.next_change_due(), &self.keys_due),
            (contents.clues.next_due(), &self.clues_due),
            (contents.clues.tickets.next_change_due(), &self.clues_due),
            (pass, &self.pass_due),
        ]
    }

    pub(super) fn is_full(&self, contents: &Contents) -> bool {
        contents.bytes() > OWN_BYTES && self.all_bytes.load(Ordering::Relaxed) > MOST_BYTES
    }

    /// Whether a reader that can wait should. It does not wait for a cache that is held up.
    pub(super) fn is_long(&self) -> bool {
        self.is_long_by(Contents::bytes)
    }

    pub(super) fn is_long_by(&self, bytes: fn(&Contents) -> usize) -> bool {
        if self.all_bytes.load(Ordering::Relaxed) < MOST_BYTES / 2 {
            return false;
        }
        let contents = self.contents();
        let is_stalled = contents
            .taken_at
            .is_some_and(|at| self.now() - at > STALLED);
        let is_held_up = self.has_passes && (is_stalled || contents.last_batch_had_setbacks);
        bytes(&contents) > OWN_BYTES / 2 && !is_held_up
    }

    /// Never waits, because a server does not wait long for a reader of its log.
    pub(super) fn hear(&self, news: News) {
        self.update(|contents, now| match news {
            News::Changed {
                keys,
                at,
                are_deleted,
            } => {
                if self.admits(contents, at, if are_deleted { keys.len() } else { 0 }, now) {
                    for key in keys {
                        contents.note_change(&key);
                        contents.keys.announce(&key, at, are_deleted, now);
                    }
                }
            }
            News::Clues {
                search,
                clues,
                at,
                are_deleted,
            } => {
                if self.admits(contents, at, 0, now) {
                    contents
                        .clues
                        .announce(search, &clues, at, are_deleted, now);
                }
            }
            News::Missed(reason) => self.miss(contents, reason, now),
            News::Lost => {
                contents.feed_lost_at = Some(now);
                if self.has_passes {
                    self.miss(contents, PassReason::Unfollowed, now);
                }
            }
            News::Restored(reason) => {
                contents.feed_lost_at = None;
                self.miss(contents, reason, now);
            }
        });
    }

    /// Whether there is room for a change. If not, it is left to a pass, with all that waits.
    pub(super) fn admits(
        &self,
        contents: &mut Contents,
        at: i64,
        deletions: usize,
        now: i64,
    ) -> bool {
        contents.expected_deletions += deletions as u64;
        if contents.overflowed_at != Some(at) && !self.is_full(contents) {
            return true;
        }
        contents.dropped_deletions += deletions as u64;
        if self.has_passes && contents.overflowed_at != Some(at) {
            contents.overflowed_at = Some(at);
            contents.dropped_deletions += contents.keys.clear() + contents.clues.tickets.clear();
        }
        self.miss(contents, PassReason::Backlog, now);
        false
    }

    /// Something has happened to the cache that is not known by its keys.
    pub fn ask_for_pass(&self, reason: PassReason) {
        self.hear(News::Missed(reason));
    }

    /// While Redis does not answer, every key is in doubt.
    pub fn note_redis(&self, answers: bool) {
        let lost_at = &mut self.contents().redis_lost_at;
        *lost_at = (!answers).then(|| lost_at.unwrap_or_else(|| self.now()));
    }

    pub(super) fn miss(&self, contents: &mut Contents, reason: PassReason, now: i64) {
        if !reason.is_a_loss_of_data() {
            contents.changed_in_refill = None;
        }
        match &mut contents.passes {
            Some(passes) => passes.ask(reason, self.feed.map_or(0, |feed| feed.recheck), now),
            // An empty cache holds nothing old.
            None if reason == PassReason::RedisFlushed => {}
            None => {
                contents.missed = Some(reason);
                contents.exit = contents.exit.worse(Exit::No);
            }
        }
    }

    pub(super) fn wait(&self, alarm: &Condvar, due: impl Fn(&Contents) -> i64, cancel: &Cancel) {
        let mut contents = self.contents();
        while cancel.check().is_ok()
            && let left @ 1.. = due(&contents).saturating_sub(self.now())
        {
            let left = Duration::from_millis(left.max(SHORTEST_WAIT).unsigned_abs());
            let waited = alarm.wait_timeout(contents, left);
            contents = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// Makes those who wait look at their `cancel`.
    pub fn wake(&self) {
        let _contents = self.contents();
        self.keys_due.notify_all();
        self.pass_due.notify_all();
        self.clues_due.notify_all();
    }
}

impl Contents {
    fn bytes(&self) -> usize {
        self.keys.bytes() + self.clues.tickets.bytes()
    }

    /// See [`KeyQueue::waiting`]. A clue counts as one key.
    pub fn waiting(&self) -> impl Iterator<Item = (i64, Option<Setback>)> {
        self.keys.waiting().chain(self.clues.tickets.waiting())
    }

    pub fn note_change(&mut self, key: &[u8]) {
        if let Some(changed) = &mut self.changed_in_refill {
            changed.insert(Fingerprint::of(key));
        }
    }

    /// So that `--watch` does not take it for someone else's.
    pub fn note_write(&mut self, report: &Report) {
        if let Some(own_writes) = &mut self.own_writes
            && report.effect == Effect::Written
        {
            own_writes.unheard.push(Fingerprint::of(&report.key));
        }
    }

    fn worker_due(&self) -> i64 {
        match self.missed {
            Some(_) => 0,
            None => self.keys.next_due().unwrap_or(i64::MAX),
        }
    }
}

/// What a cache's worker is given to do.
pub struct DueWork {
    pub keys: Vec<DueKey>,
    pub missed: Option<PassReason>,
    /// How many of the keys a pass had to mend, with no change to explain it.
    pub drift: u64,
}

/// The worker's side.
impl Queue {
    /// Takes up to `most` keys, waiting up to `patience` for some to be due.
    pub fn take(&self, most: usize, patience: Duration, cancel: &Cancel) -> DueWork {
        let deadline = self.now().saturating_add(duration::millis(patience));
        let due = |contents: &Contents| contents.worker_due().min(deadline);
        self.wait(&self.keys_due, due, cancel);
        self.update(|contents, now| {
            let keys = contents.keys.take_due(now, most);
            let missed = contents.missed.take();
            if !keys.is_empty() || missed.is_some() {
                contents.is_unaudited = true;
                contents.last_batch_had_setbacks = false;
            }
            contents.taken_at = (!keys.is_empty()).then_some(now);
            let excused = contents.passes.as_ref().map(|passes| passes.last_wish_at);
            let drift = keys.iter().filter(|key| key.mended_at > excused).count() as u64;
            DueWork {
                keys,
                missed,
                drift,
            }
        })
    }

    /// With no `report`, the work failed before it reached the key.
    pub fn settle(&self, due: &DueKey, report: Option<(&Report, Option<Setback>)>) {
        self.update(|contents, now| {
            let mut setback = report.map_or(Some(UNANSWERED), |(_, setback)| setback);
            if due.is_watched {
                // It may be no key of this cache. If it has a row, the next pass finds it.
                setback.take_if(|setback| setback.outcome == Outcome::Refused);
            } else if let Some((report, None)) = report {
                contents.exit = contents.exit.worse(report.exit);
            }
            contents.last_batch_had_setbacks |= setback.is_some();
            contents.keys.settle(&due.key, due.changed_at, setback, now);
            let Some((report, _)) = report else {
                return;
            };
            contents.note_write(report);
            if let Some(own_writes) = &mut contents.own_writes
                && due.is_watched
                && let Some(again_at) = own_writes.note_mend(report, now)
            {
                contents.keys.suspect(&due.key, again_at);
            }
        });
    }

    pub fn note_audited(&self) {
        self.contents().is_unaudited = false;
    }

    /// How long it is until the worker's next keys are due.
    pub fn next_keys_in(&self) -> Duration {
        let due = self.contents().keys.next_due().unwrap_or(0);
        self.until(due)
    }

    pub(super) fn until(&self, due: i64) -> Duration {
        Duration::from_millis((due - self.now()).max(0).unsigned_abs())
    }
}
