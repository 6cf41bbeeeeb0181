//! The operations on a cache. They hand what happens to a sink and print nothing.

pub mod backup;
pub mod census;
pub mod change;
pub mod doctor;
mod drift;
pub mod edits;
mod flow;
mod lock;
pub mod outcome;
pub mod preheat;
pub mod read_through;
pub mod refresh;
mod replace;
pub mod restore;
pub mod survey;
pub mod unlock;
pub mod verify;
pub mod write_through;

use std::time::Duration;

use crate::error::Failure;
use crate::key::{Fit, LockName, Template};
use crate::run::Run;
use crate::source::{Shape, Source};
use crate::store::{LockKind, Store, Stored};
use crate::text::{list, printable};
use crate::time::{self, Zone};
use crate::value::envelope::{self, Envelope, Value};
use crate::value::format::Format;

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

#[derive(Clone)]
pub struct LockRule {
    pub name: LockName,
    pub kind: LockKind,
    pub ttl: i64,
    pub wait: Duration,
}

#[derive(Clone)]
pub struct Origin {
    /// A configured source that is broken matters only to a run that needs it.
    pub source: Result<Option<Source>, Failure>,
    pub shape: Shape,
    pub min_rows: u64,
    pub load_timeout: Duration,
}

#[derive(Clone)]
pub struct Policy {
    pub rate: Option<f64>,
    pub concurrency: usize,
    pub on_gone: OnGone,
    pub stale_for: i64,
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
    pub unusable: Option<Failure>,
}

impl Cache {
    pub fn template(&self) -> Option<&Template> {
        self.origin.shape.key.as_ref()
    }

    pub fn source(&self) -> Result<Option<&Source>, Failure> {
        self.origin
            .source
            .as_ref()
            .map(Option::as_ref)
            .map_err(Failure::clone)
    }

    /// Whether its absence from the source shows that a scanned key's item is gone.
    pub fn surely_owns(&self, key: &[u8]) -> bool {
        self.template()
            .is_none_or(|template| template.fit(key) == Some(Fit::Tight))
    }

    /// The rate for work that spans several caches.
    pub fn slowest<'a>(caches: impl IntoIterator<Item = &'a Cache>) -> Option<f64> {
        caches
            .into_iter()
            .filter_map(|cache| cache.policy.rate)
            .reduce(f64::min)
    }

    /// `None` for an absent key.
    pub fn read<'a>(&self, stored: &'a Stored) -> Option<Value<'a>> {
        match stored {
            Stored::Absent => None,
            Stored::Bytes(raw) if *raw == self.format.null.bytes => Some(Value::Null),
            Stored::Bytes(raw) => Some(envelope::read(
                raw,
                self.format.layout_is_named.then_some(&self.format.layout),
            )),
            Stored::Other(kind) => Some(Value::Foreign(format!("a Redis {}", printable(kind)))),
        }
    }

    /// An envelope's expiry, for reading only: it may rest on a guess at the zone, and says so.
    pub fn expiry_of(&self, envelope: &Envelope, run: &Run) -> i64 {
        note_assumed_zone(envelope, &self.format.zone, run);
        envelope.expires_at(&self.format.zone)
    }

    /// Refuses to write or delete on a guess at the application's zone.
    pub fn knows_zone(&self, needed: bool) -> Result<(), Failure> {
        if !needed || self.format.zone.name().is_some() {
            return Ok(());
        }
        Err(Failure::usage("the expiry is a clock time with no zone")
            .fix("pass the application's, as in --zone Asia/Shanghai, or --zone local"))
    }

    /// Refuses, before any work, a lifetime that would doom keys, and warns of one that is unwise.
    pub fn check_lifetime(&self, length: i64, run: &Run) -> Result<(), Failure> {
        self.format.lifetime.check_hard_ttl(length)?;
        if length <= 0 {
            run.warn("the expiry is not in the future, so the keys are stale as soon as they are written");
        } else if length < 30 * time::SECOND {
            run.warn(&format!(
                "a logical lifetime of {} is under 30s, so the cache will rebuild almost constantly",
                time::duration::show(length)
            ));
        }
        Ok(())
    }

    fn take_layout_from_like(&mut self, store: &mut Store) -> Result<(), Failure> {
        let Some(key) = self.format.like.take() else {
            return Ok(());
        };
        let found = store.read_one(&key)?;
        let place = format!("--like {}", printable(&key));
        self.format.layout = match self.read(&found.stored) {
            Some(Value::Envelope(envelope)) => envelope
                .layout(&self.format.layout)
                .map_err(|e| e.at(place))?,
            other => {
                return Err(Failure::usage(format!(
                    "{place}: it {}",
                    replace::describe(other.as_ref())
                ))
                .fix("name a key that the application wrote, or use --envelope"));
            }
        };
        self.format.layout_is_named = true;
        Ok(())
    }
}

pub fn note_assumed_zone(envelope: &Envelope, zone: &Zone, run: &Run) {
    if envelope.needs_zone() && zone.name().is_none() {
        run.note(
                "these expiries carry no zone, so this machine's is assumed; pass --zone if the application's differs",
            );
    }
}

/// The caches in play, and how a key finds its own.
pub struct Caches {
    /// Those with a name in the config file. Empty when the flags describe just one cache.
    pub configured: Vec<Cache>,
    /// For every other key. Flags that suit the configured caches need not suit this one.
    pub other: Result<Cache, Failure>,
    /// Configured caches that `--cache` or `--key` has put out of play. Their keys are not `other`'s.
    pub left_out: Vec<(String, Template)>,
}

impl Caches {
    /// What a command with no selector covers.
    pub fn all(&self) -> Result<Vec<&Cache>, Failure> {
        if self.configured.is_empty() {
            Ok(vec![self.other()?])
        } else {
            Ok(self.configured.iter().collect())
        }
    }

    pub fn other(&self) -> Result<&Cache, Failure> {
        self.other.as_ref().map_err(Failure::clone)
    }

    /// The cache whose template fits best.
    pub fn of(&self, key: &[u8]) -> Result<&Cache, Failure> {
        let fit = |cache: &Cache| cache.template()?.fit(key);
        if self.configured.is_empty() {
            return self.unless_left_out(self.other()?, key);
        }
        let best = self.configured.iter().filter_map(fit).max();
        let mut fitting = self
            .configured
            .iter()
            .filter(|cache| best.is_some() && fit(cache) == best);
        match (fitting.next(), fitting.next()) {
            (None, _) => self.other(),
            (Some(cache), None) => Ok(cache),
            (Some(a), Some(b)) => {
                let names = list([a, b].iter().filter_map(|cache| cache.name.as_ref()));
                Err(
                    Failure::usage(format!("{} fits two caches ({names})", printable(key)))
                        .fix("choose one with --cache"),
                )
            }
        }
    }

    fn unless_left_out<'a>(&self, only: &'a Cache, key: &[u8]) -> Result<&'a Cache, Failure> {
        let Some(template) = only.template() else {
            return Ok(only);
        };
        let own = template.fit(key);
        let better = self
            .left_out
            .iter()
            .find(|(_, other)| own.is_some() && other.fit(key) > own);
        let why = match (better, &only.name) {
            (Some((name, _)), _) => format!("belongs to the cache {name}"),
            (None, Some(name)) if own.is_none() => {
                format!("does not fit the cache {name}, whose keys are {template}")
            }
            _ => return Ok(only),
        };
        Err(Failure::usage(format!("{} {why}", printable(key))).fix("leave out --cache and --key"))
    }

    /// The caches whose keys a pattern could match.
    pub fn under(&self, pattern: &[u8]) -> Result<Vec<&Cache>, Failure> {
        let stem = |pattern: &[u8]| {
            pattern
                .split(|byte| b"*?[".contains(byte))
                .next()
                .unwrap_or_default()
                .to_vec()
        };
        let overlaps = |cache: &&Cache| {
            let (own, given) = (
                stem(&cache.template().map(Template::pattern).unwrap_or_default()),
                stem(pattern),
            );
            own.starts_with(&given) || given.starts_with(&own)
        };
        let found: Vec<&Cache> = self.configured.iter().filter(overlaps).collect();
        if found.is_empty() {
            Ok(vec![self.other()?])
        } else {
            Ok(found)
        }
    }

    pub fn needs_server(&self) -> bool {
        self.configured
            .iter()
            .chain(&self.other)
            .any(|cache| cache.format.like.is_some() || cache.format.learn)
    }

    /// Reads the layouts that `--like` points at.
    pub fn resolve(&mut self, store: &mut Store) -> Result<(), Failure> {
        self.configured
            .iter_mut()
            .chain(&mut self.other)
            .try_for_each(|cache| cache.take_layout_from_like(store))
    }
}
