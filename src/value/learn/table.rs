//! The rows of the samples, side by side.

use std::collections::HashMap;

use crate::json;
use crate::value::payload::tree::place_of;
use crate::value::payload::{Cell, DataType, Input, Payload};

pub const LEAST_PAIRS: usize = 2;
/// So many samples that differ from their rows in one way show a rule. Fewer may be out of date.
pub const LEAST_FOR_A_RULE: usize = 3;
/// A column with more different values than this holds no codes.
pub const MOST_CODES: usize = 64;

/// A live value, and its row as it is now.
#[derive(Clone)]
pub struct Pair {
    pub key: Vec<u8>,
    pub row: Row,
    pub live: Vec<u8>,
    /// What was left of its Redis TTL at `read_at`.
    pub ttl: Option<i64>,
    pub read_at: i64,
}

/// What is known of the source beyond the pairs. It makes guesses better, and proves nothing.
#[derive(Clone, Default)]
pub struct Hints {
    /// Rows that would have settled a doubt, if their keys were cached.
    pub rows: Vec<Row>,
    /// The types that the database declares.
    pub types: Vec<(String, DataType)>,
}

/// A source's row, with every column as the source gives it.
#[derive(Clone, Debug, Default)]
pub struct Row {
    fields: Vec<(String, OwnedCell)>,
}

/// A cell that owns its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
enum OwnedCell {
    /// A JSON row has no such member.
    Absent,
    Null,
    Untyped(Vec<u8>),
    Regional(Vec<u8>),
    Json(Vec<u8>),
}

impl OwnedCell {
    fn cell(&self) -> Cell<'_> {
        match self {
            OwnedCell::Absent | OwnedCell::Null => Cell::Null,
            OwnedCell::Untyped(text) => Cell::Untyped(text),
            OwnedCell::Regional(text) => Cell::Regional(text),
            OwnedCell::Json(value) => Cell::Json(value),
        }
    }
}

impl Row {
    /// `None` unless `object` is a JSON object.
    pub fn from_json(object: &[u8]) -> Option<Row> {
        let mut row = Row::default();
        for (name, value) in json::fields(&object[json::trim(object)])? {
            row.push(&String::from_utf8_lossy(&name), Cell::from_json(value));
        }
        Some(row)
    }

    pub fn cell(&self, name: &str) -> Cell<'_> {
        let field = self.fields.iter().find(|field| field.0 == name);
        field.map_or(Cell::Null, |field| field.1.cell())
    }

    /// Whether a cell that is no JSON number or the like holds this text.
    pub fn has_text(&self, text: &[u8]) -> bool {
        self.fields.iter().any(|(_, cell)| match cell {
            OwnedCell::Untyped(own) | OwnedCell::Regional(own) => own == text,
            OwnedCell::Json(value) => json::unquote(value).as_deref() == Some(text),
            OwnedCell::Absent | OwnedCell::Null => false,
        })
    }

    pub fn cells_for(&self, payload: &Payload) -> Vec<Cell<'_>> {
        let cell = |input: &Input| self.cell(&input.column);
        payload.inputs().iter().map(cell).collect()
    }

    pub fn push(&mut self, name: &str, cell: Cell) {
        let held = match cell {
            Cell::Null => OwnedCell::Null,
            Cell::Untyped(text) | Cell::Text(text) => OwnedCell::Untyped(text.to_vec()),
            Cell::Regional(text) => OwnedCell::Regional(text.to_vec()),
            Cell::Json(value) => OwnedCell::Json(value.to_vec()),
        };
        self.fields.push((name.to_owned(), held));
    }
}

pub struct SampleRows {
    pub names: Vec<String>,
    rows: Vec<Vec<OwnedCell>>,
    pub hints: Hints,
}

/// What one live value has at some place, with the row that it was made from.
#[derive(Clone, Copy)]
pub struct Sample<'a> {
    pub row: usize,
    /// `None` where the member is absent.
    pub live: Option<&'a [u8]>,
}

impl<'a> Sample<'a> {
    /// The live value, unless it is null or absent.
    pub fn value(&self) -> Option<&'a [u8]> {
        self.live.filter(|live| *live != b"null")
    }
}

impl SampleRows {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> SampleRows {
        let mut table = SampleRows {
            names: Vec::new(),
            rows: Vec::new(),
            hints: Hints::default(),
        };
        let mut places: HashMap<&str, usize> = HashMap::new();
        for row in rows {
            let mut cells = Vec::new();
            for (name, held) in &row.fields {
                let column = *places.entry(name).or_insert(table.names.len());
                if column == table.names.len() {
                    table.names.push(name.clone());
                }
                cells.resize(cells.len().max(column + 1), OwnedCell::Absent);
                cells[column] = held.clone();
            }
            table.rows.push(cells);
        }
        table
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn columns(&self) -> std::ops::Range<usize> {
        0..self.names.len()
    }

    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        self.rows[row]
            .get(column)
            .map_or(Cell::Null, OwnedCell::cell)
    }

    pub fn cells(&self, column: usize) -> impl Iterator<Item = Cell<'_>> {
        (0..self.len()).map(move |row| self.cell(row, column))
    }

    /// The column's cells in rows that have no live value.
    pub fn uncached(&self, column: usize) -> impl Iterator<Item = Cell<'_>> {
        let rows = self.hints.rows.iter();
        rows.map(move |row| row.cell(&self.names[column]))
    }

    pub fn data_type(&self, column: usize) -> Option<DataType> {
        let mut declared = self.hints.types.iter();
        if let Some((_, declared)) = declared.find(|known| known.0 == self.names[column]) {
            return Some(*declared);
        }
        let mut cells = self.cells(column).chain(self.uncached(column));
        cells.find(|cell| !cell.is_blank()).map(DataType::of)
    }

    /// The different values of a column, if they are short and repeat as codes do.
    pub fn codes(&self, column: usize) -> Option<Vec<String>> {
        let mut codes: Vec<String> = Vec::new();
        let mut cells = 0;
        for cell in self.filled(column) {
            let code = String::from_utf8_lossy(&cell.code()).into_owned();
            if code.len() > 40 || codes.len() > MOST_CODES {
                return None;
            }
            cells += 1;
            place_of(code, &mut codes);
        }
        (cells > 0 && 2 * codes.len() <= cells).then_some(codes)
    }

    /// Whether its cells are JSON values, and not pieces of a text.
    pub fn is_json(&self) -> bool {
        let mut cells = self.rows.iter().flatten();
        cells.all(|held| !matches!(held, OwnedCell::Untyped(_) | OwnedCell::Regional(_)))
    }

    pub fn lacks(&self, row: usize, column: usize) -> bool {
        matches!(self.rows[row].get(column), None | Some(OwnedCell::Absent))
    }

    /// The cells of a column that hold something.
    pub fn filled(&self, column: usize) -> impl Iterator<Item = Cell<'_>> {
        self.cells(column).filter(|cell| !cell.is_blank())
    }
}

/// The commonest of some items, the earliest among equals, and how often it occurs.
pub fn commonest<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<(T, usize)> {
    let mut counts: Vec<(T, usize)> = Vec::new();
    for item in items {
        match counts.iter_mut().find(|known| known.0 == item) {
            Some(known) => known.1 += 1,
            None => counts.push((item, 1)),
        }
    }
    counts.into_iter().rev().max_by_key(|known| known.1)
}
