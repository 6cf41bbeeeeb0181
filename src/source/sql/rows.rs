//! Turns a result's cells into JSON objects, one a row, and hands them on in blocks.

use std::sync::atomic::{AtomicU64, Ordering};

use super::error::Error;
use super::value::{self, Column, ColumnKind};
use crate::error::Failure;
use crate::json;
use crate::source::block::{Block, Emit, RecordForm};
use crate::source::cell::is_json;
use crate::text::size;

pub struct Rows<'a> {
    /// As described. If there are none, the result's own are taken, as text.
    columns: Vec<Column>,
    /// The JSON that goes before each column's value.
    prefixes: Vec<Vec<u8>>,
    /// For each column, whether a value has cast doubt on its kind.
    doubted: Vec<bool>,
    row: Vec<u8>,
    block: Block,
    count: &'a AtomicU64,
    max_row_size: usize,
}

impl<'a> Rows<'a> {
    /// Another thread or task may watch `count` to see that rows keep coming.
    pub fn new(columns: &[Column], max_row_size: usize, count: &'a AtomicU64) -> Self {
        Rows {
            columns: columns.to_vec(),
            prefixes: Vec::new(),
            doubted: Vec::new(),
            row: Vec::new(),
            block: Block::new(RecordForm::Json),
            count,
            max_row_size,
        }
    }

    /// Takes the names that came with the result.
    pub fn begin(&mut self, names: Vec<String>) -> Result<(), Error> {
        if self.columns.is_empty() {
            let as_text = |name: &String| Column::new(name, ColumnKind::Text);
            self.columns = names.iter().map(as_text).collect();
        }
        let is_same = |(column, name): (&Column, &String)| {
            column.name == *name || is_expression(&column.name)
        };
        if names.len() != self.columns.len() || !self.columns.iter().zip(&names).all(is_same) {
            return Err(Error::Changed);
        }
        self.doubted = vec![false; names.len()];
        self.prefixes.clear();
        for (index, column) in self.columns.iter().enumerate() {
            let mut prefix = vec![if index == 0 { b'{' } else { b',' }];
            json::quote(column.name.as_bytes(), &mut prefix);
            prefix.push(b':');
            self.prefixes.push(prefix);
        }
        Ok(())
    }

    pub fn is_described(&self) -> bool {
        !self.columns.is_empty()
    }

    pub fn width(&self) -> usize {
        self.prefixes.len()
    }

    pub fn kind(&self, index: usize) -> &ColumnKind {
        &self.columns[index].kind
    }

    pub fn cell(&mut self, index: usize, text: Option<&[u8]>) {
        let kind = &self.columns[index].kind;
        if let Some(text) = text
            && !self.doubted[index]
        {
            self.doubted[index] = match kind {
                ColumnKind::Bool => !matches!(text, b"0" | b"1" | b"t" | b"f"),
                ColumnKind::MaybeJson => matches!(text, [b'{' | b'[', ..]) && is_json(text),
                _ => false,
            };
        }
        self.row.extend_from_slice(&self.prefixes[index]);
        value::write(text, kind, &mut self.row);
    }

    /// For SQLite, where a value need not be of its column's kind.
    pub fn cell_as(&mut self, index: usize, text: &[u8], kind: &ColumnKind) {
        self.row.extend_from_slice(&self.prefixes[index]);
        value::write(Some(text), kind, &mut self.row);
    }

    pub fn end_row(&mut self, emit: &mut Emit) -> Result<(), Error> {
        self.row.push(b'}');
        if self.row.len() > self.max_row_size {
            let most = size(self.max_row_size as u64);
            let failure = Failure::usage(format!("a row of the query is larger than {most}"));
            return Err(Error::BadRow(
                failure.fix("select less, or raise --max-row-size"),
            ));
        }
        let position = self.count.fetch_add(1, Ordering::Relaxed) + 1;
        self.block.push(position, &[&self.row]);
        self.row.clear();
        Ok(self.block.emit_if_full(emit)?)
    }

    /// Gives the positions of the columns whose kind is in doubt.
    pub fn finish(mut self, emit: &mut Emit) -> Result<Vec<usize>, Error> {
        self.block.finish(emit)?;
        let positions = 0..self.doubted.len();
        Ok(positions.filter(|index| self.doubted[*index]).collect())
    }
}

/// A column with no alias is named after its SQL, which a server may spell in several ways.
fn is_expression(name: &str) -> bool {
    name.len() > 64 || !name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
