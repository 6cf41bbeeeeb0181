//! Which strategy the figures favour. Nothing here knows which ought to win.

use crate::simulate::metrics::Metrics;
use crate::simulate::setup::Setup;
use crate::simulate::study::Outcome;

/// Keeps those whose `cost` is within `tolerated` of the least.
fn narrow(
    candidates: &mut Vec<&Metrics>,
    cost: impl Fn(&Metrics) -> u64,
    tolerated: impl Fn(u64) -> u64,
) {
    let least = candidates.iter().map(|metrics| cost(metrics)).min();
    let most = tolerated(least.unwrap_or(0));
    candidates.retain(|metrics| cost(metrics) <= most);
}

/// A thousandth of the requests counts as a tie.
pub fn serves_as_many(metrics: &Metrics, other: &Metrics) -> bool {
    metrics.unserved() <= other.unserved() + metrics.requests / 1000
}

/// Narrows the field by one concern at a time, the gravest first. A small difference decides
/// nothing, so that the next concern gets its say.
pub fn best<'a>(mut candidates: Vec<&'a Metrics>, setup: &Setup) -> Option<&'a Metrics> {
    let surest = *candidates.iter().min_by_key(|metrics| metrics.unserved())?;
    candidates.retain(|metrics| serves_as_many(metrics, surest));

    let pool = u64::from(setup.origin_pool);
    let hundredth = surest.requests / 100;
    narrow(
        &mut candidates,
        |metrics| metrics.origin_peak,
        |least| if least <= pool { pool } else { 2 * least },
    );
    narrow(
        &mut candidates,
        |metrics| metrics.outdated,
        |least| 2 * least + hundredth,
    );
    narrow(&mut candidates, |metrics| metrics.waited, |least| 2 * least);
    narrow(
        &mut candidates,
        |metrics| metrics.origin_loads,
        |least| 2 * least,
    );
    narrow(
        &mut candidates,
        |metrics| metrics.waited,
        |least| least + least / 10,
    );
    candidates
        .into_iter()
        .min_by_key(|metrics| (metrics.stale, metrics.origin_loads, metrics.waited))
}

/// Those that failed no assertion, or all if each failed one.
pub fn eligible<'a>(outcome: &'a Outcome) -> Vec<&'a Metrics> {
    let has_failed = |metrics: &Metrics| {
        let mut checked = outcome.checked.iter();
        checked.any(|each| !each.passed && each.strategy.name() == metrics.name)
    };
    let passing: Vec<&Metrics> = outcome
        .results
        .iter()
        .filter(|metrics| !has_failed(metrics))
        .collect();
    if passing.is_empty() {
        return outcome.results.iter().collect();
    }
    passing
}

/// `None` if the run gives no ground for a choice.
pub fn recommended<'a>(outcome: &'a Outcome) -> Option<&'a Metrics> {
    let is_sound = |metrics: &Metrics| metrics.requests > 0 && metrics.valid != Some(false);
    if !outcome.results.iter().all(is_sound) || outcome.is_uneventful() {
        return None;
    }
    best(eligible(outcome), &outcome.variant.setup)
}
