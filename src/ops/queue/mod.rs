//! A service's queue for each cache, which every reason to look at a key feeds.
//!
//! `keys` holds the keys that wait, each with its time, and `clues` the changed rows whose keys are
//! still to be found. Whatever cannot be told as either asks for a pass, which `passes` times.
//! `own_writes` keeps what `--watch` needs. These are pure, and `shared` puts them between a cache's
//! threads: the feed and the worker there, and the others in a `for_` file each.
//! `standing` reads from it how far the cache is behind.

mod clues;
mod for_finder;
mod for_passes;
mod for_watch;
mod keys;
mod own_writes;
mod passes;
mod shared;
mod standing;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use crate::cache::Cache;
use crate::source::{Inbox, News};

pub use clues::DueClues;
pub use keys::{DueKey, Setback};
pub use passes::PassEnd;
pub use shared::{FeedTimes, Queue, is_held_by_guard};

/// One queue for each cache, in the order of the numbers that a feed knows them by.
pub struct Queues {
    pub each: Vec<Arc<Queue>>,
    unreadable_lines: AtomicU64,
}

impl Queues {
    /// `times` gives the time between a cache's passes, if it has any, and those of its feed.
    pub fn new(
        caches: &[&Cache],
        times: impl Fn(&Cache) -> (Option<Duration>, Option<FeedTimes>),
    ) -> Queues {
        let all_bytes = Arc::<AtomicUsize>::default();
        let queue = |cache: &&Cache| {
            let (every, feed) = times(cache);
            Arc::new(Queue::new(
                cache.name.clone(),
                every,
                feed,
                all_bytes.clone(),
            ))
        };
        Queues {
            each: caches.iter().map(queue).collect(),
            unreadable_lines: 0.into(),
        }
    }

    pub fn unreadable_lines(&self) -> u64 {
        self.unreadable_lines.load(Ordering::Relaxed)
    }
}

impl Inbox for Queues {
    fn tell(&self, cache: usize, news: News) {
        self.each[cache].hear(news);
    }

    fn is_long(&self) -> bool {
        self.each.iter().any(|queue| queue.is_long())
    }

    fn count_unreadable_line(&self) {
        self.unreadable_lines.fetch_add(1, Ordering::Relaxed);
    }
}
