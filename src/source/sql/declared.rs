//! The columns of a few named tables, as the catalog declares them. No table is locked for this.

use serde::Deserialize;

use super::dialect::{Dialect, TableName};
use super::error::Error;
use super::runtime::Tick;
use super::session::Session;
use super::statement::{Parameter, Statement};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueClass {
    Integer,
    Decimal,
    Text,
    Date,
    DateTime,
    Binary,
    Other,
}

#[derive(Clone, Deserialize)]
pub struct DeclaredColumn {
    pub name: String,
    /// As in `decimal(9,2)`.
    pub sql_type: String,
    /// Only in MySQL.
    pub charset: Option<String>,
    pub collation: Option<String>,
    /// A letter for each of: in the (p)rimary key, first in an (i)ndex, in the (r)eplica identity.
    roles: String,
}

#[derive(Default)]
pub struct DeclaredTables(Vec<(TableName, Vec<DeclaredColumn>)>);

impl DeclaredTables {
    /// A table that does not exist has no columns.
    pub fn read(
        tables: &[&TableName],
        session: &mut Session,
        tick: &mut Tick,
    ) -> Result<DeclaredTables, Error> {
        let mut declared = DeclaredTables::default();
        for table in tables.iter().filter(|table| !table.is_pattern()) {
            if declared.0.iter().all(|(other, _)| other != *table) {
                let columns = ask(table, session, tick)?;
                declared.0.push(((*table).clone(), columns));
            }
        }
        Ok(declared)
    }

    pub fn columns(&self, table: &TableName) -> &[DeclaredColumn] {
        let found = self.0.iter().find(|(name, _)| name == table);
        found.map_or(&[], |(_, columns)| columns)
    }

    pub fn column(&self, table: &TableName, name: &str) -> Option<&DeclaredColumn> {
        DeclaredColumn::among(self.columns(table), name)
    }
}

fn ask(
    table: &TableName,
    session: &mut Session,
    tick: &mut Tick,
) -> Result<Vec<DeclaredColumn>, Error> {
    let dialect = session.target.url.dialect();
    let (text, name) = match dialect {
        Dialect::MySql => (MYSQL, table.name.clone()),
        Dialect::Postgres => (POSTGRES, table.quoted(dialect)),
        Dialect::Sqlite => (SQLITE, table.name.clone()),
    };
    let mut question = Statement::default();
    for (index, part) in text.split('#').enumerate() {
        match (index % 2, part, &table.schema) {
            (0, ..) => question.push(part),
            (_, "table", _) => question.push_value(Parameter::Text(name.clone())),
            (.., Some(schema)) => question.push_value(Parameter::Text(schema.clone())),
            (.., None) => question.push("database()"),
        }
    }
    session.ask(&question, tick)
}

// In these, a name between two # is filled in. A view counts as indexed, since its tables may be.
const MYSQL: &str = "\
    SELECT column_name AS name, CAST(column_type AS CHAR) AS sql_type, \
      character_set_name AS charset, collation_name AS `collation`, \
      CONCAT(IF(column_key = 'PRI', 'p', ''), IF(column_name IN ( \
          SELECT column_name FROM information_schema.statistics \
          WHERE table_name = #table# AND table_schema = #schema# AND seq_in_index = 1) \
        OR (SELECT table_type FROM information_schema.tables \
          WHERE table_name = #table# AND table_schema = #schema#) = 'VIEW', 'i', '')) AS roles \
    FROM information_schema.columns WHERE table_name = #table# AND table_schema = #schema#";

const POSTGRES: &str = "\
    SELECT attname AS name, format_type(atttypid, atttypmod) AS sql_type, concat( \
      CASE WHEN relkind IN ('v', 'f') THEN 'i' END, CASE WHEN relreplident = 'f' THEN 'r' END, \
      (SELECT string_agg(concat(CASE WHEN indisprimary THEN 'p' END, \
          CASE WHEN indkey[0] = attnum THEN 'i' END, \
          CASE WHEN relreplident = 'd' AND indisprimary OR indisreplident THEN 'r' END), '') \
        FROM pg_index WHERE indrelid = c.oid \
          AND attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]))) AS roles \
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped \
    WHERE c.oid = to_regclass(#table#::text)";

const SQLITE: &str = "\
    SELECT c.name AS name, lower(c.type) AS sql_type, iif(c.pk > 0, 'p', '') || iif(c.pk = 1 \
      OR c.name IN (SELECT k.name FROM pragma_index_list(#table#) i, pragma_index_info(i.name) k \
        WHERE k.seqno = 0), 'i', '') AS roles \
    FROM pragma_table_xinfo(#table#) c";

impl ValueClass {
    pub fn of(sql_type: &str) -> ValueClass {
        let name = sql_type.split(['(', ' ']).next().unwrap_or_default();
        match name {
            _ if sql_type.ends_with("[]") => ValueClass::Other,
            "tinyint" | "smallint" | "mediumint" | "int" | "integer" | "bigint" => {
                ValueClass::Integer
            }
            "decimal" | "numeric" => ValueClass::Decimal,
            "char" | "varchar" | "tinytext" | "text" | "mediumtext" | "longtext" => {
                ValueClass::Text
            }
            // PostgreSQL's plain `character` is padded with spaces.
            "character" if sql_type.contains("varying") => ValueClass::Text,
            "date" => ValueClass::Date,
            "datetime" | "timestamp" => ValueClass::DateTime,
            "binary" | "varbinary" | "bytea" | "blob" => ValueClass::Binary,
            _ => ValueClass::Other,
        }
    }
}

impl DeclaredColumn {
    pub fn among<'c>(columns: &'c [DeclaredColumn], name: &str) -> Option<&'c DeclaredColumn> {
        let exact = columns.iter().find(|column| column.name == name);
        exact.or_else(|| {
            columns
                .iter()
                .find(|one| one.name.eq_ignore_ascii_case(name))
        })
    }

    pub fn class(&self) -> ValueClass {
        ValueClass::of(&self.sql_type)
    }

    pub fn is_in_primary_key(&self) -> bool {
        self.roles.contains('p')
    }

    pub fn leads_an_index(&self) -> bool {
        self.roles.contains('i')
    }

    /// Only PostgreSQL has one.
    pub fn is_in_replica_identity(&self) -> bool {
        self.roles.contains('r')
    }

    /// Whether two values that the database takes for equal surely have the same text.
    pub(super) fn is_spelled_like(&self, other: &DeclaredColumn) -> bool {
        let is_loose = |column: &DeclaredColumn| {
            let ignores_case = |collation: &String| collation.ends_with("_ci");
            column.collation.as_ref().is_some_and(ignores_case)
                || matches!(column.sql_type.as_str(), "citext" | "numeric")
        };
        let is_alike = match self.class() {
            ValueClass::Integer | ValueClass::Text => self.class() == other.class(),
            _ => self.sql_type == other.sql_type,
        };
        is_alike && !is_loose(self) && !is_loose(other)
    }
}

/// From MySQL's `enum('a','it''s')`. None if one has an escape of another kind.
pub fn enum_names(sql_type: &str) -> Vec<String> {
    let Some(list) = sql_type
        .strip_prefix("enum('")
        .and_then(|list| list.strip_suffix("')"))
    else {
        return Vec::new();
    };
    if list.contains('\\') || list.contains("'',") || list.contains(",''") {
        return Vec::new();
    }
    list.split("','")
        .map(|name| name.replace("''", "'"))
        .collect()
}
