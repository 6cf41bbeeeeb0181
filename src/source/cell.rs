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
    pub fn apply(self, cell: &[u8]) -> &[u8] {
        match (self, cell) {
            (NullEmpties::Bare | NullEmpties::All, []) => NULL_MARK,
            (NullEmpties::All, LITERAL_EMPTY) => NULL_MARK,
            _ => cell,
        }
    }
}

/// The cell without the mark of a literal.
pub fn text(cell: &[u8]) -> &[u8] {
    cell.strip_prefix(&[LITERAL]).unwrap_or(cell)
}

/// Null in any column but one of text.
pub fn is_blank(cell: &[u8]) -> bool {
    matches!(cell, [] | LITERAL_EMPTY | NULL_MARK) || cell.eq_ignore_ascii_case(b"null")
}

pub fn is_digits(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(u8::is_ascii_digit)
}

/// `.55`, `5.`, `+5` or `007` respelled as JSON requires.
pub fn from_loose_number(cell: &[u8]) -> Option<Vec<u8>> {
    let (sign, unsigned): (&[u8], _) = match cell {
        [b'-', rest @ ..] => (b"-", rest),
        [b'+', rest @ ..] => (b"", rest),
        _ => (b"", cell),
    };
    if !matches!(unsigned, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]) {
        return None;
    }
    let zeros = unsigned.iter().take_while(|byte| **byte == b'0').count();
    let digits = &unsigned[zeros..];
    let mut number = sign.to_vec();
    if !digits.first().is_some_and(u8::is_ascii_digit) {
        number.push(b'0');
    }
    number.extend(digits);
    if !digits.is_empty() && unsigned.strip_suffix(b".").is_some_and(is_digits) {
        number.pop();
    }
    json::is_number(&number).then_some(number)
}

/// Whether `cell` is digits in groups of three with `mark` between them, as `1.234.567` is.
pub fn is_grouped(cell: &[u8], mark: u8) -> bool {
    let cell = cell.strip_prefix(b"-").unwrap_or(cell);
    let mut groups = cell.split(|byte| *byte == mark);
    let first = groups.next().unwrap_or_default();
    let leads = is_digits(first) && first.len() <= 3 && first[0] != b'0';
    leads && first.len() < cell.len() && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// `19,90` or `1.234,5` respelled with a decimal point.
pub fn from_decimal_comma(cell: &[u8]) -> Option<Vec<u8>> {
    let comma = memchr::memchr(b',', cell)?;
    let whole = &cell[..comma];
    let fraction = &cell[comma + 1..];
    let grouped = whole
        .split(|byte| *byte == b'.')
        .skip(1)
        .all(|group| group.len() == 3);
    let mut number: Vec<u8> = whole.iter().copied().filter(|byte| *byte != b'.').collect();
    if matches!(whole, b"" | b"-") {
        number.push(b'0');
    }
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
    if is(["true", "t", "1", "yes", "y"]) {
        Some(true)
    } else if is(["false", "f", "0", "no", "n"]) {
        Some(false)
    } else {
        None
    }
}

pub fn is_json(cell: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(cell).is_ok()
}

/// Appends `cell` as JSON of that type. False if it does not fit.
pub fn write(cell: &[u8], kind: Type, decimal_commas: bool, out: &mut Vec<u8>) -> bool {
    match kind {
        Type::String if cell != NULL_MARK => json::quote(text(cell), out),
        Type::Number if json::is_number(cell) => out.extend_from_slice(cell),
        _ if is_blank(cell) => out.extend_from_slice(b"null"),
        Type::String | Type::Number => match respelled_number(cell, decimal_commas) {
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
        Type::Either if !matches!(cell[0], b'{' | b'[') => json::quote(text(cell), out),
        Type::Json | Type::Either => return false,
    }
    true
}

fn respelled_number(cell: &[u8], decimal_commas: bool) -> Option<Vec<u8>> {
    if decimal_commas && cell.contains(&b',') {
        from_decimal_comma(cell)
    } else {
        from_loose_number(cell)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn loose_numbers_keep_their_digits() {
        let respelled = |text: &str| {
            from_loose_number(text.as_bytes()).map(|number| String::from_utf8(number).unwrap())
        };
        for (loose, strict) in [
            (".55", "0.55"),
            ("-.50", "-0.50"),
            ("+5", "5"),
            ("5.", "5"),
            ("0.", "0"),
            ("007", "7"),
            ("00", "0"),
            ("00.10", "0.10"),
            (".5e3", "0.5e3"),
        ] {
            assert_eq!(respelled(loose).as_deref(), Some(strict));
        }
        for text in [".", "-", "+", "+-5", "1.2.", ".e5", "0x10", "1,5"] {
            assert_eq!(respelled(text), None, "{text}");
        }
    }
}
