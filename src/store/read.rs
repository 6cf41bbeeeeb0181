//! Reading keys in bulk: their values, Redis TTLs and locks.

use super::batch::{Batch, Reply, Route};
use super::{Store, Ticket, unexpected};
use crate::error::Failure;
use crate::key::Key;

/// Keys in one MGET, MSET or EXISTS, which then holds the server for well under a millisecond.
pub(super) const KEYS_A_COMMAND: usize = 250;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stored {
    Absent,
    Bytes(Vec<u8>),
    /// Another Redis type, by name.
    Other(String),
}

impl Stored {
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Stored::Bytes(bytes) = self {
            Some(bytes)
        } else {
            None
        }
    }
}

/// A lock that exists.
#[derive(Clone, Copy, Debug)]
pub struct Held {
    pub ttl: Option<i64>,
}

pub struct Found {
    pub key: Key,
    pub stored: Stored,
    pub ttl: Option<i64>,
    pub lock: Option<Held>,
}

/// A read that is on its way.
#[must_use]
pub struct Reading {
    ticket: Ticket,
    keys: Vec<Key>,
    ttls: bool,
    locks: Vec<Key>,
}

impl Batch {
    pub fn get(&mut self, key: &[u8]) {
        self.push(Route::Key(key), &[b"GET", key]);
    }

    fn each(&mut self, command: &[&[u8]], keys: &[Key]) {
        for key in keys {
            let words = command.iter().copied().chain([&key[..]]);
            self.push_many(Route::Key(key), command.len() + 1, words);
        }
    }

    fn together(&mut self, command: &[u8], keys: &[Key]) {
        for keys in keys.chunks(KEYS_A_COMMAND) {
            let words = [command].into_iter().chain(keys.iter().map(Vec::as_slice));
            self.push_many(Route::Slot(0), keys.len() + 1, words);
        }
    }
}

fn held(pttl: &Reply) -> Option<Held> {
    pttl.int().filter(|ms| *ms != -2).map(|ms| Held {
        ttl: (ms >= 0).then_some(ms),
    })
}

impl Store {
    /// `locks` is empty, or names the lock of each key.
    pub fn begin_read(&mut self, keys: Vec<Key>, ttls: bool, locks: Vec<Key>) -> Reading {
        let mut batch = self.batch();
        if self.multi_key() && keys.len() > 1 {
            batch.together(b"MGET", &keys);
        } else {
            batch.each(&[b"GET"], &keys);
        }
        if ttls {
            batch.each(&[b"PTTL"], &keys);
        }
        // Locks are rare, so one count usually settles a whole batch.
        if self.multi_key() {
            batch.together(b"EXISTS", &locks);
        } else {
            batch.each(&[b"PTTL"], &locks);
        }
        Reading {
            ticket: self.send(batch),
            keys,
            ttls,
            locks,
        }
    }

    pub fn end_read(&mut self, reading: Reading) -> Result<Vec<Found>, Failure> {
        let Reading {
            ticket,
            keys,
            ttls,
            locks,
        } = reading;
        let mut replies = self.wait(ticket)?.into_iter();
        let together = self.multi_key() && keys.len() > 1;
        let values: Vec<Reply> = if together {
            let commands = replies.by_ref().take(keys.len().div_ceil(KEYS_A_COMMAND));
            commands.flat_map(Reply::into_list).collect()
        } else {
            replies.by_ref().take(keys.len()).collect()
        };
        if values.len() != keys.len() {
            return Err(unexpected("MGET"));
        }

        let (mut found, mut unsure) = (Vec::with_capacity(keys.len()), Vec::new());
        for (key, value) in keys.into_iter().zip(values) {
            let exists = if ttls {
                replies.next().map(|pttl| held(&pttl))
            } else {
                None
            };
            let stored = match value {
                Reply::Bytes(bytes) => Stored::Bytes(bytes),
                // MGET also gives nil for a key of another type.
                Reply::Nil if !together || matches!(exists, Some(None)) => Stored::Absent,
                _ => {
                    unsure.push(found.len());
                    Stored::Absent
                }
            };
            found.push(Found {
                key,
                stored,
                ttl: exists.flatten().and_then(|held| held.ttl),
                lock: None,
            });
        }

        let mut lock_replies: Vec<Reply> = replies.collect();
        if self.multi_key() {
            let any = lock_replies.iter().any(|count| count.int() != Some(0));
            lock_replies = self.ask_each(&[b"PTTL"], if any { &locks } else { &[] })?;
        }
        for (found, pttl) in found.iter_mut().zip(&lock_replies) {
            found.lock = held(pttl);
        }

        let keys: Vec<Key> = unsure
            .iter()
            .map(|index| found[*index].key.clone())
            .collect();
        for (index, kind) in unsure.into_iter().zip(self.ask_each(&[b"TYPE"], &keys)?) {
            match kind.text().ok_or_else(|| unexpected("TYPE"))? {
                // A string now was absent a moment ago, when it was read.
                "none" | "string" => {}
                kind => found[index].stored = Stored::Other(kind.to_owned()),
            }
        }
        Ok(found)
    }

    pub fn read(&mut self, keys: Vec<Key>) -> Result<Vec<Found>, Failure> {
        let reading = self.begin_read(keys, true, Vec::new());
        self.end_read(reading)
    }

    pub fn read_one(&mut self, key: &[u8]) -> Result<Found, Failure> {
        self.read(vec![key.to_vec()])?
            .pop()
            .ok_or_else(|| unexpected("GET"))
    }

    fn ask_each(&mut self, command: &[&[u8]], keys: &[Key]) -> Result<Vec<Reply>, Failure> {
        let mut batch = self.batch();
        batch.each(command, keys);
        self.run(batch)
    }

    /// Whether each key exists, and with what TTL.
    pub fn held(&mut self, keys: &[Key]) -> Result<Vec<Option<Held>>, Failure> {
        Ok(self.ask_each(&[b"PTTL"], keys)?.iter().map(held).collect())
    }

    /// The length of each string. It is 0 for an absent key or another type.
    pub fn lengths(&mut self, keys: &[Key]) -> Result<Vec<u64>, Failure> {
        let lengths = self.ask_each(&[b"STRLEN"], keys)?;
        Ok(lengths
            .iter()
            .map(|length| length.int().unwrap_or(0).unsigned_abs())
            .collect())
    }

    /// A value of any type in Redis's own serialization.
    pub fn dump(&mut self, key: &[u8]) -> Result<Option<Vec<u8>>, Failure> {
        Ok(self
            .ask_each(&[b"DUMP"], &[key.to_vec()])?
            .pop()
            .and_then(Reply::into_bytes))
    }

    /// A string lock's token, or the fields of a Redisson lock.
    pub fn holder(&mut self, lock: &[u8]) -> Result<Option<Vec<u8>>, Failure> {
        let lock = [lock.to_vec()];
        match self.ask_each(&[b"GET"], &lock)?.pop() {
            Some(Reply::Error(_)) => {
                let fields = self
                    .ask_each(&[b"HKEYS"], &lock)?
                    .into_iter()
                    .flat_map(Reply::into_list);
                Ok(Some(
                    fields
                        .filter_map(Reply::into_bytes)
                        .collect::<Vec<_>>()
                        .join(&b','),
                ))
            }
            reply => Ok(reply.and_then(Reply::into_bytes)),
        }
    }

    /// Each key's LFU counter, or `None` where the server keeps none.
    pub fn frequencies(&mut self, keys: &[Key]) -> Result<Option<Vec<i64>>, Failure> {
        if self.deployment() == super::Deployment::Proxy {
            return Ok(None);
        }
        let mut batch = Batch {
            optional: true,
            ..self.batch()
        };
        batch.each(&[b"OBJECT", b"FREQ"], keys);
        let counter = |reply: &Reply| {
            if *reply == Reply::Nil {
                Some(0)
            } else {
                reply.int()
            }
        };
        Ok(self.run(batch)?.iter().map(counter).collect())
    }
}
