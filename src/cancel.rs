//! Asking work to stop at its next safe point.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::{Duration, Instant};

use crate::error::{Failure, FailureKind};

/// How often a waiting thread looks up to see whether it should stop.
pub const POLL: Duration = Duration::from_millis(20);

/// Clones share one request to stop.
#[derive(Clone, Default)]
pub struct Cancel {
    /// The signal that asked, or 0.
    signal: Arc<AtomicU8>,
}

impl Cancel {
    pub fn request(&self, signal: u8) {
        self.signal.store(signal, Ordering::Relaxed);
    }

    /// The same from inside the program.
    pub fn stop(&self) {
        const SIGTERM: u8 = 15;
        self.request(SIGTERM);
    }

    pub fn check(&self) -> Result<(), Failure> {
        match self.signal.load(Ordering::Relaxed) {
            0 => Ok(()),
            signal => Err(Failure::new(
                FailureKind::Interrupted(signal),
                "interrupted",
            )),
        }
    }

    pub fn sleep(&self, duration: Duration) -> Result<(), Failure> {
        let end = Instant::now() + duration;
        loop {
            self.check()?;
            let left = end.saturating_duration_since(Instant::now());
            if left.is_zero() {
                return Ok(());
            }
            std::thread::sleep(left.min(POLL));
        }
    }
}
