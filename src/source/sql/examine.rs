//! Tries a database source: the login, the query, a load by key, and that load's plan.

use super::error::Error;
use super::lookup::Lookup;
use super::plan::QueryPlan;
use super::runtime::Tick;
use super::scans::full_scans;
use super::session::Session;
use super::source::SqlSource;
use super::target::SessionPurpose;
use crate::error::Failure;
use crate::run::Run;
use crate::source::finding::CheckLevel::{self, Problem, Skipped, Warning};
use crate::source::finding::SourceCheck;
use crate::source::group::split_label;
use crate::source::prepare::Preparer;
use crate::source::shape::Shape;
use crate::source::spool;
use crate::text::{count, excerpt, list};

/// For when no row gives a real key. One of them fits most types of column.
const STAND_INS: [&str; 3] = ["1", "00000000-0000-0000-0000-000000000000", "2000-01-01"];

struct Examination<'a> {
    source: &'a SqlSource,
    shape: &'a Shape,
    run: &'a Run,
}

pub fn examine(source: &SqlSource, shape: &Shape, run: &Run) -> Vec<SourceCheck> {
    let examination = Examination { source, shape, run };
    let mut checks = Vec::new();
    if let Err(last) = examination.steps(&mut checks, &mut || run.cancel.check()) {
        checks.push(last);
    }
    checks
}

fn passed(step: &'static str, message: impl Into<String>) -> SourceCheck {
    SourceCheck::new(step, CheckLevel::Ok, message)
}

impl Examination<'_> {
    /// The error is the check that keeps the later ones from being made.
    fn steps(&self, checks: &mut Vec<SourceCheck>, tick: &mut Tick) -> Result<(), SourceCheck> {
        let url = &self.source.url;
        let session = self.source.connect(SessionPurpose::Loads, self.run, tick);
        let mut session = session.map_err(|e| SourceCheck::failed("login", Problem, e))?;
        checks.push(passed("login", format!("{url} can be opened")));

        let mut listed = None;
        if self.source.query.is_some() {
            listed = self
                .first_key(&mut session, tick)
                .map_err(|error| SourceCheck::failed("query", Problem, error.during_query(url)))?;
            checks.push(match listed {
                Some(_) => passed("query", "the query runs, and its first row is good"),
                None => {
                    let failure = Failure::usage("the query gives no rows");
                    SourceCheck::failed("query", Warning, failure.fix("check its conditions"))
                }
            });
        }
        drop(session);

        // A query that cannot be narrowed is still good for `preheat`.
        let level = match self.source.query_one {
            Some(_) => Problem,
            None => Warning,
        };
        let unusable = |failure| SourceCheck::failed("load", level, failure);
        let lookup = Lookup::new(self.source, self.shape, self.run).map_err(unusable)?;
        lookup.rehearse(tick).map_err(unusable)?;
        checks.push(self.load(&lookup, listed.as_deref(), tick));
        let keys = listed.map_or_else(|| self.stand_in_keys(), |key| vec![key]);
        // A key with no field has all the rows, so no index would spare any.
        if !self.shape.key_fields().is_empty() {
            checks.push(self.index(&lookup, &keys, tick));
        }
        Ok(())
    }

    fn first_key(&self, session: &mut Session, tick: &mut Tick) -> Result<Option<Vec<u8>>, Error> {
        let query = self.source.whole_query()?;
        let plan = QueryPlan::new(session, &query, self.shape, tick)?;
        let mut statement = query.unfilled().select("*");
        statement.push(" LIMIT 1");
        let mut key = None;
        plan.fetch(session, &statement, self.run, tick, &mut |block| {
            let prepared = Preparer::new(self.shape, false).block(&block);
            let prepared = prepared.map_err(|(_, failure)| failure)?;
            if let Some(bad) = prepared.bad.first() {
                return Err(bad.failure.clone().at("the query's first row"));
            }
            if let Some(good) = prepared.good.first() {
                let row = spool::read_record(&prepared.spool[good.bytes.clone()]);
                key = Some(split_label(row.key).0.to_vec());
            }
            Ok(())
        })?;
        Ok(key)
    }

    fn stand_in_keys(&self) -> Vec<Vec<u8>> {
        let key = |value: &str| match &self.shape.key {
            Some(template) => template.with_every_field(value),
            None => value.into(),
        };
        STAND_INS.map(key).into()
    }

    fn load(&self, lookup: &Lookup, listed: Option<&[u8]>, tick: &mut Tick) -> SourceCheck {
        let stand_ins = self.stand_in_keys();
        let key = listed.unwrap_or(&stand_ins[0]);
        let shown = excerpt(key, 80);
        let entry = lookup.load(&[key], tick).and_then(|mut all| all.remove(0));
        match entry {
            Ok(Some(_)) => passed("load", format!("a load by key finds {shown}")),
            Ok(None) if listed.is_none() => passed("load", "a load by key runs"),
            Ok(None) => {
                let failure = Failure::usage(format!(
                    "the query lists {shown}, but a load by key does not find it"
                ));
                let fix = "make --query-one give the same rows as --query, with the key's fields";
                SourceCheck::failed("load", Problem, failure.fix(fix))
            }
            Err(failure) => SourceCheck::failed("load", Problem, failure),
        }
    }

    fn index(&self, lookup: &Lookup, keys: &[Vec<u8>], tick: &mut Tick) -> SourceCheck {
        let tables = match self.scanned_tables(lookup, keys, tick) {
            Ok(Some(tables)) => tables,
            Ok(None) => {
                return SourceCheck::new("index", Skipped, "no key is known to try it with");
            }
            Err(error) => {
                let reason = error.during_query(&self.source.url).message;
                return SourceCheck::new("index", Skipped, format!("EXPLAIN failed: {reason}"));
            }
        };
        if tables.is_empty() {
            return passed("index", "a load by key can use an index");
        }
        let failure = Failure::usage(format!(
            "a load by key cannot use an index, and reads all of {}: {}",
            count(tables.len() as u64, "table"),
            list(&tables)
        ));
        let fix = format!(
            "index {} and the columns that are joined on, or give a --query-one that uses an index",
            list(self.shape.key_fields())
        );
        SourceCheck::failed("index", Warning, failure.fix(fix))
    }

    /// By the first of `keys` that a row could have.
    fn scanned_tables(
        &self,
        lookup: &Lookup,
        keys: &[Vec<u8>],
        tick: &mut Tick,
    ) -> Result<Option<Vec<String>>, Error> {
        let mut session = self.source.connect(SessionPurpose::Loads, self.run, tick)?;
        for key in keys {
            if let Some(statement) = lookup.statement(key, &mut session, tick)? {
                match full_scans(&mut session, &statement, tick) {
                    Err(Error::Unfit(_)) => {}
                    tables => return tables.map(Some),
                }
            }
        }
        Ok(None)
    }
}
