//! The ways in which a family's keys could name the rows of a table, the likeliest first. Names
//! decide only the order of trying.

use std::cmp::Reverse;

use super::own_words;
use crate::key::words;
use crate::ops::families::Sampled;
use crate::source::catalog::Table;
use crate::text::folded;

/// Each costs a query.
const MOST_CANDIDATES: usize = 40;
/// Of the ways to fill one table's key from a key's fields.
const MOST_ORDERS: usize = 24;

pub struct CandidateTable<'a> {
    pub table: &'a Table,
    /// The table's primary key, or another index.
    pub columns: &'a [String],
    /// For each of those columns, the field of the key that fills it.
    pub fields: Vec<usize>,
    /// How many of the table's columns are named like members of the values.
    pub shared_names: usize,
    pub likeness: Likeness,
}

/// How like the family's name the table's is. More is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Likeness {
    shared_words: usize,
    /// So that `shop` comes before `shop_backup`.
    other_words: Reverse<usize>,
}

pub fn ranked<'a>(sampled: &Sampled, tables: &'a [Table]) -> Vec<CandidateTable<'a>> {
    let members = sampled.member_names();
    let members: Vec<String> = members.iter().map(|name| folded(name)).collect();
    let family_words = own_words(sampled);
    let mut candidates = Vec::new();
    for table in tables {
        let is_member = |column: &&String| members.contains(&folded(column));
        let shared_names = table.columns.iter().filter(is_member).count();
        let likeness = likeness(&table.name, &family_words);
        // Any other index may give thousands of rows a key, so the values must show that it is theirs.
        let is_held = |columns: &&Vec<String>| {
            columns
                .iter()
                .all(|column| sampled.key_holds_member(column))
        };
        let keys = [&table.primary_key].into_iter().chain(&table.unique_keys);
        let keys = keys.chain(table.indexes.iter().filter(is_held));
        for columns in keys.filter(|columns| !columns.is_empty()) {
            for fields in orders(sampled.family.field_count(), columns.len()) {
                candidates.push(CandidateTable {
                    table,
                    columns,
                    fields,
                    shared_names,
                    likeness,
                });
            }
        }
    }
    candidates.sort_by_key(|candidate| {
        let hints = candidate.shared_names + 2 * candidate.likeness.shared_words;
        Reverse((hints, candidate.likeness))
    });
    candidates.truncate(MOST_CANDIDATES);
    candidates
}

pub fn likeness(table: &str, family_words: &[String]) -> Likeness {
    let is_shared = |word: &&String| {
        let singular = word.trim_end_matches('s');
        family_words
            .iter()
            .any(|own| own.trim_end_matches('s') == singular)
    };
    let table_words = words(table);
    let shared_words = table_words.iter().filter(is_shared).count();
    Likeness {
        shared_words,
        other_words: Reverse(table_words.len() - shared_words),
    }
}

/// The ways to pick `wanted` of `fields` in turn, beginning with their own order.
fn orders(fields: usize, wanted: usize) -> Vec<Vec<usize>> {
    let mut orders = vec![Vec::new()];
    for _ in 0..wanted {
        let mut longer = Vec::new();
        for order in &orders {
            for field in (0..fields).filter(|field| !order.contains(field)) {
                longer.push([&order[..], &[field]].concat());
            }
        }
        longer.truncate(MOST_ORDERS);
        orders = longer;
    }
    orders
}
