//! The rows of some keys, in one query where it can be done.

use foldhash::{HashMap, HashMapExt};

use super::error::Error;
use super::narrow::{self, KeyFields};
use super::plan::QueryPlan;
use super::query::Query;
use super::runtime::Tick;
use super::session::Session;
use super::source::SqlSource;
use super::statement::Statement;
use super::target::{SessionPurpose, Target};
use super::value::ColumnKind;
use crate::error::Failure;
use crate::key::Key;
use crate::run::Run;
use crate::source::block::Block;
use crate::source::group::{Grouping, Groups};
use crate::source::loaded::{Entry, Loaded};
use crate::source::prepare::Preparer;
use crate::source::shape::Shape;
use crate::source::spool;
use crate::text::{excerpt, printable};

/// MariaDB turns a list of 1,000 values into a join, and SQLite refuses as many alternatives.
const BATCH_KEYS: usize = 500;
/// More than this can only mean that the key's fields do not identify a row.
const MOST_ROWS: usize = 10_000;
/// Keys that have more rows than this together are loaded in smaller batches.
const MOST_GROUPED_ROWS: usize = 200_000;

pub struct Lookup {
    source: SqlSource,
    target: Target,
    shape: Shape,
    /// `--query-one`, or else the whole query.
    query: Query,
    run: Run,
}

/// A key that some row could have.
struct SoughtKey<'a> {
    /// Where its entry goes.
    position: usize,
    key: &'a [u8],
    fields: KeyFields<'a>,
}

fn needs_query_one(why: &str, shape: &Shape) -> Failure {
    let fields = shape.key_fields();
    let field = fields.first().map_or("id", String::as_str);
    Failure::usage(format!("the query cannot be narrowed to one key: {why}")).fix(format!(
        "add --query-one 'select ... where {field} = {{{field}}}'"
    ))
}

impl Lookup {
    pub fn new(source: &SqlSource, shape: &Shape, run: &Run) -> Result<Lookup, Failure> {
        let query = match &source.query_one {
            Some(text) => Query::one(text, source.url.dialect(), &shape.key_fields())?,
            None => source.whole_query()?,
        };
        // A key with no field has all the rows that the query gives, as a top ten does.
        if query.is_limited() && !shape.key_fields().is_empty() {
            let why = "a row outside its LIMIT, OFFSET or FETCH would pass for gone";
            return Err(needs_query_one(why, shape));
        }
        Ok(Lookup {
            source: source.clone(),
            target: source.target(SessionPurpose::Loads),
            shape: shape.clone(),
            query,
            run: run.clone(),
        })
    }

    /// How many keys one query takes.
    pub fn batch_keys(&self) -> usize {
        if self.query.has_holes() {
            1
        } else {
            BATCH_KEYS
        }
    }

    pub fn rehearse(&self, tick: &mut Tick) -> Result<(), Failure> {
        let planned = self.with_session(tick, |session, tick| self.plan(session, tick));
        planned.map(drop).map_err(|error| self.explain(error))
    }

    /// An entry for each key. One that does not fit the template has no row.
    pub fn load(&self, keys: &[&[u8]], tick: &mut Tick) -> Result<Vec<Entry>, Failure> {
        let mut entries: Vec<Entry> = keys.iter().map(|_| Ok(None)).collect();
        let wanted = keys.iter().enumerate().filter_map(|(position, key)| {
            Some(SoughtKey {
                position,
                key,
                fields: self.fields(key)?,
            })
        });
        for batch in wanted.collect::<Vec<_>>().chunks(self.batch_keys()) {
            self.load_or_halve(batch, &mut entries, tick)?;
        }
        // At its own time limit, MySQL may cut a function short and give a row all the same.
        tick()?;
        Ok(entries)
    }

    /// What a load of `key` would run. `None` if no row can have that key.
    pub(super) fn statement(
        &self,
        key: &[u8],
        session: &mut Session,
        tick: &mut Tick,
    ) -> Result<Option<Statement>, Error> {
        let plan = self.plan(session, tick)?;
        let fields = self.fields(key);
        Ok(fields.and_then(|fields| self.statements(&plan, &[&fields]).into_iter().next()))
    }

    fn fields<'k>(&self, key: &'k [u8]) -> Option<KeyFields<'k>> {
        let values = match &self.shape.key {
            Some(template) => template.read(key)?,
            None => vec![key],
        };
        let texts = values.into_iter().map(|value| str::from_utf8(value).ok());
        texts.collect()
    }

    /// Neither a server nor the check says whose row is at fault, so halving finds out.
    fn load_or_halve(
        &self,
        batch: &[SoughtKey],
        entries: &mut [Entry],
        tick: &mut Tick,
    ) -> Result<(), Failure> {
        let loaded = self.with_session(tick, |session, tick| self.load_batch(batch, session, tick));
        match (loaded, batch) {
            (Ok(found), _) => {
                for (wanted, entry) in batch.iter().zip(found) {
                    entries[wanted.position] = entry;
                }
            }
            (Err(Error::Unfit(_)), [_]) => {}
            (Err(error @ (Error::BadRow(_) | Error::RefusedRow(_))), [wanted]) => {
                entries[wanted.position] = Err(self.explain(error));
            }
            (Err(Error::Unfit(_) | Error::BadRow(_) | Error::RefusedRow(_)), _) => {
                for half in batch.chunks(batch.len().div_ceil(2)) {
                    tick()?;
                    self.load_or_halve(half, entries, tick)?;
                }
            }
            (Err(error), _) => return Err(self.explain(error)),
        }
        Ok(())
    }

    fn load_batch(
        &self,
        batch: &[SoughtKey],
        session: &mut Session,
        tick: &mut Tick,
    ) -> Result<Vec<Entry>, Error> {
        let plan = self.plan(session, tick)?;
        let keys: Vec<&KeyFields> = batch.iter().map(|wanted| &wanted.fields).collect();
        let mut blocks = Vec::new();
        for statement in self.statements(&plan, &keys) {
            blocks = self.fetch(&plan, &statement, batch.len() == 1, session, tick)?;
            if !blocks.is_empty() {
                break;
            }
        }
        if blocks.is_empty() && self.query.has_holes() {
            doubt_float_key(&plan)?;
        }
        self.entries(batch, &blocks).map_err(Error::BadRow)
    }

    /// Described anew for each load, because tables change under a long run.
    fn plan(&self, session: &mut Session, tick: &mut Tick) -> Result<QueryPlan, Error> {
        let plan = match QueryPlan::new(session, &self.query, &self.shape, tick) {
            // No key has been sent yet, so none is to blame.
            Err(Error::Unfit(reason) | Error::RefusedRow(reason)) => Err(Error::Refused(reason)),
            other => other,
        }?;
        for column in plan.key_columns.iter().map(|index| &plan.columns[*index]) {
            if !self.query.has_holes() && !column.kind.is_comparable() {
                let why = format!("{} is neither text nor a number", excerpt(&column.name, 64));
                return Err(needs_query_one(&why, &self.shape).into());
            }
        }
        Ok(plan)
    }

    fn statements(&self, plan: &QueryPlan, keys: &[&KeyFields]) -> Vec<Statement> {
        let dialect = self.target.url.dialect();
        match keys {
            [key] if self.query.has_holes() => narrow::filled(&self.query, key, dialect),
            _ => {
                let keeps_order = self
                    .shape
                    .grouping
                    .as_ref()
                    .is_some_and(Grouping::keeps_order);
                Vec::from_iter(narrow::narrowed(
                    &self.query,
                    plan,
                    keys,
                    dialect,
                    keeps_order,
                ))
            }
        }
    }

    fn fetch(
        &self,
        plan: &QueryPlan,
        statement: &Statement,
        is_for_one_key: bool,
        session: &mut Session,
        tick: &mut Tick,
    ) -> Result<Vec<Block>, Error> {
        let mut blocks = Vec::new();
        let mut rows = 0;
        let most_rows = match self.shape.grouping {
            Some(_) if is_for_one_key => usize::MAX,
            Some(_) => MOST_GROUPED_ROWS,
            None => MOST_ROWS,
        };
        let fetched = plan.fetch(session, statement, &self.run, tick, &mut |block| {
            rows += block.records.len();
            if rows > most_rows {
                let failure = Failure::usage("the query gives thousands of rows for one key");
                return Err(failure.fix("narrow it further"));
            }
            blocks.push(block);
            Ok(())
        });
        match fetched {
            Err(Error::Other(failure)) if rows > most_rows => Err(Error::BadRow(failure)),
            other => other.map(|()| blocks),
        }
    }

    /// A database compares loosely: `01` and `1abc` find row 1. Only a row that gives back the very
    /// same key counts.
    fn entries(&self, batch: &[SoughtKey], blocks: &[Block]) -> Result<Vec<Entry>, Failure> {
        let mut preparer = Preparer::new(&self.shape, false);
        let mut prepared = Vec::new();
        for block in blocks {
            prepared.push(preparer.block(block).map_err(|(_, failure)| failure)?);
        }
        let mut rows = HashMap::with_capacity(batch.len());
        let mut groups = Groups::default();
        let mut bad_rows = HashMap::new();
        for block in &prepared {
            for bad in &block.bad {
                let failure = bad.failure.clone().at("the query's row");
                if !batch.iter().any(|wanted| wanted.key == bad.key) {
                    return Err(failure);
                }
                bad_rows.insert(&bad.key[..], failure);
            }
            for good in &block.good {
                let row = spool::read_record(&block.spool[good.bytes.clone()]);
                match self.shape.grouping {
                    Some(_) => groups.add(row.key, good.line, row.payload),
                    None => rows.entry(row.key).or_insert_with(Vec::new).push(row),
                }
            }
        }
        if let Some(grouping) = &self.shape.grouping {
            let groups = groups.finish(grouping);
            let entries: HashMap<Key, Entry> = groups
                .map(|group| (group.key.clone(), group.entry()))
                .collect();
            let entry = |wanted: &SoughtKey| match bad_rows.get(wanted.key) {
                Some(failure) => Err(failure.clone()),
                None => entries.get(wanted.key).cloned().unwrap_or(Ok(None)),
            };
            return Ok(batch.iter().map(entry).collect());
        }
        let entry = |wanted: &SoughtKey| match rows.get(wanted.key).map(Vec::as_slice) {
            _ if bad_rows.contains_key(wanted.key) => Err(bad_rows[wanted.key].clone()),
            None => Ok(None),
            Some([row]) => Ok(Some(Loaded::from(row))),
            Some(_) => Err(Failure::usage(format!(
                "the query gives more than one row for {}",
                printable(wanted.key)
            ))
            .fix("make it give one row a key, or add a field to --key")),
        };
        Ok(batch.iter().map(entry).collect())
    }

    fn with_session<T>(
        &self,
        tick: &mut Tick,
        work: impl FnMut(&mut Session, &mut Tick) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.source.with_session(&self.run, tick, work)
    }

    fn explain(&self, error: Error) -> Failure {
        error.during_query(&self.target.url)
    }
}

/// In MySQL a FLOAT that prints as 1.1 is not equal to 1.1, so finding no row proves nothing.
fn doubt_float_key(plan: &QueryPlan) -> Result<(), Error> {
    let mut columns = plan.key_columns.iter().map(|index| &plan.columns[*index]);
    let Some(column) = columns.find(|column| column.kind == ColumnKind::Float) else {
        return Ok(());
    };
    let name = excerpt(&column.name, 64);
    let failure = Failure::failed(format!(
        "no row was found, but {name} is a FLOAT, which the database does not compare exactly"
    ));
    Err(Error::BadRow(
        failure.fix("use --query in place of --query-one"),
    ))
}
