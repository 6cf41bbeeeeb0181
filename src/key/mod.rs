//! Key names: templates, the lock that belongs to a key, and a compact set of keys already seen.

mod family;
mod lock_name;
mod seen;
mod template;

pub use family::{Family, Grouping, Look, words};
pub use lock_name::LockName;
pub use seen::{Fingerprint, Seen};
pub use template::{KeyFit, Template, glob_escape};

pub type Key = Vec<u8>;

pub const MAX_KEY_BYTES: usize = 1024;

pub fn is_pattern(selector: &[u8]) -> bool {
    selector.iter().any(|byte| b"*?[".contains(byte))
}

/// What a pattern has before its first wildcard.
pub fn stem(pattern: &[u8]) -> &[u8] {
    let mut parts = pattern.split(|byte| b"*?[".contains(byte));
    parts.next().unwrap_or_default()
}

/// How the keys of a bare `RedisTemplate` start, before two bytes of length and the name itself.
pub const JAVA_STRING: &[u8] = b"\xac\xed\x00\x05t";

/// The pattern for such keys. It is plain text, since a server that refuses SCAN quotes it back.
pub fn java_serialized(pattern: &[u8]) -> Vec<u8> {
    [b"????t??", pattern].concat()
}

/// Orders `shop:2` before `shop:10`.
pub fn natural_order(key: &[u8]) -> (&[u8], usize, &[u8]) {
    let digits = key
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let (stem, number) = key.split_at(key.len() - digits);
    (stem, digits, number)
}
