//! Flags that change nothing, and runs that prove nothing.

use std::time::Duration;

use super::flags::Args;
use crate::commands::shared::Context;
use crate::run::Run;
use crate::simulate::report::reasons::warm_up_for;
use crate::simulate::settings::SetupFlags;
use crate::simulate::setup::{EngineKind, Setup};
use crate::simulate::study::{Study, Variant, VariantResult, all_results};
use crate::simulate::workload::Workload;
use crate::text::{list, number};
use crate::time::duration;

/// `why` goes on from "has no effect", as in " without --spike" or ": there is only one key".
fn warn(flag: &str, why: &str, run: &Run) {
    run.warn(format!("--{flag} has no effect{why}"));
}

/// Why a setting, such as `outage-at`, cannot change a run.
fn why_unused(flag: &str, setup: &Setup, study: &Study) -> Option<String> {
    let users = SetupFlags::users(flag);
    if !users.iter().any(|user| study.strategies.contains(user)) {
        let names: Vec<&str> = users.iter().map(|user| user.name()).collect();
        return Some(format!(" unless --strategy has {}", names.join(" or ")));
    }
    let is_trace = matches!(study.workload, Workload::Trace(_));
    let is_forecast = matches!(study.workload, Workload::Forecast(_));
    let is_late = |at: Duration| at >= setup.duration;
    let past_the_end = format!(
        ": the run ends at {}",
        duration::show_length(setup.duration)
    );
    let why = match flag {
        "rate" | "keys" | "zipf" | "absent-share" | "absent-keys" | "null-ttl" if is_trace => {
            " with --trace"
        }
        "keys" | "cold" | "stagger" if is_forecast => " with --from-cache",
        "zipf" if setup.keys == 1 => ": there is only one key",
        "stagger" if setup.cold => " with --cold",
        "absent-keys" | "null-ttl" if setup.absent_share == 0.0 => " without --absent-share",
        "write-through" | "follow-lag" if setup.update_rate == 0.0 => " without --update-rate",
        "spike-at" | "spike-for" if setup.spike == 1.0 => " without --spike",
        "spike" | "spike-at" | "spike-for" if is_late(setup.spike_at) => &past_the_end,
        "outage-at" if setup.outage_for.is_zero() => " without --outage-for",
        "outage-at" | "outage-for" if is_late(setup.outage_at) => &past_the_end,
        "crash-at" if setup.crash_at.is_some_and(is_late) => &past_the_end,
        "rebuild-overflow" if setup.rebuild_queue.is_none() => " without --rebuild-queue",
        "origin-cores" if setup.origin_cores >= Some(setup.origin_pool) => &format!(
            ": --origin-pool lets only {} loads run at once",
            number(setup.origin_pool.into())
        ),
        "round-trip" if study.engine == EngineKind::Live => " with --live",
        _ => return None,
    };
    Some(why.to_owned())
}

/// Why a setting is unused, if it is so in every variant.
fn why_never_used(flag: &str, study: &Study, variants: &[Variant]) -> Option<String> {
    let mut why = None;
    for variant in variants {
        why = Some(why_unused(flag, &variant.setup, study)?);
    }
    why
}

pub fn before_the_run(args: &Args, study: &Study, variants: &[Variant], context: &Context) {
    let run = context.run;
    for (flag, _) in args.settings.given() {
        if args.vary.iter().any(|vary| vary.name == flag) {
            warn(&flag, " with --vary of the same setting", run);
        } else if let Some(why) = why_never_used(&flag, study, variants) {
            warn(&flag, &why, run);
        }
    }
    for vary in &args.vary {
        if let Some(why) = why_never_used(&vary.name, study, variants) {
            warn(&format!("vary {}", vary.name), &why, run);
        }
    }
    if let Workload::Trace(trace) = &study.workload {
        let mut typed = variants[0].setup.clone();
        args.settings.apply(&mut typed);
        if typed.duration > trace.duration() {
            let length = duration::show_length(trace.duration());
            warn("duration", &format!(": the trace lasts only {length}"), run);
        }
    }
    let for_a_trace = [
        ("trace-key", args.trace_key.is_some()),
        ("hottest", args.hottest.is_some()),
        ("hottest-to", args.hottest_to.is_some()),
        ("key", args.template.is_some()),
    ];
    for (flag, is_given) in for_a_trace {
        if is_given && args.trace.is_empty() {
            warn(flag, " without --trace", run);
        }
    }
    if context.settings.url_is_typed() && !args.live && args.from_cache.is_none() {
        warn("url", " without --live or --from-cache", run);
    }
}

/// Whether a crash or an expiry came about is known only now.
pub fn after_the_run(study: &Study, variants: &[Variant], results: &[VariantResult], run: &Run) {
    let is_planned = variants
        .iter()
        .any(|variant| variant.setup.crash_at.is_some());
    let is_known = why_never_used("crash-at", study, variants).is_some();
    if is_planned && !is_known && !all_results(results).any(|measured| measured.crashed) {
        warn("crash-at", ": no rebuild starts after it", run);
    }

    let quiet = results
        .iter()
        .filter(|result| study.nothing_expired(result));
    let quiet: Vec<&Variant> = quiet.map(|result| &result.variant).collect();
    let Some(longest) = quiet.iter().max_by_key(|variant| variant.setup.ttl) else {
        return;
    };
    let runs = match results {
        // The verdict says so, and nothing rests on it.
        [_] if study.assertions.is_empty() => return,
        [_] => String::new(),
        _ => format!(
            " with {}",
            list(quiet.iter().map(|variant| variant.label()))
        ),
    };
    let harm = match study.assertions[..] {
        [] => "which says little about the origin",
        _ => "so the assertions prove nothing",
    };
    let cure = if longest.setup.warm_up.is_zero() {
        format!("add --warm-up {}", warm_up_for(&longest.setup))
    } else if matches!(study.workload, Workload::Trace(_)) {
        "replay a longer trace".to_owned()
    } else {
        "lengthen --duration".to_owned()
    };
    run.warn(format!("nothing expired{runs}, {harm}; {cure}"));
}

/// `--list` runs nothing.
pub fn beside_list(args: &Args, run: &Run) {
    let others = [
        ("trace", !args.trace.is_empty()),
        ("live", args.live),
        ("from-cache", args.from_cache.is_some()),
        ("vary", !args.vary.is_empty()),
        ("find-max", args.find_max.is_some()),
        ("assert", !args.assertions.is_empty()),
        ("report", args.report.is_some()),
    ];
    for (flag, is_given) in others {
        if is_given {
            warn(flag, " with --list", run);
        }
    }
    for (flag, _) in args.settings.given() {
        warn(&flag, " with --list", run);
    }
}
