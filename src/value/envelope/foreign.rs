//! Values of other libraries, which cachectl names and does not try to read.

use crate::json::Member;
use crate::text::excerpt;

/// What `raw` is, if it is not text.
pub fn binary(raw: &[u8]) -> Option<String> {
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
        _ if simdutf8::basic::from_utf8(raw).is_err() || memchr::memchr(0, raw).is_some() => {
            "binary data"
        }
        _ => return None,
    };
    Some(name.to_owned())
}

/// Which library an object belongs to, if it only resembles an envelope.
pub fn library(text: &[u8], members: &[Member]) -> Option<&'static str> {
    let has = |name: &str| {
        members
            .iter()
            .any(|m| text[m.name.clone()] == *name.as_bytes())
    };
    if members.len() == 2 && has("value") && has("expires") {
        Some("a Keyv entry, whose expiry is a hard one")
    } else if has("Value")
        && (has("LogicalExpirationTimestamp") || has("Metadata") && has("Timestamp"))
    {
        Some("a FusionCache entry")
    } else {
        None
    }
}
