//! What a task can do: use the cache and its locks, load from the origin, sleep, and draw lots.

use std::cell::{Cell, RefCell};

use fastrand::Rng;

use super::origin::{Cores, ModelOrigin};
use super::pools::{Pools, RebuildJob};
use super::recorder::Recorder;
use super::tasks::Signals;
use crate::simulate::engine::{CachedItem, Engine, Op, Resumption};
use crate::simulate::setup::{ItemId, MILLI, Nanos, SECOND, nanos};
use crate::simulate::setup::{Overflow, Setup};
use crate::simulate::workload::arrivals::exponential;
use crate::value::envelope::Jitter;

/// A connection to the origin, on which a load has begun.
pub struct OriginLoad {
    /// It began in an outage.
    pub fails: bool,
}

pub struct World<'a, E> {
    pub setup: &'a Setup,
    pub engine: RefCell<E>,
    pub signals: Signals,
    pub recorder: RefCell<Recorder>,
    pub origin: RefCell<ModelOrigin>,
    /// Without `--origin-cores`, loads do not slow each other.
    pub cores: Option<RefCell<Cores>>,
    pub pools: RefCell<Pools<'a>>,
    rng: RefCell<Rng>,
    tokens: Cell<u64>,
    crash_at: Cell<Option<Nanos>>,
    /// The loads that the rate limiter would let through, and when that was last topped up.
    allowance: Cell<f64>,
    topped_up_at: Cell<Nanos>,
}

impl<'a, E: Engine> World<'a, E> {
    pub fn new(setup: &'a Setup, engine: E) -> Self {
        World {
            setup,
            engine: RefCell::new(engine),
            signals: Signals::default(),
            recorder: RefCell::new(Recorder::new(setup)),
            origin: RefCell::new(ModelOrigin::new(setup)),
            cores: setup.origin_cores.map(Cores::new).map(RefCell::new),
            pools: RefCell::new(Pools::new(setup)),
            rng: RefCell::new(Rng::with_seed(setup.seed).fork()),
            tokens: Cell::new(0),
            crash_at: Cell::new(setup.crash_at.map(nanos)),
            allowance: Cell::new(setup.load_limit.max(1.0)),
            topped_up_at: Cell::new(setup.start()),
        }
    }

    pub fn now(&self) -> Nanos {
        self.engine.borrow().now()
    }

    pub async fn sleep(&self, length: Nanos) {
        let end = self.now().saturating_add(length);
        self.signals.sleep_until(end).await;
    }

    pub fn exponential(&self) -> f64 {
        exponential(&mut self.rng.borrow_mut())
    }

    pub fn uniform(&self) -> f64 {
        self.rng.borrow_mut().f64()
    }

    fn jittered(&self, length: Nanos, jitter: Jitter) -> Nanos {
        let most = match jitter {
            Jitter::Share(share) => length as f64 * share,
            Jitter::Millis(ms) => ms as f64 * MILLI as f64,
        };
        length + (most * self.uniform()).min(Nanos::MAX as f64 / 4.0) as Nanos
    }

    pub fn lifetime(&self) -> Nanos {
        self.jittered(nanos(self.setup.ttl), self.setup.jitter)
    }

    /// The row's current version, if it exists.
    pub fn version(&self, id: ItemId) -> Option<u32> {
        self.origin.borrow().versions.get(id as usize).copied()
    }

    #[inline]
    fn ask(&self, op: Op) -> impl Future<Output = Resumption> {
        self.engine.borrow_mut().submit(self.signals.current(), op);
        self.signals.parked()
    }

    /// A pipeline: all the operations take one round trip.
    pub async fn ask_all(&self, ops: &[Op]) -> Vec<Resumption> {
        for op in ops {
            self.engine.borrow_mut().submit(self.signals.current(), *op);
        }
        let mut answers = Vec::new();
        for _ in ops {
            answers.push(self.signals.parked().await);
        }
        answers
    }

    pub async fn get(&self, id: ItemId) -> Option<CachedItem> {
        match self.ask(Op::Get(id)).await {
            Resumption::Found(entry) => Some(entry),
            _ => None,
        }
    }

    pub async fn set(&self, id: ItemId, entry: CachedItem) {
        self.ask(Op::Set(id, entry)).await;
    }

    pub fn new_token(&self) -> u64 {
        let token = self.tokens.get();
        self.tokens.set(token + 1);
        token
    }

    pub async fn lock(&self, id: ItemId) -> Option<u64> {
        let token = self.new_token();
        match self.ask(Op::Lock(id, token)).await {
            Resumption::Yes => Some(token),
            _ => None,
        }
    }

    pub async fn unlock(&self, id: ItemId, token: u64) {
        self.ask(Op::Unlock(id, token)).await;
    }

    fn record_pressure(&self) {
        let loads = self.origin.borrow().pressure;
        self.recorder.borrow_mut().pressure(self.now(), loads);
    }

    /// Waits for a connection, and leaves the origin's queue at `deadline`.
    pub async fn begin_load(&self, deadline: Nanos) -> Option<OriginLoad> {
        let task = self.signals.current();
        let entered = self.origin.borrow_mut().enter(task, deadline);
        self.record_pressure();
        if !entered && matches!(self.signals.parked().await, Resumption::No) {
            return None;
        }
        let now = self.now();
        let fails = self.setup.outage_span().contains(&now);
        let mut recorder = self.recorder.borrow_mut();
        recorder.load(now);
        recorder.metrics.origin_failures += u64::from(fails);
        Some(OriginLoad { fails })
    }

    /// Waits for the origin to do the work, and gives the connection back.
    pub async fn finish_load(&self) {
        let length = self.jittered(nanos(self.setup.origin_latency), self.setup.origin_jitter);
        match &self.cores {
            Some(cores) => {
                let task = self.signals.current();
                cores.borrow_mut().start(task, length, self.now());
                self.signals.parked().await;
            }
            None => self.sleep(length).await,
        }
        self.origin.borrow_mut().leave(self.now(), &self.signals);
        self.record_pressure();
    }

    /// A load sees the row as it was when it began, so a slow one can overwrite a newer write.
    async fn load(&self, job: RebuildJob, deadline: Nanos) -> Option<CachedItem> {
        let asked = self.now();
        let load = self.begin_load(deadline).await?;
        let version = self.version(job.id);
        self.finish_load().await;

        let now = self.now();
        let lifetime = match version {
            Some(_) => self.lifetime(),
            None => nanos(self.setup.null_ttl),
        };
        if load.fails {
            return None;
        }
        Some(CachedItem {
            version,
            expires_at: now + lifetime,
            took: now - asked,
            logical: job.logical && version.is_some(),
        })
    }

    /// Loads the row, stores it and releases the job's lock.
    pub async fn rebuild(&self, job: RebuildJob, deadline: Nanos) -> Option<CachedItem> {
        if self.crash_at.get().is_some_and(|at| at <= self.now()) {
            // The thread dies, and so releases nothing.
            self.crash_at.set(None);
            self.recorder.borrow_mut().metrics.crashed = true;
            return None;
        }
        let loaded = self.load(job, deadline).await;
        if let Some(entry) = loaded
            && (entry.version.is_some() || !self.setup.null_ttl.is_zero())
        {
            self.set(job.id, entry).await;
        }
        if let Some(token) = job.lock {
            self.unlock(job.id, token).await;
        }
        loaded
    }

    pub fn queue_rebuild(&self, instance: u32, job: RebuildJob) {
        let mut recorder = self.recorder.borrow_mut();
        self.pools
            .borrow_mut()
            .add_job(instance, job, &mut recorder);
    }

    /// Hands a job to an instance's rebuild pool, or does as `--rebuild-overflow` says.
    pub async fn rebuild_later(&self, instance: u32, job: RebuildJob) {
        if self.pools.borrow().can_take_job(instance) {
            return self.queue_rebuild(instance, job);
        }
        match self.setup.rebuild_overflow {
            Overflow::Drop => self.recorder.borrow_mut().metrics.rebuilds_dropped += 1,
            Overflow::CallerRuns => {
                self.rebuild(job, Nanos::MAX).await;
            }
        }
    }

    /// A token bucket that all instances share.
    pub fn may_load(&self) -> bool {
        let now = self.now();
        let limit = self.setup.load_limit;
        let seconds = (now - self.topped_up_at.replace(now)) as f64 / SECOND as f64;
        let allowance = (self.allowance.get() + seconds * limit).min(limit.max(1.0));
        if allowance < 1.0 {
            self.allowance.set(allowance);
            return false;
        }
        self.allowance.set(allowance - 1.0);
        true
    }
}
