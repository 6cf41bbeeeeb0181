//! Decides what a stored value is, and where an envelope's parts lie.

use std::borrow::Cow;

use super::spelling::{self, Spelled};
use super::{Layout, foreign};
use crate::json::{self, Kind, Member, Span};
use crate::text::{excerpt, list};
use crate::time::Zone;

/// In lower case and without underscores.
const EXPIRY_NAMES: [&str; 7] = [
    "expiretime",
    "expireat",
    "expiredtime",
    "logicalexpire",
    "logicalexpireat",
    "logicalexpiretime",
    "logicalexpiration",
];
const DATA_NAMES: [&str; 3] = ["data", "value", "val"];
const SPRING_NULL: &[u8] = b"org.springframework.cache.support.NullValue";

pub enum Value<'a> {
    Envelope(Envelope<'a>),
    /// A "no such item" marker.
    Null,
    Plain,
    /// Meant as an envelope, but unreadable for the reason given.
    Malformed(String),
    /// Binary, or another library's format, as named.
    Foreign(String),
}

pub struct Envelope<'a> {
    pub(super) raw: &'a [u8],
    /// `raw`, or what it holds when it is double-encoded. The spans index into this.
    pub(super) text: Cow<'a, [u8]>,
    pub(super) double: bool,
    /// The object in which absent data belongs.
    pub(super) object: Span,
    pub(super) expiry: Spelled,
    pub(super) data: Option<Span>,
    pub(super) tagged: bool,
    pub(super) extra: Vec<Span>,
}

/// Reads `raw`. A layout that the user `named` settles which members are the expiry and the data.
pub fn read<'a>(raw: &'a [u8], named: Option<&Layout>) -> Value<'a> {
    if let Some(name) = foreign::binary(raw) {
        let spring_null = memchr::memmem::find(raw, SPRING_NULL).is_some() && raw.len() < 100;
        return if spring_null {
            Value::Null
        } else {
            Value::Foreign(name)
        };
    }
    if matches!(raw, b"" | b"\"\"") {
        return Value::Null;
    }
    let decoded = json::unquote(&raw[json::trim(raw)]);
    let double = decoded.is_some();
    let text = decoded.unwrap_or(Cow::Borrowed(raw));
    let whole = json::trim(&text);
    let object = json::class_wrapped(&text, whole.clone()).unwrap_or(whole.clone());
    let Some(members) = json::members(&text, object.clone()) else {
        return broken(&text[whole]);
    };
    let name = |member: &Member| &text[member.name.clone()];
    let is_tag = |member: &Member| json::is_class_tag(name(member));
    if members.iter().all(is_tag) && memchr::memmem::find(&text, SPRING_NULL).is_some() {
        return Value::Null;
    }

    let find = |path: &[String]| locate(&text, &members, path);
    let expiry = match named.and_then(|layout| find(&layout.expiry_path)) {
        Some(span) => span,
        None => {
            if let Some(library) = foreign::library(&text, &members) {
                return Value::Foreign(library.to_owned());
            }
            let mut candidates = members.iter().filter(|member| is_expiry_name(name(member)));
            match (candidates.next(), candidates.next()) {
                (None, _) => return unrecognised(&text, &members),
                (Some(only), None) => only.value.clone(),
                _ if usual_data(&text, &members).is_none() => return Value::Plain,
                (Some(a), Some(b)) => {
                    return Value::Malformed(format!(
                        "it has two expiries ({}); name the logical one with --envelope",
                        list([name(a), name(b)])
                    ));
                }
            }
        }
    };
    let data = named.and_then(|layout| find(&layout.data_path));
    let data = data.or_else(|| usual_data(&text, &members));
    let data = data.filter(|data| !data.contains(&expiry.start) && !expiry.contains(&data.start));

    let holds = |member: &Member, part: &Span| member.value.contains(&part.start);
    let is_part =
        |m: &Member| holds(m, &expiry) || data.as_ref().is_some_and(|data| holds(m, data));
    let others = members
        .iter()
        .filter(|member| !is_part(member) && !is_tag(member));
    let mut extra: Vec<Span> = others.map(|member| member.name.clone()).collect();
    if named.is_some_and(|layout| layout.has_other_members(&text, &extra)) {
        extra.clear();
    }
    if data.is_none() && !extra.is_empty() {
        return Value::Plain;
    }
    let Some(expiry) = spelling::read(&text, expiry.clone()) else {
        return Value::Malformed(format!(
            "its expiry {} is not a time",
            excerpt(&text[expiry], 40)
        ));
    };
    let tagged = object != whole || members.iter().any(is_tag);
    let parents = named
        .and_then(|layout| layout.data_path.split_last())
        .map_or(&[][..], |path| path.1);
    let object = match find(parents)
        .filter(|parent| json::members(&text, parent.clone()).is_some_and(|all| !all.is_empty()))
    {
        Some(parent) if parent != expiry.span => parent,
        _ if data.is_none() && !parents.is_empty() => {
            return Value::Malformed("it has no place for the layout's data".to_owned());
        }
        _ => object,
    };
    Value::Envelope(Envelope {
        raw,
        text,
        double,
        object,
        expiry,
        data,
        tagged,
        extra,
    })
}

fn is_expiry_name(name: &[u8]) -> bool {
    let folded = || {
        name.iter()
            .filter(|byte| **byte != b'_')
            .map(u8::to_ascii_lowercase)
    };
    matches!(name.first(), Some(b'e' | b'E' | b'l' | b'L'))
        && EXPIRY_NAMES.iter().any(|known| folded().eq(known.bytes()))
}

fn usual_data(text: &[u8], members: &[Member]) -> Option<Span> {
    let called = |name: &&str| {
        members
            .iter()
            .find(|m| text[m.name.clone()].eq_ignore_ascii_case(name.as_bytes()))
    };
    DATA_NAMES
        .iter()
        .find_map(called)
        .map(|member| member.value.clone())
}

fn locate(text: &[u8], members: &[Member], path: &[String]) -> Option<Span> {
    let (name, rest) = path.split_first()?;
    let value = members
        .iter()
        .find(|m| text[m.name.clone()] == *name.as_bytes())?
        .value
        .clone();
    if rest.is_empty() {
        Some(value)
    } else {
        locate(text, &json::members(text, value)?, rest)
    }
}

/// Data beside nothing but expiries of unknown names is an envelope, and must not be wrapped again.
fn unrecognised(text: &[u8], members: &[Member]) -> Value<'static> {
    let Some(data) = usual_data(text, members) else {
        return Value::Plain;
    };
    let others = members
        .iter()
        .filter(|member| member.value != data)
        .map(|member| &text[member.name.clone()]);
    let others: Vec<&[u8]> = others.filter(|name| !json::is_class_tag(name)).collect();
    let speaks_of_expiry = |name: &&[u8]| {
        name.windows(5)
            .any(|part| part.eq_ignore_ascii_case(b"expir"))
    };
    if others.is_empty() || !others.iter().all(speaks_of_expiry) {
        return Value::Plain;
    }
    Value::Malformed(format!(
        "{} is not a usual name for the expiry; name the layout with --envelope",
        list(others)
    ))
}

/// Text that is not a whole object: a damaged envelope if it starts like one, else a plain value.
fn broken(text: &[u8]) -> Value<'static> {
    let mut words = text.split(|byte| *byte == b'"');
    if text.starts_with(b"{") && (text.starts_with(b"{\"data\"") || words.any(is_expiry_name)) {
        Value::Malformed("its JSON is cut off or broken".to_owned())
    } else {
        Value::Plain
    }
}

/// Whether a payload names its Java class, as a class-tagged envelope's reader needs.
pub fn is_typed(payload: &[u8]) -> bool {
    let whole = json::trim(payload);
    let tagged = |members: Vec<Member>| {
        members
            .into_iter()
            .any(|m| json::is_class_tag(&payload[m.name]))
    };
    json::members(payload, whole.clone()).is_some_and(tagged)
        || json::class_wrapped(payload, whole).is_some()
}

impl Envelope<'_> {
    pub fn expires_at(&self, zone: &Zone) -> i64 {
        self.expiry.stamp.instant(zone)
    }

    pub fn needs_zone(&self) -> bool {
        self.expiry.spelling.needs_zone()
    }

    pub fn is_tagged(&self) -> bool {
        self.tagged
    }

    /// Members beyond data, expiry and class tag that no named layout accounts for.
    pub fn extra_members(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        self.extra.iter().map(|name| &self.text[name.clone()])
    }

    pub fn has_data(&self) -> bool {
        self.stored_data().is_some()
    }

    /// The data, taken out of its string if it is stored as one.
    pub fn payload(&self) -> Option<Cow<'_, [u8]>> {
        self.data_string().or(self.stored_data().map(Cow::Borrowed))
    }

    fn stored_data(&self) -> Option<&[u8]> {
        Some(&self.text[self.data.clone()?]).filter(|data| Kind::of(data) != Kind::Null)
    }

    /// The object or array that the data holds, when the data is a string.
    pub(super) fn data_string(&self) -> Option<Cow<'_, [u8]>> {
        json::unquote(self.stored_data()?).filter(|inner| {
            let whole = json::trim(inner);
            json::members(inner, whole.clone()).is_some() || json::items(inner, whole).is_some()
        })
    }
}
