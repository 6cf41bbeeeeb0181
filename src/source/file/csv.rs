//! CSV records. csv-core reads the cells that have quotes inside their quotes. It is given one at
//! a time because it never rejects a stray or unclosed quote, and a space before a quote defeats it.

use std::sync::Arc;

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::cut::{Cut, Flaw};
use super::dialect::{LineEnd, Quote, Syntax};
use super::escaped::Scanner;
use super::input::Input;
use super::simple_line;
use super::watch::{EscapeWatch, QuoteWatch};
use crate::error::Failure;
use crate::run::Run;
use crate::source::MAX_COLUMNS;
use crate::source::block::{Block, Emit, Header, Record, RecordForm};
use crate::text::printable;

/// The line that ends the data of a `COPY` in a PostgreSQL dump.
const END_OF_COPY: &[u8] = b"\\.\n";

pub struct CsvReader {
    core: csv_core::Reader,
    syntax: Syntax,
    unquoted: Vec<u8>,
}

impl CsvReader {
    pub fn new(syntax: Syntax) -> CsvReader {
        CsvReader {
            core: ReaderBuilder::new().delimiter(syntax.delimiter).build(),
            syntax,
            unquoted: Vec::new(),
        }
    }

    /// Appends the next record that is not an empty line, and gives its length in the input.
    pub fn record(
        &mut self,
        input: &mut Input,
        block: &mut Block,
    ) -> Result<Option<usize>, Failure> {
        if !self.find_record(input)? {
            return Ok(None);
        }
        let first = block.fields.len();
        if let Some(length) = self.simple_fields(input.rest(), block) {
            input.within_limit(length)?;
            block.records.push(Record {
                line: input.line,
                fields: first..block.fields.len(),
                fault: None,
            });
            input.consume_line(length);
            return Ok(Some(length));
        }
        loop {
            let cut = match self.syntax.escaped {
                None => self.fields(input.rest(), block),
                Some(line_end) => {
                    let scanner = Scanner {
                        text: input.rest(),
                        is_last: input.is_all_read(),
                        syntax: self.syntax,
                        line_end,
                    };
                    scanner.fields(block)
                }
            };
            if block.fields.len() - first > MAX_COLUMNS {
                return Err(input
                    .error(format!("the row has more than {MAX_COLUMNS} columns"))
                    .fix("check the delimiter and the line ends, or export fewer columns"));
            }
            match cut {
                Cut::Whole { length, flaw } => {
                    input.within_limit(length)?;
                    let fault = flaw.map(|flaw| self.describe(flaw, &input.rest()[..length]));
                    block.records.push(Record {
                        line: input.line,
                        fields: first..block.fields.len(),
                        fault: fault.map(Box::new),
                    });
                    input.consume(length);
                    return Ok(Some(length));
                }
                Cut::Short { .. } if !input.is_all_read() => {
                    input.more()?;
                    block.keep_fields(first);
                }
                Cut::Short { field } | Cut::Runaway { field } => {
                    return Err(self.unclosed(input, field));
                }
            }
        }
    }

    /// Passes over empty lines. False at the end of the input.
    fn find_record(&self, input: &mut Input) -> Result<bool, Failure> {
        if self.syntax.escaped != Some(LineEnd::Lf) {
            return Ok(input.skip(|byte| matches!(byte, b'\r' | b'\n'))?.is_some());
        }
        while input.skip(|byte| *byte == b'\n')?.is_some() {
            if !input.rest().starts_with(END_OF_COPY) {
                return Ok(true);
            }
            input.consume(END_OF_COPY.len());
        }
        Ok(false)
    }

    fn simple_fields(&self, text: &[u8], block: &mut Block) -> Option<usize> {
        let syntax = self.syntax;
        // The delimiters are copied too, and the block must stay UTF-8.
        if syntax.escaped.is_some() || !syntax.delimiter.is_ascii() {
            return None;
        }
        simple_line::fields(text, syntax.delimiter, syntax.quote == Quote::Double, block)
    }

    /// Appends the fields of the record that starts `text`, without the blanks around them.
    fn fields(&mut self, text: &[u8], block: &mut Block) -> Cut {
        let delimiter = self.syntax.delimiter;
        let has_quoting = self.syntax.quote == Quote::Double;
        let is_blank = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != delimiter;
        let ends_cell = |byte: &u8| *byte == delimiter || matches!(byte, b'\r' | b'\n');
        let padding = |raw: &[u8]| raw.iter().rev().take_while(is_blank).count();
        let first = block.fields.len();
        let mut flaw = None;
        let mut at = 0;
        loop {
            at += text[at..].iter().take_while(is_blank).count();
            let rest = &text[at..];
            let length;
            if !(has_quoting && rest.starts_with(b"\"")) {
                let Some(end) = rest.iter().position(ends_cell) else {
                    return Cut::Short { field: at };
                };
                block.push_field(&rest[..end - padding(&rest[..end])]);
                length = end;
            } else if let Some(inside) = memchr::memchr(b'"', &rest[1..])
                && rest.get(inside + 2).is_some_and(ends_cell)
            {
                block.push_quoted_field(&rest[1..=inside]);
                length = inside + 2;
            } else {
                self.unquoted.resize(self.unquoted.len().max(rest.len()), 0);
                let (result, read, wrote) = self.core.read_field(rest, &mut self.unquoted);
                self.core.reset();
                let ReadFieldResult::Field { .. } = result else {
                    return Cut::Short { field: at };
                };
                let raw = &rest[..read - 1];
                let padding = padding(raw).min(wrote);
                let cell = &self.unquoted[..wrote - padding];
                if !well_quoted(&raw[..raw.len() - padding], cell) {
                    if memchr::memchr2(b'\n', b'\r', raw).is_some() {
                        return Cut::Runaway { field: at };
                    }
                    flaw = Some(Flaw::TextAfterQuote);
                }
                block.push_quoted_field(cell);
                length = raw.len();
            }
            at += length + 1;
            if text[at - 1] != delimiter || block.fields.len() - first > MAX_COLUMNS {
                return Cut::Whole { length: at, flaw };
            }
        }
    }

    fn describe(&self, flaw: Flaw, record: &[u8]) -> Failure {
        match flaw {
            Flaw::TextAfterQuote => {
                Failure::usage("a quoted cell has text after its closing quote")
                    .fix(self.quote_fix(record))
            }
            Flaw::UnknownEscape(byte) => {
                Failure::usage(format!("\\{} is not an escape", printable([byte])))
                    .fix("leave out --escape backslash if the file's backslashes are data")
            }
        }
    }

    /// The error for the field at `field`, which never ends.
    fn unclosed(&self, input: &mut Input, field: usize) -> Failure {
        input.consume(field);
        if self.syntax.quote == Quote::None || !input.rest().starts_with(b"\"") {
            return input
                .error("the file ends in the middle of a cell")
                .fix("it may have been cut off; export it again");
        }
        let mut lines = input.rest().split(|byte| *byte == b'\n');
        let fix = self.quote_fix(lines.next().unwrap_or_default());
        input
            .error("a quote opens here and is not closed, so it swallows the rows after it")
            .fix(fix)
    }

    fn quote_fix(&self, text: &[u8]) -> &'static str {
        let looks_escaped = memchr::memmem::find(text, b"\\\"").is_some() || text.ends_with(b"\\");
        if looks_escaped && self.syntax.escaped.is_none() {
            "pass --escape backslash if \\\" stands for a quote in this file"
        } else {
            "close the quote, and write a quote inside a quoted cell as two (\"\"); \
             or pass --quote none if the file's quotes are data"
        }
    }
}

/// Whether `raw` is exactly `cell` in quotes, with its own quotes doubled.
fn well_quoted(raw: &[u8], cell: &[u8]) -> bool {
    raw.ends_with(b"\"") && raw.len() == cell.len() + 2 + memchr::memchr_iter(b'"', cell).count()
}

/// Reads the rest of the input, which is the rows below `header`.
pub fn rows(
    input: &mut Input,
    syntax: Syntax,
    header: Header,
    run: &Run,
    emit: &mut Emit,
) -> Result<(), Failure> {
    let mut reader = CsvReader::new(syntax);
    let mut quotes = QuoteWatch::new(input, syntax, &header);
    let mut escapes = EscapeWatch::new(input);
    let mut block = Block::new(RecordForm::Cells(Arc::new(header)));
    let mut watch_and_emit = |block: Block| {
        escapes.see(&block);
        emit(block)
    };
    while let Some(length) = reader.record(input, &mut block)? {
        let line = block
            .records
            .last()
            .map_or(input.line, |record| record.line);
        quotes.see(input, line, length, run)?;
        block.emit_if_full(&mut watch_and_emit)?;
    }
    block.finish(&mut watch_and_emit)?;
    escapes.report(input, run);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileSource;

    /// A record's line and cells.
    type Row = (u64, Vec<Vec<u8>>);

    const PLAIN: Syntax = Syntax {
        delimiter: b',',
        quote: Quote::Double,
        escaped: None,
    };

    fn read(bytes: &[u8], syntax: Syntax) -> Result<Vec<Row>, Failure> {
        let source = FileSource::plain("t.csv".into(), 1 << 20);
        let mut input = Input::over(&source, std::io::Read::chain(bytes, &b"\n"[..]), 1);
        let mut reader = CsvReader::new(syntax);
        let mut block = Block::new(RecordForm::Json);
        while reader.record(&mut input, &mut block)?.is_some() {}
        let cells = |record: &Record| {
            block.fields[record.fields.clone()]
                .iter()
                .map(|cell| block.bytes[cell.clone()].to_vec())
                .collect()
        };
        Ok(block
            .records
            .iter()
            .map(|record| (record.line, cells(record)))
            .collect())
    }

    #[test]
    fn what_is_written_reads_back_with_true_lines() {
        let mut rng = fastrand::Rng::with_seed(5);
        for rows in (1..200).chain([40_000]) {
            let ending = rng.choice(["\n", "\r\n", "\r"]).unwrap();
            let mut text = String::new();
            let mut line = 1;
            let mut expected = Vec::new();
            for _ in 0..rows {
                let piece = |rng: &mut fastrand::Rng| {
                    rng.choice(["a", "茶", " ", ",", "\"", ending]).unwrap()
                };
                let cells: Vec<String> = (0..3)
                    .map(|_| (0..rng.u8(..4)).map(|_| piece(&mut rng)).collect())
                    .collect();
                let pad = " ".repeat(rng.usize(..2));
                let spell = |cell: &String| {
                    if cell.contains([' ', ',', '"', '\r', '\n']) {
                        format!("{pad}\"{}\"{pad}", cell.replace('"', "\"\""))
                    } else {
                        format!("{pad}{cell}{pad}")
                    }
                };
                let row = cells.iter().map(spell).collect::<Vec<_>>().join(",")
                    + &ending.repeat(rng.usize(1..3));
                expected.push((line, cells.into_iter().map(String::into_bytes).collect()));
                line += row.matches(ending).count() as u64;
                text += &row;
            }
            assert!(
                read(text.as_bytes(), PLAIN).unwrap() == expected,
                "{rows} rows"
            );
        }
    }

    #[test]
    fn the_quick_way_cuts_a_line_as_the_full_one_does() {
        let mut rng = fastrand::Rng::with_seed(9);
        let mut taken = 0;
        for _ in 0..50_000 {
            let mut reader = CsvReader::new(Syntax {
                delimiter: *rng.choice(b",\t ").unwrap(),
                quote: rng.choice([Quote::Double, Quote::None]).unwrap(),
                escaped: None,
            });
            let pieces = [
                "a",
                "some text",
                "茶",
                "\"b,c\"",
                ",",
                ",",
                " ",
                "\t",
                "\"",
                "\r",
            ];
            let pieces = (0..rng.u8(1..8)).map(|_| rng.choice(pieces).unwrap());
            let text = pieces.collect::<String>() + "\n";
            let [mut quick, mut full] = [(); 2].map(|()| Block::new(RecordForm::Json));
            let Some(quick_length) = reader.simple_fields(text.as_bytes(), &mut quick) else {
                assert!(quick.fields.is_empty() && quick.bytes.is_empty());
                continue;
            };
            taken += 1;
            let cut = reader.fields(text.as_bytes(), &mut full);
            assert!(matches!(cut, Cut::Whole { length, flaw: None } if length == quick_length));
            let cells = |block: &Block| -> Vec<Vec<u8>> {
                let fields = block.fields.iter();
                fields
                    .map(|cell| block.bytes[cell.clone()].to_vec())
                    .collect()
            };
            assert_eq!(cells(&quick), cells(&full), "{text:?}");
            assert_eq!(quick.literal, full.literal, "{text:?}");
        }
        assert!(taken > 10_000);
    }

    #[test]
    fn escaped_cells_read_back_wherever_a_chunk_ends() {
        let mut rng = fastrand::Rng::with_seed(8);
        let line_ends = [(LineEnd::Lf, "\n"), (LineEnd::CrLf, "\r\n")];
        for (line_end, ending) in line_ends {
            for (quote, mark) in [(Quote::None, ""), (Quote::Double, "\"")] {
                let mut text = String::new();
                let mut expected = Vec::new();
                for _ in 0..30_000 {
                    let mut cells = vec![b"id".to_vec()];
                    text += "id";
                    for _ in 0..2 {
                        let pieces = ["N", "茶", " ", ",", "\"", "\\", "\r", "\n"];
                        let cell: String = (0..rng.u8(..5))
                            .map(|_| rng.choice(pieces).unwrap())
                            .collect();
                        let mut spelled = cell.clone();
                        for special in ["\\", ",", "\"", &ending[..1]] {
                            spelled = spelled.replace(special, &format!("\\{special}"));
                        }
                        text += &format!(",{mark}{spelled}{mark}");
                        cells.push(cell.into_bytes());
                    }
                    text += ending;
                    expected.push(cells);
                }
                let syntax = Syntax {
                    quote,
                    escaped: Some(line_end),
                    ..PLAIN
                };
                let rows = read(text.as_bytes(), syntax).unwrap();
                assert!(
                    rows.into_iter().map(|row| row.1).eq(expected),
                    "{ending:?} {mark}"
                );
            }
        }
    }

    #[test]
    fn an_unclosed_quote_names_the_line_where_it_opens() {
        for text in ["a,b\r\n\r\n1,\"x\r\n2,y\r\n", "a,b\n\n1,\"x\n2,\"y\"\n"] {
            assert!(
                read(text.as_bytes(), PLAIN)
                    .unwrap_err()
                    .message
                    .starts_with("t.csv line 3: a quote opens")
            );
        }
    }
}
