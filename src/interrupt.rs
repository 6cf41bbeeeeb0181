//! Ctrl-C and SIGTERM. The first asks the work to stop at its next safe point; the second leaves.

use std::io::{self, IsTerminal};
use std::sync::Once;
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::error::{Exit, Failure};

/// How often a waiting thread looks up to see whether it should stop.
pub const POLL: Duration = Duration::from_millis(20);

/// Signals this close together are one request: `timeout` signals its child and then its group.
const ECHO: Duration = Duration::from_millis(300);

static SIGNAL: AtomicU8 = AtomicU8::new(0);

/// Starts deferring signals. Until this is called they end the process at once, which is what a
/// user wants while it is blocked on a terminal's stdin and has nothing to clean up.
pub fn watch() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // nohup takes the terminal away, and its wish to ignore a hang-up must stand.
        let hang_up = io::stderr().is_terminal().then_some(SIGHUP);
        // If this fails, signals go on ending the process at once.
        let Ok(mut signals) = Signals::new([SIGINT, SIGTERM].into_iter().chain(hang_up)) else {
            return;
        };
        std::thread::spawn(move || {
            let mut first = None;
            for signal in &mut signals {
                SIGNAL.store(signal as u8, Ordering::Relaxed);
                if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                    std::process::exit(128 + signal);
                }
            }
        });
    });
}

pub fn check() -> Result<(), Failure> {
    match SIGNAL.load(Ordering::Relaxed) {
        0 => Ok(()),
        signal => Err(Failure::new(Exit::Signal(signal), "interrupted")),
    }
}

pub fn sleep(duration: Duration) -> Result<(), Failure> {
    let end = Instant::now() + duration;
    loop {
        check()?;
        let left = end.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Ok(());
        }
        std::thread::sleep(left.min(POLL));
    }
}
