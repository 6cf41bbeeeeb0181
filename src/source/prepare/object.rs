//! A JSON row.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::key::{fill_key, lifetime};
use super::{Preparer, misfit, mongo};
use crate::error::Failure;
use crate::json::{self, Kind, MAX_DEPTH};
use crate::search::first_to_escape;
use crate::source::cell::{self, Type};
use crate::source::shape::Keying;
use crate::source::template::unwrapped_scalar;
use crate::value::payload::{Cell, Payload, TakenAs};

impl Preparer<'_> {
    pub(super) fn json(
        &mut self,
        text: &str,
        keying: Keying,
        member: &str,
        line: &mut u64,
    ) -> Result<Option<i64>, Failure> {
        let quick = match self.binding {
            Some(_) => flat_values(text.as_bytes(), &self.spelled),
            None => None,
        };
        let is_compact = quick
            .as_ref()
            .is_some_and(|values| self.compact_length(values) == text.len());
        let values = match quick {
            Some(values) => Some(values),
            None => self.rebind(text, keying, line)?,
        };
        let is_object = values.is_some();
        let values = values.unwrap_or_default();
        let binding = self.binding.as_ref().expect("bound above");
        let scalar = |field: usize| scalar_text(values[field]);
        if keying != Keying::Known {
            fill_key(
                self.shape,
                binding,
                &self.names,
                member,
                scalar,
                &mut self.key,
            )
            .inspect_err(|_| self.key.clear())?;
        }
        if let Some(grouping) = &self.shape.grouping {
            self.label = grouping.label(|index| scalar(binding.label[index]), false)?;
        }
        let ttl = match binding.ttl {
            Some(field) => {
                let cell = scalar(field).unwrap_or(values[field].into());
                lifetime(&cell, &self.names[field])?
            }
            None => None,
        };

        if let Some(payload) = &self.shape.payload {
            return self.render(payload, &values).map(|()| ttl);
        }

        let out = &mut self.payload;
        let mut depth = 0;
        out.clear();
        if is_compact && self.shape.keeps_rows_whole() && binding.slots.len() == values.len() {
            out.extend_from_slice(text.as_bytes());
            return Ok(ttl);
        }
        for slot in &binding.slots {
            out.extend_from_slice(&slot.prefix);
            let nested = write_as(values[slot.field], slot.kind, &self.names[slot.field], out)?;
            depth = depth.max(nested + usize::from(!slot.prefix.is_empty()));
        }
        match binding.slots.first() {
            None if is_object => out.extend(b"{}"),
            None => depth = json::compact(text.trim().as_bytes(), out),
            Some(slot) if slot.prefix.is_empty() => {}
            Some(_) => out.push(b'}'),
        }
        if depth > MAX_DEPTH {
            Err(cell::too_deep())
        } else {
            Ok(ttl)
        }
    }

    /// Makes the payload from a row's `values` by a template.
    fn render(&mut self, payload: &Payload, values: &[&[u8]]) -> Result<(), Failure> {
        let binding = self.binding.as_ref().expect("bound by `json`");
        let mut cells = Vec::with_capacity(binding.inputs.len());
        // The few values that are not taken as they are.
        let mut changed = Vec::new();
        for (input, slot) in payload.inputs().iter().zip(&binding.inputs) {
            let Some(slot) = slot.map(|index| &binding.slots[index]) else {
                cells.push(Cell::Null);
                continue;
            };
            let value = values[slot.field];
            if input.taken_as != TakenAs::Typed {
                changed.extend(unwrapped_scalar(value).map(|scalar| (cells.len(), scalar)));
            } else if slot.kind.is_some() {
                let mut typed = Vec::new();
                write_as(value, slot.kind, &self.names[slot.field], &mut typed)?;
                changed.push((cells.len(), typed));
            }
            cells.push(Cell::from_json(value));
        }
        for (index, value) in &changed {
            cells[*index] = Cell::from_json(value);
        }
        self.payload.clear();
        let rendered = payload.render(&cells, &self.shape.zone, &mut self.payload);
        rendered.map_err(|misfit| self.explain(misfit))
    }

    /// How long the last row's names and these values are as an object with no spaces.
    fn compact_length(&self, values: &[&[u8]]) -> usize {
        let members = values.iter().zip(&self.spelled);
        1 + members
            .map(|(value, name)| name.len() + value.len() + 2)
            .sum::<usize>()
    }

    /// Parses any row, and binds the shape to its names. `None` for a value that is not an object.
    fn rebind<'t>(
        &mut self,
        text: &'t str,
        keying: Keying,
        line: &mut u64,
    ) -> Result<Option<Vec<&'t [u8]>>, Failure> {
        let members = parse(text).map_err(|error| {
            *line += error.line().saturating_sub(1) as u64;
            let reason = error.to_string();
            let reason = reason
                .rsplit_once(" at line ")
                .map_or(&*reason, |parts| parts.0);
            Failure::usage(format!("broken JSON: {reason}")).fix("mend it there")
        })?;
        let is_object = members.is_some();
        if !is_object && keying == Keying::Fields {
            let found = Kind::of(text.trim().as_bytes()).noun();
            return Err(Failure::usage(format!("the row is {found}, not an object"))
                .fix("each row is a JSON object"));
        }
        let members = members.unwrap_or_default();
        let names = members.iter().map(|(name, _)| &**name);
        let has_same_names = names.eq(self.names.iter().map(String::as_bytes));
        if self.binding.is_none() || !has_same_names {
            self.binding = None;
            self.names = members
                .iter()
                .map(|member| String::from_utf8_lossy(&member.0).into_owned())
                .collect();
            self.spelled = self.names.iter().map(json::quoted).collect();
            self.binding = Some(self.shape.bind(&self.names, keying)?);
        }
        Ok(is_object.then(|| members.into_iter().map(|(_, value)| value).collect()))
    }
}

/// Appends a field's value in the type that `--type` gives it, and returns how deep it nests.
#[inline]
fn write_as(
    value: &[u8],
    kind: Option<Type>,
    name: &str,
    out: &mut Vec<u8>,
) -> Result<usize, Failure> {
    match (kind, Kind::of(value)) {
        (None | Some(Type::Either), _) | (_, Kind::Null) | (Some(Type::String), Kind::String) => {
            return Ok(json::compact(value, out));
        }
        (Some(Type::Number), Kind::Bool) => out.push(if value == b"true" { b'1' } else { b'0' }),
        (Some(kind), _) => {
            let cell = match kind {
                Type::Json => json::unquote(value),
                _ => scalar_text(value),
            };
            let cell = cell.unwrap_or(value.into());
            if !cell::write(&cell, kind, false, out) {
                return Err(misfit(name, &cell, kind));
            }
        }
    }
    Ok(0)
}

/// The text of a string, a number, a boolean, or one of them in MongoDB's wrapping.
fn scalar_text(value: &[u8]) -> Option<Cow<'_, [u8]>> {
    match Kind::of(value) {
        Kind::String => json::unquote(value),
        Kind::Number | Kind::Bool => Some(Cow::Borrowed(value)),
        Kind::Object => mongo::unwrap(value).map(Cow::Owned),
        Kind::Null | Kind::Array => None,
    }
}

/// The values of the usual row: one with the same quoted `names` as the last, no nesting and no escapes.
/// Such rows are checked much faster than serde_json can; it is the judge of all others.
fn flat_values<'t>(text: &'t [u8], names: &[Vec<u8>]) -> Option<Vec<&'t [u8]>> {
    fn after(text: &[u8], byte: u8) -> Option<&[u8]> {
        let (first, rest) = without_spaces(text).split_first()?;
        (*first == byte).then(|| without_spaces(rest))
    }
    fn without_spaces(mut text: &[u8]) -> &[u8] {
        while let [b' ' | b'\t' | b'\r' | b'\n', rest @ ..] = text {
            text = rest;
        }
        text
    }
    fn string_length(text: &[u8]) -> Option<usize> {
        let [b'"', inside @ ..] = text else {
            return None;
        };
        let length = first_to_escape(inside)?;
        (inside[length] == b'"').then_some(length + 2)
    }
    let mut rest = text;
    let mut values = Vec::with_capacity(names.len());
    for name in names {
        rest = after(rest, if values.is_empty() { b'{' } else { b',' })?;
        rest = after(rest.strip_prefix(&name[..])?, b':')?;
        let length = string_length(rest).or_else(|| {
            let end = rest
                .iter()
                .position(|byte| matches!(byte, b',' | b'}' | ..=b' '))?;
            let word = &rest[..end];
            (json::is_number(word) || matches!(word, b"true" | b"false" | b"null"))
                .then_some(word.len())
        })?;
        values.push(&rest[..length]);
        rest = &rest[length..];
    }
    (after(rest, b'}')?.is_empty() && !values.is_empty()).then_some(values)
}

type RowMembers<'a> = Vec<(Cow<'a, [u8]>, &'a [u8])>;

/// Strict JSON: an object's members with their values as written, or `None` for another value.
fn parse(text: &str) -> serde_json::Result<Option<RowMembers<'_>>> {
    struct Collect;
    impl<'de> Visitor<'de> for Collect {
        type Value = RowMembers<'de>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut members = Vec::with_capacity(16);
            while let Some((name, value)) = map.next_entry::<&RawValue, &RawValue>()? {
                let name = name.get().as_bytes();
                members.push((json::text(name), value.get().as_bytes()));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_path_accepts_only_what_serde_json_reads_the_same() {
        let names = ["id", "n", "on"].map(json::quoted);
        let mut rng = fastrand::Rng::with_seed(7);
        let mut accepted = 0;
        for _ in 0..50_000 {
            let mut row = br#"{"id":-10.5e3, "n": "a b","on":true }"#.to_vec();
            for _ in 0..rng.usize(..3) {
                let at = rng.usize(..row.len());
                let byte = *rng.choice(b"{}[]\",:\\ \t\x0c\x010.e-a").unwrap();
                if rng.bool() {
                    row.insert(at, byte)
                } else {
                    row[at] = byte
                }
            }
            if let Some(values) = flat_values(&row, &names) {
                let members = parse(str::from_utf8(&row).unwrap()).unwrap().unwrap();
                assert_eq!(
                    values,
                    members.iter().map(|member| member.1).collect::<Vec<_>>()
                );
                accepted += 1;
            }
        }
        assert!(accepted > 10_000);
    }
}
