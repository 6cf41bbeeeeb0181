//! The ways in which applications spell an expiry.

use super::Expiry;
use crate::json::{self, Span};
use crate::time::{self, Moment, Parts, SECOND, Stamp, Zone};
use crate::value::date::DateSpelling;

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
    JacksonArray,
    Gson,
    /// `Aug 7, 2023, 9:07:35 PM`, as Gson writes a `Date`.
    GsonText,
}

impl Spelling {
    pub const ALL: [Spelling; 10] = [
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
        Spelling::JacksonArray,
        Spelling::Gson,
        Spelling::GsonText,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Spelling::Millis => "millis",
            Spelling::Seconds => "seconds",
            Spelling::SecondsDecimal { .. } => "seconds-decimal",
            Spelling::Rfc3339 { .. } => "rfc3339",
            Spelling::Utc { .. } => "rfc3339-utc",
            Spelling::Local { separator: ' ', .. } => "local-space",
            Spelling::Local { .. } => "local",
            Spelling::JacksonArray => "jackson-array",
            Spelling::Gson => "gson",
            Spelling::GsonText => "gson-text",
        }
    }

    /// Whether one reader takes both.
    pub fn reads_like(self, other: Spelling) -> bool {
        let is_rfc3339 =
            |spelling| matches!(spelling, Spelling::Rfc3339 { .. } | Spelling::Utc { .. });
        self.name() == other.name() || is_rfc3339(self) && is_rfc3339(other)
    }

    pub fn named(name: &str) -> Option<Spelling> {
        Spelling::ALL.into_iter().find(|known| known.name() == name)
    }

    pub fn needs_zone(self) -> bool {
        matches!(
            self,
            Spelling::Local { .. } | Spelling::JacksonArray | Spelling::Gson | Spelling::GsonText
        )
    }

    pub fn is_string(self) -> bool {
        matches!(
            self,
            Spelling::Rfc3339 { .. }
                | Spelling::Utc { .. }
                | Spelling::Local { .. }
                | Spelling::GsonText
        )
    }

    /// The moment that will be stored for `expiry`.
    pub fn settle(self, expiry: Expiry) -> i64 {
        let whole = match self {
            Spelling::Seconds | Spelling::GsonText => true,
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
        let as_date = |spelling: DateSpelling, out: &mut Vec<u8>| {
            spelling.write(&Moment::from_wall(zone.wall(ms)), zone, out);
        };
        match self {
            Spelling::Millis => out.extend_from_slice(itoa::Buffer::new().format(ms).as_bytes()),
            Spelling::Seconds => out.extend(itoa::Buffer::new().format(seconds).bytes()),
            Spelling::SecondsDecimal { digits } => {
                let decimals = format!("{millis:03}");
                out.extend(format!("{seconds}.{decimals:0<digits$}").bytes());
            }
            Spelling::Rfc3339 { offset, fraction } => {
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
            Spelling::JacksonArray => as_date(JACKSON_ARRAY, out),
            Spelling::Gson => as_date(GSON, out),
            Spelling::GsonText => {
                out.push(b'"');
                as_date(gson_text(), out);
                out.push(b'"');
            }
        }
    }
}

const JACKSON_ARRAY: DateSpelling = DateSpelling::Array(Parts::DateAndTime);
const GSON: DateSpelling = DateSpelling::Gson(Parts::DateAndTime);

fn gson_text() -> DateSpelling {
    DateSpelling::named(Spelling::GsonText.name()).expect("a payload has this spelling too")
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
    pub fn in_unit_of(mut self, named: Spelling) -> Spelled {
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

pub fn read(text: &[u8], value: Span) -> Option<Spelled> {
    let span = bare(text, value);
    let value = &text[span.clone()];
    let wall = |date: DateSpelling| Some(Stamp::Wall(date.read(value)?.wall()));
    let (spelling, stamp) = match value {
        [b'"', b'A'..=b'Z', ..] => (Spelling::GsonText, wall(gson_text())?),
        [b'"', ..] => iso(str::from_utf8(&json::unquote(value)?).ok()?)?,
        [b'[', ..] => (Spelling::JacksonArray, wall(JACKSON_ARRAY)?),
        [b'{', ..] => (Spelling::Gson, wall(GSON)?),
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

fn iso(text: &str) -> Option<(Spelling, Stamp)> {
    let time::Iso {
        stamp,
        separator,
        fraction,
        offset,
    } = time::parse_iso(text)?;
    let spelling = match stamp {
        Stamp::Instant(_) => Spelling::Rfc3339 { offset, fraction },
        Stamp::Wall(_) => Spelling::Local {
            separator,
            fraction,
        },
    };
    Some((spelling, stamp))
}

const LEAST_SECONDS: i64 = 100_000_000;

/// The unit is told by size: seconds from 1973 to the year 5138, and milliseconds otherwise.
/// Small numbers such as 0 are milliseconds too, since Hutool would throw on seconds written back.
fn number(digits: &[u8]) -> Option<(Spelling, i64)> {
    if !json::is_number(digits) || digits.starts_with(b"-") {
        return None;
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
