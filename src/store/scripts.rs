//! All the Lua. Each script touches one key, written literally as `KEYS[1]`, so that it runs on a
//! cluster and behind any proxy; none parses JSON, since Lua would round long numbers. They are
//! sent whole with EVAL, which unlike EVALSHA cannot fail after a restart.

use super::batch::{Batch, Route};
use super::read::Stored;
use crate::key::Key;

/// ARGV: expected kind, expected bytes, action, new bytes, TTL. Finding the result already in
/// place counts as success, because that is what a resent command finds.
const SWAP: &str = "local now=redis.pcall('GET',KEYS[1])
local kind=not now and 'absent' or type(now)=='string' and 'bytes' or 'other'
if kind=='other' and not now.err:find('WRONGTYPE') then return now end
if kind~=ARGV[1] or kind=='bytes' and now~=ARGV[2] then
 return (ARGV[3]=='set' and now==ARGV[4] or ARGV[3]=='del' and not now) and 1 or 0
end
if ARGV[3]=='del' then redis.call('DEL',KEYS[1])
elseif ARGV[3]=='revive' then redis.call('RESTORE',KEYS[1],ARGV[5],ARGV[4],'REPLACE')
elseif ARGV[5]=='keep' then redis.call('SET',KEYS[1],ARGV[4],'KEEPTTL')
elseif ARGV[5]=='0' then redis.call('SET',KEYS[1],ARGV[4])
else redis.call('SET',KEYS[1],ARGV[4],'PX',ARGV[5]) end
return 1";

// ARGV for the locks: token, lease, channel.
const TAKE: &str = "if redis.call('SET',KEYS[1],ARGV[1],'NX','PX',ARGV[2]) then return 1 end
return redis.pcall('GET',KEYS[1])==ARGV[1] and 1 or 0";
const RENEW: &str = "if redis.pcall('GET',KEYS[1])~=ARGV[1] then return 0 end
return redis.call('PEXPIRE',KEYS[1],ARGV[2])";
const RELEASE: &str = "if redis.pcall('GET',KEYS[1])~=ARGV[1] then return 0 end
return redis.call('DEL',KEYS[1])";

const REDISSON_TAKE: &str = "if redis.call('EXISTS',KEYS[1])==0 then
 redis.call('HSET',KEYS[1],ARGV[1],1) return redis.call('PEXPIRE',KEYS[1],ARGV[2])
end
return redis.pcall('HEXISTS',KEYS[1],ARGV[1])==1 and 1 or 0";
const REDISSON_RENEW: &str = "if redis.pcall('HEXISTS',KEYS[1],ARGV[1])~=1 then return 0 end
return redis.call('PEXPIRE',KEYS[1],ARGV[2])";
const REDISSON_RELEASE: &str = "if redis.pcall('HEXISTS',KEYS[1],ARGV[1])~=1 then return 0 end
redis.call('DEL',KEYS[1]) redis.pcall('PUBLISH',ARGV[3],0) return 1";

/// ARGV: the holder as it was read, whether it had a TTL, channel.
const BREAK: &str = "local kind=redis.call('TYPE',KEYS[1]).ok
if kind=='none' then return 1 end
local holder=kind=='string' and redis.call('GET',KEYS[1])
 or kind=='hash' and table.concat(redis.call('HKEYS',KEYS[1]),',')
if holder~=ARGV[1] or (redis.call('PTTL',KEYS[1])>=0)~=(ARGV[2]=='1') then return 0 end
redis.call('DEL',KEYS[1])
if kind=='hash' then redis.pcall('PUBLISH',ARGV[3],0) end
return 1";

/// A proxy hangs up on TIME but passes a script on.
const TIME: &str = "redis.call('EXISTS',KEYS[1]) return redis.call('TIME')";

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

pub enum Action {
    Set(Vec<u8>, Ttl),
    Delete,
    /// Puts back what DUMP gave.
    Revive(Vec<u8>, Option<i64>),
}

/// A compare-and-set on one key.
pub struct Swap<'a> {
    pub key: &'a [u8],
    pub expected: &'a Stored,
    pub action: &'a Action,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum LockKind {
    /// SET NX with a token
    #[default]
    String,
    /// The hash that Redisson's RLock uses
    Redisson,
}

/// A claim on a lock under a token that nobody else has.
#[derive(Clone)]
pub struct Lease {
    pub name: Key,
    pub ttl: i64,
    kind: LockKind,
    token: String,
}

impl Lease {
    pub fn new(name: Key, kind: LockKind, ttl: i64) -> Lease {
        // Redisson's own form is `<client id>:<thread id>`.
        let token = format!(
            "cachectl-{:032x}:{}",
            fastrand::u128(..),
            std::process::id()
        );
        Lease {
            name,
            ttl,
            kind,
            token,
        }
    }
}

fn redisson_channel(lock: &[u8]) -> Vec<u8> {
    let (open, close) = if lock.contains(&b'{') {
        ("", "")
    } else {
        ("{", "}")
    };
    [
        b"redisson_lock__channel:",
        open.as_bytes(),
        lock,
        close.as_bytes(),
    ]
    .concat()
}

/// Each of these is answered with 1 or 0.
impl Batch {
    fn eval(&mut self, script: &str, key: &[u8], arguments: &[&[u8]]) {
        let words = [b"EVAL", script.as_bytes(), b"1", key]
            .into_iter()
            .chain(arguments.iter().copied());
        self.push_many(Route::Key(key), 4 + arguments.len(), words);
    }

    pub(super) fn swap(&mut self, swap: &Swap) {
        let (kind, expected): (&[u8], &[u8]) = match swap.expected {
            Stored::Absent => (b"absent", b""),
            Stored::Bytes(bytes) => (b"bytes", bytes),
            Stored::Other(_) => (b"other", b""),
        };
        let (action, new, ttl): (&[u8], &[u8], Ttl) = match swap.action {
            Action::Set(value, ttl) => (b"set", value, *ttl),
            Action::Delete => (b"del", b"", Ttl::Never),
            Action::Revive(dump, ttl) => (b"revive", dump, Ttl::from(*ttl)),
        };
        let mut digits = itoa::Buffer::new();
        let ttl = match ttl {
            Ttl::Never => "0",
            Ttl::Keep => "keep",
            Ttl::Millis(ms) => digits.format(ms.max(1)),
        };
        self.eval(
            SWAP,
            swap.key,
            &[kind, expected, action, new, ttl.as_bytes()],
        );
    }

    fn lease(&mut self, lease: &Lease, string: &str, redisson: &str) {
        let (token, ttl) = (lease.token.as_bytes(), lease.ttl.to_string());
        match lease.kind {
            LockKind::String => self.eval(string, &lease.name, &[token, ttl.as_bytes()]),
            LockKind::Redisson => {
                let channel = redisson_channel(&lease.name);
                self.eval(redisson, &lease.name, &[token, ttl.as_bytes(), &channel]);
            }
        }
    }

    pub fn take_lock(&mut self, lease: &Lease) {
        self.lease(lease, TAKE, REDISSON_TAKE);
    }

    pub fn renew_lock(&mut self, lease: &Lease) {
        self.lease(lease, RENEW, REDISSON_RENEW);
    }

    pub fn release_lock(&mut self, lease: &Lease) {
        self.lease(lease, RELEASE, REDISSON_RELEASE);
    }

    /// Removes someone else's lock, if it is as it was when read.
    pub fn break_lock(&mut self, lock: &[u8], holder: &[u8], had_ttl: bool) {
        self.eval(
            BREAK,
            lock,
            &[
                holder,
                if had_ttl { b"1" } else { b"0" },
                &redisson_channel(lock),
            ],
        );
    }

    /// Answered with seconds and microseconds.
    pub(super) fn time_by_script(&mut self, key: &[u8]) {
        self.eval(TIME, key, &[]);
    }
}
