//! The changes that have been read and not yet taken. Each key is held once, and all are bounded.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Change, FeedStatus, News};
use crate::error::Failure;
use crate::event::feed::PassReason;
use crate::key::{Fingerprint, Key};

/// About 220,000 short keys. For more, a pass is no slower than loading each.
const MOST_BYTES: usize = 12 << 20;
/// What holding a key costs, besides its own bytes.
const BYTES_A_KEY: usize = 40;

#[derive(Default)]
pub struct Backlog {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    queues: BTreeMap<usize, Queue>,
    lost_connections: usize,
    unreadable_lines: u64,
    end: Option<Result<(), Failure>>,
}

#[derive(Default)]
struct Queue {
    /// The length of each key, and its time.
    changes: VecDeque<(usize, i64)>,
    /// The keys, end to end. Many small allocations would not go back to the system.
    text: VecDeque<u8>,
    keys: HashSet<Fingerprint>,
    pass: Option<PassReason>,
    /// The time of the transaction that overflowed it, whose other keys are not worth holding.
    overflowed_at: Option<i64>,
}

impl Queue {
    fn has_news(&self) -> bool {
        !self.changes.is_empty() || self.pass.is_some()
    }

    fn bytes(&self) -> usize {
        self.text.len() + self.changes.len() * BYTES_A_KEY
    }

    fn take(&mut self, cache: usize, most: usize) -> News {
        let count = most.min(self.changes.len());
        let mut changes = Vec::with_capacity(count);
        for (length, at) in self.changes.drain(..count) {
            let key: Key = self.text.drain(..length).collect();
            self.keys.remove(&Fingerprint::of(&key));
            changes.push(Change { key, at });
        }
        News {
            cache,
            changes,
            pass: self.pass.take(),
        }
    }
}

impl State {
    fn has_news(&self) -> bool {
        self.queues.values().any(Queue::has_news)
    }

    fn bytes(&self) -> usize {
        self.queues.values().map(Queue::bytes).sum()
    }

    fn give_up_longest_queue(&mut self, at: i64) {
        if let Some(queue) = self.queues.values_mut().max_by_key(|queue| queue.bytes()) {
            *queue = Queue::default();
            queue.pass = Some(PassReason::Backlog);
            queue.overflowed_at = Some(at);
        }
    }
}

impl Backlog {
    /// Never waits, because a server does not wait long for a reader of its log.
    pub fn add(&self, cache: usize, keys: impl IntoIterator<Item = Key>, at: i64) {
        let mut state = self.state();
        let queue = state.queues.entry(cache).or_default();
        if queue.overflowed_at == Some(at) {
            queue.pass = Some(PassReason::Backlog);
            return;
        }
        let was_empty = queue.changes.is_empty();
        for key in keys {
            if queue.keys.insert(Fingerprint::of(&key)) {
                queue.changes.push_back((key.len(), at));
                queue.text.extend(&key);
            }
        }
        if was_empty && !queue.changes.is_empty() {
            self.changed.notify_all();
        }
        if state.bytes() > MOST_BYTES {
            state.give_up_longest_queue(at);
        }
    }

    /// Whether a reader that can wait should do so.
    pub fn is_long(&self) -> bool {
        self.state().bytes() > MOST_BYTES / 4
    }

    /// Gives the count so far.
    pub fn count_unreadable_line(&self) -> u64 {
        let mut state = self.state();
        state.unreadable_lines += 1;
        state.unreadable_lines
    }

    pub fn ask_for_pass(&self, cache: usize, reason: PassReason) {
        let mut state = self.state();
        state.queues.entry(cache).or_default().pass = Some(reason);
        self.changed.notify_all();
    }

    pub fn connection_lost(&self) {
        self.state().lost_connections += 1;
    }

    pub fn connection_restored(&self) {
        self.state().lost_connections -= 1;
    }

    /// No more will be added. A failure is given out after the news that came before it.
    pub fn end(&self, result: Result<(), Failure>) {
        self.state().end = Some(result);
        self.changed.notify_all();
    }

    pub fn take(&self, wait: Duration, most: usize) -> Result<Vec<News>, Failure> {
        let is_idle = |state: &mut State| !state.has_news() && state.end.is_none();
        let waited = self.changed.wait_timeout_while(self.state(), wait, is_idle);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let mut news = Vec::new();
        for (cache, queue) in &mut state.queues {
            if queue.has_news() {
                news.push(queue.take(*cache, most));
            }
        }
        match &state.end {
            Some(Err(failure)) if news.is_empty() => Err(failure.clone()),
            _ => Ok(news),
        }
    }

    pub fn status(&self) -> FeedStatus {
        let state = self.state();
        FeedStatus {
            backlog: state.queues.values().map(|queue| queue.changes.len()).sum(),
            lost_connections: state.lost_connections,
            unreadable_lines: state.unreadable_lines,
            has_ended: matches!(state.end, Some(Ok(()))) && !state.has_news(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(numbers: impl Iterator<Item = u32>) -> impl Iterator<Item = Key> {
        numbers.map(|number| format!("cache:shop:{number}").into_bytes())
    }

    #[test]
    fn a_waiting_key_is_held_once_with_its_first_time() {
        let backlog = Backlog::default();
        backlog.add(0, keys(1..3), 10);
        backlog.add(0, keys(2..4), 20);
        let news = backlog.take(Duration::ZERO, 2).unwrap();
        let times: Vec<i64> = news[0].changes.iter().map(|change| change.at).collect();
        assert_eq!(times, [10, 10]);

        backlog.add(0, keys(2..4), 30);
        let news = backlog.take(Duration::ZERO, 9).unwrap();
        let times: Vec<i64> = news[0].changes.iter().map(|change| change.at).collect();
        assert_eq!(times, [20, 30]);
    }

    #[test]
    fn past_its_bound_the_longest_queue_becomes_a_pass() {
        let backlog = Backlog::default();
        backlog.add(0, keys(0..5), 0);
        backlog.add(1, keys(0..300_000), 0);
        let news = backlog.take(Duration::ZERO, 9).unwrap();
        assert_eq!(news[0].changes.len(), 5);
        assert_eq!(news[0].pass, None);
        assert_eq!(news[1].changes.len(), 0);
        assert_eq!(news[1].pass, Some(PassReason::Backlog));

        backlog.add(1, keys(0..5), 0);
        backlog.add(1, keys(5..7), 1);
        let news = backlog.take(Duration::ZERO, 9).unwrap();
        assert_eq!(news[0].changes.len(), 2);
        assert_eq!(news[0].pass, Some(PassReason::Backlog));
    }
}
