//! The text of the config file.

use super::prose;
use super::toml_text::TomlLines;
use super::update::FileEdit;
use crate::commands::families::{FamilyListing, MOST_ROWS};
use crate::config::{ConfigText, Remembered};
use crate::key::{LockName, Template, words};
use crate::ops::init::{Database, Draft, Gap, LifetimeGuess, TtlGuess};
use crate::source::catalog::Table;
use crate::store::LockKind;
use crate::text::{count, list};
use crate::time::{DAY, MINUTE, duration};
use crate::value::collection::KeyType;
use crate::value::envelope::{HardTtl, Layout};

/// Of the caches that are commented out. The rest are listed.
const MOST_UNFINISHED: usize = 20;
const MOST_EXAMPLES: usize = 5;

/// All that `init` has found.
pub struct Discovery<'a> {
    pub listing: FamilyListing<'a>,
    pub database: Option<&'a Database>,
    pub connection: Vec<Remembered>,
    /// The server allows client tracking.
    pub can_watch: bool,
}

pub fn text(findings: &Discovery) -> String {
    let mut lines = TomlLines::default();
    top(findings, &mut lines);
    let active = findings
        .listing
        .drafts
        .iter()
        .filter(|draft| draft.is_active());
    let unfinished = findings
        .listing
        .drafts
        .iter()
        .filter(|draft| !draft.is_active());
    let written: Vec<&Draft> = active.chain(unfinished.take(MOST_UNFINISHED)).collect();
    for draft in &written {
        cache(draft, &findings.listing, &mut lines);
    }
    if written.is_empty() {
        examples(findings.database, &mut lines);
    }
    others(&findings.listing, &written, &mut lines);
    lines.finish()
}

/// Adds the caches that an existing file does not have, active or commented out.
pub fn append_new(listing: &FamilyListing, text: &mut ConfigText) -> Vec<FileEdit> {
    let mut lines = TomlLines::default();
    let mut changes = Vec::new();
    let unfinished = listing.drafts.iter().filter(|draft| !draft.is_active());
    let active = listing.drafts.iter().filter(|draft| draft.is_active());
    for draft in active.chain(unfinished.take(MOST_UNFINISHED)) {
        if !text.has_key_in_comment(&draft.key()) {
            cache(draft, listing, &mut lines);
            let what = if draft.is_active() {
                "added"
            } else {
                "commented out"
            };
            let detail = format!("the keys {}. {}", draft.key(), prose::status(draft));
            changes.push(FileEdit::of_cache(&draft.name, what, detail));
        } else if draft.gap.is_none() {
            let detail = "its lines are commented out; delete them, and run this again to have it written anew";
            changes.push(FileEdit::of_cache(&draft.name, "unchanged", detail));
        }
    }
    text.append(&lines.finish());
    changes
}

fn top(findings: &Discovery, lines: &mut TomlLines) {
    lines.comment("Written by cachectl init. Check what is marked as a guess.");
    if findings.listing.keyspace.is_sample {
        let keys = count(findings.listing.keyspace.scanned, "key");
        lines.comment(&format!(
            "It saw a sample of {keys}, so a small cache may be missing."
        ));
    }
    lines.blank();
    for option in &findings.connection {
        match option.variable {
            Some(_) => lines.remarked(
                option.name,
                option.value.clone(),
                "keeps any password out of this file",
            ),
            None => lines.option(option.name, option.value.clone()),
        }
    }
    if findings.database.is_none() {
        lines.comment("With --sql-url, init finds each cache's table and payload itself.");
        lines.example("sql-url", "${CACHECTL_SQL_URL}");
    }
    lines.remarked("strict", true, "refuse to write what a reader may fail on");
    // An application that fills a missing key itself has less need of it.
    let is_loaded_for_it =
        |draft: &Draft| draft.is_active() && draft.table.is_some() && !draft.layout.is_none();
    if findings.can_watch && findings.listing.drafts.iter().any(is_loaded_for_it) {
        lines.remarked(
            "watch",
            true,
            "sync --follow also restores keys that others delete",
        );
    }
}

fn cache(draft: &Draft, listing: &FamilyListing, lines: &mut TomlLines) {
    lines.blank();
    let keys = listing.keys(draft.sampled);
    lines.comment(&format!("Keys: {keys}. {}", prose::status(draft)));
    lines.is_commented_out = !draft.is_active();
    lines.heading(&draft.name);
    lines.option("key", draft.key());
    match &draft.table {
        Some(found) => lines.option("query", found.query.as_str()),
        None if matches!(draft.gap, Some(Gap::NoFields)) => lines.example("exec", "./load.sh"),
        None => lines.example("query", "select * from ..."),
    }
    match draft.gap {
        Some(Gap::Collection(key_type)) => collection(key_type, lines),
        _ => format(draft, lines),
    }
    lifetime(&draft.lifetime, lines);
    if let Some(lock) = &draft.lock {
        lines.remarked(
            "lock",
            lock.name.as_str(),
            "guess: locks of this name were seen",
        );
        if lock.kind == LockKind::Redisson {
            lines.option("lock-kind", "redisson");
        }
    } else if draft.is_active() && !draft.layout.is_none() {
        let usual = LockName::usual(draft.key().as_bytes());
        lines.comment(
            "guess: the key that the application locks while it reloads, if it takes a lock",
        );
        lines.example("lock", String::from_utf8_lossy(&usual).into_owned());
    }
    if draft.is_active() && !draft.covered.is_empty() {
        lines.comment(&format!(
            "The key also covers {}, which sync and sweep would take for an item with no row.",
            prose::covered(draft)
        ));
    }
    if let Some(found) = &draft.table
        && draft.is_active()
    {
        if !found.learned.left_out.is_empty() {
            let columns = list(&found.learned.left_out);
            lines.comment(&format!("Left out, as no live value has them: {columns}"));
        }
        for guess in prose::guesses(found) {
            lines.comment(&format!("guess: {guess}"));
        }
    }
    lines.is_commented_out = false;
}

/// The lines that a cache of this type needs, with made-up columns.
fn collection(key_type: KeyType, lines: &mut TomlLines) {
    lines.option("as", key_type.name());
    match key_type {
        KeyType::Hash => lines.remarked(
            "field",
            "id",
            "only if each row is one field, and not a key",
        ),
        KeyType::Zset => lines.remarked("score", "sold", "the column of each row's score"),
        KeyType::Geo => lines.remarked("position", "lon,lat", "the columns of each row's place"),
        _ => {}
    }
    lines.remarked(
        "value",
        "id",
        "only if one column is stored, and not the whole row",
    );
}

fn format(draft: &Draft, lines: &mut TomlLines) {
    let learned = draft.table.as_ref().map(|found| &found.learned);
    let is_collection = learned.is_some_and(|learned| learned.key_type != KeyType::String);
    for line in learned.iter().flat_map(|learned| learned.type_lines()) {
        lines.line(&line);
    }
    if !is_collection || !draft.layout.is_none() {
        draft
            .layout
            .config_lines()
            .iter()
            .for_each(|line| lines.line(line));
    } else if !matches!(draft.lifetime.ttl, TtlGuess::Never) {
        lines.remarked(
            "existing-only",
            true,
            "guess: the application fills a key that has expired",
        );
    }
    match (&draft.table, &draft.gap) {
        (_, Some(Gap::NoFields)) => {}
        (None, _) => lines.example("learn", true),
        // The payload that was learned would write null for what the query is to add.
        (_, Some(Gap::Unexplained(_))) => lines.option("learn", true),
        (Some(found), _) => {
            let payload = &found.learned.payload;
            if !payload.unproven_members().is_empty() {
                lines.comment(prose::ABOUT_MARKS);
            }
            lines.option("payload", payload.to_string());
        }
    }
    if let Some(choice) = &draft.zone {
        let name = choice.zone.name().unwrap_or("local");
        match prose::zone_remark(choice.basis) {
            Some(remark) => lines.remarked("zone", name, remark),
            None => lines.option("zone", name),
        }
    }
    if let Some(marker) = &draft.null_marker {
        lines.remarked(
            "null-marker",
            marker.as_str(),
            "what the application writes for \"no such item\"",
        );
    }
}

fn lifetime(lifetime: &LifetimeGuess, lines: &mut TomlLines) {
    let ttl = match lifetime.ttl {
        TtlGuess::Never => return lines.remarked("ttl", "never", "the live keys have no TTL"),
        TtlGuess::Unknown => {
            let usual = 30 * MINUTE;
            lines.remarked("ttl", setting(usual), "guess: every live value is stale");
            usual
        }
        TtlGuess::About { rounded, longest } => {
            let remark = format!(
                "guess: live values have up to {} left",
                duration::show(longest)
            );
            lines.remarked("ttl", setting(rounded), &remark);
            rounded
        }
    };
    lines.remarked("jitter", "10%", "so that they do not all expire together");
    match lifetime.hard_ttl {
        Some(HardTtl::Fixed(hard_ttl)) if hard_ttl > ttl + ttl / 10 => {
            lines.remarked(
                "hard-ttl",
                setting(hard_ttl),
                "guess: the live keys have a Redis TTL too",
            );
        }
        Some(HardTtl::Fixed(_)) => {
            lines.comment("The live keys have a Redis TTL too. Add hard-ttl to keep one.")
        }
        Some(margin) => lines.remarked(
            "hard-ttl",
            margin.to_string(),
            "Redis deletes a key this long after its expiry",
        ),
        None => {}
    }
}

/// A length as an option takes it, which has no unit for years.
fn setting(ms: i64) -> String {
    match ms / DAY {
        days @ 2.. => format!("{days}d"),
        _ => duration::show(ms),
    }
}

/// A start for a Redis that holds no cache yet.
fn examples(database: Option<&Database>, lines: &mut TomlLines) {
    lines.blank();
    lines.comment(
        "No cache was found to learn from. Let the application cache a few items and run init \
         again, or correct the key and the envelope below to what it uses.",
    );
    let can_be_keyed = |table: &&Table| {
        let key = &table.primary_key;
        !key.is_empty() && key.iter().all(|column| Template::can_name(column))
    };
    let tables = database.iter().flat_map(|database| &database.tables);
    let tables: Vec<&Table> = tables.filter(can_be_keyed).collect();
    if tables.is_empty() {
        example("shop", "cache:shop:{id}", "select * from shop", lines);
    }
    for table in tables.iter().take(MOST_EXAMPLES) {
        let fields = table
            .primary_key
            .iter()
            .map(|column| format!(":{{{column}}}"));
        let name = words(&table.full_name()).join("-");
        let key = format!("cache:{name}{}", fields.collect::<String>());
        example(&name, &key, &table.query, lines);
    }
    if tables.len() > MOST_EXAMPLES {
        let names = tables[MOST_EXAMPLES..]
            .iter()
            .map(|table| table.full_name());
        lines.blank();
        lines.comment(&format!("Other tables: {}", list(names)));
    }
}

fn example(name: &str, key: &str, query: &str, lines: &mut TomlLines) {
    lines.blank();
    lines.is_commented_out = true;
    lines.heading(name);
    lines.option("key", key);
    lines.option("query", query);
    lines.option("envelope", Layout::default().to_string());
    lines.option("rename", "camel");
    lines.option("ttl", "30m");
    lines.is_commented_out = false;
}

fn others(listing: &FamilyListing, written: &[&Draft], lines: &mut TomlLines) {
    let mut others: Vec<_> = listing.keyspace.families.iter().collect();
    others.retain(|sampled| {
        !written
            .iter()
            .any(|draft| std::ptr::eq(draft.sampled, *sampled))
    });
    if others.is_empty() {
        return;
    }
    lines.blank();
    lines.comment("Not made caches:");
    for sampled in others.iter().take(MOST_ROWS) {
        lines.comment(&format!(
            "- {} ({}; {})",
            listing.name(sampled),
            prose::left_out(sampled),
            listing.keys(sampled)
        ));
    }
    let more = others.len().saturating_sub(MOST_ROWS) as u64 + listing.keyspace.unread_families;
    if more > 0 {
        lines.comment(&format!("and {more} more; see cachectl inspect --families"));
    }
}
