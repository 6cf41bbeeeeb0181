//! Stored values: what they are, and how the application writes them. Pure.

pub mod collection;
mod date;
pub mod drift;
pub mod envelope;
pub mod format;
pub mod learn;
pub mod payload;
