//! Prints a template so that it parses to the same.

use std::fmt::{self, Display, Formatter};

use super::parse::is_bare;
use super::tree::{CellFormat, Condition, DateFormat, Decimals, OnNull, Slot, TemplateNode, Test};
use crate::time::{DayOrder, Zone};

/// A word as it is, or as a JSON string if it holds punctuation.
fn word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(is_bare) {
        return text.to_owned();
    }
    serde_json::Value::from(text).to_string()
}

/// In a template's strings, `<` opens a placeholder.
fn literal(json: &str) -> String {
    json.replace('<', r"\u003c")
}

fn joined(entries: impl Iterator<Item = String>) -> String {
    entries.collect::<Vec<_>>().join(",")
}

impl Display for TemplateNode {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            TemplateNode::Literal(text) => f.write_str(&literal(text)),
            TemplateNode::Object(object) => {
                let members = object.members.iter();
                let members = members.map(|member| format!("{}{}", member.label, member.value));
                let rest = object.takes_rest.then(|| "...".to_owned());
                write!(f, "{{{}}}", joined(members.chain(rest)))
            }
            TemplateNode::Array(items) => {
                write!(f, "[{}]", joined(items.iter().map(TemplateNode::to_string)))
            }
            TemplateNode::Slot(slot) => slot.fmt(f),
            TemplateNode::Unproven(mark) if mark.when.is_empty() => {
                write!(f, "unproven {}", mark.guess)
            }
            TemplateNode::Unproven(mark) => {
                let when = joined(mark.when.iter().map(Condition::to_string));
                write!(f, "unproven({when}) {}", mark.guess)
            }
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let column = word(&self.slot.column);
        match &self.test {
            Test::Is(value) => write!(f, "{column}={}", literal(value)),
            Test::IsNot(value) => write!(f, "{column}!={}", literal(value)),
            Test::Rival => self.slot.fmt(f),
        }
    }
}

impl Display for Slot {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}<{}",
            literal(&self.wrapper.before),
            word(&self.column)
        )?;
        if !matches!(self.format, CellFormat::Own) {
            write!(f, ":{}", self.format)?;
        }
        if let Some(text) = &self.null_text {
            write!(f, " null={}", word(text))?;
        }
        if let Some(value) = &self.for_empty {
            write!(f, " empty={}", literal(value))?;
        }
        match &self.on_null {
            OnNull::Keep => {}
            OnNull::Omit => f.write_str("?")?,
            OnNull::OmitEmpty => f.write_str("??")?,
            OnNull::Write(fallback) => write!(f, "|{}", literal(fallback))?,
        }
        write!(f, ">{}", literal(&self.wrapper.after))
    }
}

impl Display for CellFormat {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            CellFormat::Own => Ok(()),
            CellFormat::String => f.write_str("string"),
            CellFormat::Number(Decimals::Kept) => f.write_str("number"),
            CellFormat::Number(Decimals::AtLeast(least)) => write!(f, "number({least})"),
            CellFormat::Bool => f.write_str("bool"),
            CellFormat::Json => f.write_str("json"),
            CellFormat::Date(format) => format.fmt(f),
            CellFormat::Enum(entries) => {
                let entry =
                    |(key, value): &(String, String)| format!("{}={}", word(key), literal(value));
                write!(f, "enum({})", joined(entries.iter().map(entry)))
            }
            CellFormat::Each(scope) => write!(f, "[{}]", scope.node),
            CellFormat::Within(scope) => scope.node.fmt(f),
            CellFormat::If(node) => write!(f, "if {node}"),
        }
    }
}

impl Display for DateFormat {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.spelling.fmt(f)?;
        if let Some(zone) = self.from.as_ref().and_then(Zone::name) {
            write!(f, " from {zone}")?;
        }
        if let Some(zone) = self.shown_in.as_ref().and_then(Zone::name) {
            write!(f, " in {zone}")?;
        }
        match self.order {
            DayOrder::Unknown => Ok(()),
            DayOrder::DayFirst => f.write_str(" dmy"),
            DayOrder::MonthFirst => f.write_str(" mdy"),
        }
    }
}
