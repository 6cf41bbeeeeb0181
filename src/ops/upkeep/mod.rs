//! The small writers. Each makes a plan for each key, and leaves the rest to the write path.

mod delete;
mod expire;
mod promote;
mod put;
mod rebuilds;
mod restore;
mod set;
mod sweep;
mod unlock;
mod unsuitable;

pub use delete::{delete, removal};
pub use expire::{Expire, mark_stale};
pub use promote::{hottest, promote};
pub use put::{NewData, put};
pub use rebuilds::WITH_LOCKS;
pub use restore::Restore;
pub use set::{Assignment, Members};
pub use sweep::Sweep;
pub use unlock::{LiveLocks, unlock};
