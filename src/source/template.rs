//! A source's cells, as a payload's template and the learning of one take them.

use super::cell::{self, Type};
use super::prepare::mongo;
use super::spool::{CELL_END, Typing, no_longer_fits};
use crate::error::Failure;
use crate::json;
use crate::value::learn::Row;
use crate::value::payload::{Cell, Payload, TakenAs};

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
    let mut quoted = Vec::new();
    json::quote(&mongo::unwrap(value)?, &mut quoted);
    Some(quoted)
}

/// Appends the payload of a CSV row whose `cells` are in the spool.
pub fn render_cells(
    payload: &Payload,
    typing: &Typing,
    mut cells: &[u8],
    scratch: &mut Vec<u8>,
    out: &mut Vec<u8>,
) -> Result<(), Failure> {
    let mut row = Vec::with_capacity(typing.slots.len());
    // Cells that JSON spells otherwise, such as `t` and `19,90`, with their places in `scratch`.
    let mut respelled = Vec::new();
    scratch.clear();
    for (slot, input) in typing.slots.iter().zip(payload.inputs()) {
        let end = cells.iter().position(|byte| *byte == CELL_END);
        let (marked, rest) = cells.split_at(end.ok_or_else(no_longer_fits)?);
        cells = &rest[1..];
        let marked = slot.null_empties.apply(marked);
        row.push(match slot.kind {
            _ if input.taken_as != TakenAs::Typed => file_cell(marked, typing.decimal_commas),
            _ if marked == cell::NULL_MARK => Cell::Null,
            Type::String => Cell::Text(cell::text(marked)),
            Type::Number if json::is_number(marked) => Cell::Json(marked),
            kind => {
                let start = scratch.len();
                if !cell::write(marked, kind, typing.decimal_commas, scratch) {
                    return Err(no_longer_fits());
                }
                respelled.push((row.len(), start..scratch.len()));
                Cell::Null
            }
        });
    }
    for (index, place) in respelled {
        row[index] = Cell::from_json(&scratch[place]);
    }
    let rendered = payload.render(&row, &typing.zone, out);
    rendered.map_err(|_| no_longer_fits())
}

/// The row behind the payload of a verbatim shape. `typing` is there for a CSV file.
pub fn sample_row(payload: &[u8], typing: Option<&Typing>) -> Option<Row> {
    let mut row = Row::default();
    for (name, value) in json::fields(payload)? {
        let name = String::from_utf8_lossy(&name);
        if let Some(typing) = typing
            && let Some(text) = json::unquote(value)
        {
            row.push(&name, untyped(&text, typing.decimal_commas));
        } else {
            let scalar = unwrapped_scalar(value);
            row.push(&name, Cell::from_json(scalar.as_deref().unwrap_or(value)));
        }
    }
    Some(row)
}
