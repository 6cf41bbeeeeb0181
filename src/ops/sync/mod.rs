//! `sync`: makes a cache equal to its source.
//!
//! A `pass` streams the source and compares every row with its key. The stream only says which keys
//! to look at: what is written always comes from a load under the key's lock, by the engine of
//! `refresh`. In a service, `serve` does the same for the keys in a cache's queue.

mod gone;
mod pass;
mod rule;
mod serve;
mod survey;

pub use pass::{Pass, PassFindings};
pub use rule::{Equalize, NoRow};
