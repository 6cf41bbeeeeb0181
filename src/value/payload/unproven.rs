//! Whether a row needs a guess that is marked `unproven`, and what to tell the user if it does.

use super::Payload;
use super::cell::{Cell, DataType};
use super::misfit::{Cause, Misfit};
use super::tree::{
    CellFormat, Condition, DateFormat, Decimals, Slot, TemplateNode, Test, Unproven,
};
use crate::json;
use crate::text::excerpt;
use crate::time::{Parts, Zone};
use crate::value::date::DateSpelling;

impl Payload {
    /// The paths of the members that are marked, such as `skus.price`.
    pub fn unproven_members(&self) -> Vec<String> {
        let mut paths = Vec::new();
        add_marked(&self.root, "", &mut paths);
        paths
    }
}

fn add_marked(node: &TemplateNode, path: &str, paths: &mut Vec<String>) {
    if let TemplateNode::Object(object) = node {
        for member in &object.members {
            add_marked(
                &member.value,
                &json::member_path(path, &member.name()),
                paths,
            );
        }
        return;
    }
    if matches!(node, TemplateNode::Unproven(_)) {
        super::tree::place_of(path.to_owned(), paths);
    }
    for part in node.parts().into_iter().chain(node.inner()) {
        add_marked(part, path, paths);
    }
}

impl Unproven {
    pub(super) fn refuse_if_needed(&self, cells: &[Cell], zone: &Zone) -> Result<(), Misfit> {
        let is_needed = if self.when.is_empty() {
            let slots = self.guess.slots();
            slots.is_empty() || slots.iter().any(|slot| !cells[slot.index].is_null())
        } else {
            let holds = |when: &Condition| when.holds(&self.guess, cells, zone);
            self.when.iter().any(holds)
        };
        if !is_needed {
            return Ok(());
        }
        let explanation = self
            .explanation
            .get_or_init(|| self.explain(cells, zone).into());
        Err(Misfit::new(b"", Cause::Unproven(explanation.clone())))
    }

    fn explain(&self, cells: &[Cell], zone: &Zone) -> String {
        let mut lines = vec![match self.when.as_slice() {
            [] => "no live value shows how it is written when it has a value".to_owned(),
            when => {
                let cases: Vec<String> = when.iter().map(Condition::in_words).collect();
                format!(
                    "no live value shows how it is written when {}",
                    cases.join(", or ")
                )
            }
        }];
        let mut guess = self.guess.clone();
        guess.accept_guesses();
        lines.push(format!("best guess: {}", spelling(&guess, cells, zone)));
        for other in self.other_spellings(cells) {
            if other.to_string() != guess.to_string() {
                lines.push(format!("or: {}", spelling(&other, cells, zone)));
            }
        }
        lines.join("\n")
    }

    fn other_spellings(&self, cells: &[Cell]) -> Vec<TemplateNode> {
        let slots = self.guess.slots();
        let Some(own) = slots.first() else {
            return Vec::new();
        };
        let cell = cells[own.index];
        let mut others = Vec::new();
        for rival in self.when.iter().filter(|when| when.test == Test::Rival) {
            others.push(Slot {
                column: rival.slot.column.clone(),
                index: rival.slot.index,
                format: rival.slot.format.clone(),
                ..(*own).clone()
            });
        }
        if self.when.is_empty() {
            for format in usual_formats(DataType::of(cell)) {
                others.push(Slot {
                    index: own.index,
                    on_null: own.on_null.clone(),
                    ..Slot::new(&own.column, format)
                });
            }
        }
        others.into_iter().map(TemplateNode::from).collect()
    }
}

/// A template, and what it makes of this row.
fn spelling(node: &TemplateNode, cells: &[Cell], zone: &Zone) -> String {
    let template = excerpt(node.to_string(), 120);
    let zone = if zone.name().is_some() {
        zone
    } else {
        &Zone::utc()
    };
    let mut written = Vec::new();
    match node.write_or_null(cells, zone, &mut written) {
        Ok(()) if !node.slots().is_empty() => format!("{template} writes {}", excerpt(written, 60)),
        _ => template,
    }
}

/// How applications write a column of that type, the commonest first.
pub(in crate::value) fn usual_formats(data_type: DataType) -> Vec<CellFormat> {
    let number = CellFormat::Number(Decimals::Kept);
    let dates = match data_type {
        DataType::Date(Parts::DateAndTime) => &[
            "local",
            "millis",
            "local-space",
            "jackson-array",
            "jackson-iso",
        ][..],
        DataType::Date(Parts::Date) => &["date", "jackson-date", "millis"],
        DataType::Date(Parts::Time) => &["time", "jackson-time"],
        DataType::Bool => return vec![CellFormat::Bool, number],
        DataType::Json => return vec![CellFormat::Json, CellFormat::String],
        DataType::Text => return vec![CellFormat::String],
        _ => return vec![number, CellFormat::String],
    };
    let spellings = dates
        .iter()
        .filter_map(|name| DateSpelling::named(name).cloned());
    spellings
        .map(DateFormat::new)
        .map(CellFormat::Date)
        .collect()
}

impl Condition {
    fn holds(&self, guess: &TemplateNode, cells: &[Cell], zone: &Zone) -> bool {
        let cell = cells[self.slot.index];
        match (&self.test, guess) {
            (Test::Is(value), _) => cell.is(value),
            (Test::IsNot(value), _) if value == "null" => !cell.is_null(),
            (Test::IsNot(value), _) => !cell.is_blank() && !cell.is(value),
            (Test::Rival, TemplateNode::Slot(own)) => {
                let rival = Slot {
                    format: self.slot.format.clone(),
                    ..(**own).clone()
                };
                match (own.sample(cells[own.index], zone), rival.sample(cell, zone)) {
                    (Ok(Some(ours)), Ok(Some(theirs))) => !json::same_scalar(&ours, &theirs),
                    (Ok(ours), Ok(theirs)) => ours != theirs,
                    (ours, _) => ours.is_ok(),
                }
            }
            (Test::Rival, _) => true,
        }
    }

    fn in_words(&self) -> String {
        let column = excerpt(&self.slot.column, 64);
        match &self.test {
            Test::Is(value) if value == "\"\"" => format!("{column} is empty"),
            Test::IsNot(value) if json::is_empty(value.as_bytes()) && value != "0" => {
                format!("{column} is not empty")
            }
            Test::Is(value) => format!("{column} is {}", excerpt(value, 40)),
            Test::IsNot(value) => format!("{column} is not {}", excerpt(value, 40)),
            Test::Rival => format!(
                "{} gives something else",
                excerpt(self.slot.to_string(), 80)
            ),
        }
    }
}

impl Cell<'_> {
    /// Whether it holds the JSON `value`.
    pub(in crate::value) fn is(self, value: &str) -> bool {
        match value {
            "null" => self.is_null(),
            "\"\"" => self.is_empty_text(),
            _ => json::same_scalar(&self.code(), &Cell::Json(value.as_bytes()).code()),
        }
    }
}
