//! Rows from files, databases and commands, turned into keys and payloads.
//!
//! A reader cuts its input into `block`s of raw records; `prepare` gives each record its key and
//! payload; `check` runs both over a whole source and keeps the result in a `spool` file. So what
//! is written later is exactly what was checked, even if the file changes meanwhile. `loader`
//! fetches the rows of given keys. Where rows share a key, `group` makes one payload of them.

mod bad_rows;
mod block;
mod cell;
mod check;
mod columns;
mod examine;
mod exec;
mod feed;
mod file;
mod finding;
mod group;
mod loaded;
mod loader;
mod prepare;
mod shape;
mod spool;
mod sql;
mod template;
mod timer;

use std::path::PathBuf;

pub use cell::Type;
pub use check::{Checked, check, check_even_if_empty};
pub use examine::examine;
pub use feed::{Clue, Feed, Followed, Inbox, KeySearch, News, Polled, TableRule};
pub use file::{CsvDialect, Escape, FileFormat, FileSource, Quote};
pub use finding::{CheckLevel, SourceCheck};
pub use group::{ArrayTemplate, Grouping};
pub use loaded::{Entry, Loaded};
pub use loader::Loader;
pub use shape::{Rename, RowWish, Shape};
pub use spool::Cursor;
pub use sql::{Databases, SqlSource, SqlUrl, catalog};
pub use template::sample_row;
pub use timer::LoadTimer;

pub const MAX_COLUMNS: usize = 4096;

#[derive(Clone)]
pub enum Source {
    File(FileSource),
    Sql(SqlSource),
    Exec {
        command: String,
        /// Empty for the current one.
        folder: PathBuf,
        max_row_size: usize,
    },
}

impl Source {
    /// What messages call it.
    pub fn name(&self) -> String {
        match self {
            Source::File(file) => file.name(),
            Source::Sql(_) => "the query".to_owned(),
            Source::Exec { .. } => "the --exec command".to_owned(),
        }
    }

    /// False for a database with no query, of which only the log can be read.
    pub fn gives_rows(&self) -> bool {
        !matches!(self, Source::Sql(sql) if sql.query.is_none() && sql.query_one.is_none())
    }

    pub fn can_list_rows(&self) -> bool {
        match self {
            Source::File(_) => true,
            Source::Sql(sql) => sql.query.is_some(),
            Source::Exec { .. } => false,
        }
    }

    /// Whether an item that the source's stream leaves out is really gone.
    pub fn lists_all(&self) -> bool {
        match self {
            Source::File(_) => true,
            Source::Sql(sql) => sql.lists_all(),
            Source::Exec { .. } => false,
        }
    }

    fn place(&self, position: u64) -> String {
        match self {
            Source::File(file) => file.place(position),
            _ => format!("row {position} of {}", self.name()),
        }
    }
}
