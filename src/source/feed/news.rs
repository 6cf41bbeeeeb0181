//! What a feed has to tell, and to whom.

use std::sync::Arc;

use super::search::{Clue, KeySearch};
use crate::event::pass::PassReason;
use crate::key::Key;

pub enum News {
    /// The rows of these keys may have changed, appeared or gone.
    Changed {
        keys: Vec<Key>,
        /// Milliseconds since the epoch.
        at: i64,
        are_deleted: bool,
    },
    /// The same for keys that are still to be found: by the `search`, or else by a scan of the cache.
    Clues {
        search: Option<Arc<KeySearch>>,
        clues: Vec<Clue>,
        at: i64,
        are_deleted: bool,
    },
    /// Something happened that cannot be told as keys.
    Missed(PassReason),
    /// The cache's changes cannot be read, until they are restored.
    Lost,
    Restored(PassReason),
}

pub trait Inbox: Send + Sync {
    /// `cache` is the number that the cache was given when the feed was opened. It must not wait.
    fn tell(&self, cache: usize, news: News);

    /// Whether a reader that can wait should do so.
    fn is_long(&self) -> bool {
        false
    }

    fn count_unreadable_line(&self) {}
}

impl<F: Fn(usize, News) + Send + Sync> Inbox for F {
    fn tell(&self, cache: usize, news: News) {
        self(cache, news);
    }
}
