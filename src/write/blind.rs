//! The fast path of a plain `preheat`: writes that compare nothing, many batches in flight.

use std::collections::VecDeque;

use super::change::is_in_place;
use super::lost_reply::{self, MOST_SENDS, Sight, Verdict};
use crate::error::Failure;
use crate::store::{Overwrite, Store, Writing};

/// A batch of keys with their values.
pub trait KeyValues {
    fn overwrites(&self) -> Vec<Overwrite<'_>>;
}

pub struct Blind<R> {
    in_flight: VecDeque<(Writing, R)>,
}

/// A batch that has been seen through.
pub struct Landed<R> {
    pub rows: R,
    pub written: u64,
    pub ended: Result<(), Failure>,
}

impl<R: KeyValues> Blind<R> {
    pub fn new() -> Blind<R> {
        Blind {
            in_flight: VecDeque::new(),
        }
    }

    pub fn batches_in_flight(&self) -> usize {
        self.in_flight.len()
    }

    pub fn send(&mut self, store: &mut Store, rows: R) {
        let writing = store.begin_overwrite(&rows.overwrites());
        self.in_flight.push_back((writing, rows));
    }

    /// Waits for the oldest batch, if there is one.
    pub fn receive(&mut self, store: &mut Store) -> Option<Landed<R>> {
        let (writing, rows) = self.in_flight.pop_front()?;
        let mut written = 0;
        let ended = see_through(store, writing, &rows, &mut written);
        Some(Landed {
            rows,
            written,
            ended,
        })
    }
}

fn see_through(
    store: &mut Store,
    writing: Writing,
    rows: &impl KeyValues,
    written: &mut u64,
) -> Result<(), Failure> {
    let mut answers = store.end_write(writing);
    if answers.failure.is_none() && answers.each.iter().all(|one| *one == Some(true)) {
        *written = answers.each.len() as u64;
        return Ok(());
    }
    let mut writes = rows.overwrites();
    let mut unknown = 0;
    for sends in 1.. {
        let mut unanswered = Vec::new();
        for (write, answer) in std::mem::take(&mut writes).into_iter().zip(&answers.each) {
            match answer {
                Some(true) => *written += 1,
                Some(false) => writes.push(write),
                None => unanswered.push(write),
            }
        }
        if let Some(failure) = answers.failure {
            return Err(failure);
        }
        if sends == MOST_SENDS {
            writes.extend(unanswered);
            break;
        }
        let keys = unanswered.iter().map(|write| write.key.to_vec()).collect();
        let verdicts = lost_reply::investigate(store, keys, |index, now| {
            if is_in_place(&unanswered[index].action(), &now.stored) {
                Sight::Alike
            } else {
                Sight::Ambiguous
            }
        })?;
        for (write, (now, verdict)) in unanswered.into_iter().zip(verdicts) {
            let has_no_ttl = write.ttl.is_none() && now.ttl.is_none();
            if is_in_place(&write.action(), &now.stored) && has_no_ttl {
                *written += 1;
            } else if verdict == Verdict::Repeat {
                writes.push(write);
            } else {
                unknown += 1;
            }
        }
        if writes.is_empty() {
            break;
        }
        let writing = store.begin_overwrite_singly(&writes);
        answers = store.end_write(writing);
    }
    match unknown + writes.len() as u64 {
        0 => Ok(()),
        keys => Err(lost_reply::unconfirmed(keys)),
    }
}
