//! Who asks for what, and when. It follows from the seed alone, so every strategy gets the same.

use fastrand::Rng;

use super::{Setup, Time, nanos};

/// Items are numbered by popularity. Ids from `Setup::keys` up do not exist.
pub type Id = u32;

#[derive(Clone, Copy)]
pub struct Arrival {
    pub at: Time,
    pub id: Id,
    pub instance: u32,
}

/// A draw from the exponential distribution with mean 1.
pub fn exponential(rng: &mut Rng) -> f64 {
    -(1.0 - rng.f64()).ln()
}

/// A Poisson process that does not slow down when the system does.
pub struct Arrivals<'a> {
    setup: &'a Setup,
    rng: Rng,
    at: f64,
    end: f64,
    /// The running total of the items' weights. Empty when they are equal.
    popularity: Vec<f64>,
}

impl<'a> Arrivals<'a> {
    pub fn new(setup: &'a Setup) -> Arrivals<'a> {
        let ranks = (1..=setup.keys).filter(|_| setup.zipf > 0.0 && setup.keys > 1);
        let totals = ranks.scan(0.0, |total, rank| {
            *total += f64::from(rank).powf(-setup.zipf);
            Some(*total)
        });
        Arrivals {
            setup,
            rng: Rng::with_seed(setup.seed),
            at: 0.0,
            end: nanos(setup.duration) as f64,
            popularity: totals.collect(),
        }
    }
}

impl Iterator for Arrivals<'_> {
    type Item = Arrival;

    fn next(&mut self) -> Option<Arrival> {
        let Arrivals { setup, rng, .. } = self;
        self.at += exponential(rng) * 1e9 / setup.rate;
        let id = match self.popularity.last() {
            _ if setup.absent_share > 0.0 && rng.f64() < setup.absent_share => {
                setup.keys + rng.u32(..setup.absent_keys)
            }
            None => rng.u32(..setup.keys),
            Some(total) => {
                let point = rng.f64() * total;
                (self.popularity.partition_point(|sum| *sum <= point) as Id).min(setup.keys - 1)
            }
        };
        (self.at < self.end).then(|| Arrival {
            at: self.at as Time,
            id,
            instance: rng.u32(..setup.instances),
        })
    }
}
