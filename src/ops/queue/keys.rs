//! The keys of one cache that are to be looked at, each with its time.
//!
//! It is pure. Times are milliseconds on any clock that does not go back.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::backoff::Backoff;
use crate::cache::Outcome;
use crate::error::Exit;
use crate::key::{Fingerprint, Key};

/// What holding a key costs, besides its own bytes.
const BYTES_A_KEY: usize = 140;
/// A key that changes again this soon after a look is hot, and its looks are spaced.
const HOT_WITHIN: i64 = 100;
/// How long a key that gets no second look is remembered, so that it can be seen to be hot.
const MEMORY: i64 = 1000;

/// Why a key is still not known to be right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Setback {
    pub outcome: Outcome,
    pub exit: Exit,
}

impl Setback {
    /// Otherwise someone else was at work on the key.
    pub fn is_failure(self) -> bool {
        matches!(self.outcome, Outcome::Failed | Outcome::Refused)
    }
}

/// A key whose turn has come.
#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
pub struct DueKey {
    pub key: Key,
    /// A feed has named it. Otherwise only a pass has.
    pub is_announced: bool,
    /// Only `--watch` has.
    pub is_watched: bool,
    pub is_deleted: bool,
    /// It has changed since its last look.
    pub is_new: bool,
    /// The time of the oldest change that has not reached the cache, since the epoch.
    pub changed_at: Option<i64>,
    /// When a pass mended it, if no change has come since to explain that.
    pub mended_at: Option<i64>,
    pub tries: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Changed,
    /// For a second look, or another try.
    Repeat,
    /// Out of the queue's order, while someone has the key's lock.
    WithWorker,
    WithPass,
}

#[expect(clippy::struct_excessive_bools, reason = "each is a fact of its own")]
struct Ticket {
    key: Box<[u8]>,
    place: Place,
    due: i64,
    /// Since when it has been waiting. A second look waits from when it is due.
    since: i64,
    changed_at: Option<i64>,
    last_look: i64,
    setback: Option<Setback>,
    tries: u32,
    /// How many looks in a row have followed each other closely.
    heat: u8,
    is_announced: bool,
    is_deleted: bool,
    is_mended: bool,
    /// It was named again while it was being looked at.
    is_outdated: bool,
    needs_second_look: bool,
    is_watched: bool,
    /// It needs no look, and is here so that it can be seen to be hot.
    is_only_remembered: bool,
}

#[derive(Default)]
pub struct KeyQueue {
    /// 0 for no second look.
    recheck: i64,
    tickets: HashMap<Fingerprint, Ticket>,
    changed: BTreeSet<(i64, Fingerprint)>,
    repeats: BTreeSet<(i64, Fingerprint)>,
    bytes: usize,
}

impl KeyQueue {
    pub fn new(recheck: i64) -> KeyQueue {
        KeyQueue {
            recheck,
            ..KeyQueue::default()
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The changed keys that have not had their first look.
    pub fn backlog(&self) -> usize {
        self.changed.len()
    }

    pub fn next_due(&self) -> Option<i64> {
        let firsts = [self.changed.first(), self.repeats.first()];
        firsts.into_iter().flatten().map(|(due, _)| *due).min()
    }

    /// The same for the changed keys alone. `i64::MAX` if there are none.
    pub fn next_change_due(&self) -> i64 {
        self.changed.first().map_or(i64::MAX, |(due, _)| *due)
    }

    /// For each key that is not known to be right: since when, and what has kept it so.
    pub fn waiting(&self) -> impl Iterator<Item = (i64, Option<Setback>)> {
        let tickets = self.tickets.values();
        let waiting = tickets.filter(|ticket| !ticket.is_only_remembered);
        waiting.map(|ticket| (ticket.since, ticket.setback))
    }

    /// The keys whose announced deletion has not been seen to.
    pub fn deletions(&self) -> u64 {
        let tickets = self.tickets.values();
        tickets.filter(|ticket| ticket.is_deleted).count() as u64
    }

    pub fn fingerprints(&self) -> impl Iterator<Item = Fingerprint> {
        self.tickets.keys().copied()
    }

    /// A feed has named the key. `changed_at` is since the epoch.
    pub fn announce(&mut self, key: &[u8], changed_at: i64, is_deleted: bool, now: i64) {
        let (id, ticket) = self.ticket(key, now);
        ticket.changed_at.get_or_insert(changed_at);
        ticket.is_announced = true;
        ticket.is_deleted |= is_deleted;
        ticket.is_mended = false;
        self.bring_forward(id, Place::Changed, now);
    }

    /// A clue has led to the key. The clue gets the second look, which finds the key again and has
    /// no `changed_at`.
    pub fn announce_found(
        &mut self,
        key: &[u8],
        changed_at: Option<i64>,
        is_deleted: bool,
        now: i64,
    ) {
        let was_here = self.tickets.contains_key(&Fingerprint::of(key));
        let (id, ticket) = self.ticket(key, now);
        ticket.changed_at = ticket.changed_at.or(changed_at);
        ticket.is_announced = true;
        ticket.is_deleted |= is_deleted;
        ticket.is_mended = false;
        let place = match ticket.changed_at {
            Some(_) => Place::Changed,
            None => Place::Repeat,
        };
        self.bring_forward(id, place, now).needs_second_look = was_here;
    }

    /// Someone else has written the key, or may yet. One that is failing keeps to its pauses.
    pub fn suspect(&mut self, key: &[u8], due: i64) {
        let is_new = !self.tickets.contains_key(&Fingerprint::of(key));
        let (id, ticket) = self.ticket(key, due);
        ticket.is_watched |= is_new;
        if ticket.place != Place::Changed && !ticket.setback.is_some_and(Setback::is_failure) {
            self.bring_forward(id, Place::Repeat, due);
        }
    }

    /// A pass wants to reload the key, and must then [`Self::settle`] it. One that is here already
    /// is left to the queue, and the error tells how it has fared.
    pub fn claim(&mut self, key: &[u8], now: i64) -> Result<(), Option<Setback>> {
        let id = Fingerprint::of(key);
        let Some(ticket) = self.tickets.get(&id) else {
            self.ticket(key, now);
            self.put(id, Place::WithPass, now);
            return Ok(());
        };
        let setback = ticket.setback;
        if setback.is_none() && ticket.place != Place::Changed {
            self.bring_forward(id, Place::Repeat, now);
        }
        Err(setback)
    }

    /// The keys that the pass has claimed and not settled.
    pub fn claimed(&self) -> Vec<Key> {
        let tickets = self.tickets.values();
        let claimed = tickets.filter(|ticket| ticket.place == Place::WithPass);
        claimed.map(|ticket| ticket.key.to_vec()).collect()
    }

    pub fn is_claimed(&self, key: &[u8]) -> bool {
        let ticket = self.tickets.get(&Fingerprint::of(key));
        ticket.is_some_and(|ticket| ticket.place == Place::WithPass)
    }

    /// A pass has mended the key, perhaps ahead of the feed. It is looked at again at `due`.
    pub fn await_change(&mut self, key: &[u8], now: i64, due: i64) {
        if !self.tickets.contains_key(&Fingerprint::of(key)) {
            let (id, ticket) = self.ticket(key, due);
            ticket.is_mended = true;
            ticket.last_look = now;
            self.put(id, Place::Repeat, due);
        }
    }

    /// Changes go before repeats. Each key must then be settled.
    pub fn take_due(&mut self, now: i64, most: usize) -> Vec<DueKey> {
        let mut taken = Vec::new();
        while taken.len() < most {
            let is_due = |first: &&(i64, Fingerprint)| first.0 <= now;
            let changed = self.changed.first().filter(is_due);
            let Some(&(_, id)) = changed.or(self.repeats.first().filter(is_due)) else {
                break;
            };
            if self.tickets[&id].is_only_remembered {
                self.remove(id);
                continue;
            }
            let is_new = self.tickets[&id].place == Place::Changed;
            let ticket = self.put(id, Place::WithWorker, now);
            taken.push(DueKey {
                key: ticket.key.to_vec(),
                is_announced: ticket.is_announced,
                is_watched: ticket.is_watched && !ticket.is_announced,
                is_deleted: ticket.is_deleted,
                is_new,
                changed_at: ticket.changed_at.take(),
                mended_at: std::mem::take(&mut ticket.is_mended).then_some(ticket.last_look),
                tries: ticket.tries,
            });
        }
        if self.tickets.is_empty() {
            self.tickets.shrink_to_fit();
        }
        taken
    }

    /// Ends a look. With no setback the key is right, and leaves after any second look.
    pub fn settle(
        &mut self,
        key: &[u8],
        changed_at: Option<i64>,
        setback: Option<Setback>,
        now: i64,
    ) {
        let id = Fingerprint::of(key);
        let Some(ticket) = self.tickets.get_mut(&id) else {
            return;
        };
        let began = ticket.due;
        let spacing = Backoff::BUSY.millis(ticket.heat.into());
        let is_hot = now <= ticket.last_look + spacing + HOT_WITHIN;
        ticket.heat = if is_hot {
            ticket.heat.saturating_add(1)
        } else {
            0
        };
        ticket.last_look = now;
        let is_same_kind =
            setback.map(Setback::is_failure) == ticket.setback.map(Setback::is_failure);
        let tries_before = if is_same_kind { ticket.tries } else { 0 };
        ticket.tries = setback.map_or(0, |_| tries_before.saturating_add(1));
        ticket.setback = setback;
        let is_outdated = std::mem::take(&mut ticket.is_outdated);
        let place = match ticket.changed_at {
            Some(_) => Place::Changed,
            None => Place::Repeat,
        };
        if setback.is_some() {
            ticket.changed_at = changed_at.or(ticket.changed_at);
        } else {
            ticket.since = began;
            ticket.is_deleted &= is_outdated;
        }

        if is_outdated {
            let due = now + Backoff::BUSY.millis(ticket.heat.into());
            self.put(id, place, due);
        } else if let Some(setback) = setback {
            let backoff = if setback.is_failure() {
                Backoff::FAILURE
            } else {
                Backoff::CONTENTION
            };
            let due = now + backoff.millis(ticket.tries);
            self.put(id, Place::Repeat, due);
        } else if std::mem::take(&mut ticket.needs_second_look) {
            ticket.is_only_remembered = self.recheck == 0;
            let later = if self.recheck == 0 {
                MEMORY
            } else {
                self.recheck
            };
            let due = now.saturating_add(later);
            self.put(id, Place::Repeat, due).since = due;
        } else {
            self.remove(id);
        }
    }

    /// Forgets the keys that wait, because a pass will see to them. Gives the number of deletions
    /// among them.
    pub fn clear(&mut self) -> u64 {
        let before = self.deletions();
        let waiting = std::mem::take(&mut self.changed).into_iter();
        for (_, id) in waiting.chain(std::mem::take(&mut self.repeats)) {
            self.remove(id);
        }
        self.tickets.shrink_to_fit();
        before - self.deletions()
    }

    fn ticket(&mut self, key: &[u8], since: i64) -> (Fingerprint, &mut Ticket) {
        let id = Fingerprint::of(key);
        let ticket = self.tickets.entry(id).or_insert_with(|| {
            self.bytes += key.len() + BYTES_A_KEY;
            Ticket {
                key: key.into(),
                place: Place::Repeat,
                due: i64::MAX,
                since,
                changed_at: None,
                last_look: i64::MIN,
                setback: None,
                tries: 0,
                heat: 0,
                is_announced: false,
                is_deleted: false,
                is_mended: false,
                is_outdated: false,
                needs_second_look: false,
                is_watched: false,
                is_only_remembered: false,
            }
        });
        (id, ticket)
    }

    /// Makes a key due as soon as the spacing of hot keys allows.
    fn bring_forward(&mut self, id: Fingerprint, place: Place, now: i64) -> &mut Ticket {
        let ticket = self.tickets.get_mut(&id).expect("it has a ticket");
        ticket.is_only_remembered = false;
        ticket.needs_second_look = ticket.is_announced;
        ticket.since = ticket.since.min(now);
        if matches!(ticket.place, Place::WithWorker | Place::WithPass) {
            ticket.is_outdated = true;
            let (place, due) = (ticket.place, ticket.due);
            return self.put(id, place, due);
        }
        let spaced = ticket.last_look + Backoff::BUSY.millis(ticket.heat.into());
        let due = ticket.due.min(now.max(spaced));
        self.put(id, place, due)
    }

    fn put(&mut self, id: Fingerprint, place: Place, due: i64) -> &mut Ticket {
        let ticket = self.tickets.get_mut(&id).expect("it has a ticket");
        match ticket.place {
            Place::Changed => _ = self.changed.remove(&(ticket.due, id)),
            Place::Repeat => _ = self.repeats.remove(&(ticket.due, id)),
            Place::WithWorker | Place::WithPass => {}
        }
        match place {
            Place::Changed => _ = self.changed.insert((due, id)),
            Place::Repeat => _ = self.repeats.insert((due, id)),
            Place::WithWorker | Place::WithPass => {}
        }
        ticket.place = place;
        ticket.due = due;
        ticket
    }

    fn remove(&mut self, id: Fingerprint) {
        self.bytes -= self.put(id, Place::WithWorker, 0).key.len() + BYTES_A_KEY;
        self.tickets.remove(&id);
    }
}
