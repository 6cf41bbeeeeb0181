//! One cell of text, and the JSON that it becomes.

use serde::de::IgnoredAny;

use crate::error::Failure;
use crate::json::{self, MAX_DEPTH};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Type {
    #[value(alias = "text")]
    String,
    Number,
    #[value(alias = "boolean")]
    Bool,
    Json,
    /// JSON where the cell is JSON, and text otherwise.
    #[value(skip)]
    Either,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Type::String => "string",
            Type::Number => "number",
            Type::Bool => "bool",
            Type::Json | Type::Either => "json",
        }
    }
}

pub fn not_text() -> Failure {
    Failure::usage("the text is not UTF-8, or not in the encoding given")
        .fix("name the file's encoding, as in --encoding gbk or --encoding windows-1252")
}

pub fn too_deep() -> Failure {
    Failure::usage(format!("the JSON nests more than {MAX_DEPTH} levels deep")).fix("flatten it")
}

/// MySQL's and PostgreSQL's spelling of null, which holds in any column.
pub const NULL_MARK: &[u8] = br"\N";

/// Starts a cell that is text though it looks like null. It occurs in no UTF-8 text.
const LITERAL: u8 = 0xfe;
/// A cell that was spelled `""`.
pub const LITERAL_EMPTY: &[u8] = &[LITERAL];
/// A cell that was spelled `\\N` under backslash escapes.
pub const LITERAL_NULL_MARK: &[u8] = &[LITERAL, b'\\', b'N'];

/// Which empty cells of a text column are null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NullEmpties {
    None,
    /// Those with no quotes, in a file that spells empty text as `""`.
    Bare,
    All,
}

impl NullEmpties {
    #[inline]
    pub fn apply(self, cell: &[u8]) -> &[u8] {
        match (self, cell) {
            (NullEmpties::Bare | NullEmpties::All, []) => NULL_MARK,
            (NullEmpties::All, LITERAL_EMPTY) => NULL_MARK,
            _ => cell,
        }
    }
}

/// The cell without the mark of a literal.
#[inline]
pub fn text(cell: &[u8]) -> &[u8] {
    match cell {
        [LITERAL, text @ ..] | text => text,
    }
}

/// Null in any column but one of text.
#[inline]
pub fn is_blank(cell: &[u8]) -> bool {
    matches!(cell, [] | LITERAL_EMPTY | NULL_MARK) || cell.eq_ignore_ascii_case(b"null")
}

#[inline]
pub fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// Whether `cell` is digits in groups of three with `mark` between them, as `1.234.567` is.
pub fn is_grouped(cell: &[u8], mark: u8) -> bool {
    let cell = cell.strip_prefix(b"-").unwrap_or(cell);
    let mut groups = cell.split(|byte| *byte == mark);
    let first = groups.next().unwrap_or_default();
    let leads = is_digits(first) && first.len() <= 3 && first[0] != b'0';
    leads && first.len() < cell.len() && groups.all(|group| group.len() == 3 && is_digits(group))
}

pub fn is_json(cell: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(cell).is_ok()
}

/// Appends `cell` as JSON of that type. False if it does not fit.
#[inline]
pub fn write(cell: &[u8], kind: Type, decimal_commas: bool, out: &mut Vec<u8>) -> bool {
    match kind {
        Type::String if cell != NULL_MARK => json::quote(text(cell), out),
        Type::Number if json::is_number(cell) => out.extend_from_slice(cell),
        _ if is_blank(cell) => out.extend_from_slice(b"null"),
        Type::String | Type::Number => match respelled_number(cell, decimal_commas) {
            Some(number) => out.extend(number),
            None => return false,
        },
        Type::Bool => match json::from_boolean_word(cell) {
            Some(value) => out.extend_from_slice(if value { b"true" } else { b"false" }),
            None => return false,
        },
        Type::Json | Type::Either if is_json(cell) => {
            return json::compact(cell.trim_ascii(), out) < MAX_DEPTH;
        }
        Type::Either if !matches!(cell[0], b'{' | b'[') => json::quote(text(cell), out),
        Type::Json | Type::Either => return false,
    }
    true
}

fn respelled_number(cell: &[u8], decimal_commas: bool) -> Option<Vec<u8>> {
    if decimal_commas && cell.contains(&b',') {
        json::from_decimal_comma(cell)
    } else {
        json::from_loose_number(cell)
    }
}

const TOTALS: [&str; 8] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "subtotal",
    "合计",
    "总计",
    "小计",
];

/// Whether `cell` is the label of a totals row.
pub fn is_total(cell: &[u8]) -> bool {
    let word = cell.strip_suffix(b":").unwrap_or(cell);
    TOTALS
        .iter()
        .any(|total| word.eq_ignore_ascii_case(total.as_bytes()))
}
