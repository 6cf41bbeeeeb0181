//! Looks at both ends each second: whether Redis has lost data, and whether each is well.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::crew::Crew;
use crate::cache::Cache;
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::key::Key;
use crate::run::Run;
use crate::store::{Info, Store};

const EVERY: Duration = Duration::from_secs(1);
/// Redis is glanced at this often in that time, since after a flush readers find nothing.
const STEPS: u32 = 5;
/// A probe that takes longer counts as failed, long before its own timeout.
const LONGEST_PROBE: Duration = Duration::from_secs(2);
/// A primary that was a replica for a while has another history under the same process. Its first
/// replication id would not do, since that also changes when it gets a replica.
const IDENTITY: [&str; 3] = ["run_id", "role", "master_replid2"];
const EMPTYING: [&str; 3] = ["cmdstat_flushall", "cmdstat_flushdb", "cmdstat_swapdb"];

#[derive(Default)]
pub struct Health {
    /// Whether it takes writes.
    pub redis: Pulse,
    pub sources: Pulse,
}

/// When the first probe began that has not succeeded, and whether one has failed since.
#[derive(Default)]
pub struct Pulse(Mutex<Option<(Instant, bool)>>);

impl Pulse {
    fn doubt(&self) -> MutexGuard<'_, Option<(Instant, bool)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Logs the first failure of a series.
    fn probe(&self, run: &Run, probe: impl FnOnce() -> Result<(), Failure>) {
        let (since, had_failed) = *self.doubt().get_or_insert((Instant::now(), false));
        let failure = probe().err();
        *self.doubt() = failure.as_ref().map(|_| (since, true));
        if let Some(failure) = failure.filter(|_| !had_failed && run.cancel.check().is_ok()) {
            run.warn_each_time(failure.line());
        }
    }

    pub fn is_unwell(&self) -> bool {
        self.doubt()
            .is_some_and(|(since, has_failed)| has_failed || since.elapsed() > LONGEST_PROBE)
    }
}

pub(super) fn probe_sources(crew: &Crew, health: &Health) {
    let run = crew.service.run;
    while !crew.has_ended() {
        health.sources.probe(run, || {
            crew.service.sources.iter().try_for_each(|source| {
                let cache = source.cache.name.as_deref();
                source
                    .rehearse(run)
                    .map_err(|failure| failure.in_cache(cache))
            })
        });
        let _ = run.cancel.sleep(EVERY);
    }
}

/// Each primary's identity, with its count of flushes. A proxy shows none.
type Signs = BTreeMap<String, String>;

pub(super) struct RedisWatch<'c, 'a> {
    crew: &'c Crew<'a>,
    health: Option<&'c Health>,
    store: Option<Store>,
    signs: Signs,
    /// A connection was lost since the signs were read.
    was_cut_off: bool,
}

impl<'c, 'a> RedisWatch<'c, 'a> {
    pub fn start(
        crew: &'c Crew<'a>,
        health: Option<&'c Health>,
    ) -> Result<RedisWatch<'c, 'a>, Failure> {
        let mut store = crew.store()?;
        Ok(RedisWatch {
            crew,
            health,
            signs: read_signs(&mut store)?,
            store: Some(store),
            was_cut_off: false,
        })
    }

    pub fn run(mut self) {
        let run = self.crew.service.run;
        for step in (0..STEPS).cycle() {
            if run.cancel.sleep(EVERY / STEPS).is_err() {
                return;
            }
            let is_between = step + 1 < STEPS;
            // After a failure there is no connection, and only a whole look may end the doubt.
            if is_between && self.store.is_none() {
                continue;
            }
            match (self.health, is_between) {
                (Some(health), true) => health.redis.probe(run, || self.glance()),
                (Some(health), false) => health
                    .redis
                    .probe(run, || self.look().and_then(|()| self.try_writes())),
                (None, true) => _ = self.glance(),
                (None, false) => _ = self.look(),
            }
        }
    }

    /// Looks at once if the primaries that it knows show anything new.
    fn glance(&mut self) -> Result<(), Failure> {
        let Some(store) = &mut self.store else {
            return Ok(());
        };
        let disconnections = store.disconnections();
        let signs = read_signs(store);
        self.was_cut_off |= store.disconnections() != disconnections;
        match signs {
            Ok(signs) if signs == self.signs => Ok(()),
            Ok(_) => self.look(),
            Err(failure) => {
                self.store = None;
                self.note_silence();
                Err(failure)
            }
        }
    }

    fn note_silence(&mut self) {
        self.was_cut_off = true;
        let queues = &self.crew.service.queues.each;
        queues.iter().for_each(|queue| queue.note_redis(false));
    }

    /// Asks for passes if data was lost.
    fn look(&mut self) -> Result<(), Failure> {
        let queues = &self.crew.service.queues.each;
        let signs = self.ask().inspect_err(|_| self.note_silence())?;
        let was_cut_off = std::mem::take(&mut self.was_cut_off);
        if let Some(reason) = loss(&self.signs, &signs, was_cut_off) {
            self.crew.redis_losses.fetch_add(1, Ordering::Relaxed);
            for queue in queues {
                queue.ask_for_pass(reason.clone());
            }
        }
        self.signs = signs;
        queues.iter().for_each(|queue| queue.note_redis(true));
        Ok(())
    }

    fn ask(&mut self) -> Result<Signs, Failure> {
        let mut store = self.store.take().map_or_else(|| self.crew.store(), Ok)?;
        let disconnections = store.disconnections();
        store.settle()?;
        let signs = read_signs(&mut store)?;
        self.was_cut_off |= store.disconnections() != disconnections;
        self.store = Some(store);
        Ok(signs)
    }

    /// Sends each primary a write that changes nothing: `SET XX` of a key that does not exist.
    fn try_writes(&mut self) -> Result<(), Failure> {
        let cache = self.crew.service.served.first();
        let (Some(store), Some(cache)) = (&mut self.store, cache) else {
            return Ok(());
        };
        let shards = store.shards().len();
        let keys = (0..16 * shards).filter_map(|_| absent_key(cache));
        let keys: BTreeMap<usize, Key> = keys.map(|key| (store.shard_of(&key), key)).collect();
        let disconnections = store.disconnections();
        let mut keys = keys.values().filter(|_| !self.crew.mode.is_preview());
        let tried =
            keys.try_for_each(|key| store.objection(key, &[b"SET", key, b"", b"XX"]).map(drop));
        self.was_cut_off |= store.disconnections() != disconnections;
        if tried.is_err() {
            self.store = None;
        }
        tried
    }
}

/// A reshard adds a primary or takes one away. A restart or a failover does both at once.
fn loss(before: &Signs, now: &Signs, was_cut_off: bool) -> Option<PassReason> {
    let has_left = before.keys().any(|primary| !now.contains_key(primary));
    let has_joined = now.keys().any(|primary| !before.contains_key(primary));
    let is_flushed = |(primary, flushes)| now.get(primary).is_some_and(|now| now != flushes);
    if has_left && has_joined || was_cut_off && (has_left || now.is_empty()) {
        Some(PassReason::RedisReplaced)
    } else {
        before
            .iter()
            .any(is_flushed)
            .then_some(PassReason::RedisFlushed)
    }
}

fn read_signs(store: &mut Store) -> Result<Signs, Failure> {
    let fields = |info: Option<Info>, names: &[&str]| -> String {
        let values = names.iter().filter_map(|name| info.as_ref()?.text(name));
        values.collect()
    };
    let mut signs = Signs::new();
    for shard in store.shards() {
        let identity = fields(store.info(&shard)?, &IDENTITY);
        if !identity.is_empty() {
            signs.insert(identity, fields(store.command_stats(&shard)?, &EMPTYING));
        }
    }
    Ok(signs)
}

/// A key of the cache that no row has, if its template allows one.
fn absent_key(cache: &Cache) -> Option<Key> {
    let template = cache.template().filter(|one| !one.fields().is_empty())?;
    Some(template.with_every_field(&format!("cachectl-{:016x}", fastrand::u64(..))))
}

/// Takes and releases such a key's lock, which a replica or a user without the rights cannot.
pub(super) fn try_a_lock(store: &mut Store, cache: &Cache) -> Result<(), Failure> {
    let Some(key) = absent_key(cache) else {
        return Ok(());
    };
    let lease = [cache.lock.lease(cache.lock.name.of(&key)?)];
    let taken = store.take_locks(&lease);
    let failure = taken
        .failure
        .or_else(|| store.release_locks(&lease).failure);
    failure.map_or(Ok(()), Err)
}
