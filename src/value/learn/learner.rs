//! What all the steps of learning share: the learner, the place in the payload that it is at, and
//! what it makes of that place. Each step adds its methods in its own file.

use super::finding::Finding;
use super::habits::Habits;
use super::table::SampleRows;
use crate::json::{self, Tags};
use crate::text::folded;
use crate::time::Zone;
use crate::value::payload::Cell;
use crate::value::payload::tree::{Condition, Slot, TemplateNode, Test};

/// It tells `created_at` from `updated_at` for the member `createTime`.
pub const CLEARLY_MORE_ALIKE: f64 = 0.2;
/// How many samples make it unlikely that small values agree by chance.
pub const ENOUGH_SAMPLES: usize = 12;

pub struct Learner<'a> {
    pub zone: &'a Zone,
    /// The zone that the samples show, which `--zone` may contradict.
    pub shown_zone: Option<&'a Zone>,
    pub habits: &'a Habits,
}

#[derive(Clone, Default)]
pub struct Place<'a> {
    pub path: String,
    pub name: &'a str,
    /// The name of the member that holds it, if both draw on one row.
    pub parent: &'a str,
    /// The properties of the other members that draw on that row.
    pub others: Vec<String>,
    pub depth: usize,
    /// The row is a JSON cell, whose members have types of their own.
    pub is_in_json: bool,
}

/// The template of a place, and how well it is founded.
pub struct Fit {
    pub node: TemplateNode,
    pub confirmed: usize,
    pub findings: Vec<Finding>,
    /// The rows for which `node` is only a guess, until [`Fit::marked`] puts that in the template.
    pub doubts: Vec<Condition>,
    pub habits: Habits,
}

/// How a placeholder does on the samples that have a live value. Better is greater.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score {
    /// It gives the live value, by meaning.
    pub agrees: usize,
    /// It gives the very bytes.
    pub exact: usize,
    /// The cell fits its format.
    pub fits: usize,
}

/// A column, and the format in which it gives a member's live values.
pub struct Candidate {
    pub slot: Slot,
    pub column: usize,
    pub score: Score,
    pub findings: Vec<Finding>,
    pub doubts: Vec<Condition>,
}

impl Fit {
    pub fn of(node: impl Into<TemplateNode>) -> Fit {
        Fit {
            node: node.into(),
            confirmed: 0,
            findings: Vec::new(),
            doubts: Vec::new(),
            habits: Habits::default(),
        }
    }

    pub fn null() -> Fit {
        Fit::of(TemplateNode::Literal("null".to_owned()))
    }

    pub fn noting(mut self, finding: Finding) -> Fit {
        self.findings.push(finding);
        self
    }

    /// Takes over what is known about a part, and gives back its template.
    pub fn absorb(&mut self, part: Fit) -> TemplateNode {
        self.confirmed += part.confirmed;
        self.findings.extend(part.findings);
        self.doubts.extend(part.doubts);
        self.habits.add(part.habits);
        part.node
    }

    pub fn is_complete(&self) -> bool {
        let is_gap = |finding: &Finding| matches!(finding, Finding::Unexplained { .. });
        !self.findings.iter().any(is_gap)
    }

    /// Puts the word `unproven` before the template, if it is in doubt.
    pub fn marked(mut self) -> Fit {
        let mut when = std::mem::take(&mut self.doubts);
        if when.is_empty() {
            return self;
        }
        let columns = self.node.columns();
        if let [only] = &when[..]
            && only.test == Test::IsNot("null".to_owned())
            && columns == [only.slot.column.clone()]
        {
            when.clear();
        }
        self.node = TemplateNode::unproven(when, self.node);
        self
    }
}

/// A name as Java's getters have it: the column `is_deleted` is the property `deleted`.
pub fn property(name: &str) -> String {
    let name = folded(name);
    match name.strip_prefix("is") {
        Some(rest) if rest.len() > 2 => rest.to_owned(),
        _ => name,
    }
}

/// From 0 to 1.
pub fn likeness(one: &str, other: &str) -> f64 {
    strsim::sorensen_dice(&folded(one), &folded(other))
}

impl<'a> Place<'a> {
    pub fn member<'b>(&'b self, name: &'b str, siblings: &[String]) -> Place<'b> {
        let mut others = self.others.clone();
        let siblings = siblings.iter().filter(|sibling| *sibling != name);
        others.extend(siblings.map(|sibling| property(sibling)));
        Place {
            path: json::member_path(&self.path, name),
            name,
            parent: self.name,
            others,
            depth: self.depth + 1,
            is_in_json: self.is_in_json,
        }
    }

    /// The same place, drawing on a JSON cell in place of the row.
    pub fn inside(&self, name: &'a str) -> Place<'a> {
        Place {
            path: self.path.clone(),
            name,
            depth: self.depth + 1,
            is_in_json: true,
            ..Place::default()
        }
    }

    /// The column that its name points at: for `brand.name`, `brand_name` before `name`.
    pub fn namesake(&self, table: &SampleRows) -> Option<usize> {
        let find = |is_it: &dyn Fn(&str) -> bool| table.names.iter().position(|name| is_it(name));
        let name = folded(self.name);
        let qualified = folded(self.parent) + &name;
        let mut found = None;
        if !self.parent.is_empty() {
            found = find(&|column| folded(column) == qualified);
        }
        found
            .or_else(|| find(&|column| column == self.name))
            .or_else(|| find(&|column| folded(column) == name))
            .or_else(|| find(&|column| property(column) == property(self.name)))
    }

    /// The same, unless another member has that name too.
    pub fn own_column(&self, table: &SampleRows) -> Option<usize> {
        let namesake = self.namesake(table);
        namesake.filter(|column| !self.is_taken(&table.names[*column]))
    }

    /// Whether another member has that column's name.
    pub fn is_taken(&self, column: &str) -> bool {
        self.others.contains(&property(column))
    }
}

/// What a placeholder makes of a cell, inside its quotes if it has any.
pub fn rendered(slot: &Slot, cell: Cell, zone: &Zone) -> Option<Vec<u8>> {
    let value = slot.sample(cell, zone).ok()??;
    let wrapper = &slot.wrapper;
    Some([wrapper.before.as_bytes(), &value, wrapper.after.as_bytes()].concat())
}

/// Whether two values are the same by meaning.
pub fn same(made: &[u8], live: &[u8]) -> bool {
    if json::same_scalar(made, live) {
        return true;
    }
    let both_start = |bracket: &[u8]| made.starts_with(bracket) && live.starts_with(bracket);
    (both_start(b"{") || both_start(b"["))
        && json::differences(made, live, &[], Tags::Required).is_empty()
}

/// A value that hardly ever agrees with another by chance.
pub fn is_telling(value: &[u8]) -> bool {
    value.len() >= 4 && !matches!(value, b"true" | b"false")
}

/// A live value as a template has it.
pub fn literal(value: &[u8]) -> String {
    let mut compact = Vec::new();
    json::compact(value, &mut compact);
    String::from_utf8_lossy(&compact).replace("newDate(", "new Date(")
}
