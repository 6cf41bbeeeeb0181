//! Gives each raw record its key, lifetime and payload, or the reason why it is a bad row.

mod cells;
mod key;
mod object;

use std::ops::Range;

use super::block::{Block, Form, Header};
use super::cell::{self, Type};
use super::columns::Tally;
use super::shape::{Binding, Keying, Shape, unknown_field};
use super::spool;
use crate::error::Failure;
use crate::json::MAX_DEPTH;
use crate::key::Fingerprint;
use crate::text::{excerpt, shell_word};
use cells::is_filler;

pub struct Good {
    pub line: u64,
    pub key: Fingerprint,
    /// Where its spool record is in `Prepared::spool`.
    pub bytes: Range<usize>,
}

#[derive(Default)]
pub struct Prepared {
    pub spool: Vec<u8>,
    pub good: Vec<Good>,
    pub bad: Vec<(u64, Failure)>,
    /// One for each payload slot of a CSV file.
    pub tallies: Vec<Tally>,
    /// The fields that flags name and no JSON row of the block has, with some row's fields.
    pub lacking: Option<(Vec<String>, Vec<String>)>,
}

pub struct Preparer<'a> {
    shape: &'a Shape,
    /// Whether the text went through a decoder, which marks what it could not read.
    decoded: bool,
    /// The binding of the last row, which the next nearly always shares.
    names: Vec<String>,
    /// The same names as JSON strings.
    spelled: Vec<Vec<u8>>,
    binding: Option<Binding>,
    key: Vec<u8>,
    payload: Vec<u8>,
}

/// The binding of a CSV file. A field that a flag names must be in its header.
pub fn bind_header(shape: &Shape, header: &Header) -> Result<Binding, Failure> {
    let binding = shape.bind(&header.names, Keying::Fields)?;
    binding
        .lacking
        .first()
        .map_or(Ok(()), |field| Err(unknown_field(field, &header.names)))?;
    Ok(binding)
}

impl<'a> Preparer<'a> {
    pub fn new(shape: &'a Shape, decoded: bool) -> Self {
        Preparer {
            shape,
            decoded,
            names: Vec::new(),
            spelled: Vec::new(),
            binding: None,
            key: Vec::new(),
            payload: Vec::new(),
        }
    }

    /// Fails, with a line, only for what `--skip-bad` must not pass over.
    pub fn block(&mut self, block: &Block) -> Result<Prepared, (u64, Failure)> {
        let mut out = Prepared {
            spool: Vec::with_capacity(block.bytes.len() * 3 / 2),
            ..Prepared::default()
        };
        if let Form::Cells(header) = &block.form {
            if self.binding.is_none() {
                self.binding = Some(bind_header(self.shape, header).map_err(|e| (header.line, e))?);
            }
            out.tallies =
                vec![Tally::default(); self.binding.as_ref().map_or(0, |b| b.slots.len())];
        }
        let text = self.as_text(block)?;
        let mut fields = Vec::new();
        for record in &block.records {
            fields.clear();
            for field in &block.fields[record.fields.clone()] {
                fields.push(
                    text.get(field.clone())
                        .ok_or_else(|| (record.line, cell::not_text()))?,
                );
            }
            let mut line = record.line;
            let ttl = match (&record.fault, &block.form) {
                (Some(fault), _) => Err((**fault).clone()),
                (None, Form::Cells(header)) if is_filler(&fields, header) => continue,
                (None, Form::Cells(header)) => self.cells(&fields, header, line, &mut out.tallies),
                (None, Form::Json) => self.json(fields[0], Keying::Fields, "", &mut line),
                (None, Form::Keyed) => self.json(fields[1], Keying::Members, fields[0], &mut line),
            };
            match ttl {
                Ok(ttl) => {
                    let start = out.spool.len();
                    spool::write_record(&self.key, ttl, &self.payload, &mut out.spool);
                    out.good.push(Good {
                        line,
                        key: Fingerprint::of(&self.key),
                        bytes: start..out.spool.len(),
                    });
                    let lacking = self
                        .binding
                        .as_ref()
                        .map_or(&[][..], |binding| &binding.lacking);
                    let so_far = out
                        .lacking
                        .get_or_insert_with(|| (lacking.to_vec(), self.names.clone()));
                    so_far.0.retain(|field| lacking.contains(field));
                }
                Err(failure) => out.bad.push((line, failure)),
            }
        }
        Ok(out)
    }

    /// The payload for a command's output.
    pub fn payload_of(&mut self, json: &str) -> Result<(Vec<u8>, Option<i64>), Failure> {
        let ttl = self.json(json, Keying::Known, "", &mut 1)?;
        Ok((std::mem::take(&mut self.payload), ttl))
    }

    fn as_text<'b>(&self, block: &'b Block) -> Result<&'b str, (u64, Failure)> {
        let bad_byte = match simdutf8::compat::from_utf8(&block.bytes) {
            Ok(text) => {
                match self
                    .decoded
                    .then(|| text.find(char::REPLACEMENT_CHARACTER))
                    .flatten()
                {
                    None => return Ok(text),
                    Some(at) => at,
                }
            }
            Err(error) => error.valid_up_to(),
        };
        let field = block.fields.partition_point(|field| field.end <= bad_byte);
        let record = block
            .records
            .iter()
            .rfind(|record| record.fields.start <= field);
        Err((record.map_or(1, |record| record.line), cell::not_text()))
    }
}

fn misfit(name: &str, cell: &[u8], kind: Type) -> Failure {
    let wanted = match kind {
        Type::Json | Type::Either => format!("JSON of at most {MAX_DEPTH} levels"),
        _ => format!("a {}", kind.name()),
    };
    Failure::usage(format!(
        "column {name} holds {}, which is not {wanted}",
        excerpt(cell, 40)
    ))
    .fix(format!(
        "mend it, or pass --type {}",
        shell_word(&format!("{name}=string"))
    ))
}
