//! A CSV row.

use std::borrow::Cow;

use super::key::{fill_key, lifetime};
use super::{Preparer, misfit};
use crate::error::Failure;
use crate::source::block::Header;
use crate::source::cell::{self, Type};
use crate::source::columns::Tally;
use crate::source::spool;
use crate::text::{count, excerpt};

impl Preparer<'_> {
    /// A CSV payload is kept as cells, because its types are known only at the end of the file.
    pub(super) fn cells(
        &mut self,
        cells: &[&str],
        header: &Header,
        line: u64,
        tallies: &mut [Tally],
    ) -> Result<Option<i64>, Failure> {
        let (shape, binding) = (self.shape, self.binding.as_ref().expect("bound by `block`"));
        if cells.len() != header.width {
            let message = format!(
                "the row has {}, but the header has {}",
                count(cells.len() as u64, "cell"),
                header.width
            );
            return Err(Failure::usage(message)
                .fix("add the missing cells, or quote a cell that holds the delimiter"));
        }
        let whole_row = shape.columns.is_empty() && shape.value.is_none();
        let unnamed = header
            .names
            .iter()
            .zip(cells)
            .position(|(name, cell)| name.is_empty() && !cell.is_empty());
        if let Some(column) = unnamed.filter(|_| whole_row) {
            let message = format!(
                "column {} holds {} but has no heading",
                column + 1,
                excerpt(cells[column], 40)
            );
            return Err(
                Failure::usage(message).fix("give it one, or choose the others with --columns")
            );
        }
        if cells
            .iter()
            .zip(&header.names)
            .all(|(cell, name)| cell == name)
        {
            return Err(Failure::usage("the header is repeated").fix("remove this line"));
        }
        let cell = |field: usize| match cells[field] {
            null if shape.null_text.as_deref() == Some(null) => cell::NULL_MARK,
            text => text.as_bytes(),
        };
        let key_cell = |field: usize| {
            Some(cells[field].trim().as_bytes()).filter(|_| cell(field) != cell::NULL_MARK)
        };
        fill_key(
            shape,
            binding,
            &header.names,
            "",
            |field| key_cell(field).map(Cow::Borrowed),
            &mut self.key,
        )?;
        let ttl = binding.ttl.map_or(Ok(None), |field| {
            lifetime(cell(field), &header.names[field])
        })?;

        self.payload.clear();
        for slot in &binding.slots {
            let (cell, start) = (cell(slot.field), self.payload.len());
            if let Some(kind) = slot.kind.filter(|kind| *kind != Type::String) {
                if !cell::write(cell, kind, header.decimal_commas, &mut self.payload) {
                    return Err(misfit(&header.names[slot.field], cell, kind));
                }
                self.payload.truncate(start);
            }
            self.payload.extend_from_slice(cell);
            self.payload.push(spool::CELL_END);
        }
        for (slot, tally) in binding
            .slots
            .iter()
            .zip(tallies)
            .filter(|(slot, _)| slot.kind.is_none())
        {
            tally.see(
                cell(slot.field),
                line,
                header.decimal_commas,
                slot.prefix.is_empty(),
            );
        }
        Ok(ttl)
    }
}

/// A row of separators only, or the ruler and the row count that psql prints.
pub fn is_filler(cells: &[&str], header: &Header) -> bool {
    match cells {
        [only] if header.width > 1 && !only.is_empty() => {
            let rows = only
                .strip_prefix('(')
                .and_then(|rest| rest.strip_suffix(" rows)").or(rest.strip_suffix(" row)")));
            rows.is_some_and(|rows| rows.parse::<u64>().is_ok())
                || only.contains("-+-") && only.bytes().all(|b| b"-+".contains(&b))
        }
        _ => cells.iter().all(|cell| cell.trim().is_empty()),
    }
}
