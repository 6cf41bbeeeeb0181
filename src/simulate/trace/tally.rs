//! The one pass over a trace's files: it spools each request, and counts lines and keys.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::Path;

use fastrand::Rng;
use xxhash_rust::xxh3::xxh3_128;

use super::detect::{self, HEAD_LINES, KeyExample};
use super::format::{LineKeys, LogFormat};
use super::lines::{TraceLine, TraceLines};
use super::pattern::TraceKey;
use super::spool::{SpooledRequest, TraceSpool};
use super::stamp::MICROS_A_SECOND;
use crate::error::Failure;
use crate::key::MAX_KEY_BYTES;
use crate::run::Run;
use crate::simulate::setup::{LONGEST_RUN, MOST_KEYS};
use crate::text::{count, number, shell_word};

/// Lines between two reports of progress.
const PROGRESS_LINES: u64 = 1 << 14;

pub struct KeyCount {
    pub name: Box<[u8]>,
    /// What the spool calls it.
    pub number: u32,
    pub requests: u64,
}

pub struct Totals {
    pub lines: u64,
    pub skipped: u64,
    pub unreadable: u64,
    /// The hottest first.
    pub keys: Vec<KeyCount>,
    pub spool: TraceSpool,
    /// The earliest time that was written, in microseconds.
    pub start: i64,
    /// Whole seconds from there that hold every request.
    pub seconds: u64,
}

/// The file that is being read.
struct TraceFile {
    name: String,
    format: Box<dyn LogFormat>,
    /// No time in it is vaguer than this many microseconds.
    finest_time: i64,
    unreadable: u64,
    first_unreadable: u64,
}

impl TraceFile {
    /// Refuses a file that may have been misread.
    fn check(&self) -> Result<(), Failure> {
        match self.format.objection() {
            Some(failure) => Err(failure.at(&self.name)),
            None => Ok(()),
        }
    }
}

pub struct TraceTally {
    pattern: Option<TraceKey>,
    spool: TraceSpool,
    /// By a hash of the name, since comparing names would cost each line a trip to memory.
    keys: HashMap<u128, KeyCount>,
    lines: u64,
    skipped: u64,
    unreadable: u64,
    earliest: i64,
    latest: i64,
    /// Its seed is fixed, so that a trace is the same under every `--seed`.
    rng: Rng,
    example: Option<KeyExample>,
    read: LineKeys,
    chosen: LineKeys,
}

impl TraceTally {
    pub fn new(pattern: Option<&TraceKey>) -> Result<TraceTally, Failure> {
        Ok(TraceTally {
            pattern: pattern.cloned(),
            spool: TraceSpool::new()?,
            keys: HashMap::new(),
            lines: 0,
            skipped: 0,
            unreadable: 0,
            earliest: i64::MAX,
            latest: i64::MIN,
            rng: Rng::with_seed(0),
            example: None,
            read: LineKeys::default(),
            chosen: LineKeys::default(),
        })
    }

    pub fn read_file(&mut self, path: &Path, run: &Run) -> Result<(), Failure> {
        let mut lines = TraceLines::open(path)?;
        let mut line = TraceLine::default();
        let mut head = Vec::new();
        while head.len() < HEAD_LINES && lines.next(&mut line)? {
            head.push(line.clone());
        }
        if head.is_empty() {
            return Ok(());
        }
        let format = detect::format(&head, self.pattern.as_ref());
        let mut format = format.map_err(|failure| failure.at(&lines.name))?;
        if self.example.is_none() {
            self.example = detect::example(format.as_mut(), &head);
        }
        let mut source = TraceFile {
            name: lines.name.clone(),
            finest_time: detect::finest_time(format.as_mut(), &head),
            format,
            unreadable: 0,
            first_unreadable: 0,
        };
        for line in head {
            self.read_line(&line, &mut source)?;
        }
        while lines.next(&mut line)? {
            self.read_line(&line, &mut source)?;
            if self.lines.is_multiple_of(PROGRESS_LINES) {
                run.cancel.check()?;
                run.advance(PROGRESS_LINES);
            }
        }
        source.check()?;
        if source.unreadable > 0 {
            self.unreadable += source.unreadable;
            run.warn(format!(
                "{}: skipped {} with no readable time or request; the first is line {}",
                source.name,
                count(source.unreadable, "line"),
                number(source.first_unreadable)
            ));
        }
        Ok(())
    }

    fn read_line(&mut self, line: &TraceLine, source: &mut TraceFile) -> Result<(), Failure> {
        if source.format.is_heading(line) {
            return Ok(());
        }
        self.lines += 1;
        self.read.clear();
        let Some(parsed) = source.format.parse(&line.text, &mut self.read) else {
            if source.unreadable == 0 {
                source.first_unreadable = line.number;
            }
            source.unreadable += 1;
            self.skipped += 1;
            return Ok(());
        };

        let mut keys = &self.read;
        if let Some(pattern) = &mut self.pattern {
            self.chosen.clear();
            let request = source.format.request();
            pattern.select(
                &line.text,
                request,
                &parsed.off_limits,
                keys,
                &mut self.chosen,
            );
            keys = &self.chosen;
        }
        if keys.is_empty() {
            self.skipped += 1;
            return Ok(());
        }

        let place = || format!("{} line {}", source.name, line.number);
        self.earliest = self.earliest.min(parsed.stamp.micros);
        for key in keys.iter() {
            let number = self.keys.len() as u32;
            let counted = self.keys.entry(xxh3_128(key)).or_insert_with(|| KeyCount {
                // Cut short, so that memory stays bounded.
                name: key[..key.len().min(MAX_KEY_BYTES)].into(),
                number,
                requests: 0,
            });
            if counted.number == MOST_KEYS {
                return Err(too_many_keys().at(place()));
            }
            counted.requests += 1;
            let mut micros = parsed.stamp.micros;
            let within = parsed.stamp.within.min(source.finest_time);
            if within > 0 {
                micros += self.rng.i64(0..within);
            }
            self.latest = self.latest.max(micros);
            self.spool.add(SpooledRequest {
                micros,
                key: counted.number,
            })?;
        }
        if (self.latest - self.earliest) as u128 >= LONGEST_RUN.as_micros() {
            source.check()?;
            return Err(
                Failure::usage("this time is 30 days or more from an earlier line's")
                    .fix("remove the line whose time is wrong, or replay a shorter part")
                    .at(place()),
            );
        }
        Ok(())
    }

    fn no_requests(&self) -> Failure {
        let lines = count(self.lines, "line");
        let message = match &self.pattern {
            _ if self.lines == 0 => {
                return Failure::usage("the trace is empty").fix("check --trace");
            }
            Some(_) => format!("--trace-key matches no request in the trace's {lines}"),
            None => format!("there is no read in the trace's {lines}"),
        };
        match &self.example {
            Some(example) => Failure::usage(format!("{message}, such as\n  {}", example.line))
                .fix(format!("try --trace-key {}", shell_word(&example.pattern))),
            None => {
                Failure::usage(message).fix("give --trace-key a pattern whose group is the key")
            }
        }
    }

    pub fn finish(mut self) -> Result<Totals, Failure> {
        if self.keys.is_empty() {
            return Err(self.no_requests());
        }
        self.spool.end_run()?;
        let mut keys: Vec<KeyCount> = self.keys.into_values().collect();
        keys.sort_unstable_by_key(|key| (Reverse(key.requests), key.number));
        Ok(Totals {
            lines: self.lines,
            skipped: self.skipped,
            unreadable: self.unreadable,
            keys,
            spool: self.spool,
            start: self.earliest,
            seconds: ((self.latest - self.earliest) / MICROS_A_SECOND + 1).unsigned_abs(),
        })
    }
}

fn too_many_keys() -> Failure {
    Failure::usage(format!(
        "the trace has over {} keys",
        number(MOST_KEYS.into())
    ))
    .fix("pick out one cache's keys with --trace-key, or replay a shorter part")
}
