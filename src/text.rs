//! Putting numbers and other people's bytes into messages.

use std::fmt::Write;

/// A control character, or one that reorders the text around it.
pub fn steers_terminal(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Bytes as text that cannot steer a terminal: controls and invalid UTF-8 become escapes.
pub fn printable(bytes: impl AsRef<[u8]>) -> String {
    let mut out = String::new();
    for chunk in bytes.as_ref().utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '\n' | '\r' | '\t' => out.extend(c.escape_default()),
                c if c.is_ascii_control() => _ = write!(out, "\\x{:02x}", c as u32),
                c if steers_terminal(c) => out.extend(c.escape_unicode()),
                c => out.push(c),
            }
        }
        for byte in chunk.invalid() {
            _ = write!(out, "\\x{byte:02x}");
        }
    }
    out
}

/// The printable start of something that may be very long.
pub fn excerpt(bytes: impl AsRef<[u8]>, most: usize) -> String {
    let bytes = bytes.as_ref();
    let text = printable(&bytes[..bytes.len().min(most.saturating_add(2).saturating_mul(4))]);
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text,
    }
}

/// Hides the credentials of any URL in a message, such as one that clap quotes back.
pub fn without_credentials(text: &str) -> String {
    let hide = |line: &str| match (line.find("://"), last_at_sign(line)) {
        (Some(scheme), Some(at)) if scheme < at && !line[scheme..].starts_with("://USER:") => {
            format!("{}://***{}", &line[..scheme], &line[at..])
        }
        _ => line.to_owned(),
    };
    text.split('\n').map(hide).collect::<Vec<_>>().join("\n")
}

/// Not that of a class tag, which may follow an address in a payload.
fn last_at_sign(line: &str) -> Option<usize> {
    let is_tag = |at: &usize| {
        ["@class\"", "@type\""]
            .iter()
            .any(|tag| line[*at..].starts_with(tag))
    };
    line.rmatch_indices('@')
        .map(|(at, _)| at)
        .find(|at| !is_tag(at))
}

/// `1234567` as `1,234,567`.
pub fn number(n: u64) -> String {
    indicatif::HumanCount(n).to_string()
}

/// `1 key`, `2,000 keys`.
pub fn count(n: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(n), if n == 1 { "" } else { "s" })
}

pub fn size(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}

/// The first few of some names, for a message.
pub fn list<T: AsRef<[u8]>>(names: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 12;
    let names: Vec<T> = names.into_iter().collect();
    let shown: Vec<String> = names
        .iter()
        .take(MOST)
        .map(|name| excerpt(name, 40))
        .collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A name without its letter case and separators, so that `type_id` and `typeId` are one.
pub fn folded(name: &str) -> String {
    let kept = name.chars().filter(|c| !matches!(c, '_' | '-' | ' '));
    kept.flat_map(char::to_lowercase).collect()
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates
        .into_iter()
        .map(|other| (strsim::jaro_winkler(word, other), other));
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|best| best.1)
}

/// A word as it must be typed into a shell, for commands that a message suggests.
pub fn shell_word(word: &str) -> String {
    crate::platform::shell_word(&printable(word))
}

/// A TOML string on one line, and safe to show. The toml crate would break it at a line end.
pub fn toml_string(text: &str) -> String {
    let is_printable = |c: char| printable(c.to_string()).chars().eq([c]);
    if text.contains(['"', '\\']) && !text.contains('\'') && text.chars().all(is_printable) {
        return format!("'{text}'");
    }
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            _ if is_printable(c) => quoted.push(c),
            _ => _ = write!(quoted, "\\u{:04X}", u32::from(c)),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_bad_bytes_are_escaped() {
        assert_eq!(
            printable(b"a\x1b[2J\n\xff\xc2\x9b"),
            r"a\x1b[2J\n\xff\u{9b}"
        );
        assert_eq!(excerpt("茶馆茶馆", 2), "茶馆...");
    }

    #[test]
    fn credentials_are_hidden() {
        assert_eq!(
            without_credentials("bad 'redis://u:p@ss@h:1'"),
            "bad 'redis://***@h:1'"
        );
    }

    #[test]
    #[cfg(unix)]
    fn shell_words_stay_words() {
        assert_eq!(shell_word("cache:shop:1"), "cache:shop:1");
        assert_eq!(shell_word("it's $(x)"), r"'it'\''s $(x)'");
    }
}
