//! `cachectl inspect`

mod many;
mod one;
mod record;

use anyhow::Result;

use super::shared::{Bare, Context, Selectors};
use crate::cache::census::{Census, Inspected, Mark};
use crate::cache::survey::{self, Selection, Survey};
use crate::cache::{Cache, Caches};
use crate::config::Need;
use crate::config::{CacheFlags, CacheOptions, RateFlag};
use crate::error::{Exit, Failure};
use crate::key::glob_escape;
use crate::output::Format;
use crate::store::Store;
use crate::text::{number, printable};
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
        let survey = Survey {
            ttls: true,
            locks: true,
            rate: Cache::slowest(selection.caches(&caches)?),
        };
        let mut store = context.connect(&mut caches)?;
        let (output, run) = (&mut *context.output, context.run);

        let in_full = selection.is_one_key() && !self.summary;
        let limit = self
            .limit
            .unwrap_or(if output.is_table() { 50 } else { usize::MAX });
        let (mut census, mut listing, mut listed) =
            (Census::default(), many::Listing::new(limit), 0);
        if !(self.summary && output.format == Format::Jsonl) {
            output.list("keys");
        }
        let ended = survey.run(&mut store, &selection, &caches, run, |store, entries| {
            let now = time::now();
            for entry in &entries {
                let key = Inspected::new(entry, now, run);
                census.add(&key);
                if self.summary || !self.state.is_empty() && !key.has_any(&self.state) {
                    continue;
                }
                listed += 1;
                let details = if in_full {
                    Some(one::Details::fetch(store, &key)?)
                } else {
                    None
                };
                match &details {
                    _ if !output.is_table() && listed > limit => {}
                    _ if !output.is_table() => output.record(&record::of(
                        &key,
                        now,
                        details.as_ref(),
                        self.data || in_full,
                    )),
                    Some(details) => one::print(&key, details, now, output),
                    None => listing.offer(&key, now, self.data),
                }
            }
            // Nobody is reading, and no check depends on the rest.
            if output.is_closed() && self.fail_on.is_empty() {
                Err(Failure::new(Exit::Done, ""))
            } else {
                Ok(())
            }
        });
        if ended
            .as_ref()
            .is_err_and(|failure| failure.exit == Exit::Done)
        {
            return Ok(Exit::Done);
        }
        context.console.end_stage();

        if !in_full && (census.total > 0 || ended.is_ok()) {
            listing.print(listed, output);
            many::summary(&census, output);
        }
        record::summary(&census, output);
        ended?;
        if census.total == census.count(Mark::Missing) {
            hint(&mut store, &selection, &caches).inspect(|hint| run.warn(hint));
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

/// Why nothing may have been found.
fn hint(store: &mut Store, selection: &Selection, caches: &Caches) -> Option<String> {
    let Some(key) = selection
        .names
        .get(0)
        .filter(|_| selection.patterns.is_empty())
    else {
        return survey::java_keys_note(store, selection.patterns.clone(), usize::MAX);
    };
    if caches.configured.iter().any(|cache| {
        cache
            .name
            .as_ref()
            .is_some_and(|name| name.as_bytes() == key)
    }) {
        return Some(format!(
            "that was taken for a key; for the cache, pass --cache {}",
            printable(key)
        ));
    }
    if key.ends_with(b"{id}") {
        return Some(
            "that was taken for a key; for many keys, write * in place of {id}".to_owned(),
        );
    }
    // A pattern has just cost a whole scan anyway, but a named key must stay quick.
    survey::java_keys_note(store, vec![glob_escape(key)], 5)
}
