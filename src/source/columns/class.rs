//! What one CSV cell looks like. This runs for every cell of a file, so the usual cases come first.

use crate::json;
use crate::source::cell::{self, is_digits};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Integer,
    Fraction,
    /// `1e5`, which is how some programs print a number, and may be a code.
    BareExponent,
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
    /// `9535e6` or `1e2641`: a number by JSON's grammar, but not as any program prints one.
    HexCode,
    /// `1,234.5` or `$5`: a number as a person reads it.
    Formatted,
    /// `n/a` or `#REF!`: where a number should have been.
    Gap,
    Date,
    Text,
    /// `""`.
    EmptyText,
    NullWord,
}

pub const CLASSES: usize = Class::NullWord as usize + 1;
const GAPS: [&str; 18] = [
    "n/a", "na", "n.a.", "<na>", "nan", "none", "nil", "-", "--", "–", "—", ".", "?", "inf",
    "-inf", "(null)", "tbd", "暂无",
];

/// Where a cell stands, which decides what it can be.
#[derive(Clone, Copy)]
pub struct Setting {
    /// `19,90` can be a number.
    pub decimal_commas: bool,
    /// The cell is the whole payload, and so can be JSON.
    pub is_payload: bool,
}

/// `cell` is not empty.
#[inline]
pub fn classify(cell: &[u8], setting: Setting) -> Class {
    usual_class(cell, setting).unwrap_or_else(|| any_class(cell, setting))
}

/// A short cut to what [`any_class`] says of plain numbers, SQL's dates, and words.
#[inline]
fn usual_class(cell: &[u8], setting: Setting) -> Option<Class> {
    match cell {
        [b'1'..=b'9', ..] => {}
        b"true" | b"false" => return Some(Class::Bool),
        // A letter, or the start of a Chinese character, which is never before an amount.
        [b'A'..=b'Z' | b'a'..=b'z' | 0xe3..=0xee, ..] if cell.len() > 6 => {
            return Some(Class::Text);
        }
        _ => return None,
    }
    let Some(digits) = cell.iter().position(|byte| !byte.is_ascii_digit()) else {
        return Some(Class::Integer);
    };
    match cell[digits..] {
        [b'.', ref fraction @ ..] if !setting.decimal_commas && is_digits(fraction) => {
            Some(Class::Fraction)
        }
        [b'-', a, b, b'-', c, d] | [b'-', a, b, b'-', c, d, b' ' | b'T', ..]
            if digits == 4 && is_digits(&[a, b, c, d]) =>
        {
            Some(Class::Date)
        }
        [b' ', .., b'A'..=b'z'] if cell.len() > 6 => Some(Class::Text),
        _ => None,
    }
}

fn any_class(cell: &[u8], setting: Setting) -> Class {
    if matches!(cell[0], b'0'..=b'9' | b'-' | b'+' | b'.' | b',')
        && let Some(class) = numeric_class(cell, setting)
    {
        return class;
    }
    let is = |word: &str| cell.eq_ignore_ascii_case(word.as_bytes());
    match cell {
        [b'{' | b'[', ..] if setting.is_payload && cell::is_json(cell) => Class::Json,
        [b'#', .., b'!' | b'?'] | b"#N/A" => Class::Gap,
        _ if is_money(cell) => Class::Formatted,
        _ if cell.len() > 6 => Class::Text,
        b"t" => Class::LetterT,
        b"f" => Class::LetterF,
        cell::LITERAL_EMPTY => Class::EmptyText,
        _ if is("true") || is("false") => Class::Bool,
        _ if is("null") => Class::NullWord,
        _ if GAPS.into_iter().any(is) => Class::Gap,
        _ => Class::Text,
    }
}

/// The class of a cell that starts like a number, unless it is other text.
fn numeric_class(cell: &[u8], setting: Setting) -> Option<Class> {
    let unsigned = cell.strip_prefix(b"-").unwrap_or(cell);
    let digits = unsigned
        .iter()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let (whole, rest) = unsigned.split_at(digits);
    match rest {
        [] if matches!(whole, [b'0', _, ..]) => return Some(Class::Code),
        [] if digits > 0 => return Some(Class::Integer),
        [b'+', number @ ..] if digits == 0 && is_digits(number) => return Some(Class::Code),
        [b'e' | b'E', power @ ..] if is_digits(power) && json::is_number(cell) => {
            let is_printed_float = digits == 1 && whole != b"0" && power.len() <= 2;
            return Some(if is_printed_float {
                Class::BareExponent
            } else {
                Class::HexCode
            });
        }
        [b'.' | b'e' | b'E', ..] if json::is_number(cell) => {
            return Some(match cell {
                [.., b'E', b'+', b'1'..=b'9', _] => Class::Rounded,
                _ if setting.decimal_commas && cell::is_grouped(cell, b'.') => {
                    Class::MaybeDotThousands
                }
                _ => Class::Fraction,
            });
        }
        // Oracle and SQL Server leave out the zero before the point.
        [b'.', fraction @ ..] if digits == 0 && is_digits(fraction) => {
            return Some(Class::Fraction);
        }
        [b'-' | b'/' | b'.', ..] if is_date(cell) => return Some(Class::Date),
        [b' ' | b':' | b'/' | b'A'..=b'z', ..] => return None,
        _ => {}
    }
    if setting.decimal_commas && json::from_decimal_comma(cell).is_some() {
        let is_unclear = cell::is_grouped(cell, b',');
        return Some(if is_unclear {
            Class::MaybeCommaThousands
        } else {
            Class::DecimalComma
        });
    }
    let is_formatted = cell.last().is_some_and(u8::is_ascii_digit) && is_formatted(cell);
    is_formatted.then_some(Class::Formatted)
}

/// `2024-03-05`, `2024/3/5` or `5.3.2024`, with or without a time after it.
fn is_date(cell: &[u8]) -> bool {
    let mut lengths = [0; 3];
    let mut part = 0;
    let mut mark = None;
    for byte in cell {
        match byte {
            b'0'..=b'9' => lengths[part] += 1,
            b'-' | b'/' | b'.' if part < 2 && *mark.get_or_insert(byte) == byte => part += 1,
            b' ' | b'T' => break,
            _ => return false,
        }
    }
    matches!(lengths, [4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 4])
}

fn is_formatted(cell: &[u8]) -> bool {
    if cell
        .iter()
        .any(|byte| matches!(byte, b' ' | b':' | b'/' | b'A'..=b'z'))
    {
        return false;
    }
    let Ok(text) = str::from_utf8(cell) else {
        return false;
    };
    let text = text.trim_start_matches('-');
    let whole = match text.rsplit_once('.') {
        Some((whole, fraction)) if is_digits(fraction.as_bytes()) => whole,
        _ => text,
    };
    let mut groups = whole
        .split([',', '\'', '\u{a0}', '\u{202f}'])
        .map(str::as_bytes);
    let leads = groups
        .next()
        .is_some_and(|first| is_digits(first) && first.len() <= 3);
    let grouped =
        leads && whole.len() > 3 && groups.all(|group| is_digits(group) && group.len() == 3);
    grouped || whole.is_empty() && !text.is_empty() || json::from_decimal_comma(cell).is_some()
}

/// What a spreadsheet's currency format exports.
fn is_money(cell: &[u8]) -> bool {
    const SIGNS: [&str; 6] = ["$", "€", "£", "¥", "￥", "元"];
    let cell = cell.strip_prefix(b"-").unwrap_or(cell);
    // Most text is told apart by its two ends alone.
    let [first, .., last] = cell else {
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

/// Whether text that stands among numbers is one of them in some dress: `12%`, `(5.00)`, `5-`,
/// `−5`, `１９`, `1 234,5` or `1.234.567`. In a column of their own, such cells are just text.
pub fn is_dressed_number(text: &str) -> bool {
    let bare = text
        .trim_matches(['%', '(', ')', '-', '−', '+', ' ', '\u{a0}'])
        .as_bytes();
    let whole = bare
        .split(|byte| b".,".contains(byte))
        .next()
        .unwrap_or_default();
    let is_full_width = text.chars().all(|c| matches!(c, '０'..='９' | '．' | '－'));
    is_full_width
        || json::is_number(bare)
        || json::from_loose_number(bare).is_some()
        || json::from_decimal_comma(bare).is_some()
        || cell::is_grouped(bare, b'.')
        || cell::is_grouped(whole, b' ')
        || is_formatted(bare)
        || is_money(bare)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_cut_agrees_with_the_full_rules() {
        let pieces = [
            "1", "0", "25", "2024", "-03", "-", ".", ",", " ", "T", "e", "true", "Road", "$", "元",
            "茶", "€", "n/a",
        ];
        let mut rng = fastrand::Rng::with_seed(4);
        let mut met = [false; CLASSES];
        for _ in 0..300_000 {
            let cell: String = (0..rng.u8(1..6))
                .map(|_| rng.choice(pieces).unwrap())
                .collect();
            let setting = Setting {
                decimal_commas: rng.bool(),
                is_payload: rng.bool(),
            };
            if let Some(class) = usual_class(cell.as_bytes(), setting) {
                assert!(class == any_class(cell.as_bytes(), setting), "{cell}");
                met[class as usize] = true;
            }
        }
        assert_eq!(met.iter().filter(|met| **met).count(), 5);
    }
}
