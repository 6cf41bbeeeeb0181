//! Which of the given sources serves a command.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::environment::{expand, read_password, variable};
use super::option::*;
use super::options::Options;
use crate::error::Failure;
use crate::run::Run;
use crate::source::{CsvDialect, Databases, FileSource, Source, SqlSource, SqlUrl};

pub(super) const SQL_URL_VARIABLE: &str = "CACHECTL_SQL_URL";

/// What a command wants of a source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SourceNeed {
    Nothing,
    AllRows,
    /// The row of one key. A configured file does not serve: it is a snapshot, and reloading it
    /// could bring an old price back.
    OneRow,
    /// The same, but only if the source is on the command line.
    OneRowIfTyped,
    /// Every row as it is now: a query, or a file on the command line.
    LiveRows,
    /// The same or, with no query, the database alone.
    Changes,
}

/// What the sources of one run share.
pub struct Sources<'a> {
    /// What was on the command line, which outranks the environment.
    pub typed: &'a Options,
    /// The config file's folder.
    pub folder: &'a Path,
    /// Whether the config file names more than one database.
    pub has_several_urls: bool,
    pub connect_timeout: Duration,
    pub shared: Arc<Databases>,
    pub run: &'a Run,
}

impl Sources<'_> {
    pub fn serving(&self, need: SourceNeed, options: &Options) -> Result<Option<Source>, Failure> {
        let is_typed = self.typed.names_a_source();
        if need == SourceNeed::Nothing || need == SourceNeed::OneRowIfTyped && !is_typed {
            return Ok(None);
        }
        if let Some(path) = options.get(&FROM)
            && (need == SourceNeed::AllRows || is_typed)
        {
            return Ok(Some(Source::File(file(path, options))));
        }
        if let Some(command) = options.get(&EXEC)
            && matches!(need, SourceNeed::OneRow | SourceNeed::OneRowIfTyped)
        {
            return Ok(Some(Source::Exec {
                command,
                folder: self.folder_of(is_typed).to_owned(),
                max_row_size: options.value(&MAX_ROW_SIZE),
            }));
        }
        if options.has_query() || need == SourceNeed::Changes && names_a_database(options) {
            return self.database(options).map(Source::Sql).map(Some);
        }
        if is_typed {
            return Err(Failure::usage("--sql-url needs a query").fix("add --query 'select ...'"));
        }
        Ok(None)
    }

    /// Where a command runs, or a relative path starts. It is empty for the current folder.
    pub fn folder_of(&self, is_typed: bool) -> &Path {
        if is_typed { Path::new("") } else { self.folder }
    }

    pub fn database(&self, options: &Options) -> Result<SqlSource, Failure> {
        let mut url = self.url(options)?;
        if let Some(path) = options.get(&SQL_PASSWORD_FILE)
            && !url.is_file()
            && (self.typed.has(&SQL_PASSWORD_FILE) || !url.holds_password())
        {
            url.set_password(read_password(&path)?);
        }
        Ok(SqlSource {
            url,
            query: options.get(&QUERY),
            query_one: options.get(&QUERY_ONE),
            zone: options.get(&SQL_ZONE),
            connect_timeout: self.connect_timeout,
            load_timeout: options.value(&LOAD_TIMEOUT),
            max_row_size: options.value(&MAX_ROW_SIZE),
            shared: self.shared.clone(),
        })
    }

    fn url(&self, options: &Options) -> Result<SqlUrl, Failure> {
        if let Some(url) = self.typed.get(&SQL_URL) {
            return SqlUrl::parse(&url, Path::new(""));
        }
        if let Some(url) = variable(SQL_URL_VARIABLE) {
            if self.has_several_urls {
                self.run.warn(
                    "CACHECTL_SQL_URL replaces every sql-url in the config file, though they differ, \
                     so all caches read the one database; unset it, and write ${NAME} in each \
                     sql-url for its password",
                );
            }
            return SqlUrl::parse(&url, Path::new(""));
        }
        let url = options.get(&SQL_URL).ok_or_else(|| {
            Failure::usage("the query has no database")
                .fix("pass --sql-url, or set CACHECTL_SQL_URL")
        })?;
        SqlUrl::parse(&expand("sql-url", &url)?, self.folder)
    }
}

pub(super) fn names_a_database(options: &Options) -> bool {
    options.has(&SQL_URL) || variable(SQL_URL_VARIABLE).is_some()
}

fn file(path: PathBuf, options: &Options) -> FileSource {
    FileSource {
        path,
        format: options.get(&INPUT_FORMAT),
        delimiter: options.get(&DELIMITER),
        dialect: CsvDialect {
            escape: options.get(&ESCAPE),
            quote: options.get(&QUOTE),
            header: options.list(&HEADER),
        },
        encoding: options.get(&ENCODING),
        root: options.get(&ROOT),
        max_row_size: options.value(&MAX_ROW_SIZE),
        copy: None,
    }
}
