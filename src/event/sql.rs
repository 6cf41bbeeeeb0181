//! Events about reading databases.

use super::{Event, Level};
use crate::text::{excerpt, shell_word};

pub enum SqlEvent {
    /// A column that is declared as a boolean holds other numbers than 0 and 1.
    NotBoolean {
        column: String,
    },
    /// A column of text holds JSON, and the server does not say whether that is its type.
    MaybeJson {
        column: String,
    },
    UnusedUrlOption {
        name: String,
    },
    NoEffectOnSqlite {
        flag: &'static str,
    },
    /// `CACHECTL_SQL_URL` stands in for several configured databases.
    VariableHidesUrls,
}

fn type_flag(column: &str, kind: &str) -> String {
    format!("--type {}", shell_word(&format!("{column}={kind}")))
}

impl Event for SqlEvent {
    fn level(&self) -> Level {
        Level::Warning
    }

    fn text(&self) -> String {
        match self {
            SqlEvent::NotBoolean { column } => format!(
                "column {} is declared as a boolean but holds other numbers too; \
                 pass {} to keep its 0 and 1 as numbers",
                excerpt(column, 64),
                type_flag(column, "number")
            ),
            SqlEvent::MaybeJson { column } => format!(
                "column {} holds JSON, but MariaDB does not give its type through a view or an \
                 expression, so it becomes a string; pass {} to nest it, or {} to keep it so",
                excerpt(column, 64),
                type_flag(column, "json"),
                type_flag(column, "string")
            ),
            SqlEvent::NoEffectOnSqlite { flag } => {
                format!("{flag} has no effect: the database is SQLite")
            }
            SqlEvent::VariableHidesUrls => {
                "CACHECTL_SQL_URL replaces every sql-url in the config file, \
                though they differ, so all caches read the one database; unset it, and write \
                ${NAME} in each sql-url for its password"
                    .to_owned()
            }
            SqlEvent::UnusedUrlOption { name } => format!(
                "the option {} in the database URL has no effect; \
                 docs/databases.md lists those that do",
                excerpt(name, 40)
            ),
        }
    }
}
