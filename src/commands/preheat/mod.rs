//! `cachectl preheat`

mod report;

use std::time::Instant;

use anyhow::Result;

use super::shared::{AllowFlag, Context, FileArgument, WriteFlags, row_caches};
use crate::config::{Options, option};
use crate::error::{Exit, Failure};
use crate::ops::preheat::{Newer, Only, Preheat};
use crate::ops::sources::OnBadRows;
use crate::store::Server;

const EXAMPLES: &str =
    "Every source is checked whole before the first write, so bad input writes nothing.

Examples:
  cachectl preheat shops.csv --key 'cache:shop:{id}' --ttl 30m --jitter 10%
  cachectl preheat --cache shop --dry-run
  cachectl preheat shops.csv --key 'cache:shop:{id}' --learn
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
    /// Leave alone each key that is written or deleted while the source is read; --rate implies it
    #[arg(long)]
    keep_newer: bool,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    allow: AllowFlag,
    #[command(flatten)]
    options: Options,
}

impl Args {
    fn options(&self) -> Options {
        self.options.with(&option::FROM, self.file.file.clone())
    }

    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let started = Instant::now();
        let mut caches = row_caches(context, self.options())?;
        // A mistake in the URL should not wait for a long check.
        let server = self.server(context)?;
        context.complete_formats(&mut caches)?;
        let preheat = Preheat {
            caches: &caches,
            server,
            intent: self.write.intent("preheat", context.run),
            only: self.only,
            newer: self.newer(),
            bad_rows: if self.skip_bad {
                OnBadRows::Skip
            } else {
                OnBadRows::RefuseUnlessSkipped
            },
            layout_guard: self.allow.layout_guard(),
            memory_guard: self.allow.memory_guard(),
            run: context.run,
        };
        let mut prepared = preheat.prepare().map_err(Failure::before_any_write)?;
        let mut ready = None;
        if self.write.dry_run {
            preheat.preview(&mut prepared)?;
        } else {
            ready = Some(
                preheat
                    .guard(&mut prepared)
                    .map_err(Failure::before_any_write)?,
            );
        }
        context.console.end_stage();
        report::bad_rows(&prepared.loads, context.console);

        let ended = match ready {
            Some(ready) => preheat.write(ready, &mut prepared.loads),
            None => report::first_values(&prepared.loads, context.output, context.run),
        };
        context.console.end_stage();
        report::counts(&preheat, &prepared.loads, started, context.output);
        ended?;
        let has_bad_rows = prepared.loads.iter().any(|load| load.rows.bad.count > 0);
        Ok(if has_bad_rows {
            Exit::No
        } else {
            caches.exit()
        })
    }

    /// A dry run looks only at a server that the user has named.
    fn server(&self, context: &Context) -> Result<Option<Server>, Failure> {
        if !self.write.dry_run {
            return context.settings.server().map(Some);
        }
        if !context.settings.names_a_server() {
            return Ok(None);
        }
        Ok(context.settings.server().ok())
    }

    fn newer(&self) -> Newer {
        match (self.keep_newer, &self.write.backup, self.only) {
            (true, ..) | (_, Some(_), Some(_)) => Newer::Keep,
            (false, Some(_), None) => Newer::Report,
            (false, None, _) => Newer::Overwrite,
        }
    }
}
