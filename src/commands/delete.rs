//! `cachectl delete`

use anyhow::Result;

use super::shared::{Context, Selectors, WriteFlags};
use crate::cache::{Cache, Outcome};
use crate::config::{Options, SourceNeed};
use crate::error::Exit;
use crate::ops::{Work, upkeep};

const EXAMPLES: &str =
    "Most logical-expiry code takes a missing key for \"no such item\" and never loads it. \
To have a key reloaded, use expire or refresh instead.

Examples:
  cachectl delete cache:shop:7
  cachectl delete --keys-from recalled.txt";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("selectors", |arg| arg.value_name("KEY").help("The keys; patterns are refused")))]
pub struct Args {
    #[command(flatten)]
    selectors: Selectors,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let caches = context
            .settings
            .caches(&self.options, SourceNeed::Nothing)?;
        let selection = self.selectors.only_keys(&caches)?;
        // Deleting needs no layout and no lock, so only a key outside the chosen cache is refused.
        if caches.configured.is_empty() {
            selection
                .names
                .iter()
                .try_for_each(|key| caches.of(key).map(drop))?;
        }
        let rate = Cache::slowest(selection.names.iter().flat_map(|key| caches.of(key)));
        let intent = self.write.intent("delete", context.run);
        let store = context.store_for(&caches)?;
        let mode = intent.open(&store, context.run)?;
        let mut work = Work::new(store, &caches, mode, rate, context.run);
        let usual = [Outcome::Deleted, Outcome::Missing, Outcome::Failed];
        Ok(context.report(&usual, &intent, |sink| {
            upkeep::delete(&mut work, &selection, sink)
        })?)
    }
}
