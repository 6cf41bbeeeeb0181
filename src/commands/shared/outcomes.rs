//! The report of any command that gives each key an outcome.

use std::cmp::Reverse;

use serde::Serialize;

use super::records;
use crate::cache::{Effect, Outcome, Report, Tally};
use crate::error::{Exit, Failure};
use crate::json::Difference;
use crate::key;
use crate::output::table::TextTable;
use crate::output::{Console, Output};
use crate::text::{count, excerpt, list, number, printable};
use crate::time::{self, Zone, duration};
use crate::write::Intent;

const MOST_ROWS: usize = 50;
const ROWS_ON_A_SCREEN: usize = 15;

pub struct Outcomes {
    /// The outcomes that the summary always lists.
    usual: Vec<Outcome>,
    pub tally: Tally,
    /// The first reports of each outcome, for the table.
    shown: Vec<Report>,
    most_rows: usize,
}

/// `3 keys: 2 refreshed, 1 skipped`.
pub fn sentence(tally: &Tally, usual: &[Outcome]) -> String {
    let counts = tally
        .counts(usual)
        .into_iter()
        .filter(|(_, keys)| *keys > 0);
    let parts: Vec<String> = counts
        .map(|(outcome, keys)| format!("{} {}", number(keys), outcome.name()))
        .collect();
    let total = count(tally.total(), "key");
    if parts.is_empty() {
        total
    } else {
        format!("{total}: {}", parts.join(", "))
    }
}

/// A change that a preview left unmade has the outcome `planned`.
pub fn as_shown(mut report: Report) -> Report {
    if report.effect == Effect::Planned {
        report.outcome = Outcome::Planned;
    }
    report
}

impl Outcomes {
    /// Those of `expire`, `promote`, `sweep` and `unlock`, after their `own`.
    pub fn of_edit(own: &[Outcome]) -> Vec<Outcome> {
        use Outcome::*;
        [
            own,
            &[Planned, Skipped, Missing, Refused, Superseded, Failed],
        ]
        .concat()
    }

    /// Each key's record goes to `output` as it comes.
    pub fn listed(usual: &[Outcome], output: &mut Output) -> Outcomes {
        output.list("keys");
        Outcomes {
            usual: usual.to_vec(),
            tally: Tally::default(),
            shown: Vec::new(),
            most_rows: MOST_ROWS,
        }
    }

    /// For a command that changes nothing, and so can be run again to see the rest.
    pub fn fitting_a_screen(mut self, output: &Output) -> Outcomes {
        if output.is_terminal() {
            self.most_rows = ROWS_ON_A_SCREEN;
        }
        self
    }

    pub fn add(&mut self, report: Report, output: &mut Output) {
        self.add_with(as_shown(report), (), output);
    }

    /// `more` has further members for the key's record.
    pub fn add_with(&mut self, report: Report, more: impl Serialize, output: &mut Output) {
        self.tally.add(&report);
        if !output.is_table() {
            output.record(&records::record(&report, more));
        } else if self.tally.count(report.outcome) <= MOST_ROWS as u64 {
            self.shown.push(report);
        }
    }

    /// Prints how far the work got, whether or not it `ended` well.
    pub fn finish(
        mut self,
        ended: Result<(), Failure>,
        output: &mut Output,
        console: &Console,
    ) -> Result<Exit, Failure> {
        console.end_stage();
        let total = self.tally.total();
        match &self.shown[..] {
            [only] if total == 1 => in_full(only, output),
            _ if total > 0 => self.table(output),
            _ if ended.is_ok() => output.line("no keys match"),
            _ => {}
        }
        let exit = self.conclude(ended, output)?;
        Ok(if total == 0 { Exit::No } else { exit })
    }

    /// The same for a writer, which says when it was only a preview.
    pub fn finish_writing(
        self,
        ended: Result<(), Failure>,
        intent: &Intent,
        output: &mut Output,
        console: &Console,
    ) -> Result<Exit, Failure> {
        let planned = self.tally.count(Outcome::Planned);
        let exit = self.finish(ended, output, console);
        output.member("preview", &intent.preview);
        if planned > 0 {
            let cure = if intent.needs_yes {
                "Pass --yes"
            } else {
                "Leave out --dry-run"
            };
            output.line(format!(
                "This is a preview: nothing was changed. {cure} to act on {}.",
                count(planned, "key")
            ));
        }
        exit
    }

    /// The JSON summary and the exit code alone.
    pub fn conclude(
        self,
        ended: Result<(), Failure>,
        output: &mut Output,
    ) -> Result<Exit, Failure> {
        output.member("summary", &records::summary(&self.tally, &self.usual));
        self.tally.exit(ended)
    }

    /// The rarer outcomes push out the commonest.
    fn table(&mut self, output: &mut Output) {
        let tally = &self.tally;
        let mut shown = std::mem::take(&mut self.shown);
        let mut listable = tally.total() - tally.count(Outcome::Ok) - tally.count(Outcome::Same);
        if tally.total() > MOST_ROWS as u64 {
            shown.retain(|report| report.outcome != Outcome::Skipped);
            listable -= tally.count(Outcome::Skipped);
        }
        shown.sort_by_key(|report| (Reverse(report.exit.gravity()), tally.count(report.outcome)));
        shown.truncate(self.most_rows);
        shown.sort_by(|a, b| key::natural_order(&a.key).cmp(&key::natural_order(&b.key)));

        let mut table = TextTable::new(["KEY", "OUTCOME", "EXPIRY", "DETAIL"]);
        for report in &shown {
            let expiry = report
                .expires_at
                .map(|at| duration::relative(at.saturating_sub(time::now())));
            let detail = match (&report.differences[..], report.detail()) {
                (_, Some(detail)) => printable(detail),
                ([], None) => String::new(),
                (some, None) => first_differences(some, report.outcome),
            };
            let lost = if report.lock_lost {
                " (its lock was lost)"
            } else {
                ""
            };
            table.row(vec![
                printable(&report.key),
                report.outcome.name().into(),
                expiry.unwrap_or_default(),
                detail + lost,
            ]);
        }
        table.print(output);
        if listable > shown.len() as u64 {
            output.line(format!(
                "... and {} more; --json lists them all",
                number(listable - shown.len() as u64)
            ));
        }
        if !shown.is_empty() {
            output.line("");
        }
        output.line(sentence(tally, &self.usual));
    }
}

/// A few with their values, and the rest by name.
fn first_differences(differences: &[Difference], outcome: Outcome) -> String {
    let (first, rest) = differences.split_at(differences.len().min(3));
    let mut parts: Vec<String> = first.iter().map(|one| difference(one, outcome)).collect();
    if !rest.is_empty() {
        parts.push(format!("also {}", list(rest.iter().map(|one| &one.path))));
    }
    parts.join("; ")
}

fn difference(difference: &Difference, outcome: Outcome) -> String {
    let member = if difference.path.is_empty() {
        "data".to_owned()
    } else {
        excerpt(&difference.path, 60)
    };
    let old = excerpt(&difference.old, 40);
    let new = excerpt(&difference.new, 40);
    match outcome {
        Outcome::Different => format!("{member}: cached {old}, source {new}"),
        _ => format!("{member}: {old} -> {new}"),
    }
}

fn in_full(report: &Report, output: &mut Output) {
    output.line(format!(
        "{}: {}",
        printable(&report.key),
        report.outcome.name()
    ));
    // An error is told on stderr.
    if let Some(detail) = report.detail()
        && !report.exit.is_error()
    {
        output.paragraph("  ", &printable(detail));
    }
    let was_locked = matches!(
        report.outcome,
        Outcome::Refreshed | Outcome::Superseded | Outcome::Gone
    );
    if let Some(lock) = &report.lock
        && was_locked
    {
        let lost = if report.lock_lost {
            " (lost during the load: someone deleted it, or it expired)"
        } else {
            ""
        };
        output.paragraph("  lock     ", &format!("{}{lost}", printable(lock)));
    }
    if let Some(at) = report.expires_at {
        output.line(format!(
            "  expiry   {} ({})",
            Zone::default().show(at),
            duration::relative(at.saturating_sub(time::now()))
        ));
    }
    for changed in report.differences.iter().take(MOST_ROWS) {
        let label = if report.outcome == Outcome::Different {
            "  differs  "
        } else {
            "  changed  "
        };
        output.paragraph(label, &difference(changed, report.outcome));
    }
    if report.outcome == Outcome::Refreshed
        && report.differences.is_empty()
        && report.reason.is_none()
    {
        output.line("  changed  nothing but the expiry");
    }
}
