//! Keeps text from being taken for a command by cmd.exe or PowerShell.

use std::io::{self, ErrorKind};

/// cmd.exe puts a variable's value into a line before it parses the line, in a batch file too. No
/// quoting by the user is then safe from these.
const CMD_SYNTAX: &str = "\"%!^&|<>()";
/// PowerShell takes typographic quotes for plain ones.
const SINGLE_QUOTES: &str = "'\u{2018}\u{2019}\u{201a}\u{201b}";
/// What one shell or the other acts on between double quotes.
const LIVE_IN_DOUBLE_QUOTES: &str = "\"\u{201c}\u{201d}\u{201e}$`%!";

fn refusal(why: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, why)
}

/// `/d` skips the registry's start-up commands, and `/s` removes the outer quotes and no others.
pub fn cmd_arguments(command: &str) -> io::Result<String> {
    let command = command.trim();
    if command.contains(['\r', '\n']) {
        let why = "cmd.exe would run only its first line, so put it in a .cmd file";
        return Err(refusal(why.to_owned()));
    }
    Ok(format!("/d /v:off /s /c \"{command}\""))
}

pub fn cmd_value(bytes: &[u8]) -> io::Result<&str> {
    let text = str::from_utf8(bytes)
        .map_err(|_| refusal("Windows cannot pass on a key that is not UTF-8".to_owned()))?;
    let is_syntax = |c: &char| c.is_control() || CMD_SYNTAX.contains(*c);
    match text.chars().find(is_syntax) {
        Some(c) => Err(refusal(format!(
            "cmd.exe could take the key's {c:?} for a part of the command"
        ))),
        None => Ok(text),
    }
}

/// As cmd.exe leaves `'cache:shop:{id}'` or `--key='cache:shop:{id}'`.
pub fn is_in_single_quotes(argument: &str) -> bool {
    let value = match argument.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => value,
        _ => argument,
    };
    value.len() > 1 && value.starts_with('\'') && value.ends_with('\'')
}

/// Spelled for both shells where that can be done, and otherwise for PowerShell.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_alphanumeric() || r"_-+./\:=".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.to_owned();
    }
    if !word.contains(|c| LIVE_IN_DOUBLE_QUOTES.contains(c)) && !word.ends_with('\\') {
        return format!("\"{word}\"");
    }
    let mut quoted = String::from('\'');
    for c in word.chars() {
        if SINGLE_QUOTES.contains(c) {
            quoted.push(c);
        }
        quoted.push(c);
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_with_syntax_in_it_never_reaches_cmd() {
        for key in ["a&b", "a|b", "a>b", "a\"b", "%PATH%", "a)b", "a\nb"] {
            assert!(cmd_value(key.as_bytes()).is_err(), "{key}");
        }
        assert!(cmd_value(b"a\xff").is_err());
        let key = "shop::SimpleKey [茶,7]";
        assert_eq!(cmd_value(key.as_bytes()).unwrap(), key);
    }

    #[test]
    fn a_command_keeps_its_quotes_and_has_one_line() {
        let arguments = cmd_arguments("\"my app\" \"x\"\n").unwrap();
        assert!(arguments.ends_with(r#"/s /c ""my app" "x"""#));
        assert!(cmd_arguments("cd app\nload").is_err());
    }

    #[test]
    fn only_quotes_around_a_whole_value_are_left_over() {
        assert!(is_in_single_quotes("'cache:*'"));
        assert!(is_in_single_quotes("--key='k:{id}'"));
        assert!(!is_in_single_quotes("select * from t where a='b'"));
        assert!(!is_in_single_quotes("--quote='"));
    }

    #[test]
    fn suggested_words_stay_words() {
        assert_eq!(shell_word(r"C:\app\shop.db"), r"C:\app\shop.db");
        assert_eq!(shell_word("k:{id}&x"), "\"k:{id}&x\"");
        assert_eq!(shell_word("it's $(x)"), "'it''s $(x)'");
    }
}
