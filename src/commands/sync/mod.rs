//! `cachectl sync`

mod plan;

use std::time::Duration;

use anyhow::Result;

use super::shared::{
    AllowFlag, Context, Guard, ListenFlag, Monitor, Outcomes, WriteFlags, one_cache_a_source,
};
use crate::cache::{Cache, Caches, OnGone, Outcome, Report};
use crate::config::{
    CacheFlags, CacheOptions, FileArgument, LifetimeFlags, MinRowsFlag, Need, NullFlags, RateFlag,
    ReloadFlags, SourceFlags, SyncFlags, WaitFlag,
};
use crate::error::{Exit, Failure};
use crate::event::cache::CacheEvent;
use crate::event::problem::Problem;
use crate::ops::Work;
use crate::ops::service::Service;
use crate::ops::sources::Loadable;
use crate::ops::sync::{Equalize, Findings, Pass, Serve};
use crate::run::Run;
use crate::source::{Feed, Polled, Source};
use crate::time::duration;
use plan::Plan;

const EXAMPLES: &str =
    "It compares every row with its key, and reloads those that differ or are missing, under the \
application's lock and by compare-and-set. A value that is equal by meaning is not rewritten.

Examples:
  cachectl sync --dry-run
  cachectl sync --every 1m --changed-column update_time --listen :9100";

const OUTCOMES: [Outcome; 9] = [
    Outcome::Created,
    Outcome::Updated,
    Outcome::Renewed,
    Outcome::Same,
    Outcome::Gone,
    Outcome::Refused,
    Outcome::Locked,
    Outcome::Superseded,
    Outcome::Failed,
];
/// Between the passes of a service that has a feed.
const USUAL_EVERY: Duration = Duration::from_secs(600);
const USUAL_POLL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("file", |arg| arg.help("CSV or JSON rows, or - for stdin [default: each configured cache's query]")))]
pub struct Args {
    #[command(flatten)]
    file: FileArgument,
    #[command(flatten)]
    write: WriteFlags,
    /// Make a pass this often, until stopped
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive)]
    every: Option<Duration>,
    /// Also renew equal values that go stale within this time
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    within: Option<Duration>,
    /// Let --on-gone delete or null the keys that have no row
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    sync: SyncFlags,
    /// How often --changed-column is polled [default: 1s]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive)]
    poll: Option<Duration>,
    #[command(flatten)]
    listen: ListenFlag,
    /// Leave these members out of the comparison, by name or by dotted path
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    ignore_field: Option<Vec<String>>,
    #[command(flatten)]
    allow: AllowFlag,
    #[command(flatten)]
    rate: RateFlag,
    #[command(flatten)]
    min_rows: MinRowsFlag,
    #[command(flatten)]
    wait: WaitFlag,
    #[command(flatten)]
    reload: ReloadFlags,
    #[command(flatten)]
    null: NullFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    lifetime: LifetimeFlags,
    #[command(flatten)]
    cache: CacheFlags,
}

impl Args {
    fn options(&self) -> CacheOptions {
        CacheOptions {
            lifetime: self.lifetime.clone(),
            null: self.null.clone(),
            reload: self.reload.clone(),
            sync: self.sync.clone(),
            wait: self.wait.wait,
            rate: self.rate.rate,
            min_rows: self.min_rows.min_rows,
            ignore_field: self.ignore_field.clone(),
            origin: self.source.with(self.file.flags()),
            ..self.cache.options()
        }
    }

    /// How often a service makes a pass. A configured column is polled only by a service.
    fn every(&self) -> Option<Duration> {
        self.every
            .or(self.sync.changed_column.as_ref().map(|_| USUAL_EVERY))
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let run = context.run;
        let mut caches = context.settings.caches(&self.options(), Need::LiveRows)?;
        one_cache_a_source(&self.options(), &caches.all()?)?;
        let server = context.settings.server()?;
        context.complete_formats(&mut caches)?;
        let in_play = self.in_play(&caches, run)?;
        let sources = Loadable::open_each(&in_play, run)?;
        let intent = self.write.intent("sync", run);
        let rule = Equalize {
            within: self.within.map(duration::millis),
            guard: self.allow.layout_guard(),
            longest_wait: self.every().unwrap_or(Duration::MAX),
            may_remove: true,
        };

        if let Some(every) = self.every() {
            let feed = self.feed(&sources, run)?;
            let monitor = Monitor::start(&self.listen, &OUTCOMES, &in_play, context)?;
            let service = Service::start(server, &caches, &sources, intent, &monitor, run)?;
            Serve {
                service: &service,
                rule,
                every,
                feed,
            }
            .run()?;
            return Ok(Exit::Done);
        }
        self.listen.warn_if_given(run);
        sources.iter().try_for_each(|source| source.rehearse(run))?;
        let store = context.store()?;
        let mode = intent.open(&store, run)?;
        let mut work = Work::new(store, &caches, mode, Cache::slowest(in_play), run);
        let exit = self.once(
            &Pass {
                sources: &sources,
                rule,
            },
            &mut work,
            context,
        )?;
        Ok(exit.worse(caches.exit()))
    }

    fn once<'a>(
        &self,
        pass: &Pass<'_, 'a>,
        work: &mut Work<'a>,
        context: &mut Context,
    ) -> Result<Exit, Failure> {
        let output = &mut *context.output;
        let mut outcomes = Outcomes::listed(&OUTCOMES, output);
        let mut plan = Plan::default();
        let mut findings = Findings::default();
        let ended = pass.run(work, None, &mut findings, &mut |report: Report| {
            plan.add(&report);
            match report.outcome {
                Outcome::Same => outcomes.tally.add(&report),
                _ => outcomes.add_with(report, (), output),
            }
        });
        for (cache, keys) in &findings.same {
            outcomes
                .tally
                .add_many(cache.as_deref(), Outcome::Same, *keys);
        }
        context.console.end_stage();
        output.member("members", &plan.members());
        output.member("rejected", &findings.rejected);
        output.member("preview", &self.write.dry_run);
        if self.write.dry_run {
            plan.print(&outcomes.tally, &OUTCOMES, output);
            let exit = outcomes.conclude(ended, output);
            return exit.map(|_| Exit::Done);
        }
        let exit = match outcomes.tally.total() {
            0 if ended.is_ok() => {
                output.line("there are no rows and no keys");
                outcomes.conclude(ended, output)?
            }
            _ => outcomes.finish(ended, output, context.console)?,
        };
        Ok(if findings.rejected > 0 {
            exit.worse(Exit::No)
        } else {
            exit
        })
    }

    /// The caches that have a source, each checked against the flags.
    fn in_play<'c>(&self, caches: &'c Caches, run: &Run) -> Result<Vec<&'c Cache>, Failure> {
        let mut in_play = Vec::new();
        let mut sourceless = Vec::new();
        for cache in caches.usable(run)? {
            match cache.origin.source()? {
                Some(source) => in_play.push(self.check(cache, source, run).map(|()| cache)?),
                None => sourceless.extend(cache.name.clone()),
            }
        }
        if in_play.is_empty() {
            return Err(Failure::usage("there is no source to compare with").fix(
                "give --sql-url and --query, or a file; or configure query\n\
                 a configured from is not used: a file is a snapshot, and could bring an old price back",
            ));
        }
        sourceless
            .into_iter()
            .for_each(|cache| run.emit(CacheEvent::NoQuery { cache }));
        let idle = |flag, because| run.emit(CacheEvent::NoEffect { flag, because });
        if self.sync.max_gone.is_some()
            && in_play
                .iter()
                .all(|cache| cache.policy.on_gone == OnGone::Keep)
        {
            idle(
                "--max-gone",
                "without --on-gone delete or null, nothing is removed",
            );
        }
        let polls = self.every().is_some()
            && in_play
                .iter()
                .any(|cache| cache.policy.changed_column.is_some());
        if self.poll.is_some() && !polls {
            idle("--poll", "there is no --changed-column to poll");
        }
        Ok(in_play)
    }

    fn check(&self, cache: &Cache, source: &Source, run: &Run) -> Result<(), Failure> {
        let length = cache.usual_lifetime();
        cache.check_lifetime(length, run)?;
        cache.format.check_writable()?;
        if cache.policy.on_gone != OnGone::Keep && !self.yes && !self.write.dry_run {
            return Err(Failure::usage(
                "--on-gone delete or null removes every key that the source lacks",
            )
            .fix("pass --yes if the source is complete, or see what would go with --dry-run"));
        }
        if let Source::File(file) = source
            && self.every().is_some()
            && !self.allow.allows(Guard::Snapshot)
        {
            return Err(Problem::SnapshotService { file: file.name() }.into());
        }
        match (
            self.every().map(duration::millis),
            self.within.map(duration::millis),
        ) {
            (Some(_), Some(within)) if within >= length => {
                run.emit(CacheEvent::WithinExceedsLifetime)
            }
            (Some(every), Some(within @ 1..)) if within < every => {
                run.emit(CacheEvent::WithinShorterThanEvery)
            }
            _ => {}
        }
        Ok(())
    }

    fn feed(&self, sources: &[Loadable], run: &Run) -> Result<Option<Feed>, Failure> {
        let mut polled = Vec::new();
        for (index, Loadable { cache, .. }) in sources.iter().enumerate() {
            let Some(column) = cache.policy.changed_column.clone() else {
                continue;
            };
            let Some(Source::Sql(source)) = cache.origin.source()? else {
                return Err(Failure::usage("--changed-column needs a query")
                    .fix("give --sql-url and --query"));
            };
            polled.push(Polled {
                cache: index,
                source: source.clone(),
                shape: cache.origin.shape.clone(),
                column,
            });
        }
        if polled.is_empty() {
            return Ok(None);
        }
        Feed::polling(polled, self.poll.unwrap_or(USUAL_POLL), run).map(Some)
    }
}
