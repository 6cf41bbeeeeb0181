//! Bounds the work that a service's caches do at once, without letting one hold up the others.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// A turn that has lasted this long may be waiting for a locked table.
const STALLED: Duration = Duration::from_secs(1);
/// How many turns may be added in place of stalled ones.
const MOST_ADDED: usize = 8;

/// Clones share the turns.
#[derive(Clone)]
pub struct Turns {
    usual: usize,
    /// When each present turn began.
    taken: Arc<Mutex<Vec<Instant>>>,
}

/// Ends when it is dropped.
pub struct Turn(Turns, Instant);

impl Turns {
    pub fn new(usual: usize) -> Turns {
        Turns {
            usual,
            taken: Arc::default(),
        }
    }

    fn taken(&self) -> MutexGuard<'_, Vec<Instant>> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// One more than usual is kept for whoever has none, and stalled turns do not count against them.
    pub fn try_take(&self, has_one: bool) -> Option<Turn> {
        let mut taken = self.taken();
        let moving = taken.iter().filter(|at| at.elapsed() < STALLED).count();
        let is_spare = moving <= self.usual && taken.len() <= self.usual.saturating_add(MOST_ADDED);
        if taken.len() >= self.usual && (has_one || !is_spare) {
            return None;
        }
        let now = Instant::now();
        taken.push(now);
        Some(Turn(self.clone(), now))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut taken = self.0.taken();
        if let Some(own) = taken.iter().position(|at| *at == self.1) {
            taken.swap_remove(own);
        }
    }
}
