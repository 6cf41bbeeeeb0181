//! Change feeds: which keys to look at, as soon as their rows change.
//!
//! A change only names a key, so order and repeats do not matter. No position is saved: a feed
//! starts at the present, and asks for a pass whenever it may have missed something.
//!
//! Changes come from a `poll`, from the `log` of `mysql` or `postgres`, or as JSON `lines`. Each
//! `reader` has a thread, turns rows into keys by its `route`s, and adds them to the one `backlog`.

mod backlog;
mod lines;
mod log;
mod mysql;
mod poll;
mod postgres;
mod reader;
mod route;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use super::sql::Dialect;
use super::{Shape, SqlSource};
use crate::cancel::Cancel;
use crate::error::Failure;
use crate::event::feed::PassReason;
use crate::key::Key;
use crate::run::Run;
use backlog::Backlog;
use log::Log;
use mysql::BinlogReader;
use poll::Poller;
use postgres::DecodingReader;

pub use route::TableRule;

/// A key whose row may have changed, appeared or gone.
pub struct Change {
    pub key: Key,
    /// When, in milliseconds since the epoch. Of several changes to a key, it is the first.
    pub at: i64,
}

/// What a feed has for one cache.
pub struct News {
    /// The number that the cache was given when the feed was opened.
    pub cache: usize,
    /// Each key once, oldest first.
    pub changes: Vec<Change>,
    /// Something happened that cannot be mapped to keys.
    pub pass: Option<PassReason>,
}

#[derive(Clone, Copy, Default)]
pub struct FeedStatus {
    /// Keys that wait to be taken.
    pub backlog: usize,
    /// Connections that are lost, and are being made again.
    pub lost_connections: usize,
    pub unreadable_lines: u64,
    /// The input has ended, and all its news has been taken.
    pub has_ended: bool,
}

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
    pub tables: Vec<TableRule>,
    pub publication: String,
}

/// Reports every change that is committed after it was opened. So open it, then make a pass.
///
/// Opening fails at a wrong setting. Later faults are warnings, and are ridden out.
pub struct Feed {
    backlog: Arc<Backlog>,
    stop: Cancel,
    threads: Vec<JoinHandle<()>>,
}

impl Feed {
    /// Asks each cache's database for its changed rows, `every` so often.
    pub fn polling(caches: Vec<Polled>, every: Duration, run: &Run) -> Result<Feed, Failure> {
        let mut feed = Feed::new();
        for polled in caches {
            let caches = vec![polled.cache];
            feed.start(move |run| Poller::open(&polled, every, run), caches, run)?;
        }
        Ok(feed)
    }

    /// Reads each database's log, once for all its caches.
    pub fn following(caches: &[Followed], run: &Run) -> Result<Feed, Failure> {
        let mut logs: Vec<Log> = Vec::new();
        for followed in caches {
            let log =
                Log::of(followed).map_err(|failure| failure.in_cache(followed.name.as_deref()))?;
            match logs.iter_mut().find(|other| other.is_same(&log)) {
                Some(other) => other.routes.extend(log.routes),
                None => logs.push(log),
            }
        }
        let mut feed = Feed::new();
        for log in logs {
            let caches = log.routes.iter().map(|route| route.cache).collect();
            if log.server.dialect == Dialect::MySql {
                feed.start(move |run| BinlogReader::open(&log, run), caches, run)?;
            } else {
                feed.start(move |run| DecodingReader::open(&log, run), caches, run)?;
            }
        }
        Ok(feed)
    }

    /// Reads a file, or stdin for `-`, to its end.
    pub fn of_lines(caches: &[Followed], path: &Path, run: &Run) -> Result<Feed, Failure> {
        let feed = Feed::new();
        let mut lines = lines::Lines {
            path: path.to_owned(),
            routes: Vec::new(),
            backlog: feed.backlog.clone(),
            run: feed.own_run(run),
        };
        for followed in caches {
            let routes = route::routes(followed)
                .map_err(|failure| failure.in_cache(followed.name.as_deref()))?;
            lines.routes.extend(routes);
        }
        lines.check_path()?;
        // It is not waited for, since nothing can wake it from reading a pipe.
        feed.spawn(move || lines.read_to_end());
        Ok(feed)
    }

    fn new() -> Feed {
        Feed {
            backlog: Arc::default(),
            stop: Cancel::default(),
            threads: Vec::new(),
        }
    }

    /// Takes up to `most` changes of each cache. With none, it waits for some, up to `wait`.
    pub fn next(&self, wait: Duration, most: usize) -> Result<Vec<News>, Failure> {
        self.backlog.take(wait, most)
    }

    pub fn status(&self) -> FeedStatus {
        self.backlog.status()
    }
}

impl Drop for Feed {
    /// Lets each reader close its connection.
    fn drop(&mut self) {
        const SIGTERM: u8 = 15;
        self.stop.request(SIGTERM);
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}
