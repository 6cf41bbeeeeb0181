//! What the user has asked of the write path, and the moment at which it gets leave to write.

use std::path::PathBuf;

use super::Mode;
use super::backup::Backup;
use crate::error::Failure;
use crate::event::cache::CacheEvent;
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
        run.emit(CacheEvent::Target {
            server: store.name(),
        });
        store.can_replicate()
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
