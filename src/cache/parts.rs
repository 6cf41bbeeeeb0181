//! One cache: its keys, its value format, its lock rule and its origin.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use super::deserializer::Deserializer;
use crate::error::Failure;
use crate::json::Kind;
use crate::key::{Key, KeyFit, LockName, Template};
use crate::run::Run;
use crate::source::{Followed, Grouping, Shape, Source, TableRule};
use crate::store::{Lease, LockKind, Stored};
use crate::text::printable;
use crate::time::{SECOND, Zone, duration};
use crate::value::collection::{Collection, KeyType, RedisType};
use crate::value::drift::{How, Mismatch, Outline};
use crate::value::envelope::{Envelope, Foreign, ForeignKind, Value};
use crate::value::format::Format;
use crate::value::payload::Payload;

const ELEMENTS_OUTLINED: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OnGone {
    /// Leave the old value, and exit 1
    #[default]
    Keep,
    /// Delete the key
    Delete,
    /// Write a null marker that lasts --null-ttl
    Null,
}

#[derive(Clone)]
pub struct Keys {
    pub template: Option<Template>,
}

impl Keys {
    /// Whether its absence from the source shows that a scanned key's item is gone.
    pub fn surely_include(&self, key: &[u8]) -> bool {
        let fits = |template: &Template| template.fit(key) == Some(KeyFit::Tight);
        self.template.as_ref().is_none_or(fits)
    }
}

#[derive(Clone)]
pub struct LockRule {
    pub name: LockName,
    pub kind: LockKind,
    pub ttl: i64,
    pub wait: Duration,
}

impl LockRule {
    pub fn lease(&self, name: Key) -> Lease {
        Lease::new(name, self.kind, self.ttl)
    }

    /// The lock to look at, also for a key that does not fit the rule.
    pub fn likely_name(&self, key: &[u8]) -> Key {
        self.name.of(key).unwrap_or_else(|_| LockName::usual(key))
    }
}

#[derive(Clone)]
pub struct Origin {
    /// A configured source that is broken matters only to a run that needs it.
    pub source: Result<Option<Source>, Failure>,
    pub shape: Shape,
    /// The command reads every row, and not just those of some keys.
    pub is_read_whole: bool,
    pub min_rows: u64,
    pub load_timeout: Duration,
}

impl Origin {
    /// The template that this run's payloads come from.
    pub fn payload_template(&self) -> Option<&Payload> {
        match self.source {
            Ok(Some(_)) => self.shape.payload.as_ref(),
            _ => None,
        }
    }

    /// Whether this run's payloads are surely JSON objects or arrays, made from whole rows.
    pub fn gives_objects(&self) -> bool {
        let shape = &self.shape;
        match (&self.source, &shape.payload) {
            _ if shape.grouping.is_some() => true,
            (Ok(Some(_)), Some(template)) => template.specimen().starts_with(b"{"),
            (Ok(Some(source)), None) => {
                source.can_list_rows() && shape.key.is_some() && shape.value.is_none()
            }
            _ => false,
        }
    }

    pub fn source(&self) -> Result<Option<&Source>, Failure> {
        match &self.source {
            Ok(source) => Ok(source.as_ref()),
            Err(failure) => Err(failure.clone()),
        }
    }

    pub fn required_source(&self) -> Result<&Source, Failure> {
        self.source()?
            .ok_or_else(|| Failure::usage("there is no source of rows"))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OnChange {
    /// Load the key's row, and write it
    #[default]
    Reload,
    /// Mark the key stale, for the application to rebuild
    Expire,
    /// Delete the key
    Delete,
}

/// How many of a cache's keys one pass may remove.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MaxGone {
    /// A tenth, and at least ten.
    #[default]
    Usual,
    Percent(f64),
    Keys(u64),
}

impl MaxGone {
    pub fn of(self, keys: u64) -> u64 {
        match self {
            MaxGone::Usual => (keys / 10).max(10),
            MaxGone::Percent(percent) => (keys as f64 * percent / 100.0) as u64,
            MaxGone::Keys(most) => most,
        }
    }
}

/// How cachectl itself goes about its work on a cache.
#[derive(Clone)]
pub struct Policy {
    pub rate: Option<f64>,
    /// The application owns a value once it exists, so no row replaces it.
    pub only_missing: bool,
    pub concurrency: usize,
    pub on_gone: OnGone,
    pub stale_for: i64,
    pub max_gone: MaxGone,
    /// `None` leaves it to the format.
    pub existing_only: Option<bool>,
    /// A column that grows with each change of its row.
    pub changed_column: Option<String>,
    pub on_change: OnChange,
    pub tables: Vec<TableRule>,
    pub publication: String,
    pub watch: bool,
}

/// One family of keys, as the application keeps it: flags and config, merged and validated.
#[derive(Clone)]
pub struct Cache {
    pub name: Option<String>,
    pub keys: Keys,
    pub format: Format,
    pub lock: LockRule,
    pub origin: Origin,
    pub policy: Policy,
    /// `--reader`.
    pub reader: Option<Arc<Deserializer>>,
    /// Why its format is not known, as when its `like` key is missing.
    pub unusable: Option<Failure>,
}

impl Cache {
    pub fn template(&self) -> Option<&Template> {
        self.keys.template.as_ref()
    }

    /// Its keys and their type, if they are collections.
    pub fn expected_collection(&self) -> Option<(Option<Template>, RedisType)> {
        Some((self.template().cloned(), self.format.redis_type()?))
    }

    /// Whether `sync` fills absent keys. The application does that itself for a string with no
    /// envelope, on a miss.
    pub fn creates_keys(&self) -> bool {
        let is_cache_aside = self.format.layout.is_none() && self.format.collection.is_none();
        !self.policy.existing_only.unwrap_or(is_cache_aside)
    }

    /// What a feed needs to know of it. The feed's news will have this `number`.
    pub fn followed(&self, number: usize) -> Result<Followed, Failure> {
        Ok(Followed {
            cache: number,
            name: self.name.clone(),
            database: match self.origin.source()? {
                Some(Source::Sql(database)) => Some(database.clone()),
                _ => None,
            },
            shape: self.origin.shape.clone(),
            has_passes: self.policy.on_change == OnChange::Reload,
            tables: self.policy.tables.clone(),
            publication: self.policy.publication.clone(),
        })
    }

    pub fn is(&self, other: &Cache) -> bool {
        std::ptr::eq(self, other)
    }

    pub fn usable(&self) -> Result<&Cache, Failure> {
        match &self.unusable {
            Some(failure) => Err(failure.clone()),
            None => Ok(self),
        }
    }

    /// The rate for work that spans several caches.
    pub fn slowest<'a>(caches: impl IntoIterator<Item = &'a Cache>) -> Option<f64> {
        let rates = caches.into_iter().filter_map(|cache| cache.policy.rate);
        rates.reduce(f64::min)
    }

    /// `None` for an absent key.
    pub fn read<'a>(&self, stored: &'a Stored) -> Option<Value<'a>> {
        let foreign = |kind, what: String| Some(Value::Foreign(Foreign::new(kind, what)));
        match stored {
            Stored::Absent => None,
            Stored::Bytes(raw) | Stored::Collection(_, raw) => match stored.redis_type() {
                found if found == self.format.redis_type() => Some(self.format.read(raw)),
                other => {
                    let name = other.map_or("string", RedisType::name);
                    foreign(ForeignKind::OtherType, format!("a Redis {name}"))
                }
            },
            Stored::Other(name) => {
                let kind = if stored.is_binary_collection() {
                    ForeignKind::Format
                } else {
                    ForeignKind::OtherType
                };
                foreign(kind, format!("a Redis {}", printable(name)))
            }
            Stored::Unreadable(error) => {
                foreign(ForeignKind::Format, format!("unreadable ({error})"))
            }
        }
    }

    /// The payload of a value in this cache's format.
    pub fn payload<'a>(&self, stored: &'a Stored) -> Option<Cow<'a, [u8]>> {
        self.format
            .payload_of(stored.bytes_of(self.format.redis_type())?)
    }

    /// The same, only for a cache whose values have no envelope.
    pub fn plain_payload<'a>(&self, stored: &'a Stored) -> Option<Cow<'a, [u8]>> {
        if self.format.layout.is_none() && matches!(self.read(stored), Some(Value::Plain)) {
            return Some(self.format.payload_of_plain(stored.bytes()?));
        }
        None
    }

    /// The first `most` parts of a payload that one row each has made. Usually that is all of it.
    pub fn elements<'a>(&self, payload: &'a [u8], most: usize) -> Vec<Cow<'a, [u8]>> {
        match (&self.origin.shape.grouping, self.format.collection) {
            (None, _) => vec![payload.into()],
            (Some(_), Some(collection)) => {
                let elements = collection.elements(payload, most).into_iter();
                elements.map(Cow::Owned).collect()
            }
            (Some(grouping), None) => {
                let elements = grouping.array.elements(payload).into_iter();
                elements.take(most).map(Cow::Borrowed).collect()
            }
        }
    }

    /// The names and types that the rows of a payload have, for the guard.
    pub fn outline(&self, payload: &[u8]) -> Outline {
        let mut outline = Outline::default();
        self.add_to_outline(payload, &mut outline);
        outline
    }

    pub fn add_to_outline(&self, payload: &[u8], outline: &mut Outline) {
        if self.format.collection.is_none() {
            return outline.add(payload);
        }
        for element in self.elements(payload, ELEMENTS_OUTLINED) {
            outline.add(&element);
        }
    }

    /// Whether a reader could see it. Where text is stored bare, `"7"` and `7` are the same.
    pub fn can_show(&self, mismatch: &Mismatch) -> bool {
        let is_bare = self.format.collection.is_some_and(|one| !one.is_quoted);
        let How::Type { new, live } = mismatch.how else {
            return true;
        };
        let is_scalar = |kind| !matches!(kind, Kind::Object | Kind::Array);
        let is_the_same_bare = match self.origin.shape.grouping {
            Some(_) => mismatch.path.is_empty() && is_scalar(new) && is_scalar(live),
            // A field's text may be JSON.
            None => {
                let is_field = self.format.layout.is_none() && !mismatch.path.contains(['.', '[']);
                is_field && (new == Kind::String || is_scalar(new) && is_scalar(live))
            }
        };
        !(is_bare && is_the_same_bare)
    }

    /// Makes its keys another type, as their live values show.
    pub fn adopt_type(&mut self, key_type: KeyType, is_quoted: bool, grouping: Option<Grouping>) {
        self.format.collection = Collection::of(key_type, is_quoted);
        self.origin.shape.is_hash = key_type == KeyType::Hash && grouping.is_none();
        self.origin.shape.grouping = grouping.map(|grouping| Grouping {
            is_quoted,
            ..grouping
        });
    }

    /// An envelope's expiry, for reading only: it may rest on a guess at the zone, and says so.
    pub fn expiry_of(&self, envelope: &Envelope, run: &Run) -> i64 {
        note_assumed_zone(envelope, &self.format.zone, run);
        envelope.expires_at(&self.format.zone)
    }

    /// Refuses, before any work, a lifetime that would doom keys, and warns of one that is unwise.
    pub fn check_lifetime(&self, length: i64, run: &Run) -> Result<(), Failure> {
        self.format.lifetime.check_hard_ttl(length)?;
        if length <= 0 {
            run.warn("the expiry is not in the future, so the keys are stale as soon as they are written");
        } else if length < 30 * SECOND {
            run.warn(format!(
                "a logical lifetime of {} is under 30s, so the cache will rebuild almost constantly",
                duration::show(length)
            ));
        }
        Ok(())
    }

    /// The lifetime of a value that is written now, before jitter.
    pub fn usual_lifetime(&self) -> i64 {
        self.format.lifetime.length(crate::time::now(), None)
    }
}

pub fn note_assumed_zone(envelope: &Envelope, zone: &Zone, run: &Run) {
    if envelope.needs_zone() && zone.name().is_none() {
        run.note(
            "these expiries carry no zone, so this machine's is assumed; pass --zone if the \
             application's differs",
        );
    }
}

pub fn warn_of_extra_members(envelope: &Envelope, run: &Run) {
    if envelope.extra_members().len() > 0 {
        run.warn(
            "a value has fields beyond data and expiry, so it may not be an envelope; see \
             cachectl inspect",
        );
    }
}

/// Completes "it ...".
pub fn describe(value: Option<&Value>) -> String {
    match value {
        None => "does not exist".to_owned(),
        Some(Value::Envelope(_)) => "is an envelope".to_owned(),
        Some(Value::Null) => "is a null marker".to_owned(),
        Some(Value::Plain) => "is a plain value with no envelope".to_owned(),
        Some(Value::Malformed(why)) => format!("is a malformed envelope: {why}"),
        Some(Value::Foreign(foreign)) => format!("is {}", foreign.what),
    }
}
