//! Outcomes as JSON: each key's record, and the summary.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::{Map, Value};

use crate::cache::{Cache, Outcome, Report, Tally};
use crate::output::record::{Expires, Name, snake};

#[derive(Serialize)]
struct Changed<'a> {
    member: &'a str,
    old: Cow<'a, str>,
    new: Cow<'a, str>,
}

#[derive(Serialize)]
pub struct ReportRecord<'a, T> {
    #[serde(flatten)]
    name: Name<'a>,
    outcome: &'static str,
    detail: Option<String>,
    #[serde(flatten)]
    expires: Expires,
    lock: Option<Cow<'a, str>>,
    lock_lost: bool,
    differences: Vec<Changed<'a>>,
    #[serde(flatten)]
    more: T,
}

/// `more` has further members.
pub fn record<T>(report: &Report, more: T) -> ReportRecord<'_, T> {
    let text = String::from_utf8_lossy;
    let changed = report.differences.iter().map(|difference| Changed {
        member: &difference.path,
        old: text(&difference.old),
        new: text(&difference.new),
    });
    ReportRecord {
        name: Name::new(&report.key, report.cache.as_deref()),
        outcome: report.outcome.name(),
        detail: report.detail(),
        expires: report.expires_at.into(),
        lock: report.lock.as_deref().map(text),
        lock_lost: report.lock_lost,
        differences: changed.collect(),
        more,
    }
}

pub fn summary(tally: &Tally, usual: &[Outcome]) -> Map<String, Value> {
    let mut summary = Map::from_iter([("total".to_owned(), tally.total().into())]);
    for (outcome, count) in tally.counts(usual) {
        summary.insert(snake(outcome.name()), count.into());
    }
    if summary.contains_key(Outcome::Locked.name()) {
        summary.insert("lock_lost".to_owned(), tally.locks_lost.into());
    }
    summary
}

/// What `--learn` found for a cache.
pub fn learned(cache: &Cache) -> Option<serde_json::Value> {
    let learned = cache.format.learned.as_ref()?;
    let undecided: Vec<String> = learned
        .findings
        .iter()
        .map(|finding| finding.text())
        .collect();
    Some(serde_json::json!({
        "cache": cache.name,
        "samples": learned.pairs,
        "reproduced": learned.reproduced,
        "left_out": learned.left_out,
        "undecided": undecided,
        "config": learned.config_lines().join("\n"),
    }))
}
