//! What the start of a file says about it: its format, how exact its times are, and a `--trace-key`
//! that would suit it.

use std::collections::BTreeMap;

use super::access_log::AccessLog;
use super::csv::{self, Csv};
use super::format::{Format, Keys};
use super::lines::Line;
use super::monitor::Monitor;
use super::pattern::Pattern;
use crate::error::Failure;
use crate::text::{excerpt, without_credentials};

/// How many lines a file is judged by.
pub const HEAD_LINES: usize = 200;

pub struct Example {
    pub line: String,
    pub pattern: String,
}

fn shown(text: &[u8]) -> String {
    without_credentials(&excerpt(text, 200))
}

fn lines_read(format: &mut dyn Format, head: &[Line]) -> usize {
    let is_read = |line: &&Line| format.parse(&line.text, &mut Keys::default()).is_some();
    head.iter().filter(is_read).count()
}

/// The format that reads the most lines. `head` is not empty.
pub fn format(head: &[Line], pattern: Option<&Pattern>) -> Result<Box<dyn Format>, Failure> {
    let mut best: Option<Box<dyn Format>> = None;
    let mut most = 0;
    let logs: [Box<dyn Format>; 2] = [Box::new(Monitor), Box::new(AccessLog::default())];
    for mut log in logs {
        let read = lines_read(log.as_mut(), head);
        if read > most {
            most = read;
            best = Some(log);
        }
    }
    let mut lacks_key = false;
    for mut csv in csv::SEPARATORS
        .iter()
        .filter_map(|separator| Csv::fitted(*separator, head))
    {
        let read = lines_read(&mut csv, head);
        if read > most {
            most = read;
            lacks_key = !csv.knows_key();
            best = Some(Box::new(csv));
        }
    }
    if lacks_key && pattern.is_none() {
        return Err(Failure::usage("several columns could be the key")
            .fix("name one of them key in the header, or pick it out with --trace-key"));
    }
    best.ok_or_else(|| {
        let message = format!("no line has a time and a request; the first is\n  {}", shown(&head[0].text));
        Failure::usage(message).fix(
            "give an nginx or Apache access log, redis-cli monitor output, or CSV of time,key with times such as 1700000000.25 or 2030-01-02T10:00:00",
        )
    })
}

/// If some times have a fraction, one without it is exact too.
pub fn has_exact_times(format: &mut dyn Format, head: &[Line]) -> bool {
    head.iter()
        .filter_map(|line| format.parse(&line.text, &mut Keys::default()))
        .any(|parsed| !parsed.stamp.whole_second)
}

/// The pattern that suits the most lines, reads before others, with one of its lines.
pub fn example(format: &mut dyn Format, head: &[Line]) -> Option<Example> {
    let mut by_pattern: BTreeMap<(bool, String), Vec<&[u8]>> = BTreeMap::new();
    for line in head {
        let Some(suggestion) = format.suggest(&line.text) else {
            continue;
        };
        let mut keys = Keys::default();
        format.parse(&line.text, &mut keys);
        let lines = by_pattern
            .entry((!keys.is_empty(), suggestion.pattern))
            .or_default();
        lines.push(&line.text[..suggestion.shown]);
    }
    let ((_, pattern), lines) = by_pattern
        .into_iter()
        .max_by_key(|((reads, _), lines)| (*reads, lines.len()))?;
    Some(Example {
        line: shown(lines[0]),
        pattern,
    })
}
