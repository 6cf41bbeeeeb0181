//! What a hash, list, set or sorted set holds, as one JSON text.
//!
//! Equal contents always give the same text, and the text gives the contents back byte for byte. So
//! everything that compares, backs up or audits a string does the same for a collection.
//!
//! | Type | Text |
//! |---|---|
//! | hash | `{"id":1,"name":"Tea"}`, by field |
//! | list | `[3,"a",{"id":1}]` |
//! | set | the same, sorted |
//! | sorted set | `{"a":1.5,"b":2}`, by member |

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RedisType {
    Hash,
    List,
    Set,
    Zset,
}

/// A field with its value, a member with its score, or an element with an empty value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item<'a> {
    pub name: Cow<'a, [u8]>,
    pub value: Cow<'a, [u8]>,
}

impl RedisType {
    pub const ALL: [RedisType; 4] = [Self::Hash, Self::List, Self::Set, Self::Zset];

    /// As TYPE gives it.
    pub fn name(self) -> &'static str {
        match self {
            RedisType::Hash => "hash",
            RedisType::List => "list",
            RedisType::Set => "set",
            RedisType::Zset => "zset",
        }
    }

    pub fn named(name: &str) -> Option<RedisType> {
        RedisType::ALL.into_iter().find(|one| one.name() == name)
    }

    /// Whether its items have a value beside their name.
    pub fn has_values(self) -> bool {
        matches!(self, RedisType::Hash | RedisType::Zset)
    }

    /// Appends the text of `items`, which may come in any order and more than once, but for a list.
    pub fn write_text(self, mut items: Vec<Item>, out: &mut Vec<u8>) {
        if self != RedisType::List {
            items.sort_by(|one, other| one.name.cmp(&other.name));
            items.dedup_by(|one, other| one.name == other.name);
        }
        let [open, close] = if self.has_values() { *b"{}" } else { *b"[]" };
        out.push(open);
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                out.push(b',');
            }
            if self.has_values() {
                json::quote(&item.name, out);
                out.push(b':');
                write_word(&item.value, out);
            } else {
                write_word(&item.name, out);
            }
        }
        out.push(close);
    }

    /// The items of a text that [`Self::write_text`] wrote.
    pub fn items(self, text: &[u8]) -> Vec<Item<'_>> {
        if self.has_values() {
            let fields = json::fields(text).unwrap_or_default().into_iter();
            let item = |(name, value)| Item {
                name,
                value: json::text(value),
            };
            return fields.map(item).collect();
        }
        let elements = json::elements(text).unwrap_or_default().into_iter();
        elements.map(|one| Item::element(json::text(one))).collect()
    }
}

impl<'a> Item<'a> {
    pub fn element(name: Cow<'a, [u8]>) -> Item<'a> {
        Item {
            name,
            value: Cow::default(),
        }
    }
}

/// Whether one of Redis's strings is a JSON number, boolean, object or array.
pub fn stands_bare(word: &[u8]) -> bool {
    match word {
        b"true" | b"false" => true,
        [b'{', .., b'}'] | [b'[', .., b']'] => json::is_strict(word),
        _ => json::is_number(word),
    }
}

/// Appends such a string as it is, and any other in quotes.
pub fn write_word(word: &[u8], out: &mut Vec<u8>) {
    if stands_bare(word) {
        out.extend_from_slice(word);
    } else {
        json::quote(word, out);
    }
}

/// A score in its one spelling, since Redis gives `0.1` back as `0.10000000000000001`.
pub fn score(text: &[u8]) -> Option<Vec<u8>> {
    let number: f64 = str::from_utf8(text).ok()?.parse().ok()?;
    (!number.is_nan()).then(|| spelled_score(number))
}

pub fn spelled_score(number: f64) -> Vec<u8> {
    // Adding zero turns -0 into 0.
    (number + 0.0).to_string().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_gives_back_every_byte() {
        let pieces = [
            "", "1", "007", "19.90", "-", "e5", "true", "null", "\"", "\\", "{", "}", "[", "]",
            "\"a\":", ",", " ", "\n", "\0", "茶", "1L", "Set[1]",
        ];
        let mut rng = fastrand::Rng::with_seed(3);
        let mut word = || -> Cow<[u8]> {
            let parts = (0..rng.usize(..5)).map(|_| *rng.choice(&pieces).unwrap());
            parts.collect::<String>().into_bytes().into()
        };
        for _ in 0..5000 {
            for redis_type in RedisType::ALL {
                let mut items = vec![Item::element(word()), Item::element(word())];
                if redis_type.has_values() {
                    items.iter_mut().for_each(|item| item.value = word());
                }
                let mut text = Vec::new();
                redis_type.write_text(items.clone(), &mut text);
                assert!(json::is_strict(&text), "{}", text.escape_ascii());
                if redis_type != RedisType::List {
                    items.sort_by(|one, other| one.name.cmp(&other.name));
                    items.dedup_by(|one, other| one.name == other.name);
                }
                assert_eq!(redis_type.items(&text), items, "{}", text.escape_ascii());
            }
        }
    }

    #[test]
    fn a_score_has_one_spelling() {
        for (text, spelled) in [("0.10000000000000001", "0.1"), ("1e3", "1000"), ("-0", "0")] {
            assert_eq!(score(text.as_bytes()).unwrap(), spelled.as_bytes());
        }
        assert_eq!(score(b"nan"), None);
    }
}
