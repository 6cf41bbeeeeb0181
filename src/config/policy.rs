//! The options that say how cachectl itself goes about its work on a cache.

use super::options::CacheOptions;
use super::parse;
use super::table::Table;
use crate::cache::{MaxGone, OnChange, OnGone, Policy};
use crate::error::Failure;
use crate::source::TableRule;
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
}

#[derive(clap::Args, Clone, Default)]
pub struct SyncFlags {
    /// Remove nothing if more keys than this have no row: 10% or 500 [default: 10%, at least 10]
    #[arg(long, value_name = "AMOUNT", value_parser = max_gone)]
    pub max_gone: Option<MaxGone>,
    /// Create no keys; the default with --envelope none, unless --existing-only=false
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    existing_only: Option<bool>,
    /// Between passes, poll for rows in which this column has grown, such as update_time
    #[arg(long, value_name = "COL")]
    pub changed_column: Option<String>,
    /// What to do with a key whose row has changed [default: reload]
    #[arg(long, value_name = "ACTION", hide_short_help = true)]
    pub on_change: Option<OnChange>,
    #[command(flatten)]
    pub tables: TableFlags,
}

#[derive(clap::Args, Clone, Default)]
pub struct TableFlags {
    /// A table to follow, and its column for each key field: sku:id=product_id [default: from --query]
    ///
    /// Repeatable. With TABLE:all, any change in it leads to a pass.
    #[arg(long, value_name = "TABLE")]
    pub table: Option<Vec<TableRule>>,
    /// The PostgreSQL publication that --follow reads [default: cachectl]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    pub publication: Option<String>,
}

impl From<TableFlags> for SyncFlags {
    fn from(tables: TableFlags) -> SyncFlags {
        SyncFlags {
            tables,
            ..SyncFlags::default()
        }
    }
}

fn max_gone(text: &str) -> Result<MaxGone, &'static str> {
    let parsed = match text.trim().strip_suffix('%') {
        Some(percent) => percent
            .trim()
            .parse()
            .ok()
            .filter(|percent| (0.0..=100.0).contains(percent))
            .map(MaxGone::Percent),
        None => text.trim().parse().ok().map(MaxGone::Keys),
    };
    parsed.ok_or("give a number of keys, or a share up to 100%")
}

impl SyncFlags {
    pub(super) fn read(table: &mut Table) -> Result<SyncFlags, Failure> {
        Ok(SyncFlags {
            max_gone: table.one("max-gone", max_gone)?,
            existing_only: table.switch("existing-only")?,
            changed_column: table.text("changed-column")?,
            on_change: table.one("on-change", parse::choice)?,
            tables: TableFlags {
                table: table.each("table", str::parse)?,
                publication: table.text("publication")?,
            },
        })
    }

    pub(super) fn over(self, lower: SyncFlags) -> SyncFlags {
        SyncFlags {
            max_gone: self.max_gone.or(lower.max_gone),
            existing_only: self.existing_only.or(lower.existing_only),
            changed_column: self.changed_column.or(lower.changed_column),
            on_change: self.on_change.or(lower.on_change),
            tables: TableFlags {
                table: self.tables.table.or(lower.tables.table),
                publication: self.tables.publication.or(lower.tables.publication),
            },
        }
    }
}

pub(super) fn policy(options: &CacheOptions) -> Policy {
    let CacheOptions {
        reload,
        sync,
        stale_for,
        ..
    } = options;
    Policy {
        rate: options.rate,
        only_missing: options.only_missing.is_some(),
        concurrency: reload.concurrency.unwrap_or(10),
        on_gone: reload.on_gone.unwrap_or_default(),
        stale_for: stale_for.map_or(DAY, duration::millis),
        max_gone: sync.max_gone.unwrap_or_default(),
        existing_only: sync.existing_only,
        changed_column: sync.changed_column.clone(),
        on_change: sync.on_change.unwrap_or_default(),
        tables: sync.tables.table.clone().unwrap_or_default(),
        publication: sync
            .tables
            .publication
            .as_deref()
            .unwrap_or("cachectl")
            .to_owned(),
    }
}
