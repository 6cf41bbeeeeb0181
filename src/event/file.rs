//! Events about reading files.

use super::{Event, Level};
use crate::text::{count, printable, shell_word};

/// In each, `place` is a file's name and a line, and `cell` is already printable.
pub enum FileEvent {
    TitlesSkipped {
        place: String,
        rows: u64,
    },
    /// A flag that describes CSV, for a file that is JSON.
    CsvFlagUnused {
        file: String,
        flag: &'static str,
    },
    LooksEscaped {
        place: String,
        cell: String,
    },
    /// Quotes were removed that no CSV writer would have added.
    QuotesRemoved {
        place: String,
        cell: String,
    },
    /// Quotes were kept that `ENCLOSED BY` may have added.
    QuotesKept {
        place: String,
        cell: String,
    },
    RowsInsideQuotes {
        place: String,
        lines: u64,
    },
    RowsMayBeWrapped {
        file: String,
        pointer: String,
    },
    /// A field of `--columns` that an `--exec` command left out.
    ColumnNotPrinted {
        field: String,
    },
    Column {
        place: String,
        column: String,
        cell: String,
        doubt: Doubt,
    },
}

/// Why a column's type may not be what the user expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// `NULL` among text.
    NullWord,
    /// `1.23457E+18`.
    Rounded,
    /// `1e5`, which could be a code.
    Exponent,
    /// `1.250` in a semicolon file.
    Thousands,
    OnlyF,
    /// One cell made text of a column that is mostly numbers or booleans.
    MadeText,
}

impl Event for FileEvent {
    fn level(&self) -> Level {
        match self {
            FileEvent::TitlesSkipped { .. } => Level::Note,
            _ => Level::Warning,
        }
    }

    fn text(&self) -> String {
        match self {
            FileEvent::TitlesSkipped { place, rows } => {
                let rows = count(*rows, "row");
                format!("{place} is the header; skipped {rows} above it")
            }
            FileEvent::CsvFlagUnused { file, flag } => {
                format!("{flag} has no effect, because {file} is read as JSON")
            }
            FileEvent::LooksEscaped { place, cell } => format!(
                "{place}: {cell} is stored with its backslashes; pass --escape backslash if \
                 mysql or COPY wrote the file, or --escape none if they are data"
            ),
            FileEvent::QuotesRemoved { place, cell } => format!(
                "{place}: {cell} is stored without its quotes; pass --quote none if they are \
                 data, or --quote double if not"
            ),
            FileEvent::QuotesKept { place, cell } => format!(
                "{place}: {cell} is stored with its quotes; pass --quote double if the export \
                 added them, or --quote none if they are data"
            ),
            FileEvent::RowsInsideQuotes { place, lines } => format!(
                "{place}: quotes join {lines} lines that each look like a row; pass --quote none \
                 if the quotes are data, or --quote double if this is one row"
            ),
            FileEvent::RowsMayBeWrapped { file, pointer } => format!(
                "{file}: the rows may be wrapped; if so, pass --root {}",
                shell_word(pointer)
            ),
            FileEvent::ColumnNotPrinted { field } => format!(
                "the --exec command printed no field {}, so the payload lacks it; check --columns",
                printable(field)
            ),
            FileEvent::Column {
                place,
                column,
                cell,
                doubt,
            } => format!("{place}: {}", doubt.text(column, cell)),
        }
    }
}

impl Doubt {
    fn text(self, column: &str, cell: &str) -> String {
        let flag = |kind: &str| format!("--type {}", shell_word(&format!("{column}={kind}")));
        let column = printable(column);
        match self {
            Doubt::NullWord => format!(
                "{cell} in the text column {column} is stored as text; pass --null-text {cell} \
                 if it means null"
            ),
            Doubt::Rounded => format!(
                "{cell} in column {column} looks like a long number that a spreadsheet has rounded"
            ),
            Doubt::Exponent => format!(
                "{cell} in column {column} is stored as a number; pass {} if it is a code, or {} \
                 if not",
                flag("string"),
                flag("number")
            ),
            Doubt::Thousands => format!(
                "{cell} in column {column} is read as decimals; pass {} if that is meant, or \
                 export without thousands separators",
                flag("number")
            ),
            Doubt::OnlyF => {
                format!("column {column} holds only f, which is read as false; see --type")
            }
            Doubt::MadeText => format!(
                "{cell} makes column {column} text; pass {} if that is meant",
                flag("string")
            ),
        }
    }
}
