//! What a service remembers from round to round: the keys that failed or were locked. They go
//! last, and ever less often, so that they cannot hold up the healthy ones.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::cache::{Outcome, Report};
use crate::key::Fingerprint;

const LONGEST_BACK_OFF: Duration = Duration::from_secs(300);

/// The pause after so many failures in a row.
pub fn back_off(every: Duration, failures: u32) -> Duration {
    let doubled = every.saturating_mul(1 << failures.min(4));
    doubled.min(LONGEST_BACK_OFF).max(every)
}

#[derive(Clone, Copy)]
pub(super) struct Setback {
    pub outcome: Outcome,
    pub retry_at: Instant,
    failures: u32,
}

pub struct Setbacks {
    every: Duration,
    round_began: Instant,
    keys: HashMap<Fingerprint, Setback>,
}

impl Setbacks {
    pub fn new(every: Duration) -> Setbacks {
        Setbacks {
            every,
            round_began: Instant::now(),
            keys: HashMap::new(),
        }
    }

    /// Forgets the keys that have not come up for a long time.
    pub fn begin_round(&mut self) {
        let now = Instant::now();
        let memory = 4 * back_off(self.every, u32::MAX).max(self.round_began.elapsed());
        self.keys
            .retain(|_, setback| now.saturating_duration_since(setback.retry_at) < memory);
        self.round_began = now;
    }

    pub(super) fn next_round_is_due(&self) -> bool {
        self.round_began.elapsed() >= self.every
    }

    pub(super) fn of(&self, key: &[u8]) -> Option<Setback> {
        self.keys.get(&Fingerprint::of(key)).copied()
    }

    pub(super) fn note(&mut self, report: &Report) {
        let outcome = report.outcome;
        if matches!(outcome, Outcome::Failed | Outcome::Locked) {
            let before = self.of(&report.key).map_or(0, |setback| setback.failures);
            let setback = Setback {
                outcome,
                retry_at: self.round_began + back_off(self.every, before),
                failures: before.saturating_add(1),
            };
            self.keys.insert(Fingerprint::of(&report.key), setback);
        } else if !self.keys.is_empty() {
            self.keys.remove(&Fingerprint::of(&report.key));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failing_key_waits_twice_as_long_each_time_until_it_succeeds() {
        let every = Duration::from_secs(10);
        let mut setbacks = Setbacks::new(every);
        let mut pauses = Vec::new();
        for _ in 0..6 {
            setbacks.note(&Report::new(b"a", None, Outcome::Failed));
            pauses.push((setbacks.of(b"a").unwrap().retry_at - setbacks.round_began).as_secs());
        }
        assert_eq!(pauses, [10, 20, 40, 80, 160, 160]);
        setbacks.note(&Report::new(b"a", None, Outcome::Refreshed));
        assert!(setbacks.of(b"a").is_none());
    }
}
