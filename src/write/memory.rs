//! The memory guard: stops a load that would not fit. Redis gives no error when it evicts.

use super::servers::Servers;
use crate::error::Failure;
use crate::event::problem::Problem;
use crate::store::{Overwrite, Store};

/// The hash table's entry and bucket, and the value's object header.
const KEY_OVERHEAD: u64 = 32 + 12 + 16;
const TTL_OVERHEAD: u64 = 32 + 12;

/// What jemalloc hands out for a string: four sizes to each doubling.
fn allocation(length: u64) -> i64 {
    let needed = length.min(1 << 40) + 6;
    needed.next_multiple_of((needed.next_power_of_two() / 8).max(16)) as i64
}

/// The bytes that a load adds to each shard.
pub struct Growth(Vec<i64>);

impl Growth {
    pub fn new(store: &Store) -> Growth {
        Growth(vec![0; store.shards().len()])
    }

    /// `replaced` is the length of the value that the key has, or 0.
    pub fn add(&mut self, store: &Store, write: &Overwrite, replaced: u64) {
        let mut added = allocation(write.value.len() as u64);
        if replaced > 0 {
            added -= allocation(replaced);
        } else {
            let overhead = KEY_OVERHEAD + write.ttl.map_or(0, |_| TTL_OVERHEAD);
            added += overhead as i64 + allocation(write.key.len() as u64);
        }
        if let Some(shard) = self.0.get_mut(store.shard_of(write.key)) {
            *shard += added;
        }
    }

    pub fn fits(&self, servers: &Servers) -> Result<(), Failure> {
        for ((shard, info), growth) in servers.infos().zip(&self.0) {
            let Some(info) = info else { continue };
            let Some(limit) = info.memory_limit() else {
                continue;
            };
            let needed = (*growth).max(0).unsigned_abs();
            let free = limit.saturating_sub(info.memory_used());
            if needed > free {
                let node = shard.node.to_string();
                let policy = info.eviction_policy().to_owned();
                return Err(Problem::DoesNotFit {
                    node,
                    needed,
                    free,
                    limit,
                    policy,
                }
                .into());
            }
        }
        Ok(())
    }
}

impl Servers {
    /// `None` where no server shows its memory.
    pub fn limit_memory(&self) -> Option<bool> {
        let limits = self
            .infos()
            .filter_map(|(_, info)| Some(info?.memory_limit().is_some()));
        limits.reduce(|any, this| any || this)
    }
}
