//! The bounded system that strategies run in: threads, rebuild pools, the origin and its failures.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use fastrand::Rng;

use super::engine::{Answer, Engine, Entry, Op};
use super::metrics::Recorder;
use super::origin::Origin;
use super::setup::Overflow;
use super::tasks::Signals;
use super::workload::{Arrival, Id, exponential};
use super::{MILLI, Setup, Time, nanos};
use crate::value::envelope::Jitter;

/// Requests waiting for a thread beyond this are refused, and rebuilds are counted but not kept.
const MOST_WAITING: usize = 1_000_000;

/// A rebuild, with the lock to release after it.
#[derive(Clone, Copy)]
pub struct Job {
    pub id: Id,
    pub logical: bool,
    pub lock: Option<u64>,
}

pub enum Unloaded {
    Failed,
    /// The thread died, and so releases nothing.
    Crashed,
}

#[derive(Default)]
pub struct Instance {
    pub busy_threads: u32,
    pub backlog: VecDeque<Arrival>,
    pub busy_rebuilders: u32,
    pub rebuilds: VecDeque<Job>,
}

pub struct World<'a, E> {
    pub setup: &'a Setup,
    pub engine: RefCell<E>,
    pub signals: Signals,
    pub recorder: RefCell<Recorder>,
    pub origin: RefCell<Origin>,
    pub instances: RefCell<Vec<Instance>>,
    /// Jobs for which a rebuild thread is to be started, each with its instance.
    pub to_start: RefCell<Vec<(u32, Job)>>,
    rng: RefCell<Rng>,
    tokens: Cell<u64>,
    crash_at: Cell<Option<Time>>,
    queued_rebuilds: Cell<u64>,
    /// The rate limiter's allowance, and when it was last topped up.
    allowance: Cell<(f64, Time)>,
}

impl<'a, E: Engine> World<'a, E> {
    pub fn new(setup: &'a Setup, engine: E) -> Self {
        World {
            setup,
            engine: RefCell::new(engine),
            signals: Signals::default(),
            recorder: RefCell::new(Recorder::new(setup)),
            origin: RefCell::new(Origin::new(setup.origin_pool, setup.keys)),
            instances: RefCell::new((0..setup.instances).map(|_| Instance::default()).collect()),
            to_start: RefCell::default(),
            rng: RefCell::new(Rng::with_seed(setup.seed).fork()),
            tokens: Cell::new(0),
            crash_at: Cell::new(setup.crash_at.map(nanos)),
            queued_rebuilds: Cell::new(0),
            allowance: Cell::new((setup.load_limit.max(1.0), 0)),
        }
    }

    pub fn now(&self) -> Time {
        self.engine.borrow().now()
    }

    pub async fn sleep(&self, length: Time) {
        self.signals
            .sleep_until(self.now().saturating_add(length))
            .await;
    }

    pub fn exponential(&self) -> f64 {
        exponential(&mut self.rng.borrow_mut())
    }

    pub fn uniform(&self) -> f64 {
        self.rng.borrow_mut().f64()
    }

    fn jittered(&self, length: Time, jitter: Jitter) -> Time {
        let most = match jitter {
            Jitter::Share(share) => length as f64 * share,
            Jitter::Millis(ms) => ms as f64 * MILLI as f64,
        };
        length + (most * self.uniform()).min(Time::MAX as f64 / 4.0) as Time
    }

    pub fn lifetime(&self) -> Time {
        self.jittered(nanos(self.setup.ttl), self.setup.jitter)
    }

    /// The row's current version, if it exists.
    pub fn version(&self, id: Id) -> Option<u32> {
        self.origin.borrow().versions.get(id as usize).copied()
    }

    async fn ask(&self, op: Op) -> Answer {
        self.engine.borrow_mut().submit(self.signals.current(), op);
        self.signals.parked().await
    }

    pub async fn get(&self, id: Id) -> Option<Entry> {
        if let Answer::Found(entry) = self.ask(Op::Get(id)).await {
            Some(entry)
        } else {
            None
        }
    }

    pub async fn set(&self, id: Id, entry: Entry) {
        self.ask(Op::Set(id, entry)).await;
    }

    pub async fn lock(&self, id: Id) -> Option<u64> {
        let token = self.tokens.replace(self.tokens.get() + 1);
        matches!(self.ask(Op::Lock(id, token)).await, Answer::Yes).then_some(token)
    }

    pub async fn unlock(&self, id: Id, token: u64) {
        self.ask(Op::Unlock(id, token)).await;
    }

    /// Loads the row, stores it and releases the job's lock. It leaves the origin's queue at `deadline`.
    pub async fn rebuild(&self, job: Job, deadline: Time) -> Result<Entry, Unloaded> {
        let loaded = self.load(job, deadline).await;
        match loaded {
            Err(Unloaded::Crashed) => return loaded,
            Ok(entry) if entry.version.is_some() || !self.setup.null_ttl.is_zero() => {
                self.set(job.id, entry).await
            }
            _ => {}
        }
        if let Some(token) = job.lock {
            self.unlock(job.id, token).await;
        }
        loaded
    }

    async fn load(&self, job: Job, deadline: Time) -> Result<Entry, Unloaded> {
        let (setup, asked) = (self.setup, self.now());
        if self.crash_at.get().is_some_and(|at| at <= asked) {
            self.crash_at.set(None);
            return Err(Unloaded::Crashed);
        }
        let entered = self
            .origin
            .borrow_mut()
            .enter(self.signals.current(), deadline);
        self.recorder
            .borrow_mut()
            .pressure(asked, self.origin.borrow().pressure);
        if !entered && matches!(self.signals.parked().await, Answer::No) {
            return Err(Unloaded::Failed);
        }
        let started = self.now();
        let fails = (0..nanos(setup.outage_for)).contains(&(started - nanos(setup.outage_at)));
        self.recorder.borrow_mut().load(started, fails);
        self.sleep(self.jittered(nanos(setup.origin_latency), setup.origin_jitter))
            .await;

        let now = self.now();
        self.origin.borrow_mut().leave(now, &self.signals);
        self.recorder
            .borrow_mut()
            .pressure(now, self.origin.borrow().pressure);
        let version = self.version(job.id);
        let lifetime = version.map_or(nanos(setup.null_ttl), |_| self.lifetime());
        let entry = Entry {
            version,
            expires_at: now + lifetime,
            took: now - asked,
            logical: job.logical && version.is_some(),
        };
        if fails {
            Err(Unloaded::Failed)
        } else {
            Ok(entry)
        }
    }

    /// Hands a job to an instance's rebuild pool. Under `caller-runs` a full pool makes the caller wait.
    pub async fn rebuild_later(&self, instance: u32, job: Job) {
        if self.offer(instance, job, self.setup.rebuild_queue) {
            return;
        }
        match self.setup.rebuild_overflow {
            Overflow::Drop => self.recorder.borrow_mut().metrics.rebuilds_dropped += 1,
            Overflow::CallerRuns => _ = self.rebuild(job, Time::MAX).await,
        }
    }

    /// False if every rebuild thread is busy and `room` jobs already wait.
    pub fn offer(&self, instance: u32, job: Job, room: Option<u32>) -> bool {
        let pool = &mut self.instances.borrow_mut()[instance as usize];
        if pool.busy_rebuilders < self.setup.rebuild_pool {
            pool.busy_rebuilders += 1;
            self.to_start.borrow_mut().push((instance, job));
        } else if room.is_some_and(|room| pool.rebuilds.len() >= room as usize) {
            return false;
        } else {
            if pool.rebuilds.len()
                < (MOST_WAITING / self.setup.instances as usize).max(self.setup.keys as usize)
            {
                pool.rebuilds.push_back(job);
            }
            self.queued_rebuilds.set(self.queued_rebuilds.get() + 1);
            let peak = &mut self.recorder.borrow_mut().metrics.rebuild_queue_peak;
            *peak = self.queued_rebuilds.get().max(*peak);
        }
        true
    }

    /// A rebuild thread: runs `job`, then whatever has queued up.
    pub async fn rebuilder(&self, instance: u32, job: Job) {
        let mut next = Some(job);
        while let Some(job) = next {
            let _ = self.rebuild(job, Time::MAX).await;
            next = self.instances.borrow_mut()[instance as usize]
                .rebuilds
                .pop_front();
            self.queued_rebuilds
                .set(self.queued_rebuilds.get() - u64::from(next.is_some()));
        }
        self.instances.borrow_mut()[instance as usize].busy_rebuilders -= 1;
    }

    /// Whether a thread is free for the request. If not, it waits in the instance's backlog.
    pub fn admit(&self, arrival: Arrival) -> bool {
        let instance = &mut self.instances.borrow_mut()[arrival.instance as usize];
        if instance.busy_threads < self.setup.app_threads {
            instance.busy_threads += 1;
            return true;
        }
        let mut recorder = self.recorder.borrow_mut();
        recorder.metrics.starved += 1;
        while let Some(late) = instance
            .backlog
            .pop_front_if(|first| self.deadline(first) <= arrival.at)
        {
            recorder.time_out(late.at);
        }
        if instance.backlog.len() < MOST_WAITING / self.setup.instances as usize {
            instance.backlog.push_back(arrival);
        } else {
            recorder.time_out(arrival.at);
        }
        false
    }

    /// The next request for a thread that has finished one, which is otherwise set free.
    pub fn next_in_backlog(&self, instance: u32) -> Option<Arrival> {
        let instance = &mut self.instances.borrow_mut()[instance as usize];
        while let Some(next) = instance.backlog.pop_front() {
            if self.deadline(&next) > self.now() {
                return Some(next);
            }
            self.recorder.borrow_mut().time_out(next.at);
        }
        instance.busy_threads -= 1;
        None
    }

    pub fn deadline(&self, arrival: &Arrival) -> Time {
        arrival.at + nanos(self.setup.request_timeout)
    }

    /// A token bucket that all instances share.
    pub fn may_load(&self) -> bool {
        let (now, (left, since), limit) = (self.now(), self.allowance.get(), self.setup.load_limit);
        let left = (left + (now - since) as f64 / 1e9 * limit).min(limit.max(1.0));
        self.allowance
            .set((if left >= 1.0 { left - 1.0 } else { left }, now));
        left >= 1.0
    }
}
