//! Creating many absent keys with Redis's own commands, which cost it less than a script.

use super::batch::{Batch, Destination, Resend};
use super::read::KEYS_A_COMMAND;
use super::{Action, Overwrite, Store, Stored, Swap, Ttl, Writing};

impl Store {
    /// As [`Self::begin_swap`], if every swap gives an absent key a string. Where one has appeared
    /// meanwhile, the keys that share its command are not written either.
    pub fn begin_creating(&mut self, swaps: &[Swap]) -> Option<Writing> {
        let writes: Vec<Overwrite> = swaps.iter().map(creation).collect::<Option<_>>()?;
        let mut batch = Batch {
            resend: Resend::OnlyIfNotRun,
            ..self.batch()
        };
        let mut keys = Vec::new();
        if self.multi_key() && writes.iter().all(|write| write.ttl.is_none()) {
            for writes in writes.chunks(KEYS_A_COMMAND) {
                let pairs = writes.iter().flat_map(|write| [write.key, write.value]);
                let words = [&b"MSETNX"[..]].into_iter().chain(pairs);
                batch.push_many(Destination::Slot(0), 1 + 2 * writes.len(), words);
                keys.push(writes.len());
            }
            return Some(self.begin_writing(batch, keys));
        }
        for Overwrite {
            key, value, ttl, ..
        } in writes
        {
            let mut digits = itoa::Buffer::new();
            let mut words = vec![&b"SET"[..], key, value, b"NX"];
            if let Some(ms) = ttl {
                words.extend([b"PX", digits.format(ms.max(1)).as_bytes()]);
            }
            batch.push(Destination::Key(key), &words);
            keys.push(1);
        }
        Some(self.begin_writing(batch, keys))
    }
}

fn creation<'a>(swap: &Swap<'a>) -> Option<Overwrite<'a>> {
    let (Stored::Absent, Action::Set(value, ttl)) = (&swap.found.stored, swap.action) else {
        return None;
    };
    Some(Overwrite {
        key: &swap.found.key,
        redis_type: None,
        value,
        ttl: match ttl {
            Ttl::Millis(ms) => Some(*ms),
            Ttl::Never | Ttl::Keep => None,
        },
    })
}
