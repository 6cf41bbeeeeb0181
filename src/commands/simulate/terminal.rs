//! A simulation's results, and `--list`, for people.

use clap::ValueEnum;

use crate::output::table::TextTable;
use crate::output::{Output, chart};
use crate::simulate::metrics::{Metrics, Moment};
use crate::simulate::report::figures::{self, Room};
use crate::simulate::report::words::{amount, length, millis, percent};
use crate::simulate::report::{Report, describe};
use crate::simulate::scenario::Scenario;
use crate::simulate::strategy::Strategy;
use crate::simulate::study::{Outcome, all_results};
use crate::simulate::trace::Trace;
use crate::simulate::workload::Workload;
use crate::text::{excerpt, number};

/// Strategies side by side that fit 80 columns.
const SIDE_BY_SIDE: usize = 4;

pub fn list(output: &mut Output) {
    output.line("Strategies (--strategy):");
    for strategy in Strategy::ALL {
        output.paragraph(&format!("  {:<15}", strategy.name()), strategy.about());
    }
    output.line("\nScenarios (--scenario), and the flags that each stands for:");
    for scenario in Scenario::value_variants() {
        output.paragraph(&format!("  {:<15}", scenario.name()), scenario.about());
        let flags = match scenario.flags() {
            "" => "(the defaults)",
            flags => flags,
        };
        output.paragraph(&" ".repeat(17), flags);
    }
}

pub fn results(report: &Report, output: &mut Output) {
    output.paragraph("", &report.title);
    if let [only] = report.outcomes {
        for event in describe::events(&only.variant.setup) {
            output.paragraph("", &event);
        }
    }
    output.line("");
    for sentence in &report.verdict {
        output.paragraph("", sentence);
    }
    output.line("");
    match report.outcomes {
        [only] if only.results.len() <= SIDE_BY_SIDE => side_by_side(&only.results, output),
        outcomes => row_by_row(outcomes, output),
    }
    if let [only] = report.outcomes {
        timelines(only, output);
    }
    if let Workload::Trace(trace) = &report.study.workload {
        hottest_keys(trace, output);
    }
    if let [only] = report.outcomes
        && !only.checked.is_empty()
    {
        output.line("");
        for each in &only.checked {
            output.line(format!("{}  {}", pass_word(each.passed), each.text()));
        }
    }
}

fn pass_word(passed: bool) -> &'static str {
    if passed { "passed" } else { "FAILED" }
}

fn side_by_side(results: &[Metrics], output: &mut Output) {
    let results: Vec<&Metrics> = results.iter().collect();
    let mut header = vec![""];
    header.extend(results.iter().map(|metrics| metrics.name));
    let mut table = TextTable::new(header).right_aligned(1..=results.len());
    for figure in figures::shown(&results, Room::Tall) {
        let mut row = vec![figure.label.to_owned()];
        row.extend(results.iter().map(|metrics| figure.cell(metrics)));
        table.row(row);
    }
    table.print(output);
}

fn row_by_row(outcomes: &[Outcome], output: &mut Output) {
    let results: Vec<&Metrics> = all_results(outcomes).collect();
    let figures = figures::shown(&results, Room::Narrow);
    let varied = &outcomes[0].variant.varied;
    let mut header: Vec<&str> = varied.iter().map(|(name, _)| name.as_str()).collect();
    header.push("strategy");
    let first_figure = header.len();
    header.extend(figures.iter().map(|figure| figure.heading));
    let numeric = first_figure..header.len();
    header.push("--assert");

    let mut table = TextTable::new(header).right_aligned(numeric);
    for outcome in outcomes {
        for metrics in &outcome.results {
            let varied = outcome.variant.varied.iter();
            let mut row: Vec<String> = varied.map(|(_, value)| value.clone()).collect();
            row.push(metrics.name.to_owned());
            row.extend(figures.iter().map(|figure| figure.cell(metrics)));
            let own = outcome
                .checked
                .iter()
                .filter(|each| each.strategy.name() == metrics.name);
            let passed = own.map(|each| each.passed).min();
            row.push(passed.map_or("", pass_word).to_owned());
            table.row(row);
        }
    }
    table.print(output);
}

fn hottest_keys(trace: &Trace, output: &mut Output) {
    output.line("");
    output.paragraph("", &describe::trace(trace));
    let mut table = TextTable::new(["hottest keys", "requests", "share"]).right_aligned([1, 2]);
    for hot in &trace.hottest {
        table.row(vec![
            excerpt(&hot.key, 120),
            number(hot.requests),
            percent(hot.share),
        ]);
    }
    output.line("");
    table.print(output);
}

fn timelines(outcome: &Outcome, output: &mut Output) {
    let duration = length(outcome.variant.setup.duration);
    output.line(format!("\nLoads at once on the origin, over {duration}"));
    sparklines(
        &outcome.results,
        |moment| moment.origin_peak as f64,
        amount,
        output,
    );
    output.line("\nSlowest request");
    sparklines(&outcome.results, |moment| moment.max_ms, millis, output);
}

/// Every strategy is drawn to the same scale.
fn sparklines(
    results: &[Metrics],
    value: fn(&Moment) -> f64,
    show: fn(f64) -> String,
    output: &mut Output,
) {
    let peak = |moments: &[Moment]| moments.iter().map(value).fold(0.0, f64::max);
    let peaks = results.iter().map(|metrics| peak(&metrics.timeline));
    let most = peaks.fold(0.0, f64::max);
    let names = results.iter().map(|metrics| metrics.name.len());
    let width = names.max().unwrap_or(0);
    for metrics in results {
        let timeline = &metrics.timeline;
        // The time that a hit takes would otherwise draw a floor under everything.
        let floor = 3.0 * timeline.iter().map(value).fold(most / 100.0, f64::min);
        let above_floor = |value: f64| if value > floor { value } else { 0.0 };
        let line = chart::sparkline(timeline.chunks(2).map(peak).map(above_floor), most);
        output.line(format!(
            "  {:<width$}  {line}  {}",
            metrics.name,
            show(peak(timeline))
        ));
    }
}
