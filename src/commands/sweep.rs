//! `cachectl sweep`

use anyhow::Result;

use super::shared::{Bare, Bulk, BulkFlags, Context, check_rows, one_cache_a_source, open_loader};
use crate::cache::Cache;
use crate::cache::edits::{Edit, Living};
use crate::cache::outcome::Outcome;
use crate::config::Need;
use crate::config::{CacheFlags, CacheOptions, FromFlags, MinRowsFlag, SourceFlags};
use crate::error::{Exit, Failure};
use crate::run::Run;
use crate::source::Source;

const EXAMPLES: &str = "It deletes only envelopes, and only if they are unchanged since they were read. \
Given a source, it spares the keys that the source still has. Given a pattern it only reports, until --yes.

Examples:
  cachectl sweep 'cache:shop:*'
  cachectl sweep 'cache:shop:*' --stale-for 7d --from shops.csv --key 'cache:shop:{id}' --yes
  cachectl sweep --cache shop --load --backup swept.jsonl --yes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    bulk: BulkFlags,
    /// How long an envelope must have been stale [default: 24h]
    #[arg(long, value_name = "DURATION", value_parser = crate::time::duration::parse)]
    stale_for: Option<std::time::Duration>,
    /// Spare what the configured query or command still has
    #[arg(long)]
    load: bool,
    #[command(flatten)]
    min_rows: MinRowsFlag,
    #[command(flatten)]
    from: FromFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    cache: CacheFlags,
}

impl Args {
    fn options(&self) -> CacheOptions {
        CacheOptions {
            min_rows: self.min_rows.min_rows,
            stale_for: self.stale_for,
            rate: self.bulk.rate.rate,
            origin: self.source.with(self.from.clone()),
            ..self.cache.options()
        }
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context.settings.caches(
            &self.options(),
            if self.load {
                Need::OneRow
            } else {
                Need::OneRowIfTyped
            },
        )?;
        let selection = self.bulk.selectors.selection(&caches, Bare::Caches)?;
        one_cache_a_source(&self.options(), &selection.caches(&caches)?)?;
        let mut store = context.connect(&mut caches)?;
        let mut living = Vec::new();
        for cache in selection.caches(&caches)? {
            living.extend(alive(cache, context.run)?.map(|alive| (cache, alive)));
        }
        if self.load && living.is_empty() {
            Err(Failure::usage("--load found no configured exec or query")
                .fix("configure one, or give a file with --from"))?;
        }
        let preview = self.bulk.is_preview(&selection);
        if preview && living.is_empty() {
            context.run.warn(
                "some applications treat a missing key as \"no such item\" and never load it, so an idle but live item \
                 would vanish\ngive a source (--from, --query, --exec or --load) to spare the keys that it still has",
            );
        }
        let edit = Edit::Sweep { living: &living };
        let bulk = Bulk {
            command: "sweep",
            flags: &self.bulk,
            preview,
            edit,
            outcomes: &[Outcome::Deleted, Outcome::Kept],
        };
        Ok(bulk.run(context, &mut store, &selection, &caches)?)
    }
}

/// One pass over a source that can list all its rows; otherwise a question for each key.
fn alive(cache: &Cache, run: &Run) -> Result<Option<Living>, Failure> {
    let lists_all = |source: &&Source| match source {
        Source::File(_) => true,
        Source::Sql(sql) => sql.lists_all(),
        Source::Exec { .. } => false,
    };
    if cache.source()?.filter(lists_all).is_none() {
        return Ok(open_loader(cache, run)?.map(|loader| Living::Ask(Box::new(loader))));
    }
    Ok(Some(Living::Keys(Box::new(
        check_rows(cache, None, run)?.keys,
    ))))
}
