//! The subcommands. Each file has its flags, turns them into a plan, runs it and reports.

mod completions;
mod delete;
mod doctor;
mod expire;
mod families;
mod get;
pub mod help;
mod init;
mod inspect;
mod man;
mod preheat;
mod promote;
mod put;
mod refresh;
mod restore;
mod shared;
mod simulate;
mod sweep;
mod sync;
mod unlock;
mod verify;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::cancel::Cancel;
use crate::config::{Options, Settings};
use crate::error::Exit;
use crate::output::{Console, Output, OutputFormat};
use crate::run::Run;
use shared::Context;

const EXAMPLES: &str = "Examples:
  cachectl init --sql-url mysql://app@db.internal/shop && cachectl preheat
  cachectl preheat shops.csv --key 'cache:shop:{id}' --ttl 30m --jitter 10%";

/// Warm, inspect, refresh and simulate Redis caches that use logical expiry
#[derive(Parser)]
#[command(name = "cachectl", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    server: Options,
    /// How results are printed [default: table]
    #[arg(long, global = true, help_heading = "General")]
    format: Option<OutputFormat>,
    /// The same as --format json
    #[arg(
        long,
        global = true,
        help_heading = "General",
        conflicts_with = "format"
    )]
    json: bool,
    /// No progress or notes; results, warnings and errors remain
    #[arg(long, short, global = true, help_heading = "General")]
    pub quiet: bool,
    /// The config file [default: CACHECTL_CONFIG, or cachectl.toml if it exists]
    #[arg(long, global = true, value_name = "FILE", help_heading = "General")]
    config: Option<PathBuf>,
    /// Work on this configured cache only
    #[arg(long, global = true, value_name = "NAME", help_heading = "General")]
    cache: Option<String>,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Find a Redis's caches and their tables, and write cachectl.toml
    Init(Box<init::Args>),
    /// Fill a cache with every row of a file or a query
    Preheat(Box<preheat::Args>),
    /// Show one key in full, or the state of many and when they go stale
    Inspect(Box<inspect::Args>),
    /// Reload keys from their source, under the application's lock
    Refresh(Box<refresh::Args>),
    /// Compare a mutex, logical expiry and others under your load
    Simulate(Box<simulate::Args>),
    /// Make a cache equal to its database, once or all the time
    Sync(Box<sync::Args>),
    /// Check that every row of a source is in the cache
    Verify(Box<verify::Args>),
    /// Print a key's data; with --load, also reload it if it is due
    Get(Box<get::Args>),
    /// Write new data for a key after a database update
    Put(Box<put::Args>),
    /// Delete named keys now
    Delete(Box<delete::Args>),
    /// Mark values stale, or move and spread their expiries
    Expire(Box<expire::Args>),
    /// Convert plain JSON values to logical expiry
    Promote(Box<promote::Args>),
    /// Delete values that have been stale for a long time
    Sweep(Box<sweep::Args>),
    /// Remove a key's stuck lock
    Unlock(Box<unlock::Args>),
    /// Undo a run from the file that its --backup wrote
    Restore(Box<restore::Args>),
    /// Check the server, the keys and the sources, and say what to fix
    Doctor(Box<doctor::Args>),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Write the manual pages into a folder
    Man(man::Args),
}

impl Cli {
    pub fn format(&self) -> OutputFormat {
        if self.json {
            OutputFormat::Json
        } else {
            self.format.unwrap_or_default()
        }
    }

    pub fn run(&self, output: &mut Output, console: &Arc<Console>) -> Result<Exit> {
        // These two must work beside a broken config file.
        match &self.command {
            Command::Completions(args) => return args.run(output),
            Command::Man(args) => return args.run(output),
            _ => {}
        }
        let run = &Run::new(console.clone(), Cancel::default());
        let settings = Settings::load(
            self.config.clone(),
            self.server.clone(),
            self.cache.clone(),
            run,
        )?;
        let context = &mut Context {
            settings,
            output,
            console,
            run,
        };
        match &self.command {
            Command::Init(args) => args.run(context),
            Command::Preheat(args) => args.run(context),
            Command::Inspect(args) => args.run(context),
            Command::Refresh(args) => args.run(context),
            Command::Simulate(args) => args.run(context),
            Command::Sync(args) => args.run(context),
            Command::Verify(args) => args.run(context),
            Command::Get(args) => args.run(context),
            Command::Put(args) => args.run(context),
            Command::Delete(args) => args.run(context),
            Command::Expire(args) => args.run(context),
            Command::Promote(args) => args.run(context),
            Command::Sweep(args) => args.run(context),
            Command::Unlock(args) => args.run(context),
            Command::Restore(args) => args.run(context),
            Command::Doctor(args) => args.run(context),
            Command::Completions(_) | Command::Man(_) => Ok(Exit::Done),
        }
    }
}
