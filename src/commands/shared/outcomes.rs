//! The report of any command that gives each key an outcome.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::cache::outcome::{Outcome, Report};
use crate::error::{Exit, Failure};
use crate::json::Difference;
use crate::key;
use crate::output::record::{Expires, Name, snake};
use crate::output::table::Table;
use crate::output::{Console, Output};
use crate::text::{count, excerpt, list, number, printable};
use crate::time::{self, Zone, duration};

const MOST_ROWS: usize = 50;

#[derive(Serialize)]
struct Changed<'a> {
    member: &'a str,
    old: Cow<'a, str>,
    new: Cow<'a, str>,
}

#[derive(Serialize)]
struct Record<'a, T> {
    #[serde(flatten)]
    name: Name<'a>,
    outcome: &'static str,
    detail: Option<&'a str>,
    #[serde(flatten)]
    expires: Expires,
    lock: Option<Cow<'a, str>>,
    lock_lost: bool,
    differences: Vec<Changed<'a>>,
    #[serde(flatten)]
    more: T,
}

pub struct Outcomes {
    counts: Vec<(Outcome, u64)>,
    exit: Exit,
    wrote: bool,
    locks_lost: u64,
    /// The first reports for the table, where the rarer outcomes push out the commonest.
    shown: Vec<Report>,
}

impl Outcomes {
    /// `possible` are the outcomes that the summary always lists.
    pub fn new(possible: &[Outcome]) -> Outcomes {
        let counts = possible.iter().map(|outcome| (*outcome, 0)).collect();
        Outcomes {
            counts,
            exit: Exit::Done,
            wrote: false,
            locks_lost: 0,
            shown: Vec::new(),
        }
    }

    /// The same, with each key's record going to `output` as it comes.
    pub fn listed(possible: &[Outcome], output: &mut Output) -> Outcomes {
        output.list("keys");
        Outcomes::new(possible)
    }

    pub fn add(&mut self, report: Report, output: &mut Output) {
        self.add_with(report, (), output);
    }

    /// `more` has further members for the key's record.
    pub fn add_with(&mut self, report: Report, more: impl Serialize, output: &mut Output) {
        if !output.is_table() {
            let text = String::from_utf8_lossy;
            let changed = report.differences.iter().map(|d| Changed {
                member: &d.path,
                old: text(&d.old),
                new: text(&d.new),
            });
            output.record(&Record {
                name: Name::new(&report.key, report.cache.as_deref()),
                outcome: report.outcome.name(),
                detail: report.detail.as_deref(),
                expires: report.expires_at.into(),
                lock: report.lock.as_deref().map(text),
                lock_lost: report.lock_lost,
                differences: changed.collect(),
                more,
            });
        }
        self.tally(report);
    }

    pub fn tally(&mut self, report: Report) {
        self.add_unlisted(report.outcome, 1);
        self.exit = self.exit.max(report.exit);
        self.wrote |=
            report.outcome.wrote() || report.outcome == Outcome::Gone && report.exit == Exit::Done;
        self.locks_lost += u64::from(report.lock_lost);
        if self.count(report.outcome) <= MOST_ROWS as u64
            || report.exit >= Exit::Usage && self.first_failure().is_none()
        {
            self.shown.push(report);
        }
    }

    pub fn add_unlisted(&mut self, outcome: Outcome, keys: u64) {
        match self.counts.iter_mut().find(|(known, _)| *known == outcome) {
            Some((_, count)) => *count += keys,
            None => self.counts.push((outcome, keys)),
        }
    }

    pub fn count(&self, outcome: Outcome) -> u64 {
        self.counts
            .iter()
            .find(|(known, _)| *known == outcome)
            .map_or(0, |(_, count)| *count)
    }

    pub fn total(&self) -> u64 {
        self.counts.iter().map(|(_, count)| count).sum()
    }

    /// The first key that failed, with why.
    pub fn first_failure(&self) -> Option<String> {
        let failed = self
            .shown
            .iter()
            .find(|report| report.exit >= Exit::Usage)?;
        Some(format!(
            "{}: {}",
            printable(&failed.key),
            failed.detail.as_deref().unwrap_or("failed")
        ))
    }

    pub fn summary(&self) -> Map<String, Value> {
        let counts = self
            .counts
            .iter()
            .map(|(outcome, count)| (snake(outcome.name()), *count));
        let locks = self
            .counts
            .iter()
            .any(|(outcome, _)| *outcome == Outcome::Locked)
            .then(|| ("lock_lost".to_owned(), self.locks_lost));
        [("total".to_owned(), self.total())]
            .into_iter()
            .chain(counts)
            .chain(locks)
            .map(|(name, count)| (name, count.into()))
            .collect()
    }

    /// `3 keys: 2 refreshed, 1 skipped`.
    pub fn sentence(&self) -> String {
        let parts = self
            .counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(outcome, count)| format!("{} {}", number(*count), outcome.name()));
        let parts: Vec<String> = parts.collect();
        format!(
            "{}{}{}",
            count(self.total(), "key"),
            if parts.is_empty() { "" } else { ": " },
            parts.join(", ")
        )
    }

    /// Prints how far the work got, whether or not it `ended` well.
    pub fn finish(
        mut self,
        ended: Result<(), Failure>,
        output: &mut Output,
        console: &Console,
    ) -> Result<Exit, Failure> {
        console.end_stage();
        match &self.shown[..] {
            [only] if self.total() == 1 => in_full(only, output),
            _ if self.total() > 0 => self.table(output),
            _ => {}
        }
        if self.total() == 0 && ended.is_ok() {
            output.line("no keys match");
            self.exit = Exit::No;
        }
        self.conclude(ended, output)
    }

    /// The JSON summary and the exit code alone.
    pub fn conclude(
        self,
        ended: Result<(), Failure>,
        output: &mut Output,
    ) -> Result<Exit, Failure> {
        output.member("summary", &self.summary());
        // Exit 2 promises that nothing was written.
        let honest = |exit| {
            if exit == Exit::Usage && self.wrote {
                Exit::Failed
            } else {
                exit
            }
        };
        ended.map_err(|failure| Failure {
            exit: honest(failure.exit),
            ..failure
        })?;
        match self.first_failure() {
            Some(failure) => Err(Failure::new(honest(self.exit), failure)),
            None => Ok(self.exit),
        }
    }

    fn table(&mut self, output: &mut Output) {
        let mut shown = std::mem::take(&mut self.shown);
        let crowded = self.total() > MOST_ROWS as u64;
        let hidden = shown
            .extract_if(.., |report| crowded && report.outcome == Outcome::Skipped)
            .count();
        let listable = self.total()
            - self.count(Outcome::Ok)
            - if hidden > 0 {
                self.count(Outcome::Skipped)
            } else {
                0
            };
        shown.sort_by_key(|report| (std::cmp::Reverse(report.exit), self.count(report.outcome)));
        shown.truncate(MOST_ROWS);
        shown.sort_by(|a, b| key::natural_order(&a.key).cmp(&key::natural_order(&b.key)));

        let mut table = Table::new(["KEY", "OUTCOME", "EXPIRY", "DETAIL"]);
        for report in &shown {
            let expiry = report
                .expires_at
                .map(|at| duration::relative(at.saturating_sub(time::now())));
            let detail = match (&report.differences[..], &report.detail) {
                (_, Some(detail)) => printable(detail),
                ([], None) => String::new(),
                ([only], None) => difference(only, report.outcome),
                (many, None) => list(many.iter().map(|difference| &difference.path)),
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
        output.line(format!(
            "{}{}",
            if shown.is_empty() { "" } else { "\n" },
            self.sentence()
        ));
        self.shown = shown;
    }
}

fn difference(difference: &Difference, outcome: Outcome) -> String {
    let member = if difference.path.is_empty() {
        "data".to_owned()
    } else {
        excerpt(&difference.path, 60)
    };
    let (old, new) = (excerpt(&difference.old, 40), excerpt(&difference.new, 40));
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
    if let Some(detail) = report.detail.as_ref().filter(|_| report.exit < Exit::Usage) {
        output.paragraph("  ", &printable(detail));
    }
    if let Some(lock) = report.lock.as_ref().filter(|_| {
        matches!(
            report.outcome,
            Outcome::Refreshed | Outcome::Superseded | Outcome::Gone
        )
    }) {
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
        && report.detail.is_none()
    {
        output.line("  changed  nothing but the expiry");
    }
}
