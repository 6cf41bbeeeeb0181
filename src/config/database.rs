//! The options that name a database and a query.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::environment::{expand, variable};
use super::table::Table;
use crate::error::Failure;
use crate::run::Run;
use crate::source::{Databases, SqlSource, SqlUrl};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Source")]
pub struct DatabaseFlags {
    /// mysql://, postgres:// or sqlite:PATH; else CACHECTL_SQL_URL
    #[arg(long, value_name = "URL")]
    pub sql_url: Option<String>,
    /// The SELECT that gives every row; it is narrowed by the key's fields to load one
    #[arg(long, value_name = "SQL")]
    pub query: Option<String>,
    /// The SELECT for one key, if --query cannot be narrowed: 'select ... where id = {id}'
    #[arg(long, value_name = "SQL", hide_short_help = true)]
    pub query_one: Option<String>,
    /// The zone that the database shows times in [default: its own]
    #[arg(
        long,
        value_name = "ZONE",
        allow_hyphen_values = true,
        hide_short_help = true
    )]
    pub(super) sql_zone: Option<String>,
}

/// What a SQL source needs besides its own options.
pub struct DatabaseContext<'a> {
    /// What was on the command line, which outranks the environment.
    pub typed: &'a DatabaseFlags,
    /// The config file's folder.
    pub folder: &'a Path,
    pub connect_timeout: Duration,
    pub shared: Arc<Databases>,
    pub run: &'a Run,
}

impl DatabaseFlags {
    pub(super) fn read(table: &mut Table) -> Result<DatabaseFlags, Failure> {
        Ok(DatabaseFlags {
            sql_url: table.text("sql-url")?,
            query: table.text("query")?,
            query_one: table.text("query-one")?,
            sql_zone: table.text("sql-zone")?,
        })
    }

    pub(super) fn over(self, lower: DatabaseFlags) -> DatabaseFlags {
        DatabaseFlags {
            sql_url: self.sql_url.or(lower.sql_url),
            query: self.query.or(lower.query),
            query_one: self.query_one.or(lower.query_one),
            sql_zone: self.sql_zone.or(lower.sql_zone),
        }
    }

    pub(super) fn has_query(&self) -> bool {
        self.query.is_some() || self.query_one.is_some()
    }

    /// The flags that are set and do nothing unless the source is a query.
    pub(super) fn given(&self) -> Vec<&'static str> {
        let flags = [
            ("--sql-url", self.sql_url.is_some()),
            ("--sql-zone", self.sql_zone.is_some()),
        ];
        flags
            .into_iter()
            .filter(|(_, is_set)| *is_set)
            .map(|(flag, _)| flag)
            .collect()
    }

    pub(super) fn source(
        &self,
        context: &DatabaseContext,
        load_timeout: Duration,
        max_row_size: usize,
    ) -> Result<SqlSource, Failure> {
        Ok(SqlSource {
            url: self.url(context)?,
            query: self.query.clone(),
            query_one: self.query_one.clone(),
            zone: self.sql_zone.clone(),
            connect_timeout: context.connect_timeout,
            load_timeout,
            max_row_size,
            shared: context.shared.clone(),
        })
    }

    fn url(&self, context: &DatabaseContext) -> Result<SqlUrl, Failure> {
        if let Some(url) = context
            .typed
            .sql_url
            .clone()
            .or_else(|| variable("CACHECTL_SQL_URL"))
        {
            return SqlUrl::parse(&url, Path::new(""));
        }
        match &self.sql_url {
            Some(url) => SqlUrl::parse(&expand("sql-url", url)?, context.folder),
            None => Err(Failure::usage("the query has no database")
                .fix("pass --sql-url, or set CACHECTL_SQL_URL")),
        }
    }
}
