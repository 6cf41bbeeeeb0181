//! Finds where members and items lie in JSON or near-JSON, without recursion.

use std::borrow::Cow;
use std::ops::Range;

use crate::search::first_of;

pub type Span = Range<usize>;

#[derive(Clone, Debug)]
pub struct Member {
    /// Inside the quotes, still escaped.
    pub name: Span,
    pub value: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl Kind {
    pub fn of(value: &[u8]) -> Kind {
        match value {
            b"" | b"null" => Kind::Null,
            b"true" | b"false" => Kind::Bool,
            [b'"', ..] => Kind::String,
            [b'{', ..] => Kind::Object,
            [.., b']'] => Kind::Array,
            _ => Kind::Number,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Kind::Null => "null",
            Kind::Bool => "a boolean",
            Kind::Number => "a number",
            Kind::String => "a string",
            Kind::Array => "an array",
            Kind::Object => "an object",
        }
    }
}

/// The span of `text` without the whitespace around it.
pub fn trim(text: &[u8]) -> Span {
    let start = skip_space(text, 0);
    start..start + text[start..].trim_ascii_end().len()
}

#[inline]
fn skip_space(text: &[u8], mut at: usize) -> usize {
    while let Some(byte @ ..=b' ') = text.get(at)
        && byte.is_ascii_whitespace()
    {
        at += 1;
    }
    at
}

/// Just past the quote that closes the string opening at `at`.
#[inline]
pub(super) fn string_end(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += 1 + first_of([b'"', b'\\'], text.get(at + 1..)?)?;
        if text[at] == b'"' {
            return Some(at + 1);
        }
        at += 1;
    }
}

/// Just past the value that starts at `start`. A bare word runs to the next separator.
#[inline]
fn value_end(text: &[u8], start: usize) -> Option<usize> {
    let mut at = start;
    loop {
        match *text.get(at)? {
            b'"' if at == start => return string_end(text, at),
            b'"' => return None,
            b'{' | b'[' | b'(' => return brackets_end(text, at),
            b',' | b':' | b'}' | b']' | b')' => {
                let length = text[start..at].trim_ascii_end().len();
                return (length > 0).then_some(start + length);
            }
            _ => at += 1,
        }
    }
}

/// Just past the bracket that closes the one at `open`.
fn brackets_end(text: &[u8], open: usize) -> Option<usize> {
    let mut at = open + 1;
    let mut depth = 1usize;
    let mut is_in_string = false;
    loop {
        while let Some(quotes) = quotes_in_plain_run(text.get(at..)?) {
            is_in_string ^= quotes % 2 == 1;
            at += RUN;
        }
        let run_end = at + RUN;
        while at < run_end {
            match *text.get(at)? {
                b'"' => is_in_string = !is_in_string,
                b'\\' if is_in_string => at += 1,
                _ if is_in_string => {}
                b'{' | b'[' | b'(' => depth += 1,
                b'}' | b']' | b')' if depth == 1 => return Some(at + 1),
                b'}' | b']' | b')' => depth -= 1,
                _ => {}
            }
            at += 1;
        }
    }
}

/// So many bytes are looked at together.
const RUN: usize = 16;

/// The number of quotes in the run that starts `text`, if it has no bracket and no backslash.
#[inline]
fn quotes_in_plain_run(text: &[u8]) -> Option<u8> {
    // With no early exit, the loop is vectorised.
    let mut quotes = 0;
    let mut is_plain = true;
    for byte in text.first_chunk::<RUN>()? {
        quotes += u8::from(*byte == b'"');
        is_plain &= !matches!(byte, b'[' | b'\\' | b']');
        is_plain &= !matches!(byte, b'{'..=b'}');
        is_plain &= !matches!(byte, b'(' | b')');
    }
    is_plain.then_some(quotes)
}

/// Walks a bracketed, comma-separated list that fills `span`. `one` returns where an entry ends.
fn entries(
    text: &[u8],
    span: Span,
    [open, close]: [u8; 2],
    mut one: impl FnMut(&[u8], usize) -> Option<usize>,
) -> Option<()> {
    let text = &text[..span.end];
    if *text.get(span.start)? != open {
        return None;
    }
    let mut at = skip_space(text, span.start + 1);
    if *text.get(at)? != close {
        loop {
            at = skip_space(text, one(text, at)?);
            match *text.get(at)? {
                b',' => at = skip_space(text, at + 1),
                byte if byte == close => break,
                _ => return None,
            }
        }
    }
    (at + 1 == span.end).then_some(())
}

/// The members of the object that fills `span`. fastjson's bare integer names are accepted.
pub fn members(text: &[u8], span: Span) -> Option<Vec<Member>> {
    members_as(text, span, |member| member)
}

#[inline]
fn members_as<T>(text: &[u8], span: Span, made: impl Fn(Member) -> T) -> Option<Vec<T>> {
    if text.get(span.start) != Some(&b'{') {
        return None;
    }
    let mut found = Vec::with_capacity(16);
    entries(text, span, *b"{}", |text, at| {
        let (name, name_end) = match text.get(at)? {
            b'"' => string_end(text, at).map(|end| (at + 1..end - 1, end))?,
            b'-' | b'0'..=b'9' => value_end(text, at).map(|end| (at..end, end))?,
            _ => return None,
        };
        let colon = skip_space(text, name_end);
        if text.get(colon) != Some(&b':') {
            return None;
        }
        let start = skip_space(text, colon + 1);
        let end = value_end(text, start)?;
        found.push(made(Member {
            name,
            value: start..end,
        }));
        Some(end)
    })?;
    Some(found)
}

/// The items of the array that fills `span`.
pub fn items(text: &[u8], span: Span) -> Option<Vec<Span>> {
    let mut found = Vec::new();
    entries(text, span, *b"[]", |text, at| {
        let end = value_end(text, at)?;
        found.push(at..end);
        Some(end)
    })?;
    Some(found)
}

/// A member's name, unescaped, and its value.
pub type Field<'a> = (Cow<'a, [u8]>, &'a [u8]);

/// The members of `object`, by name.
pub fn fields(object: &[u8]) -> Option<Vec<Field<'_>>> {
    members_as(object, 0..object.len(), |member| {
        let quoted = &object[member.name.start - 1..member.name.end + 1];
        let name = &object[member.name];
        let unescaped = first_of([b'\\'], name).and_then(|_| unquote(quoted));
        (
            unescaped.unwrap_or(Cow::Borrowed(name)),
            &object[member.value],
        )
    })
}

/// The items of an array, or of one of fastjson's sets.
pub fn elements(array: &[u8]) -> Option<Vec<&[u8]>> {
    let array = array.strip_prefix(b"Tree").unwrap_or(array);
    let array = array.strip_prefix(b"Set").unwrap_or(array);
    let spans = items(array, 0..array.len())?;
    Some(spans.into_iter().map(|item| &array[item]).collect())
}

/// Whether `text` is JSON by the standard.
pub fn is_strict(text: &[u8]) -> bool {
    serde_json::from_slice::<serde::de::IgnoredAny>(text).is_ok()
}

/// The text of a JSON string, given with its quotes.
pub fn unquote(quoted: &[u8]) -> Option<Cow<'_, [u8]>> {
    let [b'"', inside @ .., b'"'] = quoted else {
        return None;
    };
    if memchr::memchr2(b'\\', b'"', inside).is_none() {
        return Some(Cow::Borrowed(inside));
    }
    let text = serde_json::from_slice::<String>(quoted).ok()?;
    Some(Cow::Owned(text.into_bytes()))
}

/// A string's text, or any other value as it is spelled.
pub fn text(value: &[u8]) -> Cow<'_, [u8]> {
    unquote(value).unwrap_or(Cow::Borrowed(value))
}

/// Whether `text` is a number by JSON's grammar, which `007` and `1.` are not.
#[inline]
pub fn is_number(text: &[u8]) -> bool {
    #[inline]
    fn digits(text: &[u8]) -> Option<&[u8]> {
        let run = text.iter().take_while(|b| b.is_ascii_digit()).count();
        (run > 0).then(|| &text[run..])
    }
    let rest = match text {
        [b'-', b'0', rest @ ..] | [b'0', rest @ ..] => Some(rest),
        [b'-', whole @ ..] | whole => digits(whole),
    };
    let rest = match rest {
        Some([b'.', fraction @ ..]) => digits(fraction),
        other => other,
    };
    let rest = match rest {
        Some([b'e' | b'E', b'+' | b'-', power @ ..] | [b'e' | b'E', power @ ..]) => digits(power),
        other => other,
    };
    rest.is_some_and(<[u8]>::is_empty)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Option<Vec<&str>> {
        let found = members(text.as_bytes(), trim(text.as_bytes()))?;
        Some(
            found
                .into_iter()
                .map(|member| &text[member.value])
                .collect(),
        )
    }

    #[test]
    fn fastjson_values_are_located() {
        let text = r#" {"a": 1L ,"b":Set[1,2],"c":new Date(1),7:{8:"}\""}} "#;
        assert_eq!(
            values(text).unwrap(),
            ["1L", "Set[1,2]", "new Date(1)", r#"{8:"}\""}"#]
        );
    }

    #[test]
    fn a_value_ends_where_serde_json_ended_it() {
        fn any(rng: &mut fastrand::Rng, depth: u8) -> serde_json::Value {
            let pieces = ["some plain text", "a", "\"", "\\", "}", "[", "(", "茶"];
            let text = |rng: &mut fastrand::Rng| -> String {
                (0..rng.u8(..5))
                    .map(|_| rng.choice(pieces).unwrap())
                    .collect()
            };
            match rng.u8(..2 + depth.min(2)) {
                0 => rng.i64(..).into(),
                1 => text(rng).into(),
                2 => (0..rng.u8(..4)).map(|_| any(rng, depth - 1)).collect(),
                _ => (0..rng.u8(..4))
                    .map(|_| (text(rng), any(rng, depth - 1)))
                    .collect(),
            }
        }
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..10_000 {
            let [one, other] = [(); 2].map(|()| any(&mut rng, 4).to_string());
            let text = format!(r#"{{"a":{one},"b":{other}}}"#);
            assert_eq!(values(&text).unwrap(), [one, other]);
            let cut = text.floor_char_boundary(rng.usize(..text.len()));
            assert_eq!(values(&text[..cut]), None, "{}", &text[..cut]);
        }
    }

    #[test]
    fn broken_objects_are_refused() {
        for text in [
            r#"{"a":1"#,
            r#"{"a":1 "b":2}"#,
            r#"{"a":}"#,
            r#"{"a":1,}"#,
            "{a:1}",
            "{}x",
        ] {
            assert_eq!(values(text), None, "{text}");
        }
    }

    #[test]
    fn numbers_agree_with_serde_json() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: Vec<u8> = (0..rng.usize(0..6))
                .map(|_| b"0019.-+eE"[rng.usize(..9)])
                .collect();
            let strict = serde_json::from_slice::<serde::de::IgnoredAny>(&text).is_ok();
            assert_eq!(is_number(&text), strict, "{}", text.escape_ascii());
        }
    }
}
