//! One line from Debezium, Canal, TiCDC or Maxwell. Only the names of a table and its columns, and
//! the text of values, are taken from it.

use super::image::{Coverage, Producer, RowImage};
use crate::json;
use crate::source::sql::TableName;

const UNKNOWN: &str = "it is not a change in Debezium's, Canal's or Maxwell's JSON";
const NO_OBJECTS: &str = "its rows are not JSON objects";
/// All that Debezium's message for the start or the end of a transaction has.
const TRANSACTION_MEMBERS: [&str; 5] = ["status", "id", "ts_ms", "event_count", "data_collections"];

pub enum ChangeMessage<'a> {
    /// A heartbeat, a tombstone, the bounds of a transaction, or the like.
    Nothing,
    Rows {
        /// Only a flattened row may have none.
        table: Option<TableName>,
        rows: ChangedRows<'a>,
        are_deleted: bool,
        /// Milliseconds since the epoch.
        at: Option<i64>,
    },
    /// DDL or `TRUNCATE`, perhaps of a table that it does not name.
    Statement(Option<TableName>),
}

/// Each is parsed only when its turn comes, since one line may hold a million.
pub type ChangedRows<'a> = Box<dyn Iterator<Item = Result<RowImage<'a>, &'static str>> + 'a>;

/// A JSON object in a line. A flattened row's columns may have any names, so none has a fixed type.
#[derive(Default)]
struct LineObject<'a>(Vec<json::Field<'a>>);

impl<'a> LineObject<'a> {
    fn of(text: &'a [u8]) -> Result<LineObject<'a>, &'static str> {
        json::fields(text).map(LineObject).ok_or(NO_OBJECTS)
    }

    /// A null counts as absent.
    fn get(&self, name: &str) -> Option<&'a [u8]> {
        let member = self.0.iter().find(|(own, _)| **own == *name.as_bytes());
        member
            .map(|(_, value)| *value)
            .filter(|value| *value != b"null")
    }

    fn object(&self, name: &str) -> Result<Option<LineObject<'a>>, &'static str> {
        self.get(name).map(LineObject::of).transpose()
    }

    /// Also of a number or a boolean. An empty one counts as absent.
    fn text(&self, name: &str) -> Option<String> {
        let text = String::from_utf8_lossy(&json::text(self.get(name)?)).into_owned();
        (!text.is_empty()).then_some(text)
    }

    fn is(&self, name: &str, text: &str) -> bool {
        self.get(name)
            .is_some_and(|value| *json::text(value) == *text.as_bytes())
    }

    fn number(&self, name: &str) -> Option<i64> {
        self.text(name)?.parse().ok()
    }

    fn has_only(&self, names: &[&str]) -> bool {
        let is_among = |own: &[u8]| names.iter().any(|name| name.as_bytes() == own);
        self.0.iter().all(|(own, _)| is_among(own))
    }

    fn table(&self, name: &str, schemas: &[&str]) -> Option<TableName> {
        Some(TableName {
            name: self.text(name)?,
            schema: schemas.iter().find_map(|schema| self.text(schema)),
        })
    }
}

/// The error says why it cannot be read, and quotes none of it.
pub fn parse(text: &[u8]) -> Result<ChangeMessage<'_>, &'static str> {
    let text = text.trim_ascii();
    if text.is_empty() || text == b"null" {
        return Ok(ChangeMessage::Nothing);
    }
    if !json::is_strict(text) {
        return Err("it is not one whole JSON value");
    }
    let mut line = LineObject::of(text).or(Err(UNKNOWN))?;
    // Kafka Connect's wrapper, when it sends the schema too.
    if !line.0.is_empty() && line.has_only(&["schema", "payload"]) {
        match line.object("payload").or(Err(UNKNOWN))? {
            Some(payload) => line = payload,
            None => return Ok(ChangeMessage::Nothing),
        }
    }
    let marks = ["__op", "__table", "__source_table", "__deleted"];
    if marks.iter().any(|mark| line.get(mark).is_some()) {
        flattened(&line)
    } else if line.get("type").is_some() {
        canal_or_maxwell(&line)
    } else {
        debezium(&line)
    }
}

fn debezium<'a>(line: &LineObject<'a>) -> Result<ChangeMessage<'a>, &'static str> {
    let source = line.object("source").or(Err(UNKNOWN))?.unwrap_or_default();
    let table = source.table("table", &["schema", "db"]);
    let is_transaction = line.is("status", "BEGIN") || line.is("status", "END");
    let op = line.text("op");
    match op.as_deref() {
        Some("c" | "r" | "u" | "d") => {}
        Some("t") => return Ok(ChangeMessage::Statement(table)),
        Some("m") => return Ok(ChangeMessage::Nothing),
        // It lists several tables with commas.
        None if line.get("ddl").or(line.get("tableChanges")).is_some() => {
            let table = table.filter(|one| !one.name.contains(','));
            return Ok(ChangeMessage::Statement(table));
        }
        None if is_transaction && line.has_only(&TRANSACTION_MEMBERS) => {
            return Ok(ChangeMessage::Nothing);
        }
        None if line.get("ts_ms").is_some() && line.has_only(&["ts_ms"]) => {
            return Ok(ChangeMessage::Nothing);
        }
        _ => return Err(UNKNOWN),
    }
    let image =
        |row: &LineObject<'a>, coverage| RowImage::new(&row.0, Producer::Debezium, coverage);
    let after = line.object("after")?;
    let before = match line.object("before")? {
        Some(row) if source.is("connector", "postgresql") => Some(image(&row, Coverage::Identity)),
        Some(row) => Some(image(&row, Coverage::Whole)),
        None => {
            let coverage = Coverage::Unchanged {
                is_flattened: false,
            };
            let updated = after.as_ref().filter(|_| line.is("op", "u"));
            updated.map(|row| image(row, coverage))
        }
    };
    let after = after.map(|row| image(&row, Coverage::Whole));
    let rows = before.into_iter().chain(after).map(Ok);
    let at = source.number("ts_ms").or(line.number("ts_ms"));
    changed_rows(table, rows, line.is("op", "d"), at)
}

/// Debezium's `ExtractNewRecordState`: the row itself, with what `add.fields` asks for.
fn flattened<'a>(line: &LineObject<'a>) -> Result<ChangeMessage<'a>, &'static str> {
    let schemas = ["__schema", "__source_schema", "__db", "__source_db"];
    let table = line.table("__table", &schemas);
    let table = table.or_else(|| line.table("__source_table", &schemas));
    let are_deleted = line.is("__op", "d") || line.is("__deleted", "true");
    let coverages: &[Coverage] = match line.text("__op").as_deref() {
        Some("t") => return Ok(ChangeMessage::Statement(table)),
        _ if are_deleted => &[Coverage::Identity],
        Some("c" | "r") => &[Coverage::Whole],
        Some("u") | None => &[Coverage::Unchanged { is_flattened: true }, Coverage::Whole],
        Some(_) => return Err(UNKNOWN),
    };
    let image = |coverage: &Coverage| Ok(RowImage::new(&line.0, Producer::Debezium, *coverage));
    let rows: Vec<_> = coverages.iter().map(image).collect();
    Ok(ChangeMessage::Rows {
        table,
        rows: Box::new(rows.into_iter()),
        are_deleted,
        at: line.number("__source_ts_ms").or(line.number("__ts_ms")),
    })
}

fn canal_or_maxwell<'a>(line: &LineObject<'a>) -> Result<ChangeMessage<'a>, &'static str> {
    let table = line.table("table", &["database"]);
    let action = line.text("type").unwrap_or_default().to_lowercase();
    let is_canal = line.get("isDdl").is_some();
    match action.as_str() {
        "insert" | "update" | "delete" | "init" | "bootstrap-insert" => {}
        "bootstrap-start" | "bootstrap-complete" | "heartbeat" | "mheartbeat"
        | "tidb_watermark" => return Ok(ChangeMessage::Nothing),
        // The table is named as it is afterwards, and another may have lost its name.
        "rename" => return Ok(ChangeMessage::Statement(None)),
        // With binlog_rows_query_log_events, the text of a statement whose rows follow.
        "query" if line.is("isDdl", "false") => return Ok(ChangeMessage::Nothing),
        _ if is_canal => return Ok(ChangeMessage::Statement(table)),
        _ if action.starts_with("table-") || action.starts_with("database-") => {
            let old_name = line.object("old")?.and_then(|old| old.text("table"));
            let keeps_name = |table: &TableName| old_name.is_none_or(|old| old == table.name);
            return Ok(ChangeMessage::Statement(table.filter(keeps_name)));
        }
        _ => return Err(UNKNOWN),
    }
    let producer = match is_canal {
        true => Producer::Canal(line.get("mysqlType")),
        false => Producer::Maxwell,
    };
    // A list of rows from Canal, and one row from Maxwell. An old row may have only what changed.
    let mut old = row_list(line.get("old"))?.into_iter();
    let rows = row_list(line.get("data"))?
        .into_iter()
        .flat_map(move |row| {
            let changed = old.next().filter(|changed| *changed != b"null");
            let before = changed.map(|changed| with_changes(row, changed));
            let rows = before.into_iter().chain([LineObject::of(row)]);
            rows.map(move |row| Ok(RowImage::new(&row?.0, producer, Coverage::Whole)))
        });
    // Canal's time of the change is in milliseconds, and Maxwell's in seconds.
    let seconds = line
        .number("ts")
        .map(|seconds| seconds.saturating_mul(1000).saturating_add(999));
    changed_rows(
        table,
        rows,
        action == "delete",
        line.number("es").or(seconds),
    )
}

fn row_list(value: Option<&[u8]>) -> Result<Vec<&[u8]>, &'static str> {
    match value {
        Some(list @ [b'[', ..]) => json::elements(list).ok_or(NO_OBJECTS),
        row => Ok(Vec::from_iter(row)),
    }
}

fn with_changes<'a>(row: &'a [u8], changed: &'a [u8]) -> Result<LineObject<'a>, &'static str> {
    // The first of two members of one name counts.
    let mut before = LineObject::of(changed)?;
    before.0.extend(LineObject::of(row)?.0);
    Ok(before)
}

fn changed_rows<'a>(
    table: Option<TableName>,
    rows: impl Iterator<Item = Result<RowImage<'a>, &'static str>> + 'a,
    are_deleted: bool,
    at: Option<i64>,
) -> Result<ChangeMessage<'a>, &'static str> {
    let table = Some(table.ok_or("it names no table")?);
    let mut rows = rows.peekable();
    if rows.peek().is_none() {
        return Ok(ChangeMessage::Statement(table));
    }
    Ok(ChangeMessage::Rows {
        table,
        rows: Box::new(rows),
        are_deleted,
        at,
    })
}
