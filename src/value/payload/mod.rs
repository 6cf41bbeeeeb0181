//! The template that says how a row becomes a payload. It reads like the value itself:
//!
//! `{"id":<id:string>,"price":["java.math.BigDecimal",<price>],"at":<create_time:millis>}`

mod cell;
mod date;
mod misfit;
mod parse;
mod print;
mod render;
#[cfg(test)]
mod tests;
pub(super) mod tree;

use std::fmt;

pub use cell::Cell;
pub use misfit::Misfit;
use tree::{Format, Node, OnNull, Slot};

use crate::error::Failure;
use crate::time::Zone;

#[derive(Clone, Debug)]
pub struct Payload {
    root: Node,
    inputs: Vec<Input>,
    /// The placeholders that a cell may not fit.
    fallible: Vec<Slot>,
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

    pub(super) fn new(mut root: Node) -> Payload {
        let mut inputs = Vec::new();
        root.number_slots(&mut |slot| {
            let input = Input {
                column: slot.column.clone(),
                taken_as: match slot.format {
                    Format::Own => TakenAs::Typed,
                    Format::Number(_) => TakenAs::Number,
                    _ => TakenAs::Other,
                },
                is_optional: slot.on_null != OnNull::Keep,
            };
            tree::place_of(input, &mut inputs)
        });
        let mut fallible = Vec::new();
        root.add_outer_slots(&mut fallible);
        fallible.retain(Slot::can_fail);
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

    /// Whether it writes a member of that name, at any depth.
    pub fn has_member(&self, name: &str) -> bool {
        self.root.has_label(&format!("\"{name}\":"))
    }

    /// Appends the payload of a row. `zone` is that of its dates, where they name none.
    pub fn render(&self, cells: &[Cell], zone: &Zone, out: &mut Vec<u8>) -> Result<(), Misfit> {
        self.root.write_or_null(cells, zone, out)
    }

    /// Fails where [`Payload::render`] would, and is quicker. What it adds to `scratch` is of no use.
    pub fn check(&self, cells: &[Cell], zone: &Zone, scratch: &mut Vec<u8>) -> Result<(), Misfit> {
        let mut slots = self.fallible.iter();
        slots.try_for_each(|slot| slot.check(cells, zone, scratch))
    }
}

impl fmt::Display for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root.fmt(f)
    }
}
