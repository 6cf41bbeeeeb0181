//! CSV of `time,key`. A header may put the two columns anywhere among others.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use super::format::{Format, Keys, Parsed, Suggestion, split_at_id};
use super::lines::Line;
use super::stamp::{self, Calendar, Stamp, Unit};

pub const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
/// Words in the name of the key's column, the likeliest first.
const KEY_WORDS: [&str; 5] = ["key", "url", "uri", "path", "id"];
const TIME_WORDS: [&str; 5] = ["timestamp", "time", "ts", "datetime", "at"];
const MOST_COLUMNS: usize = 256;

pub struct Csv {
    reader: Reader,
    /// The cells of the last line, end to end, and where each ends.
    cells: Vec<u8>,
    ends: Vec<usize>,
    columns: usize,
    calendar: Calendar,
    /// The number of its line.
    first_row: u64,
    time_column: usize,
    /// Unknown if several columns could be the key.
    key_column: Option<usize>,
    unit: Unit,
}

/// The first column with one of `words` in its name.
fn column_named(header: &[Vec<String>], words: &[&str]) -> Option<usize> {
    words.iter().find_map(|word| {
        header
            .iter()
            .position(|name| name.iter().any(|part| part == word))
    })
}

impl Csv {
    /// Works out the columns from the start of a file.
    pub fn fitted(separator: u8, head: &[Line]) -> Option<Csv> {
        let mut csv = Csv {
            reader: ReaderBuilder::new().delimiter(separator).build(),
            cells: Vec::new(),
            ends: vec![0; MOST_COLUMNS],
            columns: 0,
            calendar: Calendar::default(),
            first_row: 0,
            time_column: 0,
            key_column: None,
            unit: Unit::Seconds,
        };
        // The header is the last line before the first that has a time. A title may be above it.
        let mut header = Vec::new();
        for line in head {
            csv.split(&line.text);
            let times: Vec<usize> = (0..csv.columns)
                .filter(|column| csv.time(*column).is_some())
                .collect();
            if csv.columns >= 2 && !times.is_empty() {
                csv.choose_columns(&header, &times);
                csv.first_row = line.number;
                return Some(csv);
            }
            if csv.columns >= 2 {
                header = csv.names();
            }
        }
        None
    }

    /// The words of each cell.
    fn names(&self) -> Vec<Vec<String>> {
        let words = |column| {
            let name = String::from_utf8_lossy(self.cell(column));
            let name = heck::AsSnakeCase(name).to_string();
            name.split('_').map(str::to_owned).collect()
        };
        (0..self.columns).map(words).collect()
    }

    /// `times` are the columns of the first row that could be its time.
    fn choose_columns(&mut self, header: &[Vec<String>], times: &[usize]) {
        let mut names = header.to_vec();
        names.resize(self.columns, Vec::new());
        let candidates: Vec<Vec<String>> =
            times.iter().map(|column| names[*column].clone()).collect();
        let named = column_named(&candidates, &TIME_WORDS).map(|index| times[index]);
        // Any id could be a number of seconds, but only a time looks like a date or the epoch's.
        let dated = times.iter().copied().find(|column| self.is_dated(*column));
        self.time_column = named.or(dated).unwrap_or(times[0]);

        let time_name = std::mem::take(&mut names[self.time_column]);
        if time_name
            .iter()
            .any(|word| word == "ms" || word == "millis")
        {
            self.unit = Unit::Millis;
        }
        self.key_column = column_named(&names, &KEY_WORDS);
        if self.key_column.is_none() && (self.columns == 2 || header.is_empty()) {
            self.key_column = Some(usize::from(self.time_column == 0));
        }
    }

    fn is_dated(&mut self, column: usize) -> bool {
        const YEAR_2001: i64 = 1_000_000_000 * stamp::MICROS_A_SECOND;
        self.time(column)
            .is_some_and(|stamp| stamp.micros >= YEAR_2001)
    }

    pub fn knows_key(&self) -> bool {
        self.key_column.is_some()
    }

    fn split(&mut self, line: &[u8]) {
        self.reader.reset();
        self.cells.resize(line.len() + 1, 0);
        let (_, _, written, ended) = self
            .reader
            .read_record(line, &mut self.cells, &mut self.ends);
        // Empty input tells the reader that the last cell is over.
        let (result, _, _, last) =
            self.reader
                .read_record(&[], &mut self.cells[written..], &mut self.ends[ended..]);
        self.columns = match result {
            ReadRecordResult::Record => ended + last,
            _ => ended,
        };
    }

    fn span(&self, column: usize) -> std::ops::Range<usize> {
        match column {
            _ if column >= self.columns => 0..0,
            0 => 0..self.ends[0],
            _ => self.ends[column - 1]..self.ends[column],
        }
    }

    fn cell(&self, column: usize) -> &[u8] {
        self.cells[self.span(column)].trim_ascii()
    }

    fn time(&mut self, column: usize) -> Option<Stamp> {
        let text = self.cells[self.span(column)].trim_ascii();
        stamp::number(text, self.unit).or_else(|| self.calendar.read(text))
    }
}

impl Format for Csv {
    fn parse(&mut self, line: &[u8], keys: &mut Keys) -> Option<Parsed> {
        self.split(line);
        let stamp = self.time(self.time_column)?;
        if let Some(column) = self.key_column {
            keys.add(|key| key.extend_from_slice(self.cell(column)));
            if keys.is_empty() {
                return None;
            }
        }
        Some(Parsed {
            stamp,
            off_limits: 0..0,
        })
    }

    fn is_heading(&self, line: &Line) -> bool {
        line.number < self.first_row
    }

    fn suggest(&mut self, line: &[u8]) -> Option<Suggestion> {
        self.split(line);
        self.time(self.time_column)?;
        let (stem, id) = split_at_id(self.cell(self.key_column?));
        Some(Suggestion {
            pattern: format!("^({stem}{id})"),
            shown: line.len(),
        })
    }
}
