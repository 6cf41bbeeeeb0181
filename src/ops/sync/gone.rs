//! Finds the keys that the source's stream has no row for, and holds their number to `--max-gone`.

use crate::cache::{Names, Selected, Selection};
use crate::error::Failure;
use crate::key::Seen;
use crate::ops::Work;
use crate::ops::sources::Loadable;
use crate::store::{BATCH_KEYS, Details};
use crate::text::{count, list, number};

/// Keys that hold a value and had no row. Only a load by key shows that one is gone.
#[derive(Default)]
pub struct Rowless {
    pub keys: Names,
    /// How many keys the cache has in all.
    among: u64,
}

impl Rowless {
    pub fn find(work: &mut Work, source: &Loadable, rows: Seen) -> Result<Rowless, Failure> {
        let cache = source.cache;
        let mut rowless = Rowless::default();
        let Some(template) = cache.template() else {
            return Ok(rowless);
        };
        let selection = Selection::of_pattern(template.pattern());
        let mut selected = match Selected::except(&mut work.store, &selection, rows, work.run) {
            Err(failure) if failure.needs_the_user() => {
                work.run.warn(
                    "this server cannot list its keys, so those whose rows are gone cannot be found",
                );
                return Ok(rowless);
            }
            selected => selected?,
        };
        let mut without_row = 0;
        while let Some(mut keys) = selected.next(&mut work.store, BATCH_KEYS)? {
            without_row += keys.len() as u64;
            keys.retain(|key| work.caches.belongs_to(cache, key));
            for found in work.store.read_each(keys, Details::default())? {
                let holds_value =
                    cache.payload(&found.stored).is_some() && !work.caches.is_lock(&found, cache);
                if holds_value || found.stored.readable().is_err() {
                    rowless.keys.push(&found.key);
                }
            }
        }
        let with_row = selected.matched().saturating_sub(without_row);
        rowless.among = with_row + rowless.keys.len() as u64;
        Ok(rowless)
    }

    /// The refusal, if more of them are really gone than may be removed.
    pub fn excess(&self, work: &Work, source: &Loadable) -> Result<Option<Failure>, Failure> {
        let announced = work
            .queue
            .as_ref()
            .map_or(0, |queue| queue.announced_deletions());
        let most = source
            .cache
            .policy
            .max_gone
            .of(self.among)
            .saturating_add(announced);
        let keys: Vec<&[u8]> = self.keys.iter().collect();
        let mut gone = 0;
        let mut undecided = keys.len() as u64;
        for keys in keys.chunks(source.loader.batch_keys()) {
            if gone > most || gone + undecided <= most {
                break;
            }
            let entries = source.load(keys, work.run)?;
            gone += entries
                .iter()
                .filter(|entry| matches!(entry, Ok(None)))
                .count() as u64;
            undecided -= keys.len() as u64;
        }
        if gone <= most {
            return Ok(None);
        }
        let gone = gone + undecided;
        let message = format!(
            "{} of {} have no row ({}), and --max-gone allows {}, so none was removed",
            number(gone),
            count(self.among, "key"),
            list(keys.iter().take(3)),
            number(most)
        );
        let fix = format!("check that the source is complete; if it is, pass --max-gone {gone}");
        Ok(Some(Failure::refused(message).fix(fix)))
    }
}
