//! Finds the zone from dates that one side gives as a clock time and the other as an instant.

use super::table::SampleRows;
use crate::json;
use crate::text::folded;
use crate::time::{DayOrder, HOUR, MINUTE, Moment, Parts, SECOND, Zone};
use crate::value::date::DateSpelling;

/// Among zones that fit the samples equally, the earlier is taken.
const LIKELY_ZONES: [&str; 24] = [
    "UTC",
    "Asia/Shanghai",
    "America/New_York",
    "Europe/Berlin",
    "Europe/London",
    "America/Chicago",
    "America/Los_Angeles",
    "America/Denver",
    "Asia/Kolkata",
    "Asia/Tokyo",
    "Asia/Bangkok",
    "Europe/Moscow",
    "Europe/Athens",
    "America/Sao_Paulo",
    "Australia/Sydney",
    "Australia/Adelaide",
    "Pacific/Auckland",
    "Asia/Dubai",
    "Asia/Karachi",
    "Asia/Dhaka",
    "America/Halifax",
    "America/Anchorage",
    "Africa/Lagos",
    "Africa/Johannesburg",
];
const MOST_DATES: usize = 40;
const DEEPEST: usize = 6;

/// A date in a row or a payload, with the folded name that it has there.
type NamedDate = (String, Moment);

/// At `instant`, the clock was `offset` seconds east of UTC.
struct Sighting {
    instant: i64,
    offset: i32,
    same_name: bool,
}

pub fn shown_by(table: &SampleRows, payloads: &[&[u8]]) -> Option<Zone> {
    let mut sightings = Vec::new();
    for (row, payload) in payloads.iter().enumerate() {
        let mut cells = Vec::new();
        for column in table.columns() {
            let text = table.cell(row, column).text();
            collect(&table.names[column], &text, 0, &cell_date, &mut cells);
        }
        let mut members = Vec::new();
        collect("", payload, 0, &live_date, &mut members);
        for cell in &cells {
            sightings.extend(members.iter().filter_map(|member| sighting(cell, member)));
        }
    }
    if sightings.iter().any(|sighting| sighting.same_name) {
        sightings.retain(|sighting| sighting.same_name);
    }

    let mut zones = Vec::new();
    if !sightings.is_empty() {
        zones.extend(Zone::of_machine().filter(|zone| zone.name() != Some("Etc/UTC")));
        zones.extend(
            LIKELY_ZONES
                .iter()
                .filter_map(|name| Zone::parse(name).ok()),
        );
        zones.extend(sightings.iter().filter_map(|seen| Zone::fixed(seen.offset)));
    }
    let votes = |zone: &Zone| {
        let agrees = |seen: &&Sighting| zone.offset(seen.instant) == seen.offset;
        sightings.iter().filter(agrees).count()
    };
    zones.into_iter().rev().max_by_key(votes)
}

/// The seconds by which `clock` is ahead of `other`, if a zone could account for them.
pub fn shift(clock: i64, other: i64) -> Option<i32> {
    // One side may have dropped the fraction of a second.
    let ahead = (clock.div_euclid(SECOND) - other.div_euclid(SECOND)) * SECOND;
    let possible = ahead % (15 * MINUTE) == 0 && ahead.abs() <= 14 * HOUR;
    possible.then_some((ahead / SECOND) as i32)
}

fn sighting(cell: &NamedDate, member: &NamedDate) -> Option<Sighting> {
    let (clock, instant) = match (cell.1.instant(), member.1.instant()) {
        (None, Some(instant)) => (cell.1, instant),
        (Some(instant), None) if member.1.parts == Parts::DateAndTime => (member.1, instant),
        _ => return None,
    };
    Some(Sighting {
        instant,
        offset: shift(clock.wall(), instant)?,
        same_name: cell.0 == member.0,
    })
}

fn cell_date(value: &[u8]) -> Option<Moment> {
    let text = json::text(value);
    Moment::parse(&text, DayOrder::Unknown).ok()
}

fn live_date(value: &[u8]) -> Option<Moment> {
    let text = json::text(value);
    if json::is_number(&text) {
        return Moment::from_epoch_text(&text);
    }
    cell_date(value).or_else(|| DateSpelling::fitting(value).first()?.read(value))
}

/// Adds the dates in `value`, which is a cell's text or JSON.
fn collect(
    name: &str,
    value: &[u8],
    depth: usize,
    date: &impl Fn(&[u8]) -> Option<Moment>,
    found: &mut Vec<NamedDate>,
) {
    if found.len() >= MOST_DATES || depth > DEEPEST {
        return;
    }
    let value = &value[json::unwrapped(value)];
    if let Some(moment) = date(value) {
        if moment.parts != Parts::Time {
            found.push((folded(name), moment));
        }
    } else if let Some(members) = json::fields(value) {
        for (name, value) in members {
            collect(
                &String::from_utf8_lossy(&name),
                value,
                depth + 1,
                date,
                found,
            );
        }
    } else {
        for item in json::elements(value).into_iter().flatten().take(5) {
            collect(name, item, depth + 1, date, found);
        }
    }
}
