//! What a queue shows of its cache: to the metrics, and to a run whose changes have ended.

use super::shared::Queue;
use crate::cache::Outcome;
use crate::error::Exit;

/// Once the changes have ended, a key or a pass is tried for this long.
const PATIENCE: i64 = 30_000;

/// How far a cache is from being right.
pub struct Standing {
    pub behind_keys: u64,
    pub behind_millis: i64,
    pub backlog: usize,
    /// `None` with no feed.
    pub is_feed_up: Option<bool>,
    pub is_refilling: bool,
    pub has_failed_keys: bool,
    /// When a pass last got through, since the epoch, or 0. `None` with no passes.
    pub last_pass_at: Option<i64>,
}

impl Queue {
    pub fn standing(&self) -> Standing {
        let contents = self.contents();
        let now = self.now();
        let passes = contents.passes.as_ref();
        let unfollowed = contents.feed_lost_at.map(|since| (1, since));
        let owed = passes.map_or(unfollowed, |passes| passes.owed);
        let all_keys = passes.map_or(0, |passes| passes.keys);
        let (mut suspects, mut oldest) = owed.unwrap_or((0, now));
        if let Some(since) = contents.redis_lost_at {
            suspects = all_keys.max(1);
            oldest = oldest.min(since);
        }
        let mut queued = 0;
        let mut has_failed_keys = false;
        for (since, setback) in contents.waiting() {
            queued += 1;
            oldest = oldest.min(since);
            has_failed_keys |= setback.is_some_and(|setback| setback.outcome == Outcome::Failed);
        }
        Standing {
            // A key may be both suspected and queued.
            behind_keys: (suspects + queued).min(all_keys.max(suspects).max(queued)),
            behind_millis: now - oldest,
            backlog: contents.keys.backlog() + contents.clues.tickets.backlog(),
            is_feed_up: self.feed.map(|_| contents.feed_lost_at.is_none()),
            is_refilling: passes.is_some_and(|passes| passes.emptied_at.is_some()),
            has_failed_keys,
            last_pass_at: passes.map(|_| contents.last_pass_at),
        }
    }

    /// For when the changes have ended. `None` while anything is still worth trying.
    pub fn exit(&self) -> Option<Exit> {
        let contents = self.contents();
        let is_lost_cause = |since: i64| self.now() - since > PATIENCE;
        let mut exit = contents.exit;
        if contents.is_unaudited || contents.missed.is_some() {
            return None;
        }
        if let Some(passes) = &contents.passes {
            match passes.owed {
                _ if passes.is_busy() => return None,
                Some(_) if passes.got_through => exit = exit.worse(Exit::No),
                Some((_, since)) if is_lost_cause(since) => exit = Exit::Failed,
                Some(_) => return None,
                None => {}
            }
        }
        for (since, setback) in contents.waiting() {
            let setback =
                setback.filter(|one| one.outcome == Outcome::Refused || is_lost_cause(since))?;
            exit = exit.worse(setback.exit);
        }
        // Exit 2 would promise that nothing was written.
        Some(if exit == Exit::Usage { Exit::No } else { exit })
    }
}
