//! `--keep-newer`: what the keys held before the source was read. A key that holds anything else
//! when its turn comes was written or deleted since, and so is newer than its row.

use crate::cache::{Selected, Selection};
use crate::error::Failure;
use crate::key::{Fingerprint, Key, Template};
use crate::run::Run;
use crate::source::Checked;
use crate::store::{Details, Found, KeyReader, Pace, Store, Stored, Wanted};
use crate::time;
use crate::write::Digest;

#[derive(Clone, Copy)]
struct Before {
    key: Fingerprint,
    digest: Digest,
    /// When Redis deletes it by itself.
    ends_at: i64,
}

/// Only the keys that existed, in order of fingerprint.
pub struct Baseline(Vec<Before>);

type BaselineKeys<'a> = dyn FnMut(&mut Store, usize) -> Result<Option<Vec<Key>>, Failure> + 'a;

impl Baseline {
    /// `None` where the keys cannot be listed.
    pub fn of_template(
        store: &mut Store,
        template: &Template,
        run: &Run,
    ) -> Result<Option<Baseline>, Failure> {
        let selection = Selection::of_pattern(template.pattern());
        match Selected::new(store, &selection, run) {
            Ok(mut selected) => {
                Baseline::read(store, &mut |store, most| selected.next(store, most)).map(Some)
            }
            Err(failure) if failure.needs_the_user() => Ok(None),
            Err(failure) => Err(failure),
        }
    }

    pub fn of_rows(store: &mut Store, rows: &Checked) -> Result<Baseline, Failure> {
        let mut cursor = rows.cursor();
        Baseline::read(store, &mut |_, most| {
            let mut keys = Vec::new();
            while keys.len() < most
                && let Some(row) = cursor.next_key()?
            {
                keys.push(row.key.to_vec());
            }
            Ok((!keys.is_empty()).then_some(keys))
        })
    }

    /// It is not held to `--rate`: the span that is covered begins only when a key is read.
    fn read(store: &mut Store, keys: &mut BaselineKeys) -> Result<Baseline, Failure> {
        let mut feed = |store: &mut Store, most| {
            let wanted =
                |keys: Vec<Key>| keys.into_iter().map(|key| Wanted::new(key, ())).collect();
            Ok(keys(store, most)?.map(wanted))
        };
        let mut reader = KeyReader::new(Details::FOR_CHANGE, Pace::unlimited());
        let mut all = Vec::new();
        let mut asked_at = time::now();
        while let Some(batch) = reader.next(store, &mut feed)? {
            for (found, ()) in batch {
                found.stored.readable()?;
                all.extend(Before::of(&found, asked_at));
            }
            asked_at = time::now();
        }
        all.sort_unstable_by_key(|before| before.key);
        Ok(Baseline(all))
    }

    fn find(&self, key: &[u8]) -> Option<&Before> {
        let index = self
            .0
            .binary_search_by_key(&Fingerprint::of(key), |before| before.key);
        index.ok().map(|index| &self.0[index])
    }

    pub fn digest(&self, key: &[u8]) -> Digest {
        self.find(key)
            .map_or(Digest::ABSENT, |before| before.digest)
    }

    pub fn has_changed(&self, found: &Found, now: i64) -> bool {
        let before = self.find(&found.key);
        let has_ended =
            found.stored == Stored::Absent && before.is_some_and(|before| before.ends_at <= now);
        !has_ended && Digest::of(found) != before.map_or(Digest::ABSENT, |before| before.digest)
    }
}

impl Before {
    fn of(found: &Found, asked_at: i64) -> Option<Before> {
        // Reads are sent ahead, so the TTL may be a little older than `asked_at`.
        const SLACK: i64 = time::SECOND;
        (found.stored != Stored::Absent).then(|| Before {
            key: Fingerprint::of(&found.key),
            digest: Digest::of(found),
            ends_at: found
                .ttl
                .map_or(i64::MAX, |ttl| ttl.saturating_add(asked_at - SLACK)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(key: &str, value: Option<&str>, ttl: Option<i64>) -> Found {
        let stored = value.map_or(Stored::Absent, |value| Stored::Bytes(value.into()));
        Found {
            ttl,
            ..Found::new(key.into(), stored)
        }
    }

    #[test]
    fn a_write_or_a_deletion_is_a_change_and_the_end_of_a_ttl_is_none() {
        let baseline = |ttl| Baseline(Vec::from_iter(Before::of(&found("a", Some("old"), ttl), 0)));
        let lasting = baseline(None);
        assert!(!lasting.has_changed(&found("a", Some("old"), None), 0));
        assert!(lasting.has_changed(&found("a", Some("new"), None), 0));
        assert!(lasting.has_changed(&found("a", None, None), 0));
        assert!(!lasting.has_changed(&found("b", None, None), 0));
        assert!(lasting.has_changed(&found("b", Some("new"), None), 0));
        let brief = baseline(Some(60_000));
        assert!(brief.has_changed(&found("a", None, None), 30_000));
        assert!(!brief.has_changed(&found("a", None, None), 60_000));
    }
}
