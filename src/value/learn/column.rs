//! Finds the column and the format that give one member's live values.

use std::cmp::Reverse;

use super::candidates;
use super::finding::Finding;
use super::learner::{
    Candidate, ENOUGH_SAMPLES, Learner, Place, Score, is_telling, likeness, rendered, same,
};
use super::table::{Sample, SampleRows};
use crate::time::Zone;
use crate::value::payload::Cell;
use crate::value::payload::tree::{CellFormat, Condition, Slot};

impl Learner<'_> {
    pub fn score(
        &self,
        slot: &Slot,
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) -> Score {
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
    pub fn best_format(
        &self,
        formats: &[Slot],
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) -> Option<Candidate> {
        let values = samples.iter().filter_map(Sample::value).count();
        let mut best: Option<Candidate> = None;
        for format in formats {
            for slot in self.variants(format, table, column, samples) {
                let score = self.score(&slot, table, column, samples);
                // One value that is out of date by whole hours must not pass for another zone.
                let is_moved = matches!(&slot.format, CellFormat::Date(date)
                    if date.from.is_some() || date.shown_in.is_some() && !date.spelling.is_instant());
                if is_moved && score.agrees < values.min(2) {
                    continue;
                }
                if score > best.as_ref().map_or(Score::default(), |best| best.score) {
                    best = Some(Candidate {
                        slot,
                        column,
                        score,
                        findings: Vec::new(),
                        doubts: Vec::new(),
                    });
                }
                if score.exact == values {
                    return best;
                }
            }
        }
        best
    }

    fn variants(
        &self,
        slot: &Slot,
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) -> Vec<Slot> {
        let with_format = |format| Slot {
            column: table.names[column].clone(),
            format,
            ..slot.clone()
        };
        let CellFormat::Date(date) = &slot.format else {
            return vec![with_format(slot.format.clone())];
        };
        let dates = candidates::date_variants(date, table, column, samples, self.shown_zone);
        dates
            .into_iter()
            .map(CellFormat::Date)
            .map(with_format)
            .collect()
    }

    /// The column whose cells give the live values in one of `formats`.
    pub fn best_column(
        &self,
        place: &Place,
        formats: &[Slot],
        table: &SampleRows,
        samples: &[Sample],
    ) -> Option<Candidate> {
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
                _ => self.by_name(place, table, named, samples),
            }
        }?;
        if found.score.agrees > 0 && !matches!(found.slot.format, CellFormat::Enum(_)) {
            self.weigh_other_columns(&mut found, place, table, samples);
            self.follow_exceptions(&mut found, place, table, samples);
            self.weigh_other_spellings(&mut found, place, table, samples);
        }
        if let CellFormat::Date(date) = &found.slot.format
            && let Some(zone) = date.from.as_ref().and_then(Zone::name)
        {
            found.findings.push(Finding::OtherZone {
                path: place.path.clone(),
                zone: zone.to_owned(),
            });
        }
        Some(found)
    }

    /// A column of another name that has the live values.
    fn by_value(
        &self,
        place: &Place,
        formats: &[Slot],
        table: &SampleRows,
        namesake: Option<usize>,
        samples: &[Sample],
    ) -> Option<Candidate> {
        let values: Vec<&[u8]> = samples.iter().filter_map(Sample::value).collect();
        let varies = values.iter().any(|value| *value != values[0]);
        let telling = values.iter().all(|value| is_telling(value));
        let likeness = |name: &str| likeness(name, place.name);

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
            // A column with a 2 in it is no boolean.
            let fits_all = table
                .filled(column)
                .all(|cell| found.slot.sample(cell, self.zone).is_ok());
            if enough && fits_all && !is_second_use && !by_chance {
                matches.push(found);
            }
        }
        let rank = |found: &Candidate| {
            let name = &found.slot.column;
            let alike = (likeness(name) * 100.0) as u32;
            (found.score.agrees, !place.is_taken(name), alike)
        };
        let most = matches.iter().map(|found| found.score.agrees).max()?;
        matches.retain(|found| found.score.agrees == most);
        matches.sort_by_key(|found| Reverse(rank(found)));
        let mut best = matches.swap_remove(0);
        let name = best.slot.column.clone();
        if !varies {
            // A constant would fit as well.
            let cell = table.filled(best.column).next()?;
            best.doubts.push(Condition::is_not(&name, &cell.literal()));
        }
        let is_proven = varies && most >= if telling { 2 } else { ENOUGH_SAMPLES };
        if !is_proven {
            best.findings.push(Finding::ByValueOnly {
                path: place.path.clone(),
                column: name,
            });
        }
        Some(best)
    }

    /// The column that the member's name points at, though no format gives a live value from it.
    fn by_name(
        &self,
        place: &Place,
        table: &SampleRows,
        named: Option<Candidate>,
        samples: &[Sample],
    ) -> Option<Candidate> {
        let Some(column) = place.own_column(table) else {
            return self.label_of_code(place, table, samples);
        };
        if let Some(slot) = candidates::behind_address(table, column, samples) {
            return self.best_format(&[slot], table, column, samples);
        }
        if is_computed(table, column, samples) {
            return None;
        }
        let is_date =
            matches!(&named, Some(named) if matches!(named.slot.format, CellFormat::Date(_)));
        if !is_date && let Some(found) = self.mapping(place, table, column, samples) {
            return Some(found);
        }
        let mut found = named?;
        let column = found.slot.column.clone();
        found.doubts.push(Condition::is_not(&column, "null"));
        let path = place.path.clone();
        found.findings.push(Finding::ByNameOnly { path, column });
        Some(found)
    }
}

/// Whether the application masks or scales the column, so that its cells must not be written.
fn is_computed(table: &SampleRows, column: usize, samples: &[Sample]) -> bool {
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
