//! The loop of `refresh --every` and `sync --every`: a round, a log line, a pause, until stopped.
//!
//! A wrong setting ends it at the start. Later faults belong to their round, and are ridden out.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::Work;
use super::refresh::{Setbacks, back_off};
use super::requests::Requests;
use super::round::{Observer, Round, Trigger};
use super::sources::Loadable;
use crate::cache::{Cache, Caches, Outcome};
use crate::cancel::POLL;
use crate::error::{Exit, Failure};
use crate::event::cache::CacheEvent;
use crate::event::feed::PassReason;
use crate::event::problem::Problem;
use crate::run::Run;
use crate::store::{Pace, Server, Store};
use crate::time;
use crate::value::envelope::Term;
use crate::write::{Intent, Mode};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const PROBE_EVERY: Duration = Duration::from_secs(1);

/// What a service does in each round.
pub type Duty<'d, 'a> =
    dyn FnMut(&mut Work<'a>, &mut Setbacks, &mut Round) -> Result<(), Failure> + 'd;

pub struct Service<'a> {
    pub sources: &'a [Loadable<'a>],
    pub observer: &'a dyn Observer,
    pub run: &'a Run,
    server: Server,
    caches: &'a Caches,
    intent: Intent,
    mode: Mode,
    /// Shared by all its connections.
    pub pace: Pace,
    requests: Mutex<Requests>,
    has_ended: AtomicBool,
}

impl<'a> Service<'a> {
    /// Tries both ends once.
    pub fn start(
        server: Server,
        caches: &'a Caches,
        sources: &'a [Loadable<'a>],
        intent: Intent,
        observer: &'a dyn Observer,
        run: &'a Run,
    ) -> Result<Service<'a>, Failure> {
        if is_past_expire_at(sources) {
            return Err(Problem::ExpireAtHasPassed.into());
        }
        sources.iter().try_for_each(|source| source.rehearse(run))?;
        let mut store = Store::connect(server.clone(), &run.cancel)?;
        if !intent.preview {
            sources
                .iter()
                .try_for_each(|source| try_a_lock(&mut store, source.cache))?;
        }
        Ok(Service {
            mode: intent.open(&store, run)?,
            pace: Pace::new(Cache::slowest(sources.iter().map(|source| source.cache))),
            requests: Mutex::default(),
            has_ended: AtomicBool::new(false),
            sources,
            observer,
            run,
            server,
            caches,
            intent,
        })
    }

    /// A new connection, which follows whatever happened to the servers since the last.
    pub fn store(&self) -> Result<Store, Failure> {
        Store::connect(self.server.clone(), &self.run.cancel)
    }

    /// The same, for writing.
    pub fn connect(&self) -> Result<Work<'a>, Failure> {
        let store = self.store()?;
        self.intent.announce(&store, self.run)?;
        let mut work = Work::new(store, self.caches, self.mode.clone(), None, self.run);
        work.pace = self.pace.clone();
        Ok(work)
    }

    /// Cuts the pause short, for a round that starts no sooner than `delay` from now.
    pub fn ask_for_round(&self, reason: PassReason, delay: Duration) {
        self.requests().add(reason, Instant::now() + delay);
    }

    pub fn is_round_wanted(&self) -> bool {
        self.requests().is_any_waiting()
    }

    /// Whether the first round is over, and no other is under way or asked for.
    pub fn is_resting(&self) -> bool {
        self.requests().is_resting()
    }

    fn requests(&self) -> MutexGuard<'_, Requests> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the threads that work beside the rounds are to stop.
    pub fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Relaxed) || self.run.cancel.check().is_err()
    }

    /// Makes the service stop, once the round that is under way is done.
    pub fn end(&self) {
        self.has_ended.store(true, Ordering::Relaxed);
    }

    /// Waits, but not beyond the service's end.
    pub fn sleep(&self, length: Duration) {
        self.sleep_unless(length, || false);
    }

    fn sleep_unless(&self, length: Duration, is_woken: impl Fn() -> bool) {
        let started = Instant::now();
        while started.elapsed() < length && !self.has_ended() && !is_woken() {
            thread::sleep(POLL.min(length.saturating_sub(started.elapsed())));
        }
    }

    /// Being stopped by a signal is its usual end, and no failure.
    pub fn repeat(&self, every: Duration, duty: &mut Duty<'_, 'a>) -> Result<(), Failure> {
        thread::scope(|scope| {
            let _ending = Ending(self);
            self.run.emit(CacheEvent::RunsUntilStopped);
            if self.observer.watches_health() {
                scope.spawn(|| self.probe_until_ended());
            }
            self.rounds(every, duty)
        })
    }

    /// In place of [`Self::repeat`], where there is nothing to make a round of.
    pub fn stand_by(&self) {
        self.requests().end_round();
        self.observer.ready();
        if self.observer.watches_health() {
            self.probe_until_ended();
        }
    }

    fn rounds(&self, every: Duration, duty: &mut Duty<'_, 'a>) -> Result<(), Failure> {
        let mut setbacks = Setbacks::new(every);
        let mut failures = 0;
        for number in 1.. {
            let asked = self.requests().begin_round(Instant::now());
            if asked.is_some() {
                // What held a key back may be what has just changed.
                setbacks = Setbacks::new(every);
            }
            let mut round = self.begin_round(number, Trigger::Pass(asked));
            setbacks.begin_round();
            match self.round(duty, &mut setbacks, &mut round) {
                Err(failure) if failure.exit == Exit::Usage && number == 1 => {
                    self.intent.withdraw(&failure);
                    return round.tally.exit(Err(failure)).map(drop);
                }
                ended => round.end(ended),
            }
            let failed = round.tally.count(Outcome::Failed);
            round.is_backing_off = round.failure.is_some() && !round.is_partial
                || failed > 0 && failed == round.tally.total();
            failures = if round.is_backing_off {
                failures + 1
            } else {
                0
            };
            round.next_in = if !round.is_backing_off {
                every.saturating_sub(round.elapsed)
            } else if round.failure.is_some() {
                // It did not get through, so it is tried again soon however rare rounds are.
                back_off(every.min(FIRST_RETRY), failures)
            } else {
                back_off(every, failures)
            };
            self.observer.round(&round);

            self.requests().end_round();

            // Rounds that are asked for take at most half of the time.
            let rested = Instant::now() + round.elapsed;
            let is_wanted =
                || Instant::now() >= rested && self.requests().is_any_due(Instant::now());
            self.sleep_unless(round.next_in, is_wanted);
            if self.has_ended() {
                break;
            }
            if is_past_expire_at(self.sources) {
                self.run.emit(CacheEvent::PastExpireAt);
                break;
            }
        }
        Ok(())
    }

    pub fn begin_round(&self, number: u64, trigger: Trigger) -> Round {
        Round::begin(number, trigger, self.mode.is_preview())
    }

    fn round(
        &self,
        duty: &mut Duty<'_, 'a>,
        setbacks: &mut Setbacks,
        round: &mut Round,
    ) -> Result<(), Failure> {
        let mut work = self.connect()?;
        // One source that fails is its own cache's trouble. If all do, no lock is worth taking.
        let mut rehearsed = Ok(());
        for source in self.sources {
            rehearsed = source.rehearse(self.run);
            if rehearsed.is_ok() {
                break;
            }
        }
        rehearsed?;
        duty(&mut work, setbacks, round)
    }

    fn probe_until_ended(&self) {
        while !self.has_ended() {
            let redis = self.store();
            let origins = || {
                self.sources
                    .iter()
                    .all(|source| source.rehearse(self.run).is_ok())
            };
            self.observer.reachable(redis.is_ok() && origins());
            self.sleep(PROBE_EVERY);
        }
    }
}

/// Ends the service when dropped, so that no thread outlives a failure or a panic of another.
pub struct Ending<'s, 'a>(pub &'s Service<'a>);

impl Drop for Ending<'_, '_> {
    fn drop(&mut self) {
        self.0.end();
    }
}

/// Takes and releases the lock of a key that does not exist, which a replica or a user without the
/// rights cannot.
fn try_a_lock(store: &mut Store, cache: &Cache) -> Result<(), Failure> {
    let Some(template) = cache
        .template()
        .filter(|template| !template.fields().is_empty())
    else {
        return Ok(());
    };
    let key = template.with_every_field(&format!("cachectl-{:016x}", fastrand::u64(..)));
    let lease = [cache.lock.lease(cache.lock.name.of(&key)?)];
    let taken = store.take_locks(&lease);
    let failure = taken
        .failure
        .or_else(|| store.release_locks(&lease).failure);
    failure.map_or(Ok(()), Err)
}

fn is_past_expire_at(sources: &[Loadable]) -> bool {
    let is_past = |source: &Loadable| matches!(source.cache.format.lifetime.term, Term::Until(at) if at <= time::now());
    sources.iter().any(is_past)
}
