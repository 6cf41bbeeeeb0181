//! Plans new data for one key after another, with the guard's look at the live values.

use std::collections::{HashMap, HashSet};

use super::LayoutGuard;
use super::change::Plan;
use super::drift::{self, Judge};
use super::guard::{self, Live};
use super::replace::{may_replace, splice, wrap};
use crate::cache::{Cache, Caches, Outcome, Report};
use crate::error::{Exit, Failure, FailureKind};
use crate::run::Run;
use crate::source::Loaded;
use crate::store::{Found, Store};
use crate::value::drift::Outline;
use crate::value::envelope::{Layout, Value};

/// One source gives payloads of one form, so after the first few only some are compared.
const ALWAYS_COMPARED: u64 = 200;
const THEN_ONE_IN: u64 = 64;

/// A cache's name and, where it has no template, the start that its keys share.
type FamilyName = (Option<String>, Option<Vec<u8>>);

/// What is known about keys that belong together.
#[derive(Default)]
struct KnownFamily {
    /// Sampled for the first key that is new, or whose payload is unlike its old one.
    siblings: Option<Result<Live, Failure>>,
    /// The places in the payload that a warning has named.
    told: HashSet<String>,
    payloads: u64,
    has_refusals: bool,
}

pub struct Replacer<'a> {
    caches: &'a Caches,
    guard: LayoutGuard,
    run: &'a Run,
    families: HashMap<FamilyName, KnownFamily>,
}

impl<'a> Replacer<'a> {
    pub fn new(caches: &'a Caches, guard: LayoutGuard, run: &'a Run) -> Replacer<'a> {
        Replacer {
            caches,
            guard,
            run,
            families: HashMap::new(),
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
        let judge = Judge {
            cache,
            guard: self.guard,
            run: self.run,
        };
        let value = cache.read(&found.stored);
        if let Err(refusal) = may_replace(format, value.as_ref(), self.guard) {
            return Ok(Plan::Leave(report.turned(Outcome::Refused, refusal)));
        }
        let prefix = match cache.template() {
            Some(_) => None,
            None => guard::family(&found.key).map(<[u8]>::to_vec),
        };
        let mut look = Inspection {
            family: self
                .families
                .entry((cache.name.clone(), prefix))
                .or_default(),
            store,
            caches: self.caches,
            judge,
            found: &found,
        };
        let new = match &value {
            Some(Value::Envelope(envelope)) if !format.layout.is_none() => {
                splice(judge, &found, envelope, loaded)
            }
            _ => match look.layout() {
                Ok(layout) => wrap(judge, layout, &found.key, loaded),
                Err(failure) => return unreadable(report, failure),
            },
        };
        let new = match new {
            Ok(new) => new,
            Err(refusal) => return Ok(Plan::Leave(report.turned(Outcome::Refused, refusal))),
        };
        if let Err(failure) = look.payload(&loaded.payload) {
            look.family.has_refusals = true;
            return unreadable(report, failure);
        }
        if loaded.ttl.is_none() {
            drift::warn_of_new_ttl(format, &found, self.run);
        }
        new.plan(judge, found, report)
    }
}

/// The guard's refusal leaves the key alone, though the fault is in the flags or the source. Any
/// other failure is the server's.
fn unreadable(report: Report, failure: Failure) -> Result<Plan, Failure> {
    if failure.kind != FailureKind::Refused {
        return Err(failure);
    }
    Ok(Plan::Leave(
        report
            .turned(Outcome::Refused, failure)
            .exiting(Exit::Usage),
    ))
}

/// The guard's look at one key and its family.
struct Inspection<'a> {
    family: &'a mut KnownFamily,
    store: &'a mut Store,
    caches: &'a Caches,
    judge: Judge<'a>,
    found: &'a Found,
}

impl Inspection<'_> {
    fn sample_siblings(&mut self) -> Result<(), Failure> {
        if self.family.siblings.is_none() && self.judge.guard == LayoutGuard::On {
            let key = &self.found.key;
            match guard::for_new_key(self.store, self.judge, self.caches, key) {
                Err(failure) if failure.kind != FailureKind::Refused => return Err(failure),
                judged => self.family.siblings = Some(judged),
            }
        }
        Ok(())
    }

    /// The layout for a key that has no envelope to keep.
    fn layout(&mut self) -> Result<&Layout, Failure> {
        let cache = self.judge.cache;
        let ours = &cache.format.layout;
        if self.judge.guard == LayoutGuard::Off {
            return Ok(ours);
        }
        if cache.plain_payload(&self.found.stored).is_some() {
            return guard::same_layout(cache, self.found).map(|_| ours);
        }
        self.sample_siblings()?;
        match &self.family.siblings {
            Some(Ok(live)) => Ok(&live.layout),
            Some(Err(refusal)) => Err(refusal.clone()),
            None => Ok(ours),
        }
    }

    /// Compares a payload with the key's old one. If that does not settle it, the siblings join in:
    /// many writers leave out nulls, so one value cannot show that a member is unknown.
    fn payload(&mut self, payload: &[u8]) -> Result<(), Failure> {
        let judge = self.judge;
        let family = &mut *self.family;
        family.payloads += 1;
        let is_due =
            family.payloads <= ALWAYS_COMPARED || family.payloads.is_multiple_of(THEN_ONE_IN);
        if !is_due && !family.has_refusals && !judge.cache.format.strict {
            return Ok(());
        }
        let old = judge.cache.payload(&self.found.stored);
        if old.as_deref() == Some(payload) {
            return Ok(());
        }
        judge.not_wrapped_twice(payload)?;
        let new = judge.cache.outline(payload);
        if let Some(old) = &old
            && judge.mismatches(&new, &judge.cache.outline(old)).is_empty()
        {
            return Ok(());
        }
        self.sample_siblings()?;
        let mut live = match &self.family.siblings {
            Some(Ok(live)) => live.payloads.clone(),
            _ => Outline::default(),
        };
        old.inspect(|old| judge.cache.add_to_outline(old, &mut live));
        judge.compare(&new, &live, &mut self.family.told)
    }
}
