//! A simulation's results, and `--list`, for scripts.

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::output::Output;
use crate::output::record::Name;
use crate::simulate::assertion::Checked;
use crate::simulate::metrics::Metrics;
use crate::simulate::report::{Report, recommended};
use crate::simulate::scenario::Scenario;
use crate::simulate::strategy::Strategy;
use crate::simulate::study::{Outcome, Study, all_results};
use crate::simulate::trace::{Summary, Trace};
use crate::simulate::workload::Workload;

pub fn list(output: &mut Output) {
    let strategies =
        Strategy::ALL.map(|each| json!({ "name": each.name(), "about": each.about() }));
    output.member("strategies", &strategies);
    let scenario = |each: &Scenario| json!({ "name": each.name(), "about": each.about(), "flags": each.flags() });
    let scenarios: Vec<Value> = Scenario::value_variants().iter().map(scenario).collect();
    output.member("scenarios", &scenarios);
}

#[derive(Serialize)]
struct RunRecord<'a> {
    settings: Map<String, Value>,
    strategies: &'a [Metrics],
    recommended: Option<&'static str>,
    assertions: &'a [Checked],
    passed: Option<bool>,
    command: &'a str,
}

fn run_record<'a>(outcome: &'a Outcome) -> RunRecord<'a> {
    let varied = outcome.variant.varied.iter().cloned();
    RunRecord {
        settings: varied.map(|(name, value)| (name, value.into())).collect(),
        strategies: &outcome.results,
        recommended: recommended(outcome).map(|metrics| metrics.name),
        assertions: &outcome.checked,
        passed: outcome.passed(),
        command: &outcome.variant.command,
    }
}

#[derive(Serialize)]
struct HotKeyRecord<'a> {
    #[serde(flatten)]
    name: Name<'a>,
    requests: u64,
    share: f64,
}

#[derive(Serialize)]
struct TraceRecord<'a> {
    #[serde(flatten)]
    summary: &'a Summary,
    hottest: Vec<HotKeyRecord<'a>>,
}

fn trace_record(trace: &Trace) -> TraceRecord<'_> {
    let hottest = trace.hottest.iter().map(|hot| HotKeyRecord {
        name: Name::new(&hot.key, None),
        requests: hot.requests,
        share: hot.share,
    });
    TraceRecord {
        summary: &trace.summary,
        hottest: hottest.collect(),
    }
}

/// There is no `report` if the run was stopped before any strategy had finished.
pub fn results(scenario: Scenario, study: &Study, report: Option<&Report>, output: &mut Output) {
    let outcomes = report.map_or(&[][..], |report| report.outcomes);
    let featured = report.map(|report| report.featured);
    let results = featured.map_or(&[][..], |outcome| &outcome.results);
    if study.is_varied() {
        output.list("runs");
        for outcome in outcomes {
            output.record(&run_record(outcome));
        }
        output.member("strategies", &results);
    } else {
        output.list("strategies");
        for metrics in results {
            output.record(metrics);
        }
    }
    let variant = featured.map_or(&study.variants[0], |outcome| outcome.variant);
    let valid = all_results(outcomes)
        .filter_map(|metrics| metrics.valid)
        .min();
    let lags = all_results(outcomes).filter_map(|metrics| metrics.lag_p99_ms);
    let trace = match &study.workload {
        Workload::Trace(trace) => Some(trace_record(trace)),
        _ => None,
    };
    output.member("engine", &study.engine);
    output.member("scenario", &scenario.name());
    output.member("seed", &variant.setup.seed);
    output.member("trace", &trace);
    output.member("valid", &valid);
    output.member("lag_p99_ms", &lags.reduce(f64::max));
    output.member(
        "recommended",
        &featured.and_then(recommended).map(|metrics| metrics.name),
    );
    output.member("verdict", &report.map_or(&[][..], |report| &report.verdict));
    output.member(
        "assertions",
        &featured.map_or(&[][..], |outcome| &outcome.checked),
    );
    output.member("command", &study.command);
}
