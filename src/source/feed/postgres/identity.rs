//! A replica identity that tells us enough, and that cannot stop the application's own writes.
//!
//! PostgreSQL refuses every `UPDATE` and `DELETE` of a published table whose identity is missing,
//! is not within each publication's column list, lacks a column of a publication's `WHERE` or, from
//! version 18, has a generated column. It accepts the statement that brings this about.

use super::catalog::{FamilyTable, TableColumn};
use crate::text::printable;

const VERSION_18: u32 = 180_000;

/// Whether the table's updates go on if it is published as it is.
pub fn may_be_published(table: &FamilyTable, version: u32) -> bool {
    let identity = || table.columns.iter().filter(|one| one.is_in_identity);
    identity().next().is_some() && (version < VERSION_18 || !identity().any(|one| one.is_generated))
}

/// The statements after which the identity has the `needed` columns, or why none would be safe.
pub fn statements(
    table: &FamilyTable,
    needed: &[&String],
    version: u32,
) -> Result<Vec<String>, &'static str> {
    let name = printable(&table.name);
    let full = vec![format!("ALTER TABLE {name} REPLICA IDENTITY FULL;")];
    let has_generated = table.columns.iter().any(|column| column.is_generated);
    let has_lists = !table.column_lists.is_empty();
    if !has_generated && !has_lists {
        return Ok(full);
    }
    // Before version 18 FULL is harmless beside a generated column, but only until the upgrade.
    match index_columns(table, needed) {
        Some(columns) => {
            let index = format!("cachectl_identity_{}_{}", table.id, columns.len());
            let quoted: Vec<String> = columns.iter().map(|one| printable(&one.quoted)).collect();
            let columns = quoted.join(", ");
            Ok(vec![
                format!(
                    "CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS {index} ON {name} ({columns});"
                ),
                format!("ALTER TABLE {name} REPLICA IDENTITY USING INDEX {index};"),
            ])
        }
        None if has_lists => Err("a publication lists only some of its columns"),
        None if version < VERSION_18 => Ok(full),
        None => Err("it has a generated column"),
    }
}

/// They include a key that is unique already, so the index refuses no row that the table takes.
fn index_columns<'t>(table: &'t FamilyTable, needed: &[&String]) -> Option<Vec<&'t TableColumn>> {
    let is_wanted =
        |column: &&TableColumn| column.is_in_unique_key || needed.contains(&&column.name);
    let columns: Vec<&TableColumn> = table.columns.iter().filter(is_wanted).collect();
    let is_fit = |column: &&TableColumn| {
        let mut lists = table.column_lists.iter();
        column.is_required && !column.is_generated && lists.all(|list| list.contains(&column.name))
    };
    let narrows_the_identity = table
        .columns
        .iter()
        .any(|column| column.is_in_identity && !is_wanted(&column));
    let is_safe = columns.iter().any(|column| column.is_in_unique_key)
        && columns.iter().all(is_fit)
        && !(narrows_the_identity && table.has_row_filter);
    is_safe.then_some(columns)
}
