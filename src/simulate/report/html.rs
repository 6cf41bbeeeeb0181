//! A report as one page that needs no network and runs no script.

use super::chart::{self, Axes, Series};
use super::choice::recommended;
use super::contents::Report;
use super::describe;
use super::figures::{self, Room};
use super::words::{escape, percent};
use crate::simulate::metrics::Metrics;
use crate::simulate::strategy::Strategy;
use crate::simulate::study::{Outcome, all_results};
use crate::simulate::workload::Workload;
use crate::text::{count, excerpt};

const STYLE: &str = include_str!("page.css");
/// Past this many charts, only the featured run is charted.
const MOST_CHARTS: usize = 18;
const MOST_HOT_KEYS: usize = 20;

pub fn render(report: &Report) -> String {
    let title = escape(&report.title);
    let name = escape(&report.study.name);
    let [advice, cost] = report.verdict.each_ref().map(|sentence| escape(sentence));
    let assertions = assertions(report);
    let table = table(report);
    let charts = charts(report);
    let setup = setup(report);
    let trace = trace(report);
    let command = escape(&report.study.command);
    format!(
        r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Cache strategies: {name}</title><style>{STYLE}</style></head>
<body><h1>Cache strategies compared</h1><p class="aside">{title}</p>
<p class="verdict"><strong>{advice}</strong> {cost}</p>
{assertions}
<h2>Figures</h2>{table}
<h2>Over time</h2>{charts}
{setup}{trace}
<section><h2>To run it again</h2><pre>{command}</pre></section></body></html>
"#
    )
}

fn pass_word(passed: bool) -> &'static str {
    if passed { "passed" } else { "failed" }
}

/// With several runs, the table has each one's assertions.
fn assertions(report: &Report) -> String {
    let [only] = report.outcomes else {
        return String::new();
    };
    format!("<p>{}</p>", checks(only))
}

fn checks(outcome: &Outcome) -> String {
    let mut html = String::new();
    for each in &outcome.checked {
        let word = pass_word(each.passed);
        let text = escape(&each.text());
        html += &format!(r#"<span class="check {word}">{word}: {text}</span>"#);
    }
    html
}

fn is_recommended(metrics: &Metrics, outcome: &Outcome) -> bool {
    outcome.results.len() > 1 && recommended(outcome).is_some_and(|best| best.name == metrics.name)
}

/// The class of its row or chart, and its name with a mark that survives a grey printer.
fn marked_name(metrics: &Metrics, outcome: &Outcome) -> (&'static str, String) {
    if is_recommended(metrics, outcome) {
        return ("best", format!("{} <small>★ best</small>", metrics.name));
    }
    ("other", metrics.name.to_owned())
}

fn table(report: &Report) -> String {
    let results: Vec<&Metrics> = all_results(report.outcomes).collect();
    let figures = figures::shown(&results, Room::Wide);
    let mut html = r#"<div class="table"><table><thead><tr><th>strategy</th>"#.to_owned();
    for figure in &figures {
        html += &format!("<th>{}</th>", figure.heading);
    }
    html += "</tr></thead>\n";
    for outcome in report.outcomes {
        html += "<tbody>";
        if report.outcomes.len() > 1 {
            let columns = figures.len() + 1;
            let label = escape(&outcome.variant.label());
            let checks = checks(outcome);
            html +=
                &format!(r#"<tr class="run"><th colspan="{columns}">{label} {checks}</th></tr>"#);
        }
        for metrics in &outcome.results {
            let (class, name) = marked_name(metrics, outcome);
            html += &format!(r#"<tr class="{class}"><th>{name}</th>"#);
            for figure in &figures {
                let cell = figure.cell(metrics);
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

fn series<'a>(outcome: &'a Outcome) -> impl Iterator<Item = Series<'a>> {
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

fn charts(report: &Report) -> String {
    let mut charted = report.outcomes;
    if all_results(charted).count() > MOST_CHARTS {
        charted = std::slice::from_ref(report.featured);
    }
    let all: Vec<Series> = charted.iter().flat_map(series).collect();
    let axes = Axes::fitting(&all, &chart::OF_A_STRATEGY);
    let mut html = legend(&all);
    html += r#"<div class="charts">"#;
    for outcome in charted {
        for series in series(outcome) {
            let (class, name) = marked_name(series.metrics, outcome);
            let note = if report.study.is_varied() {
                outcome.variant.label()
            } else {
                about(series.metrics).to_owned()
            };
            html += &format!(
                "<figure class=\"{class}\"><figcaption><h3>{name}</h3><p class=\"aside\">{}</p></figcaption>\n{}</figure>\n",
                escape(&note),
                axes.draw(series)
            );
        }
    }
    html + "</div>"
}

fn about(metrics: &Metrics) -> &'static str {
    Strategy::parse(metrics.name).map_or("", Strategy::about)
}

fn setup(report: &Report) -> String {
    let featured = report.featured;
    let mut html = "<section><h2>What was simulated</h2>".to_owned();
    if report.outcomes.len() > 1 {
        let label = escape(&featured.variant.label());
        html += &format!(r#"<p class="aside">This is the run with {label}.</p>"#);
    }
    html += "<dl>";
    for (heading, text) in describe::setup(&featured.variant.setup, report.study) {
        html += &format!("<dt>{heading}</dt><dd>{}</dd>\n", escape(&text));
    }
    if report.study.is_varied() {
        for metrics in &featured.results {
            html += &format!(
                "<dt>{}</dt><dd>{}</dd>\n",
                metrics.name,
                escape(about(metrics))
            );
        }
    }
    html += "</dl>";
    if let Some(series) = series(featured).next() {
        let axes = Axes::fitting(&[series], &chart::TRAFFIC);
        html += &format!(r#"<div class="wide">{}</div>"#, axes.draw(series));
    }
    html + "</section>"
}

fn trace(report: &Report) -> String {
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
