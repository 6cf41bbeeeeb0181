//! The one table style.

use comfy_table::presets::NOTHING;
use comfy_table::{Attribute, Cell, CellAlignment, Color, ColumnConstraint, ContentArrangement};

use super::Output;

/// Cells must already be printable.
pub struct TextTable {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    numeric: Vec<usize>,
}

fn colour(word: &str) -> Option<Color> {
    match word {
        "fresh" | "refreshed" | "written" | "restored" | "promoted" | "unlocked" => {
            Some(Color::Green)
        }
        "stale" | "planned" | "locked" | "superseded" | "gone" | "null" | "different" => {
            Some(Color::Yellow)
        }
        "missing" | "malformed" | "plain" | "foreign" | "refused" | "failed" => Some(Color::Red),
        _ => None,
    }
}

impl TextTable {
    pub fn new<T: ToString>(header: impl IntoIterator<Item = T>) -> TextTable {
        TextTable {
            header: header.into_iter().map(|name| name.to_string()).collect(),
            rows: Vec::new(),
            numeric: Vec::new(),
        }
    }

    pub fn right_aligned(mut self, columns: impl IntoIterator<Item = usize>) -> TextTable {
        self.numeric.extend(columns);
        self
    }

    pub fn row(&mut self, cells: Vec<String>) {
        self.rows.push(cells);
    }

    /// Leaves out empty columns, and wraps only on a terminal so that piped rows stay whole.
    pub fn print(&self, output: &mut Output) {
        let used = |column: &usize| {
            self.rows
                .iter()
                .any(|row| row.get(*column).is_some_and(|cell| !cell.is_empty()))
        };
        let columns: Vec<usize> = (0..self.header.len()).filter(used).collect();
        if columns.is_empty() || !output.is_table() {
            return;
        }
        let mut table = comfy_table::Table::new();
        table.load_style(NOTHING).force_no_tty();
        if output.colour {
            table.enforce_styling();
        }
        table.set_header(
            columns
                .iter()
                .map(|column| Cell::new(&self.header[*column]).add_attribute(Attribute::Bold)),
        );
        for row in &self.rows {
            table.add_row(columns.iter().map(|column| {
                let text = row.get(*column).map_or("", String::as_str);
                match colour(text) {
                    Some(colour) if *column == 1 => Cell::new(text).fg(colour),
                    _ => Cell::new(text),
                }
            }));
        }
        // Keys and short cells are never broken, so wrapping needs room beside them.
        let widths = table.column_max_content_widths();
        let is_whole = |index: usize, width: u16| index == 0 || width <= 20;
        let needed = widths
            .iter()
            .enumerate()
            .map(|(index, width)| 2 + u32::from(if is_whole(index, *width) { *width } else { 16 }));
        if let Some(width) = output
            .width
            .filter(|width| needed.sum::<u32>() <= u32::from(*width))
        {
            table
                .set_width(width)
                .set_content_arrangement(ContentArrangement::Dynamic);
        }
        for ((column, index), width) in table.column_iter_mut().zip(&columns).zip(widths) {
            column.set_padding((0, if Some(index) == columns.last() { 0 } else { 2 }));
            if self.numeric.contains(index) {
                column.set_cell_alignment(CellAlignment::Right);
            }
            if is_whole(*index, width) {
                column.set_constraint(ColumnConstraint::ContentWidth);
            }
        }
        output.line(table.trim_fmt());
    }
}
