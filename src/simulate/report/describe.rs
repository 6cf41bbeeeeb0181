//! What was simulated, in words.

use std::time::Duration;

use super::words::{amount, length, percent, series};
use crate::simulate::setup::Nanos;
use crate::simulate::setup::{EngineKind, Setup};
use crate::simulate::study::{Study, Variant};
use crate::simulate::trace::Trace;
use crate::simulate::workload::Workload;
use crate::text::{count, number};
use crate::value::envelope::Jitter;

pub fn moment(time: Nanos) -> String {
    length(Duration::from_nanos(time.unsigned_abs()))
}

/// `first` is one of the `runs`.
pub fn title(study: &Study, first: &Variant, runs: usize) -> String {
    let engine = match study.engine {
        EngineKind::Model => "model",
        EngineKind::Live => "live",
    };
    let setup = &first.setup;
    let detail = if runs > 1 {
        let names: Vec<String> = first.varied.iter().map(|(name, _)| name.clone()).collect();
        format!("{runs} runs that vary {}", series(&names))
    } else {
        format!(
            "{} requests/s for {}, {}, TTL {}, loads take {}",
            amount(setup.rate * setup.scale),
            length(setup.duration),
            count(setup.keys.into(), "key"),
            length(setup.ttl),
            length(setup.origin_latency),
        )
    };
    format!("{} ({engine}): {detail}", study.name)
}

/// What was found in a trace.
pub fn trace(trace: &Trace) -> String {
    let found = &trace.summary;
    let hottest = match found.keys_for_half {
        1 => "The hottest key takes".to_owned(),
        keys => format!("The hottest {} keys take", number(keys.into())),
    };
    format!(
        "{} has {} for {} in {}: {} a second, and {} at the peak, {} in. Skipped: {} of {}. {hottest} at least half of the requests.",
        trace.name,
        count(found.requests, "request"),
        count(found.keys.into(), "key"),
        length(trace.duration()),
        amount(found.rate),
        number(found.peak_rate),
        length(Duration::from_millis(found.peak_at_ms)),
        number(found.skipped),
        count(found.lines, "line"),
    )
}

fn plus(jitter: Jitter) -> String {
    match jitter {
        Jitter::Share(0.0) | Jitter::Millis(0) => String::new(),
        Jitter::Share(share) => format!(" plus up to {}%", amount(share * 100.0)),
        Jitter::Millis(ms) => format!(
            " plus up to {}",
            length(Duration::from_millis(ms.unsigned_abs()))
        ),
    }
}

fn traffic(setup: &Setup, workload: &Workload) -> String {
    let keys = count(setup.keys.into(), "key");
    let duration = length(setup.duration);
    let mut text = match workload {
        Workload::Trace(trace) if setup.scale == 1.0 => {
            format!("{duration} of {}, for {keys}.", trace.name)
        }
        Workload::Trace(trace) => format!(
            "{duration} of {} times {}, for {keys}.",
            trace.name,
            amount(setup.scale)
        ),
        _ => {
            let rate = amount(setup.rate * setup.scale);
            let popularity = match setup.zipf {
                _ if setup.keys == 1 => String::new(),
                0.0 => " that are equally popular".to_owned(),
                zipf => format!(" of unequal popularity (Zipf {zipf})"),
            };
            format!("{rate} requests a second for {duration}, at random, for {keys}{popularity}.")
        }
    };
    if setup.absent_share > 0.0 {
        text += &format!(
            " {} ask for ids that do not exist.",
            percent(setup.absent_share)
        );
    }
    text
}

fn cache(setup: &Setup, workload: &Workload) -> String {
    let start = match workload {
        Workload::Forecast(_) => "with the expiries of a real cache",
        _ if setup.cold => "empty",
        _ if setup.stagger => "full, with keys of all ages",
        _ => "full, all keys just loaded",
    };
    format!(
        "Entries live {}{}, and a lock {}. The cache starts {start}.",
        length(setup.ttl),
        plus(setup.jitter),
        length(setup.lock_ttl)
    )
}

fn origin(setup: &Setup) -> String {
    let mut text = format!(
        "A load takes {}{}, on one of {}.",
        length(setup.origin_latency),
        plus(setup.origin_jitter),
        count(setup.origin_pool.into(), "connection")
    );
    if let Some(cores) = setup.origin_cores {
        text += &format!(
            " Past {} at once, loads slow each other down.",
            number(cores.into())
        );
    }
    if setup.update_rate > 0.0 {
        text += &format!(
            " Rows change at a rate of {} a second",
            amount(setup.update_rate)
        );
        text += if setup.write_through {
            ", and are written to the cache."
        } else {
            "."
        };
    }
    text
}

/// The warm-up, the spike, the outage and the crash, as far as there are any.
pub fn events(setup: &Setup) -> Vec<String> {
    let mut events = Vec::new();
    if !setup.warm_up.is_zero() {
        events.push(format!(
            "A warm-up of {} comes first, and is not counted.",
            length(setup.warm_up)
        ));
    }
    let spike = setup.spike_span();
    if !spike.is_empty() {
        let factor = amount(setup.spike);
        events.push(format!(
            "Traffic is multiplied by {factor} from {} to {}.",
            moment(spike.start),
            moment(spike.end)
        ));
    }
    let outage = setup.outage_span();
    if !outage.is_empty() && setup.outage_at < setup.duration {
        events.push(format!(
            "The origin fails from {} to {}.",
            moment(outage.start),
            moment(outage.end)
        ));
    }
    if let Some(at) = setup.crash_at.filter(|at| *at < setup.duration) {
        events.push(format!(
            "The first thread to rebuild a key after {} dies.",
            length(at)
        ));
    }
    events
}

/// A heading and a few sentences for each part of the setup.
pub fn setup(setup: &Setup, study: &Study) -> Vec<(&'static str, String)> {
    let application = format!(
        "{}, each with {}. A request fails after {}.",
        count(setup.instances.into(), "instance"),
        count(setup.app_threads.into(), "thread"),
        length(setup.request_timeout)
    );
    let method = match study.engine {
        EngineKind::Model => "A model in virtual time. No server was measured.",
        EngineKind::Live => "A real Redis and the wall clock. The origin is simulated.",
    };
    let mut parts = vec![
        ("Traffic", traffic(setup, &study.workload)),
        ("Cache", cache(setup, &study.workload)),
        ("Origin", origin(setup)),
        ("Application", application),
    ];
    let events = events(setup);
    if !events.is_empty() {
        parts.push(("Events", events.join(" ")));
    }
    parts.push(("Method", method.to_owned()));
    parts
}
