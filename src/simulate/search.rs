//! `--find-max`: the most traffic at which the assertions hold.
//!
//! Each strategy is searched by itself, in steps of four until it breaks and then by halving the gap.
//! Strategies that want the same value share a run.

use serde::Serialize;

use super::settings::LARGEST_FACTOR;
use super::setup::Setup;
use super::strategy::Strategy;
use super::study::{Study, Variant, VariantResult};
use super::workload::Workload;
use crate::error::Failure;
use crate::run::Run;

const STRIDE: f64 = 4.0;
/// The search ends when a value that fails is within this factor of one that passes.
const CLOSE_ENOUGH: f64 = 1.05;
/// It always may go this many times higher than where it starts.
const LEAST_REACH: f64 = 16.0;
/// Beyond that, it tries no run of more requests than this.
const MOST_REQUESTS: f64 = 1e7;
/// A run of fewer requests would pass by luck.
const FEWEST_REQUESTS: f64 = 100.0;
const LEAST_VALUE: f64 = 0.001;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum TrafficSetting {
    Rate,
    Scale,
    Spike,
}

impl TrafficSetting {
    pub fn name(self) -> &'static str {
        match self {
            TrafficSetting::Rate => "rate",
            TrafficSetting::Scale => "scale",
            TrafficSetting::Spike => "spike",
        }
    }

    pub fn of(self, setup: &Setup) -> f64 {
        match self {
            TrafficSetting::Rate => setup.rate,
            TrafficSetting::Scale => setup.scale,
            TrafficSetting::Spike => setup.spike,
        }
    }

    fn variant(self, value: f64, study: &Study) -> Result<Variant, Failure> {
        study.variant(vec![(self.name().to_owned(), value.to_string())])
    }

    /// The run that the search begins with.
    pub fn first_variant(self, study: &Study) -> Result<Variant, Failure> {
        if study.assertions.is_empty() {
            return Err(
                Failure::usage("--find-max needs a limit to hold the traffic to")
                    .fix("add one, such as --assert 'p99_ms<50' or --assert 'failed==0'"),
            );
        }
        if self == TrafficSetting::Rate && matches!(study.workload, Workload::Trace(_)) {
            return Err(Failure::usage("a trace has its own rate")
                .fix("use --find-max scale, which multiplies it"));
        }
        let setup = study.variant(Vec::new())?.setup;
        if self == TrafficSetting::Spike && setup.spike_at >= setup.duration {
            return Err(Failure::usage("the run ends before the spike begins")
                .fix("give an earlier --spike-at"));
        }
        match self {
            // A spike of 1 is none.
            TrafficSetting::Spike if setup.spike == 1.0 => self.variant(2.0, study),
            _ => self.variant(self.of(&setup), study),
        }
    }
}

/// Where the assertions stop holding.
#[derive(Clone, Copy, Serialize)]
pub struct Bracket {
    /// The highest value that passed. `None` if nothing did.
    pub value: Option<f64>,
    /// The lowest above it that failed. `None` if nothing did.
    pub fails_at: Option<f64>,
}

impl Bracket {
    fn of(tried: &[(f64, bool)]) -> Bracket {
        let passing = tried.iter().filter(|(_, passed)| *passed);
        let value = passing.map(|(value, _)| *value).reduce(f64::max);
        let above = tried.iter().map(|(tried, _)| *tried);
        let fails_at = above.filter(|tried| Some(*tried) > value).reduce(f64::min);
        Bracket { value, fails_at }
    }

    fn height(&self) -> f64 {
        self.value.unwrap_or(0.0)
    }
}

#[derive(Serialize)]
pub struct BreakingPoint {
    pub name: &'static str,
    #[serde(flatten)]
    pub bracket: Bracket,
}

#[derive(Serialize)]
pub struct MostTraffic {
    pub setting: TrafficSetting,
    #[serde(flatten)]
    pub bracket: Bracket,
    /// The lowest and the highest value that was run.
    pub tried: [f64; 2],
    /// Those that are held to an assertion.
    pub strategies: Vec<BreakingPoint>,
}

/// To three digits, so that a value reads well and can be typed again.
fn rounded(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap_or(value)
}

struct Searcher<'a> {
    study: &'a Study,
    setting: TrafficSetting,
    start: f64,
    floor: f64,
    ceiling: f64,
}

impl<'a> Searcher<'a> {
    fn new(study: &'a Study, setting: TrafficSetting, first: &Variant) -> Searcher<'a> {
        let start = setting.of(&first.setup);
        let requests = first.setup.requests();
        let floor = match setting {
            TrafficSetting::Spike => 1.0,
            _ => rounded(start * FEWEST_REQUESTS / requests).max(LEAST_VALUE),
        };
        let mut ceiling = start;
        loop {
            let mut higher = rounded(ceiling * 2.0);
            if setting != TrafficSetting::Rate {
                higher = higher.min(LARGEST_FACTOR);
            }
            let is_affordable = setting.variant(higher, study).is_ok_and(|variant| {
                higher <= start * LEAST_REACH || variant.setup.requests() <= MOST_REQUESTS
            });
            if higher <= ceiling || !is_affordable {
                break;
            }
            ceiling = higher;
        }
        Searcher {
            study,
            setting,
            start,
            floor: floor.min(start),
            ceiling,
        }
    }

    /// Each value at which the strategy ran, and whether it passed.
    fn tried(&self, strategy: Strategy, results: &[VariantResult]) -> Vec<(f64, bool)> {
        let verdict = |result: &VariantResult| {
            let value = self.setting.of(&result.variant.setup);
            Some((value, result.passed_by(strategy.name())?))
        };
        results.iter().filter_map(verdict).collect()
    }

    /// `None` when the strategy's search is over.
    fn next_value(&self, tried: &[(f64, bool)]) -> Option<f64> {
        let values = || tried.iter().map(|(value, _)| *value);
        let Some(highest) = values().reduce(f64::max) else {
            return Some(self.start);
        };
        let lowest = values().fold(highest, f64::min);
        let higher = (highest < self.ceiling).then(|| rounded(highest * STRIDE).min(self.ceiling));
        let bracket = Bracket::of(tried);
        match (bracket.value, bracket.fails_at) {
            (Some(passes), Some(fails)) => {
                (fails > passes * CLOSE_ENOUGH).then(|| rounded((passes * fails).sqrt()))
            }
            (Some(_), None) => higher,
            (None, _) if lowest > self.floor => Some(rounded(lowest / STRIDE).max(self.floor)),
            // More traffic can help, since a smaller share of it misses.
            (None, _) => higher.filter(|higher| *higher <= self.start * LEAST_REACH),
        }
    }

    /// The runs that take each strategy's search one step on.
    fn next_variants(
        &self,
        held: &[Strategy],
        results: &[VariantResult],
    ) -> Result<Vec<Variant>, Failure> {
        let mut wanted: Vec<(f64, Strategy)> = Vec::new();
        for &strategy in held {
            let next = self.next_value(&self.tried(strategy, results));
            wanted.extend(next.map(|value| (value, strategy)));
        }
        wanted.sort_by(|a, b| b.0.total_cmp(&a.0));
        let assertions = &self.study.assertions;
        let rivals: Vec<Strategy> = assertions.iter().filter_map(|each| each.rival()).collect();
        let mut variants = Vec::new();
        for group in wanted.chunk_by(|a, b| a.0 == b.0) {
            let mut variant = self.setting.variant(group[0].0, self.study)?;
            variant.strategies.retain(|strategy| {
                rivals.contains(strategy) || group.iter().any(|(_, other)| other == strategy)
            });
            variants.push(variant);
        }
        Ok(variants)
    }

    /// Every strategy that an assertion names must hold, and of the others the best one counts.
    fn overall(&self, points: &[BreakingPoint], held: &[Strategy]) -> Option<Bracket> {
        let by_height = |a: &Bracket, b: &Bracket| a.height().total_cmp(&b.height());
        let is_named = |strategy: Strategy| {
            let mut assertions = self.study.assertions.iter();
            assertions.any(|each| !each.is_requirement() && each.applies_to(strategy))
        };
        let named = points.iter().zip(held).filter(|(_, each)| is_named(**each));
        let weakest_named = named.map(|(point, _)| point.bracket).min_by(by_height);
        weakest_named.or(points.iter().map(|point| point.bracket).max_by(by_height))
    }
}

/// `results` gets every run. The last is of all strategies, at the value found or else at the first.
pub fn find_max(
    study: &Study,
    setting: TrafficSetting,
    first: &Variant,
    run: &Run,
    results: &mut Vec<VariantResult>,
) -> Result<MostTraffic, Failure> {
    let searcher = Searcher::new(study, setting, first);
    let mut held = study.strategies.clone();
    held.retain(|strategy| {
        study
            .assertions
            .iter()
            .any(|each| each.applies_to(*strategy))
    });
    loop {
        let variants = searcher.next_variants(&held, results)?;
        if variants.is_empty() {
            break;
        }
        study.run(&variants, None, run, results)?;
    }
    let point = |strategy: &Strategy| BreakingPoint {
        name: strategy.name(),
        bracket: Bracket::of(&searcher.tried(*strategy, results)),
    };
    let strategies: Vec<BreakingPoint> = held.iter().map(point).collect();
    let mut bracket = searcher
        .overall(&strategies, &held)
        .unwrap_or(Bracket::of(&[]));

    // Chance can fail one strategy below its own highest value, so the answer is run whole.
    loop {
        let value = bracket.value.unwrap_or(searcher.start);
        let is_whole_run = |result: &VariantResult| {
            setting.of(&result.variant.setup) == value
                && result.variant.strategies == study.strategies
        };
        match results.iter().position(is_whole_run) {
            Some(index) => results[index..].rotate_left(1),
            None => study.run(&[setting.variant(value, study)?], None, run, results)?,
        }
        if bracket.value.is_none() || results.last().and_then(VariantResult::passed) == Some(true) {
            break;
        }
        let values = results.iter().map(|each| setting.of(&each.variant.setup));
        bracket = Bracket {
            value: values.filter(|lower| *lower < value).reduce(f64::max),
            fails_at: Some(value),
        };
    }
    let values = || results.iter().map(|each| setting.of(&each.variant.setup));
    Ok(MostTraffic {
        setting,
        bracket,
        tried: [
            values().fold(f64::MAX, f64::min),
            values().fold(0.0, f64::max),
        ],
        strategies,
    })
}
