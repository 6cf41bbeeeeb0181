//! A family with some of its values.

use super::kind::{self, FamilyKind};
use crate::error::Failure;
use crate::key::{Family, Key};
use crate::run::Run;
use crate::store::{Collections, Found, Store, Stored};
use crate::time::{self, Zone};
use crate::value::collection::RedisType;
use crate::value::envelope::{self, Envelope, Value};

const MOST_VALUES: usize = 100;
/// A collection with more is not read.
const MOST_ITEMS: u64 = 10_000;
/// Large values are read until one of these is spent, but two of a family are read past the first.
const BYTES_A_FAMILY: u64 = 1 << 20;
const BYTES_IN_ALL: u64 = 64 << 20;

pub struct Sampled {
    pub family: Family,
    /// In the whole database.
    pub count: u64,
    pub kind: FamilyKind,
    pub values: Vec<Found>,
    pub read_at: i64,
}

pub fn each(store: &mut Store, families: Vec<Family>, run: &Run) -> Result<Vec<Sampled>, Failure> {
    let mut bytes_left = BYTES_IN_ALL;
    let mut sampled = Vec::new();
    for family in families {
        run.cancel.check()?;
        let keys = affordable(store, family.keys(), &mut bytes_left)?;
        let mut values = store.read(keys)?;
        values.retain(|found| found.stored != Stored::Absent);
        sampled.push(Sampled::new(family, values));
        run.advance(1);
    }
    Ok(sampled)
}

/// Reads the families of hashes and collections too, and lets `store` go on doing so.
pub fn read_collections(store: &mut Store, families: &mut [Sampled]) -> Result<(), Failure> {
    let mut bytes_left = BYTES_IN_ALL;
    let mut expected = Vec::new();
    for sampled in families {
        let (FamilyKind::Collection, Some(redis_type), Some(template)) = (
            sampled.kind,
            sampled.redis_type().and_then(RedisType::named),
            sampled.family.numbered_template(),
        ) else {
            continue;
        };
        expected.push((Some(template), redis_type));
        store.expect(Collections::of(expected.clone()));
        let mut keys = affordable(store, sampled.family.keys(), &mut bytes_left)?;
        let read = store
            .counts(keys.iter().map(Vec::as_slice), redis_type)
            .and_then(|counts| {
                let mut counts = counts.into_iter();
                keys.retain(|_| counts.next().is_some_and(|count| count <= MOST_ITEMS));
                store.read(keys)
            });
        let mut values = match read {
            Err(failure) if failure.needs_the_user() => continue,
            values => values?,
        };
        values.retain(|found| found.stored.redis_type() == Some(redis_type));
        if !values.is_empty() {
            sampled.values = values;
        }
    }
    Ok(())
}

/// None if the user's ACL hides their values.
fn affordable(store: &mut Store, keys: &[Key], bytes_left: &mut u64) -> Result<Vec<Key>, Failure> {
    let keys = &keys[..keys.len().min(MOST_VALUES)];
    if store.objection(&keys[0], &[b"PTTL", &keys[0]])?.is_some() {
        return Ok(Vec::new());
    }
    let mut chosen = Vec::new();
    let mut bytes = 0;
    for (key, length) in keys
        .iter()
        .zip(store.lengths(keys.iter().map(Vec::as_slice))?)
    {
        let is_wanted = chosen.len() < 2 || bytes + length <= BYTES_A_FAMILY;
        if is_wanted && length <= *bytes_left / 4 {
            chosen.push(key.clone());
            bytes += length;
            *bytes_left -= length;
        }
    }
    Ok(chosen)
}

impl Sampled {
    pub(super) fn new(family: Family, values: Vec<Found>) -> Sampled {
        Sampled {
            count: family.count(),
            kind: kind::of(&family, &values),
            family,
            values,
            read_at: time::now(),
        }
    }

    /// The Redis type of most of its keys.
    pub fn redis_type(&self) -> Option<&str> {
        kind::commonest(self.values.iter().map(|found| match &found.stored {
            Stored::Other(name) => name.as_str(),
            Stored::Collection(redis_type, _) => redis_type.name(),
            _ => "string",
        }))
    }

    pub fn strings(&self) -> impl Iterator<Item = &[u8]> {
        self.values.iter().filter_map(|found| found.stored.bytes())
    }

    /// What the application writes for "no such item", if a sample is that.
    pub fn null_marker(&self) -> Option<&[u8]> {
        let is_known = |value: &&[u8]| matches!(envelope::read(value, None), Value::Null);
        kind::own_null_marker(&self.values).or_else(|| self.strings().find(is_known))
    }

    pub fn is_data(value: &[u8], null_marker: Option<&[u8]>) -> bool {
        Some(value) != null_marker && !matches!(envelope::read(value, None), Value::Null)
    }

    /// Its strings that are no null markers.
    pub fn data(&self) -> impl Iterator<Item = &[u8]> {
        let marker = self.null_marker();
        self.strings()
            .filter(move |value| Sampled::is_data(value, marker))
    }

    pub fn envelopes(&self) -> impl Iterator<Item = Envelope<'_>> {
        self.strings()
            .filter_map(|bytes| match envelope::discover(bytes, None) {
                Value::Envelope(envelope) => Some(envelope),
                _ => None,
            })
    }

    /// What its foreign values are.
    pub fn foreign_format(&self) -> Option<String> {
        self.strings()
            .find_map(|bytes| match envelope::discover(bytes, None) {
                Value::Foreign(foreign) => Some(foreign.what),
                _ => None,
            })
    }

    /// The median length of its strings.
    pub fn bytes(&self) -> Option<u64> {
        let strings = self
            .values
            .iter()
            .filter_map(|found| found.stored.bytes_of(None));
        let mut lengths: Vec<usize> = strings.map(<[u8]>::len).collect();
        lengths.sort_unstable();
        lengths.get(lengths.len() / 2).map(|length| *length as u64)
    }

    /// The longest time that a value has left: until it goes stale, or else until Redis deletes it.
    /// It is negative if all are stale.
    pub fn longest_life(&self, zone: &Zone) -> Option<i64> {
        if self.kind != FamilyKind::Envelope {
            return self.values.iter().filter_map(|found| found.ttl).max();
        }
        let latest = self.envelopes().map(|envelope| envelope.expires_at(zone));
        Some(latest.max()?.saturating_sub(time::now()))
    }
}
