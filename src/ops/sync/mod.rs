//! `sync`: makes a cache equal to its source.
//!
//! A `pass` streams the source and compares every row with its key. The stream only says which keys
//! to look at: what is written always comes from a load under the key's lock, by the engine of
//! `refresh`. Only a follower that fills an empty cache writes rows of the stream, since the log tells
//! it which of them have changed. In a service, `serve` does the same for the keys in a cache's queue.

mod gone;
mod pass;
mod rule;
mod serve;
mod survey;

pub use pass::{Pass, PassFindings};
pub use rule::{Equalize, NoRow};
