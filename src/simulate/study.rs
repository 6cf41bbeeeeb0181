//! Everything that one command asks for: each strategy, under each variant of the setup and each seed.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::assertion::{Assertion, CheckedAssertion};
use super::metrics::{Measured, SeedResult};
use super::scenario::Scenario;
use super::settings::SetupFlags;
use super::setup::{EngineKind, Setup};
use super::strategy::Strategy;
use super::system;
use super::workload::Workload;
use crate::error::{Failure, FailureKind};
use crate::run::Run;
use crate::store::Store;
use crate::text::shell_word;

pub struct Study {
    /// What the load is called: a scenario's name, a trace's, or "custom load".
    pub name: String,
    pub engine: EngineKind,
    pub scenario: Scenario,
    pub workload: Workload,
    pub strategies: Vec<Strategy>,
    pub assertions: Vec<Assertion>,
    /// The settings that were typed, or taken from `--cache`.
    pub flags: SetupFlags,
    /// The other flags that every run shares, as they would be typed.
    pub words: Vec<String>,
    /// `--vary` or `--find-max`, as it would be typed.
    pub sweep_words: Vec<String>,
    /// The server was named by `--url`, which no printed command repeats.
    pub needs_url: bool,
}

/// One setup to run. Without `--vary` or `--find-max` there is only one.
#[derive(Clone)]
pub struct Variant {
    /// The name and the value of each setting that is varied.
    pub varied: Vec<(String, String)>,
    /// Those, and the study's own settings.
    pub flags: SetupFlags,
    pub setup: Setup,
    pub strategies: Vec<Strategy>,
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

    fn seeds(&self) -> impl Iterator<Item = u64> {
        (0..self.setup.seeds).map(|index| self.setup.seed.wrapping_add(index.into()))
    }
}

pub struct VariantResult {
    pub variant: Variant,
    /// For each strategy, its medians over the seeds.
    pub results: Vec<Measured>,
    pub seeds: Vec<SeedResult>,
    /// Empty if the run was cut short.
    pub checked: Vec<CheckedAssertion>,
}

impl VariantResult {
    pub fn checks_of(&self, strategy: &str) -> impl Iterator<Item = &CheckedAssertion> {
        self.checked
            .iter()
            .filter(move |each| each.strategy == strategy)
    }

    /// Whether the strategy passed all that it was held to. `None` if that is nothing.
    pub fn passed_by(&self, strategy: &str) -> Option<bool> {
        self.checks_of(strategy).map(|each| each.passed).min()
    }

    /// The assertions that name a strategy, and that it failed.
    pub fn broken(&self) -> impl Iterator<Item = &CheckedAssertion> {
        let failed = self.checked.iter().filter(|each| !each.passed);
        failed.filter(|each| !each.is_requirement)
    }

    /// Each assertion that names a strategy holds, and some strategy meets every requirement.
    /// `None` if nothing was asserted.
    pub fn passed(&self) -> Option<bool> {
        if self.checked.is_empty() {
            return None;
        }
        let meets_all = |measured: &Measured| self.passed_by(measured.name) == Some(true);
        Some(self.broken().next().is_none() && self.results.iter().any(meets_all))
    }

    /// No key expired or was missed, so every strategy did the same.
    pub fn is_uneventful(&self) -> bool {
        let mut all = self.seeds.iter().flat_map(|seed| &seed.results);
        all.all(|measured| measured.origin_loads + measured.stale + measured.unserved() == 0)
    }
}

/// The strategies that one seed got through, and why it stopped if that is not all of them.
struct SeedRun {
    result: SeedResult,
    failure: Option<Failure>,
}

impl Study {
    /// A setting comes from `varied`, else from the study's flags, else from what the workload
    /// suggests, else from the scenario.
    pub fn variant(&self, varied: Vec<(String, String)>) -> Result<Variant, Failure> {
        let mut flags = self.flags.clone();
        for (name, value) in &varied {
            flags.set(name, value)?;
        }
        let mut setup = self.scenario.setup();
        self.workload.suggest(&mut setup);
        flags.apply(&mut setup);
        // Hot keys that are loaded together expire together for hundreds of lifetimes, so running
        // for a while would not reach the steady state by itself.
        if !setup.warm_up.is_zero() && !flags.has("stagger") {
            setup.stagger = true;
        }
        self.workload.impose(&mut setup);
        setup.check(self.engine, &self.strategies)?;
        Ok(Variant {
            varied,
            flags,
            setup,
            strategies: self.strategies.clone(),
        })
    }

    /// The command that runs it all again.
    pub fn command(&self) -> String {
        self.command_with(&self.flags, &self.sweep_words)
    }

    /// The command for other settings, and `more` flags. It leaves out the server, and so any
    /// password.
    pub fn command_with(&self, flags: &SetupFlags, more: &[String]) -> String {
        let mut words = Vec::new();
        if self.scenario != Scenario::Breakdown {
            words.push(format!("--scenario={}", self.scenario.name()));
        }
        let names: Vec<&str> = self.strategies.iter().map(|each| each.name()).collect();
        if self.strategies == Strategy::ALL {
            words.push("--strategy=all".to_owned());
        } else {
            words.push(format!("--strategy={}", names.join(",")));
        }
        words.extend(flags.words());
        words.extend_from_slice(&self.words);
        words.extend_from_slice(more);
        for assertion in &self.assertions {
            words.push(format!("--assert={}", assertion.text));
        }
        let words: Vec<String> = words.iter().map(|word| shell_word(word)).collect();
        format!("cachectl simulate {}", words.join(" "))
    }

    /// Whether the run ended before any key that was asked for had expired. Its origin may still
    /// have had work, from changed rows or from ids that do not exist.
    pub fn nothing_expired(&self, result: &VariantResult) -> bool {
        let setup = &result.variant.setup;
        let starts_fresh =
            !setup.stagger && !setup.cold && !matches!(self.workload, Workload::Forecast(_));
        let is_too_short = setup.duration.saturating_add(setup.warm_up) <= setup.ttl;
        result.is_uneventful() || (starts_fresh && is_too_short)
    }

    /// Runs on `store`, or else on the model. After a failure, `results` has what had finished.
    pub fn run(
        &self,
        variants: &[Variant],
        store: Option<&mut Store>,
        run: &Run,
        results: &mut Vec<VariantResult>,
    ) -> Result<(), Failure> {
        let mut jobs = Vec::new();
        for variant in variants {
            jobs.extend(variant.seeds().map(|seed| (variant, seed)));
        }
        let runs: usize = jobs
            .iter()
            .map(|(variant, _)| variant.strategies.len())
            .sum();
        run.stage("simulating", Some(runs as u64 * system::STEPS));
        let done = match store {
            Some(store) => self.in_turn(&jobs, store, run),
            None => self.on_all_cores(&jobs, run),
        };
        let failure = done.iter().find_map(|seed| seed.failure.clone());
        let mut done = done.into_iter();
        for variant in variants {
            let seeds = done.by_ref().take(variant.setup.seeds as usize);
            results.extend(self.gather(variant, seeds.collect()));
        }
        failure.map_or(Ok(()), Err)
    }

    /// Live runs would disturb each other's timing.
    fn in_turn(&self, jobs: &[(&Variant, u64)], store: &mut Store, run: &Run) -> Vec<SeedRun> {
        let mut done = Vec::new();
        for &(variant, seed) in jobs {
            let ran = run_seed(variant, seed, |setup, strategy| {
                system::on_redis(setup, &self.workload, strategy, store, run)
            });
            let has_failed = ran.failure.is_some();
            done.push(ran);
            if has_failed {
                break;
            }
        }
        done
    }

    /// In the order of `jobs`. After a failure no other is begun.
    fn on_all_cores(&self, jobs: &[(&Variant, u64)], run: &Run) -> Vec<SeedRun> {
        let done: Vec<OnceLock<SeedRun>> = jobs.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(&(variant, seed)) = jobs.get(index) else {
                    return;
                };
                let ran = run_seed(variant, seed, |setup, strategy| {
                    system::on_model(setup, &self.workload, strategy, run)
                });
                if ran.failure.is_some() {
                    next.store(jobs.len(), Ordering::Relaxed);
                }
                _ = done[index].set(ran);
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            for _ in 1..cores.min(jobs.len()) {
                scope.spawn(work);
            }
            work();
        });
        done.into_iter().map_while(OnceLock::into_inner).collect()
    }

    /// A variant that was cut short gives what its first seed got through, and no checks.
    fn gather(&self, variant: &Variant, mut done: Vec<SeedRun>) -> Option<VariantResult> {
        let finished = done.iter().filter(|seed| seed.failure.is_none()).count();
        let is_whole = finished == variant.setup.seeds as usize;
        if !is_whole {
            done.truncate(1);
        }
        let seeds: Vec<SeedResult> = done.into_iter().map(|seed| seed.result).collect();
        let mut results = Vec::new();
        for index in 0..seeds.first()?.results.len() {
            let runs: Vec<&Measured> = seeds.iter().map(|seed| &seed.results[index]).collect();
            results.push(Measured::median(&runs));
        }
        if results.is_empty() {
            return None;
        }
        let mut checked = Vec::new();
        if is_whole {
            for assertion in &self.assertions {
                for &strategy in &variant.strategies {
                    if assertion.applies_to(strategy) {
                        checked.extend(assertion.check(strategy, &seeds));
                    }
                }
            }
        }
        Some(VariantResult {
            variant: variant.clone(),
            results,
            seeds,
            checked,
        })
    }
}

fn run_seed(
    variant: &Variant,
    seed: u64,
    mut run_one: impl FnMut(&Setup, Strategy) -> Result<Measured, Failure>,
) -> SeedRun {
    let setup = Setup {
        seed,
        ..variant.setup.clone()
    };
    let mut results = Vec::new();
    let ended = variant.strategies.iter().try_for_each(|&strategy| {
        let mut measured = run_one(&setup, strategy)?;
        if seed != variant.setup.seed {
            // Only the first seed is charted.
            measured.timeline = Vec::new();
        }
        results.push(measured);
        Ok(())
    });
    SeedRun {
        result: SeedResult { seed, results },
        failure: ended.err(),
    }
}

pub fn all_results(results: &[VariantResult]) -> impl Iterator<Item = &Measured> {
    results.iter().flat_map(|result| &result.results)
}

/// The answer is no if a live run is invalid, or if no variant passes.
pub fn judge(results: &[VariantResult]) -> Result<(), Failure> {
    if let Some(measured) = all_results(results).find(|measured| measured.valid == Some(false)) {
        let message = format!(
            "the live run is invalid: under {}, the generator fell behind (p99 lag {:.0} ms) or lost its connection",
            measured.name,
            measured.lag_p99_ms.unwrap_or(0.0)
        );
        return Err(Failure::new(FailureKind::Unmet, message)
            .fix("lower --rate, or run it on a quieter machine"));
    }
    if results.iter().any(|result| result.passed() != Some(false)) {
        return Ok(());
    }
    let message = match results {
        [only] if only.broken().next().is_some() => {
            let broken: Vec<String> = only.broken().map(CheckedAssertion::text).collect();
            format!("assertion failed: {}", broken.join(", "))
        }
        [_] => "assertion failed: no strategy meets every requirement".to_owned(),
        _ => format!("an assertion failed in each of the {} runs", results.len()),
    };
    Err(Failure::new(FailureKind::Unmet, message))
}
