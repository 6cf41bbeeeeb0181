//! Cells with backslash escapes, as MySQL and PostgreSQL write them. Spaces are data here.

use super::cut::{Cut, Flaw};
use super::dialect::{LineEnd, Quote, Syntax};
use crate::source::MAX_COLUMNS;
use crate::source::block::Block;
use crate::source::cell::NULL_MARK;

/// What a backslash and then `byte` stand for. `None` for a pair that no database writes.
pub fn unescape(byte: u8) -> Option<u8> {
    match byte {
        b'0' => Some(0),
        b'b' => Some(0x08),
        b'f' => Some(0x0c),
        b'n' => Some(b'\n'),
        b'r' => Some(b'\r'),
        b't' => Some(b'\t'),
        b'v' => Some(0x0b),
        b'Z' => Some(0x1a),
        _ if byte.is_ascii_alphanumeric() || !byte.is_ascii() => None,
        _ => Some(byte),
    }
}

pub struct Scanner<'a> {
    pub text: &'a [u8],
    /// Whether `text` runs to the end of the file.
    pub is_last: bool,
    pub syntax: Syntax,
    pub line_end: LineEnd,
}

impl Scanner<'_> {
    /// Appends the fields of the record that starts the text.
    pub fn fields(&self, block: &mut Block) -> Cut {
        let first = block.fields.len();
        let mut flaw = None;
        let mut at = 0;
        loop {
            let start = block.bytes.len();
            let is_null =
                self.text[at..].starts_with(NULL_MARK) && self.separator(at + 2).is_some();
            let end = if is_null {
                block.bytes.extend_from_slice(NULL_MARK);
                at + NULL_MARK.len()
            } else {
                match self.cell(at, &mut block.bytes, &mut flaw) {
                    Ok(end) => end,
                    Err(cut) => return cut,
                }
            };
            if !is_null && matches!(&block.bytes[start..], b"" | NULL_MARK) {
                block.literal.push(block.fields.len());
            }
            block.fields.push(start..block.bytes.len());
            at = end + self.separator(end).unwrap_or(1);
            if self.text[end] != self.syntax.delimiter || block.fields.len() - first > MAX_COLUMNS {
                return Cut::Whole { length: at, flaw };
            }
        }
    }

    /// The length of the delimiter or line end at `at`, if there is one.
    fn separator(&self, at: usize) -> Option<usize> {
        match (self.text.get(at..)?, self.line_end) {
            ([byte, ..], _) if *byte == self.syntax.delimiter => Some(1),
            ([b'\n', ..], LineEnd::Lf) | ([b'\r', ..], LineEnd::Cr) => Some(1),
            ([b'\r', b'\n', ..], LineEnd::CrLf) => Some(2),
            ([b'\n'], _) if self.is_last => Some(1),
            _ => None,
        }
    }

    /// Appends the decoded cell that starts at `field`, and gives the place of its separator.
    fn cell(&self, field: usize, out: &mut Vec<u8>, flaw: &mut Option<Flaw>) -> Result<usize, Cut> {
        let delimiter = self.syntax.delimiter;
        let is_special =
            |byte: &u8| *byte == delimiter || matches!(byte, b'\\' | b'"' | b'\r' | b'\n');
        let mut in_quotes =
            self.syntax.quote == Quote::Double && self.text[field..].starts_with(b"\"");
        let mut at = field + usize::from(in_quotes);
        loop {
            let Some(plain) = self.text[at..].iter().position(is_special) else {
                return Err(Cut::Short { field });
            };
            out.extend_from_slice(&self.text[at..at + plain]);
            at += plain;
            match self.text[at..] {
                [b'\\', byte, ..] => {
                    match unescape(byte) {
                        Some(meant) => out.push(meant),
                        None => {
                            out.push(byte);
                            *flaw = Some(Flaw::UnknownEscape(byte));
                        }
                    }
                    at += 2;
                }
                [b'"', b'"', ..] if in_quotes => {
                    out.push(b'"');
                    at += 2;
                }
                // What follows decides, and it has not been read yet.
                [b'"'] | [b'"', b'\r'] if in_quotes => return Err(Cut::Short { field }),
                [b'"', ..] if in_quotes => {
                    in_quotes = false;
                    at += 1;
                    if self.separator(at).is_none() {
                        if self.text[field..at].contains(&b'\n') {
                            return Err(Cut::Runaway { field });
                        }
                        *flaw = Some(Flaw::TextAfterQuote);
                    }
                }
                _ if !in_quotes && self.separator(at).is_some() => return Ok(at),
                _ => {
                    out.push(self.text[at]);
                    at += 1;
                }
            }
        }
    }
}
