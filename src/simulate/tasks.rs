//! A scheduler for one thread, whose time is whatever the engine says.
//!
//! tokio's paused clock rounds up to a millisecond, too coarse for a round trip to Redis. Here a
//! task waits for exactly one thing at a time, and whoever provides it names the task to resume.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use super::Time;
use super::engine::Answer;

pub type TaskId = u32;
type Task<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// The side that tasks use.
#[derive(Default)]
pub struct Signals {
    current: Cell<(TaskId, Answer)>,
    ready: RefCell<VecDeque<(TaskId, Answer)>>,
    timers: RefCell<BinaryHeap<Reverse<(Time, TaskId)>>>,
}

impl Signals {
    pub fn current(&self) -> TaskId {
        self.current.get().0
    }

    /// Waits until someone resumes the current task.
    pub async fn parked(&self) -> Answer {
        let mut waited = false;
        std::future::poll_fn(|_| {
            if std::mem::replace(&mut waited, true) {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        })
        .await;
        self.current.get().1
    }

    pub fn resume(&self, task: TaskId, answer: Answer) {
        self.ready.borrow_mut().push_back((task, answer));
    }

    pub async fn sleep_until(&self, time: Time) {
        self.timers
            .borrow_mut()
            .push(Reverse((time, self.current())));
        self.parked().await;
    }

    pub fn next_timer(&self) -> Option<Time> {
        self.timers.borrow().peek().map(|timer| timer.0.0)
    }

    pub fn fire_timers(&self, now: Time) {
        while self.next_timer().is_some_and(|time| time <= now) {
            self.timers
                .borrow_mut()
                .pop()
                .inspect(|timer| self.resume(timer.0.1, Answer::Yes));
        }
    }
}

/// The side that owns the tasks.
pub struct Tasks<'a> {
    signals: &'a Signals,
    slots: Vec<Option<Task<'a>>>,
    free: Vec<TaskId>,
}

impl<'a> Tasks<'a> {
    pub fn new(signals: &'a Signals) -> Tasks<'a> {
        Tasks {
            signals,
            slots: Vec::new(),
            free: Vec::new(),
        }
    }

    pub fn spawn(&mut self, task: impl Future<Output = ()> + 'a) {
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() as TaskId - 1
        });
        self.slots[id as usize] = Some(Box::pin(task));
        self.signals.resume(id, Answer::Yes);
    }

    /// Runs one task that is ready, if there is one.
    pub fn step(&mut self) -> bool {
        let Some(next) = self.signals.ready.borrow_mut().pop_front() else {
            return false;
        };
        self.signals.current.set(next);
        let slot = &mut self.slots[next.0 as usize];
        if slot
            .take_if(|task| {
                task.as_mut()
                    .poll(&mut Context::from_waker(Waker::noop()))
                    .is_ready()
            })
            .is_some()
        {
            self.free.push(next.0);
        }
        true
    }
}
