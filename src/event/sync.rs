//! Events about keeping a cache equal to its source.

use super::{Event, Level};
use crate::error::Failure;

pub enum SyncEvent {
    CannotFindGone,
    /// In a service, where the other keys are still kept equal.
    RemovalRefused(Failure),
}

impl Event for SyncEvent {
    fn level(&self) -> Level {
        Level::Warning
    }

    fn text(&self) -> String {
        match self {
            SyncEvent::CannotFindGone => {
                "this server cannot list its keys, so those whose rows are gone cannot be found"
                    .to_owned()
            }
            SyncEvent::RemovalRefused(failure) => failure.line(),
        }
    }
}
