//! A source's cells, as a payload's template and the learning of one take them.

use super::cell::{self};
use super::prepare::mongo;
use crate::json;
use crate::value::learn::Row;
use crate::value::payload::Cell;

/// A CSV cell as the spool marks it.
#[inline]
pub fn file_cell(marked: &[u8], decimal_commas: bool) -> Cell<'_> {
    if marked == cell::NULL_MARK {
        return Cell::Null;
    }
    untyped(cell::text(marked), decimal_commas)
}

#[inline]
fn untyped(text: &[u8], decimal_commas: bool) -> Cell<'_> {
    if decimal_commas && text.contains(&b',') {
        Cell::Regional(text)
    } else {
        Cell::Untyped(text)
    }
}

/// The JSON of a scalar that MongoDB's exports wrap. `None` for any other value.
pub fn unwrapped_scalar(value: &[u8]) -> Option<Vec<u8>> {
    let name = value.strip_prefix(b"{")?.trim_ascii_start();
    if !name.starts_with(b"\"$") {
        return None;
    }
    mongo::unwrap(value).map(json::quoted)
}

/// The row behind the payload of a verbatim shape. `decimal_commas` is known for a CSV file alone.
pub fn sample_row(payload: &[u8], decimal_commas: Option<bool>) -> Option<Row> {
    let mut row = Row::default();
    for (name, value) in json::fields(payload)? {
        let name = String::from_utf8_lossy(&name);
        if let Some(decimal_commas) = decimal_commas
            && let Some(text) = json::unquote(value)
        {
            row.push(&name, untyped(&text, decimal_commas));
        } else {
            let scalar = unwrapped_scalar(value);
            row.push(&name, Cell::from_json(scalar.as_deref().unwrap_or(value)));
        }
    }
    Some(row)
}
