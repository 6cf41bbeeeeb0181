//! The rows of one key.

use std::sync::{OnceLock, PoisonError};

use super::SqlSource;
use super::query::Query;
use super::session::Session;
use super::value::{Column, Kind};
use crate::error::{Exit, Failure};
use crate::source::block::Block;
use crate::source::{LoadTimer, Shape};

/// More than this can only mean that the key's fields do not identify a row.
const MOST_ROWS: usize = 10_000;

pub struct Lookup {
    id: u64,
    source: SqlSource,
    shape: Shape,
    /// `--query-one`, or else the whole query, which has no holes.
    given: Query,
    plan: OnceLock<(Query, Vec<Column>)>,
}

fn needs_query_one(why: &str, shape: &Shape) -> Failure {
    let field = shape
        .key_fields()
        .into_iter()
        .next()
        .unwrap_or_else(|| "id".to_owned());
    Failure::usage(format!("the query cannot be narrowed to one key: {why}")).fix(format!(
        "add --query-one 'select ... where {field} = {{{field}}}'"
    ))
}

impl Lookup {
    pub fn new(source: SqlSource, shape: &Shape) -> Result<Lookup, Failure> {
        let dialect = source.url.dialect();
        let given = match &source.query_one {
            Some(text) => Query::one(text, dialect, &shape.key_fields())?,
            None => Query::whole(source.query.as_deref().unwrap_or_default(), dialect)?,
        };
        if given.holes.is_empty() && given.is_limited() {
            return Err(needs_query_one(
                "a row outside its LIMIT would pass for gone",
                shape,
            ));
        }
        Ok(Lookup {
            id: fastrand::u64(..),
            source,
            shape: shape.clone(),
            given,
            plan: OnceLock::new(),
        })
    }

    pub fn notes(&self) -> Vec<String> {
        self.source.notes()
    }

    pub fn rehearse(&self, timer: &mut LoadTimer) -> Result<(), Failure> {
        self.with_session(timer, |session, timer| self.plan(session, timer).map(drop))
    }

    pub fn rows(
        &self,
        fields: &[(String, &[u8])],
        block: &mut Block,
        timer: &mut LoadTimer,
    ) -> Result<(), Failure> {
        let texts: Option<Vec<&str>> = fields
            .iter()
            .map(|(_, value)| str::from_utf8(value).ok())
            .collect();
        let Some(texts) = texts else { return Ok(()) };
        self.with_session(timer, |session, timer| {
            let (query, columns) = self.plan(session, timer)?;
            let values: Vec<&str> = query
                .holes
                .iter()
                .filter_map(|field| texts.get(*field).copied())
                .collect();
            *block = Block::new(block.form.clone());
            session.fetch(query, columns, &values, Some(timer), &mut |row| {
                block.push(1, &[row]);
                match block.records.len() {
                    ..=MOST_ROWS => Ok(()),
                    _ => Err(
                        Failure::usage("the query gives thousands of rows for one key")
                            .fix("narrow it further"),
                    ),
                }
            })
        })
    }

    fn plan(
        &self,
        session: &mut Session,
        timer: &mut LoadTimer,
    ) -> Result<&(Query, Vec<Column>), Failure> {
        if let Some(plan) = self.plan.get() {
            return Ok(plan);
        }
        let columns = session.describe(&self.given, &self.shape, Some(timer))?;
        let mut query = self.given.clone();
        if query.holes.is_empty() {
            let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
            let mut keyed = Vec::new();
            for index in self
                .shape
                .key_fields()
                .iter()
                .filter_map(|field| self.shape.find(&names, field))
            {
                if !matches!(columns[index].kind, Kind::Text | Kind::Number) {
                    return Err(needs_query_one(
                        &format!("{} is neither text nor a number", names[index]),
                        &self.shape,
                    ));
                }
                keyed.push(names[index].as_str());
            }
            if !keyed.is_empty() {
                query = query.narrowed(&keyed, self.source.url.dialect());
            }
        }
        Ok(self.plan.get_or_init(|| (query, columns)))
    }

    /// Opens a connection only when none is idle or in place of one, so that there are never more
    /// than there are loads at once.
    fn with_session(
        &self,
        timer: &mut LoadTimer,
        mut work: impl FnMut(&mut Session, &mut LoadTimer) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let idle = || {
            self.source
                .shared
                .idle
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let mut rested = {
            let mut idle = idle();
            let own = idle.iter().rposition(|(id, _)| *id == self.id);
            own.or(idle.len().checked_sub(1))
                .map(|index| idle.remove(index))
        };
        loop {
            let reused = rested.take().filter(|(id, _)| *id == self.id);
            let is_reused = reused.is_some();
            let mut session =
                reused.map_or_else(|| Session::open(&self.source, Some(timer)), |own| Ok(own.1))?;
            match work(&mut session, timer) {
                Ok(()) => {
                    idle().push((self.id, session));
                    return Ok(());
                }
                // The server may have closed it while it was idle.
                Err(failure)
                    if is_reused && failure.exit == Exit::Failed && timer.tick().is_ok() => {}
                Err(failure) => return Err(failure),
            }
        }
    }
}
