//! Notices a file that is being read in the wrong dialect, and names the flag. It changes no cell.

use super::dialect::{Quote, Syntax};
use super::escaped::unescape;
use super::input::Input;
use crate::error::Failure;
use crate::json;
use crate::run::Run;
use crate::source::block::{Block, Header};
use crate::source::cell;
use crate::text::excerpt;

/// Looks for quotes that were meant as data, or the reverse.
pub struct QuoteWatch {
    syntax: Syntax,
    width: usize,
    /// Whether a cell in quotes that it does not need is worth a warning.
    minds_needless: bool,
    minds_joined_rows: bool,
}

impl QuoteWatch {
    pub fn new(input: &Input, syntax: Syntax, header: &Header) -> QuoteWatch {
        let is_unsaid = input.source.dialect.quote.is_none();
        let minds_needless = match syntax.quote {
            // Database clients write tabs and bars with no quoting at all.
            Quote::Double => {
                let may_be_bare =
                    matches!(syntax.delimiter, b'\t' | b'|') || syntax.escaped.is_some();
                may_be_bare && !header.is_quoted
            }
            Quote::None => header.is_quoted,
        };
        QuoteWatch {
            syntax,
            width: header.width,
            minds_needless: is_unsaid && minds_needless,
            minds_joined_rows: is_unsaid && syntax.quote == Quote::Double && header.width > 1,
        }
    }

    /// Looks at the record just read, which began on `line` and took `length` bytes.
    #[inline]
    pub fn see(
        &mut self,
        input: &Input,
        line: u64,
        length: usize,
        run: &Run,
    ) -> Result<(), Failure> {
        if self.minds_joined_rows && input.line > line + 1 {
            self.joined_rows(input, line, input.last_consumed(length), run)?;
        }
        if self.minds_needless {
            self.needless_quotes(input, line, input.last_consumed(length), run);
        }
        Ok(())
    }

    fn joined_rows(
        &mut self,
        input: &Input,
        line: u64,
        record: &[u8],
        run: &Run,
    ) -> Result<(), Failure> {
        let delimiter = self.syntax.delimiter;
        let lines = record
            .split(|byte| matches!(byte, b'\r' | b'\n'))
            .filter(|line| !line.is_empty());
        let mut rows = 0;
        let mut numbered = 0;
        for text in lines {
            let mut cells = text.split(|byte| *byte == delimiter);
            let starts_with_number = cells.next().is_some_and(json::is_number);
            if 1 + cells.count() != self.width {
                return Ok(());
            }
            rows += 1;
            numbered += u64::from(starts_with_number);
        }
        let place = input.source.place(line);
        // Text often holds a comma on each of its lines, and hardly ever a tab.
        if delimiter == b'\t' && (numbered == rows || numbered == 0) {
            let message = format!("quotes join {rows} lines that each look like a row");
            let fix =
                "pass --quote none if the quotes are data, or --quote double if this is one row";
            return Err(Failure::usage(message).at(place).fix(fix));
        }
        if delimiter != b',' || numbered == rows {
            run.warn(format!(
                "{place}: quotes join {rows} lines that each look like a row; pass --quote none \
                 if the quotes are data, or --quote double if this is one row"
            ));
            self.minds_joined_rows = delimiter == b'\t';
        }
        Ok(())
    }

    fn needless_quotes(&mut self, input: &Input, line: u64, record: &[u8], run: &Run) {
        if memchr::memchr(b'"', record).is_none() {
            return;
        }
        let mut cells = record
            .trim_ascii_end()
            .split(|byte| *byte == self.syntax.delimiter);
        let Some(cell) = cells.find(|cell| is_needlessly_quoted(cell)) else {
            return;
        };
        let place = input.source.place(line);
        let cell = excerpt(cell, 40);
        run.warn(match self.syntax.quote {
            Quote::Double => format!(
                "{place}: {cell} is stored without its quotes; pass --quote none if they are \
                 data, or --quote double if not"
            ),
            Quote::None => format!(
                "{place}: {cell} is stored with its quotes; pass --quote double if the export \
                 added them, or --quote none if they are data"
            ),
        });
        self.minds_needless = false;
    }
}

fn is_needlessly_quoted(cell: &[u8]) -> bool {
    let [b'"', inside @ .., b'"'] = cell else {
        return false;
    };
    // Spreadsheets quote commas and semicolons whatever the delimiter is.
    let needs_quotes = |byte: &u8| b"\",;\r\n".contains(byte);
    !inside.is_empty() && inside.trim_ascii() == inside && !inside.iter().any(needs_quotes)
}

/// Looks for backslash escapes in a file that is read without them.
pub enum EscapeWatch {
    NoneSeen,
    /// Every backslash so far could be an escape. This is the first cell with one.
    Suspect {
        line: u64,
        cell: String,
    },
    /// The user said which it is, or a backslash was seen that no database would write.
    Settled,
}

impl EscapeWatch {
    pub fn new(input: &Input) -> EscapeWatch {
        match input.source.dialect.escape {
            Some(_) => EscapeWatch::Settled,
            None => EscapeWatch::NoneSeen,
        }
    }

    pub fn see(&mut self, block: &Block) {
        if matches!(self, EscapeWatch::Settled) || memchr::memchr(b'\\', &block.bytes).is_none() {
            return;
        }
        for record in &block.records {
            for field in &block.fields[record.fields.clone()] {
                let text = &block.bytes[field.clone()];
                if text == cell::NULL_MARK || !text.contains(&b'\\') {
                    continue;
                }
                if !may_be_escaped(text) {
                    *self = EscapeWatch::Settled;
                    return;
                }
                if matches!(self, EscapeWatch::NoneSeen) {
                    *self = EscapeWatch::Suspect {
                        line: record.line,
                        cell: excerpt(text, 40),
                    };
                }
            }
        }
    }

    pub fn report(self, input: &Input, run: &Run) {
        if let EscapeWatch::Suspect { line, cell } = self {
            let place = input.source.place(line);
            run.warn(format!(
                "{place}: {cell} is stored with its backslashes; pass --escape backslash if \
                 mysql or COPY wrote the file, or --escape none if they are data"
            ));
        }
    }
}

fn may_be_escaped(text: &[u8]) -> bool {
    let mut all_doubled = true;
    let mut bytes = text.iter();
    while bytes.any(|byte| *byte == b'\\') {
        match bytes.next() {
            Some(b'\\') => {}
            // At the end of a cell, it escaped the delimiter or the line end.
            None | Some(b'"' | b',' | b';' | b'|' | b'\t' | b'\r' | b'\n') => all_doubled = false,
            Some(byte) if byte.is_ascii_alphanumeric() && unescape(*byte).is_some() => {
                all_doubled = false;
            }
            Some(_) => return false,
        }
    }
    // JSON has single backslashes of its own, which an export would have doubled.
    let is_json = matches!(text[0], b'{' | b'[') && cell::is_json(text);
    all_doubled || !is_json
}
