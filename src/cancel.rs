//! Asking work to stop at its next safe point.

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use crate::error::{Failure, FailureKind};
use crate::platform;

/// How often a waiting thread looks up to see whether it should stop.
pub const POLL: Duration = Duration::from_millis(20);
/// Signals this close together are one request: `timeout` signals its child and then its group.
const ECHO: Duration = Duration::from_millis(300);

/// Clones share one request to stop.
#[derive(Clone, Default)]
pub struct Cancel {
    /// The signal that asked, or 0.
    signal: Arc<AtomicU8>,
}

impl Cancel {
    /// From now on the first Ctrl-C or SIGTERM cancels the work, and the second leaves. Until then
    /// they end the process at once, which is what a user wants while it is blocked on a terminal's
    /// stdin and has nothing to clean up.
    pub fn catch_signals(&self) {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            let cancel = self.clone();
            let mut first = None;
            // If this fails, signals go on ending the process at once.
            let _ = platform::on_signal(move |signal| {
                cancel.request(signal);
                if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                    std::process::exit(128 + i32::from(signal));
                }
            });
        });
    }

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
