//! `--rate`: how many keys may go, and when.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{BATCH_KEYS, Store};
use crate::cancel::Cancel;
use crate::error::Failure;

/// Clones share one allowance.
#[derive(Clone)]
pub struct Pace {
    rate: Option<f64>,
    next: Arc<Mutex<Instant>>,
}

impl Pace {
    /// `rate` is in keys a second.
    pub fn new(rate: Option<f64>) -> Pace {
        Pace {
            rate,
            next: Arc::new(Mutex::new(Instant::now())),
        }
    }

    pub fn unlimited() -> Pace {
        Pace::new(None)
    }

    fn next(&self) -> MutexGuard<'_, Instant> {
        self.next.lock().unwrap_or_else(PoisonError::into_inner)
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
        self.next().saturating_duration_since(Instant::now())
    }

    /// Books the next turn for `keys`, and says how long it is until then. Time lost to a stall is
    /// not made up with a burst.
    pub fn book(&self, keys: usize) -> Duration {
        let Some(rate) = self.rate else {
            return Duration::ZERO;
        };
        let now = Instant::now();
        let mut next = self.next();
        let turn = now.max(*next);
        *next = turn + Duration::from_secs_f64(keys as f64 / rate);
        turn - now
    }

    /// Waits until `keys` more may go.
    pub fn admit(&self, keys: usize, cancel: &Cancel) -> Result<(), Failure> {
        cancel.sleep(self.book(keys))
    }
}
