//! Why a service makes a pass. The reason decides how soon, and is in the JSON output.

use std::fmt;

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
    /// Each of these five has the table's name.
    NoKey(String),
    Statement(String),
    Altered(String),
    Cascade(String),
    UpdateCascade(String),
    TwoPhaseCommit,
    UnknownEvent(u8),
    UnreadableLine,
    NotApplied,
    RedisFlushed,
    RedisReplaced,
    /// `--watch` has missed what others wrote.
    Unwatched,
}

impl PassReason {
    /// Whether it tells of a change in the database, which may not be visible yet.
    pub fn is_a_change(&self) -> bool {
        use PassReason::*;
        !matches!(
            self,
            Reconnected | Unfollowed | NotApplied | RedisFlushed | RedisReplaced | Unwatched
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
            PassReason::UpdateCascade(table) => {
                write!(f, "an update may have cascaded to {table}")
            }
            PassReason::TwoPhaseCommit => write!(f, "an XA transaction was committed"),
            PassReason::UnknownEvent(kind) => {
                write!(f, "the log has an unreadable event of type {kind}")
            }
            PassReason::RedisFlushed => write!(f, "Redis was flushed"),
            PassReason::RedisReplaced => write!(f, "Redis may have restarted or failed over"),
            PassReason::Unwatched => write!(f, "writes by others to Redis may have been missed"),
            PassReason::NotApplied => write!(f, "some changes could not be written"),
            PassReason::UnreadableLine => write!(f, "a line of changes cannot be read"),
        }
    }
}
