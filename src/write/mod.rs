//! The one way to change keys: plan, guard, back up, swap, audit.
//!
//! An operation reads keys and makes a [`Plan`] for each, with `replace` and `guard` saying what
//! may be written. A [`Writer`] backs the changes up, makes them by compare-and-set, and at the end
//! audits them if a server may have lost data. A preview is the same plan, not applied.

mod audit;
pub mod backup;
mod blind;
mod change;
pub mod drift;
pub mod guard;
mod intent;
mod journal;
mod lost_reply;
pub mod memory;
mod objection;
pub mod replace;
mod replacer;
mod servers;
mod writer;

pub use audit::{WriteRecord, Writes, Written};
pub use blind::{Blind, KeyValues};
pub use change::{Digest, Plan};
pub use intent::Intent;
pub use lost_reply::unconfirmed;
pub use memory::MemoryGuard;
pub use replacer::Replacer;
pub use servers::Servers;
pub use writer::{Mode, Writer};

/// Whether `guard` stops a write that the application could not read. `--allow layout` lifts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutGuard {
    On,
    Off,
}
