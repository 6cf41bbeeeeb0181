//! The loop of `refresh --every` and `sync --every`: a round, a log line, a pause, until stopped.
//!
//! A wrong setting ends it at the start. Later faults belong to their round, and are ridden out.

use std::time::{Duration, Instant};

use super::Work;
use super::refresh::{Setbacks, back_off};
use super::sources::Loadable;
use crate::cache::{Cache, Caches, Outcome, Tally};
use crate::error::{Exit, Failure};
use crate::event::cache::CacheEvent;
use crate::event::problem::Problem;
use crate::run::Run;
use crate::store::{Server, Store};
use crate::time;
use crate::value::envelope::Term;
use crate::write::{Intent, Mode};

const FIRST_RETRY: Duration = Duration::from_secs(1);

/// What a round did.
pub struct Round {
    pub number: u64,
    pub tally: Tally,
    pub elapsed: Duration,
    /// Why it did not get through.
    pub failure: Option<Failure>,
    pub next_in: Duration,
    pub is_backing_off: bool,
}

/// What a service does.
pub trait Duty<'a> {
    fn round(
        &mut self,
        work: &mut Work<'a>,
        setbacks: &mut Setbacks,
        tally: &mut Tally,
    ) -> Result<(), Failure>;

    fn log(&mut self, round: Round);

    /// Waits for the next round. It may cut short a pause that is no back-off.
    fn pause(&mut self, length: Duration, run: &Run) -> Result<(), Failure> {
        run.cancel.sleep(length)
    }
}

pub struct Service<'a> {
    server: Server,
    caches: &'a Caches,
    sources: &'a [Loadable<'a>],
    intent: Intent,
    mode: Mode,
    pub run: &'a Run,
}

impl<'a> Service<'a> {
    /// Tries both ends once.
    pub fn start(
        server: Server,
        caches: &'a Caches,
        sources: &'a [Loadable<'a>],
        intent: Intent,
        run: &'a Run,
    ) -> Result<Service<'a>, Failure> {
        if is_past_expire_at(sources) {
            return Err(Problem::ExpireAtHasPassed.into());
        }
        sources.iter().try_for_each(|source| source.rehearse(run))?;
        let store = Store::connect(server.clone(), &run.cancel)?;
        let mode = intent.open(&store, run)?;
        Ok(Service {
            server,
            caches,
            sources,
            intent,
            mode,
            run,
        })
    }

    /// A new connection, which follows whatever happened to the servers since the last.
    pub fn connect(&self) -> Result<Work<'a>, Failure> {
        let store = Store::connect(self.server.clone(), &self.run.cancel)?;
        self.intent.announce(&store, self.run)?;
        let rate = Cache::slowest(self.sources.iter().map(|source| source.cache));
        Ok(Work::new(
            store,
            self.caches,
            self.mode.clone(),
            rate,
            self.run,
        ))
    }

    /// Being stopped by a signal is its usual end, and no failure.
    pub fn repeat(&self, every: Duration, duty: &mut dyn Duty<'a>) -> Result<(), Failure> {
        let mut setbacks = Setbacks::new(every);
        let mut failures = 0;
        for number in 1.. {
            let started = Instant::now();
            let mut tally = Tally::default();
            setbacks.begin_round();
            let failure = match self.round(duty, &mut setbacks, &mut tally) {
                Err(failure) if failure.exit == Exit::Usage && number == 1 => {
                    return tally.exit(Err(failure)).map(drop);
                }
                Err(failure) if !matches!(failure.exit, Exit::Signal(_)) => Some(failure),
                _ => None,
            };
            let failed = tally.count(Outcome::Failed);
            let is_backing_off = failure.is_some() || failed > 0 && failed == tally.total();
            failures = if is_backing_off { failures + 1 } else { 0 };
            let elapsed = started.elapsed();
            let next_in = if !is_backing_off {
                every.saturating_sub(elapsed)
            } else if tally.total() == 0 {
                // It cost next to nothing, so it is tried again soon however rare rounds are.
                back_off(every.min(FIRST_RETRY), failures)
            } else {
                back_off(every, failures)
            };
            duty.log(Round {
                number,
                tally,
                elapsed,
                failure,
                next_in,
                is_backing_off,
            });

            let paused = if is_backing_off {
                self.run.cancel.sleep(next_in)
            } else {
                duty.pause(next_in, self.run)
            };
            if self.run.cancel.check().is_err() {
                break;
            }
            paused?;
            if is_past_expire_at(self.sources) {
                self.run.emit(CacheEvent::PastExpireAt);
                break;
            }
        }
        Ok(())
    }

    fn round(
        &self,
        duty: &mut dyn Duty<'a>,
        setbacks: &mut Setbacks,
        tally: &mut Tally,
    ) -> Result<(), Failure> {
        let mut work = self.connect()?;
        self.sources
            .iter()
            .try_for_each(|source| source.rehearse(self.run))?;
        duty.round(&mut work, setbacks, tally)
    }
}

fn is_past_expire_at(sources: &[Loadable]) -> bool {
    let is_past = |source: &Loadable| matches!(source.cache.format.lifetime.term, Term::Until(at) if at <= time::now());
    sources.iter().any(is_past)
}
