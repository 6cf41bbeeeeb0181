//! The one way to look at a few live values: for the guards, for `doctor` and for `--like`.

use super::{Cache, Caches, describe};
use crate::error::Failure;
use crate::key::{self, Key};
use crate::run::Run;
use crate::store::{Found, Scan, Store, Stored};
use crate::text::printable;
use crate::time;
use crate::value::envelope::LiveLifetime;
use crate::value::envelope::{self, HardTtl, Layout, Value};

/// A scan stops at whichever it reaches first.
#[derive(Clone, Copy)]
pub struct Limit {
    pub keys: usize,
    pub pages: usize,
}

/// Some of the keys that match, or `None` where the server cannot be scanned.
pub fn scan(
    store: &mut Store,
    patterns: Vec<Vec<u8>>,
    limit: Limit,
    is_wanted: impl Fn(&[u8]) -> bool,
) -> Result<Option<Vec<Key>>, Failure> {
    let mut scan = Scan::new(patterns);
    let mut keys = Vec::new();
    for _ in 0..limit.pages {
        store.cancel().check()?;
        match scan.next(store) {
            Ok(Some(page)) => keys.extend(page.into_iter().filter(|key| is_wanted(key))),
            Ok(None) => break,
            Err(failure) if failure.needs_the_user() => return Ok(None),
            Err(failure) => return Err(failure),
        }
        if keys.len() >= limit.keys {
            break;
        }
    }
    scan.abandon(store);
    keys.truncate(limit.keys);
    Ok(Some(keys))
}

/// Those of the keys that exist and are not locks.
pub fn values(
    store: &mut Store,
    keys: Vec<Key>,
    cache: &Cache,
    caches: &Caches,
) -> Result<Vec<Found>, Failure> {
    let mut found = store.read(keys)?;
    found.retain(|found| found.stored != Stored::Absent && !caches.is_lock(found, cache));
    Ok(found)
}

/// Values of keys that are surely the cache's. `None` where the server cannot be scanned.
pub fn of_cache(
    store: &mut Store,
    cache: &Cache,
    caches: &Caches,
    limit: Limit,
) -> Result<Option<Vec<Found>>, Failure> {
    let patterns = cache.template().map(|template| template.pattern());
    let is_own = |key: &[u8]| caches.belongs_to(cache, key);
    match scan(store, patterns.into_iter().collect(), limit, is_own)? {
        Some(keys) => Ok(Some(values(store, keys, cache, caches)?)),
        None => Ok(None),
    }
}

/// Warns if keys that match exist under Java-serialized names, within that many pages of a scan.
pub fn warn_of_java_keys(store: &mut Store, patterns: &[Vec<u8>], pages: usize, run: &Run) {
    let patterns = patterns.iter().map(|pattern| key::java_serialized(pattern));
    let limit = Limit { keys: 1, pages };
    let found = scan(store, patterns.collect(), limit, |key| {
        key.starts_with(key::JAVA_STRING)
    });
    // It is only a hint, so a failure is left for the work itself to meet.
    if let Some(example) = found.ok().flatten().and_then(|mut keys| keys.pop()) {
        run.warn(format!(
            "keys of that name exist as Java-serialized strings, such as {}; a bare RedisTemplate \
             writes those. Give it a StringRedisSerializer for keys, or use StringRedisTemplate",
            printable(example)
        ));
    }
}

/// Reads the layouts that `--like` points at. A cache whose key shows none becomes unusable.
pub fn take_layouts(store: &mut Store, caches: &mut Caches) -> Result<(), Failure> {
    for cache in caches.each_mut() {
        let Some(key) = cache.format.like.take() else {
            continue;
        };
        let found = store.read_one(&key)?;
        if let Err(failure) = take_layout(cache, &found) {
            let failure = failure.at(format!("--like {}", printable(&key)));
            let failure = failure.in_cache(cache.name.as_deref());
            cache.unusable = Some(failure);
        }
    }
    Ok(())
}

fn take_layout(cache: &mut Cache, found: &Found) -> Result<(), Failure> {
    let fallback = &cache.format.layout;
    let stored = found.stored.bytes().unwrap_or_default();
    let value = cache.read(&found.stored);
    let mut hard_ttl = cache.format.lifetime.hard_ttl;
    let layout = match (value, envelope::suspected(stored)) {
        (Some(Value::Envelope(envelope)), _)
        | (Some(Value::Plain | Value::Malformed(_) | Value::Foreign(_)), Some(envelope)) => {
            let left = envelope
                .expires_at(&cache.format.zone)
                .saturating_sub(time::now());
            let margin = found.ttl.map(|ttl| ttl.saturating_sub(left));
            // One key shows a rule only if Redis deletes it at its very expiry.
            if let Some(ttl @ HardTtl::AfterExpiry(0)) = HardTtl::shown_by([margin].into_iter()) {
                hard_ttl = hard_ttl.or(Some(ttl));
            }
            envelope.layout(fallback)?
        }
        (Some(Value::Plain), None) => Layout::of_plain(stored),
        (other, _) => {
            return Err(Failure::usage(format!("it {}", describe(other.as_ref())))
                .fix("name a key that the application wrote, or use --envelope"));
        }
    };
    cache.format.lifetime.hard_ttl = hard_ttl;
    cache.format.adopt(layout);
    cache.format.adopt_lifetime(LiveLifetime::of([found.ttl]));
    Ok(())
}
