//! The tables of a database, with their columns and keys. Only the catalog is read, never a row.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::dialect::Dialect;
use super::source::SqlSource;
use super::statement::Statement;
use super::target::SessionPurpose;
use super::url::SqlUrl;
use crate::error::Failure;
use crate::run::Run;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Table {
    /// Only where the name alone does not find the table.
    pub schema: Option<String>,
    pub name: String,
    /// In the order of `select *`.
    pub columns: Vec<String>,
    /// The declared type of each column.
    pub types: Vec<String>,
    /// Empty if there is none.
    pub primary_key: Vec<String>,
    /// The other unique keys, less those on an expression or on only some rows.
    pub unique_keys: Vec<Vec<String>>,
    /// The same for its indexes that are not unique.
    pub indexes: Vec<Vec<String>>,
    /// `select * from` it, quoted for its database.
    pub query: String,
}

impl Table {
    /// Its query, sorted by these columns. `true` is descending.
    pub fn sorted_query(&self, order: &[(&str, bool)], source: &SqlSource) -> String {
        let term = |(column, is_descending): &(&str, bool)| {
            let direction = if *is_descending { " desc" } else { "" };
            source.url.dialect().quote(column) + direction
        };
        let terms: Vec<String> = order.iter().map(term).collect();
        format!("{} order by {}", self.query, terms.join(", "))
    }

    /// With its schema, where that is needed.
    pub fn full_name(&self) -> String {
        match &self.schema {
            Some(schema) => format!("{schema}.{}", self.name),
            None => self.name.clone(),
        }
    }
}

/// One column of a table, or of one of its keys. Each comes in its order.
#[derive(Deserialize)]
struct CatalogRow {
    schema_name: Option<String>,
    table_name: String,
    /// Empty for the primary key, and none for the table itself.
    key_name: Option<String>,
    /// None for an expression.
    column_name: Option<String>,
    /// The type of a table's column, or `index` for a key that is not unique.
    detail: Option<String>,
}

const MYSQL: [&str; 2] = [
    "SELECT table_name AS table_name, column_name AS column_name, \
         CAST(column_type AS CHAR) AS detail FROM information_schema.columns \
     WHERE table_schema = database() AND extra NOT LIKE '%INVISIBLE%' \
     AND table_name NOT IN (SELECT table_name FROM information_schema.tables \
         WHERE table_schema = database() AND table_type IN ('VIEW', 'SEQUENCE')) \
     ORDER BY ordinal_position",
    "SELECT table_name AS table_name, column_name AS column_name, \
         IF(index_name = 'PRIMARY', '', index_name) AS key_name, \
         IF(non_unique, 'index', '') AS detail FROM information_schema.statistics \
     WHERE table_schema = database() ORDER BY seq_in_index",
];

const POSTGRES: [&str; 2] = [
    "SELECT CASE WHEN NOT pg_table_is_visible(c.oid) THEN nspname END AS schema_name, \
         relname AS table_name, attname AS column_name, format_type(atttypid, NULL) AS detail \
     FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace \
     JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped \
     WHERE relkind IN ('r', 'p') AND NOT relispartition \
     AND nspname !~ '^pg_' AND nspname <> 'information_schema' \
     AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') \
     ORDER BY attnum",
    "SELECT CASE WHEN NOT pg_table_is_visible(c.oid) THEN nspname END AS schema_name, \
         relname AS table_name, attname AS column_name, \
         CASE WHEN indisprimary THEN '' ELSE indexrelid::regclass::text END AS key_name, \
         CASE WHEN NOT indisunique THEN 'index' END AS detail \
     FROM pg_index JOIN pg_class c ON c.oid = indrelid JOIN pg_namespace n ON n.oid = relnamespace \
     CROSS JOIN unnest(indkey) WITH ORDINALITY AS part (number, place) \
     LEFT JOIN pg_attribute ON attrelid = c.oid AND attnum = part.number \
     WHERE indisvalid AND indpred IS NULL AND part.place <= indnkeyatts \
     ORDER BY part.place",
];

/// A virtual table has no root page, and cannot be described without its module.
const SQLITE: [&str; 3] = [
    "SELECT t.name AS table_name, c.name AS column_name, c.type AS detail \
     FROM sqlite_schema t, pragma_table_xinfo(t.name) c \
     WHERE t.type = 'table' AND t.rootpage > 0 AND t.name NOT GLOB 'sqlite_*' ORDER BY c.cid",
    "SELECT t.name AS table_name, c.name AS column_name, '' AS key_name \
     FROM sqlite_schema t, pragma_table_xinfo(t.name) c \
     WHERE t.type = 'table' AND t.rootpage > 0 AND c.pk > 0 ORDER BY c.pk",
    "SELECT t.name AS table_name, c.name AS column_name, i.name AS key_name, \
         CASE WHEN NOT i.[unique] THEN 'index' END AS detail \
     FROM sqlite_schema t, pragma_index_list(t.name) i, pragma_index_info(i.name) c \
     WHERE t.type = 'table' AND t.rootpage > 0 \
     AND NOT i.partial AND i.origin <> 'pk' ORDER BY c.seqno",
];

/// The tables that the user may read, by name. The source's own queries play no part.
pub fn tables(source: &SqlSource, run: &Run) -> Result<Vec<Table>, Failure> {
    let dialect = source.url.dialect();
    if let SqlUrl::Server(server) = &source.url
        && dialect == Dialect::MySql
        && server.database.is_none()
    {
        return Err(Failure::usage("the database URL names no database")
            .fix("add its name, as in mysql://USER@HOST:3306/shop"));
    }
    let questions: &[&str] = match dialect {
        Dialect::MySql => &MYSQL,
        Dialect::Postgres => &POSTGRES,
        Dialect::Sqlite => &SQLITE,
    };
    let tick = &mut || run.cancel.check();
    let mut session = source.connect(SessionPurpose::Loads, run, tick)?;
    let mut parts = Vec::new();
    for question in questions {
        let answer = session.ask::<CatalogRow>(&Statement::new(question), tick);
        parts.extend(answer.map_err(|error| error.during_query(&source.url))?);
    }
    Ok(assemble(parts, dialect))
}

/// How many seconds the database's clock is ahead of UTC. SQLite has no clock of its own.
pub fn utc_offset(source: &SqlSource, run: &Run) -> Result<Option<i32>, Failure> {
    #[derive(Deserialize)]
    struct Clock {
        ahead: String,
    }
    let question = match source.url.dialect() {
        Dialect::MySql => "SELECT timestampdiff(SECOND, utc_timestamp(), now()) AS ahead",
        Dialect::Postgres => "SELECT extract(timezone FROM now())::int AS ahead",
        Dialect::Sqlite => return Ok(None),
    };
    let tick = &mut || run.cancel.check();
    let mut session = source.connect(SessionPurpose::Loads, run, tick)?;
    let answer = session.ask::<Clock>(&Statement::new(question), tick);
    let clocks = answer.map_err(|error| error.during_query(&source.url))?;
    Ok(clocks.first().and_then(|clock| clock.ahead.parse().ok()))
}

fn assemble(parts: Vec<CatalogRow>, dialect: Dialect) -> Vec<Table> {
    let mut grouped = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for part in parts {
        let lists = grouped.entry((part.schema_name, part.table_name));
        let list = lists.or_default().entry(part.key_name).or_default();
        list.push((part.column_name, part.detail.unwrap_or_default()));
    }
    let mut tables = Vec::new();
    for ((schema, name), lists) in grouped {
        let mut table = Table {
            query: select_all(schema.as_deref(), &name, dialect),
            schema,
            name,
            ..Table::default()
        };
        for (key_name, parts) in lists {
            let (columns, details): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
            let Some(columns) = columns.into_iter().collect() else {
                continue;
            };
            match key_name.as_deref() {
                None => (table.columns, table.types) = (columns, details),
                Some("") => table.primary_key = columns,
                Some(_) if details[0] == "index" => table.indexes.push(columns),
                Some(_) => table.unique_keys.push(columns),
            }
        }
        // SQLite allows a name that is not UTF-8, which no query of ours could spell.
        let can_be_named = !table.name.contains(char::REPLACEMENT_CHARACTER);
        if can_be_named && !table.columns.is_empty() {
            tables.push(table);
        }
    }
    tables
}

fn select_all(schema: Option<&str>, name: &str, dialect: Dialect) -> String {
    let name = dialect.quote(name);
    match schema {
        Some(schema) => format!("select * from {}.{name}", dialect.quote(schema)),
        None => format!("select * from {name}"),
    }
}
