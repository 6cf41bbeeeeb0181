//! Under `--vary` and `--find-max`: a metric against the setting, with a line for each strategy and
//! the limit marked. As in `chart`, only the marks are SVG.

use super::summary::StudyReport;
use super::words::{amount, escape};
use crate::simulate::metrics::{METRICS, Measured, Metric};
use crate::simulate::strategy::Strategy;
use crate::simulate::study::VariantResult;

const MOST_CHARTS: usize = 12;
/// More labels would collide on a phone.
const MOST_TICKS: usize = 5;
/// Charted when nothing is asserted.
const USUAL_METRICS: [&str; 2] = ["origin_peak", "p99_ms"];
/// The share of each side, in percent, that is left free around the marks.
const MARGIN: f64 = 6.0;

/// Places values between 0 and 1.
#[derive(Clone, Copy)]
struct AxisScale {
    low: f64,
    high: f64,
    is_log: bool,
}

impl AxisScale {
    /// Logarithmic if the values span more than a factor of 20. Zero then lies at the foot.
    fn fitting(values: &[f64]) -> AxisScale {
        let high = values.iter().copied().fold(0.0, f64::max);
        let least = values
            .iter()
            .copied()
            .filter(|value| *value > 0.0)
            .fold(high, f64::min);
        if high > 20.0 * least {
            let low = if values.contains(&0.0) {
                least / 4.0
            } else {
                least
            };
            return AxisScale {
                low,
                high,
                is_log: true,
            };
        }
        let high = if high > 0.0 { high } else { 1.0 };
        AxisScale {
            low: 0.0,
            high,
            is_log: false,
        }
    }

    fn place(self, value: f64) -> f64 {
        if self.high <= self.low {
            return 0.5;
        }
        if self.is_log {
            return (value.max(self.low) / self.low).ln() / (self.high / self.low).ln();
        }
        (value / self.high).max(0.0)
    }

    fn ticks(self) -> Vec<f64> {
        if !self.is_log {
            return vec![0.0, self.high / 2.0, self.high];
        }
        let powers = self.low.log10().ceil() as i32..=self.high.log10().floor() as i32;
        let step = powers.clone().count().div_ceil(MOST_TICKS).max(1);
        powers
            .step_by(step)
            .map(|power| 10f64.powi(power))
            .collect()
    }
}

fn across(place: f64) -> f64 {
    MARGIN + place * (100.0 - 2.0 * MARGIN)
}

fn down(place: f64) -> f64 {
    100.0 - across(place)
}

/// The runs of one chart, each with its place from left to right.
struct SweptRuns<'a> {
    setting: String,
    /// The other settings that are varied, which are the same in all these runs.
    fixed: String,
    runs: Vec<(f64, &'a VariantResult)>,
    ticks: Vec<(f64, String)>,
    /// The place of the value that `--find-max` found.
    found: Option<f64>,
}

/// Evenly spaced, along the setting with the most values.
fn varied_runs(results: &[VariantResult]) -> Vec<SweptRuns<'_>> {
    let values = |index: usize| {
        let mut values: Vec<&String> = Vec::new();
        for result in results {
            let (_, value) = &result.variant.varied[index];
            if !values.contains(&value) {
                values.push(value);
            }
        }
        values
    };
    let settings = 0..results[0].variant.varied.len();
    let Some(along) = settings.rev().max_by_key(|index| values(*index).len()) else {
        return Vec::new();
    };
    let values = values(along);
    let place = |index: usize| index as f64 / (values.len() - 1).max(1) as f64;
    let labelled = values
        .iter()
        .enumerate()
        .step_by(values.len().div_ceil(MOST_TICKS));
    let ticks: Vec<(f64, String)> = labelled
        .map(|(index, value)| (place(index), value.to_string()))
        .collect();

    let mut charts: Vec<SweptRuns> = Vec::new();
    for result in results {
        let mut others = result.variant.varied.clone();
        let (setting, value) = others.remove(along);
        let fixed: String = others
            .iter()
            .map(|(name, value)| format!(", {name}={value}"))
            .collect();
        let index = values
            .iter()
            .position(|other| **other == value)
            .unwrap_or(0);
        let run = (place(index), result);
        match charts.iter_mut().find(|chart| chart.fixed == fixed) {
            Some(chart) => chart.runs.push(run),
            None => charts.push(SweptRuns {
                setting,
                fixed,
                runs: vec![run],
                ticks: ticks.clone(),
                found: None,
            }),
        }
    }
    charts
}

fn swept_runs<'a>(report: &StudyReport<'a>) -> Vec<SweptRuns<'a>> {
    let Some(found) = report.found else {
        return varied_runs(report.results);
    };
    let [low, high] = found.tried;
    let scale = AxisScale {
        low,
        high,
        is_log: true,
    };
    let placed =
        |result: &'a VariantResult| (scale.place(found.setting.of(&result.variant.setup)), result);
    let mut runs: Vec<(f64, &VariantResult)> = report.results.iter().map(placed).collect();
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut ticks = scale.ticks();
    ticks.retain(|tick| (0.2..0.8).contains(&scale.place(*tick)));
    ticks.extend(found.tried);
    vec![SweptRuns {
        setting: found.setting.name().to_owned(),
        fixed: String::new(),
        runs,
        ticks: ticks
            .iter()
            .map(|tick| (scale.place(*tick), amount(*tick)))
            .collect(),
        found: found.bracket.value.map(|value| scale.place(value)),
    }]
}

/// What an assertion was decided by, which over several seeds is the worst. Otherwise the median.
fn value(metric: Metric, measured: &Measured, result: &VariantResult) -> f64 {
    let mut checks = result.checks_of(measured.name);
    let check = checks.find(|check| check.metric == metric.name);
    check.map_or((metric.get)(measured), |check| check.actual)
}

fn line_class(strategy: Strategy) -> String {
    format!("line line-{}", strategy.name())
}

fn chart(swept: &SweptRuns, metric: Metric, report: &StudyReport) -> String {
    let assertions = report.study.assertions.iter();
    let own = assertions.filter(|each| each.metric().name == metric.name);
    let limits: Vec<(f64, &str)> = own
        .filter_map(|each| Some((each.number()?, each.text.as_str())))
        .collect();
    // All runs count, so that the charts of one metric share their scale.
    let mut values: Vec<f64> = limits.iter().map(|(limit, _)| *limit).collect();
    for result in report.results {
        values.extend(
            result
                .results
                .iter()
                .map(|each| value(metric, each, result)),
        );
    }
    let scale = AxisScale::fitting(&values);

    let mut marks = String::new();
    let mut labels = String::new();
    for tick in scale.ticks() {
        let y = down(scale.place(tick));
        marks += &format!(r#"<path class="grid" d="M0 {y:.1}H100"/>"#);
        labels += &format!(
            r#"<span class="y-tick" style="top:{y:.1}%">{}</span>"#,
            amount(tick)
        );
    }
    for (place, text) in &swept.ticks {
        let x = across(*place);
        labels += &format!(
            r#"<span class="x-tick" style="left:{x:.1}%">{}</span>"#,
            escape(text)
        );
    }
    if let Some(place) = swept.found {
        marks += &format!(r#"<path class="found" d="M{:.1} 0V100"/>"#, across(place));
    }
    for (limit, text) in limits {
        let y = down(scale.place(limit));
        marks += &format!(r#"<path class="limit" d="M0 {y:.1}H100"/>"#);
        labels += &format!(
            r#"<span class="limit-name" style="top:{y:.1}%">{}</span>"#,
            escape(text)
        );
    }
    for &strategy in &report.study.strategies {
        let mut points = Vec::new();
        for (place, result) in &swept.runs {
            if let Some(measured) = result
                .results
                .iter()
                .find(|each| each.name == strategy.name())
            {
                let y = down(scale.place(value(metric, measured, result)));
                points.push(format!("{:.1} {y:.1}", across(*place)));
            }
        }
        let class = line_class(strategy);
        let dots: String = points.iter().map(|point| format!("M{point}h0")).collect();
        let line = points.join(" ");
        marks += &format!(
            r#"<polyline class="{class}" points="{line}"/><path class="{class} dots" d="{dots}"/>"#
        );
    }
    let title = escape(&format!(
        "{} against {}{}",
        metric.name, swept.setting, swept.fixed
    ));
    let note = if scale.is_log {
        " <small>log scale</small>"
    } else {
        ""
    };
    format!(
        r#"<figure><figcaption><h3>{title}{note}</h3></figcaption><div class="sweep"><svg role="img" aria-label="{title}" viewBox="0 0 100 100" preserveAspectRatio="none">{marks}</svg>{labels}</div></figure>
"#
    )
}

/// Empty unless there are several runs.
pub fn section(report: &StudyReport) -> String {
    if report.results.len() < 2 {
        return String::new();
    }
    let assertions = &report.study.assertions;
    let is_charted = |metric: &&Metric| match assertions[..] {
        [] => USUAL_METRICS.contains(&metric.name),
        _ => assertions
            .iter()
            .any(|each| each.metric().name == metric.name),
    };
    let all_swept = swept_runs(report);
    let mut charts = Vec::new();
    for metric in METRICS.iter().filter(is_charted) {
        charts.extend(all_swept.iter().map(|swept| chart(swept, *metric, report)));
    }

    let key = |class: &str, name: &str| {
        format!(
            r#"<span class="key"><svg viewBox="0 0 30 10"><path class="{class}" d="M0 5H30"/></svg>{name}</span> "#
        )
    };
    let strategies = report.study.strategies.iter();
    let mut legend: String = strategies
        .map(|each| key(&line_class(*each), each.name()))
        .collect();
    if report
        .found
        .is_some_and(|found| found.bracket.value.is_some())
    {
        legend += &key("found", "the most that passes");
    }
    if charts.len() > MOST_CHARTS {
        legend += &format!(
            "These are the first {MOST_CHARTS} of {} charts.",
            charts.len()
        );
        charts.truncate(MOST_CHARTS);
    }
    let charts = charts.concat();
    format!(
        r#"<h2>Across the runs</h2><p class="aside legend">{legend}</p><div class="sweeps">{charts}</div>"#
    )
}
