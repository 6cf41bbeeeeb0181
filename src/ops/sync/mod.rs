//! `sync`: makes a cache equal to its source.
//!
//! A `pass` streams the source and compares every row with its key. The stream only says which keys
//! to look at: what is written always comes from a load under the key's lock, by the engine of
//! `refresh`. Between passes, the `follower` does the same for the keys that a feed names, and
//! `watch` notices a Redis that has lost data.

mod follower;
mod gone;
mod pass;
mod rule;
mod serve;
mod survey;
mod watch;

pub use follower::Following;
pub use pass::{Findings, Pass};
pub use rule::{Equalize, NoRow};
pub use serve::Serve;
