//! What is said of a cache, in the file and in the report.

use crate::ops::families::{FamilyKind, Sampled};
use crate::ops::init::{Draft, Gap, KeyColumn, Match, ZoneBasis};
use crate::text::{count, excerpt, folded, list, number};
use crate::value::collection::RedisType;
use crate::value::learn::Finding;

const LEARN: &str = "With learn = true, preheat then prints the payload line to keep.";

pub const ABOUT_MARKS: &str = "In a payload, the word unproven marks a guess that no live value \
    confirms, and a row that needs it is not written. To accept one, delete the word with any \
    brackets that follow it. Or let the application cache such a row, and run cachectl init --update.";

const DELETION_COLUMNS: [&str; 7] = [
    "deleted",
    "isdeleted",
    "isdel",
    "delflag",
    "deleteflag",
    "deletedat",
    "deletetime",
];

/// How well its table is proven, and what is left to do.
pub fn status(draft: &Draft) -> String {
    let sentences: Vec<String> = proof(draft).into_iter().chain(gap(draft)).collect();
    sentences.join(" ")
}

fn proof(draft: &Draft) -> Option<String> {
    let found = draft.table.as_ref()?;
    let table = excerpt(found.table.full_name(), 64);
    let learned = &found.learned;
    let values = count(learned.pairs as u64, "live value");
    let mut text = match draft.gap {
        Some(Gap::Unexplained(_)) => format!("Table {table} has the other fields of {values}"),
        _ => format!(
            "Table {table} reproduces {} of {values}",
            learned.reproduced
        ),
    };
    if found.rowless > 0 {
        text += &format!("; {} more had no row", number(found.rowless as u64));
    }
    Some(text + ".")
}

/// What is missing, and what to add.
pub fn gap(draft: &Draft) -> Option<String> {
    Some(match draft.gap.as_ref()? {
        Gap::NoDatabase => format!("Add its query, and name the key's fields after the columns. {LEARN}"),
        Gap::NoFields => "It is one key, not one for each row. For refresh to load it, give a command that prints its value.".to_owned(),
        Gap::NoPrefix => "Its template has no word of its own, so it would cover other keys too. \
             Add a query only if this database holds nothing else."
            .to_owned(),
        Gap::Overlap => format!(
            "Its template also covers the keys of {}. Use only one of the two.",
            covered(draft)
        ),
        Gap::TooFewValues => "One live value is too few to identify a table. Let the application cache more and \
             run init again, or add the query."
            .to_owned(),
        Gap::NoTable => format!("No table's rows reproduce its values. Add the query that does. {LEARN}"),
        Gap::Collection(key_type) => format!(
            "If this {} holds rows of a table, correct the lines below, and name the key's fields after the columns.",
            key_type.redis_type().map_or("key", RedisType::name)
        ),
        Gap::OtherRows => "Its live values have other rows than the query gives, or another order. \
             Add the WHERE and the ORDER BY that the application uses."
            .to_owned(),
        Gap::Unexplained(members) => format!(
            "No column explains {}. Add {} to the query, by a join or an expression. {LEARN}",
            list(members),
            if members.len() == 1 { "it" } else { "them" }
        ),
        Gap::KeyField(field) => {
            format!("No column fills {{{field}}} in the key. Add one of that name to the query.")
        }
        Gap::MostDiffer(members) => format!(
            "The others differ in {}. If they are just out of date, use this as it is; if not, \
             correct the query or the payload.",
            list(members)
        ),
    })
}

/// The other families that its template covers.
pub fn covered(draft: &Draft) -> String {
    list(draft.covered.iter().map(|other| other.family.template()))
}

/// What the evidence leaves open.
pub fn guesses(found: &Match) -> Vec<String> {
    let mut guesses = Vec::new();
    if !found.rivals.is_empty() {
        let rivals = list(found.rivals.iter().map(|table| table.full_name()));
        guesses.push(format!(
            "the table was chosen by its name, as {rivals} fits as well"
        ));
    }
    let mut columns = found.table.columns.iter();
    if let Some(column) = columns.find(|name| DELETION_COLUMNS.contains(&folded(name).as_str())) {
        guesses.push(format!(
            "every row is cached; add a where clause if {column} hides some"
        ));
    }
    if found.query != found.table.query {
        guesses
            .push("the order is one that gives the live values; use the application's".to_owned());
    }
    for field in &found.fields {
        if let KeyColumn::Constant(text) = field {
            guesses.push(format!(
                "{} is part of every key, as in all that were seen",
                excerpt(text, 40)
            ));
        }
    }
    // These have their marks in the payload, which init --update keeps true.
    let is_said_elsewhere = |finding: &&Finding| {
        use Finding::*;
        matches!(
            finding,
            ZoneGuessed { .. }
                | NoValue { .. }
                | AlwaysNull { .. }
                | Tied { .. }
                | NeverEmpty { .. }
                | Exception { .. }
                | Fraction { .. }
        )
    };
    let undecided = found
        .learned
        .undecided()
        .filter(|finding| !is_said_elsewhere(finding));
    guesses.extend(undecided.map(guess));
    guesses
}

/// The guesses that could make a written value wrong.
pub fn risks(draft: &Draft) -> Vec<String> {
    let found = draft.table.iter().filter(|_| draft.is_active());
    let findings = found.flat_map(|found| &found.learned.findings);
    let risky = findings.filter(|finding| finding.is_risky());
    risky.map(guess).collect()
}

fn guess(finding: &Finding) -> String {
    let text = finding.text();
    text.trim_start_matches("undecided: ").to_owned()
}

pub fn zone_remark(basis: ZoneBasis) -> Option<&'static str> {
    match basis {
        ZoneBasis::Given => None,
        ZoneBasis::Values => Some("guess: the application's zone; the values show only its offset"),
        ZoneBasis::OtherCache => Some("guess: another cache's; these values do not show it"),
        ZoneBasis::Database => Some("guess: the database's; the values do not show it"),
        ZoneBasis::Machine => Some("guess: this machine's; the values do not show it"),
        ZoneBasis::Utc => Some("guess: the values do not show it"),
    }
}

/// What a family is that was not made a cache.
pub fn left_out(sampled: &Sampled) -> String {
    match sampled.kind {
        FamilyKind::Envelope | FamilyKind::Plain if sampled.family.is_java_serialized() => {
            "no template can name such keys".to_owned()
        }
        FamilyKind::Foreign => sampled.foreign_format().unwrap_or_default(),
        FamilyKind::Collection => sampled.redis_type().unwrap_or_default().to_owned(),
        FamilyKind::Unknown => "could not be read".to_owned(),
        kind => kind.name().to_owned(),
    }
}
