//! Writing keys: blindly in bulk, or by compare-and-set.

use std::borrow::Cow;

use super::batch::{Batch, Destination, Reply, Resend, slot};
use super::lease::redisson_channel;
use super::read::KEYS_A_COMMAND;
use super::scripts::{Call, SWAP, Script};
use super::{Deployment, Found, SentBatch, Store, Stored, unexpected};
use crate::error::Failure;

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
    Delete,
    /// Puts back what DUMP gave.
    Revive(Vec<u8>, Option<i64>),
    /// Deletes a lock, unless it has gained or lost its TTL, and wakes those who wait for it.
    Unlock {
        had_ttl: bool,
    },
}

impl Action {
    /// The string that it leaves in the key.
    pub fn value(&self) -> Option<&[u8]> {
        match self {
            Action::Set(value, _) => Some(value),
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
    pub value: &'a [u8],
    pub ttl: Option<i64>,
}

/// Writes that are on their way.
#[must_use]
pub struct Writing {
    ticket: SentBatch,
    /// How many keys each command has.
    keys: Vec<usize>,
    /// A refusal is no failure.
    is_optional: bool,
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
    fn call(&self) -> Call<'a, 5> {
        let found = self.found;
        let (kind, expected): (&str, &[u8]) = match &found.stored {
            Stored::Absent => ("absent", b""),
            Stored::Bytes(bytes) => ("bytes", bytes),
            Stored::Other(_) => ("other", &found.digest),
            // No value is of this kind, so nothing is replaced.
            Stored::Unreadable(_) => ("unread", b""),
        };
        let (action, operand, ttl): (&str, Cow<[u8]>, Ttl) = match self.action {
            Action::Set(value, ttl) => ("set", value.into(), *ttl),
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
        Call {
            key: &found.key,
            arguments: [
                kind.as_bytes().into(),
                expected.into(),
                action.as_bytes().into(),
                operand,
                ttl,
            ],
        }
    }
}

impl Store {
    /// Puts neighbours into one MSET where it can. A cluster may refuse that, as while their slot is
    /// being moved, and those writes then do not take place.
    pub fn begin_overwrite(&mut self, writes: &[Overwrite]) -> Writing {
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

    pub(super) fn begin_writing(&mut self, batch: Batch, keys: Vec<usize>) -> Writing {
        Writing {
            is_optional: batch.optional,
            ticket: self.send(batch),
            keys,
        }
    }

    pub fn begin_swap(&mut self, swaps: &[Swap]) -> Writing {
        let calls: Vec<Call<5>> = swaps.iter().map(Swap::call).collect();
        self.begin_calls(&SWAP, &calls, Resend::OnlyIfNotRun)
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
        let replies = self.wait_for_each(writing.ticket);
        let mut answers = Answers {
            each: Vec::with_capacity(writing.keys.iter().sum()),
            failure: replies.failure,
        };
        for (reply, keys) in replies.each.into_iter().zip(writing.keys) {
            let end = answers.each.len() + keys;
            let is_flag = |reply: &Reply| reply.int().is_some();
            match reply {
                None => answers.each.resize(end, None),
                Some(Reply::Ok) => answers.each.resize(end, Some(true)),
                Some(Reply::Error(_)) if writing.is_optional => {
                    answers.each.resize(end, Some(false))
                }
                Some(Reply::Int(flag)) => answers.each.resize(end, Some(flag > 0)),
                Some(Reply::Nil) if keys == 1 => answers.each.push(Some(false)),
                Some(Reply::List(flags)) if flags.len() == keys && flags.iter().all(is_flag) => {
                    let flags = flags.iter().map(|flag| Some(flag.int() > Some(0)));
                    answers.each.extend(flags);
                }
                Some(_) => {
                    answers.each.resize(end, None);
                    answers.failure.get_or_insert_with(|| unexpected("a write"));
                }
            }
        }
        answers
    }
}
