//! Works out what became of writes whose replies were lost, from what their keys hold now.
//!
//! Such a write is never just sent again: if it landed and someone has changed the key since, that
//! would undo their change. One connection's writes run in order, so a write that is in place
//! shows that those before it ran too.

use super::change::{Change, Digest, is_in_place};
use crate::error::Failure;
use crate::store::{Details, Found, Store, Stored};
use crate::text::count;

/// How often a write that never ran is sent, when connections keep being lost.
pub const MOST_SENDS: usize = 5;

/// So many untouched keys after the last write that landed show that the rest never ran: nobody
/// deleted just those in the moment between.
pub(super) const ENOUGH_UNTOUCHED: usize = 8;

/// What a key holds now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sight {
    Ours,
    /// What the write leaves, which may have been there before it.
    Alike,
    /// The value that the write was to replace.
    AsBefore,
    /// Something that may be from before the write or from after it, such as nothing at all.
    Ambiguous,
    Theirs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Landed,
    /// It never ran, or sending it again changes no value.
    Repeat,
    /// Someone else has had the last word.
    Overtaken,
    Unknown,
}

impl Sight {
    pub fn of(change: &Change, now: &Found) -> Sight {
        let is_as_before = Digest::of(now) == Digest::of(&change.found);
        match (is_in_place(&change.action, &now.stored), is_as_before) {
            (true, true) => Sight::Alike,
            (true, false) => Sight::Ours,
            (false, false) => Sight::Theirs,
            (false, true) if now.stored == Stored::Absent => Sight::Ambiguous,
            (false, true) => Sight::AsBefore,
        }
    }
}

/// `sights` are in the order in which one connection carried the writes.
fn judge(sights: &[Sight]) -> Vec<Verdict> {
    let after_last = |kinds: &[Sight]| {
        let last = sights.iter().rposition(|sight| kinds.contains(sight));
        last.map_or(0, |last| last + 1)
    };
    let has_enough_untouched = |sights: &[Sight]| {
        let untouched = sights
            .iter()
            .filter(|sight| matches!(sight, Sight::AsBefore | Sight::Ambiguous));
        untouched.count() >= ENOUGH_UNTOUCHED
    };
    let surely_ran = after_last(&[Sight::Ours]);
    let perhaps_ran = after_last(&[Sight::Ours, Sight::Alike]);
    // From here on, none of the writes ran.
    let mut never_ran = if has_enough_untouched(&sights[surely_ran..perhaps_ran]) {
        surely_ran
    } else if has_enough_untouched(&sights[perhaps_ran..]) {
        perhaps_ran
    } else {
        sights.len()
    };
    if let Some(first) = sights[surely_ran..]
        .iter()
        .position(|sight| *sight == Sight::AsBefore)
    {
        never_ran = never_ran.min(surely_ran + first);
    }
    let verdict = |(index, sight): (usize, &Sight)| match sight {
        Sight::Ours => Verdict::Landed,
        Sight::Theirs => Verdict::Overtaken,
        Sight::AsBefore | Sight::Alike => Verdict::Repeat,
        Sight::Ambiguous if index < surely_ran => Verdict::Overtaken,
        Sight::Ambiguous if index >= never_ran => Verdict::Repeat,
        Sight::Ambiguous => Verdict::Unknown,
    };
    sights.iter().enumerate().map(verdict).collect()
}

/// Reads the keys of writes, given in the order sent, and judges each by its `sight`.
pub(super) fn investigate(
    store: &mut Store,
    keys: Vec<Vec<u8>>,
    sight: impl Fn(usize, &Found) -> Sight,
) -> Result<Vec<(Found, Verdict)>, Failure> {
    let found = store.read_each(keys, Details::FOR_CHANGE)?;
    found.iter().try_for_each(|found| found.stored.readable())?;
    let mut by_shard = vec![Vec::new(); store.shards().len()];
    for (index, found) in found.iter().enumerate() {
        by_shard[store.shard_of(&found.key)].push(index);
    }
    let mut verdicts = vec![Verdict::Unknown; found.len()];
    for indexes in by_shard {
        let sights: Vec<Sight> = indexes
            .iter()
            .map(|index| sight(*index, &found[*index]))
            .collect();
        for (index, verdict) in indexes.into_iter().zip(judge(&sights)) {
            verdicts[index] = verdict;
        }
    }
    Ok(found.into_iter().zip(verdicts).collect())
}

/// For writes of which it cannot be told whether they landed.
pub fn unconfirmed(keys: u64) -> Failure {
    Failure::failed(format!(
        "a connection was lost, and Redis did not confirm {}",
        count(keys, "write")
    ))
    .fix("writing again could undo what someone did since; run the command again to do so")
}

#[cfg(test)]
mod tests {
    use super::Sight::*;
    use super::Verdict::*;
    use super::*;

    #[test]
    fn one_write_is_repeated_only_over_the_value_that_it_was_to_replace() {
        let verdicts = [Ours, AsBefore, Ambiguous, Theirs].map(|sight| judge(&[sight])[0]);
        assert_eq!(verdicts, [Landed, Repeat, Unknown, Overtaken]);
    }

    #[test]
    fn a_later_write_in_place_shows_that_an_absent_key_was_deleted() {
        assert_eq!(
            judge(&[Ambiguous, Ours, Ambiguous]),
            [Overtaken, Landed, Unknown]
        );
    }

    #[test]
    fn an_earlier_write_that_never_ran_speaks_for_those_after_it() {
        assert_eq!(
            judge(&[Ambiguous, AsBefore, Ambiguous]),
            [Unknown, Repeat, Repeat]
        );
    }

    #[test]
    fn bytes_that_may_have_been_there_before_prove_nothing() {
        assert_eq!(judge(&[Ambiguous, Alike]), [Unknown, Repeat]);
        let mut sights = vec![Ambiguous; ENOUGH_UNTOUCHED];
        sights.extend([Alike, Ambiguous]);
        assert_eq!(judge(&sights), [Repeat; ENOUGH_UNTOUCHED + 2]);
    }

    #[test]
    fn many_untouched_keys_were_not_reached() {
        let mut sights = vec![Ours, Theirs];
        sights.extend([Ambiguous; ENOUGH_UNTOUCHED]);
        assert_eq!(judge(&sights)[2..], [Repeat; ENOUGH_UNTOUCHED]);
        sights.pop();
        assert_eq!(judge(&sights)[2..], [Unknown; ENOUGH_UNTOUCHED - 1]);
    }
}
