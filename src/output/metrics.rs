//! A service's Prometheus metrics. No label holds a key or a value.

use std::sync::atomic::AtomicU64;

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

const LAG_BUCKETS: [f64; 13] = [
    0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0, 60.0, 300.0,
];

type Label = (&'static str, String);

pub struct Metrics {
    counters: Registry,
    others: Registry,
    pub outcomes: Family<[Label; 2], Counter>,
    pub missed: Family<[Label; 1], Counter>,
    pub drift: Counter,
    pub unreadable_lines: Counter,
    pub states: Family<[Label; 2], Gauge>,
    pub feed_up: Family<[Label; 1], Gauge>,
    pub behind_keys: Family<[Label; 1], Gauge>,
    pub behind_seconds: Family<[Label; 1], Gauge<f64, AtomicU64>>,
    pub lag_seconds: Histogram,
    pub backlog: Gauge,
    pub last_pass: Gauge,
}

/// A cache that only flags describe has no name.
pub fn cache_label(cache: Option<&str>) -> Label {
    ("cache", cache.unwrap_or("default").to_owned())
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    let metric = M::default();
    registry.register(name, help, metric.clone());
    metric
}

impl Metrics {
    pub fn new(has_passes: bool) -> Metrics {
        let mut counters = Registry::with_prefix("cachectl");
        let mut others = Registry::with_prefix("cachectl");
        let lag_seconds = Histogram::new(LAG_BUCKETS);
        others.register(
            "lag_seconds",
            "Time from a row's change to its write",
            lag_seconds.clone(),
        );
        let last_pass = Gauge::default();
        if has_passes {
            others.register(
                "last_pass_timestamp_seconds",
                "When every cache had last completed a full scan",
                last_pass.clone(),
            );
        }
        Metrics {
            outcomes: add(&mut counters, "keys", "Keys handled, by outcome"),
            missed: add(
                &mut counters,
                "missed",
                "Times that changes were lost to a cache with no full scans",
            ),
            drift: add(
                &mut counters,
                "drift",
                "Keys that a full scan found wrong and for which no change was reported",
            ),
            unreadable_lines: add(
                &mut counters,
                "unreadable_lines",
                "Lines of --changes that could not be read",
            ),
            states: add(
                &mut others,
                "keys",
                "Keys of the source's rows, by the state that the last full scan found",
            ),
            feed_up: add(
                &mut others,
                "feed_up",
                "1 while the cache's changes can be read",
            ),
            behind_keys: add(
                &mut others,
                "behind_keys",
                "Keys that are known or suspected to be wrong",
            ),
            behind_seconds: add(
                &mut others,
                "behind_seconds",
                "How long the oldest of those keys has waited",
            ),
            backlog: add(
                &mut others,
                "backlog",
                "Changed keys that wait to be reloaded",
            ),
            lag_seconds,
            last_pass,
            counters,
            others,
        }
    }

    /// In Prometheus's own text format. The library writes OpenMetrics, where a counter is declared
    /// without its `_total`, and `cachectl_keys` would name two metrics.
    pub fn page(&self) -> String {
        let mut page = String::new();
        for line in encoded(&self.counters).lines() {
            match line.splitn(4, ' ').collect::<Vec<_>>()[..] {
                ["#", keyword, name, rest] => page += &format!("# {keyword} {name}_total {rest}\n"),
                _ => page += &format!("{line}\n"),
            }
        }
        page + &encoded(&self.others)
    }
}

fn encoded(registry: &Registry) -> String {
    let mut page = String::new();
    // Writing to a string cannot fail.
    let _ = text::encode_registry(&mut page, registry);
    page
}
