//! What a run measures, in memory that does not grow with the number of requests.

use hdrhistogram::Histogram;
use serde::Serialize;

use super::engine::Entry;
use super::setup::Setup;
use super::units::{MICRO, MILLI, Time, nanos};

const MOMENTS: usize = 100;
const PERCENTILES: [f64; 12] = [
    0.0, 50.0, 75.0, 90.0, 95.0, 97.5, 99.0, 99.5, 99.75, 99.9, 99.95, 99.99,
];

/// One hundredth of the run. Requests count where they arrived.
#[derive(Clone, Default, Serialize)]
pub struct Moment {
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

/// Each numeric member can be asserted on.
#[derive(Clone, Default, Serialize)]
pub struct Metrics {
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
    pub valid: Option<bool>,
    pub lag_p99_ms: Option<f64>,
    pub percentiles: Vec<Percentile>,
    pub timeline: Vec<Moment>,
}

impl Metrics {
    /// Requests that got no answer, or a wrong "no such item".
    pub fn unserved(&self) -> u64 {
        self.failed + self.wrongly_empty
    }
}

/// What a reader is given. An entry with no version is "no such item".
pub type Served = Result<Entry, Refused>;

pub struct Refused;

/// To the microsecond.
fn ms(time: Time) -> f64 {
    (time / MICRO) as f64 / (MILLI / MICRO) as f64
}

/// Lengths of time, to three significant digits.
pub struct Spread(Histogram<u64>);

impl Spread {
    pub fn new() -> Spread {
        Spread(Histogram::new_with_max(1 << 42, 3).expect("the bounds are valid"))
    }

    pub fn add(&mut self, time: Time, count: u64) {
        self.0
            .saturating_record_n((time / MICRO).max(0) as u64, count);
    }

    pub fn ms_at(&self, percent: f64) -> f64 {
        self.0.value_at_percentile(percent) as f64 / 1000.0
    }
}

pub struct Recorder {
    pub metrics: Metrics,
    latencies: Spread,
    moment: Time,
    timeout: Time,
    /// The shortest latency that counts as waiting.
    wait: Time,
    /// Requests that have arrived in each moment and not yet ended.
    open: [u64; MOMENTS],
    pub unanswered: u64,
    /// The loads on the origin, and the moment in which that last changed.
    pressure: u64,
    pressure_since: usize,
}

impl Recorder {
    pub fn new(setup: &Setup) -> Recorder {
        let moment = (nanos(setup.duration) / MOMENTS as Time).max(1);
        let timeline = (0..MOMENTS as Time).map(|index| Moment {
            at_ms: ms(index * moment),
            ..Moment::default()
        });
        let timeout = nanos(setup.request_timeout);
        // A reader who is not held up makes at most two round trips.
        let unhindered = 3 * nanos(setup.round_trip) + 1;
        let shortest_wait = nanos(setup.origin_latency.min(setup.retry));
        Recorder {
            metrics: Metrics {
                timeline: timeline.collect(),
                ..Metrics::default()
            },
            latencies: Spread::new(),
            moment,
            timeout,
            wait: shortest_wait.max(unhindered).min(timeout),
            open: [0; MOMENTS],
            unanswered: 0,
            pressure: 0,
            pressure_since: 0,
        }
    }

    fn index(&self, at: Time) -> usize {
        ((at.max(0) / self.moment) as usize).min(MOMENTS - 1)
    }

    pub fn arrive(&mut self, at: Time) {
        let index = self.index(at);
        self.metrics.timeline[index].requests += 1;
        self.open[index] += 1;
        self.unanswered += 1;
    }

    /// `current` is the row's version when the request began.
    pub fn answer(&mut self, arrived: Time, now: Time, served: Served, current: Option<u32>) {
        if now - arrived >= self.timeout {
            return self.time_out(arrived);
        }
        let index = self.index(arrived);
        self.end(index, now - arrived, 1);
        let moment = &mut self.metrics.timeline[index];
        let Ok(entry) = served else {
            moment.failed += 1;
            return;
        };
        if entry.version.is_none() {
            self.metrics.empty += 1;
            moment.wrongly_empty += u64::from(current.is_some());
            return;
        }
        moment.outdated += u64::from(entry.version < current);
        if entry.logical && entry.expires_at <= now {
            let overdue = ms(now.saturating_sub(entry.expires_at));
            moment.stale += 1;
            moment.max_stale_ms = moment.max_stale_ms.max(overdue);
        } else {
            self.metrics.fresh += 1;
        }
    }

    pub fn time_out(&mut self, arrived: Time) {
        self.time_out_in(self.index(arrived), 1);
    }

    fn time_out_in(&mut self, index: usize, count: u64) {
        self.end(index, self.timeout, count);
        self.metrics.timeline[index].failed += count;
        self.metrics.timed_out += count;
    }

    fn end(&mut self, index: usize, latency: Time, count: u64) {
        self.open[index] -= count;
        self.unanswered -= count;
        self.latencies.add(latency, count);
        if latency >= self.wait {
            self.metrics.waited += count;
        }
        let longest = &mut self.metrics.timeline[index].max_ms;
        *longest = longest.max(ms(latency));
    }

    pub fn load(&mut self, at: Time) {
        let index = self.index(at);
        self.metrics.timeline[index].origin_loads += 1;
    }

    pub fn pressure(&mut self, at: Time, loads: u64) {
        let index = self.index(at);
        let since = self.pressure_since.min(index);
        for moment in &mut self.metrics.timeline[since..=index] {
            moment.origin_peak = moment.origin_peak.max(self.pressure);
        }
        let peak = &mut self.metrics.timeline[index].origin_peak;
        *peak = loads.max(*peak);
        self.pressure = loads;
        self.pressure_since = index;
    }

    /// Requests still unanswered have timed out.
    pub fn finish(mut self, name: &'static str) -> Metrics {
        self.pressure(Time::MAX, 0);
        for (index, open) in self.open.into_iter().enumerate() {
            if open > 0 {
                self.time_out_in(index, open);
            }
        }
        let timeline = &self.metrics.timeline;
        let sum = |part: fn(&Moment) -> u64| timeline.iter().map(part).sum();
        let most = |part: fn(&Moment) -> f64| timeline.iter().map(part).fold(0.0, f64::max);
        let max_ms = most(|moment| moment.max_ms);
        let at = |percent: f64| self.latencies.ms_at(percent).min(max_ms);
        Metrics {
            name,
            requests: sum(|moment| moment.requests),
            stale: sum(|moment| moment.stale),
            failed: sum(|moment| moment.failed),
            wrongly_empty: sum(|moment| moment.wrongly_empty),
            outdated: sum(|moment| moment.outdated),
            origin_loads: sum(|moment| moment.origin_loads),
            origin_peak: timeline
                .iter()
                .map(|moment| moment.origin_peak)
                .max()
                .unwrap_or(0),
            p50_ms: at(50.0),
            p99_ms: at(99.0),
            p999_ms: at(99.9),
            max_ms,
            max_stale_ms: most(|moment| moment.max_stale_ms),
            percentiles: PERCENTILES
                .map(|percent| Percentile {
                    percent,
                    ms: at(percent),
                })
                .into(),
            ..self.metrics
        }
    }
}
