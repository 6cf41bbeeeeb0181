//! What a simulation needs of a clock and a cache.

pub mod live;
pub mod model;

use super::units::{Id, Time};
use crate::error::Failure;

/// Who asked for an operation, and is to get its answer.
pub type TaskId = u32;

#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// The row's version when its load began; `None` marks an item that does not exist.
    pub version: Option<u32>,
    pub expires_at: Time,
    /// How long its load took, which xfetch goes by.
    pub took: Time,
    /// Redis keeps it past `expires_at`.
    pub logical: bool,
}

/// A lock's token is a number that no other claim on that lock has.
#[derive(Clone, Copy)]
pub enum Op {
    Get(Id),
    Set(Id, Entry),
    Lock(Id, u64),
    Unlock(Id, u64),
}

#[derive(Clone, Copy, Default)]
pub enum Answer {
    #[default]
    No,
    Yes,
    Found(Entry),
}

pub trait Engine {
    /// Fills the cache and starts the clock.
    fn start(&mut self, entries: &mut dyn Iterator<Item = (Id, Entry)>) -> Result<(), Failure>;
    fn now(&self) -> Time;
    fn submit(&mut self, task: TaskId, op: Op);
    /// Lets time pass until some operation is answered, or else until `until`.
    fn advance(&mut self, until: Time, answers: &mut Vec<(TaskId, Answer)>) -> Result<(), Failure>;
}
