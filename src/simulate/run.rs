//! Runs one strategy on one engine.

use fastrand::Rng;

use super::engine::{Engine, Entry};
use super::live::Live;
use super::metrics::Spread;
use super::model::Model;
use super::tasks::Tasks;
use super::workload::{Arrival, Arrivals, Id, exponential};
use super::world::World;
use super::{MILLI, Metrics, Setup, Strategy, Time, nanos, strategy};
use crate::error::Failure;
use crate::run::Run;
use crate::store::Store;

/// A live run is valid if 99% of its requests were sent within this, plus two round trips.
const TOLERATED_LAG: Time = 10 * MILLI;
/// A generator this far behind will not catch up, and the rest of its requests count as failed.
const HOPELESS_LAG: Time = 2000 * MILLI;
/// Arrivals let in before earlier ones get their turn.
const BURST: usize = 2000;

/// When each key first expires.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    AsSetUp,
    /// In milliseconds from now, as read from a real cache.
    From(&'a [i64]),
}

pub fn on_model(
    setup: &Setup,
    strategy: Strategy,
    start: Start,
    run: &Run,
) -> Result<Metrics, Failure> {
    let world = World::new(setup, Model::new(setup));
    drive(&world, strategy, start, run, &mut |_| ())?;
    Ok(world.recorder.into_inner().finish(strategy.name()))
}

pub fn on_redis(
    setup: &Setup,
    strategy: Strategy,
    store: &mut Store,
    run: &Run,
) -> Result<Metrics, Failure> {
    let tolerated = (TOLERATED_LAG + 2 * nanos(store.round_trip())) as f64 / MILLI as f64;
    let (faults, mut lags) = (store.faults(), Spread::new());
    let metrics = {
        let world = World::new(setup, Live::new(store, setup));
        let ended = drive(&world, strategy, Start::AsSetUp, run, &mut |lag| {
            lags.add(lag, 1)
        });
        ended.and(world.engine.into_inner().clean_up())?;
        world.recorder.into_inner().finish(strategy.name())
    };
    let lag = lags.ms_at(99.0);
    let valid = lag <= tolerated && store.faults() == faults;
    Ok(Metrics {
        valid: Some(valid),
        lag_p99_ms: Some(lag),
        ..metrics
    })
}

fn warm(world: &World<impl Engine>, strategy: Strategy, start: Start) -> Vec<(Id, Entry)> {
    let setup = world.setup;
    let entry = |id: Id| {
        let expires_at = match start {
            Start::From(expiries) => expiries[id as usize].saturating_mul(MILLI),
            Start::AsSetUp if setup.stagger => (world.lifetime() as f64 * world.uniform()) as Time,
            Start::AsSetUp => world.lifetime(),
        };
        (
            id,
            Entry {
                version: Some(0),
                expires_at,
                took: nanos(setup.origin_latency),
                logical: strategy.is_logical(id, setup),
            },
        )
    };
    (0..setup.keys).filter(|_| !setup.cold).map(entry).collect()
}

/// An application thread: serves one request, then any that waited for a thread.
async fn thread(world: &World<'_, impl Engine>, strategy: Strategy, first: Arrival) {
    let mut next = Some(first);
    while let Some(request) = next {
        let current = world.version(request.id);
        let served = strategy.read(world, request).await;
        world
            .recorder
            .borrow_mut()
            .answer(request.at, world.now(), served, current);
        next = world.next_in_backlog(request.instance);
    }
}

async fn write_through(world: &World<'_, impl Engine>, strategy: Strategy, id: Id) {
    let (took, logical) = (
        nanos(world.setup.origin_latency),
        strategy.is_logical(id, world.setup),
    );
    world
        .set(
            id,
            Entry {
                version: world.version(id),
                expires_at: world.now() + world.lifetime(),
                took,
                logical,
            },
        )
        .await;
}

/// Rows that change at the origin: when, and which.
fn updates(setup: &Setup) -> impl Iterator<Item = (Time, Id)> {
    let (mut rng, mut at) = (Rng::with_seed(!setup.seed), 0.0);
    std::iter::from_fn(move || {
        at += exponential(&mut rng) * 1e9 / setup.update_rate;
        (at < nanos(setup.duration) as f64).then(|| (at as Time, rng.u32(..setup.keys)))
    })
}

/// `lagged` is told how late each request was sent.
fn drive<E: Engine>(
    world: &World<E>,
    strategy: Strategy,
    start: Start,
    run: &Run,
    lagged: &mut impl FnMut(Time),
) -> Result<(), Failure> {
    let setup = world.setup;
    let (mut arrivals, mut updates) = (Arrivals::new(setup).peekable(), updates(setup).peekable());
    let entries = warm(world, strategy, start);
    world.engine.borrow_mut().start(&mut entries.into_iter())?;
    let (mut tasks, mut answers) = (Tasks::new(&world.signals), Vec::new());
    if strategy == Strategy::Scheduled {
        tasks.spawn(strategy::timer(world));
    }
    let (last, percent) = (
        nanos(setup.duration) + nanos(setup.request_timeout),
        (nanos(setup.duration) / 100).max(1),
    );
    let mut shown = 0;
    run.stage(strategy.name(), Some(100));
    for turn in 0u64.. {
        let now = world.now();
        if turn % 256 == 0 {
            run.cancel.check()?;
            let reached = (now / percent).clamp(shown, 100);
            run.advance((reached - std::mem::replace(&mut shown, reached)) as u64);
        }
        while let Some((_, id)) = updates.next_if(|update| update.0 <= now) {
            world.origin.borrow_mut().versions[id as usize] += 1;
            if setup.write_through {
                tasks.spawn(write_through(world, strategy, id));
            }
        }
        if arrivals
            .peek()
            .is_some_and(|next| now - next.at > HOPELESS_LAG)
        {
            break;
        }
        for arrival in std::iter::from_fn(|| arrivals.next_if(|next| next.at <= now)).take(BURST) {
            lagged(now - arrival.at);
            world.recorder.borrow_mut().arrive(arrival.at);
            if world.admit(arrival) {
                tasks.spawn(thread(world, strategy, arrival));
            }
        }
        world.signals.fire_timers(now);
        while tasks.step() {
            while let Some((instance, job)) = world.to_start.borrow_mut().pop() {
                tasks.spawn(world.rebuilder(instance, job));
            }
        }

        let next_arrival = arrivals.peek().map(|next| next.at);
        if now >= last || next_arrival.is_none() && world.recorder.borrow().unanswered == 0 {
            break;
        }
        let events = [
            next_arrival,
            updates.peek().map(|next| next.0),
            world.signals.next_timer(),
        ];
        world.engine.borrow_mut().advance(
            events.into_iter().flatten().fold(last, Time::min),
            &mut answers,
        )?;
        answers
            .drain(..)
            .for_each(|(task, answer)| world.signals.resume(task, answer));
    }
    // Only a generator that fell behind leaves any.
    for arrival in arrivals {
        lagged(HOPELESS_LAG);
        world.recorder.borrow_mut().arrive(arrival.at);
    }
    Ok(())
}
