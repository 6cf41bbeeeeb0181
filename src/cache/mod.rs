//! What a cache is, which keys belong to it, and what can become of each. It changes nothing.
//!
//! `Cache` itself is in `parts`.

mod caches;
mod deserializer;
mod hottest;
mod parts;
mod report;
pub mod sample;
mod selection;
mod tally;
mod walk;

pub use caches::Caches;
pub use deserializer::Deserializer;
pub use hottest::Ranking;
pub use parts::{
    Cache, Keys, LockRule, MaxGone, OnChange, OnGone, Origin, Policy, describe, note_assumed_zone,
    warn_of_extra_members,
};
pub use report::{Effect, Outcome, Report, Sink};
pub use selection::{Names, Selected, Selection};
pub use tally::Tally;
pub use walk::{Walk, WalkedKey};
