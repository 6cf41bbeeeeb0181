//! Every option that can describe a cache, from one place: the command line, the top of the config
//! file, or one of its `[cache.NAME]` tables.

use std::time::Duration;

use super::format::{LayoutFlags, LifetimeFlags, NullFlags};
use super::keys::KeyFlags;
use super::origin::{FromFlags, OriginOptions, SourceFlags};
use super::parse;
use super::policy::{ReloadFlags, SyncFlags};
use super::table::Table;
use crate::error::Failure;
use crate::time::duration;

/// The flags that any command on a cache has.
#[derive(clap::Args, Clone, Default)]
pub struct CacheFlags {
    #[command(flatten)]
    keys: KeyFlags,
    #[command(flatten)]
    layout: LayoutFlags,
}

impl CacheFlags {
    pub fn options(&self) -> CacheOptions {
        CacheOptions {
            keys: self.keys.clone(),
            layout: self.layout.clone(),
            ..CacheOptions::default()
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Values")]
pub struct ReaderFlag {
    /// The application's own deserializer, as the judge of each value
    ///
    /// It is started once with sh, gets one whole value a line, and answers each with a line: ok, or
    /// the reason why it cannot read that value. examples/JacksonReader.java is one.
    #[arg(long, value_name = "CMD")]
    pub reader: Option<String>,
}

fn only_missing(text: &str) -> Result<(), &'static str> {
    match text {
        "missing" => Ok(()),
        _ => Err("a config file takes only \"missing\"; for one run, pass preheat --only stale"),
    }
}

impl SourceFlags {
    pub fn with(&self, from: FromFlags) -> OriginOptions {
        OriginOptions {
            from,
            source: self.clone(),
        }
    }
}

#[derive(Clone, Default)]
pub struct CacheOptions {
    pub keys: KeyFlags,
    pub layout: LayoutFlags,
    pub lifetime: LifetimeFlags,
    pub null: NullFlags,
    pub origin: OriginOptions,
    pub reload: ReloadFlags,
    pub sync: SyncFlags,
    pub wait: Option<Duration>,
    pub rate: Option<f64>,
    pub min_rows: Option<u64>,
    pub stale_for: Option<Duration>,
    pub ignore_field: Option<Vec<String>>,
    pub reader: Option<String>,
    pub only_missing: Option<()>,
}

impl CacheOptions {
    pub(super) fn read(table: &mut Table) -> Result<CacheOptions, Failure> {
        Ok(CacheOptions {
            keys: KeyFlags::read(table)?,
            layout: LayoutFlags::read(table)?,
            lifetime: LifetimeFlags::read(table)?,
            null: NullFlags::read(table)?,
            origin: OriginOptions::read(table)?,
            reload: ReloadFlags::read(table)?,
            sync: SyncFlags::read(table)?,
            wait: table.one("wait", duration::parse)?,
            rate: table.one("rate", parse::rate)?,
            min_rows: table.one("min-rows", str::parse)?,
            stale_for: table.one("stale-for", duration::parse)?,
            ignore_field: table.list("ignore-field", str::parse)?,
            reader: table.text("reader")?,
            only_missing: table.one("only", only_missing)?,
        })
    }

    /// These options, with `lower` filling in what they neither set nor rule out.
    pub(super) fn over(self, mut lower: CacheOptions) -> CacheOptions {
        if self.lifetime.has_term() {
            lower.origin.source.shape.ttl_field = None;
        }
        if self.origin.source.shape.ttl_field.is_some() {
            lower.lifetime.expire_at = None;
        }
        CacheOptions {
            keys: self.keys.over(lower.keys),
            layout: self.layout.over(lower.layout),
            lifetime: self.lifetime.over(lower.lifetime),
            null: self.null.over(lower.null),
            origin: self.origin.over(lower.origin),
            reload: self.reload.over(lower.reload),
            sync: self.sync.over(lower.sync),
            wait: self.wait.or(lower.wait),
            rate: self.rate.or(lower.rate),
            min_rows: self.min_rows.or(lower.min_rows),
            stale_for: self.stale_for.or(lower.stale_for),
            ignore_field: self.ignore_field.or(lower.ignore_field),
            reader: self.reader.or(lower.reader),
            only_missing: self.only_missing.or(lower.only_missing),
        }
    }
}
