//! The load and the system that a simulation describes. These are `simulate`'s flags.

use std::time::Duration;

use clap::value_parser;

use crate::error::Failure;
use crate::time::duration::{parse, parse_positive};
use crate::value::envelope::Jitter;

pub const MOST_KEYS: u32 = 2_000_000;
const MOST_EVENTS: f64 = 1e9;
const MOST_THREADS: u64 = 2_000_000;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Overflow {
    /// The rebuild is thrown away, and its lock is left to expire
    Drop,
    /// The reader does the rebuild itself
    CallerRuns,
}

fn number(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let value = text.trim_end_matches("/s").parse().ok();
    value
        .filter(|value| (least..=most).contains(value))
        .ok_or(format!("give a number from {least} to {most}"))
}

fn share(text: &str) -> Result<f64, String> {
    match text.strip_suffix('%') {
        Some(percent) => number(percent, 0.0, 100.0).map(|percent| percent / 100.0),
        None => number(text, 0.0, 1.0).map_err(|_| "give a share such as 30% or 0.3".to_owned()),
    }
}

#[derive(Clone, clap::Parser)]
#[command(about = None, long_about = None)]
pub struct Setup {
    /// Requests a second, arriving at random
    #[arg(long, help_heading = "Load", value_name = "N", default_value = "1000", value_parser = |text: &str| number(text, 0.001, 1e8))]
    pub rate: f64,
    /// How long requests arrive for
    #[arg(long, help_heading = "Load", default_value = "10s", value_parser = parse_positive)]
    pub duration: Duration,
    /// How many items there are
    #[arg(long, help_heading = "Load", value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..=i64::from(MOST_KEYS)))]
    pub keys: u32,
    /// How unequal their popularity is; 0 is uniform
    #[arg(long, help_heading = "Load", value_name = "S", default_value = "1", value_parser = |text: &str| number(text, 0.0, 10.0))]
    pub zipf: f64,
    /// An entry's lifetime, as a Redis TTL or a logical one
    #[arg(long, help_heading = "Load", value_name = "DURATION", default_value = "4s", value_parser = parse_positive)]
    pub ttl: Duration,
    /// Add up to this much to each lifetime: 10% or 5s
    #[arg(long, help_heading = "Load", value_name = "AMOUNT", default_value = "0", value_parser = Jitter::parse)]
    pub jitter: Jitter,
    /// Keys start at random ages, as in a cache that has run for long
    #[arg(long, help_heading = "Load")]
    pub stagger: bool,
    /// Keys start absent
    #[arg(long, help_heading = "Load")]
    pub cold: bool,
    /// The share of requests for ids that do not exist
    #[arg(long, help_heading = "Load", value_name = "SHARE", default_value = "0", value_parser = share)]
    pub absent_share: f64,
    /// How many such ids there are
    #[arg(long, help_heading = "Load", value_name = "N", default_value = "100", hide_short_help = true, value_parser = value_parser!(u32).range(1..=i64::from(MOST_KEYS)))]
    pub absent_keys: u32,
    /// Rows changed at the origin a second
    #[arg(long, help_heading = "Load", value_name = "N", default_value = "0", value_parser = |text: &str| number(text, 0.0, 1e6))]
    pub update_rate: f64,
    /// The same seed gives the same arrivals
    #[arg(long, help_heading = "Load", value_name = "N", default_value = "1")]
    pub seed: u64,

    /// How long one load takes
    #[arg(long, help_heading = "System", value_name = "DURATION", default_value = "200ms", value_parser = parse)]
    pub origin_latency: Duration,
    /// Add up to this much to each load: 50% or 100ms
    #[arg(long, help_heading = "System", value_name = "AMOUNT", default_value = "0", value_parser = Jitter::parse)]
    pub origin_jitter: Jitter,
    /// Loads that the origin serves at once; the rest queue
    #[arg(long, help_heading = "System", value_name = "N", default_value = "100", value_parser = value_parser!(u32).range(1..))]
    pub origin_pool: u32,
    /// Copies of the application
    #[arg(long, help_heading = "System", value_name = "N", default_value = "10", value_parser = value_parser!(u32).range(1..=10_000))]
    pub instances: u32,
    /// Request threads in each instance
    #[arg(long, help_heading = "System", value_name = "N", default_value = "200", value_parser = value_parser!(u32).range(1..))]
    pub app_threads: u32,
    /// Rebuild threads in each instance
    #[arg(long, help_heading = "System", value_name = "N", default_value = "10", value_parser = value_parser!(u32).range(1..=10_000))]
    pub rebuild_pool: u32,
    /// Rebuilds that may wait in each instance [default: unbounded]
    #[arg(long, help_heading = "System", value_name = "N")]
    pub rebuild_queue: Option<u32>,
    /// What happens to a rebuild when that queue is full
    #[arg(
        long,
        help_heading = "System",
        value_name = "POLICY",
        default_value = "drop"
    )]
    pub rebuild_overflow: Overflow,
    /// How long a lock lasts; it is not renewed
    #[arg(long, help_heading = "System", value_name = "DURATION", default_value = "10s", value_parser = parse_positive)]
    pub lock_ttl: Duration,
    /// How long a reader sleeps when the mutex is taken
    #[arg(long, help_heading = "System", value_name = "DURATION", default_value = "50ms", value_parser = parse_positive)]
    pub retry: Duration,
    /// A request that takes longer has failed
    #[arg(long, help_heading = "System", value_name = "DURATION", default_value = "5s", value_parser = parse_positive)]
    pub request_timeout: Duration,
    /// A round trip to Redis, in the model
    #[arg(long, help_heading = "System", value_name = "DURATION", default_value = "0.2ms", value_parser = parse)]
    pub round_trip: Duration,

    /// When the origin starts to fail
    #[arg(long, help_heading = "Failures", value_name = "DURATION", default_value = "0", value_parser = parse)]
    pub outage_at: Duration,
    /// How long it fails for
    #[arg(long, help_heading = "Failures", value_name = "DURATION", default_value = "0", value_parser = parse)]
    pub outage_for: Duration,
    /// The first to rebuild a key after this time dies, leaving any lock behind
    #[arg(long, help_heading = "Failures", value_name = "DURATION", value_parser = parse)]
    pub crash_at: Option<Duration>,

    /// Remember an id that does not exist for this long; 0 is not at all
    #[arg(long, help_heading = "Strategies", value_name = "DURATION", default_value = "0", value_parser = parse)]
    pub null_ttl: Duration,
    /// Each change at the origin is also written to the cache
    #[arg(long, help_heading = "Strategies")]
    pub write_through: bool,
    /// rate-limit: loads a second, with a burst of as many
    #[arg(long, help_heading = "Strategies", value_name = "N", default_value = "10", value_parser = |text: &str| number(text, 0.001, 1e8))]
    pub load_limit: f64,
    /// scheduled: the timer's period [default: 80% of --ttl]
    #[arg(long, help_heading = "Strategies", value_name = "DURATION", value_parser = parse_positive)]
    pub refresh_every: Option<Duration>,
    /// scheduled: how late each run of the timer is
    #[arg(long, help_heading = "Strategies", value_name = "DURATION", default_value = "0", value_parser = parse)]
    pub timer_late: Duration,
    /// xfetch: above 1 refreshes earlier
    #[arg(long, help_heading = "Strategies", value_name = "B", default_value = "1", value_parser = |text: &str| number(text, 0.001, 1000.0))]
    pub beta: f64,
    /// hybrid: how many keys use logical expiry [default: 1% of --keys]
    #[arg(long, help_heading = "Strategies", value_name = "N")]
    pub hot_keys: Option<u32>,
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
