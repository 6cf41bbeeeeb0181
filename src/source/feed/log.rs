//! What the readers of MySQL's and PostgreSQL's logs have in common.

use std::time::{Duration, Instant};

use super::Followed;
use super::route::Route;
use super::routes::{declared_tables, routes};
use crate::error::Failure;
use crate::run::Run;
use crate::source::sql::{DatabaseServer, SqlSource, SqlUrl};
use crate::time::duration;

/// How often a server is to show that it is there.
pub const HEARTBEAT: Duration = Duration::from_secs(1);
/// A connection that is silent for this long has died without closing.
pub const LONGEST_SILENCE: Duration = Duration::from_secs(8);

/// One database's log, and all that is followed in it.
#[derive(Clone)]
pub struct Log {
    pub source: SqlSource,
    pub server: DatabaseServer,
    pub publication: String,
    pub routes: Vec<Route>,
}

impl Log {
    pub fn of(followed: &Followed, run: &Run) -> Result<Log, Failure> {
        let source = followed.database.clone().ok_or_else(|| {
            Failure::usage("--follow needs a database")
                .fix("pass --sql-url, or set CACHECTL_SQL_URL")
        })?;
        let SqlUrl::Server(server) = source.url.clone() else {
            return Err(Failure::usage("SQLite has no log to follow")
                .fix("poll with --changed-column in place of --follow"));
        };
        Ok(Log {
            source,
            server: *server,
            publication: followed.publication.clone(),
            routes: routes(followed, &declared_tables(followed, run)?)?,
        })
    }

    pub fn is_same(&self, other: &Log) -> bool {
        self.server == other.server
            && self.source.zone == other.source.zone
            && self.publication == other.publication
    }

    /// The numbers of its caches, each once.
    pub fn caches(&self) -> Vec<usize> {
        let mut caches: Vec<usize> = self.routes.iter().map(|route| route.cache).collect();
        caches.dedup();
        caches
    }

    /// What silenced the log has probably silenced the connections of queries too.
    pub fn fell_silent(&self) -> Failure {
        self.source.shared.give_up(&self.source.url);
        self.silent_for(LONGEST_SILENCE)
    }

    fn silent_for(&self, waited: Duration) -> Failure {
        let waited = duration::show_length(waited);
        Failure::failed(format!("{} has not answered for {waited}", self.source.url))
            .fix("check it, and the network on the way")
    }

    /// A tick that ends a wait after `limit`.
    pub fn within(&self, limit: Duration, run: &Run) -> impl FnMut() -> Result<(), Failure> {
        let started = Instant::now();
        move || {
            if started.elapsed() > limit {
                return Err(self.silent_for(limit));
            }
            run.cancel.check()
        }
    }
}

/// What a server lacks before it can be followed, so that all of it is said at once.
#[derive(Default)]
pub struct Lacks {
    faults: Vec<String>,
    fixes: Vec<String>,
}

impl Lacks {
    pub fn add(&mut self, fault: impl Into<String>, fix: impl Into<String>) {
        let fault = fault.into();
        if !self.faults.contains(&fault) {
            self.faults.push(fault);
            self.fixes.push(fix.into());
        }
    }

    pub fn refuse(self, log: &Log) -> Result<(), Failure> {
        if self.faults.is_empty() {
            return Ok(());
        }
        Err(self.failure(log))
    }

    pub fn failure(mut self, log: &Log) -> Failure {
        let faults = self.faults.join("; ");
        let way_round =
            "or, with no setup, poll a timestamp: cachectl sync --changed-column COLUMN";
        self.fixes.push(way_round.to_owned());
        let message = format!("{} cannot be followed: {faults}", log.source.url);
        Failure::usage(message).fix(self.fixes.join("\n"))
    }
}
