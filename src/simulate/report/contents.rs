//! What a report says, whatever it is shown on.

use super::{describe, verdict};
use crate::simulate::study::{Outcome, Study};

pub struct Report<'a> {
    pub study: &'a Study,
    pub outcomes: &'a [Outcome<'a>],
    /// The first that passed its assertions, or else the first.
    pub featured: &'a Outcome<'a>,
    pub title: String,
    /// Two sentences: what to use, and what that costs.
    pub verdict: [String; 2],
}

impl<'a> Report<'a> {
    /// `None` if no strategy ran to its end.
    pub fn new(study: &'a Study, outcomes: &'a [Outcome<'a>]) -> Option<Report<'a>> {
        let passing = outcomes
            .iter()
            .find(|outcome| outcome.passed() == Some(true));
        let featured = passing.or(outcomes.first())?;
        let verdict = match outcomes {
            [only] => verdict::of_one_run(only),
            _ => verdict::of_varied_runs(outcomes, featured),
        };
        Some(Report {
            study,
            outcomes,
            featured,
            title: describe::title(study),
            verdict,
        })
    }
}
