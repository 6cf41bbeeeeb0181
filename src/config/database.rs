//! The options that name a database and a query.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::environment::{expand, read_password, variable};
use super::table::Table;
use crate::error::Failure;
use crate::event::sql::SqlEvent;
use crate::run::Run;
use crate::source::{Databases, SqlSource, SqlUrl};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Source")]
pub struct DatabaseFlags {
    /// mysql://, postgres:// or sqlite:PATH; else CACHECTL_SQL_URL
    #[arg(long, value_name = "URL")]
    pub sql_url: Option<String>,
    /// A file that holds the database's password; else MYSQL_PWD or PGPASSWORD
    #[arg(long, value_name = "FILE")]
    pub(super) sql_password_file: Option<PathBuf>,
    /// The SELECT that gives every row; it is narrowed by the key's fields to load one
    #[arg(long, value_name = "SQL")]
    pub query: Option<String>,
    /// The SELECT for one key, if --query cannot be narrowed: 'select ... where id = {id}'
    #[arg(long, value_name = "SQL")]
    pub query_one: Option<String>,
    /// The zone that the database shows times in [default: its own]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub(super) sql_zone: Option<String>,
}

/// What a SQL source needs besides its own options.
pub struct DatabaseContext<'a> {
    /// What was on the command line, which outranks the environment.
    pub typed: &'a DatabaseFlags,
    /// The config file's folder.
    pub folder: &'a Path,
    /// Whether the config file names more than one database.
    pub has_several_urls: bool,
    pub connect_timeout: Duration,
    pub shared: Arc<Databases>,
    pub run: &'a Run,
}

impl DatabaseFlags {
    pub(super) fn read(table: &mut Table) -> Result<DatabaseFlags, Failure> {
        Ok(DatabaseFlags {
            sql_url: table.text("sql-url")?,
            sql_password_file: table.path("sql-password-file")?,
            query: table.text("query")?,
            query_one: table.text("query-one")?,
            sql_zone: table.text("sql-zone")?,
        })
    }

    pub(super) fn over(self, lower: DatabaseFlags) -> DatabaseFlags {
        DatabaseFlags {
            sql_url: self.sql_url.or(lower.sql_url),
            sql_password_file: self.sql_password_file.or(lower.sql_password_file),
            query: self.query.or(lower.query),
            query_one: self.query_one.or(lower.query_one),
            sql_zone: self.sql_zone.or(lower.sql_zone),
        }
    }

    pub(super) fn has_query(&self) -> bool {
        self.query.is_some() || self.query_one.is_some()
    }

    pub(super) fn has_url(&self) -> bool {
        self.sql_url.is_some() || variable("CACHECTL_SQL_URL").is_some()
    }

    /// The flags that are set and do nothing unless the source is a query.
    pub(super) fn given(&self) -> Vec<&'static str> {
        let flags = [
            ("--sql-url", self.sql_url.is_some()),
            ("--sql-password-file", self.sql_password_file.is_some()),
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
        let (text, folder) = self.url_text(context)?;
        let mut url = SqlUrl::parse(&text, folder)?;
        let typed = context.typed;
        if url.is_file() {
            for flag in typed
                .given()
                .into_iter()
                .filter(|flag| *flag != "--sql-url")
            {
                context.run.emit(SqlEvent::NoEffectOnSqlite { flag });
            }
        } else if let Some(path) = &self.sql_password_file
            && (typed.sql_password_file.is_some() || !url.holds_password())
        {
            url.set_password(read_password(path)?);
        }
        Ok(url)
    }

    /// With the folder that a relative path starts from.
    fn url_text<'a>(&self, context: &DatabaseContext<'a>) -> Result<(String, &'a Path), Failure> {
        if let Some(url) = &context.typed.sql_url {
            return Ok((url.clone(), Path::new("")));
        }
        if let Some(url) = variable("CACHECTL_SQL_URL") {
            if context.has_several_urls {
                context.run.emit(SqlEvent::VariableHidesUrls);
            }
            return Ok((url, Path::new("")));
        }
        match &self.sql_url {
            Some(url) => Ok((expand("sql-url", url)?, context.folder)),
            None => Err(Failure::usage("the query has no database")
                .fix("pass --sql-url, or set CACHECTL_SQL_URL")),
        }
    }
}
