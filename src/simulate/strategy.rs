//! Each strategy, written once, the way applications write it.

use super::engine::{Engine, Entry};
use super::workload::{Arrival, Id};
use super::world::{Job, World};
use super::{Setup, Time, nanos};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    None,
    Mutex,
    Logical,
    LogicalLocal,
    RateLimit,
    Scheduled,
    Xfetch,
    Hybrid,
}

/// What a reader is given. An entry with no version is "no such item".
pub type Served = Result<Entry, Refused>;

pub struct Refused;

impl Strategy {
    pub const ALL: [(Strategy, &str, &str); 8] = [
        (
            Strategy::None,
            "none",
            "A Redis TTL and no protection: every reader who misses loads.",
        ),
        (
            Strategy::Mutex,
            "mutex",
            "On a miss one reader takes a lock and loads; the others sleep and retry.",
        ),
        (
            Strategy::Logical,
            "logical",
            "No Redis TTL. Stale data is served while the lock's winner queues a rebuild. A miss means no such item.",
        ),
        (
            Strategy::LogicalLocal,
            "logical-local",
            "Logical expiry with a lock inside each instance, released once the rebuild is queued. A miss loads directly.",
        ),
        (
            Strategy::RateLimit,
            "rate-limit",
            "On a miss, loads beyond --load-limit are refused.",
        ),
        (
            Strategy::Scheduled,
            "scheduled",
            "A timer reloads every key ahead of its TTL. A miss loads directly. Try --timer-late.",
        ),
        (
            Strategy::Xfetch,
            "xfetch",
            "Readers reload early, at random, more often as the TTL nears. See --beta.",
        ),
        (
            Strategy::Hybrid,
            "hybrid",
            "The hottest --hot-keys use logical expiry, and the rest the mutex.",
        ),
    ];

    pub fn name(self) -> &'static str {
        Strategy::ALL[self as usize].1
    }

    pub fn named(name: &str) -> Option<Strategy> {
        let name = name.trim().replace('_', "-");
        let name = if name == "logical-expire" {
            "logical"
        } else {
            &name
        };
        Strategy::ALL
            .iter()
            .find(|known| known.1 == name)
            .map(|known| known.0)
    }

    /// Whether this item is kept with no Redis TTL.
    pub(super) fn is_logical(self, id: Id, setup: &Setup) -> bool {
        matches!(self, Strategy::Logical | Strategy::LogicalLocal)
            || self == Strategy::Hybrid && id < setup.hot_keys()
    }

    pub(super) async fn read(self, world: &World<'_, impl Engine>, request: Arrival) -> Served {
        let job = Job {
            id: request.id,
            logical: self.is_logical(request.id, world.setup),
            lock: None,
        };
        let cached = world.get(request.id).await;
        if let Some(entry) = cached.filter(|entry| !self.finds_due(world, entry)) {
            return Ok(entry);
        }
        // The rare path is boxed so that the usual one stays small.
        Box::pin(async move {
            match (self, cached) {
                (Strategy::LogicalLocal, Some(stale)) => {
                    // The local lock is free again at once, so it stops nobody.
                    world.rebuild_later(request.instance, job).await;
                    Ok(stale)
                }
                (Strategy::Logical | Strategy::Hybrid, _) if job.logical => {
                    logical(world, request, job, cached).await
                }
                (Strategy::Mutex | Strategy::Hybrid, _) => mutex(world, request, job).await,
                (Strategy::RateLimit, _) if !world.may_load() => Err(Refused),
                (_, early) => load(world, request, job).await.or(early.ok_or(Refused)),
            }
        })
        .await
    }

    /// Whether a reader who got this entry sets about replacing it.
    fn finds_due(self, world: &World<'_, impl Engine>, entry: &Entry) -> bool {
        match self {
            // Vattani, Chierichetti and Lowenstein, 2015.
            Strategy::Xfetch if entry.version.is_some() => {
                world.now() as f64 + entry.took as f64 * world.setup.beta * world.exponential()
                    >= entry.expires_at as f64
            }
            _ => entry.logical && entry.expires_at <= world.now(),
        }
    }
}

async fn load(world: &World<'_, impl Engine>, request: Arrival, job: Job) -> Served {
    world
        .rebuild(job, world.deadline(&request))
        .await
        .map_err(|_| Refused)
}

async fn mutex(world: &World<'_, impl Engine>, request: Arrival, job: Job) -> Served {
    loop {
        if let Some(token) = world.lock(job.id).await {
            // The last holder may have filled the key between our miss and our lock.
            let Some(entry) = world.get(job.id).await else {
                return load(
                    world,
                    request,
                    Job {
                        lock: Some(token),
                        ..job
                    },
                )
                .await;
            };
            world.unlock(job.id, token).await;
            return Ok(entry);
        }
        world.sleep(nanos(world.setup.retry)).await;
        if world.now() >= world.deadline(&request) {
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
    job: Job,
    cached: Option<Entry>,
) -> Served {
    let Some(stale) = cached else {
        return Ok(Entry::default());
    };
    if let Some(token) = world.lock(job.id).await {
        world
            .rebuild_later(
                request.instance,
                Job {
                    lock: Some(token),
                    ..job
                },
            )
            .await;
    }
    Ok(stale)
}

/// `scheduled`'s timer, in the first instance. It skips a turn while its last run is unfinished.
pub(super) async fn timer(world: &World<'_, impl Engine>) {
    let period: Time = nanos(world.setup.refresh_every()) + nanos(world.setup.timer_late);
    loop {
        world.sleep(period).await;
        if world.instances.borrow()[0].busy_rebuilders == 0 {
            (0..world.setup.keys).for_each(|id| {
                _ = world.offer(
                    0,
                    Job {
                        id,
                        logical: false,
                        lock: None,
                    },
                    None,
                )
            });
        }
    }
}
