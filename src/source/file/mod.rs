//! Files and stdin: telling which format they are in, and cutting them into records.

mod csv;
mod header;
mod input;
mod json;
mod sniff;

use std::path::PathBuf;
use std::time::Duration;

use encoding_rs::Encoding;

use super::Shape;
use super::block::Emit;
use crate::error::Failure;
use crate::text::printable;
use input::Input;
pub use input::decoded;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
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
    pub format: Option<Format>,
    pub delimiter: Option<u8>,
    pub encoding: Option<&'static Encoding>,
    pub root: Option<String>,
    pub max_row_size: usize,
}

impl FileSource {
    pub fn is_stdin(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub fn name(&self) -> String {
        if self.is_stdin() {
            "stdin".to_owned()
        } else {
            printable(self.path.as_os_str().as_encoded_bytes())
        }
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

    pub(super) fn read(&self, shape: &Shape, emit: &mut Emit) -> Result<(), Failure> {
        let mut input = Input::open(self)?;
        let format = sniff::format(&mut input, self)?;
        if self.root.is_some() && matches!(format, Format::Csv | Format::Tsv | Format::Jsonl) {
            return Err(
                Failure::usage(format!("{} is not one JSON document", self.name()))
                    .fix("leave out --root, or pass --input-format json"),
            );
        }
        match format {
            Format::Csv | Format::Tsv => {
                let delimiter = self.delimiter.or((format == Format::Tsv).then_some(b'\t'));
                let (reader, header) = header::find(&mut input, delimiter, shape)?;
                csv::rows(&mut input, reader, header, emit)
            }
            Format::Jsonl => json::lines(&mut input, emit),
            Format::Json | Format::Object => {
                let pointer = self.root.as_deref().unwrap_or("");
                json::document(&mut input, pointer, format == Format::Object, shape, emit)
            }
        }
    }
}
