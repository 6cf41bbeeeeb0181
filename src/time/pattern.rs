//! Date patterns in Java's letters, as `@JsonFormat` takes them, and finding those that fit a text.
//!
//! Three additions: a bare `T` is itself, `[.SSS]` is a fraction that is written only when it is
//! not zero, in groups of that many digits, and `[:ss]` is the same for seconds.

use super::moment::DateReader;
use super::{DAY, Moment, Parts, Zone, parse_offset};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// From 1970-01-01 on.
const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];

/// The choices for each part of a date in turn, the likelier first.
const USUAL_PARTS: [&[&str]; 7] = [
    &["", "EEE, "],
    &[
        "yyyy-MM-dd",
        "yyyy/MM/dd",
        "yyyy/M/d",
        "yyyy.MM.dd",
        "yyyy-M-d",
        "yyyyMMdd",
        "yyyy年MM月dd日",
        "yyyy年M月d日",
        "dd/MM/yyyy",
        "MM/dd/yyyy",
        "d/M/yyyy",
        "M/d/yyyy",
        "dd.MM.yyyy",
        "d.M.yyyy",
        "dd-MM-yyyy",
        "MM-dd-yyyy",
        "MMM d, yyyy",
        "MMM dd, yyyy",
        "MMMM d, yyyy",
        "dd MMM yyyy",
        "d MMM yyyy",
        "dd-MMM-yyyy",
        "yyyy-MM",
        "",
    ],
    &["T", " ", ", ", ""],
    &[
        "HH:mm:ss",
        "HH:mm",
        "HH:mm[:ss]",
        "H:mm:ss",
        "H:mm",
        "h:mm:ss a",
        "h:mm:ss\u{202f}a",
        "hh:mm:ss a",
        "h:mm a",
        "hh:mm a",
        "hh:mm:ss",
        "HHmmss",
        "HH时mm分ss秒",
        "",
    ],
    &[
        "",
        ".SSS",
        "[.SSSSSS]",
        "[.S]",
        "[.SSS]",
        ".SSSSSS",
        ".S",
        ".SS",
        ".SSSSSSS",
        ".SSSSSSSSS",
    ],
    &["", "XXX", "xxx", "Z", "X", " Z", " xxx", " 'GMT'"],
    &["", "'['VV']'"],
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pattern {
    text: String,
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Literal(String),
    /// One of a moment's fields, padded with zeros.
    Field {
        index: usize,
        width: usize,
    },
    ShortYear,
    ShortMonth,
    LongMonth,
    Weekday,
    Hour12 {
        width: usize,
    },
    AmPm,
    Fraction {
        digits: usize,
    },
    OptionalFraction {
        group: usize,
    },
    OptionalSeconds,
    /// `+08`, `+0800` or `+08:00` for one, two or three letters.
    Offset {
        letters: usize,
        z_for_zero: bool,
    },
    ZoneName,
}

impl Piece {
    fn of(letter: char, width: usize) -> Option<Piece> {
        let field = |index| Piece::Field { index, width };
        Some(match (letter, width) {
            ('y' | 'u', 2) => Piece::ShortYear,
            ('y' | 'u', 1..=4) => field(0),
            ('M', 1..=2) => field(1),
            ('M', 3) => Piece::ShortMonth,
            ('M', 4) => Piece::LongMonth,
            ('d', 1..=2) => field(2),
            ('H', 1..=2) => field(3),
            ('m', 1..=2) => field(4),
            ('s', 1..=2) => field(5),
            ('h', 1..=2) => Piece::Hour12 { width },
            ('a', 1) => Piece::AmPm,
            ('E', 1..=3) => Piece::Weekday,
            ('S', 1..=9) => Piece::Fraction { digits: width },
            ('X' | 'x', 1..=3) => Piece::Offset {
                letters: width,
                z_for_zero: letter == 'X',
            },
            ('Z', 1..=3) => Piece::Offset {
                letters: 2,
                z_for_zero: false,
            },
            ('V', 2) => Piece::ZoneName,
            ('T', 1) => Piece::Literal("T".to_owned()),
            _ => return None,
        })
    }

    /// The piece that `text` starts with, and its length.
    fn first(text: &str) -> Option<(Piece, usize)> {
        if text.starts_with("[:ss]") {
            return Some((Piece::OptionalSeconds, "[:ss]".len()));
        }
        if let Some(rest) = text.strip_prefix("[.") {
            let (letters, _) = rest.split_once(']')?;
            let group = letters.len();
            let valid = (1..=9).contains(&group) && letters.bytes().all(|byte| byte == b'S');
            return valid.then_some((Piece::OptionalFraction { group }, group + 3));
        }
        if let Some(rest) = text.strip_prefix('\'') {
            let (quoted, _) = rest.split_once('\'')?;
            return Some((Piece::Literal(quoted.to_owned()), quoted.len() + 2));
        }
        let letter = text.chars().next()?;
        if letter.is_ascii_alphabetic() {
            let width = text.len() - text.trim_start_matches(letter).len();
            return Some((Piece::of(letter, width)?, width));
        }
        Some((Piece::Literal(letter.to_string()), letter.len_utf8()))
    }
}

impl Pattern {
    /// Fails with the offset of what it cannot read.
    pub fn parse(text: &str) -> Result<Pattern, usize> {
        // What a pattern writes goes into a JSON string as it is.
        if let Some(at) = text.find(|c: char| c == '"' || c == '\\' || c.is_control()) {
            return Err(at);
        }
        let mut pieces = Vec::new();
        let mut at = 0;
        while at < text.len() {
            let (piece, length) = Piece::first(&text[at..]).ok_or(at)?;
            pieces.push(piece);
            at += length;
        }
        Ok(Pattern {
            text: text.to_owned(),
            pieces,
        })
    }

    /// The usual patterns that could have written `text`, the likelier first.
    pub fn fitting(text: &[u8]) -> Vec<Pattern> {
        let digits = text.iter().filter(|byte| byte.is_ascii_digit()).count();
        if digits < 3 || text.len() > 80 {
            return Vec::new();
        }
        let mut found: Vec<Pattern> = Pattern::parse("").into_iter().collect();
        for choices in USUAL_PARTS {
            let mut longer = Vec::new();
            for start in &found {
                let patterns = choices
                    .iter()
                    .filter_map(|choice| start.followed_by(choice));
                longer.extend(patterns.filter(|pattern| pattern.read_start(text).is_some()));
            }
            found = longer;
        }
        found.retain(|pattern| pattern.read(text).is_some());
        found
    }

    fn followed_by(&self, more: &str) -> Option<Pattern> {
        if more.contains(".S") && !self.text.trim_end_matches(']').ends_with("ss") {
            return None;
        }
        Pattern::parse(&format!("{}{more}", self.text)).ok()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn shows_offset(&self) -> bool {
        let is_offset = |piece: &Piece| matches!(piece, Piece::Offset { .. });
        self.pieces.iter().any(is_offset)
    }

    pub fn parts(&self) -> Parts {
        let is_date =
            |piece: &Piece| matches!(piece, Piece::Field { index: ..=2, .. } | Piece::ShortYear);
        let is_time = |piece: &Piece| {
            matches!(
                piece,
                Piece::Field { index: 3.., .. } | Piece::Hour12 { .. }
            )
        };
        if !self.pieces.iter().any(is_time) {
            Parts::Date
        } else if self.pieces.iter().any(is_date) {
            Parts::DateAndTime
        } else {
            Parts::Time
        }
    }

    pub fn write(&self, moment: &Moment, zone: &Zone, out: &mut Vec<u8>) {
        let [year, month, _, hour, _, second, nanos] = moment.fields;
        let month_name = MONTHS[month as usize - 1].as_bytes();
        for piece in &self.pieces {
            match *piece {
                Piece::Literal(ref text) => out.extend_from_slice(text.as_bytes()),
                Piece::Field { index, width } => padded(moment.fields[index], width, out),
                Piece::ShortYear => padded(year % 100, 2, out),
                Piece::ShortMonth => out.extend_from_slice(&month_name[..3]),
                Piece::LongMonth => out.extend_from_slice(month_name),
                Piece::Weekday => {
                    let weekday = moment.wall().div_euclid(DAY).rem_euclid(7);
                    out.extend_from_slice(WEEKDAYS[weekday as usize].as_bytes());
                }
                Piece::Hour12 { width } => padded((hour + 11) % 12 + 1, width, out),
                Piece::AmPm => out.extend_from_slice(if hour < 12 { b"AM" } else { b"PM" }),
                Piece::Fraction { digits } => fraction(nanos, digits, out),
                Piece::OptionalFraction { group } => optional_fraction(nanos, group, out),
                Piece::OptionalSeconds if second == 0 && nanos == 0 => {}
                Piece::OptionalSeconds => {
                    out.push(b':');
                    padded(second, 2, out);
                }
                Piece::Offset { z_for_zero, .. } if z_for_zero && moment.offset == Some(0) => {
                    out.push(b'Z');
                }
                Piece::Offset { letters, .. } => offset(moment.offset.unwrap_or(0), letters, out),
                Piece::ZoneName => out.extend(zone.java_id(moment.offset.unwrap_or(0)).bytes()),
            }
        }
    }

    pub fn read(&self, text: &[u8]) -> Option<Moment> {
        let (moment, length) = self.read_start(text)?;
        (length == text.len()).then_some(moment)
    }

    /// The moment that `text` starts with, and its length.
    fn read_start(&self, text: &[u8]) -> Option<(Moment, usize)> {
        let mut reader = DateReader { rest: text };
        let mut fields = [1970, 1, 1, 0, 0, 0, 0];
        let mut offset = None;
        for piece in &self.pieces {
            match *piece {
                Piece::Literal(ref text) => _ = one_of(&mut reader, [text.as_str()])?,
                Piece::Field { index, width } => {
                    let most = if index == 0 { 4 } else { 2 };
                    fields[index] = read_number(&mut reader, width, most)?;
                }
                Piece::ShortYear => fields[0] = 2000 + read_number(&mut reader, 2, 2)?,
                Piece::ShortMonth => {
                    fields[1] = 1 + one_of(&mut reader, MONTHS.map(|name| &name[..3]))?;
                }
                Piece::LongMonth => fields[1] = 1 + one_of(&mut reader, MONTHS)?,
                Piece::Weekday => _ = one_of(&mut reader, WEEKDAYS)?,
                Piece::Hour12 { width } => fields[3] = read_number(&mut reader, width, 2)?,
                Piece::AmPm => fields[3] = fields[3] % 12 + 12 * one_of(&mut reader, ["AM", "PM"])?,
                Piece::Fraction { digits } => {
                    let value = read_number(&mut reader, digits, digits)?;
                    fields[6] = value * 10_i64.pow(9 - digits as u32);
                }
                Piece::OptionalFraction { .. } => fields[6] = reader.fraction(),
                Piece::OptionalSeconds if !reader.take(":") => {}
                Piece::OptionalSeconds => fields[5] = read_number(&mut reader, 2, 2)?,
                Piece::Offset { .. } => offset = Some(read_offset(&mut reader)?),
                Piece::ZoneName => {
                    let length = memchr::memchr(b']', reader.rest).unwrap_or(reader.rest.len());
                    reader.rest = &reader.rest[length..];
                }
            }
        }
        let moment = Moment::new(fields, offset, self.parts())?;
        Some((moment, text.len() - reader.rest.len()))
    }
}

fn padded(value: i64, width: usize, out: &mut Vec<u8>) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value).as_bytes();
    for _ in digits.len()..width {
        out.push(b'0');
    }
    out.extend_from_slice(digits);
}

fn fraction(nanos: i64, digits: usize, out: &mut Vec<u8>) {
    padded(nanos / 10_i64.pow(9 - digits as u32), digits, out);
}

fn optional_fraction(nanos: i64, group: usize, out: &mut Vec<u8>) {
    if nanos == 0 {
        return;
    }
    let mut digits = group;
    while digits < 9 && nanos % 10_i64.pow(9 - digits as u32) != 0 {
        digits += group;
    }
    out.push(b'.');
    fraction(nanos, digits.min(9), out);
}

fn offset(seconds: i32, letters: usize, out: &mut Vec<u8>) {
    let minutes = i64::from(seconds.abs() / 60);
    out.push(if seconds < 0 { b'-' } else { b'+' });
    padded(minutes / 60, 2, out);
    if letters == 3 {
        out.push(b':');
    }
    if letters > 1 || minutes % 60 != 0 {
        padded(minutes % 60, 2, out);
    }
}

/// Takes one of `words`, and says which.
fn one_of<const N: usize>(reader: &mut DateReader, words: [&str; N]) -> Option<i64> {
    let index = words.iter().position(|word| reader.take(word))?;
    Some(index as i64)
}

fn read_number(reader: &mut DateReader, least: usize, most: usize) -> Option<i64> {
    let (value, digits) = reader.number(most)?;
    (digits >= least).then_some(value)
}

fn read_offset(reader: &mut DateReader) -> Option<i32> {
    if reader.take("Z") {
        return Some(0);
    }
    let in_offset = |byte: &&u8| byte.is_ascii_digit() || b"+-:".contains(byte);
    let length = reader.rest.iter().take_while(in_offset).count();
    let (text, rest) = reader.rest.split_at(length);
    reader.rest = rest;
    parse_offset(str::from_utf8(text).ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_write_as_java_does_and_are_found_again() {
        let fields = [2023, 8, 7, 21, 7, 35, 500_000_000];
        let moment = Moment::new(fields, Some(0), Parts::DateAndTime).unwrap();
        for (pattern, expected) in [
            ("yyyy-MM-ddTHH:mm:ss[.S]", "2023-08-07T21:07:35.5"),
            ("yyyy-MM-ddTHH:mm:ss[.SSS]XXX", "2023-08-07T21:07:35.500Z"),
            (
                "yyyy-MM-ddTHH:mm:ss.SSSxxx",
                "2023-08-07T21:07:35.500+00:00",
            ),
            ("yyyy-MM-ddTHH:mm:ss.SSSZ", "2023-08-07T21:07:35.500+0000"),
            ("MMM d, yyyy, h:mm:ss a", "Aug 7, 2023, 9:07:35 PM"),
            (
                "EEE, dd MMM yyyy HH:mm:ss 'GMT'",
                "Mon, 07 Aug 2023 21:07:35 GMT",
            ),
            ("yyyy年MM月dd日", "2023年08月07日"),
            ("yyyyMMddHHmmss", "20230807210735"),
            ("HH:mm", "21:07"),
        ] {
            let pattern = Pattern::parse(pattern).unwrap();
            let mut out = Vec::new();
            pattern.write(&moment, &Zone::utc(), &mut out);
            assert_eq!(out, expected.as_bytes());
            assert!(Pattern::fitting(&out).contains(&pattern), "{expected}");
        }
    }

    #[test]
    fn what_is_no_pattern_is_placed() {
        assert_eq!(Pattern::parse("yyyy-MM-DD"), Err(8));
        assert_eq!(Pattern::parse("yyyy 'at"), Err(5));
        assert_eq!(Pattern::parse("yyyy\""), Err(4));
    }
}
