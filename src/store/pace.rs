//! `--rate`: how many keys may go, and when.

use std::time::{Duration, Instant};

use super::{BATCH_KEYS, Store};
use crate::cancel::Cancel;
use crate::error::Failure;

pub struct Pace {
    rate: Option<f64>,
    next: Instant,
}

impl Pace {
    pub fn new(rate: Option<f64>) -> Pace {
        Pace {
            rate,
            next: Instant::now(),
        }
    }

    /// At a set rate, twenty small batches a second instead of bursts.
    pub fn batch_keys(&self) -> usize {
        match self.rate {
            Some(rate) => ((rate / 20.0) as usize).clamp(1, BATCH_KEYS),
            None => BATCH_KEYS,
        }
    }

    /// At a set rate nothing is read ahead, since it would be out of date when its turn came.
    pub fn window(&self, store: &Store) -> usize {
        match self.rate {
            Some(_) => 1,
            None => store.window(),
        }
    }

    /// How long until more keys may go.
    pub fn delay(&self) -> Duration {
        self.next.saturating_duration_since(Instant::now())
    }

    /// Waits until `keys` more may go. Time lost to a stall is not made up with a burst.
    pub fn admit(&mut self, keys: usize, cancel: &Cancel) -> Result<(), Failure> {
        let Some(rate) = self.rate else {
            return cancel.check();
        };
        let now = Instant::now();
        cancel.sleep(self.delay())?;
        self.next = self.next.max(now) + Duration::from_secs_f64(keys as f64 / rate);
        Ok(())
    }
}
