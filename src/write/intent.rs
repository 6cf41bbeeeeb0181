//! What the user has asked of the write path, and the moment at which it gets leave to write.

use std::path::PathBuf;

use super::Mode;
use super::backup::Backup;
use crate::error::Failure;
use crate::run::Run;
use crate::store::Store;

#[derive(Clone)]
pub struct Intent {
    /// Named in the backup.
    pub command: &'static str,
    pub preview: bool,
    /// It is a preview at least because a pattern was not confirmed.
    pub needs_yes: bool,
    pub backup: Option<PathBuf>,
}

impl Intent {
    /// Names the server before anything is written to it.
    pub fn announce(&self, store: &Store, run: &Run) -> Result<(), Failure> {
        if self.preview {
            return Ok(());
        }
        let server = store.name();
        run.status(format!("target: {server}"));
        store.can_replicate()
    }

    /// After [`Self::open`] and a refusal, removes the empty backup, so that the run can be repeated.
    pub fn withdraw(&self, failure: &Failure) {
        let is_empty = |path: &&PathBuf| Backup::is_empty(path);
        if failure.needs_the_user()
            && !self.preview
            && let Some(path) = self.backup.as_ref().filter(is_empty)
        {
            let _ = std::fs::remove_file(path);
        }
    }

    /// Creates the backup, so it comes after all that may refuse the run.
    pub fn open(&self, store: &Store, run: &Run) -> Result<Mode, Failure> {
        self.announce(store, run)?;
        match &self.backup {
            _ if self.preview => Ok(Mode::Preview),
            Some(path) => Ok(Mode::apply(Some(Backup::create(
                path,
                self.command,
                store,
            )?))),
            None => Ok(Mode::apply(None)),
        }
    }
}
