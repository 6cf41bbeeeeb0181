//! Results. JSON is streamed, so that a million keys need no more memory than one, and is closed
//! properly however the run ends.

use std::io::{self, BufWriter, ErrorKind, Write};

use serde::Serialize;
use serde_json::json;

use crate::error::Failure;
use crate::text::{steers_terminal, without_credentials};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OutputFormat {
    /// For people
    #[default]
    Table,
    /// One document
    Json,
    /// One record a line
    Jsonl,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum DocumentState {
    Unopened,
    Members,
    List {
        empty: bool,
    },
    /// JSON Lines with a list, whose records are then all that is printed.
    Records,
}

pub struct Output {
    pub format: OutputFormat,
    /// The terminal's width, when there is one.
    pub width: Option<u16>,
    pub colour: bool,
    out: BufWriter<Box<dyn Write + Send>>,
    /// The last value, kept for its room.
    json: Vec<u8>,
    state: DocumentState,
    last_members: Vec<(&'static str, serde_json::Value)>,
    error: Option<io::Error>,
}

impl Output {
    pub fn new(format: OutputFormat, out: Box<dyn Write + Send>, is_terminal: bool) -> Output {
        Output {
            format,
            width: is_terminal.then(super::terminal_width),
            colour: is_terminal && super::colour_is_welcome(),
            out: BufWriter::with_capacity(64 * 1024, out),
            json: Vec::new(),
            state: DocumentState::Unopened,
            last_members: Vec::new(),
            error: None,
        }
    }

    pub fn is_table(&self) -> bool {
        self.format == OutputFormat::Table
    }

    pub fn is_terminal(&self) -> bool {
        self.width.is_some()
    }

    /// Nobody is reading any more. A listing stops; a write or a check goes on to its true result.
    pub fn is_closed(&self) -> bool {
        self.error.is_some()
    }

    /// Bytes as they are, in any format.
    pub fn raw(&mut self, bytes: &[u8]) {
        if self.error.is_none() {
            self.error = self.out.write_all(bytes).err();
        }
    }

    pub fn flush(&mut self) {
        if self.error.is_none() {
            self.error = self.out.flush().err();
        }
    }

    /// A line for people. It is left out of JSON.
    pub fn line(&mut self, text: impl AsRef<str>) {
        if self.is_table() {
            self.raw(text.as_ref().as_bytes());
            self.raw(b"\n");
        }
    }

    /// Prose for people, wrapped to the terminal under a hanging label.
    pub fn paragraph(&mut self, label: &str, text: &str) {
        let indent = " ".repeat(textwrap::core::display_width(label));
        let options = super::wrapping(self.width.unwrap_or(u16::MAX));
        self.line(textwrap::fill(
            text,
            options.initial_indent(label).subsequent_indent(&indent),
        ));
    }

    fn value(&mut self, value: &impl Serialize) {
        if self.error.is_some() {
            return;
        }
        let mut json = std::mem::take(&mut self.json);
        json.clear();
        match serde_json::to_writer(&mut json, value) {
            Ok(()) => self.write_json(&json),
            Err(error) => self.error = Some(error.into()),
        }
        self.json = json;
    }

    fn write_json(&mut self, json: &[u8]) {
        if self.is_terminal() {
            self.raw(safe_on_terminal(&String::from_utf8_lossy(json)).as_bytes());
        } else {
            self.raw(json);
        }
    }

    fn name(&mut self, name: &str) {
        self.raw(match self.state {
            DocumentState::Unopened => b"{",
            DocumentState::List { .. } => b"],",
            _ => b",",
        });
        self.value(&name);
        self.raw(b":");
        self.state = DocumentState::Members;
    }

    pub fn member(&mut self, name: &str, value: &impl Serialize) {
        if !self.is_table() && self.state != DocumentState::Records {
            self.name(name);
            self.value(value);
        }
    }

    /// A member that is known before the list of records, and is written after it.
    pub fn last_member(&mut self, name: &'static str, value: serde_json::Value) {
        self.last_members.push((name, value));
    }

    /// Starts the document's list of records. It comes before any member.
    pub fn list(&mut self, name: &str) {
        match self.format {
            OutputFormat::Table => {}
            OutputFormat::Jsonl => self.state = DocumentState::Records,
            OutputFormat::Json => {
                self.name(name);
                self.raw(b"[");
                self.state = DocumentState::List { empty: true };
            }
        }
    }

    pub fn record(&mut self, record: &impl Serialize) {
        match self.state {
            DocumentState::List { empty } => {
                self.raw(if empty { b"\n" } else { b",\n" });
                self.value(record);
                self.state = DocumentState::List { empty: false };
            }
            DocumentState::Records => {
                self.value(record);
                self.raw(b"\n");
            }
            _ => {}
        }
    }

    /// Ends the document. A reader that went away, as `head` does, is not a failure.
    pub fn finish(mut self, failure: Option<&Failure>) -> Result<(), Failure> {
        let has_members = matches!(
            self.state,
            DocumentState::Members | DocumentState::List { .. }
        );
        if has_members || self.format == OutputFormat::Json && failure.is_some() {
            if has_members {
                for (name, value) in std::mem::take(&mut self.last_members) {
                    self.member(name, &value);
                }
            }
            let error = failure.map(|failure| {
                let message = without_credentials(&failure.message);
                let fix = failure.fix.as_deref().map(without_credentials);
                json!({ "code": failure.exit().code(), "message": message, "fix": fix })
            });
            self.member("error", &error);
            self.raw(b"}\n");
        }
        self.flush();
        match self
            .error
            .filter(|error| error.kind() != ErrorKind::BrokenPipe)
        {
            Some(error) => Err(Failure::failed(format!("cannot write the output: {error}"))),
            None => Ok(()),
        }
    }
}

/// The same JSON with escapes for the characters that it may hold bare, and that steer a terminal.
fn safe_on_terminal(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for c in json.chars() {
        if c >= '\u{7f}' && steers_terminal(c) {
            safe += &format!("\\u{:04x}", u32::from(c));
        } else {
            safe.push(c);
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use std::io::{Read, pipe};

    use serde_json::value::RawValue;

    use super::*;

    #[test]
    fn json_cannot_steer_a_terminal() {
        let (mut reader, writer) = pipe().unwrap();
        let mut output = Output::new(OutputFormat::Json, Box::new(writer), true);
        output.member("text", &"\u{9b}2J\u{7f}茶");
        output.member(
            "raw",
            &RawValue::from_string("\"\u{202e}\"".into()).unwrap(),
        );
        output.finish(None).unwrap();
        let mut printed = String::new();
        reader.read_to_string(&mut printed).unwrap();
        assert_eq!(
            printed.trim(),
            r#"{"text":"\u009b2J\u007f茶","raw":"\u202e","error":null}"#
        );
    }
}
