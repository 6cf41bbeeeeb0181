//! Prints a template so that it parses to the same.

use std::fmt::{self, Display, Formatter};

use super::parse::is_bare;
use super::tree::{Condition, DateFormat, Decimals, Format, Node, OnNull, Slot, Test};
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

impl Display for Node {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Node::Literal(text) => f.write_str(&literal(text)),
            Node::Object(object) => {
                let members = object.members.iter();
                let members = members.map(|member| format!("{}{}", member.label, member.value));
                let rest = object.takes_rest.then(|| "...".to_owned());
                write!(f, "{{{}}}", joined(members.chain(rest)))
            }
            Node::Array(items) => write!(f, "[{}]", joined(items.iter().map(Node::to_string))),
            Node::Slot(slot) => slot.fmt(f),
            Node::Unproven(mark) if mark.when.is_empty() => write!(f, "unproven {}", mark.guess),
            Node::Unproven(mark) => {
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
        if !matches!(self.format, Format::Own) {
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

impl Display for Format {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Format::Own => Ok(()),
            Format::String => f.write_str("string"),
            Format::Number(Decimals::Kept) => f.write_str("number"),
            Format::Number(Decimals::AtLeast(least)) => write!(f, "number({least})"),
            Format::Bool => f.write_str("bool"),
            Format::Json => f.write_str("json"),
            Format::Date(format) => format.fmt(f),
            Format::Enum(entries) => {
                let entry =
                    |(key, value): &(String, String)| format!("{}={}", word(key), literal(value));
                write!(f, "enum({})", joined(entries.iter().map(entry)))
            }
            Format::Each(scope) => write!(f, "[{}]", scope.node),
            Format::Within(scope) => scope.node.fmt(f),
            Format::If(node) => write!(f, "if {node}"),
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
