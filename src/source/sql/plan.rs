//! A query's columns as they are now, checked against the flags that name them.

use super::error::Error;
use super::query::Query;
use super::runtime::Tick;
use super::session::Session;
use super::statement::Statement;
use super::value::{Column, ColumnKind};
use crate::error::Failure;
use crate::run::Run;
use crate::source::block::Emit;
use crate::source::columns::type_flag;
use crate::source::shape::{Keying, Shape, unknown_field};
use crate::text::excerpt;

pub struct QueryPlan {
    pub columns: Vec<Column>,
    /// The position of each of the key's fields.
    pub key_columns: Vec<usize>,
    /// The positions of the columns that reach the payload with no `--type`.
    untyped: Vec<usize>,
    /// What to select from the query's rows, if they cannot be read as they are.
    conversions: Option<String>,
}

impl QueryPlan {
    pub fn new(
        session: &mut Session,
        query: &Query,
        shape: &Shape,
        tick: &mut Tick,
    ) -> Result<QueryPlan, Error> {
        let mut columns = session.describe(&query.unfilled(), tick)?;
        if columns.is_empty() {
            let failure = Failure::usage("the query gives no columns");
            return Err(failure
                .fix("give a SELECT; the connection is read-only")
                .into());
        }
        let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        let binding = shape.bind(&names, Keying::Fields);
        let binding = binding.map_err(|failure| failure.at("the query"))?;
        if let Some(field) = binding.lacking.first() {
            return Err(unknown_field(field, &names).at("the query").into());
        }
        let key_fields = shape.key_fields();
        let key_columns = key_fields
            .iter()
            .filter_map(|field| shape.find(&names, field));
        let untyped = binding.slots.iter().filter(|slot| slot.kind.is_none());
        Ok(QueryPlan {
            key_columns: key_columns.collect(),
            untyped: untyped.map(|slot| slot.field).collect(),
            conversions: convert_bits(&mut columns, session),
            columns,
        })
    }

    /// `statement` must give the described columns.
    pub fn fetch(
        &self,
        session: &mut Session,
        statement: &Statement,
        run: &Run,
        tick: &mut Tick,
        emit: &mut Emit,
    ) -> Result<(), Error> {
        let converted = self.conversions.as_ref().map(|list| statement.select(list));
        let statement = converted.as_ref().unwrap_or(statement);
        let doubted = session.fetch(statement, &self.columns, tick, emit)?;
        for index in doubted.iter().filter(|index| self.untyped.contains(index)) {
            let column = &self.columns[*index].name;
            if self.columns[*index].kind == ColumnKind::Bool {
                run.warn(format!(
                    "column {} is declared as a boolean but holds other numbers too; \
                     pass {} to keep its 0 and 1 as numbers",
                    excerpt(column, 64),
                    type_flag(column, "number")
                ));
            } else {
                run.warn(format!(
                    "column {} holds JSON, but MariaDB does not give its type through a view or an \
                     expression, so it becomes a string; pass {} to nest it, or {} to keep it so",
                    excerpt(column, 64),
                    type_flag(column, "json"),
                    type_flag(column, "string")
                ));
            }
        }
        Ok(())
    }
}

/// MySQL sends a computed BIT as bits or as digits, by how it ran the query, and does not say
/// which. So it is asked for the number.
fn convert_bits(columns: &mut [Column], session: &Session) -> Option<String> {
    let is_computed = |column: &Column| matches!(column.kind, ColumnKind::ComputedBits { .. });
    if !columns.iter().any(is_computed) {
        return None;
    }
    let mut list = Vec::new();
    for column in columns {
        let name = session.target.url.dialect().quote(&column.name);
        match column.kind {
            ColumnKind::ComputedBits { single } | ColumnKind::Bits { single } => {
                column.kind = if single {
                    ColumnKind::Bool
                } else {
                    ColumnKind::Number
                };
                list.push(format!("CAST({name} AS UNSIGNED) AS {name}"));
            }
            _ => list.push(name),
        }
    }
    Some(list.join(", "))
}
