//! How one cache's values are stored: their type, layout, zone, lifetime and null marker.

use std::borrow::Cow;
use std::sync::Arc;

use super::collection::{Collection, RedisType};
use super::envelope::{self, Layout, Lifetime, LiveLifetime, Term, Value};
use super::learn::Learned;
use crate::error::Failure;
use crate::json::{self, Difference, Tags};
use crate::key::Key;
use crate::time::{self, Zone};

/// The application's "no such item" value.
#[derive(Clone)]
pub struct NullMarker {
    pub bytes: Vec<u8>,
    pub ttl: i64,
}

#[derive(Clone)]
pub struct Format {
    /// `None` where the keys are strings.
    pub collection: Option<Collection>,
    pub layout: Layout,
    /// The user named the layout, which makes it the authority on unusual members.
    pub layout_is_named: bool,
    /// The key to take the layout from, until that has been done.
    pub like: Option<Key>,
    /// The format is to be learned from live values, and that has not been done yet.
    pub learn: bool,
    /// What was learned, for the report.
    pub learned: Option<Arc<Learned>>,
    /// Whether payloads come from a template, which says what tags a reader needs.
    pub tags: Tags,
    /// A doubt that the application can read a new value is a refusal.
    pub strict: bool,
    pub zone: Zone,
    pub lifetime: Lifetime,
    /// The user gave `--ttl` or `--expire-at`.
    pub lifetime_is_named: bool,
    pub null: NullMarker,
    /// Members that a comparison leaves out.
    pub ignored_fields: Vec<String>,
}

/// The times of a new value.
#[derive(Clone, Copy)]
pub struct Times {
    /// When it goes stale or, with no envelope, when Redis deletes it.
    pub expires_at: Option<i64>,
    pub redis_ttl: Option<i64>,
}

impl Format {
    pub fn read<'a>(&self, raw: &'a [u8]) -> Value<'a> {
        if raw == self.null.bytes {
            return Value::Null;
        }
        if let Some(collection) = self.collection {
            if let Some(foreign) = collection.objection(raw) {
                return Value::Foreign(foreign);
            }
            if self.layout.is_none() {
                return Value::Plain;
            }
        }
        envelope::read(raw, self.layout_is_named.then_some(&self.layout))
    }

    /// `None` for a string.
    pub fn redis_type(&self) -> Option<RedisType> {
        Some(self.collection?.redis_type)
    }

    /// Makes `layout` the one that is written and read.
    pub fn adopt(&mut self, layout: Layout) {
        if layout.is_none() {
            self.lifetime.hard_ttl = None;
        }
        self.layout = layout;
        self.layout_is_named = true;
    }

    /// New keys live for ever where the live ones do, unless the user gave a lifetime.
    pub fn adopt_lifetime(&mut self, live: LiveLifetime) {
        if self.layout.is_none() && !self.lifetime_is_named && live == LiveLifetime::Never {
            self.lifetime.term = Term::Never;
        }
    }

    /// The payload of a stored value: an envelope's data or, with no envelope, the value itself.
    pub fn payload_of<'a>(&self, raw: &'a [u8]) -> Option<Cow<'a, [u8]>> {
        match self.read(raw) {
            Value::Plain if self.layout.is_none() => Some(self.payload_of_plain(raw)),
            Value::Envelope(envelope) => Some(Cow::Owned(envelope.payload()?.into_owned())),
            _ => None,
        }
    }

    pub fn payload_of_plain<'a>(&self, raw: &'a [u8]) -> Cow<'a, [u8]> {
        match self.collection {
            Some(collection) => collection.payload_of(raw),
            None => self.layout.payload_of_plain(raw),
        }
    }

    /// Where the application would see a `live` payload as another than `wanted`.
    pub fn differences(&self, live: &[u8], wanted: &[u8]) -> Vec<Difference> {
        self.compare(live, wanted, &self.ignored_fields, self.tags)
    }

    /// What a write changes in the data, ignored members included.
    pub fn changes(&self, old: &[u8], new: &[u8]) -> Vec<Difference> {
        self.compare(old, new, &[], Tags::Ignored)
    }

    fn compare(&self, old: &[u8], new: &[u8], ignored: &[String], tags: Tags) -> Vec<Difference> {
        if self.layout.as_stored(old) == self.layout.as_stored(new) {
            return Vec::new();
        }
        let as_json = |old: &[u8], new: &[u8]| json::differences(old, new, ignored, tags);
        match self.collection {
            Some(collection) if self.layout.is_none() => collection.differences(old, new, &as_json),
            _ => as_json(old, new),
        }
    }

    /// An envelope, or a payload that has none, as a key of this type holds it.
    pub fn stored(&self, value: Vec<u8>) -> Result<Vec<u8>, Failure> {
        let Some(collection) = self.collection else {
            return Ok(value);
        };
        let mut text = Vec::with_capacity(value.len());
        collection.write(&value, &mut text)?;
        Ok(text)
    }

    /// Appends a new value in `layout`. The same arguments give the same bytes.
    pub fn encode(
        &self,
        layout: &Layout,
        key: &[u8],
        payload: &[u8],
        own: Option<i64>,
        now: i64,
        out: &mut Vec<u8>,
    ) -> Result<Times, Failure> {
        let times = self.times(layout, key, own, now);
        let start = out.len();
        let expires_at = times.expires_at.unwrap_or(now);
        layout.write_at(payload, now, expires_at, &self.zone, out);
        if let Some(collection) = self.collection {
            collection.write(&out.split_off(start), out)?;
        }
        Ok(times)
    }

    /// The times of a value that is written `now`. `own` is its row's lifetime.
    pub fn times(&self, layout: &Layout, key: &[u8], own: Option<i64>, now: i64) -> Times {
        let expiry = self.lifetime.expiry(key, now, own);
        let (expires_at, redis_ttl) = match (self.lifetime.term, own) {
            _ if !layout.is_none() => {
                let at = layout.settle(expiry);
                (
                    Some(at),
                    self.lifetime.hard_ttl.map(|ttl| ttl.millis(at - now)),
                )
            }
            (Term::Never, None) => (None, None),
            _ => {
                let ttl = (expiry.at - now).max(1);
                (Some(now + ttl), Some(ttl))
            }
        };
        Times {
            expires_at,
            redis_ttl,
        }
    }

    /// Refuses to write or delete on a guess at the application's zone.
    pub fn require_zone(&self) -> Result<(), Failure> {
        if self.zone.name().is_some() {
            return Ok(());
        }
        Err(Failure::usage("the expiry is a clock time with no zone")
            .fix("pass the application's, as in --zone Asia/Shanghai, or --zone local"))
    }

    /// Refuses a layout that cannot be written with this zone and this lifetime.
    pub fn check_writable(&self) -> Result<(), Failure> {
        if self.layout.is_none() {
            if self.lifetime.length(time::now(), None) <= 0 {
                return Err(Failure::usage("Redis would delete these keys at once")
                    .fix("with --envelope none the lifetime is the Redis TTL; pass --ttl 30m or --ttl never"));
            }
        } else if matches!(self.lifetime.term, Term::Never) {
            return Err(Failure::usage("--ttl never is for values with no envelope")
                .fix("give the envelope's lifetime, as in --ttl 30m, or pass --envelope none"));
        }
        if self.layout.needs_zone() {
            self.require_zone()?;
        }
        Ok(())
    }
}
