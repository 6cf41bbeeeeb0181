//! Getting from a command's caches to checked rows, or to a loader.

use std::io::{self, IsTerminal};

use super::Context;
use crate::cache::{Cache, Caches};
use crate::config::{CacheOptions, Need};
use crate::error::Failure;
use crate::run::Run;
use crate::source::{self, Checked, Loader, Source};
use crate::text::{count, list, number};
use crate::time::duration;

/// Refuses a source on the command line for more than one cache: shops would be loaded into users.
pub fn one_cache_a_source(typed: &CacheOptions, caches: &[&Cache]) -> Result<(), Failure> {
    if caches.len() < 2 || !typed.origin.names_a_source() {
        return Ok(());
    }
    let names = list(
        caches
            .iter()
            .map(|cache| cache.name.as_deref().unwrap_or("other keys")),
    );
    Err(Failure::usage(format!(
        "the source could be for any of several caches ({names})"
    ))
    .fix("choose one with --cache NAME, or give a template with --key"))
}

/// The caches that `preheat` or `verify` covers. Each of `Caches::all` has a source.
pub fn row_caches(context: &Context, mut typed: CacheOptions) -> Result<Caches, Failure> {
    let settings = &context.settings;
    let mut caches = settings.caches(&typed, Need::AllRows)?;
    one_cache_a_source(&typed, &caches.all()?)?;
    let sourceless = |cache: &Cache| matches!(cache.origin.source, Ok(None));
    if caches.all()?.into_iter().all(sourceless) {
        if caches.configured.is_empty() && !io::stdin().is_terminal() {
            typed.origin.from.from = Some("-".into());
            return settings.caches(&typed, Need::AllRows);
        }
        return Err(Failure::usage("there is no source of rows").fix(
            "give a file, - for stdin, or --sql-url and --query; or configure from or query",
        ));
    }
    for name in caches
        .configured
        .extract_if(.., |cache| sourceless(cache))
        .filter_map(|cache| cache.name)
    {
        context.run.warn(&format!(
            "cache {name} has no from or query, so it is left out"
        ));
    }
    Ok(caches)
}

/// Bad rows are refused unless `skip_bad` is true. It is `None` for a command without that flag.
pub fn check_rows(cache: &Cache, skip_bad: Option<bool>, run: &Run) -> Result<Checked, Failure> {
    let source = cache
        .source()?
        .ok_or_else(|| Failure::usage("there is no source of rows"))?;
    let rows = source::check(source, &cache.origin.shape, run)?;
    if skip_bad != Some(true) {
        rows.all_good(skip_bad.is_some())?;
    }
    enough_rows(cache, source, rows.rows)?;
    Ok(rows)
}

fn enough_rows(cache: &Cache, source: &Source, rows: u64) -> Result<(), Failure> {
    if rows >= cache.origin.min_rows {
        return Ok(());
    }
    let (name, least) = (source.name(), number(cache.origin.min_rows));
    Err(Failure::usage(format!(
        "{name} has {}, fewer than --min-rows {least}",
        count(rows, "good row")
    ))
    .fix("the export may have been cut short; make it again"))
}

/// `None` for a cache with no source.
pub fn open_loader(cache: &Cache, run: &Run) -> Result<Option<Loader>, Failure> {
    let Some(source) = cache.source()? else {
        return Ok(None);
    };
    let loader = Loader::open(source, &cache.origin.shape, run)?;
    loader
        .rows()
        .map_or(Ok(()), |rows| enough_rows(cache, source, rows))?;
    if let Source::File(file) = source
        && let Some(age) = file.age().filter(|_| !file.is_stdin())
    {
        let age = duration::show(duration::millis(age));
        run.note(&format!("{} is a snapshot, saved {age} ago", file.name()));
    }
    Ok(Some(loader))
}
