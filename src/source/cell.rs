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

/// Null in any column but one of text.
pub fn is_blank(cell: &[u8]) -> bool {
    cell.is_empty() || cell == NULL_MARK || cell.eq_ignore_ascii_case(b"null")
}

/// `19,90` or `1.234,5` respelled with a decimal point.
pub fn from_decimal_comma(cell: &[u8]) -> Option<Vec<u8>> {
    let comma = memchr::memchr(b',', cell)?;
    let (whole, fraction) = (&cell[..comma], &cell[comma + 1..]);
    let grouped = whole
        .split(|byte| *byte == b'.')
        .skip(1)
        .all(|group| group.len() == 3);
    let mut number: Vec<u8> = whole.iter().copied().filter(|byte| *byte != b'.').collect();
    number.push(b'.');
    number.extend(fraction);
    (grouped && json::is_number(&number)).then_some(number)
}

fn boolean(cell: &[u8]) -> Option<bool> {
    let is = |words: [&str; 5]| {
        words
            .iter()
            .any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
    };
    let (yes, no) = (
        is(["true", "t", "1", "yes", "y"]),
        is(["false", "f", "0", "no", "n"]),
    );
    (yes || no).then_some(yes)
}

pub fn is_json(cell: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(cell).is_ok()
}

/// Appends `cell` as JSON of that type. False if it does not fit.
pub fn write(cell: &[u8], kind: Type, decimal_commas: bool, out: &mut Vec<u8>) -> bool {
    match kind {
        Type::String if cell != NULL_MARK => json::quote(cell, out),
        Type::Number if json::is_number(cell) => out.extend_from_slice(cell),
        _ if is_blank(cell) => out.extend_from_slice(b"null"),
        Type::String | Type::Number => match from_decimal_comma(cell).filter(|_| decimal_commas) {
            Some(number) => out.extend(number),
            None => return false,
        },
        Type::Bool => match boolean(cell) {
            Some(value) => out.extend_from_slice(if value { b"true" } else { b"false" }),
            None => return false,
        },
        Type::Json | Type::Either if is_json(cell) => {
            return json::compact(cell.trim_ascii(), out) < MAX_DEPTH;
        }
        Type::Either if !matches!(cell[0], b'{' | b'[') => json::quote(cell, out),
        Type::Json | Type::Either => return false,
    }
    true
}

/// What a spreadsheet leaves of a long id (`1.23457E+18`) or needs to keep one whole (`'007`,
/// `="007"`), and what a data frame leaves of a short one (`12.0`).
pub fn is_damaged_id(cell: &[u8]) -> bool {
    let digits = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
    if let Some(guarded) = cell.strip_prefix(b"'").or(cell
        .strip_prefix(b"=\"")
        .and_then(|rest| rest.strip_suffix(b"\"")))
    {
        return digits(guarded);
    }
    let Some(at) = cell
        .iter()
        .position(|byte| !byte.is_ascii_digit())
        .filter(|at| *at > 0)
    else {
        return false;
    };
    match &cell[at..] {
        [b'.' | b',', zeros @ ..] if digits(zeros) && zeros.iter().all(|byte| *byte == b'0') => {
            true
        }
        [b'.' | b',', rest @ ..] if at == 1 => {
            let mut parts = rest.splitn(2, |byte| matches!(byte, b'E' | b'e'));
            let (fraction, power) = (
                parts.next().unwrap_or_default(),
                parts.next().unwrap_or_default(),
            );
            digits(fraction) && digits(power.strip_prefix(b"+").unwrap_or(power))
        }
        [b'E' | b'e', b'+', power @ ..] => digits(power),
        _ => false,
    }
}
