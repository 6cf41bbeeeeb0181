//! CSV records. csv-core reads the cells that have quotes inside their quotes. It is given one at
//! a time because it never rejects a stray or unclosed quote, and a space before a quote defeats it.

use std::sync::Arc;

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::input::Input;
use crate::error::Failure;
use crate::source::MAX_COLUMNS;
use crate::source::block::{Block, Emit, Form, Header, Record};

pub struct Reader {
    core: csv_core::Reader,
    delimiter: u8,
    unquoted: Vec<u8>,
}

/// Where reading a record stopped.
enum Cut {
    Whole {
        length: usize,
        misquoted: bool,
    },
    /// The text ran out in the field that starts here.
    Short {
        field: usize,
    },
    /// The quote here closes on a later line, and not at the end of a cell.
    Runaway {
        field: usize,
    },
}

const QUOTE_FIX: &str = "close the quote, and write a quote inside a quoted cell as two (\"\")";

impl Reader {
    pub fn new(delimiter: u8) -> Reader {
        Reader {
            core: ReaderBuilder::new().delimiter(delimiter).build(),
            delimiter,
            unquoted: Vec::new(),
        }
    }

    /// Appends the next record that is not an empty line. False at the end of the input.
    pub fn record(&mut self, input: &mut Input, block: &mut Block) -> Result<bool, Failure> {
        if input.skip(|byte| matches!(byte, b'\r' | b'\n'))?.is_none() {
            return Ok(false);
        }
        let (first, base) = (block.fields.len(), block.bytes.len());
        loop {
            block.fields.truncate(first);
            block.bytes.truncate(base);
            let cut = self.fields(input.rest(), block);
            if block.fields.len() - first > MAX_COLUMNS {
                return Err(input
                    .error(format!("the row has more than {MAX_COLUMNS} columns"))
                    .fix("check the delimiter and the line ends, or export fewer columns"));
            }
            match cut {
                Cut::Whole { length, misquoted } => {
                    input.within_limit(length)?;
                    let fault = misquoted.then(|| {
                        Box::new(
                            Failure::usage("a quoted cell has text after its closing quote")
                                .fix(QUOTE_FIX),
                        )
                    });
                    block.records.push(Record {
                        line: input.line,
                        fields: first..block.fields.len(),
                        fault,
                    });
                    input.consume(length);
                    return Ok(true);
                }
                Cut::Short { .. } if input.more()? => {}
                Cut::Short { field } | Cut::Runaway { field } => {
                    input.consume(field);
                    let message =
                        "a quote opens here and is not closed, so it swallows the rows after it";
                    return Err(input.error(message).fix(QUOTE_FIX));
                }
            }
        }
    }

    /// Appends the fields of the record that starts `text`, without the blanks around them.
    fn fields(&mut self, text: &[u8], block: &mut Block) -> Cut {
        let (delimiter, first) = (self.delimiter, block.fields.len());
        let blank = |byte: &&u8| matches!(byte, b' ' | b'\t') && **byte != delimiter;
        let (mut at, mut misquoted) = (0, false);
        loop {
            at += text[at..].iter().take_while(blank).count();
            let rest = &text[at..];
            let ends = |byte: &u8| *byte == delimiter || matches!(byte, b'\r' | b'\n');
            let closing = rest
                .strip_prefix(b"\"")
                .and_then(|inside| memchr::memchr(b'"', inside));
            let simple = closing.filter(|length| rest.get(length + 2).is_some_and(ends));
            let (raw, cell) = if let Some(length) = simple {
                (&rest[..length + 2], &rest[1..=length])
            } else if rest.starts_with(b"\"") {
                self.unquoted.resize(self.unquoted.len().max(rest.len()), 0);
                let (result, read, wrote) = self.core.read_field(rest, &mut self.unquoted);
                self.core.reset();
                let ReadFieldResult::Field { .. } = result else {
                    return Cut::Short { field: at };
                };
                (&rest[..read - 1], &self.unquoted[..wrote])
            } else {
                let Some(end) = rest.iter().position(ends) else {
                    return Cut::Short { field: at };
                };
                (&rest[..end], &rest[..end])
            };
            let padding = raw.iter().rev().take_while(blank).count().min(cell.len());
            let cell = &cell[..cell.len() - padding];
            if simple.is_none()
                && raw.starts_with(b"\"")
                && !well_quoted(&raw[..raw.len() - padding], cell)
            {
                if memchr::memchr2(b'\n', b'\r', raw).is_some() {
                    return Cut::Runaway { field: at };
                }
                misquoted = true;
            }
            block
                .fields
                .push(block.bytes.len()..block.bytes.len() + cell.len());
            block.bytes.extend_from_slice(cell);
            at += raw.len() + 1;
            if text[at - 1] != delimiter || block.fields.len() - first > MAX_COLUMNS {
                return Cut::Whole {
                    length: at,
                    misquoted,
                };
            }
        }
    }
}

/// Whether `raw` is exactly `cell` in quotes, with its own quotes doubled.
fn well_quoted(raw: &[u8], cell: &[u8]) -> bool {
    raw.ends_with(b"\"") && raw.len() == cell.len() + 2 + memchr::memchr_iter(b'"', cell).count()
}

pub fn rows(
    input: &mut Input,
    mut reader: Reader,
    header: Header,
    emit: &mut Emit,
) -> Result<(), Failure> {
    let mut block = Block::new(Form::Cells(Arc::new(header)));
    while reader.record(input, &mut block)? {
        block.flush(false, emit)?;
    }
    block.flush(true, emit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileSource;

    /// A record's line and cells.
    type Row = (u64, Vec<Vec<u8>>);

    fn read(bytes: &[u8]) -> Result<Vec<Row>, Failure> {
        let source = FileSource {
            path: "t.csv".into(),
            format: None,
            delimiter: None,
            encoding: None,
            root: None,
            max_row_size: 1 << 20,
        };
        let mut input = Input::over(&source, std::io::Read::chain(bytes, &b"\n"[..]), 1);
        let (mut reader, mut block) = (Reader::new(b','), Block::new(Form::Json));
        while reader.record(&mut input, &mut block)? {}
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
            let (mut text, mut line, mut expected) = (String::new(), 1, Vec::new());
            for _ in 0..rows {
                let piece = |rng: &mut fastrand::Rng| {
                    rng.choice(["a", "茶", " ", ",", "\"", ending]).unwrap()
                };
                let cells: Vec<String> = (0..3)
                    .map(|_| (0..rng.u8(..4)).map(|_| piece(&mut rng)).collect())
                    .collect();
                let pad = " ".repeat(rng.usize(..2));
                let spell = |cell: &String| match cell.contains([' ', ',', '"', '\r', '\n']) {
                    true => format!("{pad}\"{}\"{pad}", cell.replace('"', "\"\"")),
                    false => format!("{pad}{cell}{pad}"),
                };
                let row = cells.iter().map(spell).collect::<Vec<_>>().join(",")
                    + &ending.repeat(rng.usize(1..3));
                expected.push((line, cells.into_iter().map(String::into_bytes).collect()));
                line += row.matches(ending).count() as u64;
                text += &row;
            }
            assert!(read(text.as_bytes()).unwrap() == expected, "{rows} rows");
        }
    }

    #[test]
    fn an_unclosed_quote_names_the_line_where_it_opens() {
        for text in ["a,b\r\n\r\n1,\"x\r\n2,y\r\n", "a,b\n\n1,\"x\n2,\"y\"\n"] {
            assert!(
                read(text.as_bytes())
                    .unwrap_err()
                    .message
                    .starts_with("t.csv line 3: a quote opens")
            );
        }
    }
}
