//! Foreign keys that change a followed table's rows, which the binary log does not show.

use super::catalog::{self, Cascade};
use super::rows::{RowAction, RowsEvent, Storage};
use crate::event::pass::PassReason;
use crate::run::Run;
use crate::source::sql::{Error, Session, TableName};

/// A table whose changes cascade to a followed one, perhaps through others.
pub struct Parent {
    pub table: TableName,
    on_delete: bool,
    /// The positions of the columns whose change cascades.
    on_update_of: Vec<usize>,
}

/// Parents, their parents, and so on. `is_covered` leaves out a foreign key of the table itself.
pub fn parents(
    table: &TableName,
    is_covered: impl Fn(&Cascade) -> bool,
    session: &mut Session,
    run: &Run,
) -> Result<Vec<Parent>, Error> {
    let mut cascades = readable_cascades(table, table, session, run)?;
    cascades.retain(|cascade| !is_covered(cascade));
    let mut parents: Vec<Parent> = Vec::new();
    while let Some(cascade) = cascades.pop() {
        if !cascade.on_delete && !cascade.on_update {
            continue;
        }
        if parents.iter().all(|known| known.table != cascade.parent) {
            cascades.extend(readable_cascades(&cascade.parent, table, session, run)?);
        }
        let mut on_update_of = Vec::new();
        if cascade.on_update
            && let Some(definition) = catalog::definition(&cascade.parent, session, run)?
        {
            let columns = definition.columns.iter().enumerate();
            let referenced = columns.filter(|(_, one)| cascade.parent_columns.contains(&one.name));
            on_update_of.extend(referenced.map(|(position, _)| position));
        }
        parents.push(Parent {
            table: cascade.parent,
            on_delete: cascade.on_delete,
            on_update_of,
        });
    }
    Ok(parents)
}

fn readable_cascades(
    table: &TableName,
    followed: &TableName,
    session: &mut Session,
    run: &Run,
) -> Result<Vec<Cascade>, Error> {
    let cascades = catalog::cascades(table, session, run)?;
    if cascades.is_none() {
        run.warn(format!(
            "this user may not see the foreign keys of {table}, so rows of {followed} that a \
             cascade changes are not seen; grant it SELECT on the whole of {table}"
        ));
    }
    Ok(cascades.unwrap_or_default())
}

impl Parent {
    /// Why these rows of the parent may have changed others, if they may.
    pub fn cascade_of(
        &self,
        rows: &RowsEvent,
        columns: Option<&[Storage]>,
    ) -> Option<fn(String) -> PassReason> {
        match rows.action() {
            RowAction::Insert => None,
            RowAction::Delete => self.on_delete.then_some(PassReason::Cascade),
            _ if self.on_update_of.is_empty() => None,
            RowAction::Update | RowAction::PartialUpdate => {
                let mut has_moved = false;
                let read = columns.and_then(|columns| {
                    rows.each(columns, |before, after| {
                        has_moved |= self.on_update_of.iter().any(|at| {
                            let now = after.and_then(|after| after.get(*at));
                            matches!(now, Some(Some(_))) && now != before.get(*at)
                        });
                    })
                });
                (has_moved || read.is_none()).then_some(PassReason::UpdateCascade)
            }
        }
    }
}
