//! A report as one page that needs no network and runs no script.

use super::chart::{self, Axes, Series};
use super::choice::recommended;
use super::describe;
use super::figures::{self, Room};
use super::summary::StudyReport;
use super::sweep;
use super::words::{amount, breaking_point, escape, margin, percent};
use crate::simulate::metrics::Measured;
use crate::simulate::strategy::Strategy;
use crate::simulate::study::{VariantResult, all_results};
use crate::simulate::workload::Workload;
use crate::text::{count, excerpt};

const STYLE: &str = include_str!("page.css");
/// Past this many charts, only the featured run is charted.
const MOST_CHARTS: usize = 18;
const MOST_HOT_KEYS: usize = 20;

pub fn render(report: &StudyReport) -> String {
    let title = escape(&report.title);
    let name = escape(&report.study.name);
    let [advice, cost] = report.verdict.each_ref().map(|sentence| escape(sentence));
    let breaking_points = breaking_points(report);
    let assertions = assertions(report);
    let sweep = sweep::section(report);
    let reasons = reasons(report);
    let next = next_step(report);
    let which_run = report
        .detailed()
        .map(|_| escape(&report.which_run()))
        .unwrap_or_default();
    let table = table(report);
    let charts = charts(report);
    let setup = setup(report);
    let trace = trace(report);
    let command = escape(&report.study.command());
    format!(
        r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Cache strategies: {name}</title><style>{STYLE}</style></head>
<body><h1>Cache strategies compared</h1><p class="aside">{title}</p>
<p class="verdict"><strong>{advice}</strong> {cost}</p>
{breaking_points}{assertions}{sweep}{reasons}
<h2>Figures{which_run}</h2>{table}
<h2>Over time{which_run}</h2>{charts}
{setup}{trace}
<section><h2>To run it again</h2><pre>{command}</pre></section>{next}</body></html>
"#
    )
}

fn pass_word(passed: bool) -> &'static str {
    if passed { "passed" } else { "failed" }
}

/// Each row is its class, its name and its cells, all of them HTML already.
fn short_table(headings: &[String], rows: &[(&str, String, Vec<String>)]) -> String {
    let mut html = r#"<div class="table short"><table><thead><tr><th>strategy</th>"#.to_owned();
    for heading in headings {
        html += &format!("<th>{heading}</th>");
    }
    html += "</tr></thead><tbody>\n";
    for (class, name, cells) in rows {
        html += &format!(r#"<tr class="{class}"><th>{name}</th>"#);
        for (heading, cell) in headings.iter().zip(cells) {
            html += &format!(r#"<td data-label="{heading}">{cell}</td>"#);
        }
        html += "</tr>\n";
    }
    html + "</tbody></table></div>"
}

fn breaking_points(report: &StudyReport) -> String {
    let Some(found) = report.found else {
        return String::new();
    };
    let headings = [
        format!("holds up to {}", found.setting.name()),
        "fails at".to_owned(),
    ];
    let mut rows = Vec::new();
    for point in &found.strategies {
        rows.push((
            "other",
            point.name.to_owned(),
            breaking_point(point.bracket).into(),
        ));
    }
    format!(
        "<h2>Where each strategy breaks</h2>{}",
        short_table(&headings, &rows)
    )
}

/// With several runs side by side, the table of figures has each one's result.
fn assertions(report: &StudyReport) -> String {
    let Some(only) = report.detailed().filter(|only| !only.checked.is_empty()) else {
        return String::new();
    };
    let assertions = &report.study.assertions;
    let mut rows = Vec::new();
    for metrics in only
        .results
        .iter()
        .filter(|each| only.passed_by(each.name).is_some())
    {
        let mut cells = Vec::new();
        for assertion in assertions {
            let Some(check) = only
                .checks_of(metrics.name)
                .find(|each| each.assertion == assertion.text)
            else {
                cells.push("not asked".to_owned());
                continue;
            };
            let word = pass_word(check.passed);
            let actual = amount(check.actual);
            let margin = margin(check, only.seeds.len());
            cells.push(format!(r#"<span class="{word}">{word}: {actual}</span> <span class="aside">{margin}</span>"#));
        }
        let (class, name) = marked_name(metrics, only);
        rows.push((class, name, cells));
    }
    let headings: Vec<String> = assertions.iter().map(|each| escape(&each.text)).collect();
    let mut html = format!("<h2>What was required{}</h2>", escape(&report.which_run()));
    if only.seeds.len() > 1 {
        html += &format!(
            r#"<p class="aside">Each figure is the worst of {} seeds.</p>"#,
            only.seeds.len()
        );
    }
    if report.study.nothing_expired(only) {
        html +=
            r#"<p class="failed">Nothing expired in this run, so these results prove nothing.</p>"#;
    }
    html + &short_table(&headings, &rows)
}

fn reasons(report: &StudyReport) -> String {
    let mut items = String::new();
    for reason in &report.decided_by {
        items += &format!("<li>{}</li>", escape(reason));
    }
    if !report.assumed.is_empty() {
        let flags: Vec<String> = report
            .assumed
            .iter()
            .map(|flag| format!(r#"<code class="flag">{}</code>"#, escape(flag)))
            .collect();
        items += &format!(
            "<li>Assumed, since nobody gave them: {}</li>",
            flags.join(" ")
        );
    }
    if items.is_empty() {
        return items;
    }
    format!(
        r#"<h2>What decided it{}</h2><ul class="reasons">{items}</ul>"#,
        escape(&report.which_run())
    )
}

fn next_step(report: &StudyReport) -> String {
    let Some(next) = &report.next else {
        return String::new();
    };
    format!(
        "<section><p>{}:</p><pre>{}</pre></section>",
        escape(&next.why),
        escape(&next.command)
    )
}

/// The runs that the table and the charts over time show.
fn shown<'a>(report: &StudyReport<'a>) -> &'a [VariantResult] {
    report
        .detailed()
        .map_or(report.results, std::slice::from_ref)
}

fn pass_mark(passed: Option<bool>) -> String {
    let Some(word) = passed.map(pass_word) else {
        return String::new();
    };
    format!(r#" <span class="check {word}">{word}</span>"#)
}

fn is_recommended(metrics: &Measured, outcome: &VariantResult) -> bool {
    outcome.results.len() > 1 && recommended(outcome).is_some_and(|best| best.name == metrics.name)
}

/// The class of its row or chart, and its name with a mark that survives a grey printer.
fn marked_name(metrics: &Measured, outcome: &VariantResult) -> (&'static str, String) {
    if is_recommended(metrics, outcome) {
        return ("best", format!("{} <small>★ best</small>", metrics.name));
    }
    ("other", metrics.name.to_owned())
}

fn table(report: &StudyReport) -> String {
    let runs = shown(report);
    let results: Vec<&Measured> = all_results(runs).collect();
    let figures = figures::shown(&results, Room::Wide);
    let mut html = String::new();
    if let Some(note) = report.note_on_figures() {
        html += &format!(r#"<p class="aside">{note}</p>"#);
    }
    html += r#"<div class="table"><table><thead><tr><th>strategy</th>"#;
    for figure in &figures {
        html += &format!("<th>{}</th>", figure.heading);
    }
    html += "</tr></thead>\n";
    for outcome in runs {
        html += "<tbody>";
        if runs.len() > 1 {
            let columns = figures.len() + 1;
            let label = escape(&outcome.variant.label());
            let checks = pass_mark(outcome.passed());
            html +=
                &format!(r#"<tr class="run"><th colspan="{columns}">{label}{checks}</th></tr>"#);
        }
        for metrics in &outcome.results {
            let (class, name) = marked_name(metrics, outcome);
            let mark = pass_mark(outcome.passed_by(metrics.name).filter(|_| runs.len() > 1));
            html += &format!(r#"<tr class="{class}"><th>{name}{mark}</th>"#);
            for figure in &figures {
                let mut cell = figure.cell(metrics);
                let range = figure.range(metrics);
                if !range.is_empty() {
                    cell += &format!(r#"<span class="range">{range}</span>"#);
                }
                html += &format!(r#"<td data-label="{}">{cell}</td>"#, figure.heading);
            }
            html += "</tr>\n";
        }
        html += "</tbody>";
    }
    html += r#"</table></div><ul class="terms">"#;
    for figure in &figures {
        html += &format!(
            "<li><b>{}</b>: {}</li>",
            figure.heading,
            escape(figure.meaning)
        );
    }
    html + "</ul>"
}

fn series<'a>(outcome: &'a VariantResult) -> impl Iterator<Item = Series<'a>> {
    let setup = &outcome.variant.setup;
    outcome
        .results
        .iter()
        .map(move |metrics| Series { metrics, setup })
}

fn legend(all: &[Series]) -> String {
    let mut html = r#"<span class="key">All charts share their scales.</span>"#.to_owned();
    if all
        .iter()
        .any(|series| !series.setup.spike_span().is_empty())
    {
        html += r#" <span class="key"><i class="spike"></i>traffic spike</span>"#;
    }
    if all
        .iter()
        .any(|series| !series.setup.outage_span().is_empty())
    {
        html += r#" <span class="key"><i class="outage"></i>origin outage</span>"#;
    }
    format!(r#"<p class="aside legend">{html}</p>"#)
}

fn charts(report: &StudyReport) -> String {
    let mut charted = shown(report);
    if all_results(charted).count() > MOST_CHARTS {
        charted = std::slice::from_ref(report.featured);
    }
    let all: Vec<Series> = charted.iter().flat_map(series).collect();
    let axes = Axes::fitting(&all, &chart::OF_A_STRATEGY);
    let mut html = legend(&all);
    for outcome in charted {
        // Each run has a grid of its own, so that its strategies stay side by side.
        if report.detailed().is_none() {
            html += &format!(
                r#"<h3 class="run-name">{}</h3>"#,
                escape(&outcome.variant.label())
            );
        }
        html += r#"<div class="charts">"#;
        for series in series(outcome) {
            let (class, name) = marked_name(series.metrics, outcome);
            html += &format!(
                "<figure class=\"{class}\"><figcaption><h3>{name}</h3><p class=\"aside\">{}</p></figcaption>\n{}</figure>\n",
                escape(about(series.metrics)),
                axes.draw(series)
            );
        }
        html += "</div>";
    }
    html
}

fn about(metrics: &Measured) -> &'static str {
    Strategy::parse(metrics.name).map_or("", Strategy::about)
}

fn setup(report: &StudyReport) -> String {
    let featured = report.featured;
    let mut html = "<section><h2>What was simulated</h2>".to_owned();
    if report.results.len() > 1 {
        let label = escape(&featured.variant.label());
        html += &format!(r#"<p class="aside">This is the run with {label}.</p>"#);
    }
    html += "<dl>";
    for (heading, text) in describe::setup(&featured.variant.setup, report.study) {
        html += &format!("<dt>{heading}</dt><dd>{}</dd>\n", escape(&text));
    }
    html += "</dl>";
    if let Some(series) = series(featured).next() {
        let axes = Axes::fitting(&[series], &chart::TRAFFIC);
        html += &format!(r#"<div class="wide">{}</div>"#, axes.draw(series));
    }
    html + "</section>"
}

fn trace(report: &StudyReport) -> String {
    let Workload::Trace(trace) = &report.study.workload else {
        return String::new();
    };
    let found = escape(&describe::trace(trace));
    let mut html = format!(r#"<section><h2>The hottest keys</h2><p>{found}</p><ol class="keys">"#);
    for hot in trace.hottest.iter().take(MOST_HOT_KEYS) {
        html += &format!(
            "<li><code>{}</code> <span class=\"aside\">{}, {}</span></li>\n",
            escape(&excerpt(&hot.key, 120)),
            escape(&percent(hot.share)),
            count(hot.requests, "request")
        );
    }
    html + "</ol></section>"
}
