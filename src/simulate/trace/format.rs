//! What each kind of trace makes of a line.

use std::ops::Range;

use super::lines::Line;
use super::stamp::Stamp;

/// Keys in one buffer, which is used again for each line.
#[derive(Default)]
pub struct Keys {
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl Keys {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
    }

    /// Adds the key that `write` appends, unless it is empty.
    pub fn add(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.bytes.len();
        write(&mut self.bytes);
        if self.bytes.len() > start {
            self.spans.push(start..self.bytes.len());
        }
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.spans.iter().map(|span| &self.bytes[span.clone()])
    }
}

/// A line that could be read.
pub struct Parsed {
    pub stamp: Stamp,
    /// A match of `--trace-key` that starts here does not count.
    pub off_limits: Range<usize>,
}

/// A `--trace-key` that would match a line.
pub struct Suggestion {
    pub pattern: String,
    /// How much of the line may be shown.
    pub shown: usize,
}

pub trait Format {
    /// Adds the keys that the line reads, if any.
    fn parse(&mut self, line: &[u8], keys: &mut Keys) -> Option<Parsed>;
    fn suggest(&mut self, line: &[u8]) -> Option<Suggestion>;
    /// Whether the line belongs to the format and is no record, as a header is.
    fn is_heading(&self, _: &Line) -> bool {
        false
    }
}

/// A name as the pattern for what comes before its id, and the pattern for the id. The id is the
/// last number in it, or else its last part.
pub fn split_at_id(name: &[u8]) -> (String, &'static str) {
    let name = String::from_utf8_lossy(name);
    let is_separator = |c: char| "/:=?&".contains(c);
    let mut last_number = None;
    let mut last_part = 0;
    let mut start = 0;
    for part in name.split(is_separator) {
        let stem = part.split('.').next().unwrap_or(part);
        if digits_only(stem) {
            last_number = Some(start);
        }
        if !part.is_empty() {
            last_part = start;
        }
        start += part.len() + 1;
    }
    match last_number {
        Some(start) => (regex::escape(&name[..start]), r"\d+"),
        None => (regex::escape(&name[..last_part]), r#"[^ ?"]+"#),
    }
}

fn digits_only(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
