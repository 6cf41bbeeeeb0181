//! Stored values: what they are, and how the application writes them. Pure.

pub mod envelope;
pub mod format;
