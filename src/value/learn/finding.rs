//! What the samples left open. A path is such as `skus[].price`, and empty for the whole payload.

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// It differs between live values, and no column has it. It is written as null, or left out.
    Unexplained { path: String },
    /// No column has it, and it is the same in every sample, so it is copied.
    Constant { path: String, value: String },
    /// It is null or an empty list in every sample, so its format is not known.
    NoValue { path: String },
    /// The column is null in every sample, and nulls are omitted: it may or may not be a member.
    AlwaysNull { column: String },
    /// It is null in every live value though its column is not, so it stays null.
    NeverFilled { path: String },
    /// It matches the column of its name in no sample.
    ByNameOnly { path: String, column: String },
    /// Only a few plain values tie it to a column of another name.
    ByValueOnly { path: String, column: String },
    /// Several columns have its values, and no name tells them apart. The first is taken.
    Tied { path: String, columns: Vec<String> },
    /// Its values stand for the column's, and only those in the samples are known.
    Enum { path: String },
    /// Some rows differ from their live values by a rule that a template has no words for, or that
    /// one update of the table would explain too.
    Exception { path: String },
    /// It is a list or an object, and no sample shows it for a column that is null or empty.
    NeverEmpty { path: String },
    /// The samples fit several ways of writing seconds, or their fraction.
    Fraction { path: String },
    /// Its column's times are in another zone than the application's.
    OtherZone { path: String, zone: String },
    /// The live lists have the column's items in another order.
    Order { path: String },
    /// No sample has a null, so nothing shows whether those are kept or omitted.
    NoNulls { omitted: bool },
    /// The samples show offsets, which other zones share.
    ZoneGuessed { zone: String },
    /// Only the rows suggest that the values are envelopes.
    MayBeEntity,
}

impl Finding {
    /// Whether the template has a mark for each row that it concerns.
    pub fn is_marked(&self) -> bool {
        !matches!(
            self,
            Finding::Unexplained { .. } | Finding::ByValueOnly { .. }
        )
    }

    /// Whether a reader may fail on, or miss something in, what is written all the same.
    pub fn is_risky(&self) -> bool {
        matches!(
            self,
            Finding::Unexplained { .. }
                | Finding::Constant { .. }
                | Finding::NoValue { .. }
                | Finding::AlwaysNull { .. }
                | Finding::ByNameOnly { .. }
                | Finding::ByValueOnly { .. }
                | Finding::Tied { .. }
                | Finding::Exception { .. }
        )
    }
}
