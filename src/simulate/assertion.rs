//! `--assert 'logical.p99_ms<5'`.

use serde::Serialize;

use super::metrics::Metrics;
use super::strategy::Strategy;
use crate::error::Failure;
use crate::text::{excerpt, nearest};

type Comparison = fn(&f64, &f64) -> bool;

/// The longer spellings come first.
const COMPARISONS: [(&str, Comparison); 7] = [
    ("<=", f64::le),
    (">=", f64::ge),
    ("==", f64::eq),
    ("!=", f64::ne),
    ("<", f64::lt),
    (">", f64::gt),
    ("=", f64::eq),
];

/// One figure of one strategy, such as `logical.p99_ms`.
#[derive(Clone)]
struct Figure {
    strategy: Strategy,
    metric: String,
}

#[derive(Clone)]
enum Bound {
    Number(f64),
    Figure(Figure),
}

#[derive(Clone)]
pub struct Assertion {
    pub text: String,
    figure: Figure,
    comparison: Comparison,
    bound: Bound,
}

#[derive(Serialize)]
pub struct Checked {
    pub assertion: String,
    pub actual: f64,
    pub passed: bool,
    #[serde(skip)]
    pub strategy: Strategy,
    #[serde(skip)]
    requests: u64,
}

impl Checked {
    /// The assertion, with what was found.
    pub fn text(&self) -> String {
        if self.requests == 0 {
            return format!("{} (no request arrived)", self.assertion);
        }
        format!("{} (it is {})", self.assertion, self.actual)
    }
}

/// The numeric members, by their names in JSON.
fn numbers(metrics: &Metrics) -> Vec<(String, f64)> {
    let Ok(serde_json::Value::Object(members)) = serde_json::to_value(metrics) else {
        return Vec::new();
    };
    members
        .into_iter()
        .filter_map(|(name, value)| Some((name, value.as_f64()?)))
        .collect()
}

fn malformed() -> Failure {
    Failure::usage("not an assertion")
        .fix("write STRATEGY.METRIC, a comparison and a number, as in 'logical.p99_ms<5'")
}

fn finite(text: &str) -> Option<f64> {
    text.parse::<f64>().ok().filter(|number| number.is_finite())
}

impl Figure {
    fn parse(text: &str) -> Result<Figure, Failure> {
        let (name, metric) = text.split_once('.').ok_or_else(malformed)?;
        let strategy = Strategy::parse(name)?;
        let known = numbers(&Metrics::default());
        let names: Vec<&str> = known.iter().map(|(name, _)| name.as_str()).collect();
        if !names.contains(&metric) {
            let mut fix = format!("choose from {}", names.join(", "));
            if let Some(guess) = nearest(metric, names) {
                fix = format!("did you mean {guess}? {fix}");
            }
            let message = format!("there is no metric {}", excerpt(metric, 40));
            return Err(Failure::usage(message).fix(fix));
        }
        Ok(Figure {
            strategy,
            metric: metric.to_owned(),
        })
    }

    fn value(&self, results: &[Metrics]) -> f64 {
        results
            .iter()
            .filter(|metrics| metrics.name == self.strategy.name())
            .flat_map(numbers)
            .find(|(name, _)| *name == self.metric)
            .map_or(f64::NAN, |(_, value)| value)
    }
}

impl Assertion {
    pub fn parse(text: &str) -> Result<Assertion, Failure> {
        let split = COMPARISONS
            .iter()
            .find_map(|(sign, comparison)| Some((text.split_once(sign)?, *comparison)));
        let ((left, right), comparison) = split.ok_or_else(malformed)?;
        if finite(left.trim()).is_some() {
            return Err(malformed());
        }
        let figure = Figure::parse(left.trim())?;
        let bound = match finite(right.trim()) {
            Some(number) => Bound::Number(number),
            None => Bound::Figure(Figure::parse(right.trim())?),
        };
        Ok(Assertion {
            text: text.trim().to_owned(),
            figure,
            comparison,
            bound,
        })
    }

    /// Refuses one that speaks of a strategy that is not being run.
    pub fn fits(&self, strategies: &[Strategy]) -> Result<(), Failure> {
        let mut named = vec![self.figure.strategy];
        if let Bound::Figure(figure) = &self.bound {
            named.push(figure.strategy);
        }
        let Some(absent) = named.iter().find(|named| !strategies.contains(named)) else {
            return Ok(());
        };
        let message = format!(
            "--assert {} names a strategy that is not being run",
            self.text
        );
        Err(Failure::usage(message).fix(format!("add {} to --strategy", absent.name())))
    }

    /// No assertion passes on an invalid run, or on one without requests: neither shows anything.
    pub fn check(&self, results: &[Metrics]) -> Checked {
        let actual = self.figure.value(results);
        let bound = match &self.bound {
            Bound::Number(number) => *number,
            Bound::Figure(figure) => figure.value(results),
        };
        let valid = results.iter().all(|metrics| metrics.valid != Some(false));
        let requests = results.first().map_or(0, |metrics| metrics.requests);
        Checked {
            assertion: self.text.clone(),
            actual,
            passed: valid && requests > 0 && (self.comparison)(&actual, &bound),
            strategy: self.figure.strategy,
            requests,
        }
    }
}
