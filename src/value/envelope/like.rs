//! Derives from a live value the template that writes others like it.

use super::placeholder::{Placeholder, Role, Time};
use super::spelling::{self, Spelled, Spelling};
use super::{Envelope, Layout, names};
use crate::error::Failure;
use crate::json;
use crate::time::{SECOND, Stamp, YEAR, Zone};

impl Layout {
    /// The layout of a value that has no envelope.
    pub fn of_plain(stored: &[u8]) -> Layout {
        if !json::is_lenient(stored) {
            return Layout::none().with_raw_text();
        }
        Layout::none().double_encoded(json::inside_string(stored).is_some())
    }

    /// Puts into the template those details of a live spelling that an empty Redis cannot show: a
    /// fraction that is always there, and a `Z` that is to stay although a `zone` is named.
    pub fn stating_details(mut self, zone: &Zone) -> Layout {
        for slot in &mut self.slots {
            let Placeholder::Time(time) = &mut slot.placeholder else {
                continue;
            };
            match time.spelling {
                Spelling::Rfc3339 {
                    offset: None,
                    fraction,
                } if zone.name().is_some() => {
                    time.spelling = Spelling::Utc { fraction };
                }
                Spelling::Local { fraction, .. } => time.states_fraction = fraction,
                _ => {}
            }
        }
        self
    }

    /// Whether this layout, which has no envelope, could have written `stored`.
    pub fn fits_plain(&self, stored: &[u8]) -> bool {
        let is_quoted = json::unquote(stored).is_some();
        if self.is_raw() {
            !is_quoted
        } else if self.double {
            is_quoted
        } else {
            json::is_lenient(stored)
        }
    }
}

impl Envelope<'_> {
    /// The template that writes envelopes like this one. `fallback` fills in for absent data.
    pub fn layout(&self, fallback: &Layout) -> Result<Layout, Failure> {
        let as_string = if self.has_data() {
            self.data_string().is_some()
        } else {
            fallback.has_data_string()
        };
        let data = if as_string {
            Placeholder::DataString
        } else {
            Placeholder::Data
        };
        let mut times = self.all_times();
        times.sort_by_key(|(_, time)| time.span.start);
        let placeholders = times
            .iter()
            .map(|(role, time)| Placeholder::Time(Time::new(*role, time.spelling)));
        let mut edits = vec![self.data_edit(data.to_string().as_bytes(), fallback)];
        for ((_, time), placeholder) in times.iter().zip(placeholders.clone()) {
            edits.push((time.span.clone(), placeholder.to_string().into_bytes()));
        }
        let template = json::splice(&self.text, edits);
        let mut layout = Layout::parse(&String::from_utf8_lossy(&template))?;

        // A template has no words for some details of a spelling.
        let slots = layout.slots.iter_mut();
        let time_slots = slots.filter(|slot| matches!(slot.placeholder, Placeholder::Time(_)));
        for (slot, placeholder) in time_slots.zip(placeholders) {
            slot.placeholder = placeholder;
        }
        Ok(layout.double_encoded(self.double))
    }

    /// Its known times, and those among its extra members, which must not be copied as they are.
    fn all_times(&self) -> Vec<(Role, Spelled)> {
        let mut times: Vec<(Role, Spelled)> = self.times().cloned().collect();
        let (Role::Expiry, expiry) = &self.anchor else {
            return times;
        };
        for member in &self.extra {
            let name = &self.text[member.name.clone()];
            let time = spelling::read(&self.text, member.value.clone());
            let Some(time) = time.filter(|time| !time.is_small()) else {
                continue;
            };
            let later = distance(expiry.stamp, time.stamp);
            if !names::speaks_of_expiry(name) && names::speaks_of_writing(name) {
                times.push((Role::Written, time));
            } else if let Some(later) = later.filter(|later| later.abs() <= YEAR) {
                times.push((Role::Deadline(later), time));
            }
        }
        if self.more_times.is_empty() {
            make_earliest_the_expiry(&mut times);
            times.extend(self.ttl_member(&times));
        }
        times
    }

    /// The extra member that holds the length from the time of writing to the expiry.
    fn ttl_member(&self, times: &[(Role, Spelled)]) -> Option<(Role, Spelled)> {
        let stamp = |role| Some(times.iter().find(|time| time.0 == role)?.1.stamp);
        let length = distance(stamp(Role::Written)?, stamp(Role::Expiry)?)?;
        for member in &self.extra {
            for unit in [Spelling::Seconds, Spelling::Millis] {
                if names::speaks_of_length(&self.text[member.name.clone()])
                    && let Some(ttl) = spelling::read_length(&self.text, member.value.clone(), unit)
                    && matches!(ttl.stamp, Stamp::Instant(ms) if (ms - length).abs() <= SECOND)
                {
                    return Some((Role::Ttl, ttl));
                }
            }
        }
        None
    }
}

/// To the second, since an application reads its clock once for each. `None` if it takes a zone.
fn distance(from: Stamp, to: Stamp) -> Option<i64> {
    match (from, to) {
        (Stamp::Instant(from), Stamp::Instant(to)) | (Stamp::Wall(from), Stamp::Wall(to)) => {
            let rounded = to.checked_sub(from)?.checked_add(SECOND / 2)?;
            rounded.div_euclid(SECOND).checked_mul(SECOND)
        }
        _ => None,
    }
}

/// Data goes stale at the first of its deadlines, whatever they are called.
fn make_earliest_the_expiry(times: &mut [(Role, Spelled)]) {
    let later = |role| match role {
        Role::Expiry => Some(0),
        Role::Deadline(later) => Some(later),
        _ => None,
    };
    let earliest = times.iter().filter_map(|time| later(time.0)).min();
    let mut has_expiry = false;
    for (role, _) in times {
        let Some((later, earliest)) = later(*role).zip(earliest) else {
            continue;
        };
        if later == earliest && !has_expiry {
            *role = Role::Expiry;
            has_expiry = true;
        } else {
            *role = Role::Deadline(later - earliest);
        }
    }
}
