//! A date as a row or a payload holds it, to the nanosecond, and reading one from a cell.

use super::{DateFields, SECOND, Stamp, Zone, fields, parse_offset, wall_from_fields};

const NANOS_IN_MILLI: i64 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// What a calendar and a clock show. A time of day alone is on 1970-01-01.
    pub fields: DateFields,
    /// Seconds east of UTC, if the moment says where its clock hangs.
    pub offset: Option<i32>,
    pub parts: Parts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parts {
    Date,
    Time,
    DateAndTime,
}

/// How to read `03/04/2024`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DayOrder {
    #[default]
    Unknown,
    DayFirst,
    MonthFirst,
}

/// Why a cell is not a date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadDate {
    Unreadable,
    AmbiguousOrder,
    SpreadsheetSerial,
    /// MySQL's `0000-00-00`.
    Zero,
}

impl Moment {
    /// `None` for a day or a time that does not exist.
    #[inline]
    pub fn new(fields: DateFields, offset: Option<i32>, parts: Parts) -> Option<Moment> {
        let is_surely_real = matches!(
            fields,
            [
                0..=9999,
                1..=12,
                1..=28,
                0..24,
                0..60,
                0..60,
                0..1_000_000_000
            ]
        );
        if !is_surely_real && (fields[0] > 9999 || wall_from_fields(fields).is_none()) {
            return None;
        }
        Some(Moment {
            fields,
            offset,
            parts,
        })
    }

    /// A clock time with no zone, given as [`super::Stamp::Wall`] counts it.
    pub fn from_wall(wall: i64) -> Moment {
        Moment {
            fields: fields(wall),
            offset: None,
            parts: Parts::DateAndTime,
        }
    }

    pub fn from_epoch(seconds: i64, nanos: i64) -> Option<Moment> {
        let mut fields = fields(seconds.checked_mul(SECOND)?);
        fields[6] = nanos;
        Moment::new(fields, Some(0), Parts::DateAndTime)
    }

    /// Seconds, decimal seconds or milliseconds since the epoch, told apart by their size.
    pub fn from_epoch_text(text: &[u8]) -> Option<Moment> {
        let mut reader = DateReader { rest: text };
        let sign = if reader.take("-") { -1 } else { 1 };
        let (whole, digits) = reader.number(13)?;
        let nanos = reader.fraction();
        if !reader.rest.is_empty() {
            return None;
        }
        match digits {
            // With a minus, it is as likely to be milliseconds in late 1969.
            9..=10 if sign > 0 => Moment::from_epoch(whole, nanos),
            11.. => {
                let millis = sign * whole;
                let nanos = millis.rem_euclid(SECOND) * NANOS_IN_MILLI;
                Moment::from_epoch(millis.div_euclid(SECOND), nanos)
            }
            _ => None,
        }
    }

    /// Reads the ISO, SQL, slash and epoch spellings that databases and spreadsheets export.
    #[inline]
    pub fn parse(text: &[u8], order: DayOrder) -> Result<Moment, BadDate> {
        match Moment::from_sql(text) {
            Some(moment) => Ok(moment),
            None => Moment::parse_any(text, order),
        }
    }

    /// `2024-03-15 10:20:31`, which nearly every cell is, and so has a quick way of its own.
    #[inline]
    fn from_sql(text: &[u8]) -> Option<Moment> {
        let text: &[u8; 19] = text.try_into().ok()?;
        let marks = [text[4], text[7], text[10], text[13], text[16]];
        let digits: u8 = text
            .iter()
            .map(|byte| u8::from(byte.is_ascii_digit()))
            .sum();
        if digits != 14 || !matches!(&marks, b"-- ::" | b"--T::") {
            return None;
        }
        let two_digits = |at: usize| i64::from((text[at] - b'0') * 10 + (text[at + 1] - b'0'));
        let year = two_digits(0) * 100 + two_digits(2);
        let fields = [
            year,
            two_digits(5),
            two_digits(8),
            two_digits(11),
            two_digits(14),
            two_digits(17),
            0,
        ];
        if year == 0 {
            return None;
        }
        Moment::new(fields, None, Parts::DateAndTime)
    }

    fn parse_any(text: &[u8], order: DayOrder) -> Result<Moment, BadDate> {
        let text = text.trim_ascii();
        if text.starts_with(b"-") {
            return Moment::from_epoch_text(text).ok_or(BadDate::Unreadable);
        }
        let mut reader = DateReader { rest: text };
        let (first, digits) = reader.number(13).ok_or(BadDate::Unreadable)?;
        let mut parts = Parts::DateAndTime;
        let [year, month, day] = match (reader.rest.first(), digits) {
            (Some(b':'), _) => {
                reader.rest = text;
                parts = Parts::Time;
                [1970, 1, 1]
            }
            (None | Some(b'.' | b','), 5) => return Err(BadDate::SpreadsheetSerial),
            (None, 8) => [first / 10_000, first / 100 % 100, first % 100],
            (None | Some(b'.'), 9..) => {
                return Moment::from_epoch_text(text).ok_or(BadDate::Unreadable);
            }
            (_, 4) => reader.month_and_day(first).ok_or(BadDate::Unreadable)?,
            _ => reader.year_last(first, order)?,
        };
        if year == 0 {
            return Err(BadDate::Zero);
        }
        let mut fields = [year, month, day, 0, 0, 0, 0];
        if reader.rest.is_empty() {
            return Moment::new(fields, None, Parts::Date).ok_or(BadDate::Unreadable);
        }
        let clock = reader.clock().ok_or(BadDate::Unreadable)?;
        fields[3..].copy_from_slice(&clock);
        let offset = reader.offset()?;
        Moment::new(fields, offset, parts).ok_or(BadDate::Unreadable)
    }

    /// The clock time, as [`super::Stamp::Wall`] counts it.
    pub fn wall(&self) -> i64 {
        wall_from_fields(self.fields).unwrap_or(0)
    }

    pub fn stamp(&self) -> Stamp {
        self.instant()
            .map_or(Stamp::Wall(self.wall()), Stamp::Instant)
    }

    pub fn nanos(&self) -> i64 {
        self.fields[6]
    }

    /// Milliseconds since the epoch, if the moment has an offset.
    pub fn instant(&self) -> Option<i64> {
        Some(self.wall() - i64::from(self.offset?) * SECOND)
    }

    /// The same date, read in the Julian calendar if it is before that ended in 1582.
    pub fn read_as_julian(self) -> Moment {
        let [year, month, day, ..] = self.fields;
        if [year, month, day] >= [1582, 10, 15] {
            return self;
        }
        let centuries = (year - i64::from(month < 3)).div_euclid(100);
        let days_behind = centuries - centuries.div_euclid(4) - 2;
        let mut fields = fields(self.wall() + days_behind * super::DAY);
        fields[6] = self.nanos();
        Moment { fields, ..self }
    }

    /// The same clock time, taken to be in `zone`.
    pub fn placed_in(self, zone: &Zone) -> Moment {
        let wall = self.wall();
        Moment {
            offset: Some(((wall - zone.instant(wall)) / SECOND) as i32),
            ..self
        }
    }

    /// What a clock in `zone` shows at this instant. A moment with no offset stays as it is.
    pub fn seen_in(self, zone: &Zone) -> Moment {
        let Some(instant) = self.instant() else {
            return self;
        };
        let offset = zone.offset(instant);
        let mut fields = fields(instant + i64::from(offset) * SECOND);
        fields[6] = self.nanos();
        Moment {
            fields,
            offset: Some(offset),
            parts: self.parts,
        }
    }
}

/// Takes the parts of a date off the front of a text.
pub(super) struct DateReader<'a> {
    pub rest: &'a [u8],
}

impl DateReader<'_> {
    /// A run of up to `most` digits, and its length.
    pub fn number(&mut self, most: usize) -> Option<(i64, usize)> {
        let mut value = 0;
        let mut digits = 0;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.rest
            && digits < most
        {
            value = value * 10 + i64::from(digit - b'0');
            digits += 1;
            self.rest = rest;
        }
        (digits > 0).then_some((value, digits))
    }

    #[inline]
    pub fn take(&mut self, text: &str) -> bool {
        match self.rest.strip_prefix(text.as_bytes()) {
            Some(rest) => {
                self.rest = rest;
                true
            }
            None => false,
        }
    }

    /// The nanoseconds of `.678`, or 0 if no fraction comes next.
    pub fn fraction(&mut self) -> i64 {
        let [b'.', b'0'..=b'9', ..] = self.rest else {
            return 0;
        };
        self.rest = &self.rest[1..];
        let (value, digits) = self.number(9).unwrap_or_default();
        while let [b'0'..=b'9', rest @ ..] = self.rest {
            self.rest = rest;
        }
        value * 10_i64.pow(9 - digits as u32)
    }

    fn month_and_day(&mut self, year: i64) -> Option<[i64; 3]> {
        let marks = match self.rest.first()? {
            b'-' => ["-", "-", ""],
            b'/' => ["/", "/", ""],
            b'.' => [".", ".", ""],
            _ => ["年", "月", "日"],
        };
        let month = self.number_after(marks[0])?;
        let day = self.number_after(marks[1])?;
        self.take(marks[2]);
        Some([year, month, day])
    }

    fn number_after(&mut self, mark: &str) -> Option<i64> {
        if !self.take(mark) {
            return None;
        }
        Some(self.number(2)?.0)
    }

    fn year_last(&mut self, first: i64, order: DayOrder) -> Result<[i64; 3], BadDate> {
        let mark = match self.rest.first() {
            Some(b'/') => "/",
            Some(b'-') => "-",
            _ => ".",
        };
        let second = self.number_after(mark).ok_or(BadDate::Unreadable)?;
        self.take(mark);
        let Some((year, 4)) = self.number(4) else {
            return Err(BadDate::Unreadable);
        };
        match order {
            DayOrder::DayFirst => Ok([year, second, first]),
            DayOrder::MonthFirst => Ok([year, first, second]),
            // Nobody puts the month first with dots.
            DayOrder::Unknown if first > 12 || first == second || mark == "." => {
                Ok([year, second, first])
            }
            DayOrder::Unknown if second > 12 => Ok([year, first, second]),
            DayOrder::Unknown => Err(BadDate::AmbiguousOrder),
        }
    }

    /// Hour, minute, second and nanosecond.
    fn clock(&mut self) -> Option<[i64; 4]> {
        if let [b' ' | b'T' | b't', rest @ ..] | [b',', b' ', rest @ ..] = self.rest {
            self.rest = rest.trim_ascii_start();
        }
        let mut hour = self.number(2)?.0;
        let minute = self.number_after(":")?;
        let mut second = 0;
        if self.rest.starts_with(b":") {
            second = self.number_after(":")?;
        }
        let nanos = self.fraction();
        self.rest = self.rest.trim_ascii_start();
        if let [half @ (b'A' | b'a' | b'P' | b'p'), b'M' | b'm', rest @ ..] = self.rest
            && (1..=12).contains(&hour)
        {
            hour %= 12;
            if half.eq_ignore_ascii_case(&b'p') {
                hour += 12;
            }
            self.rest = rest.trim_ascii_start();
        }
        Some([hour, minute, second, nanos])
    }

    /// The offset that ends the text, if there is one.
    fn offset(&self) -> Result<Option<i32>, BadDate> {
        // Java's ZonedDateTime appends the zone's name.
        let text = self.rest.split(|byte| *byte == b'[').next();
        match text.unwrap_or_default() {
            b"" => Ok(None),
            b"Z" | b"z" | b"UTC" | b"GMT" => Ok(Some(0)),
            text => {
                let offset = str::from_utf8(text).ok().and_then(parse_offset);
                offset.map(Some).ok_or(BadDate::Unreadable)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Moment, BadDate> {
        Moment::parse(text.as_bytes(), DayOrder::Unknown)
    }

    #[test]
    fn exported_spellings_read_the_same() {
        for text in [
            "2024-03-15 22:20:00",
            "2024-03-15T22:20",
            "2024/3/15 22:20",
            "15/03/2024 22:20:00",
            "3/15/2024 10:20:00 PM",
            "15.03.2024 22:20",
            "2024年3月15日 22:20",
            " 2024-03-15 22:20:00.000000 ",
        ] {
            let moment = read(text).unwrap();
            assert_eq!(moment.fields, [2024, 3, 15, 22, 20, 0, 0], "{text}");
            assert_eq!(moment.offset, None);
        }
        for text in [
            "2024-03-15 22:20:00.5+08",
            "2024-03-15T14:20:00.500Z",
            "1710512400.5",
            "1710512400500",
        ] {
            assert_eq!(read(text).unwrap().instant(), Some(1_710_512_400_500));
        }
        for text in ["-315619200500", "1959-12-31T23:59:59.5Z"] {
            assert_eq!(read(text).unwrap().instant(), Some(-315_619_200_500));
        }
        assert_eq!(read("20240315").unwrap().parts, Parts::Date);
        assert_eq!(read("09:30:00").unwrap().parts, Parts::Time);
    }

    #[test]
    fn the_quick_way_agrees_with_the_general_one() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut taken = 0;
        for _ in 0..20_000 {
            let mut text = *b"2024-02-28 13:20:59";
            for _ in 0..2 {
                text[rng.usize(..text.len())] = *rng.choice(b"0123456789-:T /").unwrap();
            }
            if let Some(quick) = Moment::from_sql(&text) {
                assert_eq!(Moment::parse_any(&text, DayOrder::Unknown), Ok(quick));
                assert!(wall_from_fields(quick.fields).is_some());
                taken += 1;
            }
        }
        assert!(taken > 1000);
    }

    #[test]
    fn doubtful_dates_say_why() {
        assert_eq!(read("03/04/2024"), Err(BadDate::AmbiguousOrder));
        assert_eq!(read("45366.43"), Err(BadDate::SpreadsheetSerial));
        assert_eq!(read("45366"), Err(BadDate::SpreadsheetSerial));
        assert_eq!(read("0000-00-00 00:00:00"), Err(BadDate::Zero));
        for text in [
            "2024-02-30",
            "3/15/24",
            "soon",
            "2024-03-15 25:00",
            "7",
            "-2678400000",
        ] {
            assert_eq!(read(text), Err(BadDate::Unreadable), "{text}");
        }
        let april = Moment::parse(b"03/04/2024", DayOrder::DayFirst).unwrap();
        assert_eq!(april.fields[1], 4);
    }
}
