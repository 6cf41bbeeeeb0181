//! Gives each raw record its key, lifetime and payload, or the reason why it is a bad row.

mod cells;
mod key;
pub(super) mod mongo;
mod object;
mod row;

use std::ops::Range;

use super::bad_rows::BadRow;
use super::block::{Block, Header, RecordForm};
use super::cell::{self, Type};
use super::columns::ColumnTally;
use super::group::LABEL_START;
use super::shape::{Binding, Keying, Shape, unknown_field};
use super::spool;
use crate::error::Failure;
use crate::json::MAX_DEPTH;
use crate::text::{excerpt, list, shell_word};
use crate::value::payload::{Misfit, TakenAs, Unsettled};
use cells::is_filler;
use row::RawRow;

pub struct Good {
    pub line: u64,
    /// Where its spool record is in `Prepared::spool`.
    pub bytes: Range<usize>,
}

#[derive(Default)]
pub struct Prepared {
    pub spool: Vec<u8>,
    pub good: Vec<Good>,
    pub bad: Vec<BadRow>,
    /// One for each payload slot of a CSV file.
    pub tallies: Vec<ColumnTally>,
    /// Whether a CSV cell was spelled as text though it looks like null, as `""` is.
    pub has_empty_text: bool,
    pub lacking: Lacking,
}

/// The fields that flags name and no JSON row so far has.
#[derive(Default)]
pub struct Lacking {
    fields: Vec<String>,
    /// The fields of the first row, once there is one.
    names: Option<Vec<String>>,
}

impl Lacking {
    fn see(&mut self, lacking: &[String], names: &[String]) {
        if self.names.is_none() {
            self.names = Some(names.to_vec());
            self.fields = lacking.to_vec();
        }
        if !self.fields.is_empty() {
            self.fields.retain(|field| lacking.contains(field));
        }
    }

    pub fn merge(&mut self, later: &Lacking) {
        if let Some(names) = &later.names {
            self.see(&later.fields, names);
        }
    }

    /// Refuses such a field, unless the payload's template can do without it.
    pub fn check(&self, shape: &Shape) -> Result<(), Failure> {
        let names = self.names.as_deref().unwrap_or_default();
        let is_needed = |field: &&String| !shape.may_lack(field) || shape.is_slip(field, names);
        match self.fields.iter().find(is_needed) {
            Some(field) => Err(unknown_field(field, names)),
            None => Ok(()),
        }
    }
}

pub struct Preparer<'a> {
    shape: &'a Shape,
    /// Whether the text went through a decoder, which marks what it could not read.
    decoded: bool,
    /// A bad row's error names its key, since a query's rows have no line to look at.
    pub names_keys: bool,
    /// The binding of the last row, which the next nearly always shares.
    names: Vec<String>,
    /// The same names as JSON strings.
    spelled: Vec<Vec<u8>>,
    binding: Option<Binding>,
    /// The columns of a CSV file that would be in the payload, but have no heading.
    unnamed_columns: Vec<usize>,
    key: Vec<u8>,
    /// The last row's field, score or place.
    label: Vec<u8>,
    payload: Vec<u8>,
    /// The last row failed for want of `--zone`, which is no fault of the row.
    needs_zone: bool,
    /// What the template leaves open, if the last row failed for that.
    unsettled: Option<Unsettled>,
}

/// The binding of a CSV file. A field that a flag names must be in its header.
pub fn bind_header(shape: &Shape, header: &Header) -> Result<Binding, Failure> {
    let mut binding = shape.bind(&header.names, Keying::Columns).map_err(|failure| {
        if header.is_given || shape.finds_key_in(&header.names) {
            return failure;
        }
        let fix = failure.fix.clone().unwrap_or_default();
        failure.fix(fix + "\nif the file has no header, name its columns with --header, as in --header id,name")
    })?;
    if let Some(field) = binding.lacking.first() {
        return Err(unknown_field(field, &header.names));
    }
    // Only the whole column tells whether 1.250 has decimals or thousands, unless --type does.
    for (input, slot) in shape.inputs().iter().zip(&mut binding.slots) {
        let is_this =
            |(name, _): &(String, Type)| shape.find(&header.names, name) == Some(slot.field);
        if header.decimal_commas
            && input.taken_as == TakenAs::Number
            && !shape.types.iter().any(is_this)
        {
            slot.kind = None;
        }
    }
    Ok(binding)
}

impl<'a> Preparer<'a> {
    pub fn new(shape: &'a Shape, decoded: bool) -> Self {
        Preparer {
            shape,
            decoded,
            names_keys: false,
            names: Vec::new(),
            spelled: Vec::new(),
            binding: None,
            unnamed_columns: Vec::new(),
            key: Vec::new(),
            label: Vec::new(),
            payload: Vec::new(),
            needs_zone: false,
            unsettled: None,
        }
    }

    /// Fails, with a line, only for what `--skip-bad` must not pass over.
    pub fn block(&mut self, block: &Block) -> Result<Prepared, (u64, Failure)> {
        let mut out = Prepared {
            spool: Vec::with_capacity(block.bytes.len() * 3 / 2),
            good: Vec::with_capacity(block.records.len()),
            ..Prepared::default()
        };
        if let RecordForm::Cells(header) = &block.form {
            if self.binding.is_none() {
                let binding =
                    bind_header(self.shape, header).map_err(|failure| (header.line, failure))?;
                self.binding = Some(binding);
                if self.shape.takes_every_column() {
                    let is_unnamed = |column: &usize| header.names[*column].is_empty();
                    self.unnamed_columns = (0..header.names.len()).filter(is_unnamed).collect();
                }
            }
            let slots = self
                .binding
                .as_ref()
                .map_or(0, |binding| binding.slots.len());
            out.tallies = vec![ColumnTally::default(); slots];
        }
        let text = self.as_text(block)?;
        let mut template_cells = Vec::new();
        let mut literal = Vec::new();
        let mut literal_fields = block.literal.iter().peekable();
        for record in &block.records {
            literal.clear();
            while let Some(field) = literal_fields.next_if(|field| record.fields.contains(field)) {
                literal.push(field - record.fields.start);
            }
            let mut line = record.line;
            self.key.clear();
            let row = RawRow {
                line,
                text,
                fields: &block.fields[record.fields.clone()],
                literal: &literal,
                null_text: self.shape.null_text.as_deref(),
            };
            let ttl = match (&record.fault, &block.form) {
                (Some(fault), _) => Err((**fault).clone()),
                (None, RecordForm::Cells(header)) if is_filler(&row, header) => continue,
                (None, RecordForm::Cells(header)) => {
                    self.cells(&row, header, &mut template_cells, &mut out)
                }
                (None, RecordForm::Json) => self.json(row.text(0), Keying::Fields, "", &mut line),
                (None, RecordForm::Keyed) => {
                    self.json(row.text(1), Keying::Members, row.text(0), &mut line)
                }
            };
            match ttl {
                Ok(ttl) => {
                    let start = out.spool.len();
                    if !self.label.is_empty() {
                        self.key.push(LABEL_START);
                        self.key.append(&mut self.label);
                    }
                    spool::write_record(&self.key, ttl, &self.payload, &mut out.spool);
                    out.good.push(Good {
                        line,
                        bytes: start..out.spool.len(),
                    });
                    if let Some(binding) = &self.binding {
                        out.lacking.see(&binding.lacking, &self.names);
                    }
                }
                Err(failure) if self.needs_zone => return Err((line, failure)),
                Err(mut failure) => {
                    if self.names_keys && !self.key.is_empty() {
                        failure = failure.at(excerpt(&self.key, 200));
                    }
                    out.bad.push(BadRow {
                        unsettled: self.unsettled.take(),
                        ..BadRow::new(line, &self.key, failure)
                    });
                }
            }
        }
        Ok(out)
    }

    /// The payload for a command's output.
    pub fn payload_of(&mut self, json: &str) -> Result<(Vec<u8>, Option<i64>), Failure> {
        let ttl = self.json(json, Keying::Known, "", &mut 1)?;
        if let Some(field) = self.misnamed_field() {
            let mut message = format!("there is no field {}", excerpt(field, 40));
            if !self.names.is_empty() {
                message += &format!(", only {}", list(&self.names));
            }
            return Err(
                Failure::usage(message).fix("correct the name, or print that field as null")
            );
        }
        Ok((std::mem::take(&mut self.payload), ttl))
    }

    /// `key` with the label of the last row, as [`super::group::Groups`] takes it.
    pub fn labelled(&self, key: &[u8]) -> Vec<u8> {
        [key, &[LABEL_START], &self.label].concat()
    }

    /// A field that a flag names and the one row of a command lacks. Programs leave out nulls, so
    /// that is a mistake only if the row has a name one slip away, or if nothing of it is left.
    fn misnamed_field(&self) -> Option<&String> {
        let binding = self.binding.as_ref()?;
        let is_empty = self.payload == b"{}" || self.shape.payload.is_some();
        let mut lacking = binding.lacking.iter();
        if binding.slots.is_empty() && is_empty {
            return lacking.find(|field| self.shape.chooses(field));
        }
        lacking.find(|field| self.shape.is_slip(field, &self.names))
    }

    /// The fields of `--columns` or `--payload` that the last row lacked.
    pub fn lacking_columns(&self) -> impl Iterator<Item = &String> {
        let lacking = self.binding.iter().flat_map(|binding| &binding.lacking);
        lacking.filter(|field| self.shape.chooses(field) && !self.shape.may_lack(field))
    }

    fn explain(&mut self, misfit: Misfit) -> Failure {
        self.needs_zone = misfit.needs_zone();
        self.unsettled = misfit.unsettled();
        let Some(unsettled) = &self.unsettled else {
            return misfit.failure();
        };
        let message = format!(
            "{} is unproven: {}",
            unsettled.member, unsettled.explanation
        );
        Failure::usage(message).fix(format!(
            "{}\nor let the application cache such a key, and {}",
            unsettled.choice, self.shape.how_to_relearn
        ))
    }

    /// Whether the last row failed on a part of the template that is unproven.
    pub fn is_unsettled(&self) -> bool {
        self.unsettled.is_some()
    }

    fn as_text<'b>(&self, block: &'b Block) -> Result<&'b str, (u64, Failure)> {
        let bad_byte = match simdutf8::compat::from_utf8(&block.bytes) {
            Ok(text) => {
                let undecoded = self.decoded.then(|| text.find(char::REPLACEMENT_CHARACTER));
                // The end of one field and the start of the next may pass for one character.
                let split = || {
                    let mut starts = block.fields.iter().map(|field| field.start);
                    Some(starts.find(|start| !text.is_char_boundary(*start))? - 1)
                };
                match undecoded.flatten().or_else(split) {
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
