//! What a service has done for one cache: in a pass, or in a second of work on its queue.

use std::time::Duration;

use crate::cache::{Report, Tally};
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::event::reason::Reason;
use crate::ops::inspect::Mark;
use crate::ops::queue::is_held_by_guard;

#[derive(Clone, Default)]
pub enum Trigger {
    /// Through all the keys: on time, or for a reason.
    Pass(Option<PassReason>),
    /// Through the queue of a cache that has a feed, or is watched.
    Changes,
    /// Through the queue of one that has none.
    #[default]
    Retries,
}

#[derive(Default)]
pub struct Round {
    pub cache: Option<String>,
    /// Each cache counts its passes and its other rounds apart.
    pub number: u64,
    pub trigger: Trigger,
    pub is_preview: bool,
    pub tally: Tally,
    /// Rows that could not be made into values.
    pub rejected: u64,
    /// Wrong keys that only another pass can see to, and whether the memory guard refused some.
    pub held: u64,
    pub lacks_room: bool,
    /// How many keys a pass found in each state.
    pub states: Vec<(Mark, u64)>,
    /// For each change that was written, the milliseconds since it was made.
    pub lags: Vec<i64>,
    /// Keys that a pass had to mend, and that no change announced.
    pub drift: u64,
    /// Why changes were lost to a cache that has no passes.
    pub missed: Option<PassReason>,
    pub elapsed: Duration,
    /// It is a pass that went through all its keys.
    pub is_complete: bool,
    /// What ended it early, unless the service was stopped.
    pub failure: Option<Failure>,
    pub next_in: Duration,
    pub is_backing_off: bool,
}

impl Round {
    pub fn add(&mut self, report: &Report) {
        self.tally.add(report);
        self.held += u64::from(is_held_by_guard(report));
        self.lacks_room |= report.reason == Some(Reason::NoRoom);
    }
}
