//! Works out a cache's routes, from its `--table` rules and its query.

use std::sync::Arc;

use super::Followed;
use super::route::{Basis, KeyPath, Route, SoughtColumn, rule_example};
use super::rule::{Reach, TableRule};
use super::search::KeySearch;
use crate::error::Failure;
use crate::run::Run;
use crate::source::shape::Shape;
use crate::source::sql::{DeclaredTables, TableName, TableUse};
use crate::text::{excerpt, list};

/// The columns of the tables that the rules and the query name.
pub fn declared_tables(followed: &Followed, run: &Run) -> Result<DeclaredTables, Failure> {
    let Some(source) = &followed.database else {
        return Ok(DeclaredTables::default());
    };
    let readings = readings(followed, &DeclaredTables::default())?;
    let read = readings.iter().map(|reading| &reading.table);
    let named = followed.tables.iter().map(|rule| &rule.table);
    let tables: Vec<&TableName> = read.chain(named).collect();
    let declared = source.with_session(run, &mut || run.cancel.check(), |session, tick| {
        DeclaredTables::read(&tables, session, tick)
    });
    declared.map_err(|error| error.during_query(&source.url))
}

fn readings(followed: &Followed, declared: &DeclaredTables) -> Result<Vec<TableUse>, Failure> {
    Ok(match &followed.database {
        Some(source) if source.query.is_some() => {
            let query = source.whole_query()?;
            query.readings(source.url.dialect(), &followed.shape, declared)
        }
        _ => Vec::new(),
    })
}

/// The tables of the rules, and the query's other tables.
pub fn routes(followed: &Followed, declared: &DeclaredTables) -> Result<Vec<Route>, Failure> {
    let readings = readings(followed, declared)?;
    let shape = Arc::new(followed.shape.clone());
    let route = |table: &TableName, path, basis| Route {
        cache: followed.cache,
        table: table.clone(),
        declared: declared.columns(table).into(),
        has_passes: followed.has_passes,
        shape: shape.clone(),
        path,
        basis,
    };
    let mut routes = Vec::new();
    let mut basis = Basis::Query;
    for rule in &followed.tables {
        let own = readings.iter().filter(|one| rule.table.matches(&one.table));
        let own: Vec<&TableUse> = own.collect();
        // The query's spelling is known to find the table.
        let table = match own.first() {
            Some(reading) if rule.table.schema.is_none() && !rule.table.is_pattern() => {
                &reading.table
            }
            _ => &rule.table,
        };
        for path in rule_paths(rule, &own, followed)? {
            routes.push(route(table, path, Basis::Rule));
        }
        if own.is_empty() {
            basis = Basis::QueryBesideOtherTables;
        }
    }
    for reading in &readings {
        let mut rules = followed.tables.iter();
        if !rules.any(|rule| rule.table.matches(&reading.table)) {
            routes.push(route(&reading.table, query_path(reading, followed), basis));
        }
    }
    let is_unknown = |route: &Route| matches!(route.path, KeyPath::Unknown);
    if followed.tables.is_empty() && routes.iter().all(is_unknown) {
        return Err(needs_a_rule(&readings, &shape));
    }
    Ok(routes)
}

fn query_path(reading: &TableUse, followed: &Followed) -> KeyPath {
    let linked = &reading.key_columns;
    let is_whole = linked.iter().all(|names| !names.is_empty());
    match (&reading.key_query, &followed.database) {
        (Some(query), Some(source)) if !is_whole => KeyPath::Joins(Arc::new(KeySearch {
            table: reading.table.clone(),
            query: query.clone(),
            source: source.clone(),
            shape: followed.shape.clone(),
        })),
        _ if is_whole || !followed.has_passes && linked.iter().any(|names| !names.is_empty()) => {
            let column = |names: &Vec<String>| SoughtColumn {
                names: names.clone(),
                is_optional: names.is_empty(),
                is_selected: true,
            };
            KeyPath::Columns(linked.iter().map(column).collect())
        }
        _ => KeyPath::Unknown,
    }
}

/// `readings` are the query's own of the rule's table, which may have several.
fn rule_paths(
    rule: &TableRule,
    readings: &[&TableUse],
    followed: &Followed,
) -> Result<Vec<KeyPath>, Failure> {
    let Reach::Fields(pairs) = &rule.reach else {
        return Ok(vec![KeyPath::All]);
    };
    let paths = readings.iter().map(|one| query_path(one, followed));
    let paths: Vec<KeyPath> = paths.collect();
    if pairs.is_empty() && paths.iter().any(|path| !matches!(path, KeyPath::Unknown)) {
        return Ok(paths);
    }
    let shape = &followed.shape;
    let fields = shape.key_fields();
    let foreign = readings.iter().flat_map(|one| &one.foreign_columns);
    let foreign: Vec<String> = foreign.cloned().collect();
    let mut columns = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        let linked = readings.iter().flat_map(|one| &one.key_columns[index]);
        let mut names: Vec<String> = linked.cloned().collect();
        if shape.find(&foreign, field).is_none() {
            names.push(field.clone());
        }
        columns.push(SoughtColumn {
            names,
            is_optional: !followed.has_passes,
            is_selected: false,
        });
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
        columns[index].names = vec![column.clone()];
        columns[index].is_optional = false;
    }
    let unnamed = columns.iter().filter(|one| one.names.is_empty()).count();
    let is_usable = unnamed == 0 || !followed.has_passes && unnamed < columns.len();
    Ok(vec![match is_usable {
        true => KeyPath::Columns(columns),
        false => KeyPath::Unknown,
    }])
}

fn needs_a_rule(readings: &[TableUse], shape: &Shape) -> Failure {
    let table = readings.first().map(|reading| reading.table.to_string());
    let table = table.unwrap_or_else(|| "TABLE".to_owned());
    Failure::usage("it is not known which table's columns hold the key's fields").fix(format!(
        "name each table whose changes count: {}",
        rule_example(&table, shape)
    ))
}
