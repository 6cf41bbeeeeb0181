//! How bulk work is fed to Redis: at a rate, in bounded batches, several in flight.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::error::Failure;
use crate::key::Key;
use crate::store::{BATCH_BYTES, BATCH_KEYS, Found, Store};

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
        self.rate.map_or(BATCH_KEYS, |rate| {
            ((rate / 20.0) as usize).clamp(1, BATCH_KEYS)
        })
    }

    /// At a set rate nothing is read ahead, since it would be out of date when its turn came.
    pub fn window(&self, store: &Store) -> usize {
        if self.rate.is_some() {
            1
        } else {
            store.window()
        }
    }

    /// Waits until `keys` more may go. Time lost to a stall is not made up with a burst.
    pub fn admit(&mut self, keys: usize, cancel: &crate::cancel::Cancel) -> Result<(), Failure> {
        let Some(rate) = self.rate else {
            return cancel.check();
        };
        let now = Instant::now();
        cancel.sleep(self.next.saturating_duration_since(now))?;
        self.next = self.next.max(now) + Duration::from_secs_f64(keys as f64 / rate);
        Ok(())
    }
}

/// Keys to read, with whatever the reader wants back beside their values.
pub struct Wanted<T> {
    pub keys: Vec<Key>,
    /// Empty, or the lock of each key.
    pub locks: Vec<Key>,
    pub with: T,
}

/// Reads batch after batch. `next` is told the most keys to give, which shrinks when values are
/// large, and ends the work with an empty batch.
pub fn read_ahead<T>(
    store: &mut Store,
    mut pace: Pace,
    ttls: bool,
    mut next: impl FnMut(&mut Store, usize) -> Result<Wanted<T>, Failure>,
    mut each: impl FnMut(&mut Store, Vec<Found>, T) -> Result<(), Failure>,
) -> Result<(), Failure> {
    // Nothing is known of the values' size until the first batch is back.
    let (mut most, mut window) = (pace.batch_keys().min(16), 1);
    let (mut in_flight, mut ended) = (VecDeque::new(), false);
    loop {
        while !ended && in_flight.len() < window {
            let Wanted { keys, locks, with } = next(store, most)?;
            ended = keys.is_empty();
            if !ended {
                pace.admit(keys.len(), store.cancel())?;
                in_flight.push_back((store.begin_read(keys, ttls, locks), with));
            }
        }
        let Some((reading, with)) = in_flight.pop_front() else {
            return Ok(());
        };
        let found = store.end_read(reading)?;
        let bytes: usize = found
            .iter()
            .filter_map(|found| found.stored.bytes())
            .map(<[u8]>::len)
            .sum();
        most = (BATCH_BYTES * found.len() / bytes.max(1)).clamp(1, pace.batch_keys());
        window = pace.window(store);
        store.cancel().check()?;
        each(store, found, with)?;
    }
}
