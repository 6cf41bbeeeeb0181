//! The options that say how a value is stored, and for how long.

use std::time::Duration;

use super::table::Table;
use crate::error::Failure;
use crate::time::{self, MINUTE, Stamp, Zone, duration};
use crate::value::envelope::{self, Jitter, Layout, Lifetime, Term, Value};
use crate::value::format::{Format, NullMarker};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Values")]
pub struct LayoutFlags {
    /// The envelope's layout [default: {"data":<data>,"expireTime":<millis>}]
    ///
    /// It holds <data> or <data-string>, and one of <millis>, <seconds>, <seconds-decimal>,
    /// <rfc3339>, <local>, <local-space>, <jackson-array> and <gson>. The rest is literal.
    #[arg(long, value_name = "TEMPLATE", value_parser = Layout::parse)]
    envelope: Option<Layout>,
    /// The whole envelope is inside a JSON string
    #[arg(
        long,
        num_args = 0,
        default_missing_value = "true",
        hide_short_help = true
    )]
    double_encoded: Option<bool>,
    /// Take the layout from this live key
    #[arg(long, value_name = "KEY", conflicts_with_all = ["envelope", "double_encoded"])]
    like: Option<String>,
    /// The application's time zone: Asia/Shanghai, +08:00 or local
    #[arg(long, value_parser = Zone::parse, allow_hyphen_values = true)]
    zone: Option<Zone>,
}

impl LayoutFlags {
    pub(super) fn read(table: &mut Table) -> Result<LayoutFlags, Failure> {
        table.exclusive("envelope", "like")?;
        table.exclusive("double-encoded", "like")?;
        Ok(LayoutFlags {
            envelope: table.one("envelope", Layout::parse)?,
            double_encoded: table.switch("double-encoded")?,
            like: table.text("like")?,
            zone: table.one("zone", Zone::parse)?,
        })
    }

    /// A layout is replaced whole.
    pub(super) fn over(self, mut lower: LayoutFlags) -> LayoutFlags {
        if self.envelope.is_some() || self.like.is_some() {
            lower = LayoutFlags {
                zone: lower.zone,
                ..LayoutFlags::default()
            };
        }
        if self.double_encoded.is_some() {
            lower.like = None;
        }
        LayoutFlags {
            envelope: self.envelope.or(lower.envelope),
            double_encoded: self.double_encoded.or(lower.double_encoded),
            like: self.like.or(lower.like),
            zone: self.zone.or(lower.zone),
        }
    }

    pub(super) fn format(
        &self,
        lifetime: &LifetimeFlags,
        null: &NullFlags,
        ignored_fields: Vec<String>,
    ) -> Result<Format, Failure> {
        let zone = self.zone.clone().unwrap_or_default();
        let layout = self.envelope.clone().unwrap_or_default();
        Ok(Format {
            layout: layout
                .double_encoded(self.double_encoded == Some(true))
                .in_zone(&zone),
            layout_is_named: self.envelope.is_some(),
            like: self.like.clone().map(String::into_bytes),
            lifetime: lifetime.lifetime(&zone),
            zone,
            null: null.marker()?,
            ignored_fields,
        })
    }
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Lifetime")]
pub struct LifetimeFlags {
    /// The logical lifetime [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    pub ttl: Option<Duration>,
    /// Go stale at this moment, such as '2030-01-02 10:00'
    #[arg(long, value_name = "MOMENT", value_parser = time::parse_moment, conflicts_with = "ttl")]
    pub expire_at: Option<Stamp>,
    #[command(flatten)]
    pub spread: SpreadFlags,
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Lifetime")]
pub struct SpreadFlags {
    /// Add up to this much to each key's lifetime: 10% or 5m
    #[arg(long, value_name = "AMOUNT", value_parser = Jitter::parse)]
    jitter: Option<Jitter>,
    /// Also set a Redis TTL, which must outlast the logical lifetime
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive)]
    hard_ttl: Option<Duration>,
}

impl LifetimeFlags {
    pub(super) fn read(table: &mut Table) -> Result<LifetimeFlags, Failure> {
        table.exclusive("ttl", "expire-at")?;
        Ok(LifetimeFlags {
            ttl: table.one("ttl", duration::parse)?,
            expire_at: table.one("expire-at", time::parse_moment)?,
            spread: SpreadFlags {
                jitter: table.one("jitter", Jitter::parse)?,
                hard_ttl: table.one("hard-ttl", duration::parse_positive)?,
            },
        })
    }

    pub(super) fn has_term(&self) -> bool {
        self.ttl.is_some() || self.expire_at.is_some()
    }

    /// A moment means that very moment, unless a jitter is given beside it.
    pub(super) fn over(self, mut lower: LifetimeFlags) -> LifetimeFlags {
        if self.has_term() {
            lower.ttl = None;
            lower.expire_at = None;
        }
        if self.expire_at.is_some() {
            lower.spread.jitter = None;
        }
        LifetimeFlags {
            ttl: self.ttl.or(lower.ttl),
            expire_at: self.expire_at.or(lower.expire_at),
            spread: SpreadFlags {
                jitter: self.spread.jitter.or(lower.spread.jitter),
                hard_ttl: self.spread.hard_ttl.or(lower.spread.hard_ttl),
            },
        }
    }

    fn lifetime(&self, zone: &Zone) -> Lifetime {
        let term = match self.expire_at {
            Some(moment) => Term::Until(moment.instant(zone)),
            None => Term::For(self.ttl.map_or(30 * MINUTE, duration::millis)),
        };
        Lifetime {
            term,
            jitter: self.spread.jitter.unwrap_or_default(),
            hard_ttl: self.spread.hard_ttl.map(duration::millis),
            seed: fastrand::u64(..),
        }
    }
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Rebuilding")]
pub struct NullFlags {
    /// How long a null marker lasts [default: 2m]
    #[arg(long, value_name = "DURATION", value_parser = duration::parse_positive)]
    null_ttl: Option<Duration>,
    /// The application's "no such item" value [default: zero bytes]
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    null_marker: Option<String>,
}

impl NullFlags {
    pub(super) fn read(table: &mut Table) -> Result<NullFlags, Failure> {
        Ok(NullFlags {
            null_ttl: table.one("null-ttl", duration::parse_positive)?,
            null_marker: table.text("null-marker")?,
        })
    }

    pub(super) fn over(self, lower: NullFlags) -> NullFlags {
        NullFlags {
            null_ttl: self.null_ttl.or(lower.null_ttl),
            null_marker: self.null_marker.or(lower.null_marker),
        }
    }

    fn marker(&self) -> Result<NullMarker, Failure> {
        let bytes = self.null_marker.clone().unwrap_or_default().into_bytes();
        if matches!(envelope::read(&bytes, None), Value::Envelope(_)) {
            return Err(Failure::usage("--null-marker is an envelope")
                .fix("give the value that the application takes for \"no such item\""));
        }
        Ok(NullMarker {
            bytes,
            ttl: self.null_ttl.map_or(2 * MINUTE, duration::millis),
        })
    }
}
