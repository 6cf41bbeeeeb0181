//! Events about following a database's changes.

use std::fmt;

use super::{Event, Level};
use crate::error::Failure;
use crate::text::{excerpt, list};

/// Why the changes since the last pass cannot be told as keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PassReason {
    Reconnected,
    /// Passes stand in for the feed.
    Unfollowed,
    FollowedAgain,
    /// A key that only a pass had named has lost its row.
    RowsGone,
    Backlog,
    /// Each of these four has the table's name.
    NoKey(String),
    Statement(String),
    Altered(String),
    Cascade(String),
    TwoPhaseCommit,
    UnknownEvent(u8),
    UnreadableLine,
    NotApplied,
    RedisFlushed,
    RedisReplaced,
}

impl PassReason {
    /// Whether it tells of a change in the database, which may not be visible yet.
    pub fn is_a_change(&self) -> bool {
        use PassReason::*;
        !matches!(
            self,
            Reconnected | Unfollowed | NotApplied | RedisFlushed | RedisReplaced
        )
    }

    pub fn is_a_loss_of_data(&self) -> bool {
        matches!(self, PassReason::RedisFlushed | PassReason::RedisReplaced)
    }
}

impl fmt::Display for PassReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            PassReason::Reconnected => write!(f, "the connection to the database was lost"),
            PassReason::Unfollowed => write!(f, "its changes cannot be read"),
            PassReason::FollowedAgain => write!(f, "its changes could not be read for a while"),
            PassReason::RowsGone => write!(f, "rows have gone that no change announced"),
            PassReason::Backlog => write!(f, "more keys changed than can be held"),
            PassReason::NoKey(table) => write!(f, "a change in {table} does not name its key"),
            PassReason::Statement(table) => write!(f, "a statement may have changed {table}"),
            PassReason::Altered(table) => write!(f, "{table} was altered"),
            PassReason::Cascade(table) => write!(f, "a delete may have cascaded to {table}"),
            PassReason::TwoPhaseCommit => write!(f, "an XA transaction was committed"),
            PassReason::UnknownEvent(kind) => {
                write!(f, "the log has an unreadable event of type {kind}")
            }
            PassReason::RedisFlushed => write!(f, "Redis was flushed"),
            PassReason::RedisReplaced => write!(f, "Redis may have restarted or failed over"),
            PassReason::NotApplied => write!(f, "some changes could not be written"),
            PassReason::UnreadableLine => write!(f, "a line of changes cannot be read"),
        }
    }
}

pub enum FeedEvent {
    /// A connection was lost, or could not be made again.
    Lost(Failure),
    Restored,
    /// `key` has the names of the table's columns in place of its fields.
    FollowedByKey {
        table: String,
        key: Vec<u8>,
    },
    FollowedByPasses {
        table: String,
    },
    NotFollowed {
        table: String,
    },
    MinimalRowImage {
        table: String,
    },
    RowFilter {
        table: String,
    },
    MayCountAsStandby,
    UnreadableLine {
        place: String,
        reason: &'static str,
    },
    UnindexedColumn {
        column: String,
        tables: Vec<String>,
    },
}

impl Event for FeedEvent {
    fn level(&self) -> Level {
        match self {
            FeedEvent::Restored
            | FeedEvent::FollowedByKey { .. }
            | FeedEvent::FollowedByPasses { .. }
            | FeedEvent::NotFollowed { .. } => Level::Note,
            _ => Level::Warning,
        }
    }

    fn recurs(&self) -> bool {
        matches!(self, FeedEvent::Lost(_) | FeedEvent::Restored)
    }

    fn text(&self) -> String {
        match self {
            FeedEvent::Restored => "changes can be read again".to_owned(),
            FeedEvent::Lost(failure) if failure.needs_the_user() => {
                format!("changes cannot be read: {failure}")
            }
            FeedEvent::Lost(failure) => {
                format!("changes cannot be read: {}; trying again", failure.message)
            }
            FeedEvent::FollowedByKey { table, key } => {
                format!("a change in {table} leads to {}", excerpt(key, 200))
            }
            FeedEvent::FollowedByPasses { table } => {
                format!("a change in {table} names no key, so it leads to a whole pass")
            }
            FeedEvent::NotFollowed { table } => {
                format!("changes in {table} are passed over; if they count, name it with --table")
            }
            FeedEvent::MinimalRowImage { table } => format!(
                "under binlog_row_image=MINIMAL, a change in {table} does not name its key, so it \
                 leads to a whole pass; set binlog_row_image=FULL"
            ),
            FeedEvent::RowFilter { table } => format!(
                "the publication has a WHERE for {table}, so a change to a row outside it waits \
                 for the next pass; publish every row that the query reads"
            ),
            FeedEvent::MayCountAsStandby => "synchronous_standby_names has a *, so PostgreSQL may \
                take cachectl for a synchronous standby; list the real ones by name"
                .to_owned(),
            FeedEvent::UnreadableLine { place, reason } => {
                format!("{place} is passed over: {reason}")
            }
            FeedEvent::UnindexedColumn { column, tables } => format!(
                "each poll reads all of {}; put an index on {}",
                list(tables),
                excerpt(column, 64)
            ),
        }
    }
}
