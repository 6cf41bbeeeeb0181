//! Stops a preheat that the application could not read, judging by what it has written itself.

use super::Load;
use crate::cache::drift::{self, Members};
use crate::cache::{Cache, Caches, replace, survey};
use crate::error::{Exit, Failure};
use crate::key::Key;
use crate::run::Run;
use crate::store::{Found, Scan, Store};
use crate::text::printable;
use crate::value::envelope::{self, Layout, Value};

const MOST_SIBLINGS: usize = 20;
const MOST_PAGES: usize = 30;
const ROWS_COMPARED: usize = 50;

/// What needs no server: the zone, and class tags.
pub fn check_rows(load: &Load, any_layout: bool, run: &Run) -> Result<(), Failure> {
    load.rows
        .cursor()
        .next()?
        .inspect(|row| drift::warn_if_wrapped(row.payload, run));
    load.cache.knows_zone(load.layout.needs_zone())?;
    check_tags(load, load.layout.is_tagged() && !any_layout)
}

fn check_tags(load: &Load, tagged: bool) -> Result<(), Failure> {
    let mut cursor = load.rows.cursor();
    while let Some(row) = if tagged { cursor.next()? } else { None } {
        replace::may_hold(true, row.payload, false)
            .map_err(|failure| failure.at(printable(row.key)))?;
    }
    Ok(())
}

/// Compares the load with a sample of the keys that it replaces or, if those are new, their siblings.
pub fn check_live(
    store: &mut Store,
    load: &mut Load,
    caches: &Caches,
    run: &Run,
) -> Result<(), Failure> {
    let cache = load.cache;
    let telling = |found: &Found| !matches!(cache.read(&found.stored), None | Some(Value::Null));
    let mut sample = Vec::new();
    for keys in load.rows.sample.chunks(100) {
        sample.extend(store.read(keys.to_vec())?.into_iter().filter(telling));
    }
    let replaced = !sample.is_empty();
    if !replaced {
        let siblings = siblings(store, cache, caches, run)?;
        sample.extend(
            store
                .read(siblings)?
                .into_iter()
                .filter(|found| telling(found) && !survey::is_lock(found, cache, caches)),
        );
    }

    if let Some(template) = cache.template().filter(|_| sample.is_empty()) {
        survey::java_keys_note(store, vec![template.pattern()], MOST_PAGES)
            .inspect(|note| run.warn(note));
    }

    let (mut live, mut typed) = (Members::default(), false);
    let (mut agreeing, mut objection) = (None, None);
    for found in &sample {
        match judge(cache, &load.layout, found) {
            Ok((layout, payload)) => {
                typed |= envelope::is_typed(&payload);
                live.add(&payload);
                agreeing.get_or_insert(layout);
            }
            Err(failure) => _ = objection.get_or_insert(failure),
        }
    }
    // A stranger among siblings that are otherwise like ours is not about to be overwritten.
    if let Some(objection) = objection.filter(|_| replaced || agreeing.is_none()) {
        return Err(objection);
    }
    let Some(agreeing) = agreeing else {
        return Ok(());
    };
    check_tags(load, typed)?;
    load.layout = load.layout.clone().spelled_like(&agreeing);

    let (mut ours, mut cursor) = (Members::default(), load.rows.cursor());
    for _ in 0..ROWS_COMPARED {
        cursor.next()?.inspect(|row| ours.add(row.payload));
    }
    ours.warn_of_mismatches(&live, run);
    ours.warn_of_strangers(&live, run);
    Ok(())
}

/// A live value's layout and payload, if an application that reads it also reads `ours`.
fn judge(cache: &Cache, ours: &Layout, found: &Found) -> Result<(Layout, Vec<u8>), Failure> {
    let (key, value) = (printable(&found.key), cache.read(&found.stored));
    let Some(Value::Envelope(envelope)) = &value else {
        return Err(Failure::usage(format!("the live key {key} {}", replace::describe(value.as_ref())))
            .fix("check --key and --url; if the application now reads envelopes there, pass --allow layout"));
    };
    let live = envelope.layout(ours).map_err(|failure| failure.at(&key))?;
    if live.reads_like(ours) {
        return Ok((live, envelope.payload().unwrap_or_default().into_owned()));
    }
    let doubt = if envelope.extra_members().len() > 0 {
        ", or is not an envelope at all"
    } else {
        ""
    };
    Err(Failure::usage(format!(
        "the live key {key} has another layout than {ours}{doubt}"
    ))
    .fix(format!(
        "to match it, pass {}\nto replace it all the same, pass --allow layout",
        live.flags(&cache.format.zone)
    )))
}

fn siblings(
    store: &mut Store,
    cache: &Cache,
    caches: &Caches,
    run: &Run,
) -> Result<Vec<Key>, Failure> {
    let Some(template) = cache.template() else {
        return Ok(Vec::new());
    };
    let is_sibling = |key: &Key| {
        cache.surely_owns(key) && caches.of(key).is_ok_and(|own| own.name == cache.name)
    };
    let (mut scan, mut found) = (Scan::new(vec![template.pattern()]), Vec::new());
    for _ in 0..MOST_PAGES {
        match scan.next(store) {
            Ok(Some(page)) if found.len() < MOST_SIBLINGS => {
                found.extend(page.into_iter().filter(is_sibling))
            }
            Ok(_) => break,
            Err(failure) if failure.exit == Exit::Usage => {
                run.note("the keys are new and this server cannot be scanned, so no live layout was compared");
                break;
            }
            Err(failure) => return Err(failure),
        }
    }
    scan.abandon(store);
    found.truncate(MOST_SIBLINGS);
    Ok(found)
}
