//! The time limit of one load.

use std::time::{Duration, Instant};

use crate::cancel::Cancel;
use crate::error::Failure;
use crate::time::duration;

/// Bounds a load, and lets the caller do its chores, such as renewing a lock, while it waits.
pub struct LoadTimer<'a> {
    started: Instant,
    limit: Duration,
    cancel: &'a Cancel,
    chores: &'a mut dyn FnMut() -> Result<(), Failure>,
}

impl<'a> LoadTimer<'a> {
    pub fn new(
        limit: Duration,
        cancel: &'a Cancel,
        chores: &'a mut dyn FnMut() -> Result<(), Failure>,
    ) -> Self {
        LoadTimer {
            started: Instant::now(),
            limit,
            cancel,
            chores,
        }
    }

    pub fn has_run_out(&self) -> bool {
        self.started.elapsed() > self.limit
    }

    /// To be called about every [`crate::cancel::POLL`]. An error means stop.
    pub(super) fn tick(&mut self) -> Result<(), Failure> {
        self.check()?;
        (self.chores)()
    }

    pub(super) fn check(&self) -> Result<(), Failure> {
        self.cancel.check()?;
        if self.has_run_out() {
            let limit = duration::show_length(self.limit);
            return Err(Failure::failed(format!("the load timed out after {limit}"))
                .fix("check the origin, or raise --load-timeout"));
        }
        Ok(())
    }
}
