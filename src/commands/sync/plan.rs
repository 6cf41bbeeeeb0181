//! `sync --dry-run`: a plan that a person can approve.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::cache::{Effect, Outcome, Report, Tally};
use crate::commands::shared::sentence;
use crate::key::natural_order;
use crate::output::Output;
use crate::output::table::TextTable;
use crate::text::{excerpt, number, printable};

const MOST_EXAMPLES: usize = 5;
const MOST_MEMBERS: usize = 1000;
const MEMBERS_SHOWN: usize = 20;
const CHANGES_SHOWN: usize = 5;

#[derive(Serialize)]
pub struct PlanMember<'a> {
    member: &'a str,
    keys: u64,
}

#[derive(Default)]
pub struct SyncPlan {
    /// In how many keys each member changes.
    members: BTreeMap<String, u64>,
    /// The first keys of each outcome, in natural order.
    examples: Vec<Vec<Report>>,
}

/// `skus[3].price` as `skus[].price`.
fn member_name(path: &str) -> String {
    let mut name = String::new();
    for c in path.chars() {
        if !(c.is_ascii_digit() && name.ends_with('[')) {
            name.push(c);
        }
    }
    if name.is_empty() {
        "data".to_owned()
    } else {
        name
    }
}

impl SyncPlan {
    pub fn add(&mut self, report: &Report) {
        if report.outcome == Outcome::Same {
            return;
        }
        let names: BTreeSet<String> = report
            .differences
            .iter()
            .map(|difference| member_name(&difference.path))
            .collect();
        for name in names {
            if self.members.len() < MOST_MEMBERS || self.members.contains_key(&name) {
                *self.members.entry(name).or_default() += 1;
            }
        }
        let Some(examples) = self
            .examples
            .iter_mut()
            .find(|examples| examples[0].outcome == report.outcome)
        else {
            return self.examples.push(vec![report.clone()]);
        };
        let place = examples
            .partition_point(|other| natural_order(&other.key) < natural_order(&report.key));
        if place < MOST_EXAMPLES {
            examples.insert(place, report.clone());
            examples.truncate(MOST_EXAMPLES);
        }
    }

    /// The commonest first.
    pub fn members(&self) -> Vec<PlanMember<'_>> {
        let members = self.members.iter().map(|(member, keys)| PlanMember {
            member,
            keys: *keys,
        });
        let mut members: Vec<PlanMember> = members.collect();
        members.sort_by_key(|member| Reverse(member.keys));
        members
    }

    pub fn print(&self, tally: &Tally, outcomes: &[Outcome], output: &mut Output) {
        for (outcome, keys) in tally.counts(outcomes) {
            let Some(examples) = self
                .examples
                .iter()
                .find(|examples| examples[0].outcome == outcome)
            else {
                continue;
            };
            output.line(format!("{}: {}", heading(&examples[0]), number(keys)));
            examples.iter().for_each(|report| example(report, output));
            if keys > examples.len() as u64 {
                output.line(format!(
                    "  ... and {} more",
                    number(keys - examples.len() as u64)
                ));
            }
            output.line("");
        }
        let members = self.members();
        if !members.is_empty() {
            let mut table = TextTable::new(["FIELD", "KEYS THAT CHANGE"]);
            for member in members.iter().take(MEMBERS_SHOWN) {
                table.row(vec![excerpt(member.member, 60), number(member.keys)]);
            }
            table.print(output);
            output.line("");
        }
        output.paragraph("dry run: ", &sentence(tally, outcomes));
        if !self.examples.is_empty() {
            output.line("Nothing was written. --json lists every key.");
        }
    }
}

fn heading(report: &Report) -> &'static str {
    match report.outcome {
        Outcome::Created => "to create",
        Outcome::Updated => "to change",
        Outcome::Renewed => "to renew",
        Outcome::Gone if report.effect == Effect::Planned => "to remove",
        Outcome::Gone => "with no row, to keep (see --on-gone)",
        outcome => outcome.name(),
    }
}

fn example(report: &Report, output: &mut Output) {
    output.line(format!("  {}", printable(&report.key)));
    for difference in report.differences.iter().take(CHANGES_SHOWN) {
        let name = if difference.path.is_empty() {
            "data"
        } else {
            &difference.path
        };
        let old = excerpt(&difference.old, 40);
        let new = excerpt(&difference.new, 40);
        output.paragraph("    ", &format!("{}: {old} -> {new}", excerpt(name, 60)));
    }
    if let Some(detail) = report.detail()
        && report.outcome != Outcome::Gone
    {
        output.paragraph("    ", &printable(detail));
    }
}
