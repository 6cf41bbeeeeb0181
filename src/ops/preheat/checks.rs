//! What is looked at before a load's first write: its rows, the live values, and the memory.

use std::collections::HashSet;

use super::encode::Encoded;
use super::load::{Load, Only};
use crate::cache::sample::{self, Limit};
use crate::cache::{Caches, Deserializer};
use crate::error::Failure;
use crate::ops::rows::RowReader;
use crate::run::Run;
use crate::store::{BATCH_KEYS, Details, Found, Store, check_for_proxy};
use crate::text::printable;
use crate::time;
use crate::value::drift::Outline;
use crate::value::envelope::Value;
use crate::write::drift::Judge;
use crate::write::memory::{self, Demand};
use crate::write::{LayoutGuard, Servers, guard};

const ROWS_COMPARED: usize = 200;

/// What needs no server: the lifetimes, the zone, and class tags.
pub fn rows(load: &Load, guard: LayoutGuard, run: &Run) -> Result<(), Failure> {
    let lifetime = &load.cache.format.lifetime;
    let rows = &load.rows;
    let mut lengths = Vec::new();
    if let Some((shortest, longest)) = rows.own_ttls {
        lengths.extend([shortest, longest].map(|own| lifetime.length(time::now(), Some(own))));
    }
    if rows.rows_with_ttl < rows.rows || lengths.is_empty() {
        lengths.push(load.cache.usual_lifetime());
    }
    lengths.sort_unstable();
    lifetime.check_hard_ttl(lengths[lengths.len() - 1])?;
    load.cache.check_lifetime(lengths[0], run)?;
    let judge = Judge {
        cache: load.cache,
        guard,
        run,
    };
    if let Some(row) = rows.cursor().next()? {
        judge.not_wrapped_twice(row.payload)?;
    }
    load.cache.format.check_writable()?;
    if load.layout.is_tagged() {
        require_tags(load, judge)?;
    }
    Ok(())
}

fn require_tags(load: &Load, judge: Judge) -> Result<(), Failure> {
    if !judge.checks_tags() {
        return Ok(());
    }
    let mut cursor = load.rows.cursor();
    while let Some(row) = cursor.next()? {
        judge
            .require_tag(row.payload)
            .map_err(|failure| failure.at(printable(row.key)))?;
    }
    Ok(())
}

/// The layout guard. It also gives the load the details of the live values' spelling.
pub fn live_values(
    store: &mut Store,
    load: &mut Load,
    caches: &Caches,
    run: &Run,
) -> Result<(), Failure> {
    let judge = Judge {
        cache: load.cache,
        guard: LayoutGuard::On,
        run,
    };
    let live = guard::for_load(store, judge, caches, load.rows.sample.clone())?;
    if live.payloads.is_typed() {
        require_tags(load, judge)?;
    }
    load.layout = live.layout;
    let mut ours = Outline::default();
    let mut cursor = load.rows.cursor();
    for _ in 0..ROWS_COMPARED {
        cursor
            .next()?
            .inspect(|row| load.cache.add_to_outline(row.payload, &mut ours));
    }
    judge.compare(&ours, &live.payloads, &mut HashSet::new())?;
    if load.only.is_none() {
        refuse_unreadable_values(store, load, run)?;
    }
    Ok(())
}

/// A sample can miss the one value that cachectl cannot read, so every key that exists is looked at.
fn refuse_unreadable_values(store: &mut Store, load: &Load, run: &Run) -> Result<(), Failure> {
    let cache = load.cache;
    let refusal = |found: &Found| match cache.read(&found.stored) {
        _ if found.stored.readable().is_err() => None,
        Some(value @ (Value::Foreign(_) | Value::Malformed(_))) => {
            Some(guard::no_envelope(found, Some(&value)))
        }
        _ => None,
    };
    // Where Redis has far fewer keys than the source has rows, it is quicker to begin with the keys.
    if let (Some(template), Some(size)) = (cache.template(), store.size()?)
        && size < load.rows.rows / 4
        && !store.is_proxy()
    {
        let limit = Limit {
            keys: usize::MAX,
            pages: usize::MAX,
        };
        let keys = sample::scan(store, vec![template.pattern()], limit, |_| true)?;
        let mut is_readable = keys.is_some();
        for keys in keys.unwrap_or_default().chunks(BATCH_KEYS) {
            let found = store.read_each(keys.to_vec(), Details::default())?;
            is_readable &= found.iter().all(|found| refusal(found).is_none());
        }
        if is_readable {
            return Ok(());
        }
    }
    run.stage("reading", Some(load.rows.rows));
    let mut reader = RowReader::new(&load.rows, Details::default(), None).without_payloads();
    while let Some(batch) = reader.next(store)? {
        run.advance(batch.len() as u64);
        if let Some(refusal) = batch.iter().find_map(|(found, _)| refusal(found)) {
            return Err(refusal);
        }
    }
    Ok(())
}

/// Makes a bad row of each one whose value `--reader` cannot read. It asks only once.
pub fn reader(load: &mut Load, run: &Run) -> Result<(), Failure> {
    let cache = load.cache;
    let (Some(reader), Some(source), false) =
        (&cache.reader, cache.origin.source()?, load.was_read_back)
    else {
        return Ok(());
    };
    run.stage("asking the reader", Some(load.rows.rows));
    let mut refused = Vec::new();
    let mut encoder = load.encoder();
    let mut batch = Encoded::default();
    let mut number = 0;
    while !encoder.is_done() {
        encoder.fill(&mut batch, BATCH_KEYS, time::now())?;
        let values: Vec<&[u8]> = batch.each().map(|(write, _)| write.value).collect();
        for ((write, _), objection) in batch.each().zip(reader.objections(&values, &run.cancel)?) {
            if let Some(reason) = objection {
                let failure = Deserializer::refused(&reason).at(printable(write.key));
                refused.push((number, write.key.to_vec(), failure));
            }
            number += 1;
        }
        run.advance(batch.len() as u64);
    }
    load.was_read_back = true;
    load.rows.reject(refused, source)
}

/// Refuses a collection that is too large to be written through a proxy.
pub fn size_for_proxy(load: &Load) -> Result<(), Failure> {
    let mut encoder = load.encoder();
    let mut batch = Encoded::default();
    while let Some(redis_type) = load
        .cache
        .format
        .redis_type()
        .filter(|_| !encoder.is_done())
    {
        encoder.fill(&mut batch, BATCH_KEYS, time::now())?;
        for (write, _) in batch.each() {
            check_for_proxy(write.key, redis_type, write.value)?;
        }
    }
    Ok(())
}

/// The memory guard.
pub fn memory(
    store: &mut Store,
    servers: &Servers,
    loads: &[Load],
    run: &Run,
) -> Result<(), Failure> {
    let demands = loads.iter().map(|load| Demand {
        format: &load.cache.format,
        rows: &load.rows,
        replaces: load.only != Some(Only::Missing),
    });
    memory::check(store, servers, &demands.collect::<Vec<_>>(), run)
}
