//! What the application does with null: keeps it, omits it, or writes something in its place.

use super::column::rendered;
use super::structure::Learner;
use super::table::{Sample, Table, commonest};
use crate::json;
use crate::value::payload::Cell;
use crate::value::payload::tree::{Format, OnNull, Slot};

/// A serializer treats all members alike, so what some show holds for those that show nothing.
#[derive(Clone, Default)]
pub struct Habits {
    kept: usize,
    omitted: usize,
    /// `""` and `[]`.
    empties: Votes,
    /// `0` and `false`.
    zeros: Votes,
    /// The texts that a file has where a live text is null.
    null_texts: Vec<String>,
    /// The texts that could mean null, and that a live value has as they are.
    real_texts: Vec<String>,
    /// Jackson keeps nulls unless it is told otherwise, and the other libraries omit them.
    pub is_jackson: bool,
    /// A placeholder of a date and time, as a model for one that no sample shows.
    pub date: Option<Slot>,
}

#[derive(Clone, Copy, Default)]
struct Votes {
    written: usize,
    omitted: usize,
}

impl Votes {
    /// One sample proves nothing: its value may have been null when it was cached.
    fn are_omitted(self) -> bool {
        self.omitted >= 2 && self.written == 0
    }
}

impl Habits {
    pub fn add(&mut self, other: Habits) {
        self.kept += other.kept;
        self.omitted += other.omitted;
        for (own, other) in [
            (&mut self.empties, other.empties),
            (&mut self.zeros, other.zeros),
        ] {
            own.written += other.written;
            own.omitted += other.omitted;
        }
        self.null_texts.extend(other.null_texts);
        self.real_texts.extend(other.real_texts);
        self.is_jackson |= other.is_jackson;
        self.date = self.date.take().or(other.date);
    }

    pub fn saw_null_member(&mut self) {
        self.kept += 1;
    }

    pub fn show_nulls(&self) -> bool {
        self.kept + self.omitted > 0
    }

    pub fn omit_nulls(&self) -> bool {
        if self.show_nulls() {
            self.omitted > self.kept
        } else {
            !self.is_jackson
        }
    }

    /// Whether a member that is null in every sample would be there to see.
    pub fn surely_keep_nulls(&self) -> bool {
        self.kept > 0 && self.omitted == 0
    }

    fn null_text(&self) -> Option<String> {
        let (text, _) = commonest(&self.null_texts)?;
        (!self.real_texts.contains(text)).then(|| text.clone())
    }

    fn votes(&mut self, format: &Format) -> &mut Votes {
        match format {
            Format::Number(_) | Format::Bool => &mut self.zeros,
            _ => &mut self.empties,
        }
    }
}

impl Learner<'_> {
    /// Sets what `slot` does with null, and returns what its samples show.
    pub fn learn_nulls(
        &self,
        slot: &mut Slot,
        table: &Table,
        column: usize,
        samples: &[Sample],
    ) -> Habits {
        let mut own = Habits::default();
        if matches!(slot.format, Format::String | Format::Own) {
            note_null_texts(&mut own, table, column, samples);
            if own.real_texts.is_empty() {
                slot.null_text = own.null_text().or_else(|| self.habits.null_text());
            }
        }
        let mut fallbacks = Vec::new();
        for sample in samples {
            let cell = table.cell(sample.row, column);
            if slot.is_null(cell) {
                match sample.live {
                    None => own.omitted += 1,
                    Some(b"null") => own.kept += 1,
                    Some(live) if json::is_empty(live) => fallbacks.push(live),
                    Some(_) => {}
                }
            } else if !matches!(slot.format, Format::If(_))
                && rendered(slot, cell, self.zone).is_some_and(|made| json::is_empty(&made))
            {
                let votes = own.votes(&slot.format);
                votes.omitted += usize::from(sample.live.is_none());
                votes.written += usize::from(sample.value().is_some());
            }
        }

        let shown = if own.show_nulls() { &own } else { self.habits };
        let empties = match slot.format {
            Format::Number(_) | Format::Bool => self.habits.zeros,
            Format::String | Format::Each(_) | Format::Json => self.habits.empties,
            _ => Votes::default(),
        };
        slot.on_null = match commonest(fallbacks) {
            Some((value, count)) if count > own.kept + own.omitted => {
                OnNull::Write(String::from_utf8_lossy(value).into_owned())
            }
            _ if empties.are_omitted() => OnNull::OmitEmpty,
            _ if shown.omit_nulls() => OnNull::Omit,
            _ => OnNull::Keep,
        };
        own
    }
}

/// Many exports write null as an empty cell or as `NULL`, which in a column of text is ambiguous.
fn note_null_texts(habits: &mut Habits, table: &Table, column: usize, samples: &[Sample]) {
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
