//! The payload's share of the guard: warns or refuses when new payloads have another form than the
//! live ones.

use std::borrow::Cow;
use std::collections::HashSet;

use super::LayoutGuard;
use super::objection::{Cure, Objection};
use crate::cache::Cache;
use crate::error::Failure;
use crate::json;
use crate::run::Run;
use crate::store::{Found, Stored};
use crate::text::{excerpt, printable};
use crate::value::drift::{self, Mismatch, Outline};
use crate::value::envelope::{self, Term, Value};
use crate::value::format::Format;

/// Judges what is about to be written to one cache.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub cache: &'a Cache,
    pub guard: LayoutGuard,
    pub run: &'a Run,
}

impl Judge<'_> {
    /// A refusal where the reader is known to throw, or under `--strict`.
    fn refusal(&self, doubt: &Objection) -> Result<(), Failure> {
        let way_out = match self.guard {
            LayoutGuard::On if doubt.is_certain() => {
                "to write them all the same, pass --allow layout"
            }
            LayoutGuard::On if self.cache.format.strict => {
                "--strict refuses this; --allow layout overrides it"
            }
            _ => return Ok(()),
        };
        let failure = doubt.failure();
        let cure = failure.fix.clone().unwrap_or_default();
        Err(failure.fix(format!("{cure}\n{way_out}")))
    }

    /// That refusal, or else a warning.
    pub fn doubt(&self, doubt: Objection) -> Result<(), Failure> {
        self.refusal(&doubt)?;
        self.run.warn(doubt.warning());
        Ok(())
    }

    /// A dump of live values, given as payloads, would be wrapped a second time.
    pub fn not_wrapped_twice(&self, payload: &[u8]) -> Result<(), Failure> {
        if !self.cache.format.layout.is_none()
            && let Value::Envelope(inner) = envelope::read(payload, None)
            && inner.has_data()
            && inner.extra_members().len() == 0
        {
            return self.doubt(Objection::WrappedTwice);
        }
        Ok(())
    }

    /// Whether payloads must be looked at for their class tags. A template says what it means.
    pub fn checks_tags(&self) -> bool {
        self.guard == LayoutGuard::On && self.cache.origin.payload_template().is_none()
    }

    /// Refuses a payload with no class tag, for a reader that needs one.
    pub fn require_tag(&self, payload: &[u8]) -> Result<(), Failure> {
        if self.checks_tags() && json::lacks_class(payload) {
            let cure = self.cure();
            return Err(Failure::refused(
                "the envelope is class-tagged and the payload is not, so the application could not read it",
            )
            .fix(format!("{}\nto write it all the same, pass --allow layout", cure.text())));
        }
        Ok(())
    }

    pub fn mismatches(&self, new: &Outline, live: &Outline) -> Vec<Mismatch> {
        if self.cache.format.layout.is_raw() {
            return Vec::new();
        }
        let mut found = new.mismatches(live);
        found.retain(|mismatch| self.cache.can_show(mismatch));
        if let Some(template) = self.cache.origin.payload_template() {
            found.retain(|mismatch| mismatch.comes_from(template, live));
        }
        found
    }

    /// Compares `new` payloads with `live` ones. It warns only of places that are not in `told`.
    pub fn compare(
        &self,
        new: &Outline,
        live: &Outline,
        told: &mut HashSet<String>,
    ) -> Result<(), Failure> {
        let mismatches = self.mismatches(new, live);
        if mismatches.is_empty() {
            return Ok(());
        }
        let places_told = told.len();
        told.extend(mismatches.iter().map(|found| found.path.clone()));
        let cure = self.cure();
        let doubt = Objection::UnlikeLive { mismatches, cure };
        self.refusal(&doubt)?;
        if told.len() > places_told {
            self.run.warn(doubt.warning());
        }
        Ok(())
    }

    /// Holds a payload that was given whole to the cache's template, except where the `old` one that
    /// it was made from is unlike that too.
    pub fn fits_template(
        &self,
        key: &[u8],
        payload: &[u8],
        old: Option<&[u8]>,
    ) -> Result<(), Failure> {
        let old = old.and_then(|old| self.cache.elements(old, 1).pop());
        let elements = self.cache.elements(payload, usize::MAX);
        let fits = |element: &Cow<[u8]>| self.element_fits_template(key, element, old.as_deref());
        elements.iter().try_for_each(fits)
    }

    fn element_fits_template(
        &self,
        key: &[u8],
        payload: &[u8],
        old: Option<&[u8]>,
    ) -> Result<(), Failure> {
        let shape = &self.cache.origin.shape;
        let Some(template) = &shape.payload else {
            return Ok(());
        };
        let fields = shape.read_key(key).unwrap_or_default();
        if let Some(found) = template
            .contradictions(payload, &fields, &shape.zone)
            .first()
        {
            return Err(Failure::refused(format!(
                "the payload has {} {}, but the key {} is for {}",
                excerpt(&found.path, 80),
                excerpt(&found.old, 40),
                printable(key),
                excerpt(&found.new, 40)
            ))
            .fix("correct the key or the payload"));
        }
        if self.cache.format.layout.is_raw() {
            return Ok(());
        }
        let mut mismatches = drift::from_template(payload, template);
        mismatches.retain(|mismatch| self.cache.can_show(mismatch));
        if let Some(old) = old {
            let known = drift::from_template(old, template);
            mismatches.retain(|found| !known.contains(found));
        }
        if mismatches.is_empty() {
            return Ok(());
        }
        self.doubt(Objection::UnlikeTemplate(mismatches))
    }

    fn cure(&self) -> Cure {
        let origin = &self.cache.origin;
        match origin.source {
            Ok(None) => Cure::MendPayload,
            _ if origin.shape.payload.is_some() => Cure::MendTemplate,
            _ => Cure::Learn,
        }
    }
}

/// With no envelope, the default lifetime would make a lasting key vanish.
pub fn warn_of_new_ttl(format: &Format, live: &Found, run: &Run) {
    let is_default = !format.lifetime_is_named && !matches!(format.lifetime.term, Term::Never);
    if is_default && format.layout.is_none() && live.stored != Stored::Absent && live.ttl.is_none()
    {
        run.warn(
            "live keys have no Redis TTL, and the new values get the default of 30m; \
             pass --ttl never, or the TTL that you mean",
        );
    }
}
