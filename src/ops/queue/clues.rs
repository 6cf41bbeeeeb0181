//! The changed rows of one cache whose keys are still to be found.
//!
//! A clue waits as a key does: it is held once, spaced if it is hot, tried again after a failure,
//! and gets a second look.

use std::sync::Arc;

use super::keys::{DueKey, KeyQueue};
use crate::source::{Clue, KeySearch};

/// Before each clue stands the number of its search, which is 0 for a scan.
const NUMBER_BYTES: usize = size_of::<usize>();

#[derive(Default)]
pub struct ClueQueue {
    pub tickets: KeyQueue,
    searches: Vec<Arc<KeySearch>>,
}

/// Clues whose turn has come, and whose keys are found together.
pub struct DueClues {
    /// `None` for a scan of the cache.
    pub search: Option<Arc<KeySearch>>,
    pub clues: Vec<Clue>,
    pub(super) tickets: Vec<DueKey>,
}

impl ClueQueue {
    pub fn new(recheck: i64) -> ClueQueue {
        ClueQueue {
            tickets: KeyQueue::new(recheck),
            searches: Vec::new(),
        }
    }

    pub fn next_due(&self) -> i64 {
        self.tickets.next_due().unwrap_or(i64::MAX)
    }

    pub fn announce(
        &mut self,
        search: Option<Arc<KeySearch>>,
        clues: &[Clue],
        at: i64,
        are_deleted: bool,
        now: i64,
    ) {
        let number = search.map_or(0, |search| {
            let known = self
                .searches
                .iter()
                .position(|one| Arc::ptr_eq(one, &search));
            1 + known.unwrap_or_else(|| {
                self.searches.push(search);
                self.searches.len() - 1
            })
        });
        for clue in clues {
            let ticket = [&number.to_le_bytes()[..], &clue.0].concat();
            self.tickets.announce(&ticket, at, are_deleted, now);
        }
    }

    /// New clues are kept apart from repeats, whose keys are no news. One scan serves both.
    pub fn take_due(&mut self, now: i64, most: usize) -> Vec<DueClues> {
        let mut groups: Vec<((usize, bool), DueClues)> = Vec::new();
        for ticket in self.tickets.take_due(now, most) {
            let Some((number, clue)) = ticket.key.split_first_chunk::<NUMBER_BYTES>() else {
                continue;
            };
            let number = usize::from_le_bytes(*number);
            let kind = (number, number > 0 && ticket.changed_at.is_some());
            let known = groups.iter().position(|(other, _)| *other == kind);
            let index = known.unwrap_or_else(|| {
                let group = DueClues {
                    search: number.checked_sub(1).map(|at| self.searches[at].clone()),
                    clues: Vec::new(),
                    tickets: Vec::new(),
                };
                groups.push((kind, group));
                groups.len() - 1
            });
            groups[index].1.clues.push(Clue(clue.to_vec()));
            groups[index].1.tickets.push(ticket);
        }
        groups.into_iter().map(|(_, group)| group).collect()
    }
}
