//! Commands encoded once into one buffer, so that a retry sends the very same bytes.

use std::ops::Range;

use redis::Value;

pub(super) const SLOTS: usize = 16384;

/// A batch is sent once it holds this much. One value may be larger.
pub const BATCH_BYTES: usize = 256 * 1024;
pub const BATCH_KEYS: usize = 500;

#[derive(Clone, Copy)]
pub(super) enum Destination<'a> {
    Key(&'a [u8]),
    Slot(u16),
}

#[derive(Clone)]
pub(super) struct RedisCommand {
    pub bytes: Range<usize>,
    pub slot: u16,
    /// More than one for a transaction.
    pub replies: usize,
}

/// What becomes of a command whose reply is lost.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Resend {
    #[default]
    Always,
    /// It is left unanswered: sent again, it could undo what someone has done since it ran.
    OnlyIfNotRun,
    /// It rests on a WATCH of this connection. If the server did not run it, its reply is nil.
    Never,
}

#[derive(Default)]
pub struct Batch {
    pub(super) bytes: Vec<u8>,
    pub(super) commands: Vec<RedisCommand>,
    /// Keys are hashed only for a cluster.
    pub(super) slotted: bool,
    /// An error reply is an answer, not a failure.
    pub(super) optional: bool,
    pub(super) resend: Resend,
}

impl Batch {
    pub fn len(&self) -> usize {
        self.commands.len()
    }

    pub(super) fn push(&mut self, route: Destination, words: &[&[u8]]) {
        self.push_many(route, words.len(), words.iter().copied());
    }

    pub(super) fn push_many<'a>(
        &mut self,
        route: Destination,
        count: usize,
        words: impl Iterator<Item = &'a [u8]>,
    ) {
        let start = self.bytes.len();
        self.header(b'*', count);
        for word in words {
            self.header(b'$', word.len());
            self.bytes.extend_from_slice(word);
            self.bytes.extend_from_slice(b"\r\n");
        }
        let slot = match route {
            Destination::Key(key) if self.slotted => slot(key),
            Destination::Key(_) => 0,
            Destination::Slot(slot) => slot,
        };
        self.commands.push(RedisCommand {
            bytes: start..self.bytes.len(),
            slot,
            replies: 1,
        });
    }

    /// Makes one command of all that `fill` pushes, whose keys must share a slot with `key`. Its
    /// reply is OK, the first error, or nil if a watched key has changed.
    pub(super) fn transaction(&mut self, key: &[u8], fill: impl FnOnce(&mut Batch)) {
        let first = self.commands.len();
        self.push(Destination::Key(key), &[b"MULTI"]);
        fill(self);
        self.push(Destination::Slot(0), &[b"EXEC"]);
        self.commands[first].bytes.end = self.bytes.len();
        self.commands[first].replies = self.commands.len() - first;
        self.commands.truncate(first + 1);
    }

    fn header(&mut self, kind: u8, length: usize) {
        // Most lengths are short, and one copy of a fixed size is the quickest.
        let digit = |unit: usize| b'0' + (length / unit % 10) as u8;
        let bytes = &mut self.bytes;
        match length {
            0..10 => bytes.extend_from_slice(&[kind, digit(1), b'\r', b'\n']),
            10..100 => bytes.extend_from_slice(&[kind, digit(10), digit(1), b'\r', b'\n']),
            _ => {
                bytes.push(kind);
                bytes.extend_from_slice(itoa::Buffer::new().format(length).as_bytes());
                bytes.extend_from_slice(b"\r\n");
            }
        }
    }

    /// The name of a command, for an error message.
    pub(super) fn name(&self, index: usize) -> String {
        if self.commands[index].replies > 1 {
            return "a transaction".to_owned();
        }
        let mut lines = self.bytes[self.commands[index].bytes.clone()].split(|byte| *byte == b'\n');
        String::from_utf8_lossy(lines.nth(2).unwrap_or_default().trim_ascii_end()).into_owned()
    }
}

/// The slot that a cluster keeps `key` in.
pub fn slot(key: &[u8]) -> u16 {
    let tag = memchr::memchr(b'{', key).and_then(|open| {
        let inside = &key[open + 1..];
        Some(&inside[..memchr::memchr(b'}', inside)?]).filter(|tag| !tag.is_empty())
    });
    crc16::State::<crc16::XMODEM>::calculate(tag.unwrap_or(key)) % SLOTS as u16
}

/// A server's answer. The accessors give `None` for any other shape, so none can cause a panic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Nil,
    Ok,
    Int(i64),
    Bytes(Vec<u8>),
    List(Vec<Reply>),
    Error(String),
}

impl From<Value> for Reply {
    fn from(value: Value) -> Reply {
        match value {
            Value::Okay => Reply::Ok,
            Value::Int(number) => Reply::Int(number),
            Value::BulkString(bytes) => Reply::Bytes(bytes),
            Value::SimpleString(text) => Reply::Bytes(text.into_bytes()),
            Value::Array(items) => Reply::List(items.into_iter().map(Reply::from).collect()),
            Value::ServerError(error) => Reply::Error(format!(
                "{} {}",
                error.code(),
                error.details().unwrap_or("")
            )),
            _ => Reply::Nil,
        }
    }
}

impl Reply {
    /// The one reply for a transaction, from those to MULTI, to each command, and to EXEC.
    pub(super) fn of_transaction(replies: Vec<Reply>) -> Reply {
        let results = replies.last().map_or(&[][..], Reply::list);
        let is_error = |reply: &&Reply| matches!(reply, Reply::Error(_));
        match replies.iter().chain(results).find(is_error) {
            Some(error) => error.clone(),
            None if results.is_empty() => Reply::Nil,
            None => Reply::Ok,
        }
    }

    pub fn int(&self) -> Option<i64> {
        if let Reply::Int(number) = self {
            Some(*number)
        } else {
            None
        }
    }

    pub fn into_bytes(self) -> Option<Vec<u8>> {
        if let Reply::Bytes(bytes) = self {
            Some(bytes)
        } else {
            None
        }
    }

    pub(super) fn text(&self) -> Option<&str> {
        if let Reply::Bytes(bytes) = self {
            str::from_utf8(bytes).ok()
        } else {
            None
        }
    }

    pub(super) fn list(&self) -> &[Reply] {
        if let Reply::List(items) = self {
            items
        } else {
            &[]
        }
    }

    pub(super) fn into_list(self) -> Vec<Reply> {
        if let Reply::List(items) = self {
            items
        } else {
            Vec::new()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::slot;

    #[test]
    fn slots_follow_the_cluster_specification() {
        assert_eq!(slot(b"123456789"), 0x31c3);
        assert_eq!(slot(b"a{123456789}{b}"), 0x31c3);
        assert_ne!(slot(b"{}{123456789}"), 0x31c3);
    }
}
