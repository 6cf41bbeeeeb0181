//! The options that say where rows come from, and which of them serves a command.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::database::{DatabaseContext, DatabaseFlags};
use super::input::InputFlags;
use super::parse;
use super::shape::ShapeFlags;
use super::table::Table;
use crate::error::Failure;
use crate::source::Source;
use crate::time::duration;

pub(super) const DEFAULT_ROW_SIZE: usize = 16 << 20;

/// What a command wants of a source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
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

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Source")]
pub struct FromFlags {
    /// Take rows from this CSV or JSON file, or - for stdin
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
    /// Run this with sh for each key; it prints the payload as JSON, or null if the item is gone
    ///
    /// It finds the key in CACHECTL_KEY, and each field of --key in CACHECTL_FIELD_<NAME>.
    #[arg(long, value_name = "CMD")]
    pub exec: Option<String>,
}

/// `--from` for a command whose argument is the file.
#[derive(clap::Args)]
pub struct FileArgument {
    /// CSV or JSON rows, or - for stdin [default: each configured cache's source]
    file: Option<PathBuf>,
    /// The same as FILE
    #[arg(long, value_name = "FILE", conflicts_with = "file")]
    from: Option<PathBuf>,
}

impl FileArgument {
    pub fn flags(&self) -> FromFlags {
        FromFlags {
            from: self.file.clone().or(self.from.clone()),
            exec: None,
        }
    }
}

#[derive(clap::Args)]
pub struct MinRowsFlag {
    /// Refuse a source with fewer good rows, such as a truncated export
    #[arg(long, value_name = "N")]
    pub min_rows: Option<u64>,
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Source")]
pub struct SourceFlags {
    #[command(flatten)]
    pub(super) database: DatabaseFlags,
    /// The longest wait for one key's load, or for a query's next row [default: 30s]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive)]
    load_timeout: Option<Duration>,
    /// The largest row [default: 16MiB]
    #[arg(long, value_name = "SIZE", value_parser = parse::size)]
    max_row_size: Option<usize>,
    #[command(flatten)]
    pub(super) input: InputFlags,
    #[command(flatten)]
    pub(super) shape: ShapeFlags,
}

#[derive(Clone, Default)]
pub struct OriginOptions {
    pub from: FromFlags,
    pub source: SourceFlags,
}

impl OriginOptions {
    pub(super) fn read(table: &mut Table) -> Result<OriginOptions, Failure> {
        Ok(OriginOptions {
            from: FromFlags {
                from: table.path("from")?,
                exec: table.text("exec")?,
            },
            source: SourceFlags {
                database: DatabaseFlags::read(table)?,
                load_timeout: table.one("load-timeout", duration::parse_positive)?,
                max_row_size: table.one("max-row-size", parse::size)?,
                input: InputFlags::read(table)?,
                shape: ShapeFlags::read(table)?,
            },
        })
    }

    /// A source replaces the one below, with the options that describe its file.
    pub(super) fn over(self, mut lower: OriginOptions) -> OriginOptions {
        let OriginOptions { from, source } = &self;
        if from.from.is_some() || from.exec.is_some() || source.database.query.is_some() {
            lower.source.database.query = None;
            lower.source.database.query_one = None;
            lower.source.input = InputFlags::default();
        }
        if self.names_a_source() {
            lower.from = self.from;
        }
        OriginOptions {
            from: lower.from,
            source: SourceFlags {
                database: self.source.database.over(lower.source.database),
                load_timeout: self.source.load_timeout.or(lower.source.load_timeout),
                max_row_size: self.source.max_row_size.or(lower.source.max_row_size),
                input: self.source.input.over(lower.source.input),
                shape: self.source.shape.over(lower.source.shape),
            },
        }
    }

    pub fn names_a_source(&self) -> bool {
        self.kinds_of_source() > 0 || self.source.database.sql_url.is_some()
    }

    pub(super) fn kinds_of_source(&self) -> usize {
        let kinds = [
            self.from.from.is_some(),
            self.from.exec.is_some(),
            self.source.database.has_query(),
        ];
        kinds.into_iter().filter(|is_given| *is_given).count()
    }

    pub(super) fn load_timeout(&self) -> Duration {
        self.source.load_timeout.unwrap_or(Duration::from_secs(30))
    }

    /// The source that meets a need. `typed` is the command line's share of these options.
    pub(super) fn source(
        &self,
        need: Need,
        typed: &OriginOptions,
        context: &DatabaseContext,
    ) -> Result<Option<Source>, Failure> {
        let is_typed = typed.names_a_source();
        if need == Need::Nothing || need == Need::OneRowIfTyped && !is_typed {
            return Ok(None);
        }
        let max_row_size = self.source.max_row_size.unwrap_or(DEFAULT_ROW_SIZE);
        if let Some(path) = &self.from.from
            && (need == Need::AllRows || is_typed)
        {
            return Ok(Some(Source::File(
                self.source.input.source(path.clone(), max_row_size),
            )));
        }
        if let Some(command) = self.from.exec.clone()
            && matches!(need, Need::OneRow | Need::OneRowIfTyped)
        {
            let runs_here = is_typed || context.folder == Path::new("");
            let folder = if runs_here {
                None
            } else {
                Some(context.folder.to_owned())
            };
            return Ok(Some(Source::Exec {
                command,
                folder,
                max_row_size,
            }));
        }
        let wants_database = need == Need::Changes && self.source.database.has_url();
        if self.source.database.has_query() || wants_database {
            let sql = self
                .source
                .database
                .source(context, self.load_timeout(), max_row_size)?;
            return Ok(Some(Source::Sql(sql)));
        }
        if is_typed {
            return Err(Failure::usage("--sql-url needs a query").fix("add --query 'select ...'"));
        }
        Ok(None)
    }
}
