//! The options that say how a file of rows is written.

use std::path::PathBuf;

use encoding_rs::Encoding;

use super::parse;
use super::table::Table;
use crate::error::Failure;
use crate::source::{Dialect, Escape, FileSource, Format, Quote};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Files")]
pub struct InputFlags {
    /// The file's format [default: told from its content]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<Format>,
    /// The CSV delimiter, or tab [default: told from the header]
    #[arg(long, value_name = "CHAR", value_parser = parse::delimiter)]
    delimiter: Option<u8>,
    /// Decode backslash escapes, as mysql -B, INTO OUTFILE and PostgreSQL's COPY write them
    #[arg(long, value_name = "STYLE")]
    escape: Option<Escape>,
    /// Whether quotes enclose cells or are data
    #[arg(long, value_name = "STYLE")]
    quote: Option<Quote>,
    /// Name the columns of a file that has no header
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    header: Option<Vec<String>>,
    /// The file's encoding, such as gbk or windows-1252 [default: UTF-8, or by byte-order mark]
    #[arg(long, value_name = "NAME", value_parser = parse::encoding)]
    encoding: Option<&'static Encoding>,
    /// Where the rows are in a JSON document, such as /RECORDS
    #[arg(long, value_name = "POINTER")]
    root: Option<String>,
}

impl InputFlags {
    pub(super) fn read(table: &mut Table) -> Result<InputFlags, Failure> {
        Ok(InputFlags {
            input_format: table.one("input-format", parse::choice)?,
            delimiter: table.one("delimiter", parse::delimiter)?,
            escape: table.one("escape", parse::choice)?,
            quote: table.one("quote", parse::choice)?,
            header: table.list("header", str::parse)?,
            encoding: table.one("encoding", parse::encoding)?,
            root: table.text("root")?,
        })
    }

    pub(super) fn over(self, lower: InputFlags) -> InputFlags {
        InputFlags {
            input_format: self.input_format.or(lower.input_format),
            delimiter: self.delimiter.or(lower.delimiter),
            escape: self.escape.or(lower.escape),
            quote: self.quote.or(lower.quote),
            header: self.header.or(lower.header),
            encoding: self.encoding.or(lower.encoding),
            root: self.root.or(lower.root),
        }
    }

    /// The flags that are set. They do nothing unless the source is a file.
    pub(super) fn given(&self) -> Vec<&'static str> {
        let flags = [
            ("--input-format", self.input_format.is_some()),
            ("--delimiter", self.delimiter.is_some()),
            ("--escape", self.escape.is_some()),
            ("--quote", self.quote.is_some()),
            ("--header", self.header.is_some()),
            ("--encoding", self.encoding.is_some()),
            ("--root", self.root.is_some()),
        ];
        flags
            .into_iter()
            .filter(|(_, is_set)| *is_set)
            .map(|(flag, _)| flag)
            .collect()
    }

    pub(super) fn source(&self, path: PathBuf, max_row_size: usize) -> FileSource {
        let header = self.header.iter().flatten();
        FileSource {
            path,
            format: self.input_format,
            delimiter: self.delimiter,
            dialect: Dialect {
                escape: self.escape,
                quote: self.quote,
                header: header.map(|name| name.trim().to_owned()).collect(),
            },
            encoding: self.encoding,
            root: self.root.clone(),
            max_row_size,
            copy: None,
        }
    }
}
