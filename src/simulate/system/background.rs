//! What writes to the cache besides the readers: rebuild threads, `scheduled`'s timer,
//! `--write-through`, and `follow`'s copy of `sync --follow`.

use std::collections::{HashSet, VecDeque};

use super::pools::RebuildJob;
use super::world::World;
use crate::simulate::engine::{CachedItem, Engine, Op, Resumption};
use crate::simulate::setup::{ItemId, Nanos, nanos};
use crate::simulate::strategy::Strategy;
use crate::simulate::workload::arrivals::Updates;

/// Keys that the follower reloads with one query.
const FOLLOW_BATCH: usize = 500;

/// A rebuild thread: runs `first`, then whatever has queued up.
pub async fn rebuilder(world: &World<'_, impl Engine>, instance: u32, first: RebuildJob) {
    let mut next = Some(first);
    while let Some(job) = next {
        world.rebuild(job, Nanos::MAX).await;
        next = world.pools.borrow_mut().next_job(instance);
    }
}

/// It runs in the first instance, and skips a turn while its last run is unfinished.
pub async fn timer(world: &World<'_, impl Engine>) {
    let period = nanos(world.setup.refresh_every()) + nanos(world.setup.timer_late);
    loop {
        world.sleep(period).await;
        if world.pools.borrow().is_rebuilding(0) {
            continue;
        }
        for id in 0..world.setup.keys {
            let job = RebuildJob {
                id,
                logical: false,
                lock: None,
            };
            world.queue_rebuild(0, job);
        }
    }
}

fn new_entry(world: &World<'_, impl Engine>, version: Option<u32>) -> CachedItem {
    CachedItem {
        version,
        expires_at: world.now() + world.lifetime(),
        took: nanos(world.setup.origin_latency),
        logical: true,
    }
}

pub async fn write_through(world: &World<'_, impl Engine>, strategy: Strategy, id: ItemId) {
    let mut entry = new_entry(world, world.version(id));
    entry.logical = world.setup.is_logical(strategy, id);
    world.set(id, entry).await;
}

/// Keys to reload, each once, in the order in which they changed.
#[derive(Default)]
struct ChangedItems {
    order: VecDeque<ItemId>,
    members: HashSet<ItemId>,
}

impl ChangedItems {
    fn add(&mut self, id: ItemId) {
        if self.members.insert(id) {
            self.order.push_back(id);
        }
    }

    fn take_batch(&mut self) -> Vec<ItemId> {
        let length = self.order.len().min(FOLLOW_BATCH);
        let batch: Vec<ItemId> = self.order.drain(..length).collect();
        for id in &batch {
            self.members.remove(id);
        }
        batch
    }
}

/// Hears of each change `--follow-lag` after it, and reloads one batch at a time.
pub async fn follower(world: &World<'_, impl Engine>) {
    let setup = world.setup;
    let lag = nanos(setup.follow_lag);
    let mut updates = Updates::new(setup).peekable();
    let mut backlog = ChangedItems::default();
    if setup.cold {
        // The pass that sync makes as it starts creates every missing key.
        (0..setup.keys).for_each(|id| backlog.add(id));
    }
    loop {
        while let Some(update) = updates.next_if(|update| update.at + lag <= world.now()) {
            backlog.add(update.id);
        }
        let batch = backlog.take_batch();
        if batch.is_empty() {
            let Some(next) = updates.peek() else {
                return;
            };
            world.signals.sleep_until(next.at + lag).await;
            continue;
        }
        let left = reload(world, &batch).await;
        if left.len() == batch.len() {
            world.sleep(nanos(setup.retry)).await;
        }
        left.into_iter().for_each(|id| backlog.add(id));
    }
}

/// Reloads keys with one query, under their locks. Gives back those that are still to do.
async fn reload(world: &World<'_, impl Engine>, batch: &[ItemId]) -> Vec<ItemId> {
    let token = world.new_token();
    let claims: Vec<Op> = batch.iter().map(|id| Op::Lock(*id, token)).collect();
    let answers = world.ask_all(&claims).await;
    let mut held = Vec::new();
    let mut left = Vec::new();
    for (id, answer) in batch.iter().zip(answers) {
        match answer {
            Resumption::Yes => held.push(*id),
            _ => left.push(*id),
        }
    }
    if held.is_empty() {
        return left;
    }

    let mut ops = Vec::new();
    match load_rows(world, &held).await {
        Some(versions) => {
            for (id, version) in held.iter().zip(versions) {
                ops.push(Op::Set(*id, new_entry(world, version)));
            }
        }
        None => left.extend(&held),
    }
    ops.extend(held.iter().map(|id| Op::Unlock(*id, token)));
    world.ask_all(&ops).await;
    left
}

async fn load_rows(world: &World<'_, impl Engine>, ids: &[ItemId]) -> Option<Vec<Option<u32>>> {
    let load = world.begin_load(Nanos::MAX).await?;
    let versions = ids.iter().map(|id| world.version(*id)).collect();
    world.finish_load().await;
    if load.fails { None } else { Some(versions) }
}
