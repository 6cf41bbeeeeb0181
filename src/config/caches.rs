//! Which caches are in play, each with its flags merged over its config and its defaults filled in.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::file::expand;
use super::flags::CacheOptions;
use super::layer::{Layer, argument};
use super::{Settings, environment};
use crate::cache::{Cache, Caches};
use crate::error::Failure;
use crate::key::LockName;
use crate::source::{Databases, FileSource, Shape, Source, SqlSource, SqlUrl};
use crate::text::{list, printable};
use crate::time::{DAY, MINUTE, SECOND, duration};
use crate::value::envelope::{self, Lifetime, Term, Value};

/// What a command wants of a source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Nothing,
    AllRows,
    /// The row of one key. A configured file does not serve: it is a snapshot, and reloading it
    /// could bring an old price back.
    OneRow,
    /// The same, but only if the source is on the command line.
    OneRowIfTyped,
}

const SOURCES: [&str; 5] = ["from", "exec", "query", "query-one", "sql-url"];

struct Builder<'a> {
    settings: &'a Settings<'a>,
    typed: Layer,
    need: Need,
    databases: Arc<Databases>,
}

impl Settings<'_> {
    pub fn source_is_typed(&self) -> bool {
        let typed = self.typed_cache();
        SOURCES.iter().any(|name| typed.has(name))
    }

    /// Whether the flags single out one cache.
    pub fn cache_is_chosen(&self) -> bool {
        self.chosen.is_some() || self.typed_cache().has("key")
    }

    pub fn caches(&self, need: Need) -> Result<Caches, Failure> {
        self.caches_with(self.typed_cache(), need)
    }

    /// As though `-` had been given as the file.
    pub fn caches_from_stdin(&self) -> Result<Caches, Failure> {
        let mut typed = self.typed_cache();
        typed
            .0
            .insert("from".to_owned(), vec![argument("from", Some("-"))]);
        self.caches_with(typed, Need::AllRows)
    }

    fn caches_with(&self, typed: Layer, need: Need) -> Result<Caches, Failure> {
        let kinds = [
            typed.has("from"),
            typed.has("exec"),
            typed.has("query") || typed.has("query-one"),
        ];
        if kinds.into_iter().filter(|given| *given).count() > 1 {
            return Err(Failure::usage("more than one source was given")
                .fix("choose a file, --exec or --query"));
        }
        let all = &self.file.caches;
        let chosen = match self.chosen {
            Some(name) => Some(
                all.iter()
                    .find(|(known, _)| known == name)
                    .ok_or_else(|| self.no_such_cache(name))?,
            ),
            None => all
                .iter()
                .find(|(_, layer)| typed.has("key") && layer.0.get("key") == typed.0.get("key")),
        };
        let builder = Builder {
            settings: self,
            typed,
            need,
            databases: Arc::default(),
        };
        if chosen.is_some() || builder.typed.has("key") || all.is_empty() {
            let others = all
                .iter()
                .filter(|(name, _)| chosen.is_none_or(|chosen| chosen.0 != *name));
            let template = |layer: &Layer| layer.parse::<CacheOptions>().ok()?.cache.key;
            let left_out = others
                .filter_map(|(name, layer)| Some((name.clone(), template(layer)?)))
                .collect();
            return Ok(Caches {
                configured: Vec::new(),
                other: Ok(builder.cache(chosen)?),
                left_out,
            });
        }
        let configured = all
            .iter()
            .map(|cache| builder.cache(Some(cache)))
            .collect::<Result<_, _>>()?;
        Ok(Caches {
            configured,
            other: builder.cache(None),
            left_out: Vec::new(),
        })
    }

    fn no_such_cache(&self, name: &str) -> Failure {
        let failure = Failure::usage(format!("no cache is configured as {}", printable(name)));
        match &self.file.caches[..] {
            [] => failure
                .fix("add a [cache.NAME] table to cachectl.toml, or name the file with --config"),
            caches => failure.fix(format!(
                "{} has {}",
                self.file.path.display(),
                list(caches.iter().map(|cache| &cache.0))
            )),
        }
    }
}

impl Builder<'_> {
    fn cache(&self, configured: Option<&(String, Layer)>) -> Result<Cache, Failure> {
        let file = &self.settings.file;
        let own = configured.map_or_else(Layer::default, |(_, layer)| layer.clone());
        let built = file
            .defaults
            .clone()
            .under(&own)
            .under(&self.typed)
            .parse()
            .and_then(|options| self.build(options));
        match configured {
            None => built,
            Some((name, _)) => built
                .map(|cache| Cache {
                    name: Some(name.clone()),
                    ..cache
                })
                .map_err(|e| e.at(format!("cache {name}"))),
        }
    }

    fn build(&self, options: CacheOptions) -> Result<Cache, Failure> {
        let source = self.source(&options);
        let load_timeout = load_timeout(&options);
        let CacheOptions {
            cache,
            term,
            spread,
            source: shape,
            rebuild,
            refresh,
            ..
        } = options;
        let millis =
            |given: Option<Duration>, default: i64| given.map_or(default, duration::millis);
        let zone = cache.zone.unwrap_or_default();
        let null_marker = rebuild.null_marker.unwrap_or_default().into_bytes();
        if matches!(envelope::read(&null_marker, None), Value::Envelope(_)) {
            return Err(Failure::usage("--null-marker is an envelope")
                .fix("give the value that the application takes for \"no such item\""));
        }
        Ok(Cache {
            name: None,
            source,
            min_rows: options.min_rows.min_rows.unwrap_or(0),
            lock: LockName::new(cache.lock, cache.key.as_ref())?,
            lock_kind: cache.lock_kind.unwrap_or_default(),
            lock_ttl: millis(cache.lock_ttl, 10 * SECOND),
            wait: rebuild.wait.unwrap_or(Duration::from_secs(10)),
            load_timeout,
            on_gone: refresh.on_gone.unwrap_or_default(),
            null_ttl: millis(rebuild.null_ttl, 2 * MINUTE),
            null_marker,
            layout_is_named: cache.envelope.is_some(),
            layout: cache
                .envelope
                .unwrap_or_default()
                .double_encoded(cache.double_encoded)
                .in_zone(&zone),
            like: cache.like.map(String::into_bytes),
            lifetime: Lifetime {
                term: term
                    .expire_at
                    .map_or(Term::For(millis(term.ttl, 30 * MINUTE)), |at| {
                        Term::Until(at.instant(&zone))
                    }),
                jitter: spread.jitter.unwrap_or_default(),
                hard_ttl: spread.hard_ttl.map(duration::millis),
                seed: fastrand::u64(..),
            },
            zone,
            stale_for: millis(options.stale_for.stale_for, DAY),
            ignored_fields: options.ignore.ignore_field,
            rate: options.rate.rate,
            concurrency: refresh.concurrency.map_or(10, usize::from),
            shape: Shape {
                key: cache.key,
                ttl_field: shape.ttl_field,
                value: shape.value,
                columns: shape
                    .columns
                    .iter()
                    .map(|column| column.trim().to_owned())
                    .collect(),
                rename: shape.rename,
                types: shape.types,
                null_text: shape.null_text,
            },
        })
    }

    fn source(&self, options: &CacheOptions) -> Result<Option<Source>, Failure> {
        let (from, flags) = (&options.from, &options.source);
        let is_typed = SOURCES.iter().any(|name| self.typed.has(name));
        if self.need == Need::Nothing || self.need == Need::OneRowIfTyped && !is_typed {
            return Ok(None);
        }
        let max_row_size = flags.max_row_size.unwrap_or(16 << 20);
        let folder = |option: &str| {
            if self.typed.has(option) {
                Path::new("")
            } else {
                self.settings.file.folder()
            }
        };
        if let Some(path) = from
            .from
            .clone()
            .filter(|_| self.need == Need::AllRows || is_typed)
        {
            let (format, delimiter, encoding, root) = (
                flags.input_format,
                flags.delimiter,
                flags.encoding,
                flags.root.clone(),
            );
            return Ok(Some(Source::File(FileSource {
                path,
                format,
                delimiter,
                encoding,
                root,
                max_row_size,
            })));
        }
        if let Some(command) = from.exec.clone().filter(|_| self.need != Need::AllRows) {
            let folder = Some(folder("exec").to_owned()).filter(|folder| folder != Path::new(""));
            return Ok(Some(Source::Exec {
                command,
                folder,
                max_row_size,
            }));
        }
        if flags.query.is_none() && flags.query_one.is_none() {
            return if is_typed {
                Err(Failure::usage("--sql-url needs a query").fix("add --query 'select ...'"))
            } else {
                Ok(None)
            };
        }
        let url = match (&flags.sql_url, environment("CACHECTL_SQL_URL")) {
            (Some(url), _) if self.typed.has("sql-url") => SqlUrl::parse(url, Path::new("")),
            (_, Some(url)) => SqlUrl::parse(&url, Path::new("")),
            (Some(url), None) => SqlUrl::parse(&expand("sql-url", url)?, folder("sql-url")),
            (None, None) => Err(Failure::usage("the query has no database")
                .fix("pass --sql-url, or set CACHECTL_SQL_URL")),
        };
        Ok(Some(Source::Sql(SqlSource {
            url: url?,
            query: flags.query.clone(),
            query_one: flags.query_one.clone(),
            zone: flags.sql_zone.clone(),
            connect_timeout: self.settings.timeout()?,
            load_timeout: load_timeout(options),
            max_row_size,
            shared: self.databases.clone(),
        })))
    }
}

fn load_timeout(options: &CacheOptions) -> Duration {
    options
        .source
        .load_timeout
        .unwrap_or(Duration::from_secs(30))
}
