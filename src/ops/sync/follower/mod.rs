//! Sees to the keys that a feed names, as they come.
//!
//! The `schedule` says when each is looked at, and `apply` does that in batches. What the batches of
//! one second have done is one round, which is audited and logged.

mod apply;
mod drift;
mod schedule;

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

pub use apply::Applier;

use crate::cache::{Cache, Effect, OnChange};
use crate::error::{Exit, Failure};
use crate::event::feed::PassReason;
use crate::event::sync::SyncEvent;
use crate::key::{Fingerprint, Key};
use crate::ops::Work;
use crate::ops::round::{Round, Trigger};
use crate::ops::service::Service;
use crate::source::Feed;
use crate::time::{self, duration};
use apply::Answer;
use drift::Drift;
use schedule::{Look, Schedule};

/// Second looks that fall due within the shorter wait share a batch.
const SHORTEST_WAIT: i64 = 10;
const LONGEST_WAIT: i64 = 100;
/// A new change waits for one such batch at most.
const MOST_LOOKS: usize = 5000;
const ROUND: Duration = Duration::from_secs(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);
/// Once the input has ended, Redis is tried for about this many seconds.
const MOST_FAILURES: u32 = 30;
/// A feed that is well announces a change within this time.
const GRACE: Duration = Duration::from_secs(3);

/// A feed, and how it is followed.
pub struct Following<'a> {
    pub feed: Feed,
    /// By the feed's numbers.
    pub caches: Vec<&'a Cache>,
    pub recheck: Duration,
    /// How late the feed is by design, as one that polls is.
    pub delay: Duration,
}

/// What the service's other threads tell the follower.
pub enum Notice {
    /// A timed pass has mended this key of a cache.
    Mended(usize, Fingerprint),
    /// A pass has found the key locked, or was beaten to it.
    Undone(usize, Key),
    /// With what its other keys add up to.
    PassEnded(Exit),
    Redis(PassReason),
}

pub struct Follower<'s, 'a> {
    service: &'s Service<'a>,
    following: &'s Following<'a>,
    applier: Applier<'s, 'a>,
    notices: Receiver<Notice>,
    schedule: Schedule,
    drift: Drift,
    /// It is made anew after a failure.
    work: Option<Work<'a>>,
    failures: u32,
    round: Round,
    last_logged: Option<Instant>,
    started: Instant,
    exit: Exit,
    pass_exit: Exit,
}

impl<'s, 'a> Follower<'s, 'a> {
    pub fn new(
        service: &'s Service<'a>,
        following: &'s Following<'a>,
        applier: Applier<'s, 'a>,
        notices: Receiver<Notice>,
    ) -> Follower<'s, 'a> {
        Follower {
            service,
            following,
            applier,
            notices,
            schedule: Schedule::new(duration::millis(following.recheck)),
            drift: Drift::new(duration::millis(GRACE.saturating_add(following.delay))),
            work: None,
            failures: 0,
            round: service.begin_round(1, Trigger::Changes),
            last_logged: None,
            started: Instant::now(),
            exit: Exit::Done,
            pass_exit: Exit::Done,
        }
    }

    /// Until the service is stopped, or the input has ended and all of it is seen to.
    pub fn run(mut self) -> Result<Exit, Failure> {
        while !self.service.has_ended() {
            // Asked first, since a pass's notices are all sent by the time that it rests.
            let passes_rest = self.service.is_resting();
            self.take_notices();
            let has_ended = self.following.feed.status().has_ended;
            let needs_no_pass = passes_rest && self.service.is_resting();
            if has_ended && needs_no_pass && self.schedule.is_done() {
                return self.conclude();
            }
            self.take_news(has_ended)?;
            if let Err(failure) = self.look_at_due_keys() {
                if has_ended && self.failures >= MOST_FAILURES {
                    return Err(failure);
                }
                self.back_off(failure);
            }
            if self.last_logged.is_none_or(|at| at.elapsed() >= ROUND) {
                self.end_round();
            }
            self.show_status();
        }
        self.end_round();
        Ok(Exit::Done)
    }

    fn now(&self) -> i64 {
        duration::millis(self.started.elapsed())
    }

    fn take_notices(&mut self) {
        let now = self.now();
        while let Ok(notice) = self.notices.try_recv() {
            match notice {
                Notice::Mended(cache, key) if self.schedule.knows((cache, key)) => {}
                Notice::Mended(cache, key) => self.drift.suspect((cache, key), now),
                Notice::Undone(_, _) if self.schedule.room() == 0 => {}
                Notice::Undone(cache, key) => self.schedule.add(cache, key, None, now),
                Notice::PassEnded(exit) => self.pass_exit = exit,
                Notice::Redis(reason) => {
                    // An old primary goes on accepting writes for a while.
                    self.work = None;
                    self.missed_in_all(&reason);
                }
            }
        }
    }

    fn take_news(&mut self, has_ended: bool) -> Result<(), Failure> {
        let wait = match self.schedule.next_due().map(|due| due - self.now()) {
            Some(..=0) => 0,
            Some(left) => left.clamp(SHORTEST_WAIT, LONGEST_WAIT),
            None => LONGEST_WAIT,
        };
        let wait = Duration::from_millis(wait.unsigned_abs());
        let room = self.schedule.room().min(MOST_LOOKS);
        if has_ended || room == 0 {
            self.service.sleep(wait);
        }
        for news in self.following.feed.next(wait, room)? {
            if let Some(reason) = &news.pass {
                self.missed(news.cache, reason);
            }
            let now = self.now();
            for change in news.changes {
                if self.drift.has_suspects() {
                    self.drift
                        .announced((news.cache, Fingerprint::of(&change.key)));
                }
                self.schedule
                    .add(news.cache, change.key, Some(change.at), now);
            }
        }
        Ok(())
    }

    fn missed_in_all(&mut self, reason: &PassReason) {
        for cache in 0..self.following.caches.len() {
            self.missed(cache, reason);
        }
    }

    /// Something has happened to a cache that is not known by its keys.
    fn missed(&mut self, cache: usize, reason: &PassReason) {
        if self.following.caches[cache].policy.on_change != OnChange::Reload {
            // An empty cache holds nothing old.
            if *reason != PassReason::RedisFlushed {
                self.service.run.emit(SyncEvent::Missed(reason.clone()));
                self.round.missed = Some(reason.clone());
                self.exit = self.exit.worse(Exit::No);
            }
            return;
        }
        if *reason == PassReason::Backlog {
            self.schedule.clear(cache);
        }
        // A pass gets no second look, so it waits until the change is sure to be visible.
        let delay = if reason.is_a_change() {
            self.following.recheck
        } else {
            Duration::ZERO
        };
        self.service.ask_for_round(reason.clone(), delay);
        self.drift.excuse_all();
    }

    fn look_at_due_keys(&mut self) -> Result<(), Failure> {
        let now = self.now();
        if self.schedule.next_due().is_none_or(|due| due > now) {
            return Ok(());
        }
        let mut work = match self.work.take() {
            Some(work) => work,
            None => self.service.connect()?,
        };
        let looks = self.schedule.take_due(now, self.most_looks());
        let mut answers: Vec<Option<Answer>> = looks.iter().map(|_| None).collect();
        let began = Instant::now();
        let ended = self
            .applier
            .apply(&mut work, &looks, &mut |position, answer| {
                if answer.report.effect == Effect::Written {
                    let changed_at = looks[position].changed_at;
                    self.round
                        .lags
                        .extend(changed_at.map(|at| time::now() - at));
                }
                answers[position] = Some(answer);
            });
        self.round.elapsed += began.elapsed();
        for (look, answer) in looks.iter().zip(answers) {
            self.settle(look, answer);
        }
        ended?;
        self.work = Some(work);
        self.failures = 0;
        Ok(())
    }

    /// A batch takes no more than about a second under `--rate`.
    fn most_looks(&self) -> usize {
        let rate = Cache::slowest(self.following.caches.iter().copied());
        rate.map_or(MOST_LOOKS, |rate| (rate as usize).clamp(1, MOST_LOOKS))
    }

    /// A repeat is counted only if it has something new to say.
    fn settle(&mut self, look: &Look, answer: Option<Answer>) {
        let now = self.now();
        let mut is_news = !look.is_repeat;
        let mut exit = Exit::Done;
        if let Some(answer) = answer.as_ref().filter(|answer| !answer.needs_retry) {
            self.schedule.succeeded(look, now);
            is_news |= answer.report.effect == Effect::Written;
            exit = answer.report.exit;
        } else if self.service.has_ended() {
            // Being interrupted is no failure of the key's.
            return;
        } else if !self.schedule.failed(look, now) {
            is_news = true;
            exit = answer
                .as_ref()
                .map_or(Exit::Failed, |answer| answer.report.exit);
            if look.changed_at.is_some() {
                self.missed(look.cache, &PassReason::NotApplied);
            }
        }
        self.exit = self.exit.worse(exit_after_writes(exit));
        if is_news && let Some(answer) = answer {
            self.round.tally.add(&answer.report);
        }
    }

    fn back_off(&mut self, failure: Failure) {
        if self.service.has_ended() {
            return;
        }
        self.failures += 1;
        self.round.failure = Some(failure);
        self.end_round();
        self.service.sleep(PAUSE_AFTER_FAILURE);
    }

    /// Audits the round's writes, and logs it. One in which nothing has happened goes on.
    fn end_round(&mut self) {
        let round = &self.round;
        if round.tally.total() == 0 && round.failure.is_none() && round.missed.is_none() {
            return;
        }
        if let Some(Err(failure)) = self.work.as_mut().map(|work| work.finish(Ok(())))
            && !self.service.has_ended()
        {
            self.work = None;
            self.round.failure = Some(failure);
            self.missed_in_all(&PassReason::NotApplied);
        }
        self.service.observer.round(&self.round);
        self.round = self
            .service
            .begin_round(self.round.number + 1, Trigger::Changes);
        self.last_logged = Some(Instant::now());
    }

    fn show_status(&mut self) {
        let mut status = self.following.feed.status();
        let has_heard_all = status.backlog == 0 && status.lost_connections == 0;
        if has_heard_all && self.drift.has_suspects() {
            let keys = self.drift.settle(self.now());
            if keys > 0 {
                self.service.observer.drift(keys);
                self.service.run.emit(SyncEvent::Drift);
            }
        }
        status.backlog += self.schedule.backlog();
        self.service.observer.feed(status);
    }

    fn conclude(mut self) -> Result<Exit, Failure> {
        self.end_round();
        let mut exit = self.exit.worse(exit_after_writes(self.pass_exit));
        let lines = self.following.feed.status().unreadable_lines;
        if lines > 0 {
            self.service.run.emit(SyncEvent::UnreadableLines(lines));
            exit = exit.worse(Exit::No);
        }
        if exit == Exit::Failed {
            let failure =
                Failure::failed("the changes have ended, and some keys could not be seen to");
            return Err(failure.fix("mend what the log names, and run sync"));
        }
        Ok(exit)
    }
}

/// Exit 2 would promise that nothing was written.
fn exit_after_writes(exit: Exit) -> Exit {
    if exit == Exit::Usage { Exit::No } else { exit }
}
