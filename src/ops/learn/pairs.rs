//! Finds live values, and the rows that they were made from.

use crate::cache::sample::{self, Limit};
use crate::cache::{Cache, Origin};
use crate::error::Failure;
use crate::key::Template;
use crate::run::Run;
use crate::source::{self, LoadTimer, Loader, Source};
use crate::store::{Found, Store};
use crate::time;
use crate::value::envelope::Value;
use crate::value::learn::{LEAST_PAIRS, Pair, Row};

const MOST_PAIRS: usize = 100;
/// Each costs a run of the user's command.
const MOST_EXEC_PAIRS: usize = 12;
/// So many are read at first, and however large they are.
pub const FEW_PAIRS: usize = 10;
const MOST_BYTES: usize = 4 << 20;
const MOST_PAGES: usize = 100;
const LARGEST_READ: usize = 2000;

/// A live key, and its row. Where many rows share a key, that is an array of them.
pub struct LiveAndRow {
    pub found: Found,
    pub row: Vec<u8>,
    /// Known for a CSV file alone.
    pub decimal_commas: Option<bool>,
}

impl LiveAndRow {
    pub fn pair(&self) -> Option<Pair> {
        pair(
            &self.found,
            source::sample_row(&self.row, self.decimal_commas),
        )
    }
}

/// A file or a query says which keys to read. Where rows can be loaded by key, a scan is quicker.
pub fn gather(
    store: &mut Store,
    cache: &Cache,
    source: &Source,
    run: &Run,
) -> Result<Vec<LiveAndRow>, Failure> {
    if matches!(source, Source::File(_)) {
        return by_rows(store, cache, source, run);
    }
    let can_list = source.can_list_rows();
    let most = match source {
        Source::Exec { .. } => MOST_EXEC_PAIRS,
        _ => MOST_PAIRS,
    };
    let live = scan(store, cache, most)?;
    match with_rows(live, source, &cache.origin, run) {
        Ok(pairs) if !can_list || pairs.len() >= LEAST_PAIRS => Ok(pairs),
        // A usage error says that the query cannot be narrowed to some keys.
        Err(failure) if !failure.needs_the_user() || !can_list => Err(failure),
        _ => by_rows(store, cache, source, run),
    }
}

/// Pairs `live` values with the rows that the source has for their keys.
fn with_rows(
    live: Vec<Found>,
    source: &Source,
    origin: &Origin,
    run: &Run,
) -> Result<Vec<LiveAndRow>, Failure> {
    let loader = Loader::open(source, &origin.shape.verbatim(), run)?;
    let mut pairs = Vec::new();
    let mut first_failure = None;
    for batch in live.chunks(loader.batch_keys()) {
        let keys: Vec<&[u8]> = batch.iter().map(|found| &found.key[..]).collect();
        let mut no_chores = || Ok(());
        let mut timer = LoadTimer::new(origin.load_timeout, &run.cancel, &mut no_chores);
        for (found, entry) in batch.iter().zip(loader.load_many(&keys, &mut timer)?) {
            match entry {
                Ok(Some(loaded)) => pairs.push(LiveAndRow {
                    found: found.clone(),
                    row: loaded.payload,
                    decimal_commas: None,
                }),
                Ok(None) => {}
                Err(failure) => _ = first_failure.get_or_insert(failure),
            }
        }
    }
    match first_failure {
        Some(failure) if pairs.is_empty() => Err(failure),
        _ => Ok(pairs),
    }
}

pub(super) fn pair(found: &Found, row: Option<Row>) -> Option<Pair> {
    Some(Pair {
        key: found.key.clone(),
        row: row?,
        live: found.stored.bytes()?.to_vec(),
        ttl: found.ttl,
        read_at: time::now(),
    })
}

pub(super) fn holds_data(found: &Found, cache: &Cache) -> bool {
    !matches!(cache.read(&found.stored), None | Some(Value::Null))
}

fn size(found: &Found) -> usize {
    found.stored.bytes().map_or(0, <[u8]>::len)
}

/// Some live values of the cache.
pub fn scan(store: &mut Store, cache: &Cache, most: usize) -> Result<Vec<Found>, Failure> {
    let patterns = Vec::from_iter(cache.template().map(Template::pattern));
    let limit = Limit {
        keys: most,
        pages: MOST_PAGES,
    };
    let keys = sample::scan(store, patterns, limit, |key| cache.keys.surely_include(key))?;
    let mut live: Vec<Found> = Vec::new();
    for batch in keys.unwrap_or_default().chunks(FEW_PAIRS) {
        if live.iter().map(size).sum::<usize>() >= MOST_BYTES {
            break;
        }
        let found = store.read(batch.to_vec())?;
        live.extend(found.into_iter().filter(|found| holds_data(found, cache)));
    }
    Ok(live)
}

/// Reads the key of one row after another, in ever larger steps while none is live.
fn by_rows(
    store: &mut Store,
    cache: &Cache,
    source: &Source,
    run: &Run,
) -> Result<Vec<LiveAndRow>, Failure> {
    let checked = source::check(source, &cache.origin.shape.verbatim(), run)?;
    run.stage("sampling", Some(checked.rows));
    let mut cursor = checked.cursor();
    let mut pairs = Vec::new();
    let mut bytes = 0;
    let mut step = FEW_PAIRS;
    while !cursor.is_done()
        && pairs.len() < MOST_PAIRS
        && (bytes < MOST_BYTES || pairs.len() < FEW_PAIRS)
    {
        let mut keys = Vec::new();
        let mut rows = Vec::new();
        let mut held = 0;
        while keys.len() < step
            && held < MOST_BYTES
            && let Some(row) = cursor.next()?
        {
            held += row.payload.len();
            keys.push(row.key.to_vec());
            rows.push(row.payload.to_vec());
        }
        run.advance(keys.len() as u64);
        let before = pairs.len();
        for (found, row) in store.read(keys)?.into_iter().zip(rows) {
            if holds_data(&found, cache)
                && found.stored.bytes().is_some()
                && pairs.len() < MOST_PAIRS
            {
                bytes += size(&found);
                pairs.push(LiveAndRow {
                    found,
                    row,
                    decimal_commas: checked.decimal_commas,
                });
            }
        }
        if pairs.len() - before < FEW_PAIRS {
            step = (step * 2).min(LARGEST_READ);
        }
    }
    Ok(pairs)
}
