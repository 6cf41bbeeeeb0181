//! Remembers millions of keys in at most 30 bytes each, however long they are.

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

/// Many small tables, because one large one would briefly need half as much again when it grows.
pub struct Seen([HashSet<Fingerprint, BuildHasherDefault<AlreadyHashed>>; 64]);

impl Default for Seen {
    fn default() -> Self {
        Seen(std::array::from_fn(|_| HashSet::default()))
    }
}

impl Seen {
    /// True the first time that a key is given.
    pub fn insert(&mut self, key: Fingerprint) -> bool {
        self.0[key.0[2] as usize % 64].insert(key)
    }

    pub fn contains(&self, key: Fingerprint) -> bool {
        self.0[key.0[2] as usize % 64].contains(&key)
    }
}
