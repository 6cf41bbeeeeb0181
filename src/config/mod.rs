//! `cachectl.toml`, and how it merges with flags and the environment into a server and caches.

mod caches;
mod file;
pub mod flags;
mod layer;
mod server;
pub mod values;

use std::path::Path;

use clap::{ArgMatches, CommandFactory, Parser};

pub use caches::Need;

use crate::error::Failure;
use file::ConfigFile;
use flags::{CacheOptions, ServerFlags};
use layer::Layer;

const DEFAULT_FILE: &str = "cachectl.toml";

pub struct Settings<'a> {
    matches: &'a ArgMatches,
    file: ConfigFile,
    /// `--cache`.
    chosen: Option<&'a str>,
}

impl<'a> Settings<'a> {
    /// `matches` are the subcommand's.
    pub fn load(
        matches: &'a ArgMatches,
        config: Option<&Path>,
        chosen: Option<&'a str>,
    ) -> Result<Settings<'a>, Failure> {
        let path = config.or(Some(Path::new(DEFAULT_FILE)).filter(|path| path.exists()));
        Ok(Settings {
            matches,
            file: path.map(ConfigFile::read).transpose()?.unwrap_or_default(),
            chosen,
        })
    }

    /// Flags that the config file has no say in: what was typed, over a `preset` of arguments.
    /// Also gives the typed ones back, as words.
    pub fn over_preset<T: Parser>(&self, preset: &str) -> Result<(T, Vec<String>), Failure> {
        let named = |word: &str| {
            (
                word.trim_start_matches('-')
                    .split('=')
                    .next()
                    .unwrap_or(word)
                    .to_owned(),
                vec![word.into()],
            )
        };
        let typed = Layer::typed(self.matches, &T::command());
        let flags = Layer(preset.split_whitespace().map(named).collect())
            .under(&typed)
            .parse()?;
        Ok((
            flags,
            typed
                .0
                .values()
                .flatten()
                .map(|word| word.to_string_lossy().into_owned())
                .collect(),
        ))
    }

    fn typed_server(&self) -> Layer {
        Layer::typed(self.matches, &ServerFlags::command())
    }

    fn typed_cache(&self) -> Layer {
        let mut layer = Layer::typed(self.matches, &CacheOptions::command());
        // `preheat FILE` and `verify FILE` are `--from FILE` by another spelling.
        if let Ok(Some(mut file)) = self.matches.try_get_raw("file") {
            layer.0.insert(
                "from".to_owned(),
                vec![layer::argument("from", file.next())],
            );
        }
        // Like `--expire-at`, `expire --at` means that very moment unless a jitter is typed too.
        if let Ok(Some(_)) = self.matches.try_get_raw("at") {
            layer.0.entry("jitter".to_owned()).or_default();
        }
        layer
    }
}

/// An empty variable counts as unset.
fn environment(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
