//! `init --update`: learns again for the caches of a config file, and says what that changed.

use serde_json::{Value, json};

use super::toml_text::TomlLines;
use crate::cache::{Cache, Caches};
use crate::config::ConfigText;
use crate::error::Failure;
use crate::ops::learn;
use crate::output::Output;
use crate::run::Run;
use crate::store::Store;
use crate::text::{excerpt, list};
use crate::value::payload::{Payload, Update};

/// One thing that was done to the file, or that is left to do.
pub struct FileEdit {
    cache: String,
    what: &'static str,
    member: Option<String>,
    detail: String,
}

impl FileEdit {
    pub fn of_cache(cache: &str, what: &'static str, detail: impl Into<String>) -> FileEdit {
        FileEdit {
            cache: cache.to_owned(),
            what,
            member: None,
            detail: detail.into(),
        }
    }

    fn of_member(cache: &str, update: Update) -> FileEdit {
        let (what, member, detail) = match update {
            Update::Settled { member, to } => ("settled", member, to),
            Update::Added { member, to } => ("added", member, to),
            Update::Extended { member, to } => ("extended", member, to),
            Update::Removed { member } => (
                "removed",
                member,
                "the live values do not have it".to_owned(),
            ),
        };
        FileEdit {
            member: Some(member),
            ..FileEdit::of_cache(cache, what, detail)
        }
    }

    pub fn is_an_edit(&self) -> bool {
        !matches!(self.what, "unchanged" | "unproven")
    }

    pub fn record(&self) -> Value {
        json!({ "cache": self.cache, "change": self.what, "member": self.member, "detail": self.detail })
    }

    pub fn print(&self, output: &mut Output) {
        let label = format!("  {}: ", excerpt(&self.cache, 30));
        let member = self
            .member
            .iter()
            .map(|member| format!(" {}", excerpt(member, 80)));
        let text = format!(
            "{}{}: {}",
            self.what,
            member.collect::<String>(),
            excerpt(&self.detail, 400)
        );
        output.paragraph(&label, &text);
    }
}

/// Brings each cache's `payload` in `text` up to date.
pub fn payloads(
    text: &mut ConfigText,
    caches: &Caches,
    store: &mut Store,
    run: &Run,
) -> Result<Vec<FileEdit>, Failure> {
    let mut changes = Vec::new();
    for cache in &caches.configured {
        let name = cache.name.as_deref().unwrap_or_default();
        let Some(template) = text.option(name, "payload") else {
            continue;
        };
        match payload(text, name, &template, cache, store, run) {
            Ok(updated) => changes.extend(updated),
            Err(failure) if failure.needs_the_user() => {
                changes.push(FileEdit::of_cache(name, "unchanged", failure.message));
            }
            Err(failure) => return Err(failure.in_cache(Some(name))),
        }
        let now = Payload::parse(&text.option(name, "payload").unwrap_or(template))?;
        let members = now.unproven_members();
        if !members.is_empty() {
            changes.push(FileEdit::of_cache(name, "unproven", list(members)));
        }
    }
    Ok(changes)
}

fn payload(
    text: &mut ConfigText,
    name: &str,
    template: &str,
    cache: &Cache,
    store: &mut Store,
    run: &Run,
) -> Result<Vec<FileEdit>, Failure> {
    let learned = learn::of_cache(cache.usable()?, store, run)?;
    let learned = learned.ok_or_else(|| Failure::usage("it has no source to learn from"))?;
    let updated = learned.payload.update(template, &learned.unexplained())?;
    let updates = updated.updates.into_iter();
    let mut changes: Vec<FileEdit> = updates
        .map(|update| FileEdit::of_member(name, update))
        .collect();
    if changes.is_empty() {
        return Ok(changes);
    }
    text.replace(name, "payload", &updated.template);
    if cache.format.zone.name().is_none()
        && let Some(zone) = learned.zone.as_ref().and_then(|zone| zone.name())
    {
        let mut line = TomlLines::default();
        line.remarked(
            "zone",
            zone,
            "guess: the application's zone; the values show only its offset",
        );
        text.insert(name, "payload", line.finish().trim_end());
        changes.push(FileEdit::of_cache(name, "added", format!("zone = {zone}")));
    }
    Ok(changes)
}
