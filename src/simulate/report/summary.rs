//! What a report says, whatever it is shown on.

use super::reasons::{self, NextStep};
use super::{choice, describe, verdict};
use crate::simulate::search::MostTraffic;
use crate::simulate::study::{Study, VariantResult};

pub struct StudyReport<'a> {
    pub study: &'a Study,
    pub results: &'a [VariantResult],
    pub found: Option<&'a MostTraffic>,
    /// The run at the value that was found; else the first that passed, or else the first. The
    /// members below the verdict are about it.
    pub featured: &'a VariantResult,
    pub title: String,
    /// What to use, and what that costs.
    pub verdict: [String; 2],
    pub is_overloaded: bool,
    pub decided_by: Vec<String>,
    pub assumed: Vec<String>,
    pub next: Option<NextStep>,
}

impl<'a> StudyReport<'a> {
    /// `None` if no strategy ran to its end.
    pub fn new(
        study: &'a Study,
        results: &'a [VariantResult],
        found: Option<&'a MostTraffic>,
    ) -> Option<StudyReport<'a>> {
        let passing = results.iter().find(|result| result.passed() == Some(true));
        let featured = match found {
            Some(_) => results.last()?,
            None => passing.or(results.first())?,
        };
        let (verdict, runs) = match (found, results) {
            (Some(found), _) => (verdict::of_search(found, featured), 1),
            (None, [only]) => (verdict::of_one_run(only), 1),
            (None, _) => (verdict::of_varied_runs(results, featured), results.len()),
        };
        Some(StudyReport {
            study,
            results,
            found,
            featured,
            title: describe::title(study, &featured.variant, runs),
            verdict,
            is_overloaded: !choice::overloaded(featured).is_empty(),
            decided_by: reasons::deciding_settings(featured),
            assumed: reasons::assumed(study, featured),
            next: reasons::next_step(study, featured, found.is_some()),
        })
    }

    /// The run to show in full. `None` if several are to be set side by side.
    pub fn detailed(&self) -> Option<&'a VariantResult> {
        (self.results.len() == 1 || self.found.is_some()).then_some(self.featured)
    }

    /// To follow a heading that is about the featured run: `, with ttl=5m`.
    pub fn which_run(&self) -> String {
        match self.results {
            [_] => String::new(),
            _ => format!(", with {}", self.featured.variant.label()),
        }
    }

    /// What the figures are, if they come from several seeds.
    pub fn note_on_figures(&self) -> Option<String> {
        let [first, .., last] = &self.featured.seeds[..] else {
            return None;
        };
        let (first, last) = (first.seed, last.seed);
        Some(format!(
            "Medians and ranges of seeds {first} to {last}. Charts over time show seed {first}."
        ))
    }
}
