//! The layout guard: stops a write that the application could not read, judging by what it has
//! written itself.

use super::drift::{self, Judge};
use super::objection::Objection;
use crate::cache::sample::{self, Limit};
use crate::cache::{Cache, Caches, describe};
use crate::error::{Failure, FailureKind};
use crate::json;
use crate::key::{Key, glob_escape};
use crate::store::{Found, Store};
use crate::text::{excerpt, printable, shell_word};
use crate::value::collection::shows_quotes;
use crate::value::drift::Outline;
use crate::value::envelope::{FOREIGN_ADVICE, LONGEST_NULL_MARKER, Layout, Value};

pub(super) const REPLACE_ANYWAY: &str = "to replace it all the same, pass --allow layout";

const SIBLINGS: Limit = Limit {
    keys: 20,
    pages: 30,
};

/// What the live values show, where an application that reads them also reads ours.
pub struct Live {
    /// Ours, with the details of their spelling.
    pub layout: Layout,
    pub payloads: Outline,
}

/// How the sampled keys stand to the write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SampleRole {
    Replaced,
    /// A stranger among siblings that are otherwise like ours is not about to be overwritten.
    Sibling,
}

/// For a whole cache: compares with some of the `keys` to be written or, if those are new, their
/// siblings.
pub fn for_load(
    store: &mut Store,
    judge: Judge,
    caches: &Caches,
    keys: Vec<Key>,
) -> Result<Live, Failure> {
    let Judge { cache, run, .. } = judge;
    let says_something = |found: &Found| !matches!(cache.read(&found.stored), Some(Value::Null));
    let mut replaced = sample::values(store, keys, cache, caches)?;
    replaced.retain(says_something);
    if !replaced.is_empty() {
        return compare(judge, &replaced, SampleRole::Replaced);
    }
    let Some(mut siblings) = sample::of_cache(store, cache, caches, SIBLINGS)? else {
        run.note(
            "the keys are new and this server cannot be scanned, so no live layout was compared",
        );
        return compare(judge, &[], SampleRole::Sibling);
    };
    siblings.retain(says_something);
    if let Some(template) = cache.template()
        && siblings.is_empty()
    {
        sample::warn_of_java_keys(store, &[template.pattern()], SIBLINGS.pages, run);
    }
    compare(judge, &siblings, SampleRole::Sibling)
}

/// For one new key. Plain values are only a doubt: a cache may keep them beside its hot keys.
pub(super) fn for_new_key(
    store: &mut Store,
    judge: Judge,
    caches: &Caches,
    key: &[u8],
) -> Result<Live, Failure> {
    let cache = judge.cache;
    let siblings = match (cache.template(), family(key)) {
        (Some(_), _) => sample::of_cache(store, cache, caches, SIBLINGS)?,
        (None, Some(prefix)) => {
            let pattern = [glob_escape(prefix), b"[0-9]*".to_vec()].concat();
            let keys = sample::scan(store, vec![pattern], SIBLINGS, |other| {
                family(other) == Some(prefix)
            })?;
            Some(sample::values(
                store,
                keys.unwrap_or_default(),
                cache,
                caches,
            )?)
        }
        (None, None) => None,
    };
    let mut siblings = siblings.unwrap_or_default();
    let is_plain = |found: &&Found| matches!(cache.read(&found.stored), Some(Value::Plain));
    let plain = siblings
        .iter()
        .find(is_plain)
        .map(|found| found.key.clone());
    siblings.retain(|found| match cache.read(&found.stored) {
        Some(Value::Envelope(envelope)) => envelope.extra_members().len() == 0,
        Some(Value::Plain) => cache.format.layout.is_none(),
        _ => false,
    });
    if let Some(key) = plain
        && siblings.is_empty()
    {
        judge.doubt(Objection::PlainSiblings(key))?;
    }
    compare(judge, &siblings, SampleRole::Sibling)
}

/// With no template to go by, keys are siblings if they differ only in a number after the last colon.
pub(super) fn family(key: &[u8]) -> Option<&[u8]> {
    let (prefix, id) = key.split_at(memchr::memrchr(b':', key)? + 1);
    let is_number = !id.is_empty() && id.iter().all(u8::is_ascii_digit);
    is_number.then_some(prefix)
}

fn compare(judge: Judge, sample: &[Found], role: SampleRole) -> Result<Live, Failure> {
    let ours = &judge.cache.format.layout;
    let mut agreeing = None;
    let mut payloads = Outline::default();
    let mut frozen = Vec::new();
    let mut objection = None;
    for found in sample {
        match same_layout(judge.cache, found) {
            Ok((layout, payload)) => {
                frozen.extend(ours.constants_unlike(&layout));
                agreeing.get_or_insert(layout);
                judge.cache.add_to_outline(&payload, &mut payloads);
            }
            Err(failure) => objection = objection.or(Some(failure)),
        }
    }
    if let Some(objection) = objection
        && (role == SampleRole::Replaced || agreeing.is_none())
    {
        return Err(objection);
    }
    frozen.sort();
    frozen.dedup();
    if !frozen.is_empty() {
        judge.doubt(Objection::FrozenMembers(frozen))?;
    }
    if let Some(found) = sample.first()
        && judge.cache.origin.shape.ttl_field.is_none()
    {
        drift::warn_of_new_ttl(&judge.cache.format, found, judge.run);
    }
    let layout = match agreeing {
        Some(live) => ours.clone().spelled_like(&live),
        None => ours.clone(),
    };
    Ok(Live { layout, payloads })
}

/// A live value's layout and payload, if an application that reads it also reads ours.
pub(super) fn same_layout(cache: &Cache, found: &Found) -> Result<(Layout, Vec<u8>), Failure> {
    let ours = &cache.format.layout;
    let key = found.key.clone();
    let value = cache.read(&found.stored);
    if let Some(payload) = cache.plain_payload(&found.stored) {
        let stored = found.stored.bytes().unwrap_or_default();
        if cache.format.collection.is_some() {
            same_quoting(cache, found)?;
            return Ok((ours.clone(), payload.into_owned()));
        }
        if !json::is_lenient(stored) && cache.origin.gives_objects() {
            return Err(not_json(&key, stored));
        }
        if ours.fits_plain(stored) {
            return Ok((ours.clone(), payload.into_owned()));
        }
        let flags = Layout::of_plain(stored).flags(&cache.format.zone);
        return Err(quoted_otherwise(&key, &format!("just {flags}")));
    }
    let Some(Value::Envelope(envelope)) = &value else {
        return Err(no_envelope(found, value.as_ref()));
    };
    let live = envelope.layout(ours).map_err(|failure| Failure {
        kind: FailureKind::Refused,
        ..failure.at(printable(&key))
    })?;
    if live.reads_like(ours) {
        return Ok((live, envelope.payload().unwrap_or_default().into_owned()));
    }
    let (key, flags) = (printable(key), live.flags(&cache.format.zone));
    let doubt = match envelope.extra_members().len() {
        0 => "",
        _ => ", or is not an envelope at all",
    };
    let message = format!("the live key {key} has another layout than {ours}{doubt}");
    Err(Failure::refused(message).fix(format!(
        "to match it, pass {flags}\nto write this layout all the same, pass --allow layout"
    )))
}

/// Refuses to write bare text into a collection whose text has quotes.
pub fn same_quoting(cache: &Cache, found: &Found) -> Result<(), Failure> {
    match cache.format.collection {
        Some(ours)
            if !ours.is_quoted
                && shows_quotes(ours.redis_type, found.stored.bytes()) == Some(true) =>
        {
            Err(quoted_otherwise(&found.key, "--raw=false"))
        }
        _ => Ok(()),
    }
}

fn quoted_otherwise(key: &[u8], flags: &str) -> Failure {
    Failure::refused(format!(
        "the live key {} is quoted otherwise than the new values would be",
        printable(key)
    ))
    .fix(format!(
        "to match it, pass {flags}\nto write them all the same, pass --allow layout"
    ))
}

fn not_json(key: &[u8], text: &[u8]) -> Failure {
    let advice = match str::from_utf8(text) {
        Ok(marker) if marker.len() <= LONGEST_NULL_MARKER => format!(
            "if the application writes that for \"no such item\", pass --null-marker {}",
            shell_word(&printable(marker))
        ),
        _ => FOREIGN_ADVICE.to_owned(),
    };
    let (key, text) = (printable(key), excerpt(text, 40));
    Failure::refused(format!(
        "the live key {key} holds {text}, which is not JSON"
    ))
    .fix(format!("{advice}\n{REPLACE_ANYWAY}"))
}

pub fn no_envelope(found: &Found, value: Option<&Value>) -> Failure {
    let key = found.key.clone();
    let stored = found.stored.bytes().unwrap_or_default();
    let advice = match value {
        Some(Value::Plain) if stored.len() <= LONGEST_NULL_MARKER && !json::is_lenient(stored) => {
            Some(
                "for a cache of plain text, pass --envelope none --raw; if it means \"no such item\", give it with --null-marker",
            )
        }
        Some(Value::Plain) => {
            Some("check --key and --url; for a cache of plain values, pass --envelope none")
        }
        _ => value.and_then(Value::advice),
    };
    let what = describe(value);
    let advice = advice.unwrap_or("check --key and --url");
    Failure::refused(format!("the live key {} {what}", printable(key)))
        .fix(format!("{advice}\n{REPLACE_ANYWAY}"))
}
