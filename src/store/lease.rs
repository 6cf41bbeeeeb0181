//! The application's locks, as the server sees them: taken, renewed and released by token.

use std::borrow::Cow;
use std::fmt::Write;

use super::batch::{Batch, Resend};
use super::scripts::{Call, RELEASE, RELEASE_STRINGS, RENEW, Script, TAKE};
use super::{Answers, Store, Writing};
use crate::key::Key;

const TOKEN_PREFIX: &str = "cachectl-";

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
        let mut token = String::with_capacity(TOKEN_PREFIX.len() + 34);
        // With the top bit set, it always has 32 digits.
        let _ = write!(token, "{TOKEN_PREFIX}{:x}:1", fastrand::u128(1 << 127..));
        Lease {
            name,
            ttl,
            kind,
            token,
        }
    }

    /// Whether a lock's holder is some cachectl, which writes only by compare-and-set.
    pub fn is_cachectl(holder: &[u8]) -> bool {
        holder.starts_with(TOKEN_PREFIX.as_bytes())
    }

    fn token_call(&self) -> Call<'_, 1> {
        Call {
            key: &self.name,
            arguments: [Cow::Borrowed(self.token.as_bytes())],
        }
    }

    fn call(&self) -> Call<'_, 3> {
        let channel = match self.kind {
            LockKind::String => Vec::new(),
            LockKind::Redisson => redisson_channel(&self.name),
        };
        Call {
            key: &self.name,
            arguments: [
                Cow::Borrowed(self.token.as_bytes()),
                Cow::Owned(self.ttl.to_string().into_bytes()),
                Cow::Owned(channel),
            ],
        }
    }
}

pub fn redisson_channel(lock: &[u8]) -> Vec<u8> {
    const PREFIX: &[u8] = b"redisson_lock__channel:";
    if lock.contains(&b'{') {
        [PREFIX, lock].concat()
    } else {
        [PREFIX, b"{", lock, b"}"].concat()
    }
}

/// Each of these is answered with 1 or 0.
impl Batch {
    pub fn take_lock(&mut self, lease: &Lease) {
        self.call(&TAKE, &lease.call());
    }

    pub fn release_lock(&mut self, lease: &Lease) {
        self.call(&RELEASE, &lease.call());
    }
}

impl Store {
    pub fn take_locks(&mut self, leases: &[Lease]) -> Answers {
        let writing = self.on_leases(&TAKE, leases);
        self.end_write(writing)
    }

    pub fn renew_locks(&mut self, leases: &[Lease]) -> Answers {
        let writing = self.on_leases(&RENEW, leases);
        self.end_write(writing)
    }

    pub fn release_locks(&mut self, leases: &[Lease]) -> Answers {
        let writing = self.begin_release(leases);
        self.end_write(writing)
    }

    pub fn begin_release(&mut self, leases: &[Lease]) -> Writing {
        if leases.iter().any(|lease| lease.kind != LockKind::String) {
            return self.on_leases(&RELEASE, leases);
        }
        let calls: Vec<Call<1>> = leases.iter().map(Lease::token_call).collect();
        self.begin_calls(&RELEASE_STRINGS, &calls, Resend::Always)
    }

    fn on_leases(&mut self, script: &Script<3>, leases: &[Lease]) -> Writing {
        let calls: Vec<Call<3>> = leases.iter().map(Lease::call).collect();
        self.begin_calls(script, &calls, Resend::Always)
    }
}
