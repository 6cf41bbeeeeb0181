//! What the subcommands have in common.

mod bulk;
mod outcomes;
mod selectors;
mod sources;

pub use bulk::{AllowFlag, BackupFlag, Bulk, BulkFlags, Guard};
pub use outcomes::Outcomes;
pub use selectors::{Bare, Selectors, one_key};
pub use sources::{check_rows, one_cache_a_source, open_loader, row_caches};

use crate::cache::Caches;
use crate::config::Settings;
use crate::error::Failure;
use crate::output::{Console, Output};
use crate::run::Run;
use crate::store::Store;

pub struct Context<'a> {
    pub settings: Settings,
    pub output: &'a mut Output,
    pub console: &'a Console,
    pub run: &'a Run,
}

impl Context<'_> {
    /// From here on there may be something to clean up, so a signal asks the work to stop.
    pub fn catch_signals(&self) {
        crate::unix::catch_signals(&self.run.cancel);
    }

    pub fn store(&self) -> Result<Store, Failure> {
        Store::connect(self.settings.server()?, &self.run.cancel)
    }

    pub fn connect(&self, caches: &mut Caches) -> Result<Store, Failure> {
        self.catch_signals();
        let mut store = self.store()?;
        caches.resolve(&mut store)?;
        for cache in caches.configured.iter_mut().chain(&mut caches.other) {
            crate::ops::learn::apply(cache, &mut store, self.run)?;
        }
        Ok(store)
    }

    /// Names the server before anything is written to it.
    pub fn announce(&self, store: &Store) -> Result<(), Failure> {
        self.console.end_stage();
        self.console.say(&format!("target: {}", store.name()));
        store.can_replicate()
    }

    pub fn connect_to_write(&self, caches: &mut Caches) -> Result<Store, Failure> {
        let store = self.connect(caches)?;
        self.announce(&store)?;
        Ok(store)
    }
}
