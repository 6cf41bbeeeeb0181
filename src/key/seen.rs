//! Remembers millions of keys in little over 12 bytes each, however long they are.

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, Hash, Hasher};

/// 96 bits of a key's hash. Among a billion keys, two share one with odds of about 1 in 10^11.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fingerprint([u32; 3]);

impl Fingerprint {
    pub fn of(key: &[u8]) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_128(key);
        Fingerprint([hash as u32, (hash >> 32) as u32, (hash >> 64) as u32])
    }
}

impl Hash for Fingerprint {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(u64::from(self.0[0]) << 32 | u64::from(self.0[1]));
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

/// Many small parts, because one large one would briefly need twice the memory when it grows.
const PARTS: usize = 64;
/// What a hash table of 32,768 buckets takes before it doubles.
const MOST_RECENT: usize = 28_672;

/// A hash table is quick but up to half empty, so each time it fills up it is moved to a sorted list.
#[derive(Default)]
struct Part {
    recent: HashSet<Fingerprint, BuildHasherDefault<AlreadyHashed>>,
    older: Vec<Fingerprint>,
}

impl Part {
    /// Fingerprints are spread evenly, so the search starts near where this one must be.
    fn has_older(&self, key: Fingerprint) -> bool {
        let older = &self.older;
        if older.is_empty() {
            return false;
        }
        let guess = ((u64::from(key.0[0]) * older.len() as u64) >> 32) as usize;
        let mut reach = older.len().isqrt();
        loop {
            let first = guess.saturating_sub(reach);
            let last = (guess + reach).min(older.len() - 1);
            let starts_below = first == 0 || older[first] <= key;
            let ends_above = last == older.len() - 1 || older[last] >= key;
            if starts_below && ends_above {
                return older[first..=last].binary_search(&key).is_ok();
            }
            reach *= 2;
        }
    }

    fn settle(&mut self) {
        self.older.reserve_exact(self.recent.len());
        self.older.extend(self.recent.drain());
        // This sort finds the part that is in order, and only merges the rest into it.
        self.older.sort();
    }
}

pub struct Seen(Vec<Part>);

impl Default for Seen {
    fn default() -> Self {
        Seen((0..PARTS).map(|_| Part::default()).collect())
    }
}

impl Seen {
    /// True the first time that a key is given.
    pub fn insert(&mut self, key: Fingerprint) -> bool {
        let part = &mut self.0[key.0[2] as usize % PARTS];
        if part.recent.len() == MOST_RECENT {
            part.settle();
        }
        !part.has_older(key) && part.recent.insert(key)
    }

    pub fn contains(&self, key: Fingerprint) -> bool {
        let part = &self.0[key.0[2] as usize % PARTS];
        part.recent.contains(&key) || part.has_older(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_known_after_their_table_was_moved_to_the_list() {
        let in_one_part = |number: usize| {
            let Fingerprint([a, b, _]) = Fingerprint::of(&number.to_le_bytes());
            Fingerprint([a, b, 0])
        };
        let count = 2 * MOST_RECENT + 100;
        let mut seen = Seen::default();
        assert!((0..count).all(|number| seen.insert(in_one_part(number))));
        assert!((0..count).all(|number| seen.contains(in_one_part(number))));
        assert!((0..count).all(|number| !seen.insert(in_one_part(number))));
        assert!((count..2 * count).all(|number| !seen.contains(in_one_part(number))));
    }
}
