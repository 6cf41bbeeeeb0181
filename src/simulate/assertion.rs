//! `--assert 'logical.p99_ms<5'`, which holds one strategy to a limit, and `--assert 'p99_ms<5'`, a
//! requirement that holds each strategy to it.

use serde::Serialize;

use super::metrics::{METRICS, Measured, Metric, SeedResult};
use super::strategy::Strategy;
use crate::error::Failure;
use crate::text::{excerpt, nearest};

type Comparator = fn(&f64, &f64) -> bool;

/// The longer spellings come first.
const COMPARATORS: [(&str, Comparator); 7] = [
    ("<=", f64::le),
    (">=", f64::ge),
    ("==", f64::eq),
    ("!=", f64::ne),
    ("<", f64::lt),
    (">", f64::gt),
    ("=", f64::eq),
];

/// `logical.p99_ms`, or `p99_ms` for that of the strategy being checked.
#[derive(Clone)]
struct Operand {
    strategy: Option<Strategy>,
    metric: Metric,
}

#[derive(Clone)]
enum Bound {
    Number(f64),
    Operand(Operand),
}

#[derive(Clone)]
pub struct Assertion {
    pub text: String,
    left: Operand,
    sign: &'static str,
    comparator: Comparator,
    bound: Bound,
}

/// One assertion on one strategy, over all seeds.
#[derive(Serialize)]
pub struct CheckedAssertion {
    pub assertion: String,
    pub strategy: &'static str,
    /// In the seed that did worst, as `limit` is.
    pub actual: f64,
    pub limit: f64,
    pub passed: bool,
    pub failed_seeds: Vec<u64>,
    #[serde(skip)]
    pub metric: &'static str,
    /// The assertion without its strategy, in one spelling.
    #[serde(skip)]
    pub condition: String,
    #[serde(skip)]
    pub is_requirement: bool,
    #[serde(skip)]
    pub has_requests: bool,
}

impl CheckedAssertion {
    /// The assertion, with what was found.
    pub fn text(&self) -> String {
        if !self.has_requests {
            return format!("{} (no request arrived)", self.assertion);
        }
        if self.is_requirement {
            return format!("{} ({} has {})", self.assertion, self.strategy, self.actual);
        }
        format!("{} (it is {})", self.assertion, self.actual)
    }
}

fn malformed() -> Failure {
    Failure::usage("not an assertion")
        .fix("write a metric, a comparison and a number, as in 'p99_ms<5' or 'logical.p99_ms<5'")
}

fn finite(text: &str) -> Option<f64> {
    text.parse::<f64>().ok().filter(|number| number.is_finite())
}

impl Operand {
    fn parse(text: &str) -> Result<Operand, Failure> {
        if !text.starts_with(char::is_alphabetic) {
            return Err(malformed());
        }
        let (strategy, name) = match text.split_once('.') {
            Some((strategy, name)) => (Some(Strategy::parse(strategy)?), name),
            None => (None, text),
        };
        if let Some(&metric) = METRICS.iter().find(|metric| metric.name == name) {
            return Ok(Operand { strategy, metric });
        }
        let names: Vec<&str> = METRICS.iter().map(|metric| metric.name).collect();
        let mut fix = format!("choose from {}", names.join(", "));
        if let Some(guess) = nearest(name, names) {
            fix = format!("did you mean {guess}? {fix}");
        }
        Err(Failure::usage(format!("there is no metric {}", excerpt(name, 40))).fix(fix))
    }

    fn value(&self, checked: Strategy, results: &[Measured]) -> Option<f64> {
        let name = self.strategy.unwrap_or(checked).name();
        let measured = results.iter().find(|measured| measured.name == name)?;
        Some((self.metric.get)(measured))
    }
}

impl Assertion {
    pub fn parse(text: &str) -> Result<Assertion, Failure> {
        let split = COMPARATORS
            .iter()
            .find_map(|&(sign, comparator)| Some((text.split_once(sign)?, sign, comparator)));
        let ((left, right), sign, comparator) = split.ok_or_else(malformed)?;
        let left = Operand::parse(left.trim())?;
        let bound = match finite(right.trim()) {
            Some(number) => Bound::Number(number),
            None => Bound::Operand(Operand::parse(right.trim())?),
        };
        Ok(Assertion {
            text: text.trim().to_owned(),
            left,
            sign,
            comparator,
            bound,
        })
    }

    pub fn metric(&self) -> Metric {
        self.left.metric
    }

    /// The bound, if it is a number.
    pub fn number(&self) -> Option<f64> {
        match self.bound {
            Bound::Number(number) => Some(number),
            Bound::Operand(_) => None,
        }
    }

    pub fn is_requirement(&self) -> bool {
        self.left.strategy.is_none()
    }

    pub fn applies_to(&self, strategy: Strategy) -> bool {
        self.left.strategy.is_none_or(|named| named == strategy)
    }

    /// The strategy that it compares with, if it names one.
    pub fn rival(&self) -> Option<Strategy> {
        match &self.bound {
            Bound::Number(_) => None,
            Bound::Operand(operand) => operand.strategy,
        }
    }

    fn condition(&self) -> String {
        let bound = match &self.bound {
            Bound::Number(number) => number.to_string(),
            Bound::Operand(Operand { strategy, metric }) => {
                format!("{}.{}", strategy.map_or("", Strategy::name), metric.name)
            }
        };
        format!("{}{}{bound}", self.left.metric.name, self.sign)
    }

    /// Refuses one that speaks of a strategy that is not being run.
    pub fn fits(&self, strategies: &[Strategy]) -> Result<(), Failure> {
        let mut named = self.left.strategy.into_iter().chain(self.rival());
        let Some(absent) = named.find(|named| !strategies.contains(named)) else {
            return Ok(());
        };
        let message = format!(
            "--assert {} names a strategy that is not being run",
            self.text
        );
        Err(Failure::usage(message).fix(format!("add {} to --strategy", absent.name())))
    }

    /// Higher is worse.
    fn badness(&self, actual: f64, limit: f64) -> f64 {
        match self.sign {
            "<" | "<=" => actual - limit,
            ">" | ">=" => limit - actual,
            "!=" => -(actual - limit).abs(),
            _ => (actual - limit).abs(),
        }
    }

    /// It must hold under every seed. None passes on an invalid run, or on one without requests:
    /// neither shows anything. `None` if a strategy that it needs did not run.
    pub fn check(&self, strategy: Strategy, seeds: &[SeedResult]) -> Option<CheckedAssertion> {
        let mut found = Vec::new();
        let mut failed_seeds = Vec::new();
        for SeedResult { seed, results } in seeds {
            let actual = self.left.value(strategy, results)?;
            let limit = match &self.bound {
                Bound::Number(number) => *number,
                Bound::Operand(operand) => operand.value(strategy, results)?,
            };
            if !results.iter().all(Measured::is_sound) || !(self.comparator)(&actual, &limit) {
                failed_seeds.push(*seed);
            }
            found.push((actual, limit));
        }
        let (actual, limit) = found
            .into_iter()
            .max_by(|a, b| self.badness(a.0, a.1).total_cmp(&self.badness(b.0, b.1)))?;
        Some(CheckedAssertion {
            assertion: self.text.clone(),
            strategy: strategy.name(),
            actual,
            limit,
            passed: failed_seeds.is_empty(),
            failed_seeds,
            metric: self.left.metric.name,
            condition: self.condition(),
            is_requirement: self.is_requirement(),
            has_requests: seeds.iter().all(|seed| seed.results[0].requests > 0),
        })
    }
}
