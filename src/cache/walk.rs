//! From a selection to entries: each selected key once, with its value and its cache.

use super::{Cache, Caches, Outcome, Report, Selected, Selection, Sink};
use crate::error::Failure;
use crate::event::reason::Reason;
use crate::run::Run;
use crate::store::{Details, Found, KeyReader, Locks, Pace, Store, Stored, Wanted};

pub struct WalkedKey<'c> {
    pub found: Found,
    pub cache: &'c Cache,
    pub named: bool,
    /// Why `cache` is only a stand-in, for a key that fits two caches or none.
    pub unplaced: Option<Box<Failure>>,
}

impl WalkedKey<'_> {
    pub fn report(&self, outcome: Outcome) -> Report {
        Report::new(&self.found.key, Some(self.cache), outcome)
    }

    /// The report for a key on which nothing can be decided.
    pub fn obstacle(&self) -> Option<Report> {
        if let Err(failure) = self.found.stored.readable() {
            return Some(self.report(Outcome::Failed).because(failure));
        }
        let failure = self.unplaced.as_deref().or(self.cache.unusable.as_ref())?;
        Some(self.report(Outcome::Refused).because(failure.clone()))
    }
}

struct WalkPosition<'c> {
    cache: &'c Cache,
    named: bool,
    unplaced: Option<Box<Failure>>,
}

pub struct Walk<'s, 'a> {
    selection: &'s Selection,
    selected: Selected<'s>,
    caches: &'a Caches,
    stand_in: &'a Cache,
    reads_locks: bool,
    reader: KeyReader<WalkPosition<'a>>,
    /// How many named keys have been handed out, and how many before the last batch.
    named: usize,
    named_before: usize,
}

impl<'s, 'a> Walk<'s, 'a> {
    pub fn new(
        store: &mut Store,
        selection: &'s Selection,
        caches: &'a Caches,
        details: Details,
        pace: Pace,
        run: &'s Run,
    ) -> Result<Walk<'s, 'a>, Failure> {
        let stand_in = match (caches.other(), caches.configured.first()) {
            (Err(_), Some(first)) => first,
            (other, _) => other?,
        };
        Ok(Walk {
            selection,
            selected: Selected::new(store, selection, run)?,
            caches,
            stand_in,
            reads_locks: details.locks != Locks::Unread,
            reader: KeyReader::new(details, pace),
            named: 0,
            named_before: 0,
        })
    }

    /// Some entries, perhaps none, or `None` at the end.
    pub fn next(&mut self, store: &mut Store) -> Result<Option<Vec<WalkedKey<'a>>>, Failure> {
        let mut feed = |store: &mut Store, most| {
            let named = self.selected.is_at_names();
            let Some(keys) = self.selected.next(store, most)? else {
                return Ok(None);
            };
            let mut wanted = Vec::with_capacity(keys.len());
            for key in keys {
                let (cache, unplaced) = match self.caches.of(&key) {
                    Ok(cache) => (cache, None),
                    // The one cache in play is not this key's.
                    Err(_) if !named && self.caches.configured.is_empty() => continue,
                    Err(failure) => (self.stand_in, Some(Box::new(failure))),
                };
                wanted.push(Wanted {
                    lock: self.reads_locks.then(|| cache.lock.likely_name(&key)),
                    key,
                    with: WalkPosition {
                        cache,
                        named,
                        unplaced,
                    },
                });
            }
            Ok(Some(wanted))
        };
        let Some(batch) = self.reader.next(store, &mut feed)? else {
            return Ok(None);
        };
        self.named_before = self.named;
        let mut entries = Vec::with_capacity(batch.len());
        for (found, place) in batch {
            self.named += usize::from(place.named);
            // A scanned key that is absent has been deleted since the scan.
            let is_value =
                found.stored != Stored::Absent && !self.caches.is_lock(&found, place.cache);
            if place.named || is_value {
                entries.push(WalkedKey {
                    found,
                    cache: place.cache,
                    named: place.named,
                    unplaced: place.unplaced,
                });
            }
        }
        Ok(Some(entries))
    }

    /// Counts the last batch as not handed out, since nothing was done with it.
    pub fn take_back(&mut self) {
        self.named = self.named_before;
    }

    /// After `failure`, reports the named keys that were not handed out, so that none is missing.
    pub fn report_unreached(&self, failure: &Failure, sink: &mut Sink) {
        if failure.needs_the_user() {
            return;
        }
        for key in self.selection.names.from(self.named) {
            let cache = self.caches.of(key).ok();
            sink(Report::new(key, cache, Outcome::Failed).because(Reason::NotReached));
        }
    }
}
