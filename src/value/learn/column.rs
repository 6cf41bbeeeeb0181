//! Finds the column and the format that give one member's live values.

use std::cmp::Reverse;

use super::structure::{Learner, Place};
use super::table::{Sample, Table};
use super::{Finding, candidates};
use crate::json::{self, Tags};
use crate::text::folded;
use crate::time::Zone;
use crate::value::payload::Cell;
use crate::value::payload::tree::{DateFormat, Format, Slot};

/// How many samples make it unlikely that small values agree by chance.
const ENOUGH_SAMPLES: usize = 12;
/// In percent. It tells `created_at` from `updated_at` for the member `createTime`.
const CLEARLY_MORE_ALIKE: u32 = 20;

/// How a placeholder does on the samples that have a live value. Better is greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    /// It gives the live value, by meaning.
    pub agrees: usize,
    /// It gives the very bytes.
    exact: usize,
    /// The cell fits its format.
    fits: usize,
}

pub struct Match {
    pub slot: Slot,
    pub column: usize,
    pub score: Score,
    pub findings: Vec<Finding>,
}

/// A name as Java's getters have it: the column `is_deleted` is the property `deleted`.
pub fn property(name: &str) -> String {
    let name = folded(name);
    match name.strip_prefix("is") {
        Some(rest) if rest.len() > 2 => rest.to_owned(),
        _ => name,
    }
}

impl Place<'_> {
    /// The column that its name points at: for `brand.name`, `brand_name` before `name`.
    pub fn namesake(&self, table: &Table) -> Option<usize> {
        let find = |is_it: &dyn Fn(&str) -> bool| table.names.iter().position(|name| is_it(name));
        let name = folded(self.name);
        let qualified = folded(self.parent) + &name;
        let mut found = None;
        if !self.parent.is_empty() {
            found = find(&|column| folded(column) == qualified);
        }
        found
            .or_else(|| find(&|column| column == self.name))
            .or_else(|| find(&|column| folded(column) == name))
            .or_else(|| find(&|column| property(column) == property(self.name)))
    }

    /// Whether another member has that column's name.
    pub fn is_taken(&self, column: &str) -> bool {
        self.others.contains(&property(column))
    }
}

/// What a placeholder makes of a cell, inside its quotes if it has any.
pub fn rendered(slot: &Slot, cell: Cell, zone: &Zone) -> Option<Vec<u8>> {
    let value = slot.sample(cell, zone).ok()??;
    let wrapper = &slot.wrapper;
    Some([wrapper.before.as_bytes(), &value, wrapper.after.as_bytes()].concat())
}

fn same(made: &[u8], live: &[u8]) -> bool {
    if json::same_scalar(made, live) {
        return true;
    }
    let both_start = |bracket: &[u8]| made.starts_with(bracket) && live.starts_with(bracket);
    (both_start(b"{") || both_start(b"["))
        && json::differences(made, live, &[], Tags::Required).is_empty()
}

impl Learner<'_> {
    pub fn score(&self, slot: &Slot, table: &Table, column: usize, samples: &[Sample]) -> Score {
        let mut score = Score::default();
        for sample in samples {
            if let Some(live) = sample.value()
                && let Some(made) = rendered(slot, table.cell(sample.row, column), self.zone)
            {
                let agrees = same(&made, live);
                // Escapes say nothing about the format.
                let exact = made == live || agrees && live.starts_with(b"\"");
                score.fits += 1;
                score.agrees += usize::from(agrees);
                score.exact += usize::from(exact);
            }
        }
        score
    }

    /// The best of `formats` for one column.
    fn best_format(
        &self,
        formats: &[Slot],
        table: &Table,
        column: usize,
        samples: &[Sample],
    ) -> Option<Match> {
        let values = samples.iter().filter_map(Sample::value).count();
        let mut best: Option<Match> = None;
        for format in formats {
            for slot in self.variants(format, table, column, samples) {
                let score = self.score(&slot, table, column, samples);
                // One value that is out of date by whole hours must not pass for another zone.
                let is_moved = matches!(&slot.format, Format::Date(date)
                    if date.from.is_some() || date.shown_in.is_some() && !date.spelling.is_instant());
                if is_moved && score.agrees < values.min(2) {
                    continue;
                }
                if score > best.as_ref().map_or(Score::default(), |best| best.score) {
                    best = Some(Match {
                        slot,
                        column,
                        score,
                        findings: Vec::new(),
                    });
                }
                if score.exact == values {
                    return best;
                }
            }
        }
        best
    }

    fn variants(&self, slot: &Slot, table: &Table, column: usize, samples: &[Sample]) -> Vec<Slot> {
        let with_format = |format| Slot {
            column: table.names[column].clone(),
            format,
            ..slot.clone()
        };
        let Format::Date(date) = &slot.format else {
            return vec![with_format(slot.format.clone())];
        };
        let dates = candidates::date_variants(date, table, column, samples, self.shown_zone);
        dates
            .into_iter()
            .map(Format::Date)
            .map(with_format)
            .collect()
    }

    /// The column whose cells give the live values in one of `formats`.
    pub fn best_column(
        &self,
        place: &Place,
        formats: &[Slot],
        table: &Table,
        samples: &[Sample],
    ) -> Option<Match> {
        let values = samples.iter().filter_map(Sample::value).count();
        let namesake = place.namesake(table);
        let named = namesake.and_then(|column| self.best_format(formats, table, column, samples));
        let named_agrees = named.as_ref().map_or(0, |named| named.score.agrees);
        let mut found = if 2 * named_agrees >= values {
            named
        } else {
            let rival = self.by_value(place, formats, table, namesake, samples);
            match rival {
                Some(rival) if rival.score.agrees > named_agrees => Some(rival),
                _ if named_agrees > 0 => named,
                _ => self.by_name(place, table, namesake?, named, samples),
            }
        }?;
        self.note_date_doubts(&mut found, place, formats, table, samples);
        Some(found)
    }

    /// A column of another name that has the live values.
    fn by_value(
        &self,
        place: &Place,
        formats: &[Slot],
        table: &Table,
        namesake: Option<usize>,
        samples: &[Sample],
    ) -> Option<Match> {
        let values: Vec<&[u8]> = samples.iter().filter_map(Sample::value).collect();
        let varies = values.iter().any(|value| *value != values[0]);
        let is_telling = |value: &&[u8]| value.len() >= 4 && !matches!(*value, b"true" | b"false");
        let telling = values.iter().all(is_telling);
        let likeness = |name: &str| strsim::sorensen_dice(&folded(name), &folded(place.name));

        let mut matches = Vec::new();
        for column in table.columns().filter(|column| Some(*column) != namesake) {
            let name = &table.names[column];
            let Some(found) = self.best_format(formats, table, column, samples) else {
                continue;
            };
            let agrees = found.score.agrees;
            let enough = 2 * agrees >= values.len() && (agrees >= 2 || telling);
            // `updateTime` often equals `create_time`, and so do two flags.
            let is_second_use = place.is_taken(name) && namesake.is_some();
            let by_chance = if varies {
                !telling && place.is_taken(name) && agrees < ENOUGH_SAMPLES && likeness(name) < 0.3
            } else {
                !telling && likeness(name) < 0.3 && !place.name.is_empty()
            };
            if enough && !is_second_use && !by_chance {
                matches.push(found);
            }
        }
        let rank = |found: &Match| {
            let name = &found.slot.column;
            let alike = (likeness(name) * 100.0) as u32;
            (found.score.agrees, !place.is_taken(name), alike)
        };
        let most = matches.iter().map(|found| found.score.agrees).max()?;
        matches.retain(|found| found.score.agrees == most);
        let is_tied = matches.len() > 1;
        matches.sort_by_key(|found| Reverse(rank(found)));
        let (_, is_free, alike) = rank(&matches[0]);
        let is_as_likely = |found: &&Match| {
            let (_, is_free_too, its_likeness) = rank(found);
            is_free_too == is_free && its_likeness + CLEARLY_MORE_ALIKE > alike
        };
        let columns = matches.iter().filter(is_as_likely);
        let columns: Vec<String> = columns.map(|found| found.slot.column.clone()).collect();
        let mut best = matches.swap_remove(0);
        let is_proven = varies && most >= if telling { 2 } else { ENOUGH_SAMPLES };
        if columns.len() > 1 {
            let path = place.path.clone();
            best.findings.push(Finding::Tied { path, columns });
        } else if is_tied || !is_proven {
            best.findings.push(Finding::ByValueOnly {
                path: place.path.clone(),
                column: best.slot.column.clone(),
            });
        }
        Some(best)
    }

    /// The column of the member's name, though no format gives a live value from it.
    fn by_name(
        &self,
        place: &Place,
        table: &Table,
        column: usize,
        named: Option<Match>,
        samples: &[Sample],
    ) -> Option<Match> {
        if place.is_taken(&table.names[column]) {
            return None;
        }
        let path = place.path.clone();
        if let Some(slot) = candidates::behind_address(table, column, samples) {
            return self.best_format(&[slot], table, column, samples);
        }
        if let Some(slot) = candidates::enumeration(table, column, samples) {
            let mut found = self.best_format(&[slot], table, column, samples)?;
            found.findings.push(Finding::Enum { path });
            return Some(found);
        }
        if is_computed(table, column, samples) {
            return None;
        }
        let mut found = named?;
        let column = found.slot.column.clone();
        found.findings.push(Finding::ByNameOnly { path, column });
        Some(found)
    }

    fn note_date_doubts(
        &self,
        found: &mut Match,
        place: &Place,
        formats: &[Slot],
        table: &Table,
        samples: &[Sample],
    ) {
        let Format::Date(chosen) = &found.slot.format else {
            return;
        };
        if let Some(zone) = chosen.from.as_ref().and_then(Zone::name) {
            found.findings.push(Finding::OtherZone {
                path: place.path.clone(),
                zone: zone.to_owned(),
            });
        }
        let has_fraction = |cell: Cell| cell.text().get(19) == Some(&b'.');
        if !table.filled(found.column).any(has_fraction) {
            return;
        }
        let probe =
            |slot: &Slot, text: &str| rendered(slot, Cell::Text(text.as_bytes()), self.zone);
        for format in formats {
            let Format::Date(other) = &format.format else {
                continue;
            };
            let mut rival = found.slot.clone();
            rival.format = Format::Date(DateFormat {
                spelling: other.spelling.clone(),
                ..chosen.clone()
            });
            let differs = |text| probe(&rival, text) != probe(&found.slot, text);
            let only_in_fraction =
                !differs("2024-11-12 10:11:12.123") || !differs("2024-11-12 10:11:12");
            if only_in_fraction
                && (differs("2024-11-12 10:11:12.5") || differs("2024-11-12 10:11:12"))
                && self.score(&rival, table, found.column, samples) == found.score
            {
                let path = place.path.clone();
                return found.findings.push(Finding::Fraction { path });
            }
        }
    }
}

/// Whether the application masks or scales the column, so that its cells must not be written.
fn is_computed(table: &Table, column: usize, samples: &[Sample]) -> bool {
    let number = |text: &[u8]| str::from_utf8(text).ok()?.parse::<f64>().ok();
    let mut changed = 0;
    let mut compared = 0;
    for sample in samples {
        let Some(live) = sample.value() else {
            continue;
        };
        let live = Cell::Json(live).text();
        let cell = table.cell(sample.row, column).text();
        let is_masked = live.contains(&b'*') && !cell.contains(&b'*');
        let power = number(&live)
            .zip(number(&cell))
            .map(|(a, b)| (a / b).log10());
        let is_scaled = power.is_some_and(|power| (power - power.round()).abs() < 1e-9);
        changed += usize::from(is_masked || is_scaled);
        compared += 1;
    }
    2 * changed > compared
}
