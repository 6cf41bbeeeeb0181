//! Finds a family's table: the one whose rows, looked up by key, make its live values again.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::Database;
use super::candidates::{self, CandidateTable};
use crate::error::Failure;
use crate::json;
use crate::key::{Template, words};
use crate::ops::families::{FamilyKind, Sampled};
use crate::ops::learn::Search;
use crate::run::Run;
use crate::source::catalog::Table;
use crate::source::{LoadTimer, Loader, Shape, Source, SqlSource};
use crate::store::Store;
use crate::text::excerpt;
use crate::time::Zone;
use crate::value::learn::{self, Finding, Given, Learned, Pair, Row};
use crate::value::payload::DataType;

/// Joins the values of a table's key into one name to load by. No key's field is likely to hold it.
const JOINER: &str = "\u{1f}";

pub struct Match<'a> {
    pub table: &'a Table,
    pub query: String,
    /// The keys hold many rows each, and the query does not give just those, in their order.
    pub has_other_rows: bool,
    /// Where each field of the key comes from.
    pub fields: Vec<KeyColumn>,
    pub learned: Learned,
    /// How many live values have no row.
    pub rowless: usize,
    /// The other tables that make as many values again.
    pub rivals: Vec<&'a Table>,
    pub(super) pairs: Vec<Pair>,
    given: Given,
}

pub enum KeyColumn {
    Column(String),
    /// No column has it, and it is this in every key.
    Constant(String),
    /// No column has it. This is the name that its look gives it.
    Unknown(String),
}

impl KeyColumn {
    fn column(&self) -> Option<&String> {
        match self {
            KeyColumn::Column(name) => Some(name),
            _ => None,
        }
    }

    /// As a template has it.
    pub fn spelled(&self) -> String {
        match self {
            KeyColumn::Column(name) | KeyColumn::Unknown(name) => format!("{{{name}}}"),
            KeyColumn::Constant(text) => Template::escape(text),
        }
    }
}

pub(super) struct LiveSample<'a> {
    pub key: &'a [u8],
    pub fields: Vec<&'a [u8]>,
    pub value: &'a [u8],
    pub ttl: Option<i64>,
}

impl Match<'_> {
    /// With the live values that settle what its first samples leave open.
    pub fn settled(
        mut self,
        store: &mut Store,
        sampled: &Sampled,
        has_all_values: bool,
        database: &SqlSource,
        run: &Run,
    ) -> Result<Self, Failure> {
        if self
            .fields
            .iter()
            .any(|field| matches!(field, KeyColumn::Unknown(_)))
        {
            return Ok(self);
        }
        let fields: Vec<String> = self.fields.iter().map(KeyColumn::spelled).collect();
        let shape = Shape {
            key: Some(Template::parse(&sampled.family.spell(&fields))?),
            ..Shape::default()
        };
        let marker = sampled.null_marker();
        let search = Search {
            source: &source_of(self.table, database),
            shape: shape.verbatim(),
            is_thorough: true,
            has_all_values,
            holds_data: &|found| {
                found
                    .stored
                    .bytes()
                    .is_some_and(|value| Sampled::is_data(value, marker))
            },
            run,
        };
        let pairs = std::mem::take(&mut self.pairs);
        self.learned = search.settle(store, pairs, self.given.clone(), self.learned)?;
        Ok(self)
    }

    /// More is better.
    pub(super) fn strength(&self) -> impl Ord + use<> {
        let learned = &self.learned;
        let differences = learned.out_of_date.iter().map(|(_, members)| members.len());

        (
            learned.reproduced,
            learned.confirmed,
            learned.pairs,
            Reverse(differences.sum::<usize>()),
            self.fields.iter().filter_map(KeyColumn::column).count(),
        )
    }

    fn is_perfect(&self) -> bool {
        self.rowless == 0 && self.learned.reproduced == self.learned.pairs
    }

    /// Any table with these ids has the key's own members right, and some column will share a few
    /// plain values with a member by chance. Neither proves anything.
    fn is_convincing(&self) -> bool {
        let learned = &self.learned;
        let key_columns: Vec<&String> = self.fields.iter().filter_map(KeyColumn::column).collect();
        let by_chance = learned.findings.iter().filter_map(|finding| match finding {
            Finding::ByValueOnly { path, column } if !key_columns.contains(&column) => Some(path),
            Finding::Tied { path, columns } if !key_columns.contains(&&columns[0]) => Some(path),
            Finding::Enum { path } => Some(path),
            _ => None,
        });
        let key_members = key_columns
            .iter()
            .filter(|name| learned.payload.takes(name))
            .count();
        let by_chance = by_chance.collect::<HashSet<_>>().len();
        learned.is_convincing() && learned.confirmed > key_members + by_chance
    }
}

fn source_of(table: &Table, database: &SqlSource) -> Source {
    Source::Sql(SqlSource {
        query: Some(table.query.clone()),
        ..database.clone()
    })
}

pub fn find<'a>(
    sampled: &Sampled,
    database: &'a Database,
    zone: &Zone,
    run: &Run,
) -> Result<Option<Match<'a>>, Failure> {
    let trial = Trial {
        sampled,
        live: live_values(sampled),
        is_hash: sampled.kind == FamilyKind::Collection,
        source: &database.source,
        zone,
        run,
    };
    let mut matches = Vec::new();
    // Once a table is perfect, only those with the same columns can be its rivals.
    let mut least_shared = 0;
    for candidate in candidates::ranked(sampled, &database.tables) {
        if candidate.shared_names < least_shared {
            continue;
        }
        let Some(found) = trial.of(&candidate)? else {
            continue;
        };
        if found.is_perfect() {
            least_shared = candidate.shared_names;
        }
        matches.push((found, candidate.likeness));
    }
    matches.sort_by_key(|(found, likeness)| Reverse((found.strength(), *likeness)));
    let mut matches = matches.into_iter().map(|(found, _)| found);
    let Some(mut best) = matches.next() else {
        return Ok(None);
    };
    for other in matches {
        let is_new = other.table != best.table && !best.rivals.contains(&other.table);
        if is_new && other.strength() == best.strength() {
            best.rivals.push(other.table);
        }
    }
    Ok(Some(best))
}

fn live_values(sampled: &Sampled) -> Vec<LiveSample<'_>> {
    let Some(template) = sampled.family.numbered_template() else {
        return Vec::new();
    };
    let marker = sampled.null_marker();
    let mut live = Vec::new();
    for found in &sampled.values {
        if let Some(value) = found.stored.bytes()
            && Sampled::is_data(value, marker)
            && let Some(fields) = template.read(&found.key)
        {
            live.push(LiveSample {
                key: &found.key,
                fields,
                value,
                ttl: found.ttl,
            });
        }
    }
    live
}

pub(super) struct Trial<'t> {
    pub sampled: &'t Sampled,
    pub live: Vec<LiveSample<'t>>,
    pub is_hash: bool,
    pub source: &'t SqlSource,
    pub zone: &'t Zone,
    pub run: &'t Run,
}

/// A live value, and its row as a JSON object.
type Joined<'t> = (&'t LiveSample<'t>, Vec<u8>);

impl Trial<'_> {
    pub fn of<'a>(&self, candidate: &CandidateTable<'a>) -> Result<Option<Match<'a>>, Failure> {
        let joined = match self.rows(candidate) {
            Ok(joined) => joined,
            // This table cannot be read by that key. A lost connection says nothing of the table.
            Err(failure) if failure.needs_the_user() => {
                let reason = failure.message;
                self.run.note(format!(
                    "the table {} was not tried: {reason}",
                    excerpt(&candidate.table.name, 64)
                ));
                return Ok(None);
            }
            Err(failure) => return Err(failure),
        };
        let pair = |(live, row): &Joined| {
            Some(Pair {
                key: live.key.to_vec(),
                row: Row::from_json(row)?,
                live: live.value.to_vec(),
                ttl: live.ttl,
                read_at: self.sampled.read_at,
            })
        };
        let pairs: Vec<Pair> = joined.iter().filter_map(pair).collect();
        let declared = candidate.table.columns.iter().zip(&candidate.table.types);
        let types = declared
            .filter_map(|(name, declared)| Some((name.clone(), DataType::of_sql(declared)?)));
        let mut given = Given {
            zone: self.zone.clone(),
            is_hash: self.is_hash,
            ..Given::default()
        };
        given.hints.types = types.collect();
        let Ok(learned) = learn::learn(&pairs, &given) else {
            return Ok(None);
        };
        let found = Match {
            table: candidate.table,
            query: candidate.table.query.clone(),
            has_other_rows: false,
            fields: self.fields(candidate, &joined),
            learned,
            rowless: self.live.len() - joined.len(),
            rivals: Vec::new(),
            pairs,
            given,
        };
        Ok(found.is_convincing().then_some(found))
    }

    fn rows(&self, candidate: &CandidateTable) -> Result<Vec<Joined<'_>>, Failure> {
        if !candidate
            .columns
            .iter()
            .all(|name| Template::can_name(name))
        {
            return Ok(Vec::new());
        }
        let fields: Vec<String> = candidate
            .columns
            .iter()
            .map(|name| format!("{{{name}}}"))
            .collect();
        let shape = Shape {
            key: Some(Template::parse(&fields.join(JOINER))?),
            ..Shape::default()
        };
        let source = source_of(candidate.table, self.source);
        let name_of = |live: &LiveSample| {
            let values: Vec<&[u8]> = candidate
                .fields
                .iter()
                .map(|field| live.fields[*field])
                .collect();
            values.join(JOINER.as_bytes())
        };
        let names: Vec<Vec<u8>> = self.live.iter().map(name_of).collect();
        let names: Vec<&[u8]> = names.iter().map(Vec::as_slice).collect();

        // What a wrong table's columns give cause to say is of no interest.
        let loader = Loader::open(&source, &shape, &self.run.muted())?;
        let no_chores = &mut || Ok(());
        let timer = &mut LoadTimer::new(self.source.load_timeout, &self.run.cancel, no_chores);
        let entries = self.live.iter().zip(loader.load_many(&names, timer)?);
        let joined = entries.filter_map(|(live, entry)| Some((live, entry.ok()??.payload)));
        Ok(joined.collect())
    }

    fn fields(&self, candidate: &CandidateTable, joined: &[Joined]) -> Vec<KeyColumn> {
        let family = &self.sampled.family;
        let all_keys = family.fields();
        let names = family.field_names();
        let mut fields = Vec::new();
        for (index, (before, name)) in family.literals().zip(names).enumerate() {
            if let Some(position) = candidate.fields.iter().position(|field| *field == index) {
                fields.push(KeyColumn::Column(candidate.columns[position].clone()));
                continue;
            }
            let values: HashSet<&[u8]> = all_keys.iter().map(|key| key[index]).collect();
            let mut columns = candidate.table.columns.iter().filter(|column| {
                // Many a column is 1 in every row, as a version in a key may be.
                let is_plausible = values.len() > 1 || is_named_for(column, before);
                is_plausible && Template::can_name(column) && fills(column, index, joined)
            });
            let only_value = values.iter().find_map(|value| str::from_utf8(value).ok());
            fields.push(match (columns.next(), only_value) {
                (Some(column), _) => KeyColumn::Column(column.clone()),
                (None, Some(text)) if values.len() == 1 => KeyColumn::Constant(text.to_owned()),
                (None, _) => KeyColumn::Unknown(name),
            });
        }
        fields
    }
}

/// Whether a column could be the field that follows the text `before`.
fn is_named_for(column: &str, before: &str) -> bool {
    let column = words(column);
    let is_id = column.len() > 1 && column.last().is_some_and(|word| word == "id");
    is_id
        || words(before)
            .last()
            .is_some_and(|word| column.contains(word))
}

/// Whether the column holds that field of the key in nearly every row.
fn fills(column: &str, field: usize, joined: &[Joined]) -> bool {
    let agrees = |(live, row): &&Joined| {
        let cells = json::fields(row).unwrap_or_default();
        let cell = cells.iter().find(|(name, _)| **name == *column.as_bytes());
        cell.is_some_and(|(_, value)| json::text(value) == live.fields[field])
    };
    10 * joined.iter().filter(agrees).count() >= 9 * joined.len()
}
