//! `cachectl unlock`

use anyhow::Result;

use super::shared::{Bare, Context, Outcomes, Selectors};
use crate::cache::Cache;
use crate::cache::outcome::Outcome;
use crate::cache::unlock::Unlock;
use crate::config::Need;
use crate::config::{CacheFlags, CacheOptions, RateFlag};
use crate::error::Exit;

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
    rate: RateFlag,
    #[command(flatten)]
    cache: CacheFlags,
}

impl Args {
    fn options(&self) -> CacheOptions {
        CacheOptions {
            rate: self.rate.rate,
            ..self.cache.options()
        }
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context.settings.caches(&self.options(), Need::Nothing)?;
        let selection = self.selectors.selection(&caches, Bare::Caches)?;
        let rate = Cache::slowest(selection.caches(&caches)?);
        let unlock = Unlock {
            preview: !self.yes && !selection.patterns.is_empty(),
            force: self.yes,
            rate,
        };
        let mut store = context.connect(&mut caches)?;
        if !unlock.preview {
            context.announce(&store)?;
        }
        let mut outcomes = Outcomes::listed(
            &[&[Outcome::Unlocked][..], &Outcomes::OF_ANY_EDIT].concat(),
            context.output,
        );
        let ended = unlock.over(
            &mut store,
            &selection,
            &caches,
            context.run,
            &mut |report| outcomes.add(report, context.output),
        );
        Ok(context.finish_edit(outcomes, ended, unlock.preview)?)
    }
}
