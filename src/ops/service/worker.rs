//! Sees to the keys in one cache's queue, as they fall due.
//!
//! What the batches of one second have done is one round, which is audited and logged.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::crew::Crew;
use super::round::{Round, Trigger};
use crate::backoff::Backoff;
use crate::cache::{Cache, Effect, Outcome};
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::event::reason::Reason;
use crate::ops::Work;
use crate::ops::queue::{DueKey, Queue, Setback};
use crate::time;

/// A new change waits for one such batch at most.
const MOST_KEYS: usize = 5000;
const ROUND: Duration = Duration::from_secs(1);
const LONG_BATCH: Duration = Duration::from_secs(10);
/// A key whose lock stays held is named again after so many tries, which is about 30 s.
const TRIES_BETWEEN_MENTIONS: u32 = 36;

pub struct Worker<'c, 'a> {
    crew: &'c Crew<'a>,
    cache: &'a Cache,
    queue: &'c Queue,
    /// With the count of Redis's losses when it was made. It is made anew after a failure.
    work: Option<(Work<'a>, u64)>,
    round: Round,
    /// The round has begun, and ends no sooner than this.
    round_ends: Option<Instant>,
    last_logged: Option<Instant>,
}

impl<'c, 'a> Worker<'c, 'a> {
    pub fn new(crew: &'c Crew<'a>, cache: &'a Cache, queue: &'c Queue) -> Worker<'c, 'a> {
        let trigger = match queue.feed.is_some() || queue.is_watched() {
            true => Trigger::Changes,
            false => Trigger::Retries,
        };
        Worker {
            crew,
            cache,
            queue,
            work: None,
            round: crew.begin_round(queue, 1, trigger),
            round_ends: None,
            last_logged: None,
        }
    }

    pub fn run(mut self) {
        let run = self.crew.service.run;
        // A batch takes no more than about a second under `--rate`.
        let rate = Cache::slowest(self.crew.service.served.iter().copied());
        let most = rate.map_or(MOST_KEYS, |rate| (rate as usize).clamp(1, MOST_KEYS));
        loop {
            let left = |end: Instant| end.saturating_duration_since(Instant::now());
            let patience = self.round_ends.map_or(Duration::MAX, left);
            let due = self.queue.take(most, patience, &run.cancel);
            if self.crew.has_ended() {
                return self.end_round();
            }
            let next_line = self.last_logged.map_or_else(Instant::now, |at| at + ROUND);
            self.round_ends.get_or_insert(next_line);
            if let Some(reason) = due.missed {
                run.warn_each_time(format!(
                    "changes were missed, because {reason}; their keys stay as they are until they \
                     expire, or `cachectl expire` marks them all"
                ));
                self.round.missed = Some(reason);
            }
            if due.drift > 0 {
                run.warn_each_time(
                    "a full scan corrected keys for which no change was reported; \
                     docs/following.md lists the causes",
                );
                self.round.drift += due.drift;
            }
            let began = Instant::now();
            let looked = self.look(&due.keys);
            self.round.elapsed += began.elapsed();
            if let Err(failure) = looked {
                self.round.failure = (!self.crew.has_ended()).then_some(failure);
                self.end_round();
                // Redis has failed, and would fail the next keys too.
                let _ = run.cancel.sleep(Backoff::FAILURE.pause(1));
            } else if next_line <= Instant::now() {
                self.end_round();
            }
        }
    }

    /// Settles every one of the keys, however it ends.
    fn look(&mut self, keys: &[DueKey]) -> Result<(), Failure> {
        if keys.is_empty() {
            return Ok(());
        }
        let mut unsettled: HashMap<&[u8], &DueKey> =
            keys.iter().map(|due| (&due.key[..], due)).collect();
        let mut has_refusals = false;
        let began = Instant::now();
        let mut is_told = false;
        let ended = self.connected().and_then(|(mut work, losses)| {
            let duty = self.crew.service.duty;
            duty.look(self.cache, &mut work, keys, &mut |report, setback| {
                let Some(due) = unsettled.remove(&report.key[..]) else {
                    return;
                };
                if report.reason == Some(Reason::RowVanished)
                    && !self
                        .queue
                        .takes_for_deleted(due, self.cache.policy.max_gone)
                {
                    self.queue.ask_for_pass(PassReason::RowsGone);
                }
                self.queue.settle(due, Some((&report, setback)));
                has_refusals |= report.outcome == Outcome::Refused;
                let is_written = report.effect == Effect::Written;
                if is_written {
                    let lag = due.changed_at.map(|at| time::now() - at);
                    self.round.lags.extend(lag);
                }
                // A repeat is counted only if it has something to say.
                let is_stuck = (due.tries + 1).is_multiple_of(TRIES_BETWEEN_MENTIONS);
                let has_failed = setback.is_some_and(Setback::is_failure);
                if due.is_new || is_written || has_failed || is_stuck {
                    self.round.add(&report);
                }
                self.round.is_backing_off |= has_failed;
                // Loads that time out one after another can keep a batch from ending for long.
                if report.outcome == Outcome::Failed && began.elapsed() > LONG_BATCH && !is_told {
                    is_told = true;
                    let failure = Failure::failed(report.detail().unwrap_or_default());
                    let failure = failure.in_cache(self.cache.name.as_deref());
                    self.crew.service.run.warn_each_time(failure.line());
                }
            })?;
            if has_refusals {
                // The live values that it has sampled may be mended before the next try.
                work.replacer = None;
            }
            self.work = Some((work, losses));
            Ok(())
        });
        for due in unsettled.into_values() {
            self.queue.settle(due, None);
            self.round.is_backing_off = true;
        }
        ended
    }

    /// An old primary goes on accepting writes for a while, so a loss ends the connection too.
    fn connected(&mut self) -> Result<(Work<'a>, u64), Failure> {
        let losses = self.crew.redis_losses.load(Ordering::Relaxed);
        match self.work.take() {
            Some(work) if work.1 == losses => Ok(work),
            _ => Ok((self.crew.connect()?, losses)),
        }
    }

    /// Audits the round's writes, and logs it. One in which nothing has happened goes on.
    fn end_round(&mut self) {
        let round = &mut self.round;
        self.round_ends = None;
        if round.tally.total() + round.drift > 0
            || round.failure.is_some()
            || round.missed.is_some()
        {
            if let Some(Err(failure)) = self.work.as_mut().map(|(work, _)| work.finish(Ok(())))
                && !self.crew.has_ended()
            {
                self.work = None;
                round.failure = Some(failure);
                self.queue.ask_for_pass(PassReason::NotApplied);
            }
            if round.is_backing_off {
                round.next_in = self.queue.next_keys_in();
            }
            (self.crew.service.observe)(round);
            let trigger = round.trigger.clone();
            *round = self.crew.begin_round(self.queue, round.number + 1, trigger);
            self.last_logged = Some(Instant::now());
        }
        self.queue.note_audited();
    }
}
