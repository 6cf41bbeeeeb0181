//! What happened to one key.

use super::Cache;
use crate::error::Exit;
use crate::event::reason::Reason;
use crate::json::Difference;
use crate::key::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Refreshed,
    Created,
    Updated,
    Renewed,
    Written,
    Expired,
    Moved,
    Promoted,
    Deleted,
    Unlocked,
    Restored,
    Loaded,
    Same,
    Planned,
    Skipped,
    Kept,
    Ok,
    Fresh,
    Stale,
    Different,
    HasTtl,
    NoData,
    Null,
    Plain,
    Malformed,
    Foreign,
    Unreadable,
    Missing,
    Gone,
    Refused,
    Locked,
    Superseded,
    Failed,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Refreshed => "refreshed",
            Outcome::Created => "created",
            Outcome::Updated => "updated",
            Outcome::Renewed => "renewed",
            Outcome::Same => "same",
            Outcome::Written => "written",
            Outcome::Expired => "expired",
            Outcome::Moved => "moved",
            Outcome::Promoted => "promoted",
            Outcome::Deleted => "deleted",
            Outcome::Unlocked => "unlocked",
            Outcome::Restored => "restored",
            Outcome::Loaded => "loaded",
            Outcome::Planned => "planned",
            Outcome::Skipped => "skipped",
            Outcome::Kept => "kept",
            Outcome::Ok => "ok",
            Outcome::Fresh => "fresh",
            Outcome::Stale => "stale",
            Outcome::Different => "different",
            Outcome::HasTtl => "has-ttl",
            Outcome::NoData => "no-data",
            Outcome::Null => "null",
            Outcome::Plain => "plain",
            Outcome::Malformed => "malformed",
            Outcome::Foreign => "foreign",
            Outcome::Unreadable => "unreadable",
            Outcome::Missing => "missing",
            Outcome::Gone => "gone",
            Outcome::Refused => "refused",
            Outcome::Locked => "locked",
            Outcome::Superseded => "superseded",
            Outcome::Failed => "failed",
        }
    }

    fn exit(self) -> Exit {
        use Outcome::*;
        match self {
            Refreshed | Created | Updated | Renewed | Written | Expired | Moved | Promoted
            | Deleted | Unlocked | Restored | Loaded | Same | Planned | Skipped | Kept | Ok
            | Fresh => Exit::Done,
            Stale | Different | HasTtl | NoData | Null | Plain | Malformed | Foreign | Missing
            | Unreadable | Gone | Refused => Exit::No,
            Locked | Superseded => Exit::Contended,
            Failed => Exit::Failed,
        }
    }
}

/// What the write path did about a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    /// A preview left it unwritten.
    Planned,
    Written,
}

#[derive(Clone)]
pub struct Report {
    pub key: Key,
    pub cache: Option<String>,
    pub outcome: Outcome,
    pub effect: Effect,
    pub exit: Exit,
    pub reason: Option<Reason>,
    pub expires_at: Option<i64>,
    pub lock: Option<Key>,
    pub lock_lost: bool,
    pub differences: Vec<Difference>,
}

pub type Sink<'a> = dyn FnMut(Report) + 'a;

impl Report {
    pub fn new(key: &[u8], cache: Option<&Cache>, outcome: Outcome) -> Report {
        Report {
            key: key.to_vec(),
            cache: cache.and_then(|cache| cache.name.clone()),
            outcome,
            effect: Effect::None,
            exit: outcome.exit(),
            reason: None,
            expires_at: None,
            lock: None,
            lock_lost: false,
            differences: Vec::new(),
        }
    }

    pub fn because(mut self, reason: impl Into<Reason>) -> Report {
        self.reason = Some(reason.into());
        self
    }

    pub fn expiring(mut self, at: i64) -> Report {
        self.expires_at = Some(at);
        self
    }

    /// In place of the outcome's usual exit code.
    pub fn exiting(mut self, exit: Exit) -> Report {
        self.exit = exit;
        self
    }

    /// The same key with another outcome, and none of the details of the old one.
    pub fn turned(self, outcome: Outcome, reason: impl Into<Reason>) -> Report {
        Report {
            cache: self.cache,
            lock: self.lock,
            ..Report::new(&self.key, None, outcome).because(reason)
        }
    }

    pub fn detail(&self) -> Option<String> {
        self.reason.as_ref().map(Reason::to_string)
    }
}
