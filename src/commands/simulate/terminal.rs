//! A simulation's results, and `--list`, for people.

use clap::ValueEnum;

use crate::output::table::TextTable;
use crate::output::{Output, chart};
use crate::simulate::metrics::{Measured, TimeSlice};
use crate::simulate::report::StudyReport;
use crate::simulate::report::chart::height;
use crate::simulate::report::chart::needs_log_scale;
use crate::simulate::report::describe;
use crate::simulate::report::figures::{self, Room};
use crate::simulate::report::words::{amount, breaking_point, length, margin, millis, percent};
use crate::simulate::scenario::Scenario;
use crate::simulate::search::MostTraffic;
use crate::simulate::strategy::Strategy;
use crate::simulate::study::{VariantResult, all_results};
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

pub fn results(report: &StudyReport, output: &mut Output) {
    output.paragraph("", &report.title);
    let detailed = report.detailed();
    for event in detailed
        .iter()
        .flat_map(|only| describe::events(&only.variant.setup))
    {
        output.paragraph("", &event);
    }
    output.line("");
    for sentence in &report.verdict {
        output.paragraph("", sentence);
    }
    if let Some(found) = report.found {
        breaking_points(found, output);
    }
    if let Some(only) = detailed {
        checks(only, output);
    }
    output.line("");
    if let Some(note) = report.note_on_figures() {
        output.paragraph("", &note);
    }
    match detailed {
        Some(only) if only.results.len() <= SIDE_BY_SIDE => side_by_side(&only.results, output),
        Some(only) => row_by_row(std::slice::from_ref(only), output),
        None => row_by_row(report.results, output),
    }
    if let Some(only) = detailed {
        timelines(only, output);
    }
    if let Workload::Trace(trace) = &report.study.workload {
        hottest_keys(trace, output);
    }
    reasons(report, output);
}

fn breaking_points(found: &MostTraffic, output: &mut Output) {
    let name = found.setting.name();
    let header = [
        "strategy".to_owned(),
        format!("holds up to {name}"),
        "fails at".to_owned(),
    ];
    let mut table = TextTable::new(header).right_aligned([1, 2]);
    for point in &found.strategies {
        let [holds, fails] = breaking_point(point.bracket);
        table.row(vec![point.name.to_owned(), holds, fails]);
    }
    output.line("");
    table.print(output);
}

fn checks(outcome: &VariantResult, output: &mut Output) {
    if outcome.checked.is_empty() {
        return;
    }
    let found = if outcome.seeds.len() > 1 {
        "worst"
    } else {
        "found"
    };
    let mut table =
        TextTable::new(["", "strategy", "required", found, "margin"]).right_aligned([3]);
    for each in &outcome.checked {
        table.row(vec![
            pass_word(each.passed).to_owned(),
            each.strategy.to_owned(),
            each.assertion.clone(),
            amount(each.actual),
            margin(each, outcome.seeds.len()),
        ]);
    }
    output.line("");
    table.print(output);
}

fn reasons(report: &StudyReport, output: &mut Output) {
    if !report.decided_by.is_empty() {
        output.line(format!("\nWhat decided it{}", report.which_run()));
        for reason in &report.decided_by {
            output.paragraph("  * ", reason);
        }
    }
    if !report.assumed.is_empty() {
        output.line("\nAssumed, until you give your own:");
        output.paragraph("  ", &report.assumed.join(" "));
    }
    if let Some(next) = &report.next {
        output.line("");
        output.paragraph("", &format!("{}:", next.why));
        // Unbroken, so that it can be copied.
        output.line(format!("  {}", next.command));
    }
}

fn pass_word(passed: bool) -> &'static str {
    if passed { "passed" } else { "FAILED" }
}

fn side_by_side(results: &[Measured], output: &mut Output) {
    let results: Vec<&Measured> = results.iter().collect();
    let mut header = vec![""];
    header.extend(results.iter().map(|metrics| metrics.name));
    let mut table = TextTable::new(header).right_aligned(1..=results.len());
    for figure in figures::shown(&results, Room::Tall) {
        let mut row = vec![figure.label.to_owned()];
        row.extend(results.iter().map(|metrics| figure.cell(metrics)));
        table.row(row);
        let ranges: Vec<String> = results
            .iter()
            .map(|metrics| figure.range(metrics))
            .collect();
        if ranges.iter().any(|range| !range.is_empty()) {
            table.row([vec!["  range".to_owned()], ranges].concat());
        }
    }
    table.print(output);
}

fn row_by_row(outcomes: &[VariantResult], output: &mut Output) {
    let results: Vec<&Measured> = all_results(outcomes).collect();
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
            let passed = outcome
                .passed_by(metrics.name)
                .filter(|_| outcomes.len() > 1);
            row.push(passed.map_or("", pass_word).to_owned());
            table.row(row);
            let extremes = metrics.extremes.iter().flat_map(|both| both.iter());
            for (label, extreme) in ["  lowest", "  highest"].into_iter().zip(extremes) {
                let mut row = vec![String::new(); first_figure - 1];
                row.push(label.to_owned());
                row.extend(figures.iter().map(|figure| figure.cell(extreme)));
                table.row(row);
            }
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

fn timelines(outcome: &VariantResult, output: &mut Output) {
    let duration = length(outcome.variant.setup.duration);
    let title = format!("Loads at once on the origin, over {duration}");
    let results = &outcome.results;
    sparklines(
        &title,
        results,
        |slice| slice.origin_peak as f64,
        0.0,
        amount,
        output,
    );
    // The time that a hit takes would otherwise draw a floor under everything.
    let hit_ms = 3000.0 * outcome.variant.setup.round_trip.as_secs_f64();
    sparklines(
        "Slowest request",
        results,
        |slice| slice.max_ms,
        hit_ms,
        millis,
        output,
    );
}

/// Every strategy is drawn to the same scale. Values up to `floor` are drawn as zero.
fn sparklines(
    title: &str,
    results: &[Measured],
    value: fn(&TimeSlice) -> f64,
    floor: f64,
    show: fn(f64) -> String,
    output: &mut Output,
) {
    let peak = |slices: &[TimeSlice]| slices.iter().map(value).fold(0.0, f64::max);
    let peaks: Vec<f64> = results
        .iter()
        .map(|metrics| peak(&metrics.timeline))
        .collect();
    let most = peaks.iter().copied().fold(0.0, f64::max);
    let is_log = needs_log_scale(&peaks, 1.0);
    output.line(format!(
        "\n{title}{}",
        if is_log { " (log scale)" } else { "" }
    ));
    let names = results.iter().map(|metrics| metrics.name.len());
    let width = names.max().unwrap_or(0);
    for metrics in results {
        let timeline = &metrics.timeline;
        let heights = timeline.chunks(2).map(peak).map(|value| {
            if value > floor {
                height(value, most, is_log.then_some(1.0))
            } else {
                0.0
            }
        });
        let line = chart::sparkline(heights, 1.0);
        output.line(format!(
            "  {:<width$}  {line}  {}",
            metrics.name,
            show(peak(timeline))
        ));
    }
}
