//! Compares the shape of new payloads with that of live ones: names, types, date spellings, class
//! tags and wrappers, at any depth.

#[cfg(test)]
mod tests;

use super::date::DateSpelling;
use super::payload::Payload;
use crate::json::{self, Kind};
use crate::text::{excerpt, folded};
use crate::time::Parts;

const DEEPEST: usize = 12;
const MOST_MEMBERS: usize = 256;
const MOST_ITEMS: usize = 5;
const MOST_DATES: usize = 4;

/// What some payloads have at one place.
#[derive(Clone, Default)]
pub struct Outline {
    /// The first kind other than null.
    kind: Option<Kind>,
    has_null: bool,
    /// Values that may be dates, each with another arrangement of digits.
    dates: Vec<Vec<u8>>,
    /// Some text is surely no date, so the others only look like dates.
    has_other_text: bool,
    /// The class in `["java.util.Date",..]`, and whether some value came without one.
    wrapper: Option<String>,
    has_unwrapped: bool,
    /// The name of the class tag, and whether some object came without one.
    tag: Option<String>,
    has_untagged: bool,
    is_map: bool,
    members: Vec<(String, Outline)>,
    item: Option<Box<Outline>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mismatch {
    /// Such as `skus[].price`; empty for the payload as a whole.
    pub path: String,
    pub how: How,
    /// The live values show a reader that is known to throw on it.
    pub throws: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum How {
    /// The live values spell its name like this.
    Name(String),
    Type {
        new: Kind,
        live: Kind,
    },
    /// Each side has a date like this.
    Date {
        new: String,
        live: String,
    },
    /// The live values wrap it in this class.
    NoWrapper(String),
    /// The live objects have a tag of this name.
    NoTag(String),
    /// It has a class tag or a wrapper, and the live values have none.
    Typed,
    Added,
    Lacking,
}

impl Mismatch {
    /// Whether it is the doing of `template`, and not of what one row happens to hold.
    pub fn comes_from(&self, template: &Payload, live: &Outline) -> bool {
        let name = self.path.rsplit('.').next().unwrap_or_default();
        let name = name.trim_end_matches("[]");
        let is_named = name.is_empty() || template.has_member(name);
        match self.how {
            How::Lacking => !is_named && !self.path.contains('.'),
            How::Added => is_named && live.keeps_nulls(),
            _ => is_named || self.throws,
        }
    }
}

/// Where a payload is unlike those that `template` writes.
pub fn from_template(payload: &[u8], template: &Payload) -> Vec<Mismatch> {
    let new = Outline::of(payload);
    let model = Outline::of(&template.specimen());
    let mut found = new.mismatches(&model);
    // The template does not say what type these members have, but it does write them.
    for (name, _) in model
        .members
        .iter()
        .filter(|(_, outline)| outline.is_empty())
    {
        if new.kind == model.kind && new.member(name).is_none() {
            found.push(Mismatch {
                path: name.clone(),
                how: How::Lacking,
                throws: false,
            });
        }
    }
    found.retain(|mismatch| match mismatch.how {
        How::Lacking => !template.may_omit(&mismatch.path),
        How::Added | How::Name(_) => !template.passes_through(&mismatch.path),
        _ => true,
    });
    found
}

impl Outline {
    pub fn of(payload: &[u8]) -> Outline {
        let mut outline = Outline::default();
        outline.add(payload);
        outline
    }

    pub fn add(&mut self, payload: &[u8]) {
        self.add_value(&payload[json::trim(payload)], 0);
    }

    /// Whether the payloads name their class.
    pub fn is_typed(&self) -> bool {
        self.wrapper.is_some() || self.tag.is_some()
    }

    fn is_empty(&self) -> bool {
        self.kind.is_none()
    }

    fn add_value(&mut self, whole: &[u8], depth: usize) {
        let value = &whole[json::unwrapped(whole)];
        let kind = Kind::of(value);
        if kind == Kind::Null {
            self.has_null = true;
            return;
        }
        self.kind.get_or_insert(kind);
        if json::class_wrapped(whole, 0..whole.len()).is_some() {
            let class = whole.split(|byte| *byte == b'"').nth(1).unwrap_or_default();
            self.wrapper.get_or_insert_with(|| excerpt(class, 80));
        } else {
            self.has_unwrapped = true;
        }
        if may_be_date(value) {
            let is_new = !self
                .dates
                .iter()
                .any(|known| same_arrangement(known, value));
            if is_new && self.dates.len() < MOST_DATES {
                self.dates.push(value.to_vec());
            }
        } else if kind == Kind::String {
            self.has_other_text |= value != b"\"\"";
        } else if depth < DEEPEST {
            self.add_parts(value, depth + 1);
        }
    }

    fn add_parts(&mut self, value: &[u8], depth: usize) {
        for item in json::elements(value).into_iter().flatten().take(MOST_ITEMS) {
            self.item.get_or_insert_default().add_value(item, depth);
        }
        let Some(members) = json::fields(value) else {
            return;
        };
        self.has_untagged |= !members.iter().any(|member| json::is_class_tag(&member.0));
        for (name, value) in members.into_iter().take(MOST_MEMBERS) {
            let name = String::from_utf8_lossy(&name);
            if json::is_class_tag(name.as_bytes()) {
                self.tag.get_or_insert_with(|| name.into_owned());
                self.is_map |= value.starts_with(b"\"java.util.");
            } else if let Some(known) = self.members.iter_mut().find(|known| known.0 == name) {
                known.1.add_value(value, depth);
            } else if self.members.len() < MOST_MEMBERS {
                let mut outline = Outline::default();
                outline.add_value(value, depth);
                self.members.push((name.into_owned(), outline));
            }
        }
    }

    fn any(&self, test: &impl Fn(&Outline) -> bool) -> bool {
        let members = self.members.iter().map(|member| &member.1);
        test(self)
            || members
                .chain(self.item.as_deref())
                .any(|part| part.any(test))
    }

    /// Whether some member is written as null, so that an absent one is not merely null.
    fn keeps_nulls(&self) -> bool {
        self.any(&|place| place.has_null)
    }

    /// Only Jackson writes `@class`, wrappers, and dates as arrays.
    fn shows_jackson(&self) -> bool {
        self.any(&|place| {
            let has_array_date = place.dates.iter().any(|date| date.starts_with(b"["));
            place.tag.as_deref() == Some("@class") || place.wrapper.is_some() || has_array_date
        })
    }

    fn member(&self, name: &str) -> Option<&(String, Outline)> {
        let exact = self.members.iter().find(|known| known.0 == name);
        exact.or_else(|| {
            let name = folded(name);
            self.members.iter().find(|known| folded(&known.0) == name)
        })
    }

    /// Where these payloads are unlike the `live` ones.
    pub fn mismatches(&self, live: &Outline) -> Vec<Mismatch> {
        let mut comparison = Comparison {
            is_jackson: live.shows_jackson(),
            found: Vec::new(),
        };
        comparison.compare("", self, live);
        comparison.found
    }
}

struct Comparison {
    is_jackson: bool,
    found: Vec<Mismatch>,
}

impl Comparison {
    fn warn(&mut self, path: &str, how: How) {
        self.found.push(Mismatch {
            path: path.to_owned(),
            how,
            throws: false,
        });
    }

    /// The mismatch that was noted last makes the reader throw, if `known`.
    fn throws_if(&mut self, known: bool) {
        if let Some(last) = self.found.last_mut() {
            last.throws = known;
        }
    }

    fn compare(&mut self, path: &str, new: &Outline, live: &Outline) {
        let (Some(new_kind), Some(live_kind)) = (new.kind, live.kind) else {
            return;
        };
        self.compare_typing(path, new, live);
        if self.compare_dates(path, new, live) {
            return;
        }
        if new_kind != live_kind {
            let how = How::Type {
                new: new_kind,
                live: live_kind,
            };
            return self.warn(path, how);
        }
        if let (Some(new), Some(live)) = (&new.item, &live.item) {
            self.compare(&format!("{path}[]"), new, live);
        }
        self.compare_members(path, new, live);
    }

    fn compare_typing(&mut self, path: &str, new: &Outline, live: &Outline) {
        if let Some(class) = &live.wrapper
            && new.has_unwrapped
        {
            self.warn(path, How::NoWrapper(class.clone()));
            // In a field of type Object, Jackson reads a bare number all the same.
            self.throws_if(!live.has_unwrapped && !class.starts_with("java.lang."));
        } else if let Some(tag) = &live.tag
            && new.has_untagged
        {
            self.warn(path, How::NoTag(tag.clone()));
            self.throws_if(!live.has_untagged && tag == "@class");
        } else if new.is_typed() && !live.is_typed() {
            self.warn(path, How::Typed);
        }
    }

    /// True if the place holds dates on both sides.
    fn compare_dates(&mut self, path: &str, new: &Outline, live: &Outline) -> bool {
        if live.has_other_text {
            return false;
        }
        let is_known = |date: &&Vec<u8>| live.dates.iter().any(|live| same_arrangement(live, date));
        let mut unknown = new.dates.iter().filter(|date| !is_known(date)).peekable();
        if unknown.peek().is_none() {
            return !new.dates.is_empty() && new.kind == live.kind;
        }
        let readers: Vec<DateSpelling> = live
            .dates
            .iter()
            .filter_map(|date| spelling(date))
            .collect();
        let Some(reader) = readers.first() else {
            return false;
        };
        let is_unread = |date: &&Vec<u8>| {
            let reads = |reader: &DateSpelling| match reader {
                DateSpelling::Text(_) => reader.read(date).is_some(),
                _ => spelling(date).as_ref() == Some(reader),
            };
            !readers.iter().any(reads)
        };
        let Some(date) = unknown.find(is_unread) else {
            return true;
        };
        // Long numbers are also ids and phones, so between two of them the name must say "time".
        let is_number = |date: &[u8]| json::is_number(date);
        let name = folded(path);
        let is_time = ["time", "date", "at"].iter().any(|end| name.ends_with(end));
        if spelling(date).is_none() || is_number(date) && is_number(&live.dates[0]) && !is_time {
            return false;
        }
        let how = How::Date {
            new: excerpt(date, 60),
            live: excerpt(&live.dates[0], 60),
        };
        self.warn(path, how);
        let is_iso = date.get(11) == Some(&b'T');
        self.throws_if(match reader {
            DateSpelling::Gson(_) | DateSpelling::GsonInstant => true,
            DateSpelling::Array(Parts::DateAndTime) => !is_iso,
            other => self.is_jackson && !is_iso && other.to_string() == "local",
        });
        true
    }

    fn compare_members(&mut self, path: &str, new: &Outline, live: &Outline) {
        let dot = if path.is_empty() { "" } else { "." };
        let path_of = |name: &str| format!("{path}{dot}{}", excerpt(name, 60));
        let mut added = Vec::new();
        for (name, outline) in &new.members {
            match live.member(name) {
                Some((spelled, live)) => {
                    if spelled != name {
                        self.warn(&path_of(name), How::Name(excerpt(spelled, 60)));
                    }
                    self.compare(&path_of(name), outline, live);
                }
                None if outline.is_empty() => {}
                None => added.push(name),
            }
        }
        // The names of a map are data.
        let shared = new.members.len() - added.len();
        if live.members.is_empty() || !path.is_empty() && (live.is_map || shared <= added.len()) {
            return;
        }
        for name in added {
            self.warn(&path_of(name), How::Added);
        }
        for (name, outline) in &live.members {
            if !outline.is_empty() && new.member(name).is_none() {
                self.warn(&path_of(name), How::Lacking);
            }
        }
    }
}

/// A quick test, which leaves the real one to the few places where two sides disagree.
fn may_be_date(value: &[u8]) -> bool {
    let digits = || value.iter().filter(|byte| byte.is_ascii_digit()).count();
    match value {
        [b'"', text @ .., b'"'] => text.len() <= 60 && digits() >= 6 && digits() < text.len(),
        [b'[', b'1'..=b'2', _, _, _, b',', ..] | [b'{', b'"', b'd' | b'y' | b's', ..] => {
            value.len() < 200 && spelling(value).is_some()
        }
        _ => Kind::of(value) == Kind::Number && value.len() >= 10,
    }
}

/// The likeliest spelling of a date.
fn spelling(value: &[u8]) -> Option<DateSpelling> {
    let is_plausible = |spelling: &DateSpelling| {
        let year = spelling.read(value).map_or(0, |moment| moment.fields[0]);
        !spelling.is_epoch() || (1973..2200).contains(&year)
    };
    DateSpelling::fitting(value).into_iter().find(is_plausible)
}

/// Whether two values differ only in their digits.
fn same_arrangement(a: &[u8], b: &[u8]) -> bool {
    let same = |(a, b): (&u8, &u8)| a == b || a.is_ascii_digit() && b.is_ascii_digit();
    a.len() == b.len() && a.iter().zip(b).all(same)
}

/// A path for a message. The empty one is the whole payload.
pub fn member_name(path: &str) -> &str {
    if path.is_empty() { "the payload" } else { path }
}
