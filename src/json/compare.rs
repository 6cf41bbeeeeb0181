//! Compares payloads as an application would see them: numbers by decimal value, null as absent,
//! and without regard to member order or class tags.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{MAX_DEPTH, class_wrapped, is_class_tag, is_number, items, members, trim, unquote};

/// One place where two payloads disagree. An absent member reads `null`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Such as `price`, `owner.name` or `tags[1]`; empty for the payload as a whole.
    pub path: String,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

/// `ignored` holds member names, which count at any depth, and whole paths.
pub fn differences(old: &[u8], new: &[u8], ignored: &[String]) -> Vec<Difference> {
    let mut walk = Walk {
        ignored,
        found: Vec::new(),
    };
    walk.compare("", &old[trim(old)], &new[trim(new)], 0);
    walk.found
}

struct Walk<'a> {
    ignored: &'a [String],
    found: Vec<Difference>,
}

impl Walk<'_> {
    fn compare(&mut self, path: &str, old: &[u8], new: &[u8], depth: usize) {
        if old == new {
            return;
        }
        let (old, new) = (untagged(old), untagged(new));
        if depth < MAX_DEPTH {
            if let (Some(old), Some(new)) = (fields(old), fields(new)) {
                return self.objects(path, &old, &new, depth);
            }
            if let (Some(before), Some(after)) = (elements(old), elements(new))
                && before.len() == after.len()
            {
                for (index, (old, new)) in before.into_iter().zip(after).enumerate() {
                    self.compare(&format!("{path}[{index}]"), old, new, depth + 1);
                }
                return;
            }
        }
        let same_number = decimal(old).is_some_and(|value| Some(value) == decimal(new));
        let same_text = unquote(old).is_some_and(|text| Some(text) == unquote(new));
        if old != new && !same_number && !same_text {
            self.found.push(Difference {
                path: path.into(),
                old: old.into(),
                new: new.into(),
            });
        }
    }

    fn objects(&mut self, path: &str, old: &[Field], new: &[Field], depth: usize) {
        let mut unmatched: HashMap<&[u8], &[u8]> = old.iter().map(|f| (&*f.0, f.1)).collect();
        let mut pairs = Vec::new();
        for (name, value) in new {
            pairs.push((name, unmatched.remove(&**name).unwrap_or(b"null"), *value));
        }
        for (name, value) in old.iter().filter(|field| unmatched.contains_key(&*field.0)) {
            pairs.push((name, value, b"null"));
        }
        for (name, old, new) in pairs.into_iter().filter(|pair| !is_class_tag(pair.0)) {
            let name = String::from_utf8_lossy(name);
            let path = if path.is_empty() {
                name.to_string()
            } else {
                format!("{path}.{name}")
            };
            if !self
                .ignored
                .iter()
                .any(|ignored| *ignored == name || *ignored == path)
            {
                self.compare(&path, old, new, depth + 1);
            }
        }
    }
}

type Field<'a> = (Cow<'a, [u8]>, &'a [u8]);

fn fields(object: &[u8]) -> Option<Vec<Field<'_>>> {
    let named = members(object, 0..object.len())?.into_iter().map(|member| {
        let quoted = &object[member.name.start - 1..member.name.end + 1];
        (
            unquote(quoted).unwrap_or(Cow::Borrowed(&object[member.name])),
            &object[member.value],
        )
    });
    Some(named.collect())
}

fn elements(array: &[u8]) -> Option<Vec<&[u8]>> {
    let array = array
        .strip_prefix(b"Set")
        .or(array.strip_prefix(b"TreeSet"))
        .unwrap_or(array);
    Some(
        items(array, 0..array.len())?
            .into_iter()
            .map(|item| &array[item])
            .collect(),
    )
}

fn untagged(value: &[u8]) -> &[u8] {
    class_wrapped(value, 0..value.len()).map_or(value, |inner| &value[inner])
}

/// Sign, significant digits and power of ten, so that `19.90`, `19.9` and `1.99e1` are equal.
fn decimal(value: &[u8]) -> Option<(bool, String, i64)> {
    let value = match value {
        [number @ .., b'L' | b'F' | b'D' | b'B' | b'S'] => number,
        number => number,
    };
    let text = str::from_utf8(value).ok().filter(|_| is_number(value))?;
    let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{fraction}");
    let digits = digits.trim_start_matches(['-', '0']);
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Some((false, String::new(), 0));
    }
    let shift = (digits.len() - significant.len()) as i64 - fraction.len() as i64;
    let power = power.parse::<i64>().ok()?.checked_add(shift)?;
    Some((text.starts_with('-'), significant.to_owned(), power))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths(old: &str, new: &str) -> Vec<String> {
        let found = differences(old.as_bytes(), new.as_bytes(), &["seen".to_owned()]);
        found
            .into_iter()
            .map(|difference| difference.path)
            .collect()
    }

    #[test]
    fn spelling_is_no_difference() {
        let stored =
            r#"{"@class":"a.B","p":["java.math.BigDecimal",19.90],"id":100L,"n":"\u8336"}"#;
        assert!(
            paths(
                stored,
                r#"{"n":"茶","id":1e2,"p":19.9,"tags":null,"seen":1}"#
            )
            .is_empty()
        );
    }

    #[test]
    fn real_differences_are_placed() {
        let old = r#"{"id":1234567890123456789,"o":{"t":[1,2]},"s":"1","gone":0}"#;
        let new = r#"{"id":1234567890123456788,"o":{"t":[1,3]},"s":1}"#;
        assert_eq!(paths(old, new), ["id", "o.t[1]", "s", "gone"]);
    }
}
