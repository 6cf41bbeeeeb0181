//! What a workload gives the engines, and the made-up kind: Poisson processes of requests and of
//! changed rows.

use std::ops::Range;

use fastrand::Rng;

use crate::error::Failure;
use crate::simulate::setup::Setup;
use crate::simulate::setup::{ItemId, Nanos, SECOND, nanos};

#[derive(Clone, Copy)]
pub struct Arrival {
    pub at: Nanos,
    pub id: ItemId,
    pub instance: u32,
}

/// Requests in order of time. They do not slow down when the system does.
pub trait Arrivals {
    fn next(&mut self) -> Result<Option<Arrival>, Failure>;
}

/// A draw from the exponential distribution with mean 1.
pub fn exponential(rng: &mut Rng) -> f64 {
    -(1.0 - rng.f64()).ln()
}

/// Nanoseconds until the next of `rate` events a second.
fn gap(rng: &mut Rng, rate: f64) -> f64 {
    exponential(rng) * SECOND as f64 / rate
}

/// How popular each item is, beside the first.
pub fn zipf_weights(setup: &Setup) -> impl Iterator<Item = f64> {
    (1..=setup.keys).map(|rank| f64::from(rank).powf(-setup.zipf))
}

pub struct Generated<'a> {
    setup: &'a Setup,
    rng: Rng,
    /// When the last request would have arrived if there were no spike.
    steady_time: f64,
    spike: Range<Nanos>,
    end: f64,
    /// The running total of the items' weights. Empty when they are equal.
    popularity: Vec<f64>,
}

impl<'a> Generated<'a> {
    pub fn new(setup: &'a Setup) -> Generated<'a> {
        let mut popularity = Vec::new();
        if setup.zipf > 0.0 && setup.keys > 1 {
            let mut total = 0.0;
            for weight in zipf_weights(setup) {
                total += weight;
                popularity.push(total);
            }
        }
        Generated {
            setup,
            rng: Rng::with_seed(setup.seed),
            steady_time: setup.start() as f64,
            spike: setup.spike_span(),
            end: nanos(setup.duration) as f64,
            popularity,
        }
    }

    /// A spike packs a longer stretch of the steady traffic into its span.
    fn time(&self) -> f64 {
        let factor = self.setup.spike;
        let stretch = (self.spike.end - self.spike.start) as f64 * factor;
        let packed = (self.steady_time - self.spike.start as f64).clamp(0.0, stretch);
        self.steady_time - packed + packed / factor
    }

    fn pick_item(&mut self) -> ItemId {
        let setup = self.setup;
        if setup.absent_share > 0.0 && self.rng.f64() < setup.absent_share {
            return setup.keys + self.rng.u32(..setup.absent_keys);
        }
        let Some(total) = self.popularity.last() else {
            return self.rng.u32(..setup.keys);
        };
        let point = self.rng.f64() * total;
        let rank = self.popularity.partition_point(|sum| *sum <= point);
        (rank as ItemId).min(setup.keys - 1)
    }
}

impl Arrivals for Generated<'_> {
    fn next(&mut self) -> Result<Option<Arrival>, Failure> {
        self.steady_time += gap(&mut self.rng, self.setup.rate * self.setup.scale);
        let at = self.time();
        if at >= self.end {
            return Ok(None);
        }
        Ok(Some(Arrival {
            at: at as Nanos,
            id: self.pick_item(),
            instance: self.rng.u32(..self.setup.instances),
        }))
    }
}

/// A row that changes at the origin.
pub struct RowChange {
    pub at: Nanos,
    pub id: ItemId,
}

pub struct Updates<'a> {
    setup: &'a Setup,
    rng: Rng,
    at: f64,
}

impl<'a> Updates<'a> {
    pub fn new(setup: &'a Setup) -> Updates<'a> {
        Updates {
            setup,
            rng: Rng::with_seed(!setup.seed),
            at: setup.start() as f64,
        }
    }
}

impl Iterator for Updates<'_> {
    type Item = RowChange;

    fn next(&mut self) -> Option<RowChange> {
        if self.setup.update_rate == 0.0 {
            return None;
        }
        self.at += gap(&mut self.rng, self.setup.update_rate);
        if self.at >= nanos(self.setup.duration) as f64 {
            return None;
        }
        Some(RowChange {
            at: self.at as Nanos,
            id: self.rng.u32(..self.setup.keys),
        })
    }
}
