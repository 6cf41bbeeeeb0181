//! How an envelope spells a time. Every spelling of [`DateSpelling`] can be named in its template.
//! The usual ones are also recognised unasked, with habits that a template has no words for.

use super::Expiry;
use crate::json::{self, Span};
use crate::time::{self, DayOrder, Moment, Parts, Pattern, SECOND, Stamp, Zone};
use crate::value::date::{DateSpelling, RFC3339_UTC};

/// `fraction` records that the application writes one even when it is zero. A reader with a fixed
/// date pattern throws on a fraction that it does not expect, and on a missing one that it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Millis,
    Seconds,
    SecondsDecimal {
        digits: usize,
    },
    Rfc3339 {
        offset: Option<i32>,
        fraction: bool,
    },
    /// RFC 3339 that ends in `Z` whatever the zone is. Java 8 reads an `Instant` in no other way.
    Utc {
        fraction: bool,
    },
    Local {
        separator: char,
        fraction: bool,
    },
    /// Any other, which is written just as in a payload.
    Date(&'static DateSpelling),
}

impl Spelling {
    const USUAL: [Spelling; 7] = [
        Spelling::Millis,
        Spelling::Seconds,
        Spelling::SecondsDecimal { digits: 3 },
        Spelling::Rfc3339 {
            offset: None,
            fraction: false,
        },
        Spelling::Utc { fraction: false },
        Spelling::Local {
            separator: 'T',
            fraction: false,
        },
        Spelling::Local {
            separator: ' ',
            fraction: false,
        },
    ];

    pub fn name(self) -> String {
        let name = match self {
            Spelling::Millis => "millis",
            Spelling::Seconds => "seconds",
            Spelling::SecondsDecimal { .. } => "seconds-decimal",
            Spelling::Rfc3339 { .. } => "rfc3339",
            Spelling::Utc { .. } => RFC3339_UTC,
            Spelling::Local { separator: ' ', .. } => "local-space",
            Spelling::Local { .. } => "local",
            Spelling::Date(date) => return date.to_string(),
        };
        name.to_owned()
    }

    /// Whether one reader takes both.
    pub fn reads_like(self, other: Spelling) -> bool {
        let reader = |spelling: Spelling| match spelling.name().as_str() {
            RFC3339_UTC | "jackson-iso" => "rfc3339".to_owned(),
            name => name.to_owned(),
        };
        self == other || reader(self) == reader(other)
    }

    /// `None` also for a spelling that lacks the date or the time of day.
    pub fn named(name: &str) -> Option<Spelling> {
        if let Some(usual) = Spelling::USUAL
            .into_iter()
            .find(|usual| usual.name() == name)
        {
            return Some(usual);
        }
        let date = match name
            .strip_prefix("date(")
            .and_then(|rest| rest.strip_suffix(')'))
        {
            // A template is read once, and is needed until the program ends.
            Some(pattern) => Box::leak(Box::new(DateSpelling::Text(Pattern::parse(pattern).ok()?))),
            None => DateSpelling::named(name)?,
        };
        let afternoon = 60 * time::YEAR + 15 * time::HOUR;
        (as_read_back(date, afternoon) == Some(afternoon)).then_some(Spelling::Date(date))
    }

    pub fn needs_zone(self) -> bool {
        match self {
            Spelling::Date(date) => !date.is_instant(),
            other => matches!(other, Spelling::Local { .. }),
        }
    }

    pub fn is_string(self) -> bool {
        matches!(
            self,
            Spelling::Rfc3339 { .. }
                | Spelling::Utc { .. }
                | Spelling::Local { .. }
                | Spelling::Date(DateSpelling::Text(_))
        )
    }

    /// The moment that will be stored for `expiry`.
    pub fn settle(self, expiry: Expiry) -> i64 {
        let whole = match self {
            Spelling::Seconds => true,
            Spelling::Date(date) => return as_read_back(date, expiry.at).unwrap_or(expiry.at),
            Spelling::Rfc3339 { fraction, .. }
            | Spelling::Utc { fraction }
            | Spelling::Local { fraction, .. } => !fraction && !expiry.exact,
            _ => false,
        };
        if whole {
            expiry.at - expiry.at.rem_euclid(SECOND)
        } else {
            expiry.at
        }
    }

    /// Never writes more than milliseconds: Hutool misreads longer fractions by up to days.
    pub fn write(self, ms: i64, zone: &Zone, out: &mut Vec<u8>) {
        let seconds = ms.div_euclid(SECOND);
        let millis = ms.rem_euclid(SECOND);
        match self {
            Spelling::Millis => out.extend_from_slice(itoa::Buffer::new().format(ms).as_bytes()),
            Spelling::Seconds => out.extend(itoa::Buffer::new().format(seconds).bytes()),
            Spelling::SecondsDecimal { digits } => {
                let decimals = format!("{millis:03}");
                out.extend(format!("{seconds}.{decimals:0<digits$}").bytes());
            }
            Spelling::Rfc3339 { offset, fraction } => {
                let offset = offset.and_then(|offset| in_season(offset, ms, zone));
                let wall = ms + i64::from(offset.unwrap_or(0)) * SECOND;
                let clock = time::wall_text(wall, 'T', fraction || millis != 0);
                let offset = offset.map_or("Z".into(), time::offset_text);
                json::quote((clock + &offset).as_bytes(), out);
            }
            Spelling::Local {
                separator,
                fraction,
            } => {
                let clock = time::wall_text(zone.wall(ms), separator, fraction || millis != 0);
                json::quote(clock.as_bytes(), out);
            }
            Spelling::Utc { fraction } => Spelling::Rfc3339 {
                offset: None,
                fraction,
            }
            .write(ms, zone, out),
            Spelling::Date(date) if date.is_instant() && zone.name().is_none() => {
                write_date(date, ms, &Zone::utc(), out)
            }
            Spelling::Date(date) => write_date(date, ms, zone, out),
        }
    }
}

/// An `offset` of the named zone gives way to the one that it has at `ms`, since Hutool reads the
/// clock and ignores the offset. `None` is written as `Z`.
fn in_season(offset: i32, ms: i64, zone: &Zone) -> Option<i32> {
    if offset == 0 || zone.name().is_none() || !zone.offsets_of_the_year(ms).contains(&offset) {
        return Some(offset);
    }
    Some(zone.offset(ms)).filter(|seconds| *seconds != 0)
}

fn write_date(date: &DateSpelling, ms: i64, zone: &Zone, out: &mut Vec<u8>) {
    let moment = Moment {
        offset: Some(zone.offset(ms)),
        ..Moment::from_wall(zone.wall(ms))
    };
    let quote = matches!(date, DateSpelling::Text(_)).then_some(b'"');
    out.extend(quote);
    date.write(&moment, zone, out);
    out.extend(quote);
}

/// What is left of a moment in a spelling that may lack its seconds or their fraction.
fn as_read_back(date: &DateSpelling, ms: i64) -> Option<i64> {
    let mut written = Vec::new();
    write_date(date, ms, &Zone::utc(), &mut written);
    Some(date.read(&written)?.wall())
}

/// A time as found in a value. `span` leaves out wrappers such as `["java.lang.Long",..]`.
#[derive(Clone, Debug)]
pub struct Spelled {
    pub span: Span,
    pub spelling: Spelling,
    pub stamp: Stamp,
}

impl Spelled {
    /// Whether it is a number too small to show its unit, such as the 0 that marks a value stale.
    pub fn is_small(&self) -> bool {
        self.spelling == Spelling::Millis && matches!(self.stamp, Stamp::Instant(..LEAST_SECONDS))
    }

    /// Reads a small number in the unit that a template gives it.
    fn in_unit_of(mut self, named: Spelling) -> Spelled {
        if let (Spelling::Seconds | Spelling::SecondsDecimal { .. }, Stamp::Instant(count)) =
            (named, self.stamp)
            && self.is_small()
        {
            self.spelling = named;
            self.stamp = Stamp::Instant(count * SECOND);
        }
        self
    }
}

/// Where the time in a member's `value` is: inside any wrapper, and inside a number's quotes.
fn bare(text: &[u8], value: Span) -> Span {
    let inside = json::unwrapped(&text[value.clone()]);
    let span = value.start + inside.start..value.start + inside.end;
    match &text[span.clone()] {
        [b'"', digits @ .., b'"'] if json::is_number(digits) => span.start + 1..span.end - 1,
        _ => span,
    }
}

/// A time in one of the spellings that need not be named.
pub fn read(text: &[u8], value: Span) -> Option<Spelled> {
    let span = bare(text, value);
    let value = &text[span.clone()];
    let date = |name| {
        let date = DateSpelling::named(name)?;
        Some((Spelling::Date(date), date.read(value)?.stamp()))
    };
    let (spelling, stamp) = match value {
        [b'"', b'A'..=b'Z', ..] => date("gson-text")?,
        [b'"', ..] => iso(&json::unquote(value)?)?,
        [b'[', ..] => date("jackson-array")?,
        [b'{', ..] => date("gson").or_else(|| date("gson-instant"))?,
        _ => {
            let (spelling, ms) = number(value)?;
            (spelling, Stamp::Instant(ms))
        }
    };
    Some(Spelled {
        span,
        spelling,
        stamp,
    })
}

/// A time where a template has `named`. The application may have written it in another way.
pub fn read_as(text: &[u8], value: Span, named: Spelling) -> Option<Spelled> {
    if let Spelling::Date(date) = named {
        let inside = json::unwrapped(&text[value.clone()]);
        let span = value.start + inside.start..value.start + inside.end;
        if let Some(moment) = date.read(&text[span.clone()]) {
            return Some(Spelled {
                span,
                spelling: named,
                stamp: moment.stamp(),
            });
        }
    }
    Some(read(text, value)?.in_unit_of(named))
}

/// A length of time in `unit`. Its stamp holds the milliseconds.
pub fn read_length(text: &[u8], value: Span, unit: Spelling) -> Option<Spelled> {
    let span = bare(text, value);
    let count: i64 = str::from_utf8(&text[span.clone()]).ok()?.parse().ok()?;
    let ms = count.checked_mul(unit_millis(unit))?;
    (0..=1000 * time::YEAR).contains(&ms).then_some(Spelled {
        span,
        spelling: unit,
        stamp: Stamp::Instant(ms),
    })
}

pub fn unit_millis(unit: Spelling) -> i64 {
    if unit == Spelling::Seconds { SECOND } else { 1 }
}

/// ISO 8601 alone, of all that [`Moment::parse`] reads, since no other form could be written back.
fn iso(text: &[u8]) -> Option<(Spelling, Stamp)> {
    let bare = text.split(|byte| *byte == b'[').next()?.trim_ascii_end();
    let is_iso = |byte: &u8| byte.is_ascii_digit() || b"-+:. TtZz".contains(byte);
    if bare.get(4) != Some(&b'-') || !bare.iter().all(is_iso) {
        return None;
    }
    let moment = Moment::parse(text, DayOrder::Unknown).ok()?;
    let fraction = bare.contains(&b'.');
    let spelling = match moment.offset {
        Some(_) if matches!(bare.last(), Some(b'Z' | b'z')) => Spelling::Rfc3339 {
            offset: None,
            fraction,
        },
        offset @ Some(_) => Spelling::Rfc3339 { offset, fraction },
        None => Spelling::Local {
            separator: if bare.contains(&b' ') { ' ' } else { 'T' },
            fraction,
        },
    };
    (moment.parts == Parts::DateAndTime).then_some((spelling, moment.stamp()))
}

const LEAST_SECONDS: i64 = 100_000_000;

/// The unit is told by size: seconds from 1973 to the year 5138, and milliseconds otherwise.
/// Small numbers such as 0 are milliseconds too, since Hutool would throw on seconds written back.
fn number(digits: &[u8]) -> Option<(Spelling, i64)> {
    if !json::is_number(digits) || digits.starts_with(b"-") {
        return None;
    }
    // Nearly every expiry is the 13 digits of today's milliseconds.
    if digits.len() == 13 && digits.iter().all(u8::is_ascii_digit) {
        let add = |ms, digit: &u8| 10 * ms + i64::from(digit - b'0');
        return Some((Spelling::Millis, digits.iter().fold(0, add)));
    }
    let text = str::from_utf8(digits).ok()?;
    let expanded;
    let text = if text.contains(['e', 'E']) {
        expanded = format!("{:.3}", text.parse::<f64>().ok()?);
        &expanded
    } else {
        text
    };
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let whole = whole.parse::<i64>().ok()?;
    Some(match (whole, fraction.len()) {
        (LEAST_SECONDS..100_000_000_000, 0) => (Spelling::Seconds, whole * SECOND),
        (..100_000_000_000, digits @ 1..) => {
            let millis = format!("{fraction:0<3.3}").parse::<i64>().ok()?;
            (
                Spelling::SecondsDecimal {
                    digits: digits.min(9),
                },
                whole * SECOND + millis,
            )
        }
        _ => (Spelling::Millis, whole),
    })
}
