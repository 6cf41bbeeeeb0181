//! The seam between a workload and the engines.

use crate::error::Failure;
use crate::simulate::units::{Id, Time};

#[derive(Clone, Copy)]
pub struct Arrival {
    pub at: Time,
    pub id: Id,
    pub instance: u32,
}

/// Requests in order of time. They do not slow down when the system does.
pub trait Arrivals {
    fn next(&mut self) -> Result<Option<Arrival>, Failure>;
}
