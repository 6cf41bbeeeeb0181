//! The rules that every writer follows when it changes a key: what may be replaced, in which
//! layout, and under which Redis TTL.

use super::Cache;
use super::drift::{self, Members};
use crate::error::Failure;
use crate::run::Run;
use crate::source::Loaded;
use crate::store::{Action, Found, Ttl};
use crate::text::list;
use crate::time;
use crate::value::envelope::{self, Envelope, Value};

/// Completes "it ...".
pub fn describe(value: Option<&Value>) -> String {
    match value {
        None => "does not exist".to_owned(),
        Some(Value::Envelope(_)) => "is an envelope".to_owned(),
        Some(Value::Null) => "is a null marker".to_owned(),
        Some(Value::Plain) => "is a plain value with no envelope".to_owned(),
        Some(Value::Malformed(why)) => format!("is a malformed envelope: {why}"),
        Some(Value::Foreign(what)) => format!("is {what}"),
    }
}

/// Refuses an envelope that might be an entity, or whose expiry cannot be placed in time.
pub fn may_change(cache: &Cache, envelope: &Envelope) -> Result<(), Failure> {
    if envelope.extra_members().len() > 0 {
        let message = format!(
            "it has other members ({}), so it may not be an envelope",
            list(envelope.extra_members())
        );
        return Err(
            Failure::usage(message).fix("if it is one, name its layout with --envelope or --like")
        );
    }
    cache.knows_zone(envelope.needs_zone())
}

/// Refuses a value that new data may not take the place of.
pub fn may_replace(cache: &Cache, value: Option<&Value>, any_layout: bool) -> Result<(), Failure> {
    match value {
        Some(Value::Envelope(envelope)) => may_change(cache, envelope),
        Some(Value::Plain | Value::Malformed(_) | Value::Foreign(_)) if !any_layout => {
            Err(Failure::usage(format!("it {}", describe(value)))
                .fix("pass --allow layout to replace it"))
        }
        _ => cache.knows_zone(cache.format.layout.needs_zone()),
    }
}

pub fn may_hold(tagged: bool, payload: &[u8], any_layout: bool) -> Result<(), Failure> {
    if !tagged || any_layout || envelope::is_typed(payload) {
        return Ok(());
    }
    Err(Failure::usage(
        "the envelope is class-tagged and the payload is not, so the application could not read it",
    )
    .fix("give payloads with their @class or @type, or pass --allow layout"))
}

/// The Redis TTL for an envelope that is rewritten to go stale at `at`.
pub fn redis_ttl(cache: &Cache, own: Option<i64>, at: i64, run: &Run) -> Ttl {
    match (cache.format.lifetime.hard_ttl, own) {
        (Some(hard), _) => Ttl::Millis(hard),
        (None, Some(own)) if time::now() + own < at => {
            run.warn(
                "a key keeps a Redis TTL that ends before its new logical expiry, so Redis will delete it; \
                 pass a longer --hard-ttl, or preheat it to remove the TTL",
            );
            Ttl::Keep
        }
        (None, _) => Ttl::Keep,
    }
}

/// New data for a key, in the layout that it already has, and when that goes stale.
pub fn with_new_data(
    cache: &Cache,
    found: &Found,
    loaded: &Loaded,
    any_layout: bool,
    run: &Run,
) -> Result<(Action, i64), Failure> {
    let (value, now) = (cache.read(&found.stored), time::now());
    may_replace(cache, value.as_ref(), any_layout)?;
    cache
        .format
        .lifetime
        .check_hard_ttl(cache.format.lifetime.length(now, loaded.ttl))?;
    let expiry = cache.format.lifetime.expiry(&found.key, now, loaded.ttl);
    drift::warn_if_wrapped(&loaded.payload, run);
    if let Some(Value::Envelope(envelope)) = value {
        let old = envelope.payload().unwrap_or_default();
        may_hold(
            envelope.is_tagged() || envelope::is_typed(&old),
            &loaded.payload,
            any_layout,
        )?;
        if *old != loaded.payload {
            Members::of(&loaded.payload).warn_of_mismatches(&Members::of(&old), run);
        }
        let at = envelope.settle(expiry);
        let bytes = envelope.with_data(
            &loaded.payload,
            at,
            &cache.format.zone,
            &cache.format.layout,
        );
        return Ok((Action::Set(bytes, redis_ttl(cache, found.ttl, at, run)), at));
    }
    may_hold(cache.format.layout.is_tagged(), &loaded.payload, any_layout)?;
    let (at, mut bytes) = (cache.format.layout.settle(expiry), Vec::new());
    cache
        .format
        .layout
        .write(&loaded.payload, at, &cache.format.zone, &mut bytes);
    Ok((
        Action::Set(bytes, cache.format.lifetime.hard_ttl.into()),
        at,
    ))
}
