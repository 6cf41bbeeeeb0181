//! Checked rows in an unnamed temporary file, which can be read again from any row.

use std::fs::File;
use std::io::{self, Write};

use super::cell::{self, Type};
use crate::error::Failure;

/// Ends each cell of a CSV row. It occurs in no UTF-8 text.
pub const CELL_END: u8 = 0xff;
/// The key's length, the body's length, and the row's own lifetime or -1.
const HEAD: usize = 2 + 4 + 8;
const READ_AHEAD: usize = 256 * 1024;

pub fn write_record(key: &[u8], ttl: Option<i64>, body: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(&(key.len() as u16).to_le_bytes());
    out.extend_from_slice(&(body.len() as u32).to_le_bytes());
    out.extend_from_slice(&ttl.unwrap_or(-1).to_le_bytes());
    out.extend_from_slice(key);
    out.extend_from_slice(body);
}

fn lengths(head: &[u8]) -> (usize, usize) {
    let key = u16::from_le_bytes([head[0], head[1]]);
    (
        usize::from(key),
        u32::from_le_bytes([head[2], head[3], head[4], head[5]]) as usize,
    )
}

/// A record as it was written: its `payload` is still cells if it came from CSV.
pub fn read_record(record: &[u8]) -> Row<'_> {
    let (key, body) = record[HEAD..].split_at(lengths(record).0);
    let ttl = i64::from_le_bytes(std::array::from_fn(|index| record[6 + index]));
    Row {
        key,
        ttl: (ttl >= 0).then_some(ttl),
        payload: body,
    }
}

pub struct Row<'a> {
    pub key: &'a [u8],
    pub ttl: Option<i64>,
    pub payload: &'a [u8],
}

/// How a CSV row's cells become its payload: the JSON before each cell, and the cell's type.
pub struct Typing {
    pub slots: Vec<(Vec<u8>, Type)>,
    pub decimal_commas: bool,
}

pub struct Spool {
    file: File,
    length: u64,
    pub typing: Option<Typing>,
}

fn disk(error: io::Error) -> Failure {
    Failure::failed(format!(
        "cannot keep the checked rows in {}: {error}",
        std::env::temp_dir().display()
    ))
    .fix("point TMPDIR at a folder with room for a copy of the input")
}

impl Spool {
    pub fn new() -> Result<Spool, Failure> {
        Ok(Spool {
            file: tempfile::tempfile().map_err(disk)?,
            length: 0,
            typing: None,
        })
    }

    pub fn append(&mut self, records: &[u8]) -> Result<(), Failure> {
        self.length += records.len() as u64;
        self.file.write_all(records).map_err(disk)
    }

    pub fn rows(&self) -> Cursor<'_> {
        Cursor {
            read_ahead: READ_AHEAD,
            ..self.row_at(0)
        }
    }

    /// `offset` comes from [`Cursor::offset`].
    pub fn row_at(&self, offset: u64) -> Cursor<'_> {
        Cursor {
            spool: self,
            offset,
            buffer: Vec::new(),
            at: 0,
            read_ahead: 512,
            payload: Vec::new(),
        }
    }
}

pub struct Cursor<'a> {
    spool: &'a Spool,
    offset: u64,
    buffer: Vec<u8>,
    /// Where in `buffer` the byte at `offset` is.
    at: usize,
    read_ahead: usize,
    payload: Vec<u8>,
}

impl Cursor<'_> {
    /// Where the next row starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn is_done(&self) -> bool {
        self.offset >= self.spool.length
    }

    fn fill(&mut self, needed: usize) -> Result<(), Failure> {
        if self.buffer.len() - self.at < needed {
            let left = (self.spool.length - self.offset) as usize;
            self.buffer.resize(needed.max(self.read_ahead.min(left)), 0);
            self.at = 0;
            crate::unix::read_exact_at(&self.spool.file, &mut self.buffer, self.offset)
                .map_err(disk)?;
        }
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<Row<'_>>, Failure> {
        self.advance(true)
    }

    /// The next row with an empty payload, which is quicker.
    pub fn next_key(&mut self) -> Result<Option<Row<'_>>, Failure> {
        self.advance(false)
    }

    fn advance(&mut self, with_payload: bool) -> Result<Option<Row<'_>>, Failure> {
        if self.is_done() {
            return Ok(None);
        }
        self.fill(HEAD)?;
        let (key, body) = lengths(&self.buffer[self.at..]);
        let length = HEAD + key + body;
        self.fill(length)?;
        self.at += length;
        self.offset += length as u64;
        let row = read_record(&self.buffer[self.at - length..self.at]);
        if !with_payload {
            return Ok(Some(Row {
                payload: &[],
                ..row
            }));
        }
        let Some(typing) = &self.spool.typing else {
            return Ok(Some(row));
        };

        self.payload.clear();
        for ((prefix, kind), cell) in typing
            .slots
            .iter()
            .zip(row.payload.split(|byte| *byte == CELL_END))
        {
            self.payload.extend_from_slice(prefix);
            if !cell::write(cell, *kind, typing.decimal_commas, &mut self.payload) {
                return Err(Failure::failed(
                    "a checked cell no longer fits its column's type",
                ));
            }
        }
        if typing
            .slots
            .first()
            .is_some_and(|(prefix, _)| !prefix.is_empty())
        {
            self.payload.push(b'}');
        }
        Ok(Some(Row {
            payload: &self.payload,
            ..row
        }))
    }
}
