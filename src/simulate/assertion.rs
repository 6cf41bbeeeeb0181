//! `--assert 'logical.p99_ms<5'`.

use serde::Serialize;

use super::{Metrics, Strategy};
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

#[derive(Clone)]
enum Operand {
    Number(f64),
    Metric(Strategy, String),
}

#[derive(Clone)]
pub struct Assertion {
    text: String,
    sides: [Operand; 2],
    comparison: Comparison,
}

#[derive(Serialize)]
pub struct Checked {
    pub assertion: String,
    pub actual: f64,
    pub passed: bool,
}

fn numbers(metrics: &Metrics) -> Vec<(String, f64)> {
    let members = serde_json::to_value(metrics)
        .ok()
        .and_then(|value| value.as_object().cloned());
    members
        .into_iter()
        .flatten()
        .filter_map(|(name, value)| Some((name, value.as_f64()?)))
        .collect()
}

pub fn unknown_strategy(name: &str) -> Failure {
    let names = Strategy::ALL.map(|known| known.1);
    Failure::usage(format!("there is no strategy {}", excerpt(name, 40)))
        .fix(format!("choose from {}", names.join(", ")))
}

fn malformed() -> Failure {
    Failure::usage("not an assertion")
        .fix("write STRATEGY.METRIC, a comparison and a number, as in 'logical.p99_ms<5'")
}

impl Operand {
    fn parse(text: &str) -> Result<Operand, Failure> {
        if let Some(number) = text.parse::<f64>().ok().filter(|number| number.is_finite()) {
            return Ok(Operand::Number(number));
        }
        let (name, metric) = text.split_once('.').ok_or_else(malformed)?;
        let strategy = Strategy::named(name).ok_or_else(|| unknown_strategy(name))?;
        let known = numbers(&Metrics::default());
        let names = || known.iter().map(|(name, _)| name.as_str());
        if names().all(|name| name != metric) {
            let guess = nearest(metric, names())
                .map_or(String::new(), |name| format!("did you mean {name}? "));
            return Err(
                Failure::usage(format!("there is no metric {}", excerpt(metric, 40))).fix(format!(
                    "{guess}choose from {}",
                    names().collect::<Vec<_>>().join(", ")
                )),
            );
        }
        Ok(Operand::Metric(strategy, metric.to_owned()))
    }

    fn value(&self, results: &[Metrics]) -> f64 {
        match self {
            Operand::Number(number) => *number,
            Operand::Metric(strategy, metric) => {
                let own = results
                    .iter()
                    .filter(|metrics| metrics.name == strategy.name());
                own.flat_map(numbers)
                    .find(|(name, _)| name == metric)
                    .map_or(f64::NAN, |(_, value)| value)
            }
        }
    }
}

impl Assertion {
    pub fn parse(text: &str) -> Result<Assertion, Failure> {
        let split = COMPARISONS
            .iter()
            .find_map(|(sign, comparison)| Some((text.split_once(sign)?, *comparison)));
        let ((left, right), comparison) = split.ok_or_else(malformed)?;
        let sides = [Operand::parse(left.trim())?, Operand::parse(right.trim())?];
        if let Operand::Number(_) = sides[0] {
            return Err(malformed());
        }
        Ok(Assertion {
            text: text.trim().to_owned(),
            sides,
            comparison,
        })
    }

    /// Refuses one that speaks of a strategy that is not being run.
    pub fn fits(&self, strategies: &[Strategy]) -> Result<(), Failure> {
        self.sides.iter().try_for_each(|side| match side {
            Operand::Metric(strategy, _) if !strategies.contains(strategy) => {
                Err(Failure::usage(format!(
                    "--assert {} names a strategy that is not being run",
                    self.text
                ))
                .fix(format!("add {} to --strategy", strategy.name())))
            }
            _ => Ok(()),
        })
    }

    /// No assertion passes on an invalid run.
    pub fn check(&self, results: &[Metrics]) -> Checked {
        let [actual, bound] = [0, 1].map(|side| self.sides[side].value(results));
        let valid = results.iter().all(|metrics| metrics.valid != Some(false));
        Checked {
            assertion: self.text.clone(),
            actual,
            passed: valid && (self.comparison)(&actual, &bound),
        }
    }
}
