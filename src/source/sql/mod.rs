//! Rows from MySQL, MariaDB, PostgreSQL and SQLite, over read-only connections.
//!
//! Each row becomes a JSON object and then goes the way of a JSON Lines row. The whole query and
//! the one-key query both read the server's text protocol, so a row has the same bytes either way.

mod lookup;
mod mysql;
mod postgres;
mod query;
mod session;
mod sqlite;
mod url;
mod value;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use lookup::Lookup;
pub use url::SqlUrl;

use super::Shape;
use super::block::{Block, Emit, Form};
use crate::error::Failure;
use query::Query;
use session::Session;

/// What all the SQL sources of a run share.
#[derive(Default)]
pub struct Databases {
    /// Connections at rest, each with the lookup that it is prepared for.
    idle: Mutex<Vec<(u64, Session)>>,
    notes: Mutex<BTreeSet<String>>,
}

#[derive(Clone)]
pub struct SqlSource {
    pub url: SqlUrl,
    pub query: Option<String>,
    pub query_one: Option<String>,
    pub zone: Option<String>,
    pub connect_timeout: Duration,
    /// The longest wait for a row.
    pub load_timeout: Duration,
    pub max_row_size: usize,
    pub shared: Arc<Databases>,
}

impl SqlSource {
    /// Streams the whole query as fast as it comes, so that no cursor stays open while writing.
    pub(super) fn read(&self, shape: &Shape, emit: &mut Emit) -> Result<(), Failure> {
        let text = self.query.as_deref().ok_or_else(|| {
            Failure::usage("--query-one loads one key and cannot list rows")
                .fix("add --query 'select ...'")
        })?;
        let query = Query::whole(text, self.url.dialect())?;
        let mut session = Session::open(self, None)?;
        let columns = session.describe(&query, shape, None)?;
        let (mut block, mut position) = (Block::new(Form::Json), 0);
        session.fetch(&query, &columns, &[], None, &mut |row| {
            position += 1;
            block.push(position, &[row]);
            block.flush(false, emit)
        })?;
        block.flush(true, emit)
    }

    /// Whether an item that the whole query leaves out is really gone.
    pub fn lists_all(&self) -> bool {
        let whole = self
            .query
            .as_ref()
            .and_then(|text| Query::whole(text, self.url.dialect()).ok());
        self.query_one.is_none() && whole.is_some_and(|query| !query.is_limited())
    }

    fn note(&self, text: String) {
        self.shared
            .notes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(text);
    }

    pub(super) fn notes(&self) -> Vec<String> {
        self.shared
            .notes
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .iter()
            .cloned()
            .collect()
    }
}
