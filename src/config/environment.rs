//! What comes from outside the flags and the config file: variables, and small secret files.

use std::io::Read;
use std::path::Path;

use crate::error::Failure;
use crate::input;

const LARGEST_FILE: u64 = 1 << 20;

/// An empty variable counts as unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// Replaces each `${NAME}` in a configured option.
pub fn expand(option: &str, text: &str) -> Result<String, Failure> {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, tail)) = rest.split_once("${")
        && let Some((name, after)) = tail.split_once('}')
    {
        let value = std::env::var(name).map_err(|_| {
            Failure::usage(format!(
                "the configured {option} uses ${{{name}}}, which is not set"
            ))
            .fix(format!("export {name}"))
        })?;
        expanded += before;
        expanded += &value;
        rest = after;
    }
    Ok(expanded + rest)
}

/// A small text file, in whatever Unicode encoding its byte-order mark declares.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    let mut text = String::new();
    let read =
        input::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_string(&mut text));
    match read {
        Ok(length) if length as u64 <= LARGEST_FILE => Ok(text),
        Ok(_) => Err(
            Failure::usage(format!("{} is larger than 1 MiB", path.display()))
                .fix("check the path"),
        ),
        Err(error) => Err(
            Failure::usage(format!("cannot read {}: {error}", path.display()))
                .fix("check the path, and that it is UTF-8 text"),
        ),
    }
}

pub fn read_password(path: &Path) -> Result<String, Failure> {
    Ok(read_text(path)?.trim_end_matches(['\r', '\n']).to_owned())
}
