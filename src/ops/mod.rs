//! A folder a job. They emit events and print nothing.

pub mod learn;
