//! Fetches the row of one key, from any kind of source.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::block::{Block, Form};
use super::prepare::Preparer;
use super::spool::{self, Spool};
use super::{Shape, Source, check, exec, sql};
use crate::cancel::Cancel;
use crate::error::{Exit, Failure};
use crate::key::Fingerprint;
use crate::run::Run;
use crate::text::printable;
use crate::time::duration;

pub struct Loaded {
    pub payload: Vec<u8>,
    /// The row's own lifetime.
    pub ttl: Option<i64>,
}

/// Bounds a load, and lets the caller do its chores, such as renewing a lock, while it waits.
pub struct LoadTimer<'a> {
    started: Instant,
    limit: Duration,
    cancel: &'a Cancel,
    chores: &'a mut dyn FnMut() -> Result<(), Failure>,
}

impl<'a> LoadTimer<'a> {
    pub fn new(
        limit: Duration,
        cancel: &'a Cancel,
        chores: &'a mut dyn FnMut() -> Result<(), Failure>,
    ) -> Self {
        LoadTimer {
            started: Instant::now(),
            limit,
            cancel,
            chores,
        }
    }

    /// To be called about every [`crate::cancel::POLL`]. An error means stop.
    pub(super) fn tick(&mut self) -> Result<(), Failure> {
        self.cancel.check()?;
        if self.started.elapsed() > self.limit {
            let limit = duration::show(duration::millis(self.limit));
            return Err(Failure::failed(format!("the load timed out after {limit}"))
                .fix("check the origin, or raise --load-timeout"));
        }
        (self.chores)()
    }
}

enum Origin {
    /// Where each key's row is, in order of fingerprint.
    Rows(Spool, Vec<(Fingerprint, u64)>),
    Exec {
        command: String,
        folder: Option<PathBuf>,
        most: usize,
    },
    Sql(Box<sql::Lookup>),
}

pub struct Loader {
    shape: Shape,
    origin: Origin,
}

impl Loader {
    /// Checks a file whole. A database is not contacted until it is needed.
    pub fn open(source: &Source, shape: &Shape, run: &Run) -> Result<Loader, Failure> {
        let origin = match source.clone() {
            Source::Exec {
                command,
                folder,
                max_row_size,
            } => Origin::Exec {
                command,
                folder,
                most: max_row_size,
            },
            Source::Sql(sql) => Origin::Sql(Box::new(sql::Lookup::new(sql, shape)?)),
            Source::File(_) => {
                let checked = check(source, shape, run)?;
                checked.all_good(false)?;
                let checked = checked.without_keys();
                let (mut index, mut cursor) = (
                    Vec::with_capacity(checked.rows as usize),
                    checked.spool.rows(),
                );
                while let (offset, Some(row)) = (cursor.offset(), cursor.next_key()?) {
                    index.push((Fingerprint::of(row.key), offset));
                }
                index.sort_unstable();
                Origin::Rows(checked.spool, index)
            }
        };
        Ok(Loader {
            shape: shape.clone(),
            origin,
        })
    }

    /// How many rows there are, for a file.
    pub fn rows(&self) -> Option<u64> {
        if let Origin::Rows(_, index) = &self.origin {
            Some(index.len() as u64)
        } else {
            None
        }
    }

    /// Finds a bad query or login now, before any lock is taken.
    pub fn rehearse(&self, timer: &mut LoadTimer) -> Result<(), Failure> {
        if let Origin::Sql(lookup) = &self.origin {
            lookup.rehearse(timer)
        } else {
            Ok(())
        }
    }

    /// What the user should know about how rows were read.
    pub fn notes(&self) -> Vec<String> {
        if let Origin::Sql(lookup) = &self.origin {
            lookup.notes()
        } else {
            Vec::new()
        }
    }

    /// Refuses a key that no row could have, which must not be taken for one that is gone.
    pub fn accepts(&self, key: &[u8]) -> Result<(), Failure> {
        match &self.shape.key {
            Some(template) if template.read(key).is_none() => Err(Failure::new(
                Exit::No,
                format!("it does not fit the key template {template}"),
            )),
            _ => Ok(()),
        }
    }

    /// `None` when the origin no longer has the item.
    pub fn load(&self, key: &[u8], timer: &mut LoadTimer) -> Result<Option<Loaded>, Failure> {
        let found = self.find(key, timer)?;
        let unsure = self
            .shape
            .key
            .as_ref()
            .filter(|template| template.is_ambiguous(key));
        match unsure.filter(|_| found.is_none() && self.rows().is_none()) {
            Some(template) => Err(Failure::failed(format!(
                "no row was found, but the key splits into {template} in several ways"
            ))
            .fix("refresh it from a file, or use a separator that the fields never hold")),
            None => Ok(found),
        }
    }

    /// How many keys are worth giving to [`Self::load_many`] at once.
    pub fn batch_keys(&self) -> usize {
        match &self.origin {
            Origin::Rows(..) => 500,
            Origin::Exec { .. } | Origin::Sql(_) => 1,
        }
    }

    /// An entry for each key, in order. The outer error is a failure of the whole load.
    pub fn load_many(
        &self,
        keys: &[&[u8]],
        timer: &mut LoadTimer,
    ) -> Result<Vec<Result<Option<Loaded>, Failure>>, Failure> {
        Ok(keys.iter().map(|key| self.load(key, timer)).collect())
    }

    fn find(&self, key: &[u8], timer: &mut LoadTimer) -> Result<Option<Loaded>, Failure> {
        let fields = self.shape.read_key(key).unwrap_or_default();
        match &self.origin {
            Origin::Rows(spool, index) => {
                let Ok(found) = index.binary_search_by_key(&Fingerprint::of(key), |entry| entry.0)
                else {
                    return Ok(None);
                };
                Ok(spool.row_at(index[found].1).next()?.map(Loaded::from))
            }
            Origin::Exec {
                command,
                folder,
                most,
            } => self.printed(&exec::run(
                command,
                folder.as_deref(),
                key,
                &fields,
                *most,
                timer,
            )?),
            Origin::Sql(lookup) => {
                let mut block = Block::new(Form::Json);
                lookup.rows(&fields, &mut block, timer)?;
                self.only_row(key, &block)
            }
        }
    }

    fn printed(&self, output: &[u8]) -> Result<Option<Loaded>, Failure> {
        let unusable = |why: &str| {
            Failure::failed(format!("the --exec command printed {why}"))
                .fix("it must print the payload as JSON, or null for an item that is gone")
        };
        match str::from_utf8(output)
            .map_err(|_| unusable("text that is not UTF-8"))?
            .trim()
        {
            "" => Err(unusable("nothing")),
            "null" => Ok(None),
            json => match Preparer::new(&self.shape, false).payload_of(json) {
                Ok((payload, ttl)) => Ok(Some(Loaded { payload, ttl })),
                Err(failure) => Err(unusable(&format!("an unusable row ({})", failure.message))),
            },
        }
    }

    /// A database compares loosely: `01` and `1abc` find row 1. Only the row that gives back this
    /// very key counts.
    fn only_row(&self, key: &[u8], block: &Block) -> Result<Option<Loaded>, Failure> {
        let prepared = Preparer::new(&self.shape, false)
            .block(block)
            .map_err(|(_, failure)| failure)?;
        if let Some((_, failure)) = prepared.bad.into_iter().next() {
            return Err(failure.at("the query's row"));
        }
        let rows = prepared
            .good
            .iter()
            .map(|row| spool::read_record(&prepared.spool[row.bytes.clone()]));
        let mut rows = rows.filter(|row| row.key == key);
        match (rows.next(), rows.next()) {
            (row, None) => Ok(row.map(Loaded::from)),
            _ => Err(Failure::usage(format!(
                "the query gives more than one row for {}",
                printable(key)
            ))
            .fix("make it give one row a key, or add a field to --key")),
        }
    }
}

impl Loaded {
    /// A payload given directly, which must be JSON.
    pub fn from_json(text: &str) -> Result<Loaded, Failure> {
        let (payload, ttl) = Preparer::new(&Shape::default(), false).payload_of(text)?;
        Ok(Loaded { payload, ttl })
    }
}

impl From<spool::Row<'_>> for Loaded {
    fn from(row: spool::Row) -> Loaded {
        Loaded {
            payload: row.payload.to_vec(),
            ttl: row.ttl,
        }
    }
}
