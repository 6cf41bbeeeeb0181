//! Finds the fields that no one key shows: `alice` in `user:alice` is a field only because many
//! other words stand in its place.

use std::collections::BTreeMap;

use super::shape::{self, FIELD, SHORTEST_TOKEN};
use super::{Family, Members};

/// A word with no more keys below it than this may be the name of an item.
const KEYS_OF_AN_ITEM: u64 = 8;
/// This many words in one place are a field, if each may be the name of an item.
const NAMES: usize = 8;
const NAMES_AT_THE_START: usize = 50;
/// This many words in one place are a field, whatever follows them.
const WORDS: usize = 100;
/// Spring puts this between a cache's name and its key.
const SPRING: &[u8] = b"::";

/// The keys of one shape.
struct Shaped {
    shape: Vec<u8>,
    /// Where each segment's text starts and ends.
    texts: Vec<(usize, usize)>,
    members: Members,
}

impl Shaped {
    fn new(shape: Vec<u8>, members: Members) -> Shaped {
        let mut texts = Vec::new();
        let mut at = 0;
        for segment in shape::segments(&shape) {
            texts.push((at, at + segment.text.len()));
            at += segment.text.len() + segment.after.len();
        }
        Shaped {
            shape,
            texts,
            members,
        }
    }

    fn text(&self, depth: usize) -> &[u8] {
        let (start, end) = self.texts[depth];
        &self.shape[start..end]
    }

    /// All that follows the text of a segment.
    fn tail(&self, depth: usize) -> &[u8] {
        &self.shape[self.texts[depth].1..]
    }

    fn separators(&self, depth: usize) -> &[u8] {
        let next = self.texts.get(depth + 1);
        &self.shape[self.texts[depth].1..next.map_or(self.shape.len(), |next| next.0)]
    }
}

pub fn families(shapes: impl Iterator<Item = (Vec<u8>, Members)>) -> Vec<Family> {
    let all = shapes.map(|(shape, members)| Shaped::new(shape, members));
    let mut families = Vec::new();
    descend(Vec::new(), 0, all.collect(), &mut families);
    families
}

/// `group` holds the shapes whose first `depth` segments have been settled as `settled`.
fn descend(settled: Vec<u8>, depth: usize, group: Vec<Shaped>, families: &mut Vec<Family>) {
    let mut ended = Members::default();
    let mut by_text = BTreeMap::<Vec<u8>, Vec<Shaped>>::new();
    for shaped in group {
        if shaped.texts.len() == depth {
            ended.absorb(shaped.members);
        } else {
            by_text
                .entry(shaped.text(depth).to_vec())
                .or_default()
                .push(shaped);
        }
    }

    let place = WordsInPlace::new(&settled, depth, &by_text);
    let mut branches = BTreeMap::<Vec<u8>, Vec<Shaped>>::new();
    for (text, group) in by_text {
        let is_field = place.is_field(&text, &group);
        let text = if is_field { vec![FIELD] } else { text };
        for shaped in group {
            let branch = [&settled, &text, shaped.separators(depth)].concat();
            branches.entry(branch).or_default().push(shaped);
        }
    }
    if ended.count > 0 {
        families.push(Family::new(settled, ended));
    }
    for (settled, group) in branches {
        descend(settled, depth + 1, group, families);
    }
}

/// What the words in one place of a key show.
struct WordsInPlace {
    depth: usize,
    has_field: bool,
    has_many_names: bool,
    has_many_words: bool,
}

impl WordsInPlace {
    fn new(settled: &[u8], depth: usize, by_text: &BTreeMap<Vec<u8>, Vec<Shaped>>) -> WordsInPlace {
        let names = by_text.values().filter(|group| is_item(group, depth));
        let words = by_text.values().filter(|group| !is_spring(group, depth));
        let enough_names = match depth {
            0 => NAMES_AT_THE_START,
            _ if settled.ends_with(SPRING) => 2,
            _ => NAMES,
        };
        WordsInPlace {
            depth,
            has_field: by_text.contains_key(&[FIELD][..]),
            has_many_names: names.count() >= enough_names,
            has_many_words: depth > 0 && words.count() >= WORDS,
        }
    }

    fn is_field(&self, text: &[u8], group: &[Shaped]) -> bool {
        if text.is_empty() || is_spring(group, self.depth) {
            return false;
        }
        if is_item(group, self.depth) {
            let is_long = text.len() >= SHORTEST_TOKEN;
            let is_code = match self.depth {
                0 => is_long && text.iter().any(u8::is_ascii_uppercase),
                _ => is_long || text.iter().any(u8::is_ascii_digit),
            };
            return self.has_many_names || self.has_many_words || self.has_field && is_code;
        }
        // Where the words are names of items, one with ids below it is a cache of its own.
        self.has_many_words && !self.has_many_names
    }
}

/// Whether the keys with one word in one place are few, and have no field after it.
fn is_item(group: &[Shaped], depth: usize) -> bool {
    let keys: u64 = group.iter().map(|shaped| shaped.members.count).sum();
    let has_field_below = group
        .iter()
        .any(|shaped| shaped.tail(depth).contains(&FIELD));
    keys <= KEYS_OF_AN_ITEM && !has_field_below && !is_spring(group, depth)
}

fn is_spring(group: &[Shaped], depth: usize) -> bool {
    group
        .iter()
        .any(|shaped| shaped.separators(depth) == SPRING)
}
