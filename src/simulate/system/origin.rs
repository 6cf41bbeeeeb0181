//! The database: a pool of connections with a queue, cores that loads share, and rows that have
//! versions.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::tasks::Signals;
use crate::simulate::engine::{Resumption, TaskId};
use crate::simulate::setup::Nanos;
use crate::simulate::setup::Setup;

pub struct ModelOrigin {
    free: u32,
    /// Each waiter with when it stops being wanted.
    waiting: VecDeque<(TaskId, Nanos)>,
    /// Loads running or waiting.
    pub pressure: u64,
    pub versions: Vec<u32>,
}

impl ModelOrigin {
    pub fn new(setup: &Setup) -> ModelOrigin {
        ModelOrigin {
            free: setup.origin_pool,
            waiting: VecDeque::new(),
            pressure: 0,
            versions: vec![0; setup.keys as usize],
        }
    }

    /// Takes a connection. If there is none, the task is resumed later with whether it got one.
    pub fn enter(&mut self, task: TaskId, deadline: Nanos) -> bool {
        self.pressure += 1;
        if self.free == 0 {
            self.waiting.push_back((task, deadline));
            return false;
        }
        self.free -= 1;
        true
    }

    /// Hands the connection to the first waiter whose request has not timed out.
    pub fn leave(&mut self, now: Nanos, signals: &Signals) {
        self.pressure -= 1;
        while let Some((task, deadline)) = self.waiting.pop_front() {
            if deadline > now {
                return signals.resume(task, Resumption::Yes);
            }
            self.pressure -= 1;
            signals.resume(task, Resumption::No);
        }
        self.free += 1;
    }
}

/// Processor sharing: with more loads than cores, each runs at `cores / loads` of its speed.
///
/// All running loads advance alike, so one counter of work stands for them all, and each load ends
/// when the counter reaches its mark.
pub struct Cores {
    count: u32,
    work: Nanos,
    /// When `work` was last brought up to date.
    counted_at: Nanos,
    marks: BinaryHeap<Reverse<(Nanos, TaskId)>>,
}

impl Cores {
    pub fn new(count: u32) -> Cores {
        Cores {
            count,
            work: 0,
            counted_at: 0,
            marks: BinaryHeap::new(),
        }
    }

    fn slowdown(&self) -> f64 {
        (self.marks.len() as f64 / f64::from(self.count)).max(1.0)
    }

    fn count_work(&mut self, now: Nanos) {
        self.work += ((now - self.counted_at) as f64 / self.slowdown()) as Nanos;
        self.counted_at = now;
    }

    /// The task is resumed when it has had a core for `length`.
    pub fn start(&mut self, task: TaskId, length: Nanos, now: Nanos) {
        self.count_work(now);
        self.marks.push(Reverse((self.work + length, task)));
    }

    /// When the next load ends, unless another starts first.
    pub fn next_end(&self) -> Option<Nanos> {
        let Reverse((mark, _)) = self.marks.peek()?;
        let left = (mark - self.work).max(0) as f64 * self.slowdown();
        Some(self.counted_at.saturating_add(left.ceil() as Nanos))
    }

    pub fn end_loads(&mut self, now: Nanos, signals: &Signals) {
        while let Some(end) = self.next_end()
            && end <= now
        {
            self.count_work(end);
            if let Some(Reverse((_, task))) = self.marks.pop() {
                signals.resume(task, Resumption::Yes);
            }
        }
    }
}
