//! The placeholders of an envelope's template, and the time that each one stands for.

use std::fmt;

use super::Expiry;
use super::spelling::{Spelling, unit_millis};
use crate::json::Span;
use crate::time::{Zone, duration};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Expiry,
    /// A second deadline, this many milliseconds after the expiry.
    Deadline(i64),
    /// The time of writing.
    Written,
    /// The length from the time of writing to the expiry.
    Ttl,
}

/// A time in an envelope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    pub role: Role,
    pub spelling: Spelling,
    /// The placeholder itself says that milliseconds are always written: `<local-space.SSS>`.
    pub states_fraction: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placeholder {
    Data,
    DataString,
    Time(Time),
}

/// When a value is written, and when it goes stale.
#[derive(Clone, Copy)]
pub struct Period {
    pub written: i64,
    pub expires: i64,
}

impl Period {
    /// A TTL of 0 means "for ever" to many readers, so one that has run out starts earlier instead.
    pub fn with_some_length(mut self, unit: Spelling) -> Period {
        self.written = self.written.min(self.expires - unit_millis(unit));
        self
    }
}

const FRACTION: &str = ".SSS";

impl Time {
    pub fn new(role: Role, spelling: Spelling) -> Time {
        Time {
            role,
            spelling,
            states_fraction: false,
        }
    }

    fn named(role: Role, name: &str) -> Option<Time> {
        let Some(name) = name.strip_suffix(FRACTION) else {
            return Some(Time::new(role, Spelling::named(name)?));
        };
        let Spelling::Local { separator, .. } = Spelling::named(name)? else {
            return None;
        };
        Some(Time {
            role,
            spelling: Spelling::Local {
                separator,
                fraction: true,
            },
            states_fraction: true,
        })
    }

    pub fn write(self, period: Period, zone: &Zone, out: &mut Vec<u8>) {
        let settled = |at| self.spelling.settle(Expiry { at, exact: false });
        let ms = match self.role {
            Role::Expiry => period.expires,
            Role::Deadline(later) => settled(period.expires + later),
            Role::Written => settled(period.written),
            Role::Ttl => period.expires - period.written + unit_millis(self.spelling) / 2,
        };
        self.spelling.write(ms, zone, out);
    }

    fn parse(word: &str) -> Option<Time> {
        if let Some(name) = word.strip_prefix("now:") {
            return Time::named(Role::Written, name);
        }
        if let Some(unit @ ("seconds" | "millis")) = word.strip_prefix("ttl-") {
            return Time::named(Role::Ttl, unit);
        }
        if let Some(expiry) = Time::named(Role::Expiry, word) {
            return Some(expiry);
        }
        let (name, rest) = word.split_at(word.rfind(['+', '-'])?);
        let length = duration::millis(duration::parse(&rest[1..]).ok()?);
        let later = if rest.starts_with('-') {
            -length
        } else {
            length
        };
        Time::named(Role::Deadline(later), name)
    }
}

impl Placeholder {
    /// Those in `template`, each with the quotes that a user put around one that brings its own.
    pub fn find_all(template: &str) -> Vec<(Span, Placeholder)> {
        let mut found = Vec::new();
        for (start, _) in template.match_indices('<') {
            let Some((word, after)) = template[start + 1..].split_once('>') else {
                break;
            };
            let placeholder = match (word, Time::parse(word)) {
                ("data", _) => Placeholder::Data,
                ("data-string", _) => Placeholder::DataString,
                (_, Some(time)) => Placeholder::Time(time),
                (_, None) => continue,
            };
            let mut span = start..template.len() - after.len();
            let quoted = template[..start].ends_with('"') && after.starts_with('"');
            if quoted && placeholder.is_string() {
                span = span.start - 1..span.end + 1;
            }
            found.push((span, placeholder));
        }
        found
    }

    fn is_string(self) -> bool {
        match self {
            Placeholder::Data => false,
            Placeholder::DataString => true,
            Placeholder::Time(time) => time.spelling.is_string(),
        }
    }
}

impl fmt::Display for Placeholder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = match self {
            Placeholder::Data => return f.write_str("<data>"),
            Placeholder::DataString => return f.write_str("<data-string>"),
            Placeholder::Time(time) => time,
        };
        let mut name = time.spelling.name();
        if time.states_fraction {
            name += FRACTION;
        }
        match time.role {
            Role::Expiry => write!(f, "<{name}>"),
            Role::Deadline(later @ 0..) => write!(f, "<{name}+{}>", duration::exact(later)),
            Role::Deadline(later) => write!(f, "<{name}-{}>", duration::exact(-later)),
            Role::Written => write!(f, "<now:{name}>"),
            Role::Ttl => write!(f, "<ttl-{name}>"),
        }
    }
}
