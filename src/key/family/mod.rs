//! Groups keys into families by their shape, as `cache:shop:{id}` is one. Pure.

mod merge;
mod shape;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use super::{JAVA_STRING, Key, Template};
use shape::FIELD;
pub use shape::Look;

/// How many of a family's keys are kept.
const MOST_KEYS: usize = 1000;
/// Keys that hold names each have a shape of their own, and memory is bounded by this.
const MOST_SHAPES: usize = 100_000;

#[derive(Default)]
struct Members {
    count: u64,
    /// The same, shard by shard.
    by_shard: Vec<(usize, u64)>,
    keys: Vec<Key>,
}

impl Members {
    fn count_in(&mut self, shard: usize, keys: u64) {
        self.count += keys;
        match self.by_shard.iter_mut().find(|entry| entry.0 == shard) {
            Some(entry) => entry.1 += keys,
            None => self.by_shard.push((shard, keys)),
        }
    }

    /// Takes keys from both in turn, so that the first few stand for all.
    fn absorb(&mut self, other: Members) {
        for (shard, keys) in other.by_shard {
            self.count_in(shard, keys);
        }
        for (index, key) in other.keys.into_iter().enumerate() {
            let place = (2 * index + 1).min(self.keys.len());
            self.keys.insert(place, key);
        }
        self.keys.truncate(MOST_KEYS);
    }
}

/// Takes keys one by one.
#[derive(Default)]
pub struct Grouping {
    plain: HashMap<Vec<u8>, Members>,
    java_serialized: HashMap<Vec<u8>, Members>,
    shape: Vec<u8>,
}

impl Grouping {
    pub fn add(&mut self, key: Key, shard: usize) {
        let (shapes, name) = match java_name(&key) {
            Some(name) => (&mut self.java_serialized, name),
            None => (&mut self.plain, &key[..]),
        };
        self.shape.clear();
        shape::write(name, &mut self.shape);
        let members = match shapes.get_mut(&self.shape) {
            Some(members) => members,
            None => shapes.entry(self.shape.clone()).or_default(),
        };
        members.count_in(shard, 1);
        if members.keys.len() < MOST_KEYS {
            members.keys.push(key);
        }
    }

    pub fn is_full(&self) -> bool {
        self.plain.len() + self.java_serialized.len() >= MOST_SHAPES
    }

    /// The largest first.
    pub fn families(self) -> Vec<Family> {
        let mut families = merge::families(self.plain.into_iter());
        families.extend(merge::families(self.java_serialized.into_iter()));
        families.sort_by_key(|family| std::cmp::Reverse(family.members.count));
        families
    }
}

/// The name inside a key that a bare `RedisTemplate` has serialized.
fn java_name(key: &[u8]) -> Option<&[u8]> {
    key.strip_prefix(JAVA_STRING)?.get(2..)
}

pub struct Family {
    shape: Vec<u8>,
    members: Members,
}

impl Family {
    fn new(shape: Vec<u8>, members: Members) -> Family {
        Family { shape, members }
    }

    /// Some of its keys, in no order.
    pub fn keys(&self) -> &[Key] {
        &self.members.keys
    }

    /// How many keys were seen.
    pub fn count(&self) -> u64 {
        self.members.count
    }

    /// The same, for each shard.
    pub fn counts(&self) -> &[(usize, u64)] {
        &self.members.by_shard
    }

    pub fn is_java_serialized(&self) -> bool {
        java_name(&self.keys()[0]).is_some()
    }

    /// The text around the fields, of which there is one more than there are fields.
    pub fn literals(&self) -> impl Iterator<Item = &str> {
        let literals = self.shape.split(|byte| *byte == FIELD);
        literals.map(|literal| str::from_utf8(literal).unwrap_or_default())
    }

    /// The words of its text, in lower case.
    pub fn words(&self) -> Vec<String> {
        self.literals().flat_map(words).collect()
    }

    pub fn field_count(&self) -> usize {
        self.literals().count() - 1
    }

    /// A template that reads its keys' fields in order.
    pub fn numbered_template(&self) -> Option<Template> {
        let numbers = (0..self.field_count()).map(|index| format!("{{{index}}}"));
        Template::parse(&self.spell(&numbers.collect::<Vec<_>>())).ok()
    }

    /// The value of each field in each kept key.
    pub fn fields(&self) -> Vec<Vec<&[u8]>> {
        let template = self.numbered_template();
        let names = self.keys().iter().map(|key| java_name(key).unwrap_or(key));
        names
            .filter_map(|name| template.as_ref()?.read(name))
            .collect()
    }

    /// What most values of each field look like.
    pub fn looks(&self) -> Vec<Look> {
        let fields = self.fields();
        let commonest = |index: usize| {
            let looks: Vec<Look> = fields.iter().map(|key| Look::of(key[index])).collect();
            let votes = |look: &Look| looks.iter().filter(|other| *other == look).count();
            let all = [Look::Id, Look::Token, Look::Date, Look::Name];
            all.into_iter().max_by_key(votes).unwrap_or(Look::Name)
        };
        (0..self.field_count()).map(commonest).collect()
    }

    /// A name for each field: `id`, `token`, `id2`.
    pub fn field_names(&self) -> Vec<String> {
        let looks = self.looks();
        let name = |(index, look): (usize, &Look)| match looks[..index]
            .iter()
            .filter(|other| *other == look)
            .count()
        {
            0 => look.name().to_owned(),
            earlier => format!("{}{}", look.name(), earlier + 1),
        };
        looks.iter().enumerate().map(name).collect()
    }

    /// Those names in braces.
    pub fn placeholders(&self) -> Vec<String> {
        let names = self.field_names();
        names.iter().map(|name| format!("{{{name}}}")).collect()
    }

    /// The text of its template.
    pub fn template(&self) -> String {
        self.spell(&self.placeholders())
    }

    /// The text of a template, with these in place of its fields.
    pub fn spell(&self, fields: &[String]) -> String {
        let mut fields = fields.iter();
        let mut text = String::new();
        for literal in self.literals() {
            text += &Template::escape(literal);
            text.extend(fields.next().map(String::as_str));
        }
        text
    }

    /// For each segment but the first that is not wholly a field: its position, and its text in
    /// `key`.
    pub fn doubtful_segments<'k>(&self, key: &'k [u8]) -> Vec<(usize, &'k [u8])> {
        let pairs = shape::segments(&self.shape).zip(shape::segments(key));
        pairs
            .enumerate()
            .skip(1)
            .filter(|(_, (own, _))| !matches!(own.text, [] | [FIELD]))
            .map(|(position, (_, actual))| (position, actual.text))
            .collect()
    }

    /// Its shape if these segments were fields.
    pub fn shape_with_fields(&self, positions: &[usize]) -> Vec<u8> {
        let mut shape = Vec::new();
        for (position, segment) in shape::segments(&self.shape).enumerate() {
            if positions.contains(&position) {
                shape.push(FIELD);
            } else {
                shape.extend_from_slice(segment.text);
            }
            shape.extend_from_slice(segment.after);
        }
        shape
    }

    /// One family of that shape, with the keys of all these.
    pub fn join(shape: Vec<u8>, families: Vec<Family>) -> Family {
        let mut members = Members::default();
        for family in families {
            members.absorb(family.members);
        }
        Family { shape, members }
    }
}

/// The words of a name in any case style, in lower case.
pub fn words(name: &str) -> Vec<String> {
    let snake = heck::ToSnakeCase::to_snake_case(name);
    let words = snake.split('_').filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}
