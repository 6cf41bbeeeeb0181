//! The figures of a run, and their medians over seeds.

use serde::Serialize;

/// One hundredth of the run. Requests count where they arrived.
#[derive(Clone, Default, Serialize)]
pub struct TimeSlice {
    pub at_ms: f64,
    pub requests: u64,
    pub stale: u64,
    pub failed: u64,
    pub wrongly_empty: u64,
    pub outdated: u64,
    pub origin_loads: u64,
    pub origin_peak: u64,
    pub max_ms: f64,
    pub max_stale_ms: f64,
}

#[derive(Clone, Serialize)]
pub struct Percentile {
    pub percent: f64,
    pub ms: f64,
}

/// One strategy's figures in one run, or their medians over several seeds.
#[derive(Clone, Default, Serialize)]
pub struct Measured {
    pub name: &'static str,
    pub requests: u64,
    pub fresh: u64,
    pub stale: u64,
    pub empty: u64,
    pub failed: u64,
    /// Of those that failed.
    pub timed_out: u64,
    /// Of those that were empty: the item exists.
    pub wrongly_empty: u64,
    /// Answers older than the row was when the request began.
    pub outdated: u64,
    /// Requests that had to wait for a thread.
    pub starved: u64,
    /// Requests that took as long as a load or a retry, or timed out.
    pub waited: u64,
    pub origin_loads: u64,
    pub origin_failures: u64,
    /// The most loads at once, those queueing for a connection included.
    pub origin_peak: u64,
    pub rebuild_queue_peak: u64,
    pub rebuilds_dropped: u64,
    pub p50_ms: f64,
    pub p99_ms: f64,
    pub p999_ms: f64,
    pub max_ms: f64,
    pub max_stale_ms: f64,
    /// Whether `--crash-at` found a rebuild to kill.
    #[serde(skip)]
    pub crashed: bool,
    /// The origin had more work than it could do, and did not catch up.
    #[serde(skip)]
    pub overloaded: bool,
    /// Rebuilds that were still queued at the end.
    #[serde(skip)]
    pub rebuilds_left: u64,
    /// Over several seeds, the lowest and the highest of each figure.
    #[serde(skip)]
    pub extremes: Option<Box<[Measured; 2]>>,
    pub valid: Option<bool>,
    pub lag_p99_ms: Option<f64>,
    pub percentiles: Vec<Percentile>,
    pub timeline: Vec<TimeSlice>,
}

/// Each strategy's figures under one seed.
pub struct SeedResult {
    pub seed: u64,
    pub results: Vec<Measured>,
}

impl Measured {
    /// Whether the figures show anything.
    pub fn is_sound(&self) -> bool {
        self.requests > 0 && self.valid != Some(false)
    }

    /// Requests that got no answer, or a wrong "no such item".
    pub fn unserved(&self) -> u64 {
        self.failed + self.wrongly_empty
    }

    /// Whether the run ended with most of its longest queue of rebuilds still waiting.
    pub fn falls_behind(&self) -> bool {
        self.rebuilds_left * 2 > self.rebuild_queue_peak
    }

    /// The median of each figure: of an even number, the higher of the middle two. The timeline and
    /// the percentiles are those of the first run. `runs` is not empty.
    pub fn median(runs: &[&Measured]) -> Measured {
        let mut median = runs[0].clone();
        if runs.len() == 1 {
            return median;
        }
        let mut lowest = Measured::default();
        let mut highest = Measured::default();
        for metric in METRICS {
            let mut values: Vec<f64> = runs.iter().map(|run| (metric.get)(run)).collect();
            values.sort_by(f64::total_cmp);
            (metric.set)(&mut lowest, values[0]);
            (metric.set)(&mut median, values[values.len() / 2]);
            (metric.set)(&mut highest, values[values.len() - 1]);
        }
        median.extremes = Some(Box::new([lowest, highest]));
        median.crashed = runs.iter().any(|run| run.crashed);
        median.overloaded = runs.iter().any(|run| run.overloaded);
        median.valid = runs.iter().filter_map(|run| run.valid).min();
        median.lag_p99_ms = runs
            .iter()
            .filter_map(|run| run.lag_p99_ms)
            .reduce(f64::max);
        median
    }
}

/// A figure that can be asserted on, by its name in JSON.
#[derive(Clone, Copy)]
pub struct Metric {
    pub name: &'static str,
    pub get: fn(&Measured) -> f64,
    set: fn(&mut Measured, f64),
}

macro_rules! metrics {
    ($($field:ident)*) => {
        &[$(Metric {
            name: stringify!($field),
            get: |measured| measured.$field as f64,
            set: |measured, value| measured.$field = value as _,
        }),*]
    };
}

pub const METRICS: &[Metric] = metrics!(
    requests fresh stale empty failed timed_out wrongly_empty outdated starved waited
    origin_loads origin_failures origin_peak rebuild_queue_peak rebuilds_dropped
    p50_ms p99_ms p999_ms max_ms max_stale_ms
);
