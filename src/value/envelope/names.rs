//! What a member's name says about its part in an envelope.

/// Names that are an expiry whatever they hold, in lower case and without underscores.
const USUAL_EXPIRIES: [&str; 7] = [
    "expiretime",
    "expireat",
    "expiredtime",
    "logicalexpire",
    "logicalexpireat",
    "logicalexpiretime",
    "logicalexpiration",
];
pub const USUAL_DATA: [&str; 3] = ["data", "value", "val"];

fn has_any(name: &[u8], stems: &[&str]) -> bool {
    stems.iter().any(|stem| {
        let mut parts = name.windows(stem.len());
        parts.any(|part| part.eq_ignore_ascii_case(stem.as_bytes()))
    })
}

fn is_any(name: &[u8], words: &[&str]) -> bool {
    words
        .iter()
        .any(|word| name.eq_ignore_ascii_case(word.as_bytes()))
}

pub fn is_usual_expiry(name: &[u8]) -> bool {
    let folded = || {
        let letters = name.iter().filter(|byte| **byte != b'_');
        letters.map(u8::to_ascii_lowercase)
    };
    match name {
        b"expireTime" => true,
        [b'e' | b'E' | b'l' | b'L', ..] => {
            let is_spelled = |known: &&str| folded().eq(known.bytes());
            is_any(name, &USUAL_EXPIRIES) || USUAL_EXPIRIES.iter().any(is_spelled)
        }
        _ => false,
    }
}

pub fn speaks_of_expiry(name: &[u8]) -> bool {
    let stems = [
        "expir",
        "deadline",
        "stale",
        "freshunt",
        "fresh_unt",
        "exptime",
        "exp_time",
    ];
    has_any(name, &stems) || is_logical(name) && has_any(name, &["ttl", "time", "exp"])
}

/// No entity calls an expiry of its own logical.
pub fn is_logical(name: &[u8]) -> bool {
    has_any(name, &["logic"])
}

/// Words that are an expiry only if they hold a moment, beside a payload that is an object.
pub fn hints_at_expiry(name: &[u8]) -> bool {
    has_any(name, &["validunt", "valid_unt", "overdue", "timeout"]) || is_any(name, &["exp", "ttl"])
}

pub fn speaks_of_data(name: &[u8]) -> bool {
    has_any(name, &["data", "value", "payload", "cache"])
        || is_any(name, &["obj", "object", "entity", "result", "t"])
}

pub fn speaks_of_writing(name: &[u8]) -> bool {
    let stems = [
        "creat", "cache", "writ", "updat", "stor", "sav", "load", "refresh", "fetch", "stamp",
        "generat", "buil", "modif",
    ];
    has_any(name, &stems) && !has_any(name, &["next", "after", "until"])
}

pub fn speaks_of_length(name: &[u8]) -> bool {
    has_any(
        name,
        &["ttl", "expir", "duration", "timeout", "life", "age"],
    )
}
