//! What a service has done in one round, and who hears of it.

use std::time::{Duration, Instant};

use super::inspect::Mark;
use crate::cache::Tally;
use crate::error::{Exit, Failure};
use crate::event::feed::PassReason;
use crate::source::FeedStatus;

pub enum Trigger {
    /// Through all the keys: on time, or for a reason.
    Pass(Option<PassReason>),
    /// Through the keys that a feed has named.
    Changes,
}

/// How many of a cache's keys a pass found in a state.
pub struct StateCount {
    pub cache: Option<String>,
    pub state: Mark,
    pub keys: u64,
}

pub struct Round {
    /// Passes and batches of changes are counted apart.
    pub number: u64,
    pub trigger: Trigger,
    pub is_preview: bool,
    pub tally: Tally,
    /// Rows that could not be made into values.
    pub rejected: u64,
    pub states: Vec<StateCount>,
    /// For each change that was written, the milliseconds since it was made.
    pub lags: Vec<i64>,
    /// Why changes were lost to a cache that has no passes.
    pub missed: Option<PassReason>,
    started: Instant,
    pub elapsed: Duration,
    /// It went through all its keys.
    pub is_complete: bool,
    /// It went through all but some caches whose sources failed.
    pub is_partial: bool,
    /// Why it did not, unless the service was stopped.
    pub failure: Option<Failure>,
    pub next_in: Duration,
    pub is_backing_off: bool,
}

impl Round {
    pub fn begin(number: u64, trigger: Trigger, is_preview: bool) -> Round {
        Round {
            number,
            trigger,
            is_preview,
            tally: Tally::default(),
            rejected: 0,
            states: Vec::new(),
            lags: Vec::new(),
            missed: None,
            started: Instant::now(),
            elapsed: Duration::ZERO,
            is_complete: false,
            is_partial: false,
            failure: None,
            next_in: Duration::ZERO,
            is_backing_off: false,
        }
    }

    pub fn end(&mut self, ended: Result<(), Failure>) {
        self.elapsed = self.started.elapsed();
        self.is_complete = ended.is_ok();
        self.failure = ended
            .err()
            .filter(|failure| !matches!(failure.exit, Exit::Signal(_)));
    }
}

/// Logs a service's rounds, and shows its health.
pub trait Observer: Sync {
    fn round(&self, round: &Round);

    /// Whether it is worth asking both ends, all the time, whether they are there.
    fn watches_health(&self) -> bool;

    fn reachable(&self, both_ends: bool);

    /// A service that makes no passes has started.
    fn ready(&self);

    fn feed(&self, status: FeedStatus);

    /// So many more keys were found wrong by a pass, and no change had announced them.
    fn drift(&self, keys: u64);
}
