//! The memory guard: stops a load that would not fit. Redis gives no error when it evicts.

use super::servers::Servers;
use crate::error::Failure;
use crate::run::Run;
use crate::source::Checked;
use crate::store::{BATCH_KEYS, Store};
use crate::text::size;
use crate::time;
use crate::value::collection::{Item, RedisType};
use crate::value::format::Format;

/// The hash table's entry and bucket, and the value's object header.
const KEY_OVERHEAD: u64 = 32 + 12 + 16;
const TTL_OVERHEAD: u64 = 32 + 12;

/// What jemalloc hands out for a string: four sizes to each doubling.
fn allocation(length: u64) -> i64 {
    let needed = length.min(1 << 40) + 6;
    needed.next_multiple_of((needed.next_power_of_two() / 8).max(16)) as i64
}

/// About what a string or a collection takes, under Redis's default limits for its compact forms.
fn value_size(redis_type: Option<RedisType>, value: &[u8]) -> i64 {
    let Some(redis_type) = redis_type else {
        return allocation(value.len() as u64);
    };
    let items = redis_type.items(value);
    let length = |item: &Item| (item.name.len() + item.value.len()) as u64;
    let is_short = |item: &Item| item.name.len() <= 64 && item.value.len() <= 64;
    let is_compact = items.len() <= 128 && items.iter().all(is_short);
    // A table's entry and its bucket, and for a sorted set a node of its skip list too.
    let overhead = match redis_type {
        RedisType::List => None,
        RedisType::Hash | RedisType::Zset if is_compact => None,
        RedisType::Set => Some(32 + 12),
        RedisType::Hash => Some(32 + 12 + 8),
        RedisType::Zset => Some(32 + 12 + 48),
    };
    match overhead {
        Some(overhead) => items
            .iter()
            .map(|item| overhead + allocation(length(item)))
            .sum(),
        None => allocation(items.iter().map(|item| length(item) + 3).sum()),
    }
}

/// `--allow memory` lifts it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemoryGuard {
    On,
    Off,
}

/// Rows that are to be written.
pub struct Demand<'a> {
    pub format: &'a Format,
    pub rows: &'a Checked,
    /// Whether keys that exist are written too.
    pub replaces: bool,
}

/// Whether the keys that exist are taken into account.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Existing {
    Ignored,
    Measured,
}

pub fn check(
    store: &mut Store,
    servers: &Servers,
    demands: &[Demand],
    run: &Run,
) -> Result<(), Failure> {
    check_beside(store, servers, demands, 0, run).map(drop)
}

/// The same while other loads are about to add the `promised` bytes to a server. Gives the most that
/// this one adds.
pub fn check_beside(
    store: &mut Store,
    servers: &Servers,
    demands: &[Demand],
    promised: u64,
    run: &Run,
) -> Result<u64, Failure> {
    let mut infos = servers.infos().filter_map(|(_, info)| info).peekable();
    if infos.peek().is_none() {
        run.note(
            "this server does not show its memory, so the load's size was not checked against it",
        );
    }
    if !infos.any(|info| info.memory_limit().is_some()) {
        return Ok(0);
    }
    // Measuring is needed only if the rows would not fit as all new.
    fits(
        &growth(store, demands, Existing::Ignored, run)?,
        promised,
        servers,
    )
    .or_else(|_| {
        fits(
            &growth(store, demands, Existing::Measured, run)?,
            promised,
            servers,
        )
    })
}

/// The bytes that are added to each shard.
fn growth(
    store: &mut Store,
    demands: &[Demand],
    existing: Existing,
    run: &Run,
) -> Result<Vec<i64>, Failure> {
    run.stage(
        "sizing",
        Some(demands.iter().map(|demand| demand.rows.rows).sum()),
    );
    let mut growth = vec![0; store.shards().len()];
    let mut value = Vec::new();
    let mut largest_replaced = 0;
    for Demand {
        format,
        rows,
        replaces,
    } in demands
    {
        let mut cursor = rows.cursor();
        while !cursor.is_done() {
            run.cancel.check()?;
            let now = time::now();
            let mut batch = Vec::new();
            while batch.len() < 4 * BATCH_KEYS
                && let Some(row) = cursor.next()?
            {
                value.clear();
                let times = format.encode(
                    &format.layout,
                    row.key,
                    row.payload,
                    row.ttl,
                    now,
                    &mut value,
                )?;
                let overhead = KEY_OVERHEAD + times.redis_ttl.map_or(0, |_| TTL_OVERHEAD);
                batch.push((
                    row.key.to_vec(),
                    value_size(format.redis_type(), &value),
                    overhead as i64,
                ));
            }
            let lengths = match existing {
                Existing::Measured => store.lengths(batch.iter().map(|(key, ..)| &key[..]))?,
                Existing::Ignored => vec![0; batch.len()],
            };
            for ((key, value, overhead), length) in batch.iter().zip(lengths) {
                let added = match length {
                    0 => overhead + allocation(key.len() as u64) + value,
                    // A large one is built beside the key that it replaces.
                    _ if *replaces && format.collection.is_some() => {
                        largest_replaced = largest_replaced.max(length as i64);
                        overhead + allocation(key.len() as u64) + value - length as i64
                    }
                    _ if *replaces => value - allocation(length),
                    _ => 0,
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
        .map(|added| added + largest_replaced)
        .collect())
}

fn fits(growth: &[i64], promised: u64, servers: &Servers) -> Result<u64, Failure> {
    for ((shard, info), growth) in servers.infos().zip(growth) {
        let Some(info) = info else { continue };
        let Some(limit) = info.memory_limit() else {
            continue;
        };
        let needed = (*growth).max(0).unsigned_abs();
        let free = limit.saturating_sub(info.memory_used().saturating_add(promised));
        if needed > free {
            let node = shard.node.to_string();
            let policy = info.eviction_policy().to_owned();
            return Err(Failure::usage(format!(
                "the load needs about {} more on {node}, which has {} free of {}",
                size(needed),
                size(free),
                size(limit)
            ))
            .fix(format!(
                "under {policy}, {}\nraise maxmemory, load fewer rows or columns, or pass --allow memory",
                at_memory_limit(&policy)
            )));
        }
    }
    Ok(growth.iter().copied().fold(0, i64::max).unsigned_abs())
}

/// What happens at the limit under a `maxmemory-policy`.
pub fn at_memory_limit(policy: &str) -> &'static str {
    if policy.starts_with("allkeys") {
        "Redis would silently evict other keys and envelopes alike, and applications take a missing \
         envelope for \"no such item\""
    } else if policy.starts_with("volatile") {
        "Redis would evict keys that have a TTL, such as sessions and held locks, and then refuse writes"
    } else {
        "Redis would evict nothing and refuse writes, the application's too"
    }
}
