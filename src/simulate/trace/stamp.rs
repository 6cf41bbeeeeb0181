//! When a logged request came: a number, or a date and a time of day as [`crate::time`] reads them.
//! Only differences matter, so a time with no zone counts as UTC.

use std::sync::LazyLock;

use crate::error::Failure;
use crate::text::excerpt;
use crate::time::{BadDate, DayOrder, Moment, Parts, Pattern};

pub const MICROS_A_SECOND: i64 = 1_000_000;
/// From here on a number is a time since the epoch, and not since some start.
pub const YEAR_2001: i64 = 1_000_000_000 * MICROS_A_SECOND;

/// Dates that name their month. The first is that of nginx and Apache.
static NAMED_MONTHS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let patterns = [
        "d/MMM/yyyy",
        "d-MMM-yyyy",
        "d MMM yyyy",
        "d MMMM yyyy",
        "MMM d, yyyy",
        "MMMM d, yyyy",
        "MMM d yyyy",
        "EEE, d MMM yyyy",
    ];
    patterns.into_iter().flat_map(Pattern::parse).collect()
});

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LogTime {
    pub micros: i64,
    /// If it was written only to the second or the minute, that many microseconds: the request came
    /// at some time within them. Otherwise 0.
    pub within: i64,
}

/// What a small number counts. A large one is a time since the epoch, whose size gives its unit.
#[derive(Clone, Copy)]
pub enum Unit {
    Seconds,
    Millis,
}

fn digits(text: &[u8]) -> Option<i64> {
    if text.is_empty() {
        return None;
    }
    text.iter().try_fold(0i64, |number, byte| {
        let digit = char::from(*byte).to_digit(10)?;
        number.checked_mul(10)?.checked_add(digit.into())
    })
}

/// The digits after a decimal point, in millionths.
fn millionths(fraction: &[u8]) -> Option<i64> {
    if !fraction.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let kept = &fraction[..fraction.len().min(6)];
    Some(digits(kept)? * 10i64.pow(6 - kept.len() as u32))
}

fn is_decimal_mark(byte: &u8) -> bool {
    matches!(byte, b'.' | b',')
}

/// `12.5`, `1700000000.123456`, or the same in milliseconds, microseconds or nanoseconds.
pub fn number(text: &[u8], unit: Unit) -> Option<LogTime> {
    let mut parts = text.splitn(2, is_decimal_mark);
    let whole = digits(parts.next()?)?;
    let fraction = parts.next();
    let millionths = fraction.map_or(Some(0), millionths)?;
    let micros_each = match (whole, unit) {
        (100_000_000_000_000_000.., _) => {
            return Some(LogTime {
                micros: whole / 1000,
                within: 0,
            });
        }
        (100_000_000_000_000.., _) => 1,
        (100_000_000_000.., _) | (_, Unit::Millis) => 1000,
        (_, Unit::Seconds) => MICROS_A_SECOND,
    };
    let is_whole_second = micros_each == MICROS_A_SECOND && fraction.is_none();
    Some(LogTime {
        micros: whole * micros_each + millionths * micros_each / MICROS_A_SECOND,
        within: if is_whole_second { MICROS_A_SECOND } else { 0 },
    })
}

/// Where the time of day begins: at the first number of one or two digits before a colon.
fn clock_start(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b':', text).find_map(|colon| {
        let before = text[..colon].iter().rev();
        let digits = before.take_while(|byte| byte.is_ascii_digit()).count();
        (1..=2).contains(&digits).then(|| colon - digits)
    })
}

/// `DEC` and `dec` as `Dec`.
fn capitalized(text: &[u8]) -> Vec<u8> {
    let mut result = text.to_ascii_lowercase();
    for word in result.split_mut(|byte| !byte.is_ascii_alphabetic()) {
        if let Some(first) = word.first_mut() {
            first.make_ascii_uppercase();
        }
    }
    result
}

fn date(text: &[u8], order: DayOrder) -> Result<Moment, BadDate> {
    match Moment::parse(text, order) {
        Ok(moment) if moment.parts == Parts::Date => Ok(moment),
        Err(BadDate::AmbiguousOrder) => Err(BadDate::AmbiguousOrder),
        _ => {
            let text = capitalized(text);
            let found = NAMED_MONTHS.iter().find_map(|pattern| pattern.read(&text));
            found.ok_or(BadDate::Unreadable)
        }
    }
}

/// Whether the text is a date with no time of day. A bare number is not taken for one.
pub fn is_date(text: &[u8]) -> bool {
    !text.iter().all(u8::is_ascii_digit)
        && date(text, DayOrder::DayFirst)
            .or(date(text, DayOrder::MonthFirst))
            .is_ok()
}

/// A time of day, from midnight in UTC.
pub fn time_of_day(text: &[u8]) -> Option<LogTime> {
    // Log4j and Python put a comma before the fraction.
    let with_point: Vec<u8>;
    let mut text = text;
    if text.contains(&b',') {
        with_point = text
            .iter()
            .map(|&byte| if byte == b',' { b'.' } else { byte })
            .collect();
        text = &with_point;
    }
    let moment = Moment::parse(text, DayOrder::Unknown).ok()?;
    if moment.parts != Parts::Time {
        return None;
    }
    let [.., hour, minute, second, nanos] = moment.fields;
    let seconds = (hour * 60 + minute) * 60 + second - i64::from(moment.offset.unwrap_or(0));
    let clock = text
        .iter()
        .take_while(|byte| byte.is_ascii_digit() || **byte == b':');
    let within = match clock.filter(|byte| **byte == b':').count() {
        _ if text.contains(&b'.') => 0,
        1 => 60 * MICROS_A_SECOND,
        _ => MICROS_A_SECOND,
    };
    Some(LogTime {
        micros: seconds * MICROS_A_SECOND + nanos / 1000,
        within,
    })
}

/// Reads the dates of one file. Lines come many to a day, so it remembers the last one.
#[derive(Default)]
pub struct Calendar {
    /// Learned from the first date that can be read only one way.
    order: DayOrder,
    last_date: Vec<u8>,
    last_midnight: Option<i64>,
    /// A date such as `03/04/2030`, met before the order was known, and read with the day first.
    guessed: Option<Vec<u8>>,
    first_midnight: Option<i64>,
    has_several_days: bool,
}

impl Calendar {
    pub fn read(&mut self, text: &[u8]) -> Option<LogTime> {
        let (mut date, clock) = text.split_at(clock_start(text)?);
        while let [rest @ .., b' ' | b',' | b':' | b'T' | b't'] = date {
            date = rest;
        }
        self.read_parts(date, clock)
    }

    pub fn read_parts(&mut self, date: &[u8], clock: &[u8]) -> Option<LogTime> {
        let mut time = time_of_day(clock)?;
        if date != self.last_date {
            self.last_midnight = self.midnight(date);
            date.clone_into(&mut self.last_date);
        }
        time.micros += self.last_midnight? * 1000;
        Some(time)
    }

    fn midnight(&mut self, text: &[u8]) -> Option<i64> {
        let moment = match date(text, self.order) {
            Err(BadDate::AmbiguousOrder) => {
                self.guessed.get_or_insert_with(|| text.to_vec());
                date(text, DayOrder::DayFirst).ok()?
            }
            found => found.ok()?,
        };
        match [DayOrder::DayFirst, DayOrder::MonthFirst].map(|order| date(text, order).is_ok()) {
            [true, false] => self.order = DayOrder::DayFirst,
            [false, true] => self.order = DayOrder::MonthFirst,
            _ => {}
        }
        let midnight = moment.wall();
        self.has_several_days |= *self.first_midnight.get_or_insert(midnight) != midnight;
        Some(midnight)
    }

    /// Within one day, the order of day and month changes nothing.
    pub fn objection(&self) -> Option<Failure> {
        let guessed = self.guessed.as_ref()?;
        if !self.has_several_days || self.order == DayOrder::DayFirst {
            return None;
        }
        let message = format!(
            "{} could have the day or the month first",
            excerpt(guessed, 40)
        );
        Some(Failure::usage(message).fix("write the dates as 2030-01-02 10:00:00"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_moment() {
        let expected = Some(LogTime {
            micros: 1_893_524_645_678_000,
            within: 0,
        });
        for text in [
            "1893524645.678",
            "1893524645,678",
            "1893524645678",
            "1893524645678000",
            "1893524645678000000",
        ] {
            assert_eq!(number(text.as_bytes(), Unit::Seconds), expected, "{text}");
        }
        let mut calendar = Calendar::default();
        for text in [
            "2030-01-01T19:04:05.678Z",
            "2030-01-01 19:04:05,678",
            "2030/01/01 19:04:05.678",
            "2030-01-02T03:04:05.678000+08:00",
            "02/Jan/2030:03:04:05.678 +0800",
            "2/JAN/2030:03:04:05.678 +0800",
            "Jan 1, 2030, 7:04:05.678 PM",
            "01.01.2030 19:04:05,678",
        ] {
            assert_eq!(calendar.read(text.as_bytes()), expected, "{text}");
        }
    }

    #[test]
    fn other_text_is_no_time() {
        for text in [
            "",
            ".",
            "-1",
            "1.2.3",
            "1e9",
            "99999999999999999999",
            "31/Feb/2030:00:00:00 +0000",
        ] {
            assert_eq!(number(text.as_bytes(), Unit::Seconds), None, "{text}");
            assert_eq!(Calendar::default().read(text.as_bytes()), None, "{text}");
        }
    }
}
