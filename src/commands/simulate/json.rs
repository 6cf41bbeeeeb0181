//! A simulation's results, and `--list`, for scripts.

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::output::Output;
use crate::output::record::Name;
use crate::simulate::assertion::CheckedAssertion;
use crate::simulate::metrics::{METRICS, Measured};
use crate::simulate::report::StudyReport;
use crate::simulate::report::recommended;
use crate::simulate::scenario::Scenario;
use crate::simulate::strategy::Strategy;
use crate::simulate::study::{Study, Variant, VariantResult, all_results};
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
struct StrategyRecord<'a> {
    #[serde(flatten)]
    median: &'a Measured,
    /// Each seed with its own metrics, if there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    seeds: Vec<Map<String, Value>>,
}

fn seed_record(seed: u64, measured: &Measured) -> Map<String, Value> {
    let all = json!(measured);
    let mut record = Map::from_iter([("seed".to_owned(), seed.into())]);
    for metric in METRICS {
        record.insert(metric.name.to_owned(), all[metric.name].clone());
    }
    record
}

fn strategy_records(outcome: &VariantResult) -> Vec<StrategyRecord<'_>> {
    let mut records = Vec::new();
    for (index, median) in outcome.results.iter().enumerate() {
        let mut seeds = Vec::new();
        if outcome.seeds.len() > 1 {
            for each in &outcome.seeds {
                seeds.push(seed_record(each.seed, &each.results[index]));
            }
        }
        records.push(StrategyRecord { median, seeds });
    }
    records
}

#[derive(Serialize)]
struct RunRecord<'a> {
    settings: Map<String, Value>,
    strategies: Vec<StrategyRecord<'a>>,
    recommended: Option<&'static str>,
    assertions: &'a [CheckedAssertion],
    passed: Option<bool>,
    command: String,
}

fn run_record<'a>(outcome: &'a VariantResult, study: &Study) -> RunRecord<'a> {
    let varied = outcome.variant.varied.iter().cloned();
    RunRecord {
        settings: varied.map(|(name, value)| (name, value.into())).collect(),
        strategies: strategy_records(outcome),
        recommended: recommended(outcome).map(|metrics| metrics.name),
        assertions: &outcome.checked,
        passed: outcome.passed(),
        command: study.command_with(&outcome.variant.flags, &[]),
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
pub fn results(study: &Study, first: &Variant, report: Option<&StudyReport>, output: &mut Output) {
    let outcomes = report.map_or(&[][..], |report| report.results);
    let featured = report.map(|report| report.featured);
    let results = featured.map(strategy_records).unwrap_or_default();
    if !study.sweep_words.is_empty() {
        output.list("runs");
        for outcome in outcomes {
            output.record(&run_record(outcome, study));
        }
        output.member("strategies", &results);
    } else {
        output.list("strategies");
        for metrics in &results {
            output.record(metrics);
        }
    }
    let variant = featured.map_or(first, |outcome| &outcome.variant);
    let valid = all_results(outcomes)
        .filter_map(|metrics| metrics.valid)
        .min();
    let lags = all_results(outcomes).filter_map(|metrics| metrics.lag_p99_ms);
    let trace = match &study.workload {
        Workload::Trace(trace) => Some(trace_record(trace)),
        _ => None,
    };
    output.member("engine", &study.engine);
    output.member("scenario", &study.scenario.name());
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
    if let Some(report) = report {
        output.member("overloaded", &report.is_overloaded);
        output.member("decided_by", &report.decided_by);
        output.member("assumed", &report.assumed);
        output.member("next", &report.next);
        if let Some(found) = report.found {
            output.member("found", found);
        }
    }
    output.member("command", &study.command());
}
