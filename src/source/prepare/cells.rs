//! A CSV row.

use std::borrow::Cow;

use super::key::{doubtful_id, fill_key, lifetime};
use super::{Prepared, Preparer, misfit, mongo};
use crate::error::Failure;
use crate::source::block::Header;
use crate::source::cell::{self, Type};
use crate::source::columns::Setting;
use crate::source::shape::{Binding, KeyPart, Shape};
use crate::source::{spool, template};
use crate::text::{count, excerpt};

pub struct CsvRow<'a> {
    pub line: u64,
    pub cells: &'a [&'a str],
    /// The columns whose cell was spelled as text, though it looks like null.
    pub literal: &'a [usize],
}

impl<'a> CsvRow<'a> {
    /// A cell as the spool keeps it, with nulls and literals marked.
    #[inline]
    fn marked(&self, column: usize, shape: &Shape) -> &'a [u8] {
        let text = self.cells[column];
        if shape.null_text.as_deref() == Some(text) {
            cell::NULL_MARK
        } else if self.literal.is_empty() || self.literal.binary_search(&column).is_err() {
            text.as_bytes()
        } else if text.is_empty() {
            cell::LITERAL_EMPTY
        } else {
            cell::LITERAL_NULL_MARK
        }
    }
}

impl Preparer<'_> {
    /// A CSV payload is kept as cells, because its types are known only at the end of the file.
    pub(super) fn cells(
        &mut self,
        row: &CsvRow,
        header: &Header,
        out: &mut Prepared,
    ) -> Result<Option<i64>, Failure> {
        let shape = self.shape;
        let binding = self.binding.as_ref().expect("bound by `block`");
        check_against_header(row.cells, header, shape)?;
        let key_cell = |column: usize| {
            if row.marked(column, shape) == cell::NULL_MARK {
                return None;
            }
            let id = mongo::bare_id(row.cells[column].trim());
            Some(Cow::Borrowed(id.as_bytes()))
        };
        fill_key(shape, binding, &header.names, "", key_cell, &mut self.key)?;
        if header.decimal_commas {
            refuse_grouped_ids(row.cells, header, binding)?;
        }
        if let Some(grouping) = &shape.grouping {
            let cell = |index: usize| key_cell(binding.label[index]);
            self.label = grouping.label(cell, header.decimal_commas)?;
        }
        let ttl = match binding.ttl {
            Some(column) => lifetime(row.marked(column, shape), &header.names[column])?,
            None => None,
        };

        if let Some(payload) = &shape.payload {
            let mut cells = Vec::with_capacity(binding.slots.len());
            for slot in &binding.slots {
                let marked = row.marked(slot.field, shape);
                cells.push(template::file_cell(marked, header.decimal_commas));
            }
            if let Err(misfit) = payload.check(&cells, &shape.zone, &mut self.payload) {
                return Err(self.explain(misfit));
            }
        }

        self.payload.clear();
        for slot in &binding.slots {
            let cell = row.marked(slot.field, shape);
            if let Some(kind) = slot.kind
                && kind != Type::String
            {
                // Written only to learn whether it fits.
                let start = self.payload.len();
                if !cell::write(cell, kind, header.decimal_commas, &mut self.payload) {
                    return Err(misfit(&header.names[slot.field], cell::text(cell), kind));
                }
                self.payload.truncate(start);
            }
            self.payload.extend_from_slice(cell);
            self.payload.push(spool::CELL_END);
        }
        // Only now is the row known to be good, and a bad one must not sway a column's type.
        for (slot, tally) in binding.slots.iter().zip(&mut out.tallies) {
            if slot.kind.is_none() {
                let setting = Setting {
                    decimal_commas: header.decimal_commas,
                    is_payload: slot.prefix.is_empty(),
                };
                tally.see(row.marked(slot.field, shape), row.line, setting);
            }
        }
        out.has_empty_text |= !row.literal.is_empty();
        Ok(ttl)
    }
}

fn check_against_header(cells: &[&str], header: &Header, shape: &Shape) -> Result<(), Failure> {
    if cells.len() != header.width {
        let found = count(cells.len() as u64, "cell");
        let names = if header.is_given {
            "--header"
        } else {
            "the header"
        };
        let message = format!("the row has {found}, but {names} has {}", header.width);
        return Err(Failure::usage(message)
            .fix("add the missing cells, or quote a cell that holds the delimiter"));
    }
    let columns = || header.names.iter().zip(cells);
    if shape.takes_every_column()
        && let Some(column) = columns().position(|(name, cell)| name.is_empty() && !cell.is_empty())
    {
        let cell = excerpt(cells[column], 40);
        let message = format!("column {} holds {cell} but has no heading", column + 1);
        return Err(Failure::usage(message).fix("give it one, or choose the others with --columns"));
    }
    if columns().all(|(name, cell)| name == cell) {
        return Err(Failure::usage("the header is repeated").fix("remove this line"));
    }
    Ok(())
}

/// Where commas can be decimal, `1.001` may be how a spreadsheet shows the id 1001.
fn refuse_grouped_ids(cells: &[&str], header: &Header, binding: &Binding) -> Result<(), Failure> {
    // Four groups are more likely an IP address.
    const LONGEST: usize = "999.999.999".len();
    for key_field in binding.key.iter().filter(|field| !field.is_vouched) {
        let KeyPart::Field(column) = key_field.part else {
            continue;
        };
        let id = cells[column].as_bytes();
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
pub fn is_filler(cells: &[&str], header: &Header) -> bool {
    if let [first, _, ..] = cells
        && first.starts_with(|c: char| c.is_ascii_alphanumeric())
    {
        return false;
    }
    if let [only] = cells
        && header.width > 1
        && (is_row_count(only) || only.contains("-+-") && is_drawn(only))
    {
        return true;
    }
    let is_rule = |cell: &str| is_drawn(cell) && (cell.contains("---") || cell.contains("==="));
    cells
        .iter()
        .all(|cell| cell.trim().is_empty() || is_rule(cell))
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
