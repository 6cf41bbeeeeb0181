//! A trace's requests in a temporary file, as sorted runs that are merged on replay. So lines may
//! come in any order, and memory does not grow with their number.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;

use crate::error::Failure;
use crate::platform::{self, TEMP_VARIABLE};

const RECORD_BYTES: usize = 12;
const RUN_RECORDS: usize = 1 << 18;
/// How many records of a run are read at once.
const READ_RECORDS: u64 = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SpooledRequest {
    pub micros: i64,
    pub key: u32,
}

impl SpooledRequest {
    fn to_bytes(self) -> [u8; RECORD_BYTES] {
        let mut bytes = [0; RECORD_BYTES];
        bytes[..8].copy_from_slice(&self.micros.to_le_bytes());
        bytes[8..].copy_from_slice(&self.key.to_le_bytes());
        bytes
    }

    fn from_bytes(bytes: &[u8; RECORD_BYTES]) -> SpooledRequest {
        let [micros @ .., a, b, c, d] = *bytes;
        SpooledRequest {
            micros: i64::from_le_bytes(micros),
            key: u32::from_le_bytes([a, b, c, d]),
        }
    }
}

struct SortedRun {
    first: SpooledRequest,
    /// The other records, by their places in the file.
    rest: Range<u64>,
}

pub struct TraceSpool {
    file: File,
    runs: Vec<SortedRun>,
    unsorted: Vec<SpooledRequest>,
}

fn failed(error: io::Error) -> Failure {
    Failure::failed(format!(
        "cannot keep the trace in a temporary file: {error}"
    ))
    .fix(format!(
        "it needs 12 bytes a request; set {TEMP_VARIABLE} to a folder with room"
    ))
}

impl TraceSpool {
    pub fn new() -> Result<TraceSpool, Failure> {
        Ok(TraceSpool {
            file: tempfile::tempfile().map_err(failed)?,
            runs: Vec::new(),
            unsorted: Vec::new(),
        })
    }

    pub fn add(&mut self, record: SpooledRequest) -> Result<(), Failure> {
        self.unsorted.push(record);
        if self.unsorted.len() == RUN_RECORDS {
            self.end_run()?;
        }
        Ok(())
    }

    /// Must follow the last `add`.
    pub fn end_run(&mut self) -> Result<(), Failure> {
        let mut records = std::mem::take(&mut self.unsorted);
        records.sort_unstable();
        let Some((first, rest)) = records.split_first() else {
            return Ok(());
        };
        let mut writer = BufWriter::with_capacity(64 * 1024, &self.file);
        for record in rest {
            writer.write_all(&record.to_bytes()).map_err(failed)?;
        }
        writer.flush().map_err(failed)?;
        let start = self.runs.last().map_or(0, |run| run.rest.end);
        self.runs.push(SortedRun {
            first: *first,
            rest: start..start + rest.len() as u64,
        });
        Ok(())
    }

    pub fn merge(&self) -> Merge<'_> {
        let heads = self.runs.iter().enumerate();
        let cursors = self.runs.iter().map(|run| RunCursor {
            unread: run.rest.clone(),
            buffered: Vec::new().into_iter(),
        });
        Merge {
            file: &self.file,
            heads: heads
                .map(|(index, run)| Reverse((run.first, index)))
                .collect(),
            cursors: cursors.collect(),
        }
    }
}

struct RunCursor {
    unread: Range<u64>,
    buffered: std::vec::IntoIter<SpooledRequest>,
}

impl RunCursor {
    fn next(&mut self, file: &File) -> io::Result<Option<SpooledRequest>> {
        if let Some(record) = self.buffered.next() {
            return Ok(Some(record));
        }
        let count = (self.unread.end - self.unread.start).min(READ_RECORDS);
        let mut bytes = vec![0; count as usize * RECORD_BYTES];
        // Several runs replay the one file at once, so they share no position in it.
        platform::read_exact_at(file, &mut bytes, self.unread.start * RECORD_BYTES as u64)?;
        self.unread.start += count;
        let (chunks, _) = bytes.as_chunks();
        let records: Vec<SpooledRequest> = chunks.iter().map(SpooledRequest::from_bytes).collect();
        self.buffered = records.into_iter();
        Ok(self.buffered.next())
    }
}

/// Every record, in order of time.
pub struct Merge<'a> {
    file: &'a File,
    /// The earliest record that is left of each run.
    heads: BinaryHeap<Reverse<(SpooledRequest, usize)>>,
    cursors: Vec<RunCursor>,
}

impl Merge<'_> {
    pub fn peek(&self) -> Option<SpooledRequest> {
        self.heads.peek().map(|Reverse((record, _))| *record)
    }

    pub fn next(&mut self) -> Result<Option<SpooledRequest>, Failure> {
        let Some(mut head) = self.heads.peek_mut() else {
            return Ok(None);
        };
        let Reverse((record, run)) = *head;
        match self.cursors[run].next(self.file).map_err(failed)? {
            Some(next) => *head = Reverse((next, run)),
            None => {
                PeekMut::pop(head);
            }
        }
        Ok(Some(record))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_back_sorted_across_runs() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut spool = TraceSpool::new().unwrap();
        let mut expected = Vec::new();
        for length in [1, 5000, 0, READ_RECORDS + 1, 2] {
            for _ in 0..length {
                let record = SpooledRequest {
                    micros: rng.i64(-1000..1000),
                    key: rng.u32(..),
                };
                spool.add(record).unwrap();
                expected.push(record);
            }
            spool.end_run().unwrap();
        }
        expected.sort();
        let mut merge = spool.merge();
        let merged: Vec<SpooledRequest> = std::iter::from_fn(|| merge.next().unwrap()).collect();
        assert_eq!(merged, expected);
    }
}
