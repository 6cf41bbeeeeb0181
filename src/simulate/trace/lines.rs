//! The lines of a trace file, which may be gzipped.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::error::Failure;
use crate::input;

/// The rest of a longer line is dropped. In `monitor` output that is a value being written.
const LONGEST_LINE: usize = 256 * 1024;
const BUFFER: usize = 64 * 1024;

#[derive(Clone, Default)]
pub struct TraceLine {
    pub number: u64,
    pub text: Vec<u8>,
}

pub struct TraceLines {
    pub name: String,
    reader: BufReader<Box<dyn Read>>,
    number: u64,
    after_cr: bool,
}

fn unreadable(name: &str, error: &io::Error) -> Failure {
    Failure::usage(format!("cannot read {name}: {error}"))
        .fix("check the path given to --trace, and that the file is whole")
}

impl TraceLines {
    pub fn open(path: &Path) -> Result<TraceLines, Failure> {
        let name = input::name(path);
        let reader = input::open(path).map_err(|error| unreadable(&name, &error))?;
        Ok(TraceLines {
            name,
            reader: BufReader::with_capacity(BUFFER, reader),
            number: 0,
            after_cr: false,
        })
    }

    /// Reads the next line that is not blank. False at the end of the file.
    pub fn next(&mut self, line: &mut TraceLine) -> Result<bool, Failure> {
        loop {
            let found = self.read_line(&mut line.text);
            if !found.map_err(|error| unreadable(&self.name, &error))? {
                return Ok(false);
            }
            self.number += 1;
            line.number = self.number;
            // A spreadsheet saves an empty row as its separators.
            if !line.text.iter().all(|byte| b" \t,;".contains(byte)) {
                return Ok(true);
            }
        }
    }

    /// A line ends in LF, CRLF or a lone CR.
    fn read_line(&mut self, text: &mut Vec<u8>) -> io::Result<bool> {
        text.clear();
        if self.after_cr && self.reader.fill_buf()?.starts_with(b"\n") {
            self.reader.consume(1);
        }
        loop {
            let buffer = self.reader.fill_buf()?;
            if buffer.is_empty() {
                return Ok(!text.is_empty());
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let length = end.unwrap_or(buffer.len());
            let room = LONGEST_LINE - text.len();
            text.extend_from_slice(&buffer[..length.min(room)]);
            if let Some(end) = end {
                self.after_cr = buffer[end] == b'\r';
                self.reader.consume(end + 1);
                return Ok(true);
            }
            self.reader.consume(length);
        }
    }
}
