//! A value from the binary log, spelled as a query would give it.

use encoding_rs::Encoding;
use mysql_async::Value;

use crate::source::feed::route::{ChangedCell, uuid};
use crate::source::sql::enum_names;

/// How a column's values are spelled.
pub enum ColumnText {
    Number,
    Utf8,
    /// Text in another character set. Of an unknown one, only ASCII can be read.
    Encoded(Option<&'static Encoding>),
    Enum(Vec<String>),
    Date,
    DateTime {
        digits: usize,
    },
    /// The log drops the zero bytes that pad a value to its `width`.
    Binary {
        width: usize,
    },
    /// MariaDB's own type.
    Uuid,
    Unknown,
}

impl ColumnText {
    /// `declared` is as in `int(11) unsigned` or `enum('a','b')`.
    pub fn of(declared: &str, charset: Option<&str>) -> ColumnText {
        let (name, details) = declared.split_once(['(', ' ']).unwrap_or((declared, ""));
        match name {
            "tinyint" | "smallint" | "mediumint" | "int" | "bigint" | "decimal" | "year" => {
                ColumnText::Number
            }
            "char" | "varchar" | "tinytext" | "text" | "mediumtext" | "longtext" => {
                ColumnText::of_text(charset.unwrap_or_default())
            }
            "enum" => ColumnText::Enum(enum_names(declared)),
            "date" => ColumnText::Date,
            "datetime" => ColumnText::DateTime {
                digits: details.trim_end_matches(')').parse().unwrap_or(0),
            },
            "binary" => ColumnText::Binary {
                width: details.trim_end_matches(')').parse().unwrap_or(0),
            },
            "varbinary" => ColumnText::Binary { width: 0 },
            "uuid" => ColumnText::Uuid,
            _ => ColumnText::Unknown,
        }
    }

    fn of_text(charset: &str) -> ColumnText {
        match charset {
            "utf8" | "utf8mb3" | "utf8mb4" | "ascii" => ColumnText::Utf8,
            "ucs2" | "utf16" | "utf16le" | "utf32" | "binary" => ColumnText::Unknown,
            _ => ColumnText::Encoded(Encoding::for_label(charset.as_bytes())),
        }
    }

    pub fn spell<'a>(&'a self, value: &'a Value) -> ChangedCell<'a> {
        let owned = ChangedCell::of_text;
        match (self, value) {
            (_, Value::NULL) => ChangedCell::Null,
            (ColumnText::Number, Value::Int(number)) => owned(number.to_string()),
            (ColumnText::Number, Value::UInt(number)) => owned(number.to_string()),
            (ColumnText::Number | ColumnText::Utf8, Value::Bytes(text)) => {
                ChangedCell::Text(text.into())
            }
            (ColumnText::Encoded(_), Value::Bytes(text)) if text.is_ascii() => {
                ChangedCell::Text(text.into())
            }
            (ColumnText::Encoded(Some(encoding)), Value::Bytes(text)) => {
                let text = encoding.decode_without_bom_handling_and_without_replacement(text);
                text.map_or(ChangedCell::Unknown, |text| owned(text.into_owned()))
            }
            (ColumnText::Enum(names), Value::Int(number)) => {
                let name = usize::try_from(number - 1)
                    .ok()
                    .and_then(|at| names.get(at));
                name.map_or(ChangedCell::Unknown, |name| {
                    ChangedCell::Text(name.as_bytes().into())
                })
            }
            (ColumnText::Date, Value::Date(year, month, day, ..)) => {
                owned(format!("{year:04}-{month:02}-{day:02}"))
            }
            (
                ColumnText::DateTime { digits },
                Value::Date(year, month, day, hour, minute, second, micros),
            ) => {
                let mut text = format!(
                    "{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{micros:06}"
                );
                text.truncate(if *digits == 0 { 19 } else { 20 + digits });
                owned(text)
            }
            (ColumnText::Binary { width }, Value::Bytes(bytes)) => {
                let mut bytes = bytes.clone();
                bytes.resize(bytes.len().max(*width), 0);
                ChangedCell::Bytes(bytes.into())
            }
            (ColumnText::Uuid, Value::Bytes(bytes)) => owned(uuid(bytes)),
            _ => ChangedCell::Unknown,
        }
    }
}
