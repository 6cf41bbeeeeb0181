//! A simulation as one page that needs no network and runs no script.

use anyhow::Result;
use plotters::prelude::*;

use super::comparison;
use crate::simulate::assertion::Checked;
use crate::simulate::{Metrics, Moment};

const STYLE: &str = include_str!("report.css");
const SIZE: (u32, u32) = (480, 290);
/// Okabe and Ito's palette, which people with colour blindness can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(213, 94, 0),
    RGBColor(0, 114, 178),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(153, 153, 153),
];

pub struct Page<'a> {
    pub title: String,
    pub verdict: Vec<String>,
    pub results: &'a [Metrics],
    pub checked: &'a [Checked],
    pub command: String,
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

fn each<T>(items: impl IntoIterator<Item = T>, html: impl Fn(T) -> String) -> String {
    items.into_iter().map(html).collect()
}

pub fn render(page: &Page) -> Result<String> {
    let results = page.results;
    let over_time = |value: fn(&Moment) -> f64| {
        let line = |metrics: &Metrics| {
            metrics
                .timeline
                .iter()
                .map(|moment| (moment.at_ms / 1000.0, value(moment)))
                .collect()
        };
        plot(results.iter().map(line).collect(), "seconds", &short)
    };
    // Each further nine is one step along the axis.
    let nines = |metrics: &Metrics| {
        metrics
            .percentiles
            .iter()
            .map(|p| (2.0 - (100.0 - p.percent).log10(), p.ms))
            .collect()
    };
    let percent = |nines: &f64| format!("{}%", short(&(100.0 - 10f64.powf(2.0 - nines))));
    let charts = [
        (
            "Loads at once on the origin",
            over_time(|moment| moment.origin_peak as f64)?,
        ),
        ("Slowest request, ms", over_time(|moment| moment.max_ms)?),
        (
            "Stalest answer, ms past its expiry",
            over_time(|moment| moment.max_stale_ms)?,
        ),
        (
            "Latency by percentile, ms",
            plot(
                results.iter().map(nines).collect(),
                "share of requests",
                &percent,
            )?,
        ),
    ];
    let legend = each(
        results.iter().zip(COLOURS),
        |(metrics, RGBColor(r, g, b))| {
            format!(
                r#"<span><i style="background:rgb({r},{g},{b})"></i>{}</span>"#,
                metrics.name
            )
        },
    );
    let figures = each(charts, |(caption, svg)| {
        format!(
            "<figure><figcaption>{caption}</figcaption>{svg}<p class=\"legend\">{legend}</p></figure>\n"
        )
    });
    let head = each(results, |metrics| format!("<th>{}</th>", metrics.name));
    let rows = each(comparison::rows(results), |(label, cells)| {
        format!(
            "<tr><th>{label}</th>{}</tr>\n",
            each(cells, |cell| format!("<td>{}</td>", escape(&cell)))
        )
    });
    let invalid = results.iter().any(|metrics| metrics.valid == Some(false));
    let invalid = if invalid {
        r#"<p class="failed">This live run is invalid: the generator fell behind.</p>"#
    } else {
        ""
    };
    let verdict = each(&page.verdict, |sentence| {
        format!("<li>{}</li>\n", escape(sentence))
    });
    let checked = each(page.checked, |check| {
        let word = if check.passed { "passed" } else { "failed" };
        format!(
            "<p class=\"{word}\">{word}: <code>{}</code> (it is {})</p>\n",
            escape(&check.assertion),
            check.actual
        )
    });
    let (title, command) = (escape(&page.title), escape(&page.command));
    Ok(format!(
        r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><style>{STYLE}</style></head>
<body><h1>Cache strategies compared</h1><p>{title}</p>{invalid}
<h2>Verdict</h2><ul>{verdict}</ul>{checked}
<h2>Figures</h2><div class="table"><table><tr><th></th>{head}</tr>
{rows}</table></div>
<h2>Charts</h2><p>Each step up a vertical axis is a factor of ten.</p><div class="charts">{figures}</div>
<h2>To reproduce</h2><pre>{command}</pre></body></html>
"#
    ))
}

fn short(value: &f64) -> String {
    format!("{value:.2}")
        .trim_end_matches('0')
        .trim_end_matches('.')
        .to_owned()
}

/// Logarithmic, because one strategy's figures are often hundreds of times another's, with a step
/// of its own for zero.
fn plot(
    lines: Vec<Vec<(f64, f64)>>,
    x_name: &str,
    x_label: &dyn Fn(&f64) -> String,
) -> Result<String> {
    let points = || lines.iter().flatten();
    let powers = || {
        points()
            .filter(|point| point.1 > 0.0)
            .map(|point| point.1.log10())
    };
    let zero = powers().reduce(f64::min).map_or(0.0, f64::floor) - 1.0;
    let top = powers()
        .reduce(f64::max)
        .map_or(0.0, f64::ceil)
        .max(zero + 2.0);
    let right = points().map(|point| point.0).fold(1e-6, f64::max);
    let y_label = |power: &f64| match 10f64.powf(*power) {
        _ if power.fract() != 0.0 => String::new(),
        _ if *power <= zero => "0".to_owned(),
        value @ 1e6.. => format!("{}M", short(&(value / 1e6))),
        value @ 1e4.. => format!("{}k", short(&(value / 1e3))),
        value => value.to_string(),
    };

    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area);
        chart
            .margin(10)
            .margin_right(28)
            .x_label_area_size(46)
            .y_label_area_size(48);
        let mut chart = chart.build_cartesian_2d(0.0..right * 1.001, zero - 0.1..top + 0.1)?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .bold_line_style(RGBColor(226, 226, 226))
            .label_style(("sans-serif", 18));
        mesh.x_labels(6)
            .y_labels((top - zero) as usize + 2)
            .x_desc(x_name);
        mesh.x_label_formatter(x_label)
            .y_label_formatter(&y_label)
            .draw()?;
        // Later lines are thinner, so that equal ones can all be seen.
        for (index, (line, colour)) in lines.iter().zip(COLOURS).enumerate() {
            let line = line.iter().map(|(x, y)| (*x, y.log10().max(zero)));
            chart.draw_series(LineSeries::new(
                line,
                colour.stroke_width(4u32.saturating_sub(index as u32).max(2)),
            ))?;
        }
        area.present()?;
    }
    Ok(svg)
}
