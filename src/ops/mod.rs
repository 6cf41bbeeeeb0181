//! A folder a job. They emit events and print nothing.

pub mod families;
pub mod init;
pub mod learn;
