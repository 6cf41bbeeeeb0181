//! A database and its queries, as a source of rows.

use std::sync::Arc;
use std::time::Duration;

use super::error::Error;
use super::narrow;
use super::plan::QueryPlan;
use super::pool::Databases;
use super::query::Query;
use super::runtime::Tick;
use super::session::Session;
use super::target::{SessionPurpose, Target};
use super::url::SqlUrl;
use crate::error::Failure;
use crate::run::Run;
use crate::source::block::Emit;
use crate::source::shape::Shape;
use crate::text::excerpt;

#[derive(Clone)]
pub struct SqlSource {
    pub url: SqlUrl,
    pub query: Option<String>,
    pub query_one: Option<String>,
    pub zone: Option<String>,
    pub connect_timeout: Duration,
    /// The longest wait for a row.
    pub load_timeout: Duration,
    pub max_row_size: usize,
    pub shared: Arc<Databases>,
}

impl SqlSource {
    /// Streams the whole query as fast as it comes, so that no cursor stays open while writing.
    pub(in crate::source) fn stream(
        &self,
        shape: &Shape,
        run: &Run,
        emit: &mut Emit,
    ) -> Result<(), Failure> {
        let query = self.whole_query()?;
        let cancelled = &mut || run.cancel.check();
        let tick = &mut self.shared.unless_given_up(&self.url, cancelled);
        let mut attempt = || {
            let mut session = self.connect(SessionPurpose::Stream, run, tick)?;
            let plan = QueryPlan::new(&mut session, &query, shape, tick)?;
            let statement = match &shape.wish {
                Some(wish) => narrow::filtered(&query, &plan, wish, self.url.dialect()),
                None => query.unfilled(),
            };
            plan.fetch(&mut session, &statement, run, tick, emit)
        };
        let streamed = match attempt() {
            // This is found before the first row.
            Err(Error::Changed) => attempt(),
            other => other,
        };
        streamed.map_err(|error| error.during_query(&self.url))
    }

    /// Whether an item that the whole query leaves out is really gone.
    pub fn lists_all(&self) -> bool {
        self.query_one.is_none() && self.whole_query().is_ok_and(|query| !query.is_limited())
    }

    pub(in crate::source) fn whole_query(&self) -> Result<Query, Failure> {
        let text = self.query.as_deref().ok_or_else(|| {
            Failure::usage("--query-one loads one key and cannot list rows")
                .fix("add --query 'select ...'")
        })?;
        Query::whole(text, self.url.dialect())
    }

    pub(super) fn target(&self, purpose: SessionPurpose) -> Target {
        Target {
            url: self.url.clone(),
            zone: self.zone.clone(),
            connect_timeout: self.connect_timeout,
            load_timeout: self.load_timeout,
            max_row_size: self.max_row_size,
            purpose,
        }
    }

    /// Works on an idle connection or a new one, and once more if that may well help.
    pub(in crate::source) fn with_session<T>(
        &self,
        run: &Run,
        tick: &mut Tick,
        mut work: impl FnMut(&mut Session, &mut Tick) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let databases = &self.shared;
        let tick = &mut databases.unless_given_up(&self.url, tick);
        let idle = databases.take(&self.target(SessionPurpose::Loads), tick);
        let was_idle = idle.is_some();
        let mut attempt = |session: Option<Session>, tick: &mut Tick| {
            let mut session = match session {
                Some(session) => session,
                None => self.connect(SessionPurpose::Loads, run, tick)?,
            };
            let done = work(&mut session, tick);
            match done {
                Err(Error::Broken(_)) => _ = databases.close_idle(&self.url),
                Err(Error::Changed) => {}
                _ => databases.give_back(session),
            }
            done
        };
        match attempt(idle, tick) {
            // The server may have closed it while it was idle.
            Err(Error::Broken(_)) if was_idle => {}
            Err(Error::Changed) => {}
            done => return done,
        }
        tick()?;
        attempt(None, tick)
    }

    pub(in crate::source) fn connect(
        &self,
        purpose: SessionPurpose,
        run: &Run,
        tick: &mut Tick,
    ) -> Result<Session, Failure> {
        if let SqlUrl::Server(server) = &self.url {
            for name in &server.unused_options {
                run.warn(format!(
                    "the option {} in the database URL has no effect; \
                 docs/databases.md lists those that do",
                    excerpt(name, 40)
                ));
            }
            if let Some(charset) = server
                .charset
                .as_ref()
                .filter(|name| !name.eq_ignore_ascii_case("utf8mb4"))
            {
                run.warn(format!(
                    "with charset={charset} in the database URL, the server sends ? for each \
                     character that it lacks, such as an emoji; write charset=utf8mb4"
                ));
            }
        }
        let target = self.target(purpose);
        match Session::open(&target, tick) {
            // The server may limit this user's connections, and our idle ones may be in the way.
            Err(_) if self.shared.close_idle(&self.url) => Session::open(&target, tick),
            opened => opened,
        }
    }
}
