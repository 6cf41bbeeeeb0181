//! How a simulation counts time and items.

use std::time::Duration;

/// Nanoseconds since the run began.
pub type Time = i64;

pub const MICRO: Time = 1000;
pub const MILLI: Time = 1000 * MICRO;
pub const SECOND: Time = 1000 * MILLI;

/// Items are numbered by popularity. Ids from `Setup::keys` up do not exist.
pub type Id = u32;

/// Capped, so that a few lengths can be added without overflow.
pub fn nanos(duration: Duration) -> Time {
    duration.as_nanos().min(Time::MAX as u128 / 4) as Time
}
