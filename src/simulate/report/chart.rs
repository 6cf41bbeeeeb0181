//! Small charts over time, on axes that every strategy shares.
//!
//! Only the marks are SVG, stretched to fit. The words are HTML, so they keep their size on a phone.

use std::ops::Range;
use std::time::Duration;

use super::words::{amount, escape, length, millis, percent, share};
use crate::simulate::metrics::{Measured, TimeSlice};
use crate::simulate::setup::Setup;
use crate::simulate::setup::{Nanos, nanos};

/// The width and the height of a drawing, in its own units.
const SIZE: f64 = 1000.0;
/// Whatever is above zero is drawn at least this high.
const LEAST_HEIGHT: f64 = 30.0;

/// Whether one peak is so far above another that the lower would look flat. `unit` is the least
/// value that matters.
pub fn needs_log_scale(peaks: &[f64], unit: f64) -> bool {
    let highest = peaks.iter().copied().fold(0.0, f64::max);
    peaks
        .iter()
        .any(|peak| *peak >= unit && highest > 10.0 * peak)
}

/// From 0 to 1. With a `log_unit` the scale is logarithmic, and that much is still plain to see.
pub fn height(value: f64, top: f64, log_unit: Option<f64>) -> f64 {
    match log_unit {
        Some(unit) => (4.0 * value / unit).ln_1p() / (4.0 * top / unit).ln_1p(),
        None => value / top,
    }
}

/// One thing that is charted.
pub struct Measure {
    label: &'static str,
    /// Its colour, in the style sheet.
    class: &'static str,
    /// It is given the moment and its length in seconds.
    value: fn(&TimeSlice, f64) -> f64,
    show: fn(f64) -> String,
    /// The axis reaches at least this far, so that a harmless value does not fill the chart.
    least_top: f64,
    /// The least value that matters.
    unit: f64,
}

pub static TRAFFIC: [Measure; 1] = [Measure {
    label: "Requests a second, smoothed",
    class: "traffic",
    value: |moment, seconds| moment.requests as f64 / seconds,
    show: amount,
    least_top: 0.0,
    unit: 1.0,
}];

pub static OF_A_STRATEGY: [Measure; 5] = [
    Measure {
        label: "Loads at once",
        class: "loads",
        value: |moment, _| moment.origin_peak as f64,
        show: amount,
        least_top: 0.0,
        unit: 1.0,
    },
    Measure {
        label: "Slowest request",
        class: "slowest",
        value: |moment, _| moment.max_ms,
        show: millis,
        least_top: 10.0,
        unit: 1.0,
    },
    Measure {
        label: "Failed or wrongly empty",
        class: "unserved",
        value: |moment, _| share(moment.failed + moment.wrongly_empty, moment.requests),
        show: percent,
        least_top: 0.01,
        unit: 0.001,
    },
    Measure {
        label: "Stale answers",
        class: "stale",
        value: |moment, _| share(moment.stale, moment.requests),
        show: percent,
        least_top: 0.01,
        unit: 0.001,
    },
    Measure {
        label: "Outdated answers",
        class: "outdated",
        value: |moment, _| share(moment.outdated, moment.requests),
        show: percent,
        least_top: 0.01,
        unit: 0.001,
    },
];

/// One strategy's run.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    pub metrics: &'a Measured,
    pub setup: &'a Setup,
}

impl Series<'_> {
    fn values(&self, measure: &Measure) -> impl Iterator<Item = f64> {
        let timeline = &self.metrics.timeline;
        let seconds = self.setup.duration.as_secs_f64() / timeline.len() as f64;
        timeline
            .iter()
            .map(move |moment| (measure.value)(moment, seconds))
    }

    fn peak(&self, measure: &Measure) -> f64 {
        self.values(measure).fold(0.0, f64::max)
    }
}

struct VerticalAxis {
    measure: &'static Measure,
    top: f64,
    log_unit: Option<f64>,
}

pub struct Axes {
    duration: Duration,
    /// One for each measure that is above zero somewhere.
    verticals: Vec<VerticalAxis>,
}

impl Axes {
    pub fn fitting(all: &[Series], measures: &'static [Measure]) -> Axes {
        let mut verticals = Vec::new();
        for measure in measures {
            let peaks: Vec<f64> = all.iter().map(|series| series.peak(measure)).collect();
            let highest = peaks.iter().copied().fold(0.0, f64::max);
            if highest > 0.0 {
                verticals.push(VerticalAxis {
                    measure,
                    top: highest.max(measure.least_top),
                    log_unit: needs_log_scale(&peaks, measure.unit).then_some(measure.unit),
                });
            }
        }
        let durations = all.iter().map(|series| series.setup.duration);
        Axes {
            duration: durations.max().unwrap_or_default(),
            verticals,
        }
    }

    fn x(&self, time: Nanos) -> f64 {
        (time as f64 / nanos(self.duration) as f64).min(1.0) * SIZE
    }

    fn shade(&self, class: &str, span: Range<Nanos>) -> String {
        let left = self.x(span.start);
        let width = self.x(span.end) - left;
        if width <= 0.0 {
            return String::new();
        }
        format!(r#"<rect class="{class}" x="{left:.1}" width="{width:.1}" height="{SIZE}"/>"#)
    }

    /// The outline of one step for each moment.
    fn steps(&self, series: Series, axis: &VerticalAxis) -> String {
        let step = self.x(nanos(series.setup.duration)) / series.metrics.timeline.len() as f64;
        let mut path = format!("M0 {SIZE}");
        let mut last_y = SIZE;
        let mut right = 0.0;
        for value in series.values(axis.measure) {
            let mut y = SIZE;
            if value > 0.0 {
                y -= (height(value, axis.top, axis.log_unit) * SIZE)
                    .max(LEAST_HEIGHT)
                    .round();
            }
            if y != last_y {
                path += &format!("H{right:.0}V{y}");
                last_y = y;
            }
            right += step;
        }
        path + &format!("H{right:.0}V{SIZE}Z")
    }

    fn strip(&self, series: Series, axis: &VerticalAxis) -> String {
        let measure = axis.measure;
        let scale = if axis.log_unit.is_some() {
            ", log scale"
        } else {
            ""
        };
        let Measure {
            label, class, show, ..
        } = measure;
        let peak = escape(&show(series.peak(measure)));
        let top_label = escape(&show(axis.top));
        let spike = self.shade("spike", series.setup.spike_span());
        let outage = self.shade("outage", series.setup.outage_span());
        let steps = self.steps(series, axis);
        format!(
            r#"<p class="measure">{label}{scale} <b>peak {peak}</b></p>
<div class="plot"><div class="y"><span>{top_label}</span><span>0</span></div><svg role="img" aria-label="{label} over time, peak {peak}" viewBox="0 0 {SIZE} {SIZE}" preserveAspectRatio="none">{spike}{outage}<path class="{class}" d="{steps}"/></svg></div>
"#
        )
    }

    /// A strip for each measure, above one axis of time.
    pub fn draw(&self, series: Series) -> String {
        let mut html = String::new();
        for axis in &self.verticals {
            html += &self.strip(series, axis);
        }
        let middle = length(self.duration / 2);
        let end = length(self.duration);
        html + &format!(
            r#"<div class="x"><span>0</span><span>{middle}</span><span>{end}</span></div>"#
        )
    }
}
