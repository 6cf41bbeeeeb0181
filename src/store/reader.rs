//! Reads any number of keys, several batches in flight, with replies bounded in bytes.
//!
//! Redis counts unsent replies against `maxmemory`, so a large read can evict keys. Where there may
//! be such a limit, values are measured before they are read. Elsewhere a batch is sized by the
//! values seen so far.

use std::collections::VecDeque;

use super::read::PendingRead;
use super::{BATCH_BYTES, BATCH_KEYS, Details, Found, Pace, Store, Stored, unexpected};
use crate::error::Failure;
use crate::key::Key;

const FIRST_BATCH_KEYS: usize = 16;
const MOST_BYTES_IN_FLIGHT: u64 = 8 * BATCH_BYTES as u64;

/// A key to read, with whatever the caller wants back beside its value.
pub struct Wanted<T> {
    pub key: Key,
    /// Its lock, where [`Details::locks`] asks for that.
    pub lock: Option<Key>,
    pub with: T,
}

impl<T> Wanted<T> {
    pub fn new(key: Key, with: T) -> Wanted<T> {
        Wanted {
            key,
            lock: None,
            with,
        }
    }
}

/// Up to so many more keys: none for now, or `None` at the end.
pub type Feed<'a, T> = dyn FnMut(&mut Store, usize) -> Result<Option<Vec<Wanted<T>>>, Failure> + 'a;

/// What a store has learned of how much it can read at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizing {
    may_evict: Option<bool>,
    batch_keys: Option<usize>,
}

struct Sent<T> {
    reading: PendingRead,
    with: Vec<T>,
    bytes: u64,
}

pub struct KeyReader<T> {
    details: Details,
    pace: Pace,
    /// Each with its value's length, or 0 where that was not measured.
    queue: VecDeque<(Wanted<T>, u64)>,
    in_flight: VecDeque<Sent<T>>,
    ended: bool,
}

impl<T> KeyReader<T> {
    pub fn new(details: Details, pace: Pace) -> KeyReader<T> {
        KeyReader {
            details,
            pace,
            queue: VecDeque::new(),
            in_flight: VecDeque::new(),
            ended: false,
        }
    }

    /// The next batch in the feed's order, or `None` at the end. It is empty while the feed is.
    pub fn next(
        &mut self,
        store: &mut Store,
        feed: &mut Feed<T>,
    ) -> Result<Option<Vec<(Found, T)>>, Failure> {
        while self.has_room(store) {
            if self.queue.is_empty() {
                self.refill(store, feed)?;
            }
            if self.queue.is_empty() {
                break;
            }
            self.send(store)?;
        }
        let Some(sent) = self.in_flight.pop_front() else {
            return Ok((!self.ended).then(Vec::new));
        };
        let found = store.end_read(sent.reading)?;
        store.sizing.batch_keys = Some(next_batch_keys(&found, self.batch_keys(store)));
        Ok(Some(found.into_iter().zip(sent.with).collect()))
    }

    fn has_room(&self, store: &Store) -> bool {
        let window = match store.sizing.batch_keys {
            Some(_) => self.pace.window(store),
            None => 1,
        };
        let bytes: u64 = self.in_flight.iter().map(|sent| sent.bytes).sum();
        self.in_flight.len() < window && bytes < MOST_BYTES_IN_FLIGHT
    }

    fn batch_keys(&self, store: &Store) -> usize {
        let learned = store.sizing.batch_keys.unwrap_or(FIRST_BATCH_KEYS);
        learned.min(self.pace.batch_keys())
    }

    fn refill(&mut self, store: &mut Store, feed: &mut Feed<T>) -> Result<(), Failure> {
        // Measuring costs a round trip, so it is done for several batches at once.
        let batches = match store.sizing.may_evict {
            Some(true) => self.pace.window(store),
            _ => 1,
        };
        let mut wanted = Vec::new();
        for _ in 0..batches {
            if self.ended {
                break;
            }
            match feed(store, self.batch_keys(store))? {
                Some(more) if more.is_empty() => break,
                Some(more) => wanted.extend(more),
                None => self.ended = true,
            }
        }
        let lengths = if wanted.len() > 1 && store.may_evict(&wanted[0].key)? {
            store.lengths(wanted.iter().map(|wanted| &wanted.key[..]))?
        } else {
            vec![0; wanted.len()]
        };
        self.queue.extend(wanted.into_iter().zip(lengths));
        Ok(())
    }

    fn send(&mut self, store: &mut Store) -> Result<(), Failure> {
        let most = self.batch_keys(store).min(self.queue.len());
        let mut keys = Vec::with_capacity(most);
        let mut with = Vec::with_capacity(most);
        let mut locks = Vec::new();
        let mut bytes = 0u64;
        while keys.len() < most
            && bytes < BATCH_BYTES as u64
            && let Some((wanted, length)) = self.queue.pop_front()
        {
            keys.push(wanted.key);
            locks.extend(wanted.lock);
            with.push(wanted.with);
            bytes += length.min(1 << 40);
        }
        self.pace.admit(keys.len(), store.cancel())?;
        self.in_flight.push_back(Sent {
            reading: store.begin_read(keys, locks, self.details),
            with,
            bytes,
        });
        Ok(())
    }
}

/// Absent keys say nothing of the values' size, so after those a batch grows only slowly.
fn next_batch_keys(found: &[Found], now: usize) -> usize {
    let values = || found.iter().filter_map(|found| found.stored.bytes());
    let bytes: usize = values().map(<[u8]>::len).sum();
    let keys = match values().count() {
        0 => 2 * now,
        present => BATCH_BYTES * present / bytes.max(1),
    };
    keys.clamp(1, BATCH_KEYS)
}

impl Store {
    /// The server of one key speaks for all.
    fn may_evict(&mut self, key: &[u8]) -> Result<bool, Failure> {
        if let Some(known) = self.sizing.may_evict {
            return Ok(known);
        }
        let shard = self.shards().swap_remove(self.shard_of(key));
        let may_evict = self
            .info(&shard)?
            .is_none_or(|info| info.number("maxmemory") != Some(0));
        self.sizing.may_evict = Some(may_evict);
        Ok(may_evict)
    }

    /// A few keys, all held in memory. Some may be [`Stored::Unreadable`].
    pub fn read_each(&mut self, keys: Vec<Key>, details: Details) -> Result<Vec<Found>, Failure> {
        let mut found = Vec::with_capacity(keys.len());
        let mut keys = keys.into_iter().map(|key| Wanted::new(key, ()));
        let mut feed = |_: &mut Store, most| {
            let wanted: Vec<Wanted<()>> = keys.by_ref().take(most).collect();
            Ok((!wanted.is_empty()).then_some(wanted))
        };
        let mut reader = KeyReader::new(details, Pace::unlimited());
        while let Some(batch) = reader.next(self, &mut feed)? {
            found.extend(batch.into_iter().map(|(found, ())| found));
        }
        Ok(found)
    }

    /// A few keys with their Redis TTLs. It fails if one cannot be read.
    pub fn read(&mut self, keys: Vec<Key>) -> Result<Vec<Found>, Failure> {
        let details = Details {
            ttls: true,
            ..Details::default()
        };
        let found = self.read_each(keys, details)?;
        found.iter().try_for_each(|found| found.stored.readable())?;
        Ok(found)
    }

    pub fn read_one(&mut self, key: &[u8]) -> Result<Found, Failure> {
        let found = self.read(vec![key.to_vec()])?.pop();
        found.ok_or_else(|| unexpected("GET"))
    }
}

impl Stored {
    pub fn readable(&self) -> Result<(), Failure> {
        match self {
            Stored::Unreadable(error) => Err(Failure::failed(format!(
                "the server could not read a key: {error}"
            ))
            .fix("if it is a proxy, check the servers behind it")),
            _ => Ok(()),
        }
    }
}
