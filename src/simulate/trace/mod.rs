//! Real arrivals, from access logs (text, JSON lines and W3C), `redis-cli monitor` output and CSV.
//!
//! The files are read once, into a `spool` on disk that every strategy replays. Only the keys are
//! held in memory, and only while reading.

mod access_log;
mod csv;
mod detect;
mod format;
mod json_log;
mod lines;
mod monitor;
mod pattern;
mod spool;
mod stamp;
mod tally;
mod w3c;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::setup::{ItemId, MICRO, Nanos, SECOND};
use crate::error::Failure;
use crate::key::{Key, Template};
use crate::run::Run;
pub use pattern::TraceKey;
use spool::{Merge, TraceSpool};
use tally::TraceTally;

pub struct Options<'a> {
    pub files: &'a [PathBuf],
    pub pattern: Option<&'a TraceKey>,
    /// Makes Redis keys of what the trace calls its items.
    pub template: Option<&'a Template>,
    /// How many of the hottest keys to name.
    pub hottest: usize,
}

pub struct HotKey {
    pub key: Key,
    pub requests: u64,
    pub share: f64,
}

#[derive(Serialize)]
pub struct Summary {
    /// Not counting blank ones, a header or a title.
    pub lines: u64,
    /// Lines that gave no request.
    pub skipped: u64,
    /// Of those that were skipped.
    pub unreadable: u64,
    pub requests: u64,
    pub keys: u32,
    pub duration_ms: u64,
    pub rate: f64,
    /// Requests in the busiest second.
    pub peak_rate: u64,
    pub peak_at_ms: u64,
    /// How many of the hottest keys take half of the requests.
    pub keys_for_half: u32,
}

pub struct Trace {
    /// The files' names, without their folders.
    pub name: String,
    pub summary: Summary,
    pub hottest: Vec<HotKey>,
    spool: TraceSpool,
    /// Time zero, in the spool's microseconds.
    start: i64,
    /// The place by popularity of each key in the spool.
    ranks: Vec<ItemId>,
    /// Each key's share of the requests, the hottest first.
    pub(super) shares: Vec<f32>,
}

impl Trace {
    pub fn read(options: &Options, run: &Run) -> Result<Trace, Failure> {
        run.stage("reading the trace", None);
        let mut tally = TraceTally::new(options.pattern)?;
        for path in options.files {
            tally.read_file(path, run)?;
        }
        let read = tally.finish()?;

        let requests: u64 = read.keys.iter().map(|key| key.requests).sum();
        let mut ranks = vec![0; read.keys.len()];
        let mut keys_for_half = 0;
        let mut running_total = 0;
        for (rank, key) in read.keys.iter().enumerate() {
            ranks[key.number as usize] = rank as ItemId;
            if running_total * 2 < requests {
                keys_for_half += 1;
            }
            running_total += key.requests;
        }
        let hottest = read.keys.iter().take(options.hottest).map(|key| HotKey {
            key: redis_key(&key.name, options.template),
            requests: key.requests,
            share: key.requests as f64 / requests as f64,
        });
        let names: Vec<String> = options.files.iter().map(|path| short_name(path)).collect();
        let mut trace = Trace {
            name: crate::text::list(names),
            summary: Summary {
                lines: read.lines,
                skipped: read.skipped,
                unreadable: read.unreadable,
                requests,
                keys: read.keys.len() as u32,
                duration_ms: read.seconds * 1000,
                rate: requests as f64 / read.seconds as f64,
                peak_rate: 0,
                peak_at_ms: 0,
                keys_for_half,
            },
            hottest: hottest.collect(),
            spool: read.spool,
            start: read.start,
            ranks,
            shares: read
                .keys
                .iter()
                .map(|key| key.requests as f32 / requests as f32)
                .collect(),
        };
        let (second, requests) = trace.busiest_second()?;
        trace.summary.peak_rate = requests;
        trace.summary.peak_at_ms = second * 1000;
        Ok(trace)
    }

    /// Which second had the most requests, and how many.
    fn busiest_second(&self) -> Result<(u64, u64), Failure> {
        let mut requests = self.requests();
        let mut busiest = 0;
        let mut most = 0;
        while let Some(first) = requests.next_time() {
            let second = first / SECOND;
            let mut count = 0;
            while requests.next_time().is_some_and(|at| at / SECOND == second) {
                requests.next_id()?;
                count += 1;
            }
            if count > most {
                busiest = second.unsigned_abs();
                most = count;
            }
        }
        Ok((busiest, most))
    }

    /// The hottest keys, one a line, as `--keys-from` reads them.
    pub fn key_list(&self, run: &Run) -> Vec<u8> {
        let mut list = Vec::new();
        let mut left_out = 0;
        for hot in &self.hottest {
            if hot.key.contains(&b'\n') || hot.key.contains(&b'\r') {
                left_out += 1;
                continue;
            }
            list.extend_from_slice(&hot.key);
            list.push(b'\n');
        }
        if left_out > 0 {
            run.warn(format!(
                "--hottest-to leaves out {} with a line break inside; --json has every key",
                crate::text::count(left_out, "key")
            ));
        }
        list
    }

    pub fn duration(&self) -> Duration {
        Duration::from_millis(self.summary.duration_ms)
    }

    pub(super) fn requests(&self) -> TraceRequests<'_> {
        TraceRequests {
            trace: self,
            merge: self.spool.merge(),
        }
    }
}

/// One pass over a trace, in order of time.
pub(super) struct TraceRequests<'a> {
    trace: &'a Trace,
    merge: Merge<'a>,
}

impl TraceRequests<'_> {
    pub fn next_time(&self) -> Option<Nanos> {
        let record = self.merge.peek()?;
        Some((record.micros - self.trace.start) * MICRO)
    }

    /// Moves past the next request, and gives its item.
    pub fn next_id(&mut self) -> Result<Option<ItemId>, Failure> {
        let record = self.merge.next()?;
        Ok(record.map(|record| self.trace.ranks[record.key as usize]))
    }
}

fn short_name(path: &Path) -> String {
    crate::input::name(path.file_name().map_or(path, Path::new))
}

/// Fills the template's fields from an item such as `7` or `paris:7`. A URL, and a key that fits
/// already, stay as they are.
fn redis_key(item: &[u8], template: Option<&Template>) -> Key {
    let Some(template) = template else {
        return item.to_vec();
    };
    let fields = template.fields().len();
    let values: Vec<&[u8]> = item.splitn(fields, |byte| *byte == b':').collect();
    if item.starts_with(b"/") || template.read(item).is_some() || values.len() != fields {
        return item.to_vec();
    }
    let mut key = Key::new();
    let Ok(()) = template.fill::<std::convert::Infallible>(&mut key, |index, key| {
        key.extend_from_slice(values[index]);
        Ok(())
    });
    key
}
