//! Every setting of the load and the system, each declared once: its flag, help, default and parser,
//! and the strategies that use it.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use super::strategy::Strategy;
use crate::error::Failure;
use crate::text::{excerpt, nearest};
use crate::time::duration;
use crate::value::envelope::Jitter;

pub const MOST_KEYS: u32 = 2_000_000;
/// Of `--scale` and `--spike`.
pub const LARGEST_FACTOR: f64 = 1000.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Overflow {
    /// The rebuild is thrown away, and its lock is left to expire.
    #[default]
    Drop,
    /// The reader does the rebuild itself.
    CallerRuns,
}

/// A value with the text that it came from, which a report quotes.
#[derive(Clone)]
pub struct FlagValue<T> {
    value: T,
    text: String,
}

impl<T> FlagValue<T> {
    fn parse<P: Into<T>>(
        text: &str,
        parse: impl Fn(&str) -> Result<P, Failure>,
    ) -> Result<Self, Failure> {
        Ok(FlagValue {
            value: parse(text)?.into(),
            text: text.to_owned(),
        })
    }
}

/// Makes `Setup` and `SetupFlags` of `field: type = "default", parser, for [strategies];`. With no
/// default a setting is off, and with no `for` every strategy uses it.
macro_rules! settings {
    ($($heading:literal {$(
        #[doc = $help:literal]
        #[$attribute:meta]
        $field:ident: $kind:ty $(= $default:literal)?, $parse:expr $(, for [$($user:ident),*])?;
    )*})*) => {
        /// The load and the system of one run. Each field is the flag of that name.
        #[derive(Clone, Debug)]
        pub struct Setup {$($(
            pub $field: $kind,
        )*)*}

        impl Default for Setup {
            fn default() -> Setup {
                let mut defaults = SetupFlags::default();
                $($($(defaults.set(stringify!($field), $default).expect("a valid default");)?)*)*
                let mut setup = Setup {$($($field: Default::default(),)*)*};
                defaults.apply(&mut setup);
                setup
            }
        }

        // The settings that were given. Each replaces its field of a `Setup`.
        #[derive(Clone, Default, clap::Args)]
        pub struct SetupFlags {$($(
            #[$attribute]
            #[arg(
                long,
                help_heading = $heading,
                help = concat!($help $(, " [default: ", $default, "]")?).trim_start(),
                value_parser = |text: &str| FlagValue::<$kind>::parse(text, $parse),
            )]
            $field: Option<FlagValue<$kind>>,
        )*)*}

        impl SetupFlags {
            const FIELDS: &[&str] = &[$($(stringify!($field),)*)*];

            /// Gives one flag, by its name.
            pub fn set(&mut self, name: &str, text: &str) -> Result<(), Failure> {
                match name.replace('-', "_").as_str() {
                    $($(stringify!($field) => self.$field = Some(FlagValue::parse(text, $parse)?),)*)*
                    _ => return Err(no_such_setting(name)),
                }
                Ok(())
            }

            /// These flags, and those of `lower` that are not among them.
            pub fn over(&self, lower: &SetupFlags) -> SetupFlags {
                SetupFlags {$($(
                    $field: self.$field.clone().or_else(|| lower.$field.clone()),
                )*)*}
            }

            pub fn apply(&self, setup: &mut Setup) {$($(
                if let Some(flag) = &self.$field {
                    setup.$field = flag.value;
                }
            )*)*}

            /// The name and text of each flag that was given.
            pub fn given(&self) -> Vec<(String, &str)> {
                let mut given = Vec::new();
                $($(if let Some(flag) = &self.$field {
                    given.push((stringify!($field).replace('_', "-"), flag.text.as_str()));
                })*)*
                given
            }

            /// The strategies on which a setting has an effect.
            pub fn users(name: &str) -> &'static [Strategy] {
                let field = name.replace('-', "_");
                $($($(if field == stringify!($field) {
                    return &[$(Strategy::$user),*];
                })?)*)*
                &Strategy::ALL
            }
        }
    };
}

settings! {
    "Load" {
        /// Requests a second, arriving at random
        #[arg(value_name = "N")]
        rate: f64 = "1000", number(0.001..=1e8);
        /// How long requests arrive for
        #[arg(value_name = "DURATION")]
        duration: Duration = "10s", duration::parse_positive;
        /// Run this long first, from keys of all ages, and count none of it
        #[arg(value_name = "DURATION")]
        warm_up: Duration = "0", duration::parse;
        /// How many items there are
        #[arg(value_name = "N")]
        keys: u32 = "1", whole(1..=MOST_KEYS);
        /// How unequal their popularity is; 0 is uniform
        #[arg(value_name = "S")]
        zipf: f64 = "1", number(0.0..=10.0);
        /// An entry's lifetime, as a Redis TTL or a logical one
        #[arg(value_name = "DURATION")]
        ttl: Duration = "4s", duration::parse_positive;
        /// Add up to this much to each lifetime: 10% or 5s
        #[arg(value_name = "AMOUNT")]
        jitter: Jitter = "0", Jitter::parse;
        /// Keys start at random ages, as in a cache that has run for long
        #[arg(num_args = 0, default_missing_value = "true")]
        stagger: bool, switch;
        /// Keys start absent
        #[arg(num_args = 0, default_missing_value = "true")]
        cold: bool, switch;
        /// The share of requests for ids that do not exist
        #[arg(value_name = "SHARE")]
        absent_share: f64 = "0", share;
        /// How many such ids there are
        #[arg(value_name = "N")]
        absent_keys: u32 = "100", whole(1..=MOST_KEYS);
        /// Rows changed at the origin a second
        #[arg(value_name = "N")]
        update_rate: f64 = "0", number(0.0..=1e6);
        /// The same seed gives the same arrivals
        #[arg(value_name = "N")]
        seed: u64 = "1", whole(0..=u64::MAX);
        /// Run --seed and the next ones, and give medians and ranges
        #[arg(value_name = "N")]
        seeds: u32 = "1", whole(1..=100u32);
        /// Multiply the traffic
        #[arg(value_name = "FACTOR")]
        scale: f64 = "1", factor;
        /// Multiply the traffic from --spike-at, for --spike-for
        #[arg(value_name = "FACTOR")]
        spike: f64 = "1", factor;
        /// When the spike begins
        #[arg(value_name = "DURATION")]
        spike_at: Duration = "0", duration::parse;
        /// How long it lasts [default: to the end]
        #[arg(value_name = "DURATION")]
        spike_for: Option<Duration>, duration::parse_positive;
    }
    "System" {
        /// How long one load takes
        #[arg(value_name = "DURATION")]
        origin_latency: Duration = "200ms", duration::parse;
        /// Add up to this much to each load: 50% or 100ms
        #[arg(value_name = "AMOUNT")]
        origin_jitter: Jitter = "0", Jitter::parse;
        /// Loads that the origin serves at once; the rest queue
        #[arg(value_name = "N")]
        origin_pool: u32 = "100", whole(1..=u32::MAX);
        /// Past this many at once, loads slow each other down [default: never]
        #[arg(value_name = "N")]
        origin_cores: Option<u32>, whole(1..=u32::MAX);
        /// Copies of the application
        #[arg(value_name = "N")]
        instances: u32 = "10", whole(1..=10_000u32);
        /// Request threads in each instance
        #[arg(value_name = "N")]
        app_threads: u32 = "200", whole(1..=u32::MAX);
        /// Rebuild threads in each instance
        #[arg(value_name = "N")]
        rebuild_pool: u32 = "10", whole(1..=10_000u32),
            for [Logical, LogicalLocal, Scheduled, Hybrid, Follow];
        /// Rebuilds that may wait in each instance [default: unbounded]
        #[arg(value_name = "N")]
        rebuild_queue: Option<u32>, whole(0..=u32::MAX),
            for [Logical, LogicalLocal, Hybrid, Follow];
        /// When that queue is full: drop the rebuild and leave its lock, or caller-runs
        #[arg(value_name = "POLICY")]
        rebuild_overflow: Overflow = "drop", overflow,
            for [Logical, LogicalLocal, Hybrid, Follow];
        /// How long a lock lasts; it is not renewed
        #[arg(value_name = "DURATION")]
        lock_ttl: Duration = "10s", duration::parse_positive,
            for [Mutex, Logical, Hybrid, Follow];
        /// How long a reader sleeps when the mutex is taken
        #[arg(value_name = "DURATION")]
        retry: Duration = "50ms", duration::parse_positive,
            for [Mutex, Hybrid, Follow];
        /// A request that takes longer has failed
        #[arg(value_name = "DURATION")]
        request_timeout: Duration = "5s", duration::parse_positive;
        /// A round trip to Redis, in the model
        #[arg(value_name = "DURATION")]
        round_trip: Duration = "0.2ms", duration::parse;
    }
    "Failures" {
        /// When the origin starts to fail
        #[arg(value_name = "DURATION")]
        outage_at: Duration = "0", duration::parse;
        /// How long it fails for
        #[arg(value_name = "DURATION")]
        outage_for: Duration = "0", duration::parse;
        /// The first to rebuild a key after this time dies, leaving any lock behind
        #[arg(value_name = "DURATION")]
        crash_at: Option<Duration>, duration::parse;
    }
    "Strategies" {
        /// Remember an id that does not exist for this long; 0 is not at all
        #[arg(value_name = "DURATION")]
        null_ttl: Duration = "0", duration::parse,
            for [None, Mutex, LogicalLocal, RateLimit, Scheduled, Xfetch, Hybrid];
        /// Each change at the origin is also written to the cache
        #[arg(num_args = 0, default_missing_value = "true")]
        write_through: bool, switch;
        /// rate-limit: loads a second, with a burst of as many
        #[arg(value_name = "N")]
        load_limit: f64 = "10", number(0.001..=1e8),
            for [RateLimit];
        /// scheduled: the timer's period [default: 80% of --ttl]
        #[arg(value_name = "DURATION")]
        refresh_every: Option<Duration>, duration::parse_positive,
            for [Scheduled];
        /// scheduled: how late each run of the timer is
        #[arg(value_name = "DURATION")]
        timer_late: Duration = "0", duration::parse,
            for [Scheduled];
        /// xfetch: above 1 refreshes earlier
        #[arg(value_name = "B")]
        beta: f64 = "1", number(0.001..=1000.0),
            for [Xfetch];
        /// hybrid: how many keys use logical expiry [default: 1% of --keys]
        #[arg(value_name = "N")]
        hot_keys: Option<u32>, whole(0..=u32::MAX),
            for [Hybrid];
        /// follow: how long after a change sync hears of it
        #[arg(value_name = "DURATION")]
        follow_lag: Duration = "50ms", duration::parse,
            for [Follow];
    }
}

impl SetupFlags {
    pub fn has(&self, name: &str) -> bool {
        self.given().iter().any(|(given, _)| given == name)
    }

    /// The flags as they would be typed.
    pub fn words(&self) -> Vec<String> {
        let mut words = Vec::new();
        for (name, text) in self.given() {
            match switch(text) {
                Ok(true) => words.push(format!("--{name}")),
                // A switch cannot be typed as off, but it can be varied to that one value.
                Ok(false) => words.push(format!("--vary={name}={text}")),
                Err(_) => words.push(format!("--{name}={text}")),
            }
        }
        words.sort();
        words
    }
}

fn no_such_setting(name: &str) -> Failure {
    let names: Vec<String> = SetupFlags::FIELDS
        .iter()
        .map(|field| field.replace('_', "-"))
        .collect();
    let fix = match nearest(name, names.iter().map(String::as_str)) {
        _ if name == "strategy" => "list the strategies after --strategy".to_owned(),
        Some(guess) => format!("did you mean {guess}?"),
        None => format!("choose from {}", names.join(", ")),
    };
    Failure::usage(format!("there is no setting {}", excerpt(name, 40))).fix(fix)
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

fn factor(text: &str) -> Result<f64, Failure> {
    within(
        text.trim_end_matches('x'),
        &(0.001..=LARGEST_FACTOR),
        "number",
    )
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
