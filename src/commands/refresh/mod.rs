//! `cachectl refresh`

mod every;

use std::time::Duration;

use anyhow::Result;

use super::shared::{
    AllowFlag, Bare, Context, Guard, Outcomes, Selectors, one_cache_a_source, open_loader,
};
use crate::cache::outcome::Outcome;
use crate::cache::refresh::Refresh;
use crate::cache::survey::Selection;
use crate::cache::{Cache, Caches, OnGone};
use crate::config::Need;
use crate::config::{
    CacheFlags, CacheOptions, FromFlags, LifetimeFlags, MinRowsFlag, NullFlags, RateFlag,
    ReloadFlags, SourceFlags, WaitFlag,
};
use crate::error::{Exit, Failure};
use crate::run::Run;
use crate::source::{LoadTimer, Loader, Source};
use crate::store::Store;
use crate::time::{self, duration};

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
    /// Let --on-gone delete or null keys that a pattern matched
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    allow: AllowFlag,
    #[command(flatten)]
    rate: RateFlag,
    #[command(flatten)]
    min_rows: MinRowsFlag,
    #[command(flatten)]
    from: FromFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    wait: WaitFlag,
    #[command(flatten)]
    null: NullFlags,
    #[command(flatten)]
    reload: ReloadFlags,
    #[command(flatten)]
    lifetime: LifetimeFlags,
    #[command(flatten)]
    cache: CacheFlags,
}

struct Plan<'a> {
    refresh: Refresh<'a>,
    selection: &'a Selection,
    caches: &'a Caches,
    loaders: Vec<(&'a Cache, Loader)>,
}

impl Plan<'_> {
    /// Finds a bad query or login before any lock is taken.
    fn rehearse(&self) -> Result<(), Failure> {
        self.loaders.iter().try_for_each(|(cache, loader)| {
            loader.rehearse(&mut LoadTimer::new(
                cache.origin.load_timeout,
                &self.refresh.run.cancel,
                &mut || Ok(()),
            ))
        })
    }

    fn round(
        &self,
        store: &mut Store,
        sink: &mut crate::cache::outcome::Sink,
    ) -> Result<(), Failure> {
        let ended = self
            .refresh
            .many(store, self.selection, self.caches, &self.loaders, sink);
        self.loaders
            .iter()
            .flat_map(|(_, loader)| loader.notes())
            .for_each(|note| self.refresh.run.warn(&note));
        ended
    }
}

impl Args {
    fn options(&self) -> CacheOptions {
        CacheOptions {
            lifetime: self.lifetime.clone(),
            null: self.null.clone(),
            reload: self.reload.clone(),
            wait: self.wait.wait,
            rate: self.rate.rate,
            min_rows: self.min_rows.min_rows,
            origin: self.source.with(self.from.clone()),
            ..self.cache.options()
        }
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let mut caches = context.settings.caches(&self.options(), Need::OneRow)?;
        let within = self
            .within
            .map(duration::millis)
            .or(self.stale.then_some(0));
        // Reloading every configured key must not be what a slip of the hand does.
        let bare = if within.is_some() || context.settings.cache_is_chosen(&self.options()) {
            Bare::Caches
        } else {
            Bare::Nothing
        };
        if self.selectors.is_empty() && bare == Bare::Nothing && !caches.configured.is_empty() {
            Err(Failure::usage("no keys were given")
                .fix("name them, or pass --stale, --within or --cache NAME"))?;
        }
        let selection = self.selectors.selection(&caches, bare)?;
        one_cache_a_source(&self.options(), &selection.caches(&caches)?)?;
        context.catch_signals();
        if caches.needs_server() {
            context.connect(&mut caches)?;
        }

        let mut loaders = Vec::new();
        for cache in selection.caches(&caches)? {
            self.check(cache, &selection, within, context.run)?;
            loaders.extend(open_loader(cache, context.run)?.map(|loader| (cache, loader)));
        }
        if loaders.is_empty() && (selection.names.len() > 0 || !selection.patterns.is_empty()) {
            Err(Failure::usage("there is no source to refresh from").fix(
                "give --exec, --sql-url and --query, or --from FILE\n\
                 a configured from is not used: a file is a snapshot, and could bring an old price back",
            ))?;
        }
        let refresh = Refresh {
            within,
            null_is_due: true,
            any_layout: self.allow.allows(Guard::Layout),
            wait: None,
            on_gone: None,
            most_failures: self.every.map(|_| every::MOST_FAILURES),
            run: context.run,
        };
        let plan = Plan {
            refresh,
            selection: &selection,
            caches: &caches,
            loaders,
        };
        if let Some(every) = self.every {
            return Ok(every::keep_warm(&plan, every, context)?);
        }

        plan.rehearse()?;
        let mut store = context.store()?;
        context.announce(&store)?;
        let mut outcomes = Outcomes::listed(&OUTCOMES, context.output);
        let ended = plan.round(&mut store, &mut |report| {
            outcomes.add(report, context.output)
        });
        Ok(outcomes.finish(ended, context.output, context.console)?)
    }

    fn check(
        &self,
        cache: &Cache,
        selection: &Selection,
        within: Option<i64>,
        run: &Run,
    ) -> Result<(), Failure> {
        let Some(source) = cache.source()? else {
            return Ok(());
        };
        let length = cache.format.lifetime.length(time::now(), None);
        cache.check_lifetime(length, run)?;
        if cache.policy.on_gone != OnGone::Keep && !selection.patterns.is_empty() && !self.yes {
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
                return Err(Failure::usage(format!(
                    "--every would keep writing back {} as it is now, over any later change",
                    file.name()
                ))
                .fix("use --query or --exec, or pass --allow snapshot"));
            }
        }
        match (self.every.map(duration::millis), within) {
            (Some(_), None) => run.warn("without --within, every round reloads every key, and two copies double the origin's load"),
            (Some(_), Some(within)) if within >= length => run.warn("--within is not shorter than the lifetime, so every round reloads every key"),
            (Some(every), Some(within @ 1..)) if within < every => run.warn("--within is shorter than --every, so keys can go stale between rounds"),
            _ => {}
        }
        Ok(())
    }
}
