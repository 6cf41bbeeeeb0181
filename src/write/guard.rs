//! The layout guard: stops a write that the application could not read, judging by what it has
//! written itself.

use super::drift::{self, Judge};
use crate::cache::sample::{self, Limit};
use crate::cache::{Cache, Caches, describe};
use crate::error::Failure;
use crate::event::cache::CacheEvent;
use crate::event::problem::Problem;
use crate::event::value::Doubt;
use crate::json;
use crate::key::{Key, glob_escape};
use crate::store::{Found, Store};
use crate::text::printable;
use crate::value::drift::Outline;
use crate::value::envelope::{LONGEST_NULL_MARKER, Layout, Value};

const SIBLINGS: Limit = Limit {
    keys: 20,
    pages: 30,
};

/// `--allow layout` lifts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayoutGuard {
    On,
    Off,
}

/// What the live values show, where an application that reads them also reads ours.
pub struct Live {
    /// Ours, with the details of their spelling.
    pub layout: Layout,
    pub payloads: Outline,
}

/// How the sampled keys stand to the write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Replaced,
    /// A stranger among siblings that are otherwise like ours is not about to be overwritten.
    Sibling,
}

/// For a whole cache: compares with some of the `keys` to be written or, if those are new, their
/// siblings. The outer error is the server's, and the inner one the guard's refusal.
pub fn for_load(
    store: &mut Store,
    judge: Judge,
    caches: &Caches,
    keys: Vec<Key>,
) -> Result<Result<Live, Failure>, Failure> {
    let Judge { cache, run, .. } = judge;
    let says_something = |found: &Found| !matches!(cache.read(&found.stored), Some(Value::Null));
    let mut replaced = sample::values(store, keys, cache, caches)?;
    replaced.retain(says_something);
    if !replaced.is_empty() {
        return Ok(compare(judge, &replaced, Role::Replaced));
    }
    let Some(mut siblings) = sample::of_cache(store, cache, caches, SIBLINGS)? else {
        run.emit(CacheEvent::SiblingsUnseen);
        return Ok(compare(judge, &[], Role::Sibling));
    };
    siblings.retain(says_something);
    if let Some(template) = cache.template()
        && siblings.is_empty()
    {
        sample::warn_of_java_keys(store, &[template.pattern()], SIBLINGS.pages, run);
    }
    Ok(compare(judge, &siblings, Role::Sibling))
}

/// For one new key. Plain values are only a doubt: a cache may keep them beside its hot keys.
pub(super) fn for_new_key(
    store: &mut Store,
    judge: Judge,
    caches: &Caches,
    key: &[u8],
) -> Result<Result<Live, Failure>, Failure> {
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
        && let Err(refusal) = judge.doubt(Doubt::PlainSiblings(key))
    {
        return Ok(Err(refusal));
    }
    Ok(compare(judge, &siblings, Role::Sibling))
}

/// With no template to go by, keys are siblings if they differ only in a number after the last colon.
pub(super) fn family(key: &[u8]) -> Option<&[u8]> {
    let (prefix, id) = key.split_at(memchr::memrchr(b':', key)? + 1);
    let is_number = !id.is_empty() && id.iter().all(u8::is_ascii_digit);
    is_number.then_some(prefix)
}

fn compare(judge: Judge, sample: &[Found], role: Role) -> Result<Live, Failure> {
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
                payloads.add(&payload);
            }
            Err(failure) => objection = objection.or(Some(failure)),
        }
    }
    if let Some(objection) = objection
        && (role == Role::Replaced || agreeing.is_none())
    {
        return Err(objection);
    }
    frozen.sort();
    frozen.dedup();
    if !frozen.is_empty() {
        judge.doubt(Doubt::FrozenMembers(frozen))?;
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
        if !json::is_lenient(stored) && cache.origin.gives_objects() {
            let text = stored.to_vec();
            return Err(Problem::LiveKeyIsText { key, text }.into());
        }
        if ours.fits_plain(stored) {
            return Ok((ours.clone(), payload.into_owned()));
        }
        let flags = Layout::of_plain(stored).flags(&cache.format.zone);
        return Err(Problem::OtherQuoting { key, flags }.into());
    }
    let Some(Value::Envelope(envelope)) = &value else {
        return Err(no_envelope(found, value.as_ref()));
    };
    let live = envelope
        .layout(ours)
        .map_err(|failure| failure.at(printable(&key)))?;
    if live.reads_like(ours) {
        return Ok((live, envelope.payload().unwrap_or_default().into_owned()));
    }
    Err(Problem::OtherLayout {
        key,
        ours: ours.to_string(),
        flags: live.flags(&cache.format.zone),
        may_be_entity: envelope.extra_members().len() > 0,
    }
    .into())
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
    Problem::LiveKeyIsNoEnvelope { key, what, advice }.into()
}
