//! The operations. They hand each key's report to a sink and their warnings to the run, and print nothing.

pub mod doctor;
pub mod families;
pub mod get;
pub mod init;
pub mod inspect;
pub mod learn;
pub mod preheat;
pub mod queue;
pub mod refresh;
mod rows;
pub mod service;
pub mod sources;
pub mod sync;
#[cfg(test)]
mod tests;
mod turns;
pub mod upkeep;
pub mod verify;
mod work;

pub use learn::{complete_formats, learn_only};
pub use work::Work;
