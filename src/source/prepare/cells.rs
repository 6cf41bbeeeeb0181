//! A CSV row.

use std::borrow::Cow;

use super::key::{doubtful_id, fill_key, lifetime};
use super::row::RawRow;
use super::{Prepared, Preparer, misfit, mongo};
use crate::error::Failure;
use crate::source::block::Header;
use crate::source::cell::{self, Type};
use crate::source::columns::{ColumnTally, Setting};
use crate::source::shape::{Binding, KeyPart};
use crate::source::{spool, template};
use crate::text::{count, excerpt};
use crate::value::payload::Cell;

impl Preparer<'_> {
    /// A CSV payload is kept as cells, because its types are known only at the end of the file.
    /// `template_cells` is only room to work in.
    #[inline]
    pub(super) fn cells<'b>(
        &mut self,
        row: &RawRow<'_, 'b>,
        header: &Header,
        template_cells: &mut Vec<Cell<'b>>,
        out: &mut Prepared,
    ) -> Result<Option<i64>, Failure> {
        let shape = self.shape;
        let binding = self.binding.as_ref().expect("bound by `block`");
        check_against_header(row, header, &self.unnamed_columns)?;
        let key_cell = |column: usize| {
            if row.marked(column) == cell::NULL_MARK {
                return None;
            }
            let id = mongo::bare_id(row.text(column).trim());
            Some(Cow::Borrowed(id.as_bytes()))
        };
        fill_key(shape, binding, &header.names, "", key_cell, &mut self.key)?;
        if header.decimal_commas {
            refuse_grouped_ids(row, header, binding)?;
        }
        if let Some(grouping) = &shape.grouping {
            let cell = |index: usize| key_cell(binding.label[index]);
            self.label = grouping.label(cell, header.decimal_commas)?;
        }
        let ttl = match binding.ttl {
            Some(column) => lifetime(row.marked(column), &header.names[column])?,
            None => None,
        };

        self.payload.clear();
        if let Some(payload) = &shape.payload {
            template_cells.clear();
            for slot in &binding.slots {
                let marked = row.marked(slot.field);
                template_cells.push(template::file_cell(marked, header.decimal_commas));
            }
            if let Err(misfit) = payload.check(template_cells, &shape.zone, &mut self.payload) {
                return Err(self.explain(misfit));
            }
        }
        for slot in &binding.slots {
            if let Some(kind) = slot.kind
                && kind != Type::String
            {
                // Written only to learn whether it fits.
                let cell = row.marked(slot.field);
                if !cell::write(cell, kind, header.decimal_commas, &mut self.payload) {
                    return Err(misfit(&header.names[slot.field], cell::text(cell), kind));
                }
            }
        }

        // Only now is the row known to be good, and a bad one must not sway a column's type.
        self.payload.clear();
        keep_cells(row, header, binding, &mut self.payload, &mut out.tallies);
        out.has_empty_text |= !row.literal.is_empty();
        Ok(ttl)
    }
}

/// Appends the cells of the payload, and counts each for its column's type.
#[inline(never)]
fn keep_cells(
    row: &RawRow,
    header: &Header,
    binding: &Binding,
    cells: &mut Vec<u8>,
    tallies: &mut [ColumnTally],
) {
    let mut tallies = tallies.iter_mut();
    for slot in &binding.slots {
        let cell = row.marked(slot.field);
        cells.extend_from_slice(cell);
        cells.push(spool::CELL_END);
        if let (None, Some(tally)) = (slot.kind, tallies.next()) {
            let setting = Setting {
                decimal_commas: header.decimal_commas,
                is_payload: slot.prefix.is_empty(),
            };
            tally.see(cell, row.line, setting);
        }
    }
}

#[inline]
fn check_against_header(
    row: &RawRow,
    header: &Header,
    unnamed_columns: &[usize],
) -> Result<(), Failure> {
    if row.width() != header.width {
        let found = count(row.width() as u64, "cell");
        let names = if header.is_given {
            "--header"
        } else {
            "the header"
        };
        let message = format!("the row has {found}, but {names} has {}", header.width);
        return Err(Failure::usage(message)
            .fix("add the missing cells, or quote a cell that holds the delimiter"));
    }
    let names = &header.names[..header.names.len().min(row.width())];
    let holds_text = |column: &&usize| **column < row.width() && !row.bytes(**column).is_empty();
    if let Some(&column) = unnamed_columns.iter().find(holds_text) {
        let cell = excerpt(row.bytes(column), 40);
        let message = format!("column {} holds {cell} but has no heading", column + 1);
        return Err(Failure::usage(message).fix("give it one, or choose the others with --columns"));
    }
    if (0..names.len()).all(|column| names[column].as_bytes() == row.bytes(column)) {
        return Err(Failure::usage("the header is repeated").fix("remove this line"));
    }
    Ok(())
}

/// Where commas can be decimal, `1.001` may be how a spreadsheet shows the id 1001.
fn refuse_grouped_ids(row: &RawRow, header: &Header, binding: &Binding) -> Result<(), Failure> {
    // Four groups are more likely an IP address.
    const LONGEST: usize = "999.999.999".len();
    for key_field in binding.key.iter().filter(|field| !field.is_vouched) {
        let KeyPart::Field(column) = key_field.part else {
            continue;
        };
        let id = row.bytes(column);
        if id.len() <= LONGEST && (cell::is_grouped(id, b'.') || cell::is_grouped(id, b',')) {
            let what = "which is ambiguous: it could have decimals or thousands";
            let fix = "export without thousands separators";
            return Err(doubtful_id(&header.names[column], id, what, fix));
        }
    }
    Ok(())
}

/// A row of separators only, or a rule or a row count that a database client prints.
#[inline]
pub fn is_filler(row: &RawRow, header: &Header) -> bool {
    if row.width() > 1 && row.bytes(0).first().is_some_and(u8::is_ascii_alphanumeric) {
        return false;
    }
    if row.width() == 1 && header.width > 1 {
        let only = row.text(0);
        if is_row_count(only) || only.contains("-+-") && is_drawn(only) {
            return true;
        }
    }
    let is_rule = |cell: &str| is_drawn(cell) && (cell.contains("---") || cell.contains("==="));
    let mut cells = (0..row.width()).map(|column| row.text(column));
    cells.all(|cell| cell.trim().is_empty() || is_rule(cell))
}

fn is_drawn(cell: &str) -> bool {
    cell.bytes().all(|byte| b"-+=:".contains(&byte))
}

/// psql's `(2 rows)`, sqlcmd's `(2 rows affected)` or SQL*Plus's `2 rows selected.`
fn is_row_count(line: &str) -> bool {
    let Some((number, words)) = line.trim_start_matches('(').split_once(" row") else {
        return false;
    };
    let words = words.strip_prefix('s').unwrap_or(words);
    cell::is_digits(number.as_bytes()) && matches!(words, ")" | " affected)" | " selected.")
}
