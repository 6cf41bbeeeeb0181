//! A few sentences on what the numbers say. Nothing here knows which strategy ought to win.

use super::{Metrics, Setup};
use crate::text::{count, number};

/// `0.20 ms`, `214 ms`, `2.50 s`.
pub fn millis(ms: f64) -> String {
    match ms {
        ..10.0 => format!("{ms:.2} ms"),
        ..1000.0 => format!("{ms:.0} ms"),
        ..100_000.0 => format!("{:.2} s", ms / 1000.0),
        _ => crate::time::duration::show(ms as i64),
    }
}

/// Whether some reader was held up for a good part of a load, or longer.
fn made_readers_wait(metrics: &Metrics, setup: &Setup) -> bool {
    let load = setup.origin_latency.as_secs_f64() * 1000.0;
    metrics.max_ms > (load / 2.0).max(3.0 * metrics.p50_ms.min(load / 3.0))
}

fn of_one(metrics: &Metrics, setup: &Setup) -> String {
    let share = |part: u64| {
        format!(
            "{} ({:.1}%)",
            number(part),
            100.0 * part as f64 / metrics.requests.max(1) as f64
        )
    };
    let mut clauses = vec![match (metrics.origin_loads, metrics.origin_peak) {
        (0, _) => "never reached the origin".to_owned(),
        (loads, 1) => format!("sent the origin {}, one at a time", count(loads, "load")),
        (loads, peak) if peak > u64::from(setup.origin_pool) => {
            format!(
                "stampeded the origin with {}, {} at once for a pool of {}",
                count(loads, "load"),
                number(peak),
                setup.origin_pool
            )
        }
        (loads, peak) => {
            format!(
                "sent the origin {}, up to {} at once",
                count(loads, "load"),
                number(peak)
            )
        }
    }];
    clauses.push(match made_readers_wait(metrics, setup) {
        true => format!("readers waited up to {}", millis(metrics.max_ms)),
        false => "no reader waited".to_owned(),
    });
    let mut add = |amount: u64, clause: String| clauses.extend((amount > 0).then_some(clause));
    add(
        metrics.stale,
        format!(
            "{} answers were stale, by up to {}",
            share(metrics.stale),
            millis(metrics.max_stale_ms)
        ),
    );
    add(
        metrics.outdated,
        format!("{} were out of date", share(metrics.outdated)),
    );
    add(
        metrics.wrongly_empty,
        format!(
            "{} said that an existing item does not exist",
            share(metrics.wrongly_empty)
        ),
    );
    add(
        metrics.failed,
        format!("{} requests failed", share(metrics.failed)),
    );
    add(
        metrics.starved,
        format!("{} found no free thread", share(metrics.starved)),
    );
    add(
        metrics.rebuild_queue_peak,
        format!(
            "up to {} queued",
            count(metrics.rebuild_queue_peak, "rebuild")
        ),
    );
    add(
        metrics.rebuilds_dropped,
        format!("{} dropped", count(metrics.rebuilds_dropped, "rebuild")),
    );
    format!("{} {}.", metrics.name, clauses.join("; "))
}

pub fn sentences(results: &[Metrics], setup: &Setup) -> Vec<String> {
    let mut sentences: Vec<String> = results
        .iter()
        .map(|metrics| of_one(metrics, setup))
        .collect();
    let unserved = |metrics: &Metrics| metrics.failed + metrics.wrongly_empty;
    let fewest = results.iter().map(unserved).min().unwrap_or(0);
    // Within a thousandth of the requests counts as a tie.
    let reliable = || {
        results
            .iter()
            .filter(|metrics| unserved(metrics) <= fewest + metrics.requests / 1000)
    };
    let quickest = reliable()
        .filter(|metrics| !made_readers_wait(metrics, setup))
        .min_by_key(|m| (m.origin_loads, m.stale));
    let freshest = reliable()
        .filter(|metrics| metrics.stale == 0)
        .min_by_key(|m| (m.origin_loads, made_readers_wait(m, setup)));
    sentences.extend(match (quickest, freshest) {
        _ if results.len() < 2 => None,
        _ if results.iter().all(|metrics| metrics.origin_loads + metrics.stale + unserved(metrics) == 0) => {
            Some("Nothing expired, so the strategies do not differ; lengthen --duration or shorten --ttl.".to_owned())
        }
        (Some(quick), _) if quick.stale == 0 => Some(format!("Here {} neither makes readers wait nor serves stale data.", quick.name)),
        (Some(quick), Some(fresh)) => Some(format!(
            "Choose {} if data may be {} past its expiry, and {} if it may not and readers can wait {}.",
            quick.name,
            millis(quick.max_stale_ms),
            fresh.name,
            millis(fresh.max_ms)
        )),
        (quick, fresh) => quick.or(fresh).or(reliable().next()).map(|best| {
            format!("Here {} answers the most requests properly, with {}.", best.name, count(best.origin_loads, "load"))
        }),
    });
    sentences
}
