//! `cachectl verify`

use std::time::Duration;

use anyhow::Result;

use super::shared::{Context, FileArgument, Outcomes, row_caches};
use crate::cache::Outcome;
use crate::config::{Options, option};
use crate::error::Exit;
use crate::ops::sources::{OnBadRows, check_rows};
use crate::ops::verify::Verify;
use crate::time::{self, Stamp, duration};
use crate::value::payload::Payload;

const EXAMPLES: &str = "It works from the rows, because a scan cannot see a key that is missing. It exits 1 if any key fails.

Examples:
  cachectl verify shops.csv --key 'cache:shop:{id}' --fresh-for 20m
  cachectl verify --compare-data --ignore-field updateTime --min-rows 1000";

const OUTCOMES: [Outcome; 11] = [
    Outcome::Ok,
    Outcome::Missing,
    Outcome::Stale,
    Outcome::Different,
    Outcome::HasTtl,
    Outcome::NoData,
    Outcome::Null,
    Outcome::Plain,
    Outcome::Malformed,
    Outcome::Foreign,
    Outcome::Unreadable,
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    file: FileArgument,
    /// Each key must stay fresh, and in Redis, for this long
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    fresh_for: Option<Duration>,
    /// Each key must stay fresh, and in Redis, until this time
    #[arg(long, value_name = "TIME", value_parser = time::parse_moment, conflicts_with = "fresh_for")]
    fresh_until: Option<Stamp>,
    /// Each payload must equal its row
    #[arg(long)]
    compare_data: bool,
    #[command(flatten)]
    options: Options,
}

impl Args {
    fn options(&self) -> Options {
        self.options.with(&option::FROM, self.file.file.clone())
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = row_caches(context, self.options())?;
        context.complete_formats(&mut caches)?;
        // Nothing is written, and a live value that is unlike a guess is worth reporting.
        for cache in caches.each_mut() {
            let template = &mut cache.origin.shape.payload;
            *template = template.as_ref().map(Payload::accepting_guesses);
        }
        let mut sources = Vec::new();
        for cache in caches.usable(context.run)? {
            let rows = check_rows(&cache.origin, OnBadRows::Refuse, context.run)?;
            sources.push((cache, rows));
        }
        let mut store = context.store_for(&caches)?;

        let mut outcomes =
            Outcomes::listed(&OUTCOMES, context.output).fitting_a_screen(context.output);
        let mut passed = 0;
        let after = self
            .fresh_for
            .map(|length| time::now() + duration::millis(length));
        let ended = sources.iter().try_for_each(|(cache, rows)| {
            let until = self
                .fresh_until
                .map(|moment| moment.instant(&cache.format.zone));
            let verify = Verify {
                cache,
                fresh_until: after.or(until),
                compare_data: self.compare_data,
                run: context.run,
            };
            verify.run(&mut store, rows, &mut passed, &mut |report| {
                outcomes.add(report, context.output)
            })
        });
        outcomes.tally.add_many(None, Outcome::Ok, passed);
        if !self.compare_data && context.output.is_terminal() {
            context
                .run
                .note("payloads were not compared with their rows; --compare-data does that");
        }
        let exit = outcomes.finish(ended, context.output, context.console)?;
        Ok(exit.worse(caches.exit()))
    }
}
