//! Change feeds: which keys to look at, as soon as their rows change.
//!
//! A change only names a key, so order and repeats do not matter. No position is saved: a feed
//! starts at the present, and asks for a pass whenever it may have missed something.
//!
//! Changes come from a `poll`, from the `log` of `mysql` or `postgres`, or as JSON `lines`. Each
//! `reader` has a thread, turns rows into keys by its `route`s, and tells an [`Inbox`] its `news`.
//! `routes` works those out from the query and each `rule`. A row that names no key starts a `search`.

mod lines;
mod log;
mod mysql;
mod news;
mod poll;
mod postgres;
mod reader;
mod route;
mod routes;
mod rule;
mod search;
#[cfg(test)]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

use super::sql::{DeclaredTables, Dialect};
use super::{Shape, SqlSource};
use crate::cancel::Cancel;
use crate::error::Failure;
use crate::run::Run;
use log::Log;
use mysql::BinlogReader;
use poll::Poller;
use postgres::DecodingReader;
use reader::{FeedReader, Opening, Supervisor};

pub use news::{Inbox, News};
pub use rule::TableRule;
pub use search::{Clue, KeySearch};

/// A cache whose query has a column that grows with each change, such as `update_time`.
#[derive(Clone)]
pub struct Polled {
    pub cache: usize,
    pub source: SqlSource,
    pub shape: Shape,
    pub column: String,
}

/// A cache whose tables' changes are read from a log, or from lines.
pub struct Followed {
    pub cache: usize,
    /// The cache's, for messages.
    pub name: Option<String>,
    /// Its query says which tables count, unless there are rules.
    pub database: Option<SqlSource>,
    pub shape: Shape,
    /// Otherwise its keys are only deleted or marked stale, and may be scanned for.
    pub has_passes: bool,
    pub tables: Vec<TableRule>,
    pub publication: String,
}

/// Reports every change that is committed after it was opened. So open it, then make a pass.
///
/// Opening fails at a wrong setting. Later faults are warnings, and are ridden out.
pub struct Feed {
    inbox: Arc<dyn Inbox>,
    end: Arc<OnceLock<Result<(), Failure>>>,
    stop: Cancel,
    threads: Vec<JoinHandle<()>>,
}

impl Feed {
    pub fn new(inbox: Arc<dyn Inbox>) -> Feed {
        Feed {
            inbox,
            end: Arc::default(),
            stop: Cancel::default(),
            threads: Vec::new(),
        }
    }

    /// For finding out whether it can be opened.
    pub fn unheard() -> Feed {
        Feed::new(Arc::new(|_, _| {}))
    }

    /// Asks a cache's database for its changed rows, `every` so often.
    pub fn poll(&mut self, polled: Polled, every: Duration, run: &Run) -> Result<(), Failure> {
        let caches = vec![polled.cache];
        self.start(move |_, run| Poller::open(&polled, every, run), caches, run)
    }

    /// Reads each database's log, once for all its caches.
    pub fn follow(&mut self, caches: &[Followed], run: &Run) -> Result<(), Failure> {
        let mut logs: Vec<Log> = Vec::new();
        for followed in caches {
            let log = Log::of(followed, run)
                .map_err(|failure| failure.in_cache(followed.name.as_deref()))?;
            match logs.iter_mut().find(|other| other.is_same(&log)) {
                Some(other) => other.routes.extend(log.routes),
                None => logs.push(log),
            }
        }
        for log in logs {
            let caches = log.caches();
            if log.server.dialect == Dialect::MySql {
                self.start(
                    move |time, run| BinlogReader::open(&log, time, run),
                    caches,
                    run,
                )?;
            } else {
                self.start(
                    move |time, run| DecodingReader::open(&log, time, run),
                    caches,
                    run,
                )?;
            }
        }
        Ok(())
    }

    /// Reads a file, or stdin for `-`, to its end.
    pub fn read_lines(&self, caches: &[Followed], path: &Path, run: &Run) -> Result<(), Failure> {
        let mut lines = lines::LineFeed {
            path: path.to_owned(),
            routes: Vec::new(),
            inbox: self.inbox.clone(),
            run: self.own_run(run),
        };
        for followed in caches {
            let declared = routes::declared_tables(followed, run).unwrap_or_else(|failure| {
                run.warn(format!(
                    "the tables' columns cannot be read, so joins are not followed: {}",
                    failure.message
                ));
                DeclaredTables::default()
            });
            let routes = routes::routes(followed, &declared)
                .map_err(|failure| failure.in_cache(followed.name.as_deref()))?;
            for route in &routes {
                route
                    .search()
                    .inspect(|search| route.describe_search(search, run));
            }
            lines.routes.extend(routes);
        }
        lines.check_path()?;
        // It is not waited for, since nothing can wake it from reading a pipe.
        self.spawn(move || lines.read_to_end());
        Ok(())
    }

    /// How it has ended, if no more news will come.
    pub fn end(&self) -> Option<Result<(), Failure>> {
        self.end.get().cloned()
    }

    /// `open` gives a reader for these `caches` that starts at the present.
    fn start<R: FeedReader>(
        &mut self,
        open: impl Fn(Opening, &Run) -> Result<R, Failure> + Send + 'static,
        caches: Vec<usize>,
        run: &Run,
    ) -> Result<(), Failure> {
        let reader = open(Opening::First, run)?;
        let supervisor = Supervisor::new(caches, self.inbox.clone(), self.own_run(run));
        let thread = self.spawn(move || supervisor.read_until_stopped(reader, open));
        self.threads.push(thread);
        Ok(())
    }

    /// A reader stops when the feed is dropped, and no sooner.
    fn own_run(&self, run: &Run) -> Run {
        let mut run = run.clone();
        run.cancel = self.stop.clone();
        run
    }

    /// The feed ends with `work`, so that a dead reader cannot pass for a quiet database.
    fn spawn(&self, work: impl FnOnce() -> Result<(), Failure> + Send + 'static) -> JoinHandle<()> {
        let end = self.end.clone();
        std::thread::spawn(move || {
            let panicked = |_| {
                let failure = Failure::failed("reading changes stopped unexpectedly");
                Err(failure.fix("start sync again"))
            };
            let _ = end.set(catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(panicked));
        })
    }
}

impl Drop for Feed {
    /// Lets each reader close its connection.
    fn drop(&mut self) {
        self.stop.stop();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}
