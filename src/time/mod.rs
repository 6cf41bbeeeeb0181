//! Moments, as milliseconds since the epoch. The only module that knows chrono and jiff.

pub mod duration;
mod moment;
mod pattern;
mod zone;

use chrono::{DateTime, Datelike, NaiveDate, NaiveDateTime, Timelike, Utc};

use crate::error::Failure;
pub use moment::{BadDate, DayOrder, Moment, Parts};
pub use pattern::Pattern;
pub use zone::Zone;

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
pub const YEAR: i64 = 365 * DAY + DAY / 4;

pub fn now() -> i64 {
    Utc::now().timestamp_millis()
}

/// A time as it was written, before any zone is assumed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamp {
    Instant(i64),
    /// What a wall clock showed, counted as though it hung in UTC.
    Wall(i64),
}

impl Stamp {
    pub fn instant(self, zone: &Zone) -> i64 {
        match self {
            Stamp::Instant(ms) => ms,
            Stamp::Wall(wall) => zone.instant(wall),
        }
    }
}

/// Year, month, day, hour, minute, second and nanosecond.
pub type DateFields = [i64; 7];

pub fn wall_from_fields(fields: DateFields) -> Option<i64> {
    let field = |index: usize| u32::try_from(fields[index]).ok();
    let date = NaiveDate::from_ymd_opt(i32::try_from(field(0)?).ok()?, field(1)?, field(2)?)?;
    let time = date.and_hms_nano_opt(field(3)?, field(4)?, field(5)?, field(6)?)?;
    Some(time.and_utc().timestamp_millis())
}

pub fn fields(wall: i64) -> DateFields {
    let t = naive(wall);
    [
        t.year().unsigned_abs().into(),
        t.month().into(),
        t.day().into(),
        t.hour().into(),
        t.minute().into(),
        t.second().into(),
        t.nanosecond().into(),
    ]
}

fn naive(wall: i64) -> NaiveDateTime {
    let limit = if wall < 0 {
        DateTime::<Utc>::MIN_UTC
    } else {
        DateTime::<Utc>::MAX_UTC
    };
    DateTime::from_timestamp_millis(wall)
        .unwrap_or(limit)
        .naive_utc()
}

/// `2030-01-02T03:04:05`, with the given separator and optionally milliseconds.
pub fn wall_text(wall: i64, separator: char, fraction: bool) -> String {
    let [year, month, day, hour, minute, second, nano] = fields(wall);
    let whole =
        format!("{year:04}-{month:02}-{day:02}{separator}{hour:02}:{minute:02}:{second:02}");
    if fraction {
        format!("{whole}.{:03}", nano / 1_000_000)
    } else {
        whole
    }
}

/// `+08:00`.
pub fn offset_text(seconds: i32) -> String {
    let minutes = seconds.abs() / 60;
    format!(
        "{}{:02}:{:02}",
        if seconds < 0 { '-' } else { '+' },
        minutes / 60,
        minutes % 60
    )
}

/// Seconds east of UTC from `+08:00`, `+0800`, `+08` or `+8`.
pub fn parse_offset(text: &str) -> Option<i32> {
    let (sign, rest) = match text.split_at_checked(1)? {
        ("+", rest) => (1, rest),
        ("-", rest) => (-1, rest),
        _ => return None,
    };
    let (hours, minutes) = match rest.split_once(':') {
        Some(parts) => parts,
        None if rest.len() == 4 => rest.split_at_checked(2)?,
        None => (rest, "0"),
    };
    let hours: u8 = hours.parse().ok()?;
    let minutes: u8 = minutes.parse().ok()?;
    (hours <= 18 && minutes < 60)
        .then(|| sign * (i32::from(hours) * 3600 + i32::from(minutes) * 60))
}

/// RFC 3339 in UTC, for JSON output. `None` past the years that RFC 3339 can spell.
pub fn rfc3339(ms: i64) -> Option<String> {
    (0..253_402_300_800_000)
        .contains(&ms)
        .then(|| wall_text(ms, 'T', true) + "Z")
}

/// A moment given as a flag.
pub fn parse_moment(text: &str) -> Result<Stamp, Failure> {
    let moment = Moment::parse(text.as_bytes(), DayOrder::Unknown).ok();
    let moment = moment.filter(|moment| (1980..9970).contains(&moment.fields[0]));
    moment.map(|moment| moment.stamp()).ok_or_else(|| {
        Failure::usage("not a time after 1980")
            .fix("write it as '2030-01-02 10:00' or 2030-01-02T10:00:00+08:00")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iso_forms_read_to_the_millisecond() {
        let instant = Some(Stamp::Instant(1_893_524_645_678));
        for text in [
            "2030-01-01T19:04:05.678Z",
            "2030-01-02T03:04:05.678901+08:00",
            "2030-01-02T03:04:05.678+0800",
            "2030-01-02T03:04:05.678+08:00[Asia/Shanghai]",
            "2030-01-01 14:04:05.678-05",
        ] {
            assert_eq!(parse_moment(text).ok(), instant, "{text}");
        }
        for text in [
            "2030-02-30T00:00",
            "10:00",
            "01-02-2030 10:00",
            "2030-01-02T10",
            "茶 馆",
        ] {
            assert!(parse_moment(text).is_err(), "{text}");
        }
    }

    #[test]
    fn named_zones_follow_daylight_saving() {
        let berlin = Zone::parse("Europe/Berlin").unwrap();
        let at = |text| parse_moment(text).unwrap().instant(&berlin);
        assert_eq!(at("2030-01-02 10:00"), at("2030-01-02T09:00:00Z"));
        assert_eq!(at("2030-07-02 10:00"), at("2030-07-02T08:00:00Z"));
    }
}
