//! Turns one cache's clues into keys: by asking its database, or by scanning its keys.
//!
//! It has a thread of its own, so that a long search holds up no key that a change has named.

use std::collections::HashSet;
use std::time::Instant;

use super::crew::Crew;
use crate::cache::Cache;
use crate::cancel::POLL;
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::key::Key;
use crate::ops::queue::{DueClues, Queue};
use crate::source::{Clue, KeySearch};
use crate::store::Scan;
use crate::text::printable;

struct Finder<'c, 'a> {
    crew: &'c Crew<'a>,
    cache: &'a Cache,
    queue: &'c Queue,
    /// No scan starts before this, so that scans take at most half of the time.
    rested: Instant,
}

pub(super) fn find_keys<'a>(crew: &Crew<'a>, cache: &'a Cache, queue: &Queue) {
    let run = crew.service.run;
    let mut finder = Finder {
        crew,
        cache,
        queue,
        rested: Instant::now(),
    };
    while !crew.has_ended() {
        for due in queue.take_clues(&run.cancel) {
            let found = match &due.search {
                Some(search) => finder.ask(search, &due),
                None => finder.scan(&due.clues, &due),
            };
            let Some(failure) = found.err().filter(|_| !crew.has_ended()) else {
                queue.settle_clues(&due, false);
                continue;
            };
            let table = due.search.as_ref().map(|search| search.table());
            let table = table.unwrap_or_else(|| "a table".to_owned());
            let failure = failure.in_cache(cache.name.as_deref());
            run.warn_each_time(format!(
                "the keys of a change in {table} cannot be found: {}",
                failure.message
            ));
            // Trying again would not help.
            if failure.needs_the_user() {
                queue.ask_for_pass(PassReason::NoKey(table));
            }
            queue.settle_clues(&due, !failure.needs_the_user());
        }
    }
}

impl Finder<'_, '_> {
    fn ask(&mut self, search: &KeySearch, due: &DueClues) -> Result<(), Failure> {
        let run = self.crew.service.run;
        let turn = loop {
            match self.crew.loads.try_take(false) {
                Some(turn) => break turn,
                None => run.cancel.sleep(POLL / 4)?,
            }
        };
        let keys = search.keys(&due.clues, run)?;
        drop(turn);
        match keys {
            Some(keys) => return self.queue.add_found(due, &keys, &run.cancel),
            None if self.queue.has_passes => self.queue.ask_for_pass(PassReason::Backlog),
            None => return self.scan(&[Clue::default()], due),
        }
        Ok(())
    }

    /// One scan serves all the clues.
    fn scan(&mut self, clues: &[Clue], due: &DueClues) -> Result<(), Failure> {
        let run = self.crew.service.run;
        let template = self.cache.template();
        let template = template.ok_or(Failure::usage("no --key says which keys to scan for"))?;
        let pattern = match clues {
            [only] => only.pattern(template),
            _ => template.pattern(),
        };
        let wanted: HashSet<Vec<Option<&[u8]>>> = clues.iter().map(Clue::values).collect();
        let given = |fields: &Vec<Option<&[u8]>>| fields.iter().map(Option::is_some).collect();
        let givens: HashSet<Vec<bool>> = wanted.iter().map(given).collect();
        let is_wanted = |key: &Key| {
            let fields = template.read(key).unwrap_or_default();
            givens.iter().any(|given| {
                let kept = given
                    .iter()
                    .zip(&fields)
                    .map(|(is_given, field)| is_given.then_some(*field));
                wanted.contains(&kept.collect::<Vec<_>>())
            })
        };

        run.cancel
            .sleep(self.rested.saturating_duration_since(Instant::now()))?;
        let began = Instant::now();
        let mut store = self.crew.store()?;
        let mut scan = Scan::new(vec![pattern]);
        while let Some(mut keys) = scan.next(&mut store)? {
            run.cancel.check()?;
            keys.retain(|key| is_wanted(key) && self.is_own(key));
            self.queue.add_found(due, &keys, &run.cancel)?;
        }
        self.rested = Instant::now() + began.elapsed();
        Ok(())
    }

    fn is_own(&self, key: &[u8]) -> bool {
        let (caches, cache) = (self.crew.service.caches, self.cache);
        if cache.lock.name.covers(key) || !caches.of(key).is_ok_and(|own| own.name == cache.name) {
            return false;
        }
        let is_sure = cache.keys.surely_include(key);
        if let Some(template) = cache.template().filter(|_| !is_sure) {
            self.crew.service.run.warn(format!(
                "a scan for {} leaves out keys with a colon inside a field, since they may be \
                 another cache's; if they are this one's, give each part a field in --key",
                printable(template.to_string())
            ));
        }
        is_sure
    }
}
