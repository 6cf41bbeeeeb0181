//! Works out an application's format from live values and the rows that they were made from.
//!
//! `hashes` makes payloads of hashes, `reading` takes the envelopes off and `zone` finds the zone. `structure` then walks the payloads
//! side by side, with `lists`, `boxes` and `wrappers` for those shapes. At each leaf, `column` finds
//! the column and the format that give the live values, and `nulls` what becomes of null. Some
//! values will be out of date, so scattered differences are outvoted, but `mapping` keeps those that
//! follow a rule. `rivals` and `guess` mark what the samples do not prove, and `probes` says which
//! rows would. The result is checked by making the live values again.

mod boxes;
mod candidates;
mod column;
mod finding;
mod guess;
mod habits;
mod hashes;
mod learner;
mod lists;
mod mapping;
mod nulls;
mod order;
mod probes;
mod reading;
mod rivals;
mod structure;
mod table;
#[cfg(test)]
mod tests;
mod wrappers;
mod zone;

pub use finding::Finding;
pub use guess::PAIRS_FOR_A_CONSTANT;
pub use probes::{Filter, Probe, ProbePurpose};
pub use table::{Hints, LEAST_PAIRS, MOST_CODES, Pair, Row};

use super::collection::KeyType;
use super::envelope::LiveLifetime;
use super::envelope::{self, HardTtl, Layout, Value};
use super::payload::Payload;
use crate::error::Failure;
use crate::json::{self, Tags};
use crate::text::{count, toml_string};
use crate::time::Zone;
use learner::Learner;
use reading::ColumnReading;
use table::SampleRows;

/// What is known before learning.
#[derive(Clone, Default)]
pub struct Given {
    /// The layout, if the user named one.
    pub layout: Option<Layout>,
    pub zone: Zone,
    /// Members that a comparison leaves out.
    pub ignored_fields: Vec<String>,
    pub hints: Hints,
    /// Each live value is the text of a hash that holds one row.
    pub is_hash: bool,
}

pub struct Learned {
    pub key_type: KeyType,
    /// The text in a hash or a collection has JSON quotes.
    pub is_quoted: bool,
    /// The setting of `--group`, where a string holds an array of rows.
    pub group: Option<String>,
    pub layout: Layout,
    pub payload: Payload,
    /// The zone that was given, or else the one that the pairs show.
    pub zone: Option<Zone>,
    /// For values with no envelope.
    pub lifetime: Option<LiveLifetime>,
    /// For envelopes that Redis deletes a fixed time after their expiry.
    pub hard_ttl: Option<HardTtl>,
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
    pub probes: Vec<Probe>,
}

pub fn learn(pairs: &[Pair], given: &Given) -> Result<Learned, Failure> {
    if !given.is_hash {
        return best_reading(pairs, given);
    }
    let (pairs, is_quoted) = hashes::as_payloads(pairs);
    Ok(Learned {
        key_type: KeyType::Hash,
        is_quoted,
        ..best_reading(&pairs, given)?
    })
}

fn best_reading(pairs: &[Pair], given: &Given) -> Result<Learned, Failure> {
    let mut best: Option<Learned> = None;
    for reading in reading::all(pairs, given.layout.as_ref()) {
        let learned = learn_from(&reading, given);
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
    best.ok_or_else(|| too_few(pairs))
}

fn too_few(pairs: &[Pair]) -> Failure {
    let foreign = pairs
        .iter()
        .find_map(|pair| match envelope::discover(&pair.live, None) {
            Value::Foreign(foreign) => Some(foreign.what),
            _ => None,
        });
    if let Some(what) = foreign {
        return Failure::usage(format!(
            "--learn cannot read the live values: one is {what}"
        ))
        .fix(envelope::FOREIGN_ADVICE);
    }
    let found = match pairs.len() {
        few @ ..LEAST_PAIRS => format!("found {}", count(few as u64, "live value")),
        _ => "the live values are not JSON or text in one layout".to_owned(),
    };
    Failure::usage(format!(
        "--learn needs {LEAST_PAIRS} live values that have rows in the source, but {found}"
    ))
    .fix("let the application cache a few, or give the format with --envelope and --payload")
}

fn learn_from(reading: &ColumnReading, given: &Given) -> Learned {
    let mut table = SampleRows::of(reading.values.iter().map(|(pair, _)| &pair.row));
    table.hints = given.hints.clone();
    let payloads: Vec<&[u8]> = reading.values.iter().map(|value| &*value.1).collect();
    let shown = zone::shown_by(&table, &payloads);
    let mut findings = reading.findings.clone();
    let mut zone = given.zone.clone();
    if zone.name().is_none()
        && let Some(shown) = &shown
    {
        findings.push(Finding::ZoneGuessed {
            zone: shown.name().unwrap_or_default().to_owned(),
        });
        zone = shown.clone();
    }

    let fit = Learner::run(&table, &payloads, &zone, shown.as_ref());
    findings.extend(fit.findings);
    let used = fit.node.columns();
    let left_out = table
        .names
        .iter()
        .filter(|name| !used.contains(name))
        .cloned()
        .collect();
    let payload = Payload::new(fit.node);
    let has_constants = findings
        .iter()
        .any(|finding| matches!(finding, Finding::Constant { .. }));

    let best_guess = payload.accepting_guesses();
    let mut out_of_date = Vec::new();
    for (pair, live) in &reading.values {
        let members = differing(&best_guess, &pair.row, live, &zone, &given.ignored_fields);
        if !members.is_empty() {
            out_of_date.push((pair.key.clone(), members));
        }
    }
    let ttls = reading.values.iter().map(|(pair, _)| pair.ttl);
    let layout = reading.layout.clone().stating_details(&zone);
    Learned {
        key_type: KeyType::String,
        is_quoted: false,
        group: None,
        lifetime: layout.is_none().then(|| LiveLifetime::of(ttls)),
        hard_ttl: HardTtl::shown_by(reading.values.iter().map(|(pair, _)| {
            let Value::Envelope(live) = envelope::read(&pair.live, Some(&layout)) else {
                return None;
            };
            Some(pair.read_at + pair.ttl? - live.expires_at(&zone))
        })),
        layout,
        probes: probes::all(&payload, &table, has_constants),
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
    row: &Row,
    live: &[u8],
    zone: &Zone,
    ignored: &[String],
) -> Vec<String> {
    let cells = row.cells_for(payload);
    let mut made = Vec::new();
    if let Err(misfit) = payload.render(&cells, zone, &mut made) {
        return vec![misfit.column().to_owned()];
    }
    let mut found = json::differences(live, &made, ignored, Tags::Required);
    if found.is_empty() {
        found = json::differences(&made, live, ignored, Tags::Required);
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

    /// The members in which some live value differs from what its row makes.
    pub fn differing_members(&self) -> Vec<String> {
        let members = self.out_of_date.iter().flat_map(|(_, members)| members);
        let mut members: Vec<String> = members.cloned().collect();
        members.sort();
        members.dedup();
        members
    }

    /// The settings that say what type the keys are, as lines of TOML.
    pub fn type_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if self.key_type != KeyType::String {
            lines.push(format!("as = {}", toml_string(self.key_type.name())));
        }
        lines.extend(self.is_quoted.then(|| "raw = false".to_owned()));
        lines.extend(self.group.as_deref().map(|group| match group {
            "<rows>" => "group = true".to_owned(),
            _ => format!("group = {}", toml_string(group)),
        }));
        lines
    }

    /// The settings that keep this format, as lines of TOML.
    pub fn config_lines(&self) -> Vec<String> {
        let line = |name: &str, text: String| format!("{name} = {}", toml_string(&text));
        let mut lines = self.type_lines();
        if self.key_type == KeyType::String || !self.layout.is_none() {
            lines.extend(self.layout.config_lines());
        }
        lines.push(line("payload", self.payload.to_string()));
        let zone = match &self.zone {
            Some(zone) => zone.name().map(str::to_owned),
            None => self.layout.zone_setting(&Zone::default()),
        };
        lines.extend(zone.map(|name| line("zone", name)));
        if self.lifetime == Some(LiveLifetime::Never) {
            lines.push(line("ttl", "never".to_owned()));
        }
        lines.extend(self.hard_ttl.map(|ttl| line("hard-ttl", ttl.to_string())));
        lines
    }
}
