//! Reading one batch of keys: their values, Redis TTLs and locks.

use super::batch::{Batch, Destination, Reply};
use super::scripts::DIGEST;
use super::{Deployment, SentBatch, Store, unexpected};
use crate::error::Failure;
use crate::key::Key;
use crate::text::excerpt;
use crate::value::collection::RedisType;

/// Keys in one MGET, MSET or EXISTS, which then holds the server for well under a millisecond.
pub(super) const KEYS_A_COMMAND: usize = 250;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stored {
    Absent,
    Bytes(Vec<u8>),
    /// A key that [`super::Collections`] takes, as its text.
    Collection(RedisType, Vec<u8>),
    /// Another Redis type, by name.
    Other(String),
    /// A proxy gave this error in the place of the value.
    Unreadable(String),
}

const OF_BINARY_DATA: &str = " of binary data";

impl Stored {
    /// A collection that has no text to stand for it.
    pub(super) fn binary_collection(redis_type: RedisType) -> Stored {
        Stored::Other(format!("{}{OF_BINARY_DATA}", redis_type.name()))
    }

    pub fn is_binary_collection(&self) -> bool {
        matches!(self, Stored::Other(name) if name.ends_with(OF_BINARY_DATA))
    }

    /// A string, or the text of a collection.
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Stored::Bytes(bytes) | Stored::Collection(_, bytes) => Some(bytes),
            _ => None,
        }
    }

    /// `None` for all but a collection that was read.
    pub fn redis_type(&self) -> Option<RedisType> {
        match self {
            Stored::Collection(redis_type, _) => Some(*redis_type),
            _ => None,
        }
    }

    /// The same, if the key is of that type. `None` asks for a string.
    pub fn bytes_of(&self, redis_type: Option<RedisType>) -> Option<&[u8]> {
        self.bytes().filter(|_| self.redis_type() == redis_type)
    }
}

/// A lock that exists.
#[derive(Clone, Copy, Debug)]
pub struct HeldLock {
    pub ttl: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub key: Key,
    pub stored: Stored,
    pub ttl: Option<i64>,
    pub lock: Option<HeldLock>,
    /// Stands for a value of another type in a compare-and-set.
    pub digest: Vec<u8>,
}

impl Found {
    pub fn new(key: Key, stored: Stored) -> Found {
        Found {
            key,
            stored,
            ttl: None,
            lock: None,
            digest: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Locks {
    #[default]
    Unread,
    Read,
    /// Read before the values, so that whoever has just released one has also written. A user who
    /// may not read locks sees none.
    ReadFirst,
}

/// What is read beside the values.
#[derive(Clone, Copy, Default)]
pub struct Details {
    pub ttls: bool,
    pub locks: Locks,
    pub digests: bool,
}

impl Details {
    /// All that a change and its backup need.
    pub const FOR_CHANGE: Details = Details {
        ttls: true,
        locks: Locks::Unread,
        digests: true,
    };
}

/// A read that is on its way.
#[must_use]
pub(super) struct PendingRead {
    keys: Vec<Key>,
    locks: Vec<Key>,
    details: Details,
    for_locks: SentBatch,
    for_values: SentBatch,
}

impl Batch {
    pub fn get(&mut self, key: &[u8]) {
        self.push(Destination::Key(key), &[b"GET", key]);
    }

    fn each<'k>(&mut self, command: &[&'k [u8]], keys: impl IntoIterator<Item = &'k [u8]>) {
        for key in keys {
            let words = command.iter().copied().chain([key]);
            self.push_many(Destination::Key(key), command.len() + 1, words);
        }
    }

    fn together(&mut self, command: &[u8], keys: &[Key]) {
        for keys in keys.chunks(KEYS_A_COMMAND) {
            let words = [command].into_iter().chain(slices(keys));
            self.push_many(Destination::Slot(0), keys.len() + 1, words);
        }
    }
}

fn slices(keys: &[Key]) -> impl Iterator<Item = &[u8]> {
    keys.iter().map(Vec::as_slice)
}

fn held(pttl: &Reply) -> Option<HeldLock> {
    match pttl.int()? {
        -2 => None,
        ms @ 0.. => Some(HeldLock { ttl: Some(ms) }),
        _ => Some(HeldLock { ttl: None }),
    }
}

impl Store {
    /// `locks` is empty, or names the lock of each key.
    pub(super) fn begin_read(
        &mut self,
        keys: Vec<Key>,
        locks: Vec<Key>,
        details: Details,
    ) -> PendingRead {
        let mut batch = self.batch();
        batch.optional = details.locks == Locks::ReadFirst;
        if self.multi_key() {
            // Locks are rare, so one count usually settles a whole batch.
            batch.together(b"EXISTS", &locks);
        } else {
            batch.each(&[b"PTTL"], slices(&locks));
        }
        PendingRead {
            for_locks: self.send(batch),
            for_values: self.ask_for_values(&keys, details),
            keys,
            locks,
            details,
        }
    }

    fn reads_together(&self, keys: &[Key]) -> bool {
        let is_string = |key: &Key| self.server.collections.expected(key).is_none();
        self.multi_key() && keys.len() > 1 && keys.iter().all(is_string)
    }

    fn ask_for_values(&mut self, keys: &[Key], details: Details) -> SentBatch {
        let mut batch = self.batch();
        if self.reads_together(keys) {
            batch.together(b"MGET", keys);
        } else {
            for key in keys {
                match self.server.collections.expected(key) {
                    Some(redis_type) => batch.ask_for_page(key, redis_type, 0),
                    None => batch.get(key),
                }
            }
        }
        if details.ttls {
            batch.each(&[b"PTTL"], slices(keys));
        }
        self.send(batch)
    }

    pub(super) fn end_read(&mut self, reading: PendingRead) -> Result<Vec<Found>, Failure> {
        let details = reading.details;
        let mut locks = self.wait(reading.for_locks)?;
        let mut values = self.wait(reading.for_values)?;
        if self.multi_key() {
            let is_any_held = locks.drain(..).any(|count| count.int() > Some(0));
            if is_any_held {
                locks = self.ask_each(&[b"PTTL"], slices(&reading.locks))?;
            }
            if is_any_held && details.locks == Locks::ReadFirst {
                let again = self.ask_for_values(&reading.keys, details);
                values = self.wait(again)?;
            }
        }
        let mut found = self.sort_values(reading.keys, values, details)?;
        for (found, pttl) in found.iter_mut().zip(&locks) {
            found.lock = held(pttl);
        }
        if details.digests {
            self.take_digests(&mut found)?;
        }
        Ok(found)
    }

    fn sort_values(
        &mut self,
        keys: Vec<Key>,
        mut values: Vec<Reply>,
        details: Details,
    ) -> Result<Vec<Found>, Failure> {
        let together = self.reads_together(&keys);
        let ttls = if details.ttls { keys.len() } else { 0 };
        let mut ttls = values
            .split_off(values.len().saturating_sub(ttls))
            .into_iter();
        if together {
            values = values.into_iter().flat_map(Reply::into_list).collect();
        }
        if values.len() != keys.len() {
            return Err(unexpected("MGET"));
        }

        let mut found = Vec::with_capacity(keys.len());
        let mut of_unknown_type = Vec::new();
        for (key, value) in keys.into_iter().zip(values) {
            let pttl = ttls.next();
            let stored = match value {
                Reply::Bytes(bytes) => Stored::Bytes(bytes),
                page @ Reply::List(_) => match self.server.collections.expected(&key) {
                    Some(redis_type) => self.read_collection(&key, redis_type, page)?,
                    None => return Err(unexpected("GET")),
                },
                Reply::Error(error) if !error.starts_with("WRONGTYPE") => {
                    Stored::Unreadable(excerpt(error, 200))
                }
                // MGET also gives nil for a key of another type.
                Reply::Nil if !together || pttl == Some(Reply::Int(-2)) => Stored::Absent,
                _ => {
                    of_unknown_type.push(found.len());
                    Stored::Absent
                }
            };
            found.push(Found {
                ttl: pttl.as_ref().and_then(held).and_then(|held| held.ttl),
                ..Found::new(key, stored)
            });
        }
        self.take_types(&mut found, &of_unknown_type)?;
        Ok(found)
    }

    fn take_types(&mut self, found: &mut [Found], indexes: &[usize]) -> Result<(), Failure> {
        let keys = indexes.iter().map(|index| &found[*index].key[..]);
        let kinds = self.ask_each(&[b"TYPE"], keys)?;
        for (index, kind) in indexes.iter().zip(kinds) {
            let Found { key, stored, .. } = &mut found[*index];
            let kind = kind.text().ok_or_else(|| unexpected("TYPE"))?;
            let collections = &self.server.collections;
            *stored = match RedisType::named(kind) {
                Some(redis_type) if collections.takes(key, redis_type) => {
                    let page = self.page(key, redis_type, 0)?;
                    self.read_collection(key, redis_type, page)?
                }
                None if kind == "string" && collections.expected(key).is_some() => {
                    let value = self.ask_each(&[b"GET"], [&key[..]])?.pop();
                    value
                        .and_then(Reply::into_bytes)
                        .map_or(Stored::Absent, Stored::Bytes)
                }
                // A string now was absent a moment ago, when it was read.
                None if matches!(kind, "none" | "string") => Stored::Absent,
                _ => Stored::Other(kind.to_owned()),
            };
        }
        Ok(())
    }

    fn take_digests(&mut self, found: &mut [Found]) -> Result<(), Failure> {
        let is_other = |found: &&mut Found| matches!(found.stored, Stored::Other(_));
        let others: Vec<&mut Found> = found.iter_mut().filter(is_other).collect();
        let mut batch = self.batch();
        for other in &others {
            batch.eval(DIGEST, &other.key);
        }
        for (other, digest) in others.into_iter().zip(self.run(batch)?) {
            other.digest = digest.into_bytes().unwrap_or_default();
        }
        Ok(())
    }

    pub(super) fn ask_each<'k>(
        &mut self,
        command: &[&'k [u8]],
        keys: impl IntoIterator<Item = &'k [u8]>,
    ) -> Result<Vec<Reply>, Failure> {
        let mut batch = self.batch();
        batch.each(command, keys);
        self.run(batch)
    }

    /// Whether each key exists, and with what TTL.
    pub fn held(&mut self, keys: &[Key]) -> Result<Vec<Option<HeldLock>>, Failure> {
        let replies = self.ask_each(&[b"PTTL"], slices(keys))?;
        Ok(replies.iter().map(held).collect())
    }

    /// The length of each string, and the memory of each collection. It is 0 for an absent key,
    /// another type, or where the server does not say.
    pub fn lengths<'k>(
        &mut self,
        keys: impl IntoIterator<Item = &'k [u8]>,
    ) -> Result<Vec<u64>, Failure> {
        let mut batch = self.batch();
        batch.optional = true;
        for key in keys {
            // A proxy hangs up on MEMORY.
            if self.server.collections.expected(key).is_some() && !self.is_proxy() {
                batch.each(&[b"MEMORY", b"USAGE"], [key]);
            } else {
                batch.each(&[b"STRLEN"], [key]);
            }
        }
        let length = |reply: &Reply| reply.int().unwrap_or(0).unsigned_abs();
        Ok(self.run(batch)?.iter().map(length).collect())
    }

    /// A value of any type in Redis's own serialization.
    pub fn dump(&mut self, key: &[u8]) -> Result<Option<Vec<u8>>, Failure> {
        let dump = self.ask_each(&[b"DUMP"], [key])?.pop();
        Ok(dump.and_then(Reply::into_bytes))
    }

    /// A string lock's token, or the fields of a Redisson lock.
    pub fn holder(&mut self, lock: &[u8]) -> Result<Option<Vec<u8>>, Failure> {
        let token = self.ask_each(&[b"GET"], [lock])?.pop();
        if !matches!(token, Some(Reply::Error(_))) {
            return Ok(token.and_then(Reply::into_bytes));
        }
        let fields = self.ask_each(&[b"HKEYS"], [lock])?;
        let fields = fields.into_iter().flat_map(Reply::into_list);
        let fields: Vec<Vec<u8>> = fields.filter_map(Reply::into_bytes).collect();
        Ok(Some(fields.join(&b',')))
    }

    /// Each key's LFU counter, or `None` where the server keeps none.
    pub fn frequencies(&mut self, keys: &[Key]) -> Result<Option<Vec<i64>>, Failure> {
        if self.deployment() == Deployment::Proxy {
            return Ok(None);
        }
        let mut batch = self.batch();
        batch.optional = true;
        batch.each(&[b"OBJECT", b"FREQ"], slices(keys));
        let counter = |reply: &Reply| match reply {
            Reply::Nil => Some(0),
            reply => reply.int(),
        };
        Ok(self.run(batch)?.iter().map(counter).collect())
    }
}
