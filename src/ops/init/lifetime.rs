//! Guesses a cache's lifetime. The value that was written last has nearly all of it left.

use crate::ops::families::Sampled;
use crate::time::{DAY, HOUR, MINUTE, SECOND, YEAR, Zone};
use crate::value::envelope::{self, HardTtl, Layout, Value};

#[derive(Clone, Copy, Default)]
pub struct LifetimeGuess {
    pub ttl: TtlGuess,
    /// The Redis TTL that envelopes have as well.
    pub hard_ttl: Option<HardTtl>,
}

#[derive(Clone, Copy, Default)]
pub enum TtlGuess {
    /// Every value is stale.
    #[default]
    Unknown,
    /// Values with no envelope and no Redis TTL.
    Never,
    About {
        rounded: i64,
        longest: i64,
    },
}

impl LifetimeGuess {
    pub fn guess(sampled: &Sampled, layout: &Layout, zone: &Zone) -> LifetimeGuess {
        let mut redis_ttls = Vec::new();
        let mut logical = Vec::new();
        let marker = sampled.null_marker();
        for found in sampled
            .values
            .iter()
            .filter(|found| found.stored.bytes() != marker)
        {
            match envelope::read(found.stored.bytes().unwrap_or_default(), Some(layout)) {
                Value::Envelope(live) => {
                    logical.push(live.expires_at(zone).saturating_sub(sampled.read_at));
                    redis_ttls.push(found.ttl);
                }
                Value::Plain if layout.is_none() => redis_ttls.push(found.ttl),
                _ => {}
            }
        }
        let expiring: Vec<i64> = redis_ttls.iter().copied().flatten().collect();
        let mut longest_ttl = None;
        if 2 * expiring.len() >= redis_ttls.len() {
            longest_ttl = longest(expiring);
        }
        if layout.is_none() {
            return LifetimeGuess {
                ttl: longest_ttl.map_or(TtlGuess::Never, about),
                hard_ttl: None,
            };
        }
        let margin = |(ttl, left): (&Option<i64>, &i64)| Some((*ttl)?.saturating_sub(*left));
        let after_expiry = HardTtl::shown_by(redis_ttls.iter().zip(&logical).map(margin));
        let ttl = longest(logical);
        // A fixed TTL is the plainer setting, but it must outlast the lifetime with its jitter.
        let fixed = longest_ttl.map(round_up);
        let is_ample = |fixed: &i64| ttl.is_none_or(|ttl| *fixed >= 2 * round_up(ttl));
        LifetimeGuess {
            ttl: ttl.map_or(TtlGuess::Unknown, about),
            hard_ttl: match after_expiry {
                Some(margin) if !fixed.as_ref().is_some_and(is_ample) => Some(margin),
                _ => fixed.map(HardTtl::Fixed),
            },
        }
    }
}

/// Less those that someone has set by hand, far beyond the rest.
fn longest(mut lives: Vec<i64>) -> Option<i64> {
    lives.retain(|life| (1..50 * YEAR).contains(life));
    lives.sort_unstable();
    let most_have = *lives.get(lives.len().saturating_sub(1) * 9 / 10)?;
    let is_among_many = lives.len() >= 10;
    lives.retain(|life| !is_among_many || *life <= 3 * most_have);
    lives.pop()
}

fn about(longest: i64) -> TtlGuess {
    TtlGuess::About {
        rounded: round_up(longest),
        longest,
    }
}

/// To a length that a programmer might have typed.
fn round_up(ms: i64) -> i64 {
    const STEPS: [(i64, i64); 6] = [
        (2 * MINUTE, 10 * SECOND),
        (10 * MINUTE, MINUTE),
        (HOUR, 5 * MINUTE),
        (3 * HOUR, 30 * MINUTE),
        (2 * DAY, HOUR),
        (i64::MAX, DAY),
    ];
    let step = STEPS
        .iter()
        .find(|(limit, _)| ms <= *limit)
        .map_or(DAY, |entry| entry.1);
    // The application's clock may be a little ahead of ours.
    let ms = ms - step / 50;
    (ms / step + 1) * step
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_are_rounded_up_to_usual_ones() {
        for (left, typed) in [
            (1, 10 * SECOND),
            (19 * SECOND, 20 * SECOND),
            (28 * MINUTE, 30 * MINUTE),
            (30 * MINUTE + SECOND, 30 * MINUTE),
            (57 * MINUTE, HOUR),
            (DAY - 20 * MINUTE, DAY),
            (6 * DAY + HOUR, 7 * DAY),
        ] {
            assert_eq!(round_up(left), typed, "{left}");
        }
    }

    #[test]
    fn one_pinned_key_does_not_set_the_lifetime() {
        let lives = (1..=30)
            .map(|minutes| minutes * MINUTE)
            .chain([-HOUR, YEAR]);
        assert_eq!(longest(lives.collect()), Some(30 * MINUTE));
        assert_eq!(longest(vec![-HOUR]), None);
    }
}
