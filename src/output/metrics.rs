//! A service's Prometheus metrics, and its health. No label holds a key or a value.

use std::sync::atomic::{AtomicBool, Ordering};

use prometheus_client::encoding::text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

const LAG_BUCKETS: [f64; 13] = [
    0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 15.0, 60.0, 300.0,
];
/// The label of a cache that only flags describe.
const UNNAMED: &str = "default";

type Labels = [(&'static str, String); 2];

pub struct Metrics {
    counters: Registry,
    registry: Registry,
    outcomes: Family<Labels, Counter>,
    states: Family<Labels, Gauge>,
    drift: Counter,
    unreadable_lines: Counter,
    pub lag_seconds: Histogram,
    pub backlog: Gauge,
    pub last_pass: Gauge,
    has_started: AtomicBool,
    is_reachable: AtomicBool,
    is_following: AtomicBool,
}

fn labels(cache: Option<&str>, name: &'static str, value: &str) -> Labels {
    [
        ("cache", cache.unwrap_or(UNNAMED).to_owned()),
        (name, value.to_owned()),
    ]
}

impl Metrics {
    pub fn new() -> Metrics {
        let mut metrics = Metrics {
            counters: Registry::with_prefix("cachectl"),
            registry: Registry::with_prefix("cachectl"),
            outcomes: Family::default(),
            states: Family::default(),
            drift: Counter::default(),
            unreadable_lines: Counter::default(),
            lag_seconds: Histogram::new(LAG_BUCKETS),
            backlog: Gauge::default(),
            last_pass: Gauge::default(),
            has_started: AtomicBool::new(false),
            is_reachable: AtomicBool::new(true),
            is_following: AtomicBool::new(true),
        };
        let registry = &mut metrics.registry;
        registry.register(
            "keys",
            "Keys of the source's rows, by the state that the last pass found",
            metrics.states.clone(),
        );
        registry.register(
            "lag_seconds",
            "Time from a row's change to its write",
            metrics.lag_seconds.clone(),
        );
        registry.register(
            "backlog",
            "Changed keys that wait to be reloaded",
            metrics.backlog.clone(),
        );
        registry.register(
            "last_pass_timestamp_seconds",
            "When a pass last got through",
            metrics.last_pass.clone(),
        );
        let counters = &mut metrics.counters;
        counters.register("keys", "Keys handled, by outcome", metrics.outcomes.clone());
        counters.register(
            "drift",
            "Keys that a pass found wrong and no change had announced",
            metrics.drift.clone(),
        );
        counters.register(
            "unreadable_lines",
            "Lines of --changes that could not be read",
            metrics.unreadable_lines.clone(),
        );
        metrics
    }

    pub fn add_outcomes(&self, cache: Option<&str>, outcome: &str, keys: u64) {
        self.outcomes
            .get_or_create(&labels(cache, "outcome", outcome))
            .inc_by(keys);
    }

    pub fn set_state(&self, cache: Option<&str>, state: &str, keys: u64) {
        self.states
            .get_or_create(&labels(cache, "state", state))
            .set(keys as i64);
    }

    pub fn add_drift(&self, keys: u64) {
        self.drift.inc_by(keys);
    }

    pub fn set_unreadable_lines(&self, lines: u64) {
        let counted = self.unreadable_lines.get();
        self.unreadable_lines.inc_by(lines.saturating_sub(counted));
    }

    pub fn set_started(&self) {
        self.has_started.store(true, Ordering::Relaxed);
    }

    pub fn set_following(&self, is_connected: bool) {
        self.is_following.store(is_connected, Ordering::Relaxed);
    }

    pub fn set_reachable(&self, both_ends: bool) {
        self.is_reachable.store(both_ends, Ordering::Relaxed);
    }

    /// The error says why not.
    pub(super) fn readiness(&self) -> Result<(), &'static str> {
        if !self.has_started.load(Ordering::Relaxed) {
            Err("no pass has got through yet")
        } else if !self.is_reachable.load(Ordering::Relaxed) {
            Err("Redis cannot be reached, or a source cannot be read")
        } else if !self.is_following.load(Ordering::Relaxed) {
            Err("changes cannot be read")
        } else {
            Ok(())
        }
    }

    /// In Prometheus's own text format. The library writes OpenMetrics, where a counter is declared
    /// without its `_total`, and `cachectl_keys` would name two metrics.
    pub(super) fn page(&self) -> String {
        let mut page = String::new();
        for line in encoded(&self.counters).lines() {
            match line.splitn(4, ' ').collect::<Vec<_>>()[..] {
                ["#", keyword, name, rest] => page += &format!("# {keyword} {name}_total {rest}\n"),
                _ => page += &format!("{line}\n"),
            }
        }
        page + &encoded(&self.registry)
    }
}

fn encoded(registry: &Registry) -> String {
    let mut page = String::new();
    // Writing to a string cannot fail.
    let _ = text::encode_registry(&mut page, registry);
    page
}
