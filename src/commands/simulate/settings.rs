//! The flags that describe the load and the system. Each is optional, and replaces its field of a
//! scenario's `Setup`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use crate::error::Failure;
use crate::simulate::{MOST_KEYS, Overflow, Setup};
use crate::time::duration;
use crate::value::envelope::Jitter;

/// A value with the text that it came from, which a report quotes.
#[derive(Clone)]
pub struct Typed<T> {
    value: T,
    text: String,
}

impl<T> Typed<T> {
    fn parse(text: &str, parse: impl Fn(&str) -> Result<T, Failure>) -> Result<Self, Failure> {
        Ok(Typed {
            value: parse(text)?,
            text: text.to_owned(),
        })
    }
}

/// Declares each setting once, as `field: type = parser;`, so that none can be left out of the
/// merge or of the command that repeats a run.
macro_rules! settings {
    ($($(#[$attribute:meta])* $field:ident: $kind:ty = $parse:expr;)*) => {
        #[derive(Clone, Default, clap::Args)]
        pub struct SetupFlags {$(
            $(#[$attribute])*
            #[arg(long, value_parser = |text: &str| Typed::<$kind>::parse(text, $parse))]
            $field: Option<Typed<$kind>>,
        )*}

        impl SetupFlags {
            pub fn apply(&self, setup: &mut Setup) {$(
                if let Some(typed) = &self.$field {
                    setup.$field = typed.value.into();
                }
            )*}

            /// The name and text of each flag that was given.
            pub fn given(&self) -> Vec<(String, &str)> {
                let mut given = Vec::new();
                $(if let Some(typed) = &self.$field {
                    given.push((stringify!($field).replace('_', "-"), typed.text.as_str()));
                })*
                given
            }
        }
    };
}

settings! {
    /// Requests a second, arriving at random [default: 1000]
    #[arg(help_heading = "Load", value_name = "N")]
    rate: f64 = number(0.001..=1e8);
    /// How long requests arrive for [default: 10s]
    #[arg(help_heading = "Load", value_name = "DURATION")]
    duration: Duration = duration::parse_positive;
    /// How many items there are [default: 1]
    #[arg(help_heading = "Load", value_name = "N")]
    keys: u32 = whole(1..=MOST_KEYS);
    /// How unequal their popularity is; 0 is uniform [default: 1]
    #[arg(help_heading = "Load", value_name = "S", hide_short_help = true)]
    zipf: f64 = number(0.0..=10.0);
    /// An entry's lifetime, as a Redis TTL or a logical one [default: 4s]
    #[arg(help_heading = "Load", value_name = "DURATION")]
    ttl: Duration = duration::parse_positive;
    /// Add up to this much to each lifetime: 10% or 5s [default: 0]
    #[arg(help_heading = "Load", value_name = "AMOUNT")]
    jitter: Jitter = Jitter::parse;
    /// Keys start at random ages, as in a cache that has run for long
    #[arg(help_heading = "Load", num_args = 0, default_missing_value = "true", hide_short_help = true)]
    stagger: bool = switch;
    /// Keys start absent
    #[arg(help_heading = "Load", num_args = 0, default_missing_value = "true", hide_short_help = true)]
    cold: bool = switch;
    /// The share of requests for ids that do not exist [default: 0]
    #[arg(help_heading = "Load", value_name = "SHARE", hide_short_help = true)]
    absent_share: f64 = share;
    /// How many such ids there are [default: 100]
    #[arg(help_heading = "Load", value_name = "N", hide_short_help = true)]
    absent_keys: u32 = whole(1..=MOST_KEYS);
    /// Rows changed at the origin a second [default: 0]
    #[arg(help_heading = "Load", value_name = "N", hide_short_help = true)]
    update_rate: f64 = number(0.0..=1e6);
    /// The same seed gives the same arrivals [default: 1]
    #[arg(help_heading = "Load", value_name = "N", hide_short_help = true)]
    seed: u64 = whole(0..=u64::MAX);

    /// How long one load takes [default: 200ms]
    #[arg(help_heading = "System", value_name = "DURATION")]
    origin_latency: Duration = duration::parse;
    /// Add up to this much to each load: 50% or 100ms [default: 0]
    #[arg(help_heading = "System", value_name = "AMOUNT", hide_short_help = true)]
    origin_jitter: Jitter = Jitter::parse;
    /// Loads that the origin serves at once; the rest queue [default: 100]
    #[arg(help_heading = "System", value_name = "N", hide_short_help = true)]
    origin_pool: u32 = whole(1..=u32::MAX);
    /// Copies of the application [default: 10]
    #[arg(help_heading = "System", value_name = "N", hide_short_help = true)]
    instances: u32 = whole(1..=10_000);
    /// Request threads in each instance [default: 200]
    #[arg(help_heading = "System", value_name = "N", hide_short_help = true)]
    app_threads: u32 = whole(1..=u32::MAX);
    /// Rebuild threads in each instance [default: 10]
    #[arg(help_heading = "System", value_name = "N", hide_short_help = true)]
    rebuild_pool: u32 = whole(1..=10_000);
    /// Rebuilds that may wait in each instance [default: unbounded]
    #[arg(help_heading = "System", value_name = "N", hide_short_help = true)]
    rebuild_queue: u32 = whole(0..=u32::MAX);
    /// When that queue is full: drop the rebuild and leave its lock, or caller-runs [default: drop]
    #[arg(help_heading = "System", value_name = "POLICY", hide_short_help = true)]
    rebuild_overflow: Overflow = overflow;
    /// How long a lock lasts; it is not renewed [default: 10s]
    #[arg(help_heading = "System", value_name = "DURATION", hide_short_help = true)]
    lock_ttl: Duration = duration::parse_positive;
    /// How long a reader sleeps when the mutex is taken [default: 50ms]
    #[arg(help_heading = "System", value_name = "DURATION", hide_short_help = true)]
    retry: Duration = duration::parse_positive;
    /// A request that takes longer has failed [default: 5s]
    #[arg(help_heading = "System", value_name = "DURATION", hide_short_help = true)]
    request_timeout: Duration = duration::parse_positive;
    /// A round trip to Redis, in the model [default: 0.2ms]
    #[arg(help_heading = "System", value_name = "DURATION", hide_short_help = true)]
    round_trip: Duration = duration::parse;

    /// When the origin starts to fail [default: 0]
    #[arg(help_heading = "Failures", value_name = "DURATION", hide_short_help = true)]
    outage_at: Duration = duration::parse;
    /// How long it fails for [default: 0]
    #[arg(help_heading = "Failures", value_name = "DURATION", hide_short_help = true)]
    outage_for: Duration = duration::parse;
    /// The first to rebuild a key after this time dies, leaving any lock behind
    #[arg(help_heading = "Failures", value_name = "DURATION", hide_short_help = true)]
    crash_at: Duration = duration::parse;

    /// Remember an id that does not exist for this long; 0 is not at all [default: 0]
    #[arg(help_heading = "Strategies", value_name = "DURATION", hide_short_help = true)]
    null_ttl: Duration = duration::parse;
    /// Each change at the origin is also written to the cache
    #[arg(help_heading = "Strategies", num_args = 0, default_missing_value = "true", hide_short_help = true)]
    write_through: bool = switch;
    /// rate-limit: loads a second, with a burst of as many [default: 10]
    #[arg(help_heading = "Strategies", value_name = "N", hide_short_help = true)]
    load_limit: f64 = number(0.001..=1e8);
    /// scheduled: the timer's period [default: 80% of --ttl]
    #[arg(help_heading = "Strategies", value_name = "DURATION", hide_short_help = true)]
    refresh_every: Duration = duration::parse_positive;
    /// scheduled: how late each run of the timer is [default: 0]
    #[arg(help_heading = "Strategies", value_name = "DURATION", hide_short_help = true)]
    timer_late: Duration = duration::parse;
    /// xfetch: above 1 refreshes earlier [default: 1]
    #[arg(help_heading = "Strategies", value_name = "B", hide_short_help = true)]
    beta: f64 = number(0.001..=1000.0);
    /// hybrid: how many keys use logical expiry [default: 1% of --keys]
    #[arg(help_heading = "Strategies", value_name = "N", hide_short_help = true)]
    hot_keys: u32 = whole(0..=u32::MAX);
}

impl SetupFlags {
    /// The flags as they would be typed.
    pub fn words(&self) -> Vec<String> {
        let word = |(name, text)| match text {
            "true" => format!("--{name}"),
            _ => format!("--{name}={text}"),
        };
        let mut words: Vec<String> = self.given().into_iter().map(word).collect();
        words.sort();
        words
    }
}

fn within<T>(text: &str, range: &RangeInclusive<T>, kind: &str) -> Result<T, Failure>
where
    T: FromStr + PartialOrd + Display,
{
    match text.parse() {
        Ok(value) if range.contains(&value) => Ok(value),
        _ => Err(Failure::usage(format!(
            "give a {kind} from {} to {}",
            range.start(),
            range.end()
        ))),
    }
}

fn number(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, Failure> {
    move |text| within(text.trim_end_matches("/s"), &range, "number")
}

fn whole<T>(range: RangeInclusive<T>) -> impl Fn(&str) -> Result<T, Failure>
where
    T: FromStr + PartialOrd + Display,
{
    move |text| within(text, &range, "whole number")
}

fn share(text: &str) -> Result<f64, Failure> {
    let share = match text.strip_suffix('%') {
        Some(percent) => number(0.0..=100.0)(percent).map(|percent| percent / 100.0),
        None => number(0.0..=1.0)(text),
    };
    share.map_err(|_| Failure::usage("give a share such as 30% or 0.3"))
}

fn switch(text: &str) -> Result<bool, Failure> {
    match text {
        "true" | "on" | "yes" => Ok(true),
        "false" | "off" | "no" => Ok(false),
        _ => Err(Failure::usage("give true or false")),
    }
}

fn overflow(text: &str) -> Result<Overflow, Failure> {
    match text {
        "drop" => Ok(Overflow::Drop),
        "caller-runs" => Ok(Overflow::CallerRuns),
        _ => Err(Failure::usage("give drop or caller-runs")),
    }
}
