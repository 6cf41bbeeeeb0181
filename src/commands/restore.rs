//! `cachectl restore`

use std::path::PathBuf;

use anyhow::Result;

use super::shared::{Context, Outcomes, WriteFlags};
use crate::cache::Outcome;
use crate::config::{Options, SourceNeed};
use crate::error::Exit;
use crate::ops::Work;
use crate::ops::upkeep::Restore;

const EXAMPLES: &str = "It puts back old bytes, Redis TTLs and absence. A key that someone has changed since is kept, and reported.

Examples:
  cachectl preheat shops.csv --key 'cache:shop:{id}' --backup before.jsonl
  cachectl restore before.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The file that --backup wrote, or - for stdin
    #[arg(value_name = "FILE")]
    file: PathBuf,
    #[command(flatten)]
    write: WriteFlags,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(&self, context: &mut Context) -> Result<Exit> {
        let caches = context
            .settings
            .caches(&self.options, SourceNeed::Nothing)?;
        let restore = Restore::check(&self.file, &caches, context.run)?;
        let intent = self.write.intent("restore", context.run);
        let store = context.store()?;
        let mode = intent.open(&store, context.run)?;
        let usual = [
            Outcome::Restored,
            Outcome::Kept,
            Outcome::Skipped,
            Outcome::Failed,
        ];
        if restore.keys == 0 {
            let outcomes = Outcomes::listed(&usual, context.output);
            context.output.line("that run changed no keys");
            let exit = outcomes.conclude(Ok(()), context.output)?;
            context.output.member("preview", &intent.preview);
            return Ok(exit);
        }
        let mut work = Work::new(store, &caches, mode, restore.rate, context.run);
        Ok(context.report(&usual, &intent, |sink| restore.run(&mut work, sink))?)
    }
}
