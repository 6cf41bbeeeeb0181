//! Changes an envelope's times or data and keeps every other byte.

use super::placeholder::{Period, Role, Time};
use super::spelling::{Spelled, Spelling};
use super::{Envelope, Expiry, Layout};
use crate::json::{self, Edit, Span};
use crate::time::{self, Zone};

impl Envelope<'_> {
    /// The moment that will be stored for `expiry` in this envelope's spelling.
    pub fn settle(&self, expiry: Expiry) -> i64 {
        match &self.anchor {
            (Role::Expiry, anchor) => anchor.spelling.settle(expiry),
            _ => expiry.at,
        }
    }

    /// The same data, stale at `at`. A second deadline moves along, and the time of writing stays.
    pub fn with_expiry(&self, at: i64, zone: &Zone) -> Vec<u8> {
        let written = self.times().find(|time| time.0 == Role::Written);
        let written = match (written, self.ttl()) {
            (Some((_, written)), _) => written.stamp.instant(zone),
            (None, Some(ttl)) => at - ttl.stamp.instant(zone),
            (None, None) => at,
        };
        let period = self.period(written, at);
        let moves = |time: &&(Role, Spelled)| time.0 != Role::Written || period.written != written;
        let edits = self.times().filter(moves);
        self.splice(
            edits
                .map(|time| self.time_edit(time, period, zone))
                .collect(),
        )
    }

    /// `fallback` says how to store data where the envelope has none to go by.
    pub fn with_data(&self, payload: &[u8], at: i64, zone: &Zone, fallback: &Layout) -> Vec<u8> {
        let holds_text = |data: &Span| self.text[data.start] == b'"';
        let may_be_string = !self.has_data() || self.data.as_ref().is_some_and(holds_text);
        let mut data = Vec::new();
        if self.data_string().is_some() || fallback.has_data_string() && may_be_string {
            json::quote(payload, &mut data);
        } else {
            data.extend(payload);
        }
        let period = self.period(time::now(), at);
        let times = self.times().map(|time| self.time_edit(time, period, zone));
        self.splice(times.chain([self.data_edit(&data, fallback)]).collect())
    }

    fn period(&self, written: i64, expires: i64) -> Period {
        let period = Period { written, expires };
        match self.ttl() {
            Some(ttl) => period.with_some_length(ttl.spelling),
            None => period,
        }
    }

    fn time_edit(&self, (role, old): &(Role, Spelled), period: Period, zone: &Zone) -> Edit {
        let time = Time::new(*role, old.spelling);
        let mut spelled = Vec::new();
        time.write(period, zone, &mut spelled);
        if let Spelling::Rfc3339 { .. } = old.spelling {
            // `+0800` and `+08:00[Asia/Shanghai]` stay as the application writes them.
            let old = &self.text[old.span.clone()];
            if let Some((ours, theirs)) = offset_start(&spelled).zip(offset_start(old)) {
                let ending = ending_like(&spelled[ours..], &old[theirs..]);
                spelled.splice(ours.., ending);
            }
        }
        (old.span.clone(), spelled)
    }

    /// Hutool leaves `data` out when it is null, so it may have to be added.
    pub(super) fn data_edit(&self, data: &[u8], fallback: &Layout) -> Edit {
        if let Some(span) = &self.data {
            return (span.clone(), data.to_vec());
        }
        let name = fallback.data_path().last().map_or("data", String::as_str);
        let close = self.object.end - 1;
        let member = [b",\"", name.as_bytes(), b"\":", data].concat();
        (close..close, member)
    }

    /// The same envelope with `edits` made in its payload, whose spans they have.
    pub fn with_payload_edits(&self, mut edits: Vec<Edit>) -> Vec<u8> {
        let data = self.data.clone().unwrap_or_default();
        if self.data_string().is_some() {
            edits = json::edits_in_string(&self.text[data.clone()], edits);
        }
        for (span, _) in &mut edits {
            *span = data.start + span.start..data.start + span.end;
        }
        self.splice(edits)
    }

    fn splice(&self, mut edits: Vec<Edit>) -> Vec<u8> {
        if self.double {
            edits = json::edits_in_string(self.raw, edits);
        }
        json::splice(self.raw, edits)
    }
}

fn offset_start(quoted: &[u8]) -> Option<usize> {
    const DATE: usize = r#""2030-01-02"#.len();
    let mut after_date = quoted.get(DATE..)?.iter();
    Some(DATE + after_date.position(|byte| b"Zz+-".contains(byte))?)
}

/// The offset in `ours`, in the form that `theirs` has. Each runs to the closing quote.
fn ending_like(ours: &[u8], theirs: &[u8]) -> Vec<u8> {
    let length = |ending: &[u8]| {
        ending
            .iter()
            .position(|byte| b"[\"".contains(byte))
            .unwrap_or(0)
    };
    let seconds = |offset: &[u8]| time::parse_offset(str::from_utf8(offset).ok()?);
    let (old, rest) = theirs.split_at(length(theirs));
    let mut new = ours[..length(ours)].to_vec();
    if seconds(&new) == seconds(old) {
        return theirs.to_vec();
    }
    new.retain(|byte| *byte != b':' || old.contains(&b':'));
    [&new, rest].concat()
}
