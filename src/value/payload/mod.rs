//! The template that says how a row becomes a payload. It reads like the value itself:
//!
//! `{"id":<id:string>,"price":["java.math.BigDecimal",<price>],"at":<create_time:millis>}`

mod cell;
mod date;
mod given;
mod misfit;
mod parse;
mod print;
mod render;
#[cfg(test)]
mod tests;
pub(super) mod tree;
mod unproven;
mod update;

use std::fmt;

pub use cell::{Cell, DataType};
pub use misfit::{Misfit, Unsettled};
use tree::{CellFormat, OnNull, TemplateNode};
pub(super) use unproven::usual_formats;
pub use update::Update;

use crate::error::Failure;
use crate::time::Zone;

#[derive(Clone, Debug)]
pub struct Payload {
    root: TemplateNode,
    inputs: Vec<Input>,
    /// The placeholders and marks that a row may fail on.
    fallible: Vec<TemplateNode>,
}

/// A cell that a template takes from each row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub column: String,
    pub taken_as: TakenAs,
    /// Its placeholder says what to do without a value, so a JSON row may lack the member.
    pub is_optional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TakenAs {
    /// The placeholder has no format, so the source says what type the cell has.
    Typed,
    Number,
    Other,
}

impl Payload {
    pub fn parse(template: &str) -> Result<Payload, Failure> {
        parse::parse(template).map(Payload::new)
    }

    pub(super) fn new(mut root: TemplateNode) -> Payload {
        let mut inputs = Vec::new();
        root.number_slots(&mut |slot| {
            let input = Input {
                column: slot.column.clone(),
                taken_as: match slot.format {
                    CellFormat::Own => TakenAs::Typed,
                    CellFormat::Number(_) => TakenAs::Number,
                    _ => TakenAs::Other,
                },
                is_optional: slot.on_null != OnNull::Keep,
            };
            tree::place_of(input, &mut inputs)
        });
        let takes_all = |node: &TemplateNode| matches!(node, TemplateNode::Slot(slot) if matches!(slot.format, CellFormat::Own | CellFormat::String));
        let outermost = root.outermost().into_iter();
        let fallible = outermost.filter(|node| !takes_all(node)).cloned().collect();
        Payload {
            root,
            inputs,
            fallible,
        }
    }

    /// In the order in which [`Payload::render`] wants their cells. A column can be there twice.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    pub fn takes(&self, column: &str) -> bool {
        self.inputs.iter().any(|input| input.column == column)
    }

    pub(super) fn root(&self) -> &TemplateNode {
        &self.root
    }

    /// Whether it writes a member of that name, at any depth.
    pub fn has_member(&self, name: &str) -> bool {
        self.root.any(&|node| match node {
            TemplateNode::Object(object) => {
                object.members.iter().any(|member| member.name() == name)
            }
            _ => false,
        })
    }

    /// The same template with every guess taken for a fact.
    pub fn accepting_guesses(&self) -> Payload {
        let mut root = self.root.clone();
        root.accept_guesses();
        Payload::new(root)
    }

    /// Appends the payload of a row. `zone` is that of its dates, where they name none.
    pub fn render(&self, cells: &[Cell], zone: &Zone, out: &mut Vec<u8>) -> Result<(), Misfit> {
        self.root.write_or_null(cells, zone, out)
    }

    /// Fails where [`Payload::render`] would, and is quicker. What it adds to `scratch` is of no use.
    pub fn check(&self, cells: &[Cell], zone: &Zone, scratch: &mut Vec<u8>) -> Result<(), Misfit> {
        let passes = |node: &TemplateNode| match node {
            TemplateNode::Slot(slot) if slot.surely_takes(cells[slot.index], zone) => true,
            _ => node.write_or_null(cells, zone, scratch).is_ok(),
        };
        if self.fallible.iter().all(passes) {
            return Ok(());
        }
        // Only the whole template can say which member is at fault.
        self.render(cells, zone, scratch)
    }
}

impl fmt::Display for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.fmt(f)
    }
}
