//! The engine with virtual time. Every operation takes one round trip, and takes effect at its end.

use std::collections::{HashMap, VecDeque};

use super::{Answer, Engine, Entry, Op, TaskId};
use crate::error::Failure;
use crate::simulate::setup::Setup;
use crate::simulate::units::{Id, Time, nanos};

struct Lock {
    token: u64,
    lapses_at: Time,
}

pub struct Model {
    now: Time,
    round_trip: Time,
    lock_ttl: Time,
    in_flight: VecDeque<(Time, TaskId, Op)>,
    entries: Vec<Option<Entry>>,
    locks: HashMap<Id, Lock>,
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
        match op {
            Op::Get(id) => match self.entries[id as usize] {
                Some(entry) if entry.logical || entry.expires_at > self.now => Answer::Found(entry),
                _ => Answer::No,
            },
            Op::Set(id, entry) => {
                self.entries[id as usize] = Some(entry);
                Answer::Yes
            }
            Op::Lock(id, token) => match self.locks.get(&id) {
                Some(lock) if lock.lapses_at > self.now => Answer::No,
                _ => {
                    let lapses_at = self.now + self.lock_ttl;
                    self.locks.insert(id, Lock { token, lapses_at });
                    Answer::Yes
                }
            },
            Op::Unlock(id, token) => match self.locks.get(&id) {
                Some(lock) if lock.token == token => {
                    self.locks.remove(&id);
                    Answer::Yes
                }
                _ => Answer::No,
            },
        }
    }
}

impl Engine for Model {
    fn start(&mut self, entries: &mut dyn Iterator<Item = (Id, Entry)>) -> Result<(), Failure> {
        for (id, entry) in entries {
            self.entries[id as usize] = Some(entry);
        }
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
        match self.in_flight.pop_front_if(|(due, ..)| *due <= until) {
            Some((due, task, op)) => {
                self.now = due;
                answers.push((task, self.perform(op)));
            }
            None => self.now = self.now.max(until),
        }
        Ok(())
    }
}
