//! Checked rows in an unnamed temporary file, which can be read again from any row.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;

use super::cell::{self, NullEmpties, Type};
use super::template;
use crate::error::Failure;
use crate::time::Zone;
use crate::value::payload::{Payload, TakenAs};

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

/// Of the key and of the body.
fn lengths(head: &[u8]) -> (usize, usize) {
    let key = u16::from_le_bytes([head[0], head[1]]);
    let body = u32::from_le_bytes([head[2], head[3], head[4], head[5]]);
    (usize::from(key), body as usize)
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

/// How a CSV row's cells become its payload.
pub struct Typing {
    pub slots: Vec<TypedSlot>,
    pub decimal_commas: bool,
    /// The template that takes the slots' cells, with the zone of their dates.
    pub payload: Option<Payload>,
    pub zone: Zone,
}

pub struct TypedSlot {
    /// The column's heading.
    pub name: String,
    /// The JSON before the cell. It is empty when the cell is the whole payload.
    pub prefix: Vec<u8>,
    pub kind: Type,
    pub null_empties: NullEmpties,
}

pub fn no_longer_fits() -> Failure {
    Failure::failed("a checked cell no longer fits its column's type")
}

impl Typing {
    /// The columns whose type the file decides.
    pub fn typed_columns(&self) -> Vec<(String, Type)> {
        let inputs = self.payload.as_ref().map_or(&[][..], Payload::inputs);
        let mut columns = Vec::new();
        for (index, slot) in self.slots.iter().enumerate() {
            if inputs
                .get(index)
                .is_none_or(|input| input.taken_as == TakenAs::Typed)
            {
                columns.push((slot.name.clone(), slot.kind));
            }
        }
        columns
    }

    fn write(&self, cells: &[u8], scratch: &mut Vec<u8>, out: &mut Vec<u8>) -> Result<(), Failure> {
        if let Some(payload) = &self.payload {
            return template::render_cells(payload, self, cells, scratch, out);
        }
        let cells = cells.split(|byte| *byte == CELL_END);
        for (slot, cell) in self.slots.iter().zip(cells) {
            out.extend_from_slice(&slot.prefix);
            let cell = slot.null_empties.apply(cell);
            if !cell::write(cell, slot.kind, self.decimal_commas, out) {
                return Err(no_longer_fits());
            }
        }
        if self
            .slots
            .first()
            .is_some_and(|slot| !slot.prefix.is_empty())
        {
            out.push(b'}');
        }
        Ok(())
    }
}

pub struct Spool {
    file: File,
    length: u64,
    pub typing: Option<Typing>,
}

pub fn disk(error: io::Error) -> Failure {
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
            scratch: Vec::new(),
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
    scratch: Vec<u8>,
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
        let Some(record) = self.advance()? else {
            return Ok(None);
        };
        let mut row = read_record(&self.buffer[record]);
        if let Some(typing) = &self.spool.typing {
            self.payload.clear();
            typing.write(row.payload, &mut self.scratch, &mut self.payload)?;
            row.payload = &self.payload;
        }
        Ok(Some(row))
    }

    /// The next row with an empty payload, which is quicker.
    pub fn next_key(&mut self) -> Result<Option<Row<'_>>, Failure> {
        let Some(record) = self.advance()? else {
            return Ok(None);
        };
        let mut row = read_record(&self.buffer[record]);
        row.payload = &[];
        Ok(Some(row))
    }

    /// Moves past one record, and gives its place in `buffer`.
    fn advance(&mut self) -> Result<Option<Range<usize>>, Failure> {
        if self.is_done() {
            return Ok(None);
        }
        self.fill(HEAD)?;
        let (key, body) = lengths(&self.buffer[self.at..]);
        let length = HEAD + key + body;
        self.fill(length)?;
        self.at += length;
        self.offset += length as u64;
        Ok(Some(self.at - length..self.at))
    }
}
