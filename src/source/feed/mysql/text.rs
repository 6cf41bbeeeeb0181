//! A value from the binary log, spelled as a query would give it.

use std::borrow::Cow;

use encoding_rs::Encoding;
use mysql_async::Value;

use crate::source::feed::route::ChangedCell;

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
            "enum" => ColumnText::Enum(enum_names(details)),
            "date" => ColumnText::Date,
            "datetime" => ColumnText::DateTime {
                digits: details.trim_end_matches(')').parse().unwrap_or(0),
            },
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
        let owned = |text: String| ChangedCell::Text(Cow::Owned(text.into_bytes()));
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
            (ColumnText::Uuid, Value::Bytes(bytes)) => owned(uuid(bytes)),
            _ => ChangedCell::Unknown,
        }
    }
}

/// From `'a','it''s')`. None if one has an escape of another kind.
fn enum_names(list: &str) -> Vec<String> {
    let Some(list) = list
        .strip_prefix('\'')
        .and_then(|list| list.strip_suffix("')"))
    else {
        return Vec::new();
    };
    if list.contains('\\') || list.contains("'',") || list.contains(",''") {
        return Vec::new();
    }
    list.split("','")
        .map(|name| name.replace("''", "'"))
        .collect()
}

/// The log drops the zero bytes at its end.
fn uuid(bytes: &[u8]) -> String {
    let mut text = String::new();
    for index in 0..16 {
        if [4, 6, 8, 10].contains(&index) {
            text.push('-');
        }
        text += &format!("{:02x}", bytes.get(index).unwrap_or(&0));
    }
    text
}
