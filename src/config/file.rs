//! Reads `cachectl.toml` into layers, checking each option against the flag of its name.

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Arg, Command, CommandFactory};
use toml::de::{DeTable, DeValue};

use super::flags::{CacheOptions, ServerFlags};
use super::layer::{Layer, argument};
use crate::error::Failure;
use crate::text::{excerpt, nearest};

const LARGEST: u64 = 1 << 20;

#[derive(Default)]
pub struct ConfigFile {
    pub path: PathBuf,
    pub server: Layer,
    /// Cache options at the top level, which every cache starts from.
    pub defaults: Layer,
    pub caches: Vec<(String, Layer)>,
}

/// A small text file, in whatever Unicode encoding its byte-order mark declares.
pub fn read_text(path: &Path) -> Result<String, Failure> {
    let mut text = String::new();
    let read = std::fs::File::open(path).and_then(|file| {
        crate::source::decoded(file, None)
            .take(LARGEST + 1)
            .read_to_string(&mut text)
    });
    match read {
        Ok(length) if length as u64 <= LARGEST => Ok(text),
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

struct Reader<'a> {
    path: &'a Path,
    text: &'a str,
    server: Command,
    cache: Command,
}

impl ConfigFile {
    pub fn read(path: &Path) -> Result<ConfigFile, Failure> {
        let text = read_text(path)?;
        let reader = Reader {
            path,
            text: &text,
            server: ServerFlags::command(),
            cache: CacheOptions::command(),
        };
        // The parser's own display would quote the line, which may hold a password.
        let document = DeTable::parse(&text).map_err(|error| {
            let failure = Failure::usage(error.message().trim())
                .fix("this must be TOML, with text values in quotes");
            failure.at(reader.place(error.span().map_or(0, |span| span.start)))
        })?;
        let mut file = ConfigFile {
            path: path.into(),
            ..ConfigFile::default()
        };
        for (name, value) in document.get_ref() {
            let (place, name) = (reader.place(name.span().start), name.get_ref());
            match value.get_ref() {
                DeValue::Table(caches) if name == "cache" => {
                    let mut caches: Vec<_> = caches.iter().collect();
                    caches.sort_by_key(|(name, _)| name.span().start);
                    for (name, options) in caches {
                        file.caches.push((
                            name.get_ref().to_string(),
                            reader.cache_table(options.get_ref(), name.span().start)?,
                        ));
                    }
                }
                value if flag(&reader.server, name).is_some() => reader
                    .add::<ServerFlags>(&mut file.server, name, value)
                    .map_err(|e| e.at(place))?,
                value => reader
                    .add::<CacheOptions>(&mut file.defaults, name, value)
                    .map_err(|e| e.at(place))?,
            }
        }
        Ok(file)
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

fn flag<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    command
        .get_arguments()
        .find(|flag| flag.get_long() == Some(name))
}

impl Reader<'_> {
    fn place(&self, offset: usize) -> String {
        let line = 1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|byte| *byte == b'\n')
            .count();
        format!("{} line {line}", self.path.display())
    }

    fn cache_table(&self, table: &DeValue, offset: usize) -> Result<Layer, Failure> {
        let misplaced = || {
            Failure::usage("a cache needs a name")
                .fix("write [cache.shop] above its options")
                .at(self.place(offset))
        };
        let mut layer = Layer::default();
        for (name, value) in table.as_table().ok_or_else(misplaced)? {
            let added = match flag(&self.server, name.get_ref()) {
                Some(_) => Err(
                    Failure::usage(format!("{} is about the server", name.get_ref()))
                        .fix("move it above the first [cache.NAME]"),
                ),
                None => self.add::<CacheOptions>(&mut layer, name.get_ref(), value.get_ref()),
            };
            added.map_err(|failure| failure.at(self.place(name.span().start)))?;
        }
        Ok(layer)
    }

    fn add<T: clap::Parser>(
        &self,
        layer: &mut Layer,
        name: &str,
        value: &DeValue,
    ) -> Result<(), Failure> {
        let flag = flag(&self.server, name)
            .or(flag(&self.cache, name))
            .ok_or_else(|| self.unknown(name))?;
        let is_path = flag
            .get_value_names()
            .is_some_and(|names| names.iter().any(|name| name == "FILE"));
        let scalar = |value: &DeValue| match value {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) => Ok(number.to_string()),
            DeValue::Float(number) => Ok(number.to_string()),
            DeValue::Datetime(moment) => Ok(moment.to_string()),
            _ => Err(
                Failure::usage(format!("{name} takes text, not {}", value.type_str()))
                    .fix("put it in quotes"),
            ),
        };
        let one = |text: String| match self.path.parent().filter(|_| is_path && text != "-") {
            Some(folder) => argument(name, Some(folder.join(text))),
            None => argument(name, Some(text)),
        };
        let arguments: Vec<OsString> = match value {
            DeValue::Boolean(on) if !flag.get_action().takes_values() || name == "null-text" => on
                .then(|| argument(name, None::<&str>))
                .into_iter()
                .collect(),
            _ if !flag.get_action().takes_values() => {
                return Err(Failure::usage(format!("{name} is true or false")));
            }
            DeValue::Array(items) => items
                .iter()
                .map(|item| scalar(item.get_ref()).map(one))
                .collect::<Result<_, _>>()?,
            DeValue::Table(pairs) if name == "type" => {
                let pairs = pairs.iter().map(|(column, kind)| {
                    Ok(one(format!(
                        "{}={}",
                        column.get_ref(),
                        scalar(kind.get_ref())?
                    )))
                });
                pairs.collect::<Result<_, Failure>>()?
            }
            value => vec![one(scalar(value)?)],
        };
        layer.0.insert(name.to_owned(), arguments);
        layer.parse::<T>().map(drop)
    }

    fn unknown(&self, name: &str) -> Failure {
        if matches!(name, "yes" | "allow") {
            return Failure::usage(format!("{name} cannot be configured"))
                .fix(format!("it waives a safeguard for one run: pass --{name}"));
        }
        let known = self
            .server
            .get_arguments()
            .chain(self.cache.get_arguments())
            .filter_map(Arg::get_long);
        let fix = match nearest(&name.replace('_', "-"), known.chain(["cache"])) {
            Some(other) => format!("did you mean {other}? Options are named as the flags are"),
            None => {
                "options are named as the flags are, and describe the server or a cache".to_owned()
            }
        };
        Failure::usage(format!("unknown option {}", excerpt(name, 40))).fix(fix)
    }
}

/// Replaces each `${NAME}` from the environment.
pub fn expand(option: &str, text: &str) -> Result<String, Failure> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, (name, after))) = rest
        .split_once("${")
        .and_then(|(before, tail)| Some((before, tail.split_once('}')?)))
    {
        let unset = || {
            Failure::usage(format!(
                "the configured {option} uses ${{{name}}}, which is not set"
            ))
            .fix(format!("export {name}"))
        };
        expanded += &(before.to_owned() + &std::env::var(name).map_err(|_| unset())?);
        rest = after;
    }
    Ok(expanded + rest)
}
