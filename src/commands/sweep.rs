//! `cachectl sweep`

use anyhow::Result;

use super::shared::{Bare, BulkFlags, Context, Outcomes, min_rows_rule, one_cache_a_source};
use crate::cache::Outcome;
use crate::config::{Options, SourceNeed, option};
use crate::error::{Exit, Failure};
use crate::ops::upkeep::Sweep;

const EXAMPLES: &str = "It deletes only envelopes, and only if they are unchanged since they were read. \
Given a source, it spares the keys that the source still has. Given a pattern it only reports, until --yes.

Examples:
  cachectl sweep 'cache:shop:*'
  cachectl sweep 'cache:shop:*' --stale-for 7d --from shops.csv \\
      --key 'cache:shop:{id}' --yes
  cachectl sweep --cache shop --load --backup swept.jsonl --yes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    bulk: BulkFlags,
    /// Keep the keys that the configured query or command still has
    #[arg(long)]
    load: bool,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let options = &self.options;
        let need = if self.load {
            SourceNeed::OneRow
        } else {
            SourceNeed::OneRowIfTyped
        };
        let mut caches = context.settings.caches(options, need)?;
        let selection = self.bulk.selectors.selection(&caches, Bare::Caches)?;
        one_cache_a_source(options, &selection.caches(&caches)?)?;
        let intent = self.bulk.intent("sweep", &selection, context.run);
        let mut store = context.connect(&mut caches)?;
        let sweep = Sweep::prepare(
            &mut store,
            &selection,
            &caches,
            min_rows_rule(options),
            context.run,
        )?;
        if !sweep.has_source() {
            self.without_source(intent.preview, context)?;
        }
        let mut work = context.work(store, &caches, &selection, &intent)?;
        let usual = Outcomes::of_edit(&[Outcome::Deleted, Outcome::Kept]);
        Ok(context.report(&usual, &intent, |sink| sweep.run(&mut work, sink))?)
    }

    fn without_source(&self, preview: bool, context: &Context) -> Result<(), Failure> {
        if self.load {
            return Err(Failure::usage("--load found no configured exec or query")
                .fix("configure one, or give a file with --from"));
        }
        if self.options.has(&option::MIN_ROWS) {
            context.run.no_effect("--min-rows", "there is no source");
        }
        if preview {
            context.run.warn("some applications treat a missing key as \"no such item\" and never load it, so an \
                 idle but live item would vanish\n\
                 give a source (--from, --query, --exec or --load) to spare the keys that it still has");
        }
        Ok(())
    }
}
