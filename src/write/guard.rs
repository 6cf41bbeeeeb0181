//! The layout guard: stops a write that the application could not read, judging by what it has
//! written itself.

use crate::cache::sample::{self, Limit};
use crate::cache::{Cache, Caches, describe};
use crate::error::Failure;
use crate::event::cache::CacheEvent;
use crate::event::problem::Problem;
use crate::key::{Key, glob_escape};
use crate::run::Run;
use crate::store::{Found, Store};
use crate::text::printable;
use crate::value::envelope::{Layout, Value};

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
    pub payloads: Vec<Vec<u8>>,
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
    cache: &Cache,
    caches: &Caches,
    keys: Vec<Key>,
    run: &Run,
) -> Result<Result<Live, Failure>, Failure> {
    let says_something = |found: &Found| !matches!(cache.read(&found.stored), Some(Value::Null));
    let mut replaced = sample::values(store, keys, cache, caches)?;
    replaced.retain(says_something);
    if !replaced.is_empty() {
        return Ok(compare(cache, &replaced, Role::Replaced));
    }
    let Some(mut siblings) = sample::of_cache(store, cache, caches, SIBLINGS)? else {
        run.emit(CacheEvent::SiblingsUnseen);
        return Ok(compare(cache, &[], Role::Sibling));
    };
    siblings.retain(says_something);
    if let Some(template) = cache.template()
        && siblings.is_empty()
    {
        sample::warn_of_java_keys(store, &[template.pattern()], SIBLINGS.pages, run);
    }
    Ok(compare(cache, &siblings, Role::Sibling))
}

/// For one new key. Plain values are no objection: a cache may keep them beside its hot keys.
pub(super) fn for_new_key(
    store: &mut Store,
    cache: &Cache,
    caches: &Caches,
    key: &[u8],
) -> Result<Result<Live, Failure>, Failure> {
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
    siblings.retain(|found| match cache.read(&found.stored) {
        Some(Value::Envelope(envelope)) => envelope.extra_members().len() == 0,
        Some(Value::Plain) => cache.format.layout.is_none(),
        _ => false,
    });
    Ok(compare(cache, &siblings, Role::Sibling))
}

/// With no template to go by, keys are siblings if they differ only in a number after the last colon.
pub(super) fn family(key: &[u8]) -> Option<&[u8]> {
    let (prefix, id) = key.split_at(memchr::memrchr(b':', key)? + 1);
    let is_number = !id.is_empty() && id.iter().all(u8::is_ascii_digit);
    is_number.then_some(prefix)
}

fn compare(cache: &Cache, sample: &[Found], role: Role) -> Result<Live, Failure> {
    let mut live = Live {
        layout: cache.format.layout.clone(),
        payloads: Vec::new(),
    };
    let mut objection = None;
    for found in sample {
        match judge(cache, found) {
            Ok((layout, payload)) => {
                if live.payloads.is_empty() {
                    live.layout = live.layout.spelled_like(&layout);
                }
                live.payloads.push(payload);
            }
            Err(failure) => objection = objection.or(Some(failure)),
        }
    }
    match objection {
        Some(objection) if role == Role::Replaced || live.payloads.is_empty() => Err(objection),
        _ => Ok(live),
    }
}

/// A live value's layout and payload, if an application that reads it also reads ours.
fn judge(cache: &Cache, found: &Found) -> Result<(Layout, Vec<u8>), Failure> {
    let ours = &cache.format.layout;
    let key = found.key.clone();
    let value = cache.read(&found.stored);
    if let Some(payload) = cache.plain_payload(&found.stored) {
        return Ok((ours.clone(), payload.into_owned()));
    }
    let Some(Value::Envelope(envelope)) = &value else {
        let what = describe(value.as_ref());
        return Err(Problem::LiveKeyIsNoEnvelope { key, what }.into());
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
