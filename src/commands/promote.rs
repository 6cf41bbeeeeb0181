//! `cachectl promote`

use std::num::NonZeroUsize;

use anyhow::Result;

use super::shared::{AllowFlag, Bare, Bulk, BulkFlags, Context, Guard};
use crate::cache::edits::{self, Edit};
use crate::cache::outcome::Outcome;
use crate::config::Need;
use crate::config::{CacheFlags, CacheOptions, LifetimeFlags};
use crate::error::Exit;
use crate::time;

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
    lifetime: LifetimeFlags,
    #[command(flatten)]
    cache: CacheFlags,
}

impl Args {
    fn options(&self) -> CacheOptions {
        CacheOptions {
            lifetime: self.lifetime.clone(),
            rate: self.bulk.rate.rate,
            ..self.cache.options()
        }
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context.settings.caches(&self.options(), Need::Nothing)?;
        let mut selection = self.bulk.selectors.selection(&caches, Bare::Caches)?;
        let mut store = context.connect(&mut caches)?;
        for cache in selection.caches(&caches)? {
            cache.check_lifetime(cache.format.lifetime.length(time::now(), None), context.run)?;
            cache.knows_zone(cache.format.layout.needs_zone())?;
        }
        let preview = self.bulk.is_preview(&selection);
        if let Some(count) = self.hottest {
            selection = edits::hottest(&mut store, &selection, &caches, count.get(), context.run)?;
        }
        let edit = Edit::Promote {
            any_layout: self.allow.allows(Guard::Layout),
        };
        let bulk = Bulk {
            command: "promote",
            flags: &self.bulk,
            preview,
            edit,
            outcomes: &[Outcome::Promoted],
        };
        Ok(bulk.run(context, &mut store, &selection, &caches)?)
    }
}
