//! Writing keys: blindly in bulk, or by compare-and-set.

use std::borrow::Cow;

use super::batch::{Batch, Destination, Reply, Resend, slot};
use super::collection::{push_overwrites, scripted};
use super::lease::redisson_channel;
use super::read::KEYS_A_COMMAND;
use super::scripts::{Call, SWAP, SWAP_COLLECTION, Script};
use super::{Deployment, Found, SentBatch, Store, Stored, unexpected};
use crate::error::Failure;
use crate::value::collection::RedisType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ttl {
    Never,
    Keep,
    Millis(i64),
}

impl From<Option<i64>> for Ttl {
    fn from(ms: Option<i64>) -> Ttl {
        ms.map_or(Ttl::Never, Ttl::Millis)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Set(Vec<u8>, Ttl),
    /// Makes the key the collection that has this text.
    Fill(RedisType, Vec<u8>, Ttl),
    Delete,
    /// Puts back what DUMP gave.
    Revive(Vec<u8>, Option<i64>),
    /// Deletes a lock, unless it has gained or lost its TTL, and wakes those who wait for it.
    Unlock {
        had_ttl: bool,
    },
}

impl Action {
    /// Writes a string if there is no `redis_type`.
    pub fn write(redis_type: Option<RedisType>, value: Vec<u8>, ttl: Ttl) -> Action {
        match redis_type {
            Some(redis_type) => Action::Fill(redis_type, value, ttl),
            None => Action::Set(value, ttl),
        }
    }

    /// The string, or the text of the collection, that it leaves in the key.
    pub fn value(&self) -> Option<&[u8]> {
        match self {
            Action::Set(value, _) | Action::Fill(_, value, _) => Some(value),
            _ => None,
        }
    }

    /// The type of the collection that it leaves.
    pub fn redis_type(&self) -> Option<RedisType> {
        match self {
            Action::Fill(redis_type, ..) => Some(*redis_type),
            _ => None,
        }
    }
}

/// A compare-and-set: the action takes place if the key still holds what was found.
pub struct Swap<'a> {
    pub found: &'a Found,
    pub action: &'a Action,
}

/// A write that replaces whatever is there, and any Redis TTL.
#[derive(Clone, Copy)]
pub struct Overwrite<'a> {
    pub key: &'a [u8],
    /// `None` for a string. It is the same throughout a batch.
    pub redis_type: Option<RedisType>,
    pub value: &'a [u8],
    pub ttl: Option<i64>,
}

impl Overwrite<'_> {
    pub fn action(&self) -> Action {
        Action::write(self.redis_type, self.value.to_vec(), self.ttl.into())
    }
}

/// Writes that are on their way.
#[must_use]
#[derive(Default)]
pub struct Writing {
    /// A large collection goes in a part of its own.
    parts: Vec<WritingPart>,
}

enum WritingPart {
    Sent {
        ticket: SentBatch,
        /// How many keys each command has.
        keys: Vec<usize>,
        /// A refusal is no failure.
        is_optional: bool,
    },
    /// One key, which no longer held what was expected.
    Overtaken,
    /// So many keys were not sent.
    Failed(usize, Failure),
}

pub struct Answers {
    /// Whether each key's write took place. `None` where the server did not say: it may have. With
    /// no `failure`, the connection was lost and is back.
    pub each: Vec<Option<bool>>,
    pub failure: Option<Failure>,
}

impl Batch {
    pub fn set(&mut self, key: &[u8], value: &[u8], ttl: Option<i64>) {
        let Some(ms) = ttl else {
            return self.push(Destination::Key(key), &[b"SET", key, value]);
        };
        let mut digits = itoa::Buffer::new();
        let ms = digits.format(ms.max(1)).as_bytes();
        self.push(Destination::Key(key), &[b"SET", key, value, b"PX", ms]);
    }

    pub fn delete(&mut self, key: &[u8]) {
        self.push(Destination::Key(key), &[b"DEL", key]);
    }
}

impl<'a> Swap<'a> {
    /// `None` if the key is a collection, or is to be one.
    fn call(&self) -> Option<Call<'a, 5>> {
        let found = self.found;
        let (kind, expected): (&str, &[u8]) = match &found.stored {
            Stored::Absent => ("absent", b""),
            Stored::Bytes(bytes) => ("bytes", bytes),
            Stored::Collection(..) => return None,
            Stored::Other(_) => ("other", &found.digest),
            // No value is of this kind, so nothing is replaced.
            Stored::Unreadable(_) => ("unread", b""),
        };
        let (action, operand, ttl): (&str, Cow<[u8]>, Ttl) = match self.action {
            Action::Set(value, ttl) => ("set", value.into(), *ttl),
            Action::Fill(..) => return None,
            Action::Delete => ("del", Cow::default(), Ttl::Never),
            Action::Revive(dump, ttl) => ("revive", dump.into(), Ttl::from(*ttl)),
            Action::Unlock { had_ttl } => {
                let ttl = if *had_ttl { Ttl::Keep } else { Ttl::Never };
                ("unlock", redisson_channel(&found.key).into(), ttl)
            }
        };
        let ttl: Cow<[u8]> = match ttl {
            Ttl::Never => b"0".into(),
            Ttl::Keep => b"keep".into(),
            Ttl::Millis(ms) => ms.max(1).to_string().into_bytes().into(),
        };
        Some(Call {
            key: &found.key,
            arguments: [
                kind.as_bytes().into(),
                expected.into(),
                action.as_bytes().into(),
                operand,
                ttl,
            ],
        })
    }
}

impl Store {
    /// Puts neighbours into one MSET where it can. A cluster may refuse that, as while their slot is
    /// being moved, and those writes then do not take place.
    pub fn begin_overwrite(&mut self, writes: &[Overwrite]) -> Writing {
        if let Some(redis_type) = writes.first().and_then(|write| write.redis_type) {
            return self.overwrite_collections(redis_type, writes, writes.len());
        }
        if self.deployment() == Deployment::Proxy || writes.iter().any(|write| write.ttl.is_some())
        {
            return self.begin_overwrite_singly(writes);
        }
        let is_cluster = self.deployment() == Deployment::Cluster;
        let mut batch = self.batch_for(writes);
        batch.optional = is_cluster;
        let mut keys = Vec::new();
        let slot_of = |write: &Overwrite| if is_cluster { slot(write.key) } else { 0 };
        let slots: Vec<u16> = writes.iter().map(slot_of).collect();
        let mut left = writes;
        let runs = slots.chunk_by(|one, next| one == next);
        for run in runs.flat_map(|run| run.chunks(KEYS_A_COMMAND)) {
            let writes;
            (writes, left) = left.split_at(run.len());
            let pairs = writes.iter().flat_map(|write| [write.key, write.value]);
            let words = [&b"MSET"[..]].into_iter().chain(pairs);
            batch.push_many(Destination::Slot(run[0]), 1 + 2 * writes.len(), words);
            keys.push(writes.len());
        }
        self.begin_writing(batch, keys)
    }

    pub fn begin_overwrite_singly(&mut self, writes: &[Overwrite]) -> Writing {
        if let Some(redis_type) = writes.first().and_then(|write| write.redis_type) {
            return self.overwrite_collections(redis_type, writes, 1);
        }
        let mut batch = self.batch_for(writes);
        for write in writes {
            batch.set(write.key, write.value, write.ttl);
        }
        self.begin_writing(batch, vec![1; writes.len()])
    }

    fn batch_for(&self, writes: &[Overwrite]) -> Batch {
        let size = |write: &Overwrite| write.key.len() + write.value.len() + 32;
        Batch {
            bytes: Vec::with_capacity(writes.iter().map(size).sum()),
            resend: Resend::OnlyIfNotRun,
            ..self.batch()
        }
    }

    /// A transaction has at most `together` keys.
    fn overwrite_collections(
        &mut self,
        redis_type: RedisType,
        mut writes: &[Overwrite],
        together: usize,
    ) -> Writing {
        let mut writing = Writing::default();
        if let Err(failure) = self.require_transactions(writes[0].key) {
            writing
                .parts
                .push(WritingPart::Failed(writes.len(), failure));
            return writing;
        }
        while !writes.is_empty() {
            let mut batch = self.batch_for(writes);
            batch.optional = together > 1 && self.deployment() == Deployment::Cluster;
            let mut keys = Vec::new();
            while let taken @ 1.. = push_overwrites(
                &mut batch,
                redis_type,
                &writes[..together.min(writes.len())],
            ) {
                keys.push(taken);
                writes = &writes[taken..];
            }
            writing.parts.extend(self.begin_writing(batch, keys).parts);
            if let Some(large) = writes.first() {
                let last_step = self.prepare_large(large.key, None, &large.action());
                writes = &writes[self.begin_last_step(last_step, writes.len(), &mut writing)..];
            }
        }
        writing
    }

    /// Gives how many of the keys that are `left` it has dealt with: this one or, at a failure, all.
    fn begin_last_step(
        &mut self,
        last_step: Result<Option<Batch>, Failure>,
        left: usize,
        writing: &mut Writing,
    ) -> usize {
        match last_step {
            Ok(Some(batch)) => writing
                .parts
                .extend(self.begin_writing(batch, vec![1, 0]).parts),
            Ok(None) => writing.parts.push(WritingPart::Overtaken),
            Err(failure) => {
                writing.parts.push(WritingPart::Failed(left, failure));
                return left;
            }
        }
        1
    }

    pub(super) fn begin_writing(&mut self, batch: Batch, keys: Vec<usize>) -> Writing {
        let sent = WritingPart::Sent {
            is_optional: batch.optional,
            ticket: self.send(batch),
            keys,
        };
        Writing { parts: vec![sent] }
    }

    /// They are sent in order: a run of strings, a run of small collections, a large one, and so on.
    pub fn begin_swap(&mut self, mut swaps: &[Swap]) -> Writing {
        let mut writing = Writing::default();
        while !swaps.is_empty() {
            let strings: Vec<Call<5>> = swaps.iter().map_while(Swap::call).collect();
            swaps = &swaps[strings.len()..];
            let others = swaps.iter().take_while(|swap| swap.call().is_none());
            let small: Vec<Call<3>> = others.map_while(scripted).collect();
            swaps = &swaps[small.len()..];
            let sent = [
                self.begin_calls(&SWAP, &strings, Resend::OnlyIfNotRun),
                self.begin_calls(&SWAP_COLLECTION, &small, Resend::OnlyIfNotRun),
            ];
            writing
                .parts
                .extend(sent.into_iter().flat_map(|sent| sent.parts));
            if let Some(large) = swaps.first().filter(|swap| swap.call().is_none()) {
                let last_step =
                    self.prepare_large(&large.found.key, Some(large.found), large.action);
                swaps = &swaps[self.begin_last_step(last_step, swaps.len(), &mut writing)..];
            }
        }
        writing
    }

    pub(super) fn begin_calls<const N: usize>(
        &mut self,
        script: &Script<N>,
        mut calls: &[Call<N>],
        resend: Resend,
    ) -> Writing {
        let together = calls.len() > 1 && self.is_one_server(calls.iter().map(|call| call.key));
        let mut batch = self.batch();
        batch.resend = resend;
        let mut keys = Vec::new();
        while let Some(first) = calls.first() {
            let taken = if together {
                batch.call_together(script, calls)
            } else {
                batch.call(script, first);
                1
            };
            keys.push(taken);
            calls = &calls[taken..];
        }
        self.begin_writing(batch, keys)
    }

    pub fn end_write(&mut self, writing: Writing) -> Answers {
        let mut answers = Answers {
            each: Vec::new(),
            failure: None,
        };
        for part in writing.parts {
            match part {
                WritingPart::Overtaken => answers.each.push(Some(false)),
                WritingPart::Failed(keys, failure) => {
                    answers.each.extend(vec![None; keys]);
                    answers.failure.get_or_insert(failure);
                }
                WritingPart::Sent {
                    ticket,
                    keys,
                    is_optional,
                } => {
                    let replies = self.wait_for_each(ticket);
                    answers.failure = answers.failure.or(replies.failure);
                    for (reply, keys) in replies.each.into_iter().zip(keys) {
                        answers.add(reply, keys, is_optional);
                    }
                }
            }
        }
        answers
    }
}

impl Answers {
    /// Takes the reply to a command that wrote so many `keys`.
    fn add(&mut self, reply: Option<Reply>, keys: usize, is_optional: bool) {
        let start = self.each.len();
        let end = start + keys;
        let is_place = |reply: &Reply| reply.int().is_some_and(|n| (1..=keys as i64).contains(&n));
        match reply {
            _ if keys == 0 => {}
            None => self.each.resize(end, None),
            Some(Reply::Ok) => self.each.resize(end, Some(true)),
            // A transaction that did not run, or a SET NX that found the key.
            Some(Reply::Nil) => self.each.resize(end, Some(false)),
            Some(Reply::Error(_)) if is_optional => self.each.resize(end, Some(false)),
            Some(Reply::Int(flag)) => self.each.resize(end, Some(flag > 0)),
            // A script for many keys, with the places of those that it left alone.
            Some(Reply::List(missed)) if missed.iter().all(is_place) => {
                self.each.resize(end, Some(true));
                for place in missed.iter().filter_map(Reply::int) {
                    self.each[start + place as usize - 1] = Some(false);
                }
            }
            Some(_) => {
                self.each.resize(end, None);
                self.failure.get_or_insert_with(|| unexpected("a write"));
            }
        }
    }
}
