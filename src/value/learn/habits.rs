//! What some members show of a serializer, and so holds for those that show nothing.

use super::table::commonest;
use crate::value::payload::DataType;
use crate::value::payload::tree::{CellFormat, TemplateNode};

#[derive(Clone, Default)]
pub struct Habits {
    pub kept: usize,
    pub omitted: usize,
    /// `""` and `[]`.
    pub empties: Votes,
    /// `0` and `false`.
    pub zeros: Votes,
    /// The texts that a file has where a live text is null.
    pub null_texts: Vec<String>,
    /// The texts that could mean null, and that a live value has as they are.
    pub real_texts: Vec<String>,
    /// Jackson keeps nulls unless it is told otherwise, and the other libraries omit them.
    pub is_jackson: bool,
    /// Values name their classes, in Jackson's way.
    pub has_wrappers: bool,
    /// The templates of members that are made from one column each, by that column's type. They
    /// are the models for a member that no sample shows.
    pub models: Vec<(DataType, TemplateNode)>,
}

#[derive(Clone, Copy, Default)]
pub struct Votes {
    pub written: usize,
    pub omitted: usize,
}

impl Votes {
    /// One sample proves nothing: its value may have been null when it was cached.
    pub fn are_omitted(self) -> bool {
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
        self.has_wrappers |= other.has_wrappers;
        self.models.extend(other.models);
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

    pub fn null_text(&self) -> Option<String> {
        let (text, _) = commonest(&self.null_texts)?;
        (!self.real_texts.contains(text)).then(|| text.clone())
    }

    pub fn votes(&mut self, format: &CellFormat) -> &mut Votes {
        match format {
            CellFormat::Number(_) | CellFormat::Bool => &mut self.zeros,
            _ => &mut self.empties,
        }
    }
}
