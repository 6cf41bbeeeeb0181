//! What follows from a run's settings: its clock, its spans of time, and whether it can be run.

use std::ops::Range;
use std::time::Duration;

pub use super::settings::{MOST_KEYS, Overflow, Setup};
use super::strategy::Strategy;
use crate::error::Failure;

/// Nanoseconds since counting began. A warm-up runs at times below zero.
pub type Nanos = i64;

pub const MICRO: Nanos = 1000;
pub const MILLI: Nanos = 1000 * MICRO;
pub const SECOND: Nanos = 1000 * MILLI;

/// Items are numbered by popularity. Ids from `Setup::keys` up do not exist.
pub type ItemId = u32;

/// Capped, so that a few lengths can be added without overflow.
pub fn nanos(duration: Duration) -> Nanos {
    duration.as_nanos().min(Nanos::MAX as u128 / 4) as Nanos
}

pub const LONGEST_RUN: Duration = Duration::from_secs(30 * 86_400);
const MOST_EVENTS: f64 = 1e9;
const MOST_THREADS: u64 = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    Model,
    Live,
}

impl Setup {
    /// When the warm-up begins.
    pub fn start(&self) -> Nanos {
        -nanos(self.warm_up)
    }

    /// Whether the strategy keeps this item with no Redis TTL.
    pub fn is_logical(&self, strategy: Strategy, id: ItemId) -> bool {
        match strategy {
            Strategy::Logical | Strategy::LogicalLocal | Strategy::Follow => true,
            Strategy::Hybrid => id < self.hot_keys(),
            _ => false,
        }
    }

    /// The loads that the origin can run at once, at full speed.
    pub fn origin_capacity(&self) -> u32 {
        self.origin_pool.min(self.origin_cores.unwrap_or(u32::MAX))
    }

    /// How many requests to expect, those of the warm-up included.
    pub fn requests(&self) -> f64 {
        let spike = self.spike_span();
        let spike_seconds = (spike.end - spike.start) as f64 / SECOND as f64;
        self.rate * self.scale * (self.seconds() + (self.spike - 1.0) * spike_seconds)
    }

    fn seconds(&self) -> f64 {
        self.warm_up.as_secs_f64() + self.duration.as_secs_f64()
    }

    pub fn hot_keys(&self) -> u32 {
        self.hot_keys
            .unwrap_or(self.keys.div_ceil(100))
            .min(self.keys)
    }

    pub fn refresh_every(&self) -> Duration {
        self.refresh_every.unwrap_or(self.ttl * 4 / 5)
    }

    /// The part of the run in which the rate is multiplied by `spike`. It may be empty.
    pub fn spike_span(&self) -> Range<Nanos> {
        if self.spike == 1.0 {
            return 0..0;
        }
        let end = nanos(self.duration);
        let start = nanos(self.spike_at).min(end);
        let length = self.spike_for.map_or(end, nanos);
        start..(start + length).min(end)
    }

    /// Loads that start in this span fail.
    pub fn outage_span(&self) -> Range<Nanos> {
        let start = nanos(self.outage_at);
        start..start + nanos(self.outage_for)
    }

    /// Refuses a run that would not end in reasonable time.
    pub fn check(&self, engine: EngineKind, strategies: &[Strategy]) -> Result<(), Failure> {
        let seconds = self.seconds();
        let events = self.requests() + self.update_rate * seconds;
        if events > MOST_EVENTS {
            let message = format!("that is {events:.1e} requests, and the limit is 1e9");
            return Err(Failure::usage(message)
                .fix("lower --rate, --scale, --spike, --duration or --warm-up"));
        }

        let (longest, in_words) = match engine {
            EngineKind::Live => (3600, "an hour"),
            EngineKind::Model => (LONGEST_RUN.as_secs(), "30 days"),
        };
        if self
            .duration
            .max(self.warm_up)
            .max(self.request_timeout)
            .as_secs()
            > longest
        {
            let message =
                format!("--duration, --warm-up and --request-timeout are at most {in_words} here");
            return Err(Failure::usage(message).fix("shorten the run"));
        }

        let threads_each = u64::from(self.app_threads) + u64::from(self.rebuild_pool);
        if u64::from(self.instances) * threads_each > MOST_THREADS {
            return Err(Failure::usage("that is over 2,000,000 threads in all")
                .fix("lower --instances or --app-threads"));
        }

        let has_timer = strategies.contains(&Strategy::Scheduled);
        if has_timer && seconds / self.refresh_every().as_secs_f64() > MOST_EVENTS {
            return Err(Failure::usage("the timer would fire over 1e9 times")
                .fix("raise --ttl or --refresh-every"));
        }
        Ok(())
    }
}
