//! A queue as `--watch` uses it.

use super::keys::DueKey;
use super::own_writes::OwnWrites;
use super::shared::Queue;
use crate::cache::MaxGone;
use crate::event::pass::PassReason;
use crate::key::{Fingerprint, Key};

/// Two copies that disagree on every value would otherwise answer each other's passes for ever.
const MOST_OVERFLOWS: u32 = 2;

impl Queue {
    /// Has the service watch this cache, once it starts.
    pub fn watch(&self) {
        self.contents().own_writes = Some(OwnWrites::default());
    }

    pub fn is_watched(&self) -> bool {
        self.contents().own_writes.is_some()
    }

    /// The keys that were written since the last call, once for each write.
    pub fn take_own_writes(&self) -> Vec<Fingerprint> {
        let now = self.now();
        let taken = self.contents().own_writes.as_mut().map(|own_writes| {
            own_writes.forget_old_mends(now);
            std::mem::take(&mut own_writes.unheard)
        });
        taken.unwrap_or_default()
    }

    /// Someone else has written or deleted these keys. Gives those that are left to a timed pass.
    pub fn suspect(&self, mut keys: Vec<Key>) -> Vec<Key> {
        self.update(|contents, now| {
            let is_full = self.is_full(contents);
            let is_pass_due = contents
                .passes
                .as_ref()
                .is_some_and(|passes| passes.is_wished());
            let Some(own_writes) = &mut contents.own_writes else {
                return Vec::new();
            };
            if !is_full {
                let disputed = keys
                    .extract_if(.., |key| own_writes.is_disputed(key))
                    .collect();
                keys.iter().for_each(|key| contents.keys.suspect(key, now));
                return disputed;
            }
            own_writes.overflows += u32::from(!is_pass_due);
            if own_writes.overflows > MOST_OVERFLOWS {
                return keys;
            }
            self.miss(contents, PassReason::Backlog, now);
            Vec::new()
        })
    }

    /// Whether a key that has no row is now announced as deleted. That holds for one that someone
    /// else has written, as long as a pass could remove as many.
    pub fn takes_for_deleted(&self, due: &DueKey, most: MaxGone) -> bool {
        self.update(|contents, now| {
            let most = most.of(contents.passes.as_ref().map_or(0, |passes| passes.keys));
            let own_writes = contents.own_writes.as_mut().filter(|_| due.is_watched);
            let Some(own_writes) = own_writes.filter(|own| own.removals < most) else {
                return false;
            };
            own_writes.removals += 1;
            contents.keys.announce_found(&due.key, None, true, now);
            true
        })
    }
}
