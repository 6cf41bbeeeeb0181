//! Keys that go stale in the same second, and so are all rebuilt at once.

use std::collections::BTreeMap;

use super::Diagnosis;
use crate::key::Template;
use crate::ops::inspect::{Inspected, Mark};
use crate::text::{count, number, shell_word};
use crate::time::{self, MINUTE, SECOND, duration};

/// Any origin takes fewer than these at once.
const SMALLEST_CROWD: u64 = 20;

pub fn check(template: &Template, sample: &[Inspected]) -> Option<Diagnosis> {
    let is_due = |key: &&Inspected| key.state == Mark::Fresh && !key.has_any(&[Mark::FarFuture]);
    let expiries = sample
        .iter()
        .filter(is_due)
        .filter_map(|key| key.expires_at);
    let (second, keys) = crowd(expiries)?;
    let left = second * SECOND - time::now();
    let message = format!(
        "{} of {} of {template} go stale in the same second, {}: all are then rebuilt at once",
        number(keys),
        count(sample.len() as u64, "sampled key"),
        duration::relative(left)
    );
    let minutes = left / MINUTE + 1;
    let pattern = shell_word(&String::from_utf8_lossy(&template.pattern()));
    let fix = format!(
        "write with a jitter, and spread these: cachectl expire {pattern} --in {minutes}m \
         --jitter {}m --extend-only --yes",
        (minutes / 10).clamp(2, 60)
    );
    Some(Diagnosis::warning("expiry", message, fix))
}

/// The busiest second and its keys, if it has a quarter of them all or five times its share.
fn crowd(expiries: impl Iterator<Item = i64>) -> Option<(i64, u64)> {
    let mut seconds = BTreeMap::<i64, u64>::new();
    for at in expiries {
        *seconds.entry(at / SECOND).or_default() += 1;
    }
    let total: u64 = seconds.values().sum();
    let (second, keys) = seconds.iter().max_by_key(|(_, keys)| **keys)?;
    let stands_out = 4 * keys >= total || keys * seconds.len() as u64 >= 5 * total;
    (*keys >= SMALLEST_CROWD && stands_out).then_some((*second, *keys))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_second_that_stands_out_is_a_crowd() {
        let spread = |keys: i64, seconds: i64| (0..keys).map(move |key| key % seconds * SECOND);
        assert_eq!(crowd(spread(19, 1)), None);
        assert_eq!(crowd(spread(20, 1)), Some((0, 20)));
        assert_eq!(crowd(spread(1000, 30)), None);
        assert_eq!(crowd(spread(950, 950).chain(spread(50, 1))), Some((0, 51)));
    }
}
