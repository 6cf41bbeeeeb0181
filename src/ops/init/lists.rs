//! Finds the table of a family whose keys hold many rows, and the order that they are in.
//!
//! Each element is looked up by its primary key, as the value of a key is. The query that follows
//! from that must then give whole live keys again.

use std::cmp::{Ordering, Reverse};

use super::Database;
use super::candidates::{self, CandidateTable};
use super::tables::{KeyColumn, LiveSample, Match, Trial};
use crate::error::Failure;
use crate::json;
use crate::key::{Template, words};
use crate::ops::families::Sampled;
use crate::ops::learn::{ELEMENTS_READ, Holder, grouping_of};
use crate::run::Run;
use crate::source::catalog::Table;
use crate::source::{Grouping, LoadTimer, Loader, Shape, Source, SqlSource};
use crate::store::Found;
use crate::text::folded;
use crate::time::Zone;
use crate::value::collection::RedisType;
use crate::value::learn::{Pair, Row};

const MOST_TABLES: usize = 5;
const MOST_ELEMENTS: usize = 500;
/// Each costs a query.
const MOST_ORDERS: usize = 4;
const ORDER_WORDS: [&str; 8] = [
    "sort", "order", "rank", "position", "seq", "sequence", "weight", "priority",
];

/// A live key, and its first elements.
struct LiveList<'s> {
    found: &'s Found,
    elements: Vec<Vec<u8>>,
}

/// `None` unless the keys are lists, or arrays, of some table's rows.
pub fn find<'a>(
    sampled: &Sampled,
    database: &'a Database,
    zone: &Zone,
    run: &Run,
) -> Result<Option<Match<'a>>, Failure> {
    let grouping = match sampled.redis_type().and_then(RedisType::named) {
        Some(redis_type) => grouping_of(redis_type),
        None => Some(Grouping::default()),
    };
    let holder = grouping.and_then(|grouping| Holder::shown_by(&sampled.values, &grouping, None));
    let Some(holder) = holder.filter(|holder| holder.holds_objects(&sampled.values)) else {
        return Ok(None);
    };
    let mut lists = Vec::new();
    let mut elements_in_all = 0;
    for found in &sampled.values {
        let elements = holder.elements(found);
        if elements_in_all < MOST_ELEMENTS && !elements.is_empty() {
            elements_in_all += elements.len();
            lists.push(LiveList { found, elements });
        }
    }
    let mut best: Option<Match> = None;
    for table in likely_tables(&lists, &database.tables) {
        let found = by_primary_key(table, &lists, sampled, &database.source, zone, run)?;
        let is_better = |found: &Match| {
            best.as_ref()
                .is_none_or(|best| found.strength() > best.strength())
        };
        best = found.filter(is_better).or(best);
    }
    let Some(mut best) = best else {
        return Ok(None);
    };
    let Ok(learned) = holder.around(best.learned) else {
        return Ok(None);
    };
    best.learned = learned;
    best.has_other_rows = true;
    if !best
        .fields
        .iter()
        .any(|field| matches!(field, KeyColumn::Unknown(_)))
    {
        settle_order(&mut best, &holder, &lists, sampled, &database.source, run)?;
    }
    Ok(Some(best))
}

/// The text of the member that is named like `column`.
fn member(element: &[u8], column: &str) -> Option<Vec<u8>> {
    let mut fields = json::fields(&element[json::unwrapped(element)])?.into_iter();
    let (_, value) =
        fields.find(|(name, _)| folded(&String::from_utf8_lossy(name)) == folded(column))?;
    Some(json::text(&value[json::unwrapped(value)]).into_owned())
}

fn id_of(element: &[u8], table: &Table) -> Option<Vec<Vec<u8>>> {
    let columns = table.primary_key.iter();
    columns.map(|column| member(element, column)).collect()
}

fn likely_tables<'a>(lists: &[LiveList], tables: &'a [Table]) -> Vec<&'a Table> {
    let Some(element) = lists.first().and_then(|list| list.elements.first()) else {
        return Vec::new();
    };
    let has_id = |table: &&Table| !table.primary_key.is_empty() && id_of(element, table).is_some();
    let mut tables: Vec<&Table> = tables.iter().filter(has_id).collect();
    tables.sort_by_cached_key(|table| {
        let columns = table.columns.iter();
        Reverse(
            columns
                .filter(|column| member(element, column).is_some())
                .count(),
        )
    });
    tables.truncate(MOST_TABLES);
    tables
}

fn by_primary_key<'a>(
    table: &'a Table,
    lists: &[LiveList],
    sampled: &Sampled,
    source: &SqlSource,
    zone: &Zone,
    run: &Run,
) -> Result<Option<Match<'a>>, Failure> {
    let template = sampled.family.numbered_template();
    let mut with_ids = Vec::new();
    for list in lists {
        let with_id = |element| Some((list.found, element, id_of(element, table)?));
        with_ids.extend(list.elements.iter().map(Vec::as_slice).filter_map(with_id));
    }
    // An element's id counts as further fields of its key.
    let live = with_ids.iter().filter_map(|(found, element, id)| {
        let mut fields = template.as_ref()?.read(&found.key)?;
        fields.extend(id.iter().map(Vec::as_slice));
        Some(LiveSample {
            key: &found.key,
            fields,
            value: element,
            ttl: found.ttl,
        })
    });
    let trial = Trial {
        sampled,
        live: live.collect(),
        is_hash: false,
        source,
        zone,
        run,
    };
    let first = sampled.family.field_count();
    trial.of(&CandidateTable {
        table,
        columns: &table.primary_key,
        fields: (first..first + table.primary_key.len()).collect(),
        shared_names: 0,
        likeness: candidates::likeness(&table.name, &[]),
    })
}

/// Gives the match the first query that makes at least half of the live keys again.
fn settle_order(
    found: &mut Match,
    holder: &Holder,
    lists: &[LiveList],
    sampled: &Sampled,
    source: &SqlSource,
    run: &Run,
) -> Result<(), Failure> {
    let table = found.table;
    let fields: Vec<String> = found.fields.iter().map(KeyColumn::spelled).collect();
    let shape = Shape {
        key: Some(Template::parse(&sampled.family.spell(&fields))?),
        grouping: Some(Grouping::default()),
        ..Shape::default()
    };
    let keeps_order = holder.grouping.keeps_order();
    let mut queries = vec![table.query.clone()];
    if keeps_order {
        let orders = likely_orders(table, &found.pairs).into_iter();
        queries = orders
            .map(|order| table.sorted_query(&order, source))
            .collect();
        found.query = queries.first().unwrap_or(&table.query).clone();
    }
    let keys: Vec<&[u8]> = lists.iter().map(|list| &list.found.key[..]).collect();
    for query in queries {
        let rows = Source::Sql(SqlSource {
            query: Some(query.clone()),
            ..source.clone()
        });
        let no_chores = &mut || Ok(());
        let timer = &mut LoadTimer::new(source.load_timeout, &run.cancel, no_chores);
        let entries = match Loader::open(&rows, &shape, &run.muted())?.load_many(&keys, timer) {
            Err(failure) if failure.needs_the_user() => continue,
            entries => entries?,
        };
        let is_made_again = |list: &LiveList, rows: &[u8]| {
            let rows = json::elements(rows).unwrap_or_default();
            let mut ids: Vec<_> = rows.iter().map(|row| id_of(row, table)).collect();
            let mut live: Vec<_> = list.elements.iter().map(|one| id_of(one, table)).collect();
            if !keeps_order {
                ids.sort();
                live.sort();
            }
            ids.truncate(ELEMENTS_READ);
            ids == live
        };
        let made_again = lists.iter().zip(entries).filter(|(list, entry)| {
            matches!(entry, Ok(Some(loaded)) if is_made_again(list, &loaded.payload))
        });
        if 2 * made_again.count() >= lists.len() {
            found.query = query;
            found.has_other_rows = false;
            break;
        }
    }
    Ok(())
}

/// The orders that the elements of each key are in: by a column, and then by the primary key.
fn likely_orders<'t>(table: &'t Table, pairs: &[Pair]) -> Vec<Vec<(&'t str, bool)>> {
    let neighbours = || pairs.windows(2).filter(|two| two[0].key == two[1].key);
    let mut columns: Vec<&String> = table.columns.iter().collect();
    columns.sort_by_key(|column| {
        let says_so = words(column)
            .iter()
            .any(|word| ORDER_WORDS.contains(&word.as_str()));
        Reverse((says_so, table.primary_key.contains(column)))
    });
    let mut orders = Vec::new();
    for column in columns {
        let steps: Vec<Ordering> = neighbours()
            .map(|two| step(&two[0].row, &two[1].row, column))
            .collect();
        let is_descending = steps.contains(&Ordering::Greater);
        let is_id = table.primary_key.contains(column);
        let is_ascending = steps.contains(&Ordering::Less) || is_id && !is_descending;
        if is_ascending != is_descending {
            let ids = table.primary_key.iter().filter(|id| *id != column);
            let ties = ids.map(|id| (id.as_str(), false));
            orders.push(
                [(column.as_str(), is_descending)]
                    .into_iter()
                    .chain(ties)
                    .collect(),
            );
        }
    }
    orders.truncate(MOST_ORDERS);
    orders
}

fn step(one: &Row, next: &Row, column: &str) -> Ordering {
    let (one, next) = (one.cell(column).text(), next.cell(column).text());
    let number = |text: &[u8]| str::from_utf8(text).ok()?.parse::<f64>().ok();
    match (number(&one), number(&next)) {
        (Some(one), Some(next)) => one.total_cmp(&next),
        _ => one.cmp(&next),
    }
}
