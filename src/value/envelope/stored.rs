//! An envelope as it was found in Redis: where its parts lie, and what they say.

use std::borrow::Cow;

use super::placeholder::Role;
use super::spelling::Spelled;
use crate::json::{self, Kind, Member, Span};
use crate::time::Zone;

pub struct Envelope<'a> {
    pub(super) raw: &'a [u8],
    /// `raw`, or what it holds when it is double-encoded. The spans index into this.
    pub(super) text: Cow<'a, [u8]>,
    pub(super) double: bool,
    /// The object in which absent data belongs.
    pub(super) object: Span,
    /// The expiry, or the time of writing where the expiry is that plus a TTL.
    pub(super) anchor: (Role, Spelled),
    /// The other times that a named layout has.
    pub(super) more_times: Vec<(Role, Spelled)>,
    pub(super) data: Option<Span>,
    pub(super) tagged: bool,
    pub(super) extra: Vec<Member>,
}

impl Envelope<'_> {
    pub fn expires_at(&self, zone: &Zone) -> i64 {
        let (role, anchor) = &self.anchor;
        match (role, self.ttl()) {
            (Role::Written, Some(ttl)) => {
                let length = ttl.stamp.instant(zone);
                anchor.stamp.instant(zone).saturating_add(length)
            }
            _ => anchor.stamp.instant(zone),
        }
    }

    pub(super) fn times(&self) -> impl Iterator<Item = &(Role, Spelled)> {
        std::iter::once(&self.anchor).chain(&self.more_times)
    }

    pub(super) fn ttl(&self) -> Option<&Spelled> {
        let (_, ttl) = self.more_times.iter().find(|time| time.0 == Role::Ttl)?;
        Some(ttl)
    }

    pub fn needs_zone(&self) -> bool {
        self.times().any(|(_, time)| time.spelling.needs_zone())
    }

    pub fn is_tagged(&self) -> bool {
        self.tagged
    }

    /// Members beyond data, expiry and class tag that no named layout accounts for.
    pub fn extra_members(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.extra
            .iter()
            .map(|member| &self.text[member.name.clone()])
    }

    pub fn has_data(&self) -> bool {
        self.stored_data().is_some()
    }

    /// The data, taken out of its string if it is stored as one.
    pub fn payload(&self) -> Option<Cow<'_, [u8]>> {
        self.data_string().or(self.stored_data().map(Cow::Borrowed))
    }

    fn stored_data(&self) -> Option<&[u8]> {
        Some(&self.text[self.data.clone()?]).filter(|data| Kind::of(data) != Kind::Null)
    }

    /// The object or array that the data holds, when the data is a string.
    pub(super) fn data_string(&self) -> Option<Cow<'_, [u8]>> {
        json::inside_string(self.stored_data()?)
    }
}
