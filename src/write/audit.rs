//! Makes sure, at the end of a run, that what Redis acknowledged is still there.
//!
//! A restart, a failover or an eviction takes acknowledged writes without any error. A key that is
//! back at the value that a write replaced is written again. One that holds anything else may have
//! been rolled back further or written since, so it is left, and the run fails.

use super::change::{Digest, is_in_place};
use super::servers::Servers;
use crate::error::Failure;
use crate::key::Key;
use crate::run::Run;
use crate::store::{
    Action, BATCH_BYTES, Deployment, Details, Found, KeyReader, Pace, Store, Stored, Swap, Ttl,
    Wanted,
};
use crate::text::{count, list, number};

const MOST_PASSES: usize = 4;
const MOST_EXAMPLES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum AuditPurpose {
    /// Every key is to exist, so an absent one was lost, and evictions matter.
    Fill,
    /// An absent key may have been deleted on purpose.
    Edit,
}

pub struct Written {
    pub key: Key,
    /// What it replaced, where that was read.
    pub before: Option<Digest>,
    /// With what is left of its TTL.
    pub action: Action,
}

pub type Writes<'a> = Box<dyn Iterator<Item = Result<Written, Failure>> + 'a>;

/// Writes that can be listed again.
pub trait WriteRecord {
    fn replay(&mut self) -> Result<Writes<'_>, Failure>;

    /// Tells the values that will do in place of the one that was written.
    fn tolerance(&self) -> Box<dyn Fn(&Found) -> bool> {
        Box::new(|_| false)
    }

    /// How many keys it left absent, taking them for deleted by someone.
    fn taken_for_deleted(&self) -> u64 {
        0
    }

    /// Learns how many of its writes did not hold, and were not made again.
    fn lost(&mut self, _keys: u64) {}

    /// Learns that, after a rollback, every write that it listed is in place.
    fn recovered(&mut self) {}
}

/// What the servers went through.
#[derive(Clone, Copy)]
struct Suspicion {
    purpose: AuditPurpose,
    rolled_back: bool,
    /// `None` where they do not say.
    evicted: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum KeyAudit {
    InPlace,
    WriteAgain,
    Absent,
    Different,
}

impl Suspicion {
    fn is_any(&self) -> bool {
        self.rolled_back || self.purpose == AuditPurpose::Fill && self.evicted != Some(false)
    }

    fn judge(&self, written: &Written, now: &Found) -> KeyAudit {
        let has_ended = matches!(
            written.action,
            Action::Set(_, Ttl::Millis(..=0))
                | Action::Fill(_, _, Ttl::Millis(..=0))
                | Action::Revive(_, Some(..=0))
        );
        let is_absent = now.stored == Stored::Absent;
        if is_in_place(&written.action, &now.stored) || has_ended && is_absent {
            return KeyAudit::InPlace;
        }
        let is_missed = is_absent && self.purpose == AuditPurpose::Fill;
        // Writing into a full server again would only evict something else.
        if is_missed && (!self.rolled_back || self.evicted == Some(true)) {
            KeyAudit::Absent
        } else if !self.rolled_back {
            KeyAudit::InPlace
        } else if is_missed || written.before == Some(Digest::of(now)) {
            KeyAudit::WriteAgain
        } else {
            KeyAudit::Different
        }
    }
}

#[derive(Default)]
struct Shortfall {
    written_again: u64,
    absent: u64,
    different: u64,
    examples: Vec<Key>,
}

/// What the servers went through, although every write is now in place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum History {
    Unbroken,
    RolledBack,
}

pub(super) fn audit(
    store: &mut Store,
    before: &Servers,
    purpose: AuditPurpose,
    records: &mut [&mut dyn WriteRecord],
    run: &Run,
) -> Result<History, Failure> {
    let mut history = History::Unbroken;
    // The store's count of faults when a pass last found every key in place.
    let mut confirmed_at = None;
    for _ in 0..MOST_PASSES {
        store.settle()?;
        let has_one_address = matches!(store.deployment(), Deployment::Single | Deployment::Proxy);
        let is_undisturbed = has_one_address && store.faults() == before.faults;
        if confirmed_at == Some(store.faults()) || is_undisturbed && purpose == AuditPurpose::Edit {
            return Ok(history);
        }
        let now = before.ask_again(store)?;
        let suspicion = Suspicion {
            purpose,
            rolled_back: now.may_have_rolled_back(before),
            evicted: now.have_evicted(before),
        };
        if !suspicion.is_any() {
            return Ok(history);
        }
        let keys = records
            .iter()
            .map(|record| record.taken_for_deleted())
            .sum();
        if keys > 0 && suspicion.evicted == Some(true) {
            return Err(Failure::failed(format!(
                "{} vanished while Redis was evicting, and may have been deleted on purpose, so they were left out",
                count(keys, "key")
            ))
            .fix("raise maxmemory, and run it again"));
        }
        if suspicion.rolled_back {
            history = History::RolledBack;
            run.note(
                "a primary restarted or changed during the run, so every key is being checked",
            );
        }
        run.stage("confirming", None);
        let mut shortfall = Shortfall::default();
        for record in records.iter_mut() {
            let lost_before = shortfall.absent + shortfall.different;
            pass(store, *record, suspicion, &mut shortfall, run)?;
            record.lost(shortfall.absent + shortfall.different - lost_before);
        }
        match shortfall.verdict(suspicion)? {
            0 => confirmed_at = Some(now.faults),
            keys => run.note(format!("wrote {} again", count(keys, "lost key"))),
        }
        if suspicion.rolled_back && confirmed_at == Some(now.faults) {
            records.iter_mut().for_each(|record| record.recovered());
        }
    }
    Err(
        Failure::failed("keys or connections kept being lost while the writes were checked")
            .fix("run the command again when the servers have settled"),
    )
}

impl Shortfall {
    /// How many keys were written again, if no other is amiss.
    fn verdict(self, suspicion: Suspicion) -> Result<u64, Failure> {
        let keys = self.absent + self.different;
        let examples = self.examples;
        if keys == 0 {
            Ok(self.written_again)
        } else if self.different > 0 {
            Err(Failure::failed(format!(
                "after a restart or a failover, {} did not hold what was written ({})",
                count(keys, "key"),
                list(examples)
            ))
            .fix("they were rolled back, or someone has written them since; run the command again"))
        } else if suspicion.evicted == Some(true) {
            Err(Failure::failed(format!(
                "{} of the keys were evicted during the load ({})",
                number(keys),
                list(examples)
            ))
            .fix("raise maxmemory, or load less"))
        } else {
            Err(Failure::failed(format!(
                "{} of the keys are gone since they were written ({})",
                number(keys),
                list(examples)
            ))
            .fix("check whether the servers are evicting keys"))
        }
    }
}

fn pass(
    store: &mut Store,
    record: &mut dyn WriteRecord,
    suspicion: Suspicion,
    shortfall: &mut Shortfall,
    run: &Run,
) -> Result<(), Failure> {
    let will_do = record.tolerance();
    let mut writes = record.replay()?;
    let mut feed = |_: &mut Store, most| {
        let mut wanted = Vec::new();
        let mut bytes = 0;
        while wanted.len() < most
            && bytes < BATCH_BYTES
            && let Some(written) = writes.next().transpose()?
        {
            bytes += written.action.value().map_or(0, <[u8]>::len);
            wanted.push(Wanted::new(written.key.clone(), written));
        }
        Ok((!wanted.is_empty()).then_some(wanted))
    };
    let details = Details {
        digests: true,
        ..Details::default()
    };
    let mut reader = KeyReader::new(details, Pace::unlimited());
    while let Some(batch) = reader.next(store, &mut feed)? {
        run.advance(batch.len() as u64);
        let mut swaps = Vec::new();
        for (found, written) in &batch {
            found.stored.readable()?;
            match suspicion.judge(written, found) {
                KeyAudit::InPlace => continue,
                KeyAudit::WriteAgain | KeyAudit::Different if will_do(found) => continue,
                KeyAudit::WriteAgain => {
                    swaps.push(Swap {
                        found,
                        action: &written.action,
                    });
                    continue;
                }
                KeyAudit::Absent => shortfall.absent += 1,
                KeyAudit::Different => shortfall.different += 1,
            }
            if shortfall.examples.len() < MOST_EXAMPLES {
                shortfall.examples.push(found.key.clone());
            }
        }
        // The next pass shows what became of these.
        shortfall.written_again += swaps.len() as u64;
        let writing = store.begin_swap(&swaps);
        if let Some(failure) = store.end_write(writing).failure {
            return Err(failure);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::KeyAudit::*;
    use super::*;

    fn holding(value: Option<&str>) -> Found {
        let stored = value.map_or(Stored::Absent, |value| Stored::Bytes(value.into()));
        Found::new(b"key".to_vec(), stored)
    }

    /// For a key that holds the new value, the old one, a third one, and nothing.
    fn findings(
        purpose: AuditPurpose,
        rolled_back: bool,
        evicted: bool,
        action: Action,
    ) -> [KeyAudit; 4] {
        let suspicion = Suspicion {
            purpose,
            rolled_back,
            evicted: Some(evicted),
        };
        let written = Written {
            key: b"key".to_vec(),
            before: Some(Digest::of(&holding(Some("old")))),
            action,
        };
        [Some("new"), Some("old"), Some("third"), None]
            .map(|now| suspicion.judge(&written, &holding(now)))
    }

    fn set(ttl: Ttl) -> Action {
        Action::Set(b"new".to_vec(), ttl)
    }

    #[test]
    fn after_a_rollback_an_edit_is_repeated_only_over_what_it_replaced() {
        let found = findings(AuditPurpose::Edit, true, false, set(Ttl::Never));
        assert_eq!(found, [InPlace, WriteAgain, Different, Different]);
        let found = findings(AuditPurpose::Edit, true, false, Action::Delete);
        assert_eq!(found, [Different, WriteAgain, Different, InPlace]);
    }

    #[test]
    fn a_fill_writes_absent_keys_again_unless_they_were_evicted() {
        let found = findings(AuditPurpose::Fill, true, false, set(Ttl::Never));
        assert_eq!(found, [InPlace, WriteAgain, Different, WriteAgain]);
        assert_eq!(
            findings(AuditPurpose::Fill, true, true, set(Ttl::Never))[3],
            Absent
        );
    }

    #[test]
    fn without_a_rollback_other_values_are_newer_ones() {
        let found = findings(AuditPurpose::Fill, false, true, set(Ttl::Never));
        assert_eq!(found, [InPlace, InPlace, InPlace, Absent]);
    }

    #[test]
    fn a_key_whose_ttl_has_ended_is_not_missed() {
        assert_eq!(
            findings(AuditPurpose::Fill, true, false, set(Ttl::Millis(-5)))[3],
            InPlace
        );
    }
}
