//! `cachectl sync`

mod checks;
mod feed;
mod plan;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;

use super::shared::{
    AllowFlag, Context, FileArgument, ListenFlag, Monitor, Outcomes, WriteFlags, one_cache_a_source,
};
use crate::cache::{Cache, OnChange, Outcome, Report};
use crate::config::{Options, SourceNeed, option};
use crate::error::{Exit, Failure};
use crate::ops::Work;
use crate::ops::queue::Queues;
use crate::ops::service::Service;
use crate::ops::sources::Loadable;
use crate::ops::sync::{Equalize, NoRow, Pass, PassFindings};
use crate::text::count;
use crate::time::duration;
use feed::FeedFlags;
use plan::SyncPlan;

const EXAMPLES: &str =
    "It compares every row with its key, and reloads those that differ or are missing, under the \
application's lock and by compare-and-set. That is one full scan. With a cachectl.toml from \
cachectl init, it needs no flags.

Examples:
  cachectl sync --dry-run
  cachectl sync --follow --watch --on-gone delete --yes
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

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("file", |arg| arg.help("CSV or JSON rows, or - for stdin [default: each configured cache's query]")))]
pub struct Args {
    #[command(flatten)]
    file: FileArgument,
    #[command(flatten)]
    write: WriteFlags,
    /// Keep running, and compare all rows and keys this often
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive)]
    every: Option<Duration>,
    /// Also renew equal values that go stale within this time
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    within: Option<Duration>,
    /// Confirm --on-gone delete or --on-gone null
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    feed: FeedFlags,
    #[command(flatten)]
    listen: ListenFlag,
    #[command(flatten)]
    allow: AllowFlag,
    #[command(flatten)]
    options: Options,
}

impl Args {
    fn options(&self) -> Options {
        self.options.with(&option::FROM, self.file.file.clone())
    }

    /// How often a service makes a pass. A configured column or `watch` does not make one.
    fn every(&self) -> Option<Duration> {
        let has_feed = self.feed.reads_tables()
            || self.options.has(&option::CHANGED_COLUMN)
            || self.options.is_on(&option::WATCH);
        self.every.or(has_feed.then_some(USUAL_EVERY))
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let run = context.run;
        let need = if self.feed.reads_tables() {
            SourceNeed::Changes
        } else {
            SourceNeed::LiveRows
        };
        let mut caches = context.settings.caches(&self.options(), need)?;
        one_cache_a_source(&self.options(), &caches.all()?)?;
        let server = context.server_for(&caches)?;
        context.complete_formats(&mut caches)?;
        let in_play = self.in_play(&caches, run)?;
        let mut compared = in_play.clone();
        compared.retain(|cache| cache.policy.on_change == OnChange::Reload);
        let sources = Loadable::open_each(&compared, run)?;
        let intent = self.write.intent("sync", run);
        let rule = Equalize {
            within: self.within.map(duration::millis),
            guard: self.allow.layout_guard(),
            longest_wait: self.every().unwrap_or(Duration::MAX),
            memory_guard: self.allow.memory_guard(),
            no_row: NoRow::Gone,
            has_room: true,
        };
        let pass = Pass {
            sources: &sources,
            rule,
            promised: &Mutex::default(),
        };

        if let Some(every) = self.every() {
            let queues = Arc::new(Queues::new(&in_play, |cache| {
                let has_passes = cache.policy.on_change == OnChange::Reload;
                (has_passes.then_some(every), self.feed.times(cache))
            }));
            for (cache, queue) in in_play.iter().zip(&queues.each) {
                if cache.policy.watch && queue.has_passes && cache.template().is_some() {
                    queue.watch();
                }
            }
            let feed = self.feed.open(&in_play, queues.clone(), run)?;
            let monitor = Monitor::start(&self.listen, &OUTCOMES, &queues, context)?;
            let service = Service {
                server,
                caches: &caches,
                served: &in_play,
                queues: &queues,
                sources: &sources,
                intent,
                duty: &pass,
                observe: &|round| monitor.observe(round),
                run,
            };
            return Ok(service.run(Some(&feed), monitor.health())?);
        }
        self.listen.warn_if_given(run);
        sources.iter().try_for_each(|source| source.rehearse(run))?;
        let store = context.store_for(&caches)?;
        let mode = intent.open(&store, run)?;
        let mut work = Work::new(store, &caches, mode, Cache::slowest(in_play), run);
        let exit = self.once(&pass, &mut work, context);
        let exit = exit.inspect_err(|failure| intent.withdraw(failure))?;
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
        let mut plan = SyncPlan::default();
        let mut findings = PassFindings::default();
        let ended = pass.run(work, &mut findings, &mut |report: Report| {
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
        if findings.rejected == 0 {
            return Ok(exit);
        }
        output.line(format!("{} rejected", count(findings.rejected, "bad row")));
        Ok(exit.worse(Exit::No))
    }

    /// Those of the caches that have a feed.
    fn fed<'c>(&self, caches: &[&'c Cache]) -> Vec<&'c Cache> {
        let mut fed = caches.to_vec();
        fed.retain(|cache| self.every().is_some() && self.feed.covers(cache));
        fed
    }
}
