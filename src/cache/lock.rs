//! Holding the application's lock: taken with a token, renewed during the work, released by token.

use std::time::{Duration, Instant};

use super::Cache;
use crate::error::Failure;
use crate::key::Key;
use crate::store::{Lease, Store};

pub struct Lock {
    lease: Lease,
    renewed: Instant,
    /// It vanished or changed hands while held. Applications often release with a plain DEL.
    lost: bool,
}

impl Lock {
    /// `None` if someone else has it.
    pub fn try_take(store: &mut Store, cache: &Cache, name: Key) -> Result<Option<Lock>, Failure> {
        let lock = Lock {
            lease: Lease::new(name, cache.lock.kind, cache.lock.ttl),
            renewed: Instant::now(),
            lost: false,
        };
        Ok(store
            .agrees(|batch| batch.take_lock(&lock.lease))?
            .then_some(lock))
    }

    /// Renews the lease when a third of it has passed. Cheap to call often.
    pub fn keep(&mut self, store: &mut Store) -> Result<(), Failure> {
        if !self.lost
            && self.renewed.elapsed() >= Duration::from_millis(self.lease.ttl.unsigned_abs() / 3)
        {
            self.renewed = Instant::now();
            self.lost = !store.agrees(|batch| batch.renew_lock(&self.lease))?;
        }
        Ok(())
    }

    /// Whether it was ours all along.
    pub fn release(self, store: &mut Store) -> Result<bool, Failure> {
        let faults = store.faults();
        let released = store.agrees(|batch| batch.release_lock(&self.lease))?;
        // A release that was sent twice finds nothing the second time.
        Ok(!self.lost && (released || store.faults() != faults))
    }
}
