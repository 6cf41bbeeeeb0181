//! `cachectl promote`

use std::num::NonZeroUsize;

use anyhow::Result;

use super::shared::{AllowFlag, Bare, BulkFlags, Context, Outcomes};
use crate::cache::Outcome;
use crate::config::{Options, SourceNeed};
use crate::error::{Exit, Failure};
use crate::ops::upkeep;

const EXAMPLES: &str =
    "The application must already read envelopes under these keys. Their Redis TTL is removed. \
Given a pattern it only reports, until --yes.

Examples:
  cachectl promote cache:shop:1 --ttl 30m
  cachectl promote 'cache:shop:*' --hottest 100 --backup before.jsonl --yes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    bulk: BulkFlags,
    /// Only the N most read, by the server's LFU counters
    #[arg(long, value_name = "N")]
    hottest: Option<NonZeroUsize>,
    #[command(flatten)]
    allow: AllowFlag,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context
            .settings
            .caches(&self.options, SourceNeed::Nothing)?;
        let mut selection = self.bulk.selectors.selection(&caches, Bare::Caches)?;
        let mut store = context.connect(&mut caches)?;
        for cache in selection.caches(&caches)? {
            cache.check_lifetime(cache.usual_lifetime(), context.run)?;
            if cache.format.layout.is_none() {
                Err(
                    Failure::usage("this cache's values have no envelope to be promoted to")
                        .fix("name one with --envelope"),
                )?;
            }
            cache.format.check_writable()?;
        }
        let intent = self.bulk.intent("promote", &selection, context.run);
        if let Some(count) = self.hottest {
            selection = upkeep::hottest(&mut store, &selection, &caches, count.get(), context.run)?;
        }
        let mut work = context.work(store, &caches, &selection, &intent)?;
        let guard = self.allow.layout_guard();
        let usual = Outcomes::of_edit(&[Outcome::Promoted]);
        Ok(context.report(&usual, &intent, |sink| {
            upkeep::promote(&mut work, &selection, guard, sink)
        })?)
    }
}
