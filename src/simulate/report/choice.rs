//! Which strategy the figures favour. Nothing here knows which ought to win.

use crate::simulate::metrics::Measured;
use crate::simulate::setup::Setup;
use crate::simulate::study::VariantResult;

/// Keeps those whose `cost` is within `tolerated` of the least.
fn narrow(
    candidates: &mut Vec<&Measured>,
    cost: impl Fn(&Measured) -> u64,
    tolerated: impl Fn(u64) -> u64,
) {
    let least = candidates.iter().map(|metrics| cost(metrics)).min();
    let most = tolerated(least.unwrap_or(0));
    candidates.retain(|metrics| cost(metrics) <= most);
}

/// A thousandth of the requests counts as a tie.
pub fn serves_as_many(metrics: &Measured, other: &Measured) -> bool {
    metrics.unserved() <= other.unserved() + metrics.requests / 1000
}

/// Narrows the field by one concern at a time, the gravest first. A small difference decides
/// nothing, so that the next concern gets its say.
pub fn best<'a>(mut candidates: Vec<&'a Measured>, setup: &Setup) -> Option<&'a Measured> {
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

/// Those that failed no assertion of their own. Where a named strategy failed one, only a strategy
/// that passed the same can take its place: nothing is known against the others only because nobody
/// asked.
pub fn eligible(outcome: &VariantResult) -> Vec<&Measured> {
    let is_eligible = |metrics: &&Measured| {
        let was_held_to = |condition: &str| {
            outcome
                .checks_of(metrics.name)
                .any(|own| own.condition == condition)
        };
        outcome.passed_by(metrics.name) != Some(false)
            && outcome
                .broken()
                .all(|broken| was_held_to(&broken.condition))
    };
    outcome.results.iter().filter(is_eligible).collect()
}

/// More than a thousandth of the requests got no answer, or a wrong one.
pub fn fails_many(metrics: &Measured) -> bool {
    metrics.unserved() > metrics.requests / 1000
}

/// The strategies that overload the origin, if there is no way around it: each other one in the
/// running spares it only by refusing requests, or by letting its rebuilds pile up.
pub fn overloaded(outcome: &VariantResult) -> Vec<&Measured> {
    let mut field = eligible(outcome);
    if field.is_empty() {
        field = outcome.results.iter().collect();
    }
    let copes = |metrics: &&Measured| {
        !metrics.overloaded && !metrics.falls_behind() && !fails_many(metrics)
    };
    if field.iter().any(copes) {
        return Vec::new();
    }
    let is_strained = field
        .iter()
        .any(|metrics| metrics.overloaded || metrics.falls_behind());
    outcome
        .results
        .iter()
        .filter(|metrics| is_strained && metrics.overloaded)
        .collect()
}

/// `None` if the run gives no ground for a choice.
pub fn recommended(outcome: &VariantResult) -> Option<&Measured> {
    let is_sound = outcome.results.iter().all(Measured::is_sound);
    if !is_sound || outcome.is_uneventful() || !overloaded(outcome).is_empty() {
        return None;
    }
    let mut candidates = eligible(outcome);
    candidates.retain(|metrics| !metrics.overloaded);
    best(candidates, &outcome.variant.setup)
}
