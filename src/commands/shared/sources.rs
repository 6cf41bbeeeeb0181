//! Getting from a command's caches to checked rows, or to a loader.

use std::io::{self, IsTerminal};

use super::Context;
use crate::cache::{Cache, Caches};
use crate::config::Need;
use crate::error::Failure;
use crate::output::Console;
use crate::progress::Progress;
use crate::source::{self, Checked, Loader, Source};
use crate::text::{count, list, number};
use crate::time::duration;

/// The caches that `preheat` or `verify` covers. Each of `Caches::all` has a source.
pub fn row_caches(context: &Context) -> Result<Caches, Failure> {
    let settings = &context.settings;
    let mut caches = settings.caches(Need::AllRows)?;
    if settings.source_is_typed() && caches.configured.len() > 1 {
        let names = list(caches.configured.iter().filter_map(|cache| cache.name.as_ref()));
        return Err(Failure::usage(format!(
            "the source could be for any of the configured caches ({names})"
        ))
        .fix("choose one with --cache NAME, or give a template with --key"));
    }
    let sourceless = |cache: &Cache| matches!(cache.source, Ok(None));
    if caches.all()?.into_iter().all(sourceless) {
        if caches.configured.is_empty() && !io::stdin().is_terminal() {
            return settings.caches_from_stdin();
        }
        return Err(Failure::usage("there is no source of rows").fix(
            "give a file, - for stdin, or --sql-url and --query; or configure from or query",
        ));
    }
    for name in
        caches.configured.extract_if(.., |cache| sourceless(cache)).filter_map(|cache| cache.name)
    {
        context.console.warn(&format!("cache {name} has no from or query, so it is left out"));
    }
    Ok(caches)
}

/// Bad rows are refused unless `skip_bad` is true. It is `None` for a command without that flag.
pub fn check_rows(
    cache: &Cache,
    skip_bad: Option<bool>,
    console: &Console,
) -> Result<Checked, Failure> {
    let source = cache.source()?.ok_or_else(|| Failure::usage("there is no source of rows"))?;
    let mut rows = source::check(source, &cache.shape, console)?;
    rows.keys = Default::default();
    if skip_bad != Some(true) {
        rows.all_good(skip_bad.is_some())?;
    }
    if rows.rows < cache.min_rows {
        let message = format!(
            "{} has {}, fewer than --min-rows {}",
            source.name(),
            count(rows.rows, "good row"),
            number(cache.min_rows)
        );
        return Err(
            Failure::usage(message).fix("the export may have been cut short; make it again")
        );
    }
    Ok(rows)
}

/// `None` for a cache with no source.
pub fn open_loader(cache: &Cache, console: &Console) -> Result<Option<Loader>, Failure> {
    let Some(source) = cache.source()? else { return Ok(None) };
    let loader = Loader::open(source, &cache.shape, console)?;
    if let Source::File(file) = source
        && let Some(age) = file.age().filter(|_| !file.is_stdin())
    {
        let age = duration::show(duration::millis(age));
        console.note(&format!("{} is a snapshot, saved {age} ago", file.name()));
    }
    Ok(Some(loader))
}
