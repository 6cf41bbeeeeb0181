//! What Java's serializers add to JSON: class tags, wrappers, and fastjson's own forms.

use super::scan::{Span, elements, fields, is_number, is_strict, items, trim};
use super::{MAX_DEPTH, unquote};

pub fn is_class_tag(name: &[u8]) -> bool {
    matches!(name, b"@class" | b"@type" | b"$type")
}

/// Whether `name` looks like `com.shop.Sku` or an array class, and not like `photo.JPG`.
pub fn is_class_name(name: &[u8]) -> bool {
    if matches!(
        name,
        [b'[', b'B' | b'C' | b'D' | b'F' | b'I' | b'J' | b'S' | b'Z']
    ) {
        return true;
    }
    let name = name.strip_prefix(b"[L").unwrap_or(name);
    let Some(dot) = memchr::memrchr(b'.', name) else {
        return false;
    };
    let package = &name[..dot];
    let class = &name[dot + 1..];
    let is_java = |byte: &u8| byte.is_ascii_alphanumeric() || b"._$;".contains(byte);
    let like_extension =
        !package.contains(&b'.') && class.len() > 1 && !class.iter().any(u8::is_ascii_lowercase);
    name.iter().all(is_java)
        && package.first().is_some_and(u8::is_ascii_lowercase)
        && class.first().is_some_and(u8::is_ascii_uppercase)
        && (!like_extension || class.contains(&b'$') || class.len() > 4)
}

/// The value inside Jackson's `["java.lang.Long",1]`.
pub fn class_wrapped(text: &[u8], span: Span) -> Option<Span> {
    let [b'[', after_bracket @ ..] = &text[span.clone()] else {
        return None;
    };
    let name = after_bracket.trim_ascii_start().strip_prefix(b"\"")?;
    let name = &name[..memchr::memchr(b'"', name)?];
    if !is_class_name(name) {
        return None;
    }
    let [_, inner] = <[Span; 2]>::try_from(items(text, span)?).ok()?;
    // Outside the JDK a wrapped text is an enum's constant, and those have no dots.
    let is_dotted_text = text[inner.start] == b'"' && text[inner.clone()].contains(&b'.');
    if is_dotted_text && !name.starts_with(b"java") {
        return None;
    }
    Some(inner)
}

/// A number without fastjson's `L`, `D`, `F`, `S` or `B`.
pub fn without_suffix(value: &[u8]) -> &[u8] {
    match value {
        [number @ .., b'L' | b'F' | b'D' | b'B' | b'S'] if is_number(number) => number,
        other => other,
    }
}

/// The value inside a class wrapper and fastjson's forms: `1L`, `new Date(1)` and `Set[1]`.
pub fn unwrapped(value: &[u8]) -> Span {
    let whole = 0..value.len();
    if value.last().is_some_and(u8::is_ascii_digit) {
        return whole;
    }
    let Span { start, end } = class_wrapped(value, whole.clone()).unwrap_or(whole);
    let inside = &value[start..end];
    if inside.starts_with(b"new Date(") && inside.ends_with(b")") {
        return start + "new Date(".len()..end - 1;
    }
    for name in ["Set", "TreeSet"] {
        if matches!(inside.strip_prefix(name.as_bytes()), Some([b'[', ..])) {
            return start + name.len()..end;
        }
    }
    start..start + without_suffix(inside).len()
}

/// Whether `text` is JSON, or what fastjson writes for it.
pub fn is_lenient(text: &[u8]) -> bool {
    fn check(value: &[u8], depth: usize) -> bool {
        if depth > MAX_DEPTH {
            return false;
        }
        if let Some(members) = fields(value) {
            return members.iter().all(|member| check(member.1, depth + 1));
        }
        if let Some(items) = elements(value) {
            return items.iter().all(|item| check(item, depth + 1));
        }
        is_strict(&value[unwrapped(value)])
    }
    is_strict(text) || check(&text[trim(text)], 0)
}

/// Whether `text` has a fastjson reference that counts from the root, as `{"$ref":"$.billing"}` does.
pub fn refers_to_root(text: &[u8]) -> bool {
    memchr::memmem::find_iter(text, br#""$ref""#).any(|at| {
        let rest = text[at + r#""$ref""#.len()..].trim_ascii_start();
        let target = rest.strip_prefix(b":").map(<[u8]>::trim_ascii_start);
        target.is_some_and(|target| target.starts_with(b"\"$"))
    })
}

/// Whether a payload names its Java class.
pub fn is_typed(payload: &[u8]) -> bool {
    let payload = &payload[trim(payload)];
    // Every tag's name has one of these, if only to escape another.
    if payload.starts_with(b"{") && memchr::memchr3(b'@', b'$', b'\\', payload).is_none() {
        return false;
    }
    match fields(payload) {
        Some(members) => members.iter().any(|member| is_class_tag(&member.0)),
        None => class_wrapped(payload, 0..payload.len()).is_some(),
    }
}

/// Whether a reader that goes by class tags could not tell what to make of a payload.
pub fn lacks_class(payload: &[u8]) -> bool {
    let payload = &payload[trim(payload)];
    match elements(payload) {
        _ if is_typed(payload) => false,
        Some(items) => !items.first().is_some_and(|item| is_typed(item)),
        None => payload.starts_with(b"{"),
    }
}

/// The object or array that a JSON string holds.
pub fn inside_string(value: &[u8]) -> Option<std::borrow::Cow<'_, [u8]>> {
    let inner = unquote(value)?;
    let whole = &inner[trim(&inner)];
    let is_container = fields(whole).is_some() || items(whole, 0..whole.len()).is_some();
    is_container.then_some(inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fastjson_forms_are_accepted_and_broken_text_is_not() {
        for text in [
            "1.25D",
            r#"{"a":1L,"b":Set[1.5F],"c":new Date(1),7:null}"#,
            " [1] ",
        ] {
            assert!(is_lenient(text.as_bytes()), "{text}");
        }
        for text in ["1.25X", r#"{"a":tea}"#, "[1,]", "{a:1}", "", "tea", "1 2"] {
            assert!(!is_lenient(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn only_references_from_the_root_count() {
        assert!(refers_to_root(br#"{"b":{},"s":{"$ref":"$.b"}}"#));
        assert!(refers_to_root(br#"[{},{"$ref" : "$[0]"}]"#));
        assert!(!refers_to_root(
            br##"{"s":{"$ref":".."},"t":{"$ref":"#/a"}}"##
        ));
    }
}
