//! When each changed key is to be looked at: at once, again if that failed, and once more later.
//!
//! It is pure. Times are milliseconds on any clock that does not go back.

use std::collections::{BTreeSet, HashMap};

use crate::key::{Fingerprint, Key};

/// More than these wait in the feed.
const MOST_KEYS: usize = 200_000;
/// A key that changes again this soon after a look is hot.
const HOT_WITHIN: i64 = 100;
/// A hot key waits twice as long before each next look, between these bounds.
const SHORTEST_PAUSE: i64 = 10;
const LONGEST_HOT_PAUSE: i64 = 250;
const LONGEST_RETRY_PAUSE: i64 = 1000;
/// These take about half a minute, which outlasts the usual lease of a lock.
const MOST_TRIES: u8 = 36;
/// How long a key that gets no second look is remembered, so that it can be seen to be hot.
const MEMORY: i64 = 1000;

/// A cache's number, and a key.
pub type Id = (usize, Fingerprint);

/// A key whose turn has come.
pub struct Look {
    pub cache: usize,
    pub key: Key,
    /// The time of the oldest change that has not reached the cache, since the epoch.
    pub changed_at: Option<i64>,
    /// It is a second look, or another try.
    pub is_repeat: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    First,
    Recheck,
}

struct Entry {
    key: Box<[u8]>,
    changed_at: Option<i64>,
    stage: Stage,
    due: i64,
    last_look: i64,
    /// The least time between this key's looks.
    pause: i32,
    tries: u8,
}

pub struct Schedule {
    /// 0 for no second look.
    recheck: i64,
    entries: HashMap<Id, Entry>,
    first_looks: BTreeSet<(i64, Id)>,
    rechecks: BTreeSet<(i64, Id)>,
}

impl Schedule {
    pub fn new(recheck: i64) -> Schedule {
        Schedule {
            recheck,
            entries: HashMap::new(),
            first_looks: BTreeSet::new(),
            rechecks: BTreeSet::new(),
        }
    }

    /// How many more keys it should be given.
    pub fn room(&self) -> usize {
        MOST_KEYS.saturating_sub(self.entries.len())
    }

    /// The keys that have not had their first look.
    pub fn backlog(&self) -> usize {
        self.first_looks.len()
    }

    pub fn is_done(&self) -> bool {
        self.first_looks.is_empty() && (self.recheck == 0 || self.rechecks.is_empty())
    }

    pub fn knows(&self, id: Id) -> bool {
        self.entries.contains_key(&id)
    }

    pub fn next_due(&self) -> Option<i64> {
        let firsts = [self.first_looks.first(), self.rechecks.first()];
        firsts.into_iter().flatten().map(|(due, _)| *due).min()
    }

    pub fn add(&mut self, cache: usize, key: Key, changed_at: Option<i64>, now: i64) {
        let id = (cache, Fingerprint::of(&key));
        let entry = self.entries.entry(id).or_insert_with(|| Entry {
            key: key.into(),
            changed_at: None,
            stage: Stage::First,
            due: i64::MAX,
            last_look: i64::MIN,
            pause: 0,
            tries: 0,
        });
        entry.changed_at = entry.changed_at.or(changed_at);
        let pause = i64::from(entry.pause).min(LONGEST_HOT_PAUSE);
        let mut due = now.max(entry.last_look + pause);
        if entry.stage == Stage::First {
            due = due.min(entry.due);
        }
        self.queue(id, Stage::First, due);
    }

    /// First looks go before second ones. Each must be answered by `succeeded` or `failed`.
    pub fn take_due(&mut self, now: i64, most: usize) -> Vec<Look> {
        let mut looks = Vec::new();
        while looks.len() < most {
            let Some(id) =
                pop_due(&mut self.first_looks, now).or_else(|| pop_due(&mut self.rechecks, now))
            else {
                break;
            };
            let entry = &self.entries[&id];
            if entry.stage == Stage::Recheck && self.recheck == 0 {
                self.entries.remove(&id);
                continue;
            }
            looks.push(Look {
                cache: id.0,
                key: entry.key.to_vec(),
                changed_at: entry.changed_at,
                is_repeat: entry.stage == Stage::Recheck || entry.tries > 0,
            });
        }
        looks
    }

    pub fn succeeded(&mut self, look: &Look, now: i64) {
        let id = (look.cache, Fingerprint::of(&look.key));
        let Some(entry) = self.entries.get_mut(&id) else {
            return;
        };
        if entry.stage == Stage::Recheck {
            self.entries.remove(&id);
            return;
        }
        let pause = i64::from(entry.pause);
        let is_hot = entry.tries == 0 && now <= entry.last_look + pause + HOT_WITHIN;
        entry.pause = if is_hot {
            doubled(pause, LONGEST_HOT_PAUSE)
        } else {
            0
        };
        entry.last_look = now;
        entry.changed_at = None;
        entry.tries = 0;
        let later = if self.recheck == 0 {
            MEMORY
        } else {
            self.recheck
        };
        self.queue(id, Stage::Recheck, now.saturating_add(later));
    }

    /// False if the key has now been given up.
    pub fn failed(&mut self, look: &Look, now: i64) -> bool {
        let id = (look.cache, Fingerprint::of(&look.key));
        let Some(entry) = self.entries.get_mut(&id) else {
            return false;
        };
        entry.tries += 1;
        if entry.tries >= MOST_TRIES {
            self.entries.remove(&id);
            return false;
        }
        entry.pause = doubled(i64::from(entry.pause), LONGEST_RETRY_PAUSE);
        entry.last_look = now;
        let due = now + i64::from(entry.pause);
        self.queue(id, Stage::First, due);
        true
    }

    /// Forgets a cache's keys, because a pass will see to them.
    pub fn clear(&mut self, cache: usize) {
        self.entries.retain(|id, _| id.0 != cache);
        self.entries.shrink_to_fit();
        self.first_looks.retain(|(_, id)| id.0 != cache);
        self.rechecks.retain(|(_, id)| id.0 != cache);
    }

    fn queue(&mut self, id: Id, stage: Stage, due: i64) {
        let Some(entry) = self.entries.get_mut(&id) else {
            return;
        };
        match entry.stage {
            Stage::First => self.first_looks.remove(&(entry.due, id)),
            Stage::Recheck => self.rechecks.remove(&(entry.due, id)),
        };
        entry.stage = stage;
        entry.due = due;
        match stage {
            Stage::First => self.first_looks.insert((due, id)),
            Stage::Recheck => self.rechecks.insert((due, id)),
        };
    }
}

fn pop_due(queue: &mut BTreeSet<(i64, Id)>, now: i64) -> Option<Id> {
    if queue.first()?.0 > now {
        return None;
    }
    queue.pop_first().map(|(_, id)| id)
}

fn doubled(pause: i64, longest: i64) -> i32 {
    (2 * pause).clamp(SHORTEST_PAUSE, longest) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The times of the looks at a key that changes at each of `changes`.
    fn looks(recheck: i64, changes: impl Fn(i64) -> bool) -> Vec<i64> {
        let mut schedule = Schedule::new(recheck);
        let mut times = Vec::new();
        for now in 0..10_000 {
            if changes(now) {
                schedule.add(0, "a".into(), Some(now), now);
            }
            for look in schedule.take_due(now, 10) {
                times.push(now);
                schedule.succeeded(&look, now);
            }
        }
        assert_eq!(schedule.room(), MOST_KEYS);
        times
    }

    #[test]
    fn a_change_is_looked_at_at_once_and_once_more() {
        assert_eq!(looks(2000, |now| now == 5), [5, 2005]);
        assert_eq!(looks(2000, |now| now == 5 || now == 7), [5, 7, 2007]);
        assert_eq!(looks(0, |now| now == 5), [5]);
    }

    #[test]
    fn a_thousand_changes_a_second_cost_a_few_looks() {
        let expected = [0, 1, 11, 31, 71, 151, 311, 561, 811, 1061, 3061];
        assert_eq!(looks(2000, |now| now < 1000), expected);
    }

    #[test]
    fn a_failing_key_keeps_its_time_and_is_given_up_after_half_a_minute() {
        let mut schedule = Schedule::new(2000);
        schedule.add(0, "a".into(), Some(7), 0);
        let mut last_try = 0;
        while let Some(now) = schedule.next_due() {
            let look = schedule.take_due(now, 10).remove(0);
            assert_eq!(look.changed_at, Some(7));
            schedule.failed(&look, now);
            last_try = now;
        }
        assert_eq!(last_try / 1000, 29);
        assert!(schedule.is_done());
    }

    #[test]
    fn new_changes_go_before_second_looks() {
        let mut schedule = Schedule::new(10);
        schedule.add(0, "old".into(), Some(0), 0);
        let look = schedule.take_due(0, 1).remove(0);
        schedule.succeeded(&look, 0);
        schedule.add(0, "new".into(), Some(50), 50);
        assert_eq!(schedule.take_due(50, 1)[0].key, b"new");
    }
}
