//! A cell that does not fit its placeholder, and the cure.

use crate::error::Failure;
use crate::json::MAX_DEPTH;
use crate::text::excerpt;
use crate::time::BadDate;

#[derive(Debug)]
pub struct Misfit(Box<Details>);

#[derive(Debug)]
struct Details {
    /// Such as `skus.price`.
    column: String,
    cell: String,
    cause: Cause,
}

#[derive(Debug)]
pub enum Cause {
    NotNumber,
    NotBool,
    NotJson,
    NotList,
    NotObject,
    NotInEnum,
    Date(BadDate),
    NoZone,
    NoMember { wanted: String, nearest: String },
}

impl Misfit {
    pub(super) fn new(cell: &[u8], cause: Cause) -> Misfit {
        Misfit(Box::new(Details {
            column: String::new(),
            cell: excerpt(cell, 40),
            cause,
        }))
    }

    /// Puts the column that holds the place in front of it.
    pub(super) fn within(mut self, column: &str) -> Misfit {
        let place = &mut self.0.column;
        if column != super::tree::ITEM {
            if !place.is_empty() {
                place.insert(0, '.');
            }
            place.insert_str(0, column);
        }
        self
    }

    pub fn column(&self) -> &str {
        &self.0.column
    }

    /// The fault is in the flags, so no row should be skipped for it.
    pub fn needs_zone(&self) -> bool {
        matches!(self.0.cause, Cause::NoZone)
    }

    pub fn failure(self) -> Failure {
        let Details {
            column,
            cell,
            cause,
        } = *self.0;
        let mend = "mend it, or change its format in the payload's template";
        let (problem, fix) = match &cause {
            Cause::NotNumber => ("is not a number".to_owned(), mend),
            Cause::NotBool => ("is not a boolean".to_owned(), mend),
            Cause::NotJson => (format!("is not JSON of at most {MAX_DEPTH} levels"), mend),
            Cause::NotList => ("is not a JSON array".to_owned(), mend),
            Cause::NotObject => ("is not a JSON object".to_owned(), mend),
            Cause::NotInEnum => (
                "its enum(..) does not list".to_owned(),
                "add it there, in the payload's template",
            ),
            Cause::Date(BadDate::Unreadable) => (
                "is not a date".to_owned(),
                "write it as 2024-03-15 or 2024-03-15 10:20:31",
            ),
            Cause::Date(BadDate::AmbiguousOrder) => (
                "is ambiguous: the day or the month could come first".to_owned(),
                "export dates as 2024-03-15, or add dmy or mdy to the placeholder, as in <day:date dmy>",
            ),
            Cause::Date(BadDate::SpreadsheetSerial) => (
                "looks like a spreadsheet's serial number for a date".to_owned(),
                "format the column as yyyy-mm-dd hh:mm:ss, and export it again",
            ),
            Cause::Date(BadDate::Zero) => (
                "is MySQL's zero date".to_owned(),
                "make it null, with NULLIF in the query or --null-text for a file",
            ),
            Cause::NoZone => (
                "cannot be written in its format without a zone".to_owned(),
                "pass the application's, as in --zone Asia/Shanghai, or --zone local",
            ),
            Cause::NoMember { wanted, nearest } => (
                format!(
                    "has {} and no {}",
                    excerpt(nearest, 40),
                    excerpt(wanted, 40)
                ),
                "mend the name in the payload's template, or end its placeholder with |null if it may be absent",
            ),
        };
        let column = excerpt(column, 80);
        Failure::usage(format!("column {column} holds {cell}, which {problem}")).fix(fix)
    }
}
