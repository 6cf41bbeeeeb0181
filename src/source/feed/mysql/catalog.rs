//! What the binary log does not say about a table.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::text::ColumnText;
use crate::run::Run;
use crate::source::sql::{Dialect, Error, Parameter, Session, Statement, TableName};

pub struct TableDefinition {
    /// With its database, both spelled as in the log.
    pub name: TableName,
    pub is_view: bool,
    /// In the log's order.
    pub columns: Vec<LoggedColumn>,
}

pub struct LoggedColumn {
    pub name: String,
    pub spelling: ColumnText,
    pub is_unsigned: bool,
    pub is_in_primary_key: bool,
}

/// A foreign key by which a change in `parent` changes rows, which the log does not show.
pub struct Cascade {
    pub on_delete: bool,
    pub on_update: bool,
    pub parent: TableName,
    pub columns: Vec<String>,
    pub parent_columns: Vec<String>,
}

#[derive(Deserialize)]
struct ColumnRow {
    schema_name: String,
    table_name: String,
    table_kind: Option<String>,
    position: String,
    column_name: String,
    declared: String,
    charset: Option<String>,
    key_kind: String,
}

/// `None` if there is no such table that the user may see.
pub fn definition(
    table: &TableName,
    session: &mut Session,
    run: &Run,
) -> Result<Option<TableDefinition>, Error> {
    let mut question = Statement::new(
        "SELECT table_schema AS schema_name, table_name AS table_name, \
         ordinal_position AS position, column_name AS column_name, column_type AS declared, \
         character_set_name AS charset, column_key AS key_kind, \
         (SELECT table_type FROM information_schema.tables",
    );
    question.append(&is_table(table));
    question.push(") AS table_kind FROM information_schema.columns");
    question.append(&is_table(table));
    question.push(" ORDER BY ordinal_position");
    let rows: Vec<ColumnRow> = session.ask(&question, &mut || run.cancel.check())?;
    let Some(first) = rows.first() else {
        return Ok(None);
    };
    let mut definition = TableDefinition {
        name: TableName {
            schema: Some(first.schema_name.clone()),
            name: first.table_name.clone(),
        },
        is_view: first.table_kind.as_deref() == Some("VIEW"),
        columns: Vec::new(),
    };
    for row in rows {
        // A user who may read only some columns sees only those.
        let position: u16 = row.position.parse().unwrap_or(0);
        while definition.columns.len() + 1 < usize::from(position) {
            definition.columns.push(LoggedColumn::hidden());
        }
        definition.columns.push(LoggedColumn {
            name: row.column_name,
            spelling: ColumnText::of(&row.declared, row.charset.as_deref()),
            is_unsigned: row.declared.contains(" unsigned"),
            is_in_primary_key: row.key_kind == "PRI",
        });
    }
    Ok(Some(definition))
}

/// The tables that a pattern matches now.
pub fn matching(
    pattern: &TableName,
    session: &mut Session,
    run: &Run,
) -> Result<Vec<TableName>, Error> {
    #[derive(Deserialize)]
    struct NameRow {
        schema_name: String,
        table_name: String,
    }
    let mut question = Statement::new(
        "SELECT table_schema AS schema_name, table_name AS table_name \
         FROM information_schema.tables WHERE table_type <> 'VIEW' AND LOWER(table_name) LIKE ",
    );
    question.push_value(Parameter::Text(TableName::like(&pattern.name)));
    question.push(" ESCAPE '!' AND ");
    match &pattern.schema {
        Some(schema) => {
            question.push("LOWER(table_schema) LIKE ");
            question.push_value(Parameter::Text(TableName::like(schema)));
            question.push(" ESCAPE '!'");
        }
        None => question.push("table_schema = database()"),
    }
    let rows: Vec<NameRow> = session.ask(&question, &mut || run.cancel.check())?;
    let name = |row: NameRow| TableName {
        schema: Some(row.schema_name),
        name: row.table_name,
    };
    Ok(rows.into_iter().map(name).collect())
}

fn is_table(table: &TableName) -> Statement {
    let mut condition = Statement::new(" WHERE table_name = ");
    condition.push_value(Parameter::Text(table.name.clone()));
    condition.push(" AND table_schema = ");
    match &table.schema {
        Some(schema) => condition.push_value(Parameter::Text(schema.clone())),
        None => condition.push("database()"),
    }
    condition
}

impl LoggedColumn {
    fn hidden() -> LoggedColumn {
        LoggedColumn {
            name: String::new(),
            spelling: ColumnText::Unknown,
            is_unsigned: false,
            is_in_primary_key: false,
        }
    }
}

/// information_schema hides foreign keys from a user who may only read; a table's SQL does not.
/// `None` if the user may not see that either.
pub fn cascades(
    table: &TableName,
    session: &mut Session,
    run: &Run,
) -> Result<Option<Vec<Cascade>>, Error> {
    #[derive(Deserialize)]
    struct Created {
        #[serde(rename = "Create Table", default)]
        sql: String,
    }
    static FOREIGN_KEY: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"FOREIGN KEY \((.+?)\) REFERENCES (?:(.+?)\.)?(.+?) \((.+?)\)( ON .*)";
        Regex::new(pattern).expect("a valid pattern")
    });
    let question = format!("SHOW CREATE TABLE {}", table.quoted(Dialect::MySql));
    let answer = session.ask::<Created>(&Statement::new(&question), &mut || run.cancel.check());
    let sql = match answer {
        Err(Error::Refused(_)) => return Ok(None),
        answer => answer?.pop().map(|row| row.sql).unwrap_or_default(),
    };
    let bare = |name: &str| name.trim_matches(['`', '"', ' ']).to_owned();
    let changes_rows = |actions: &str, event: &str| {
        ["CASCADE", "SET NULL"]
            .iter()
            .any(|action| actions.contains(&format!("{event} {action}")))
    };
    let cascade = |found: regex::Captures| Cascade {
        on_delete: changes_rows(&found[5], "DELETE"),
        on_update: changes_rows(&found[5], "UPDATE"),
        columns: found[1].split(',').map(bare).collect(),
        parent_columns: found[4].split(',').map(bare).collect(),
        parent: TableName {
            schema: found
                .get(2)
                .map(|one| bare(one.as_str()))
                .or(table.schema.clone()),
            name: bare(&found[3]),
        },
    };
    Ok(Some(FOREIGN_KEY.captures_iter(&sql).map(cascade).collect()))
}
