//! What the start of a file says about it: its format, how exact its times are, and a `--trace-key`
//! that would suit it.

use std::collections::BTreeMap;

use super::access_log::AccessLog;
use super::csv::{self, Csv};
use super::format::{LineKeys, LogFormat};
use super::json_log::JsonLog;
use super::lines::TraceLine;
use super::monitor::MonitorLog;
use super::pattern::TraceKey;
use super::stamp::LogTime;
use super::w3c::{self, W3cLog};
use crate::error::Failure;
use crate::text::{excerpt, without_credentials};

/// How many lines a file is judged by.
pub const HEAD_LINES: usize = 200;
/// The lines of a title and a header.
const MOST_HEADINGS: usize = 10;

pub struct KeyExample {
    pub line: String,
    pub pattern: String,
}

fn shown(text: &[u8]) -> String {
    without_credentials(&excerpt(text, 200))
}

/// The time of each line that the format reads.
fn times(format: &mut dyn LogFormat, head: &[TraceLine]) -> Vec<LogTime> {
    let mut times = Vec::new();
    for line in head {
        if !format.is_heading(line) {
            let parsed = format.parse(&line.text, &mut LineKeys::default());
            times.extend(parsed.map(|parsed| parsed.stamp));
        }
    }
    times
}

/// The CSV that reads the most lines, and how many. Much text has a comma and a number somewhere,
/// so it must read at least half of them.
fn best_csv(head: &[TraceLine]) -> Option<(Csv, usize)> {
    if head[0].text.starts_with(b"{") {
        return None;
    }
    let mut best = None;
    let mut most = 0;
    for separator in csv::SEPARATORS {
        let Some(mut csv) = Csv::fitted(separator, head) else {
            continue;
        };
        let headings = head.iter().filter(|line| csv.is_heading(line)).count();
        let read = times(&mut csv, head).len();
        if read > most && read * 2 >= head.len() - headings.min(MOST_HEADINGS) {
            most = read;
            best = Some((csv, read));
        }
    }
    best
}

/// The format that reads the most lines. `head` is not empty.
pub fn format(
    head: &[TraceLine],
    pattern: Option<&TraceKey>,
) -> Result<Box<dyn LogFormat>, Failure> {
    if let Some(fields) = head.iter().find(|line| line.text.starts_with(w3c::FIELDS)) {
        if times(&mut W3cLog::default(), head).is_empty()
            && head.iter().any(|line| !line.text.starts_with(b"#"))
        {
            let message = format!(
                "no line has a time and a request under\n  {}",
                shown(&fields.text)
            );
            return Err(Failure::usage(message).fix(
                "a W3C log needs the fields date, time and cs-uri-stem, and a value for each field",
            ));
        }
        return Ok(Box::new(W3cLog::default()));
    }
    let mut best: Option<Box<dyn LogFormat>> = None;
    let mut most = 0;
    let logs: [Box<dyn LogFormat>; 3] = [
        Box::new(MonitorLog),
        Box::new(JsonLog::default()),
        Box::new(AccessLog::default()),
    ];
    for mut log in logs {
        let read = times(log.as_mut(), head).len();
        if read > most {
            most = read;
            best = Some(log);
        }
    }
    match best_csv(head) {
        Some((csv, read)) if read > most => {
            if !csv.knows_key() && pattern.is_none() {
                let message = format!(
                    "several columns could be the key; the first line is\n  {}",
                    shown(&head[0].text)
                );
                return Err(Failure::usage(message)
                    .fix("name one of them key in a header, or pick it out with --trace-key"));
            }
            Ok(Box::new(csv))
        }
        _ => best.ok_or_else(|| unknown(head)),
    }
}

fn unknown(head: &[TraceLine]) -> Failure {
    // A header would not show what is wrong with the times.
    let has_digit = |line: &&TraceLine| line.text.iter().any(u8::is_ascii_digit);
    let line = head.iter().find(has_digit).unwrap_or(&head[0]);
    let sample = format!("line {} is\n  {}", line.number, shown(&line.text));
    let mut separators = csv::SEPARATORS.into_iter();
    if separators.any(|separator| Csv::has_bare_date(separator, &line.text)) {
        return Failure::usage(format!("the dates have no time of day; {sample}"))
            .fix("write each time to the second or finer, as in 2030-01-02 10:00:00");
    }
    Failure::usage(format!("no line has a time and a request in a known format; {sample}")).fix(
        "give a web server's or load balancer's access log (text, JSON lines or W3C), redis-cli monitor output, or CSV of time,key with times such as 1700000000.25 or 2030-01-02T10:00:00",
    )
}

/// If some times have a fraction, one without it is exact too. If some have seconds, so have all.
pub fn finest_time(format: &mut dyn LogFormat, head: &[TraceLine]) -> i64 {
    let times = times(format, head);
    times.iter().map(|time| time.within).min().unwrap_or(0)
}

/// The pattern that suits the most lines, reads before others, with one of its lines.
pub fn example(format: &mut dyn LogFormat, head: &[TraceLine]) -> Option<KeyExample> {
    let mut by_pattern: BTreeMap<(bool, String), Vec<&[u8]>> = BTreeMap::new();
    for line in head {
        if format.is_heading(line) {
            continue;
        }
        let Some(suggestion) = format.suggest(&line.text) else {
            continue;
        };
        let mut keys = LineKeys::default();
        format.parse(&line.text, &mut keys);
        let lines = by_pattern
            .entry((!keys.is_empty(), suggestion.pattern))
            .or_default();
        lines.push(&line.text[..suggestion.shown]);
    }
    let ((_, pattern), lines) = by_pattern
        .into_iter()
        .max_by_key(|((reads, _), lines)| (*reads, lines.len()))?;
    Some(KeyExample {
        line: shown(lines[0]),
        pattern,
    })
}
