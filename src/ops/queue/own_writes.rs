//! What a watched cache remembers of its own writes, so that watching makes no loop.
//!
//! It is pure. Times are milliseconds on any clock that does not go back.

use std::collections::HashMap;

use crate::cache::{Effect, Outcome, Report};
use crate::key::Fingerprint;

/// A key that has to be mended so often in a row has a writer with another idea of its value.
const MOST_MENDS: u32 = 10;
/// Mends are in a row if no more than this lies between two.
const IN_A_ROW: i64 = 3000;
/// Redis tells a write that comes in the same instant as ours as one with it.
const SECOND_LOOK: i64 = 2000;

#[derive(Default)]
pub struct OwnWrites {
    /// Those that the watcher has not been told of.
    pub unheard: Vec<Fingerprint>,
    /// How many times in a row each key was mended, and when last.
    mends: HashMap<Fingerprint, (u32, i64)>,
    /// Keys with no row that were removed since the last pass, with no change to announce it.
    pub removals: u64,
    /// Passes since the last timed one that were asked for because others wrote too many keys.
    pub overflows: u32,
}

impl OwnWrites {
    /// Takes the report on a key that someone else had written. Gives when to look at it again.
    pub fn note_mend(&mut self, report: &Report, now: i64) -> Option<i64> {
        if report.effect != Effect::Written || report.outcome != Outcome::Updated {
            return None;
        }
        let (times, last) = self.mends.entry(Fingerprint::of(&report.key)).or_default();
        *times += 1;
        *last = now;
        (*times == 1).then_some(now + SECOND_LOOK)
    }

    pub fn forget_old_mends(&mut self, now: i64) {
        self.mends.retain(|_, (_, last)| now - *last <= IN_A_ROW);
        if self.mends.is_empty() {
            self.mends.shrink_to_fit();
        }
    }

    pub fn is_disputed(&self, key: &[u8]) -> bool {
        let mends = self.mends.get(&Fingerprint::of(key));
        mends.is_some_and(|(times, _)| *times >= MOST_MENDS)
    }
}
