//! What a family is for, as its name and its values show.

use crate::json;
use crate::key::{Family, Look};
use crate::store::{Found, Stored};
use crate::value::envelope::{self, LONGEST_NULL_MARKER, Value};

const LOCK_WORDS: [&str; 3] = ["lock", "locks", "mutex"];
const SESSION_WORDS: [&str; 6] = ["session", "sessions", "sess", "token", "tokens", "satoken"];
/// These may as well be in the name of a cache of users or rights.
const LOGIN_WORDS: [&str; 9] = [
    "login", "auth", "oauth", "sso", "jwt", "captcha", "otp", "csrf", "nonce",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FamilyKind {
    Envelope,
    /// JSON or text with no envelope.
    Plain,
    Counter,
    /// Only "no such item" markers.
    Null,
    Foreign,
    /// A hash, list, set or stream.
    Collection,
    Lock,
    /// Sessions, tokens and login codes.
    Session,
    /// No value could be read.
    Unknown,
}

impl FamilyKind {
    pub fn name(self) -> &'static str {
        match self {
            FamilyKind::Envelope => "envelope",
            FamilyKind::Plain => "plain",
            FamilyKind::Counter => "counter",
            FamilyKind::Null => "null",
            FamilyKind::Foreign => "foreign",
            FamilyKind::Collection => "collection",
            FamilyKind::Lock => "lock",
            FamilyKind::Session => "session",
            FamilyKind::Unknown => "unknown",
        }
    }

    pub fn is_lock_word(word: &str) -> bool {
        LOCK_WORDS.contains(&word)
    }
}

pub fn of(family: &Family, values: &[Found]) -> FamilyKind {
    let marker = own_null_marker(values);
    let kind_of = |found: &Found| match found.stored.bytes() {
        Some(value) if Some(value) == marker => FamilyKind::Null,
        _ => of_value(&found.stored),
    };
    let kinds = || values.iter().map(kind_of);
    let by_value = commonest(kinds().filter(|kind| *kind != FamilyKind::Null))
        .or(kinds().next())
        .unwrap_or(FamilyKind::Unknown);
    let words = family.words();
    let is_named = |names: &[&str]| words.iter().any(|word| names.contains(&word.as_str()));
    let has_token = family.looks().contains(&Look::Token);
    let holds_entities = by_value == FamilyKind::Envelope || values.iter().any(is_entity);
    let all_expire = values.iter().all(|found| found.ttl.is_some());

    if is_named(&LOCK_WORDS) && !holds_entities {
        return FamilyKind::Lock;
    }
    let is_session = if by_value == FamilyKind::Envelope {
        has_token && (is_named(&SESSION_WORDS) || is_named(&LOGIN_WORDS))
    } else if holds_entities {
        is_named(&SESSION_WORDS) || has_token && is_named(&LOGIN_WORDS)
    } else {
        is_named(&SESSION_WORDS) || is_named(&LOGIN_WORDS) || has_token && all_expire
    };
    if is_session {
        FamilyKind::Session
    } else {
        by_value
    }
}

fn of_value(stored: &Stored) -> FamilyKind {
    let Some(bytes) = stored.bytes() else {
        return FamilyKind::Collection;
    };
    match envelope::discover(bytes, None) {
        Value::Envelope(_) | Value::Malformed(_) => FamilyKind::Envelope,
        Value::Null => FamilyKind::Null,
        Value::Foreign(_) => FamilyKind::Foreign,
        Value::Plain if json::is_number(bytes) => FamilyKind::Counter,
        Value::Plain => FamilyKind::Plain,
    }
}

/// The one short value that stands among entities, as go-zero's `*` does for "no such item".
pub fn own_null_marker(values: &[Found]) -> Option<&[u8]> {
    let others = values.iter().filter(|found| !is_entity(found));
    let mut others = others
        .filter_map(|found| found.stored.bytes())
        .filter(|value| !value.is_empty());
    let marker = others.next()?;
    let is_short = marker.len() <= LONGEST_NULL_MARKER;
    (is_short && values.iter().any(is_entity) && others.all(|other| other == marker))
        .then_some(marker)
}

/// An object or a list, perhaps inside a JSON string.
fn is_entity(found: &Found) -> bool {
    let bytes = found.stored.bytes().unwrap_or_default();
    matches!(bytes, [b'{' | b'[', ..] | [b'"', b'{' | b'[', ..])
}

/// The earliest among equals.
pub fn commonest<T: Copy + PartialEq>(items: impl Iterator<Item = T>) -> Option<T> {
    let items: Vec<T> = items.collect();
    let votes = |item: &T| items.iter().filter(|other| *other == item).count();
    items.iter().copied().rev().max_by_key(votes)
}
