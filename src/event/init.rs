//! Events about describing a Redis.

use super::{Event, Level};
use crate::text::{excerpt, printable};

pub enum InitEvent {
    TableSkipped {
        table: String,
        reason: String,
    },
    /// A clock time with no zone is written, and nothing shows which zone is meant.
    ZoneGuessed {
        cache: String,
        zone: String,
    },
    /// A database was named, and it has no table that the user may read.
    NoTables,
}

impl Event for InitEvent {
    fn level(&self) -> Level {
        match self {
            InitEvent::TableSkipped { .. } => Level::Note,
            _ => Level::Warning,
        }
    }

    fn text(&self) -> String {
        match self {
            InitEvent::TableSkipped { table, reason } => {
                format!("the table {} was not tried: {reason}", excerpt(table, 64))
            }
            InitEvent::ZoneGuessed { cache, zone } => format!(
                "{}: the expiry is a clock time, and nothing shows its zone; correct the guess \
                 of {zone} if the application runs in another",
                printable(cache)
            ),
            InitEvent::NoTables => {
                "the database has no table that this user may read; check --sql-url".to_owned()
            }
        }
    }
}
