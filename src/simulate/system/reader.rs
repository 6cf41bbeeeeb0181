//! How each strategy answers a request, written once for both engines.

use super::pools::{RebuildJob, deadline};
use super::recorder::{Refused, Served};
use super::world::World;
use crate::simulate::engine::{CachedItem, Engine};
use crate::simulate::setup::nanos;
use crate::simulate::strategy::Strategy;
use crate::simulate::workload::arrivals::Arrival;

/// An application thread: serves one request, then any that waited for a thread.
pub async fn thread(world: &World<'_, impl Engine>, strategy: Strategy, first: Arrival) {
    let mut next = Some(first);
    while let Some(request) = next {
        let current = world.version(request.id);
        let served = match world.get(request.id).await {
            Some(entry) if !is_due(world, strategy, &entry) => Ok(entry),
            // The rare path is boxed so that the usual one stays small.
            cached => Box::pin(replace(world, strategy, request, cached)).await,
        };
        let now = world.now();
        let mut recorder = world.recorder.borrow_mut();
        recorder.answer(request.at, now, served, current);
        let mut pools = world.pools.borrow_mut();
        next = pools.next_request(request.instance, now, &mut recorder);
    }
}

/// Whether a reader who got this entry sets about replacing it.
fn is_due(world: &World<'_, impl Engine>, strategy: Strategy, entry: &CachedItem) -> bool {
    if strategy == Strategy::Xfetch && entry.version.is_some() {
        // Vattani, Chierichetti and Lowenstein, 2015.
        let head_start = entry.took as f64 * world.setup.beta * world.exponential();
        return world.now() as f64 + head_start >= entry.expires_at as f64;
    }
    entry.logical && entry.expires_at <= world.now()
}

/// Answers a request whose entry is missing or due.
async fn replace(
    world: &World<'_, impl Engine>,
    strategy: Strategy,
    request: Arrival,
    cached: Option<CachedItem>,
) -> Served {
    let job = RebuildJob {
        id: request.id,
        logical: world.setup.is_logical(strategy, request.id),
        lock: None,
    };
    match strategy {
        Strategy::None | Strategy::Scheduled => load(world, request, job).await,
        Strategy::Mutex => mutex(world, request, job).await,
        Strategy::Logical | Strategy::Follow => logical(world, request, job, cached).await,
        Strategy::Hybrid if job.logical => logical(world, request, job, cached).await,
        Strategy::Hybrid => mutex(world, request, job).await,
        Strategy::LogicalLocal => logical_local(world, request, job, cached).await,
        Strategy::RateLimit if world.may_load() => load(world, request, job).await,
        Strategy::RateLimit => Err(Refused),
        Strategy::Xfetch => {
            let loaded = load(world, request, job).await;
            loaded.or(cached.ok_or(Refused))
        }
    }
}

async fn load(world: &World<'_, impl Engine>, request: Arrival, job: RebuildJob) -> Served {
    let loaded = world.rebuild(job, deadline(&request, world.setup)).await;
    loaded.ok_or(Refused)
}

async fn mutex(world: &World<'_, impl Engine>, request: Arrival, mut job: RebuildJob) -> Served {
    loop {
        job.lock = world.lock(job.id).await;
        if let Some(token) = job.lock {
            // The last holder may have filled the key between our miss and our lock.
            let Some(entry) = world.get(job.id).await else {
                return load(world, request, job).await;
            };
            world.unlock(job.id, token).await;
            return Ok(entry);
        }
        world.sleep(nanos(world.setup.retry)).await;
        if world.now() >= deadline(&request, world.setup) {
            return Err(Refused);
        }
        if let Some(entry) = world.get(job.id).await {
            return Ok(entry);
        }
    }
}

async fn logical(
    world: &World<'_, impl Engine>,
    request: Arrival,
    mut job: RebuildJob,
    cached: Option<CachedItem>,
) -> Served {
    let Some(stale) = cached else {
        return Ok(CachedItem::default());
    };
    job.lock = world.lock(job.id).await;
    if job.lock.is_some() {
        world.rebuild_later(request.instance, job).await;
    }
    Ok(stale)
}

async fn logical_local(
    world: &World<'_, impl Engine>,
    request: Arrival,
    job: RebuildJob,
    cached: Option<CachedItem>,
) -> Served {
    let Some(stale) = cached else {
        return load(world, request, job).await;
    };
    // The local lock is free again at once, so it stops nobody.
    world.rebuild_later(request.instance, job).await;
    Ok(stale)
}
