//! The load and the system that a simulation describes. Each field is the flag of that name.

use std::time::Duration;

use crate::error::Failure;
use crate::value::envelope::Jitter;

pub const MOST_KEYS: u32 = 2_000_000;
const MOST_EVENTS: f64 = 1e9;
const MOST_THREADS: u64 = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// The rebuild is thrown away, and its lock is left to expire.
    Drop,
    /// The reader does the rebuild itself.
    CallerRuns,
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

    pub origin_latency: Duration,
    pub origin_jitter: Jitter,
    pub origin_pool: u32,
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
            origin_latency: Duration::from_millis(200),
            origin_jitter: Jitter::default(),
            origin_pool: 100,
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

    /// Refuses a run that would not end in reasonable time.
    pub fn check(&self, live: bool) -> Result<(), Failure> {
        let seconds = self.duration.as_secs_f64();
        let too_much = |what: String, fix: &str| Err(Failure::usage(what).fix(fix));
        let events = (self.rate + self.update_rate) * seconds;
        let longest = if live {
            (3600, "an hour")
        } else {
            (30 * 86_400, "30 days")
        };
        if events > MOST_EVENTS {
            return too_much(
                format!("that is {events:.1e} requests, and the limit is 1e9"),
                "lower --rate or --duration",
            );
        }
        if [self.duration, self.request_timeout]
            .iter()
            .any(|length| length.as_secs() > longest.0)
        {
            return too_much(
                format!(
                    "--duration and --request-timeout are at most {} here",
                    longest.1
                ),
                "shorten the run",
            );
        }
        if u64::from(self.instances) * u64::from(self.app_threads.saturating_add(self.rebuild_pool))
            > MOST_THREADS
        {
            return too_much(
                "that is over 2,000,000 threads in all".into(),
                "lower --instances or --app-threads",
            );
        }
        if seconds / self.refresh_every().as_secs_f64() > MOST_EVENTS {
            return too_much(
                "the timer would fire over 1e9 times".into(),
                "raise --ttl or --refresh-every",
            );
        }
        Ok(())
    }
}
