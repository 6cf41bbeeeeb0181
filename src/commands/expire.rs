//! `cachectl expire`

use std::time::Duration;

use anyhow::Result;

use super::shared::{Bare, Bulk, BulkFlags, Context};
use crate::cache::Cache;
use crate::cache::edits::Edit;
use crate::cache::outcome::Outcome;
use crate::config::Need;
use crate::config::{CacheFlags, CacheOptions, SpreadFlags};
use crate::error::{Exit, Failure};
use crate::time::{self, Stamp, duration};
use crate::value::envelope::{Lifetime, Term};

const EXAMPLES: &str =
    "Only the expiry's bytes change. Given a pattern it only reports, until --yes.

Examples:
  cachectl expire cache:shop:1
  cachectl expire 'cache:shop:*' --in 2h --jitter 30m --extend-only --yes";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("jitter", |arg| arg.requires("when")))]
pub struct Args {
    #[command(flatten)]
    bulk: BulkFlags,
    /// Go stale this long from now, instead of at once
    #[arg(long = "in", alias = "ttl", value_name = "DURATION", value_parser = duration::parse, group = "when")]
    after: Option<Duration>,
    /// Go stale at this moment, such as '2030-01-02 10:00'
    #[arg(long, value_name = "MOMENT", value_parser = time::parse_moment, group = "when")]
    at: Option<Stamp>,
    /// Never bring an expiry forward
    #[arg(long, requires = "when")]
    extend_only: bool,
    #[command(flatten)]
    spread: SpreadFlags,
    #[command(flatten)]
    cache: CacheFlags,
}

impl Args {
    fn options(&self) -> CacheOptions {
        CacheOptions {
            rate: self.bulk.rate.rate,
            lifetime: crate::config::LifetimeFlags {
                ttl: self.after.map(|after| Term::For(duration::millis(after))),
                expire_at: self.at,
                spread: self.spread.clone(),
            },
            ..self.cache.options()
        }
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context.settings.caches(&self.options(), Need::Nothing)?;
        let selection = self.bulk.selectors.selection(&caches, Bare::Caches)?;
        let is_length =
            |word: &[u8]| str::from_utf8(word).is_ok_and(|word| duration::parse(word).is_ok());
        if selection.names.iter().any(is_length)
            && !(selection.patterns.is_empty() && selection.names.iter().all(is_length))
        {
            Err(Failure::usage(
                "one of the keys looks like a duration, as Redis's own EXPIRE takes",
            )
            .fix("pass it as --in 60s; if it is a key, expire it on its own"))?;
        }
        let term = |cache: &Cache| match self.at {
            Some(at) => Term::Until(at.instant(&cache.format.zone)),
            None => Term::For(duration::millis(self.after.unwrap_or_default())),
        };
        let moves = self.at.is_some() || self.after.is_some();
        for cache in selection.caches(&caches)?.into_iter().filter(|_| moves) {
            cache.format.lifetime.check_hard_ttl(
                Lifetime {
                    term: term(cache),
                    ..cache.format.lifetime
                }
                .length(time::now(), None),
            )?;
        }
        let mut store = context.connect(&mut caches)?;
        let bulk = Bulk {
            command: "expire",
            flags: &self.bulk,
            preview: self.bulk.is_preview(&selection),
            edit: Edit::Expire {
                term: moves.then_some(&term),
                extend_only: self.extend_only,
            },
            outcomes: &[Outcome::Expired, Outcome::Moved],
        };
        Ok(bulk.run(context, &mut store, &selection, &caches)?)
    }
}
