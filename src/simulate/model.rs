//! The engine with virtual time. Every operation takes one round trip, and takes effect at its end.

use std::collections::{HashMap, VecDeque};

use super::engine::{Answer, Engine, Entry, Op};
use super::tasks::TaskId;
use super::workload::Id;
use super::{Setup, Time, nanos};
use crate::error::Failure;

pub struct Model {
    now: Time,
    round_trip: Time,
    lock_ttl: Time,
    in_flight: VecDeque<(Time, TaskId, Op)>,
    entries: Vec<Option<Entry>>,
    /// Each lock's token and when it lapses.
    locks: HashMap<Id, (u64, Time)>,
}

impl Model {
    pub fn new(setup: &Setup) -> Model {
        Model {
            now: 0,
            round_trip: nanos(setup.round_trip),
            lock_ttl: nanos(setup.lock_ttl),
            in_flight: VecDeque::new(),
            entries: vec![None; (setup.keys + setup.absent_keys) as usize],
            locks: HashMap::new(),
        }
    }

    fn perform(&mut self, op: Op) -> Answer {
        let now = self.now;
        match op {
            Op::Get(id) => {
                let alive = self.entries[id as usize]
                    .filter(|entry| entry.logical || entry.expires_at > now);
                return alive.map_or(Answer::No, Answer::Found);
            }
            Op::Set(id, entry) => self.entries[id as usize] = Some(entry),
            Op::Lock(id, _) if self.locks.get(&id).is_some_and(|lock| lock.1 > now) => {
                return Answer::No;
            }
            Op::Lock(id, token) => _ = self.locks.insert(id, (token, now + self.lock_ttl)),
            Op::Unlock(id, token) if self.locks.get(&id).is_some_and(|lock| lock.0 == token) => {
                _ = self.locks.remove(&id)
            }
            Op::Unlock(..) => return Answer::No,
        }
        Answer::Yes
    }
}

impl Engine for Model {
    fn start(&mut self, entries: &mut dyn Iterator<Item = (Id, Entry)>) -> Result<(), Failure> {
        entries.for_each(|(id, entry)| self.entries[id as usize] = Some(entry));
        Ok(())
    }

    fn now(&self) -> Time {
        self.now
    }

    fn submit(&mut self, task: TaskId, op: Op) {
        self.in_flight
            .push_back((self.now + self.round_trip, task, op));
    }

    fn advance(&mut self, until: Time, answers: &mut Vec<(TaskId, Answer)>) -> Result<(), Failure> {
        match self.in_flight.pop_front_if(|next| next.0 <= until) {
            Some((due, task, op)) => {
                self.now = due;
                answers.push((task, self.perform(op)));
            }
            None => self.now = self.now.max(until),
        }
        Ok(())
    }
}
