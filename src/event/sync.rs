//! Events about keeping a cache equal to its source.

use super::feed::PassReason;
use super::{Event, Level};
use crate::error::Failure;
use crate::text::count;

pub enum SyncEvent {
    CannotFindGone,
    /// In a service, where the other keys are still kept equal.
    Refused(Failure),
    /// Redis or a source has begun to fail.
    Unwell(Failure),
    /// A cache that is not reloaded has no passes to make up for it.
    Missed(PassReason),
    NoPasses,
    DeletesAreKept,
    OnlyFollowed {
        cache: String,
    },
    Drift,
    UnreadableLines(u64),
}

impl Event for SyncEvent {
    fn level(&self) -> Level {
        match self {
            SyncEvent::NoPasses | SyncEvent::DeletesAreKept | SyncEvent::OnlyFollowed { .. } => {
                Level::Note
            }
            _ => Level::Warning,
        }
    }

    fn recurs(&self) -> bool {
        matches!(
            self,
            SyncEvent::Refused(_) | SyncEvent::Unwell(_) | SyncEvent::Missed(_) | SyncEvent::Drift
        )
    }

    fn text(&self) -> String {
        match self {
            SyncEvent::CannotFindGone => {
                "this server cannot list its keys, so those whose rows are gone cannot be found"
                    .to_owned()
            }
            SyncEvent::Refused(failure) | SyncEvent::Unwell(failure) => failure.line(),
            SyncEvent::Missed(reason) => format!(
                "changes were missed, because {reason}; their keys stay as they are until they \
                 expire, or `cachectl expire` marks them all"
            ),
            SyncEvent::NoPasses => {
                "under --on-change expire or delete there is nothing to compare, so \
                changes from before now are missed"
                    .to_owned()
            }
            SyncEvent::OnlyFollowed { cache } => format!(
                "the cache {cache} is left out: under its on-change, it can only follow changes"
            ),
            SyncEvent::DeletesAreKept => {
                "a deleted row keeps its key, unless you pass --on-gone delete --yes".to_owned()
            }
            SyncEvent::Drift => "a pass has mended keys that no change announced; \
                docs/following.md lists the causes"
                .to_owned(),
            SyncEvent::UnreadableLines(lines) => {
                format!("{} could not be read", count(*lines, "line"))
            }
        }
    }
}
