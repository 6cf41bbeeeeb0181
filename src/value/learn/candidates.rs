//! The formats that could have written some live values, the likelier first.

use super::table::{Sample, SampleRows, commonest};
use super::zone;
use crate::json::{self, Kind};
use crate::time::{BadDate, DayOrder, Moment, Parts, Zone};
use crate::value::date::DateSpelling;
use crate::value::payload::tree::{CellFormat, DateFormat, Decimals, Slot, Wrapper};

/// How many live values are searched for date patterns.
const SEARCHED: usize = 6;

fn slot(format: CellFormat) -> Slot {
    Slot::new("", format)
}

fn in_quotes(slot: Slot) -> Slot {
    Slot {
        wrapper: Wrapper::quotes(),
        ..slot
    }
}

/// Placeholders, without their column, for `values` of that kind.
pub fn for_values(kind: Kind, values: &[&[u8]]) -> Vec<Slot> {
    let mut slots = Vec::new();
    match kind {
        Kind::Null => {}
        Kind::Bool => slots.push(slot(CellFormat::Bool)),
        Kind::Number => slots.extend(numbers(values).chain(dates(values))),
        Kind::Array | Kind::Object => slots.extend(dates(values)),
        Kind::String => {
            let is_long = |value: &&[u8]| value.len() >= r#""2024-03-15""#.len();
            let insides = values
                .iter()
                .filter_map(|value| value.strip_prefix(b"\"")?.strip_suffix(b"\""));
            let digits: Vec<&[u8]> = insides.filter(|text| json::is_number(text)).collect();
            // Text that only may be a date, such as `10:00` or `20240315`, is safer as text.
            let surely_dates = digits.is_empty() && values.iter().all(is_long);
            slots.extend(dates(values));
            slots.insert(
                if surely_dates { slots.len() } else { 0 },
                slot(CellFormat::String),
            );
            if !digits.is_empty() {
                slots.extend(numbers(&digits).chain(dates(&digits)).map(in_quotes));
            }
            slots.push(in_quotes(slot(CellFormat::Bool)));
        }
    }
    slots
}

fn numbers(values: &[&[u8]]) -> impl Iterator<Item = Slot> {
    let decimals = |value: &&[u8]| match memchr::memchr(b'.', value) {
        Some(point) => value.len() - point - 1,
        None => 0,
    };
    let fewest = values.iter().map(decimals).min().unwrap_or(0).min(30);
    let choices = [Decimals::Kept, Decimals::AtLeast(fewest)];
    choices.map(CellFormat::Number).map(slot).into_iter()
}

fn dates(values: &[&[u8]]) -> impl Iterator<Item = Slot> {
    let mut spellings: Vec<DateSpelling> = Vec::new();
    for value in values.iter().take(SEARCHED) {
        for spelling in DateSpelling::fitting(value) {
            if !spellings.contains(&spelling) {
                spellings.push(spelling);
            }
        }
    }
    // Seconds also read as milliseconds, but then they are all in 1970.
    let is_usual = |moment: Moment| moment.fields[0] != 1970 || moment.parts == Parts::Time;
    spellings.sort_by_cached_key(|spelling| {
        let read = values.iter().filter_map(|value| spelling.read(value));
        std::cmp::Reverse(read.filter(|moment| is_usual(*moment)).count())
    });
    let formats = spellings.into_iter().map(DateFormat::new);
    formats.map(CellFormat::Date).map(slot)
}

/// `format` as it is, and then with the zones and the day order that a column may need.
pub fn date_variants(
    format: &DateFormat,
    table: &SampleRows,
    column: usize,
    samples: &[Sample],
    shown: Option<&Zone>,
) -> Vec<DateFormat> {
    let mut cells = Vec::new();
    let mut live_offsets = Vec::new();
    let mut shifts = Vec::new();
    for sample in samples {
        let cell = Moment::parse(&table.cell(sample.row, column).text(), DayOrder::Unknown);
        let live = sample.value().and_then(|live| format.spelling.read(live));
        live_offsets.extend(live.and_then(|live| live.offset));
        if let (Ok(cell), Some(live)) = (cell, live)
            && cell.offset.is_none()
        {
            let other = live.instant().unwrap_or(live.wall());
            shifts.extend(zone::shift(cell.wall(), other));
        }
        cells.push(cell);
    }
    let orders: &[DayOrder] = if cells.contains(&Err(BadDate::AmbiguousOrder)) {
        &[DayOrder::DayFirst, DayOrder::MonthFirst]
    } else if cells.iter().any(Result::is_ok) {
        &[DayOrder::Unknown]
    } else {
        &[]
    };

    let usual_zone = |offsets: Vec<i32>| Zone::fixed(commonest(offsets)?.0);
    let mut sources = vec![None, Some(Zone::utc())];
    sources.extend(
        [shown.cloned(), usual_zone(shifts)]
            .into_iter()
            .flatten()
            .map(Some),
    );
    let mut clocks = vec![None];
    if !format.spelling.is_epoch() {
        clocks.push(Some(Zone::utc()));
        clocks.extend(
            [shown.cloned(), usual_zone(live_offsets)]
                .into_iter()
                .flatten()
                .map(Some),
        );
    }
    let mut variants = Vec::new();
    for from in &sources {
        for shown_in in &clocks {
            variants.extend(orders.iter().map(|order| DateFormat {
                spelling: format.spelling.clone(),
                from: from.clone(),
                shown_in: shown_in.clone(),
                order: *order,
            }));
        }
    }
    variants
}

/// The placeholder for a column's paths behind a fixed address, as for images on a CDN.
pub fn behind_address(table: &SampleRows, column: usize, samples: &[Sample]) -> Option<Slot> {
    let prefixes = samples.iter().filter_map(|sample| {
        let cell = table.cell(sample.row, column).text();
        let live = json::unquote(sample.value()?)?;
        let prefix = live.strip_suffix(&*cell)?;
        let is_address = !cell.is_empty() && prefix.contains(&b'/');
        is_address.then(|| prefix.to_vec())
    });
    let (prefix, 2..) = commonest(prefixes)? else {
        return None;
    };
    let mut before = b"\"".to_vec();
    json::escape(&prefix, &mut before);
    let mut slot = in_quotes(slot(CellFormat::String));
    slot.wrapper.before = String::from_utf8(before).ok()?;
    Some(slot)
}
