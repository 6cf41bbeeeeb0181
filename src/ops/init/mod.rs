//! Describes the caches that a Redis holds, from its families of keys and a database's tables.
//!
//! `candidates` ranks the tables that a family may come from, and `tables` tries them; `lists` does both
//! for keys that hold many rows. `lifetime`,
//! `locks` and `zone` guess the rest. It only reads.

mod candidates;
mod lifetime;
mod lists;
mod locks;
mod tables;
mod zone;

pub use lifetime::{LifetimeGuess, TtlGuess};
pub use tables::{KeyColumn, Match};
pub use zone::{ZoneBasis, ZoneChoice};

use std::ptr;

use super::families::{FamilyKind, Keyspace, Sampled};
use crate::cache::Cache;
use crate::error::Failure;
use crate::key::{KeyFit, Template};
use crate::run::Run;
use crate::source::SqlSource;
use crate::source::catalog::{self, Table};
use crate::store::Store;
use crate::time::Zone;
use crate::value::collection::{Geohash, Item, KeyType, RedisType};
use crate::value::envelope::Layout;
use crate::value::learn::{Finding, LEAST_PAIRS, PAIRS_FOR_A_CONSTANT};
use locks::SeenLock;

pub struct Database {
    pub source: SqlSource,
    pub tables: Vec<Table>,
}

impl Database {
    pub fn open(source: SqlSource, run: &Run) -> Result<Database, Failure> {
        let tables = catalog::tables(&source, run)?;
        Ok(Database { source, tables })
    }
}

/// A family that is a cache, or looks like one.
pub struct Draft<'a> {
    pub sampled: &'a Sampled,
    pub name: String,
    pub layout: Layout,
    pub table: Option<Match<'a>>,
    /// Why it cannot be written as it is.
    pub gap: Option<Gap>,
    pub zone: Option<ZoneChoice>,
    pub lifetime: LifetimeGuess,
    pub lock: Option<SeenLock>,
    /// The application's "no such item" value, unless that is the usual one.
    pub null_marker: Option<String>,
    /// The other families whose keys fit its template too.
    pub covered: Vec<&'a Sampled>,
}

pub enum Gap {
    NoDatabase,
    /// It is one key, not one for each row.
    NoFields,
    /// Its template would match every key in the database.
    NoPrefix,
    /// Its template covers another cache's keys, which would then belong to neither.
    Overlap,
    TooFewValues,
    NoTable,
    /// A hash or a collection that no table explains.
    Collection(KeyType),
    /// Its keys hold many rows, but not all those of the table, or in an order that no column gives.
    OtherRows,
    /// These members come from no column.
    Unexplained(Vec<String>),
    /// This field of the key comes from no column.
    KeyField(String),
    /// Most live values differ from their rows, in these members.
    MostDiffer(Vec<String>),
}

/// Leaves out the families of the caches that are `known` already.
pub fn describe<'a>(
    store: &mut Store,
    keyspace: &'a Keyspace,
    known: &[Cache],
    database: Option<&'a Database>,
    given_zone: &Zone,
    run: &Run,
) -> Result<Vec<Draft<'a>>, Failure> {
    if database.is_some_and(|database| database.tables.is_empty()) {
        run.warn("the database has no table that this user may read; check --sql-url");
    }
    run.stage("matching", Some(keyspace.families.len() as u64));
    let mut drafts = Vec::new();
    for sampled in &keyspace.families {
        let key = &sampled.family.keys()[0];
        let has_key = |cache: &Cache| cache.template().is_some() && cache.keys.surely_include(key);
        if !known.iter().any(has_key) {
            let has_all_values =
                !keyspace.is_sample && sampled.values.len() as u64 >= sampled.count;
            drafts.extend(draft(
                store,
                sampled,
                has_all_values,
                database,
                given_zone,
                run,
            )?);
        }
        run.advance(1);
    }
    find_overlaps(&mut drafts, keyspace);
    drafts.sort_by_key(|draft| {
        (
            draft.gap.is_some(),
            matches!(draft.gap, Some(Gap::Collection(_))),
        )
    });
    name_apart(&mut drafts, known);
    locks::attach(&mut drafts, keyspace);
    zone::settle(&mut drafts, database, given_zone, run)?;
    for draft in &mut drafts {
        let zone = draft
            .zone
            .as_ref()
            .map_or(given_zone, |choice| &choice.zone);
        draft.lifetime = LifetimeGuess::guess(draft.sampled, &draft.layout, zone);
    }
    Ok(drafts)
}

fn draft<'a>(
    store: &mut Store,
    sampled: &'a Sampled,
    has_all_values: bool,
    database: Option<&'a Database>,
    zone: &Zone,
    run: &Run,
) -> Result<Option<Draft<'a>>, Failure> {
    let family = &sampled.family;
    let redis_type = sampled.redis_type().and_then(RedisType::named);
    let is_collection = sampled.kind == FamilyKind::Collection && redis_type.is_some();
    if !matches!(sampled.kind, FamilyKind::Envelope | FamilyKind::Plain) && !is_collection
        || family.is_java_serialized()
    {
        return Ok(None);
    }
    let mut table = None;
    let mut gap = match database {
        _ if family.field_count() == 0 => Some(Gap::NoFields),
        _ if family.words().is_empty() => Some(Gap::NoPrefix),
        None => Some(Gap::NoDatabase),
        Some(_) if sampled.data().count() < LEAST_PAIRS => Some(Gap::TooFewValues),
        Some(_) if is_collection && redis_type != Some(RedisType::Hash) => Some(Gap::NoTable),
        Some(database) => {
            if let Some(found) = tables::find(sampled, database, zone, run)? {
                table =
                    Some(found.settled(store, sampled, has_all_values, &database.source, run)?);
            }
            table.as_ref().map_or(Some(Gap::NoTable), gap_of)
        }
    };
    if let (Some(database), Some(open)) = (database, &gap)
        && !matches!(open, Gap::NoPrefix)
        && let Some(found) = lists::find(sampled, database, zone, run)?
        && (table.is_none() || gap_of(&found).is_none())
    {
        gap = gap_of(&found);
        table = Some(found);
    }
    match redis_type {
        _ if table.is_some() => {}
        Some(redis_type) if is_collection => {
            gap = Some(Gap::Collection(key_type(sampled, redis_type)))
        }
        _ if !looks_like_a_cache(sampled) => return Ok(None),
        _ => {}
    }
    Ok(Some(Draft {
        sampled,
        name: name_of(sampled),
        layout: match &table {
            Some(found) => found.learned.layout.clone(),
            None if is_collection => Layout::none(),
            None => live_layout(sampled),
        },
        table,
        gap,
        zone: None,
        lifetime: LifetimeGuess::default(),
        lock: None,
        null_marker: null_marker(sampled),
        covered: Vec::new(),
    }))
}

fn key_type(sampled: &Sampled, redis_type: RedisType) -> KeyType {
    // A place's score has up to 52 bits. A time in milliseconds has 41.
    let is_place = |item: &Item| item.value.len() >= 15 && Geohash::of_score(&item.value).is_some();
    let mut items = sampled
        .strings()
        .flat_map(|text| redis_type.items(text))
        .peekable();
    match redis_type {
        RedisType::Hash => KeyType::Hash,
        RedisType::List => KeyType::List,
        RedisType::Set => KeyType::Set,
        RedisType::Zset if items.peek().is_some() && items.all(|item| is_place(&item)) => {
            KeyType::Geo
        }
        RedisType::Zset => KeyType::Zset,
    }
}

/// Text, and a lone value with no envelope, are too often something else.
fn looks_like_a_cache(sampled: &Sampled) -> bool {
    let family = &sampled.family;
    let has_objects = sampled.strings().any(|value| value.contains(&b'{'));
    let says_so = own_words(sampled) != family.words();
    sampled.kind == FamilyKind::Envelope || has_objects && (family.field_count() > 0 || says_so)
}

fn gap_of(found: &Match) -> Option<Gap> {
    let learned = &found.learned;
    let unexplained = learned.findings.iter().filter_map(|finding| match finding {
        Finding::Unexplained { path } => Some(path.clone()),
        Finding::Constant { path, .. } if learned.pairs < PAIRS_FOR_A_CONSTANT => {
            Some(path.clone())
        }
        _ => None,
    });
    let unexplained: Vec<String> = unexplained.collect();
    if !unexplained.is_empty() {
        return Some(Gap::Unexplained(unexplained));
    }
    for field in &found.fields {
        if let KeyColumn::Unknown(name) = field {
            return Some(Gap::KeyField(name.clone()));
        }
    }
    if found.has_other_rows {
        return Some(Gap::OtherRows);
    }
    let is_poor = 2 * learned.reproduced < learned.pairs || learned.reproduced < LEAST_PAIRS;
    is_poor.then(|| Gap::MostDiffer(learned.differing_members()))
}

fn find_overlaps<'a>(drafts: &mut [Draft<'a>], keyspace: &'a Keyspace) {
    let active = drafts.iter().filter(|draft| draft.is_active());
    let caches: Vec<&Sampled> = active.map(|draft| draft.sampled).collect();
    let is_cache = |other: &&Sampled| caches.iter().any(|cache| ptr::eq(*cache, *other));
    for draft in drafts {
        let Ok(template) = Template::parse(&draft.key()) else {
            continue;
        };
        let is_covered = |other: &&Sampled| {
            // A cache of one key keeps it, whatever other template that fits.
            let is_own_cache = other.family.field_count() == 0 && is_cache(other);
            let fits =
                template.fit(&other.family.keys()[0]) == Some(KeyFit::Tight) && !is_own_cache;
            fits && other.kind != FamilyKind::Lock && !ptr::eq(*other, draft.sampled)
        };
        draft.covered = keyspace.families.iter().filter(is_covered).collect();
        if draft.is_active() && draft.covered.iter().any(is_cache) {
            draft.gap = Some(Gap::Overlap);
        }
    }
}

/// The layout that most of its values have.
fn live_layout(sampled: &Sampled) -> Layout {
    let usual = Layout::default();
    let layouts: Vec<Layout> = if sampled.kind == FamilyKind::Envelope {
        let envelopes = sampled.envelopes();
        envelopes
            .filter_map(|live| live.layout(&usual).ok())
            .collect()
    } else {
        sampled.data().map(Layout::of_plain).collect()
    };
    let votes = |layout: &&Layout| layouts.iter().filter(|l| l.reads_like(layout)).count();
    layouts.iter().max_by_key(votes).cloned().unwrap_or(usual)
}

fn null_marker(sampled: &Sampled) -> Option<String> {
    match str::from_utf8(sampled.null_marker()?) {
        Ok("") | Err(_) => None,
        Ok(text) => Some(text.to_owned()),
    }
}

/// The words that tell a family from the others: `shop` in `cache:shop:{id}`.
fn own_words(sampled: &Sampled) -> Vec<String> {
    let mut words = sampled.family.words();
    words.retain(|word| !matches!(word.as_str(), "cache" | "caches" | "cached" | "redis"));
    words
}

fn name_of(sampled: &Sampled) -> String {
    let words = own_words(sampled);
    match &words[words.len().saturating_sub(4)..] {
        [] => "main".to_owned(),
        last => last.join("-"),
    }
}

fn name_apart(drafts: &mut [Draft], known: &[Cache]) {
    let mut taken: Vec<String> = known
        .iter()
        .filter_map(|cache| cache.name.clone())
        .collect();
    for draft in drafts {
        let stem = draft.name.clone();
        for number in 2.. {
            if !taken.contains(&draft.name) {
                break;
            }
            draft.name = format!("{stem}-{number}");
        }
        taken.push(draft.name.clone());
    }
}

impl Draft<'_> {
    /// The text of its template.
    pub fn key(&self) -> String {
        self.sampled.family.spell(&self.fields())
    }

    /// What stands in a template in place of each field.
    pub fn fields(&self) -> Vec<String> {
        match &self.table {
            Some(found) => found.fields.iter().map(KeyColumn::spelled).collect(),
            None => self.sampled.family.placeholders(),
        }
    }

    /// Whether it goes into the file as it is, and not as a comment.
    pub fn is_active(&self) -> bool {
        matches!(self.gap, None | Some(Gap::NoDatabase))
    }
}
