//! Finds a CSV file's delimiter and its header, below any title rows.

use std::cmp::Reverse;

use super::csv::Reader;
use super::input::Input;
use crate::error::Failure;
use crate::json;
use crate::source::Shape;
use crate::source::block::{Block, Form, Header};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down the header may be.
const SAMPLE_ROWS: usize = 50;

struct Line {
    number: u64,
    cells: Vec<String>,
}

impl Line {
    fn read(input: &mut Input, reader: &mut Reader) -> Result<Option<Line>, Failure> {
        let mut block = Block::new(Form::Json);
        if !reader.record(input, &mut block)? {
            return Ok(None);
        }
        let text = |cell| {
            String::from_utf8_lossy(&block.bytes[cell])
                .trim()
                .to_owned()
        };
        Ok(Some(Line {
            number: block.records[0].line,
            cells: block.fields.iter().cloned().map(text).collect(),
        }))
    }

    fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// The first rows as one delimiter would cut them, without consuming anything. It fails only if
/// not even one row can be read.
fn sample(input: &Input, delimiter: u8) -> Result<Vec<Line>, Failure> {
    let mut copy = Input::over(input.source, input.rest(), input.line);
    let (mut reader, mut lines) = (Reader::new(delimiter), Vec::new());
    while lines.len() < SAMPLE_ROWS {
        match Line::read(&mut copy, &mut reader) {
            Ok(Some(line)) => lines.extend((line.filled() > 0).then_some(line)),
            Err(failure) if lines.is_empty() => return Err(failure),
            _ => break,
        }
    }
    Ok(lines)
}

/// The number of cells that most of `lines` have. A tie goes to `usual`, then to the wider.
fn commonest_width(lines: &[Line], usual: usize) -> usize {
    let votes = |width: usize| {
        lines
            .iter()
            .filter(|line| line.cells.len() == width)
            .count()
    };
    let widths = lines.iter().map(|line| line.cells.len());
    widths
        .max_by_key(|width| (votes(*width), *width == usual, *width))
        .unwrap_or(usual)
}

/// The first row that names the key's fields and is not a mere title beside a later one that does
/// or, failing that, the first full row.
fn best_row(lines: &[Line], shape: &Shape) -> Option<(usize, bool)> {
    let named = || {
        lines
            .iter()
            .enumerate()
            .filter(|(_, line)| shape.finds_key_in(&line.cells))
    };
    let widest = named().map(|(_, line)| line.filled()).max().unwrap_or(0);
    let first = named().find(|(_, line)| 2 * line.filled() > widest);
    first.map(|(index, _)| (index, true)).or_else(|| {
        let width = commonest_width(lines, 0);
        let full = lines
            .iter()
            .filter(|line| line.cells.len() == width)
            .map(Line::filled)
            .max()?;
        Some((lines.iter().position(|line| line.filled() >= full)?, false))
    })
}

/// Excel's `sep=;` line.
fn declared_delimiter(input: &mut Input) -> Option<u8> {
    let line = input
        .rest()
        .split(|byte| matches!(byte, b'\r' | b'\n'))
        .next()?;
    let bare = line.strip_prefix(b"\"").unwrap_or(line);
    let (word, rest) = bare.split_at_checked(4)?;
    let delimiter = *rest
        .first()
        .filter(|byte| word.eq_ignore_ascii_case(b"sep=") && byte.is_ascii())?;
    input.consume(line.len());
    Some(delimiter)
}

/// Leaves `input` just after the header.
pub fn find(
    input: &mut Input,
    given: Option<u8>,
    shape: &Shape,
) -> Result<(Reader, Header), Failure> {
    let known = declared_delimiter(input);
    let candidates = given
        .or(known)
        .map_or(DELIMITERS.to_vec(), |delimiter| vec![delimiter]);
    let mut unreadable = None;
    let judged = candidates
        .iter()
        .enumerate()
        .filter_map(|(preference, delimiter)| {
            let lines = sample(input, *delimiter)
                .map_err(|failure| unreadable = Some(failure))
                .ok()?;
            let (index, named) = best_row(&lines, shape)?;
            Some((
                (named, lines[index].filled(), Reverse(preference)),
                *delimiter,
                lines,
                index,
            ))
        });
    let (delimiter, lines, index) = match (judged.max_by_key(|candidate| candidate.0), unreadable) {
        (Some(((false, ..), ..)), Some(failure)) => return Err(failure),
        (Some((_, delimiter, lines, index)), _) => (delimiter, lines, index),
        (None, _) => (candidates[0], Vec::new(), 0),
    };

    let mut reader = Reader::new(delimiter);
    let wanted = lines.get(index).map_or(0, |line| line.number);
    let header = loop {
        match Line::read(input, &mut reader)? {
            Some(line) if line.number >= wanted && line.filled() > 0 => break line,
            Some(_) => {}
            None => {
                return Err(input
                    .error("there is no header")
                    .fix("check the export that made it"));
            }
        }
    };
    let at =
        |line: &Line, message: &str| Failure::usage(message).at(input.source.place(line.number));
    if header
        .cells
        .iter()
        .any(|name| name.contains(char::REPLACEMENT_CHARACTER))
    {
        return Err(crate::source::cell::not_text().at(input.source.place(header.number)));
    }
    let looks_like_data = |line: &&Line| {
        let starts_with_number = json::is_number(line.cells[0].as_bytes());
        line.filled() > 1 && starts_with_number
    };
    if let Some(row) = lines[..index]
        .iter()
        .find(looks_like_data)
        .filter(|_| shape.finds_key_in(&header.cells))
    {
        let message = format!(
            "this looks like a row, but the header is below it, on line {}",
            header.number
        );
        return Err(at(row, &message).fix("move the header to the top"));
    }

    let named = header
        .cells
        .iter()
        .rposition(|name| !name.is_empty())
        .map_or(0, |last| last + 1);
    let below = lines.get(index + 1..).unwrap_or_default();
    let mut width = commonest_width(below, header.cells.len());
    let spills = |line: &Line| {
        line.cells.len() == width && line.cells.iter().skip(named).any(|cell| !cell.is_empty())
    };
    if width < named || below.iter().any(spills) {
        width = header.cells.len();
    }
    let mut names = header.cells;
    names.resize(width, String::new());
    Ok((
        reader,
        Header {
            line: header.number,
            titles: index,
            names,
            width,
            decimal_commas: delimiter == b';',
        },
    ))
}
