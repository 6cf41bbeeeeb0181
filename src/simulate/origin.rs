//! The database: a pool of connections with a queue, and rows that have versions.

use std::collections::VecDeque;

use super::Time;
use super::engine::Answer;
use super::tasks::{Signals, TaskId};

pub struct Origin {
    free: u32,
    /// Each waiter with when it stops being wanted.
    waiting: VecDeque<(TaskId, Time)>,
    /// Loads running or waiting.
    pub pressure: u64,
    pub versions: Vec<u32>,
}

impl Origin {
    pub fn new(pool: u32, rows: u32) -> Origin {
        Origin {
            free: pool,
            waiting: VecDeque::new(),
            pressure: 0,
            versions: vec![0; rows as usize],
        }
    }

    /// Takes a connection. If there is none, the task is resumed later with whether it got one.
    pub fn enter(&mut self, task: TaskId, deadline: Time) -> bool {
        self.pressure += 1;
        let entered = self.free > 0;
        if entered {
            self.free -= 1;
        } else {
            self.waiting.push_back((task, deadline));
        }
        entered
    }

    /// Hands the connection to the first waiter whose request has not timed out.
    pub fn leave(&mut self, now: Time, signals: &Signals) {
        self.pressure -= 1;
        while let Some((task, deadline)) = self.waiting.pop_front() {
            if deadline > now {
                return signals.resume(task, Answer::Yes);
            }
            self.pressure -= 1;
            signals.resume(task, Answer::No);
        }
        self.free += 1;
    }
}
