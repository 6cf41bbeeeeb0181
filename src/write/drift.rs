//! Warns when new payloads are not shaped like the live ones.

use crate::json::{self, Kind};
use crate::run::Run;
use crate::text::{excerpt, list};
use crate::value::envelope::{self, Value};

/// The members seen in some payloads, each with its first kind other than null.
#[derive(Default)]
pub struct Members {
    members: Vec<(String, Kind)>,
    /// Of the first payload as a whole.
    kind: Option<Kind>,
}

/// A dump of live values, given as payloads, would be wrapped a second time.
pub fn warn_if_wrapped(payload: &[u8], run: &Run) {
    if let Value::Envelope(inner) = envelope::read(payload, None)
        && inner.has_data()
        && inner.extra_members().len() == 0
    {
        run.warn("the payload is itself an envelope, and gets a second one around it; give only its data");
    }
}

impl Members {
    pub fn of(payload: &[u8]) -> Members {
        let mut members = Members::default();
        members.add(payload);
        members
    }

    pub fn add(&mut self, payload: &[u8]) {
        let whole = json::trim(payload);
        let object = json::class_wrapped(payload, whole.clone()).unwrap_or(whole);
        self.kind = self
            .kind
            .or(Some(Kind::of(&payload[object.clone()])).filter(|kind| *kind != Kind::Null));
        for member in json::members(payload, object)
            .into_iter()
            .flatten()
            .take(256)
        {
            let name = excerpt(&payload[member.name], 60);
            let kind = Kind::of(
                &payload
                    [json::class_wrapped(payload, member.value.clone()).unwrap_or(member.value)],
            );
            match self.members.iter_mut().find(|known| known.0 == name) {
                Some(known) if known.1 == Kind::Null => known.1 = kind,
                None if !json::is_class_tag(name.as_bytes()) => self.members.push((name, kind)),
                _ => {}
            }
        }
    }

    fn like(&self, name: &str) -> Option<&(String, Kind)> {
        let folded = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
        self.members
            .iter()
            .find(|known| known.0 == name)
            .or_else(|| {
                self.members
                    .iter()
                    .find(|known| folded(&known.0) == folded(name))
            })
    }

    /// Members spelled or typed otherwise than in `live`.
    pub fn warn_of_mismatches(&self, live: &Members, run: &Run) {
        if let Some((kind, usual)) = self
            .kind
            .zip(live.kind)
            .filter(|(kind, usual)| kind != usual)
        {
            run.warn(&format!(
                "the payload is {} where the live data is {}",
                kind.noun(),
                usual.noun()
            ));
        }
        for (name, kind) in &self.members {
            match live.like(name) {
                Some((spelled, _)) if spelled != name => {
                    let fix = if spelled.contains('_') {
                        "--rename snake"
                    } else {
                        "--rename camel"
                    };
                    run.warn(&format!(
                        "the payload has {name} where the live values have {spelled}; try {fix}"
                    ));
                }
                Some((_, usual)) if usual != kind && ![usual, kind].contains(&&Kind::Null) => {
                    let (kind, usual) = (kind.noun(), usual.noun());
                    run.warn(&format!(
                        "{name} is {kind} in the payload but {usual} in the live values; see --type"
                    ));
                }
                _ => {}
            }
        }
    }

    /// Members that only one side has. It takes several samples, since many writers omit nulls.
    pub fn warn_of_strangers(&self, live: &Members, run: &Run) {
        let only_in = |these: &Members, those: &Members| -> Vec<String> {
            let strangers = these
                .members
                .iter()
                .filter(|member| member.1 != Kind::Null && those.like(&member.0).is_none());
            strangers.map(|member| member.0.clone()).collect()
        };
        let (added, dropped) = (only_in(self, live), only_in(live, self));
        if !added.is_empty() && !live.members.is_empty() {
            run.warn(&format!(
                "the live values have no {}, and Jackson throws on a member that it does not know; see --columns",
                list(added)
            ));
        }
        if !dropped.is_empty() {
            run.warn(&format!(
                "the payload lacks {}, which the live values have",
                list(dropped)
            ));
        }
    }
}
