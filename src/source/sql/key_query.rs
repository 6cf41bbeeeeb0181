//! Asks the database which keys depend on some changed rows.
//!
//! The rows stand in the statement in the place of their table, each value cast to its column's
//! type. So the database compares and spells them as it does in the query itself.

use super::declared::{DeclaredColumn, ValueClass};
use super::dialect::{Dialect, TableName};
use super::error::Error;
use super::runtime::Tick;
use super::session::Session;
use super::statement::{Parameter, Statement};
use crate::json;
use crate::key::{Key, MAX_KEY_BYTES};
use crate::source::shape::Shape;

/// SQLite takes at most 500 parts in a `UNION`.
const ROWS_AT_ONCE: usize = 200;
/// For more keys, a pass is quicker than loading them by key.
const MOST_KEYS: usize = 250_000;

/// Some values of a changed row. `None` is null.
pub type GivenRow<'a> = Vec<Option<&'a [u8]>>;

#[derive(Clone)]
pub struct KeyQuery {
    /// The columns of the changed row that it needs.
    pub given: Vec<DeclaredColumn>,
    /// What `fields` and `joins` call the changed rows.
    pub(super) alias: String,
    pub(super) fields: Vec<String>,
    pub(super) joins: String,
    /// The tables that it reads, in order.
    pub through: Vec<JoinStep>,
}

/// A table, and the columns that it is searched by.
#[derive(Clone)]
pub struct JoinStep {
    pub table: TableName,
    pub columns: Vec<String>,
    pub is_indexed: bool,
}

impl KeyQuery {
    /// `None` if there are too many. A key may come more than once.
    pub fn keys(
        &self,
        rows: &[GivenRow],
        shape: &Shape,
        session: &mut Session,
        tick: &mut Tick,
    ) -> Result<Option<Vec<Key>>, Error> {
        let mut keys = Vec::new();
        for rows in rows.chunks(ROWS_AT_ONCE) {
            let statement = self.statement(rows, session.target.url.dialect());
            keys.extend(fetch(&statement, shape, session, tick)?);
            if keys.len() > MOST_KEYS {
                return Ok(None);
            }
        }
        keys.retain(|key| !key.is_empty());
        Ok(Some(keys))
    }

    fn statement(&self, rows: &[GivenRow], dialect: Dialect) -> Statement {
        let named = |(index, field): (usize, &String)| format!("{field} AS field_{index}");
        let fields: Vec<String> = self.fields.iter().enumerate().map(named).collect();
        let mut statement = Statement::new(&format!("SELECT {} FROM (", fields.join(", ")));
        for (number, row) in rows.iter().enumerate() {
            statement.push(if number == 0 { "" } else { " UNION ALL " });
            for (index, (column, value)) in self.given.iter().zip(row).enumerate() {
                statement.push(if index == 0 { "SELECT " } else { ", " });
                let (before, after) = cast(column, dialect);
                statement.push(before);
                match value {
                    Some(value) => statement.push_value(parameter(value, column, dialect)),
                    None => statement.push("NULL"),
                }
                statement.push(&format!("{after} AS {}", dialect.quote(&column.name)));
            }
        }
        statement.push(&format!(
            ") {}{} LIMIT {}",
            self.alias,
            self.joins,
            MOST_KEYS + 1
        ));
        statement
    }
}

/// A row that can have no key gives an empty one, so that every row counts.
fn fetch(
    statement: &Statement,
    shape: &Shape,
    session: &mut Session,
    tick: &mut Tick,
) -> Result<Vec<Key>, Error> {
    let columns = session.describe(statement, tick)?;
    let mut keys = Vec::new();
    session.fetch_within(usize::MAX, statement, &columns, tick, &mut |block| {
        let rows = block.fields.iter().map(|row| &block.bytes[row.clone()]);
        keys.extend(rows.map(|row| key_of(row, shape).unwrap_or_default()));
        Ok(())
    })?;
    Ok(keys)
}

fn key_of(row: &[u8], shape: &Shape) -> Option<Key> {
    let members = json::members(row, 0..row.len())?;
    let field = |index: usize, key: &mut Key| {
        let value = &row[members.get(index).ok_or(())?.value.clone()];
        if matches!(value, b"null" | b"\"\"") {
            return Err(());
        }
        key.extend_from_slice(&json::text(value));
        Ok(())
    };
    let mut key = Vec::new();
    match &shape.key {
        Some(template) => template.fill(&mut key, field).ok()?,
        None => field(0, &mut key).ok()?,
    }
    (key.len() <= MAX_KEY_BYTES).then_some(key)
}

/// What goes before and after a value to give it the column's type.
fn cast(column: &DeclaredColumn, dialect: Dialect) -> (&'static str, String) {
    let sql_type = column.sql_type.as_str();
    let target = match (dialect, column.class()) {
        (Dialect::Sqlite, _) => return ("", String::new()),
        (Dialect::Postgres, _) => sql_type,
        (_, ValueClass::Integer) if sql_type.contains("unsigned") => "UNSIGNED",
        (_, ValueClass::Integer) => "SIGNED",
        (_, ValueClass::Binary) => "BINARY",
        (_, ValueClass::DateTime) if sql_type.starts_with("timestamp") => "DATETIME(6)",
        (_, ValueClass::Decimal | ValueClass::Date | ValueClass::DateTime) => {
            sql_type.split(' ').next().unwrap_or_default()
        }
        _ if sql_type == "uuid" => sql_type,
        _ => match (&column.charset, &column.collation) {
            (Some(charset), Some(collation)) => {
                return ("CONVERT(", format!(" USING {charset}) COLLATE {collation}"));
            }
            _ => "CHAR",
        },
    };
    ("CAST(", format!(" AS {target})"))
}

fn parameter(value: &[u8], column: &DeclaredColumn, dialect: Dialect) -> Parameter {
    let text = || String::from_utf8_lossy(value).into_owned();
    match (column.class(), dialect) {
        (ValueClass::Binary, Dialect::Postgres) => {
            let digits = value.iter().map(|byte| format!("{byte:02x}"));
            Parameter::Text(format!("\\x{}", digits.collect::<String>()))
        }
        (ValueClass::Binary, _) => Parameter::Bytes(value.to_vec()),
        (ValueClass::Text, _) => Parameter::Text(text()),
        (ValueClass::Integer | ValueClass::Decimal, _) | (_, Dialect::Sqlite)
            if json::is_number(value) =>
        {
            Parameter::Number(text())
        }
        _ => Parameter::Text(text()),
    }
}
