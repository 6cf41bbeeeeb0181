//! Files and stdin: telling which format they are in, and cutting them into records.

mod csv;
mod cut;
mod dialect;
mod escaped;
mod header;
mod input;
mod json;
mod json_text;
mod simple_line;
mod sniff;
mod watch;
mod wrapper;

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use encoding_rs::Encoding;

use super::Shape;
use super::block::Emit;
use super::prepare::bind_header;
use crate::error::Failure;
use crate::run::Run;
pub use dialect::{CsvDialect, Escape, Quote};
use input::Input;
use json::Objects;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum FileFormat {
    Csv,
    Tsv,
    /// An array of rows, or an object told apart by its content
    Json,
    /// One JSON object a line
    #[value(alias = "ndjson")]
    Jsonl,
    /// One JSON object of key to payload
    Object,
}

#[derive(Clone)]
pub struct FileSource {
    /// `-` is stdin.
    pub path: PathBuf,
    pub format: Option<FileFormat>,
    pub delimiter: Option<u8>,
    pub dialect: CsvDialect,
    pub encoding: Option<&'static Encoding>,
    pub root: Option<String>,
    pub max_row_size: usize,
    /// What a pipe at `path` gave, where that has to be read twice.
    pub copy: Option<Arc<File>>,
}

impl FileSource {
    /// A file of which the user has said nothing.
    #[cfg(test)]
    pub fn plain(path: PathBuf, max_row_size: usize) -> FileSource {
        FileSource {
            path,
            format: None,
            delimiter: None,
            dialect: CsvDialect::default(),
            encoding: None,
            root: None,
            max_row_size,
            copy: None,
        }
    }

    /// Lets stdin or a pipe be read more than once.
    pub fn make_rereadable(&mut self, run: &Run) -> Result<(), Failure> {
        if self.is_stdin() || !self.path.is_file() {
            self.copy = Some(Arc::new(input::copy(self, run)?));
        }
        Ok(())
    }

    pub fn is_stdin(&self) -> bool {
        crate::input::is_stdin(&self.path)
    }

    pub fn name(&self) -> String {
        crate::input::name(&self.path)
    }

    pub(super) fn place(&self, line: u64) -> String {
        format!("{} line {line}", self.name())
    }

    /// How long ago the file was saved.
    pub fn age(&self) -> Option<Duration> {
        self.path
            .metadata()
            .and_then(|file| file.modified())
            .ok()?
            .elapsed()
            .ok()
    }

    pub(super) fn read(&self, shape: &Shape, run: &Run, emit: &mut Emit) -> Result<(), Failure> {
        let mut input = Input::open(self)?;
        let format = sniff::format(&mut input, self)?;
        if self.root.is_some()
            && matches!(
                format,
                FileFormat::Csv | FileFormat::Tsv | FileFormat::Jsonl
            )
        {
            return Err(
                Failure::usage(format!("{} is not one JSON document", self.name()))
                    .fix("leave out --root, or pass --input-format json"),
            );
        }
        if !matches!(format, FileFormat::Csv | FileFormat::Tsv) {
            for flag in self.dialect.flags_given() {
                let file = self.name();
                run.warn(format!(
                    "{flag} has no effect, because {file} is read as JSON"
                ));
            }
        }
        match format {
            FileFormat::Csv | FileFormat::Tsv => {
                let delimiter = self
                    .delimiter
                    .or((format == FileFormat::Tsv).then_some(b'\t'));
                let (syntax, header) = header::find(&mut input, delimiter, shape, run)?;
                // A wrong header explains more than whatever the rows below it would trip over.
                bind_header(shape, &header)
                    .map_err(|failure| failure.at(self.place(header.line)))?;
                csv::rows(&mut input, syntax, header, run, emit)
            }
            FileFormat::Jsonl => json::lines(&mut input, emit),
            FileFormat::Json => {
                json::document(&mut input, Objects::ToldByContent, shape, run, emit)
            }
            FileFormat::Object => json::document(&mut input, Objects::Keyed, shape, run, emit),
        }
    }
}
