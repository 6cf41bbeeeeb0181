//! CSV of `time,key`. A header may put the two columns anywhere among others.

use std::net::IpAddr;
use std::ops::Range;
use std::sync::LazyLock;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use regex::bytes::Regex;

use super::format::{LineKeys, LogFormat, Parsed, Suggestion, split_at_id};
use super::lines::TraceLine;
use super::stamp::{self, Calendar, LogTime, MICROS_A_SECOND, Unit, YEAR_2001};
use crate::error::Failure;

pub const SEPARATORS: [u8; 4] = [b'\t', b';', b'|', b','];
/// Words in the name of the key's column, the likeliest first.
const KEY_WORDS: [&str; 5] = ["key", "url", "uri", "path", "id"];
const TIME_WORDS: [&str; 7] = [
    "timestamp",
    "time",
    "ts",
    "datetime",
    "at",
    "date",
    "seconds",
];
const MOST_COLUMNS: usize = 256;
/// A spreadsheet counts days from 1900. These are the years 2009 to 2050.
const SPREADSHEET_DAYS: Range<i64> = 40_000..55_000;

/// What a date or a time of day looks like, whether or not it can be read.
static LIKE_A_TIME: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = r"^\d{1,4}[/.-]\w{1,9}[/.-]\d{2,4}($|[ T:])|(^|[ T])\d\d?:\d\d:\d\d";
    Regex::new(shapes).expect("a valid pattern")
});
/// Log4j's and Python's `10:00:00,123 INFO`, whose comma separates nothing.
static LOGGED_TEXT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r":\d\d,\d{3}\]? +\S").expect("a valid pattern"));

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
    /// Where the date has a column of its own.
    date_column: Option<usize>,
    /// Unknown if several columns could be the key.
    key_column: Option<usize>,
    unit: Unit,
    /// The header says what the numbers count.
    unit_is_named: bool,
    /// The least and the greatest time so far.
    earliest: i64,
    latest: i64,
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
    fn new(separator: u8) -> Csv {
        Csv {
            reader: ReaderBuilder::new().delimiter(separator).build(),
            cells: Vec::new(),
            ends: vec![0; MOST_COLUMNS],
            columns: 0,
            calendar: Calendar::default(),
            first_row: 0,
            time_column: 0,
            key_column: None,
            date_column: None,
            unit: Unit::Seconds,
            unit_is_named: false,
            earliest: i64::MAX,
            latest: i64::MIN,
        }
    }

    /// Works out the columns from the start of a file.
    pub fn fitted(separator: u8, head: &[TraceLine]) -> Option<Csv> {
        let mut csv = Csv::new(separator);
        // The header is the last line before the first that has a time. A title may be above it.
        let mut header = Vec::new();
        for line in head {
            csv.split(&line.text);
            csv.date_column = None;
            if separator == b',' && LOGGED_TEXT.is_match(&line.text) {
                return None;
            }
            if csv.has_clock() {
                csv.date_column = (0..csv.columns).find(|column| stamp::is_date(csv.cell(*column)));
            }
            let times: Vec<usize> = (0..csv.columns)
                .filter(|column| csv.time(*column).is_some())
                .collect();
            if csv.columns >= 2 && !times.is_empty() {
                csv.choose_columns(&header, &times);
                csv.first_row = line.number;
                // Other cells were tried as dates too.
                csv.calendar = Calendar::default();
                return csv.has_the_time(&header).then_some(csv);
            }
            if csv.columns >= 2 {
                header = csv.names();
            }
        }
        None
    }

    fn has_clock(&self) -> bool {
        (0..self.columns).any(|column| stamp::time_of_day(self.cell(column)).is_some())
    }

    /// Any number could be seconds. It is not the time if the header calls it an id, or if another
    /// column is meant to be the time and cannot be read.
    fn has_the_time(&mut self, header: &[Vec<String>]) -> bool {
        let own_name = header
            .get(self.time_column..=self.time_column)
            .unwrap_or_default();
        if self.is_dated(self.time_column) || column_named(own_name, &TIME_WORDS).is_some() {
            return true;
        }
        if self.unit_is_named {
            return true;
        }
        let is_meant =
            |column| LIKE_A_TIME.is_match(self.cell(column)) || stamp::is_date(self.cell(column));
        column_named(own_name, &KEY_WORDS).is_none()
            && column_named(header, &TIME_WORDS).is_none()
            && !(0..self.columns).any(is_meant)
    }

    /// With no header the key is the second column, unless that is plainly a client or a method.
    fn could_be_key(&self, column: usize) -> bool {
        let cell = String::from_utf8_lossy(self.cell(column));
        let is_url = |column| self.cell(column).starts_with(b"/");
        cell.parse::<IpAddr>().is_err() && (is_url(column) || !(0..self.columns).any(is_url))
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
        let says = |words: &[&str]| time_name.iter().any(|word| words.contains(&word.as_str()));
        if says(&["ms", "millis"]) {
            self.unit = Unit::Millis;
        }
        self.unit_is_named = says(&["ms", "millis", "s", "sec", "secs", "seconds"]);
        self.key_column = column_named(&names, &KEY_WORDS);
        if self.key_column.is_some() {
            return;
        }
        let others: Vec<usize> = (0..self.columns)
            .filter(|column| *column != self.time_column && Some(*column) != self.date_column)
            .collect();
        self.key_column = match others[..] {
            [only] => Some(only),
            [first, ..] if header.is_empty() && self.could_be_key(first) => Some(first),
            _ => None,
        };
    }

    fn is_dated(&mut self, column: usize) -> bool {
        self.time(column)
            .is_some_and(|stamp| stamp.micros >= YEAR_2001)
    }

    /// Whether a line has a date and no time of day.
    pub fn has_bare_date(separator: u8, line: &[u8]) -> bool {
        let mut csv = Csv::new(separator);
        csv.split(line);
        !csv.has_clock() && (0..csv.columns).any(|column| stamp::is_date(csv.cell(column)))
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

    fn span(&self, column: usize) -> Range<usize> {
        match column {
            _ if column >= self.columns => 0..0,
            0 => 0..self.ends[0],
            _ => self.ends[column - 1]..self.ends[column],
        }
    }

    fn cell(&self, column: usize) -> &[u8] {
        self.cells[self.span(column)].trim_ascii()
    }

    fn time(&mut self, column: usize) -> Option<LogTime> {
        let text = self.cells[self.span(column)].trim_ascii();
        if let Some(date_column) = self.date_column {
            let date = self.cells[self.span(date_column)].trim_ascii();
            return self.calendar.read_parts(date, text);
        }
        stamp::number(text, self.unit).or_else(|| self.calendar.read(text))
    }
}

impl LogFormat for Csv {
    fn parse(&mut self, line: &[u8], keys: &mut LineKeys) -> Option<Parsed> {
        self.split(line);
        let stamp = self.time(self.time_column)?;
        self.earliest = self.earliest.min(stamp.micros);
        self.latest = self.latest.max(stamp.micros);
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

    fn objection(&self) -> Option<Failure> {
        let first = self.earliest / MICROS_A_SECOND;
        let last = self.latest / MICROS_A_SECOND;
        if self.unit_is_named || !SPREADSHEET_DAYS.contains(&first) || last - first > 30 {
            return self.calendar.objection();
        }
        let message = format!(
            "times such as {first} look like a spreadsheet's serial numbers, which count days"
        );
        Some(Failure::usage(message).fix(
            "format the column as yyyy-mm-dd hh:mm:ss.000 and save it again; if they are seconds, name the column seconds in a header",
        ))
    }

    fn is_heading(&mut self, line: &TraceLine) -> bool {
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
