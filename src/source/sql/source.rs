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

    pub(in crate::source) fn connect(
        &self,
        purpose: SessionPurpose,
        run: &Run,
        tick: &mut Tick,
    ) -> Result<Session, Failure> {
        if let SqlUrl::Server(server) = &self.url {
            for name in server.unused_options.iter().cloned() {
                run.warn(format!(
                    "the option {} in the database URL has no effect; \
                 docs/databases.md lists those that do",
                    excerpt(name, 40)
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
