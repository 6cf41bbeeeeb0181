//! One row in a line of changes: what it really tells, and its values as a query would give them.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::json;
use crate::source::feed::route::ChangedCell;
use crate::source::sql::{DeclaredColumn, ValueClass, enum_names};
use crate::time::{self, DAY};

/// Debezium's word for a long value that PostgreSQL did not send again.
const UNAVAILABLE: &[u8] = b"\"__debezium_unavailable_value\"";
/// What Debezium puts in a column that the log left out.
const STAND_INS: [&[u8]; 5] = [b"null", b"0", b"0.0", b"\"\"", b"false"];

#[derive(Clone, Copy)]
pub enum Producer<'a> {
    Debezium,
    /// Or TiCDC. With its `mysqlType`.
    Canal(Option<&'a [u8]>),
    Maxwell,
}

/// Which columns of a row hold its real values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coverage {
    Whole,
    /// An old row from PostgreSQL: those of the replica identity.
    Identity,
    /// The new row stands in for an old one that the line lacks: those that cannot have changed.
    /// Debezium turns a change of the primary key into a delete and an insert.
    Unchanged {
        is_flattened: bool,
    },
}

/// A row as it was or as it is.
pub struct RowImage<'a> {
    pub names: Vec<String>,
    /// As JSON.
    values: Vec<&'a [u8]>,
    producer: Producer<'a>,
    coverage: Coverage,
}

impl<'a> RowImage<'a> {
    pub fn new(
        fields: &[json::Field<'a>],
        producer: Producer<'a>,
        coverage: Coverage,
    ) -> RowImage<'a> {
        let name = |(name, _): &json::Field| String::from_utf8_lossy(name).into_owned();
        RowImage {
            names: fields.iter().map(name).collect(),
            values: fields.iter().map(|(_, value)| *value).collect(),
            producer,
            coverage,
        }
    }

    /// Whether a column holds its real value. `width` is how many columns lead to the key.
    pub fn tells(&self, index: usize, width: usize, declared: &[DeclaredColumn]) -> bool {
        let column = || DeclaredColumn::among(declared, &self.names[index]);
        let has_identity = || declared.iter().any(DeclaredColumn::is_in_replica_identity);
        match self.coverage {
            Coverage::Whole => true,
            Coverage::Identity if has_identity() => {
                column().is_some_and(DeclaredColumn::is_in_replica_identity)
            }
            Coverage::Identity => !STAND_INS.contains(&self.values[index]),
            Coverage::Unchanged { is_flattened } => match column() {
                Some(column) => {
                    let is_full = declared.iter().all(DeclaredColumn::is_in_replica_identity);
                    column.is_in_primary_key()
                        || column.is_in_replica_identity() && !is_full && !is_flattened
                }
                // With no catalog, the primary key is taken to be `id`, or else the first columns.
                None => match self
                    .names
                    .iter()
                    .position(|name| name.eq_ignore_ascii_case("id"))
                {
                    Some(id) => index == id,
                    None => index < width,
                },
            },
        }
    }

    /// What would make a row tell all its columns.
    pub fn cure(&self) -> &'static str {
        match self.coverage {
            Coverage::Unchanged { is_flattened: true } => {
                "send Debezium's whole messages, which have the old row"
            }
            _ => {
                "put that column in the table's replica identity, as `cachectl doctor --follow` \
                 advises, and start again"
            }
        }
    }

    pub fn cell(&self, index: usize, declared: &[DeclaredColumn]) -> ChangedCell<'a> {
        let (name, value) = (&self.names[index], self.values[index]);
        let text = match value {
            b"null" => return ChangedCell::Null,
            [b'{' | b'[', ..] | UNAVAILABLE => None,
            [b'"', ..] => json::unquote(value),
            plain => Some(plain.into()),
        };
        let declared = DeclaredColumn::among(declared, name).map(|one| one.sql_type.as_str());
        let respelled = text.and_then(|text| match self.producer {
            Producer::Canal(types) => {
                let told = types.and_then(|types| canal_type(types, name));
                // TiCDC leaves out what follows the type's name.
                let whole = told.as_deref().filter(|told| told.contains('('));
                from_canal(
                    text,
                    whole.or(declared).or(told.as_deref()).unwrap_or_default(),
                )
            }
            Producer::Debezium => from_debezium(text, value, declared.unwrap_or_default()),
            Producer::Maxwell => match ValueClass::of(declared.unwrap_or_default()) {
                ValueClass::Binary => from_base64(&text),
                _ => Some(ChangedCell::Text(text)),
            },
        });
        respelled.unwrap_or(ChangedCell::Unknown)
    }
}

fn canal_type(types: &[u8], column: &str) -> Option<String> {
    let mut fields = json::fields(types)?.into_iter();
    let (_, sql_type) = fields.find(|(name, _)| **name == *column.as_bytes())?;
    let sql_type = String::from_utf8_lossy(&json::unquote(sql_type)?).into_owned();
    // The type's name is as it was written in the DDL, and an enum's own names keep their case.
    let (name, details) = sql_type.split_at(sql_type.find('(').unwrap_or(sql_type.len()));
    Some(name.trim().to_lowercase() + details)
}

/// It gives an enum as its number, a set as bits, bytes as Latin-1, and a decimal with fewer zeros.
fn from_canal<'a>(text: Cow<'a, [u8]>, sql_type: &str) -> Option<ChangedCell<'a>> {
    let string = str::from_utf8(&text).ok()?;
    match ValueClass::of(sql_type) {
        ValueClass::Binary => {
            let bytes = string.chars().map(|letter| u8::try_from(letter).ok());
            Some(ChangedCell::Bytes(
                bytes.collect::<Option<Vec<u8>>>()?.into(),
            ))
        }
        ValueClass::Decimal => with_scale(text, sql_type),
        _ if sql_type.starts_with("enum") => match string.parse::<usize>() {
            Ok(number) => {
                let name = enum_names(sql_type).into_iter().nth(number.checked_sub(1)?);
                name.map(ChangedCell::of_text)
            }
            Err(_) => Some(ChangedCell::Text(text)),
        },
        _ if sql_type.starts_with("set") => None,
        _ => Some(ChangedCell::Text(text)),
    }
}

/// It gives a date in days, a time in a unit that the line does not name, and bytes in base64.
/// So it does a decimal, unless `decimal.handling.mode` says otherwise.
fn from_debezium<'a>(text: Cow<'a, [u8]>, value: &[u8], sql_type: &str) -> Option<ChangedCell<'a>> {
    match ValueClass::of(sql_type) {
        ValueClass::Binary => from_base64(&text),
        ValueClass::Decimal if !json::is_number(&text) => None,
        ValueClass::Decimal => with_scale(text, sql_type),
        ValueClass::Date if json::is_number(value) => {
            let days: i32 = str::from_utf8(value).ok()?.parse().ok()?;
            let moment = time::rfc3339(i64::from(days) * DAY)?;
            Some(ChangedCell::of_text(moment.split_once('T')?.0.to_owned()))
        }
        ValueClass::DateTime => None,
        _ => Some(ChangedCell::Text(text)),
    }
}

fn from_base64(text: &[u8]) -> Option<ChangedCell<'static>> {
    Some(ChangedCell::Bytes(
        BASE64_STANDARD.decode(text).ok()?.into(),
    ))
}

/// With as many decimals as `decimal(9,2)` says.
fn with_scale<'a>(text: Cow<'a, [u8]>, sql_type: &str) -> Option<ChangedCell<'a>> {
    let scale = sql_type.split([',', ')']).nth(1);
    let Some(scale) = scale.and_then(|scale| scale.trim().parse::<u8>().ok()) else {
        return Some(ChangedCell::Text(text));
    };
    let number = str::from_utf8(&text)
        .ok()
        .filter(|text| !text.contains(['e', 'E']))?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let width = usize::from(scale);
    Some(ChangedCell::of_text(match fraction.trim_end_matches('0') {
        "" if scale == 0 => whole.to_owned(),
        fraction => format!("{whole}.{fraction:0<width$}"),
    }))
}
