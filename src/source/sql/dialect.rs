//! The kinds of database, and how each quotes a name.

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
