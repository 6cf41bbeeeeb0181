//! Finds the rows whose key an earlier row has.
//!
//! Most exports are in the order of their ids. While the keys ascend none can come twice, so only the
//! last is remembered. At the first that does not, all are read back into a set.

use crate::error::Failure;
use crate::key::{Fingerprint, Key, Seen};
use crate::source::spool::Spool;

#[derive(Default)]
pub struct EarlierKeys {
    last: Key,
    /// `None` while the keys ascend.
    all: Option<Seen>,
}

impl EarlierKeys {
    /// Whether each of a block's keys is new. `spool` holds the rows before the block.
    pub fn are_new(&mut self, keys: &[&[u8]], spool: &Spool) -> Result<Vec<bool>, Failure> {
        if self.all.is_none() && !self.go_on_ascending(keys) {
            self.all = Some(spool.keys()?);
        }
        let Some(all) = &mut self.all else {
            return Ok(vec![true; keys.len()]);
        };
        let fingerprints: Vec<Fingerprint> = keys.iter().map(|key| Fingerprint::of(key)).collect();
        // In a loop of their own, the table's cache misses overlap.
        Ok(fingerprints
            .into_iter()
            .map(|key| all.insert(key))
            .collect())
    }

    /// A shorter key goes first, so that `shop:9` is before `shop:10`.
    fn go_on_ascending(&mut self, keys: &[&[u8]]) -> bool {
        let mut last = &self.last[..];
        for key in keys {
            if (key.len(), *key) <= (last.len(), last) {
                return false;
            }
            last = key;
        }
        self.last = last.to_vec();
        true
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::source::spool::write_record;

    #[test]
    fn it_agrees_with_a_set_wherever_the_order_ends() {
        let mut rng = fastrand::Rng::with_seed(11);
        let mut repeats = 0;
        for _ in 0..300 {
            let mut earlier = EarlierKeys::default();
            let mut spool = Spool::new().unwrap();
            let mut set = HashSet::new();
            let mut id = 0;
            for _ in 0..10 {
                let mut next_key = |_| {
                    id = if rng.u8(..40) == 0 {
                        rng.u32(..=id)
                    } else {
                        id + 2
                    };
                    format!("shop:{id}").into_bytes()
                };
                let keys: Vec<Key> = (0..6).map(&mut next_key).collect();
                let keys: Vec<&[u8]> = keys.iter().map(Vec::as_slice).collect();
                let are_new = earlier.are_new(&keys, &spool).unwrap();
                let mut records = Vec::new();
                for (key, is_new) in keys.into_iter().zip(are_new) {
                    assert_eq!(is_new, set.insert(key.to_vec()));
                    repeats += usize::from(!is_new);
                    write_record(key, None, b"", &mut records);
                }
                spool.append(&records).unwrap();
            }
        }
        assert!(repeats > 300);
    }
}
