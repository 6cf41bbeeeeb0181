//! Values of other libraries, which cachectl names and does not try to read.

use crate::json::Member;
use crate::text::excerpt;

/// What can be done for a cache of such values.
pub const FOREIGN_ADVICE: &str = "cachectl cannot write such values, but it can delete the key of a \
    row that changes, for the application to rebuild: cachectl sync --follow --on-change delete";

/// A value that cachectl names, and does not read.
pub struct Foreign {
    pub kind: ForeignKind,
    /// Completes "it is ...".
    pub what: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ForeignKind {
    /// Binary, or another library's format.
    Format,
    Keyv,
    /// The key has another Redis type than its cache.
    OtherType,
    /// A collection whose text lacks the quotes that its cache has.
    Unquoted,
    /// A sorted set in a cache of places.
    NoPlaces,
}

impl Foreign {
    pub fn new(kind: ForeignKind, what: impl Into<String>) -> Foreign {
        Foreign {
            kind,
            what: what.into(),
        }
    }

    /// What to do about a cache of such values.
    pub fn advice(&self) -> &'static str {
        match self.kind {
            ForeignKind::Format => FOREIGN_ADVICE,
            ForeignKind::Keyv => {
                "to write as Keyv does, Redis TTL included, pass --learn, or --like with one of its keys"
            }
            ForeignKind::OtherType => {
                "check the key; if the application keeps such keys, name their type, as in --as hash"
            }
            ForeignKind::Unquoted => "leave out --raw=false",
            ForeignKind::NoPlaces => "pass --as zset",
        }
    }
}

/// What `raw` is, if it is a language's own serialization or is not text.
pub fn serialized(raw: &[u8]) -> Option<String> {
    let name = match raw {
        [0xac, 0xed, 0, 5, b's', b'r', high, low, rest @ ..] => {
            let length = usize::from(u16::from_be_bytes([*high, *low])).min(rest.len());
            return Some(format!(
                "a Java-serialized {}",
                excerpt(&rest[..length], 100)
            ));
        }
        [0xac, 0xed, 0, 5, ..] => "a Java-serialized value",
        [0x4a, 0x95, 0x3a, 0x80..=0x8f, ..] => "a JetCache value",
        [0x1f, 0x8b, ..] => "gzip data",
        [0x80, 2..=5, .., b'.'] | [b'(', b'd' | b'l', b'p', b'0'..=b'9', .., b'.'] => {
            "a Python pickle"
        }
        [0x04, 0x08, ..] => "a Ruby Marshal value",
        _ if is_php(raw) => "a PHP-serialized value",
        _ if simdutf8::basic::from_utf8(raw).is_err() || memchr::memchr(0, raw).is_some() => {
            "binary data"
        }
        _ => return None,
    };
    Some(name.to_owned())
}

/// `a:2:{..}`, `O:4:"Shop":..}`, `s:3:"tea";` or `i:7;`.
fn is_php(raw: &[u8]) -> bool {
    let [kind, b':', rest @ ..] = raw else {
        return false;
    };
    let is_numeric = |byte: &&u8| byte.is_ascii_digit() || b"-.E+".contains(byte);
    let digits = rest.iter().take_while(is_numeric).count();
    digits > 0
        && matches!(
            (kind, &rest[digits..]),
            (b'a', [b':', b'{', .., b'}'])
                | (b'O' | b'C', [b':', b'"', .., b'}'])
                | (b's' | b'E', [b':', b'"', .., b'"', b';'])
                | (b'i' | b'd' | b'b', [b';'])
        )
}

/// Which library an object belongs to, if it only resembles an envelope.
pub fn library(text: &[u8], members: &[Member]) -> Option<Foreign> {
    let has = |name: &str| {
        members
            .iter()
            .any(|m| text[m.name.clone()] == *name.as_bytes())
    };
    if members.len() == 2 && has("value") && has("expires") {
        Some(Foreign::new(
            ForeignKind::Keyv,
            "a Keyv entry, whose expiry is a hard one",
        ))
    } else if has("Value")
        && (has("LogicalExpirationTimestamp") || has("Metadata") && has("Timestamp"))
    {
        Some(Foreign::new(ForeignKind::Format, "a FusionCache entry"))
    } else {
        None
    }
}
