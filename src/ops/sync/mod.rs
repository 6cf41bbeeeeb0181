//! `sync`: makes a cache equal to its source.
//!
//! A `pass` streams the source and compares every row with its key. The stream only says which keys
//! to look at: what is written always comes from a load under the key's lock, by the engine of
//! `refresh`. Between passes, the `follower` does the same for the keys that a feed names.

mod follower;
mod gone;
mod pass;
mod rule;
mod serve;

pub use pass::{Findings, Pass};
pub use rule::Equalize;
pub use serve::Serve;
