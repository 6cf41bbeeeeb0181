//! The options that say how a value is stored, and for how long.

use std::time::Duration;

use super::options::CacheOptions;
use super::table::Table;
use crate::error::Failure;
use crate::json::Tags;
use crate::time::{self, MINUTE, Stamp, Zone, duration};
use crate::value::envelope::{self, HardTtl, Jitter, Layout, Lifetime, Term, Value};
use crate::value::format::{Format, NullMarker};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Values")]
pub struct LayoutFlags {
    /// The envelope's layout, or none [default: {"data":<data>,"expireTime":<millis>}]
    ///
    /// It holds <data> or <data-string>, and one of <millis>, <seconds>, <seconds-decimal>,
    /// <rfc3339>, <local>, <local-space>, <jackson-array> and <gson>. <millis+10m> is a second
    /// deadline, and <now:millis> the time of writing. The rest is literal. With none, the payload
    /// is stored alone and --ttl is its Redis TTL.
    #[arg(long, value_name = "TEMPLATE", value_parser = Layout::parse)]
    envelope: Option<Layout>,
    /// The whole envelope is inside a JSON string
    #[arg(long, num_args = 0, default_missing_value = "true")]
    double_encoded: Option<bool>,
    /// With --envelope none, store text without quotes
    #[arg(
        long,
        num_args = 0,
        default_missing_value = "true",
        conflicts_with = "double_encoded"
    )]
    raw: Option<bool>,
    /// Take the layout from this live key
    #[arg(long, value_name = "KEY", conflicts_with_all = ["envelope", "double_encoded", "raw"])]
    like: Option<String>,
    /// The application's time zone: Asia/Shanghai, +08:00 or local
    #[arg(long, value_parser = Zone::parse, allow_hyphen_values = true)]
    zone: Option<Zone>,
    /// Refuse, rather than warn, when the application may not read a new value
    #[arg(long, num_args = 0, default_missing_value = "true")]
    strict: Option<bool>,
}

impl LayoutFlags {
    pub(super) fn read(table: &mut Table) -> Result<LayoutFlags, Failure> {
        table.exclusive("envelope", "like")?;
        table.exclusive("double-encoded", "like")?;
        table.exclusive("raw", "like")?;
        table.exclusive("raw", "double-encoded")?;
        Ok(LayoutFlags {
            envelope: table.one("envelope", Layout::parse)?,
            double_encoded: table.switch("double-encoded")?,
            raw: table.switch("raw")?,
            like: table.text("like")?,
            zone: table.one("zone", Zone::parse)?,
            strict: table.switch("strict")?,
        })
    }

    /// A layout is replaced whole.
    pub(super) fn over(self, mut lower: LayoutFlags) -> LayoutFlags {
        if self.envelope.is_some() || self.like.is_some() {
            lower = LayoutFlags {
                zone: lower.zone,
                strict: lower.strict,
                ..LayoutFlags::default()
            };
        }
        if self.double_encoded.is_some() || self.raw.is_some() {
            lower.like = None;
        }
        if self.double_encoded == Some(true) || self.raw == Some(true) {
            lower.double_encoded = None;
            lower.raw = None;
        }
        LayoutFlags {
            envelope: self.envelope.or(lower.envelope),
            double_encoded: self.double_encoded.or(lower.double_encoded),
            raw: self.raw.or(lower.raw),
            like: self.like.or(lower.like),
            zone: self.zone.or(lower.zone),
            strict: self.strict.or(lower.strict),
        }
    }

    fn layout(&self, zone: &Zone) -> Result<Layout, Failure> {
        let layout = self.envelope.clone().unwrap_or_default();
        if self.raw != Some(true) {
            let is_double = self.double_encoded == Some(true);
            return Ok(layout.double_encoded(is_double).in_zone(zone));
        }
        if !layout.is_none() {
            return Err(Failure::usage("--raw is for values with no envelope")
                .fix("add --envelope none, or leave out --raw"));
        }
        Ok(layout.with_raw_text())
    }
}

impl CacheOptions {
    pub(super) fn format(&self) -> Result<Format, Failure> {
        let flags = &self.layout;
        let shape = &self.origin.source.shape;
        let zone = flags.zone.clone().unwrap_or_default();
        let mut format = Format {
            layout: flags.layout(&zone)?,
            layout_is_named: false,
            like: flags.like.clone().map(String::into_bytes),
            learn: shape.learn == Some(true),
            learned: None,
            tags: match shape.payload {
                Some(_) => Tags::Required,
                None => Tags::Ignored,
            },
            strict: flags.strict == Some(true),
            lifetime: self.lifetime.lifetime(&zone),
            lifetime_is_named: self.lifetime.has_term(),
            zone,
            null: self.null.marker()?,
            ignored_fields: self.ignore_field.clone().unwrap_or_default(),
        };
        if flags.envelope.is_some() {
            format.adopt(format.layout.clone());
        }
        Ok(format)
    }

    /// The flags among these that `format` has no use for, each with the reason.
    pub(super) fn idle_under(&self, format: &Format) -> Vec<(&'static str, &'static str)> {
        let mut idle = Vec::new();
        let spread = &self.lifetime.spread;
        if format.layout.is_none() && spread.hard_ttl.is_some() {
            idle.push(("--hard-ttl", "with --envelope none, --ttl is the Redis TTL"));
        }
        if matches!(format.lifetime.term, Term::Never) && spread.jitter.is_some() {
            idle.push(("--jitter", "--ttl never sets no TTL"));
        }
        let has_template = format.learn || format.tags == Tags::Required;
        if has_template && self.origin.source.shape.rename.is_some() {
            idle.push(("--rename", "the payload's template names its members"));
        }
        idle
    }
}

fn parse_term(text: &str) -> Result<Term, Failure> {
    if text.eq_ignore_ascii_case("never") {
        return Ok(Term::Never);
    }
    Ok(Term::For(duration::millis(duration::parse(text)?)))
}

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Lifetime")]
pub struct LifetimeFlags {
    /// The logical lifetime; with --envelope none the Redis TTL, or never [default: 30m]
    #[arg(long, value_name = "DURATION", value_parser = parse_term)]
    pub ttl: Option<Term>,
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
    /// Also set a Redis TTL: 2h, which must outlast the logical lifetime, or +5m after its end
    #[arg(long, value_name = "DURATION", value_parser = HardTtl::parse)]
    hard_ttl: Option<HardTtl>,
}

impl LifetimeFlags {
    pub(super) fn read(table: &mut Table) -> Result<LifetimeFlags, Failure> {
        table.exclusive("ttl", "expire-at")?;
        Ok(LifetimeFlags {
            ttl: table.one("ttl", parse_term)?,
            expire_at: table.one("expire-at", time::parse_moment)?,
            spread: SpreadFlags {
                jitter: table.one("jitter", Jitter::parse)?,
                hard_ttl: table.one("hard-ttl", HardTtl::parse)?,
            },
        })
    }

    pub fn has_term(&self) -> bool {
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
            None => self.ttl.unwrap_or(Term::For(30 * MINUTE)),
        };
        Lifetime {
            term,
            jitter: self.spread.jitter.unwrap_or_default(),
            hard_ttl: self.spread.hard_ttl,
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
    #[arg(long, value_name = "TEXT")]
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
