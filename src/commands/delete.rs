//! `cachectl delete`

use anyhow::Result;

use super::shared::{Context, Outcomes, Selectors};
use crate::cache::outcome::Outcome;
use crate::cache::write_through;
use crate::config::Need;
use crate::config::{CacheOptions, RateFlag};
use crate::error::Exit;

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
    rate: RateFlag,
}

impl Args {
    fn options(&self) -> CacheOptions {
        CacheOptions {
            rate: self.rate.rate,
            ..CacheOptions::default()
        }
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context.settings.caches(&self.options(), Need::Nothing)?;
        let selection = self.selectors.only_keys(&caches)?;
        let mut store = context.connect_to_write(&mut caches)?;
        let mut outcomes = Outcomes::listed(
            &[Outcome::Deleted, Outcome::Missing, Outcome::Failed],
            context.output,
        );
        let ended = write_through::delete(&mut store, &selection, &caches, &mut |report| {
            outcomes.add(report, context.output)
        });
        Ok(outcomes.finish(ended, context.output, context.console)?)
    }
}
