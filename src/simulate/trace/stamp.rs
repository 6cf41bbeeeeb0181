//! The spellings of time in a trace. Only differences matter, so a time with no zone counts as UTC.

use crate::time;

pub const MICROS_A_SECOND: i64 = 1_000_000;
const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub micros: i64,
    /// It was written to the second, so the request came at some time within that second.
    pub whole_second: bool,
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
pub fn number(text: &[u8], unit: Unit) -> Option<Stamp> {
    let mut parts = text.splitn(2, is_decimal_mark);
    let whole = digits(parts.next()?)?;
    let fraction = parts.next();
    let millionths = fraction.map_or(Some(0), millionths)?;
    let micros_each = match (whole, unit) {
        (100_000_000_000_000_000.., _) => {
            return Some(Stamp {
                micros: whole / 1000,
                whole_second: false,
            });
        }
        (100_000_000_000_000.., _) => 1,
        (100_000_000_000.., _) | (_, Unit::Millis) => 1000,
        (_, Unit::Seconds) => MICROS_A_SECOND,
    };
    Some(Stamp {
        micros: whole * micros_each + millionths * micros_each / MICROS_A_SECOND,
        whole_second: micros_each == MICROS_A_SECOND && fraction.is_none(),
    })
}

/// `10/Oct/2030:13:55:36 +0800`, in milliseconds.
fn common_log_time(text: &str) -> Option<i64> {
    let (wall, offset) = text.split_once(' ').unwrap_or((text, "+0"));
    let parts: Vec<&str> = wall.split(['/', ':']).collect();
    let [day, month, year, hour, minute, second] = parts[..] else {
        return None;
    };
    let month = MONTHS
        .iter()
        .position(|name| name.eq_ignore_ascii_case(month))?;
    let field = |text: &str| digits(text.as_bytes());
    let wall = time::wall_from_fields([
        field(year)?,
        month as i64 + 1,
        field(day)?,
        field(hour)?,
        field(minute)?,
        field(second)?,
        0,
    ])?;
    Some(wall - i64::from(time::parse_offset(offset)?) * time::SECOND)
}

/// `2030-10-10T13:55:36+08:00` or `2030/10/10 13:55:36`, in milliseconds.
fn iso_time(text: &str) -> Option<i64> {
    let text = text.trim_end_matches(" UTC").replacen('/', "-", 2);
    let (time::Stamp::Instant(ms) | time::Stamp::Wall(ms)) =
        time::Moment::parse(text.as_bytes(), time::DayOrder::Unknown)
            .ok()?
            .stamp();
    Some(ms)
}

/// Reads dates. Lines come many to a second, so it remembers the last second that it worked out.
#[derive(Default)]
pub struct Calendar {
    second: Vec<u8>,
    last_second: Vec<u8>,
    last_ms: Option<i64>,
}

impl Calendar {
    pub fn read(&mut self, text: &[u8]) -> Option<Stamp> {
        let mark = text.iter().position(is_decimal_mark);
        let (before, after) = match mark {
            Some(mark) => (&text[..mark], &text[mark + 1..]),
            None => (text, &[][..]),
        };
        let length = after
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let (fraction, zone) = after.split_at(length);

        self.second.clear();
        self.second.extend_from_slice(before);
        self.second.extend_from_slice(zone);
        if self.second != self.last_second {
            let text = str::from_utf8(&self.second).ok()?;
            self.last_ms = common_log_time(text).or_else(|| iso_time(text));
            self.last_second.clone_from(&self.second);
        }
        Some(Stamp {
            micros: self.last_ms? * 1000 + millionths(fraction).unwrap_or(0),
            whole_second: mark.is_none(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_moment() {
        let expected = Some(Stamp {
            micros: 1_893_524_645_678_000,
            whole_second: false,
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
