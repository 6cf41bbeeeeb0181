//! The application's instances: the request threads and the rebuild threads of each, and what
//! queues for them.

use std::collections::VecDeque;

use super::recorder::Recorder;
use crate::simulate::setup::Setup;
use crate::simulate::setup::{ItemId, Nanos, nanos};
use crate::simulate::workload::arrivals::Arrival;

/// Requests waiting for a thread beyond this are refused, and rebuilds are counted but not kept.
const MOST_WAITING: usize = 1_000_000;

/// A rebuild, with the lock to release after it.
#[derive(Clone, Copy)]
pub struct RebuildJob {
    pub id: ItemId,
    pub logical: bool,
    pub lock: Option<u64>,
}

#[derive(Default)]
struct Instance {
    busy_threads: u32,
    backlog: VecDeque<Arrival>,
    busy_rebuilders: u32,
    rebuilds: VecDeque<RebuildJob>,
}

pub struct Pools<'a> {
    setup: &'a Setup,
    instances: Vec<Instance>,
    /// Jobs for which a rebuild thread is to be started, each with its instance.
    to_start: Vec<(u32, RebuildJob)>,
    pub queued_rebuilds: u64,
}

pub fn deadline(request: &Arrival, setup: &Setup) -> Nanos {
    request.at + nanos(setup.request_timeout)
}

impl<'a> Pools<'a> {
    pub fn new(setup: &'a Setup) -> Pools<'a> {
        Pools {
            setup,
            instances: (0..setup.instances).map(|_| Instance::default()).collect(),
            to_start: Vec::new(),
            queued_rebuilds: 0,
        }
    }

    /// Whether a thread is free for the request. If not, it waits in the instance's backlog.
    #[inline]
    pub fn admit(&mut self, request: Arrival, recorder: &mut Recorder) -> bool {
        let setup = self.setup;
        let instance = &mut self.instances[request.instance as usize];
        if instance.busy_threads < setup.app_threads {
            instance.busy_threads += 1;
            return true;
        }
        recorder.metrics.starved += 1;
        let is_late = |first: &mut Arrival| deadline(first, setup) <= request.at;
        while let Some(late) = instance.backlog.pop_front_if(is_late) {
            recorder.time_out(late.at);
        }
        if instance.backlog.len() < MOST_WAITING / setup.instances as usize {
            instance.backlog.push_back(request);
        } else {
            recorder.time_out(request.at);
        }
        false
    }

    /// The next request for a thread that has finished one, which is otherwise set free.
    #[inline]
    pub fn next_request(
        &mut self,
        instance: u32,
        now: Nanos,
        recorder: &mut Recorder,
    ) -> Option<Arrival> {
        let instance = &mut self.instances[instance as usize];
        while let Some(next) = instance.backlog.pop_front() {
            if deadline(&next, self.setup) > now {
                return Some(next);
            }
            recorder.time_out(next.at);
        }
        instance.busy_threads -= 1;
        None
    }

    pub fn is_rebuilding(&self, instance: u32) -> bool {
        self.instances[instance as usize].busy_rebuilders > 0
    }

    /// Whether a rebuild thread is free, or else `--rebuild-queue` has room.
    pub fn can_take_job(&self, instance: u32) -> bool {
        let instance = &self.instances[instance as usize];
        let queued = instance.rebuilds.len();
        instance.busy_rebuilders < self.setup.rebuild_pool
            || self
                .setup
                .rebuild_queue
                .is_none_or(|room| queued < room as usize)
    }

    pub fn add_job(&mut self, instance: u32, job: RebuildJob, recorder: &mut Recorder) {
        let pool = &mut self.instances[instance as usize];
        if pool.busy_rebuilders < self.setup.rebuild_pool {
            pool.busy_rebuilders += 1;
            self.to_start.push((instance, job));
            return;
        }
        let share = MOST_WAITING / self.setup.instances as usize;
        if pool.rebuilds.len() < share.max(self.setup.keys as usize) {
            pool.rebuilds.push_back(job);
        }
        self.queued_rebuilds += 1;
        let peak = &mut recorder.metrics.rebuild_queue_peak;
        *peak = self.queued_rebuilds.max(*peak);
    }

    /// A job that needs a new rebuild thread, with its instance.
    #[inline]
    pub fn job_to_start(&mut self) -> Option<(u32, RebuildJob)> {
        self.to_start.pop()
    }

    /// The next job for a rebuild thread that has finished one, which is otherwise set free.
    pub fn next_job(&mut self, instance: u32) -> Option<RebuildJob> {
        let instance = &mut self.instances[instance as usize];
        let next = instance.rebuilds.pop_front();
        match next {
            Some(_) => self.queued_rebuilds -= 1,
            None => instance.busy_rebuilders -= 1,
        }
        next
    }
}
