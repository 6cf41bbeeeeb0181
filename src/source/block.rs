//! Raw records on their way from a reader to the threads that check them.

use std::ops::Range;
use std::sync::Arc;

use crate::error::Failure;

const BLOCK_BYTES: usize = 128 * 1024;

/// What the fields of a record are.
#[derive(Clone)]
pub enum Form {
    /// One cell for each column of the header.
    Cells(Arc<Header>),
    /// One JSON value.
    Json,
    /// A JSON member name, then its value.
    Keyed,
}

pub struct Header {
    pub line: u64,
    /// Rows above it that were passed over.
    pub titles: usize,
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
    pub form: Form,
    pub bytes: Vec<u8>,
    pub fields: Vec<Range<usize>>,
    pub records: Vec<Record>,
}

impl Block {
    pub fn new(form: Form) -> Block {
        Block {
            form,
            bytes: Vec::new(),
            fields: Vec::new(),
            records: Vec::new(),
        }
    }

    pub fn push(&mut self, line: u64, fields: &[&[u8]]) {
        let first = self.fields.len();
        for field in fields {
            self.fields
                .push(self.bytes.len()..self.bytes.len() + field.len());
            self.bytes.extend_from_slice(field);
        }
        self.records.push(Record {
            line,
            fields: first..self.fields.len(),
            fault: None,
        });
    }

    /// Passes the block on if it is full, or if it is the `last` and holds anything.
    pub fn flush(&mut self, last: bool, emit: &mut Emit) -> Result<(), Failure> {
        let weight = self.bytes.len() + self.fields.len();
        if weight >= BLOCK_BYTES || last && !self.records.is_empty() {
            let next = Block {
                form: self.form.clone(),
                bytes: Vec::with_capacity(BLOCK_BYTES + 1024),
                fields: Vec::with_capacity(self.fields.len() + 64),
                records: Vec::with_capacity(self.records.len() + 8),
            };
            emit(std::mem::replace(self, next))?;
        }
        Ok(())
    }
}

/// Takes a block. It fails when nobody is listening any more.
pub type Emit<'a> = dyn FnMut(Block) -> Result<(), Failure> + 'a;
