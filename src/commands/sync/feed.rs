//! The flags that give `sync` a feed of changes.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::cache::{Cache, OnChange, OnGone};
use crate::config::{Options, option};
use crate::error::Failure;
use crate::ops::queue::{FeedTimes, Queues};
use crate::run::Run;
use crate::source::{Feed, Polled, Source};
use crate::time::duration;

const USUAL_POLL: Duration = Duration::from_secs(1);
const USUAL_RECHECK: Duration = Duration::from_secs(2);
/// A feed that is well announces a change within this time.
const GRACE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct FeedFlags {
    /// Keep running, and reload each key when its row changes
    ///
    /// It reads MySQL's binlog or PostgreSQL's logical replication, and also makes a full scan at
    /// the start and every 10m. To check the database's setup, run cachectl doctor --follow.
    #[arg(long, conflicts_with_all = ["changes", "changed-column"])]
    follow: bool,
    /// Follow the Debezium, Canal or Maxwell JSON lines in this file, or - for stdin
    #[arg(long, value_name = "FILE", conflicts_with = "changed-column")]
    changes: Option<PathBuf>,
    /// Recheck each changed key this much later, in case a replica lagged; 0s for never [default: 2s]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse, hide_short_help = true)]
    recheck: Option<Duration>,
    /// How often --changed-column is polled [default: 1s]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive, hide_short_help = true)]
    poll: Option<Duration>,
}

impl FeedFlags {
    /// Whether changes come as the rows of tables, which need no query.
    pub fn reads_tables(&self) -> bool {
        self.follow || self.changes.is_some()
    }

    /// Whether a service has a feed for this cache.
    pub fn covers(&self, cache: &Cache) -> bool {
        self.reads_tables() || cache.policy.changed_column.is_some()
    }

    /// `fed` are the caches that have a feed.
    pub fn warn_of_idle_flags(&self, typed: &Options, fed: &[&Cache], run: &Run) {
        let idle = |flag, because| run.no_effect(flag, because);
        if self.poll.is_some() && (fed.is_empty() || self.reads_tables()) {
            idle("--poll", "there is no --changed-column to poll");
        }
        if !self.reads_tables()
            && fed
                .iter()
                .any(|cache| cache.origin.shape.grouping.is_some())
        {
            run.warn(
                "--changed-column does not show which key a row has left, so a moved or deleted row \
                 stays there until the next full scan; --follow sees it at once",
            );
        }
        if self.recheck.is_some() && fed.is_empty() {
            idle(
                "--recheck",
                "there is no --follow, --changes or --changed-column",
            );
        }
        if typed.has(&option::TABLE) && !self.reads_tables() {
            idle("--table", "there is no --follow or --changes");
        }
        let reads_postgres = |cache: &&Cache| matches!(cache.origin.source(), Ok(Some(Source::Sql(sql))) if sql.url.is_postgres());
        if typed.has(&option::PUBLICATION) && !(self.follow && fed.iter().any(reads_postgres)) {
            idle("--publication", "only --follow on PostgreSQL reads one");
        }
    }

    /// `None` for a cache that has no feed.
    pub fn times(&self, cache: &Cache) -> Option<FeedTimes> {
        let delay = if self.reads_tables() {
            Duration::ZERO
        } else {
            self.poll()
        };
        self.covers(cache).then_some(FeedTimes {
            recheck: duration::millis(self.recheck.unwrap_or(USUAL_RECHECK)),
            grace: duration::millis(GRACE.saturating_add(delay)),
            is_complete: self.follow,
        })
    }

    fn poll(&self) -> Duration {
        self.poll.unwrap_or(USUAL_POLL)
    }

    /// It is opened before the first pass, so that no change falls between the two.
    pub fn open(&self, caches: &[&Cache], queues: Arc<Queues>, run: &Run) -> Result<Feed, Failure> {
        let fed = || {
            caches
                .iter()
                .enumerate()
                .filter(|(_, cache)| self.covers(cache))
        };
        let followed = || {
            fed()
                .map(|(number, cache)| cache.followed(number))
                .collect::<Result<Vec<_>, _>>()
        };
        let mut feed = Feed::new(queues);
        if self.follow {
            feed.follow(&followed()?, run)?;
        } else if let Some(path) = &self.changes {
            feed.read_lines(&followed()?, path, run)?;
        } else {
            for (number, cache) in fed() {
                feed.poll(polled(number, cache)?, self.poll(), run)?;
            }
        }
        for (_, Cache { policy, .. }) in fed() {
            if policy.on_change != OnChange::Reload {
                run.note(
                    "under --on-change expire or delete there is nothing to compare, so \
                     changes from before now are missed",
                );
            } else if policy.on_gone == OnGone::Keep {
                run.note("a deleted row keeps its key, unless you pass --on-gone delete --yes");
            }
        }
        Ok(feed)
    }
}

fn polled(number: usize, cache: &Cache) -> Result<Polled, Failure> {
    let Some(Source::Sql(source)) = cache.origin.source()? else {
        return Err(
            Failure::usage("--changed-column needs a query").fix("give --sql-url and --query")
        );
    };
    Ok(Polled {
        cache: number,
        source: source.clone(),
        shape: cache.origin.shape.clone(),
        column: cache.policy.changed_column.clone().unwrap_or_default(),
    })
}
