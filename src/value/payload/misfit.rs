//! A cell that does not fit its placeholder, and the cure.

use std::sync::Arc;

use crate::error::Failure;
use crate::json::MAX_DEPTH;
use crate::text::excerpt;
use crate::time::BadDate;

#[derive(Debug)]
pub struct Misfit(Box<MisfitFacts>);

#[derive(Debug)]
struct MisfitFacts {
    /// Such as `skus.price`.
    column: String,
    /// Such as `skus.salePrice`.
    member: String,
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
    NoMember {
        wanted: String,
        nearest: String,
    },
    /// The row needs a guess, which this explains.
    Unproven(Arc<str>),
}

/// A part of a template that the user or a live value must settle, before a row can be written.
#[derive(Clone, Debug)]
pub struct Unsettled {
    pub member: String,
    /// What is not known, and the likely spellings.
    pub explanation: Arc<str>,
    /// How to settle it by hand.
    pub choice: &'static str,
    /// The cell, if it is a code that a mapping lacks.
    pub code: Option<String>,
}

impl Misfit {
    pub(super) fn new(cell: &[u8], cause: Cause) -> Misfit {
        Misfit(Box::new(MisfitFacts {
            column: String::new(),
            member: String::new(),
            cell: excerpt(cell, 40),
            cause,
        }))
    }

    /// Puts the column that holds the place in front of it.
    pub(super) fn within(mut self, column: &str) -> Misfit {
        if column != super::tree::ITEM {
            prepend(column, &mut self.0.column);
        }
        self
    }

    pub(super) fn in_member(mut self, name: &str) -> Misfit {
        prepend(name, &mut self.0.member);
        self
    }

    /// `None` if the fault is the cell's.
    pub fn unsettled(&self) -> Option<Unsettled> {
        let MisfitFacts {
            column,
            member,
            cell,
            cause,
        } = &*self.0;
        let member = match member.as_str() {
            "" => "the payload".to_owned(),
            path => excerpt(path, 80),
        };
        match cause {
            Cause::Unproven(explanation) => Some(Unsettled {
                member,
                explanation: explanation.clone(),
                choice: "to choose, put the right spelling in the payload's template and delete the \
                         word unproven, with any brackets that follow it",
                code: None,
            }),
            Cause::NotInEnum => Some(Unsettled {
                member,
                explanation: format!(
                    "column {} holds {cell}, which its enum(..) does not list",
                    excerpt(column, 80)
                )
                .into(),
                choice: "to choose, add it there in the payload's template, as in enum(CODE=\"NAME\")",
                code: Some(cell.clone()),
            }),
            _ => None,
        }
    }

    pub fn column(&self) -> &str {
        &self.0.column
    }

    /// The fault is in the flags, so no row should be skipped for it.
    pub fn needs_zone(&self) -> bool {
        matches!(self.0.cause, Cause::NoZone)
    }

    pub fn failure(self) -> Failure {
        let MisfitFacts {
            column,
            cell,
            cause,
            ..
        } = *self.0;
        let mend = "mend it, or change its format in the payload's template";
        let (problem, fix) = match &cause {
            Cause::NotNumber => ("is not a number".to_owned(), mend),
            Cause::NotBool => ("is not a boolean".to_owned(), mend),
            Cause::NotJson => (format!("is not JSON of at most {MAX_DEPTH} levels"), mend),
            Cause::NotList => ("is not a JSON array".to_owned(), mend),
            Cause::NotObject => ("is not a JSON object".to_owned(), mend),
            Cause::NotInEnum | Cause::Unproven(_) => {
                ("the template does not settle".to_owned(), mend)
            }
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

fn prepend(name: &str, path: &mut String) {
    if !path.is_empty() {
        path.insert(0, '.');
    }
    path.insert_str(0, name);
}
