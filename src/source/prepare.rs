//! Gives each raw record its key, lifetime and payload, or the reason why it is a bad row.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::block::{Block, Form, Header};
use super::cell::{self, Type};
use super::columns::Tally;
use super::shape::{Binding, Keying, Part, Shape, unknown_field};
use super::spool;
use crate::error::Failure;
use crate::json::{self, Kind, MAX_DEPTH};
use crate::key::{Fingerprint, MAX_KEY_BYTES};
use crate::text::{count, excerpt, shell_word};
use crate::time::duration;

const TOTALS: [&str; 8] =
    ["total", "totals", "grand total", "sum", "subtotal", "合计", "总计", "小计"];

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
    binding: Option<Binding>,
    key: Vec<u8>,
    payload: Vec<u8>,
}

/// The binding of a CSV file. A field that a flag names must be in its header.
pub fn bind_header(shape: &Shape, header: &Header) -> Result<Binding, Failure> {
    let binding = shape.bind(&header.names, Keying::Fields)?;
    binding.lacking.first().map_or(Ok(()), |field| Err(unknown_field(field, &header.names)))?;
    Ok(binding)
}

impl<'a> Preparer<'a> {
    pub fn new(shape: &'a Shape, decoded: bool) -> Self {
        Preparer {
            shape,
            decoded,
            names: Vec::new(),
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
                fields
                    .push(text.get(field.clone()).ok_or_else(|| (record.line, cell::not_text()))?);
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
                    let lacking = self.binding.as_ref().map_or(&[][..], |binding| &binding.lacking);
                    let so_far =
                        out.lacking.get_or_insert_with(|| (lacking.to_vec(), self.names.clone()));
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
                match self.decoded.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten() {
                    None => return Ok(text),
                    Some(at) => at,
                }
            }
            Err(error) => error.valid_up_to(),
        };
        let field = block.fields.partition_point(|field| field.end <= bad_byte);
        let record = block.records.iter().rfind(|record| record.fields.start <= field);
        Err((record.map_or(1, |record| record.line), cell::not_text()))
    }

    /// A CSV payload is kept as cells, because its types are known only at the end of the file.
    fn cells(
        &mut self,
        cells: &[&str],
        header: &Header,
        line: u64,
        tallies: &mut [Tally],
    ) -> Result<Option<i64>, Failure> {
        let (shape, binding) = (self.shape, self.binding.as_ref().expect("bound by `block`"));
        if cells.len() != header.width {
            let message = format!(
                "the row has {}, but the header has {}",
                count(cells.len() as u64, "cell"),
                header.width
            );
            return Err(Failure::usage(message)
                .fix("add the missing cells, or quote a cell that holds the delimiter"));
        }
        let whole_row = shape.columns.is_empty() && shape.value.is_none();
        let unnamed = header
            .names
            .iter()
            .zip(cells)
            .position(|(name, cell)| name.is_empty() && !cell.is_empty());
        if let Some(column) = unnamed.filter(|_| whole_row) {
            let message = format!(
                "column {} holds {} but has no heading",
                column + 1,
                excerpt(cells[column], 40)
            );
            return Err(
                Failure::usage(message).fix("give it one, or choose the others with --columns")
            );
        }
        if cells.iter().zip(&header.names).all(|(cell, name)| cell == name) {
            return Err(Failure::usage("the header is repeated").fix("remove this line"));
        }
        let cell = |field: usize| match cells[field] {
            null if shape.null_text.as_deref() == Some(null) => cell::NULL_MARK,
            text => text.as_bytes(),
        };
        let key_cell = |field: usize| {
            Some(cells[field].trim().as_bytes()).filter(|_| cell(field) != cell::NULL_MARK)
        };
        fill_key(
            shape,
            binding,
            &header.names,
            "",
            |field| key_cell(field).map(Cow::Borrowed),
            &mut self.key,
        )?;
        let ttl =
            binding.ttl.map_or(Ok(None), |field| lifetime(cell(field), &header.names[field]))?;

        self.payload.clear();
        for slot in &binding.slots {
            let (cell, start) = (cell(slot.field), self.payload.len());
            if let Some(kind) = slot.kind.filter(|kind| *kind != Type::String) {
                if !cell::write(cell, kind, header.decimal_commas, &mut self.payload) {
                    return Err(misfit(&header.names[slot.field], cell, kind));
                }
                self.payload.truncate(start);
            }
            self.payload.extend_from_slice(cell);
            self.payload.push(spool::CELL_END);
        }
        for (slot, tally) in
            binding.slots.iter().zip(tallies).filter(|(slot, _)| slot.kind.is_none())
        {
            tally.see(cell(slot.field), line, header.decimal_commas, slot.prefix.is_empty());
        }
        Ok(ttl)
    }

    fn json(
        &mut self,
        text: &str,
        keying: Keying,
        member: &str,
        line: &mut u64,
    ) -> Result<Option<i64>, Failure> {
        let members = parse(text).map_err(|error| {
            *line += error.line().saturating_sub(1) as u64;
            let reason = error.to_string();
            let reason = reason.rsplit_once(" at line ").map_or(&*reason, |parts| parts.0);
            Failure::usage(format!("broken JSON: {reason}")).fix("mend it there")
        })?;
        let is_object = members.is_some();
        if !is_object && keying == Keying::Fields {
            let found = Kind::of(text.trim().as_bytes()).noun();
            return Err(Failure::usage(format!("the row is {found}, not an object"))
                .fix("each row is a JSON object"));
        }
        let members = members.unwrap_or_default();
        if self.binding.is_none()
            || !self.names.iter().map(String::as_bytes).eq(members.iter().map(|m| &*m.0))
        {
            self.binding = None;
            self.names = members
                .iter()
                .map(|member| String::from_utf8_lossy(&member.0).into_owned())
                .collect();
            self.binding = Some(self.shape.bind(&self.names, keying)?);
        }
        let binding = self.binding.as_ref().expect("bound above");
        let scalar = |field: usize| match Kind::of(members[field].1) {
            Kind::String => json::unquote(members[field].1),
            Kind::Number | Kind::Bool => Some(Cow::Borrowed(members[field].1)),
            _ => None,
        };
        if keying != Keying::Known {
            fill_key(self.shape, binding, &self.names, member, scalar, &mut self.key)?;
        }
        let ttl = binding.ttl.map_or(Ok(None), |field| {
            lifetime(&scalar(field).unwrap_or(members[field].1.into()), &self.names[field])
        })?;

        let (out, mut depth) = (&mut self.payload, 0);
        out.clear();
        for slot in &binding.slots {
            let value = members[slot.field].1;
            out.extend_from_slice(&slot.prefix);
            match (slot.kind, Kind::of(value)) {
                (None | Some(Type::Either), _)
                | (_, Kind::Null)
                | (Some(Type::String), Kind::String) => {
                    depth =
                        depth.max(json::compact(value, out) + usize::from(!slot.prefix.is_empty()));
                }
                (Some(Type::Number), Kind::Bool) => {
                    out.push(if value == b"true" { b'1' } else { b'0' })
                }
                (Some(kind), _) => {
                    let cell = json::unquote(value).unwrap_or(value.into());
                    if !cell::write(&cell, kind, false, out) {
                        return Err(misfit(&self.names[slot.field], &cell, kind));
                    }
                }
            }
        }
        match binding.slots.first() {
            None if is_object => out.extend(b"{}"),
            None => depth = json::compact(text.trim().as_bytes(), out),
            Some(slot) if slot.prefix.is_empty() => {}
            Some(_) => out.push(b'}'),
        }
        if depth > MAX_DEPTH { Err(cell::too_deep()) } else { Ok(ttl) }
    }
}

/// A row of separators only, or the ruler and the row count that psql prints.
fn is_filler(cells: &[&str], header: &Header) -> bool {
    match cells {
        [only] if header.width > 1 && !only.is_empty() => {
            let rows = only
                .strip_prefix('(')
                .and_then(|rest| rest.strip_suffix(" rows)").or(rest.strip_suffix(" row)")));
            rows.is_some_and(|rows| rows.parse::<u64>().is_ok())
                || only.contains("-+-") && only.bytes().all(|b| b"-+".contains(&b))
        }
        _ => cells.iter().all(|cell| cell.trim().is_empty()),
    }
}

fn fill_key<'c>(
    shape: &Shape,
    binding: &Binding,
    names: &[String],
    member: &'c str,
    field: impl Fn(usize) -> Option<Cow<'c, [u8]>>,
    key: &mut Vec<u8>,
) -> Result<(), Failure> {
    let part = |index: usize, key: &mut Vec<u8>| {
        let (name, value) = match binding.key[index].0 {
            Part::Field(index) => (&*names[index], field(index).unwrap_or_default()),
            Part::MemberName => ("key", member.as_bytes().into()),
        };
        let (vouched, numeric) =
            (binding.key[index].1, value.first().is_some_and(u8::is_ascii_digit));
        let refuse = |what: &str, fix: &str| {
            let flag = shell_word(&format!("{name}=string"));
            Err(Failure::usage(format!("the key field {name} is {}, {what}", excerpt(&value, 40)))
                .fix(format!("{fix}, or pass --type {flag} if it is right as it is")))
        };
        if value.is_empty() {
            return Err(Failure::usage(format!(
                "the key field {name} is empty or not a plain value"
            ))
            .fix("fill it in, or remove the row"));
        } else if !vouched && numeric && cell::is_damaged_id(&value) {
            return refuse("an id that a spreadsheet has damaged", "export that column as text");
        } else if !vouched
            && !numeric
            && TOTALS.iter().any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
        {
            return refuse("so this looks like a totals row", "remove the row");
        } else if !vouched && *value == *b"NULL" {
            return refuse("which is no id", "remove the row");
        }
        key.extend_from_slice(&value);
        Ok(())
    };
    key.clear();
    match &shape.key {
        Some(template) => template.fill(key, part)?,
        None => part(0, key)?,
    }
    if key.len() > MAX_KEY_BYTES {
        return Err(Failure::usage(format!("the key {} is longer than 1 KiB", excerpt(key, 40)))
            .fix("check that --key names the right field"));
    }
    Ok(())
}

fn lifetime(cell: &[u8], name: &str) -> Result<Option<i64>, Failure> {
    if cell::is_blank(cell) {
        return Ok(None);
    }
    let length = duration::parse(&String::from_utf8_lossy(cell));
    Ok(Some(duration::millis(
        length.map_err(|e| e.at(format!("{name} is {}", excerpt(cell, 40))))?,
    )))
}

fn misfit(name: &str, cell: &[u8], kind: Type) -> Failure {
    let wanted = match kind {
        Type::Json | Type::Either => format!("JSON of at most {MAX_DEPTH} levels"),
        _ => format!("a {}", kind.name()),
    };
    Failure::usage(format!("column {name} holds {}, which is not {wanted}", excerpt(cell, 40)))
        .fix(format!("mend it, or pass --type {}", shell_word(&format!("{name}=string"))))
}

type Members<'a> = Vec<(Cow<'a, [u8]>, &'a [u8])>;

/// Strict JSON: an object's members with their values as written, or `None` for another value.
fn parse(text: &str) -> serde_json::Result<Option<Members<'_>>> {
    struct Collect;
    impl<'de> Visitor<'de> for Collect {
        type Value = Members<'de>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut members = Vec::with_capacity(16);
            while let Some((name, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                let name = name.get().as_bytes();
                members.push((json::unquote(name).unwrap_or(name.into()), value.get().as_bytes()));
            }
            Ok(members)
        }
    }
    if !text.trim_start().starts_with('{') {
        return serde_json::from_str::<&RawValue>(text).map(|_| None);
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    let members = reader.deserialize_map(Collect)?;
    reader.end().map(|()| Some(members))
}
