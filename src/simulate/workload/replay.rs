//! A trace's requests as arrivals, multiplied by `--scale` and `--spike`.
//!
//! A request keeps its own time. Its copies fall at random in the same second, since copies at one
//! instant would make a stampede that more users would not. A warm-up plays the trace over and over,
//! so that its last pass ends where counting begins.

use std::ops::Range;

use fastrand::Rng;

use super::arrivals::{Arrival, Arrivals};
use crate::error::Failure;
use crate::simulate::setup::Setup;
use crate::simulate::setup::{ItemId, Nanos, SECOND, nanos};
use crate::simulate::trace::{Trace, TraceRequests};

/// A second with more arrivals than this is taken in parts, so that memory stays bounded.
const MOST_AT_ONCE: usize = 1 << 16;

pub struct Replay<'a> {
    setup: &'a Setup,
    trace: &'a Trace,
    requests: TraceRequests<'a>,
    /// When this pass over the trace begins. That of the last pass is zero.
    pass_start: Nanos,
    rng: Rng,
    spike: Range<Nanos>,
    /// Arrivals before this time have been made.
    reached: Nanos,
    /// Those not yet given out, the latest first.
    made: Vec<(Nanos, ItemId)>,
}

impl<'a> Replay<'a> {
    pub fn new(trace: &'a Trace, setup: &'a Setup) -> Replay<'a> {
        let period = nanos(trace.duration());
        Replay {
            setup,
            trace,
            pass_start: setup.start().div_euclid(period) * period,
            requests: trace.requests(),
            rng: Rng::with_seed(setup.seed),
            spike: setup.spike_span(),
            reached: setup.start(),
            made: Vec::new(),
        }
    }

    fn next_time(&mut self) -> Option<Nanos> {
        if self.requests.next_time().is_none() && self.pass_start < 0 {
            self.requests = self.trace.requests();
            self.pass_start += nanos(self.trace.duration());
        }
        Some(self.pass_start + self.requests.next_time()?)
    }

    /// The second around `at`, cut where the spike or the run begins or ends.
    fn window(&self, at: Nanos) -> Range<Nanos> {
        let second = at - at.rem_euclid(SECOND);
        let mut window = second.max(self.reached)..second + SECOND;
        for edge in [self.spike.start, self.spike.end, nanos(self.setup.duration)] {
            if edge <= at {
                window.start = window.start.max(edge);
            } else {
                window.end = window.end.min(edge);
            }
        }
        window
    }

    /// Makes the arrivals of the window that the next request, at `first`, lies in.
    fn fill(&mut self, first: Nanos) -> Result<(), Failure> {
        let mut window = self.window(first);
        let mut factor = self.setup.scale;
        if self.spike.contains(&first) {
            factor *= self.setup.spike;
        }
        let mut copies = Vec::new();
        while let Some(at) = self.next_time()
            && at < window.end
        {
            if self.made.len() + copies.len() >= MOST_AT_ONCE {
                window.end = at;
                break;
            }
            let Some(id) = self.requests.next_id()? else {
                break;
            };
            let times = factor as usize + usize::from(self.rng.f64() < factor.fract());
            if times > 0 {
                self.made.push((at, id));
                copies.extend(std::iter::repeat_n(id, times - 1));
            }
        }
        let latest = (window.end - 1).max(window.start);
        for id in copies {
            self.made.push((self.rng.i64(window.start..=latest), id));
        }
        // The requests are in order already, which this sort makes use of.
        self.made.sort_by_key(|(at, _)| *at);
        self.made.reverse();
        self.reached = window.end;
        Ok(())
    }
}

impl Arrivals for Replay<'_> {
    fn next(&mut self) -> Result<Option<Arrival>, Failure> {
        loop {
            if let Some((at, id)) = self.made.pop() {
                let instance = self.rng.u32(..self.setup.instances);
                return Ok(Some(Arrival { at, id, instance }));
            }
            match self.next_time() {
                Some(at) if at < self.setup.start() => _ = self.requests.next_id()?,
                Some(at) if at < nanos(self.setup.duration) => self.fill(at)?,
                _ => return Ok(None),
            }
        }
    }
}
