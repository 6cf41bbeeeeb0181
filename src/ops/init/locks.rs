//! Gives each family of locks to the cache whose name it has.

use super::{Draft, own_words};
use crate::key::Look;
use crate::ops::families::{FamilyKind, Keyspace, Sampled};
use crate::store::LockKind;

pub struct SeenLock {
    /// The text of its template, over the cache's fields.
    pub name: String,
    pub kind: LockKind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LockFit {
    /// One name ends as the other, as `lock:shop:1` and `mall:shop:1` do.
    Ending,
    Same,
}

pub fn attach(drafts: &mut [Draft], keyspace: &Keyspace) {
    let locks = keyspace.families.iter();
    for lock in locks.filter(|sampled| sampled.kind == FamilyKind::Lock) {
        let best = drafts.iter().filter_map(|draft| fit(lock, draft)).max();
        let mut owners = drafts
            .iter_mut()
            .filter(|draft| best.is_some() && fit(lock, draft) == best);
        let (Some(owner), None) = (owners.next(), owners.next()) else {
            continue;
        };
        let fields = owner.fields();
        // In a lock's name, `{key}` is the whole key.
        if owner.lock.is_some() || fields.iter().any(|field| field == "{key}") {
            continue;
        }
        owner.lock = Some(SeenLock {
            name: lock.family.spell(&fields),
            kind: match lock.redis_type() {
                Some("hash") => LockKind::Redisson,
                _ => LockKind::String,
            },
        });
    }
}

fn fit(lock: &Sampled, draft: &Draft) -> Option<LockFit> {
    let is_id = |look: Look| look == Look::Id;
    let ids = |sampled: &Sampled| sampled.family.looks().into_iter().map(is_id);
    if lock.family.is_java_serialized() || !ids(lock).eq(ids(draft.sampled)) {
        return None;
    }
    let mut words = own_words(lock);
    words.retain(|word| {
        !FamilyKind::is_lock_word(word) && !matches!(word.as_str(), "rebuild" | "redisson")
    });
    let cache_words = own_words(draft.sampled);
    if words == cache_words {
        return Some(LockFit::Same);
    }
    let are_named = !words.is_empty() && !cache_words.is_empty();
    let share_an_ending = cache_words.ends_with(&words) || words.ends_with(&cache_words);
    (are_named && share_an_ending).then_some(LockFit::Ending)
}
