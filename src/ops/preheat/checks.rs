//! What is looked at before a load's first write: its rows, the live values, and the memory.

use std::collections::HashSet;

use super::load::{Load, Only};
use crate::cache::Caches;
use crate::error::Failure;
use crate::run::Run;
use crate::store::Store;
use crate::text::printable;
use crate::time;
use crate::value::drift::Outline;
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
    let live = guard::for_load(store, judge, caches, load.rows.sample.clone())??;
    if live.payloads.is_typed() {
        require_tags(load, judge)?;
    }
    load.layout = live.layout;
    let mut ours = Outline::default();
    let mut cursor = load.rows.cursor();
    for _ in 0..ROWS_COMPARED {
        cursor.next()?.inspect(|row| ours.add(row.payload));
    }
    judge.compare(&ours, &live.payloads, &mut HashSet::new())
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
