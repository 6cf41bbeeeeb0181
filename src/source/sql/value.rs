//! A database's own text for a value, as JSON.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::json;

#[derive(Clone, PartialEq, Eq)]
pub enum ColumnKind {
    Text,
    /// MariaDB's text that may be a JSON column, seen through a view.
    MaybeJson,
    Number,
    /// MySQL's FLOAT, which is not equal to the number that it prints as.
    Float,
    /// PostgreSQL's `t` and `f`, or 0 and 1. Any other number stays a number.
    Bool,
    Json,
    Binary,
    /// PostgreSQL's `\x0102`.
    Hex,
    /// MySQL's BIT, a big-endian number; a boolean when it is one bit wide.
    Bits {
        single: bool,
    },
    /// A BIT that is not a table's own column. It has to be asked for as a number.
    ComputedBits {
        single: bool,
    },
    Array(Box<ColumnKind>),
}

impl ColumnKind {
    /// Whether the database finds a value by the text that it has in a key.
    pub fn is_comparable(&self) -> bool {
        matches!(
            self,
            ColumnKind::Text | ColumnKind::MaybeJson | ColumnKind::Number | ColumnKind::Float
        )
    }
}

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub kind: ColumnKind,
}

impl Column {
    pub fn new(name: &str, kind: ColumnKind) -> Column {
        Column {
            name: name.to_owned(),
            kind,
        }
    }
}

pub fn write(value: Option<&[u8]>, kind: &ColumnKind, out: &mut Vec<u8>) {
    let Some(value) = value else {
        return out.extend_from_slice(b"null");
    };
    match (kind, value) {
        (ColumnKind::Bool, b"t" | b"1") | (ColumnKind::Bits { single: true }, [1]) => {
            out.extend_from_slice(b"true")
        }
        (ColumnKind::Bool, b"f" | b"0") | (ColumnKind::Bits { single: true }, [0]) => {
            out.extend_from_slice(b"false")
        }
        (ColumnKind::Number | ColumnKind::Float | ColumnKind::Bool, _)
            if json::is_number(unpadded(value)) =>
        {
            out.extend_from_slice(unpadded(value))
        }
        (ColumnKind::Json, _) if crate::source::cell::is_json(value) => {
            out.extend_from_slice(value)
        }
        (ColumnKind::Binary, _) => json::quote(BASE64_STANDARD.encode(value).as_bytes(), out),
        (ColumnKind::Hex, [b'\\', b'x', digits @ ..]) => {
            write(Some(&unhex(digits)), &ColumnKind::Binary, out);
        }
        (ColumnKind::Bits { .. }, _) => {
            let number = value
                .iter()
                .fold(0u64, |number, byte| number << 8 | u64::from(*byte));
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        }
        (ColumnKind::Array(element), _) => {
            let start = out.len();
            if array(value, element, out).is_none() {
                out.truncate(start);
                json::quote(value, out);
            }
        }
        // Also NaN and Infinity, for which JSON has no number.
        _ => json::quote(value, out),
    }
}

pub fn unhex(digits: &[u8]) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or(0) as u8;
    let byte = |pair: &[u8]| pair.iter().fold(0, |byte, d| byte << 4 | digit(d));
    digits.chunks(2).map(byte).collect()
}

/// Without the zeros of ZEROFILL.
fn unpadded(mut number: &[u8]) -> &[u8] {
    while let [b'0', b'0'..=b'9', ..] = number {
        number = &number[1..];
    }
    number
}

/// PostgreSQL's `{1,"a \"b\"",NULL,{2}}`, which may be preceded by its bounds.
fn array(text: &[u8], element: &ColumnKind, out: &mut Vec<u8>) -> Option<()> {
    let mut bytes = text[memchr::memchr(b'{', text)?..]
        .iter()
        .copied()
        .peekable();
    while let Some(byte) = bytes.next() {
        let mut item = Vec::new();
        match byte {
            b'{' => out.push(b'['),
            b'}' => out.push(b']'),
            b',' => out.push(b','),
            b'"' => {
                loop {
                    match bytes.next()? {
                        b'"' => break,
                        b'\\' => item.push(bytes.next()?),
                        byte => item.push(byte),
                    }
                }
                write(Some(&item), element, out);
            }
            first => {
                item.push(first);
                item.extend(std::iter::from_fn(|| {
                    bytes.next_if(|byte| !matches!(byte, b',' | b'}'))
                }));
                if item == b"NULL" {
                    write(None, element, out);
                } else {
                    write(Some(&item), element, out);
                }
            }
        }
    }
    Some(())
}
