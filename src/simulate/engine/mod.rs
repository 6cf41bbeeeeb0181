//! What a simulation needs of a clock and a cache.

pub mod live;
pub mod model;

use super::setup::{ItemId, Nanos};
use crate::error::Failure;

/// Who asked for an operation, and is to get its answer.
pub type TaskId = u32;

#[derive(Clone, Copy, Default)]
pub struct CachedItem {
    /// The row's version when its load began; `None` marks an item that does not exist.
    pub version: Option<u32>,
    pub expires_at: Nanos,
    /// How long its load took, which xfetch goes by.
    pub took: Nanos,
    /// Redis keeps it past `expires_at`.
    pub logical: bool,
}

/// A lock's token is a number that no other claim on that lock has.
#[derive(Clone, Copy)]
pub enum Op {
    Get(ItemId),
    Set(ItemId, CachedItem),
    Lock(ItemId, u64),
    Unlock(ItemId, u64),
}

#[derive(Clone, Copy, Default)]
pub enum Resumption {
    #[default]
    No,
    Yes,
    Found(CachedItem),
}

pub trait Engine {
    /// Fills the cache and starts the clock.
    fn start(
        &mut self,
        entries: &mut dyn Iterator<Item = (ItemId, CachedItem)>,
    ) -> Result<(), Failure>;
    fn now(&self) -> Nanos;
    fn submit(&mut self, task: TaskId, op: Op);
    /// Lets time pass until some operation is answered, or else until `until`.
    fn advance(
        &mut self,
        until: Nanos,
        resume: impl FnMut(TaskId, Resumption),
    ) -> Result<(), Failure>;
}
