//! Compares payloads as an application would see them: numbers by decimal value, dates by the
//! moment that they spell, null as absent, and without regard to member order.

use std::collections::HashMap;

use super::{
    Field, MAX_DEPTH, class_wrapped, elements, fields, is_class_tag, is_number, trim, unquote,
    without_suffix,
};
use crate::time::{DayOrder, Moment};

/// One place where two payloads disagree. An absent member reads `null`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// Such as `price`, `owner.name` or `tags[1]`; empty for the payload as a whole.
    pub path: String,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

impl Difference {
    /// The same, for a payload that stands at `parent` in a larger one.
    pub fn inside(self, parent: &str) -> Difference {
        let is_member = !self.path.is_empty() && !self.path.starts_with('[');
        let dot = if is_member { "." } else { "" };
        Difference {
            path: format!("{parent}{dot}{}", self.path),
            ..self
        }
    }
}

/// What to make of class tags and wrappers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tags {
    /// The new payload is a bare row, which could not have them.
    Ignored,
    /// The new payload is in the application's format, so the old one needs those that it has.
    Required,
}

/// `ignored` holds member names, which count at any depth, and whole paths.
pub fn differences(old: &[u8], new: &[u8], ignored: &[String], tags: Tags) -> Vec<Difference> {
    let mut walk = Comparer {
        ignored,
        tags,
        path: String::new(),
        found: Vec::new(),
    };
    walk.compare(&old[trim(old)], &new[trim(new)], 0);
    walk.found
}

/// Whether two numbers have one value, or two strings one text.
pub fn same_scalar(a: &[u8], b: &[u8]) -> bool {
    if a == b {
        return true;
    }
    // A whole number has no other spelling in digits alone.
    let is_digits = |value: &[u8]| value.iter().all(u8::is_ascii_digit);
    if is_digits(a) && is_digits(b) {
        return false;
    }
    match unquote(a) {
        Some(text) => Some(text) == unquote(b),
        None => Decimal::of(a).is_some_and(|value| Some(value) == Decimal::of(b)),
    }
}

/// Whether serializers count `value` as empty: `""`, `0`, `false`, `[]` or `{}`.
pub fn is_empty(value: &[u8]) -> bool {
    matches!(value, b"" | b"\"\"" | b"false" | b"[]" | b"{}") || same_scalar(value, b"0")
}

struct Comparer<'a> {
    ignored: &'a [String],
    tags: Tags,
    path: String,
    found: Vec<Difference>,
}

impl Comparer<'_> {
    fn compare(&mut self, old: &[u8], new: &[u8], depth: usize) {
        if same_scalar(old, new) {
            return;
        }
        let is_scalar = |value: &[u8]| !matches!(value.last(), Some(b']' | b'}'));
        if is_scalar(old) && is_scalar(new) {
            if !same_iso_time(old, new) {
                self.differ(old, new);
            }
            return;
        }
        let old_inside = untagged(old);
        let new_inside = untagged(new);
        if self.tags == Tags::Required && old_inside.is_none() && new_inside.is_some() {
            return self.differ(old, new);
        }
        // Two lists may only look like wrappers, so their first items count too. Only the JDK's
        // classes, such as two kinds of list, are known to be tags and nothing more.
        let is_of_jdk = |value: &[u8]| value[1..].trim_ascii_start().starts_with(b"\"java.");
        if old_inside.is_some() && new_inside.is_some() && !(is_of_jdk(old) || is_of_jdk(new)) {
            let class = |value| elements(value).and_then(|items| items.first().copied());
            if class(old) != class(new) {
                return self.compare_inside(old, new, depth);
            }
        }
        self.compare_inside(old_inside.unwrap_or(old), new_inside.unwrap_or(new), depth);
    }

    fn compare_inside(&mut self, old: &[u8], new: &[u8], depth: usize) {
        if depth < MAX_DEPTH {
            if let (Some(old), Some(new)) = (fields(old), fields(new)) {
                return self.objects(&old, &new, depth);
            }
            if let (Some(old), Some(new)) = (elements(old), elements(new))
                && old.len() == new.len()
            {
                return self.arrays(&old, &new, depth);
            }
        }
        if !same_scalar(old, new) && !same_iso_time(old, new) {
            self.differ(old, new);
        }
    }

    fn differ(&mut self, old: &[u8], new: &[u8]) {
        self.found.push(Difference {
            path: self.path.clone(),
            old: old.into(),
            new: new.into(),
        });
    }

    fn arrays(&mut self, old: &[&[u8]], new: &[&[u8]], depth: usize) {
        let parent = self.path.len();
        for (index, (old, new)) in old.iter().zip(new).enumerate() {
            if old != new {
                self.path += &format!("[{index}]");
                self.compare(old, new, depth + 1);
                self.path.truncate(parent);
            }
        }
    }

    fn objects(&mut self, old: &[Field], new: &[Field], depth: usize) {
        // Members nearly always come in the same order, and those need no table.
        let mut aligned = 0;
        for (old, new) in old.iter().zip(new).take_while(|(old, new)| old.0 == new.0) {
            self.member(&old.0, old.1, new.1, depth);
            aligned += 1;
        }
        let old = &old[aligned..];
        let mut unmatched: HashMap<&[u8], &[u8]> = old.iter().map(|f| (&*f.0, f.1)).collect();
        for (name, value) in &new[aligned..] {
            let before = unmatched.remove(&**name).unwrap_or(b"null");
            self.member(name, before, value, depth);
        }
        for (name, value) in old {
            if unmatched.contains_key(&**name) {
                self.member(name, value, b"null", depth);
            }
        }
    }

    fn member(&mut self, name: &[u8], old: &[u8], new: &[u8], depth: usize) {
        if old == new || is_class_tag(name) && (self.tags == Tags::Ignored || new == b"null") {
            return;
        }
        let name = String::from_utf8_lossy(name);
        let parent = self.path.len();
        if parent > 0 {
            self.path.push('.');
        }
        self.path += &name;
        let is_this = |ignored: &String| *ignored == name || *ignored == self.path;
        if !self.ignored.iter().any(is_this) {
            self.compare(old, new, depth + 1);
        }
        self.path.truncate(parent);
    }
}

fn untagged(value: &[u8]) -> Option<&[u8]> {
    class_wrapped(value, 0..value.len()).map(|inner| &value[inner])
}

/// `..05.5Z` and `..05.500+00:00` are one to any ISO reader. A space for the `T`, or a fraction on
/// one side only, is a difference: a reader with a fixed pattern throws on it.
fn same_iso_time(old: &[u8], new: &[u8]) -> bool {
    let read = |value: &[u8]| {
        let text = unquote(value)?;
        if text.get(10) != Some(&b'T') {
            return None;
        }
        let moment = Moment::parse(&text, DayOrder::Unknown).ok()?;
        let at = moment.instant().ok_or(moment.wall());
        Some((at, moment.nanos(), text.contains(&b'.')))
    };
    read(old).is_some_and(|time| Some(time) == read(new))
}

/// A number in one spelling, so that `19.90`, `19.9` and `1.99e1` are equal.
#[derive(Default, PartialEq)]
struct Decimal {
    negative: bool,
    digits: Vec<u8>,
    power: i64,
}

impl Decimal {
    fn of(value: &[u8]) -> Option<Decimal> {
        let value = without_suffix(value);
        if !is_number(value) {
            return None;
        }
        let text = str::from_utf8(value).ok()?;
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = whole.bytes().chain(fraction.bytes());
        let mut digits: Vec<u8> = all.skip_while(|byte| b"-0".contains(byte)).collect();
        let mut shift = -(fraction.len() as i64);
        while digits.pop_if(|digit| *digit == b'0').is_some() {
            shift += 1;
        }
        if digits.is_empty() {
            return Some(Decimal::default());
        }
        Some(Decimal {
            negative: text.starts_with('-'),
            digits,
            power: power.parse::<i64>().ok()?.checked_add(shift)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paths_with(old: &str, new: &str, tags: Tags) -> Vec<String> {
        let found = differences(old.as_bytes(), new.as_bytes(), &["seen".to_owned()], tags);
        found
            .into_iter()
            .map(|difference| difference.path)
            .collect()
    }

    fn paths(old: &str, new: &str) -> Vec<String> {
        paths_with(old, new, Tags::Ignored)
    }

    #[test]
    fn spelling_is_no_difference() {
        let stored =
            r#"{"@class":"a.B","p":["java.math.BigDecimal",19.90],"id":100L,"n":"\u8336"}"#;
        let row = r#"{"n":"茶","id":1e2,"p":19.9,"tags":null,"seen":1}"#;
        assert!(paths(stored, row).is_empty());
    }

    #[test]
    fn scalars_are_compared_by_value() {
        for (old, new) in [("10", "1e1"), ("0", "-0"), ("7", "7L"), ("10", "10.0")] {
            assert!(paths(old, new).is_empty(), "{old} {new}");
        }
        for (old, new) in [("10", "100"), ("7", "07"), ("1", "\"1\""), ("1", "[1]")] {
            assert_eq!(paths(old, new), [""], "{old} {new}");
        }
    }

    #[test]
    fn a_pair_that_only_looks_like_a_wrapper_is_data() {
        assert_eq!(paths(r#"["app.Main",3]"#, r#"["app.Other",3]"#), ["[0]"]);
        assert_eq!(
            paths(r#"["app.Main","A"]"#, r#"["app.Other","B"]"#),
            ["[0]", "[1]"]
        );
        assert!(
            paths(
                r#"["java.util.ArrayList",[3]]"#,
                r#"["java.util.LinkedList",[3]]"#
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

    #[test]
    fn a_list_of_two_is_not_a_wrapper() {
        for (old, new) in [
            (r#"["old.JPG","b.JPG"]"#, r#"["new.JPG","b.JPG"]"#),
            (r#"["old.JPG",1]"#, r#"["new.JPG",1]"#),
            (r#"["old.Jpeg","cover"]"#, r#"["new.Jpeg","cover"]"#),
            (r#"["Mr.Smith",1]"#, r#"["Mr.Jones",1]"#),
            (r#"["com.a.Old","com.a.B"]"#, r#"["com.a.New","com.a.B"]"#),
        ] {
            assert_eq!(paths(old, new), ["[0]"], "{old}");
        }
        assert!(paths(r#"["com.shop.Status","ACTIVE"]"#, r#""ACTIVE""#).is_empty());
        assert!(paths(r#"["java.net.URL","http://a.b"]"#, r#""http://a.b""#).is_empty());
    }

    #[test]
    fn a_date_is_the_same_only_in_a_spelling_that_its_reader_takes() {
        let time = r#""2024-03-05T10:11:12.5Z""#;
        assert!(paths(time, r#""2024-03-05T10:11:12.500+00:00""#).is_empty());
        for other in [
            r#""2024-03-05 10:11:12.5Z""#,
            r#""2024-03-05T10:11:12.5""#,
            r#""2024-03-05T10:11:12.501Z""#,
            "1709633472500",
        ] {
            assert_eq!(paths(time, other), [""], "{other}");
        }
    }

    #[test]
    fn a_known_format_needs_its_tags() {
        let wanted =
            r#"{"@class":"a.Sku","p":["java.math.BigDecimal",1],"l":["java.util.ArrayList",[]]}"#;
        let bare = r#"{"p":1,"l":["org.hibernate.PersistentBag",[]]}"#;
        assert_eq!(paths_with(bare, wanted, Tags::Required), ["@class", "p"]);
        assert!(paths(bare, wanted).is_empty());
    }
}
