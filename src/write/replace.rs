//! The rules that every writer follows when it gives a key new data: what may be replaced, in which
//! layout, and under which Redis TTL.

use super::LayoutGuard;
use super::change::Plan;
use super::drift::Judge;
use super::guard::REPLACE_ANYWAY;
use crate::cache::{Outcome, Report, describe};
use crate::error::{Exit, Failure};
use crate::event::reason::Reason;
use crate::json;
use crate::run::Run;
use crate::source::Loaded;
use crate::store::{Action, Found, Ttl};
use crate::text::list;
use crate::time;
use crate::value::envelope::{Envelope, Layout, Term, Value};
use crate::value::format::Format;

/// Refuses an envelope that might be an entity, or whose expiry cannot be placed in time.
pub fn may_change(format: &Format, envelope: &Envelope) -> Result<(), Failure> {
    if envelope.extra_members().len() > 0 {
        let members = list(envelope.extra_members());
        return Err(Failure::usage(format!(
            "it has other fields ({members}), so it may not be an envelope"
        ))
        .fix("if it is one, name its layout with --envelope or --like"));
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
        Some(_) => {
            let fix = match value.and_then(Value::advice) {
                Some(advice) => format!("{advice}\n{REPLACE_ANYWAY}"),
                None => "pass --allow layout to replace it, or --like KEY to write values like it"
                    .to_owned(),
            };
            Err(Failure::refused(format!("it {}", describe(value))).fix(fix))
        }
    }
}

/// The Redis TTL for an envelope that is rewritten to go stale at `at`. `own` is the one it has.
pub fn redis_ttl(format: &Format, own: Option<i64>, at: i64, run: &Run) -> Ttl {
    if let Some(hard) = format.lifetime.hard_ttl {
        return Ttl::Millis(hard.millis(at - time::now()));
    }
    if own.is_some_and(|own| time::now().saturating_add(own) < at) {
        run.warn(
            "a key keeps a Redis TTL that ends before its new logical expiry, so Redis will delete \
             it; pass a longer --hard-ttl, or preheat it to remove the TTL",
        );
    }
    Ttl::Keep
}

/// A value to write, and when it goes stale.
pub struct NewValue {
    pub bytes: Vec<u8>,
    pub redis_ttl: Ttl,
    pub expires_at: Option<i64>,
}

impl NewValue {
    /// The change, unless `--reader` refuses the value. It fails only when that command does.
    pub fn plan(self, judge: Judge, found: Found, report: Report) -> Result<Plan, Failure> {
        if let Some(reader) = &judge.cache.reader
            && let Some(refusal) = reader.refusal(&self.bytes, &judge.run.cancel)?
        {
            let reason = Reason::ReaderRefused(Box::new(refusal));
            return Ok(Plan::Leave(
                report.turned(Outcome::Refused, reason).exiting(Exit::Usage),
            ));
        }
        let report = Report {
            expires_at: self.expires_at,
            ..report
        };
        Ok(Plan::change(
            found,
            Action::write(judge.cache.format.redis_type(), self.bytes, self.redis_ttl),
            report,
        ))
    }
}

/// A payload as a new value.
pub fn wrap(
    judge: Judge,
    layout: &Layout,
    key: &[u8],
    loaded: &Loaded,
) -> Result<NewValue, Failure> {
    let format = &judge.cache.format;
    let now = time::now();
    format
        .lifetime
        .check_hard_ttl(format.lifetime.length(now, loaded.ttl))?;
    if layout.is_tagged() {
        judge.require_tag(&loaded.payload)?;
    }
    let mut bytes = Vec::new();
    let times = format.encode(layout, key, &loaded.payload, loaded.ttl, now, &mut bytes)?;
    Ok(NewValue {
        bytes,
        redis_ttl: times.redis_ttl.into(),
        expires_at: times.expires_at,
    })
}

/// A payload in the envelope that its key already has.
pub(super) fn splice(
    judge: Judge,
    found: &Found,
    envelope: &Envelope,
    loaded: &Loaded,
) -> Result<NewValue, Failure> {
    let format = &judge.cache.format;
    if matches!(format.lifetime.term, Term::Never) {
        format.check_writable()?;
    }
    let now = time::now();
    format
        .lifetime
        .check_hard_ttl(format.lifetime.length(now, loaded.ttl))?;
    let needs_tag = match envelope.payload() {
        Some(old) => json::is_typed(&old) || envelope.is_tagged() && !json::lacks_class(&old),
        None => envelope.is_tagged(),
    };
    if needs_tag {
        judge.require_tag(&loaded.payload)?;
    }
    let expires_at = envelope.settle(format.lifetime.expiry(&found.key, now, loaded.ttl));
    let bytes = envelope.with_data(&loaded.payload, expires_at, &format.zone, &format.layout);
    Ok(NewValue {
        bytes: format.stored(bytes)?,
        redis_ttl: redis_ttl(format, found.ttl, expires_at, judge.run),
        expires_at: Some(expires_at),
    })
}
