//! `preheat`: writes every row of a source.

mod baseline;
mod checks;
mod encode;
mod load;
mod steps;

pub use encode::Encoded;
pub use load::{Counts, Load, Only};
pub use steps::{Newer, Preheat};
