//! The kinds of database, and how each names a table or a column.

use std::fmt;

use crate::text::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// MariaDB too.
    MySql,
    Postgres,
    Sqlite,
}

impl Dialect {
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
    /// Whether both could name one table.
    pub fn matches(&self, other: &TableName) -> bool {
        let same_schema = match (&self.schema, &other.schema) {
            (Some(one), Some(other)) => one.eq_ignore_ascii_case(other),
            _ => true,
        };
        same_schema && self.name.eq_ignore_ascii_case(&other.name)
    }

    pub fn quoted(&self, dialect: Dialect) -> String {
        match &self.schema {
            Some(schema) => format!("{}.{}", dialect.quote(schema), dialect.quote(&self.name)),
            None => dialect.quote(&self.name),
        }
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(schema) = &self.schema {
            write!(f, "{}.", excerpt(schema, 64))?;
        }
        f.write_str(&excerpt(&self.name, 64))
    }
}
