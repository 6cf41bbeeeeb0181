//! `cache:shop:{id}`: fills fields into a key and reads them back out.

use std::fmt;

use crate::error::Failure;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Template {
    text: String,
    prefix: String,
    /// Each use of a field, as an index into `fields`, with the literal text after it.
    parts: Vec<(usize, String)>,
    fields: Vec<String>,
}

/// `cache:shop:type:1` fits `cache:shop:{id}` loosely: it is more likely another cache's key than
/// a shop whose id is `type:1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeyFit {
    Loose,
    /// No field holds a colon.
    Tight,
}

impl Template {
    pub fn parse(text: &str) -> Result<Template, Failure> {
        let bad = |what: &str| {
            Failure::usage(what).fix("write fields as {id}, and a literal brace as {{ or }}")
        };
        let mut this = Template {
            text: text.into(),
            prefix: String::new(),
            parts: vec![],
            fields: vec![],
        };
        let mut rest = text;
        while let Some(c) = rest.chars().next() {
            let doubled = rest.starts_with("{{") || rest.starts_with("}}");
            if c == '{' && !doubled {
                let (name, tail) = rest[1..].split_once('}').ok_or_else(|| bad("unclosed {"))?;
                let name = name.trim();
                if name.is_empty() || name.contains('{') {
                    return Err(bad("a field has no name"));
                }
                if this.parts.last().is_some_and(|(_, after)| after.is_empty()) {
                    return Err(Failure::usage(
                        "two fields touch, so a key could not be read back",
                    )
                    .fix("put a separator between them, as in {city}:{id}"));
                }
                let index = this.fields.iter().position(|field| field == name);
                this.parts
                    .push((index.unwrap_or(this.fields.len()), String::new()));
                this.fields.extend(index.is_none().then(|| name.to_owned()));
                rest = tail;
            } else if c == '}' && !doubled {
                return Err(bad("stray }"));
            } else {
                this.parts
                    .last_mut()
                    .map_or(&mut this.prefix, |(_, after)| after)
                    .push(c);
                rest = &rest[c.len_utf8() + usize::from(doubled)..];
            }
        }
        if text.is_empty() {
            Err(bad("the template is empty"))
        } else {
            Ok(this)
        }
    }

    /// Literal text as a template spells it.
    pub fn escape(literal: &str) -> String {
        literal.replace('{', "{{").replace('}', "}}")
    }

    /// Whether a field can have this name.
    pub fn can_name(field: &str) -> bool {
        !field.is_empty() && field.trim() == field && !field.contains(['{', '}'])
    }

    /// The text before the first field.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn fields(&self) -> &[String] {
        &self.fields
    }

    /// Appends the key, asking `field` to append each field by its index in [`Self::fields`].
    #[inline]
    pub fn fill<E>(
        &self,
        out: &mut Vec<u8>,
        mut field: impl FnMut(usize, &mut Vec<u8>) -> Result<(), E>,
    ) -> Result<(), E> {
        out.extend_from_slice(self.prefix.as_bytes());
        for (index, after) in &self.parts {
            field(*index, out)?;
            if !after.is_empty() {
                out.extend_from_slice(after.as_bytes());
            }
        }
        Ok(())
    }

    /// The value of each field in `key`. Each takes as little as it can, and the last the rest.
    pub fn read<'k>(&self, key: &'k [u8]) -> Option<Vec<&'k [u8]>> {
        let mut rest = key.strip_prefix(self.prefix.as_bytes())?;
        let mut values = Vec::with_capacity(self.fields.len());
        for (position, (index, after)) in self.parts.iter().enumerate() {
            let length = if position + 1 == self.parts.len() {
                rest.strip_suffix(after.as_bytes())?.len()
            } else {
                1 + memchr::memmem::find(rest.get(1..)?, after.as_bytes())?
            };
            let value = &rest[..length];
            if value.is_empty() || values.get(*index).is_some_and(|first| *first != value) {
                return None;
            }
            if *index == values.len() {
                values.push(value);
            }
            rest = &rest[length + after.len()..];
        }
        rest.is_empty().then_some(values)
    }

    /// Whether a key that fits can be read in another way too, as `new-york-1` can for `{city}-{id}`.
    pub fn is_ambiguous(&self, key: &[u8]) -> bool {
        let (Some(values), Some((_, suffix))) = (self.read(key), self.parts.last()) else {
            return false;
        };
        // Reading from the right gives each field as much as it can have.
        let mut rest = &key[..key.len() - suffix.len()];
        self.parts.windows(2).rev().any(|pair| {
            let separator = pair[0].1.as_bytes();
            let at = memchr::memmem::rfind(&rest[..rest.len() - 1], separator).unwrap_or(0);
            let differs = rest.get(at + separator.len()..) != Some(values[pair[1].0]);
            rest = &rest[..at];
            differs
        })
    }

    pub fn fit(&self, key: &[u8]) -> Option<KeyFit> {
        let has_colon = self.read(key)?.iter().any(|field| field.contains(&b':'));
        Some(if has_colon {
            KeyFit::Loose
        } else {
            KeyFit::Tight
        })
    }

    /// Of the templates that a key fits, the highest is its own. `shop:types` beats `shop:{id}`.
    pub fn rank(&self, key: &[u8]) -> Option<(KeyFit, bool)> {
        Some((self.fit(key)?, self.fields.is_empty()))
    }

    /// The key in which each field is `value`.
    pub fn with_every_field(&self, value: &str) -> Vec<u8> {
        let parts = self.parts.iter().flat_map(|(_, after)| [value, after]);
        [self.prefix.as_str()]
            .into_iter()
            .chain(parts)
            .flat_map(str::bytes)
            .collect()
    }

    /// The SCAN pattern that covers every key of this template.
    pub fn pattern(&self) -> Vec<u8> {
        self.pattern_with(|_| b"*".to_vec())
    }

    /// The same with a pattern for each field, by its index in [`Self::fields`].
    pub fn pattern_with(&self, field: impl Fn(usize) -> Vec<u8>) -> Vec<u8> {
        let mut pattern = glob_escape(self.prefix.as_bytes());
        for (index, after) in &self.parts {
            pattern.extend(field(*index));
            pattern.extend(glob_escape(after.as_bytes()));
        }
        pattern
    }
}

pub fn glob_escape(literal: &[u8]) -> Vec<u8> {
    let escaped = |&byte: &u8| {
        b"*?[]\\"
            .contains(&byte)
            .then_some(b'\\')
            .into_iter()
            .chain([byte])
    };
    literal.iter().flat_map(escaped).collect()
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hash_tags_are_literal_braces() {
        let template = Template::parse("c[1]:{{{city}}}:{id}").unwrap();
        assert_eq!(
            template.read(b"c[1]:{sh}:7:a").unwrap(),
            [&b"sh"[..], b"7:a"]
        );
        assert_eq!(template.read(b"c[1]:{sh}:"), None);
        assert_eq!(template.pattern(), br"c\[1\]:{*}:*");
    }

    #[test]
    fn a_separator_inside_a_field_is_ambiguous() {
        let template = Template::parse("s-{city}-{id}-{page}!").unwrap();
        let keys = ["s-sh-1-2!", "s-new-york-1-2!", "s-sh-1--2!", "other"];
        assert_eq!(
            keys.map(|key| template.is_ambiguous(key.as_bytes())),
            [false, true, true, false]
        );
    }

    #[test]
    fn bad_templates_are_refused() {
        for text in ["", "a:{id", "a:}", "a:{}", "{a}{b}"] {
            assert!(Template::parse(text).is_err(), "{text}");
        }
    }
}
