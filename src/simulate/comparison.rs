//! The rows of a simulation's side-by-side table, for the terminal and the HTML page alike.

use crate::simulate::Metrics;
use crate::simulate::verdict::millis;
use crate::text::number;

/// A label and a cell for each strategy. Rows that are about trouble appear only if there was any.
pub fn rows(results: &[Metrics]) -> Vec<(&'static str, Vec<String>)> {
    let counted = |label, always: bool, value: fn(&Metrics) -> u64| {
        let shown = always || results.iter().any(|metrics| value(metrics) > 0);
        shown.then(|| {
            (
                label,
                results
                    .iter()
                    .map(|metrics| number(value(metrics)))
                    .collect(),
            )
        })
    };
    let timed = |label, value: fn(&Metrics) -> Option<f64>| {
        let cells = results.iter().map(|metrics| {
            value(metrics).map(|ms| if ms > 0.0 { millis(ms) } else { "0".to_owned() })
        });
        Some((label, cells.collect::<Option<_>>()?))
    };
    let validity = results.iter().map(|metrics| {
        metrics
            .valid
            .map(|valid| if valid { "yes" } else { "NO" }.to_owned())
    });
    let rows = [
        counted("requests", true, |m| m.requests),
        counted("fresh answers", true, |m| m.fresh),
        counted("stale answers", true, |m| m.stale),
        counted("empty answers", false, |m| m.empty),
        counted("failed requests", true, |m| m.failed),
        counted("outdated answers", false, |m| m.outdated),
        counted("wrongly empty", false, |m| m.wrongly_empty),
        counted("found no thread", false, |m| m.starved),
        counted("origin loads", true, |m| m.origin_loads),
        counted("failed loads", false, |m| m.origin_failures),
        counted("most at once", true, |m| m.origin_peak),
        counted("rebuild queue peak", false, |m| m.rebuild_queue_peak),
        counted("rebuilds dropped", false, |m| m.rebuilds_dropped),
        timed("latency p50", |m| Some(m.p50_ms)),
        timed("latency p99", |m| Some(m.p99_ms)),
        timed("latency p99.9", |m| Some(m.p999_ms)),
        timed("latency max", |m| Some(m.max_ms)),
        timed("most stale", |m| Some(m.max_stale_ms)),
        timed("generator lag p99", |m| m.lag_p99_ms),
        validity
            .collect::<Option<_>>()
            .map(|cells| ("valid", cells)),
    ];
    rows.into_iter().flatten().collect()
}
