//! Getting from caches to their checked rows, or to loaders by key.

use std::sync::Arc;
use std::time::Duration;

use crate::cache::{Cache, Caches, Origin, Selected, Selection};
use crate::error::Failure;
use crate::run::Run;
use crate::source::{self, Checked, Entry, LoadTimer, Loader, Source};
use crate::store::Store;
use crate::text::{count, number};
use crate::time::duration;

/// What becomes of a source with bad rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnBadRows {
    Refuse,
    /// The refusal names `--skip-bad`.
    RefuseUnlessSkipped,
    Skip,
}

/// Reads a whole source, before anything is written.
pub fn check_rows(origin: &Origin, bad_rows: OnBadRows, run: &Run) -> Result<Checked, Failure> {
    let source = origin.required_source()?;
    let rows = source::check(source, &origin.shape, run)?;
    refuse_bad_rows(origin, &rows, bad_rows)?;
    Ok(rows)
}

/// Also refuses a source that has too few good ones.
pub fn refuse_bad_rows(
    origin: &Origin,
    rows: &Checked,
    bad_rows: OnBadRows,
) -> Result<(), Failure> {
    if bad_rows != OnBadRows::Skip || rows.rows == 0 {
        rows.all_good(bad_rows == OnBadRows::RefuseUnlessSkipped)?;
    }
    require_rows(origin, origin.required_source()?, rows.source_rows())
}

pub(super) fn require_rows(origin: &Origin, source: &Source, rows: u64) -> Result<(), Failure> {
    if rows < origin.min_rows {
        let least = origin.min_rows;
        let source = source.name();
        return Err(Failure::usage(format!(
            "{source} has {}, fewer than --min-rows {}",
            count(rows, "good row"),
            number(least)
        ))
        .fix("it may have been cut short; check it, or lower --min-rows"));
    }
    Ok(())
}

/// A cache whose rows can be loaded by key.
#[derive(Clone)]
pub struct Loadable<'a> {
    pub cache: &'a Cache,
    pub loader: Arc<Loader>,
}

impl<'a> Loadable<'a> {
    /// `None` for a cache with no source.
    pub fn open(cache: &'a Cache, run: &Run) -> Result<Option<Loadable<'a>>, Failure> {
        let origin = &cache.origin;
        let Some(source) = origin.source()? else {
            return Ok(None);
        };
        let loader = Loader::open(source, &origin.shape, run)?;
        if let Some(rows) = loader.file_rows() {
            require_rows(origin, source, rows.source_rows())?;
        }
        if let Source::File(file) = source
            && !file.is_stdin()
            && let Some(age) = file.age()
        {
            let file = file.name();
            run.note(format!(
                "{file} is a snapshot, saved {} ago",
                duration::show(duration::millis(age))
            ));
        }
        Ok(Some(Loadable {
            cache,
            loader: Arc::new(loader),
        }))
    }

    /// Those of the caches that have a source.
    pub fn open_each(caches: &[&'a Cache], run: &Run) -> Result<Vec<Loadable<'a>>, Failure> {
        let opened = caches
            .iter()
            .map(|cache| Loadable::open(cache, run).transpose());
        opened.flatten().collect()
    }

    /// Of these sources, just the cache's own.
    pub fn only<'s>(sources: &'s [Loadable<'a>], cache: &Cache) -> &'s [Loadable<'a>] {
        let own = sources.iter().find(|source| source.cache.is(cache));
        own.map_or(&[], std::slice::from_ref)
    }

    /// Finds a bad query or login before any lock is taken.
    pub fn rehearse(&self, run: &Run) -> Result<(), Failure> {
        self.rehearse_unless_slow(None, run)
    }

    /// The same, but a source that has not answered within `patience` passes.
    pub fn rehearse_unless_slow(
        &self,
        patience: Option<Duration>,
        run: &Run,
    ) -> Result<(), Failure> {
        let limit = patience.unwrap_or(self.cache.origin.load_timeout);
        let no_chores = &mut || Ok(());
        let mut timer = LoadTimer::new(limit, &run.cancel, no_chores);
        match self.loader.rehearse(&mut timer) {
            Err(_) if patience.is_some() && timer.has_run_out() => Ok(()),
            rehearsed => rehearsed,
        }
    }

    /// Loads any number of keys, under no lock: for asking whether their rows exist.
    pub fn load(&self, keys: &[&[u8]], run: &Run) -> Result<Vec<Entry>, Failure> {
        let limit = self.cache.origin.load_timeout;
        let mut entries = Vec::with_capacity(keys.len());
        for keys in keys.chunks(self.loader.batch_keys()) {
            let no_chores = &mut || Ok(());
            entries.extend(
                self.loader
                    .load_many(keys, &mut LoadTimer::new(limit, &run.cancel, no_chores))?,
            );
        }
        Ok(entries)
    }

    /// Holds the source to `--min-rows`. One that cannot list its rows must have them for that many
    /// of the cache's keys or, with no template, of the selected ones.
    pub fn prove_min_rows(
        &self,
        store: &mut Store,
        selection: &Selection,
        caches: &Caches,
        run: &Run,
    ) -> Result<(), Failure> {
        let origin = &self.cache.origin;
        if origin.min_rows == 0 || self.loader.file_rows().is_some() {
            return Ok(());
        }
        if origin.source()?.is_some_and(Source::lists_all) {
            return check_rows(origin, OnBadRows::Skip, run).map(drop);
        }
        let whole_cache = match self.cache.template() {
            Some(template) if selection.names.len() as u64 <= origin.min_rows => {
                Some(Selection::of_pattern(template.pattern()))
            }
            _ => None,
        };
        let mut selected = Selected::new(store, whole_cache.as_ref().unwrap_or(selection), run)?;
        let mut rows = 0;
        while rows < origin.min_rows {
            let Some(keys) = selected.next(store, self.loader.batch_keys())? else {
                return Err(Failure::usage(format!(
                    "the source has rows for {}, fewer than --min-rows {}",
                    count(rows, "cached key"),
                    number(origin.min_rows)
                ))
                .fix("it may have been cut short; check it, or lower --min-rows"));
            };
            let keys = keys.iter().map(Vec::as_slice);
            let own: Vec<&[u8]> = keys
                .filter(|key| caches.belongs_to(self.cache, key))
                .collect();
            let entries = self.load(&own, run)?;
            rows += entries
                .iter()
                .filter(|entry| matches!(entry, Ok(Some(_))))
                .count() as u64;
        }
        Ok(())
    }
}
