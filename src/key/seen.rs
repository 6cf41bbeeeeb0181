//! Remembers millions of keys in little over 12 bytes each, however long they are.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hash, Hasher};

/// 96 bits of a key's hash. Among a billion keys, two share one with odds of about 1 in 10^11.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fingerprint([u32; 3]);

impl Fingerprint {
    #[inline]
    pub fn of(key: &[u8]) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_128(key);
        Fingerprint([hash as u32, (hash >> 32) as u32, (hash >> 64) as u32])
    }

    /// Which of so many equal ranges it is in.
    fn range(self, ranges: usize) -> usize {
        ((u64::from(self.0[0]) * ranges as u64) >> 32) as usize
    }
}

impl Hash for Fingerprint {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.0[1]) << 32 | u64::from(self.0[2]));
    }
}

#[derive(Default)]
struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxhash_rust::xxh3::xxh3_64(bytes);
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}

/// Many small tables, because one large one would briefly need twice the memory when it grows.
/// Together they take over a million keys, so that most caches never need the slower list.
const TABLES: usize = 40;
/// What a hash table of 32,768 buckets takes before it doubles.
const MOST_IN_A_TABLE: usize = 28_672;
const KEYS_A_RANGE: usize = 16;

/// Hash tables are quick but up to half empty, so when one fills up they all move to a sorted list.
pub struct Seen {
    /// One for each range of fingerprints, in order.
    recent: Vec<HashSet<Fingerprint, BuildHasherDefault<AlreadyHashed>>>,
    /// One list, which the system grows in place and takes back whole. Several would leave holes.
    older: Vec<Fingerprint>,
    /// Where each of many small ranges starts in `older`, and where the last one ends.
    starts: Vec<usize>,
}

impl Default for Seen {
    fn default() -> Self {
        Seen {
            recent: vec![HashSet::default(); TABLES],
            older: Vec::new(),
            starts: Vec::new(),
        }
    }
}

impl Seen {
    /// True the first time that a key is given.
    #[inline]
    pub fn insert(&mut self, key: Fingerprint) -> bool {
        let table = key.range(TABLES);
        if self.recent[table].len() == MOST_IN_A_TABLE {
            self.settle();
        }
        !self.has_older(key) && self.recent[table].insert(key)
    }

    pub fn contains(&self, key: Fingerprint) -> bool {
        self.recent[key.range(TABLES)].contains(&key) || self.has_older(key)
    }

    fn has_older(&self, key: Fingerprint) -> bool {
        if self.older.is_empty() {
            return false;
        }
        let range = key.range(self.starts.len() - 1);
        self.older[self.starts[range]..self.starts[range + 1]].contains(&key)
    }

    /// Merges the recent keys into the older ones from the back, which needs no second list.
    fn settle(&mut self) {
        let mut unmoved = self.older.len();
        let mut gap: usize = self.recent.iter().map(HashSet::len).sum();
        self.older.resize(unmoved + gap, Fingerprint([0; 3]));
        for table in self.recent.iter_mut().rev() {
            let mut keys: Vec<Fingerprint> = table.drain().collect();
            keys.sort_unstable();
            for key in keys.into_iter().rev() {
                let smaller = self.older[..unmoved].iter().rposition(|older| *older < key);
                let place = smaller.map_or(0, |index| index + 1);
                self.older.copy_within(place..unmoved, place + gap);
                gap -= 1;
                self.older[place + gap] = key;
                unmoved = place;
            }
        }
        self.find_starts();
    }

    fn find_starts(&mut self) {
        let ranges = self.older.len().div_ceil(KEYS_A_RANGE);
        self.starts.clear();
        self.starts.resize(ranges + 1, 0);
        for (index, key) in self.older.iter().enumerate() {
            self.starts[key.range(ranges) + 1] = index + 1;
        }
        // An empty range ends where the one before it does.
        for range in 1..=ranges {
            self.starts[range] = self.starts[range].max(self.starts[range - 1]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// It falls to one of two tables, so that they fill soon.
    fn key(number: usize) -> Fingerprint {
        let Fingerprint([top, middle, low]) = Fingerprint::of(&number.to_le_bytes());
        Fingerprint([top / (TABLES as u32 / 2), middle, low])
    }

    #[test]
    fn keys_are_known_after_their_tables_moved_to_the_list() {
        let count = 5 * MOST_IN_A_TABLE;
        let mut seen = Seen::default();
        assert!((0..count).all(|number| seen.insert(key(number))));
        assert!(seen.older.len() > 3 * MOST_IN_A_TABLE && seen.older.is_sorted());
        assert!((0..count).all(|number| seen.contains(key(number))));
        assert!((0..count).all(|number| !seen.insert(key(number))));
        assert!((count..2 * count).all(|number| !seen.contains(key(number))));
    }

    #[test]
    fn keys_at_both_ends_are_found_across_empty_ranges() {
        let at = |top: u32, number: u32| Fingerprint([top, number, 0]);
        let mut seen = Seen::default();
        for top in [u32::MAX, 0] {
            assert!((0..50).all(|number| seen.insert(at(top, number))));
            seen.settle();
        }
        assert!((0..50).all(|number| seen.contains(at(0, number))));
        assert!((0..50).all(|number| seen.contains(at(u32::MAX, number))));
        assert!(!seen.contains(at(u32::MAX / 2, 1)));
    }
}
