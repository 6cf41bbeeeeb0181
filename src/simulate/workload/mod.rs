//! Who asks for what, and when. It follows from the setup alone, so every strategy gets the same.

pub mod arrivals;
pub mod forecast;
mod replay;

use std::time::Duration;

use super::setup::Setup;
use super::setup::{MILLI, Nanos};
use super::trace::Trace;
use crate::time::{HOUR, SECOND};
use arrivals::{Arrivals, Generated};
use replay::Replay;

pub enum Workload {
    Generated,
    /// Generated requests for the keys of a real cache, which expire in so many milliseconds.
    Forecast(Vec<i64>),
    Trace(Box<Trace>),
}

impl Workload {
    /// Sets what is assumed of this workload until a flag says otherwise.
    pub fn suggest(&self, setup: &mut Setup) {
        match self {
            Workload::Generated => {}
            Workload::Forecast(expiries) => {
                let last = expiries.last().map_or(0, |last| (*last).clamp(0, HOUR));
                let seconds = (last + last / 10 + 10 * SECOND) / SECOND;
                setup.duration = Duration::from_secs(seconds.unsigned_abs());
                setup.ttl = Duration::from_secs(30 * 60);
                setup.zipf = 0.0;
            }
            Workload::Trace(trace) => setup.duration = trace.duration(),
        }
    }

    /// Sets what no flag can change.
    pub fn impose(&self, setup: &mut Setup) {
        match self {
            Workload::Generated => {}
            Workload::Forecast(expiries) => {
                setup.keys = expiries.len() as u32;
                setup.cold = false;
            }
            Workload::Trace(trace) => {
                setup.keys = trace.summary.keys;
                setup.rate = trace.summary.rate;
                setup.duration = setup.duration.min(trace.duration());
                setup.absent_share = 0.0;
            }
        }
    }

    /// When each key first expires, where that was read from a real cache.
    pub(super) fn first_expiries(&self, setup: &Setup) -> Option<Vec<Nanos>> {
        let Workload::Forecast(expiries) = self else {
            return None;
        };
        let mut times: Vec<Nanos> = expiries.iter().map(|ms| ms.saturating_mul(MILLI)).collect();
        // Which of the keys is popular is not known.
        fastrand::Rng::with_seed(setup.seed).shuffle(&mut times);
        Some(times)
    }

    /// For each key, the average time between two requests, in seconds.
    pub(super) fn seconds_between_requests(&self, setup: &Setup) -> Vec<f64> {
        let weights: Vec<f64> = match self {
            Workload::Trace(trace) => trace.shares.iter().copied().map(f64::from).collect(),
            _ => arrivals::zipf_weights(setup).collect(),
        };
        let total: f64 = weights.iter().sum();
        let rate = setup.rate * setup.scale * (1.0 - setup.absent_share);
        weights
            .into_iter()
            .map(|weight| total / (weight * rate))
            .collect()
    }

    pub(super) fn arrivals<'a>(&'a self, setup: &'a Setup) -> Box<dyn Arrivals + 'a> {
        match self {
            Workload::Generated | Workload::Forecast(_) => Box::new(Generated::new(setup)),
            Workload::Trace(trace) => Box::new(Replay::new(trace, setup)),
        }
    }
}
