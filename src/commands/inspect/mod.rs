//! `cachectl inspect`

mod many;
mod one;
mod record;

use std::ops::ControlFlow;

use anyhow::Result;

use super::shared::{Bare, Context, Selectors};
use crate::config::{CacheFlags, CacheOptions, Need, RateFlag};
use crate::error::{Exit, Failure};
use crate::ops::inspect::{Census, Details, Inspect, Inspected, Mark, explain_nothing_found};
use crate::output::Format;
use crate::text::number;
use crate::time;

const EXAMPLES: &str = "States: fresh, stale, missing, null, plain, malformed, foreign.
Findings: has-ttl, no-data, locked, stuck-lock, far-future, extra-members.

Examples:
  cachectl inspect cache:shop:1
  cachectl inspect 'cache:shop:*' --state stale
  cachectl inspect 'cache:shop:*' --summary --fail-on malformed,has-ttl,stuck-lock";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    selectors: Selectors,
    /// Only the counts and the histogram
    #[arg(long)]
    summary: bool,
    /// List only keys with these states or findings
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        hide_possible_values = true
    )]
    state: Vec<Mark>,
    /// Also show each key's payload
    #[arg(long)]
    data: bool,
    /// List at most this many keys [default: 50 in a table, all in JSON]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Exit 1 if any key has these states or findings, or if none matched
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        hide_possible_values = true
    )]
    fail_on: Vec<Mark>,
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
        let selection = self.selectors.selection(&caches, Bare::Everything)?;
        selection.caches(&caches)?;
        let mut store = context.connect(&mut caches)?;
        selection.caches(&caches)?;
        let output = &mut *context.output;

        let in_full = selection.is_one_key() && !self.summary;
        let limit = self
            .limit
            .unwrap_or(if output.is_table() { 50 } else { usize::MAX });
        let mut census = Census::default();
        let mut listing = many::Listing::new(limit);
        let mut listed = 0;
        if !(self.summary && output.format == Format::Jsonl) {
            output.list("keys");
        }
        let mut view = |key: &Inspected, details: Option<&Details>| {
            // Nobody is reading, and no check depends on the rest.
            if output.is_closed() && self.fail_on.is_empty() {
                return ControlFlow::Break(());
            }
            if self.summary || !self.state.is_empty() && !key.has_any(&self.state) {
                return ControlFlow::Continue(());
            }
            listed += 1;
            let now = time::now();
            match details {
                _ if !output.is_table() && listed > limit => {}
                _ if !output.is_table() => {
                    output.record(&record::of(key, now, details, self.data || in_full))
                }
                Some(details) => one::print(key, details, now, output),
                None => listing.offer(key, now, self.data),
            }
            ControlFlow::Continue(())
        };
        let inspect = Inspect {
            selection: &selection,
            caches: &caches,
            in_full,
            run: context.run,
        };
        let ended = match inspect.run(&mut store, &mut census, &mut view) {
            Ok(ControlFlow::Break(())) => return Ok(Exit::Done),
            ended => ended.map(drop),
        };
        context.console.end_stage();

        if !in_full && (census.total > 0 || ended.is_ok()) {
            listing.print(listed, output);
            many::summary(&census, output);
        }
        record::summary(&census, output);
        ended?;
        if census.total == census.count(Mark::Missing) {
            explain_nothing_found(&mut store, &selection, &caches, context.run);
        }
        self.verdict(&census)
    }

    fn verdict(&self, census: &Census) -> Result<Exit> {
        if self.fail_on.is_empty() {
            return Ok(if census.count(Mark::Missing) > 0 {
                Exit::No
            } else {
                Exit::Done
            });
        }
        let found = self.fail_on.iter().filter(|mark| census.count(**mark) > 0);
        let mut found: Vec<String> = found
            .map(|mark| format!("{} {}", number(census.count(*mark)), mark.name()))
            .collect();
        found.extend((census.total == 0).then(|| "no keys match".to_owned()));
        if found.is_empty() {
            Ok(Exit::Done)
        } else {
            Err(Failure::new(Exit::No, format!("--fail-on: {}", found.join(", "))).into())
        }
    }
}
