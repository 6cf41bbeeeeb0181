//! The flags that describe the load and the system. Each is optional, and replaces its field of a
//! scenario's `Setup`.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use crate::error::Failure;
use crate::simulate::setup::{MOST_KEYS, Overflow, Setup};
use crate::text::{excerpt, nearest};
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
/// merge, of `--vary`, or of the command that repeats a run.
macro_rules! settings {
    ($($(#[$attribute:meta])* $field:ident: $kind:ty = $parse:expr;)*) => {
        #[derive(Clone, Default, clap::Args)]
        pub struct SetupFlags {$(
            $(#[$attribute])*
            #[arg(long, value_parser = |text: &str| Typed::<$kind>::parse(text, $parse))]
            $field: Option<Typed<$kind>>,
        )*}

        impl SetupFlags {
            const FIELDS: &[&str] = &[$(stringify!($field)),*];

            /// Gives one flag, by its name.
            pub fn set(&mut self, name: &str, text: &str) -> Result<(), Failure> {
                match name.replace('-', "_").as_str() {
                    $(stringify!($field) => self.$field = Some(Typed::parse(text, $parse)?),)*
                    _ => return Err(no_such_setting(name)),
                }
                Ok(())
            }

            /// These flags, and those of `lower` that are not among them.
            pub fn over(&self, lower: &SetupFlags) -> SetupFlags {
                SetupFlags {$(
                    $field: self.$field.clone().or_else(|| lower.$field.clone()),
                )*}
            }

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
    #[arg(help_heading = "Load", value_name = "S")]
    zipf: f64 = number(0.0..=10.0);
    /// An entry's lifetime, as a Redis TTL or a logical one [default: 4s]
    #[arg(help_heading = "Load", value_name = "DURATION")]
    ttl: Duration = duration::parse_positive;
    /// Add up to this much to each lifetime: 10% or 5s [default: 0]
    #[arg(help_heading = "Load", value_name = "AMOUNT")]
    jitter: Jitter = Jitter::parse;
    /// Keys start at random ages, as in a cache that has run for long
    #[arg(help_heading = "Load", num_args = 0, default_missing_value = "true")]
    stagger: bool = switch;
    /// Keys start absent
    #[arg(help_heading = "Load", num_args = 0, default_missing_value = "true")]
    cold: bool = switch;
    /// The share of requests for ids that do not exist [default: 0]
    #[arg(help_heading = "Load", value_name = "SHARE")]
    absent_share: f64 = share;
    /// How many such ids there are [default: 100]
    #[arg(help_heading = "Load", value_name = "N")]
    absent_keys: u32 = whole(1..=MOST_KEYS);
    /// Rows changed at the origin a second [default: 0]
    #[arg(help_heading = "Load", value_name = "N")]
    update_rate: f64 = number(0.0..=1e6);
    /// The same seed gives the same arrivals [default: 1]
    #[arg(help_heading = "Load", value_name = "N")]
    seed: u64 = whole(0..=u64::MAX);
    /// Multiply the traffic [default: 1]
    #[arg(help_heading = "Load", value_name = "FACTOR")]
    scale: f64 = factor;
    /// Multiply the traffic from --spike-at, for --spike-for
    #[arg(help_heading = "Load", value_name = "FACTOR")]
    spike: f64 = factor;
    /// When the spike begins [default: 0]
    #[arg(help_heading = "Load", value_name = "DURATION")]
    spike_at: Duration = duration::parse;
    /// How long it lasts [default: to the end]
    #[arg(help_heading = "Load", value_name = "DURATION")]
    spike_for: Duration = duration::parse_positive;

    /// How long one load takes [default: 200ms]
    #[arg(help_heading = "System", value_name = "DURATION")]
    origin_latency: Duration = duration::parse;
    /// Add up to this much to each load: 50% or 100ms [default: 0]
    #[arg(help_heading = "System", value_name = "AMOUNT")]
    origin_jitter: Jitter = Jitter::parse;
    /// Loads that the origin serves at once; the rest queue [default: 100]
    #[arg(help_heading = "System", value_name = "N")]
    origin_pool: u32 = whole(1..=u32::MAX);
    /// Past this many at once, loads slow each other down [default: never]
    #[arg(help_heading = "System", value_name = "N")]
    origin_cores: u32 = whole(1..=u32::MAX);
    /// Copies of the application [default: 10]
    #[arg(help_heading = "System", value_name = "N")]
    instances: u32 = whole(1..=10_000);
    /// Request threads in each instance [default: 200]
    #[arg(help_heading = "System", value_name = "N")]
    app_threads: u32 = whole(1..=u32::MAX);
    /// Rebuild threads in each instance [default: 10]
    #[arg(help_heading = "System", value_name = "N")]
    rebuild_pool: u32 = whole(1..=10_000);
    /// Rebuilds that may wait in each instance [default: unbounded]
    #[arg(help_heading = "System", value_name = "N")]
    rebuild_queue: u32 = whole(0..=u32::MAX);
    /// When that queue is full: drop the rebuild and leave its lock, or caller-runs [default: drop]
    #[arg(help_heading = "System", value_name = "POLICY")]
    rebuild_overflow: Overflow = overflow;
    /// How long a lock lasts; it is not renewed [default: 10s]
    #[arg(help_heading = "System", value_name = "DURATION")]
    lock_ttl: Duration = duration::parse_positive;
    /// How long a reader sleeps when the mutex is taken [default: 50ms]
    #[arg(help_heading = "System", value_name = "DURATION")]
    retry: Duration = duration::parse_positive;
    /// A request that takes longer has failed [default: 5s]
    #[arg(help_heading = "System", value_name = "DURATION")]
    request_timeout: Duration = duration::parse_positive;
    /// A round trip to Redis, in the model [default: 0.2ms]
    #[arg(help_heading = "System", value_name = "DURATION")]
    round_trip: Duration = duration::parse;

    /// When the origin starts to fail [default: 0]
    #[arg(help_heading = "Failures", value_name = "DURATION")]
    outage_at: Duration = duration::parse;
    /// How long it fails for [default: 0]
    #[arg(help_heading = "Failures", value_name = "DURATION")]
    outage_for: Duration = duration::parse;
    /// The first to rebuild a key after this time dies, leaving any lock behind
    #[arg(help_heading = "Failures", value_name = "DURATION")]
    crash_at: Duration = duration::parse;

    /// Remember an id that does not exist for this long; 0 is not at all [default: 0]
    #[arg(help_heading = "Strategies", value_name = "DURATION")]
    null_ttl: Duration = duration::parse;
    /// Each change at the origin is also written to the cache
    #[arg(help_heading = "Strategies", num_args = 0, default_missing_value = "true")]
    write_through: bool = switch;
    /// rate-limit: loads a second, with a burst of as many [default: 10]
    #[arg(help_heading = "Strategies", value_name = "N")]
    load_limit: f64 = number(0.001..=1e8);
    /// scheduled: the timer's period [default: 80% of --ttl]
    #[arg(help_heading = "Strategies", value_name = "DURATION")]
    refresh_every: Duration = duration::parse_positive;
    /// scheduled: how late each run of the timer is [default: 0]
    #[arg(help_heading = "Strategies", value_name = "DURATION")]
    timer_late: Duration = duration::parse;
    /// xfetch: above 1 refreshes earlier [default: 1]
    #[arg(help_heading = "Strategies", value_name = "B")]
    beta: f64 = number(0.001..=1000.0);
    /// hybrid: how many keys use logical expiry [default: 1% of --keys]
    #[arg(help_heading = "Strategies", value_name = "N")]
    hot_keys: u32 = whole(0..=u32::MAX);
    /// follow: how long after a change sync hears of it [default: 50ms]
    #[arg(help_heading = "Strategies", value_name = "DURATION")]
    follow_lag: Duration = duration::parse;
}

impl SetupFlags {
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
    within(text.trim_end_matches('x'), &(0.001..=1000.0), "number")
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

#[cfg(test)]
mod tests {
    use clap::{Args, ValueEnum};

    use super::*;
    use crate::simulate::scenario::Scenario;

    #[track_caller]
    fn assert_gives(flags: &SetupFlags, expected: &Setup) {
        let mut setup = Setup::default();
        flags.apply(&mut setup);
        assert_eq!(format!("{setup:?}"), format!("{expected:?}"));
    }

    #[test]
    fn the_flags_listed_for_a_scenario_give_its_setup() {
        for scenario in Scenario::value_variants() {
            let mut flags = SetupFlags::default();
            for word in scenario.flags().split_whitespace() {
                let (name, text) = word[2..].split_once('=').unwrap_or((&word[2..], "true"));
                flags.set(name, text).unwrap();
            }
            assert_gives(&flags, &scenario.setup());
        }
    }

    #[test]
    fn the_defaults_in_the_help_are_the_real_ones() {
        let mut flags = SetupFlags::default();
        let mut in_words = Vec::new();
        for flag in SetupFlags::augment_args(clap::Command::new("test")).get_arguments() {
            let name = flag.get_long().unwrap();
            let help = flag.get_help().unwrap().to_string();
            if let Some((_, default)) = help.split_once("[default: ")
                && flags.set(name, default.trim_end_matches(']')).is_err()
            {
                in_words.push(name.to_owned());
            }
        }
        assert_gives(&flags, &Setup::default());
        assert_eq!(
            in_words,
            [
                "spike-for",
                "origin-cores",
                "rebuild-queue",
                "refresh-every",
                "hot-keys"
            ]
        );
    }
}
