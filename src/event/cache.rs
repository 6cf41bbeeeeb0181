//! Events about reading and changing keys.

use super::{Event, Level};

pub enum CacheEvent {
    NoEffect {
        flag: &'static str,
        because: &'static str,
    },
}

impl Event for CacheEvent {
    fn level(&self) -> Level {
        Level::Warning
    }

    fn text(&self) -> String {
        match self {
            CacheEvent::NoEffect { flag, because } => format!("{flag} has no effect: {because}"),
        }
    }
}
