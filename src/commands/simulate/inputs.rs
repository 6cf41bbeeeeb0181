//! The flags, over what `--cache` takes from the config file.

use super::flags::Args;
use super::settings::SetupFlags;
use crate::cache::Cache;
use crate::error::Failure;
use crate::key::Template;
use crate::time::{Zone, duration};
use crate::value::envelope::{Jitter, Layout, Term};

#[derive(Clone)]
pub struct Inputs {
    pub settings: SetupFlags,
    /// For the keys of a trace.
    pub template: Option<Template>,
    /// For the values that `--from-cache` reads.
    pub layout: Option<Layout>,
    pub zone: Option<Zone>,
}

impl Inputs {
    pub fn new(args: &Args, cache: Option<&Cache>) -> Result<Inputs, Failure> {
        let mut inputs = Inputs {
            settings: args.settings.clone(),
            template: args.template.clone(),
            layout: args.envelope.clone(),
            zone: args.zone.clone(),
        };
        let Some(cache) = cache else {
            return Ok(inputs);
        };
        inputs.settings = inputs.settings.over(&settings_of(cache)?);
        if !args.trace.is_empty() && inputs.template.is_none() {
            inputs.template = cache.keys.template.clone();
        }
        if args.from_cache.is_some() {
            let format = &cache.format;
            if format.layout_is_named {
                inputs.layout.get_or_insert(format.layout.clone());
            }
            inputs.zone.get_or_insert(format.zone.clone());
        }
        Ok(inputs)
    }
}

/// As flags, so that the command in a report repeats the run without the config file.
fn settings_of(cache: &Cache) -> Result<SetupFlags, Failure> {
    let lifetime = cache.format.lifetime;
    let mut settings = SetupFlags::default();
    if let Term::For(ttl @ 1..) = lifetime.term {
        settings.set("ttl", &as_typed(ttl))?;
    }
    match lifetime.jitter {
        Jitter::Share(share) => settings.set("jitter", &as_percent(share))?,
        Jitter::Millis(ms) => settings.set("jitter", &as_typed(ms))?,
    }
    settings.set("lock-ttl", &as_typed(cache.lock.ttl))?;
    Ok(settings)
}

/// `30m`, or milliseconds where the short form would round.
fn as_typed(ms: i64) -> String {
    let short = duration::show(ms);
    match duration::parse(&short) {
        Ok(length) if duration::millis(length) == ms => short,
        _ => format!("{ms}ms"),
    }
}

fn as_percent(share: f64) -> String {
    // A share of 0.07 times 100 is 7.000000000000001.
    format!("{}%", (share * 1e8).round() / 1e6)
}
