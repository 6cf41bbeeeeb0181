//! Which caches a `sync` works on, and whether its flags suit them.

use super::Args;
use crate::cache::{Cache, Caches, OnChange, OnGone};
use crate::commands::shared::{Guard, warn_of_schedule};
use crate::config::option;
use crate::error::Failure;
use crate::run::Run;
use crate::source::Source;

impl Args {
    /// The caches that have a source or need none, each checked against the flags.
    pub(super) fn in_play<'c>(
        &self,
        caches: &'c Caches,
        run: &Run,
    ) -> Result<Vec<&'c Cache>, Failure> {
        let usable = caches.usable(run)?;
        if self.options.has(&option::TABLE) && usable.len() > 1 {
            return Err(Failure::usage("--table could be for any of several caches")
                .fix("choose one with --cache NAME, or put table under each in the config file"));
        }
        let mut in_play = Vec::new();
        let mut sourceless = Vec::new();
        for cache in usable {
            let source = cache.origin.source()?;
            if cache.policy.on_change != OnChange::Reload {
                if self.fed(&[cache]).is_empty() {
                    self.pass_over(cache, run)?;
                } else {
                    check_invalidation(cache)?;
                    in_play.push(cache);
                }
            } else if let Some(source) = source.filter(|source| source.gives_rows()) {
                self.check(cache, source, run)?;
                in_play.push(cache);
            } else {
                sourceless.extend(cache.name.clone());
            }
        }
        if in_play.is_empty() && self.feed.reads_tables() {
            return Err(
                Failure::usage("there is no query to load changed rows with").fix(
                    "give --sql-url and --query; or leave the loading to the application, \
                 with --on-change expire or delete",
                ),
            );
        }
        if in_play.is_empty() {
            return Err(Failure::usage("there is no source to compare with").fix(
                "give --sql-url and --query, or a file; or configure query\n\
                 a configured from is not used: a file is a snapshot, and could bring an old price back",
            ));
        }
        sourceless
            .into_iter()
            .for_each(|cache| run.warn(format!("cache {cache} has no query, so it is left out")));
        let idle = |flag, because| run.no_effect(flag, because);
        if self.options.has(&option::MAX_GONE)
            && in_play
                .iter()
                .all(|cache| cache.policy.on_gone == OnGone::Keep)
        {
            idle(
                "--max-gone",
                "without --on-gone delete or null, nothing is removed",
            );
        }
        let has_passes = in_play
            .iter()
            .any(|cache| cache.policy.on_change == OnChange::Reload);
        for (flag, is_given) in [
            ("--every", self.every.is_some()),
            ("--within", self.within.is_some()),
            ("--watch", self.options.is_on(&option::WATCH)),
            ("--on-gone", self.options.has(&option::ON_GONE)),
        ] {
            if is_given && !has_passes {
                idle(flag, "under --on-change expire or delete, no row is loaded");
            }
        }
        if in_play
            .iter()
            .any(|cache| cache.policy.watch && cache.template().is_none())
        {
            idle(
                "--watch",
                "with no --key, it is not known which keys to watch",
            );
        }
        self.feed
            .warn_of_idle_flags(&self.options, &self.fed(&in_play), run);
        Ok(in_play)
    }

    /// For a cache that only the application can build, and that has no feed.
    fn pass_over(&self, cache: &Cache, run: &Run) -> Result<(), Failure> {
        match &cache.name {
            Some(name) if !self.options.has(&option::ON_CHANGE) => {
                run.note(format!(
                    "the cache {name} is left out: under its on-change, it can only follow changes"
                ));
                Ok(())
            }
            _ => Err(
                Failure::usage("--on-change expire or delete has no changes to act on")
                    .fix("add --follow, --changes or --changed-column"),
            ),
        }
    }

    fn check(&self, cache: &Cache, source: &Source, run: &Run) -> Result<(), Failure> {
        let length = cache.usual_lifetime();
        cache.check_lifetime(length, run)?;
        cache.format.check_writable()?;
        if cache.policy.on_gone != OnGone::Keep && !self.yes && !self.write.dry_run {
            return Err(Failure::usage(
                "--on-gone delete or null removes every key that the source lacks",
            )
            .fix("pass --yes if the source is complete, or see what would go with --dry-run"));
        }
        if matches!(source, Source::File(_)) && self.feed.reads_tables() {
            return Err(Failure::usage("changed rows cannot be loaded from a file")
                .fix("give --sql-url and --query"));
        }
        if let Source::File(file) = source
            && self.every().is_some()
            && !self.allow.allows(Guard::Snapshot)
        {
            let file = file.name();
            return Err(Failure::usage(format!(
                "--every would keep writing back {file} as it is now, over any later change"
            ))
            .fix("use a query or a command, or pass --allow snapshot"));
        }
        if let (Some(every), Some(within)) = (self.every(), self.within) {
            warn_of_schedule(every, within, length, run);
        }
        Ok(())
    }
}

fn check_invalidation(cache: &Cache) -> Result<(), Failure> {
    if cache.template().is_none() && !cache.origin.source()?.is_some_and(Source::gives_rows) {
        return Err(
            Failure::usage("no --key says which key a changed row belongs to")
                .fix("pass a template such as --key 'cache:shop:{id}'"),
        );
    }
    if cache.policy.on_change == OnChange::Expire && cache.format.layout.is_none() {
        return Err(
            Failure::usage("a value with no envelope cannot be marked stale")
                .fix("pass --on-change delete"),
        );
    }
    Ok(())
}
