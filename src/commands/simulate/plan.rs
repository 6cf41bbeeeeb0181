//! Turns the flags into a `Study`, and warns of those that change nothing.
//!
//! A setting comes from `--vary`, else from its flag, else from `--cache`, else from what the
//! workload suggests, else from the scenario.

use super::flags::Args;
use super::inputs::Inputs;
use super::vary::{self, Combination};
use crate::commands::shared::Context;
use crate::error::Failure;
use crate::event::simulate::{SimulateEvent, Unused};
use crate::run::Run;
use crate::simulate::scenario::Scenario;
use crate::simulate::strategy::Strategy;
use crate::simulate::study::{Outcome, Study, Variant, all_results};
use crate::simulate::trace::{self, Trace};
use crate::simulate::unused;
use crate::simulate::workload::{Workload, forecast};
use crate::text::printable;
use crate::time::duration;

const HOTTEST: usize = 10;

pub fn study(args: &Args, context: &Context) -> Result<Study, Failure> {
    let strategies = Strategy::parse_list(&args.strategy)?;
    for assertion in &args.assertions {
        assertion.fits(&strategies)?;
    }
    let combinations = vary::combinations(&args.vary)?;
    let cache = context.settings.chosen_cache()?;
    let inputs = Inputs::new(args, cache.as_ref())?;
    let workload = workload(args, &inputs, context)?;

    let cache_name = cache.and_then(|cache| cache.name);
    let variants = combinations
        .into_iter()
        .map(|combination| variant(args, &inputs, combination, &workload, &strategies));
    let study = Study {
        name: name(args, cache_name.as_deref(), &workload),
        engine: args.engine(),
        variants: variants.collect::<Result<_, _>>()?,
        workload,
        strategies,
        assertions: args.assertions.clone(),
        command: args.command(&inputs, &args.vary),
    };
    if let Some(cache) = cache_name {
        warn_of_missing_ttl(cache, args, &inputs, &study, context.run);
    }
    warn_of_unused_settings(args, &study, context.run);
    warn_of_unused_flags(args, context);
    Ok(study)
}

fn workload(args: &Args, inputs: &Inputs, context: &Context) -> Result<Workload, Failure> {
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

fn variant(
    args: &Args,
    inputs: &Inputs,
    combination: Combination,
    workload: &Workload,
    strategies: &[Strategy],
) -> Result<Variant, Failure> {
    let inputs = Inputs {
        settings: combination.flags.over(&inputs.settings),
        ..inputs.clone()
    };
    let mut setup = args.scenario.setup();
    workload.suggest(&mut setup);
    inputs.settings.apply(&mut setup);
    workload.impose(&mut setup);
    setup.check(args.engine(), strategies)?;
    Ok(Variant {
        varied: combination.varied,
        setup,
        command: args.command(&inputs, &[]),
    })
}

/// A scenario lends its name only to a load that it still describes.
fn name(args: &Args, cache: Option<&str>, workload: &Workload) -> String {
    let given = args.settings.given();
    let is_changed = !args.vary.is_empty() || given.iter().any(|(name, _)| name != "seed");
    match (workload, cache) {
        (Workload::Trace(trace), _) => trace.name.clone(),
        (Workload::Forecast(_), _) => "forecast".to_owned(),
        (_, Some(cache)) => format!("cache {}", printable(cache)),
        _ if !is_changed => args.scenario.name().to_owned(),
        _ if args.scenario == Scenario::Breakdown => "custom load".to_owned(),
        _ => format!("{}, adjusted", args.scenario.name()),
    }
}

fn warn(flag: &str, why: Unused, run: &Run) {
    let flag = flag.to_owned();
    run.emit(SimulateEvent::NoEffect { flag, why });
}

/// Why a setting is unused, if it is so in every variant.
fn why_unused(flag: &str, study: &Study) -> Option<Unused> {
    let mut reason = None;
    for variant in &study.variants {
        reason = Some(unused::why(
            flag,
            &variant.setup,
            &study.strategies,
            &study.workload,
            study.engine,
        )?);
    }
    reason
}

fn warn_of_unused_settings(args: &Args, study: &Study, run: &Run) {
    for (flag, _) in args.settings.given() {
        if args.vary.iter().any(|vary| vary.name == flag) {
            warn(&flag, Unused::Beside("--vary of the same setting"), run);
        } else if let Some(why) = why_unused(&flag, study) {
            warn(&flag, why, run);
        }
    }
    for vary in &args.vary {
        if let Some(why) = why_unused(&vary.name, study) {
            warn(&format!("vary {}", vary.name), why, run);
        }
    }
    if let Workload::Trace(trace) = &study.workload {
        let mut typed = study.variants[0].setup.clone();
        args.settings.apply(&mut typed);
        if typed.duration > trace.duration() {
            let trace_ms = duration::millis(trace.duration());
            warn("duration", Unused::PastTheTrace { trace_ms }, run);
        }
    }
}

/// A cache may have an `expire-at` in place of a lifetime.
fn warn_of_missing_ttl(cache: String, args: &Args, inputs: &Inputs, study: &Study, run: &Run) {
    let is_given = inputs
        .settings
        .given()
        .iter()
        .any(|(name, _)| name == "ttl");
    let is_varied = args.vary.iter().any(|vary| vary.name == "ttl");
    if !is_given && !is_varied {
        let assumed_ms = duration::millis(study.variants[0].setup.ttl);
        run.emit(SimulateEvent::NoTtl { cache, assumed_ms });
    }
}

fn warn_of_unused_flags(args: &Args, context: &Context) {
    let for_a_trace = [
        ("trace-key", args.trace_key.is_some()),
        ("hottest", args.hottest.is_some()),
        ("hottest-to", args.hottest_to.is_some()),
        ("key", args.template.is_some()),
    ];
    for (flag, is_given) in for_a_trace {
        if is_given && args.trace.is_empty() {
            warn(flag, Unused::Without("--trace"), context.run);
        }
    }
    if context.settings.url_is_typed() && !args.live && args.from_cache.is_none() {
        warn(
            "url",
            Unused::Without("--live or --from-cache"),
            context.run,
        );
    }
}

/// Whether a crash came about is known only after the run.
pub fn warn_of_missed_crash(study: &Study, outcomes: &[Outcome], run: &Run) {
    let is_planned = study
        .variants
        .iter()
        .any(|variant| variant.setup.crash_at.is_some());
    let is_known = why_unused("crash-at", study).is_some();
    if is_planned && !is_known && !all_results(outcomes).any(|metrics| metrics.crashed) {
        warn("crash-at", Unused::NobodyToCrash, run);
    }
}

/// Such a run passes any limit on loads. Where there is only one, the verdict says so.
pub fn warn_of_uneventful_runs(outcomes: &[Outcome], run: &Run) {
    let uneventful: Vec<String> = outcomes
        .iter()
        .filter(|outcome| outcome.is_uneventful())
        .map(|outcome| outcome.variant.label())
        .collect();
    if outcomes.len() > 1 && !uneventful.is_empty() {
        run.emit(SimulateEvent::NothingExpired { runs: uneventful });
    }
}

/// `--list` runs nothing.
pub fn warn_beside_list(args: &Args, run: &Run) {
    let others = [
        ("trace", !args.trace.is_empty()),
        ("live", args.live),
        ("from-cache", args.from_cache.is_some()),
        ("vary", !args.vary.is_empty()),
        ("assert", !args.assertions.is_empty()),
        ("report", args.report.is_some()),
    ];
    for (flag, is_given) in others {
        if is_given {
            warn(flag, Unused::Beside("--list"), run);
        }
    }
    for (flag, _) in args.settings.given() {
        warn(&flag, Unused::Beside("--list"), run);
    }
}
