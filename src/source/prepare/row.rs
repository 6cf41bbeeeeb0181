//! The fields of one record, as they lie in its block.

use std::ops::Range;

use crate::source::cell;

pub struct RawRow<'a, 'b> {
    pub line: u64,
    /// That of the whole block.
    pub text: &'b str,
    pub fields: &'b [Range<usize>],
    /// The columns whose cell was spelled as text, though it looks like null.
    pub literal: &'a [usize],
    pub null_text: Option<&'a str>,
}

impl<'b> RawRow<'_, 'b> {
    #[inline]
    pub fn width(&self) -> usize {
        self.fields.len()
    }

    #[inline]
    pub fn text(&self, column: usize) -> &'b str {
        let field = self.fields[column].clone();
        self.text.get(field).unwrap_or_default()
    }

    #[inline]
    pub fn bytes(&self, column: usize) -> &'b [u8] {
        &self.text.as_bytes()[self.fields[column].clone()]
    }

    /// A cell as the spool keeps it, with nulls and literals marked.
    #[inline]
    pub fn marked(&self, column: usize) -> &'b [u8] {
        let cell = self.bytes(column);
        if self.null_text.is_none() && self.literal.is_empty() {
            return cell;
        }
        self.mark(column).unwrap_or(cell)
    }

    fn mark(&self, column: usize) -> Option<&'static [u8]> {
        let text = self.text(column);
        if self.null_text == Some(text) {
            return Some(cell::NULL_MARK);
        }
        self.literal.binary_search(&column).ok()?;
        Some(match text {
            "" => cell::LITERAL_EMPTY,
            _ => cell::LITERAL_NULL_MARK,
        })
    }
}
