//! The engine with a real Redis and the wall clock, using cachectl's own envelopes and locks.
//!
//! Whatever the tasks asked for since the last round trip goes out as one pipeline.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use super::{CachedItem, Engine, Op, Resumption, TaskId};
use crate::error::Failure;
use crate::json;
use crate::key::Key;
use crate::simulate::setup::Setup;
use crate::simulate::setup::{ItemId, MILLI, Nanos, nanos};
use crate::store::{BATCH_KEYS, Batch, Lease, LockKind, Reply, Store};
use crate::time::{self, MINUTE, Zone, duration};
use crate::value::envelope::{self, Layout, Value};

pub struct LiveEngine<'a> {
    store: &'a mut Store,
    setup: &'a Setup,
    prefix: String,
    layout: Layout,
    zone: Zone,
    zero: Instant,
    /// Time zero in milliseconds since the epoch.
    zero_ms: i64,
    batch: Batch,
    asked: Vec<(TaskId, Op)>,
    /// The latest claim on each lock that succeeded, and those not yet answered.
    leases: HashMap<(ItemId, u64), Lease>,
    holders: HashMap<ItemId, u64>,
    written: HashSet<ItemId>,
    locked: HashSet<ItemId>,
}

impl<'a> LiveEngine<'a> {
    pub fn new(store: &'a mut Store, setup: &'a Setup) -> LiveEngine<'a> {
        LiveEngine {
            batch: store.batch(),
            store,
            setup,
            prefix: format!("cachectl-sim:{:012x}:", fastrand::u64(..1 << 48)),
            layout: Layout::default(),
            zone: Zone::default(),
            zero: Instant::now(),
            zero_ms: time::now(),
            asked: Vec::new(),
            leases: HashMap::new(),
            holders: HashMap::new(),
            written: HashSet::new(),
            locked: HashSet::new(),
        }
    }

    fn key(&self, kind: &str, id: ItemId) -> Key {
        [&self.prefix, kind, itoa::Buffer::new().format(id)]
            .concat()
            .into_bytes()
    }

    fn lease(&self, id: ItemId) -> Lease {
        Lease::new(
            self.key("lock:", id),
            LockKind::String,
            duration::millis(self.setup.lock_ttl),
        )
    }

    /// Logical entries get a Redis TTL that outlasts the run, in case it is killed.
    fn set(&mut self, id: ItemId, entry: CachedItem) {
        let mut value = Vec::new();
        if let Some(version) = entry.version {
            let payload = format!("[{version},{},{}]", entry.took, u8::from(entry.logical));
            self.layout.write(
                payload.as_bytes(),
                self.zero_ms + entry.expires_at / MILLI,
                &self.zone,
                &mut value,
            );
        }
        let setup = self.setup;
        let last =
            duration::millis(setup.warm_up + setup.duration + setup.request_timeout) + 10 * MINUTE;
        let ttl = if entry.logical {
            last
        } else {
            ((entry.expires_at - self.now()) / MILLI).min(last)
        };
        self.written.insert(id);
        self.batch.set(&self.key("item:", id), &value, Some(ttl));
    }

    fn entry(&self, raw: &[u8]) -> Option<CachedItem> {
        let Value::Envelope(envelope) = envelope::read(raw, None) else {
            return Some(CachedItem {
                expires_at: Nanos::MAX,
                ..CachedItem::default()
            });
        };
        let payload = envelope.payload()?;
        let items = json::items(&payload, 0..payload.len())?;
        let number = |index: usize| {
            str::from_utf8(&payload[items.get(index)?.clone()])
                .ok()?
                .parse::<i64>()
                .ok()
        };
        let expires_at = envelope
            .expires_at(&self.zone)
            .saturating_sub(self.zero_ms)
            .saturating_mul(MILLI);
        Some(CachedItem {
            version: u32::try_from(number(0)?).ok(),
            took: number(1)?,
            logical: number(2)? == 1,
            expires_at,
        })
    }

    fn flush(&mut self) -> Result<Vec<Reply>, Failure> {
        let batch = std::mem::replace(&mut self.batch, self.store.batch());
        self.store.run(batch)
    }

    /// Removes every key that the run made. It needs no SCAN, so it works behind a proxy.
    pub fn clean_up(mut self) -> Result<(), Failure> {
        self.batch = self.store.batch();
        let items = self.written.iter().map(|id| self.key("item:", *id));
        let locks = self.locked.iter().map(|id| self.key("lock:", *id));
        let keys: Vec<Key> = items.chain(locks).collect();
        for keys in keys.chunks(BATCH_KEYS) {
            for key in keys {
                self.batch.delete(key);
            }
            self.flush()?;
        }
        Ok(())
    }
}

impl Engine for LiveEngine<'_> {
    fn start(
        &mut self,
        entries: &mut dyn Iterator<Item = (ItemId, CachedItem)>,
    ) -> Result<(), Failure> {
        // The start is set far enough ahead for the entries to be written first.
        let batches = self.setup.keys.div_ceil(BATCH_KEYS as u32);
        let lead = Duration::from_millis(20)
            + (Duration::from_millis(5) + 2 * self.store.round_trip()) * batches;
        let lead = lead + self.setup.warm_up;
        self.zero = Instant::now() + lead;
        self.zero_ms = time::now() + duration::millis(lead);
        for (id, entry) in entries {
            self.set(id, entry);
            if self.batch.len() == BATCH_KEYS {
                self.store.cancel().check()?;
                self.flush()?;
            }
        }
        self.flush().map(drop)
    }

    fn now(&self) -> Nanos {
        let now = Instant::now();
        nanos(now.saturating_duration_since(self.zero))
            - nanos(self.zero.saturating_duration_since(now))
    }

    fn submit(&mut self, task: TaskId, op: Op) {
        match op {
            Op::Get(id) => self.batch.get(&self.key("item:", id)),
            Op::Set(id, entry) => self.set(id, entry),
            Op::Lock(id, token) => {
                let lease = self.lease(id);
                self.batch.take_lock(&lease);
                self.leases.insert((id, token), lease);
                self.locked.insert(id);
            }
            // A claim that has been forgotten has lapsed, so any other token fails just as it would.
            Op::Unlock(id, token) => {
                let lease = self
                    .leases
                    .remove(&(id, token))
                    .unwrap_or_else(|| self.lease(id));
                self.batch.release_lock(&lease);
            }
        }
        self.asked.push((task, op));
    }

    fn advance(
        &mut self,
        until: Nanos,
        mut resume: impl FnMut(TaskId, Resumption),
    ) -> Result<(), Failure> {
        if self.asked.is_empty() {
            let idle = (until - self.now()).max(0).unsigned_abs();
            return self.store.cancel().sleep(Duration::from_nanos(idle));
        }
        let asked = std::mem::take(&mut self.asked);
        let replies = self.flush()?;
        for ((task, op), reply) in asked.into_iter().zip(replies) {
            let answer = match reply {
                Reply::Bytes(raw) => self.entry(&raw).map_or(Resumption::No, Resumption::Found),
                Reply::Ok | Reply::Int(1) => Resumption::Yes,
                _ => Resumption::No,
            };
            if let Op::Lock(id, token) = op {
                let lapsed = if let Resumption::Yes = answer {
                    self.holders.insert(id, token)
                } else {
                    Some(token)
                };
                if let Some(token) = lapsed {
                    self.leases.remove(&(id, token));
                }
            }
            resume(task, answer);
        }
        Ok(())
    }
}
