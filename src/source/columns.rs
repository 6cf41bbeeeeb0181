//! Gives each CSV column one type for the whole file, and refuses to guess where one odd cell
//! would turn a column of numbers into text.

use super::cell::{self, Type};
use crate::error::Failure;
use crate::json;
use crate::text::{count, excerpt, shell_word};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Integer,
    Fraction,
    /// `1.234`, which has thousands in it where commas are decimal.
    MaybeDotThousands,
    /// `1.23457E+18`, which has probably lost digits.
    Rounded,
    DecimalComma,
    /// `1,234`, in a file where commas can be decimal.
    MaybeCommaThousands,
    Bool,
    /// psql's `t` and `f`.
    LetterT,
    LetterF,
    Json,
    /// `007` or `+8610`: a code, which makes its column text.
    Code,
    /// `1,234.5` or `$5`: a number as a person reads it.
    Formatted,
    /// `n/a` or `#REF!`: where a number should have been.
    Gap,
    Text,
    NullWord,
}

const CLASSES: usize = Class::NullWord as usize + 1;
const NUMBERS: [Class; 6] = [
    Class::Integer,
    Class::Fraction,
    Class::MaybeDotThousands,
    Class::Rounded,
    Class::DecimalComma,
    Class::MaybeCommaThousands,
];
const GAPS: [&str; 12] = [
    "n/a", "na", "nan", "none", "nil", "-", "--", "—", "?", "inf", "(null)", "tbd",
];

/// `1,234` or `1.234`, which reads either way.
fn one_group(cell: &[u8], mark: u8) -> bool {
    let cell = cell.strip_prefix(b"-").unwrap_or(cell);
    (5..=7).contains(&cell.len()) && cell[cell.len() - 4] == mark && cell[0] != b'0'
}

fn is_formatted(cell: &[u8]) -> bool {
    let plausible = cell
        .iter()
        .all(|byte| !matches!(byte, b' ' | b':' | b'/' | b'A'..=b'z'));
    let Some(Ok(text)) = plausible.then(|| str::from_utf8(cell)) else {
        return false;
    };
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let text = text.trim_start_matches('-');
    let whole = text
        .rsplit_once('.')
        .filter(|(_, fraction)| digits(fraction))
        .map_or(text, |parts| parts.0);
    let mut groups = whole.split([',', '\'', '\u{a0}', '\u{202f}']);
    let leads = groups
        .next()
        .is_some_and(|first| digits(first) && first.len() <= 3);
    let grouped = leads && whole.len() > 3 && groups.all(|group| digits(group) && group.len() == 3);
    grouped || whole.is_empty() && !text.is_empty() || cell::from_decimal_comma(cell).is_some()
}

/// What a spreadsheet's currency format exports.
fn is_money(cell: &[u8]) -> bool {
    const SIGNS: [&str; 6] = ["$", "€", "£", "¥", "￥", "元"];
    let cell = cell.strip_prefix(b"-").unwrap_or(cell);
    // Most text is told apart by its two ends alone.
    let (Some(first), Some(last)) = (cell.first(), cell.last()) else {
        return false;
    };
    let prefixed = matches!(first, b'$' | 0xc2 | 0xe2 | 0xef) && last.is_ascii_digit();
    let suffixed = first.is_ascii_digit() && (*last == b'$' || !last.is_ascii());
    let amount = |sign: &str| {
        cell.strip_prefix(sign.as_bytes())
            .or(cell.strip_suffix(sign.as_bytes()))
    };
    (prefixed || suffixed)
        && SIGNS
            .into_iter()
            .filter_map(amount)
            .map(<[u8]>::trim_ascii)
            .any(|amount| json::is_number(amount) || is_formatted(amount))
}

fn classify(cell: &[u8], decimal_commas: bool, may_be_json: bool) -> Class {
    let is = |word: &str| cell.eq_ignore_ascii_case(word.as_bytes());
    if matches!(cell[0], b'0'..=b'9' | b'-' | b'+' | b'.') {
        if json::is_number(cell) {
            return match cell {
                [.., b'E', b'+', b'1'..=b'9', _] => Class::Rounded,
                _ if decimal_commas && one_group(cell, b'.') => Class::MaybeDotThousands,
                _ if cell.contains(&b'.') => Class::Fraction,
                _ => Class::Integer,
            };
        } else if cell.len() > 1 && cell[0] != b'.' && cell[1..].iter().all(u8::is_ascii_digit) {
            return Class::Code;
        } else if decimal_commas && cell::from_decimal_comma(cell).is_some() {
            return if one_group(cell, b',') {
                Class::MaybeCommaThousands
            } else {
                Class::DecimalComma
            };
        } else if cell.last().is_some_and(u8::is_ascii_digit) && is_formatted(cell) {
            return Class::Formatted;
        }
    }
    match cell {
        [b'{' | b'[', ..] if may_be_json && cell::is_json(cell) => Class::Json,
        [b'#', .., b'!' | b'?'] | b"#N/A" => Class::Gap,
        _ if is_money(cell) => Class::Formatted,
        _ if cell.len() > 6 => Class::Text,
        b"t" => Class::LetterT,
        b"f" => Class::LetterF,
        _ if is("true") || is("false") => Class::Bool,
        _ if is("null") => Class::NullWord,
        _ if GAPS.into_iter().any(is) => Class::Gap,
        _ => Class::Text,
    }
}

/// What a column has held so far.
#[derive(Clone, Default)]
pub struct Tally {
    counts: [u64; CLASSES],
    /// The line and text of the first cell of each class.
    first: [Option<(u64, String)>; CLASSES],
}

/// A column's type, or the line that stands in the way of one.
pub type Verdict = Result<Type, (u64, Failure)>;

impl Tally {
    pub fn see(&mut self, cell: &[u8], line: u64, decimal_commas: bool, may_be_json: bool) {
        if cell.is_empty() || cell == cell::NULL_MARK {
            return;
        }
        let class = classify(cell, decimal_commas, may_be_json) as usize;
        self.counts[class] += 1;
        if self.counts[class] == 1 {
            self.first[class] = Some((line, excerpt(cell, 40)));
        }
    }

    pub fn merge(&mut self, later: Tally) {
        for (class, first) in later.first.into_iter().enumerate() {
            self.counts[class] += later.counts[class];
            self.first[class] = self.first[class].take().or(first);
        }
    }

    fn count(&self, classes: &[Class]) -> u64 {
        classes
            .iter()
            .map(|class| self.counts[*class as usize])
            .sum()
    }

    /// The earliest cell of any class that is `wanted`.
    fn earliest(&self, wanted: impl Fn(usize) -> bool) -> (u64, String) {
        let firsts = (0..CLASSES)
            .filter(|class| wanted(*class))
            .filter_map(|class| self.first[class].clone());
        firsts.min().unwrap_or_default()
    }

    fn first_of(&self, class: Class) -> Option<&(u64, String)> {
        self.first[class as usize].as_ref()
    }

    pub fn has_decimal_commas(&self) -> bool {
        self.count(&[Class::DecimalComma]) > 0
    }

    /// `commas_elsewhere`: some column of the file surely has decimal commas.
    pub fn decide(&self, name: &str, commas_elsewhere: bool) -> Verdict {
        let flag = |kind: &str| format!("--type {}", shell_word(&format!("{name}={kind}")));
        let total = self.counts.iter().sum::<u64>() - self.count(&[Class::NullWord]);
        let (numbers, bools) = (self.count(&NUMBERS), self.count(&[Class::Bool]));
        if numbers == total {
            let (commas, dots) = (
                self.count(&[Class::DecimalComma]),
                self.count(&[Class::MaybeDotThousands]),
            );
            let unclear = match self.first_of(Class::MaybeCommaThousands) {
                Some(cell) if commas == 0 => Some(cell),
                _ => self
                    .first_of(Class::MaybeDotThousands)
                    .filter(|_| dots > 0 && commas_elsewhere),
            };
            return unclear.map_or(Ok(Type::Number), |(line, cell)| {
                let message = format!("in column {name}, {cell} could have decimals or thousands");
                let fix = format!(
                    "pass {} to read it as decimals, or export without thousands separators",
                    flag("number")
                );
                Err((*line, Failure::usage(message).fix(fix)))
            });
        }
        if bools == total || self.count(&[Class::LetterT, Class::LetterF]) == total {
            return Ok(Type::Bool);
        }
        if self.count(&[Class::Json]) == total {
            return Ok(Type::Json);
        }

        let codes = self.count(&[Class::Code]);
        let words = self.count(&[Class::Text, Class::LetterT, Class::LetterF, Class::Json]);
        let numeric = numbers + self.count(&[Class::Formatted]);
        let (kind, noun, fitting, usual): (_, _, u64, &[Class]) = match () {
            () if codes > self.count(&[Class::Fraction, Class::DecimalComma]) => {
                return Ok(Type::String);
            }
            () if numeric > 0 && numeric >= words + bools => {
                ("number", "number", numbers, &NUMBERS)
            }
            () if bools > 0 && bools >= words + numeric => {
                ("bool", "boolean", bools, &[Class::Bool])
            }
            () => return Ok(Type::String),
        };
        let odd = |class| {
            class != Class::NullWord as usize && usual.iter().all(|usual| *usual as usize != class)
        };
        let (line, cell) = self.earliest(odd);
        let among = if fitting > 0 {
            format!(", among {}", count(fitting, noun))
        } else {
            String::new()
        };
        let message = format!("column {name} holds {cell}, which is not a plain {noun}{among}");
        let fix = format!(
            "mend the cell or remove a totals or units row; or pass {} to store the column as text, \
             or {} --skip-bad to leave such rows out",
            flag("string"),
            flag(kind)
        );
        Err((line, Failure::usage(message).fix(fix)))
    }

    /// Something that the user may not expect of a column of that type.
    pub fn doubt(&self, name: &str, kind: Type) -> Option<String> {
        match (
            kind,
            self.first_of(Class::NullWord),
            self.first_of(Class::Rounded),
        ) {
            (Type::String, Some((line, cell)), _) => Some(format!(
                "line {line}: {cell} in the text column {name} is stored as text; pass --null-text {cell} if it means null"
            )),
            (Type::Number, _, Some((line, cell))) => Some(format!(
                "line {line}: {cell} in column {name} looks like a long number that a spreadsheet has rounded"
            )),
            (Type::Bool, ..) if self.count(&[Class::LetterT]) == 0 => {
                let (line, _) = self.first_of(Class::LetterF)?;
                Some(format!(
                    "line {line}: column {name} holds only f, which is read as false; see --type"
                ))
            }
            (Type::String, ..)
                if self.count(&NUMBERS) > self.count(&[Class::Code, Class::Text]) =>
            {
                let (line, cell) = self.first_of(Class::Code)?;
                Some(format!(
                    "line {line}: {cell} makes column {name} text; pass --type {name}=string if that is meant"
                ))
            }
            _ => None,
        }
    }
}
