//! From a changed row of a table to the key of a cache.

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::Arc;

use super::Followed;
use super::news::{Inbox, News};
use crate::error::Failure;
use crate::event::feed::{FeedEvent, PassReason};
use crate::key::{Key, MAX_KEY_BYTES};
use crate::run::Run;
use crate::source::shape::Shape;
use crate::source::sql::{TableName, TableUse};
use crate::text::{excerpt, list};

/// One `--table`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableRule {
    table: TableName,
    reach: Reach,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Reach {
    /// Key fields, each with its column. Others have their default.
    Fields(Vec<(String, String)>),
    /// A change may touch any key.
    All,
}

impl FromStr for TableRule {
    type Err = Failure;

    fn from_str(text: &str) -> Result<TableRule, Failure> {
        let malformed = || {
            Failure::usage("this is not TABLE, TABLE:FIELD=COLUMN or TABLE:all")
                .fix("write it as in sku:id=product_id, with commas between fields")
        };
        let word = |text: &str| match text.trim().trim_matches(['`', '"']) {
            "" => Err(malformed()),
            word if word.contains('=') => Err(malformed()),
            word => Ok(word.to_owned()),
        };
        let pair = |text: &str| {
            let (field, column) = text.split_once('=').ok_or_else(malformed)?;
            Ok::<_, Failure>((word(field)?, word(column)?))
        };
        let (table, reach) = match text.split_once(':') {
            None => (text, Reach::Fields(Vec::new())),
            Some((table, "all")) => (table, Reach::All),
            Some((table, pairs)) => {
                let pairs = pairs.split(',').map(pair);
                (table, Reach::Fields(pairs.collect::<Result<_, _>>()?))
            }
        };
        let (schema, name) = match table.split_once('.') {
            Some((schema, name)) => (Some(word(schema)?), word(name)?),
            None => (None, word(table)?),
        };
        let table = TableName { schema, name };
        Ok(TableRule { table, reach })
    }
}

/// How one table's changes reach one cache.
#[derive(Clone)]
pub struct Route {
    pub cache: usize,
    pub table: TableName,
    shape: Arc<Shape>,
    /// For each key field, the names that its column may have. `None` if no column names a key.
    columns: Option<Vec<Vec<String>>>,
    basis: Basis,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Basis {
    Rule,
    Query,
    /// The query reads it, and rules name tables that the query does not, as those of a view are.
    QueryBesideOtherTables,
}

/// A column's value in a changed row.
#[derive(Clone)]
pub enum ChangedCell<'a> {
    /// As the query would give it.
    Text(Cow<'a, [u8]>),
    Null,
    /// The change does not say, or not in a form that can be spelled.
    Unknown,
}

/// What some changed rows of a table mean for a cache.
#[derive(Default)]
pub struct Touched {
    keys: Vec<Key>,
    has_unknown: bool,
    are_deleted: bool,
}

/// The tables of the rules, and the query's other tables.
pub fn routes(followed: &Followed) -> Result<Vec<Route>, Failure> {
    let readings = match &followed.database {
        Some(source) if source.query.is_some() => source
            .whole_query()?
            .readings(source.url.dialect(), &followed.shape),
        _ => Vec::new(),
    };
    let shape = Arc::new(followed.shape.clone());
    let route = |table: &TableName, columns, basis| Route {
        cache: followed.cache,
        table: table.clone(),
        shape: shape.clone(),
        columns,
        basis,
    };
    let mut routes = Vec::new();
    let mut basis = Basis::Query;
    for rule in &followed.tables {
        let own = readings.iter().filter(|one| one.table.matches(&rule.table));
        let own: Vec<&TableUse> = own.collect();
        // The query's spelling is known to find the table.
        let table = match own.first() {
            Some(reading) if rule.table.schema.is_none() => &reading.table,
            _ => &rule.table,
        };
        for columns in rule_columns(rule, &own, &shape)? {
            routes.push(route(table, columns, Basis::Rule));
        }
        if own.is_empty() {
            basis = Basis::QueryBesideOtherTables;
        }
    }
    for reading in &readings {
        let mut rules = followed.tables.iter();
        if !rules.any(|rule| rule.table.matches(&reading.table)) {
            routes.push(route(&reading.table, linked_columns(reading), basis));
        }
    }
    if followed.tables.is_empty() && routes.iter().all(|route| route.columns.is_none()) {
        return Err(needs_a_rule(&readings, &shape));
    }
    Ok(routes)
}

type Columns = Option<Vec<Vec<String>>>;

fn linked_columns(reading: &TableUse) -> Columns {
    let is_linked = reading.key_columns.iter().all(|names| !names.is_empty());
    is_linked.then(|| reading.key_columns.clone())
}

/// `readings` are the query's own of the rule's table, which may have several.
fn rule_columns(
    rule: &TableRule,
    readings: &[&TableUse],
    shape: &Shape,
) -> Result<Vec<Columns>, Failure> {
    let Reach::Fields(pairs) = &rule.reach else {
        return Ok(vec![None]);
    };
    let linked: Vec<Columns> = readings.iter().map(|one| linked_columns(one)).collect();
    if pairs.is_empty() && linked.iter().any(Option::is_some) {
        return Ok(linked);
    }
    let fields = shape.key_fields();
    let mut columns: Vec<Vec<String>> = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let linked = readings.iter().flat_map(|one| &one.key_columns[index]);
        let mut names: Vec<String> = linked.cloned().collect();
        let foreign = readings.iter().flat_map(|one| &one.foreign_columns);
        if shape
            .find(&Vec::from_iter(foreign.cloned()), field)
            .is_none()
        {
            names.push(field.clone());
        }
        columns.push(names);
    }
    for (field, column) in pairs {
        let index = shape.find(&fields, field).ok_or_else(|| {
            let field = excerpt(field, 40);
            Failure::usage(format!(
                "--table {}: the key has no field {field}",
                rule.table
            ))
            .fix(format!(
                "write FIELD=COLUMN; the key's fields are {}",
                list(&fields)
            ))
        })?;
        columns[index] = vec![column.clone()];
    }
    let is_whole = columns.iter().all(|names| !names.is_empty());
    Ok(vec![is_whole.then_some(columns)])
}

fn needs_a_rule(readings: &[TableUse], shape: &Shape) -> Failure {
    let table = readings.first().map(|reading| reading.table.to_string());
    let table = table.unwrap_or_else(|| "TABLE".to_owned());
    Failure::usage("it is not known which table's columns hold the key's fields").fix(format!(
        "name each table whose changes count: {}",
        rule_example(&table, shape)
    ))
}

fn rule_example(table: &str, shape: &Shape) -> String {
    let fields = shape.key_fields();
    let pairs: Vec<String> = fields
        .iter()
        .map(|field| format!("{field}=COLUMN"))
        .collect();
    format!("--table {table}:{}", pairs.join(","))
}

impl Route {
    /// Where the key's fields are among a table's columns. `None` if its rows name no key.
    pub fn positions(&self, names: &[String]) -> Option<Vec<usize>> {
        let position = |wanted: &Vec<String>| {
            let mut wanted = wanted.iter();
            wanted.find_map(|name| self.shape.find(names, name))
        };
        self.columns.as_ref()?.iter().map(position).collect()
    }

    /// The same for the columns in a catalog. It says how the table is followed.
    pub fn check(&self, names: &[String], run: &Run) -> Result<Option<Vec<usize>>, Failure> {
        let table = self.table.to_string();
        let Some(positions) = self.positions(names) else {
            if self.basis == Basis::Rule && self.columns.is_some() {
                return Err(self.lacks_a_column(names));
            }
            run.emit(FeedEvent::FollowedByPasses { table });
            return Ok(None);
        };
        let mut key = Vec::new();
        self.fill(&mut key, |field| {
            let hole = format!("{{{}}}", names[positions[field]]);
            ChangedCell::Text(hole.into_bytes().into())
        })
        .ok();
        run.emit(FeedEvent::FollowedByKey { table, key });
        Ok(Some(positions))
    }

    fn lacks_a_column(&self, names: &[String]) -> Failure {
        let columns = self.columns.iter().flatten();
        let mut lacking = columns.filter(|wanted| {
            wanted
                .iter()
                .all(|name| self.shape.find(names, name).is_none())
        });
        let wanted = list(lacking.next().into_iter().flatten());
        let table = self.table.to_string();
        Failure::usage(format!(
            "the table {table} has no column {wanted}, but {}",
            list(names)
        ))
        .fix(format!(
            "pass {}, or --table {table}:all if a change may touch any key",
            rule_example(&table, &self.shape)
        ))
    }

    pub fn no_such_table(&self) -> Failure {
        Failure::usage(format!(
            "there is no table {} that this user may read",
            self.table
        ))
        .fix("check --table, and the database in --sql-url")
    }

    /// A view has no changes of its own, so rules must stand in for it.
    pub fn check_view(&self) -> Result<(), Failure> {
        if self.basis == Basis::QueryBesideOtherTables {
            return Ok(());
        }
        let message = format!(
            "{} is not a table, so the log has no changes for it",
            self.table
        );
        Err(Failure::usage(message).fix(format!(
            "name each table that it reads: {}",
            rule_example("TABLE", &self.shape)
        )))
    }

    /// Adds the key of a row, for which `cell` gives each field by its number.
    pub fn touch<'a>(&self, touched: &mut Touched, cell: impl Fn(usize) -> ChangedCell<'a>) {
        let mut key = Vec::with_capacity(32);
        match self.fill(&mut key, cell) {
            Ok(()) if key.len() <= MAX_KEY_BYTES => touched.keys.push(key),
            Err(ChangedCell::Unknown) => touched.has_unknown = true,
            // No key can have this row.
            _ => {}
        }
    }

    fn fill<'a>(
        &self,
        key: &mut Key,
        cell: impl Fn(usize) -> ChangedCell<'a>,
    ) -> Result<(), ChangedCell<'a>> {
        let field = |field: usize, key: &mut Key| match cell(field) {
            ChangedCell::Text(text) if !text.is_empty() => {
                key.extend_from_slice(&text);
                Ok(())
            }
            other => Err(other),
        };
        match &self.shape.key {
            Some(template) => template.fill(key, field),
            None => field(0, key),
        }
    }

    pub fn announce(&self, touched: Touched, at: i64, inbox: &dyn Inbox) {
        let Touched {
            keys,
            has_unknown,
            are_deleted,
        } = touched;
        inbox.tell(
            self.cache,
            News::Changed {
                keys,
                at,
                are_deleted,
            },
        );
        if has_unknown {
            self.ask_for_pass(PassReason::NoKey, inbox);
        }
    }

    /// `reason` takes the table's name.
    pub fn ask_for_pass(&self, reason: fn(String) -> PassReason, inbox: &dyn Inbox) {
        inbox.tell(self.cache, News::Missed(reason(self.table.to_string())));
    }
}

impl Touched {
    pub fn new(are_deleted: bool) -> Touched {
        Touched {
            are_deleted,
            ..Touched::default()
        }
    }

    /// Rows that cannot be told as keys.
    pub fn unknown() -> Touched {
        Touched {
            has_unknown: true,
            ..Touched::default()
        }
    }
}
