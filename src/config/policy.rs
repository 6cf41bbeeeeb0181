//! The options that say how cachectl itself goes about its work on a cache.

use std::time::Duration;

use super::parse;
use super::table::Table;
use crate::cache::{OnGone, Policy};
use crate::error::Failure;
use crate::time::{DAY, duration};

#[derive(clap::Args)]
pub struct RateFlag {
    /// At most this many keys a second
    #[arg(long, value_name = "N", value_parser = parse::rate)]
    pub rate: Option<f64>,
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Rebuilding")]
pub struct ReloadFlags {
    /// What to do with a key that the source no longer has [default: keep]
    #[arg(long, value_name = "ACTION")]
    pub on_gone: Option<OnGone>,
    /// Loads at once [default: 10]
    #[arg(long, value_name = "N", value_parser = parse::concurrency)]
    concurrency: Option<usize>,
}

impl ReloadFlags {
    pub(super) fn read(table: &mut Table) -> Result<ReloadFlags, Failure> {
        Ok(ReloadFlags {
            on_gone: table.one("on-gone", parse::choice)?,
            concurrency: table.one("concurrency", parse::concurrency)?,
        })
    }

    pub(super) fn over(self, lower: ReloadFlags) -> ReloadFlags {
        ReloadFlags {
            on_gone: self.on_gone.or(lower.on_gone),
            concurrency: self.concurrency.or(lower.concurrency),
        }
    }

    pub(super) fn policy(&self, rate: Option<f64>, stale_for: Option<Duration>) -> Policy {
        Policy {
            rate,
            concurrency: self.concurrency.unwrap_or(10),
            on_gone: self.on_gone.unwrap_or_default(),
            stale_for: stale_for.map_or(DAY, duration::millis),
        }
    }
}
