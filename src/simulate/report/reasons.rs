//! What stands behind a verdict: the settings that decided it, those that were only assumed, and the
//! run that would make it surer.

use std::time::Duration;

use super::choice;
use super::words::{amount, length, mentioned, millis, series};
use crate::simulate::metrics::Measured;
use crate::simulate::settings::SetupFlags;
use crate::simulate::setup::{EngineKind, Setup};
use crate::simulate::strategy::Strategy;
use crate::simulate::study::{Study, VariantResult};
use crate::simulate::workload::Workload;
use crate::text::{count, number};
use crate::time::duration;

/// A proposed warm-up has no more requests than this, so that it takes seconds.
const WARM_UP_REQUESTS: f64 = 1e7;
/// Requests a second from which one Redis server is no longer idle.
const BUSY_REDIS: f64 = 50_000.0;
const LONGEST_WARM_UP: Duration = Duration::from_secs(86_400);

/// The strategies in which `figure` is above `limit`, in words, and the one in which it is highest.
fn above(
    result: &VariantResult,
    limit: u32,
    figure: fn(&Measured) -> u64,
) -> Option<(String, &Measured)> {
    let all = result.results.iter();
    let over: Vec<&Measured> = all.filter(|each| figure(each) > limit.into()).collect();
    let names: Vec<String> = over
        .iter()
        .map(|each| mentioned(each.name).to_owned())
        .collect();
    Some((
        series(&names),
        over.into_iter().max_by_key(|each| figure(each))?,
    ))
}

fn rebuild_pool(result: &VariantResult) -> Option<String> {
    let setup = &result.variant.setup;
    let (names, worst) = above(result, 0, |each| {
        each.rebuild_queue_peak + each.rebuilds_dropped
    })?;
    let mut text = format!(
        "--rebuild-pool {} in each of {} limits the loads at once under {names}. The rest wait: up to {}",
        setup.rebuild_pool,
        count(setup.instances.into(), "instance"),
        count(worst.rebuild_queue_peak, "rebuild"),
    );
    if worst.rebuilds_dropped > 0 {
        text += &format!(
            ", and --rebuild-queue drops {}",
            number(worst.rebuilds_dropped)
        );
    }
    if worst.stale > 0 {
        text += &format!(
            ", with answers stale by up to {}",
            millis(worst.max_stale_ms)
        );
    }
    if worst.falls_behind() {
        text += ". The queue had not cleared when the run ended";
    }
    Some(text + ".")
}

/// A sentence for each limit that some strategy ran into, after one on what sets the pace.
pub fn deciding_settings(result: &VariantResult) -> Vec<String> {
    let setup = &result.variant.setup;
    if result.is_uneventful() {
        return Vec::new();
    }
    let mut reasons = vec![format!(
        "--ttl {} sets how often a key is reloaded, and --origin-latency {} how long its readers then wait or get old data.",
        length(setup.ttl),
        length(setup.origin_latency)
    )];
    reasons.extend(rebuild_pool(result));
    if let Some((names, worst)) = above(result, setup.origin_pool, |each| each.origin_peak) {
        reasons.push(format!(
            "--origin-pool {} is too few connections under {names}: up to {} loads wanted one.",
            setup.origin_pool,
            number(worst.origin_peak)
        ));
    }
    if let Some(cores) = setup
        .origin_cores
        .filter(|cores| *cores < setup.origin_pool)
        && let Some((names, _)) = above(result, cores, |each| each.origin_peak)
    {
        reasons.push(format!(
            "--origin-cores {cores} makes loads slow each other down under {names}."
        ));
    }
    if let Some((names, worst)) = above(result, 0, |each| each.starved) {
        reasons.push(format!(
            "--app-threads {} is too few under {names}: up to {} found none free.",
            setup.app_threads,
            count(worst.starved, "request")
        ));
    }
    if let Some((names, _)) = above(result, 0, |each| each.timed_out) {
        let timeout = length(setup.request_timeout);
        reasons.push(format!(
            "--request-timeout {timeout} turns waits into failures under {names}."
        ));
    }
    let refuses = |each: &Measured| {
        each.name == Strategy::RateLimit.name()
            && each.failed > each.timed_out + each.origin_failures
    };
    if result.results.iter().any(refuses) {
        let limit = setup.load_limit;
        reasons.push(format!(
            "--load-limit {limit} makes rate-limit refuse requests."
        ));
    }
    let mut lockers = SetupFlags::users("lock-ttl").iter();
    if setup.lock_ttl < setup.origin_latency
        && lockers.any(|each| result.variant.strategies.contains(each))
    {
        let lock = length(setup.lock_ttl);
        reasons.push(format!(
            "--lock-ttl {lock} is shorter than a load, so a key is loaded several times at once."
        ));
    }
    let is_model = result.results.iter().all(|each| each.valid.is_none());
    if is_model && setup.rate * setup.scale * setup.spike.max(1.0) > BUSY_REDIS {
        reasons.push(
            "The model takes Redis to be never busy. At this rate, a real one may be the limit."
                .to_owned(),
        );
    }
    reasons
}

/// The settings that matter most and that nobody gave, as flags.
pub fn assumed(study: &Study, result: &VariantResult) -> Vec<String> {
    let setup = &result.variant.setup;
    let mut settings = Vec::new();
    if !matches!(study.workload, Workload::Trace(_)) {
        settings.push(("rate", setup.rate.to_string()));
    }
    if matches!(study.workload, Workload::Generated) {
        settings.push(("keys", setup.keys.to_string()));
    }
    settings.extend([
        ("ttl", length(setup.ttl)),
        ("origin-latency", length(setup.origin_latency)),
        ("origin-pool", setup.origin_pool.to_string()),
        ("instances", setup.instances.to_string()),
        ("app-threads", setup.app_threads.to_string()),
        ("rebuild-pool", setup.rebuild_pool.to_string()),
    ]);
    settings.retain(|(name, _)| {
        let is_used = SetupFlags::users(name)
            .iter()
            .any(|user| study.strategies.contains(user));
        is_used && !result.variant.flags.has(name)
    });
    let words = settings
        .iter()
        .map(|(name, value)| format!("--{name}={value}"));
    words.collect()
}

#[derive(serde::Serialize)]
pub struct NextStep {
    pub why: String,
    pub command: String,
}

/// One lifetime, or as much of it as runs quickly.
pub fn warm_up_for(setup: &Setup) -> String {
    let affordable = (WARM_UP_REQUESTS / (setup.rate * setup.scale)).ceil() as u64;
    let length = setup
        .ttl
        .min(Duration::from_secs(affordable))
        .min(LONGEST_WARM_UP);
    duration::exact(duration::millis(length).max(1))
}

/// From a first look to a limit that holds under many seeds, and then to the most traffic.
pub fn next_step(study: &Study, result: &VariantResult, has_searched: bool) -> Option<NextStep> {
    let setup = &result.variant.setup;
    if study.engine == EngineKind::Live || !result.results.iter().all(Measured::is_sound) {
        return None;
    }
    let is_trace = matches!(study.workload, Workload::Trace(_));
    let starts_together = !setup.stagger && !setup.cold;
    let mut flags = result.variant.flags.clone();
    let mut more = Vec::new();
    if has_searched {
        flags = study.flags.clone();
        more.clone_from(&study.sweep_words);
    }
    let find_max = format!("--find-max={}", if is_trace { "scale" } else { "rate" });
    let usual_limits = [
        "--assert=failed==0".to_owned(),
        "--assert=wrongly_empty==0".to_owned(),
        format!("--assert=origin_peak<={}", setup.origin_pool),
        format!("--assert=rebuild_queue_peak<={}", setup.origin_pool),
    ];

    let needs_warm_up = study.nothing_expired(result) || (is_trace && starts_together);
    let why = if needs_warm_up && setup.warm_up.is_zero() {
        flags.set("warm-up", &warm_up_for(setup)).ok()?;
        "judge the steady state, in which keys are of all ages".to_owned()
    } else if study.nothing_expired(result) {
        return None;
    } else if has_searched {
        if setup.seeds > 1 || result.passed() != Some(true) {
            return None;
        }
        flags.set("seeds", "8").ok()?;
        "search again with eight seeds, which must all pass".to_owned()
    } else if study.assertions.is_empty() {
        more.extend(usual_limits);
        if choice::overloaded(result).is_empty() {
            flags.set("seeds", &setup.seeds.max(8).to_string()).ok()?;
            "say what you require, changing these limits to your own".to_owned()
        } else {
            more.push(find_max);
            "find the traffic that the origin can take".to_owned()
        }
    } else if result.passed() == Some(true) && setup.seeds == 1 {
        flags.set("seeds", "8").ok()?;
        "make sure that it is not one seed's luck".to_owned()
    } else {
        more.push(find_max);
        let now = amount(setup.rate * setup.scale);
        format!("find the most traffic at which the assertions hold (this was {now} requests/s)")
    };
    let url = if study.needs_url {
        ", adding your --url"
    } else {
        ""
    };
    Some(NextStep {
        why: format!("Next, {why}{url}"),
        command: study.command_with(&flags, &more),
    })
}
