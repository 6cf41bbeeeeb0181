//! The parts of a parsed template.

use std::sync::{Arc, OnceLock};

use crate::json::Span;
use crate::time::{DayOrder, Zone};
use crate::value::date::DateSpelling;

/// The name by which a list's template refers to the item itself.
pub const ITEM: &str = ".";

#[derive(Clone, Debug)]
pub enum TemplateNode {
    /// JSON or near-JSON, written as it is.
    Literal(String),
    Object(Object),
    Array(Vec<TemplateNode>),
    Slot(Box<Slot>),
    Unproven(Box<Unproven>),
}

/// A guess behind the word `unproven`. A row that needs it is not written.
#[derive(Clone, Debug)]
pub struct Unproven {
    /// A row needs it if any of these holds or, with none, if it has a value for the guess.
    pub when: Vec<Condition>,
    pub guess: TemplateNode,
    /// What to tell the user, worded for the first row that needs it.
    pub(super) explanation: OnceLock<Arc<str>>,
}

#[derive(Clone, Debug)]
pub struct Condition {
    /// It names the column. Only a rival's format counts.
    pub slot: Slot,
    pub test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    /// `stock=0`, with the value as JSON.
    Is(String),
    /// `stock!=0`, which a null or empty cell never is, as in SQL. `stock!=null` is any value.
    IsNot(String),
    /// `<list_price>`: this placeholder fits the live values too, and would write something else.
    Rival,
}

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub members: Vec<TemplateMember>,
    /// `...`: the members of a JSON cell that no placeholder takes follow as they are.
    pub takes_rest: bool,
}

#[derive(Clone, Debug)]
pub struct TemplateMember {
    /// As it is written, with its quotes and its colon.
    pub label: String,
    pub value: TemplateNode,
    /// Where its value is in the text that was parsed.
    pub span: Span,
    /// Where its label starts there.
    pub start: usize,
}

/// A placeholder.
#[derive(Clone, Debug)]
pub struct Slot {
    pub column: String,
    /// Of the column, among its scope's names.
    pub index: usize,
    pub format: CellFormat,
    pub wrapper: Wrapper,
    pub on_null: OnNull,
    /// A file's cell with this text is null.
    pub null_text: Option<String>,
    /// The JSON for a database's empty text, in place of what the format makes of it.
    pub for_empty: Option<String>,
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
pub enum CellFormat {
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
    If(TemplateNode),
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
    pub node: TemplateNode,
}

impl Scope {
    pub fn new(mut node: TemplateNode) -> Scope {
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
    pub fn new(column: &str, format: CellFormat) -> Slot {
        Slot {
            column: column.to_owned(),
            index: 0,
            format,
            wrapper: Wrapper::default(),
            on_null: OnNull::Keep,
            null_text: None,
            for_empty: None,
        }
    }
}

impl TemplateMember {
    pub fn new(name: &str, value: TemplateNode) -> TemplateMember {
        TemplateMember {
            label: format!("{}:", serde_json::Value::from(name)),
            value,
            span: 0..0,
            start: 0,
        }
    }

    pub fn name(&self) -> String {
        let label = self.label.trim_end_matches(':');
        serde_json::from_str(label).unwrap_or_else(|_| label.to_owned())
    }
}

impl Condition {
    pub fn new(column: &str, test: Test) -> Condition {
        let slot = Slot {
            on_null: OnNull::Omit,
            ..Slot::new(column, CellFormat::String)
        };
        Condition { slot, test }
    }

    pub fn is(column: &str, value: &str) -> Condition {
        Condition::new(column, Test::Is(value.to_owned()))
    }

    pub fn is_not(column: &str, value: &str) -> Condition {
        Condition::new(column, Test::IsNot(value.to_owned()))
    }

    pub fn rival(slot: Slot) -> Condition {
        Condition {
            slot,
            test: Test::Rival,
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

impl From<Slot> for TemplateNode {
    fn from(slot: Slot) -> TemplateNode {
        TemplateNode::Slot(Box::new(slot))
    }
}

impl TemplateNode {
    pub fn unproven(when: Vec<Condition>, guess: TemplateNode) -> TemplateNode {
        TemplateNode::Unproven(Box::new(Unproven {
            when,
            guess,
            explanation: OnceLock::new(),
        }))
    }

    /// Itself, without the word `unproven`.
    pub fn unmarked(&self) -> &TemplateNode {
        match self {
            TemplateNode::Unproven(mark) => mark.guess.unmarked(),
            other => other,
        }
    }

    pub fn unmarked_mut(&mut self) -> &mut TemplateNode {
        match self {
            TemplateNode::Unproven(mark) => mark.guess.unmarked_mut(),
            other => other,
        }
    }

    /// The nodes right inside it that draw on the same row.
    pub fn parts(&self) -> Vec<&TemplateNode> {
        match self {
            TemplateNode::Literal(_) => Vec::new(),
            TemplateNode::Object(object) => object.members.iter().map(|m| &m.value).collect(),
            TemplateNode::Array(items) => items.iter().collect(),
            TemplateNode::Slot(slot) => match &slot.format {
                CellFormat::If(node) => vec![node],
                _ => Vec::new(),
            },
            TemplateNode::Unproven(mark) => vec![&mark.guess],
        }
    }

    pub fn parts_mut(&mut self) -> Vec<&mut TemplateNode> {
        match self {
            TemplateNode::Literal(_) => Vec::new(),
            TemplateNode::Object(object) => {
                object.members.iter_mut().map(|m| &mut m.value).collect()
            }
            TemplateNode::Array(items) => items.iter_mut().collect(),
            TemplateNode::Slot(slot) => match &mut slot.format {
                CellFormat::If(node) => vec![node],
                _ => Vec::new(),
            },
            TemplateNode::Unproven(mark) => vec![&mut mark.guess],
        }
    }

    /// The template of its JSON cell or of that cell's items, if it is such a placeholder.
    pub fn inner(&self) -> Option<&TemplateNode> {
        match self {
            TemplateNode::Slot(slot) => match &slot.format {
                CellFormat::Each(scope) | CellFormat::Within(scope) => Some(&scope.node),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether it, or a node at any depth inside it, passes `test`.
    pub fn any(&self, test: &impl Fn(&TemplateNode) -> bool) -> bool {
        let mut inside = self.parts().into_iter().chain(self.inner());
        test(self) || inside.any(|node| node.any(test))
    }

    /// Visits all that names a column of this node's own scope, conditions too.
    pub fn visit_slots_mut(&mut self, visit: &mut impl FnMut(&mut Slot)) {
        match self {
            TemplateNode::Slot(slot) => visit(slot),
            TemplateNode::Unproven(mark) => {
                mark.when.iter_mut().for_each(|when| visit(&mut when.slot))
            }
            _ => {}
        }
        for part in self.parts_mut() {
            part.visit_slots_mut(visit);
        }
    }

    pub fn number_slots(&mut self, index_of: &mut impl FnMut(&Slot) -> usize) {
        self.visit_slots_mut(&mut |slot| slot.index = index_of(slot));
    }

    /// The placeholders of this node's own scope.
    pub fn slots(&self) -> Vec<&Slot> {
        let mut slots = Vec::new();
        if let TemplateNode::Slot(slot) = self {
            slots.push(&**slot);
        }
        slots.extend(self.parts().into_iter().flat_map(TemplateNode::slots));
        slots
    }

    /// The columns that it writes, each once.
    pub fn columns(&self) -> Vec<String> {
        let mut columns = Vec::new();
        for slot in self.slots() {
            place_of(slot.column.clone(), &mut columns);
        }
        columns
    }

    /// Takes off every mark, at any depth.
    pub fn accept_guesses(&mut self) {
        *self = self.unmarked().clone();
        if let TemplateNode::Slot(slot) = self
            && let CellFormat::Each(scope) | CellFormat::Within(scope) = &mut slot.format
        {
            scope.node.accept_guesses();
            *scope = Scope::new(scope.node.clone());
        }
        self.parts_mut()
            .into_iter()
            .for_each(TemplateNode::accept_guesses);
    }

    /// The placeholders and marks that are inside no other.
    pub fn outermost(&self) -> Vec<&TemplateNode> {
        match self {
            TemplateNode::Slot(_) | TemplateNode::Unproven(_) => vec![self],
            _ => self
                .parts()
                .into_iter()
                .flat_map(TemplateNode::outermost)
                .collect(),
        }
    }
}
