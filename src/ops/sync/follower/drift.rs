//! Counts the keys that a pass had to mend and no change announced.
//!
//! A pass can see a change before the feed does, so a key is only suspected until that has had time.

use std::collections::HashMap;

use super::schedule::Id;

/// A pass that mends more than these has not merely overtaken the feed.
const MOST_SUSPECTS: usize = 200_000;

pub struct Drift {
    /// How long a change may take to be announced.
    grace: i64,
    /// Each with the time at which it counts.
    suspects: HashMap<Id, i64>,
    certain: u64,
}

impl Drift {
    pub fn new(grace: i64) -> Drift {
        Drift {
            grace,
            suspects: HashMap::new(),
            certain: 0,
        }
    }

    pub fn suspect(&mut self, id: Id, now: i64) {
        if self.suspects.len() < MOST_SUSPECTS {
            self.suspects.insert(id, now.saturating_add(self.grace));
        } else {
            self.certain += 1;
        }
    }

    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }

    pub fn announced(&mut self, id: Id) {
        self.suspects.remove(&id);
    }

    /// Something is known to have been missed, which explains them all.
    pub fn excuse_all(&mut self) {
        *self = Drift::new(self.grace);
    }

    /// How many have become certain since the last call.
    pub fn settle(&mut self, now: i64) -> u64 {
        let overdue = self.suspects.extract_if(|_, counts_at| *counts_at <= now);
        overdue.count() as u64 + std::mem::take(&mut self.certain)
    }
}
