//! Stops a preheat that would not fit. Redis gives no error when it evicts to make room.

use super::{Encoded, Load, Only, Servers};
use crate::error::Failure;
use crate::run::Run;
use crate::store::{BATCH_KEYS, Store};
use crate::text::size;
use crate::time;

/// The hash table's entry and bucket, and the value's object header.
const KEY_OVERHEAD: u64 = 32 + 12 + 16;
const TTL_OVERHEAD: u64 = 32 + 12;

/// What jemalloc hands out for a string: four sizes to each doubling.
fn allocation(length: u64) -> u64 {
    let needed = length + 6;
    needed.next_multiple_of((needed.next_power_of_two() / 8).max(16))
}

/// What happens at the limit under a `maxmemory-policy`.
pub fn consequence(policy: &str) -> &'static str {
    if policy.starts_with("allkeys") {
        "Redis would silently evict other keys and envelopes alike, and applications take a missing envelope for \"no such item\""
    } else if policy.starts_with("volatile") {
        "Redis would evict keys that have a TTL, such as sessions and held locks, and then refuse writes"
    } else {
        "Redis would evict nothing and refuse writes, the application's too"
    }
}

pub fn check(
    store: &mut Store,
    servers: &Servers,
    loads: &[Load],
    run: &Run,
) -> Result<(), Failure> {
    if servers.infos().all(|(_, info)| info.is_none()) {
        run.note(
            "this server does not show its memory, so the load's size was not checked against it",
        );
    }
    let overflow = |growth: &[u64]| {
        servers.infos().zip(growth).find_map(|((shard, info), growth)| {
            let (info, limit) = (info?, info?.memory_limit()?);
            let free = limit.saturating_sub(info.memory_used());
            (*growth > free).then(|| {
                let (policy, node) = (info.eviction_policy(), &shard.node);
                let message = format!("the load needs about {} more on {node}, which has {} free of {}", size(*growth), size(free), size(limit));
                Failure::usage(message).fix(format!(
                    "under {policy}, {}\nraise maxmemory, load fewer rows or columns, or pass --allow memory",
                    consequence(policy)
                ))
            })
        })
    };
    // Asking which keys are there already is needed only if the load would not fit as all new.
    let limited = servers
        .infos()
        .any(|(_, info)| info.is_some_and(|info| info.memory_limit().is_some()));
    if !limited || overflow(&growth(store, loads, false, run)?).is_none() {
        return Ok(());
    }
    overflow(&growth(store, loads, true, run)?).map_or(Ok(()), Err)
}

/// Bytes added to each shard.
fn growth(
    store: &mut Store,
    loads: &[Load],
    less_replaced: bool,
    run: &Run,
) -> Result<Vec<u64>, Failure> {
    let (mut growth, mut batch) = (vec![0i64; store.shards().len()], Encoded::default());
    run.stage(
        "sizing",
        Some(loads.iter().map(|load| load.rows.rows).sum()),
    );
    for load in loads {
        let overhead = KEY_OVERHEAD
            + load
                .cache
                .format
                .lifetime
                .hard_ttl
                .map_or(0, |_| TTL_OVERHEAD);
        let mut encoder = load.encoder();
        while !encoder.is_done() {
            run.cancel.check()?;
            encoder.fill(&mut batch, 4 * BATCH_KEYS, time::now())?;
            let old = if less_replaced {
                store.lengths(&batch.keys())?
            } else {
                vec![0; batch.len()]
            };
            for ([key, value], old) in batch.pairs().into_iter().zip(old) {
                let added = match old {
                    0 => {
                        (overhead + allocation(key.len() as u64) + allocation(value.len() as u64))
                            as i64
                    }
                    _ if load.only == Some(Only::Missing) => 0,
                    _ => {
                        allocation(value.len() as u64) as i64 - allocation(old.min(1 << 40)) as i64
                    }
                };
                if let Some(shard) = growth.get_mut(store.shard_of(key)) {
                    *shard += added;
                }
            }
            run.advance(batch.len() as u64);
        }
    }
    Ok(growth
        .into_iter()
        .map(|bytes| bytes.max(0) as u64)
        .collect())
}
