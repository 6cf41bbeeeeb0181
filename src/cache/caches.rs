//! The caches in play, and how a key finds its own.

use super::Cache;
use crate::error::{Exit, Failure};
use crate::key::{self, LockName, Template};
use crate::run::Run;
use crate::store::{Collections, Found};
use crate::text::{list, printable};
use crate::value::envelope::Value;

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

    /// The same without the unusable ones, each of which gets a warning.
    pub fn usable(&self, run: &Run) -> Result<Vec<&Cache>, Failure> {
        let usable = keep_usable(self.all()?)?;
        for failure in self
            .configured
            .iter()
            .filter_map(|cache| cache.unusable.clone())
        {
            run.warn(format!("{failure}\nthat cache is left out"));
        }
        Ok(usable)
    }

    /// The least that a run over [`Self::usable`] exits with: one that left a cache out is not done.
    pub fn exit(&self) -> Exit {
        if self.configured.iter().any(|cache| cache.unusable.is_some()) {
            Exit::No
        } else {
            Exit::Done
        }
    }

    pub fn other(&self) -> Result<&Cache, Failure> {
        self.other.as_ref().map_err(Failure::clone)
    }

    /// The cache whose template fits best.
    pub fn of(&self, key: &[u8]) -> Result<&Cache, Failure> {
        if self.configured.is_empty() {
            return self.unless_left_out(self.other()?, key);
        }
        let fit = |cache: &Cache| cache.template()?.rank(key);
        let Some(best) = self.configured.iter().filter_map(fit).max() else {
            return self.other();
        };
        let mut fitting = self
            .configured
            .iter()
            .filter(|cache| fit(cache) == Some(best));
        match (fitting.next(), fitting.next()) {
            (Some(first), Some(second)) => {
                let names = list(
                    [first, second]
                        .iter()
                        .filter_map(|cache| cache.name.as_ref()),
                );
                let message = format!("{} fits two caches ({names})", printable(key));
                Err(Failure::usage(message).fix("choose one with --cache"))
            }
            (Some(only), None) => Ok(only),
            (None, _) => self.other(),
        }
    }

    /// Whether a scanned key is surely this cache's and no other's.
    pub fn belongs_to(&self, cache: &Cache, key: &[u8]) -> bool {
        cache.keys.surely_include(key) && self.of(key).is_ok_and(|own| own.name == cache.name)
    }

    fn unless_left_out<'a>(&self, only: &'a Cache, key: &[u8]) -> Result<&'a Cache, Failure> {
        let Some(template) = only.template() else {
            return Ok(only);
        };
        if only.name.is_none() && self.left_out.is_empty() {
            return Ok(only);
        }
        let own = template.rank(key);
        let fits_better = |(_, other): &&(String, Template)| own.is_some() && other.rank(key) > own;
        let why = match (self.left_out.iter().find(fits_better), &only.name) {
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
        let given = key::stem(pattern);
        let overlaps = |cache: &&Cache| {
            let own = cache.template().map(Template::pattern).unwrap_or_default();
            let own = key::stem(&own);
            own.starts_with(given) || given.starts_with(own)
        };
        let mut found: Vec<&Cache> = self.configured.iter().filter(overlaps).collect();
        if found.is_empty() {
            found.push(self.other()?);
        }
        Ok(found)
    }

    /// Whether a key is some other key's lock. A name alone does not settle it: `cache:door:lock`
    /// may be a product.
    pub fn is_lock(&self, found: &Found, cache: &Cache) -> bool {
        let mut rules = self.configured.iter().chain([cache]);
        let by_rule = rules.any(|cache| cache.lock.name.covers(&found.key));
        if !by_rule && !LockName::is_common(&found.key) {
            return false;
        }
        let is_object = found
            .stored
            .bytes_of(None)
            .is_some_and(|value| value.starts_with(b"{"));
        match cache.read(&found.stored) {
            Some(Value::Envelope(_)) => false,
            _ => by_rule || !is_object,
        }
    }

    /// The keys that a store is to read as collections.
    pub fn collections(&self) -> Collections {
        let all = self.configured.iter().chain(&self.other);
        Collections::of(all.filter_map(Cache::expected_collection).collect())
    }

    pub fn each_mut(&mut self) -> impl Iterator<Item = &mut Cache> {
        self.configured.iter_mut().chain(&mut self.other)
    }

    /// Whether some format is to be taken from a live key.
    pub fn needs_server(&self) -> bool {
        let mut all = self.configured.iter().chain(&self.other);
        all.any(|cache| cache.format.like.is_some() || cache.format.learn)
    }
}

/// Fails only if none is left.
pub(super) fn keep_usable(mut caches: Vec<&Cache>) -> Result<Vec<&Cache>, Failure> {
    if caches.iter().all(|cache| cache.unusable.is_some())
        && let Some(first) = caches.first()
    {
        first.usable()?;
    }
    caches.retain(|cache| cache.unusable.is_none());
    Ok(caches)
}
