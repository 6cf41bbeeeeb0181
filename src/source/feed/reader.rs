//! Keeps a reader of a database's changes running, and tells each cache when it is not followed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::news::{Inbox, News};
use crate::backoff::Backoff;
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::run::Run;

/// Caches whose tables cannot be followed, each with why.
pub type Unfollowed = Vec<(usize, Failure)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    /// A table that cannot be followed is a wrong setting.
    First,
    /// It is only its own caches' trouble.
    Again,
}

pub trait FeedReader: Send + 'static {
    /// Tells of the next changes, if any come soon. After a failure the reader is dropped.
    fn read(&mut self, inbox: &dyn Inbox, run: &Run) -> Result<(), Failure>;

    fn unfollowed(&self) -> &[(usize, Failure)] {
        &[]
    }
}

pub struct Supervisor {
    caches: Vec<usize>,
    /// Those that have been told that their changes cannot be read.
    lost: BTreeSet<usize>,
    inbox: Arc<dyn Inbox>,
    run: Run,
}

impl Supervisor {
    pub fn new(caches: Vec<usize>, inbox: Arc<dyn Inbox>, run: Run) -> Supervisor {
        Supervisor {
            caches,
            lost: BTreeSet::new(),
            inbox,
            run,
        }
    }

    pub fn read_until_stopped<R: FeedReader>(
        mut self,
        mut reader: R,
        open: impl Fn(Opening, &Run) -> Result<R, Failure>,
    ) -> Result<(), Failure> {
        loop {
            self.run.cancel.check()?;
            let Err(failure) = reader.read(&*self.inbox, &self.run) else {
                self.review(reader.unfollowed(), &PassReason::FollowedAgain);
                continue;
            };
            self.lose_all(failure)?;
            drop(reader);
            let mut failures = 1;
            reader = loop {
                self.run.cancel.sleep(Backoff::FAILURE.pause(failures))?;
                match open(Opening::Again, &self.run) {
                    Ok(reader) => break reader,
                    Err(failure) => self.lose_all(failure)?,
                }
                failures = failures.saturating_add(1);
            };
            for (_, failure) in reader.unfollowed() {
                self.warn(failure);
            }
            self.review(reader.unfollowed(), &PassReason::Reconnected);
        }
    }

    fn warn(&self, failure: &Failure) {
        self.run.warn_each_time(if failure.needs_the_user() {
            format!("changes cannot be read: {failure}")
        } else {
            format!("changes cannot be read: {}; trying again", failure.message)
        });
    }

    fn lose_all(&mut self, failure: Failure) -> Result<(), Failure> {
        self.run.cancel.check()?;
        self.warn(&failure);
        for cache in &self.caches {
            if self.lost.insert(*cache) {
                self.inbox.tell(*cache, News::Lost);
            }
        }
        Ok(())
    }

    /// Tells the caches for which anything is new. `reason` is for those that are followed again.
    fn review(&mut self, unfollowed: &[(usize, Failure)], reason: &PassReason) {
        for (cache, failure) in unfollowed {
            if self.lost.insert(*cache) {
                self.warn(failure);
                self.inbox.tell(*cache, News::Lost);
            }
        }
        let is_followed = |cache: &usize| unfollowed.iter().all(|(other, _)| other != cache);
        for cache in self.lost.extract_if(.., is_followed) {
            self.run.note_each_time("changes can be read again");
            self.inbox.tell(cache, News::Restored(reason.clone()));
        }
    }
}
