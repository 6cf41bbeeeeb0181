//! The shape of one key: its own text, with a mark in place of each part that looks like an id.

use crate::key::MAX_KEY_BYTES;

/// Stands for a field. The text of a shape is UTF-8, which never has this byte.
pub const FIELD: u8 = 0xff;

const MOST_SEGMENTS: usize = 16;
/// Anything shorter is more likely a word or a code.
pub const SHORTEST_TOKEN: usize = 16;
const UUID_LENGTH: usize = 36;
const LONGEST_NUMBER: usize = 20;

/// What the value of a field looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// A number or a UUID.
    Id,
    /// Long and random.
    Token,
    Date,
    Name,
}

impl Look {
    pub fn of(text: &[u8]) -> Look {
        if is_number(text) || is_uuid(text) {
            Look::Id
        } else if fits(text, b"9999-99-99") {
            Look::Date
        } else if is_token(text) {
            Look::Token
        } else {
            Look::Name
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Look::Id => "id",
            Look::Token => "token",
            Look::Date => "date",
            Look::Name => "name",
        }
    }
}

fn is_number(text: &[u8]) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    (1..=LONGEST_NUMBER).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit)
}

fn is_uuid(text: &[u8]) -> bool {
    fits(text, b"ffffffff-ffff-ffff-ffff-ffffffffffff")
}

/// In `picture`, `9` is any digit and `f` any hexadecimal one.
fn fits(text: &[u8], picture: &[u8]) -> bool {
    let agrees = |(byte, wanted): (&u8, &u8)| match wanted {
        b'9' => byte.is_ascii_digit(),
        b'f' => byte.is_ascii_hexdigit(),
        _ => byte == wanted,
    };
    text.len() == picture.len() && text.iter().zip(picture).all(agrees)
}

/// Hexadecimal, or with digits and letter cases that alternate as no words do.
fn is_token(text: &[u8]) -> bool {
    if text.len() < SHORTEST_TOKEN {
        return false;
    }
    if text.iter().all(u8::is_ascii_hexdigit) {
        return true;
    }
    let is_allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_+/=.".contains(byte);
    let class = |byte: u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let changes = text
        .windows(2)
        .filter(|pair| class(pair[0]) != class(pair[1]));
    let digits = text.iter().filter(|byte| byte.is_ascii_digit()).count();
    let capitals = text.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    let is_no_camel_case = digits > 1 || capitals * 3 > text.len();
    is_no_camel_case && text.iter().all(is_allowed) && changes.count() * 3 > text.len()
}

/// A part of a key or of a shape, and the separators after it.
#[derive(Clone, Copy)]
pub struct Segment<'a> {
    pub text: &'a [u8],
    pub after: &'a [u8],
}

/// Colons divide a key. Slashes and the like do so only where there is no colon, because tokens
/// and addresses hold them.
pub fn segments(key: &[u8]) -> impl Iterator<Item = Segment<'_>> {
    let has_colon = key.contains(&b':');
    let is_separator = move |byte: &u8| match byte {
        b':' | b'{' | b'}' | b'[' | b']' | b',' => true,
        b'/' | b'.' | b'|' | b'#' => !has_colon,
        _ => false,
    };
    let mut rest = key;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (text, tail) = rest.split_at(rest.iter().position(is_separator).unwrap_or(rest.len()));
        // Spring writes `SimpleKey [1, 11]`.
        let is_after =
            |(at, byte): &(usize, &u8)| is_separator(byte) || tail[..=*at].ends_with(b", ");
        let (after, tail) = tail.split_at(tail.iter().enumerate().take_while(is_after).count());
        rest = tail;
        Some(Segment { text, after })
    })
}

/// Appends the shape of `key`.
pub fn write(key: &[u8], shape: &mut Vec<u8>) {
    let mut read = 0;
    for (position, segment) in segments(key).enumerate() {
        read += segment.text.len() + segment.after.len();
        if position == MOST_SEGMENTS || read > MAX_KEY_BYTES {
            return shape.push(FIELD);
        }
        let place = KeyPlace {
            is_first: position == 0,
            is_last: read == key.len(),
        };
        write_segment(segment.text, place, shape);
        shape.extend_from_slice(segment.after);
    }
}

#[derive(Clone, Copy)]
struct KeyPlace {
    is_first: bool,
    is_last: bool,
}

fn write_segment(text: &[u8], place: KeyPlace, shape: &mut Vec<u8>) {
    if text.len() < SHORTEST_TOKEN && text.iter().all(u8::is_ascii_alphabetic) {
        return shape.extend_from_slice(text);
    }
    if let Some((stem, tail)) = text.split_at_checked(text.len().saturating_sub(UUID_LENGTH))
        && stem.is_ascii()
        && is_uuid(tail)
    {
        shape.extend_from_slice(stem);
        return shape.push(FIELD);
    }
    if is_number(text) || str::from_utf8(text).is_err() {
        return shape.push(FIELD);
    }
    let start = shape.len();
    if Look::of(text) != Look::Date && write_joined(text, place, shape) {
        return;
    }
    shape.truncate(start);
    match Look::of(text) {
        Look::Name => shape.extend_from_slice(text),
        _ => shape.push(FIELD),
    }
}

/// Finds the ids in `shop_12`, `7-12` or `shop12`. False for a code such as `AB-12`, whose letters
/// belong to the id.
fn write_joined(text: &[u8], place: KeyPlace, shape: &mut Vec<u8>) -> bool {
    let is_joiner = |byte: &u8| b"_-#|/()=&".contains(byte);
    for piece in text.split_inclusive(is_joiner) {
        let is_joined = piece.last().is_some_and(is_joiner);
        let (part, joiner) = piece.split_at(piece.len() - usize::from(is_joined));
        let is_word = |word: &[u8]| {
            let is_no_code = match (word, joiner) {
                ([_, second, _, ..], _) if second.is_ascii_lowercase() => true,
                ([_, _, _, ..], b"_") | (_, b"=") => true,
                _ => place.is_first,
            };
            is_no_code && !word.iter().any(u8::is_ascii_digit) && !is_token(word)
        };
        let digits = part.iter().rev().take_while(|byte| byte.is_ascii_digit());
        let stem = &part[..part.len() - digits.count()];
        let is_hex_token = part.len() >= SHORTEST_TOKEN && part.iter().all(u8::is_ascii_hexdigit);
        if is_number(part) || is_hex_token {
            shape.push(FIELD);
        } else if is_word(part) {
            shape.extend_from_slice(part);
        } else if place.is_last && joiner.is_empty() && is_word(stem) && !is_token(text) {
            shape.extend_from_slice(stem);
            shape.push(FIELD);
        } else {
            return false;
        }
        shape.extend_from_slice(joiner);
    }
    true
}
