//! The followed tables as they are now, and the keys of their rows in the binary log.

use std::collections::HashMap;

use mysql_async::binlog::events::TableMapEvent;

use super::catalog::{self, Cascade, TableDefinition};
use super::rows::{Image, RowAction, RowsEvent, Storage};
use crate::error::Failure;
use crate::event::feed::PassReason;
use crate::run::Run;
use crate::source::feed::news::Inbox;
use crate::source::feed::reader::Unfollowed;
use crate::source::feed::route::{ChangedCell, Route, Touched};
use crate::source::sql::{Error, Session, TableName};

pub struct Tables {
    /// One for each route, so a table may be here several times.
    followed: Vec<LoggedTable>,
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
    key_columns: Option<Vec<usize>>,
    /// Deleting from these changes this table, by a cascade that the log does not show.
    parents: Vec<TableName>,
}

struct Map {
    table: TableName,
    /// `None` if a column is of a type that cannot be read.
    columns: Option<Vec<Storage>>,
}

impl Tables {
    pub fn read(routes: &[Route], session: &mut Session, run: &Run) -> Result<Tables, Error> {
        let mut followed = Vec::new();
        let mut unfollowed = Vec::new();
        for route in routes {
            match LoggedTable::new(route, catalog::definition(&route.table, session, run)?, run) {
                Ok(table) => followed.push(table),
                Err(failure) => unfollowed.push((route.cache, failure)),
            }
        }
        for index in 0..followed.len() {
            followed[index].parents = parents(&followed[index], &followed, session, run)?;
        }
        Ok(Tables {
            followed,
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
        if let Some(event) = event {
            self.may_lack_parents = false;
            let is_followed = self.named(&name_in(event)).next().is_some();
            self.is_outdated &= !is_followed;
        }
    }

    pub fn databases(&self) -> impl Iterator<Item = &str> {
        let tables = self.followed.iter();
        tables.filter_map(|table| table.definition.name.schema.as_deref())
    }

    pub fn keyed_outside_primary_key(&self) -> impl Iterator<Item = String> {
        let tables = self.followed.iter().filter(|table| {
            let mut columns = table.key_columns.iter().flatten();
            columns.any(|index| !table.definition.columns[*index].is_in_primary_key)
        });
        tables.map(|table| table.route.table.to_string())
    }

    /// Whether it may have changed a followed table.
    pub fn take_statement(&mut self, is_named: impl Fn(&str) -> bool, inbox: &dyn Inbox) -> bool {
        let mut names_any = false;
        for table in &self.followed {
            if is_named(&table.definition.name.name) {
                table.route.ask_for_pass(PassReason::Statement, inbox);
                names_any = true;
            }
            let mut family = table.parents.iter().chain([&table.definition.name]);
            if is_named("references") && family.any(|member| is_named(&member.name)) {
                self.may_lack_parents = true;
            }
        }
        if names_any {
            self.is_outdated = true;
            self.maps.clear();
        }
        names_any
    }

    fn named<'a>(&'a self, name: &'a TableName) -> impl Iterator<Item = &'a LoggedTable> {
        let tables = self.followed.iter();
        tables.filter(move |table| table.definition.name == *name)
    }

    /// Also notices a table that was altered by a session that does not log.
    pub fn is_outdated_for(&self, event: &TableMapEvent, inbox: &dyn Inbox) -> bool {
        let name = name_in(event);
        let mut is_outdated = self.may_lack_parents;
        for table in self.named(&name) {
            let earlier = self.maps.values().find(|map| map.table == name);
            let is_altered = earlier.is_some_and(|map| map.columns != storage(event, table));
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
        let is_parent = self.followed.iter().any(|one| one.parents.contains(&table));
        if followed.is_some() || is_parent {
            let columns = followed.and_then(|followed| storage(event, followed));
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
        if rows.action() == RowAction::Delete {
            for child in &self.followed {
                if child.parents.contains(&map.table) {
                    child.route.ask_for_pass(PassReason::Cascade, inbox);
                }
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
        let mut key_columns = None;
        if definition.is_view {
            route.check_view()?;
        } else {
            key_columns = route.check(&names, run)?;
        }
        Ok(LoggedTable {
            route: route.clone(),
            definition,
            key_columns,
            parents: Vec::new(),
        })
    }

    fn touched_by(&self, rows: &RowsEvent, map: &Map) -> Option<Touched> {
        let key_columns = self.key_columns.as_ref()?;
        let mut touched = Touched::new(rows.action() == RowAction::Delete);
        rows.each(map.columns.as_ref()?, |row, after| {
            self.route
                .touch(&mut touched, |field| self.cell(row, key_columns[field]));
            let Some(after) = after else {
                return;
            };
            // What the log leaves out after an update is as it was.
            let is_changed = |index: &usize| {
                matches!(after.get(*index), Some(Some(_))) && after.get(*index) != row.get(*index)
            };
            if key_columns.iter().any(is_changed) {
                self.route.touch(&mut touched, |field| {
                    let index = key_columns[field];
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

    /// Whether the rows that a cascade changes all belong to the key of the deleted row, or to
    /// keys that its deletion reaches anyway.
    fn is_covered(&self, cascade: &Cascade, followed: &[LoggedTable]) -> bool {
        let reaches_the_same_keys = |parent: &LoggedTable| {
            parent.route.cache == self.route.cache
                && parent.definition.name == cascade.parent
                && (parent.key_columns.is_none() || parent.is_keyed_by(&cascade.parent_columns))
        };
        self.is_keyed_by(&cascade.columns) && followed.iter().any(reaches_the_same_keys)
    }

    fn is_keyed_by(&self, columns: &[String]) -> bool {
        let name = |index: &usize| &self.definition.columns[*index].name;
        let key_columns = self.key_columns.as_ref();
        key_columns.is_some_and(|indexes| indexes.iter().map(name).eq(columns))
    }
}

/// Parents, their parents, and so on.
fn parents(
    table: &LoggedTable,
    followed: &[LoggedTable],
    session: &mut Session,
    run: &Run,
) -> Result<Vec<TableName>, Error> {
    let mut cascades = catalog::cascades(&table.definition.name, session, run)?;
    cascades.retain(|cascade| !table.is_covered(cascade, followed));
    let mut parents = Vec::new();
    while let Some(Cascade { parent, .. }) = cascades.pop() {
        if !parents.contains(&parent) {
            cascades.extend(catalog::cascades(&parent, session, run)?);
            parents.push(parent);
        }
    }
    Ok(parents)
}

fn name_in(event: &TableMapEvent) -> TableName {
    TableName {
        schema: Some(event.database_name().into_owned()),
        name: event.table_name().into_owned(),
    }
}

fn storage(event: &TableMapEvent, table: &LoggedTable) -> Option<Vec<Storage>> {
    let column = |index: usize| {
        let declared = table.definition.columns.get(index);
        Some(Storage {
            kind: event.get_column_type(index).ok()??,
            metadata: event.get_column_metadata(index)?.to_vec(),
            is_unsigned: declared.is_some_and(|column| column.is_unsigned),
        })
    };
    (0..event.columns_count() as usize).map(column).collect()
}
