//! The template that says how a row becomes a payload. It reads like the value itself:
//!
//! `{"id":<id:string>,"price":["java.math.BigDecimal",<price>],"at":<create_time:millis>}`

mod cell;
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
pub use render::folded;
use tree::{Format, Node, Scope};

use crate::error::Failure;
use crate::time::Zone;

#[derive(Clone, Debug)]
pub struct Payload {
    scope: Scope,
}

impl Payload {
    pub fn parse(template: &str) -> Result<Payload, Failure> {
        parse::parse(template).map(Payload::new)
    }

    pub(super) fn new(root: Node) -> Payload {
        Payload {
            scope: Scope::new(root),
        }
    }

    /// The columns that it takes from a row, in the order in which [`Payload::render`] wants them.
    pub fn columns(&self) -> &[String] {
        &self.scope.names
    }

    /// Whether some placeholder of that column has no format, and so takes the column's own type.
    pub fn takes_type_of(&self, column: usize) -> bool {
        let mut found = false;
        self.scope.node.visit_slots(&mut |slot| {
            found |= slot.index == column && matches!(slot.format, Format::Own);
        });
        found
    }

    /// Appends the payload of a row. `zone` is that of its dates, where they name none.
    pub fn render(&self, cells: &[Cell], zone: &Zone, out: &mut Vec<u8>) -> Result<(), Misfit> {
        self.scope.node.write_or_null(cells, zone, out)
    }
}

impl fmt::Display for Payload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.scope.node.fmt(f)
    }
}
