//! `cachectl unlock`

use anyhow::Result;

use super::shared::{Bare, Context, Outcomes, Selectors, WriteFlags};
use crate::cache::Outcome;
use crate::config::{Options, SourceNeed};
use crate::error::Exit;
use crate::ops::upkeep::{self, LiveLocks};
use crate::store::Collections;

const EXAMPLES: &str = "Name the keys, not their locks. A lock is stuck when it has no TTL. \
Given a pattern it only reports, until --yes, and it leaves alone the locks that have one.

Examples:
  cachectl unlock cache:shop:1
  cachectl unlock 'cache:shop:*' --lock '{key}:mutex' --yes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    selectors: Selectors,
    /// Act on a pattern; for a named key, remove its lock even if that has a TTL
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context
            .settings
            .caches(&self.options, SourceNeed::Nothing)?;
        let selection = self.selectors.selection(&caches, Bare::Caches)?;
        selection.caches(&caches)?;
        let intent = self
            .write
            .intent_for("unlock", &selection, self.yes, context.run);
        let mut store = context.connect(&mut caches)?;
        // Redisson's locks are hashes, and none is a cache's value.
        store.expect(Collections::default());
        let mut work = context.work(store, &caches, &selection, &intent)?;
        let live = if self.yes {
            LiveLocks::Remove
        } else {
            LiveLocks::Refuse
        };
        let usual = Outcomes::of_edit(&[Outcome::Unlocked]);
        Ok(context.report(&usual, &intent, |sink| {
            upkeep::unlock(&mut work, &selection, live, sink)
        })?)
    }
}
