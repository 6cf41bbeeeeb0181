//! Time zones, from the system's database: chrono-tz's own copy is frozen.

use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::{Offset, TimeZone};

use super::{DAY, SECOND, offset_text, parse_offset, wall_text};
use crate::error::Failure;

static LOCAL: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// The zone of the application's clock. The default is this machine's, which is only a guess.
#[derive(Clone, Debug, Default)]
pub struct Zone {
    named: Option<(String, TimeZone)>,
}

impl Zone {
    pub fn parse(name: &str) -> Result<Zone, Failure> {
        let rules = if name.eq_ignore_ascii_case("local") {
            Some(LOCAL.clone())
        } else if let Some(seconds) =
            parse_offset(name.trim_start_matches("GMT").trim_start_matches("UTC"))
        {
            Offset::from_seconds(seconds).ok().map(TimeZone::fixed)
        } else {
            TimeZone::get(if name == "Z" { "UTC" } else { name }).ok()
        };
        let unknown = || {
            Failure::usage("this machine's zone database has no such zone")
                .fix("use a name such as Asia/Shanghai, an offset such as +08:00, or local")
        };
        Ok(Zone {
            named: Some((name.to_owned(), rules.ok_or_else(unknown)?)),
        })
    }

    pub fn utc() -> Zone {
        Zone {
            named: Some(("UTC".to_owned(), TimeZone::UTC)),
        }
    }

    /// The zone that is always `seconds` east of UTC.
    pub fn fixed(seconds: i32) -> Option<Zone> {
        if seconds == 0 {
            return Some(Zone::utc());
        }
        Zone::parse(&offset_text(seconds)).ok()
    }

    /// This machine's zone under its own name, which means the same on another machine.
    pub fn of_machine() -> Option<Zone> {
        Zone::parse(LOCAL.iana_name()?).ok()
    }

    /// The name that the user gave, if any.
    pub fn name(&self) -> Option<&str> {
        self.named.as_ref().map(|(name, _)| name.as_str())
    }

    fn rules(&self) -> &TimeZone {
        self.named
            .as_ref()
            .map_or_else(|| &*LOCAL, |(_, rules)| rules)
    }

    /// Seconds east of UTC at that instant.
    pub fn offset(&self, ms: i64) -> i32 {
        let instant = Timestamp::from_millisecond(ms).unwrap_or(Timestamp::MAX);
        self.rules().to_offset(instant).seconds()
    }

    /// The offsets of the four seasons from `ms` on.
    pub fn offsets_of_the_year(&self, ms: i64) -> [i32; 4] {
        [0, 1, 2, 3].map(|quarter| self.offset(ms + quarter * 91 * DAY))
    }

    pub fn wall(&self, ms: i64) -> i64 {
        ms.saturating_add(i64::from(self.offset(ms)) * SECOND)
    }

    /// A wall time that occurs twice means the first, and a skipped one moves forward, as in Java.
    pub fn instant(&self, wall: i64) -> i64 {
        // jiff's range ends a day before 9999-12-31, which databases use for "never".
        let probe = wall.min(Timestamp::MAX.as_millisecond() - 2 * DAY);
        Timestamp::from_millisecond(probe)
            .and_then(|utc| self.rules().to_timestamp(Offset::UTC.to_datetime(utc)))
            .map_or(wall, |instant| {
                wall.saturating_add(instant.as_millisecond() - probe)
            })
    }

    /// The zone as `java.util.Date` has it at a clock time. It knows nothing before 1900, and takes
    /// today's standard offset for all of that time.
    pub fn for_java_date(&self, wall: i64) -> Option<Zone> {
        const YEAR_1900: i64 = -2_208_988_800 * SECOND;
        let now = super::now();
        let standard = self.offset(now).min(self.offset(now + 182 * DAY));
        let is_before = wall - i64::from(standard) * SECOND < YEAR_1900;
        Zone::fixed(standard).filter(|_| is_before)
    }

    /// What Java calls it, at a moment that is `offset` seconds east of UTC.
    pub fn java_id(&self, offset: i32) -> String {
        let name = match self.name() {
            Some(name) if name.starts_with("GMT") || name.starts_with("UTC") => Some(name),
            Some(_) => self.rules().iana_name(),
            None => None,
        };
        match name {
            Some(name) => name.to_owned(),
            None if offset == 0 => "UTC".to_owned(),
            None => offset_text(offset),
        }
    }

    /// `2030-01-02 03:04:05 +08:00`.
    pub fn show(&self, ms: i64) -> String {
        format!("{} {}", self.show_wall(ms), offset_text(self.offset(ms)))
    }

    /// `2030-01-02 03:04:05`.
    pub fn show_wall(&self, ms: i64) -> String {
        wall_text(self.wall(ms), ' ', false)
    }
}
