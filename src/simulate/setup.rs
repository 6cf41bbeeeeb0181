//! The load and the system that a simulation describes. Each field is the flag of that name.

use std::ops::Range;
use std::time::Duration;

use super::strategy::Strategy;
use super::units::{SECOND, Time, nanos};
use crate::error::Failure;
use crate::value::envelope::Jitter;

pub const MOST_KEYS: u32 = 2_000_000;
pub const LONGEST_RUN: Duration = Duration::from_secs(30 * 86_400);
const MOST_EVENTS: f64 = 1e9;
const MOST_THREADS: u64 = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// The rebuild is thrown away, and its lock is left to expire.
    Drop,
    /// The reader does the rebuild itself.
    CallerRuns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    Model,
    Live,
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub rate: f64,
    pub duration: Duration,
    pub keys: u32,
    pub zipf: f64,
    pub ttl: Duration,
    pub jitter: Jitter,
    pub stagger: bool,
    pub cold: bool,
    pub absent_share: f64,
    pub absent_keys: u32,
    pub update_rate: f64,
    pub seed: u64,
    pub scale: f64,
    pub spike: f64,
    pub spike_at: Duration,
    pub spike_for: Option<Duration>,

    pub origin_latency: Duration,
    pub origin_jitter: Jitter,
    pub origin_pool: u32,
    pub origin_cores: Option<u32>,
    pub instances: u32,
    pub app_threads: u32,
    pub rebuild_pool: u32,
    pub rebuild_queue: Option<u32>,
    pub rebuild_overflow: Overflow,
    pub lock_ttl: Duration,
    pub retry: Duration,
    pub request_timeout: Duration,
    pub round_trip: Duration,

    pub outage_at: Duration,
    pub outage_for: Duration,
    pub crash_at: Option<Duration>,

    pub null_ttl: Duration,
    pub write_through: bool,
    pub load_limit: f64,
    pub refresh_every: Option<Duration>,
    pub timer_late: Duration,
    pub beta: f64,
    pub hot_keys: Option<u32>,
    pub follow_lag: Duration,
}

impl Default for Setup {
    fn default() -> Setup {
        Setup {
            rate: 1000.0,
            duration: Duration::from_secs(10),
            keys: 1,
            zipf: 1.0,
            ttl: Duration::from_secs(4),
            jitter: Jitter::default(),
            stagger: false,
            cold: false,
            absent_share: 0.0,
            absent_keys: 100,
            update_rate: 0.0,
            seed: 1,
            scale: 1.0,
            spike: 1.0,
            spike_at: Duration::ZERO,
            spike_for: None,
            origin_latency: Duration::from_millis(200),
            origin_jitter: Jitter::default(),
            origin_pool: 100,
            origin_cores: None,
            instances: 10,
            app_threads: 200,
            rebuild_pool: 10,
            rebuild_queue: None,
            rebuild_overflow: Overflow::Drop,
            lock_ttl: Duration::from_secs(10),
            retry: Duration::from_millis(50),
            request_timeout: Duration::from_secs(5),
            round_trip: Duration::from_micros(200),
            outage_at: Duration::ZERO,
            outage_for: Duration::ZERO,
            crash_at: None,
            null_ttl: Duration::ZERO,
            write_through: false,
            load_limit: 10.0,
            refresh_every: None,
            timer_late: Duration::ZERO,
            beta: 1.0,
            hot_keys: None,
            follow_lag: Duration::from_millis(50),
        }
    }
}

impl Setup {
    pub fn hot_keys(&self) -> u32 {
        self.hot_keys
            .unwrap_or(self.keys.div_ceil(100))
            .min(self.keys)
    }

    pub fn refresh_every(&self) -> Duration {
        self.refresh_every.unwrap_or(self.ttl * 4 / 5)
    }

    /// The part of the run in which the rate is multiplied by `spike`. It may be empty.
    pub fn spike_span(&self) -> Range<Time> {
        if self.spike == 1.0 {
            return 0..0;
        }
        let end = nanos(self.duration);
        let start = nanos(self.spike_at).min(end);
        let length = self.spike_for.map_or(end, nanos);
        start..(start + length).min(end)
    }

    /// Loads that start in this span fail.
    pub fn outage_span(&self) -> Range<Time> {
        let start = nanos(self.outage_at);
        start..start + nanos(self.outage_for)
    }

    /// Refuses a run that would not end in reasonable time.
    pub fn check(&self, engine: EngineKind, strategies: &[Strategy]) -> Result<(), Failure> {
        let seconds = self.duration.as_secs_f64();
        let spike = self.spike_span();
        let spike_seconds = (spike.end - spike.start) as f64 / SECOND as f64;
        let requests = self.rate * self.scale * (seconds + (self.spike - 1.0) * spike_seconds);
        let events = requests + self.update_rate * seconds;
        if events > MOST_EVENTS {
            let message = format!("that is {events:.1e} requests, and the limit is 1e9");
            return Err(Failure::usage(message).fix("lower --rate, --scale, --spike or --duration"));
        }

        let (longest, in_words) = match engine {
            EngineKind::Live => (3600, "an hour"),
            EngineKind::Model => (LONGEST_RUN.as_secs(), "30 days"),
        };
        if self.duration.max(self.request_timeout).as_secs() > longest {
            let message = format!("--duration and --request-timeout are at most {in_words} here");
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
