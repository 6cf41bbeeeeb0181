//! A preheat from start to end: note the keys, check the sources, guard, write, audit.

use std::time::Instant;

use super::baseline::Baseline;
use super::checks;
use super::load::{Load, Only};
use crate::cache::{Cache, Caches};
use crate::error::{Failure, FailureKind};
use crate::ops::sources::{OnBadRows, check_rows, refuse_bad_rows};
use crate::run::Run;
use crate::store::{Server, Store};
use crate::text::count;
use crate::write::{Intent, LayoutGuard, MemoryGuard, Mode, Servers, WriteRecord, Writer};

/// What becomes of a key that someone writes or deletes while the source is read or written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Newer {
    /// The last writer wins, unless a rate makes the load slow.
    Overwrite,
    Keep,
    /// It is kept, and the run exits 4.
    Report,
}

pub struct Preheat<'a> {
    pub caches: &'a Caches,
    /// `None` for a dry run that is not to look at Redis.
    pub server: Option<Server>,
    pub intent: Intent,
    pub only: Option<Only>,
    pub newer: Newer,
    pub bad_rows: OnBadRows,
    pub layout_guard: LayoutGuard,
    pub memory_guard: MemoryGuard,
    pub run: &'a Run,
}

/// Checked sources, with nothing written yet.
pub struct CheckedLoads<'a> {
    pub loads: Vec<Load<'a>>,
    /// The connection that noted the keys, and the servers as they were before that.
    early: Option<(Store, Servers)>,
}

/// The guards have passed, so writing may begin.
pub struct Ready {
    store: Store,
    writer: Writer,
}

impl<'a> Preheat<'a> {
    fn needs_baseline(&self, cache: &Cache) -> bool {
        !self.intent.preview && (self.newer != Newer::Overwrite || cache.policy.rate.is_some())
    }

    fn connect(&self) -> Result<Option<Store>, Failure> {
        let connect = |server: Server| {
            let collections = self.caches.collections();
            Store::connect(
                Server {
                    collections,
                    ..server
                },
                &self.run.cancel,
            )
        };
        self.server.clone().map(connect).transpose()
    }

    /// Checks every source whole.
    pub fn prepare(&self) -> Result<CheckedLoads<'a>, Failure> {
        let caches = self.caches.usable(self.run)?;
        let mut baselines: Vec<Option<Baseline>> = caches.iter().map(|_| None).collect();
        // A server that is down waits its turn, since bad input is the first thing to be told.
        let early = self.note_keys(&caches, &mut baselines);
        let mut loads = Vec::new();
        for (cache, baseline) in caches.into_iter().zip(baselines) {
            self.run.cancel.check()?;
            loads.push(self.check(cache, baseline)?);
        }
        Ok(CheckedLoads {
            loads,
            early: early?,
        })
    }

    fn note_keys(
        &self,
        caches: &[&Cache],
        baselines: &mut [Option<Baseline>],
    ) -> Result<Option<(Store, Servers)>, Failure> {
        if !caches.iter().any(|cache| self.needs_baseline(cache)) {
            return Ok(None);
        }
        let Some(mut store) = self.connect()? else {
            return Ok(None);
        };
        let before = Servers::ask(&mut store)?;
        for (cache, baseline) in caches.iter().zip(baselines) {
            if let Some(template) = cache.template()
                && self.needs_baseline(cache)
            {
                *baseline = Baseline::of_template(&mut store, template, self.run)?;
            }
        }
        Ok(Some((store, before)))
    }

    fn check(&self, cache: &'a Cache, baseline: Option<Baseline>) -> Result<Load<'a>, Failure> {
        let started = Instant::now();
        if let Some(template) = cache.template().map(ToString::to_string) {
            if cache.origin.shape.ttl_field.is_none() {
                cache
                    .format
                    .lifetime
                    .check_hard_ttl(cache.usual_lifetime())?;
            }
            if template.contains("${") || template.contains("#{") {
                self.run.warn(format!(
                    "the $ or # in {template} becomes part of each key; a field is just {{name}}"
                ));
            }
        }
        let rows = check_rows(&cache.origin, self.bad_rows, self.run)?;
        let mut only = self.only;
        if cache.policy.only_missing && only.replace(Only::Missing) == Some(Only::Stale) {
            self.run
                .no_effect("--only stale", "the cache has only = \"missing\"");
        }
        let mut load = Load::new(cache, rows, only, baseline);
        checks::rows(&load, self.layout_guard, self.run)?;
        load.elapsed = started.elapsed();
        Ok(load)
    }

    /// Looks at the server, and then creates the backup.
    pub fn guard(&self, prepared: &mut CheckedLoads) -> Result<Ready, Failure> {
        let (mut store, early) = match prepared.early.take() {
            Some((store, before)) => (store, Some(before)),
            None => (
                self.connect()?
                    .ok_or(Failure::usage("no server is named").fix("pass --url"))?,
                None,
            ),
        };
        self.intent.announce(&store, self.run)?;
        let loads = &mut prepared.loads;
        for load in loads.iter_mut() {
            store.locate(load.rows.sample.iter().map(Vec::as_slice));
            if self.needs_baseline(load.cache) && (load.baseline.is_none() || store.is_proxy()) {
                self.run.note(
                    "the keys cannot be listed before the source is read, so only what is written \
                     or deleted after the source's check is kept",
                );
                load.baseline = Some(Baseline::of_rows(&mut store, &load.rows)?);
            }
            if self.layout_guard == LayoutGuard::On {
                self.unless_previewed(checks::live_values(
                    &mut store,
                    load,
                    self.caches,
                    self.run,
                ))?;
            }
            if store.is_proxy() {
                self.unless_previewed(checks::size_for_proxy(load))?;
            }
            self.ask_reader(load)?;
        }
        let now = Servers::ask(&mut store)?;
        if self.memory_guard == MemoryGuard::On {
            self.unless_previewed(checks::memory(&mut store, &now, loads, self.run))?;
        }
        let mode = self.intent.open(&store, self.run)?;
        let writer = Writer::filling(mode, early.unwrap_or(now), self.run);
        Ok(Ready { store, writer })
    }

    /// It comes after the guard, which settles the last details of the values.
    fn ask_reader(&self, load: &mut Load) -> Result<(), Failure> {
        checks::reader(load, self.run)?;
        refuse_bad_rows(&load.cache.origin, &load.rows, self.bad_rows)
    }

    /// In a dry run, a guard's refusal is a warning.
    fn unless_previewed(&self, verdict: Result<(), Failure>) -> Result<(), Failure> {
        match verdict {
            Err(failure) if self.intent.preview && failure.needs_the_user() => {
                self.run
                    .warn(format!("without --dry-run this is refused: {failure}"));
                Ok(())
            }
            verdict => verdict,
        }
    }

    /// A dry run needs no Redis, and looks at it if it can.
    pub fn preview(&self, prepared: &mut CheckedLoads) -> Result<(), Failure> {
        let takes_some = prepared.loads.iter().any(|load| load.only.is_some());
        let looked = self.guard(prepared).and_then(|ready| match takes_some {
            true => self.write(ready, &mut prepared.loads),
            false => Ok(()),
        });
        self.run.cancel.check()?;
        if looked.is_err() {
            prepared
                .loads
                .iter_mut()
                .try_for_each(|load| self.ask_reader(load))?;
        }
        if takes_some {
            if looked.is_ok() {
                return Ok(());
            }
            self.run.note(
                "the dry run did not look at Redis, so it compared no live key, and counts every \
                 row as one to write",
            );
        }
        for load in &mut prepared.loads {
            load.progress.counts = super::Counts {
                planned: load.rows.rows,
                ..Default::default()
            };
        }
        Ok(())
    }

    pub fn write(&self, ready: Ready, loads: &mut [Load]) -> Result<(), Failure> {
        let Ready {
            mut store,
            mut writer,
        } = ready;
        for load in loads.iter_mut() {
            self.run.stage("writing", Some(load.rows.rows));
            let started = Instant::now();
            let is_blind = load.only.is_none()
                && load.baseline.is_none()
                // A proxy has no transactions.
                && !(load.cache.format.collection.is_some() && store.is_proxy())
                && matches!(writer.mode(), Mode::Apply { backup: None });
            let ended = if is_blind {
                load.overwrite(&mut store, self.run)
            } else {
                load.compare_and_set(&mut store, &mut writer, self.run)
            };
            load.elapsed += started.elapsed();
            ended?;
        }
        let mut records: Vec<&mut dyn WriteRecord> = loads
            .iter_mut()
            .map(|load| load as &mut dyn WriteRecord)
            .collect();
        writer.finish_with(&mut store, &mut records)?;
        let keys = loads.iter().map(|load| load.counts().newer).sum();
        if keys > 0 && self.newer == Newer::Report {
            return Err(Failure::new(
                FailureKind::Contended,
                format!(
                    "someone changed {} while the source was read or written",
                    count(keys, "key")
                ),
            )
            .fix(
                "their values were kept; to replace them too, run it again with a new backup file",
            ));
        }
        Ok(())
    }
}
