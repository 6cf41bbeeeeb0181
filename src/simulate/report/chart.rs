//! Small charts over time, on axes that every strategy shares.
//!
//! Only the marks are SVG, stretched to fit. The words are HTML, so they keep their size on a phone.

use std::ops::Range;
use std::time::Duration;

use super::words::{amount, escape, length, millis, percent, share};
use crate::simulate::metrics::{Metrics, Moment};
use crate::simulate::setup::Setup;
use crate::simulate::units::{Time, nanos};

/// The width and the height of a drawing, in its own units.
const SIZE: f64 = 1000.0;
/// Whatever is above zero is drawn at least this high.
const LEAST_HEIGHT: f64 = 30.0;

/// One thing that is charted.
pub struct Measure {
    label: &'static str,
    /// Its colour, in the style sheet.
    class: &'static str,
    /// It is given the moment and its length in seconds.
    value: fn(&Moment, f64) -> f64,
    show: fn(f64) -> String,
    /// The axis reaches at least this far, so that a harmless value does not fill the chart.
    least_top: f64,
}

pub static TRAFFIC: [Measure; 1] = [Measure {
    label: "Requests a second, smoothed",
    class: "traffic",
    value: |moment, seconds| moment.requests as f64 / seconds,
    show: amount,
    least_top: 0.0,
}];

pub static OF_A_STRATEGY: [Measure; 5] = [
    Measure {
        label: "Loads at once",
        class: "loads",
        value: |moment, _| moment.origin_peak as f64,
        show: amount,
        least_top: 0.0,
    },
    Measure {
        label: "Slowest request",
        class: "slowest",
        value: |moment, _| moment.max_ms,
        show: millis,
        least_top: 10.0,
    },
    Measure {
        label: "Failed or wrongly empty",
        class: "unserved",
        value: |moment, _| share(moment.failed + moment.wrongly_empty, moment.requests),
        show: percent,
        least_top: 0.01,
    },
    Measure {
        label: "Stale answers",
        class: "stale",
        value: |moment, _| share(moment.stale, moment.requests),
        show: percent,
        least_top: 0.01,
    },
    Measure {
        label: "Outdated answers",
        class: "outdated",
        value: |moment, _| share(moment.outdated, moment.requests),
        show: percent,
        least_top: 0.01,
    },
];

/// One strategy's run.
#[derive(Clone, Copy)]
pub struct Series<'a> {
    pub metrics: &'a Metrics,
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

pub struct Axes {
    duration: Duration,
    /// Each measure that is above zero somewhere, with the top of its axis.
    tops: Vec<(&'static Measure, f64)>,
}

impl Axes {
    pub fn fitting(all: &[Series], measures: &'static [Measure]) -> Axes {
        let mut tops = Vec::new();
        for measure in measures {
            let peaks = all.iter().map(|series| series.peak(measure));
            let highest = peaks.fold(0.0, f64::max);
            if highest > 0.0 {
                tops.push((measure, highest.max(measure.least_top)));
            }
        }
        let durations = all.iter().map(|series| series.setup.duration);
        Axes {
            duration: durations.max().unwrap_or_default(),
            tops,
        }
    }

    fn x(&self, time: Time) -> f64 {
        (time as f64 / nanos(self.duration) as f64).min(1.0) * SIZE
    }

    fn shade(&self, class: &str, span: Range<Time>) -> String {
        let left = self.x(span.start);
        let width = self.x(span.end) - left;
        if width <= 0.0 {
            return String::new();
        }
        format!(r#"<rect class="{class}" x="{left:.1}" width="{width:.1}" height="{SIZE}"/>"#)
    }

    /// The outline of one step for each moment.
    fn steps(&self, series: Series, measure: &Measure, top: f64) -> String {
        let step = self.x(nanos(series.setup.duration)) / series.metrics.timeline.len() as f64;
        let mut path = format!("M0 {SIZE}");
        let mut last_y = SIZE;
        let mut right = 0.0;
        for value in series.values(measure) {
            let mut y = SIZE;
            if value > 0.0 {
                y -= (value / top * SIZE).max(LEAST_HEIGHT).round();
            }
            if y != last_y {
                path += &format!("H{right:.0}V{y}");
                last_y = y;
            }
            right += step;
        }
        path + &format!("H{right:.0}V{SIZE}Z")
    }

    fn strip(&self, series: Series, measure: &Measure, top: f64) -> String {
        let Measure {
            label, class, show, ..
        } = measure;
        let peak = escape(&show(series.peak(measure)));
        let top_label = escape(&show(top));
        let spike = self.shade("spike", series.setup.spike_span());
        let outage = self.shade("outage", series.setup.outage_span());
        let steps = self.steps(series, measure, top);
        format!(
            r#"<p class="measure">{label} <b>peak {peak}</b></p>
<div class="plot"><div class="y"><span>{top_label}</span><span>0</span></div><svg role="img" aria-label="{label} over time, peak {peak}" viewBox="0 0 {SIZE} {SIZE}" preserveAspectRatio="none">{spike}{outage}<path class="{class}" d="{steps}"/></svg></div>
"#
        )
    }

    /// A strip for each measure, above one axis of time.
    pub fn draw(&self, series: Series) -> String {
        let mut html = String::new();
        for (measure, top) in &self.tops {
            html += &self.strip(series, measure, *top);
        }
        let middle = length(self.duration / 2);
        let end = length(self.duration);
        html + &format!(
            r#"<div class="x"><span>0</span><span>{middle}</span><span>{end}</span></div>"#
        )
    }
}
