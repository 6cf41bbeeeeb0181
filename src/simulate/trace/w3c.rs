//! The W3C extended log format of CloudFront and IIS. A `#Fields:` line names the columns, and may
//! come again with others.

use std::ops::Range;

use super::format::{HttpRequest, LineKeys, LogFormat, Parsed, Suggestion, without_host};
use super::lines::TraceLine;
use super::stamp::Calendar;

pub const FIELDS: &[u8] = b"#Fields:";

/// The place of each column that is used.
#[derive(Default)]
struct W3cColumns {
    count: usize,
    date: Option<usize>,
    time: Option<usize>,
    method: Option<usize>,
    url: Option<usize>,
    query: Option<usize>,
    referer: Option<usize>,
}

impl W3cColumns {
    fn named(names: &[u8]) -> W3cColumns {
        let names = String::from_utf8_lossy(names).to_lowercase();
        let place = |name: &str| names.split_whitespace().position(|other| other == name);
        W3cColumns {
            count: names.split_whitespace().count(),
            date: place("date"),
            time: place("time"),
            method: place("cs-method"),
            url: place("cs-uri-stem").or(place("cs-uri")),
            query: place("cs-uri-query"),
            referer: place("cs(referer)"),
        }
    }
}

#[derive(Default)]
pub struct W3cLog {
    columns: W3cColumns,
    cells: Vec<Range<usize>>,
    calendar: Calendar,
    request: HttpRequest,
}

impl LogFormat for W3cLog {
    fn parse(&mut self, line: &[u8], keys: &mut LineKeys) -> Option<Parsed> {
        // CloudFront separates by tabs, and IIS by spaces.
        let separator = if line.contains(&b'\t') { b'\t' } else { b' ' };
        self.cells.clear();
        let mut start = 0;
        for cell in line.split(|byte| *byte == separator) {
            if separator == b'\t' || !cell.is_empty() {
                self.cells.push(start..start + cell.len());
            }
            start += cell.len() + 1;
        }
        let columns = &self.columns;
        if self.cells.len() < columns.count {
            return None;
        }
        let span = |column: Option<usize>| self.cells.get(column?).cloned();
        let cell = |column: Option<usize>| Some(&line[span(column)?]);
        let stamp = self
            .calendar
            .read_parts(cell(columns.date)?, cell(columns.time)?)?;
        self.request.set(
            cell(columns.method).unwrap_or(b"GET"),
            without_host(cell(columns.url)?),
            cell(columns.query).unwrap_or_default(),
        );
        self.request.add_key(keys);
        Some(Parsed {
            stamp,
            off_limits: span(columns.referer).unwrap_or_default(),
        })
    }

    fn suggest(&mut self, line: &[u8]) -> Option<Suggestion> {
        self.parse(line, &mut LineKeys::default())?;
        // Cookies may follow.
        self.request.suggestion(self.cells[self.columns.url?].end)
    }

    fn is_heading(&mut self, line: &TraceLine) -> bool {
        if let Some(names) = line.text.strip_prefix(FIELDS) {
            self.columns = W3cColumns::named(names);
        }
        line.text.starts_with(b"#")
    }

    fn request(&self) -> &[u8] {
        &self.request.text
    }
}
