//! Feeds a workload to one strategy on one engine, and lets time pass until it is answered.

use super::tasks::Tasks;
use super::world::World;
use super::{background, reader};
use crate::error::Failure;
use crate::run::Run;
use crate::simulate::engine::live::Live;
use crate::simulate::engine::model::Model;
use crate::simulate::engine::{Engine, Entry};
use crate::simulate::metrics::{Metrics, Spread};
use crate::simulate::setup::Setup;
use crate::simulate::strategy::Strategy;
use crate::simulate::units::{Id, MILLI, Time, nanos};
use crate::simulate::workload::Workload;
use crate::simulate::workload::generated::Updates;
use crate::store::Store;

/// A live run is valid if 99% of its requests were sent within this, plus two round trips.
const TOLERATED_LAG: Time = 10 * MILLI;
/// A generator this far behind will not catch up, and the rest of its requests count as failed.
const HOPELESS_LAG: Time = 2000 * MILLI;
/// Arrivals let in before earlier ones get their turn.
const BURST: usize = 2000;

pub fn on_model(
    setup: &Setup,
    workload: &Workload,
    strategy: Strategy,
    run: &Run,
) -> Result<Metrics, Failure> {
    let world = World::new(setup, Model::new(setup));
    drive(&world, workload, strategy, run, |_| ())?;
    Ok(world.recorder.into_inner().finish(strategy.name()))
}

pub fn on_redis(
    setup: &Setup,
    workload: &Workload,
    strategy: Strategy,
    store: &mut Store,
    run: &Run,
) -> Result<Metrics, Failure> {
    let tolerated_ms = (TOLERATED_LAG + 2 * nanos(store.round_trip())) as f64 / MILLI as f64;
    let faults_before = store.faults();
    let mut lags = Spread::new();
    let world = World::new(setup, Live::new(store, setup));
    let driven = drive(&world, workload, strategy, run, |lag| lags.add(lag, 1));
    let cleaned = world.engine.into_inner().clean_up();
    driven.and(cleaned)?;

    let mut metrics = world.recorder.into_inner().finish(strategy.name());
    let lag_ms = lags.ms_at(99.0);
    metrics.valid = Some(lag_ms <= tolerated_ms && store.faults() == faults_before);
    metrics.lag_p99_ms = Some(lag_ms);
    Ok(metrics)
}

/// What the cache holds at time zero.
fn first_entries(
    world: &World<impl Engine>,
    workload: &Workload,
    strategy: Strategy,
) -> Vec<(Id, Entry)> {
    let setup = world.setup;
    if setup.cold {
        return Vec::new();
    }
    let known = workload.first_expiries(setup);
    let entry = |id: Id| {
        let expires_at = match &known {
            Some(expiries) => expiries[id as usize],
            None if setup.stagger => (world.lifetime() as f64 * world.uniform()) as Time,
            None => world.lifetime(),
        };
        Entry {
            version: Some(0),
            expires_at,
            took: nanos(setup.origin_latency),
            logical: strategy.is_logical(id, setup),
        }
    };
    (0..setup.keys).map(|id| (id, entry(id))).collect()
}

/// Resumes whoever is due, and runs tasks until all are waiting again.
fn run_tasks<'a>(world: &'a World<impl Engine>, tasks: &mut Tasks<'a>, now: Time) {
    world.signals.fire_timers(now);
    if let Some(cores) = &world.cores {
        cores.borrow_mut().end_loads(now, &world.signals);
    }
    while tasks.step() {
        while let Some((instance, job)) = world.pools.borrow_mut().job_to_start() {
            tasks.spawn(background::rebuilder(world, instance, job));
        }
    }
}

/// `lagged` is told how late each request was sent.
fn drive(
    world: &World<impl Engine>,
    workload: &Workload,
    strategy: Strategy,
    run: &Run,
    mut lagged: impl FnMut(Time),
) -> Result<(), Failure> {
    let setup = world.setup;
    let mut arrivals = workload.arrivals(setup);
    let mut upcoming = arrivals.next()?;
    let mut updates = Updates::new(setup).peekable();
    let mut entries = first_entries(world, workload, strategy).into_iter();
    world.engine.borrow_mut().start(&mut entries)?;
    drop(entries);

    let mut tasks = Tasks::new(&world.signals);
    match strategy {
        Strategy::Scheduled => tasks.spawn(background::timer(world)),
        Strategy::Follow => tasks.spawn(background::follower(world)),
        _ => {}
    }
    let last = nanos(setup.duration) + nanos(setup.request_timeout);
    let percent = (nanos(setup.duration) / 100).max(1);
    let mut percent_shown = 0;
    let mut answers = Vec::new();
    run.stage(strategy.name(), Some(100));
    for turn in 0u64.. {
        let now = world.now();
        if turn % 256 == 0 {
            run.cancel.check()?;
            let reached = (now / percent).clamp(percent_shown, 100);
            run.advance((reached - percent_shown) as u64);
            percent_shown = reached;
        }
        while let Some(update) = updates.next_if(|update| update.at <= now) {
            world.origin.borrow_mut().versions[update.id as usize] += 1;
            if setup.write_through {
                tasks.spawn(background::write_through(world, strategy, update.id));
            }
        }
        if upcoming.is_some_and(|next| now - next.at > HOPELESS_LAG) {
            break;
        }
        for _ in 0..BURST {
            let Some(request) = upcoming.filter(|next| next.at <= now) else {
                break;
            };
            upcoming = arrivals.next()?;
            lagged(now - request.at);
            let mut recorder = world.recorder.borrow_mut();
            recorder.arrive(request.at);
            if world.pools.borrow_mut().admit(request, &mut recorder) {
                tasks.spawn(reader::thread(world, strategy, request));
            }
        }
        run_tasks(world, &mut tasks, now);

        let all_answered = upcoming.is_none() && world.recorder.borrow().unanswered == 0;
        if all_answered || now >= last {
            break;
        }
        let events = [
            upcoming.map(|next| next.at),
            updates.peek().map(|next| next.at),
            world.signals.next_timer(),
            world
                .cores
                .as_ref()
                .and_then(|cores| cores.borrow().next_end()),
        ];
        let next_event = events.into_iter().flatten().fold(last, Time::min);
        world
            .engine
            .borrow_mut()
            .advance(next_event, &mut answers)?;
        for (task, answer) in answers.drain(..) {
            world.signals.resume(task, answer);
        }
    }
    // Only a generator that fell behind leaves any.
    while let Some(request) = upcoming {
        lagged(HOPELESS_LAG);
        world.recorder.borrow_mut().arrive(request.at);
        upcoming = arrivals.next()?;
    }
    Ok(())
}
