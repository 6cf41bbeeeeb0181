//! Changed rows that name no key, and how their keys are found.

use crate::error::Failure;
use crate::key::{Key, Template, glob_escape};
use crate::run::Run;
use crate::source::sql::{GivenRow, KeyQuery, TableName};
use crate::source::{Shape, SqlSource};

const NULL_LENGTH: u32 = u32::MAX;

/// The values of a changed row that lead to its keys, packed so that a queue can hold them.
///
/// For a [`KeySearch`] they are those that its query needs. For a scan they are the key's fields,
/// and a field with no value may be anything.
#[derive(Default)]
pub struct Clue(pub Vec<u8>);

impl Clue {
    pub(super) fn push(&mut self, value: Option<&[u8]>) {
        let length = value.map_or(NULL_LENGTH, |value| value.len() as u32);
        self.0.extend(length.to_le_bytes());
        self.0.extend(value.unwrap_or_default());
    }

    pub fn values(&self) -> GivenRow<'_> {
        let mut values = Vec::new();
        let mut rest = &self.0[..];
        while let Some((length, after)) = rest.split_first_chunk() {
            let value = after.get(..u32::from_le_bytes(*length) as usize);
            rest = &after[value.map_or(0, <[u8]>::len)..];
            values.push(value);
        }
        values
    }

    /// The SCAN pattern that covers the keys with these fields.
    pub fn pattern(&self, template: &Template) -> Vec<u8> {
        let values = self.values();
        template.pattern_with(|field| match values.get(field) {
            Some(Some(value)) => glob_escape(value),
            _ => b"*".to_vec(),
        })
    }
}

/// Asks a cache's database which keys depend on rows of one table.
pub struct KeySearch {
    pub(super) table: TableName,
    pub(super) query: KeyQuery,
    pub(super) source: SqlSource,
    pub(super) shape: Shape,
}

impl KeySearch {
    pub fn table(&self) -> String {
        self.table.to_string()
    }

    /// Whether the changed rows are joined to these columns of this table first.
    pub(super) fn starts_at(&self, table: &TableName, columns: &[String]) -> bool {
        self.query
            .through
            .first()
            .is_some_and(|first| first.table.matches(table) && first.columns == columns)
    }

    /// `None` if there are too many.
    pub fn keys(&self, clues: &[Clue], run: &Run) -> Result<Option<Vec<Key>>, Failure> {
        let rows: Vec<GivenRow> = clues.iter().map(Clue::values).collect();
        let tick = &mut || run.cancel.check();
        let keys = self.source.with_session(run, tick, |session, tick| {
            self.query.keys(&rows, &self.shape, session, tick)
        });
        keys.map_err(|error| error.during_query(&self.source.url))
    }
}
