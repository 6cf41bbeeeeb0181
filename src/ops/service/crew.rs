//! What all the threads of a service work with.

use std::sync::atomic::AtomicU64;

use super::round::{Round, Trigger};
use crate::cache::{Cache, Caches, Report};
use crate::error::Failure;
use crate::ops::Work;
use crate::ops::queue::{DueKey, Queue, Queues, Setback};
use crate::ops::sources::Loadable;
use crate::ops::turns::Turns;
use crate::run::Run;
use crate::store::{Pace, Server, Store};
use crate::write::{Intent, Mode};

/// Is told what became of a key, and what keeps it in the queue.
pub type Settle<'s> = dyn FnMut(Report, Option<Setback>) + 's;

/// What a service does for a cache.
pub trait Duty<'a>: Sync {
    /// Goes through all the cache's keys.
    fn pass(&self, cache: &'a Cache, work: &mut Work<'a>, round: &mut Round)
    -> Result<(), Failure>;

    /// Sees to keys from its queue.
    fn look(
        &self,
        cache: &'a Cache,
        work: &mut Work<'a>,
        keys: &[DueKey],
        settle: &mut Settle,
    ) -> Result<(), Failure>;
}

pub struct Service<'a> {
    pub server: Server,
    pub caches: &'a Caches,
    /// The caches that it works on, in the order of their queues.
    pub served: &'a [&'a Cache],
    pub queues: &'a Queues,
    pub sources: &'a [Loadable<'a>],
    pub intent: Intent,
    pub duty: &'a dyn Duty<'a>,
    /// Logs a round.
    pub observe: &'a (dyn Fn(&Round) + Sync),
    pub run: &'a Run,
}

/// A service that has started.
pub(super) struct Crew<'a> {
    pub service: Service<'a>,
    pub mode: Mode,
    pub pace: Pace,
    pub loads: Turns,
    pub passes: Turns,
    /// How often Redis has lost data. What was learned of it before is then dropped.
    pub redis_losses: AtomicU64,
}

impl<'a> Crew<'a> {
    /// A new connection, which follows whatever happened to the servers since the last.
    pub fn store(&self) -> Result<Store, Failure> {
        Store::connect(self.service.server.clone(), &self.service.run.cancel)
    }

    /// The same, for writing.
    pub fn connect(&self) -> Result<Work<'a>, Failure> {
        let Service { caches, run, .. } = self.service;
        let store = self.store()?;
        self.service.intent.announce(&store, run)?;
        Ok(Work {
            pace: self.pace.clone(),
            loads: self.loads.clone(),
            ..Work::new(store, caches, self.mode.clone(), None, run)
        })
    }

    pub fn begin_round(&self, queue: &Queue, number: u64, trigger: Trigger) -> Round {
        Round {
            cache: queue.cache.clone(),
            number,
            trigger,
            is_preview: self.mode.is_preview(),
            ..Round::default()
        }
    }

    pub fn has_ended(&self) -> bool {
        self.service.run.cancel.check().is_err()
    }
}
