//! Other readings that fit a member's live values as well as the chosen one: another column with the
//! same values, or a date spelling that differs only in what no sample has.

use super::finding::Finding;
use super::learner::{
    CLEARLY_MORE_ALIKE, Candidate, ENOUGH_SAMPLES, Learner, Place, is_telling, likeness, rendered,
    same,
};
use super::table::{Sample, SampleRows};
use crate::key::words;
use crate::time::{Parts, Pattern};
use crate::value::date::DateSpelling;
use crate::value::payload::Cell;
use crate::value::payload::tree::{CellFormat, Condition, DateFormat, Slot};

impl Learner<'_> {
    pub fn agrees(&self, slot: &Slot, cell: Cell, sample: &Sample) -> bool {
        match (rendered(slot, cell, self.zone), sample.value()) {
            (Some(made), Some(live)) => same(&made, live),
            (None, None) => slot.is_null(cell),
            _ => false,
        }
    }

    /// Only the rows in which two columns differ can tell them apart.
    pub fn weigh_other_columns(
        &self,
        found: &mut Candidate,
        place: &Place,
        table: &SampleRows,
        samples: &[Sample],
    ) {
        let values: Vec<&[u8]> = samples.iter().filter_map(Sample::value).collect();
        let varies = values.iter().any(|value| *value != values[0]);
        let is_no_chance = varies
            && (values.len() >= ENOUGH_SAMPLES || values.iter().all(|value| is_telling(value)));
        let mut tied = Vec::new();
        for other in table.columns() {
            let name = &table.names[other];
            let is_favoured = place.namesake(table) == Some(found.column)
                || likeness(place.name, &found.slot.column)
                    >= likeness(place.name, name) + CLEARLY_MORE_ALIKE;
            if other == found.column || is_favoured && place.leaves_to_another(name) {
                continue;
            }
            let agrees = |column, sample: &Sample| {
                self.agrees(&found.slot, table.cell(sample.row, column), sample)
            };
            let is_filled = |sample: &&Sample| {
                sample.value().is_some() && !table.cell(sample.row, other).is_blank()
            };
            let filled: Vec<&Sample> = samples.iter().filter(is_filled).collect();
            if !filled.iter().take(8).any(|sample| agrees(other, sample)) {
                continue;
            }
            let only = |one, but| {
                let is_so = |sample: &&Sample| agrees(one, sample) && !agrees(but, sample);
                samples.iter().filter(is_so).count()
            };
            let (for_own, for_other) = (only(found.column, other), only(other, found.column));
            let is_related = words(name)
                .iter()
                .any(|word| words(place.name).contains(word));
            let is_plausible = !is_favoured || is_no_chance || is_related;

            if for_other >= 2 && for_other >= 5 * for_own && is_plausible {
                tied.extend((for_own > 0).then_some(found.column));
                found.column = other;
                found.slot.column = name.clone();
                found.score = self.score(&found.slot, table, other, samples);
            } else if for_other >= 2 && filled.iter().all(|sample| agrees(other, sample)) {
                // As a sale price does, it takes the column's place where it is not null.
                found.doubts.push(Condition::is_not(name, "null"));
                found.findings.push(Finding::Exception {
                    path: place.path.clone(),
                });
            } else if (for_own == 0 || for_other > for_own) && is_plausible {
                tied.push(other);
            }
        }
        if tied.is_empty() {
            return;
        }
        let mut columns = vec![found.slot.column.clone()];
        for name in tied.into_iter().map(|column| &table.names[column]) {
            let rival = Slot::new(name, found.slot.format.clone());
            found.doubts.push(Condition::rival(rival));
            columns.push(name.clone());
        }
        let path = place.path.clone();
        found.findings.push(Finding::Tied { path, columns });
    }

    /// A pattern may have no seconds, or a fixed fraction, only because of the samples that it met.
    pub fn weigh_other_spellings(
        &self,
        found: &mut Candidate,
        place: &Place,
        table: &SampleRows,
        samples: &[Sample],
    ) {
        let CellFormat::Date(chosen) = &found.slot.format else {
            return;
        };
        let DateSpelling::Text(pattern) = &chosen.spelling else {
            return;
        };
        let mut cells = table
            .cells(found.column)
            .chain(table.uncached(found.column));
        let has_fractions = cells.any(|cell| cell.text().get(19) == Some(&b'.'));
        let with_format = |pattern: Pattern| {
            CellFormat::Date(DateFormat {
                spelling: DateSpelling::Text(pattern),
                ..chosen.clone()
            })
        };
        let fits_as_well = |format: &CellFormat| {
            let rival = Slot {
                format: format.clone(),
                ..found.slot.clone()
            };
            self.score(&rival, table, found.column, samples) == found.score
        };
        let rivals = near_patterns(pattern, has_fractions)
            .into_iter()
            .map(with_format);
        let rivals: Vec<CellFormat> = rivals.filter(fits_as_well).collect();
        if !rivals.is_empty() {
            let path = place.path.clone();
            found.findings.push(Finding::Fraction { path });
        }
        for format in rivals {
            let rival = Slot::new(&found.slot.column, format);
            found.doubts.push(Condition::rival(rival));
        }
    }
}

impl Place<'_> {
    /// Whether another member is named for that column.
    fn leaves_to_another(&self, column: &str) -> bool {
        let is_closer = |other: &String| {
            likeness(other, column) >= (likeness(self.name, column) + CLEARLY_MORE_ALIKE).max(0.5)
        };
        self.is_taken(column) || self.others.iter().any(is_closer)
    }
}

/// The patterns that differ from this one only in when they write seconds, or their fraction.
fn near_patterns(pattern: &Pattern, has_fractions: bool) -> Vec<Pattern> {
    const FRACTIONS: [&str; 6] = ["[.SSSSSS]", "[.SSS]", "[.S]", ".SSSSSS", ".SSS", ""];
    let text = pattern.text();
    let mut texts = Vec::new();
    if let Some((before, after)) = text.split_once(":ss") {
        let own = FRACTIONS.iter().find(|own| after.starts_with(**own));
        let own = own.copied().unwrap_or_default();
        // Jackson's own spelling of a Date always has milliseconds.
        let is_known = DateSpelling::Text(pattern.clone()).is_of_java_date();
        if has_fractions && !is_known {
            let rest = &after[own.len()..];
            let others = FRACTIONS.iter().filter(|other| **other != own);
            texts.extend(others.map(|other| format!("{before}:ss{other}{rest}")));
        }
    } else if pattern.parts() != Parts::Date && text.contains(":mm") {
        texts.push(text.replace(":mm", ":mm[:ss]"));
    }
    let patterns = texts.iter().filter_map(|text| Pattern::parse(text).ok());
    patterns.collect()
}
