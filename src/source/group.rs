//! Many rows under one key: what each row adds, and the payload that they make together.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::ops::Range;

use super::cell::{self, Type};
use crate::error::Failure;
use crate::json;
use crate::key::{Key, MAX_KEY_BYTES};
use crate::text::{excerpt, printable, size};
use crate::value::collection::{self, Geohash, KeyType};

/// Parts a spooled row's key from its label. It occurs in no UTF-8 text.
pub const LABEL_START: u8 = 0xff;
/// Redis's own limit for a string.
const MOST_BYTES_A_KEY: usize = 512 << 20;
const ROWS: &str = "<rows>";

/// `--group`: what stands around the array of a key's rows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ArrayTemplate {
    before: String,
    after: String,
}

impl ArrayTemplate {
    pub fn parse(text: &str) -> Result<ArrayTemplate, Failure> {
        match text.trim().split_once(ROWS) {
            Some((before, after)) if json::is_lenient(format!("{before}[]{after}").as_bytes()) => {
                Ok(ArrayTemplate {
                    before: before.to_owned(),
                    after: after.to_owned(),
                })
            }
            _ => Err(Failure::usage("it is not JSON with one <rows> in it")
                .fix(r#"write it as in ["java.util.ArrayList",<rows>]"#)),
        }
    }

    /// The one that a live payload shows, if that is an array, perhaps in a class wrapper.
    pub fn shown_by(payload: &[u8]) -> Option<ArrayTemplate> {
        let inside = json::unwrapped(payload);
        json::items(payload, inside.clone())?;
        Some(ArrayTemplate {
            before: String::from_utf8(payload[..inside.start].to_vec()).ok()?,
            after: String::from_utf8(payload[inside.end..].to_vec()).ok()?,
        })
    }

    /// A payload of another form is its own only element.
    pub fn elements<'p>(&self, payload: &'p [u8]) -> Vec<&'p [u8]> {
        let inside = payload
            .strip_prefix(self.before.as_bytes())
            .and_then(|rest| rest.strip_suffix(self.after.as_bytes()));
        let array = inside.filter(|array| json::unwrapped(array).len() == array.len());
        array.and_then(json::elements).unwrap_or(vec![payload])
    }
}

impl fmt::Display for ArrayTemplate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{ROWS}{}", self.before, self.after)
    }
}

/// How the rows that share a key go together.
#[derive(Clone, Debug, Default)]
pub struct Grouping {
    /// A string holds an array of the rows.
    pub key_type: KeyType,
    /// The columns of a row's label: its field, its score, or its longitude and latitude.
    pub columns: Vec<String>,
    pub is_quoted: bool,
    pub array: ArrayTemplate,
}

impl Grouping {
    pub fn keeps_order(&self) -> bool {
        matches!(self.key_type, KeyType::String | KeyType::List)
    }

    /// A row's field name, or its score or place as JSON. `cell` gives the text of one of
    /// [`Self::columns`], or `None` for null.
    pub(super) fn label<'c>(
        &self,
        cell: impl Fn(usize) -> Option<Cow<'c, [u8]>>,
        decimal_commas: bool,
    ) -> Result<Vec<u8>, Failure> {
        let number = |index: usize, what: &str| {
            let text = cell(index).unwrap_or(b"null".into());
            let mut spelled = Vec::new();
            cell::write(
                text.trim_ascii(),
                Type::Number,
                decimal_commas,
                &mut spelled,
            );
            let number = str::from_utf8(&spelled)
                .ok()
                .and_then(|text| text.parse().ok());
            number
                .filter(|number: &f64| number.is_finite())
                .ok_or_else(|| {
                    let column = excerpt(&self.columns[index], 40);
                    let text = if text.is_empty() {
                        "empty".to_owned()
                    } else {
                        excerpt(&text, 40)
                    };
                    Failure::usage(format!(
                        "the {what} {column} is {text}, which is not a number"
                    ))
                    .fix("mend the row or leave it out; a query can turn a time into a number")
                })
        };
        match self.key_type {
            KeyType::String | KeyType::List | KeyType::Set => Ok(Vec::new()),
            KeyType::Zset => Ok(collection::spelled_score(number(0, "score")?)),
            KeyType::Geo => {
                Ok(Geohash::of(number(0, "longitude")?, number(1, "latitude")?)?.json())
            }
            KeyType::Hash => match cell(0) {
                Some(field) if (1..=MAX_KEY_BYTES).contains(&field.len()) => Ok(field.into_owned()),
                _ => Err(Failure::usage(format!(
                    "the field {} is empty, not a plain value, or longer than 1 KiB",
                    excerpt(&self.columns[0], 40)
                ))
                .fix("fill it in, or remove the row")),
            },
        }
    }
}

struct GroupedRow {
    line: u64,
    label: Range<usize>,
    payload: Range<usize>,
}

/// Rows in memory, by key.
#[derive(Default)]
pub(super) struct Groups {
    bytes: Vec<u8>,
    /// In the order in which the keys first came.
    rows: Vec<(Key, Vec<GroupedRow>)>,
    places: HashMap<Key, usize>,
}

/// One key, once all its rows are known.
pub(super) struct Group {
    pub key: Key,
    pub first_line: u64,
    /// `None` if its rows hold nothing but nulls, which are left out.
    pub payload: Option<Vec<u8>>,
    /// The rows that are left out for a fault, with their lines.
    pub bad: Vec<(u64, Failure)>,
}

impl Groups {
    /// `labelled` is a key, and then its row's label if that has one.
    pub fn add(&mut self, labelled: &[u8], line: u64, payload: &[u8]) {
        let (key, label) = split_label(labelled);
        let place = match self.places.get(key) {
            Some(place) => *place,
            None => {
                self.places.insert(key.to_vec(), self.rows.len());
                self.rows.push((key.to_vec(), Vec::new()));
                self.rows.len() - 1
            }
        };
        let mut keep = |part: &[u8]| {
            self.bytes.extend_from_slice(part);
            self.bytes.len() - part.len()..self.bytes.len()
        };
        let row = GroupedRow {
            line,
            label: keep(label),
            payload: keep(payload),
        };
        self.rows[place].1.push(row);
    }

    pub fn finish(self, grouping: &Grouping) -> impl Iterator<Item = Group> {
        let bytes = self.bytes;
        let keys = self.rows.into_iter();
        keys.map(move |(key, rows)| Group::of(key, &rows, &bytes, grouping))
    }
}

pub fn split_label(labelled: &[u8]) -> (&[u8], &[u8]) {
    match memchr::memchr(LABEL_START, labelled) {
        Some(at) => (&labelled[..at], &labelled[at + 1..]),
        None => (labelled, &[]),
    }
}

/// A row's line, its name in an object if it has one, and its value.
type RowPart<'a> = (u64, Cow<'a, [u8]>, &'a [u8]);

impl Group {
    fn of(key: Key, rows: &[GroupedRow], bytes: &[u8], grouping: &Grouping) -> Group {
        let first_line = rows.first().map_or(0, |row| row.line);
        let is_array = grouping.key_type == KeyType::String;
        let mut parts: Vec<RowPart> = Vec::with_capacity(rows.len());
        for row in rows {
            let (label, payload) = (&bytes[row.label.clone()], &bytes[row.payload.clone()]);
            parts.push(match grouping.key_type {
                _ if payload == b"null" && !is_array => continue,
                KeyType::Zset | KeyType::Geo => (
                    row.line,
                    collection::word(payload, grouping.is_quoted),
                    label,
                ),
                _ => (row.line, label.into(), payload),
            });
        }
        let has_names = !grouping.columns.is_empty();
        let mut bad = Vec::new();
        if has_names {
            parts.sort_by(|one, other| one.1.cmp(&other.1));
            parts.dedup_by(|later, first| {
                if later.1 == first.1 && later.2 != first.2 {
                    bad.push((later.0, twice(&key, grouping, &later.1, [first.2, later.2])));
                }
                later.1 == first.1
            });
        }
        let [open, close] = if has_names { *b"{}" } else { *b"[]" };
        let mut payload = [grouping.array.before.as_bytes(), &[open]].concat();
        for (index, (line, name, value)) in parts.iter().enumerate() {
            if payload.len() > MOST_BYTES_A_KEY {
                bad.push((*line, too_large(&key)));
                return Group {
                    key,
                    first_line,
                    payload: None,
                    bad,
                };
            }
            if index > 0 {
                payload.push(b',');
            }
            if has_names {
                json::quote(name, &mut payload);
                payload.push(b':');
            }
            payload.extend_from_slice(value);
        }
        payload.push(close);
        payload.extend_from_slice(grouping.array.after.as_bytes());
        let payload = (!parts.is_empty()).then_some(payload);
        Group {
            key,
            first_line,
            payload,
            bad,
        }
    }
}

fn twice(key: &[u8], grouping: &Grouping, name: &[u8], values: [&[u8]; 2]) -> Failure {
    let (what, fix) = match grouping.key_type {
        KeyType::Hash => (
            "field",
            "remove one row, or name a --field that tells them apart",
        ),
        _ => (
            "member",
            "remove one row, or name a --value that tells them apart",
        ),
    };
    let [first, second] = values.map(|value| excerpt(value, 40));
    Failure::usage(format!(
        "{} gets the {what} {} twice, with {first} and with {second}",
        printable(key),
        excerpt(name, 40)
    ))
    .fix(fix)
}

fn too_large(key: &[u8]) -> Failure {
    Failure::usage(format!(
        "the rows of {} are more than {}",
        printable(key),
        size(MOST_BYTES_A_KEY as u64)
    ))
    .fix("add a field to --key, so that they go into several keys")
}
