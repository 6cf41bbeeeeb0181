//! Works out an application's format from live values and the rows that they were made from.
//!
//! `reading` takes the envelopes off and `zone` finds the zone. `structure` then walks the payloads
//! side by side; at each leaf, `column` finds the column and the format that give the live values,
//! and `nulls` what becomes of null. Some values will be out of date, so everything goes by votes.
//! The result is proved by making the live values again.

mod candidates;
mod column;
mod finding;
mod lists;
mod nulls;
mod order;
mod reading;
mod structure;
mod table;
#[cfg(test)]
mod tests;
mod wrappers;
mod zone;

pub use finding::Finding;
pub use table::Row;

use super::envelope::Layout;
use super::format::LiveLifetime;
use super::payload::Payload;
use crate::error::Failure;
use crate::json::{self, Tags};
use crate::text::{count, toml_string};
use crate::time::Zone;
use reading::Reading;
use structure::Learner;
use table::Table;

pub const LEAST_PAIRS: usize = 2;

/// A live value, and its row as it is now.
pub struct Pair {
    pub key: Vec<u8>,
    pub row: Row,
    pub live: Vec<u8>,
    /// What is left of its Redis TTL.
    pub ttl: Option<i64>,
}

pub struct Learned {
    pub layout: Layout,
    pub payload: Payload,
    /// The zone that was given, or else the one that the pairs show.
    pub zone: Option<Zone>,
    /// For values with no envelope.
    pub lifetime: Option<LiveLifetime>,
    /// How many pairs had the layout, and were learned from.
    pub pairs: usize,
    /// How many of their live values the format makes again from their rows.
    pub reproduced: usize,
    /// The keys of the others, each with the members that differ.
    pub out_of_date: Vec<(Vec<u8>, Vec<String>)>,
    /// How many members were seen to hold a column's values.
    pub confirmed: usize,
    /// The columns that no live value has.
    pub left_out: Vec<String>,
    pub findings: Vec<Finding>,
}

/// `named` is the layout, if the user gave one, and `zone` is `--zone`.
pub fn learn(pairs: &[Pair], named: Option<&Layout>, zone: &Zone) -> Result<Learned, Failure> {
    let mut best: Option<Learned> = None;
    for reading in reading::all(pairs, named) {
        let learned = learn_from(&reading, zone);
        let is_better = |best: &Learned| {
            let fewer_gaps = best.unexplained().len().cmp(&learned.unexplained().len());
            fewer_gaps
                .then(learned.confirmed.cmp(&best.confirmed))
                .is_gt()
        };
        if best.as_ref().is_none_or(is_better) {
            best = Some(learned);
        }
    }
    best.ok_or_else(|| {
        let found = match pairs.len() {
            few @ ..LEAST_PAIRS => format!("found {}", count(few as u64, "live value")),
            _ => "the live values are not JSON or text in one layout".to_owned(),
        };
        Failure::usage(format!(
            "--learn needs {LEAST_PAIRS} live values that have rows in the source, but {found}"
        ))
        .fix("let the application cache a few, or give the format with --envelope and --payload")
    })
}

fn learn_from(reading: &Reading, given: &Zone) -> Learned {
    let table = Table::of(reading.values.iter().map(|(pair, _)| &pair.row));
    let payloads: Vec<&[u8]> = reading.values.iter().map(|value| &*value.1).collect();
    let shown = zone::shown_by(&table, &payloads);
    let mut findings = reading.findings.clone();
    let mut zone = given.clone();
    if given.name().is_none()
        && let Some(shown) = &shown
    {
        findings.push(Finding::ZoneGuessed {
            zone: shown.name().unwrap_or_default().to_owned(),
        });
        zone = shown.clone();
    }

    let fit = Learner::run(&table, &payloads, &zone, shown.as_ref());
    findings.extend(fit.findings);
    let payload = Payload::new(fit.node);
    let is_unused = |name: &&String| !payload.takes(name);
    let left_out = table.names.iter().filter(is_unused).cloned().collect();

    let mut out_of_date = Vec::new();
    for (index, (pair, live)) in reading.values.iter().enumerate() {
        let members = differing(&payload, &table, index, live, &zone);
        if !members.is_empty() {
            out_of_date.push((pair.key.clone(), members));
        }
    }
    let ttls = reading.values.iter().map(|(pair, _)| pair.ttl);
    let layout = reading.layout.clone().stating_details(&zone);
    Learned {
        lifetime: layout.is_none().then(|| LiveLifetime::of(ttls)),
        layout,
        payload,
        zone: zone.name().is_some().then_some(zone),
        pairs: payloads.len(),
        reproduced: payloads.len() - out_of_date.len(),
        out_of_date,
        confirmed: fit.confirmed,
        left_out,
        findings,
    }
}

/// The members in which the payload of a row differs from its `live` one.
fn differing(
    payload: &Payload,
    table: &Table,
    row: usize,
    live: &[u8],
    zone: &Zone,
) -> Vec<String> {
    let cells = table.cells_for(payload, row);
    let mut made = Vec::new();
    if let Err(misfit) = payload.render(&cells, zone, &mut made) {
        return vec![misfit.column().to_owned()];
    }
    let mut found = json::differences(live, &made, &[], Tags::Required);
    if found.is_empty() {
        found = json::differences(&made, live, &[], Tags::Required);
    }
    found.into_iter().map(|found| found.path).collect()
}

impl Learned {
    /// The members that differ between live values and come from no column.
    pub fn unexplained(&self) -> Vec<&str> {
        let paths = self.findings.iter().filter_map(|finding| match finding {
            Finding::Unexplained { path } => Some(path.as_str()),
            _ => None,
        });
        paths.collect()
    }

    /// What the samples could not decide.
    pub fn undecided(&self) -> impl Iterator<Item = &Finding> {
        let is_undecided = |finding: &&Finding| !matches!(finding, Finding::Unexplained { .. });
        self.findings.iter().filter(is_undecided)
    }

    /// Whether the rows are what the values were made from: more members match than do not.
    pub fn is_convincing(&self) -> bool {
        let is_unmatched = |finding: &&Finding| {
            matches!(
                finding,
                Finding::Unexplained { .. } | Finding::ByNameOnly { .. }
            )
        };
        self.confirmed > 0 && self.confirmed >= self.findings.iter().filter(is_unmatched).count()
    }

    /// The settings that keep this format, as lines of TOML.
    pub fn config_lines(&self) -> Vec<String> {
        let line = |name: &str, text: String| format!("{name} = {}", toml_string(&text));
        let mut lines = self.layout.config_lines();
        lines.push(line("payload", self.payload.to_string()));
        let zone = match &self.zone {
            Some(zone) => zone.name().map(str::to_owned),
            None => self.layout.zone_setting(&Zone::default()),
        };
        lines.extend(zone.map(|name| line("zone", name)));
        if self.lifetime == Some(LiveLifetime::Never) {
            lines.push(line("ttl", "never".to_owned()));
        }
        lines
    }
}
