//! The followed tables as they are now, and the keys of their rows in the binary log.

use std::collections::HashMap;

use mysql_async::binlog::events::TableMapEvent;

use super::cascades::{self, Parent};
use super::catalog::{self, Cascade, TableDefinition};
use super::rows::{Image, RowAction, RowsEvent, Storage};
use crate::error::Failure;
use crate::event::pass::PassReason;
use crate::run::Run;
use crate::source::feed::log::Log;
use crate::source::feed::news::Inbox;
use crate::source::feed::reader::Unfollowed;
use crate::source::feed::route::{ChangedCell, Placement, Route, Touched};
use crate::source::sql::{Error, Session, TableName};

pub struct Tables {
    /// One for each route, so a table may be here several times.
    followed: Vec<LoggedTable>,
    /// The routes whose tables are patterns, each with a database.
    patterns: Vec<Route>,
    /// Tables that fit a pattern, and that the catalog did not show when their rows came.
    strangers: Vec<TableName>,
    pub unfollowed: Unfollowed,
    /// What the log last said of each followed table and each parent, by the id that rows name.
    maps: HashMap<u64, Map>,
    /// A statement may have changed a table since the catalog was read.
    is_outdated: bool,
    /// A statement may have added a foreign key, so any table may now be a parent.
    may_lack_parents: bool,
}

struct LoggedTable {
    route: Route,
    definition: TableDefinition,
    placement: Option<Placement>,
    parents: Vec<Parent>,
}

struct Map {
    table: TableName,
    /// `None` if a column is of a type that cannot be read.
    columns: Option<Vec<Storage>>,
}

impl Tables {
    pub fn read(log: &Log, session: &mut Session, run: &Run) -> Result<Tables, Error> {
        let mut routes = Vec::new();
        let mut patterns = Vec::new();
        for route in &log.routes {
            if !route.table.is_pattern() {
                routes.push(route.clone());
                continue;
            }
            let tables = catalog::matching(&route.table, session, run)?;
            if tables.is_empty() {
                route.warn_of_no_match(run);
            }
            routes.extend(tables.into_iter().map(|table| route.for_table(table)));
            let mut pattern = route.clone();
            pattern.table.schema = pattern.table.schema.or(log.server.database.clone());
            patterns.push(pattern);
        }
        let mut followed = Vec::new();
        let mut unfollowed = Vec::new();
        for route in &routes {
            match LoggedTable::new(route, catalog::definition(&route.table, session, run)?, run) {
                Ok(table) => followed.push(table),
                Err(failure) => unfollowed.push((route.cache, failure)),
            }
        }
        for index in 0..followed.len() {
            let table = &followed[index];
            if !table.definition.is_view {
                let is_covered = |cascade: &Cascade| table.is_covered(cascade, &followed);
                let parents = cascades::parents(&table.definition.name, is_covered, session, run)?;
                followed[index].parents = parents;
            }
        }
        Ok(Tables {
            followed,
            patterns,
            strangers: Vec::new(),
            unfollowed,
            maps: HashMap::new(),
            is_outdated: false,
            may_lack_parents: false,
        })
    }

    /// A statement maps all its tables before its first row, so the earlier maps still count.
    /// Only the `event` of a followed table proves that the catalog showed its latest change.
    pub fn replace_with(&mut self, newer: Tables, event: Option<&TableMapEvent>) {
        self.followed = newer.followed;
        self.unfollowed = newer.unfollowed;
        self.strangers.clear();
        if let Some(event) = event {
            self.may_lack_parents = false;
            let is_followed = self.named(&name_in(event)).next().is_some();
            self.is_outdated &= !is_followed;
            if self.is_new(&name_in(event)) {
                self.strangers.push(name_in(event));
            }
        }
    }

    pub fn databases(&self) -> impl Iterator<Item = &str> {
        let tables = self.followed.iter();
        tables.filter_map(|table| table.definition.name.schema.as_deref())
    }

    pub fn keyed_outside_primary_key(&self) -> impl Iterator<Item = &Route> {
        let tables = self.followed.iter().filter(|table| {
            let mut columns = table.placement.iter().flat_map(Placement::columns);
            columns.any(|index| !table.definition.columns[index].is_in_primary_key)
        });
        tables.map(|table| &table.route)
    }

    /// It may have changed any table. Those that it names come first, to be given as the reason.
    pub fn take_row_change(&self, is_named: impl Fn(&str) -> bool, inbox: &dyn Inbox) {
        let tables = self.followed.iter();
        let (named, others): (Vec<_>, Vec<_>) =
            tables.partition(|table| is_named(&table.definition.name.name));
        for table in named.into_iter().chain(others) {
            table.route.ask_for_pass(PassReason::Statement, inbox);
        }
    }

    /// Whether it may have changed a followed table.
    pub fn take_statement(&mut self, is_named: impl Fn(&str) -> bool, inbox: &dyn Inbox) -> bool {
        let tables = self
            .followed
            .iter()
            .filter(|one| is_named(&one.definition.name.name));
        // A table may have been renamed to fit.
        let patterns = self.patterns.iter().filter(|one| is_named(&one.table.name));
        for route in tables.map(|table| &table.route).chain(patterns) {
            route.ask_for_pass(PassReason::Statement, inbox);
        }
        self.take_definition(is_named)
    }

    /// The same for a statement that changes no rows.
    pub fn take_definition(&mut self, is_named: impl Fn(&str) -> bool) -> bool {
        let mut names_any = self.patterns.iter().any(|one| is_named(&one.table.name));
        for table in &self.followed {
            let is_own = is_named(&table.definition.name.name);
            // A parent may have been renamed, or have got a parent of its own.
            let is_parents = table.parents.iter().any(|one| is_named(&one.table.name));
            self.may_lack_parents |= is_parents || is_own && is_named("references");
            names_any |= is_own;
        }
        if names_any {
            self.is_outdated = true;
            self.maps.clear();
        }
        names_any
    }

    /// Whether it fits a pattern, and has not been looked for in the catalog.
    fn is_new(&self, name: &TableName) -> bool {
        let lacks_it = |pattern: &Route| {
            let mut own = self.named(name);
            pattern.table.matches(name) && !own.any(|one| one.route.cache == pattern.cache)
        };
        self.patterns.iter().any(lacks_it) && !self.strangers.contains(name)
    }

    fn named<'a>(&'a self, name: &'a TableName) -> impl Iterator<Item = &'a LoggedTable> {
        let tables = self.followed.iter();
        tables.filter(move |table| table.definition.name == *name)
    }

    /// Also notices a table that was altered by a session that does not log.
    pub fn is_outdated_for(&self, event: &TableMapEvent, inbox: &dyn Inbox) -> bool {
        let name = name_in(event);
        let mut is_outdated = self.may_lack_parents || self.is_new(&name);
        for table in self.named(&name) {
            let earlier = self.maps.values().find(|map| map.table == name);
            let is_altered = earlier.is_some_and(|map| map.columns != storage(event, Some(table)));
            if is_altered {
                table.route.ask_for_pass(PassReason::Altered, inbox);
            }
            is_outdated |= is_altered || self.is_outdated;
        }
        is_outdated
    }

    pub fn take_map(&mut self, event: &TableMapEvent) {
        let table = name_in(event);
        self.maps
            .retain(|id, map| *id != event.table_id() && map.table != table);
        let followed = self.named(&table).next();
        let mut parents = self.followed.iter().flat_map(|one| &one.parents);
        let is_parent = parents.any(|parent| parent.table == table);
        if followed.is_some() || is_parent || self.strangers.contains(&table) {
            let columns = storage(event, followed);
            self.maps.insert(event.table_id(), Map { table, columns });
        }
    }

    pub fn announce(&self, rows: &RowsEvent, at: i64, inbox: &dyn Inbox) {
        let Some(map) = self.maps.get(&rows.table_id) else {
            return;
        };
        for table in self.named(&map.table) {
            let touched = table.touched_by(rows, map).unwrap_or_else(Touched::unknown);
            table.route.announce(touched, at, inbox);
        }
        for child in &self.followed {
            for parent in child.parents.iter().filter(|one| one.table == map.table) {
                if let Some(reason) = parent.cascade_of(rows, map.columns.as_deref()) {
                    child.route.ask_for_pass(reason, inbox);
                }
            }
        }
        if self.strangers.contains(&map.table) {
            for pattern in self
                .patterns
                .iter()
                .filter(|one| one.table.matches(&map.table))
            {
                let route = pattern.for_table(map.table.clone());
                route.ask_for_pass(PassReason::NoKey, inbox);
            }
        }
    }
}

impl LoggedTable {
    fn new(
        route: &Route,
        definition: Option<TableDefinition>,
        run: &Run,
    ) -> Result<LoggedTable, Failure> {
        let definition = definition.ok_or_else(|| route.no_such_table())?;
        let names: Vec<String> = definition.columns.iter().map(|c| c.name.clone()).collect();
        let mut placement = None;
        if definition.is_view {
            route.check_view()?;
        } else {
            placement = route.check(&names, run)?;
        }
        Ok(LoggedTable {
            route: route.clone(),
            definition,
            placement,
            parents: Vec::new(),
        })
    }

    fn touched_by(&self, rows: &RowsEvent, map: &Map) -> Option<Touched> {
        let placement = self.placement.as_ref()?;
        let mut touched = Touched::new(rows.action() == RowAction::Delete);
        rows.each(map.columns.as_ref()?, |row, after| {
            self.route
                .touch(&mut touched, placement, |index| self.cell(row, index));
            let Some(after) = after else {
                return;
            };
            // What the log leaves out after an update is as it was.
            let is_changed = |index: &usize| {
                matches!(after.get(*index), Some(Some(_))) && after.get(*index) != row.get(*index)
            };
            if placement.columns().any(|index| is_changed(&index)) {
                self.route.touch(&mut touched, placement, |index| {
                    self.cell(if is_changed(&index) { after } else { row }, index)
                });
            }
        })?;
        Some(touched)
    }

    fn cell<'a>(&'a self, row: &'a Image, index: usize) -> ChangedCell<'a> {
        match row.get(index) {
            Some(Some(value)) => self.definition.columns[index].spelling.spell(value),
            _ => ChangedCell::Unknown,
        }
    }

    /// Whether the rows that a cascade changes all belong to keys that the change of their parent
    /// reaches anyway.
    fn is_covered(&self, cascade: &Cascade, followed: &[LoggedTable]) -> bool {
        let reaches_the_same_keys = |parent: &LoggedTable| {
            let is_parent =
                parent.route.cache == self.route.cache && parent.definition.name == cascade.parent;
            let is_on_the_way = match (self.route.search(), parent.route.search()) {
                (None, None) => parent.is_placed_at(&cascade.parent_columns),
                (Some(search), _) => search.starts_at(&cascade.parent, &cascade.parent_columns),
                (None, Some(_)) => false,
            };
            is_parent && (parent.placement.is_none() || is_on_the_way)
        };
        self.is_placed_at(&cascade.columns) && followed.iter().any(reaches_the_same_keys)
    }

    fn is_placed_at(&self, columns: &[String]) -> bool {
        let name = |index: usize| &self.definition.columns[index].name;
        let placement = self.placement.as_ref();
        placement.is_some_and(|placement| placement.columns().map(name).eq(columns))
    }
}

fn name_in(event: &TableMapEvent) -> TableName {
    TableName {
        schema: Some(event.database_name().into_owned()),
        name: event.table_name().into_owned(),
    }
}

fn storage(event: &TableMapEvent, table: Option<&LoggedTable>) -> Option<Vec<Storage>> {
    let column = |index: usize| {
        let declared = table.and_then(|table| table.definition.columns.get(index));
        Some(Storage {
            kind: event.get_column_type(index).ok()??,
            metadata: event.get_column_metadata(index)?.to_vec(),
            is_unsigned: declared.is_some_and(|column| column.is_unsigned),
        })
    };
    (0..event.columns_count() as usize).map(column).collect()
}
