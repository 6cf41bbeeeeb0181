//! Sends the same seeded arrivals through each caching strategy.
//!
//! A strategy is an `async fn` in `strategy`, written as an application would write it. It runs in
//! a `world` of threads, pools and an origin, on the small scheduler in `tasks`. The only thing
//! that differs between the model and a live run is the `engine`: the clock and the cache.

pub mod assertion;
pub mod comparison;
mod engine;
pub mod forecast;
pub mod html;
mod live;
mod metrics;
mod model;
mod origin;
mod run;
mod scenario;
mod setup;
mod strategy;
mod tasks;
pub mod verdict;
mod workload;
mod world;

pub use metrics::{Metrics, Moment};
pub use run::{Start, on_model, on_redis};
pub use scenario::Scenario;
pub use setup::{MOST_KEYS, Overflow, Setup};
pub use strategy::Strategy;

/// Nanoseconds since the run began.
type Time = i64;

const MILLI: Time = 1_000_000;

fn nanos(duration: std::time::Duration) -> Time {
    duration.as_nanos().min(Time::MAX as u128 / 4) as Time
}
