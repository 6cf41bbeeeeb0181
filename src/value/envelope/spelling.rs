//! The ways in which applications spell an expiry.

use std::io::Write;

use super::Expiry;
use crate::json::{self, Span};
use crate::time::{self, SECOND, Stamp, Zone};

/// `fraction` records that the application writes one even when it is zero. A reader with a fixed
/// date pattern throws on a fraction that it does not expect, and on a missing one that it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Millis,
    Seconds,
    SecondsDecimal { digits: usize },
    Rfc3339 { offset: Option<i32>, fraction: bool },
    Local { separator: char, fraction: bool },
    JacksonArray,
    Gson,
}

impl Spelling {
    pub const ALL: [Spelling; 8] = [
        Spelling::Millis,
        Spelling::Seconds,
        Spelling::SecondsDecimal { digits: 3 },
        Spelling::Rfc3339 {
            offset: None,
            fraction: false,
        },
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
    ];

    pub fn placeholder(self) -> &'static str {
        match self {
            Spelling::Millis => "<millis>",
            Spelling::Seconds => "<seconds>",
            Spelling::SecondsDecimal { .. } => "<seconds-decimal>",
            Spelling::Rfc3339 { .. } => "<rfc3339>",
            Spelling::Local { separator: ' ', .. } => "<local-space>",
            Spelling::Local { .. } => "<local>",
            Spelling::JacksonArray => "<jackson-array>",
            Spelling::Gson => "<gson>",
        }
    }

    pub fn needs_zone(self) -> bool {
        matches!(
            self,
            Spelling::Local { .. } | Spelling::JacksonArray | Spelling::Gson
        )
    }

    pub fn is_string(self) -> bool {
        matches!(self, Spelling::Rfc3339 { .. } | Spelling::Local { .. })
    }

    /// The moment that will be stored for `expiry`.
    pub fn settle(self, expiry: Expiry) -> i64 {
        let whole = match self {
            Spelling::Seconds => true,
            Spelling::Rfc3339 { fraction, .. } | Spelling::Local { fraction, .. } => {
                !fraction && !expiry.exact
            }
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
        let (seconds, millis) = (ms.div_euclid(SECOND), ms.rem_euclid(SECOND));
        // Writing to a Vec cannot fail.
        let _ = match self {
            Spelling::Millis => out.write_all(itoa::Buffer::new().format(ms).as_bytes()),
            Spelling::Seconds => write!(out, "{seconds}"),
            Spelling::SecondsDecimal { digits } => {
                write!(out, "{seconds}.{:0<digits$}", format!("{millis:03}"))
            }
            Spelling::Rfc3339 { offset, fraction } => {
                let wall = ms + i64::from(offset.unwrap_or(0)) * SECOND;
                let clock = time::wall_text(wall, 'T', fraction || millis != 0);
                write!(
                    out,
                    "\"{clock}{}\"",
                    offset.map_or("Z".into(), time::offset_text)
                )
            }
            Spelling::Local {
                separator,
                fraction,
            } => {
                let clock = time::wall_text(zone.wall(ms), separator, fraction || millis != 0);
                write!(out, "\"{clock}\"")
            }
            Spelling::JacksonArray => {
                let fields = time::fields(zone.wall(ms));
                let used = fields
                    .iter()
                    .rposition(|field| *field != 0)
                    .unwrap_or(0)
                    .max(4)
                    + 1;
                let items: Vec<String> = fields[..used].iter().map(i64::to_string).collect();
                write!(out, "[{}]", items.join(","))
            }
            Spelling::Gson => {
                let [year, month, day, hour, minute, second, nano] = time::fields(zone.wall(ms));
                let date = format!(r#""year":{year},"month":{month},"day":{day}"#);
                let clock = format!(r#""hour":{hour},"minute":{minute},"second":{second}"#);
                write!(
                    out,
                    r#"{{"date":{{{date}}},"time":{{{clock},"nano":{nano}}}}}"#
                )
            }
        };
    }
}

/// An expiry as found in a value. `span` leaves out wrappers such as `["java.lang.Long",..]`.
#[derive(Clone, Debug)]
pub struct Spelled {
    pub span: Span,
    pub spelling: Spelling,
    pub stamp: Stamp,
}

pub fn read(text: &[u8], span: Span) -> Option<Spelled> {
    let span = json::class_wrapped(text, span.clone()).unwrap_or(span);
    let value = &text[span.clone()];
    let numeric = |before: usize, after: usize| {
        let span = span.start + before..span.end - after;
        let (spelling, ms) = number(text.get(span.clone())?)?;
        Some(Spelled {
            span,
            spelling,
            stamp: Stamp::Instant(ms),
        })
    };
    let (spelling, stamp) = match value {
        [b'"', inside @ .., b'"'] if json::is_number(inside) => return numeric(1, 1),
        [b'"', inside @ .., b'"'] => {
            let time::Iso {
                stamp,
                separator,
                fraction,
                offset,
            } = time::parse_iso(
                str::from_utf8(&json::unquote(value).unwrap_or(inside.into())).ok()?,
            )?;
            match stamp {
                Stamp::Instant(_) => (Spelling::Rfc3339 { offset, fraction }, stamp),
                Stamp::Wall(_) => (
                    Spelling::Local {
                        separator,
                        fraction,
                    },
                    stamp,
                ),
            }
        }
        [b'[', ..] => (Spelling::JacksonArray, Stamp::Wall(jackson_array(value)?)),
        [b'{', ..] => (Spelling::Gson, Stamp::Wall(gson(value)?)),
        [.., b'L'] => return numeric(0, 1),
        [.., b')'] if value.starts_with(b"new Date(") => return numeric("new Date(".len(), 1),
        _ => return numeric(0, 0),
    };
    Some(Spelled {
        span,
        spelling,
        stamp,
    })
}

/// The unit is told by size: seconds from 1973 to the year 5138, and milliseconds otherwise.
/// Small numbers such as 0 are milliseconds too, since Hutool would throw on seconds written back.
fn number(digits: &[u8]) -> Option<(Spelling, i64)> {
    let text = str::from_utf8(digits)
        .ok()
        .filter(|_| json::is_number(digits))?;
    let expanded;
    let text = if text.contains(['e', 'E']) {
        expanded = format!("{:.3}", text.parse::<f64>().ok()?);
        &expanded
    } else {
        text
    };
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let whole = whole
        .parse::<i64>()
        .ok()
        .filter(|_| !text.starts_with('-'))?;
    Some(match (whole, fraction.len()) {
        (100_000_000..100_000_000_000, 0) => (Spelling::Seconds, whole * SECOND),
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

fn jackson_array(value: &[u8]) -> Option<i64> {
    let items: Vec<i64> = serde_json::from_slice(value).ok()?;
    let mut fields = [0; 7];
    fields
        .get_mut(..items.len())
        .filter(|given| given.len() >= 5)?
        .copy_from_slice(&items);
    time::wall_from_fields(fields)
}

fn gson(value: &[u8]) -> Option<i64> {
    let value: serde_json::Value = serde_json::from_slice(value).ok()?;
    let mut fields = [0; 7];
    let names = ["year", "month", "day", "hour", "minute", "second", "nano"];
    for (index, name) in names.into_iter().enumerate() {
        fields[index] = value
            .get(if index < 3 { "date" } else { "time" })?
            .get(name)?
            .as_i64()?;
    }
    time::wall_from_fields(fields)
}
