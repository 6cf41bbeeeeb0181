//! From a changed row of a table to the keys of a cache.

use std::borrow::Cow;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::news::{Inbox, News};
use super::search::{Clue, KeySearch};
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::key::{Key, MAX_KEY_BYTES};
use crate::run::Run;
use crate::source::shape::Shape;
use crate::source::sql::{DeclaredColumn, TableName};
use crate::text::{excerpt, list, shell_word};

const UUID_BYTES: usize = 16;

/// How one table's changes reach one cache.
#[derive(Clone)]
pub struct Route {
    pub cache: usize,
    /// It may be a pattern.
    pub table: TableName,
    /// Empty where there is no database to ask.
    pub declared: Arc<[DeclaredColumn]>,
    pub(super) has_passes: bool,
    pub(super) shape: Arc<Shape>,
    pub(super) path: KeyPath,
    pub(super) basis: Basis,
}

#[derive(Clone)]
pub(super) enum KeyPath {
    /// One for each of the key's fields. If only some are there, the others may be anything.
    Columns(Vec<SoughtColumn>),
    /// The database is asked.
    Joins(Arc<KeySearch>),
    /// A rule says that a change may touch any key.
    All,
    Unknown,
}

#[derive(Clone)]
pub(super) struct SoughtColumn {
    /// The names that it may have.
    pub names: Vec<String>,
    pub is_optional: bool,
    /// The query shows that the key holds it as it is.
    pub is_selected: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    Rule,
    Query,
    /// The query reads it, and rules name tables that the query does not, as those of a view are.
    QueryBesideOtherTables,
}

/// Where the values that a route needs are, among a table's columns.
#[derive(Clone)]
pub struct Placement(Vec<Option<usize>>);

impl Placement {
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flatten().copied()
    }

    fn is_whole(&self) -> bool {
        self.0.iter().all(Option::is_some)
    }
}

/// A column's value in a changed row.
#[derive(Clone)]
pub enum ChangedCell<'a> {
    /// As the query would give it.
    Text(Cow<'a, [u8]>),
    /// Of a binary column.
    Bytes(Cow<'a, [u8]>),
    Null,
    /// The change does not say, or not in a form that can be spelled.
    Unknown,
}

impl ChangedCell<'_> {
    pub fn of_text(text: String) -> ChangedCell<'static> {
        ChangedCell::Text(text.into_bytes().into())
    }
}

/// What some changed rows of a table mean for a cache.
#[derive(Default)]
pub struct Touched {
    keys: Vec<Key>,
    clues: Vec<Clue>,
    has_unknown: bool,
    are_deleted: bool,
}

pub(super) fn rule_example(table: &str, shape: &Shape) -> String {
    let fields = shape.key_fields();
    let pairs: Vec<String> = fields
        .iter()
        .map(|field| format!("{field}=COLUMN"))
        .collect();
    format!("--table {table}:{}", pairs.join(","))
}

impl Route {
    /// The same for one of the tables that its pattern matches.
    pub fn for_table(&self, table: TableName) -> Route {
        Route {
            table,
            ..self.clone()
        }
    }

    /// Whether its rows name their keys themselves, or must be asked about.
    pub fn search(&self) -> Option<&Arc<KeySearch>> {
        match &self.path {
            KeyPath::Joins(search) => Some(search),
            _ => None,
        }
    }

    /// `None` if the rows of a table with these columns lead to no keys.
    pub fn placement(&self, names: &[String]) -> Option<Placement> {
        let find = |name: &String| self.shape.find(names, name);
        let positions = match &self.path {
            KeyPath::Columns(columns) => {
                let position = |column: &SoughtColumn| match column.names.iter().find_map(find) {
                    None if !column.is_optional => None,
                    position => Some(position),
                };
                let positions: Vec<_> = columns.iter().map(position).collect::<Option<_>>()?;
                if !positions.is_empty() && positions.iter().all(Option::is_none) {
                    return None;
                }
                positions
            }
            KeyPath::Joins(search) => {
                let given = search.query.given.iter();
                let positions = given.map(|column| find(&column.name).map(Some));
                positions.collect::<Option<_>>()?
            }
            KeyPath::All if !self.has_passes => vec![None; self.shape.key_fields().len()],
            KeyPath::All | KeyPath::Unknown => return None,
        };
        Some(Placement(positions))
    }

    /// The same for the columns in a catalog. It says how the table is followed.
    pub fn check(&self, names: &[String], run: &Run) -> Result<Option<Placement>, Failure> {
        let table = &self.table;
        let Some(placement) = self.placement(names) else {
            match &self.path {
                KeyPath::Columns(columns) if self.basis == Basis::Rule => {
                    return Err(self.lacks_a_column(columns, names));
                }
                _ if self.has_passes => run.note(format!(
                    "a change in {table} names no key, so it leads to a full scan"
                )),
                _ => run.warn(format!(
                    "a change in {table} names no key, so it is missed; to act on every key then, \
                     pass {}",
                    self.rule_for_all()
                )),
            }
            return Ok(None);
        };
        if let Some(search) = self.search() {
            self.describe_search(search, run);
            return Ok(Some(placement));
        }
        let mut key = Vec::new();
        let _ = self.fill(&mut key, |field| {
            ChangedCell::of_text(match placement.0[field] {
                Some(position) => format!("{{{}}}", names[position]),
                None => "*".to_owned(),
            })
        });
        let key = excerpt(key, 200);
        run.note(match placement.is_whole() {
            true => format!("a change in {table} leads to {key}"),
            false => format!("a change in {table} leads to a scan for the keys {key}"),
        });
        Ok(Some(placement))
    }

    pub fn describe_search(&self, search: &KeySearch, run: &Run) {
        let (table, query) = (&self.table, &search.query);
        let given = list(query.given.iter().map(|column| &column.name));
        run.note(match &query.through[..] {
            [] => {
                format!("a change in {table} leads to the key that the query makes of its {given}")
            }
            through => format!(
                "a change in {table} leads to the keys that its {given} finds in {}",
                list(through.iter().map(|step| step.table.to_string()))
            ),
        });
        for step in query.through.iter().filter(|step| !step.is_indexed) {
            let (scanned, columns) = (&step.table, &step.columns);
            run.warn(format!(
                "each change in {table} reads all of {scanned} to find its keys; \
                 put an index on {scanned} ({})",
                list(columns)
            ));
        }
    }

    /// What becomes of a change that leads to no keys. It completes "it ...".
    pub fn fallback(&self) -> &'static str {
        match self.has_passes {
            true => "leads to a full scan",
            false => "is missed",
        }
    }

    pub fn rule_for_all(&self) -> String {
        format!("--table {}", shell_word(&format!("{}:all", self.table)))
    }

    fn lacks_a_column(&self, columns: &[SoughtColumn], names: &[String]) -> Failure {
        let is_there = |name: &String| self.shape.find(names, name).is_some();
        let lacking = columns.iter().filter(|one| !one.names.iter().any(is_there));
        let wanted = lacking.min_by_key(|column| column.is_optional);
        let table = self.table.to_string();
        Failure::usage(format!(
            "the table {table} has no column {}, but {}",
            list(wanted.iter().flat_map(|column| &column.names)),
            list(names)
        ))
        .fix(format!(
            "pass {}, or {} if a change may touch any key",
            rule_example(&table, &self.shape),
            self.rule_for_all()
        ))
    }

    pub fn no_such_table(&self) -> Failure {
        Failure::usage(format!(
            "there is no table {} that this user may read",
            self.table
        ))
        .fix("check --table, and the database in --sql-url")
    }

    pub fn warn_of_no_match(&self, run: &Run) {
        run.warn(format!(
            "no table matches {} yet; check --table, unless such tables are made later",
            self.table
        ));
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

    /// Adds what one row leads to. `cell` gives the value of the column at a position.
    pub fn touch<'a>(
        &self,
        touched: &mut Touched,
        placement: &Placement,
        cell: impl Fn(usize) -> ChangedCell<'a>,
    ) {
        let value = |index: usize| placement.0[index].map(|at| self.spelled(index, cell(at)));
        if self.search().is_none() && placement.is_whole() {
            let mut key = Vec::with_capacity(32);
            match self.fill(&mut key, |index| value(index).unwrap_or(ChangedCell::Null)) {
                Ok(()) if key.len() <= MAX_KEY_BYTES => touched.keys.push(key),
                Err(ChangedCell::Unknown) => touched.has_unknown = true,
                // No key can have this row.
                _ => {}
            }
            return;
        }
        let mut clue = Clue::default();
        for index in 0..placement.0.len() {
            match value(index) {
                Some(ChangedCell::Text(value) | ChangedCell::Bytes(value)) => {
                    clue.push(Some(&value))
                }
                Some(ChangedCell::Unknown) => return touched.has_unknown = true,
                Some(ChangedCell::Null) if self.search().is_none() => return,
                Some(ChangedCell::Null) | None => clue.push(None),
            }
        }
        if touched.clues.last().is_none_or(|last| last.0 != clue.0) {
            touched.clues.push(clue);
        }
    }

    /// A query gives bytes in base64. Where only a rule names their column, 16 of them are a UUID.
    fn spelled<'a>(&self, field: usize, cell: ChangedCell<'a>) -> ChangedCell<'a> {
        match (&self.path, &cell) {
            (KeyPath::Columns(columns), ChangedCell::Bytes(bytes)) => match bytes.len() {
                _ if columns[field].is_selected => {
                    ChangedCell::of_text(BASE64_STANDARD.encode(bytes))
                }
                UUID_BYTES => ChangedCell::of_text(uuid(bytes)),
                _ => ChangedCell::Unknown,
            },
            _ => cell,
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
            clues,
            has_unknown,
            are_deleted,
        } = touched;
        if !keys.is_empty() {
            let news = News::Changed {
                keys,
                at,
                are_deleted,
            };
            inbox.tell(self.cache, news);
        }
        if !clues.is_empty() {
            let news = News::Clues {
                search: self.search().cloned(),
                clues,
                at,
                are_deleted,
            };
            inbox.tell(self.cache, news);
        }
        if has_unknown {
            self.ask_for_pass(PassReason::NoKey, inbox);
        }
    }

    /// `reason` takes the table's name. A cache with no passes is scanned, if a rule allows that.
    pub fn ask_for_pass(&self, reason: fn(String) -> PassReason, inbox: &dyn Inbox) {
        let news = match self.path {
            KeyPath::All if !self.has_passes => News::Clues {
                search: None,
                clues: vec![Clue::default()],
                at: crate::time::now(),
                are_deleted: false,
            },
            _ => News::Missed(reason(self.table.to_string())),
        };
        inbox.tell(self.cache, news);
    }
}

/// Bytes that are missing at the end are zeros.
pub fn uuid(bytes: &[u8]) -> String {
    let mut text = String::new();
    for index in 0..UUID_BYTES {
        if [4, 6, 8, 10].contains(&index) {
            text.push('-');
        }
        text += &format!("{:02x}", bytes.get(index).unwrap_or(&0));
    }
    text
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
