//! Measures a run, in memory that does not grow with the number of requests.

use hdrhistogram::Histogram;

use crate::simulate::engine::CachedItem;
use crate::simulate::metrics::{Measured, Percentile, TimeSlice};
use crate::simulate::setup::{MICRO, MILLI, Nanos, Setup, nanos};

const SLICES: usize = 100;
const PERCENTILES: [f64; 12] = [
    0.0, 50.0, 75.0, 90.0, 95.0, 97.5, 99.0, 99.5, 99.75, 99.9, 99.95, 99.99,
];

/// What a reader is given. An entry with no version is "no such item".
pub type Served = Result<CachedItem, Refused>;

pub struct Refused;

/// To the microsecond.
fn ms(time: Nanos) -> f64 {
    (time / MICRO) as f64 / (MILLI / MICRO) as f64
}

/// Lengths of time, to three significant digits.
pub struct Durations(Histogram<u64>);

impl Durations {
    pub fn new() -> Durations {
        Durations(Histogram::new_with_max(1 << 42, 3).expect("the bounds are valid"))
    }

    #[inline]
    pub fn add(&mut self, time: Nanos, count: u64) {
        self.0
            .saturating_record_n((time / MICRO).max(0) as u64, count);
    }

    pub fn ms_at(&self, percent: f64) -> f64 {
        self.0.value_at_percentile(percent) as f64 / 1000.0
    }
}

/// Counts nothing that begins in a warm-up, at a time below zero.
pub struct Recorder {
    pub metrics: Measured,
    latencies: Durations,
    slice: Nanos,
    timeout: Nanos,
    /// The shortest latency that counts as waiting.
    wait: Nanos,
    /// Requests that have arrived in each slice and not yet ended.
    open: [u64; SLICES],
    pub unanswered: u64,
    /// The loads on the origin, and when that last changed.
    pressure: u64,
    pressure_since: Nanos,
    capacity: u64,
    duration: Nanos,
    /// How long the origin had no room for another load: in all, and in the run's last quarter.
    full: Nanos,
    full_lately: Nanos,
}

impl Recorder {
    pub fn new(setup: &Setup) -> Recorder {
        let slice = (nanos(setup.duration) / SLICES as Nanos).max(1);
        let timeline = (0..SLICES as Nanos).map(|index| TimeSlice {
            at_ms: ms(index * slice),
            ..TimeSlice::default()
        });
        let timeout = nanos(setup.request_timeout);
        // A reader who is not held up makes at most two round trips.
        let unhindered = 3 * nanos(setup.round_trip) + 1;
        let shortest_wait = nanos(setup.origin_latency.min(setup.retry));
        Recorder {
            metrics: Measured {
                timeline: timeline.collect(),
                ..Measured::default()
            },
            latencies: Durations::new(),
            slice,
            timeout,
            wait: shortest_wait.max(unhindered).min(timeout),
            open: [0; SLICES],
            unanswered: 0,
            pressure: 0,
            pressure_since: 0,
            capacity: setup.origin_capacity().into(),
            duration: nanos(setup.duration),
            full: 0,
            full_lately: 0,
        }
    }

    #[inline]
    fn index(&self, at: Nanos) -> usize {
        ((at.max(0) / self.slice) as usize).min(SLICES - 1)
    }

    /// Forgets what the pools counted in the warm-up, but not the rebuilds that still wait.
    pub fn end_warm_up(&mut self, queued_rebuilds: u64) {
        self.metrics.starved = 0;
        self.metrics.rebuilds_dropped = 0;
        self.metrics.rebuild_queue_peak = queued_rebuilds;
    }

    #[inline]
    pub fn arrive(&mut self, at: Nanos) {
        if at < 0 {
            return;
        }
        let index = self.index(at);
        self.metrics.timeline[index].requests += 1;
        self.open[index] += 1;
        self.unanswered += 1;
    }

    /// `current` is the row's version when the request began.
    #[inline]
    pub fn answer(&mut self, arrived: Nanos, now: Nanos, served: Served, current: Option<u32>) {
        if arrived < 0 {
            return;
        }
        if now - arrived >= self.timeout {
            return self.time_out(arrived);
        }
        let index = self.index(arrived);
        self.end(index, now - arrived, 1);
        let slice = &mut self.metrics.timeline[index];
        let Ok(entry) = served else {
            slice.failed += 1;
            return;
        };
        if entry.version.is_none() {
            self.metrics.empty += 1;
            slice.wrongly_empty += u64::from(current.is_some());
            return;
        }
        slice.outdated += u64::from(entry.version < current);
        if entry.logical && entry.expires_at <= now {
            let overdue = ms(now.saturating_sub(entry.expires_at));
            slice.stale += 1;
            slice.max_stale_ms = slice.max_stale_ms.max(overdue);
        } else {
            self.metrics.fresh += 1;
        }
    }

    pub fn time_out(&mut self, arrived: Nanos) {
        if arrived >= 0 {
            self.time_out_in(self.index(arrived), 1);
        }
    }

    fn time_out_in(&mut self, index: usize, count: u64) {
        self.end(index, self.timeout, count);
        self.metrics.timeline[index].failed += count;
        self.metrics.timed_out += count;
    }

    #[inline]
    fn end(&mut self, index: usize, latency: Nanos, count: u64) {
        self.open[index] -= count;
        self.unanswered -= count;
        self.latencies.add(latency, count);
        if latency >= self.wait {
            self.metrics.waited += count;
        }
        let longest = &mut self.metrics.timeline[index].max_ms;
        *longest = longest.max(ms(latency));
    }

    pub fn load(&mut self, at: Nanos) {
        if at < 0 {
            return;
        }
        let index = self.index(at);
        self.metrics.timeline[index].origin_loads += 1;
    }

    pub fn pressure(&mut self, at: Nanos, loads: u64) {
        if at < 0 {
            self.pressure = loads;
            return;
        }
        if self.pressure >= self.capacity {
            let until = at.min(self.duration);
            let last_quarter = self.duration - self.duration / 4;
            self.full += (until - self.pressure_since).max(0);
            self.full_lately += (until - self.pressure_since.max(last_quarter)).max(0);
        }
        let index = self.index(at);
        let since = self.index(self.pressure_since).min(index);
        for slice in &mut self.metrics.timeline[since..=index] {
            slice.origin_peak = slice.origin_peak.max(self.pressure);
        }
        let peak = &mut self.metrics.timeline[index].origin_peak;
        *peak = loads.max(*peak);
        self.pressure = loads;
        self.pressure_since = at;
    }

    /// Work had to wait, and the origin was full for half of the run or nearly all of its last
    /// quarter. A burst that it clears is no overload.
    fn is_overloaded(&self) -> bool {
        let metrics = &self.metrics;
        let had_to_wait = metrics.rebuild_queue_peak + metrics.rebuilds_dropped > 0
            || metrics
                .timeline
                .iter()
                .any(|slice| slice.origin_peak > self.capacity);
        let last_quarter = self.duration / 4;
        had_to_wait && (self.full > self.duration / 2 || self.full_lately > last_quarter / 10 * 9)
    }

    /// Requests still unanswered have timed out.
    pub fn finish(mut self, name: &'static str) -> Measured {
        self.pressure(Nanos::MAX, 0);
        for (index, open) in self.open.into_iter().enumerate() {
            if open > 0 {
                self.time_out_in(index, open);
            }
        }
        let timeline = &self.metrics.timeline;
        let sum = |part: fn(&TimeSlice) -> u64| timeline.iter().map(part).sum();
        let most = |part: fn(&TimeSlice) -> f64| timeline.iter().map(part).fold(0.0, f64::max);
        let max_ms = most(|slice| slice.max_ms);
        let at = |percent: f64| self.latencies.ms_at(percent).min(max_ms);
        Measured {
            name,
            overloaded: self.is_overloaded(),
            requests: sum(|slice| slice.requests),
            stale: sum(|slice| slice.stale),
            failed: sum(|slice| slice.failed),
            wrongly_empty: sum(|slice| slice.wrongly_empty),
            outdated: sum(|slice| slice.outdated),
            origin_loads: sum(|slice| slice.origin_loads),
            origin_peak: timeline
                .iter()
                .map(|slice| slice.origin_peak)
                .max()
                .unwrap_or(0),
            p50_ms: at(50.0),
            p99_ms: at(99.0),
            p999_ms: at(99.9),
            max_ms,
            max_stale_ms: most(|slice| slice.max_stale_ms),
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
