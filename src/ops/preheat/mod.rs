//! `preheat`: writes every row of a source.
//!
//! `steps` has the order of the work, `checks` what is looked at first, and `load` the writing.

mod baseline;
mod checks;
mod encode;
mod load;
mod steps;

pub use encode::Encoded;
pub use load::{Counts, Load, Only};
pub use steps::{Newer, Preheat};
