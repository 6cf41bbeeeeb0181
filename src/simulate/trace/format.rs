//! What each kind of trace makes of a line.

use std::ops::Range;

use super::lines::TraceLine;
use super::stamp::LogTime;
use crate::error::Failure;

/// Keys in one buffer, which is used again for each line.
#[derive(Default)]
pub struct LineKeys {
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
}

impl LineKeys {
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
    pub stamp: LogTime,
    /// A match of `--trace-key` that starts here does not count.
    pub off_limits: Range<usize>,
}

/// A `--trace-key` that would match a line.
pub struct Suggestion {
    pub pattern: String,
    /// How much of the line may be shown.
    pub shown: usize,
}

pub trait LogFormat {
    /// Adds the keys that the line reads, if any.
    fn parse(&mut self, line: &[u8], keys: &mut LineKeys) -> Option<Parsed>;
    fn suggest(&mut self, line: &[u8]) -> Option<Suggestion>;
    /// Whether the line belongs to the format and is no record, as a header is.
    fn is_heading(&mut self, _: &TraceLine) -> bool {
        false
    }
    /// The last line's `GET /shop/1`, where the line does not spell it so. One `--trace-key` then
    /// serves for every kind of HTTP log.
    fn request(&self) -> &[u8] {
        &[]
    }
    /// Why the lines so far may have been misread.
    fn objection(&self) -> Option<Failure> {
        None
    }
}

/// The request of one line of an HTTP log, as `GET /shop/1?from=app`.
#[derive(Default)]
pub struct HttpRequest {
    pub text: Vec<u8>,
    url_start: usize,
}

impl HttpRequest {
    /// `query` may be empty or `-`.
    pub fn set(&mut self, method: &[u8], url: &[u8], query: &[u8]) {
        self.text.clear();
        self.text.extend_from_slice(method);
        self.text.make_ascii_uppercase();
        self.text.push(b' ');
        self.url_start = self.text.len();
        self.text.extend_from_slice(url);
        let query = query.strip_prefix(b"?").unwrap_or(query);
        if !matches!(query, b"" | b"-") && !url.contains(&b'?') {
            self.text.push(b'?');
            self.text.extend_from_slice(query);
        }
    }

    fn method(&self) -> &[u8] {
        &self.text[..self.url_start - 1]
    }

    fn url(&self) -> &[u8] {
        &self.text[self.url_start..]
    }

    /// The URL is the key of a request that only reads.
    pub fn add_key(&self, keys: &mut LineKeys) {
        if matches!(self.method(), b"GET" | b"HEAD") {
            keys.add(|key| key.extend_from_slice(self.url()));
        }
    }

    pub fn suggestion(&self, shown: usize) -> Option<Suggestion> {
        if self.url().is_empty() {
            return None;
        }
        let method = regex::escape(&String::from_utf8_lossy(self.method()));
        let (stem, id) = split_at_id(self.url());
        Some(Suggestion {
            pattern: format!("{method} {stem}({id})"),
            shown,
        })
    }
}

/// `https://shop.example:443/a?b` as `/a?b`.
pub fn without_host(url: &[u8]) -> &[u8] {
    let Some(rest) = url
        .strip_prefix(b"https://")
        .or(url.strip_prefix(b"http://"))
    else {
        return url;
    };
    memchr::memchr(b'/', rest).map_or(b"/", |slash| &rest[slash..])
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
