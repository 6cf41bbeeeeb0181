//! What the samples left open. A path is such as `skus[].price`, and empty for the whole payload.

use crate::text::{excerpt, list};
use crate::value::drift::member_name;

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

    /// What is open, what is written meanwhile, and how to settle it.
    pub fn text(&self) -> String {
        let name = |path: &String| excerpt(member_name(path), 80);
        match self {
            Finding::Unexplained { path } => format!(
                "no column gives {}, which differs between live values, so new values lack it; \
                 select it in the query under that name",
                name(path)
            ),
            Finding::Constant { path, value } => format!(
                "no column gives {}, which is {value} in every sample, so that is copied into every value",
                name(path)
            ),
            Finding::NoValue { path } => format!(
                "undecided: {} is null or empty in every sample, so its format is a guess; check its placeholder",
                name(path)
            ),
            Finding::AlwaysNull { column } => format!(
                "undecided: the column {} is null or empty in every sample, so its field is a guess; \
                 if the application does not cache it, take that out of the payload's template",
                name(column)
            ),
            Finding::NeverFilled { path } => format!(
                "{} is null in every live value though its column is not, so it stays null",
                name(path)
            ),
            Finding::ByNameOnly { path, column } => format!(
                "undecided: {} is taken from the column {} by its name alone; no sample has the same value in both",
                name(path),
                name(column)
            ),
            Finding::ByValueOnly { path, column } => format!(
                "undecided: {} is taken from the column {}, on the evidence of a few equal values",
                name(path),
                name(column)
            ),
            Finding::Tied { path, columns } => format!(
                "undecided: {} fits the columns {} equally, and is taken from the first",
                name(path),
                list(columns)
            ),
            Finding::Enum { path } => format!(
                "{} stands for its column's codes; a code that no sample has is a bad row until it is added to enum(..)",
                name(path)
            ),
            Finding::Exception { path } => format!(
                "undecided: for some rows {} is never cached as its column has it; the application may \
                 compute it, or those values may all be out of date",
                name(path)
            ),
            Finding::NeverEmpty { path } => format!(
                "undecided: no sample shows how {} is written when its column is null or empty",
                name(path)
            ),
            Finding::Fraction { path } => format!(
                "undecided: the samples do not show how {} is written with every second and fraction of one",
                name(path)
            ),
            Finding::OtherZone { path, zone } => format!(
                "the column behind {} is read as {zone} time, which is not the application's zone",
                name(path)
            ),
            Finding::Order { path } => format!(
                "the live values have the items of {} in another order; sort them in the query",
                name(path)
            ),
            Finding::NoNulls { omitted: true } => {
                "undecided: no sample has a null, so the payload leaves out a field whose column \
                 is NULL. If the application writes \"field\":null, remove each ? from the payload"
                    .to_owned()
            }
            Finding::NoNulls { omitted: false } => {
                "undecided: no sample has a null, so null fields are written; \
                 to leave them out, end each placeholder with ?"
                    .to_owned()
            }
            Finding::ZoneGuessed { zone } => format!(
                "the samples fit the zone {zone}, and others with the same offsets; \
                 pass --zone if the application's is another"
            ),
            Finding::MayBeEntity => {
                "the values are taken for envelopes because of their rows, not their names; \
                 pass --envelope none if their expiry is the item's own"
                    .to_owned()
            }
        }
    }
}
