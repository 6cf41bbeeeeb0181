//! The ways in which applications spell a date, and their names in a template.

use std::fmt;
use std::sync::LazyLock;

use crate::json;
use crate::time::{Moment, Parts, Pattern, SECOND, Zone};

const FIELD_NAMES: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "nano"];

/// `rfc3339` on the clock of UTC, whatever the zone is.
pub const RFC3339_UTC: &str = "rfc3339-utc";

/// Every spelling that has a name, for envelopes and payloads alike. A new one is a line here.
static NAMED: LazyLock<Vec<(&str, DateSpelling)>> = LazyLock::new(|| {
    let text = |pattern| DateSpelling::Text(Pattern::parse(pattern).expect("a valid pattern"));
    vec![
        ("millis", DateSpelling::Millis),
        ("seconds", DateSpelling::Seconds),
        ("seconds-decimal", DateSpelling::SecondsDecimal),
        ("jackson-array", DateSpelling::Array(Parts::DateAndTime)),
        ("jackson-date", DateSpelling::Array(Parts::Date)),
        ("jackson-time", DateSpelling::Array(Parts::Time)),
        ("gson", DateSpelling::Gson(Parts::DateAndTime)),
        ("gson-date", DateSpelling::Gson(Parts::Date)),
        ("gson-time", DateSpelling::Gson(Parts::Time)),
        ("gson-instant", DateSpelling::GsonInstant),
        ("local", text("yyyy-MM-ddTHH:mm:ss[.S]")),
        ("local.SSS", text("yyyy-MM-ddTHH:mm:ss.SSS")),
        ("local-space", text("yyyy-MM-dd HH:mm:ss")),
        ("local-space.SSS", text("yyyy-MM-dd HH:mm:ss.SSS")),
        ("rfc3339", text("yyyy-MM-ddTHH:mm:ss[.SSS]XXX")),
        (RFC3339_UTC, text("yyyy-MM-ddTHH:mm:ss[.SSS]XXX")),
        ("jackson-iso", text("yyyy-MM-ddTHH:mm:ss.SSSxxx")),
        ("gson-text", text("MMM d, yyyy, h:mm:ss a")),
        ("date", text("yyyy-MM-dd")),
        ("time", text("HH:mm:ss")),
    ]
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DateSpelling {
    Millis,
    Seconds,
    /// With nine decimals, as Jackson writes an `Instant`.
    SecondsDecimal,
    /// Jackson's `[2030,1,2,3,4]`.
    Array(Parts),
    /// The fields of a `java.time` class, as Gson finds them by reflection.
    Gson(Parts),
    GsonInstant,
    Text(Pattern),
}

impl DateSpelling {
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|(name, _)| *name)
    }

    pub fn named(name: &str) -> Option<&'static DateSpelling> {
        let known = NAMED.iter().find(|known| known.0 == name);
        known.map(|(_, spelling)| spelling)
    }

    fn name(&self) -> Option<&'static str> {
        let known = NAMED.iter().find(|known| known.1 == *self);
        known.map(|(name, _)| *name)
    }

    /// The spellings that could have written the JSON `value`, the likelier first.
    pub fn fitting(value: &[u8]) -> Vec<DateSpelling> {
        let Some(text) = json::unquote(value) else {
            let named = NAMED.iter().map(|(_, spelling)| spelling);
            return named
                .filter(|named| named.read(value).is_some())
                .cloned()
                .collect();
        };
        let mut spellings: Vec<_> = Pattern::fitting(&text)
            .into_iter()
            .map(DateSpelling::Text)
            .collect();
        // A fraction that is always written is no likelier for having a name.
        spellings.sort_by_key(|spelling| spelling.name().is_none_or(|name| name.ends_with(".SSS")));
        spellings
    }

    pub fn parts(&self) -> Parts {
        match self {
            DateSpelling::Array(parts) | DateSpelling::Gson(parts) => *parts,
            DateSpelling::Text(pattern) => pattern.parts(),
            _ => Parts::DateAndTime,
        }
    }

    /// Whether it counts from the epoch, and so shows no clock.
    pub fn is_epoch(&self) -> bool {
        !matches!(
            self,
            DateSpelling::Array(_) | DateSpelling::Gson(_) | DateSpelling::Text(_)
        )
    }

    /// Whether it is one of the ways in which libraries write a `java.util.Date`.
    pub fn is_of_java_date(&self) -> bool {
        matches!(self.name(), Some("millis" | "jackson-iso" | "gson-text"))
    }

    /// Whether it names an instant, and not just what some clock shows.
    pub fn is_instant(&self) -> bool {
        match self {
            DateSpelling::Text(pattern) => pattern.shows_offset(),
            other => other.is_epoch(),
        }
    }

    /// Appends `moment` as JSON, but a text without its quotes.
    pub fn write(&self, moment: &Moment, zone: &Zone, out: &mut Vec<u8>) {
        let millis = || moment.instant().unwrap_or_else(|| moment.wall());
        let seconds = || millis().div_euclid(SECOND);
        match self {
            DateSpelling::Millis => integer(millis(), out),
            DateSpelling::Seconds => integer(seconds(), out),
            DateSpelling::SecondsDecimal => {
                out.extend(format!("{}.{:09}", seconds(), moment.nanos()).bytes());
            }
            DateSpelling::Array(parts) => array(moment, *parts, out),
            DateSpelling::Gson(Parts::DateAndTime) => {
                out.extend_from_slice(br#"{"date":"#);
                gson(moment, Parts::Date, out);
                out.extend_from_slice(br#","time":"#);
                gson(moment, Parts::Time, out);
                out.push(b'}');
            }
            DateSpelling::Gson(parts) => gson(moment, *parts, out),
            DateSpelling::GsonInstant => {
                let nanos = moment.nanos();
                out.extend(format!(r#"{{"seconds":{},"nanos":{nanos}}}"#, seconds()).bytes());
            }
            DateSpelling::Text(pattern) => pattern.write(moment, zone, out),
        }
    }

    /// The moment that the JSON `value` spells in this way.
    pub fn read(&self, value: &[u8]) -> Option<Moment> {
        let integer = || str::from_utf8(value).ok()?.parse::<i64>().ok();
        match self {
            DateSpelling::Millis => {
                let millis = integer()?;
                let nanos = millis.rem_euclid(SECOND) * 1_000_000;
                Moment::from_epoch(millis.div_euclid(SECOND), nanos)
            }
            DateSpelling::Seconds => Moment::from_epoch(integer()?, 0),
            DateSpelling::SecondsDecimal if value.contains(&b'.') => Moment::from_epoch_text(value),
            DateSpelling::SecondsDecimal => None,
            DateSpelling::Array(parts) => read_array(value, *parts),
            DateSpelling::Gson(parts) => read_gson(value, *parts),
            DateSpelling::GsonInstant => {
                let object: serde_json::Value = serde_json::from_slice(value).ok()?;
                Moment::from_epoch(object["seconds"].as_i64()?, object["nanos"].as_i64()?)
            }
            DateSpelling::Text(pattern) => pattern.read(&json::unquote(value)?),
        }
    }
}

impl fmt::Display for DateSpelling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.name(), self) {
            (None, DateSpelling::Text(pattern)) => write!(f, "date({})", pattern.text()),
            (name, _) => f.write_str(name.unwrap_or_default()),
        }
    }
}

fn integer(value: i64, out: &mut Vec<u8>) {
    // Most fields of a date have one or two digits, which are quicker pushed than copied.
    match u8::try_from(value) {
        Ok(digit @ ..10) => out.push(b'0' + digit),
        Ok(two @ ..100) => out.extend_from_slice(&[b'0' + two / 10, b'0' + two % 10]),
        _ => out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes()),
    }
}

/// Which of a moment's fields those parts take.
fn field_range(parts: Parts) -> std::ops::Range<usize> {
    match parts {
        Parts::Date => 0..3,
        Parts::Time => 3..7,
        Parts::DateAndTime => 0..7,
    }
}

/// Jackson leaves out seconds and nanoseconds that are zero.
fn array(moment: &Moment, parts: Parts, out: &mut Vec<u8>) {
    let mut range = field_range(parts);
    while range.end > 5 && moment.fields[range.end - 1] == 0 {
        range.end -= 1;
    }
    let mut before = b'[';
    for field in &moment.fields[range] {
        out.push(before);
        integer(*field, out);
        before = b',';
    }
    out.push(b']');
}

fn gson(moment: &Moment, parts: Parts, out: &mut Vec<u8>) {
    let mut before = b'{';
    for index in field_range(parts) {
        out.push(before);
        json::quote(FIELD_NAMES[index].as_bytes(), out);
        out.push(b':');
        integer(moment.fields[index], out);
        before = b',';
    }
    out.push(b'}');
}

fn read_array(value: &[u8], parts: Parts) -> Option<Moment> {
    let items: Vec<i64> = serde_json::from_slice(value).ok()?;
    let range = field_range(parts);
    let end = range.start + items.len();
    if end > range.end || end < range.end.min(5) {
        return None;
    }
    let mut fields = [1970, 1, 1, 0, 0, 0, 0];
    fields[range.start..end].copy_from_slice(&items);
    Moment::new(fields, None, parts)
}

fn read_gson(value: &[u8], parts: Parts) -> Option<Moment> {
    if !value.starts_with(b"{") || value.len() > 400 {
        return None;
    }
    let object: serde_json::Value = serde_json::from_slice(value).ok()?;
    let mut fields = [1970, 1, 1, 0, 0, 0, 0];
    for index in field_range(parts) {
        let holder = match parts {
            Parts::DateAndTime if index < 3 => &object["date"],
            Parts::DateAndTime => &object["time"],
            _ => &object,
        };
        fields[index] = holder[FIELD_NAMES[index]].as_i64()?;
    }
    Moment::new(fields, None, parts)
}
