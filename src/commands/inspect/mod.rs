//! `cachectl inspect`

mod hottest;
mod many;
mod one;
mod record;

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use anyhow::Result;

use super::families::{self, MOST_ROWS, SampleFlag};
use super::shared::{Bare, Context, Selectors};
use crate::cache::{Caches, Selection};
use crate::config::{Options, SourceNeed};
use crate::error::{Exit, Failure, FailureKind};
use crate::ops::families::survey;
use crate::ops::inspect::{Census, Inspect, Inspected, KeyDetails, Mark, explain_nothing_found};
use crate::output::OutputFormat;
use crate::store::Store;
use crate::text::number;
use crate::time;
use hottest::Hottest;
use many::ListingData;

const EXAMPLES: &str = "States: fresh, stale, missing, null, plain, malformed, foreign.
Findings: has-ttl, no-data, locked, stuck-lock, far-future, extra-members.

Examples:
  cachectl inspect cache:shop:1
  cachectl inspect 'cache:shop:*' --state stale
  cachectl inspect --families
  cachectl inspect --hottest 20
  cachectl inspect --summary --fail-on malformed,has-ttl,stuck-lock";

/// With the counts and the histogram, this many keys fill a screen.
const KEYS_ON_A_SCREEN: usize = 12;
/// Of families and of keys, where a bare `inspect` shows both.
const ROWS_ON_HALF_A_SCREEN: usize = 5;
const KEYS_IN_A_PIPE: usize = 50;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    selectors: Selectors,
    /// Group keys with similar names, such as cache:shop:{id}
    #[arg(long, conflicts_with_all = ["keys_from", "summary", "state", "data", "fail_on", "rate", "hottest"])]
    families: bool,
    #[command(flatten)]
    sample: SampleFlag,
    /// List the N most read keys of any kind, by the server's LFU counters
    #[arg(long, value_name = "N", conflicts_with_all = ["summary", "state", "limit", "sample"])]
    hottest: Option<NonZeroUsize>,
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
    /// List at most this many keys [default: 12 on a terminal, 50 in a pipe, all in JSON]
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
    options: Options,
}

impl Args {
    fn data(&self) -> ListingData {
        if self.data {
            ListingData::Shown
        } else {
            ListingData::Hidden
        }
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context
            .settings
            .caches(&self.options, SourceNeed::Nothing)?;
        let selection = self.selectors.selection(&caches, Bare::Everything)?;
        if self.families {
            return self.families(&selection, &caches, context);
        }
        let is_bare = self.is_bare(&caches)?;
        if self.sample.is_given() && !is_bare {
            return Err(Failure::usage("--sample bounds the scan for families")
                .fix("add --families, or leave it out")
                .into());
        }
        selection.caches(&caches)?;
        let mut store = context.connect(&mut caches)?;
        selection.caches(&caches)?;
        let Some(count) = self.hottest else {
            return self.keys(&mut store, &selection, &caches, context);
        };
        let hottest = Hottest {
            selection: &selection,
            caches: &caches,
            count: count.get(),
            data: self.data(),
        };
        let census = hottest.report(&mut store, context)?;
        if self.fail_on.is_empty() {
            return Ok(Exit::Done);
        }
        self.verdict(&census)
    }

    /// Whether the user has yet to say which keys are meant, or what about them.
    fn is_bare(&self, caches: &Caches) -> Result<bool, Failure> {
        let all = caches.all()?;
        let is_described = all
            .iter()
            .any(|cache| cache.template().is_some() || cache.policy.rate.is_some());
        let asks_more = self.summary || self.data || self.limit.is_some() || self.hottest.is_some();
        let is_narrowed =
            !self.selectors.is_empty() || !self.state.is_empty() || !self.fail_on.is_empty();
        Ok(!is_described && !asks_more && !is_narrowed)
    }

    fn families(
        &self,
        selection: &Selection,
        caches: &Caches,
        context: &mut Context,
    ) -> Result<Exit> {
        if !selection.names.is_empty() {
            return Err(Failure::usage("--families takes patterns, not keys")
                .fix("give none, or one such as 'cache:*'")
                .into());
        }
        let mut patterns = &selection.patterns[..];
        if self.selectors.is_empty() && !context.settings.cache_is_chosen(&self.options) {
            patterns = &[];
        }
        let keyspace = survey(
            &mut context.store()?,
            patterns,
            self.sample.keys(),
            context.run,
        )?;
        context.console.end_stage();
        let listing = families::FamilyListing {
            keyspace: &keyspace,
            zone: &caches.all()?[0].format.zone,
            drafts: &[],
        };
        let output = &mut *context.output;
        output.list("families");
        for record in listing
            .records()
            .iter()
            .take(self.limit.unwrap_or(usize::MAX))
        {
            output.record(record);
        }
        output.member("scan", &listing.scan());
        listing.print(self.limit.unwrap_or(MOST_ROWS), output);
        Ok(Exit::Done)
    }

    /// What a bare `inspect` shows people first.
    fn lead_with_families(
        &self,
        store: &mut Store,
        caches: &Caches,
        context: &mut Context,
    ) -> Result<(), Failure> {
        let keyspace = survey(store, &[], self.sample.keys(), context.run)?;
        context.console.end_stage();
        if keyspace.families.is_empty() {
            return Ok(());
        }
        let listing = families::FamilyListing {
            keyspace: &keyspace,
            zone: &caches.all()?[0].format.zone,
            drafts: &[],
        };
        let (rows, advice) = if context.output.is_terminal() {
            let advice = "Only values with a logical expiry are listed below. Give a pattern to see \
                          other keys, or --families for more families. Next, run cachectl init.";
            (ROWS_ON_HALF_A_SCREEN, advice)
        } else {
            let advice = "Only envelopes are listed below. Give a pattern to see other keys, or run \
                          cachectl init to describe the caches.";
            (MOST_ROWS, advice)
        };
        listing.print(rows, context.output);
        context.output.line("");
        context.output.paragraph("", advice);
        context.output.line("");
        context.output.flush();
        Ok(())
    }

    fn keys(
        &self,
        store: &mut Store,
        selection: &Selection,
        caches: &Caches,
        context: &mut Context,
    ) -> Result<Exit> {
        let mut states = &self.state[..];
        let leads_with_families = context.output.is_table() && self.is_bare(caches)?;
        if leads_with_families {
            self.lead_with_families(store, caches, context)?;
            states = &[Mark::Fresh, Mark::Stale, Mark::Malformed];
        }
        let output = &mut *context.output;
        let in_full = selection.is_one_key() && !self.summary;
        let limit = self.limit.unwrap_or(match output.is_terminal() {
            _ if !output.is_table() => usize::MAX,
            true if leads_with_families => ROWS_ON_HALF_A_SCREEN,
            true => KEYS_ON_A_SCREEN,
            false => KEYS_IN_A_PIPE,
        });
        let mut census = Census::default();
        let mut listing = many::Listing::new(limit);
        let mut listed = 0;
        if !(self.summary && output.format == OutputFormat::Jsonl) {
            output.list("keys");
        }
        let mut view = |key: &Inspected, details: Option<&KeyDetails>| {
            // Nobody is reading, and no check depends on the rest.
            if output.is_closed() && self.fail_on.is_empty() {
                return ControlFlow::Break(());
            }
            if self.summary || !states.is_empty() && !key.has_any(states) {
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
                None => listing.offer(key, now, self.data()),
            }
            ControlFlow::Continue(())
        };
        let inspect = Inspect {
            selection,
            caches,
            in_full,
            run: context.run,
        };
        let ended = match inspect.run(store, &mut census, &mut view) {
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
            explain_nothing_found(store, selection, caches, context.run);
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
            Err(Failure::new(
                FailureKind::Unmet,
                format!("--fail-on: {}", found.join(", ")),
            )
            .into())
        }
    }
}
