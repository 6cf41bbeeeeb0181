//! One value of a row, and reading it as text, a number, a boolean or JSON.

use std::borrow::Cow;

use super::tree::Decimals;
use crate::json;
use crate::time::{DayOrder, Moment, Parts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    Null,
    /// A file's cell, whose type is not known.
    Untyped(&'a [u8]),
    /// The same with a comma in it, from a file in which `19,90` can be a number.
    Regional(&'a [u8]),
    /// A file's cell in a column of text.
    Text(&'a [u8]),
    /// A valid JSON value other than null, from a database or a JSON row.
    Json(&'a [u8]),
}

impl<'a> Cell<'a> {
    pub fn from_json(value: &'a [u8]) -> Cell<'a> {
        match value {
            b"null" => Cell::Null,
            value => Cell::Json(value),
        }
    }

    /// What it holds, without the quotes of a JSON string.
    #[inline]
    pub fn text(self) -> Cow<'a, [u8]> {
        match self {
            Cell::Null => Cow::Borrowed(b""),
            Cell::Untyped(text) | Cell::Regional(text) | Cell::Text(text) => Cow::Borrowed(text),
            Cell::Json(value) => json::text(value),
        }
    }

    /// Whether it is null to every format but `string`.
    #[inline]
    pub fn is_blank(self) -> bool {
        match self {
            Cell::Null => true,
            Cell::Regional(_) => false,
            Cell::Untyped(text) | Cell::Text(text) => {
                text.is_empty() || text.eq_ignore_ascii_case(b"null")
            }
            Cell::Json(value) => value == b"\"\"",
        }
    }

    /// Whether it is a database's or a JSON row's empty text, which is known not to be null.
    pub fn is_empty_text(self) -> bool {
        self == Cell::Json(b"\"\"")
    }

    /// Whether it is null, or what a file writes for null.
    pub fn is_null(self) -> bool {
        self.is_blank() && !self.is_empty_text()
    }

    /// Its text as a code. A database gives 0 and 1 in a `TINYINT(1)` as booleans, and a file gives
    /// them as they are.
    pub fn code(self) -> Cow<'a, [u8]> {
        match self.text() {
            text if *text == *b"true" => Cow::Borrowed(b"1"),
            text if *text == *b"false" => Cow::Borrowed(b"0"),
            text => text,
        }
    }

    /// As a condition in a template has it.
    pub fn literal(self) -> String {
        let code = String::from_utf8_lossy(&self.code()).into_owned();
        match code.as_str() {
            _ if self.is_null() => "null".to_owned(),
            "[]" | "{}" => code,
            number if json::is_number(number.as_bytes()) => code,
            _ => serde_json::Value::from(code).to_string(),
        }
    }

    /// The JSON that it is, or that its text spells.
    pub fn json(self) -> Option<Cow<'a, [u8]>> {
        if let Cell::Json(value) = self
            && !value.starts_with(b"\"")
        {
            return Some(Cow::Borrowed(value));
        }
        let text = match self.text() {
            Cow::Borrowed(text) => Cow::Borrowed(text.trim_ascii()),
            Cow::Owned(text) => Cow::Owned(text.trim_ascii().to_vec()),
        };
        json::is_strict(&text).then_some(text)
    }
}

/// Appends a cell as a number. False if it is none.
#[inline]
pub fn write_number(cell: Cell, decimals: Decimals, out: &mut Vec<u8>) -> bool {
    let start = out.len();
    let text = cell.text();
    if json::is_number(&text) {
        out.extend_from_slice(&text);
    } else if let Some(number) = respelled(cell, text.trim_ascii()) {
        out.extend(number);
    } else {
        return false;
    }
    if let Decimals::AtLeast(least) = decimals {
        set_decimals(start, least, out);
    }
    true
}

/// Numbers that JSON's grammar refuses: `.5`, `19,90`, and a `TINYINT(1)` read as a boolean.
fn respelled(cell: Cell, text: &[u8]) -> Option<Vec<u8>> {
    match (cell, text) {
        (Cell::Regional(_), _) => json::from_decimal_comma(text),
        (_, b"true" | b"TRUE" | b"t" | b"\x01") => Some(b"1".to_vec()),
        (_, b"false" | b"FALSE" | b"f" | b"\0") => Some(b"0".to_vec()),
        _ => json::from_loose_number(text),
    }
}

/// Respells the number that `out` holds from `start` on.
fn set_decimals(start: usize, least: usize, out: &mut Vec<u8>) {
    if memchr::memchr2(b'e', b'E', &out[start..]).is_some() {
        return;
    }
    let point = match memchr::memchr(b'.', &out[start..]) {
        Some(at) => start + at,
        None => {
            out.push(b'.');
            out.len() - 1
        }
    };
    while out.ends_with(b"0") {
        out.pop();
    }
    out.resize(out.len().max(point + 1 + least), b'0');
    if out.ends_with(b".") {
        out.pop();
    }
}

/// What a column holds, as far as that decides how applications write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    Integer,
    Long,
    Decimal,
    Float,
    Bool,
    Date(Parts),
    Json,
    Text,
}

impl DataType {
    pub fn of(cell: Cell) -> DataType {
        let text = cell.text();
        let is_quoted = matches!(cell, Cell::Json([b'"', ..]));
        match &*text {
            b"true" | b"false" if !is_quoted => DataType::Bool,
            [b'{' | b'[', ..] if cell.json().is_some() => DataType::Json,
            number if json::is_number(number) => match number.len() {
                _ if is_quoted => DataType::Text,
                _ if number.contains(&b'.') => DataType::Decimal,
                ..10 => DataType::Integer,
                _ => DataType::Long,
            },
            text => match Moment::parse(text, DayOrder::DayFirst) {
                Ok(moment) => DataType::Date(moment.parts),
                Err(_) => DataType::Text,
            },
        }
    }

    /// `None` for text, which may hold anything.
    pub fn of_sql(declared: &str) -> Option<DataType> {
        let declared = declared.to_lowercase();
        let mut words = declared.split(['(', ' ']);
        Some(match words.next()? {
            _ if declared.ends_with("[]") => DataType::Json,
            _ if declared == "tinyint(1)" || declared == "bit(1)" => DataType::Bool,
            "bool" | "boolean" => DataType::Bool,
            "bigint" => DataType::Long,
            "int" | "integer" | "tinyint" | "smallint" | "mediumint" => DataType::Integer,
            "decimal" | "numeric" => DataType::Decimal,
            "double" | "float" | "real" => DataType::Float,
            "date" => DataType::Date(Parts::Date),
            "time" => DataType::Date(Parts::Time),
            "datetime" | "timestamp" => DataType::Date(Parts::DateAndTime),
            "json" | "jsonb" => DataType::Json,
            _ => return None,
        })
    }
}
