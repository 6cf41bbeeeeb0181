//! How long to wait before trying again. Every growing pause in the program comes from here.

use std::time::Duration;

/// A pause that doubles with each try, between two bounds in milliseconds.
#[derive(Clone, Copy)]
pub struct Backoff {
    first: u32,
    longest: u32,
}

impl Backoff {
    /// A key, a pass or a feed of changes has failed.
    pub const FAILURE: Backoff = Backoff {
        first: 1000,
        longest: 16_000,
    };
    /// Someone else holds a key's lock, or wrote the key first.
    pub const CONTENTION: Backoff = Backoff {
        first: 10,
        longest: 1000,
    };
    /// Redis is in a failover, or a row keeps changing.
    pub const BUSY: Backoff = Backoff {
        first: 10,
        longest: 250,
    };

    /// The pause after so many tries in a row. There is none before the first.
    pub fn millis(self, tries: u32) -> i64 {
        let Some(doublings) = tries.checked_sub(1) else {
            return 0;
        };
        let doubled = self.first.saturating_mul(2_u32.saturating_pow(doublings));
        doubled.min(self.longest).into()
    }

    pub fn pause(self, tries: u32) -> Duration {
        Duration::from_millis(self.millis(tries).unsigned_abs())
    }
}
