//! `cachectl preheat`

mod report;

use std::time::Instant;

use anyhow::Result;

use super::shared::{AllowFlag, BackupFlag, Context, Guard, check_rows, row_caches};
use crate::cache::backup::Backup;
use crate::cache::preheat::{self, Load, Only, Servers, guard, memory};
use crate::cache::{Cache, Caches};
use crate::config::{
    CacheFlags, CacheOptions, FileArgument, LifetimeFlags, MinRowsFlag, RateFlag, SourceFlags,
};
use crate::error::{Exit, Failure};
use crate::run::Run;
use crate::store::Store;
use crate::text::count;
use crate::time;

const EXAMPLES: &str =
    "Every source is checked whole before the first write, so bad input writes nothing.

Examples:
  cachectl preheat shops.csv --key 'cache:shop:{id}' --ttl 30m --jitter 10%
  cachectl preheat shops.csv --key 'cache:shop:{id}' --rename camel --dry-run
  cachectl preheat --sql-url mysql://app@db/shop --query 'select * from shop' \\
      --key 'cache:shop:{id}' --like cache:shop:1 --backup before.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    file: FileArgument,
    /// Write only some of the keys
    #[arg(long, value_name = "WHICH")]
    only: Option<Only>,
    /// Write the good rows, name the bad ones, and exit 1
    #[arg(long)]
    skip_bad: bool,
    /// Check the source and show what would be written; needs no Redis
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    min_rows: MinRowsFlag,
    #[command(flatten)]
    rate: RateFlag,
    #[command(flatten)]
    backup: BackupFlag,
    #[command(flatten)]
    allow: AllowFlag,
    #[command(flatten)]
    lifetime: LifetimeFlags,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    cache: CacheFlags,
}

fn nothing_written(failure: Failure) -> Failure {
    let fix = failure
        .fix
        .as_ref()
        .map_or(String::new(), |fix| format!("; {fix}"));
    failure.fix(format!("nothing was written{fix}"))
}

impl Args {
    fn options(&self) -> CacheOptions {
        CacheOptions {
            lifetime: self.lifetime.clone(),
            rate: self.rate.rate,
            min_rows: self.min_rows.min_rows,
            origin: self.source.with(self.file.flags()),
            ..self.cache.options()
        }
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let started = Instant::now();
        let mut caches = row_caches(context, self.options())?;
        // A mistake in the URL should not wait for a long check.
        if !self.dry_run {
            context.settings.server()?;
        }
        context.catch_signals();
        if caches.needs_server() {
            context.connect(&mut caches)?;
        }
        let loads = caches
            .all()?
            .into_iter()
            .map(|cache| self.check(cache, context.run));
        let mut loads = loads
            .collect::<Result<Vec<Load>, _>>()
            .map_err(nothing_written)?;
        context.console.end_stage();
        report::bad_rows(&loads, context.console);
        if self.dry_run {
            report::dry_run(&loads, context.output, context.run)?;
            return Ok(report::finish(&loads, started, None, context.output)?);
        }

        let (mut store, before, backup) = self
            .get_ready(context, &caches, &mut loads)
            .map_err(nothing_written)?;
        let ended = write(&mut store, &before, &mut loads, backup, context.run);
        context.console.end_stage();
        Ok(report::finish(
            &loads,
            started,
            Some(ended),
            context.output,
        )?)
    }

    fn check<'a>(&self, cache: &'a Cache, run: &Run) -> Result<Load<'a>, Failure> {
        let started = Instant::now();
        let usual = cache.format.lifetime.length(time::now(), None);
        if cache.origin.shape.ttl_field.is_none() && cache.template().is_some() {
            cache.format.lifetime.check_hard_ttl(usual)?;
        }
        let template = cache
            .template()
            .map(ToString::to_string)
            .unwrap_or_default();
        if template.contains("${") || template.contains("#{") {
            run.warn(&format!(
                "the $ or # in {template} becomes part of each key; a field is just {{name}}"
            ));
        }
        let rows = check_rows(cache, Some(self.skip_bad), run)?.without_keys();
        let own = rows
            .own_ttls
            .into_iter()
            .flat_map(<[i64; 2]>::from)
            .map(Some);
        let own = own.chain((rows.rows_with_ttl < rows.rows).then_some(None));
        let lengths: Vec<i64> = own
            .map(|own| cache.format.lifetime.length(time::now(), own))
            .collect();
        lengths
            .iter()
            .try_for_each(|length| cache.format.lifetime.check_hard_ttl(*length))?;
        cache.check_lifetime(lengths.into_iter().min().unwrap_or(usual), run)?;
        let mut load = Load::new(cache, rows, self.only);
        load.elapsed = started.elapsed();
        guard::check_rows(&load, self.allow.allows(Guard::Layout), run)?;
        Ok(load)
    }

    /// Connects, and runs the guards that look at the server.
    fn get_ready(
        &self,
        context: &Context,
        caches: &Caches,
        loads: &mut [Load],
    ) -> Result<(Store, Servers, Option<Backup>), Failure> {
        let mut store = context.store()?;
        context.announce(&store)?;
        if !self.allow.allows(Guard::Layout) {
            loads
                .iter_mut()
                .try_for_each(|load| guard::check_live(&mut store, load, caches, context.run))?;
        }
        let before = Servers::ask(&mut store)?;
        if !self.allow.allows(Guard::Memory) {
            memory::check(&mut store, &before, loads, context.run)?;
        }
        let backup = self.backup.create("preheat", &store)?;
        Ok((store, before, backup))
    }
}

fn write(
    store: &mut Store,
    before: &Servers,
    loads: &mut [Load],
    mut backup: Option<Backup>,
    run: &Run,
) -> Result<(), Failure> {
    loads
        .iter_mut()
        .try_for_each(|load| load.write(store, backup.as_mut(), run))?;
    preheat::audit(store, before, loads, run)?;
    store.replicate()?;
    match loads.iter().map(|load| load.counts.superseded).sum() {
        0 => Ok(()),
        keys => Err(Failure::new(
            Exit::Contended,
            format!(
                "someone changed {} between the backup and the write",
                count(keys, "key")
            ),
        )
        .fix("their values were kept; to replace them too, run it again with a new backup file")),
    }
}
