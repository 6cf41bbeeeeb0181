//! A scheduler for one thread, whose time is whatever the engine says.
//!
//! tokio's paused clock rounds up to a millisecond, too coarse for a round trip to Redis. Here a
//! task waits for exactly one thing at a time, and whoever provides it names the task to resume.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use crate::simulate::engine::{Resumption, TaskId};
use crate::simulate::setup::Nanos;

type Task<'a> = Pin<Box<dyn Future<Output = ()> + 'a>>;

/// The side that tasks use.
#[derive(Default)]
pub struct Signals {
    current: Cell<TaskId>,
    /// What the current task was resumed with.
    answer: Cell<Resumption>,
    ready: RefCell<VecDeque<(TaskId, Resumption)>>,
    timers: RefCell<BinaryHeap<Reverse<(Nanos, TaskId)>>>,
}

impl Signals {
    pub fn current(&self) -> TaskId {
        self.current.get()
    }

    /// Waits until someone resumes the current task.
    pub fn parked(&self) -> impl Future<Output = Resumption> {
        let mut waited = false;
        std::future::poll_fn(move |_| {
            if std::mem::replace(&mut waited, true) {
                Poll::Ready(self.answer.get())
            } else {
                Poll::Pending
            }
        })
    }

    #[inline]
    pub fn resume(&self, task: TaskId, answer: Resumption) {
        self.ready.borrow_mut().push_back((task, answer));
    }

    pub async fn sleep_until(&self, time: Nanos) {
        self.timers
            .borrow_mut()
            .push(Reverse((time, self.current())));
        self.parked().await;
    }

    #[inline]
    pub fn next_timer(&self) -> Option<Nanos> {
        self.timers.borrow().peek().map(|Reverse((time, _))| *time)
    }

    #[inline]
    pub fn fire_timers(&self, now: Nanos) {
        let mut timers = self.timers.borrow_mut();
        while let Some(&Reverse((time, task))) = timers.peek()
            && time <= now
        {
            timers.pop();
            self.resume(task, Resumption::Yes);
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
        self.signals.resume(id, Resumption::Yes);
    }

    /// Runs one task that is ready, if there is one.
    #[inline]
    pub fn step(&mut self) -> bool {
        let Some((id, answer)) = self.signals.ready.borrow_mut().pop_front() else {
            return false;
        };
        self.signals.current.set(id);
        self.signals.answer.set(answer);
        let slot = &mut self.slots[id as usize];
        let mut context = Context::from_waker(Waker::noop());
        if let Some(task) = slot
            && task.as_mut().poll(&mut context).is_ready()
        {
            *slot = None;
            self.free.push(id);
        }
        true
    }
}
