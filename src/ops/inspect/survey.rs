//! Walks the selected keys for `inspect`.

use std::ops::ControlFlow;

use super::{Census, Inspected};
use crate::cache::{Cache, Caches, Selection, Walk, sample};
use crate::error::Failure;
use crate::key::{Key, glob_escape};
use crate::run::Run;
use crate::store::{self, Locks, Pace, Store};
use crate::text::printable;
use crate::time;
use crate::value::envelope::{Layout, Value};

/// Pages scanned for a hint about a named key, which must stay quick.
const PAGES_FOR_A_KEY: usize = 5;

/// Is shown each key, and says whether to go on.
pub type Viewer<'a> = dyn FnMut(&Inspected, Option<&KeyDetails>) -> ControlFlow<()> + 'a;

pub struct Inspect<'a> {
    pub selection: &'a Selection,
    pub caches: &'a Caches,
    /// Each key comes with its details.
    pub in_full: bool,
    pub run: &'a Run,
}

impl Inspect<'_> {
    pub fn run(
        &self,
        store: &mut Store,
        census: &mut Census,
        view: &mut Viewer,
    ) -> Result<ControlFlow<()>, Failure> {
        let rate = Cache::slowest(self.selection.caches(self.caches)?);
        let details = store::Details {
            ttls: true,
            locks: Locks::Read,
            digests: false,
        };
        let mut walk = Walk::new(
            store,
            self.selection,
            self.caches,
            details,
            Pace::new(rate),
            self.run,
        )?;
        while let Some(entries) = walk.next(store)? {
            let now = time::now();
            for entry in &entries {
                entry.found.stored.readable()?;
                let key = Inspected::new(entry, now, self.run);
                census.add(&key);
                let details = if self.in_full {
                    Some(KeyDetails::fetch(store, &key)?)
                } else {
                    None
                };
                if view(&key, details.as_ref()).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// Warns of the likely reason why no selected key exists.
pub fn explain_nothing_found(store: &mut Store, selection: &Selection, caches: &Caches, run: &Run) {
    let key = match selection.names.get(0) {
        Some(key) if selection.patterns.is_empty() => key,
        // A pattern has just cost a whole scan anyway.
        _ => return sample::warn_of_java_keys(store, &selection.patterns, usize::MAX, run),
    };
    let mut names = caches
        .configured
        .iter()
        .filter_map(|cache| cache.name.as_ref());
    if names.any(|name| name.as_bytes() == key) {
        run.warn(format!(
            "that was taken for a key; for the cache, pass --cache {}",
            printable(key)
        ));
    } else if key.ends_with(b"{id}") {
        run.warn("that was taken for a key; for many keys, write * in place of {id}");
    } else {
        sample::warn_of_java_keys(store, &[glob_escape(key)], PAGES_FOR_A_KEY, run);
    }
}

pub struct KeyDetails {
    pub lock: Key,
    pub holder: Option<Vec<u8>>,
    pub layout: Option<Layout>,
}

impl KeyDetails {
    pub(super) fn fetch(store: &mut Store, key: &Inspected) -> Result<KeyDetails, Failure> {
        let cache = key.entry.cache;
        let found = &key.entry.found;
        let lock = cache.lock.name.of(&found.key)?;
        let holder = match found.lock {
            Some(_) => store.holder(&lock)?,
            None => None,
        };
        let layout = match &key.value {
            Some(Value::Envelope(envelope)) => envelope.layout(&cache.format.layout).ok(),
            _ => None,
        };
        Ok(KeyDetails {
            lock,
            holder,
            layout,
        })
    }
}
