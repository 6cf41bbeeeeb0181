//! `cachectl restore`

use std::path::PathBuf;

use anyhow::Result;

use super::shared::{Context, Outcomes};
use crate::cache::outcome::Outcome;
use crate::cache::restore;
use crate::config::RateFlag;
use crate::error::Exit;
use crate::text::printable;
use crate::time::{self, duration};

const EXAMPLES: &str = "It puts back old bytes, Redis TTLs and absence. A key that someone has changed since is kept, and reported.

Examples:
  cachectl preheat shops.csv --key 'cache:shop:{id}' --backup before.jsonl
  cachectl restore before.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file that --backup wrote
    #[arg(value_name = "FILE")]
    backup: PathBuf,
    #[command(flatten)]
    rate: RateFlag,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        context.catch_signals();
        let (header, records) = restore::check(&self.backup, context.run)?;
        let mut store = context.store()?;
        context.announce(&store)?;
        let age = duration::show(time::now().saturating_sub(header.created_at_ms));
        context.run.note(&format!(
            "undoing the {} of {age} ago",
            printable(&header.command)
        ));
        if header.server != store.name() {
            context.run.warn(&format!(
                "the backup was made on {}",
                printable(&header.server)
            ));
        }

        let outcomes = [
            Outcome::Restored,
            Outcome::Kept,
            Outcome::Skipped,
            Outcome::Failed,
        ];
        let mut outcomes = Outcomes::listed(&outcomes, context.output);
        if records == 0 {
            context.output.line("that run changed no keys");
            return Ok(outcomes.conclude(Ok(()), context.output)?);
        }
        context.run.stage("restoring", Some(records));
        let sink = &mut |report| outcomes.add(report, context.output);
        let ended = restore::restore(&mut store, &self.backup, self.rate.rate, context.run, sink);
        Ok(outcomes.finish(ended, context.output, context.console)?)
    }
}
