//! Which caches a command's source is for.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::Context;
use crate::cache::{Cache, Caches};
use crate::config::{Options, SourceNeed, option};
use crate::error::Failure;
use crate::ops::refresh::MinRows;
use crate::text::list;

/// Refuses a source on the command line for more than one cache: shops would be loaded into users.
pub fn one_cache_a_source(typed: &Options, caches: &[&Cache]) -> Result<(), Failure> {
    if let Some(file) = &typed.get(&option::FROM)
        && !file.exists()
        && let Some(name) = caches
            .iter()
            .flat_map(|cache| &cache.name)
            .find(|name| file == Path::new(name))
    {
        return Err(Failure::usage(format!("there is no file {name}"))
            .fix(format!("for the cache, pass --cache {name}")));
    }
    if caches.len() < 2 || !typed.names_a_source() {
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
pub fn row_caches(context: &Context, typed: Options) -> Result<Caches, Failure> {
    let settings = &context.settings;
    let mut caches = settings.caches(&typed, SourceNeed::AllRows)?;
    one_cache_a_source(&typed, &caches.all()?)?;
    let sourceless = |cache: &Cache| matches!(cache.origin.source, Ok(None));
    if caches.all()?.into_iter().all(sourceless) {
        let has_key = caches.all()?.iter().any(|cache| cache.template().is_some());
        if let Some(path) = settings
            .path()
            .filter(|_| caches.configured.is_empty() && !has_key)
        {
            return Err(Failure::usage(format!("{} describes no cache", path.display())).fix(
                "fill in a [cache.NAME] table there, with its key and its query or file; or give a file and --key",
            ));
        }
        if caches.configured.is_empty() && !io::stdin().is_terminal() {
            return settings.caches(
                &typed.with(&option::FROM, Some("-".into())),
                SourceNeed::AllRows,
            );
        }
        return Err(Failure::usage("there is no source of rows").fix(
            "give a file, - for stdin, or --sql-url and --query\n\
             or let cachectl init write a cachectl.toml that names the source",
        ));
    }
    for name in caches
        .configured
        .extract_if(.., |cache| sourceless(cache))
        .filter_map(|cache| cache.name)
    {
        context.run.warn(format!(
            "cache {name} has no from or query, so it is left out"
        ));
    }
    Ok(caches)
}

pub fn min_rows_rule(typed: &Options) -> MinRows {
    match typed.get(&option::MIN_ROWS) {
        Some(_) => MinRows::Always,
        None => MinRows::BeforeRemovingMany,
    }
}
