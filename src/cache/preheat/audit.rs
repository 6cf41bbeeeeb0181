//! Makes sure, at the end of a load, that what Redis acknowledged is still there.
//!
//! A restart, a failover or an eviction takes acknowledged keys without any error.

use super::{Encoded, Encoder, Load, is_due, overwriting};
use crate::cache::change;
use crate::cache::flow::{Pace, Wanted, read_ahead};
use crate::error::Failure;
use crate::key::Key;
use crate::run::Run;
use crate::store::{Found, Info, Shard, Store, Stored};
use crate::text::{count, list, number};

const MOST_PASSES: usize = 4;

/// What each primary said of itself at one moment.
pub struct Servers {
    shards: Vec<(Shard, Option<Info>)>,
    faults: u64,
}

impl Servers {
    pub fn ask(store: &mut Store) -> Result<Servers, Failure> {
        let shards = store
            .shards()
            .into_iter()
            .map(|shard| store.info(&shard).map(|info| (shard, info)));
        Ok(Servers {
            shards: shards.collect::<Result<_, _>>()?,
            faults: store.faults(),
        })
    }

    pub fn infos(&self) -> impl Iterator<Item = (&Shard, Option<&Info>)> {
        self.shards
            .iter()
            .map(|(shard, info)| (shard, info.as_ref()))
    }

    /// One field from every primary, if they all show it.
    fn all(&self, field: &str) -> Option<Vec<&str>> {
        let mut values: Vec<&str> = self
            .infos()
            .map(|(_, info)| info?.text(field))
            .collect::<Option<_>>()?;
        values.sort();
        Some(values)
    }

    fn changed(&self, earlier: &Servers, field: &str) -> Option<bool> {
        Some(self.all(field)? != earlier.all(field)?)
    }
}

#[derive(Default)]
struct Shortfall {
    absent: u64,
    different: u64,
    examples: Vec<Key>,
}

pub fn audit(
    store: &mut Store,
    before: &Servers,
    loads: &mut [Load],
    run: &Run,
) -> Result<(), Failure> {
    let (mut checked_at, mut pending) = (None, false);
    for _ in 0..MOST_PASSES {
        store.settle()?;
        let now = Servers::ask(store)?;
        let restarted = now.changed(before, "run_id");
        let faulted = now.faults != before.faults || restarted == Some(true);
        // A new process counts its evictions from zero.
        let evicted = match restarted {
            Some(true) => now
                .all("evicted_keys")
                .map(|counts| counts.iter().any(|count| *count != "0")),
            _ => now.changed(before, "evicted_keys"),
        };
        if !pending && (checked_at == Some(now.faults) || !faulted && evicted == Some(false)) {
            return Ok(());
        }
        if faulted {
            run.note("a connection was lost or a primary changed during the load, so every key is being checked");
        }
        // Writing into a full server again would only evict something else.
        let repair = faulted && evicted != Some(true);
        let rolled_back = faulted && restarted != Some(false);
        let mut shortfall = Shortfall::default();
        for load in loads.iter_mut() {
            pass(store, load, repair, rolled_back, &mut shortfall, run)?;
        }
        let examples = list(&shortfall.examples);
        if shortfall.different > 0 {
            let message = format!(
                "after a restart or a failover, {} hold other values than were written ({examples})",
                count(shortfall.different, "key")
            );
            return Err(Failure::failed(message).fix(
                "they were rolled back, or someone has written them since; run the preheat again",
            ));
        }
        if shortfall.absent > 0 && !repair {
            let (how, fix) = match evicted {
                Some(true) => (
                    "were evicted during the load",
                    "raise maxmemory, or load less",
                ),
                _ => (
                    "are gone since they were written",
                    "check whether the servers are evicting keys",
                ),
            };
            return Err(Failure::failed(format!(
                "{} of the keys {how} ({examples})",
                number(shortfall.absent)
            ))
            .fix(fix));
        }
        if shortfall.absent > 0 {
            run.note(&format!(
                "wrote {} again",
                count(shortfall.absent, "lost key")
            ));
        }
        (checked_at, pending) = (Some(now.faults), shortfall.absent > 0);
    }
    Err(
        Failure::failed("keys or connections kept being lost while the load was checked")
            .fix("run the preheat again when the servers have settled"),
    )
}

/// Reads every key of a load, and with `repair` writes the absent ones again.
fn pass(
    store: &mut Store,
    load: &mut Load,
    repair: bool,
    rolled_back: bool,
    shortfall: &mut Shortfall,
    run: &Run,
) -> Result<(), Failure> {
    run.stage("confirming", Some(load.rows.rows));
    let (mut encoder, mut history) = (
        Encoder::new(load.cache, &load.layout, load.rows.cursor()),
        load.history.iter(),
    );
    let next = |_: &mut Store, _| {
        let (mut batch, (most, now)) = (
            Encoded::default(),
            history.next().copied().unwrap_or((0, 0)),
        );
        encoder.fill(&mut batch, most, now)?;
        Ok(Wanted {
            keys: batch.keys(),
            locks: Vec::new(),
            with: batch,
        })
    };
    // Under `--only`, other bytes may be a key that was kept, unless that key is due.
    let (cache, only, compare) = (
        load.cache,
        load.only,
        rolled_back && load.counts.superseded == 0,
    );
    let is_suspect = |found: &Found| compare && only.is_none_or(|only| is_due(cache, found, only));
    load.counts.lost = 0;
    read_ahead(
        store,
        Pace::new(None),
        false,
        next,
        |store, found, batch| {
            run.advance(found.len() as u64);
            let mut changes = Vec::new();
            for (index, found) in found.into_iter().enumerate() {
                let absent = found.stored == Stored::Absent;
                if !absent
                    && (found.stored.bytes() == Some(batch.value(index).0) || !is_suspect(&found))
                {
                    continue;
                }
                *(if absent {
                    &mut shortfall.absent
                } else {
                    &mut shortfall.different
                }) += 1;
                shortfall.examples.extend(
                    (shortfall.examples.len() < 3 && !(absent && repair))
                        .then(|| found.key.clone()),
                );
                load.counts.lost += 1;
                changes.extend(
                    (absent && repair).then(|| overwriting(load.cache, found, &batch, index)),
                );
            }
            change::apply(store, changes, None, &mut |report| {
                load.counts.lost -= u64::from(report.outcome.wrote())
            })
        },
    )
}
