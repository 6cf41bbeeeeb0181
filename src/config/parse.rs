//! Parsers for the values of options, shared by flags and the config file.

use std::str::FromStr;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use encoding_rs::Encoding;

use crate::cache::MaxGone;
use crate::error::Failure;
use crate::source::Type;
use crate::text::list;
use crate::time::duration;
use crate::value::envelope::Term;

/// Text, a path, a number, or whatever else knows how to read itself.
pub fn text<T: FromStr>(text: &str) -> Result<T, T::Err> {
    text.parse()
}

pub fn name(text: &str) -> Result<String, &'static str> {
    Ok(text.trim().to_owned())
}

pub fn switch(text: &str) -> Result<bool, &'static str> {
    text.parse().map_err(|_| "it is true or false")
}

pub fn term(text: &str) -> Result<Term, Failure> {
    if text.eq_ignore_ascii_case("never") {
        return Ok(Term::Never);
    }
    Ok(Term::For(duration::millis(duration::parse(text)?)))
}

pub fn only_missing(text: &str) -> Result<(), &'static str> {
    match text {
        "missing" => Ok(()),
        _ => Err("a config file takes only \"missing\"; for one run, pass --only stale to preheat"),
    }
}

pub fn max_gone(text: &str) -> Result<MaxGone, &'static str> {
    let parsed = match text.trim().strip_suffix('%') {
        Some(percent) => percent
            .trim()
            .parse()
            .ok()
            .filter(|percent| (0.0..=100.0).contains(percent))
            .map(MaxGone::Percent),
        None => text.trim().parse().ok().map(MaxGone::Keys),
    };
    parsed.ok_or("give a number of keys, or a share up to 100%")
}

pub fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        [byte] if !b"\"\r\n".contains(byte) => Ok(*byte),
        _ => Err("give one ASCII character other than a quote, or tab"),
    }
}

pub fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("use a name such as gbk, gb18030, big5, shift_jis, windows-1252 or utf-16le")
}

/// Up to the largest value that Redis takes.
pub fn size(text: &str) -> Result<usize, &'static str> {
    let (digits, unit) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    );
    let scale = match unit.trim().to_ascii_lowercase().as_str() {
        "" | "b" => Some(1),
        "k" | "kb" | "kib" => Some(1 << 10),
        "m" | "mb" | "mib" => Some(1 << 20),
        _ => None,
    };
    let bytes = digits
        .parse::<usize>()
        .ok()
        .zip(scale)
        .and_then(|(amount, scale)| amount.checked_mul(scale));
    bytes
        .filter(|bytes| (1..=512 << 20).contains(bytes))
        .ok_or("give a size such as 64KiB or 32MiB, of at most 512MiB")
}

pub fn column_type(text: &str) -> Result<(String, Type), &'static str> {
    let typed = text.rsplit_once('=').and_then(|(name, kind)| {
        Some((
            name.trim().to_owned(),
            Type::from_str(kind.trim(), true).ok()?,
        ))
    });
    typed.ok_or("write COLUMN=string, COLUMN=number, COLUMN=bool or COLUMN=json")
}

pub fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.trim_end_matches("/s").parse().ok();
    rate.filter(|rate| (0.001..=1e9).contains(rate))
        .ok_or("give a number a second, from 0.001 to 1000000000")
}

pub fn concurrency(text: &str) -> Result<usize, &'static str> {
    let loads = text.parse().ok().filter(|loads| (1..=256).contains(loads));
    loads.ok_or("give a number from 1 to 256")
}

pub fn choices<T: ValueEnum>() -> Vec<PossibleValue> {
    T::value_variants()
        .iter()
        .filter_map(T::to_possible_value)
        .collect()
}

/// One of an enum's names, as clap takes them.
pub fn choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    let names = || list(choices::<T>().iter().map(PossibleValue::get_name));
    T::from_str(text, false).map_err(|_| format!("choose from {}", names()))
}
