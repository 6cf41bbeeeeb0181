//! `inspect`: the state of each selected key, and a census of them all.

mod census;
mod survey;

pub use census::{Bucket, Census, Inspected, Mark};
pub use survey::KeyDetails;
pub use survey::{Inspect, explain_nothing_found};
