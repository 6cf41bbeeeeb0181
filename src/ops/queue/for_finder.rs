//! A queue as the thread uses it that turns clues into keys.

use super::clues::DueClues;
use super::shared::{Queue, UNANSWERED};
use crate::cancel::{Cancel, POLL};
use crate::error::Failure;
use crate::key::Key;
use crate::time;

const MOST_CLUES: usize = 10_000;
const KEYS_AT_ONCE: usize = 1000;

impl Queue {
    /// Waits for some to be due. Each group must then be settled.
    pub fn take_clues(&self, cancel: &Cancel) -> Vec<DueClues> {
        self.wait(
            &self.clues_due,
            |contents| contents.clues.next_due(),
            cancel,
        );
        self.update(|contents, now| contents.clues.take_due(now, MOST_CLUES))
    }

    /// Adds keys that the clues have led to, as fast as the worker makes room for them.
    pub fn add_found(&self, due: &DueClues, keys: &[Key], cancel: &Cancel) -> Result<(), Failure> {
        let changed_at = due.tickets.iter().filter_map(|one| one.changed_at).min();
        let are_deleted = due.tickets.iter().any(|one| one.is_deleted);
        let at = changed_at.unwrap_or_else(time::now);
        for keys in keys.chunks(KEYS_AT_ONCE) {
            while self.is_long_by(|contents| contents.keys.bytes()) {
                cancel.sleep(POLL)?;
            }
            self.update(|contents, now| {
                if self.admits(contents, at, if are_deleted { keys.len() } else { 0 }, now) {
                    for key in keys {
                        contents.note_change(key);
                        contents
                            .keys
                            .announce_found(key, changed_at, are_deleted, now);
                    }
                }
            });
        }
        Ok(())
    }

    pub fn settle_clues(&self, due: &DueClues, has_failed: bool) {
        self.update(|contents, now| {
            let setback = has_failed.then_some(UNANSWERED);
            for ticket in &due.tickets {
                let tickets = &mut contents.clues.tickets;
                tickets.settle(&ticket.key, ticket.changed_at, setback, now);
            }
        });
    }
}
