//! Turns the flags, over what `--cache` takes from the config file, into a `Study` and its variants.

use super::flags::Args;
use super::vary::{self, Vary};
use crate::cache::Cache;
use crate::commands::shared::Context;
use crate::error::Failure;
use crate::key::Template;
use crate::simulate::scenario::Scenario;
use crate::simulate::settings::SetupFlags;
use crate::simulate::strategy::Strategy;
use crate::simulate::study::{Study, Variant};
use crate::simulate::trace::{self, Trace};
use crate::simulate::workload::{Workload, forecast};
use crate::text::printable;
use crate::time::{Zone, duration};
use crate::value::envelope::{Jitter, Layout, Term};

const HOTTEST: usize = 10;

/// The flags that the config file can stand in for.
struct CacheInputs {
    settings: SetupFlags,
    /// For the keys of a trace.
    template: Option<Template>,
    /// For the values that `--from-cache` reads.
    layout: Option<Layout>,
    zone: Option<Zone>,
}

/// Under `--find-max`, the one variant is where the search begins.
pub fn study(args: &Args, context: &Context) -> Result<(Study, Vec<Variant>), Failure> {
    let strategies = Strategy::parse_list(&args.strategy)?;
    for assertion in &args.assertions {
        assertion.fits(&strategies)?;
    }
    let combinations = vary::combinations(&args.vary)?;
    let cache = context.settings.chosen_cache()?;
    let inputs = CacheInputs::new(args, cache.as_ref())?;
    let workload = workload(args, &inputs, context)?;

    let cache_name = cache.and_then(|cache| cache.name);
    let mut sweep_words: Vec<String> = args.vary.iter().map(Vary::word).collect();
    sweep_words.extend(
        args.find_max
            .map(|setting| format!("--find-max={}", setting.name())),
    );
    let study = Study {
        name: name(args, cache_name.as_deref(), &workload),
        engine: args.engine(),
        scenario: args.scenario,
        workload,
        strategies,
        assertions: args.assertions.clone(),
        words: words(args, &inputs),
        flags: inputs.settings,
        sweep_words,
        needs_url: args.from_cache.is_some() && context.settings.url_is_typed(),
    };
    let variants: Vec<Variant> = match args.find_max {
        Some(setting) => vec![setting.first_variant(&study)?],
        None => {
            let variants = combinations.into_iter().map(|varied| study.variant(varied));
            variants.collect::<Result<_, _>>()?
        }
    };
    // A cache may have an `expire-at` in place of a lifetime.
    if let Some(cache) = cache_name
        && !variants[0].flags.has("ttl")
    {
        context.run.warn(format!(
            "cache {} has no lifetime to simulate, so {} is assumed; give --ttl",
            printable(cache),
            duration::show_length(variants[0].setup.ttl)
        ));
    }
    Ok((study, variants))
}

impl CacheInputs {
    fn new(args: &Args, cache: Option<&Cache>) -> Result<CacheInputs, Failure> {
        let mut inputs = CacheInputs {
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

fn workload(args: &Args, inputs: &CacheInputs, context: &Context) -> Result<Workload, Failure> {
    if let Some(pattern) = &args.from_cache {
        context.catch_signals();
        let mut store = context.store()?;
        let zone = inputs.zone.clone().unwrap_or_default();
        let layout = inputs.layout.as_ref();
        let expiries = forecast::expiries(&mut store, pattern, layout, &zone, context.run)?;
        return Ok(Workload::Forecast(expiries));
    }
    if args.trace.is_empty() {
        return Ok(Workload::Generated);
    }
    // Signals are not caught yet, so that one can end a read from a pipe. Nothing needs cleaning up.
    let options = trace::Options {
        files: &args.trace,
        pattern: args.trace_key.as_ref(),
        template: inputs.template.as_ref(),
        hottest: args.hottest.unwrap_or(HOTTEST),
    };
    let trace = Trace::read(&options, context.run)?;
    Ok(Workload::Trace(Box::new(trace)))
}

/// A scenario lends its name only to a load that it still describes.
fn name(args: &Args, cache: Option<&str>, workload: &Workload) -> String {
    let given = args.settings.given();
    let is_changed = !args.vary.is_empty()
        || args.find_max.is_some()
        || given
            .iter()
            .any(|(name, _)| name != "seed" && name != "seeds");
    match (workload, cache) {
        (Workload::Trace(trace), _) => trace.name.clone(),
        (Workload::Forecast(_), _) => "forecast".to_owned(),
        (_, Some(cache)) => format!("cache {}", printable(cache)),
        _ if !is_changed => args.scenario.name().to_owned(),
        _ if args.scenario == Scenario::Breakdown => "custom load".to_owned(),
        _ => format!("{}, adjusted", args.scenario.name()),
    }
}

/// The flags that say where the requests and the keys come from, as they would be typed.
fn words(args: &Args, inputs: &CacheInputs) -> Vec<String> {
    let mut words = Vec::new();
    if args.live {
        words.push("--live".to_owned());
    }
    for path in &args.trace {
        words.push(format!("--trace={}", path.display()));
    }
    if let Some(pattern) = &args.trace_key {
        words.push(format!("--trace-key={}", pattern.as_str()));
    }
    if let Some(hottest) = args.hottest {
        words.push(format!("--hottest={hottest}"));
    }
    if let Some(template) = &inputs.template {
        words.push(format!("--key={template}"));
    }
    if let Some(pattern) = &args.from_cache {
        words.push(format!("--from-cache={pattern}"));
    }
    if let Some(layout) = &inputs.layout {
        words.push(format!("--envelope={layout}"));
    }
    if let Some(zone) = inputs.zone.as_ref().and_then(Zone::name) {
        words.push(format!("--zone={zone}"));
    }
    words
}
