//! Decides what a stored value is, and where an envelope's parts lie.

use std::borrow::Cow;
use std::sync::LazyLock;

use super::placeholder::{Role, Time};
use super::spelling::{self, Spelled};
use super::{Envelope, Foreign, ForeignKind, Layout, foreign, names};
use crate::json::{self, Kind, Member, Span};
use crate::text::{excerpt, list};

/// An application's own "no such item" value is as short as `*` or `null`.
pub const LONGEST_NULL_MARKER: usize = 16;
const SPRING_NULL: &[u8] = b"org.springframework.cache.support.NullValue";

/// Its expiry is a time of writing and a length, and both are one level down.
static CACHIFIED: LazyLock<Option<Layout>> = LazyLock::new(|| {
    let template = r#"{"value":<data>,"metadata":{"ttl":<ttl-millis>,"createdTime":<now:millis>}}"#;
    Layout::parse(template).ok()
});

pub enum Value<'a> {
    Envelope(Envelope<'a>),
    /// A "no such item" marker.
    Null,
    Plain,
    /// Meant as an envelope, but unreadable for the reason given.
    Malformed(String),
    Foreign(Foreign),
}

impl Value<'_> {
    /// What to do about a cache of such values, if they are another library's.
    pub fn advice(&self) -> Option<&'static str> {
        match self {
            Value::Foreign(foreign) => Some(foreign.advice()),
            _ => None,
        }
    }
}

/// How ready a reading is to take an object for an envelope.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stance {
    /// Never one that could be an entity with an expiry of its own.
    Careful,
    Willing,
}

/// Reads `raw`. A layout that the user `named` settles which members are the expiry and the data.
pub fn read<'a>(raw: &'a [u8], named: Option<&Layout>) -> Value<'a> {
    if !named.is_some_and(Layout::is_none) {
        return read_as(raw, named, Stance::Careful);
    }
    match read_as(raw, None, Stance::Careful) {
        Value::Envelope(found) if !found.has_data() || !found.extra.is_empty() => Value::Plain,
        Value::Malformed(_) if json::is_lenient(raw) => Value::Plain,
        other => other,
    }
}

/// The same for finding a cache's format. A Keyv entry is then an envelope, whose Redis TTL is
/// learned with it.
pub fn discover<'a>(raw: &'a [u8], named: Option<&Layout>) -> Value<'a> {
    match read(raw, named) {
        Value::Foreign(foreign) if foreign.kind == ForeignKind::Keyv => {
            read_as(raw, None, Stance::Willing)
        }
        other => other,
    }
}

/// `raw` as an envelope if it may be one, though its names alone do not prove it.
pub fn suspected(raw: &[u8]) -> Option<Envelope<'_>> {
    match read_as(raw, None, Stance::Willing) {
        Value::Envelope(envelope) => Some(envelope),
        _ => None,
    }
}

fn read_as<'a>(raw: &'a [u8], named: Option<&Layout>, stance: Stance) -> Value<'a> {
    let names_spring_null = |text: &[u8]| memchr::memmem::find(text, SPRING_NULL).is_some();
    if let Some(name) = foreign::serialized(raw) {
        if raw.len() < 100 && names_spring_null(raw) {
            return Value::Null;
        }
        return Value::Foreign(Foreign::new(ForeignKind::Format, name));
    }
    if matches!(raw, b"" | b"\"\"") {
        return Value::Null;
    }
    let decoded = json::unquote(&raw[json::trim(raw)]);
    let double = decoded.is_some();
    let text = decoded.unwrap_or(Cow::Borrowed(raw));
    let whole = json::trim(&text);
    let span = json::class_wrapped(&text, whole.clone()).unwrap_or(whole.clone());
    let Some(mut members) = json::members(&text, span.clone()) else {
        return broken(&text[whole]);
    };
    let count = members.len();
    members.retain(|member| !json::is_class_tag(&text[member.name.clone()]));
    if members.is_empty() && names_spring_null(&text) {
        return Value::Null;
    }
    let tagged = span != whole || members.len() < count;
    let object = StoredObject {
        text: &text,
        span,
        members,
    };
    let named = named.or_else(|| CACHIFIED.as_ref().filter(|_| object.is_cachified()));
    match object.parts(named, stance) {
        Ok(parts) => Value::Envelope(Envelope {
            raw,
            text,
            double,
            tagged,
            object: parts.object,
            anchor: parts.anchor,
            more_times: parts.more_times,
            data: parts.data,
            extra: parts.extra,
        }),
        Err(other) => other.into(),
    }
}

/// Why an object is no envelope.
enum Other {
    Plain,
    Malformed(String),
    Foreign(Foreign),
}

impl From<Other> for Value<'_> {
    fn from(other: Other) -> Self {
        match other {
            Other::Plain => Value::Plain,
            Other::Malformed(why) => Value::Malformed(why),
            Other::Foreign(library) => Value::Foreign(library),
        }
    }
}

/// A stored object, without its class tag.
struct StoredObject<'t> {
    text: &'t [u8],
    span: Span,
    members: Vec<Member>,
}

struct EnvelopeParts {
    object: Span,
    anchor: (Role, Spelled),
    more_times: Vec<(Role, Spelled)>,
    data: Option<Span>,
    extra: Vec<Member>,
}

impl StoredObject<'_> {
    fn name(&self, member: &Member) -> &[u8] {
        &self.text[member.name.clone()]
    }

    fn find(&self, path: &[String]) -> Option<Span> {
        locate(self.text, &self.members, path)
    }

    fn is_cachified(&self) -> bool {
        let is_named = |name: &[u8]| self.members.iter().any(|member| self.name(member) == name);
        let is_number = |name: &str| {
            let span = self.find(&["metadata".to_owned(), name.to_owned()]);
            span.is_some_and(|span| json::is_number(&self.text[span]))
        };
        self.members.len() == 2
            && is_named(b"metadata")
            && is_named(b"value")
            && is_number("ttl")
            && is_number("createdTime")
    }

    fn parts(&self, named: Option<&Layout>, stance: Stance) -> Result<EnvelopeParts, Other> {
        let named_anchor = named
            .and_then(Layout::anchor)
            .and_then(|(slot, time)| Some((self.find(&slot.path)?, time)));
        let mut data = named.and_then(|layout| self.find(layout.data_path()));
        data = data.or_else(|| self.usual_data());
        let anchor = match &named_anchor {
            Some((span, _)) => span.clone(),
            None => {
                if let Some(library) = foreign::library(self.text, &self.members)
                    && (library.kind != ForeignKind::Keyv || stance == Stance::Careful)
                {
                    return Err(Other::Foreign(library));
                }
                let expiry = self.expiry(stance)?;
                data = data.or_else(|| self.unusual_data(expiry, stance));
                if !names::is_usual_expiry(self.name(expiry)) {
                    self.check_unusual(expiry, data.as_ref(), stance)?;
                }
                expiry.value.clone()
            }
        };
        data.take_if(|data| data.contains(&anchor.start) || anchor.contains(&data.start));

        let more_times = match named {
            Some(layout) if named_anchor.is_some() => self.more_times(layout, &anchor),
            _ => Vec::new(),
        };
        let is_part = |member: &&Member| {
            let times = more_times.iter().map(|(_, spelled)| &spelled.span);
            let mut parts = times.chain([&anchor]).chain(&data);
            parts.any(|part| member.value.contains(&part.start))
        };
        let others = self.members.iter().filter(|member| !is_part(member));
        let mut extra: Vec<Member> = others.cloned().collect();
        let extra_names = || extra.iter().map(|member| self.name(member)).collect();
        if named.is_some_and(|layout| layout.has_other_members(extra_names())) {
            extra.clear();
        }
        if data.is_none() && !extra.is_empty() {
            return Err(Other::Plain);
        }

        let (role, spelled) = match named_anchor {
            Some((_, time)) => (
                time.role,
                spelling::read_as(self.text, anchor.clone(), time.spelling),
            ),
            None => (Role::Expiry, spelling::read(self.text, anchor.clone())),
        };
        let Some(spelled) = spelled else {
            let shown = excerpt(&self.text[anchor], 40);
            return Err(Other::Malformed(format!(
                "its expiry {shown} is not a time"
            )));
        };
        let anchor = (role, spelled);
        if anchor.0 == Role::Written && !more_times.iter().any(|time| time.0 == Role::Ttl) {
            return Err(Other::Malformed(
                "it has no TTL that can be read".to_owned(),
            ));
        }
        let object = match named {
            Some(layout) if data.is_none() => self.place_for_data(layout, &anchor.1)?,
            _ => self.span.clone(),
        };
        Ok(EnvelopeParts {
            object,
            anchor,
            more_times,
            data,
            extra,
        })
    }

    fn more_times(&self, layout: &Layout, anchor: &Span) -> Vec<(Role, Spelled)> {
        let read = |value: Span, time: Time| match time.role {
            Role::Ttl => spelling::read_length(self.text, value, time.spelling),
            _ => spelling::read_as(self.text, value, time.spelling),
        };
        let mut found = Vec::new();
        if layout.slots.len() > 2 {
            for (slot, time) in layout.times() {
                if let Some(value) = self.find(&slot.path).filter(|value| value != anchor) {
                    found.extend(read(value, time).map(|spelled| (time.role, spelled)));
                }
            }
        }
        found
    }

    fn place_for_data(&self, layout: &Layout, anchor: &Spelled) -> Result<Span, Other> {
        let [parents @ .., _] = layout.data_path() else {
            return Ok(self.span.clone());
        };
        if parents.is_empty() {
            return Ok(self.span.clone());
        }
        let has_room = |parent: &Span| {
            let members = json::members(self.text, parent.clone());
            *parent != anchor.span && members.is_some_and(|members| !members.is_empty())
        };
        let no_place = || Other::Malformed("it has no place for the layout's data".to_owned());
        self.find(parents).filter(has_room).ok_or_else(no_place)
    }

    /// The member that its name makes the expiry.
    fn expiry(&self, stance: Stance) -> Result<&Member, Other> {
        let is_usual = |member: &&Member| names::is_usual_expiry(self.name(member));
        let mut candidates = self.members.iter().filter(is_usual);
        let mut first = candidates.next();
        let mut second = candidates.next();
        if first.is_none() {
            let mut candidates = self.members.iter().filter(|m| self.is_unusual_expiry(m));
            first = candidates.next();
            second = candidates.next();
        }
        match (first, second) {
            (None, _) => Err(self.without_expiry()),
            (Some(only), None) => Ok(only),
            (Some(first), Some(_)) if stance == Stance::Willing => Ok(first),
            (Some(first), Some(_)) if !is_usual(&first) => Err(self.without_expiry()),
            _ if self.usual_data().is_none() => Err(Other::Plain),
            (Some(first), Some(second)) => Err(Other::Malformed(format!(
                "it has two expiries ({}); name the logical one with --envelope",
                list([self.name(first), self.name(second)])
            ))),
        }
    }

    /// A small number under such a name is a length, as in `"expiresIn":3600`, unless it is 0.
    fn is_unusual_expiry(&self, member: &Member) -> bool {
        let name = self.name(member);
        let time = || spelling::read(self.text, member.value.clone());
        if names::speaks_of_expiry(name) {
            return time().is_some_and(|time| !time.is_small() || self.text[time.span] == *b"0");
        }
        self.members.len() == 2
            && names::hints_at_expiry(name)
            && time().is_some_and(|time| !time.is_small())
            && self
                .usual_data()
                .is_some_and(|data| self.is_container(&data))
    }

    /// Entities have members such as `tokenExpiry` too, so an unusual name needs more to go by.
    fn check_unusual(
        &self,
        expiry: &Member,
        data: Option<&Span>,
        stance: Stance,
    ) -> Result<(), Other> {
        let stands_alone = data.is_some() && self.members.len() == 2;
        let holds_object = data.is_some_and(|data| self.is_container(data));
        let is_logical = names::is_logical(self.name(expiry));
        let may_be = stance == Stance::Willing && data.is_some();
        if stands_alone || holds_object || is_logical || may_be {
            return Ok(());
        }
        Err(Other::Plain)
    }

    fn is_container(&self, value: &Span) -> bool {
        let value = &self.text[value.clone()];
        let value = &value[json::unwrapped(value)];
        matches!(Kind::of(value), Kind::Object | Kind::Array)
            || json::inside_string(value).is_some()
    }

    fn usual_data(&self) -> Option<Span> {
        let called = |name: &&str| {
            let is_it = |member: &&Member| self.name(member).eq_ignore_ascii_case(name.as_bytes());
            self.members.iter().find(is_it)
        };
        let member = names::USUAL_DATA.iter().find_map(called)?;
        Some(member.value.clone())
    }

    /// The one member that is no time, where the names or the stance let it be the payload.
    fn unusual_data(&self, expiry: &Member, stance: Stance) -> Option<Span> {
        let is_time = |member: &Member| {
            let name = self.name(member);
            member.value == expiry.value
                || (names::speaks_of_expiry(name) || names::speaks_of_writing(name))
                    && spelling::read(self.text, member.value.clone())
                        .is_some_and(|t| !t.is_small())
        };
        let mut others = self.members.iter().filter(|member| !is_time(member));
        let (Some(only), None) = (others.next(), others.next()) else {
            return None;
        };
        let plausible = stance == Stance::Willing || names::speaks_of_data(self.name(only));
        let is_data =
            names::is_logical(self.name(expiry)) || plausible && self.is_container(&only.value);
        is_data.then(|| only.value.clone())
    }

    /// Data beside nothing but expiries is meant as an envelope, and must not be wrapped again.
    fn without_expiry(&self) -> Other {
        let Some(data) = self.usual_data() else {
            return Other::Plain;
        };
        let others = self.members.iter().filter(|member| member.value != data);
        let others: Vec<&[u8]> = others.map(|member| self.name(member)).collect();
        if others.is_empty() || !others.iter().all(|name| names::speaks_of_expiry(name)) {
            return Other::Plain;
        }
        Other::Malformed(format!(
            "no single expiry time is in {}; name the layout with --envelope",
            list(others)
        ))
    }
}

fn locate(text: &[u8], members: &[Member], path: &[String]) -> Option<Span> {
    let (name, rest) = path.split_first()?;
    let is_named = |member: &&Member| text[member.name.clone()] == *name.as_bytes();
    let value = members.iter().find(is_named)?.value.clone();
    if rest.is_empty() {
        return Some(value);
    }
    locate(text, &json::members(text, value)?, rest)
}

/// Text that is not a whole object: a damaged envelope if it starts like one, else a plain value.
fn broken(text: &[u8]) -> Value<'static> {
    let mut words = text.split(|byte| *byte == b'"');
    let starts_with_data = text.starts_with(b"{\"data\"");
    if text.starts_with(b"{") && (starts_with_data || words.any(names::is_usual_expiry)) {
        return Value::Malformed("its JSON is cut off or broken".to_owned());
    }
    Value::Plain
}
