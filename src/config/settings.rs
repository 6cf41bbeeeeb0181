//! The config file and the global flags together: which server, and which caches are in play.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::caches::Builder;
use super::environment::variable;
use super::file::{ConfigFile, DEFAULT_FILE};
use super::option::{KEY, SQL_URL, TIMEOUT, URL};
use super::options::Options;
use super::remembered::{self, Remembered};
use super::server::ServerLayers;
use super::sources::{SourceNeed, Sources, names_a_database};
use crate::cache::{Cache, Caches};
use crate::error::Failure;
use crate::run::Run;
use crate::source::SqlSource;
use crate::store::Server;
use crate::text::{list, printable};

pub struct Settings {
    pub(super) file: ConfigFile,
    pub(super) server: Options,
    /// `--cache`.
    pub(super) chosen: Option<String>,
    pub(super) run: Run,
}

impl Settings {
    pub fn load(
        config: Option<PathBuf>,
        server: Options,
        chosen: Option<String>,
        run: &Run,
    ) -> Result<Settings, Failure> {
        let file = match config.or_else(|| variable("CACHECTL_CONFIG").map(PathBuf::from)) {
            Some(path) => ConfigFile::read(&path)?,
            None if Path::new(DEFAULT_FILE).exists() => ConfigFile::read(Path::new(DEFAULT_FILE))?,
            None => ConfigFile::default(),
        };
        Ok(Settings {
            file,
            server,
            chosen,
            run: run.clone(),
        })
    }

    pub(super) fn server_layers(&self) -> ServerLayers<'_> {
        ServerLayers {
            typed: &self.server,
            file: &self.file.top,
        }
    }

    pub fn server(&self) -> Result<Server, Failure> {
        self.server_layers().server()
    }

    /// The config file, if there is one.
    pub fn path(&self) -> Option<&Path> {
        Some(self.file.path.as_path()).filter(|path| *path != Path::new(""))
    }

    pub fn url_is_typed(&self) -> bool {
        self.server.has(&URL)
    }

    /// Whether a flag, a variable or the file names a server, so that the default is not in use.
    pub fn names_a_server(&self) -> bool {
        matches!(self.server_layers().url(), Ok(Some(_)))
    }

    /// Whether the flags single out one cache.
    pub fn cache_is_chosen(&self, typed: &Options) -> bool {
        self.chosen.is_some() || typed.has(&KEY)
    }

    /// The cache that `--cache` names, as the file describes it.
    pub fn chosen_cache(&self) -> Result<Option<Cache>, Failure> {
        if self.chosen.is_none() {
            return Ok(None);
        }
        self.caches(&Options::default(), SourceNeed::Nothing)?
            .other
            .map(Some)
    }

    /// The caches in play, each with the `typed` options over its own.
    pub fn caches(&self, typed: &Options, need: SourceNeed) -> Result<Caches, Failure> {
        if typed.kinds_of_source() > 1 {
            return Err(Failure::usage("more than one source was given")
                .fix("choose a file, --exec or --query"));
        }
        let builder = Builder {
            file: &self.file,
            need,
            sources: self.sources(typed),
        };
        if !self.cache_is_chosen(typed) && !self.file.caches.is_empty() {
            let configured = self
                .file
                .caches
                .iter()
                .map(|(name, own)| builder.named(name, own));
            return Ok(Caches {
                configured: configured.collect::<Result<_, _>>()?,
                other: builder.unnamed(),
                left_out: Vec::new(),
            });
        }
        let only = match self.chosen_table(typed)? {
            Some((name, own)) => builder.named(name, own)?,
            None => builder.unnamed()?,
        };
        let others = self
            .file
            .caches
            .iter()
            .filter(|(name, _)| only.name.as_ref() != Some(name));
        let left_out = others.filter_map(|(name, own)| Some((name.clone(), own.get(&KEY)?)));
        Ok(Caches {
            configured: Vec::new(),
            left_out: left_out.collect(),
            other: Ok(only),
        })
    }

    fn sources<'a>(&'a self, typed: &'a Options) -> Sources<'a> {
        let caches = self.file.caches.iter();
        let mut urls = caches.filter_map(|(_, own)| own.over(&self.file.top).get(&SQL_URL));
        let first = urls.next();
        Sources {
            typed,
            folder: self.file.folder(),
            has_several_urls: urls.any(|url| Some(url) != first),
            connect_timeout: self.server_layers().merged().value(&TIMEOUT),
            shared: Arc::default(),
            run: &self.run,
        }
    }

    /// For `init`: the database that a flag, the environment or the file names, with no query.
    pub fn database(&self, typed: &Options) -> Result<Option<SqlSource>, Failure> {
        let options = typed.over(&self.file.top);
        if !names_a_database(&options) {
            return Ok(None);
        }
        Ok(Some(SqlSource {
            query: None,
            query_one: None,
            ..self.sources(typed).database(&options)?
        }))
    }

    pub fn remembered(&self, typed: &Options, database: Option<&SqlSource>) -> Vec<Remembered> {
        remembered::all(&typed.over(&self.server), &self.file.top, database)
    }

    /// The table that `--cache` names, or else the one with the template of `--key`.
    fn chosen_table(&self, typed: &Options) -> Result<Option<&(String, Options)>, Failure> {
        let mut tables = self.file.caches.iter();
        match (&self.chosen, typed.get(&KEY)) {
            (Some(chosen), _) => match tables.find(|(name, _)| name == chosen) {
                None => Err(self.no_such_cache(chosen)),
                found => Ok(found),
            },
            (None, Some(key)) => Ok(tables.find(|(_, own)| own.get(&KEY).as_ref() == Some(&key))),
            (None, None) => Ok(None),
        }
    }

    fn no_such_cache(&self, name: &str) -> Failure {
        let failure = Failure::usage(format!("no cache is configured as {}", printable(name)));
        if self.file.caches.is_empty() {
            return failure
                .fix("add a [cache.NAME] table to cachectl.toml, or name the file with --config");
        }
        let names = list(self.file.caches.iter().map(|(name, _)| name));
        failure.fix(format!("{} has {names}", self.file.path.display()))
    }
}
