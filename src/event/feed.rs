//! Events about following a database's changes.

use std::fmt;

use super::{Event, Level};
use crate::error::{Exit, Failure};
use crate::text::{excerpt, list};

/// Why the changes since the last pass cannot be told as keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PassReason {
    Reconnected,
    Backlog,
}

impl fmt::Display for PassReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            PassReason::Reconnected => write!(f, "the connection to the database was lost"),
            PassReason::Backlog => write!(f, "more keys changed than can be held"),
        }
    }
}

pub enum FeedEvent {
    /// A connection was lost, or could not be made again.
    Lost(Failure),
    UnindexedColumn {
        column: String,
        tables: Vec<String>,
    },
}

impl Event for FeedEvent {
    fn level(&self) -> Level {
        Level::Warning
    }

    fn text(&self) -> String {
        match self {
            FeedEvent::Lost(failure) if failure.exit == Exit::Usage => {
                format!("changes cannot be read: {failure}")
            }
            FeedEvent::Lost(failure) => {
                format!("changes cannot be read: {}; trying again", failure.message)
            }
            FeedEvent::UnindexedColumn { column, tables } => format!(
                "each poll reads all of {}; put an index on {}",
                list(tables),
                excerpt(column, 64)
            ),
        }
    }
}
