//! A table's name, as a query or a user gives it.

use std::fmt;

use super::dialect::Dialect;
use crate::text::excerpt;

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
