//! `cachectl refresh`

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::shared::{
    AllowFlag, Bare, Context, Guard, ListenFlag, Monitor, Selectors, WriteFlags, min_rows_rule,
    one_cache_a_source, warn_of_schedule,
};
use crate::cache::{Cache, Caches, OnGone, Outcome, Selection};
use crate::config::{Options, SourceNeed};
use crate::error::{Exit, Failure};
use crate::ops::learn_only;
use crate::ops::queue::Queues;
use crate::ops::refresh::{Refresh, Renew};
use crate::ops::service::Service;
use crate::ops::sources::Loadable;
use crate::run::Run;
use crate::source::Source;
use crate::text::{list, printable};
use crate::time::duration;

const EXAMPLES: &str =
    "For each key it takes the lock, reads, loads, writes by compare-and-set and releases. \
A failed load leaves the old value, and a value that someone changed meanwhile is kept.

Examples:
  cachectl refresh cache:shop:1 --from shops.csv --key 'cache:shop:{id}'
  cachectl refresh 'cache:shop:*' --stale --key 'cache:shop:{id}' \\
      --exec 'curl -sf \"http://shops.internal/$CACHECTL_FIELD_ID\"'
  cachectl refresh --cache shop --every 30s --within 2m";

const OUTCOMES: [Outcome; 7] = [
    Outcome::Refreshed,
    Outcome::Skipped,
    Outcome::Gone,
    Outcome::Refused,
    Outcome::Locked,
    Outcome::Superseded,
    Outcome::Failed,
];

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    selectors: Selectors,
    /// Only keys that are stale
    #[arg(long)]
    stale: bool,
    /// Only keys that are stale or will be within this time
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    within: Option<Duration>,
    /// Keep the keys warm: start a round this often, until stopped
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive)]
    every: Option<Duration>,
    /// Confirm --on-gone delete or --on-gone null for a pattern
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    listen: ListenFlag,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    allow: AllowFlag,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let options = &self.options;
        let run = context.run;
        let mut caches = context.settings.caches(options, SourceNeed::OneRow)?;
        let selection = self.selection(&caches, context)?;
        one_cache_a_source(options, &selection.caches(&caches)?)?;
        learn_only(&mut caches, &selection)?;
        context.complete_formats(&mut caches)?;
        let in_play = selection.caches(&caches)?;
        for cache in &in_play {
            self.check(cache, &selection, run)?;
        }
        let refresh = Refresh {
            selection: &selection,
            sources: Loadable::open_each(&in_play, run)?,
            rule: Renew {
                within: self.within().map(duration::millis),
                guard: self.allow.layout_guard(),
                longest_wait: self.every.unwrap_or(Duration::MAX),
            },
            min_rows: min_rows_rule(options),
        };
        if refresh.sources.is_empty() && !in_play.is_empty() {
            Err(no_source(&selection, &caches))?;
        }
        let intent = self.write.intent("refresh", run);

        if let Some(every) = self.every {
            let server = context.server_for(&caches)?;
            let served: Vec<&Cache> = refresh.sources.iter().map(|source| source.cache).collect();
            let queues = Arc::new(Queues::new(&served, |_| (Some(every), None)));
            let monitor = Monitor::start(&self.listen, &OUTCOMES, &queues, context)?;
            let service = Service {
                server,
                caches: &caches,
                served: &served,
                queues: &queues,
                sources: &refresh.sources,
                intent,
                duty: &refresh,
                observe: &|round| monitor.observe(round),
                run,
            };
            return Ok(service.run(None, monitor.health())?);
        }
        self.listen.warn_if_given(run);
        refresh
            .sources
            .iter()
            .try_for_each(|source| source.rehearse(run))?;
        let mut work = context.work(context.store_for(&caches)?, &caches, &selection, &intent)?;
        Ok(context.report(&OUTCOMES, &intent, |sink| refresh.once(&mut work, sink))?)
    }

    fn within(&self) -> Option<Duration> {
        self.within.or(self.stale.then_some(Duration::ZERO))
    }

    /// Reloading every configured key must not be what a slip of the hand does.
    fn selection(&self, caches: &Caches, context: &Context) -> Result<Selection, Failure> {
        if self.within().is_some() || context.settings.cache_is_chosen(&self.options) {
            return self.selectors.selection(caches, Bare::Caches);
        }
        if self.selectors.is_empty() && !caches.configured.is_empty() {
            return Err(Failure::usage("no keys were given")
                .fix("name them, or pass --stale, --within or --cache NAME"));
        }
        self.selectors.selection(caches, Bare::Nothing)
    }

    fn check(&self, cache: &Cache, selection: &Selection, run: &Run) -> Result<(), Failure> {
        let Some(source) = cache.origin.source()? else {
            return Ok(());
        };
        let length = cache.usual_lifetime();
        cache.check_lifetime(length, run)?;
        let is_confirmed = self.yes || self.write.dry_run;
        if cache.policy.on_gone != OnGone::Keep && !selection.patterns.is_empty() && !is_confirmed {
            return Err(Failure::usage("with a pattern, --on-gone delete or null removes every key that the source lacks")
                .fix("pass --yes if the source is complete; without --on-gone such keys are only reported"));
        }
        if let Source::File(file) = source {
            if file.is_stdin() && self.selectors.reads_stdin() {
                return Err(
                    Failure::usage("--from and --keys-from cannot both read stdin")
                        .fix("give one of them a file"),
                );
            }
            if self.every.is_some() && !self.allow.allows(Guard::Snapshot) {
                let file = file.name();
                return Err(Failure::usage(format!(
                    "--every would keep writing back {file} as it is now, over any later change"
                ))
                .fix("use a query or a command, or pass --allow snapshot"));
            }
        }
        match (self.every, self.within()) {
            (Some(_), None) => run.warn("without --within, every round reloads every key, and two copies double the origin's load"),
            (Some(every), Some(within)) => warn_of_schedule(every, within, length, run),
            (None, _) => {}
        }
        Ok(())
    }
}

fn no_source(selection: &Selection, caches: &Caches) -> Failure {
    let is_stranger = |key: &&[u8]| caches.of(key).is_ok_and(|cache| cache.name.is_none());
    if let Some(key) = selection.names.iter().find(is_stranger)
        && !caches.configured.is_empty()
    {
        let templates = caches
            .configured
            .iter()
            .filter_map(Cache::template)
            .map(ToString::to_string);
        return Failure::usage(format!(
            "{} fits no configured cache, so it has no source",
            printable(key)
        ))
        .fix(format!("the caches' keys are {}", list(templates)));
    }
    Failure::usage("there is no source to refresh from").fix(
        "give --exec, --sql-url and --query, or --from FILE\n\
         a configured from is not used: a file is a snapshot, and could bring an old price back",
    )
}
