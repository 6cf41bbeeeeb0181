//! Finds a CSV file's delimiter and its header, below any title rows.

use super::csv::CsvReader;
use super::dialect::Syntax;
use super::input::Input;
use crate::error::Failure;
use crate::json;
use crate::run::Run;
use crate::source::Shape;
use crate::source::block::{Block, Header, RecordForm};
use crate::source::cell;
use crate::text::count;

/// In order of preference.
const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down the header may be.
const SAMPLE_ROWS: usize = 50;

struct HeaderLine {
    number: u64,
    cells: Vec<String>,
    is_quoted: bool,
}

impl HeaderLine {
    /// The next row that holds anything.
    fn read(
        input: &mut Input,
        reader: &mut CsvReader,
        delimiter: u8,
    ) -> Result<Option<HeaderLine>, Failure> {
        loop {
            let mut block = Block::new(RecordForm::Json);
            let Some(length) = reader.record(input, &mut block)? else {
                return Ok(None);
            };
            let text = |cell| {
                String::from_utf8_lossy(&block.bytes[cell])
                    .trim()
                    .to_owned()
            };
            let mut raw_cells = input.last_consumed(length).split(|byte| *byte == delimiter);
            let line = HeaderLine {
                number: block.records[0].line,
                cells: block.fields.iter().cloned().map(text).collect(),
                is_quoted: raw_cells.any(|raw| matches!(raw.trim_ascii(), [b'"', _, .., b'"'])),
            };
            if line.filled() > 0 {
                return Ok(Some(line));
            }
        }
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The `--,----` with which sqlcmd and others underline a header.
    fn is_rule(&self) -> bool {
        let is_drawn = |cell: &String| cell.bytes().all(|byte| b"-=:".contains(&byte));
        self.cells.iter().all(is_drawn) && self.cells.iter().any(|cell| cell.len() > 1)
    }

    /// Whether it is a data frame's header for columns with no names: `0,1,2`.
    fn counts_columns(&self) -> bool {
        let counts_from = |start: usize| {
            let names = self.cells.iter().filter(|cell| !cell.is_empty());
            names
                .zip(start..)
                .all(|(name, number)| *name == number.to_string())
        };
        counts_from(0) || self.filled() > 1 && counts_from(1)
    }
}

/// The first rows as one syntax cuts them.
struct FirstRows {
    syntax: Syntax,
    lines: Vec<HeaderLine>,
}

impl FirstRows {
    /// Consumes nothing. It fails only if not even one row can be read.
    fn read(input: &Input, delimiter: u8) -> Result<FirstRows, Failure> {
        let syntax = input.source.dialect.syntax(delimiter, input.rest());
        let mut preview = input.preview();
        let mut reader = CsvReader::new(syntax);
        let mut lines = Vec::new();
        while lines.len() < SAMPLE_ROWS {
            match HeaderLine::read(&mut preview, &mut reader, delimiter) {
                Ok(Some(line)) => lines.push(line),
                Err(failure) if lines.is_empty() => return Err(failure),
                _ => break,
            }
        }
        Ok(FirstRows { syntax, lines })
    }

    /// The first row that names the key's fields and is not a mere title beside a later one that
    /// does or, failing that, the first full row.
    fn header_row(&self, shape: &Shape) -> Option<usize> {
        let lines = &self.lines;
        let names_key = |line: &HeaderLine| shape.finds_key_in(&line.cells);
        let naming = lines.iter().filter(|line| names_key(line));
        if let Some(widest) = naming.map(HeaderLine::filled).max() {
            return lines
                .iter()
                .position(|line| names_key(line) && 2 * line.filled() > widest);
        }
        let width = commonest_width(lines, 0);
        let usual = lines.iter().filter(|line| line.cells.len() == width);
        let full = usual.map(HeaderLine::filled).max()?;
        lines.iter().position(|line| line.filled() >= full)
    }

    /// How well this syntax suits the file: whether it shows the columns that are looked for,
    /// then how much of them.
    fn score(&self, given: &[String], shape: &Shape) -> (bool, usize) {
        if given.is_empty() {
            let Some(index) = self.header_row(shape) else {
                return (false, 0);
            };
            let header = &self.lines[index];
            return (shape.finds_key_in(&header.cells), header.filled());
        }
        let fitting = self
            .lines
            .iter()
            .filter(|line| line.cells.len() == given.len());
        match fitting.count() {
            0 => (false, commonest_width(&self.lines, 0)),
            rows => (true, rows),
        }
    }

    /// Consumes the input up to and including the row at `index`, and a rule below it.
    fn pass(&self, index: usize, input: &mut Input) -> Result<(), Failure> {
        let has_rule = self.lines.get(index + 1).is_some_and(HeaderLine::is_rule);
        let mut reader = CsvReader::new(self.syntax);
        for _ in 0..=index + usize::from(has_rule) {
            HeaderLine::read(input, &mut reader, self.syntax.delimiter)?;
        }
        Ok(())
    }
}

/// The number of cells that most of `lines` have. A tie goes to `usual`, then to the wider.
fn commonest_width(lines: &[HeaderLine], usual: usize) -> usize {
    let widths = || lines.iter().map(|line| line.cells.len());
    let votes = |width: usize| widths().filter(|other| *other == width).count();
    widths()
        .max_by_key(|width| (votes(*width), *width == usual, *width))
        .unwrap_or(usual)
}

/// Excel's `sep=;` line.
fn declared_delimiter(input: &mut Input) -> Option<u8> {
    let mut lines = input.rest().split(|byte| matches!(byte, b'\r' | b'\n'));
    let line = lines.next()?;
    let bare = line.strip_prefix(b"\"").unwrap_or(line);
    let (word, rest) = bare.split_at_checked(4)?;
    let delimiter = *rest.first()?;
    if !word.eq_ignore_ascii_case(b"sep=") || !delimiter.is_ascii() {
        return None;
    }
    input.consume(line.len());
    Some(delimiter)
}

fn best_sample(input: &Input, delimiters: &[u8], shape: &Shape) -> Result<FirstRows, Failure> {
    let mut samples = Vec::new();
    let mut unreadable = None;
    for delimiter in delimiters {
        match FirstRows::read(input, *delimiter) {
            Ok(sample) => samples.push(sample),
            Err(failure) => unreadable = Some(failure),
        }
    }
    let score = |sample: &FirstRows| sample.score(&input.source.dialect.header, shape);
    // Of equals, `max_by_key` takes the last.
    match (samples.into_iter().rev().max_by_key(score), unreadable) {
        (Some(best), _) if score(&best).0 => Ok(best),
        (_, Some(failure)) => Err(failure),
        (Some(best), None) if !best.lines.is_empty() => Ok(best),
        _ => Err(input
            .error("there is no header")
            .fix("check the export that made it")),
    }
}

/// Leaves `input` at the first row.
pub fn find(
    input: &mut Input,
    delimiter: Option<u8>,
    shape: &Shape,
    run: &Run,
) -> Result<(Syntax, Header), Failure> {
    let declared = declared_delimiter(input);
    let sample = loop {
        let sample = match delimiter.or(declared) {
            Some(delimiter) => best_sample(input, &[delimiter], shape),
            None => best_sample(input, &DELIMITERS, shape),
        };
        // With no header, the first row may be longer than the look-ahead.
        let has_whole_line = memchr::memchr2(b'\n', b'\r', input.rest()).is_some();
        if has_whole_line || !input.more()? {
            break sample?;
        }
    };
    let header = if input.source.dialect.header.is_empty() {
        own_header(input, &sample, shape, run)?
    } else {
        given_header(input, &sample)?
    };
    Ok((sample.syntax, header))
}

fn given_header(input: &mut Input, sample: &FirstRows) -> Result<Header, Failure> {
    let names = &input.source.dialect.header;
    let first = &sample.lines[0];
    let folded = |name: &String| name.to_lowercase();
    if first.cells.iter().map(folded).eq(names.iter().map(folded)) {
        sample.pass(0, input)?;
    }
    Ok(Header {
        is_given: true,
        ..header_of(names, first, &sample.lines, sample.syntax)
    })
}

fn own_header(
    input: &mut Input,
    sample: &FirstRows,
    shape: &Shape,
    run: &Run,
) -> Result<Header, Failure> {
    let index = sample.header_row(shape).unwrap_or(0);
    let line = &sample.lines[index];
    let place = input.source.place(line.number);
    if line
        .cells
        .iter()
        .any(|name| name.contains(char::REPLACEMENT_CHARACTER))
    {
        return Err(cell::not_text().at(place));
    }
    if shape.finds_key_in(&line.cells) {
        refuse_lost_rows(input, &sample.lines[..index], line, shape)?;
        if index > 0 {
            let rows = count(index as u64, "row");
            run.note(format!("{place} is the header; skipped {rows} above it"));
        }
    } else if shape.key_fields().is_empty() {
        return Err(Failure::usage("this looks like a row, not a header")
            .at(place)
            .fix("name the columns with --header, as in --header id,name,price"));
    }
    sample.pass(index, input)?;
    Ok(header_of(
        &line.cells,
        line,
        &sample.lines[index + 1..],
        sample.syntax,
    ))
}

/// Refuses to take a row of data for the header or for a title.
fn refuse_lost_rows(
    input: &Input,
    titles: &[HeaderLine],
    header: &HeaderLine,
    shape: &Shape,
) -> Result<(), Failure> {
    let is_number = |text: &String| json::is_number(text.as_bytes());
    let key_fields = shape.key_fields();
    let is_keyed_by_data = !key_fields.is_empty() && key_fields.iter().all(is_number);
    if is_keyed_by_data && !header.counts_columns() {
        return Err(Failure::usage("this looks like a row, not a header")
            .at(input.source.place(header.number))
            .fix("name the columns with --header, as in --header id,name,price, and use those names in --key"));
    }
    let looks_like_data = |line: &&HeaderLine| line.filled() > 1 && is_number(&line.cells[0]);
    if let Some(row) = titles.iter().find(looks_like_data) {
        let message = format!(
            "this looks like a row, but the header is below it, on line {}",
            header.number
        );
        return Err(Failure::usage(message)
            .at(input.source.place(row.number))
            .fix(
                "move the header to the top, or name the columns with --header if there is none",
            ));
    }
    Ok(())
}

/// The header for `names`, as wide as `rows` are if they differ only by trailing separators.
fn header_of(names: &[String], first: &HeaderLine, rows: &[HeaderLine], syntax: Syntax) -> Header {
    let last_named = names.iter().rposition(|name| !name.is_empty());
    let named = last_named.map_or(0, |last| last + 1);
    let mut width = commonest_width(rows, names.len());
    let spills = |line: &HeaderLine| {
        line.cells.len() == width && line.cells.iter().skip(named).any(|cell| !cell.is_empty())
    };
    if width < named || rows.iter().any(spills) {
        width = names.len();
    }
    let mut names = names.to_vec();
    names.resize(width, String::new());
    Header {
        line: first.number,
        is_given: false,
        is_quoted: first.is_quoted,
        names,
        width,
        decimal_commas: syntax.delimiter == b';',
    }
}
