//! A database, and how a connection to it is to be set up.

use std::time::Duration;

use super::url::SqlUrl;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SessionPurpose {
    /// One long result, which may take any time as long as rows keep coming.
    Stream,
    /// Short queries, each of which the server is told to give up after the load timeout.
    Loads,
}

/// Connections with equal targets can stand in for each other.
#[derive(Clone, PartialEq, Eq)]
pub struct Target {
    pub url: SqlUrl,
    pub zone: Option<String>,
    pub connect_timeout: Duration,
    pub load_timeout: Duration,
    pub max_row_size: usize,
    pub purpose: SessionPurpose,
}
