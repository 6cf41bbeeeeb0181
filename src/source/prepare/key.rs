//! A row's key and its own lifetime.

use std::borrow::Cow;

use crate::error::Failure;
use crate::key::MAX_KEY_BYTES;
use crate::source::cell;
use crate::source::shape::{Binding, Part, Shape};
use crate::text::{excerpt, shell_word};
use crate::time::duration;

const TOTALS: [&str; 8] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "subtotal",
    "合计",
    "总计",
    "小计",
];

pub fn fill_key<'c>(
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
        let (vouched, numeric) = (
            binding.key[index].1,
            value.first().is_some_and(u8::is_ascii_digit),
        );
        let refuse = |what: &str, fix: &str| {
            let flag = shell_word(&format!("{name}=string"));
            Err(Failure::usage(format!(
                "the key field {name} is {}, {what}",
                excerpt(&value, 40)
            ))
            .fix(format!(
                "{fix}, or pass --type {flag} if it is right as it is"
            )))
        };
        if value.is_empty() {
            return Err(Failure::usage(format!(
                "the key field {name} is empty or not a plain value"
            ))
            .fix("fill it in, or remove the row"));
        } else if !vouched && cell::is_damaged_id(&value) {
            return refuse(
                "an id that a spreadsheet has damaged",
                "export that column as text",
            );
        } else if !vouched
            && !numeric
            && TOTALS
                .iter()
                .any(|word| value.eq_ignore_ascii_case(word.as_bytes()))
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
        return Err(
            Failure::usage(format!("the key {} is longer than 1 KiB", excerpt(key, 40)))
                .fix("check that --key names the right field"),
        );
    }
    Ok(())
}

pub fn lifetime(cell: &[u8], name: &str) -> Result<Option<i64>, Failure> {
    if cell::is_blank(cell) {
        return Ok(None);
    }
    let length = duration::parse(&String::from_utf8_lossy(cell));
    Ok(Some(duration::millis(length.map_err(|e| {
        e.at(format!("{name} is {}", excerpt(cell, 40)))
    })?)))
}
