//! The engine with virtual time. Every operation takes one round trip, and takes effect at its end.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::{CachedItem, Engine, Op, Resumption, TaskId};
use crate::error::Failure;
use crate::simulate::setup::Setup;
use crate::simulate::setup::{ItemId, Nanos, nanos};

struct Lock {
    token: u64,
    lapses_at: Nanos,
}

pub struct ModelEngine {
    now: Nanos,
    round_trip: Nanos,
    lock_ttl: Nanos,
    in_flight: VecDeque<(Nanos, TaskId, Op)>,
    entries: Vec<Option<CachedItem>>,
    locks: HashMap<ItemId, Lock>,
}

impl ModelEngine {
    pub fn new(setup: &Setup) -> ModelEngine {
        ModelEngine {
            now: setup.start(),
            round_trip: nanos(setup.round_trip),
            lock_ttl: nanos(setup.lock_ttl),
            in_flight: VecDeque::new(),
            entries: vec![None; (setup.keys + setup.absent_keys) as usize],
            locks: HashMap::default(),
        }
    }

    fn perform(&mut self, op: Op) -> Resumption {
        match op {
            Op::Get(id) => match self.entries[id as usize] {
                Some(entry) if entry.logical || entry.expires_at > self.now => {
                    Resumption::Found(entry)
                }
                _ => Resumption::No,
            },
            Op::Set(id, entry) => {
                self.entries[id as usize] = Some(entry);
                Resumption::Yes
            }
            Op::Lock(id, token) => match self.locks.get(&id) {
                Some(lock) if lock.lapses_at > self.now => Resumption::No,
                _ => {
                    let lapses_at = self.now + self.lock_ttl;
                    self.locks.insert(id, Lock { token, lapses_at });
                    Resumption::Yes
                }
            },
            Op::Unlock(id, token) => match self.locks.get(&id) {
                Some(lock) if lock.token == token => {
                    self.locks.remove(&id);
                    Resumption::Yes
                }
                _ => Resumption::No,
            },
        }
    }
}

impl Engine for ModelEngine {
    fn start(
        &mut self,
        entries: &mut dyn Iterator<Item = (ItemId, CachedItem)>,
    ) -> Result<(), Failure> {
        for (id, entry) in entries {
            self.entries[id as usize] = Some(entry);
        }
        Ok(())
    }

    fn now(&self) -> Nanos {
        self.now
    }

    #[inline]
    fn submit(&mut self, task: TaskId, op: Op) {
        self.in_flight
            .push_back((self.now + self.round_trip, task, op));
    }

    #[inline]
    fn advance(
        &mut self,
        until: Nanos,
        mut resume: impl FnMut(TaskId, Resumption),
    ) -> Result<(), Failure> {
        match self.in_flight.pop_front_if(|(due, ..)| *due <= until) {
            Some((due, task, op)) => {
                self.now = due;
                resume(task, self.perform(op));
            }
            None => self.now = self.now.max(until),
        }
        Ok(())
    }
}
