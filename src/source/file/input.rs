//! A window onto decoded text that knows its line number and never outgrows one row.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::{Arc, mpsc};
use std::thread;

use super::FileSource;
use crate::error::Failure;
use crate::input;
use crate::run::Run;
use crate::source::spool;
use crate::text::size;

const CHUNK: usize = 256 * 1024;

fn open_raw(source: &FileSource) -> io::Result<Box<dyn Read>> {
    if let Some(copy) = &source.copy {
        let mut copy = Arc::clone(copy);
        copy.rewind()?;
        Ok(Box::new(copy))
    } else {
        input::open_raw(&source.path)
    }
}

/// All that a pipe gives, in an unnamed file. A thread waits for it, so that the user can interrupt.
pub fn copy(source: &FileSource, run: &Run) -> Result<File, Failure> {
    let source = source.clone();
    let copy_all = move || {
        let mut raw = open_raw(&source).map_err(|error| unreadable(&source, &error))?;
        let mut copy = tempfile::tempfile().map_err(spool::disk)?;
        io::copy(&mut raw, &mut copy).map_err(spool::disk)?;
        Ok(copy)
    };
    let (send, copied) = mpsc::channel();
    thread::spawn(move || send.send(copy_all()));
    loop {
        run.cancel.check()?;
        if let Ok(copy) = copied.recv_timeout(crate::cancel::POLL) {
            return copy;
        }
    }
}

pub struct Input<'a> {
    pub source: &'a FileSource,
    reader: Option<Box<dyn Read + 'a>>,
    buffer: Vec<u8>,
    at: usize,
    pub line: u64,
    after_cr: bool,
}

impl<'a> Input<'a> {
    pub fn open(source: &'a FileSource) -> Result<Input<'a>, Failure> {
        let text = open_raw(source).and_then(|raw| input::text(raw, source.encoding));
        let text = text.map_err(|error| unreadable(source, &error))?;
        // The final newline spares the readers a special case for the last row.
        let mut input = Input::over(source, text.chain(&b"\n"[..]), 1);
        input.more()?;
        Ok(input)
    }

    pub fn over(source: &'a FileSource, reader: impl Read + 'a, line: u64) -> Input<'a> {
        Input {
            source,
            reader: Some(Box::new(reader)),
            buffer: Vec::new(),
            at: 0,
            line,
            after_cr: false,
        }
    }

    /// A copy of `rest`, to read without consuming it.
    pub fn preview(&self) -> Input<'_> {
        Input::over(self.source, self.rest(), self.line)
    }

    /// What has been read and not yet consumed.
    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    /// Whether `rest` runs to the end of the input.
    pub fn is_all_read(&self) -> bool {
        self.reader.is_none()
    }

    /// The bytes of the last `consume`, which was of this `length`.
    pub fn last_consumed(&self, length: usize) -> &[u8] {
        &self.buffer[self.at - length..self.at]
    }

    /// Makes `rest` longer, for a row that runs past its end. False at the end of the input.
    pub fn more(&mut self) -> Result<bool, Failure> {
        self.within_limit(self.rest().len())?;
        let Some(reader) = &mut self.reader else {
            return Ok(false);
        };
        self.buffer.drain(..std::mem::take(&mut self.at));
        let held = self.buffer.len();
        let wanted = held.min(self.source.max_row_size - held).max(CHUNK);
        self.buffer.reserve_exact(wanted);
        let read = reader.take(wanted as u64).read_to_end(&mut self.buffer);
        let read = read.map_err(|error| unreadable(self.source, &error))?;
        if read < wanted {
            self.reader = None;
        }
        Ok(read > 0)
    }

    /// Reads on until `rest` is long enough to judge the file by, or is all of it.
    pub fn look_ahead(&mut self) -> Result<(), Failure> {
        if self.rest().len() < (CHUNK / 2).min(self.source.max_row_size) {
            self.more()?;
        }
        Ok(())
    }

    /// Moves on, counting LF, CRLF and a lone CR as one line each.
    pub fn consume(&mut self, length: usize) {
        let gone = &self.buffer[self.at..self.at + length];
        for at in memchr::memchr2_iter(b'\n', b'\r', gone) {
            let after_cr = if at == 0 {
                self.after_cr
            } else {
                gone[at - 1] == b'\r'
            };
            self.line += u64::from(gone[at] == b'\r' || !after_cr);
        }
        self.after_cr = gone.last().map_or(self.after_cr, |last| *last == b'\r');
        self.at += length;
    }

    /// The same for some text and one line break after it.
    #[inline]
    pub fn consume_line(&mut self, length: usize) {
        self.at += length;
        self.line += 1;
        self.after_cr = self.buffer[self.at - 1] == b'\r';
    }

    /// Consumes bytes while they are `unwanted`, and gives the first other one.
    #[inline]
    pub fn skip(&mut self, unwanted: impl Fn(&u8) -> bool) -> Result<Option<u8>, Failure> {
        loop {
            let run = self.rest().iter().take_while(|byte| unwanted(byte)).count();
            if run > 0 {
                self.consume(run);
            }
            if !self.rest().is_empty() || !self.more()? {
                return Ok(self.rest().first().copied());
            }
        }
    }

    pub fn within_limit(&self, row: usize) -> Result<(), Failure> {
        let limit = self.source.max_row_size;
        if row <= limit {
            return Ok(());
        }
        Err(self
            .error(format!("the row is larger than {}", size(limit as u64)))
            .fix("look for an unclosed quote or bracket there, or raise --max-row-size"))
    }

    pub fn error(&self, message: impl Into<String>) -> Failure {
        Failure::usage(message).at(self.source.place(self.line))
    }
}

fn unreadable(source: &FileSource, error: &io::Error) -> Failure {
    let fix = match error.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            "the gzip data is cut off or damaged; fetch or export it again"
        }
        _ => "check the path",
    };
    Failure::usage(format!("cannot read {}: {error}", source.name())).fix(fix)
}
