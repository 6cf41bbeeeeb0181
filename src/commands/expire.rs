//! `cachectl expire`

use std::time::Duration;

use anyhow::Result;

use super::shared::{Bare, BulkFlags, Context, Outcomes};
use crate::cache::{Outcome, Selection};
use crate::config::{Options, SourceNeed, option};
use crate::error::{Exit, Failure};
use crate::ops::upkeep::Expire;
use crate::time::{self, Stamp, duration};
use crate::value::envelope::Term;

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
    /// Go stale at this time, such as '2030-01-02 10:00'
    #[arg(long, value_name = "TIME", value_parser = time::parse_moment, group = "when")]
    at: Option<Stamp>,
    /// Never bring an expiry forward
    #[arg(long, requires = "when")]
    extend_only: bool,
    #[command(flatten)]
    options: Options,
}

impl Args {
    fn options(&self) -> Options {
        let ttl = self.after.map(|after| Term::For(duration::millis(after)));
        self.options
            .with(&option::TTL, ttl)
            .with(&option::EXPIRE_AT, self.at)
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context
            .settings
            .caches(&self.options(), SourceNeed::Nothing)?;
        let selection = self.bulk.selectors.selection(&caches, Bare::Caches)?;
        refuse_duration_among_keys(&selection)?;
        let expire = match (self.at.is_some() || self.after.is_some(), self.extend_only) {
            (false, _) => Expire::Now,
            (true, false) => Expire::Move,
            (true, true) => Expire::Extend,
        };
        for cache in selection.caches(&caches)? {
            if expire != Expire::Now {
                cache
                    .format
                    .lifetime
                    .check_hard_ttl(cache.usual_lifetime())?;
            }
        }
        let intent = self.bulk.intent("expire", &selection, context.run);
        let store = context.connect(&mut caches)?;
        let mut work = context.work(store, &caches, &selection, &intent)?;
        let usual = Outcomes::of_edit(&[Outcome::Expired, Outcome::Moved]);
        Ok(context.report(&usual, &intent, |sink| {
            expire.run(&mut work, &selection, sink)
        })?)
    }
}

fn refuse_duration_among_keys(selection: &Selection) -> Result<(), Failure> {
    let is_duration =
        |word: &&[u8]| str::from_utf8(word).is_ok_and(|word| duration::parse(word).is_ok());
    let durations = selection.names.iter().filter(is_duration).count();
    if durations == 0 || durations == selection.names.len() && selection.patterns.is_empty() {
        return Ok(());
    }
    Err(
        Failure::usage("one of the keys looks like a duration, as Redis's own EXPIRE takes")
            .fix("pass it as --in 60s; if it is a key, expire it on its own"),
    )
}
