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
use crate::interrupt;
use crate::output::{Console, Output};
use crate::store::Store;

pub struct Context<'a> {
    pub settings: Settings<'a>,
    pub output: &'a mut Output,
    pub console: &'a Console,
}

impl Context<'_> {
    pub fn connect(&self, caches: &mut Caches) -> Result<Store, Failure> {
        interrupt::watch();
        let mut store = Store::connect(self.settings.server()?)?;
        caches.resolve(&mut store)?;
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
