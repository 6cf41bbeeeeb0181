//! Events about values and their formats.

use super::{Event, Level};
use crate::text::{count, excerpt, list, number, printable};
use crate::time::duration;
use crate::value::format::LiveLifetime;
use crate::value::learn::{Finding, Learned};

pub enum ValueEvent<'a> {
    Learned {
        cache: Option<&'a str>,
        learned: &'a Learned,
    },
    /// What the samples left open.
    Undecided(&'a Finding),
}

impl Event for ValueEvent<'_> {
    fn level(&self) -> Level {
        match self {
            ValueEvent::Undecided(finding) if finding.is_risky() => Level::Warning,
            ValueEvent::Undecided(_) | ValueEvent::Learned { .. } => Level::Note,
        }
    }

    fn text(&self) -> String {
        match self {
            ValueEvent::Learned { cache, learned } => learned_text(*cache, learned),
            ValueEvent::Undecided(finding) => finding_text(finding),
        }
    }
}

fn learned_text(cache: Option<&str>, learned: &Learned) -> String {
    let mut lines = vec![format!(
        "learned a format that reproduces {} of {} from their rows",
        number(learned.reproduced as u64),
        count(learned.pairs as u64, "live value")
    )];
    if let Some((key, _)) = learned.out_of_date.first() {
        let mut members: Vec<&str> = Vec::new();
        for path in learned.out_of_date.iter().flat_map(|(_, paths)| paths) {
            if !members.contains(&member(path)) {
                members.push(member(path));
            }
        }
        lines.push(format!(
            "the others, such as {}, differ in {}; they may be out of date",
            printable(key),
            list(members)
        ));
    }
    if !learned.left_out.is_empty() {
        let columns = list(&learned.left_out);
        lines.push(format!(
            "columns that no live value has are left out: {columns}"
        ));
    }
    if let Some(LiveLifetime::AtLeast(longest)) = learned.lifetime {
        lines.push(format!(
            "the live keys have up to {} left; give the application's Redis TTL with --ttl",
            duration::show(longest)
        ));
    }
    let table = match cache {
        Some(name) => format!("under [cache.{name}]"),
        None => "to the cache's table".to_owned(),
    };
    lines.push(format!(
        "to keep it for an empty Redis, add these lines {table} in the config file:"
    ));
    lines.extend(learned.config_lines());
    lines.join("\n")
}

fn member(path: &str) -> &str {
    if path.is_empty() { "the payload" } else { path }
}

/// What is open, what is written meanwhile, and how to settle it.
pub fn finding_text(finding: &Finding) -> String {
    let name = |path: &String| excerpt(member(path), 80);
    match finding {
        Finding::Unexplained { path } => format!(
            "no column gives {}, which differs between live values, so new values lack it; \
             select it in the query under that name",
            name(path)
        ),
        Finding::Constant { path, value } => format!(
            "no column gives {}, which is {value} in every sample, so that is copied into every value",
            name(path)
        ),
        Finding::NoValue { path } => format!(
            "undecided: {} is null or empty in every sample, so its format is a guess; check its placeholder",
            name(path)
        ),
        Finding::AlwaysNull { column } => format!(
            "undecided: the column {} is null in every sample, so it is left out; \
             if the application caches it, add it to the payload's template",
            name(column)
        ),
        Finding::NeverFilled { path } => format!(
            "{} is null in every live value though its column is not, so it stays null",
            name(path)
        ),
        Finding::ByNameOnly { path, column } => format!(
            "undecided: {} is taken from the column {} by its name alone; no sample has the same value in both",
            name(path),
            name(column)
        ),
        Finding::ByValueOnly { path, column } => format!(
            "undecided: {} is taken from the column {}, on the evidence of a few equal values",
            name(path),
            name(column)
        ),
        Finding::Enum { path } => format!(
            "{} stands for its column's codes; a code that no sample has is a bad row until it is added to enum(..)",
            name(path)
        ),
        Finding::Fraction { path } => format!(
            "undecided: the samples do not show how {} is written with every fraction of a second",
            name(path)
        ),
        Finding::OtherZone { path, zone } => format!(
            "the column behind {} is read as {zone} time, which is not the application's zone",
            name(path)
        ),
        Finding::Order { path } => format!(
            "the live values have the items of {} in another order; sort them in the query",
            name(path)
        ),
        Finding::NoNulls { omitted: true } => {
            "undecided: no sample has a null, so null members are left out; \
             to write them, take the ? off each placeholder"
                .to_owned()
        }
        Finding::NoNulls { omitted: false } => {
            "undecided: no sample has a null, so null members are written; \
             to leave them out, end each placeholder with ?"
                .to_owned()
        }
        Finding::ZoneGuessed { zone } => format!(
            "the samples fit the zone {zone}, and others with the same offsets; \
             pass --zone if the application's is another"
        ),
        Finding::MayBeEntity => {
            "the values are taken for envelopes because of their rows, not their names; \
             pass --envelope none if their expiry is the item's own"
                .to_owned()
        }
    }
}
