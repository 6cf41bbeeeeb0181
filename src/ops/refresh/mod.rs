//! Rebuilding keys as the application does: lock, read, load, compare-and-set, release.
//!
//! The `engine` takes those steps, for `refresh`, `get` and `sync` alike. A [`Rule`] tells it which
//! keys are due, and what to do with what it loads.

mod batches;
mod engine;
mod loads;
mod locks;
mod renew;
mod round;
mod rule;

pub use engine::Reloader;
pub use renew::Renew;
pub use round::{MinRows, Refresh};
pub use rule::{Decision, Job, Rule, when_gone};
