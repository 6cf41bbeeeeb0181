//! What happened to one key.

use super::Cache;
use crate::error::{Exit, Failure};
use crate::json::Difference;
use crate::key::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    // Something was written.
    Refreshed,
    Written,
    Expired,
    Moved,
    Promoted,
    Deleted,
    Unlocked,
    Restored,
    Loaded,
    // Nothing needed writing.
    Planned,
    Skipped,
    Kept,
    Ok,
    Fresh,
    // The answer is no.
    Stale,
    Different,
    HasTtl,
    NoData,
    Null,
    Plain,
    Malformed,
    Foreign,
    Missing,
    Gone,
    Refused,
    // It could not be done.
    Locked,
    Superseded,
    Failed,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Refreshed => "refreshed",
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
            Outcome::Missing => "missing",
            Outcome::Gone => "gone",
            Outcome::Refused => "refused",
            Outcome::Locked => "locked",
            Outcome::Superseded => "superseded",
            Outcome::Failed => "failed",
        }
    }

    pub fn wrote(self) -> bool {
        (self as u8) < Outcome::Planned as u8
    }

    fn exit(self) -> Exit {
        match self {
            Outcome::Failed => Exit::Failed,
            Outcome::Locked | Outcome::Superseded => Exit::Contended,
            _ if (self as u8) < Outcome::Stale as u8 => Exit::Done,
            _ => Exit::No,
        }
    }
}

pub struct Report {
    pub key: Key,
    pub cache: Option<String>,
    pub outcome: Outcome,
    pub exit: Exit,
    /// Why, in words.
    pub detail: Option<String>,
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
            exit: outcome.exit(),
            detail: None,
            expires_at: None,
            lock: None,
            lock_lost: false,
            differences: Vec::new(),
        }
    }

    pub fn because(mut self, detail: impl Into<String>) -> Report {
        self.detail = Some(detail.into());
        self
    }

    pub fn expiring(mut self, at: i64) -> Report {
        self.expires_at = Some(at);
        self
    }

    /// The same key with another outcome, and none of the details of the old one.
    pub fn turned(self, outcome: Outcome, detail: impl Into<String>) -> Report {
        Report {
            cache: self.cache,
            lock: self.lock,
            ..Report::new(&self.key, None, outcome).because(detail)
        }
    }

    pub fn refused(key: &[u8], cache: &Cache, why: &Failure) -> Report {
        Report::new(key, Some(cache), Outcome::Refused).because(why.line())
    }
}
