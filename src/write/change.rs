//! What an operation decides for one key.

use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

use crate::cache::Report;
use crate::store::{Action, Found, Stored, Swap};

/// Made only if the key still holds what was `found`. `report` is what to say if it is.
pub struct Change {
    pub found: Found,
    pub action: Action,
    pub report: Report,
}

impl Change {
    pub(super) fn swap(&self) -> Swap<'_> {
        Swap {
            found: &self.found,
            action: &self.action,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let new = match &self.action {
            Action::Set(bytes, _) | Action::Fill(_, bytes, _) | Action::Revive(bytes, _) => {
                bytes.len()
            }
            Action::Delete | Action::Unlock { .. } => 0,
        };
        new + self.found.stored.bytes().map_or(0, <[u8]>::len)
    }
}

pub enum Plan {
    Change(Change),
    Leave(Report),
}

impl Plan {
    pub fn change(found: Found, action: Action, report: Report) -> Plan {
        Plan::Change(Change {
            found,
            action,
            report,
        })
    }
}

/// Stands for what a key holds, or for its absence, where the bytes are too many to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest(pub(super) u64);

impl Digest {
    pub const ABSENT: Digest = Digest(0);

    pub fn of(found: &Found) -> Digest {
        match &found.stored {
            Stored::Absent => Digest::ABSENT,
            // The low half of the digest in a backup.
            Stored::Bytes(bytes) | Stored::Collection(_, bytes) => Digest(xxh3_128(bytes) as u64),
            Stored::Other(_) | Stored::Unreadable(_) => Digest(xxh3_64_with_seed(&found.digest, 1)),
        }
    }
}

/// Whether the key holds what the action leaves.
pub(super) fn is_in_place(action: &Action, now: &Stored) -> bool {
    match action {
        Action::Set(..) | Action::Fill(..) => now.bytes_of(action.redis_type()) == action.value(),
        Action::Delete | Action::Unlock { .. } => *now == Stored::Absent,
        Action::Revive(..) => matches!(now, Stored::Other(_) | Stored::Collection(..)),
    }
}
