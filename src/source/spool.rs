//! Checked rows in an unnamed temporary file, which can be read again from any row.

use std::cmp::Reverse;
use std::fs::File;
use std::hint::black_box;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;

use super::cell::{self, NullEmpties, Type};
use super::template;
use crate::error::Failure;
use crate::json;
use crate::key::{Fingerprint, Seen};
use crate::platform::{self, TEMP_VARIABLE};
use crate::search::first_of;
use crate::time::Zone;
use crate::value::payload::{Cell, Payload, TakenAs};

/// Ends each cell of a CSV row. It occurs in no UTF-8 text.
pub const CELL_END: u8 = 0xff;
/// The key's length, the body's length, and the row's own lifetime or -1.
const HEAD: usize = 2 + 4 + 8;
const READ_AHEAD: usize = 256 * 1024;
/// About 8 rows of 100 bytes for each slot of a cluster.
const SORTED_AT_ONCE: usize = 16 * 1024 * 1024;
const FETCHED_AT_ONCE: usize = 32;

/// Gives a key its place in an order.
pub type Rank = fn(&[u8]) -> u16;

#[inline]
pub fn write_record(key: &[u8], ttl: Option<i64>, body: &[u8], out: &mut Vec<u8>) {
    let mut head = [0; HEAD];
    head[..2].copy_from_slice(&(key.len() as u16).to_le_bytes());
    head[2..6].copy_from_slice(&(body.len() as u32).to_le_bytes());
    head[6..].copy_from_slice(&ttl.unwrap_or(-1).to_le_bytes());
    out.extend_from_slice(&head);
    out.extend_from_slice(key);
    out.extend_from_slice(body);
}

/// Of the key and of the body.
#[inline]
fn lengths(record: &[u8]) -> (usize, usize) {
    let head = &record[..HEAD];
    let key = u16::from_le_bytes([head[0], head[1]]);
    let body = u32::from_le_bytes([head[2], head[3], head[4], head[5]]);
    (usize::from(key), body as usize)
}

/// A record as it was written: its `payload` is still cells if it came from CSV.
#[inline]
pub fn read_record(record: &[u8]) -> SpooledRow<'_> {
    let (key, body) = record[HEAD..].split_at(lengths(record).0);
    let ttl = i64::from_le_bytes(record[6..HEAD].try_into().expect("eight bytes"));
    SpooledRow {
        key,
        ttl: (ttl >= 0).then_some(ttl),
        payload: body,
    }
}

pub struct SpooledRow<'a> {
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
            return render_cells(payload, self, cells, scratch, out);
        }
        let mut rest = cells;
        for slot in &self.slots {
            let end = first_of([CELL_END], rest).ok_or_else(no_longer_fits)?;
            let cell = &rest[..end];
            rest = &rest[end + 1..];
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
    .fix(format!(
        "point {TEMP_VARIABLE} at a folder with room for a copy of the input"
    ))
}

impl Spool {
    pub fn new() -> Result<Spool, Failure> {
        Ok(Spool {
            file: tempfile::tempfile().map_err(disk)?,
            length: 0,
            typing: None,
        })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn append(&mut self, records: &[u8]) -> Result<(), Failure> {
        // On Windows, a read has moved the file's position.
        self.file.seek(SeekFrom::Start(self.length)).map_err(disk)?;
        self.length += records.len() as u64;
        self.file.write_all(records).map_err(disk)
    }

    pub fn keys(&self) -> Result<Seen, Failure> {
        let mut keys = Seen::default();
        let mut cursor = self.rows();
        while let Some(row) = cursor.next_key()? {
            keys.insert(Fingerprint::of(row.key));
        }
        Ok(keys)
    }

    /// Drops the rows with these numbers, which count from 0 and are in order.
    pub fn remove(&mut self, numbers: &[u64]) -> Result<(), Failure> {
        if numbers.is_empty() {
            return Ok(());
        }
        let mut kept = Spool::new()?;
        let mut records = Vec::new();
        let mut cursor = self.rows();
        let mut number = 0;
        while let Some(record) = cursor.advance()? {
            if numbers.binary_search(&number).is_err() {
                records.extend_from_slice(&cursor.buffer[record]);
            }
            if records.len() >= READ_AHEAD {
                kept.append(&std::mem::take(&mut records))?;
            }
            number += 1;
        }
        kept.append(&records)?;
        kept.typing = self.typing.take();
        *self = kept;
        Ok(())
    }

    pub fn rows(&self) -> Cursor<'_> {
        Cursor {
            read_ahead: READ_AHEAD,
            ..self.row_at(0)
        }
    }

    /// Brings together the rows of equal rank that are near enough to each other.
    pub fn rows_by(&self, rank: Rank) -> Cursor<'_> {
        Cursor {
            read_ahead: SORTED_AT_ONCE,
            rank: Some(rank),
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
            rank: None,
            sorted: Vec::new(),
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
    rank: Option<Rank>,
    /// The rank and the start of each record in `buffer` that is still to come, the next one last.
    sorted: Vec<(u16, u32)>,
    payload: Vec<u8>,
    scratch: Vec<u8>,
}

impl Cursor<'_> {
    /// Where the next row starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    pub fn is_done(&self) -> bool {
        self.offset >= self.spool.length && self.sorted.is_empty()
    }

    fn fill(&mut self, needed: usize) -> Result<(), Failure> {
        if self.buffer.len() - self.at < needed {
            let left = (self.spool.length - self.offset) as usize;
            self.buffer.resize(needed.max(self.read_ahead.min(left)), 0);
            self.at = 0;
            platform::read_exact_at(&self.spool.file, &mut self.buffer, self.offset)
                .map_err(disk)?;
        }
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<SpooledRow<'_>>, Failure> {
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
    pub fn next_key(&mut self) -> Result<Option<SpooledRow<'_>>, Failure> {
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
        if self.sorted.is_empty() {
            self.fill(HEAD)?;
            self.fill(self.record_at(self.at).len())?;
            match self.rank {
                Some(rank) => self.sort_buffer(rank),
                None => return Ok(Some(self.take_record())),
            }
        }
        if self.sorted.len().is_multiple_of(FETCHED_AT_ONCE) {
            self.fetch_ahead();
        }
        let next = self.sorted.pop();
        Ok(next.map(|(_, start)| self.record_at(start as usize)))
    }

    /// Sorted records lie far apart in memory. The processor fetches many at once in about the time
    /// that it waits for one.
    fn fetch_ahead(&self) {
        const CACHE_LINE: usize = 64;
        for (_, start) in self.sorted.iter().rev().take(FETCHED_AT_ONCE) {
            for line in 0..3 {
                black_box(
                    self.buffer
                        .get(*start as usize + line * CACHE_LINE)
                        .copied(),
                );
            }
        }
    }

    fn record_at(&self, start: usize) -> Range<usize> {
        let (key, body) = lengths(&self.buffer[start..]);
        start..start + HEAD + key + body
    }

    fn take_record(&mut self) -> Range<usize> {
        let record = self.record_at(self.at);
        self.at = record.end;
        self.offset += record.len() as u64;
        record
    }

    /// Takes every record that is whole in `buffer`.
    fn sort_buffer(&mut self, rank: Rank) {
        let end = self.buffer.len();
        while self.at + HEAD <= end && self.record_at(self.at).end <= end {
            let record = self.take_record();
            let key = read_record(&self.buffer[record.clone()]).key;
            self.sorted.push((rank(key), record.start as u32));
        }
        self.sorted.sort_unstable_by_key(|record| Reverse(*record));
    }
}

/// Appends the payload of a CSV row whose `cells` are in the spool.
fn render_cells(
    payload: &Payload,
    typing: &Typing,
    mut cells: &[u8],
    scratch: &mut Vec<u8>,
    out: &mut Vec<u8>,
) -> Result<(), Failure> {
    let mut row = Vec::with_capacity(typing.slots.len());
    // Cells that JSON spells otherwise, such as `t` and `19,90`, with their places in `scratch`.
    let mut respelled = Vec::new();
    scratch.clear();
    for (slot, input) in typing.slots.iter().zip(payload.inputs()) {
        let end = first_of([CELL_END], cells);
        let (marked, rest) = cells.split_at(end.ok_or_else(no_longer_fits)?);
        cells = &rest[1..];
        let marked = slot.null_empties.apply(marked);
        row.push(match slot.kind {
            _ if input.taken_as != TakenAs::Typed => {
                template::file_cell(marked, typing.decimal_commas)
            }
            _ if marked == cell::NULL_MARK => Cell::Null,
            Type::String => Cell::Text(cell::text(marked)),
            Type::Number if json::is_number(marked) => Cell::Json(marked),
            kind => {
                let start = scratch.len();
                if !cell::write(marked, kind, typing.decimal_commas, scratch) {
                    return Err(no_longer_fits());
                }
                respelled.push((row.len(), start..scratch.len()));
                Cell::Null
            }
        });
    }
    for (index, place) in respelled {
        row[index] = Cell::from_json(&scratch[place]);
    }
    let rendered = payload.render(&row, &typing.zone, out);
    rendered.map_err(|_| no_longer_fits())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_gives_every_row_once_wherever_a_read_ends() {
        let mut rng = fastrand::Rng::with_seed(9);
        let mut spool = Spool::new().unwrap();
        let mut rows = Vec::new();
        for number in 0..2000u32 {
            let row = (number.to_be_bytes().to_vec(), vec![7; rng.usize(..150)]);
            let mut record = Vec::new();
            write_record(&row.0, None, &row.1, &mut record);
            spool.append(&record).unwrap();
            rows.push(row);
        }
        for read_ahead in [1, 100, 1000, SORTED_AT_ONCE] {
            let mut cursor = spool.rows_by(|key| u16::from(key[3] % 5));
            cursor.read_ahead = read_ahead;
            let mut found = Vec::new();
            while let Some(row) = cursor.next().unwrap() {
                found.push((row.key.to_vec(), row.payload.to_vec()));
            }
            if read_ahead == SORTED_AT_ONCE {
                assert!(found.is_sorted_by_key(|row| (row.0[3] % 5, row.0.clone())));
            }
            found.sort();
            assert!(found == rows, "{read_ahead}");
        }
    }
}
