//! `put --set`: changes some members of a live payload, and no other byte.

use std::collections::HashSet;

use crate::cache::{Outcome, Report, WalkedKey, describe};
use crate::error::Failure;
use crate::event::reason::Reason;
use crate::json::{self, Edit, NoSuchMember};
use crate::store::{Found, Stored, Ttl};
use crate::text::{excerpt, list, nearest};
use crate::time;
use crate::value::envelope::Value;
use crate::write::LayoutGuard;
use crate::write::drift::Judge;
use crate::write::guard;
use crate::write::replace::{self, NewValue};

/// `price=19.90`.
#[derive(Clone)]
pub struct Assignment {
    path: String,
    value: Vec<u8>,
}

impl Assignment {
    pub fn parse(text: &str) -> Result<Assignment, Failure> {
        let named = text
            .split_once('=')
            .filter(|(path, _)| path.contains(|c| !" .[".contains(c)));
        let Some((path, value)) = named else {
            return Err(Failure::usage("it must be FIELD=JSON").fix("write it as price=19.90"));
        };
        let value = value.trim().as_bytes();
        if !json::is_lenient(value) {
            return Err(Failure::usage("the value is not JSON")
                .fix(r#"text needs double quotes, as in --set 'name="Tea House"'"#));
        }
        Ok(Assignment {
            path: path.trim().to_owned(),
            value: value.to_vec(),
        })
    }
}

pub struct SetMembers {
    pub assignments: Vec<Assignment>,
    /// A lifetime was given. Without one the expiry stays, since the other members are no newer.
    pub renews: bool,
}

impl SetMembers {
    pub(super) fn applied_to(&self, payload: &[u8]) -> Option<Vec<u8>> {
        let edits = self.edits(payload, |_| true).ok()?;
        Some(json::splice(payload, edits))
    }

    fn edits(&self, payload: &[u8], may_add: impl Fn(&str) -> bool) -> Result<Vec<Edit>, Failure> {
        let mut edits: Vec<Edit> = Vec::new();
        for (index, Assignment { path, value }) in self.assignments.iter().enumerate() {
            let assigned = json::assign(payload, path, value)
                .map_err(|NoSuchMember { names }| no_member(path, &names, ""))?;
            if let Some(names) = assigned.added_beside.as_ref().filter(|_| !may_add(path)) {
                return Err(no_member(path, names, "; to add it, pass --allow layout"));
            }
            let (span, mut bytes) = assigned.edit;
            let overlaps = |(other, _): &Edit| other.start < span.end && span.start < other.end;
            if edits.iter().any(overlaps)
                || self.assignments[..index]
                    .iter()
                    .any(|other| other.path == *path)
            {
                return Err(
                    Failure::usage(format!("--set gives {} twice", excerpt(path, 80)))
                        .fix("leave one out"),
                );
            }
            // The second new member of an object that had none.
            if !bytes.starts_with(b",") && edits.iter().any(|(other, _)| *other == span) {
                bytes.insert(0, b',');
            }
            edits.push((span, bytes));
        }
        Ok(edits)
    }

    /// The report for a key that has no payload to change.
    pub(super) fn obstacle(&self, entry: &WalkedKey, guard: LayoutGuard) -> Option<Report> {
        let cache = entry.cache;
        let value = cache.read(&entry.found.stored);
        if entry.found.stored == Stored::Absent {
            return Some(entry.report(Outcome::Missing).because(Reason::NothingToSet));
        }
        if cache.payload(&entry.found.stored).is_none() {
            let reason = match value {
                Some(Value::Envelope(_)) => Reason::EmptyEnvelope,
                other => Reason::Holds(describe(other.as_ref())),
            };
            return Some(entry.report(Outcome::Refused).because(reason));
        }
        let refusal = replace::may_replace(&cache.format, value.as_ref(), guard).err()?;
        Some(entry.report(Outcome::Refused).because(refusal))
    }

    pub(super) fn new_value(&self, judge: Judge, found: &Found) -> Result<NewValue, Failure> {
        let cache = judge.cache;
        let format = &cache.format;
        if judge.guard == LayoutGuard::On && format.layout.is_none() {
            guard::same_quoting(cache, found)?;
        }
        let old = cache.payload(&found.stored).unwrap_or_default();
        let template = cache.origin.shape.payload.as_ref();
        let is_known = |path: &str| {
            template.is_some_and(|known| known.writes(path) || known.passes_through(path))
        };
        let edits = self.edits(&old, |path| {
            judge.guard == LayoutGuard::Off || is_known(path)
        })?;
        let new = json::splice(&old, edits.clone());
        judge.fits_template(&found.key, &new, Some(&old))?;
        if template.is_none() {
            judge.compare(
                &cache.outline(&new),
                &cache.outline(&old),
                &mut HashSet::new(),
            )?;
        }

        let stored = found.stored.bytes().unwrap_or_default();
        let (mut bytes, mut expires_at) = match format.read(stored) {
            Value::Envelope(live) => (
                live.with_payload_edits(edits),
                Some(live.expires_at(&format.zone)),
            ),
            _ if format.layout.is_double_encoded() => (
                json::splice(stored, json::edits_in_string(stored, edits)),
                None,
            ),
            _ => (new, None),
        };
        let mut redis_ttl = Ttl::Keep;
        if self.renews {
            let now = time::now();
            if let Value::Envelope(edited) = format.read(&bytes) {
                let at = edited.settle(format.lifetime.expiry(&found.key, now, None));
                redis_ttl = replace::redis_ttl(format, found.ttl, at, judge.run);
                (bytes, expires_at) = (edited.with_expiry(at, &format.zone), Some(at));
            } else {
                let times = format.times(&format.layout, &found.key, None, now);
                (redis_ttl, expires_at) = (times.redis_ttl.into(), times.expires_at);
            }
        }
        Ok(NewValue {
            bytes: format.stored(bytes)?,
            redis_ttl,
            expires_at,
        })
    }
}

fn no_member(path: &str, names: &[String], way_out: &str) -> Failure {
    let name = path.rsplit('.').next().unwrap_or(path);
    let fix = match nearest(name, names.iter().map(String::as_str)) {
        Some(other) => format!("did you mean {}?", excerpt(other, 40)),
        None if names.is_empty() => "cachectl get shows the payload".to_owned(),
        None => format!("it has {}", list(names)),
    };
    Failure::usage(format!("the payload has no {}", excerpt(path, 80))).fix(fix + way_out)
}
