//! Builds one cache: its flags over its table over the top of the file.

use std::sync::Arc;

use super::file::{ConfigFile, DEFAULT_FILE};
use super::key_type;
use super::option::*;
use super::options::Options;
use super::sources::{SourceNeed, Sources};
use crate::cache::{Cache, Deserializer, Keys, LockRule, OnChange, Origin, Policy};
use crate::error::Failure;
use crate::json::Tags;
use crate::key::LockName;
use crate::source::Shape;
use crate::text::shell_word;
use crate::time::duration::millis;
use crate::value::collection::KeyType;
use crate::value::envelope::{self, Layout, Lifetime, Term, Value};
use crate::value::format::{Format, NullMarker};

pub struct Builder<'a> {
    pub file: &'a ConfigFile,
    pub need: SourceNeed,
    pub sources: Sources<'a>,
}

impl Builder<'_> {
    pub fn named(&self, name: &str, own: &Options) -> Result<Cache, Failure> {
        let cache = self.build(&own.over(&self.file.top));
        Ok(Cache {
            name: Some(name.to_owned()),
            ..cache.map_err(|failure| failure.in_cache(Some(name)))?
        })
    }

    pub fn unnamed(&self) -> Result<Cache, Failure> {
        self.build(&self.file.top)
    }

    fn build(&self, configured: &Options) -> Result<Cache, Failure> {
        let typed = self.sources.typed;
        let options = &typed.over(configured);
        let grouping = key_type::grouping(options, self.need)?;
        let load_timeout = options.value(&LOAD_TIMEOUT);
        let folder = self.sources.folder_of(typed.has(&READER));
        let reader = |command: String| Arc::new(Deserializer::new(&command, folder, load_timeout));
        let mut cache = Cache {
            name: None,
            keys: Keys {
                template: options.get(&KEY),
            },
            format: format(options)?,
            lock: LockRule {
                name: LockName::new(options.get(&LOCK), options.get(&KEY).as_ref())?,
                kind: options.value(&LOCK_KIND),
                ttl: millis(options.value(&LOCK_TTL)),
                wait: options.value(&WAIT),
            },
            origin: Origin {
                source: self.sources.serving(self.need, options),
                shape: self.shape(options),
                is_read_whole: matches!(
                    self.need,
                    SourceNeed::AllRows | SourceNeed::LiveRows | SourceNeed::Changes
                ),
                min_rows: options.get(&MIN_ROWS).unwrap_or(0),
                load_timeout,
            },
            policy: policy(options)?,
            reader: options.get(&READER).map(reader),
            unusable: None,
        };
        cache.adopt_type(options.value(&AS), key_type::is_quoted(options), grouping);
        for flag in typed.given() {
            if let Some(reason) = (flag.no_effect)(&cache) {
                self.sources
                    .run
                    .no_effect(&format!("--{}", flag.name), reason);
            }
        }
        Ok(cache)
    }

    fn shape(&self, options: &Options) -> Shape {
        let how_to_relearn = if options.is_on(&LEARN) {
            "run this again".to_owned()
        } else if self.sources.typed.has(&PAYLOAD) {
            "pass --learn in place of --payload".to_owned()
        } else if self.file.path.as_os_str() == DEFAULT_FILE {
            "run cachectl init --update".to_owned()
        } else {
            let file = shell_word(&self.file.path.to_string_lossy());
            format!("run cachectl init --update --config {file}")
        };
        Shape {
            key: options.get(&KEY),
            payload: options.get(&PAYLOAD),
            zone: options.get(&ZONE).unwrap_or_default(),
            ttl_field: options.get(&TTL_FIELD),
            value: options.get(&VALUE),
            columns: options.list(&COLUMNS),
            rename: options.get(&RENAME),
            types: options.list(&TYPE),
            null_text: options.get(&NULL_TEXT),
            how_to_relearn,
            ..Shape::default()
        }
    }
}

fn format(options: &Options) -> Result<Format, Failure> {
    let zone = options.get(&ZONE).unwrap_or_default();
    let term = match options.get(&EXPIRE_AT) {
        Some(moment) => Term::Until(moment.instant(&zone)),
        None => options.value(&TTL),
    };
    let mut format = Format {
        collection: None,
        layout: layout(options)?,
        layout_is_named: false,
        like: options.get(&LIKE).map(String::into_bytes),
        learn: options.is_on(&LEARN),
        learned: None,
        tags: if options.has(&PAYLOAD) {
            Tags::Required
        } else {
            Tags::Ignored
        },
        strict: options.is_on(&STRICT),
        zone,
        lifetime: Lifetime {
            term,
            jitter: options.get(&JITTER).unwrap_or_default(),
            hard_ttl: options.get(&HARD_TTL),
            seed: fastrand::u64(..),
        },
        lifetime_is_named: options.names_a_lifetime(),
        null: null_marker(options)?,
        ignored_fields: options.list(&IGNORE_FIELD),
    };
    if options.has(&ENVELOPE) || options.value(&AS) != KeyType::String {
        format.adopt(format.layout.clone());
        format.layout_is_named = options.has(&ENVELOPE);
    }
    Ok(format)
}

fn layout(options: &Options) -> Result<Layout, Failure> {
    if options.value(&AS) != KeyType::String {
        let layout = options.get(&ENVELOPE).unwrap_or_else(Layout::none);
        return Ok(layout.in_zone(&options.get(&ZONE).unwrap_or_default()));
    }
    let layout = options.get(&ENVELOPE).unwrap_or_default();
    if !options.is_on(&RAW) {
        let zone = options.get(&ZONE).unwrap_or_default();
        return Ok(layout
            .double_encoded(options.is_on(&DOUBLE_ENCODED))
            .in_zone(&zone));
    }
    if !layout.is_none() {
        return Err(Failure::usage("--raw is for values with no envelope")
            .fix("add --envelope none, or leave out --raw"));
    }
    Ok(layout.with_raw_text())
}

fn null_marker(options: &Options) -> Result<NullMarker, Failure> {
    let bytes = options.get(&NULL_MARKER).unwrap_or_default().into_bytes();
    if matches!(envelope::read(&bytes, None), Value::Envelope(_)) {
        return Err(Failure::usage("--null-marker is an envelope")
            .fix("give the value that the application takes for \"no such item\""));
    }
    let ttl = millis(options.value(&NULL_TTL));
    Ok(NullMarker { bytes, ttl })
}

fn policy(options: &Options) -> Result<Policy, Failure> {
    if options.has(&ONLY_MISSING) && options.value(&ON_CHANGE) != OnChange::Reload {
        return Err(Failure::usage(
            "--on-change would undo the values that only = \"missing\" keeps",
        )
        .fix("leave out one of them, or pick the other caches with --cache"));
    }
    Ok(Policy {
        rate: options.get(&RATE),
        only_missing: options.has(&ONLY_MISSING),
        concurrency: options.value(&CONCURRENCY),
        on_gone: options.value(&ON_GONE),
        stale_for: millis(options.value(&STALE_FOR)),
        max_gone: options.get(&MAX_GONE).unwrap_or_default(),
        existing_only: options.get(&EXISTING_ONLY),
        changed_column: options.get(&CHANGED_COLUMN),
        on_change: options.value(&ON_CHANGE),
        tables: options.list(&TABLE),
        watch: options.is_on(&WATCH),
        publication: options.value(&PUBLICATION),
    })
}
