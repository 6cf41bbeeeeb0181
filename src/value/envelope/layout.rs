//! The template that new values are written from: an envelope, or `none` for the payload alone.

use std::borrow::Cow;
use std::fmt;

use super::Expiry;
use super::placeholder::{Period, Placeholder, Role, Time};
use super::spelling::Spelling;
use crate::json;
use crate::text::{shell_word, toml_string};
use crate::time::{self, Zone};

pub(super) const DEFAULT: &str = r#"{"data":<data>,"expireTime":<millis>}"#;
pub(super) const NONE: &str = "none";

#[derive(Clone, Debug)]
pub struct Layout {
    pub(super) slots: Vec<EnvelopeSlot>,
    /// The literal text after the last placeholder.
    pub(super) end: String,
    pub(super) double: bool,
    /// With no envelope, text is stored without its quotes.
    pub(super) raw: bool,
    pub(super) class: Option<String>,
    /// The members that hold no placeholder and are no class tag, with their values, by name.
    pub(super) others: Vec<(String, String)>,
}

/// A placeholder in its place.
#[derive(Clone, Debug)]
pub(super) struct EnvelopeSlot {
    /// The literal text since the previous placeholder.
    pub(super) before: String,
    pub placeholder: Placeholder,
    /// The names of the members that lead to it.
    pub path: Vec<String>,
    /// What stands around it in its member's value, such as a class wrapper.
    pub(super) wrapper: String,
}

impl Default for Layout {
    fn default() -> Self {
        Layout::parse(DEFAULT).expect("the default template is valid")
    }
}

impl Layout {
    /// The payload alone.
    pub fn none() -> Layout {
        let slot = EnvelopeSlot {
            before: String::new(),
            placeholder: Placeholder::Data,
            path: Vec::new(),
            wrapper: String::new(),
        };
        Layout {
            slots: vec![slot],
            end: String::new(),
            double: false,
            raw: false,
            class: None,
            others: Vec::new(),
        }
    }

    pub(super) fn times(&self) -> impl Iterator<Item = (&EnvelopeSlot, Time)> {
        self.slots.iter().filter_map(|slot| match slot.placeholder {
            Placeholder::Time(time) => Some((slot, time)),
            _ => None,
        })
    }

    /// The time from which the expiry follows: itself, or else the time of writing.
    pub(super) fn anchor(&self) -> Option<(&EnvelopeSlot, Time)> {
        let with_role = |role| self.times().find(|(_, time)| time.role == role);
        with_role(Role::Expiry).or_else(|| with_role(Role::Written))
    }

    fn data(&self) -> &EnvelopeSlot {
        let is_data = |slot: &&EnvelopeSlot| !matches!(slot.placeholder, Placeholder::Time(_));
        self.slots.iter().find(is_data).expect("checked by `parse`")
    }

    pub(super) fn data_path(&self) -> &[String] {
        &self.data().path
    }

    pub fn has_data_string(&self) -> bool {
        self.data().placeholder == Placeholder::DataString
    }

    pub(super) fn holds_placeholder(&self, member: &str) -> bool {
        let leads_here = |slot: &EnvelopeSlot| slot.path.first().is_some_and(|name| name == member);
        self.slots.iter().any(leads_here)
    }

    pub fn double_encoded(mut self, double: bool) -> Layout {
        self.double |= double;
        self
    }

    /// Stores text without its quotes, where there is no envelope.
    pub fn with_raw_text(mut self) -> Layout {
        self.raw = self.is_none();
        self
    }

    /// Makes `<rfc3339>` carry the offset of a named zone: Hutool reads the clock and ignores it.
    pub fn in_zone(mut self, zone: &Zone) -> Layout {
        for slot in &mut self.slots {
            if let Placeholder::Time(time) = &mut slot.placeholder
                && let Spelling::Rfc3339 { offset, .. } = &mut time.spelling
                && zone.name().is_some()
            {
                *offset = zone
                    .offsets_of_the_year(time::now())
                    .into_iter()
                    .find(|seconds| *seconds != 0);
            }
        }
        self
    }

    /// Takes over the details of `live`'s spellings that a template has no words for.
    pub fn spelled_like(mut self, live: &Layout) -> Layout {
        for slot in &mut self.slots {
            let theirs = live.times().find(|(other, _)| other.path == slot.path);
            if let (Placeholder::Time(ours), Some((_, theirs))) = (&mut slot.placeholder, theirs) {
                ours.spelling = theirs.spelling;
            }
        }
        self
    }

    /// Whether the payload is stored with nothing around it, and Redis keeps the time.
    pub fn is_none(&self) -> bool {
        self.slots.len() == 1
    }

    pub fn is_raw(&self) -> bool {
        self.raw
    }

    pub fn is_double_encoded(&self) -> bool {
        self.double
    }

    pub fn needs_zone(&self) -> bool {
        self.times().any(|(_, time)| time.spelling.needs_zone())
    }

    pub fn is_tagged(&self) -> bool {
        self.class.is_some()
    }

    /// The moment that will be stored for `expiry` in this layout's spelling.
    pub fn settle(&self, expiry: Expiry) -> i64 {
        match self.anchor() {
            Some((_, time)) if time.role == Role::Expiry => time.spelling.settle(expiry),
            _ => expiry.at,
        }
    }

    pub fn write(&self, payload: &[u8], at: i64, zone: &Zone, out: &mut Vec<u8>) {
        let has_written = self.times().any(|(_, time)| time.role != Role::Expiry);
        let now = if has_written { time::now() } else { 0 };
        self.write_at(payload, now, at, zone, out);
    }

    /// Appends the value that is written at `now` and goes stale at `at`.
    pub fn write_at(&self, payload: &[u8], now: i64, at: i64, zone: &Zone, out: &mut Vec<u8>) {
        if self.raw {
            return out.extend_from_slice(&self.as_stored(payload));
        }
        let mut period = Period {
            written: now,
            expires: at,
        };
        if let Some((_, ttl)) = self.times().find(|(_, time)| time.role == Role::Ttl) {
            period = period.with_some_length(ttl.spelling);
        }
        let start = out.len();
        for slot in &self.slots {
            out.extend_from_slice(slot.before.as_bytes());
            match slot.placeholder {
                Placeholder::Data => out.extend_from_slice(payload),
                Placeholder::DataString => json::quote(payload, out),
                Placeholder::Time(time) => time.write(period, zone, out),
            }
        }
        out.extend_from_slice(self.end.as_bytes());
        if self.double {
            let plain = out.split_off(start);
            json::quote(&plain, out);
        }
    }

    /// A payload as its reader sees it, which for raw text is without quotes.
    pub fn as_stored<'a>(&self, payload: &'a [u8]) -> Cow<'a, [u8]> {
        match json::unquote(payload) {
            Some(text) if self.raw => text,
            _ => Cow::Borrowed(payload),
        }
    }

    /// The payload that a value with no envelope holds, as JSON.
    pub fn payload_of_plain<'a>(&self, stored: &'a [u8]) -> Cow<'a, [u8]> {
        if self.double
            && let Some(inner) = json::unquote(stored)
        {
            return inner;
        }
        if !self.raw {
            return Cow::Borrowed(stored);
        }
        let mut quoted = Vec::new();
        json::quote(stored, &mut quoted);
        Cow::Owned(quoted)
    }

    /// Whether one application reads both. Member order, spacing and other members' values do not count.
    pub fn reads_like(&self, other: &Layout) -> bool {
        let has_twin =
            |slot: &EnvelopeSlot| other.slots.iter().any(|theirs| slot.reads_like(theirs));
        self.slots.len() == other.slots.len()
            && self.slots.iter().all(has_twin)
            && self.other_names().eq(other.other_names())
            && self.double == other.double
            && self.class == other.class
    }

    fn other_names(&self) -> impl Iterator<Item = &[u8]> {
        self.others.iter().map(|(name, _)| name.as_bytes())
    }

    /// The members that this layout copies into every value, and that `live` fills otherwise.
    pub fn constants_unlike(&self, live: &Layout) -> Vec<String> {
        let unlike = self.others.iter().filter(|own| !live.others.contains(own));
        unlike.map(|(name, _)| name.clone()).collect()
    }

    /// Whether `names` are just the members that this layout has beside its placeholders.
    pub(super) fn has_other_members(&self, mut names: Vec<&[u8]>) -> bool {
        names.sort();
        names.into_iter().eq(self.other_names())
    }

    /// The `--zone` that reproduces this layout, given the one in force.
    pub fn zone_setting(&self, zone: &Zone) -> Option<String> {
        if self.needs_zone() {
            return zone.name().map(str::to_owned);
        }
        match self.anchor()?.1.spelling {
            Spelling::Rfc3339 { offset, .. } => offset.map(time::offset_text),
            _ => None,
        }
    }

    /// The settings that write this layout, as lines of TOML, but for the zone.
    pub fn config_lines(&self) -> Vec<String> {
        let mut lines = vec![format!("envelope = {}", toml_string(&self.to_string()))];
        if self.double {
            lines.push("double-encoded = true".to_owned());
        }
        if self.raw {
            lines.push("raw = true".to_owned());
        }
        lines
    }

    /// The flags that write this layout, ready to paste.
    pub fn flags(&self, zone: &Zone) -> String {
        let mut flags = format!("--envelope {}", shell_word(&self.to_string()));
        if self.double {
            flags += " --double-encoded";
        }
        if self.raw {
            flags += " --raw";
        }
        match self.zone_setting(zone) {
            Some(name) => flags + " --zone " + &shell_word(&name),
            None if self.needs_zone() => flags + " --zone ZONE (the application's)",
            None => flags,
        }
    }
}

impl EnvelopeSlot {
    fn reads_like(&self, other: &EnvelopeSlot) -> bool {
        let same_kind = match (self.placeholder, other.placeholder) {
            (Placeholder::Time(ours), Placeholder::Time(theirs)) => {
                ours.spelling.reads_like(theirs.spelling)
            }
            (ours, theirs) => ours == theirs,
        };
        same_kind && self.path == other.path && self.wrapper == other.wrapper
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_none() {
            return f.write_str(NONE);
        }
        for slot in &self.slots {
            write!(f, "{}{}", slot.before, slot.placeholder)?;
        }
        f.write_str(&self.end)
    }
}
