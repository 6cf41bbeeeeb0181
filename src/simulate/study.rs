//! Everything that one command asks for: each strategy under each variant of the setup.

use super::assertion::{Assertion, Checked};
use super::metrics::Metrics;
use super::setup::{EngineKind, Setup};
use super::strategy::Strategy;
use super::system;
use super::workload::Workload;
use crate::error::{Failure, FailureKind};
use crate::run::Run;
use crate::store::Store;

/// One setup to run. Without `--vary` there is only one.
pub struct Variant {
    /// The name and the value of each setting that is varied.
    pub varied: Vec<(String, String)>,
    pub setup: Setup,
    /// The command that runs this variant alone.
    pub command: String,
}

impl Variant {
    /// `ttl=5m jitter=10%`.
    pub fn label(&self) -> String {
        let pairs = self
            .varied
            .iter()
            .map(|(name, value)| format!("{name}={value}"));
        pairs.collect::<Vec<_>>().join(" ")
    }
}

pub struct Study {
    /// What the load is called: a scenario's name, a trace's, or "custom load".
    pub name: String,
    pub engine: EngineKind,
    pub workload: Workload,
    pub strategies: Vec<Strategy>,
    pub variants: Vec<Variant>,
    pub assertions: Vec<Assertion>,
    /// The command that runs it all again.
    pub command: String,
}

pub struct Outcome<'a> {
    pub variant: &'a Variant,
    pub results: Vec<Metrics>,
    /// Empty if the run was cut short.
    pub checked: Vec<Checked>,
}

impl Outcome<'_> {
    /// `None` if nothing was asserted.
    pub fn passed(&self) -> Option<bool> {
        if self.checked.is_empty() {
            return None;
        }
        Some(self.checked.iter().all(|each| each.passed))
    }

    /// No key expired or was missed, so every strategy did the same.
    pub fn is_uneventful(&self) -> bool {
        self.results
            .iter()
            .all(|metrics| metrics.origin_loads + metrics.stale + metrics.unserved() == 0)
    }
}

impl Study {
    pub fn is_varied(&self) -> bool {
        self.variants
            .iter()
            .any(|variant| !variant.varied.is_empty())
    }

    /// Runs on `store`, or else on the model. After a failure, `outcomes` has what had finished.
    pub fn run<'a>(
        &'a self,
        mut store: Option<&mut Store>,
        run: &Run,
        outcomes: &mut Vec<Outcome<'a>>,
    ) -> Result<(), Failure> {
        for variant in &self.variants {
            let setup = &variant.setup;
            let mut results = Vec::new();
            let ended: Result<(), Failure> = self.strategies.iter().try_for_each(|strategy| {
                results.push(match &mut store {
                    Some(store) => system::on_redis(setup, &self.workload, *strategy, store, run)?,
                    None => system::on_model(setup, &self.workload, *strategy, run)?,
                });
                Ok(())
            });
            let checked = match ended {
                Ok(()) => self
                    .assertions
                    .iter()
                    .map(|each| each.check(&results))
                    .collect(),
                Err(_) => Vec::new(),
            };
            if !results.is_empty() {
                outcomes.push(Outcome {
                    variant,
                    results,
                    checked,
                });
            }
            ended?;
        }
        Ok(())
    }
}

pub fn all_results<'a>(outcomes: &'a [Outcome]) -> impl Iterator<Item = &'a Metrics> {
    outcomes.iter().flat_map(|outcome| &outcome.results)
}

/// The answer is no if a live run is invalid, or if no variant passes every assertion.
pub fn judge(outcomes: &[Outcome]) -> Result<(), Failure> {
    if let Some(metrics) = all_results(outcomes).find(|metrics| metrics.valid == Some(false)) {
        let message = format!(
            "the live run is invalid: under {}, the generator fell behind (p99 lag {:.0} ms) or lost its connection",
            metrics.name,
            metrics.lag_p99_ms.unwrap_or(0.0)
        );
        return Err(Failure::new(FailureKind::Unmet, message)
            .fix("lower --rate, or run it on a quieter machine"));
    }
    if outcomes
        .iter()
        .any(|outcome| outcome.passed() != Some(false))
    {
        return Ok(());
    }
    let message = match outcomes {
        [only] => {
            let failed = only.checked.iter().filter(|each| !each.passed);
            let failed: Vec<String> = failed.map(Checked::text).collect();
            format!("assertion failed: {}", failed.join(", "))
        }
        _ => format!("an assertion failed in each of the {} runs", outcomes.len()),
    };
    Err(Failure::new(FailureKind::Unmet, message))
}
