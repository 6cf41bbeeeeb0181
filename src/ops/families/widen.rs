//! Finds fields by the values: `ann` in `user:ann` is one if that key holds `{"name":"ann"}`.

use std::collections::BTreeMap;

use super::{FamilyKind, Sampled};
use crate::json;
use crate::key::Family;
use crate::store::Found;
use crate::text::folded;
use crate::value::envelope::{self, Layout, Value};

/// Joins the families that differ only in such words.
pub fn by_values(families: Vec<Sampled>) -> Vec<Sampled> {
    let mut groups = BTreeMap::<Vec<u8>, Vec<Sampled>>::new();
    let mut widened = Vec::new();
    let (widenable, others): (Vec<_>, Vec<_>) = families.into_iter().partition(|sampled| {
        matches!(sampled.kind, FamilyKind::Envelope | FamilyKind::Plain)
            && !sampled.family.is_java_serialized()
    });
    widened.extend(others);
    let choices: Vec<Vec<Vec<u8>>> = widenable.iter().map(possible_shapes).collect();
    for (sampled, own) in widenable.into_iter().zip(&choices) {
        let families =
            |shape: &&Vec<u8>| choices.iter().filter(|other| other.contains(shape)).count();
        let shape = own.iter().max_by_key(families).cloned().unwrap_or_default();
        groups.entry(shape).or_default().push(sampled);
    }
    for (shape, group) in groups {
        let is_one_family = match &group[..] {
            [only] => varies(only),
            _ => group.iter().all(|other| are_alike(&group[0], other)),
        };
        if is_one_family {
            widened.push(join(shape, group));
        } else {
            widened.extend(group);
        }
    }
    widened
}

/// Its shape with each one of its held segments as a field, and last with all of them. A word can be
/// held by chance, as the first `admin` of `ums:admin:admin` is.
fn possible_shapes(sampled: &Sampled) -> Vec<Vec<u8>> {
    let held = held_segments(sampled);
    let choices = held.chunks(1).chain([&held[..]]);
    choices
        .map(|fields| sampled.family.shape_with_fields(fields))
        .collect()
}

fn join(shape: Vec<u8>, group: Vec<Sampled>) -> Sampled {
    let mut families = Vec::new();
    let mut values = Vec::new();
    for sampled in group {
        families.push(sampled.family);
        values.extend(sampled.values);
    }
    Sampled::new(Family::join(shape, families), values)
}

/// The positions of the segments whose text every value holds as a member.
fn held_segments(sampled: &Sampled) -> Vec<usize> {
    let mut positions: Option<Vec<usize>> = None;
    for found in &sampled.values {
        let members = members(found);
        if members.is_empty() {
            continue;
        }
        let mut segments = sampled.family.doubtful_segments(&found.key);
        segments.retain(|(_, text)| members.iter().any(|member| member.text == *text));
        let held: Vec<usize> = segments.into_iter().map(|(position, _)| position).collect();
        let kept = positions.get_or_insert_with(|| held.clone());
        kept.retain(|position| held.contains(position));
    }
    positions.unwrap_or_default()
}

/// Whether a held segment differs between keys, as `user1` and `user2` do.
fn varies(sampled: &Sampled) -> bool {
    let held = held_segments(sampled);
    let segments = |key| {
        let mut segments = sampled.family.doubtful_segments(key);
        segments.retain(|(position, _)| held.contains(position));
        segments
    };
    let keys = sampled.family.keys();
    keys.iter().any(|key| segments(key) != segments(&keys[0]))
}

/// Whether their values have mostly the same members.
fn are_alike(one: &Sampled, other: &Sampled) -> bool {
    let ours = one.member_names();
    let theirs = other.member_names();
    let shared = ours.iter().filter(|name| theirs.contains(name)).count();
    one.kind == other.kind && 4 * shared >= 3 * ours.len().max(theirs.len())
}

struct KnownMember {
    name: String,
    text: Vec<u8>,
}

/// The members of a value's payload.
fn members(found: &Found) -> Vec<KnownMember> {
    let stored = found.stored.bytes().unwrap_or_default();
    let payload = match envelope::discover(stored, None) {
        Value::Envelope(envelope) => envelope.payload().unwrap_or_default().into_owned(),
        _ => Layout::of_plain(stored)
            .payload_of_plain(stored)
            .into_owned(),
    };
    let payload = &payload[json::trim(&payload)];
    let fields = json::fields(&payload[json::unwrapped(payload)]).unwrap_or_default();
    let member = |(name, value): json::Field| KnownMember {
        name: String::from_utf8_lossy(&name).into_owned(),
        text: json::text(value).into_owned(),
    };
    fields.into_iter().map(member).collect()
}

impl Sampled {
    /// Whether its payloads have a member named like `column`, whose text is a part of their key.
    pub fn key_holds_member(&self, column: &str) -> bool {
        let template = self.family.numbered_template();
        let holds = |found: &&Found| {
            let fields = template
                .as_ref()
                .and_then(|template| template.read(&found.key));
            let fields = fields.unwrap_or_default();
            let is_it = |member: &KnownMember| {
                folded(&member.name) == folded(column) && fields.contains(&&member.text[..])
            };
            members(found).iter().any(is_it)
        };
        2 * self.values.iter().filter(holds).count() > self.data().count()
    }

    /// The names of its payloads' members, sorted.
    pub fn member_names(&self) -> Vec<String> {
        let members = self.values.iter().flat_map(members);
        let mut names: Vec<String> = members.map(|member| member.name).collect();
        names.sort();
        names.dedup();
        names
    }
}
