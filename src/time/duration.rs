//! Lengths of time as people type and read them.

use std::time::Duration;

use super::{DAY, HOUR, MINUTE, SECOND, YEAR};
use crate::error::Failure;

/// `200ms`, `30s`, `1h30m`, `1.5h`; a bare number is seconds.
///
/// Units are lower case only, because `5M` is minutes to some people and months to others.
pub fn parse(text: &str) -> Result<Duration, Failure> {
    let bad =
        || Failure::usage("not a duration").fix("write it as 200ms, 30s, 5m, 24h, 7d or 1h30m");
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.trim();
    let bare = rest.chars().all(numeric);
    let mut seconds = 0.0;
    loop {
        let (amount, tail) = rest.split_at(rest.find(|c| !numeric(c)).unwrap_or(rest.len()));
        let (unit, tail) = tail.split_at(tail.find(numeric).unwrap_or(tail.len()));
        let scale = match unit.trim() {
            "" if bare => 1.0,
            "us" => 1e-6,
            "ms" => 1e-3,
            "s" | "sec" => 1.0,
            "m" | "min" => 60.0,
            "h" => 3600.0,
            "d" => 86_400.0,
            _ => return Err(bad()),
        };
        seconds += amount.parse::<f64>().map_err(|_| bad())? * scale;
        rest = tail;
        if rest.is_empty() {
            break;
        }
    }
    if seconds > (100 * YEAR / SECOND) as f64 {
        return Err(Failure::usage("longer than 100 years").fix("a bare number is in seconds"));
    }
    Ok(Duration::from_micros((seconds * 1e6).round() as u64))
}

/// As [`parse`], for lengths that Redis or a socket would refuse to be zero.
pub fn parse_positive(text: &str) -> Result<Duration, Failure> {
    match parse(text)? {
        short if short.as_millis() == 0 => Err(Failure::usage("must be at least 1ms")),
        duration => Ok(duration),
    }
}

pub fn millis(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(i64::MAX)
}

/// The two largest units: `12m`, `1h30m`, `250ms`.
pub fn show(ms: i64) -> String {
    const UNITS: [(i64, &str); 6] = [
        (YEAR, "y"),
        (DAY, "d"),
        (HOUR, "h"),
        (MINUTE, "m"),
        (SECOND, "s"),
        (1, "ms"),
    ];
    let ms = ms.saturating_abs();
    let Some(at) = UNITS[..5].iter().position(|(size, _)| ms >= *size) else {
        return format!("{ms}ms");
    };
    let (size, unit) = UNITS[at];
    let (small, small_unit) = UNITS[at + 1];
    match ms % size / small {
        tenths @ 100.. if size == SECOND && ms < 10 * SECOND => {
            format!("{}.{}s", ms / size, tenths / 100)
        }
        rest if rest == 0 || size == SECOND => format!("{}{unit}", ms / size),
        rest => format!("{}{unit}{rest}{small_unit}", ms / size),
    }
}

/// [`show`] for a `Duration`.
pub fn show_length(length: Duration) -> String {
    show(millis(length))
}

/// A length in one unit and with nothing rounded, so that [`parse`] reads it back.
pub fn exact(ms: i64) -> String {
    let units = [(DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s")];
    let fitting = units.into_iter().find(|(size, _)| ms % size == 0);
    let (size, unit) = fitting.unwrap_or((1, "ms"));
    format!("{}{unit}", ms / size)
}

/// `in 12m` or `3s ago`.
pub fn relative(ms: i64) -> String {
    if ms > 0 {
        format!("in {}", show(ms))
    } else {
        format!("{} ago", show(ms))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_people_type() {
        for (text, ms) in [
            ("200ms", 200),
            ("90", 90_000),
            ("1h30m", 5_400_000),
            ("1.5s", 1500),
        ] {
            assert_eq!(millis(parse(text).unwrap()), ms, "{text}");
        }
        for text in [
            "",
            "5M",
            "-1s",
            "1h30",
            "1e9",
            "s",
            "1..2s",
            "99999999999999999999d",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn shows_two_units() {
        let shown = [250, 1500, 45_900, 720_000, 5_400_000, -DAY].map(show);
        assert_eq!(shown, ["250ms", "1.5s", "45s", "12m", "1h30m", "1d"]);
    }
}
