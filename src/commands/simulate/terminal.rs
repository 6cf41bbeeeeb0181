//! A simulation's results, and `--list`, for people.

use clap::ValueEnum;
use serde_json::json;

use crate::output::table::Table;
use crate::output::{Output, chart};
use crate::simulate::comparison;
use crate::simulate::html::Page;
use crate::simulate::verdict::millis;
use crate::simulate::{Moment, Scenario, Setup, Strategy};
use crate::text::number;
use crate::time::duration;

/// Strategies side by side that fit 80 columns.
const SIDE_BY_SIDE: usize = 4;

pub fn list(output: &mut Output) {
    let scenarios = || {
        Scenario::value_variants()
            .iter()
            .map(|scenario| scenario.about())
    };
    output.member(
        "strategies",
        &Strategy::ALL.map(|(_, name, about)| json!({ "name": name, "about": about })),
    );
    let presets = scenarios()
        .map(|(name, about, flags)| json!({ "name": name, "about": about, "flags": flags }));
    output.member("scenarios", &presets.collect::<Vec<_>>());
    output.line("Strategies (--strategy):");
    Strategy::ALL
        .iter()
        .for_each(|(_, name, about)| output.paragraph(&format!("  {name:<15}"), about));
    output.line("\nScenarios (--scenario), and the flags that each stands for:");
    for (name, about, flags) in scenarios() {
        output.paragraph(&format!("  {name:<15}"), about);
        output.paragraph(
            &" ".repeat(17),
            if flags.is_empty() {
                "(the defaults)"
            } else {
                flags
            },
        );
    }
}

pub fn results(page: &Page, setup: &Setup, output: &mut Output) {
    output.paragraph("", &page.title);
    let rows = comparison::rows(page.results);
    for (group, results) in page.results.chunks(SIDE_BY_SIDE).enumerate() {
        let mut table = Table::new(
            [""].into_iter()
                .chain(results.iter().map(|metrics| metrics.name)),
        )
        .right_aligned(1..=SIDE_BY_SIDE);
        for (label, cells) in &rows {
            let cells = cells
                .iter()
                .skip(group * SIDE_BY_SIDE)
                .take(SIDE_BY_SIDE)
                .cloned();
            table.row([(*label).to_owned()].into_iter().chain(cells).collect());
        }
        output.line("");
        table.print(output);
    }

    let length = duration::show(duration::millis(setup.duration));
    timeline(
        page,
        &format!("Loads at once on the origin, over {length}"),
        |moment| moment.origin_peak as f64,
        |peak| number(peak as u64),
        output,
    );
    timeline(
        page,
        "Slowest request",
        |moment| moment.max_ms,
        millis,
        output,
    );
    output.line("");
    page.verdict
        .iter()
        .for_each(|sentence| output.paragraph("- ", sentence));
    for each in page.checked {
        output.line(format!(
            "{}  {} (it is {})",
            if each.passed { "passed" } else { "FAILED" },
            each.assertion,
            each.actual
        ));
    }
}

/// Every strategy is drawn to the same scale.
fn timeline(
    page: &Page,
    title: &str,
    value: fn(&Moment) -> f64,
    show: fn(f64) -> String,
    output: &mut Output,
) {
    let peak = |moments: &[Moment]| moments.iter().map(value).fold(0.0, f64::max);
    let most = page
        .results
        .iter()
        .map(|metrics| peak(&metrics.timeline))
        .fold(0.0, f64::max);
    let width = page
        .results
        .iter()
        .map(|metrics| metrics.name.len())
        .max()
        .unwrap_or(0);
    output.line(format!("\n{title}"));
    for metrics in page.results {
        // The time that a hit takes would otherwise draw a floor under everything.
        let floor = metrics
            .timeline
            .iter()
            .map(value)
            .fold(most / 100.0, f64::min)
            * 3.0;
        let values = metrics
            .timeline
            .chunks(2)
            .map(peak)
            .map(|value| if value > floor { value } else { 0.0 });
        output.line(format!(
            "  {:<width$}  {}  {}",
            metrics.name,
            chart::sparkline(values, most),
            show(peak(&metrics.timeline))
        ));
    }
}
