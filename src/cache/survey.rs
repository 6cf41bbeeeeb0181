//! From selectors to entries: each selected key once, with its value and its cache.

use std::collections::VecDeque;

use super::flow::{Pace, Wanted, read_ahead};
use super::{Cache, Caches};
use crate::error::Failure;
use crate::key::{self, Key, LockName};
use crate::run::Run;
use crate::store::{Found, PAGE_KEYS, Scan, Store};
use crate::value::envelope::Value;

/// Keys back to back, since a file may name millions.
#[derive(Default)]
pub struct Names {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Names {
    pub fn push(&mut self, key: &[u8]) {
        self.bytes.extend(key);
        self.ends.push(self.bytes.len());
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, index: usize) -> Option<&[u8]> {
        let start = index
            .checked_sub(1)
            .map_or(Some(&0), |before| self.ends.get(before))?;
        Some(&self.bytes[*start..*self.ends.get(index)?])
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..).map_while(|index| self.get(index))
    }
}

#[derive(Default)]
pub struct Selection {
    pub names: Names,
    pub patterns: Vec<Vec<u8>>,
}

impl Selection {
    pub fn is_one_key(&self) -> bool {
        self.names.len() == 1 && self.patterns.is_empty()
    }

    /// The caches that the selected keys may belong to. Fails on a named key that has no one cache
    /// or no lock name, so that this is found before any work.
    pub fn caches<'c>(&self, caches: &'c Caches) -> Result<Vec<&'c Cache>, Failure> {
        let mut found: Vec<&Cache> = Vec::new();
        let mut add = |cache: &'c Cache| {
            if !found.iter().any(|known| std::ptr::eq(*known, cache)) {
                found.push(cache);
            }
        };
        for key in self.names.iter() {
            let cache = caches.of(key)?;
            cache.lock.name.of(key)?;
            add(cache);
        }
        for pattern in &self.patterns {
            caches.under(pattern)?.into_iter().for_each(&mut add);
        }
        Ok(found)
    }
}

/// The selected keys: first the named ones, then what the patterns match.
pub struct Keys<'a> {
    selection: &'a Selection,
    run: &'a Run,
    named: usize,
    scan: Scan,
    scanned: VecDeque<Key>,
}

impl<'a> Keys<'a> {
    /// With a pattern, progress is counted in keys that the server has looked through.
    pub fn new(
        store: &mut Store,
        selection: &'a Selection,
        run: &'a Run,
    ) -> Result<Keys<'a>, Failure> {
        let patterns = selection.patterns.len() as u64;
        let mut scan = Scan::new(selection.patterns.clone());
        let mut scanned = VecDeque::new();
        let mut size = Some(0);
        if patterns > 0 {
            selection.names.iter().for_each(|key| _ = scan.exclude(key));
            // A server with no SCAN is found out now, before any named key is changed.
            scanned.extend(scan.next(store)?.into_iter().flatten());
            size = store.size()?;
        }
        run.stage(
            "reading",
            size.map(|size| size * patterns + selection.names.len() as u64),
        );
        Ok(Keys {
            selection,
            run,
            named: 0,
            scan,
            scanned,
        })
    }

    /// Up to `most` keys, and whether they were named. None are left when it gives none.
    pub fn next(&mut self, store: &mut Store, most: usize) -> Result<(Vec<Key>, bool), Failure> {
        let names =
            (self.named..self.named + most).map_while(|index| self.selection.names.get(index));
        let names: Vec<Key> = names.map(<[u8]>::to_vec).collect();
        if !names.is_empty() {
            self.named += names.len();
            self.run.advance(names.len() as u64);
            return Ok((names, true));
        }
        while self.scanned.len() < most {
            store.cancel().check()?;
            let Some(page) = self.scan.next(store)? else {
                break;
            };
            self.run.advance(PAGE_KEYS);
            self.scanned.extend(page);
        }
        Ok((
            self.scanned.drain(..most.min(self.scanned.len())).collect(),
            false,
        ))
    }
}

pub struct Entry<'c> {
    pub found: Found,
    pub cache: &'c Cache,
    pub named: bool,
    /// Why `cache` is only a stand-in, for a scanned key that fits two caches or none.
    pub unplaced: Option<Failure>,
}

#[derive(Clone, Copy, Default)]
pub struct Survey {
    pub ttls: bool,
    pub locks: bool,
    pub rate: Option<f64>,
}

impl Survey {
    pub fn run<'c>(
        self,
        store: &mut Store,
        selection: &Selection,
        caches: &'c Caches,
        run: &Run,
        mut each: impl FnMut(&mut Store, Vec<Entry<'c>>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let stand_in = caches
            .other()
            .or_else(|failure| caches.configured.first().ok_or(failure))?;
        let mut keys = Keys::new(store, selection, run)?;
        let next = |store: &mut Store, most| {
            let (keys, named) = keys.next(store, most)?;
            let homes: Vec<_> = keys.iter().map(|key| caches.of(key)).collect();
            let lock = |(key, home): (&Key, &Result<&Cache, Failure>)| {
                let own = home
                    .as_ref()
                    .ok()
                    .and_then(|cache| cache.lock.name.of(key).ok());
                own.map_or_else(|| LockName::Usual.of(key), Ok)
            };
            let locks = keys
                .iter()
                .zip(&homes)
                .filter(|_| self.locks)
                .map(lock)
                .collect::<Result<_, _>>()?;
            Ok(Wanted {
                keys,
                locks,
                with: (homes, named),
            })
        };
        read_ahead(
            store,
            Pace::new(self.rate),
            self.ttls,
            next,
            |store, found, (homes, named)| {
                let entries = found.into_iter().zip(homes).filter_map(|(found, home)| {
                    if home.is_err() && !named && caches.configured.is_empty() {
                        return None;
                    }
                    let (cache, unplaced) = home
                        .map_or_else(|failure| (stand_in, Some(failure)), |cache| (cache, None));
                    // A scanned key that is absent has been deleted since the scan.
                    let wanted = named
                        || found.stored != crate::store::Stored::Absent
                            && !is_lock(&found, cache, caches);
                    wanted.then_some(Entry {
                        found,
                        cache,
                        named,
                        unplaced,
                    })
                });
                each(store, entries.collect())
            },
        )
    }
}

/// A name alone does not settle it: `cache:door:lock` may be a product.
pub fn is_lock(found: &Found, cache: &Cache, caches: &Caches) -> bool {
    let by_rule = caches
        .configured
        .iter()
        .chain([cache])
        .any(|cache| cache.lock.name.covers(&found.key));
    if !by_rule && !LockName::is_common(&found.key) {
        return false;
    }
    match cache.read(&found.stored) {
        Some(Value::Envelope(_)) => false,
        _ => {
            by_rule
                || found
                    .stored
                    .bytes()
                    .is_none_or(|value| !value.starts_with(b"{"))
        }
    }
}

/// A note if keys that match exist under Java-serialized names, within that many pages of a scan.
pub fn java_keys_note(store: &mut Store, patterns: Vec<Vec<u8>>, pages: usize) -> Option<String> {
    let mut scan = Scan::new(
        patterns
            .iter()
            .map(|pattern| key::java_serialized(pattern))
            .collect(),
    );
    let next = |_| {
        scan.next(store)
            .ok()?
            .filter(|_| store.cancel().check().is_ok())
    };
    let example = (0..pages).map_while(next).find_map(|page| {
        page.into_iter()
            .find(|key| key.starts_with(key::JAVA_STRING))
    });
    scan.abandon(store);
    let example = example?;
    Some(format!(
        "keys of that name exist as Java-serialized strings, such as {}; a bare RedisTemplate writes those. \
         Give it a StringRedisSerializer for keys, or use StringRedisTemplate",
        crate::text::printable(example)
    ))
}
