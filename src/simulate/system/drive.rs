//! Feeds a workload to one strategy on one engine, and lets time pass until it is answered.

use super::recorder::Durations;
use super::tasks::Tasks;
use super::world::World;
use super::{background, reader};
use crate::error::Failure;
use crate::run::Run;
use crate::simulate::engine::live::LiveEngine;
use crate::simulate::engine::model::ModelEngine;
use crate::simulate::engine::{CachedItem, Engine};
use crate::simulate::metrics::Measured;
use crate::simulate::setup::Setup;
use crate::simulate::setup::{ItemId, MILLI, Nanos, SECOND, nanos};
use crate::simulate::strategy::Strategy;
use crate::simulate::workload::Workload;
use crate::simulate::workload::arrivals::Updates;
use crate::store::Store;

/// The steps of progress that one run reports.
pub const STEPS: u64 = 100;
/// A live run is valid if 99% of its requests were sent within this, plus two round trips.
const TOLERATED_LAG: Nanos = 10 * MILLI;
/// A generator this far behind will not catch up, and the rest of its requests count as failed.
const HOPELESS_LAG: Nanos = 2000 * MILLI;
/// Arrivals let in before earlier ones get their turn.
const BURST: usize = 2000;

pub fn on_model(
    setup: &Setup,
    workload: &Workload,
    strategy: Strategy,
    run: &Run,
) -> Result<Measured, Failure> {
    let world = World::new(setup, ModelEngine::new(setup));
    drive(&world, workload, strategy, run, |_| ())?;
    Ok(world.recorder.into_inner().finish(strategy.name()))
}

pub fn on_redis(
    setup: &Setup,
    workload: &Workload,
    strategy: Strategy,
    store: &mut Store,
    run: &Run,
) -> Result<Measured, Failure> {
    let tolerated_ms = (TOLERATED_LAG + 2 * nanos(store.round_trip())) as f64 / MILLI as f64;
    let faults_before = store.faults();
    let mut lags = Durations::new();
    let world = World::new(setup, LiveEngine::new(store, setup));
    let driven = drive(&world, workload, strategy, run, |lag| lags.add(lag, 1));
    let cleaned = world.engine.into_inner().clean_up();
    driven.and(cleaned)?;

    let mut metrics = world.recorder.into_inner().finish(strategy.name());
    let lag_ms = lags.ms_at(99.0);
    metrics.valid = Some(lag_ms <= tolerated_ms && store.faults() == faults_before);
    metrics.lag_p99_ms = Some(lag_ms);
    Ok(metrics)
}

/// After a warm-up, the hottest key expires early in the counted part. Left to chance, a short run
/// of a long lifetime would miss the one stampede that matters most.
fn first_expiry_of_hottest(setup: &Setup) -> Nanos {
    let ttl = nanos(setup.ttl);
    let wanted = nanos(setup.duration).min(ttl) / 10;
    let reloads_before = (nanos(setup.warm_up) - 1) / ttl;
    wanted - reloads_before * ttl
}

/// What the cache holds at the start.
fn first_entries(
    world: &World<impl Engine>,
    workload: &Workload,
    strategy: Strategy,
) -> Vec<(ItemId, CachedItem)> {
    let setup = world.setup;
    if setup.cold {
        return Vec::new();
    }
    let known = workload.first_expiries(setup);
    let is_steady = setup.stagger && !setup.warm_up.is_zero();
    let gaps = is_steady.then(|| workload.seconds_between_requests(setup));
    let entry = |id: ItemId| {
        let lasts = match (&known, &gaps) {
            (Some(expiries), _) => expiries[id as usize],
            (None, Some(_)) if id == 0 => first_expiry_of_hottest(setup) - setup.start(),
            // A key is fresh for a lifetime, and then expired until it is next asked for. The
            // warm-up begins at any point of that cycle.
            (None, Some(gaps)) => {
                let lifetime = world.lifetime() as f64;
                let cycle = lifetime + gaps[id as usize] * SECOND as f64;
                (lifetime - cycle * world.uniform()).max(0.0) as Nanos
            }
            (None, None) if setup.stagger => (world.lifetime() as f64 * world.uniform()) as Nanos,
            (None, None) => world.lifetime(),
        };
        CachedItem {
            version: Some(0),
            expires_at: lasts.saturating_add(setup.start()),
            took: nanos(setup.origin_latency),
            logical: setup.is_logical(strategy, id),
        }
    };
    (0..setup.keys).map(|id| (id, entry(id))).collect()
}

/// Resumes whoever is due, and runs tasks until all are waiting again.
fn run_tasks<'a>(world: &'a World<impl Engine>, tasks: &mut Tasks<'a>, now: Nanos) {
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
    mut lagged: impl FnMut(Nanos),
) -> Result<(), Failure> {
    let setup = world.setup;
    let mut arrivals = workload.arrivals(setup);
    let mut upcoming = arrivals.next()?;
    let mut updates = Updates::new(setup);
    let mut next_update = updates.next();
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
    let step = ((nanos(setup.duration) - setup.start()) / STEPS as Nanos).max(1);
    let mut steps_shown = 0;
    let mut is_warming = !setup.warm_up.is_zero();
    for turn in 0u64.. {
        let now = world.now();
        if turn % 256 == 0 {
            run.cancel.check()?;
            let reached = ((now - setup.start()) / step).clamp(steps_shown, STEPS as Nanos);
            run.advance((reached - steps_shown) as u64);
            steps_shown = reached;
        }
        if is_warming && now >= 0 {
            is_warming = false;
            let queued = world.pools.borrow().queued_rebuilds;
            world.recorder.borrow_mut().end_warm_up(queued);
        }
        while let Some(update) = next_update.take_if(|update| update.at <= now) {
            next_update = updates.next();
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
        if (all_answered && !is_warming) || now >= last {
            break;
        }
        let mut next_event = last;
        let mut expect = |event: Option<Nanos>| next_event = next_event.min(event.unwrap_or(last));
        expect(is_warming.then_some(0));
        expect(upcoming.map(|next| next.at));
        expect(next_update.as_ref().map(|next| next.at));
        expect(world.signals.next_timer());
        expect(
            world
                .cores
                .as_ref()
                .and_then(|cores| cores.borrow().next_end()),
        );
        let resume = |task, answer| world.signals.resume(task, answer);
        world.engine.borrow_mut().advance(next_event, resume)?;
    }
    run.advance(STEPS - steps_shown as u64);
    world.recorder.borrow_mut().metrics.rebuilds_left = world.pools.borrow().queued_rebuilds;
    // Only a generator that fell behind leaves any.
    while let Some(request) = upcoming {
        lagged(HOPELESS_LAG);
        world.recorder.borrow_mut().arrive(request.at);
        upcoming = arrivals.next()?;
    }
    Ok(())
}
