//! How an attempt to cut one record out of delimited text ended.

pub enum Cut {
    Whole {
        length: usize,
        flaw: Option<Flaw>,
    },
    /// The text ran out in the field that starts here.
    Short {
        field: usize,
    },
    /// The quote here closes on a later line, and not at the end of a cell.
    Runaway {
        field: usize,
    },
}

/// What makes a record a bad row, though its end is known.
#[derive(Clone, Copy)]
pub enum Flaw {
    TextAfterQuote,
    /// The letter or digit after the backslash.
    UnknownEscape(u8),
}
