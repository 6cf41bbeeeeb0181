//! The parts of a parsed template.

use crate::time::{DayOrder, Zone};
use crate::value::date::DateSpelling;

/// The name by which a list's template refers to the item itself.
pub const ITEM: &str = ".";

#[derive(Clone, Debug)]
pub enum Node {
    /// JSON or near-JSON, written as it is.
    Literal(String),
    Object(Object),
    Array(Vec<Node>),
    Slot(Box<Slot>),
}

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub members: Vec<Member>,
    /// `...`: the members of a JSON cell that no placeholder takes follow as they are.
    pub takes_rest: bool,
}

#[derive(Clone, Debug)]
pub struct Member {
    /// As it is written, with its quotes and its colon.
    pub label: String,
    pub value: Node,
}

/// A placeholder.
#[derive(Clone, Debug)]
pub struct Slot {
    pub column: String,
    /// Of the column, among its scope's names.
    pub index: usize,
    pub format: Format,
    pub wrapper: Wrapper,
    pub on_null: OnNull,
    /// A file's cell with this text is null.
    pub null_text: Option<String>,
}

/// What stands around a value and not around null: `["java.util.Date",` and `]`, fastjson's `L`,
/// or the rest of a string.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wrapper {
    pub before: String,
    pub after: String,
    /// The value is inside a string, so text needs no quotes of its own.
    pub in_string: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OnNull {
    Keep,
    /// `?`
    Omit,
    /// `??`: also for `""`, `0`, `false`, `[]` and `{}`.
    OmitEmpty,
    /// `|0`
    Write(String),
}

#[derive(Clone, Debug)]
pub enum Format {
    /// The type that the source gives the column.
    Own,
    String,
    Number(Decimals),
    Bool,
    Json,
    Date(DateFormat),
    /// Each cell's text, and the JSON that stands for it.
    Enum(Vec<(String, String)>),
    /// The cell is a list, and this is the template of an item.
    Each(Scope),
    /// The cell is a JSON object, whose members this template takes.
    Within(Scope),
    /// The cell only decides between null and this template, which takes the same row.
    If(Node),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimals {
    Kept,
    /// Without trailing zeros, but with at least this many decimals. Nothing is ever rounded.
    AtLeast(usize),
}

#[derive(Clone, Debug)]
pub struct DateFormat {
    pub spelling: DateSpelling,
    /// The zone of a cell that names none, in place of `--zone`.
    pub from: Option<Zone>,
    /// The zone whose clock is written, in place of `--zone`.
    pub shown_in: Option<Zone>,
    pub order: DayOrder,
}

/// A template with the names that it takes from a row or from a JSON object.
#[derive(Clone, Debug)]
pub struct Scope {
    pub names: Vec<String>,
    pub node: Node,
}

impl Scope {
    pub fn new(mut node: Node) -> Scope {
        let mut names = Vec::new();
        node.number_slots(&mut |slot| place_of(slot.column.clone(), &mut names));
        Scope { names, node }
    }
}

/// The index of `item` in `list`, to which it is added if it is new.
pub fn place_of<T: PartialEq>(item: T, list: &mut Vec<T>) -> usize {
    list.iter()
        .position(|known| *known == item)
        .unwrap_or_else(|| {
            list.push(item);
            list.len() - 1
        })
}

impl Slot {
    pub fn new(column: &str, format: Format) -> Slot {
        Slot {
            column: column.to_owned(),
            index: 0,
            format,
            wrapper: Wrapper::default(),
            on_null: OnNull::Keep,
            null_text: None,
        }
    }
}

impl Wrapper {
    pub fn quotes() -> Wrapper {
        Wrapper {
            before: "\"".to_owned(),
            after: "\"".to_owned(),
            in_string: true,
        }
    }

    pub fn surround(&mut self, before: &str, after: &str) {
        self.before.insert_str(0, before);
        self.after.push_str(after);
    }
}

impl DateFormat {
    pub fn new(spelling: DateSpelling) -> DateFormat {
        DateFormat {
            spelling,
            from: None,
            shown_in: None,
            order: DayOrder::Unknown,
        }
    }
}

impl Node {
    pub fn number_slots(&mut self, index_of: &mut impl FnMut(&Slot) -> usize) {
        match self {
            Node::Literal(_) => {}
            Node::Object(object) => {
                for member in &mut object.members {
                    member.value.number_slots(index_of);
                }
            }
            Node::Array(items) => items
                .iter_mut()
                .for_each(|item| item.number_slots(index_of)),
            Node::Slot(slot) => {
                slot.index = index_of(slot);
                if let Format::If(node) = &mut slot.format {
                    node.number_slots(index_of);
                }
            }
        }
    }

    pub fn has_label(&self, label: &str) -> bool {
        match self {
            Node::Literal(_) => false,
            Node::Object(object) => {
                let has_it =
                    |member: &Member| member.label == label || member.value.has_label(label);
                object.members.iter().any(has_it)
            }
            Node::Array(items) => items.iter().any(|item| item.has_label(label)),
            Node::Slot(slot) => match &slot.format {
                Format::Each(scope) | Format::Within(scope) => scope.node.has_label(label),
                Format::If(node) => node.has_label(label),
                _ => false,
            },
        }
    }

    /// Adds the placeholders that are inside no other.
    pub fn add_outer_slots(&self, found: &mut Vec<Slot>) {
        match self {
            Node::Literal(_) => {}
            Node::Object(object) => {
                for member in &object.members {
                    member.value.add_outer_slots(found);
                }
            }
            Node::Array(items) => items.iter().for_each(|item| item.add_outer_slots(found)),
            Node::Slot(slot) => found.push((**slot).clone()),
        }
    }

    /// Visits the placeholders of this node's own scope.
    pub fn visit_slots(&self, visit: &mut impl FnMut(&Slot)) {
        match self {
            Node::Literal(_) => {}
            Node::Object(object) => {
                for member in &object.members {
                    member.value.visit_slots(visit);
                }
            }
            Node::Array(items) => items.iter().for_each(|item| item.visit_slots(visit)),
            Node::Slot(slot) => {
                visit(slot);
                if let Format::If(node) = &slot.format {
                    node.visit_slots(visit);
                }
            }
        }
    }
}
