//! Raw records on their way from a reader to the threads that check them.

use std::ops::Range;
use std::sync::Arc;

use crate::error::Failure;

const BLOCK_BYTES: usize = 128 * 1024;

/// What the fields of a record are.
#[derive(Clone)]
pub enum RecordForm {
    /// One cell for each column of the header.
    Cells(Arc<Header>),
    /// One JSON value.
    Json,
    /// A JSON member name, then its value.
    Keyed,
}

pub struct Header {
    pub line: u64,
    /// Whether the names come from `--header`, and not from the file.
    pub is_given: bool,
    /// Whether the first row has a cell in quotes, as from a writer that quotes all text.
    pub is_quoted: bool,
    /// Empty for a column with no heading, which must then hold nothing.
    pub names: Vec<String>,
    /// How many cells a row has, which a trailing separator can make differ from `names`.
    pub width: usize,
    /// `19,90` can be a number.
    pub decimal_commas: bool,
}

pub struct Record {
    pub line: u64,
    pub fields: Range<usize>,
    /// Why the reader already knows that this is a bad row.
    pub fault: Option<Box<Failure>>,
}

pub struct Block {
    pub form: RecordForm,
    pub bytes: Vec<u8>,
    pub fields: Vec<Range<usize>>,
    /// The fields, in order, that would read as null but were spelled as text: `""`, or `\\N`
    /// under backslash escapes.
    pub literal: Vec<usize>,
    pub records: Vec<Record>,
}

impl Block {
    pub fn new(form: RecordForm) -> Block {
        Block {
            form,
            bytes: Vec::new(),
            fields: Vec::new(),
            literal: Vec::new(),
            records: Vec::new(),
        }
    }

    pub fn push(&mut self, line: u64, fields: &[&[u8]]) {
        let first = self.fields.len();
        for field in fields {
            self.push_field(field);
        }
        self.records.push(Record {
            line,
            fields: first..self.fields.len(),
            fault: None,
        });
    }

    #[inline]
    pub fn push_field(&mut self, field: &[u8]) {
        let start = self.bytes.len();
        self.fields.push(start..start + field.len());
        self.bytes.extend_from_slice(field);
    }

    #[inline]
    pub fn push_quoted_field(&mut self, field: &[u8]) {
        if field.is_empty() {
            self.literal.push(self.fields.len());
        }
        self.push_field(field);
    }

    /// Drops all that was added after the first `count` fields.
    pub fn keep_fields(&mut self, count: usize) {
        self.fields.truncate(count);
        self.bytes
            .truncate(self.fields.last().map_or(0, |field| field.end));
        self.literal.retain(|field| *field < count);
    }

    #[inline]
    pub fn emit_if_full(&mut self, emit: &mut Emit) -> Result<(), Failure> {
        if self.bytes.len() + self.fields.len() < BLOCK_BYTES {
            return Ok(());
        }
        let next = Block {
            form: self.form.clone(),
            bytes: Vec::with_capacity(BLOCK_BYTES + 1024),
            fields: Vec::with_capacity(self.fields.len() + 64),
            literal: Vec::new(),
            records: Vec::with_capacity(self.records.len() + 8),
        };
        emit(std::mem::replace(self, next))
    }

    /// Emits the last block, if it holds anything.
    pub fn finish(&mut self, emit: &mut Emit) -> Result<(), Failure> {
        if self.records.is_empty() {
            return Ok(());
        }
        let empty = Block::new(self.form.clone());
        emit(std::mem::replace(self, empty))
    }
}

/// Takes a block. It fails when nobody is listening any more.
pub type Emit<'a> = dyn FnMut(Block) -> Result<(), Failure> + 'a;
