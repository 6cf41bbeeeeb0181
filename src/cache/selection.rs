//! The keys that a command is for: some named, and some that patterns match.

use std::collections::VecDeque;

use super::caches::keep_usable;
use super::{Cache, Caches};
use crate::error::Failure;
use crate::key::{Fingerprint, Key, Seen};
use crate::run::Run;
use crate::store::{PAGE_KEYS, Scan, Store};
use crate::text::printable;

/// Pages scanned for one batch. Where few keys match, the caller then gets its turn all the same.
const PAGES_AT_ONCE: usize = 32;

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

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn get(&self, index: usize) -> Option<&[u8]> {
        let end = *self.ends.get(index)?;
        let start = if index == 0 { 0 } else { self.ends[index - 1] };
        Some(&self.bytes[start..end])
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.from(0)
    }

    pub fn from(&self, first: usize) -> impl Iterator<Item = &[u8]> {
        (first..).map_while(|index| self.get(index))
    }
}

#[derive(Default)]
pub struct Selection {
    pub names: Names,
    pub patterns: Vec<Vec<u8>>,
}

impl Selection {
    pub fn of_keys<'k>(keys: impl IntoIterator<Item = &'k [u8]>) -> Selection {
        let mut selection = Selection::default();
        keys.into_iter().for_each(|key| selection.names.push(key));
        selection
    }

    pub fn of_pattern(pattern: Vec<u8>) -> Selection {
        Selection {
            names: Names::default(),
            patterns: vec![pattern],
        }
    }

    pub fn is_one_key(&self) -> bool {
        self.names.len() == 1 && self.patterns.is_empty()
    }

    /// The usable caches that the selected keys may belong to. Fails on a named key that has no one usable
    /// cache or no lock name, so that this is found before any work.
    pub fn caches<'c>(&self, caches: &'c Caches) -> Result<Vec<&'c Cache>, Failure> {
        let mut found: Vec<&Cache> = Vec::new();
        let mut add = |cache: &'c Cache| {
            if !found.iter().any(|known| known.is(cache)) {
                found.push(cache);
            }
        };
        for key in self.names.iter() {
            let cache = caches.of(key)?.usable()?;
            cache.lock.name.of(key)?;
            add(cache);
        }
        for pattern in &self.patterns {
            caches.under(pattern)?.into_iter().for_each(&mut add);
        }
        keep_usable(found)
    }
}

/// The selected keys, each once: first the named ones, then what the patterns match.
pub struct Selected<'a> {
    selection: &'a Selection,
    run: &'a Run,
    next_name: usize,
    scan: Scan,
    scanned: VecDeque<Key>,
}

impl<'a> Selected<'a> {
    /// With a pattern, progress is counted in keys that the server has looked through.
    pub fn new(
        store: &mut Store,
        selection: &'a Selection,
        run: &'a Run,
    ) -> Result<Selected<'a>, Failure> {
        let mut named = Seen::default();
        if !selection.patterns.is_empty() {
            for key in selection.names.iter() {
                named.insert(Fingerprint::of(key));
            }
        }
        Selected::except(store, selection, named, run)
    }

    /// The patterns do not give the keys in `seen`.
    pub fn except(
        store: &mut Store,
        selection: &'a Selection,
        seen: Seen,
        run: &'a Run,
    ) -> Result<Selected<'a>, Failure> {
        let mut selected = Selected {
            selection,
            run,
            next_name: 0,
            scan: Scan::except(selection.patterns.clone(), seen),
            scanned: VecDeque::new(),
        };
        let mut to_scan = Some(0);
        if !selection.patterns.is_empty() {
            // A server with no SCAN is found out now, before any named key is changed.
            let page = selected.scan.next(store)?;
            selected.scanned.extend(page.into_iter().flatten());
            to_scan = store
                .size()?
                .map(|size| size * selection.patterns.len() as u64);
        }
        run.stage(
            "reading",
            to_scan.map(|keys| keys + selection.names.len() as u64),
        );
        Ok(selected)
    }

    /// How many keys the patterns have matched, those in `seen` too.
    pub fn matched(&self) -> u64 {
        self.scan.matched()
    }

    /// A key such as Spring's `stock::SimpleKey [1, 11]` is a pattern that matches nothing.
    fn warn_of_brackets(&self) {
        let has_only_brackets = |pattern: &&Vec<u8>| {
            pattern.contains(&b'[') && !pattern.iter().any(|byte| b"*?\\".contains(byte))
        };
        if let Some(pattern) = self.selection.patterns.iter().find(has_only_brackets)
            && self.matched() == 0
        {
            self.run.warn(format!(
                "{} was taken for a pattern because of its [, and matches nothing; if it is a key, pass --literal",
                printable(pattern)
            ));
        }
    }

    /// Whether the next keys are named ones.
    pub fn is_at_names(&self) -> bool {
        self.next_name < self.selection.names.len()
    }

    /// Up to `most` keys, perhaps none, or `None` at the end.
    pub fn next(&mut self, store: &mut Store, most: usize) -> Result<Option<Vec<Key>>, Failure> {
        if self.is_at_names() {
            let names = self.selection.names.from(self.next_name).take(most);
            let names: Vec<Key> = names.map(<[u8]>::to_vec).collect();
            self.next_name += names.len();
            self.run.advance(names.len() as u64);
            return Ok(Some(names));
        }
        for _ in 0..PAGES_AT_ONCE {
            if self.scanned.len() >= most {
                break;
            }
            self.run.cancel.check()?;
            match self.scan.next(store)? {
                Some(page) => self.scanned.extend(page),
                None if self.scanned.is_empty() => {
                    self.warn_of_brackets();
                    return Ok(None);
                }
                None => break,
            }
            self.run.advance(PAGE_KEYS);
        }
        let taken = most.min(self.scanned.len());
        Ok(Some(self.scanned.drain(..taken).collect()))
    }
}
