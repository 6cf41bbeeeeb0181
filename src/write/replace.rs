//! The rules that every writer follows when it gives a key new data: what may be replaced, in which
//! layout, and under which Redis TTL.

use std::collections::HashMap;

use super::change::Plan;
use super::drift::{self, Members};
use super::guard::{self, LayoutGuard, Live};
use crate::cache::{Cache, Caches, Outcome, Report, describe};
use crate::error::{Exit, Failure};
use crate::event::cache::CacheEvent;
use crate::event::problem::Problem;
use crate::run::Run;
use crate::source::Loaded;
use crate::store::{Action, Found, Store, Ttl};
use crate::text::list;
use crate::time;
use crate::value::envelope::{self, Envelope, Layout, Term, Value};
use crate::value::format::Format;

/// Refuses an envelope that might be an entity, or whose expiry cannot be placed in time.
pub fn may_change(format: &Format, envelope: &Envelope) -> Result<(), Failure> {
    if envelope.extra_members().len() > 0 {
        let members = list(envelope.extra_members());
        return Err(Problem::MayBeEntity { members }.into());
    }
    if envelope.needs_zone() {
        format.require_zone()?;
    }
    Ok(())
}

/// Refuses a value that new data may not take the place of.
pub fn may_replace(
    format: &Format,
    value: Option<&Value>,
    guard: LayoutGuard,
) -> Result<(), Failure> {
    match value {
        Some(Value::Envelope(envelope)) if !format.layout.is_none() => may_change(format, envelope),
        None | Some(Value::Null) => format.check_writable(),
        Some(Value::Plain) if format.layout.is_none() => format.check_writable(),
        Some(_) if guard == LayoutGuard::Off => format.check_writable(),
        Some(_) => Err(Problem::NotReplaceable {
            what: describe(value),
        }
        .into()),
    }
}

/// Refuses a payload with no class tag, for a reader that needs one.
pub fn require_tag(payload: &[u8], guard: LayoutGuard) -> Result<(), Failure> {
    if guard == LayoutGuard::On && !envelope::is_typed(payload) {
        return Err(Problem::UntaggedPayload.into());
    }
    Ok(())
}

/// The Redis TTL for an envelope that is rewritten to go stale at `at`. `own` is the one it has.
pub fn redis_ttl(format: &Format, own: Option<i64>, at: i64, run: &Run) -> Ttl {
    if let Some(hard) = format.lifetime.hard_ttl {
        return Ttl::Millis(hard);
    }
    if own.is_some_and(|own| time::now().saturating_add(own) < at) {
        run.emit(CacheEvent::RedisTtlEndsFirst);
    }
    Ttl::Keep
}

/// A value to write, and when it goes stale.
pub struct NewValue {
    action: Action,
    expires_at: Option<i64>,
}

impl NewValue {
    pub fn plan(self, found: Found, report: Report) -> Plan {
        let expires_at = self.expires_at;
        Plan::change(
            found,
            self.action,
            Report {
                expires_at,
                ..report
            },
        )
    }
}

/// A payload as a new value.
pub fn wrap(
    format: &Format,
    layout: &Layout,
    key: &[u8],
    loaded: &Loaded,
    guard: LayoutGuard,
) -> Result<NewValue, Failure> {
    let now = time::now();
    format
        .lifetime
        .check_hard_ttl(format.lifetime.length(now, loaded.ttl))?;
    if layout.is_tagged() {
        require_tag(&loaded.payload, guard)?;
    }
    let mut bytes = Vec::new();
    let times = format.encode(layout, key, &loaded.payload, loaded.ttl, now, &mut bytes);
    Ok(NewValue {
        action: Action::Set(bytes, times.redis_ttl.into()),
        expires_at: times.expires_at,
    })
}

/// A payload in the envelope that its key already has.
fn splice(
    format: &Format,
    found: &Found,
    envelope: &Envelope,
    loaded: &Loaded,
    guard: LayoutGuard,
    run: &Run,
) -> Result<NewValue, Failure> {
    if matches!(format.lifetime.term, Term::Never) {
        format.check_writable()?;
    }
    let now = time::now();
    format
        .lifetime
        .check_hard_ttl(format.lifetime.length(now, loaded.ttl))?;
    let old = envelope.payload().unwrap_or_default();
    if *old != loaded.payload {
        if envelope.is_tagged() || envelope::is_typed(&old) {
            require_tag(&loaded.payload, guard)?;
        }
        drift::warn_if_wrapped(&loaded.payload, run);
        Members::of(&loaded.payload).warn_of_mismatches(&Members::of(&old), run);
    }
    let expires_at = envelope.settle(format.lifetime.expiry(&found.key, now, loaded.ttl));
    let bytes = envelope.with_data(&loaded.payload, expires_at, &format.zone, &format.layout);
    Ok(NewValue {
        action: Action::Set(bytes, redis_ttl(format, found.ttl, expires_at, run)),
        expires_at: Some(expires_at),
    })
}

/// A cache's name and, where it has no template, the start that its keys share.
type Family = (Option<String>, Option<Vec<u8>>);

/// Plans new data for keys. It looks at a family's live values once, for its first new key.
pub struct Replacer<'a> {
    caches: &'a Caches,
    guard: LayoutGuard,
    run: &'a Run,
    siblings: HashMap<Family, Result<Live, Failure>>,
}

impl<'a> Replacer<'a> {
    pub fn new(caches: &'a Caches, guard: LayoutGuard, run: &'a Run) -> Replacer<'a> {
        Replacer {
            caches,
            guard,
            run,
            siblings: HashMap::new(),
        }
    }

    /// A change that is reported as `report`, or a refusal. It fails only when the server does.
    pub fn plan(
        &mut self,
        store: &mut Store,
        cache: &Cache,
        found: Found,
        loaded: &Loaded,
        report: Report,
    ) -> Result<Plan, Failure> {
        let format = &cache.format;
        let (guard, run) = (self.guard, self.run);
        let value = cache.read(&found.stored);
        if let Err(refusal) = may_replace(format, value.as_ref(), guard) {
            return Ok(Plan::Leave(report.turned(Outcome::Refused, refusal)));
        }
        let new = if let Some(Value::Envelope(envelope)) = &value
            && !format.layout.is_none()
        {
            splice(format, &found, envelope, loaded, guard, run)
        } else if matches!(value, Some(Value::Plain)) && format.layout.is_none() {
            wrap(format, &format.layout, &found.key, loaded, guard)
        } else {
            drift::warn_if_wrapped(&loaded.payload, run);
            match self.siblings(store, cache, &found.key)? {
                None => wrap(format, &format.layout, &found.key, loaded, guard),
                Some(Ok(live)) => wrap(format, &live.layout, &found.key, loaded, guard),
                Some(Err(refusal)) => {
                    let refused = report.turned(Outcome::Refused, refusal.clone());
                    return Ok(Plan::Leave(refused.exiting(Exit::Usage)));
                }
            }
        };
        Ok(match new {
            Ok(new) => new.plan(found, report),
            Err(refusal) => Plan::Leave(report.turned(Outcome::Refused, refusal)),
        })
    }

    /// What the guard makes of the keys beside a new one, unless it is off.
    fn siblings(
        &mut self,
        store: &mut Store,
        cache: &Cache,
        key: &[u8],
    ) -> Result<Option<&Result<Live, Failure>>, Failure> {
        if self.guard == LayoutGuard::Off {
            return Ok(None);
        }
        let prefix = match cache.template() {
            Some(_) => None,
            None => guard::family(key).map(<[u8]>::to_vec),
        };
        let family = (cache.name.clone(), prefix);
        if !self.siblings.contains_key(&family) {
            let live = guard::for_new_key(store, cache, self.caches, key)?;
            self.siblings.insert(family.clone(), live);
        }
        Ok(self.siblings.get(&family))
    }
}
