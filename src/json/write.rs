//! Escaping and re-spacing JSON while keeping every token as it is.

use super::MAX_DEPTH;
use super::scan::{Span, string_end, trim};
use crate::search::first_to_escape;

/// Appends `text` as the inside of a JSON string.
#[inline]
pub fn escape(text: &[u8], out: &mut Vec<u8>) {
    // Nearly every cell is clean.
    if first_to_escape(text).is_none() {
        return out.extend_from_slice(text);
    }
    escape_each(text, out);
}

fn escape_each(text: &[u8], out: &mut Vec<u8>) {
    for &byte in text {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(br"\n"),
            b'\r' => out.extend(br"\r"),
            b'\t' => out.extend(br"\t"),
            0..0x20 => out.extend(format!("\\u{byte:04x}").bytes()),
            _ => out.push(byte),
        }
    }
}

#[inline]
pub fn quote(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    escape(text, out);
    out.push(b'"');
}

pub fn quoted(text: impl AsRef<[u8]>) -> Vec<u8> {
    let mut quoted = Vec::new();
    quote(text.as_ref(), &mut quoted);
    quoted
}

/// Bytes, and the span that they take the place of.
pub type Edit = (Span, Vec<u8>);

/// Where two edits overlap, as they can in a value that fits its layout badly, the first wins.
pub fn splice(text: &[u8], mut edits: Vec<Edit>) -> Vec<u8> {
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let mut out = Vec::with_capacity(text.len());
    let mut at = 0;
    for (span, bytes) in edits {
        if span.start >= at {
            out.extend(&text[at..span.start]);
            out.extend(bytes);
            at = span.end;
        }
    }
    out.extend(&text[at..]);
    out
}

/// Edits of a JSON string's text, as edits of the `quoted` string. Encoding the whole again could
/// respell escapes that are not ours to change.
pub fn edits_in_string(quoted: &[u8], edits: Vec<Edit>) -> Vec<Edit> {
    let start = trim(quoted).start;
    let outer = |offset| start + raw_offset(&quoted[start..], offset);
    let escaped = |(span, plain): Edit| {
        let mut bytes = Vec::new();
        escape(&plain, &mut bytes);
        (outer(span.start)..outer(span.end), bytes)
    };
    edits.into_iter().map(escaped).collect()
}

/// Where in a valid JSON string the byte at `offset` of its unquoted text is spelled.
fn raw_offset(quoted: &[u8], offset: usize) -> usize {
    let mut at = 1;
    let mut decoded = 0;
    while decoded < offset {
        let (spelled, meant) = match quoted[at..] {
            [b'\\', b'u', a, b, c, d, ..] => {
                let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0);
                let unit = [a, b, c, d]
                    .into_iter()
                    .fold(0, |unit, byte| unit * 16 + digit(byte));
                // Only a surrogate is not a char, and it comes with its other half.
                char::from_u32(unit).map_or((12, 4), |c| (6, c.len_utf8()))
            }
            [b'\\', ..] => (2, 1),
            _ => (1, 1),
        };
        at += spelled;
        decoded += meant;
    }
    at
}

/// Splits text into whole strings and single other bytes.
fn tokens(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at;
        at = match *text.get(at)? {
            b'"' => string_end(text, at).unwrap_or(text.len()),
            _ => at + 1,
        };
        Some(&text[start..at])
    })
}

/// Appends valid JSON without the whitespace between its tokens, and returns how deep it nests.
pub fn compact(text: &[u8], out: &mut Vec<u8>) -> usize {
    if !matches!(text.first(), Some(b'{' | b'[')) {
        out.extend_from_slice(text);
        return 0;
    }
    let mut depth = 0usize;
    let mut deepest = 0;
    for token in tokens(text).filter(|token| !token[0].is_ascii_whitespace()) {
        match token[0] {
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
        out.extend_from_slice(token);
    }
    deepest
}

/// Indents JSON or near-JSON for reading.
pub fn pretty(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    let mut depth = 0usize;
    let mut previous = b' ';
    let line = |out: &mut Vec<u8>, depth: usize| {
        out.push(b'\n');
        out.resize(out.len() + 2 * depth.min(MAX_DEPTH), b' ');
    };
    for token in tokens(text) {
        let byte = token[0];
        let opened = matches!(previous, b'{' | b'[');
        match byte {
            // The space in `new Date(1)` is part of the value.
            b' ' if previous == b'w' => {}
            _ if byte.is_ascii_whitespace() => continue,
            b'}' | b']' => {
                depth = depth.saturating_sub(1);
                if !opened {
                    line(&mut out, depth);
                }
            }
            _ if opened || previous == b',' => line(&mut out, depth),
            _ if previous == b':' => out.push(b' '),
            _ => {}
        }
        depth += usize::from(matches!(byte, b'{' | b'['));
        out.extend_from_slice(token);
        previous = byte;
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn respacing_keeps_tokens() {
        let mut out = Vec::new();
        assert_eq!(compact(b"{ \"a b\" : [ 19.90, {} ] }", &mut out), 3);
        assert_eq!(out, br#"{"a b":[19.90,{}]}"#);
        assert_eq!(pretty(&out), b"{\n  \"a b\": [\n    19.90,\n    {}\n  ]\n}");
    }

    #[test]
    fn offsets_map_through_escapes() {
        let quoted = br#""\u8336\"\ud83d\ude00x""#;
        let text = crate::json::unquote(quoted).unwrap();
        assert_eq!(quoted[raw_offset(quoted, text.len() - 1)], b'x');
    }
}
