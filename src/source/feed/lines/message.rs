//! One line from Debezium, Canal or Maxwell. Only the names of a table and its columns, and the
//! text of values, are taken from it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::json;
use crate::source::feed::route::ChangedCell;
use crate::source::sql::TableName;

pub enum ChangeMessage<'a> {
    /// A heartbeat, a tombstone, the bounds of a transaction, or the like.
    Nothing,
    Rows {
        table: TableName,
        rows: ChangedRows<'a>,
        are_deleted: bool,
        /// Milliseconds since the epoch.
        at: Option<i64>,
    },
    /// DDL or `TRUNCATE`, perhaps of a table that it does not name.
    Statement(Option<TableName>),
}

/// A row as it was or as it is.
pub struct RowImage<'a> {
    pub names: Vec<String>,
    pub cells: Vec<ChangedCell<'a>>,
}

/// Each is parsed only when its turn comes, since one line may hold a million.
pub type ChangedRows<'a> = Box<dyn Iterator<Item = Result<RowImage<'a>, &'static str>> + 'a>;

type ImageMembers<'a> = BTreeMap<String, &'a RawValue>;

/// The members of all three formats.
#[derive(Deserialize)]
struct ChangeLine<'a> {
    /// Debezium's wrapper, when it sends the schema too.
    #[serde(borrow)]
    payload: Option<Box<ChangeLine<'a>>>,
    op: Option<String>,
    source: Option<DebeziumSource>,
    #[serde(borrow)]
    before: Option<ImageMembers<'a>>,
    #[serde(borrow)]
    after: Option<ImageMembers<'a>>,
    ddl: Option<String>,
    status: Option<String>,
    ts_ms: Option<i64>,

    #[serde(rename = "type")]
    action: Option<String>,
    database: Option<String>,
    table: Option<String>,
    /// A list of rows from Canal, and one row from Maxwell.
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    /// The same, with only the columns that changed.
    #[serde(borrow)]
    old: Option<&'a RawValue>,
    #[serde(rename = "isDdl")]
    is_ddl: Option<bool>,
    /// Canal's time of the change, in milliseconds.
    es: Option<i64>,
    /// Maxwell's, in seconds.
    ts: Option<i64>,
}

#[derive(Default, Deserialize)]
struct DebeziumSource {
    connector: Option<String>,
    db: Option<String>,
    schema: Option<String>,
    table: Option<String>,
    ts_ms: Option<i64>,
}

/// The error says why it cannot be read, and quotes none of it.
pub fn parse(text: &[u8]) -> Result<ChangeMessage<'_>, &'static str> {
    let text = text.trim_ascii();
    let is_tombstone = text == b"null" || text == br#"{"schema":null,"payload":null}"#;
    if text.is_empty() || is_tombstone {
        return Ok(ChangeMessage::Nothing);
    }
    let mut line: ChangeLine = match serde_json::from_slice(text) {
        Ok(line) if text[0] == b'{' => line,
        Err(error) if !error.is_data() => return Err("it is not one whole JSON value"),
        _ => return Err(UNKNOWN),
    };
    if let Some(payload) = line.payload.take() {
        line = *payload;
    }
    if line.action.is_some() {
        canal_or_maxwell(line)
    } else {
        debezium(line)
    }
}

const UNKNOWN: &str = "it is not a change in Debezium's, Canal's or Maxwell's JSON";

fn debezium(line: ChangeLine<'_>) -> Result<ChangeMessage<'_>, &'static str> {
    let source = line.source.unwrap_or_default();
    let table = source.table.map(|name| TableName {
        schema: source.schema.or(source.db),
        name,
    });
    match line.op.as_deref() {
        Some("c" | "r" | "u" | "d") => {}
        Some("t") => return Ok(ChangeMessage::Statement(table)),
        Some("m") => return Ok(ChangeMessage::Nothing),
        // It lists several tables with commas.
        None if line.ddl.is_some() => {
            return Ok(ChangeMessage::Statement(
                table.filter(|one| !one.name.contains(',')),
            ));
        }
        None if line.status.is_some() || line.ts_ms.is_some() => return Ok(ChangeMessage::Nothing),
        _ => return Err(UNKNOWN),
    }
    let mut before = line.before.map(RowImage::of);
    // PostgreSQL gives null for what is outside the replica identity.
    if source.connector.as_deref() == Some("postgresql") && line.after.is_none() {
        let cells = before.iter_mut().flat_map(|row| &mut row.cells);
        for cell in cells.filter(|cell| matches!(cell, ChangedCell::Null)) {
            *cell = ChangedCell::Unknown;
        }
    }
    let are_deleted = line.op.as_deref() == Some("d");
    let rows = before
        .into_iter()
        .chain(line.after.map(RowImage::of))
        .map(Ok);
    changed_rows(table, rows, are_deleted, source.ts_ms.or(line.ts_ms))
}

fn canal_or_maxwell(line: ChangeLine<'_>) -> Result<ChangeMessage<'_>, &'static str> {
    let table = line.table.filter(|name| !name.is_empty());
    let table = table.map(|name| TableName {
        schema: line.database,
        name,
    });
    let action = line.action.unwrap_or_default().to_lowercase();
    match action.as_str() {
        "insert" | "update" | "delete" | "init" | "bootstrap-insert" => {}
        "bootstrap-start" | "bootstrap-complete" | "heartbeat" | "mheartbeat" => {
            return Ok(ChangeMessage::Nothing);
        }
        // The table is named as it is afterwards, and another may have lost its name.
        "rename" => return Ok(ChangeMessage::Statement(None)),
        // With binlog_rows_query_log_events, the text of a statement whose rows follow.
        "query" if line.is_ddl == Some(false) => return Ok(ChangeMessage::Nothing),
        _ if line.is_ddl.is_some() => return Ok(ChangeMessage::Statement(table)),
        _ if action.starts_with("table-") || action.starts_with("database-") => {
            return Ok(ChangeMessage::Statement(table));
        }
        _ => return Err(UNKNOWN),
    }
    let mut old = row_list(line.old)?.into_iter();
    let rows = row_list(line.data)?.into_iter().flat_map(move |row| {
        let before = old.next().map(|changed| {
            let mut before = members(row)?;
            before.extend(members(changed)?);
            Ok(before)
        });
        before
            .into_iter()
            .chain([members(row)])
            .map(|row| row.map(RowImage::of))
    });
    let seconds = line
        .ts
        .map(|seconds| seconds.saturating_mul(1000).saturating_add(999));
    changed_rows(table, rows, action == "delete", line.es.or(seconds))
}

const NO_OBJECTS: &str = "its rows are not JSON objects";

fn row_list(value: Option<&RawValue>) -> Result<Vec<&RawValue>, &'static str> {
    match value {
        Some(list) if list.get().starts_with('[') => {
            serde_json::from_str(list.get()).or(Err(NO_OBJECTS))
        }
        row => Ok(Vec::from_iter(row)),
    }
}

fn members(row: &RawValue) -> Result<ImageMembers<'_>, &'static str> {
    serde_json::from_str(row.get()).or(Err(NO_OBJECTS))
}

fn changed_rows<'a>(
    table: Option<TableName>,
    rows: impl Iterator<Item = Result<RowImage<'a>, &'static str>> + 'a,
    are_deleted: bool,
    at: Option<i64>,
) -> Result<ChangeMessage<'a>, &'static str> {
    let table = table.ok_or("it names no table")?;
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return Ok(ChangeMessage::Statement(Some(table)));
    }
    Ok(ChangeMessage::Rows {
        table,
        rows: Box::new(rows),
        are_deleted,
        at,
    })
}

impl<'a> RowImage<'a> {
    fn of(members: ImageMembers<'a>) -> RowImage<'a> {
        let cells = members.values().map(|value| cell(value)).collect();
        let names = members.into_keys().collect();
        RowImage { names, cells }
    }
}

fn cell(value: &RawValue) -> ChangedCell<'_> {
    match value.get().as_bytes() {
        b"null" => ChangedCell::Null,
        [b'{' | b'[', ..] => ChangedCell::Unknown,
        quoted @ [b'"', ..] => {
            json::unquote(quoted).map_or(ChangedCell::Unknown, ChangedCell::Text)
        }
        plain => ChangedCell::Text(plain.into()),
    }
}
