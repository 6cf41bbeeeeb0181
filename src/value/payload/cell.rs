//! One value of a row, and reading it as text, a number, a boolean or JSON.

use std::borrow::Cow;

use super::tree::Decimals;
use crate::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    Null,
    /// A file's cell, whose type is not known.
    Untyped(&'a [u8]),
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
    pub fn text(self) -> Cow<'a, [u8]> {
        match self {
            Cell::Null => Cow::Borrowed(b""),
            Cell::Untyped(text) | Cell::Text(text) => Cow::Borrowed(text),
            Cell::Json(value) => json::unquote(value).unwrap_or(Cow::Borrowed(value)),
        }
    }

    /// Whether it is null to every format but `string`.
    pub fn is_blank(self) -> bool {
        match self {
            Cell::Null => true,
            Cell::Untyped(text) | Cell::Text(text) => {
                text.is_empty() || text.eq_ignore_ascii_case(b"null")
            }
            Cell::Json(value) => value == b"\"\"",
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

pub fn boolean(text: &[u8]) -> Option<bool> {
    const YES: [&[u8]; 6] = [b"1", b"true", b"t", b"yes", b"y", b"\x01"];
    const NO: [&[u8]; 6] = [b"0", b"false", b"f", b"no", b"n", b"\x00"];
    let is = |word: &&[u8]| text.eq_ignore_ascii_case(word);
    if YES.iter().any(is) {
        Some(true)
    } else if NO.iter().any(is) {
        Some(false)
    } else {
        None
    }
}

/// Appends `text` as a number. False if it is none.
pub fn write_number(text: &[u8], decimals: Decimals, out: &mut Vec<u8>) -> bool {
    let start = out.len();
    if json::is_number(text) {
        out.extend_from_slice(text);
    } else if !write_respelled(text.trim_ascii(), out) {
        return false;
    }
    if let Decimals::AtLeast(least) = decimals {
        set_decimals(start, least, out);
    }
    true
}

/// Numbers that JSON's grammar refuses: `.5`, ZEROFILL's `007`, and a `TINYINT(1)` read as a boolean.
fn write_respelled(text: &[u8], out: &mut Vec<u8>) -> bool {
    let start = out.len();
    let mut digits = match text {
        b"true" | b"TRUE" | b"t" => b"1",
        b"false" | b"FALSE" | b"f" => b"0",
        [b'-', rest @ ..] => {
            out.push(b'-');
            rest
        }
        other => other,
    };
    while let [b'0', b'0'..=b'9', ..] = digits {
        digits = &digits[1..];
    }
    if digits.starts_with(b".") {
        out.push(b'0');
    }
    out.extend_from_slice(digits);
    json::is_number(&out[start..])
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
