//! The kinds of database, and how each names a table or a column.

use std::fmt;

use sqlparser::dialect::{MySqlDialect, PostgreSqlDialect, SQLiteDialect};

use crate::text::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// MariaDB too.
    MySql,
    Postgres,
    Sqlite,
}

impl Dialect {
    pub(super) fn grammar(self) -> &'static dyn sqlparser::dialect::Dialect {
        match self {
            Dialect::MySql => &MySqlDialect {},
            Dialect::Postgres => &PostgreSqlDialect {},
            Dialect::Sqlite => &SQLiteDialect {},
        }
    }

    /// The name of a table or column as SQL, whatever it holds.
    pub fn quote(self, name: &str) -> String {
        let quote = match self {
            Dialect::MySql => "`",
            Dialect::Postgres | Dialect::Sqlite => "\"",
        };
        let inside = name.replace(quote, &quote.repeat(2));
        format!("{quote}{inside}{quote}")
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableName {
    /// In MySQL, the database.
    pub schema: Option<String>,
    pub name: String,
}

impl TableName {
    /// Whether both could name one table. In this one, a `*` stands for any characters.
    pub fn matches(&self, other: &TableName) -> bool {
        let same_schema = match (&self.schema, &other.schema) {
            (Some(one), Some(other)) => fits(one, other),
            _ => true,
        };
        same_schema && fits(&self.name, &other.name)
    }

    pub fn is_pattern(&self) -> bool {
        let mut parts = self.schema.iter().chain([&self.name]);
        parts.any(|part| part.contains('*'))
    }

    /// A part of a pattern, for `LIKE` with `!` as its escape.
    pub fn like(part: &str) -> String {
        let escaped = part
            .replace('!', "!!")
            .replace('%', "!%")
            .replace('_', "!_");
        escaped.replace('*', "%").to_lowercase()
    }

    pub fn quoted(&self, dialect: Dialect) -> String {
        match &self.schema {
            Some(schema) => format!("{}.{}", dialect.quote(schema), dialect.quote(&self.name)),
            None => dialect.quote(&self.name),
        }
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    if !pattern.contains('*') {
        return pattern.eq_ignore_ascii_case(name);
    }
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next(), parts.next_back());
    let middle = name
        .strip_prefix(first.unwrap_or_default())
        .and_then(|rest| rest.strip_suffix(last.unwrap_or_default()));
    let rest = |middle| parts.try_fold(middle, |rest: &str, part| Some(rest.split_once(part)?.1));
    middle.and_then(rest).is_some()
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(schema) = &self.schema {
            write!(f, "{}.", excerpt(schema, 64))?;
        }
        f.write_str(&excerpt(&self.name, 64))
    }
}
