//! Keys and patterns from the command line or from a file.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::cache::{Caches, Names, Selection};
use crate::error::Failure;
use crate::input;
use crate::key::{self, Fingerprint, MAX_KEY_BYTES, Seen, Template};
use crate::text::{excerpt, printable};

#[derive(clap::Args)]
pub struct Selectors {
    /// Keys, or patterns when they hold *, ? or [
    #[arg(value_name = "SELECTOR")]
    selectors: Vec<OsString>,
    /// Also take keys from this file, one a line, or - for stdin
    #[arg(long, value_name = "FILE")]
    keys_from: Option<PathBuf>,
    /// Treat *, ? and [ as part of the key, and keep spaces in --keys-from
    #[arg(long)]
    literal: bool,
}

/// What no selector at all means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bare {
    Nothing,
    /// The keys of every cache in play that has a template.
    Caches,
    /// The same, or else every key.
    Everything,
}

fn checked(key: &[u8]) -> Result<&[u8], Failure> {
    match key.len() {
        0 => Err(Failure::usage("the key is empty").fix("check the variable that it came from")),
        1..=MAX_KEY_BYTES => Ok(key),
        _ => Err(
            Failure::usage(format!("the key {} is longer than 1 KiB", excerpt(key, 40)))
                .fix("give one key a line"),
        ),
    }
}

/// The one key of `get` or `put`.
pub fn one_key(key: &OsStr, literal: bool) -> Result<&[u8], Failure> {
    let key = checked(key.as_encoded_bytes())?;
    if key::is_pattern(key) && !literal {
        Err(no_patterns(key))
    } else {
        Ok(key)
    }
}

fn no_patterns(pattern: &[u8]) -> Failure {
    Failure::usage(format!(
        "{} is a pattern, and this command takes only keys",
        printable(pattern)
    ))
    .fix("name each key, or pass --literal if that is the key's name")
}

impl Selectors {
    pub fn is_empty(&self) -> bool {
        self.selectors.is_empty() && self.keys_from.is_none()
    }

    pub fn reads_stdin(&self) -> bool {
        self.keys_from.as_deref().is_some_and(input::is_stdin)
    }

    pub fn only_keys(&self, caches: &Caches) -> Result<Selection, Failure> {
        let selection = self.selection(caches, Bare::Nothing)?;
        selection
            .patterns
            .first()
            .map_or(Ok(()), |pattern| Err(no_patterns(pattern)))?;
        Ok(selection)
    }

    pub fn selection(&self, caches: &Caches, bare: Bare) -> Result<Selection, Failure> {
        let (mut selection, mut seen) = (Selection::default(), Seen::default());
        for selector in &self.selectors {
            let selector = checked(selector.as_encoded_bytes())?;
            if key::is_pattern(selector) && !self.literal {
                selection.patterns.push(selector.to_vec());
            } else if seen.insert(Fingerprint::of(selector)) {
                selection.names.push(selector);
            }
        }
        if let Some(path) = &self.keys_from {
            read_keys(path, self.literal, &mut selection.names, &mut seen)?;
        } else if self.selectors.is_empty() {
            let templates = caches
                .all()?
                .into_iter()
                .filter_map(|cache| cache.template());
            if bare != Bare::Nothing {
                selection.patterns = templates.map(Template::pattern).collect();
            }
            match (selection.patterns.is_empty(), bare) {
                (false, _) => {}
                (true, Bare::Everything) => selection.patterns.push(b"*".to_vec()),
                (true, _) => {
                    return Err(Failure::usage("no keys were given")
                        .fix("name them, as in cache:shop:1, or use --keys-from FILE"));
                }
            }
        }
        Ok(selection)
    }
}

fn read_keys(
    path: &Path,
    literal: bool,
    names: &mut Names,
    seen: &mut Seen,
) -> Result<(), Failure> {
    let name = input::name(path);
    let unreadable = |error: io::Error| {
        Failure::usage(format!("cannot read {name}: {error}")).fix("check --keys-from")
    };
    let raw = input::open(path).map_err(unreadable)?;
    let (mut reader, mut line) = (BufReader::new(raw), Vec::new());
    for number in 1.. {
        line.clear();
        if reader
            .by_ref()
            .take(2 * MAX_KEY_BYTES as u64)
            .read_until(b'\n', &mut line)
            .map_err(unreadable)?
            == 0
        {
            break;
        }
        let place = || format!("{name} line {number}");
        let key = line
            .strip_suffix(b"\r\n")
            .or(line.strip_suffix(b"\n"))
            .unwrap_or(&line);
        let key = if literal { key } else { key.trim_ascii() };
        if key.contains(&b'\r') {
            return Err(Failure::usage("the lines end in a bare carriage return")
                .fix("save the file with LF or CRLF line ends")
                .at(place()));
        }
        if !key.is_empty()
            && seen.insert(Fingerprint::of(
                checked(key).map_err(|failure| failure.at(place()))?,
            ))
        {
            names.push(key);
        }
    }
    Ok(())
}
