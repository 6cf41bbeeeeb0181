//! What the application does with null and with an empty text: keeps it, omits it, or writes
//! something in its place.

use super::habits::{Habits, Votes};
use super::learner::{Fit, Learner, literal, rendered, same};
use super::table::{LEAST_FOR_A_RULE, Sample, SampleRows, commonest};
use crate::json;
use crate::value::date::DateSpelling;
use crate::value::payload::Cell;
use crate::value::payload::tree::{CellFormat, OnNull, Slot};

impl Learner<'_> {
    /// Completes `slot` with what it does for null and for an empty text.
    pub fn placeholder(
        &self,
        mut slot: Slot,
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) -> Fit {
        self.learn_empty_text(&mut slot, table, column, samples);
        let mut habits = self.learn_nulls(&mut slot, table, column, samples);
        if let CellFormat::Date(date) = &slot.format {
            habits.is_jackson = matches!(date.spelling, DateSpelling::Array(_));
        }
        Fit {
            habits,
            ..Fit::of(slot)
        }
    }

    /// An empty text may be cached as an empty list, or as null.
    fn learn_empty_text(
        &self,
        slot: &mut Slot,
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) {
        let is_empty = |sample: &&Sample| table.cell(sample.row, column).is_empty_text();
        let lives: Vec<_> = samples.iter().filter(is_empty).map(Sample::value).collect();
        let Some((live, votes)) = commonest(lives.iter().copied()) else {
            return;
        };
        let is_rule = votes == lives.len() && votes >= LEAST_FOR_A_RULE;
        let usual = rendered(slot, Cell::Json(b"\"\""), self.zone);
        slot.for_empty = match (live, usual) {
            (Some(live), Some(usual)) if same(&usual, live) => None,
            (Some(live), None) if json::is_empty(live) || live == b"[\"\"]" => Some(literal(live)),
            (Some(live), _) if is_rule => Some(literal(live)),
            (None, Some(_)) if is_rule && !self.habits.empties.are_omitted() => {
                Some("null".to_owned())
            }
            _ => slot.for_empty.take(),
        };
    }

    /// Sets what `slot` does with null, and returns what its samples show.
    fn learn_nulls(
        &self,
        slot: &mut Slot,
        table: &SampleRows,
        column: usize,
        samples: &[Sample],
    ) -> Habits {
        let mut own = Habits::default();
        if matches!(slot.format, CellFormat::String | CellFormat::Own) {
            note_null_texts(&mut own, table, column, samples);
            if own.real_texts.is_empty() {
                slot.null_text = own.null_text().or_else(|| self.habits.null_text());
            }
        }
        let mut stand_ins = Vec::new();
        let mut real_values = Vec::new();
        for sample in samples {
            let cell = table.cell(sample.row, column);
            if slot.is_null(cell) {
                match sample.live {
                    None => own.omitted += 1,
                    Some(b"null") => own.kept += 1,
                    Some(live) => stand_ins.push(live),
                }
                continue;
            }
            real_values.extend(sample.value());
            if !matches!(slot.format, CellFormat::If(_))
                && rendered(slot, cell, self.zone).is_some_and(|made| json::is_empty(&made))
            {
                let votes = own.votes(&slot.format);
                votes.omitted += usize::from(sample.live.is_none());
                votes.written += usize::from(sample.value().is_some());
            }
        }

        let shown = if own.show_nulls() { &own } else { self.habits };
        let empties = match slot.format {
            CellFormat::Number(_) | CellFormat::Bool => self.habits.zeros,
            CellFormat::String | CellFormat::Each(_) | CellFormat::Json => self.habits.empties,
            _ => Votes::default(),
        };
        // Any other value in place of null may be what the row had when it was cached.
        let is_default = |value: &[u8], count: usize| {
            count == stand_ins.len() && count >= LEAST_FOR_A_RULE && !real_values.contains(&value)
        };
        let empty_ones = stand_ins
            .iter()
            .copied()
            .filter(|live| json::is_empty(live));
        let stand_in = commonest(empty_ones).or_else(|| {
            commonest(stand_ins.iter().copied()).filter(|(value, count)| is_default(value, *count))
        });
        slot.on_null = match stand_in {
            Some((value, count)) if count > own.kept + own.omitted => OnNull::Write(literal(value)),
            _ if empties.are_omitted() => OnNull::OmitEmpty,
            _ if shown.omit_nulls() => OnNull::Omit,
            _ => OnNull::Keep,
        };
        own
    }
}

/// Many exports write null as an empty cell or as `NULL`, which in a column of text is ambiguous.
fn note_null_texts(habits: &mut Habits, table: &SampleRows, column: usize, samples: &[Sample]) {
    for sample in samples {
        let cell = table.cell(sample.row, column);
        if matches!(cell, Cell::Untyped(_)) && cell.is_blank() {
            let text = String::from_utf8_lossy(&cell.text()).into_owned();
            match sample.value() {
                None => habits.null_texts.push(text),
                Some(live) if Cell::Json(live).text() == cell.text() => {
                    habits.real_texts.push(text)
                }
                Some(_) => {}
            }
        }
    }
}
