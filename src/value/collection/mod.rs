//! Keys that are not strings: how a payload becomes a hash, list, set, sorted set or set of places,
//! and how two of them differ.
//!
//! `items` has what Redis holds as one text, and `place` the scores of places.

mod items;
mod place;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;

use memchr::memmem::Finder;

pub use items::{Item, RedisType, score, spelled_score};
use items::{stands_bare, write_word};
pub use place::Geohash;

use super::envelope::{Foreign, ForeignKind};
use crate::error::Failure;
use crate::json::{self, Difference, Kind};
use crate::text::excerpt;

/// A report on a large key names no more than these.
const MOST_DIFFERENCES: usize = 100;
static NULL: LazyLock<Finder> = LazyLock::new(|| Finder::new("null"));

/// `--as`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum KeyType {
    /// One value
    #[default]
    String,
    /// A hash field for each field of the payload or, with --field, for each row
    Hash,
    /// An element for each row, in the source's order
    List,
    /// An element for each row
    Set,
    /// An element for each row, with its --score
    Zset,
    /// An element for each row, at its --position
    Geo,
}

impl KeyType {
    pub fn name(self) -> &'static str {
        match self {
            KeyType::Geo => "geo",
            _ => self.redis_type().map_or("string", RedisType::name),
        }
    }

    /// `None` for a string.
    pub fn redis_type(self) -> Option<RedisType> {
        match self {
            KeyType::String => None,
            KeyType::Hash => Some(RedisType::Hash),
            KeyType::List => Some(RedisType::List),
            KeyType::Set => Some(RedisType::Set),
            KeyType::Zset | KeyType::Geo => Some(RedisType::Zset),
        }
    }
}

/// How an application keeps one kind of collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collection {
    pub redis_type: RedisType,
    /// The scores are places.
    pub is_geo: bool,
    /// Text has its JSON quotes, as Spring's JSON serializers write it.
    pub is_quoted: bool,
}

/// Compares two JSON values.
pub type Compare<'a> = dyn Fn(&[u8], &[u8]) -> Vec<Difference> + 'a;

/// The string that Redis is to hold for one JSON value.
pub fn word(value: &[u8], is_quoted: bool) -> Cow<'_, [u8]> {
    if is_quoted {
        Cow::Borrowed(value)
    } else {
        json::text(value)
    }
}

/// Refuses a payload that cannot be the fields of a hash.
pub fn check_fields(payload: &[u8]) -> Result<(), Failure> {
    if payload.starts_with(b"{\"") && NULL.find(payload).is_none() {
        return Ok(());
    }
    let members = json::members(payload, json::trim(payload));
    let members = members.ok_or_else(|| unlike(payload, RedisType::Hash))?;
    let is_null = |member: &json::Member| payload[member.value.clone()] == *b"null";
    if members.iter().all(is_null) {
        return Err(empty(RedisType::Hash));
    }
    Ok(())
}

fn unlike(payload: &[u8], redis_type: RedisType) -> Failure {
    let (wanted, fix) = match redis_type {
        RedisType::Hash => (
            "an object",
            "give an object of its fields; for a field from each row, pass --field COLUMN",
        ),
        RedisType::Zset => (
            "an object",
            "give each member with its score or place, as in {\"a\":5} or {\"a\":[120.1,30.2]}",
        ),
        RedisType::List | RedisType::Set => ("an array", "give its elements, as in [1,2]"),
    };
    Failure::usage(format!(
        "the payload is {}, and a {} is made from {wanted}",
        Kind::of(payload.trim_ascii()).noun(),
        redis_type.name()
    ))
    .fix(fix)
}

fn empty(redis_type: RedisType) -> Failure {
    Failure::usage(format!(
        "the payload is empty or has nothing but nulls, and Redis has no empty {}",
        redis_type.name()
    ))
    .fix("give it something that is never null, such as the id; to remove a key, use cachectl delete")
}

impl Collection {
    /// `None` for a string.
    pub fn of(key_type: KeyType, is_quoted: bool) -> Option<Collection> {
        Some(Collection {
            redis_type: key_type.redis_type()?,
            is_geo: key_type == KeyType::Geo,
            is_quoted,
        })
    }

    /// Appends the text of the key that holds `payload`.
    pub fn write(self, payload: &[u8], out: &mut Vec<u8>) -> Result<(), Failure> {
        self.redis_type.write_text(self.items_of(payload)?, out);
        Ok(())
    }

    /// Nulls are left out.
    fn items_of(self, payload: &[u8]) -> Result<Vec<Item<'_>>, Failure> {
        let payload = payload.trim_ascii();
        let unlike = || unlike(payload, self.redis_type);
        let mut items = Vec::new();
        if self.redis_type.has_values() {
            let fields = json::fields(payload).ok_or_else(unlike)?;
            items.reserve(fields.len());
            for (name, value) in fields.into_iter().filter(|field| field.1 != b"null") {
                let value = match self.redis_type {
                    RedisType::Zset => self.score_of(value)?.into(),
                    _ => word(value, self.is_quoted),
                };
                items.push(Item { name, value });
            }
        } else {
            let elements = json::elements(payload).ok_or_else(unlike)?.into_iter();
            let elements = elements.filter(|element| *element != b"null");
            items.extend(elements.map(|element| Item::element(word(element, self.is_quoted))));
        }
        if items.is_empty() {
            return Err(empty(self.redis_type));
        }
        Ok(items)
    }

    fn score_of(self, value: &[u8]) -> Result<Vec<u8>, Failure> {
        let wrong = |what: &str| Failure::usage(format!("{} is not {what}", excerpt(value, 40)));
        if !self.is_geo {
            // Infinity must be asked for by name, and not come from a number that is too large.
            let is_meant = |score: &Vec<u8>| json::is_number(score) || !json::is_number(value);
            return score(&json::text(value))
                .filter(is_meant)
                .ok_or_else(|| wrong("a score"));
        }
        let [longitude, latitude]: [f64; 2] =
            serde_json::from_slice(value).map_err(|_| wrong("a place, such as [120.1,30.2]"))?;
        Ok(Geohash::of(longitude, latitude)?.score())
    }

    /// What a key's text is, if this application could not have written it.
    pub fn objection(self, text: &[u8]) -> Option<Foreign> {
        if !self.is_geo && !self.is_quoted {
            return None;
        }
        let items = self.redis_type.items(text);
        let is_place = |item: &Item| Geohash::of_score(&item.value).is_some();
        if self.is_geo && !items.iter().all(is_place) {
            let what = "a Redis zset whose scores are no places";
            return Some(Foreign::new(ForeignKind::NoPlaces, what));
        }
        let is_json = |item: &Item| is_json_or_null(element_of(self.redis_type, item));
        (self.is_quoted && !items.iter().all(is_json)).then(|| {
            let what = format!(
                "a Redis {} whose text has no quotes",
                self.redis_type.name()
            );
            Foreign::new(ForeignKind::Unquoted, what)
        })
    }

    /// The payload that a key's text stands for.
    pub fn payload_of(self, text: &[u8]) -> Cow<'_, [u8]> {
        let is_as_stored = match self.redis_type {
            RedisType::Zset => !self.is_geo,
            _ => !self.is_quoted,
        };
        if is_as_stored {
            return Cow::Borrowed(text);
        }
        let has_names = self.redis_type.has_values();
        let parts = self
            .redis_type
            .items(text)
            .into_iter()
            .map(|item| match has_names {
                true => member(&item.name, &self.shown(&item)),
                false => self.shown(&item),
            });
        let inside = parts.collect::<Vec<_>>().join(&b',');
        let [open, close] = if has_names { *b"{}" } else { *b"[]" };
        Cow::Owned([&[open], &inside[..], &[close]].concat())
    }

    /// An item's value, score, place or element, as JSON.
    fn shown(self, item: &Item) -> Vec<u8> {
        match self.redis_type {
            RedisType::Zset => match Geohash::of_score(&item.value) {
                Some(place) if self.is_geo => place.json(),
                _ => as_json(&item.value, false),
            },
            _ => as_json(element_of(self.redis_type, item), self.is_quoted),
        }
    }

    /// The first `most` of the values that a payload's rows became, as JSON.
    pub fn elements(self, payload: &[u8], most: usize) -> Vec<Vec<u8>> {
        let items = self.items_of(payload).unwrap_or_default();
        let element = |item| as_json(element_of(self.redis_type, item), self.is_quoted);
        items.iter().take(most).map(element).collect()
    }

    /// Where two payloads differ once they are stored, so that `"7"` and `7` may be the same.
    pub fn differences(self, old: &[u8], new: &[u8], compare: &Compare) -> Vec<Difference> {
        let (Ok(old_items), Ok(new_items)) = (self.items_of(old), self.items_of(new)) else {
            return compare(old, new);
        };
        let texts = self.texts_like_json(new);
        let mut found = Vec::new();
        for (index, (old, new)) in self.side_by_side(&old_items, &new_items).enumerate() {
            let Some(either) = old.or(new).filter(|_| old != new) else {
                continue;
            };
            let is_text = new.is_some_and(|new| texts.contains(element_of(self.redis_type, new)));
            let shown = |item: Option<&Item>| match item {
                None => b"null".to_vec(),
                Some(item) if is_text => json::quoted(element_of(self.redis_type, item)),
                Some(item) => self.shown(item),
            };
            let differences = match self.redis_type {
                RedisType::List => {
                    let inside = compare(&shown(old), &shown(new)).into_iter();
                    inside
                        .map(|one| one.inside(&format!("[{index}]")))
                        .collect()
                }
                _ => {
                    let object =
                        |item| [b"{", &member(&either.name, &shown(item))[..], b"}"].concat();
                    compare(&object(old), &object(new))
                }
            };
            found.extend(differences);
            if found.len() >= MOST_DIFFERENCES {
                break;
            }
        }
        found
    }

    /// The bare texts in a payload that read as JSON. `1.10` is another text than `1.1`.
    fn texts_like_json(self, payload: &[u8]) -> HashSet<Cow<'_, [u8]>> {
        let values = match self.redis_type {
            _ if self.is_quoted => None,
            RedisType::Hash => json::fields(payload)
                .map(|fields| fields.into_iter().map(|field| field.1).collect()),
            RedisType::List => json::elements(payload),
            // Their elements are told apart by their bytes anyway.
            RedisType::Set | RedisType::Zset => None,
        };
        let texts = values.into_iter().flatten().filter_map(json::unquote);
        texts.filter(|text| stands_bare(text)).collect()
    }

    /// Pairs the items of a list by position, and the others by name.
    fn side_by_side<'i, 't>(
        self,
        old: &'i [Item<'t>],
        new: &'i [Item<'t>],
    ) -> impl Iterator<Item = (Option<&'i Item<'t>>, Option<&'i Item<'t>>)> {
        let is_list = self.redis_type == RedisType::List;
        let [mut old, mut new] = [old, new].map(|items| {
            let mut items: Vec<&Item> = items.iter().collect();
            if !is_list {
                items.sort_by(|one, other| one.name.cmp(&other.name));
                items.dedup_by(|one, other| one.name == other.name);
            }
            items.into_iter().peekable()
        });
        std::iter::from_fn(move || match (old.peek(), new.peek()) {
            (None, None) => None,
            (Some(one), Some(other)) if !is_list && one.name < other.name => {
                Some((old.next(), None))
            }
            (Some(one), Some(other)) if !is_list && one.name > other.name => {
                Some((None, new.next()))
            }
            _ => Some((old.next(), new.next())),
        })
    }
}

/// Whether these keys' text has JSON quotes. `None` if they hold no text.
pub fn shows_quotes<'t>(
    redis_type: RedisType,
    texts: impl IntoIterator<Item = &'t [u8]>,
) -> Option<bool> {
    let mut has_quotes = None;
    for item in texts.into_iter().flat_map(|text| redis_type.items(text)) {
        let word = element_of(redis_type, &item);
        if !is_json_or_null(word) {
            return Some(false);
        }
        has_quotes = has_quotes.or(word.starts_with(b"\"").then_some(true));
    }
    has_quotes
}

/// The part of an item that a payload gives.
fn element_of<'i>(redis_type: RedisType, item: &'i Item) -> &'i [u8] {
    match redis_type {
        RedisType::Hash => &item.value,
        _ => &item.name,
    }
}

/// Spring's JSON serializers write null as no bytes at all.
fn is_json_or_null(word: &[u8]) -> bool {
    word.is_empty() || json::is_lenient(word)
}

fn as_json(word: &[u8], is_quoted: bool) -> Vec<u8> {
    if is_quoted {
        return if word.is_empty() { b"null" } else { word }.to_vec();
    }
    let mut value = Vec::new();
    write_word(word, &mut value);
    value
}

/// `"name":value`
fn member(name: &[u8], value: &[u8]) -> Vec<u8> {
    [&json::quoted(name)[..], b":", value].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Tags;

    fn paths(key_type: KeyType, is_quoted: bool, old: &str, new: &str) -> Vec<String> {
        let collection = Collection::of(key_type, is_quoted).unwrap();
        let compare = |old: &[u8], new: &[u8]| json::differences(old, new, &[], Tags::Ignored);
        let found = collection.differences(old.as_bytes(), new.as_bytes(), &compare);
        found.into_iter().map(|one| one.path).collect()
    }

    #[test]
    fn only_what_redis_would_hold_can_differ() {
        let (old, new) = (r#"{"id":7,"p":19.9}"#, r#"{"p":19.90,"id":"7","x":null}"#);
        assert!(paths(KeyType::Hash, false, old, new).is_empty());
        assert_eq!(paths(KeyType::Hash, true, old, new), ["id"]);
        assert_eq!(
            paths(KeyType::Hash, false, r#"{"v":1.10}"#, r#"{"v":"1.1"}"#),
            ["v"]
        );
        assert_eq!(paths(KeyType::List, false, "[1e3]", r#"["1000"]"#), ["[0]"]);
        assert!(paths(KeyType::Set, false, "[1,2]", "[2,1,2]").is_empty());
    }

    #[test]
    fn a_difference_names_its_element() {
        assert_eq!(
            paths(KeyType::Set, false, r#"["a","b"]"#, r#"["c","b"]"#),
            ["a", "c"]
        );
        assert_eq!(
            paths(KeyType::Zset, false, r#"{"a":1,"b":2}"#, r#"{"a":1,"b":3}"#),
            ["b"]
        );
        let (old, new) = (r#"[{"id":1},{"id":2}]"#, r#"[{"id":1},{"id":3},4]"#);
        assert_eq!(paths(KeyType::List, false, old, new), ["[1].id", "[2]"]);
    }
}
