//! The ways to take the live values apart. Names cannot always tell an envelope from an entity
//! with an expiry of its own, so each way is tried, and the rows decide.

use super::finding::Finding;
use super::table::{LEAST_PAIRS, Pair};
use crate::json;
use crate::value::envelope::{self, Envelope, Layout, Value};

pub struct ColumnReading<'a> {
    pub layout: Layout,
    /// The pairs that have this layout, each with its payload.
    pub values: Vec<(&'a Pair, Vec<u8>)>,
    pub findings: Vec<Finding>,
}

/// The likelier first.
pub fn all<'a>(pairs: &'a [Pair], named: Option<&Layout>) -> Vec<ColumnReading<'a>> {
    let mut readings = Vec::new();
    if !named.is_some_and(Layout::is_none) {
        let fallback = named.cloned().unwrap_or_default();
        readings.extend(enveloped(
            pairs,
            &fallback,
            |live| match envelope::discover(live, named) {
                Value::Envelope(envelope) => Some(envelope),
                _ => None,
            },
        ));
        if readings.is_empty()
            && named.is_none()
            && let Some(mut reading) = enveloped(pairs, &fallback, envelope::suspected)
        {
            reading.findings.push(Finding::MayBeEntity);
            readings.push(reading);
        }
    }
    if named.is_none_or(Layout::is_none) {
        readings.extend(plain(pairs));
    }
    // A few values in an older layout must not outvote the rest by being simpler.
    let most = readings.iter().map(|reading| reading.values.len()).max();
    readings.retain(|reading| Some(reading.values.len()) == most);
    readings
}

fn enveloped<'a>(
    pairs: &'a [Pair],
    fallback: &Layout,
    open: impl Fn(&'a [u8]) -> Option<Envelope<'a>>,
) -> Option<ColumnReading<'a>> {
    let opened = |pair: &'a Pair| {
        let envelope = open(&pair.live)?;
        let payload = envelope.payload()?;
        let payload = payload[json::trim(&payload)].to_vec();
        Some((pair, envelope.layout(fallback).ok()?, payload))
    };
    let mut found: Vec<_> = pairs.iter().filter_map(opened).collect();
    let layouts = || found.iter().map(|found| &found.1);
    let votes = |layout: &&Layout| layouts().filter(|other| other.reads_like(layout)).count();
    let layout = layouts().rev().max_by_key(votes)?.clone();
    found.retain(|found| found.1.reads_like(&layout));

    let mut varying: Vec<String> = Vec::new();
    for (_, other, _) in &found {
        varying.extend(layout.constants_unlike(other));
    }
    varying.sort();
    varying.dedup();
    let unexplained = |name| Finding::Unexplained {
        path: format!("{name} (in the envelope)"),
    };
    (found.len() >= LEAST_PAIRS).then(|| ColumnReading {
        layout,
        values: found.into_iter().map(|found| (found.0, found.2)).collect(),
        findings: varying.into_iter().map(unexplained).collect(),
    })
}

fn plain(pairs: &[Pair]) -> Option<ColumnReading<'_>> {
    let none = Layout::none();
    let is_plain = |pair: &&Pair| matches!(envelope::read(&pair.live, Some(&none)), Value::Plain);
    let plain: Vec<&Pair> = pairs.iter().filter(is_plain).collect();
    if plain.len() < LEAST_PAIRS {
        return None;
    }
    // Raw text may happen to be a number, but it is hardly ever an object.
    let mut layout = none;
    if !plain.iter().any(|pair| pair.live.starts_with(b"{\"")) {
        let mut layouts = plain.iter().map(|pair| Layout::of_plain(&pair.live));
        let unusual = layouts.find(|layout| layout.is_raw() || layout.is_double_encoded());
        layout = unusual.unwrap_or(layout);
    }
    let mut values = Vec::new();
    for pair in plain {
        let payload = layout.payload_of_plain(&pair.live);
        values.push((pair, payload[json::trim(&payload)].to_vec()));
    }
    Some(ColumnReading {
        layout,
        values,
        findings: Vec::new(),
    })
}
