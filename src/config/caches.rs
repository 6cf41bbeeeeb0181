//! Builds one cache: its flags over its table over the top of the file, with defaults filled in.

use std::path::Path;
use std::sync::Arc;

use super::database::DatabaseContext;
use super::file::DEFAULT_FILE;
use super::options::CacheOptions;
use super::origin::Need;
use super::policy::policy;
use crate::cache::{Cache, Deserializer, Keys, OnChange, Origin};
use crate::error::Failure;
use crate::event::cache::CacheEvent;
use crate::source::Source;
use crate::text::shell_word;

pub struct Builder<'a> {
    pub typed: &'a CacheOptions,
    pub defaults: &'a CacheOptions,
    pub need: Need,
    /// Empty if there is no config file.
    pub file: &'a Path,
    pub database: DatabaseContext<'a>,
}

impl Builder<'_> {
    pub fn named(&self, name: &str, own: &CacheOptions) -> Result<Cache, Failure> {
        let configured = own.clone().over(self.defaults.clone());
        let cache = self
            .build(configured)
            .map_err(|failure| failure.at(format!("cache {name}")))?;
        Ok(Cache {
            name: Some(name.to_owned()),
            ..cache
        })
    }

    pub fn unnamed(&self) -> Result<Cache, Failure> {
        self.build(self.defaults.clone())
    }

    fn build(&self, configured: CacheOptions) -> Result<Cache, Failure> {
        let options = self.typed.clone().over(configured);
        let template = options.keys.key.as_ref();
        let source = options
            .origin
            .source(self.need, &self.typed.origin, &self.database);
        if let Ok(Some(source)) = &source {
            self.warn_of_idle_flags(&options, source);
        }
        let format = options.format()?;
        for (flag, because) in self.typed.idle_under(&format) {
            let event = CacheEvent::NoEffect { flag, because };
            self.database.run.emit(event);
        }
        let mut shape = options.origin.source.shape.shape(template, &format.zone);
        shape.how_to_relearn = self.how_to_relearn(format.learn);
        let policy = policy(&options);
        if policy.only_missing && policy.on_change != OnChange::Reload {
            return Err(Failure::usage(
                "--on-change would undo the values that only = \"missing\" keeps",
            )
            .fix("leave out one of them, or pick the other caches with --cache"));
        }
        let folder = match self.typed.reader {
            Some(_) => Path::new(""),
            None => self.database.folder,
        };
        let timeout = options.origin.load_timeout();
        let reader = |command: &String| Arc::new(Deserializer::new(command, folder, timeout));
        Ok(Cache {
            name: None,
            keys: Keys {
                template: template.cloned(),
            },
            format,
            lock: options.keys.lock_rule(options.wait)?,
            origin: Origin {
                source,
                shape,
                is_read_whole: matches!(self.need, Need::AllRows | Need::LiveRows | Need::Changes),
                min_rows: options.min_rows.unwrap_or(0),
                load_timeout: options.origin.load_timeout(),
            },
            policy,
            reader: options.reader.as_ref().map(reader),
            unusable: None,
        })
    }

    fn how_to_relearn(&self, is_learned: bool) -> String {
        if is_learned {
            "run this again".to_owned()
        } else if self.typed.origin.source.shape.payload.is_some() {
            "pass --learn in place of --payload".to_owned()
        } else if self.file == Path::new(DEFAULT_FILE) {
            "run cachectl init --update".to_owned()
        } else {
            let file = shell_word(&self.file.to_string_lossy());
            format!("run cachectl init --update --config {file}")
        }
    }

    fn warn_of_idle_flags(&self, options: &CacheOptions, source: &Source) {
        let typed = &self.typed.origin.source;
        let warn = |flag, because| {
            self.database
                .run
                .emit(CacheEvent::NoEffect { flag, because })
        };
        if options.lifetime.expire_at.is_some() && options.origin.source.shape.ttl_field.is_some() {
            warn("--ttl-field", "--expire-at sets every key's expiry");
        }
        if !matches!(source, Source::File(_)) {
            for flag in typed.input.given() {
                warn(flag, "the source is not a file");
            }
        }
        if !matches!(source, Source::Sql(_)) {
            for flag in typed.database.given() {
                warn(flag, "the source is not a query");
            }
        }
    }
}
