//! A row's key and its own lifetime.

use std::borrow::Cow;

use crate::error::Failure;
use crate::key::MAX_KEY_BYTES;
use crate::source::cell::{self, is_digits};
use crate::source::shape::{Binding, KeyPart, Shape};
use crate::text::{excerpt, shell_word};
use crate::time::duration;

/// `member` is the name under which a JSON object holds the row, and `field` gives a field's text.
#[inline]
pub fn fill_key<'c>(
    shape: &Shape,
    binding: &Binding,
    names: &[String],
    member: &'c str,
    field: impl Fn(usize) -> Option<Cow<'c, [u8]>>,
    key: &mut Vec<u8>,
) -> Result<(), Failure> {
    let part = |index: usize, key: &mut Vec<u8>| {
        let key_field = binding.key[index];
        let (name, value) = match key_field.part {
            KeyPart::Field(index) => (&*names[index], field(index).unwrap_or_default()),
            KeyPart::MemberName => ("key", member.as_bytes().into()),
        };
        if value.is_empty() {
            let message = format!(
                "the key field {} is empty or not a plain value",
                excerpt(name, 40)
            );
            return Err(Failure::usage(message).fix("fill it in, or remove the row"));
        }
        if !key_field.is_vouched && !is_digits(&value) {
            check_id(name, &value)?;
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

fn check_id(name: &str, id: &[u8]) -> Result<(), Failure> {
    let refuse = |what: &str, fix: &str| Err(doubtful_id(name, id, what, fix));
    if is_damaged(id) {
        refuse(
            "an id that a spreadsheet has damaged",
            "export that column as text",
        )
    } else if let Some(mark) = stray_mark(id) {
        let what = format!("which has the stray character U+{:04X}", u32::from(mark));
        refuse(&what, "remove that character")
    } else if cell::is_total(id) {
        refuse("so this looks like a totals row", "remove the row")
    } else if id == b"NULL" {
        refuse("which is no id", "remove the row")
    } else {
        Ok(())
    }
}

pub fn doubtful_id(name: &str, id: &[u8], what: &str, fix: &str) -> Failure {
    let flag = shell_word(&format!("{name}=string"));
    Failure::usage(format!(
        "the key field {} is {}, {what}",
        excerpt(name, 40),
        excerpt(id, 40)
    ))
    .fix(format!(
        "{fix}, or pass --type {flag} if it is right as it is"
    ))
}

/// The backtick that exports put before an id to keep it text, or an unseen character at either end.
fn stray_mark(id: &[u8]) -> Option<char> {
    let is_unseen = |c: &char| {
        c.is_control()
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}')
    };
    let mut chars = str::from_utf8(id).ok()?.chars();
    let first = chars.next().filter(|c| *c == '`' || is_unseen(c));
    first.or(chars.next_back().filter(is_unseen))
}

/// What a spreadsheet leaves of a long id (`1.23457E+18`) or needs to keep one whole (`'007`,
/// `="007"`), and what a data frame leaves of a short one (`12.0`).
fn is_damaged(id: &[u8]) -> bool {
    if let [b'\'', guarded @ ..] | [b'=', b'"', guarded @ .., b'"'] = id {
        return is_digits(guarded);
    }
    let digits = id.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match &id[digits..] {
        _ if digits == 0 => false,
        [b'.' | b',', zeros @ ..] if is_digits(zeros) => zeros.iter().all(|byte| *byte == b'0'),
        [b'.' | b',', rest @ ..] if digits == 1 => {
            let mut parts = rest.splitn(2, |byte| matches!(byte, b'E' | b'e'));
            let fraction = parts.next().unwrap_or_default();
            let power = parts.next().unwrap_or_default();
            is_digits(fraction) && is_digits(power.strip_prefix(b"+").unwrap_or(power))
        }
        [b'E' | b'e', b'+', power @ ..] => is_digits(power),
        _ => false,
    }
}

pub fn lifetime(cell: &[u8], name: &str) -> Result<Option<i64>, Failure> {
    if cell::is_blank(cell) {
        return Ok(None);
    }
    let length = duration::parse(&String::from_utf8_lossy(cell))
        .map_err(|failure| failure.at(format!("{name} is {}", excerpt(cell, 40))))?;
    Ok(Some(duration::millis(length)))
}
