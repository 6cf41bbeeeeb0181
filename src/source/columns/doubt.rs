//! Warnings about the type that a column of a file was given.

use crate::text::{printable, shell_word};

/// Why a column's type may not be what the user expects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// `NULL` among text.
    NullWord,
    /// `1.23457E+18`.
    Rounded,
    /// `1e5`, which could be a code.
    Exponent,
    /// `1.250` in a semicolon file.
    Thousands,
    OnlyF,
    /// One cell made text of a column that is mostly numbers or booleans.
    MadeText,
}

impl Doubt {
    pub fn text(self, column: &str, cell: &str) -> String {
        let flag = |kind| type_flag(column, kind);
        let column = printable(column);
        match self {
            Doubt::NullWord => format!(
                "{cell} in the text column {column} is stored as text; pass --null-text {cell} \
                 if it means null"
            ),
            Doubt::Rounded => format!(
                "{cell} in column {column} looks like a long number that a spreadsheet has rounded"
            ),
            Doubt::Exponent => format!(
                "{cell} in column {column} is stored as a number; pass {} if it is a code, or {} \
                 if not",
                flag("string"),
                flag("number")
            ),
            Doubt::Thousands => format!(
                "{cell} in column {column} is read as decimals; pass {} if that is meant, or \
                 export without thousands separators",
                flag("number")
            ),
            Doubt::OnlyF => {
                format!("column {column} holds only f, which is read as false; see --type")
            }
            Doubt::MadeText => format!(
                "{cell} makes column {column} text; pass {} if that is meant",
                flag("string")
            ),
        }
    }
}

/// The flag that gives a column this type, as it can be pasted into a shell.
pub fn type_flag(column: &str, kind: &str) -> String {
    format!("--type {}", shell_word(&format!("{column}={kind}")))
}
