//! Fetches the rows of given keys, from any kind of source. Threads may share a loader.

use std::path::PathBuf;

use serde_json::value::RawValue;

use super::group::{Group, Groups};
use super::loaded::{Entry, Loaded};
use super::prepare::Preparer;
use super::timer::LoadTimer;
use super::{Checked, Shape, Source, check, exec, sql};
use crate::error::{Failure, FailureKind};
use crate::key::Fingerprint;
use crate::run::Run;
use crate::text::printable;

const FILE_BATCH_KEYS: usize = 500;

enum LoadsFrom {
    File(Box<Indexed>),
    Exec {
        command: String,
        folder: PathBuf,
        max_row_size: usize,
    },
    Sql(Box<sql::Lookup>),
}

pub struct Loader {
    shape: Shape,
    origin: LoadsFrom,
    run: Run,
}

impl Loader {
    /// Checks a file whole. A database is not contacted until it is needed.
    pub fn open(source: &Source, shape: &Shape, run: &Run) -> Result<Loader, Failure> {
        let origin = match source {
            Source::Exec {
                command,
                folder,
                max_row_size,
            } => LoadsFrom::Exec {
                command: command.clone(),
                folder: folder.clone(),
                max_row_size: *max_row_size,
            },
            Source::Sql(sql) => LoadsFrom::Sql(Box::new(sql::Lookup::new(sql, shape, run)?)),
            Source::File(_) => LoadsFrom::File(Box::new(Indexed::new(source, shape, run)?)),
        };
        Ok(Loader {
            shape: shape.clone(),
            origin,
            run: run.clone(),
        })
    }

    /// A file's rows, which are checked when it is opened.
    pub fn file_rows(&self) -> Option<&Checked> {
        match &self.origin {
            LoadsFrom::File(file) => Some(&file.rows),
            _ => None,
        }
    }

    /// Finds a bad query or login now, before any lock is taken.
    pub fn rehearse(&self, timer: &mut LoadTimer) -> Result<(), Failure> {
        match &self.origin {
            LoadsFrom::Sql(lookup) => lookup.rehearse(&mut || timer.tick()),
            _ => Ok(()),
        }
    }

    /// Refuses a key that no row could have, which must not be taken for one that is gone.
    pub fn accepts(&self, key: &[u8]) -> Result<(), Failure> {
        match &self.shape.key {
            Some(template) if template.read(key).is_none() => Err(Failure::new(
                FailureKind::Unmet,
                format!("it does not fit the key template {template}"),
            )),
            _ => Ok(()),
        }
    }

    /// How many keys are worth giving to [`Self::load_many`] at once.
    pub fn batch_keys(&self) -> usize {
        match &self.origin {
            LoadsFrom::File(_) => FILE_BATCH_KEYS,
            LoadsFrom::Exec { .. } => 1,
            LoadsFrom::Sql(lookup) => lookup.batch_keys(),
        }
    }

    /// An entry for each key, in order. The outer error is a failure of the whole load.
    pub fn load_many(&self, keys: &[&[u8]], timer: &mut LoadTimer) -> Result<Vec<Entry>, Failure> {
        let mut entries = match &self.origin {
            LoadsFrom::File(file) => keys.iter().map(|key| file.load(key)).collect(),
            LoadsFrom::Sql(lookup) => lookup.load(keys, &mut || timer.tick())?,
            LoadsFrom::Exec {
                command,
                folder,
                max_row_size,
            } => {
                let mut entries = Vec::new();
                for key in keys {
                    let fields = self.shape.read_key(key).unwrap_or_default();
                    let output = exec::run(command, folder, key, &fields, *max_row_size, timer);
                    if output.is_err() {
                        // A timeout or an interruption ends the whole load.
                        timer.check()?;
                    }
                    entries.push(output.and_then(|output| self.printed(key, &output)));
                }
                entries
            }
        };
        for (key, entry) in keys.iter().zip(&mut entries) {
            if let Ok(None) = entry {
                *entry = self.confirm_gone(key).map(|()| None);
            }
        }
        Ok(entries)
    }

    /// Finding no row proves nothing unless the key's fields were read rightly.
    fn confirm_gone(&self, key: &[u8]) -> Result<(), Failure> {
        self.accepts(key)?;
        match (&self.origin, &self.shape.key) {
            (LoadsFrom::File(_), _) => Ok(()),
            (_, Some(template)) if template.is_ambiguous(key) => Err(Failure::failed(format!(
                "no row was found, but the key splits into {template} in several ways"
            ))
            .fix("refresh it from a file, or use a separator that the fields never hold")),
            _ => Ok(()),
        }
    }

    fn printed(&self, key: &[u8], output: &[u8]) -> Entry {
        let text = str::from_utf8(output).map_err(|_| self.unusable("text that is not UTF-8"))?;
        let mut preparer = Preparer::new(&self.shape, false);
        match (text.trim(), &self.shape.grouping) {
            ("", _) => Err(self.unusable("nothing")),
            ("null", _) => Ok(None),
            (row, None) => self.printed_row(&mut preparer, row).map(Some),
            (rows, Some(grouping)) => {
                let rows: Vec<&RawValue> =
                    serde_json::from_str(rows).map_err(|_| self.unusable("no JSON array"))?;
                let mut groups = Groups::default();
                for (line, row) in (1..).zip(rows) {
                    let row = self.printed_row(&mut preparer, row.get())?;
                    groups.add(&preparer.labelled(key), line, &row.payload);
                }
                groups
                    .finish(grouping)
                    .next()
                    .map_or(Ok(None), Group::entry)
            }
        }
    }

    fn printed_row(&self, preparer: &mut Preparer, row: &str) -> Result<Loaded, Failure> {
        let (payload, ttl) = preparer.payload_of(row).map_err(|failure| {
            if preparer.is_unsettled() {
                return failure;
            }
            self.unusable(&format!("an unusable row ({})", failure.message))
        })?;
        for field in preparer.lacking_columns() {
            self.run.warn(format!(
                "the --exec command printed no field {}, so the payload lacks it; check --columns",
                printable(field)
            ));
        }
        Ok(Loaded { payload, ttl })
    }

    fn unusable(&self, printed: &str) -> Failure {
        Failure::failed(format!("the --exec command printed {printed}")).fix(
            match self.shape.grouping {
                Some(_) => {
                    "it must print the key's rows as a JSON array, which is [] if there are none"
                }
                None => "it must print the payload as JSON, or null for an item that is gone",
            },
        )
    }
}

/// A checked file.
struct Indexed {
    rows: Checked,
    /// Where each key's row is, in order of fingerprint.
    offsets: Vec<(Fingerprint, u64)>,
}

impl Indexed {
    fn new(source: &Source, shape: &Shape, run: &Run) -> Result<Indexed, Failure> {
        let checked = check(source, shape, run)?;
        checked.all_good(false)?;
        let mut offsets = Vec::with_capacity(checked.rows as usize);
        let mut cursor = checked.spool.rows();
        loop {
            let offset = cursor.offset();
            let Some(row) = cursor.next_key()? else {
                break;
            };
            offsets.push((Fingerprint::of(row.key), offset));
        }
        offsets.sort_unstable();
        Ok(Indexed {
            rows: checked,
            offsets,
        })
    }

    fn load(&self, key: &[u8]) -> Entry {
        let wanted = Fingerprint::of(key);
        let Ok(found) = self.offsets.binary_search_by_key(&wanted, |entry| entry.0) else {
            return Ok(None);
        };
        let mut cursor = self.rows.spool.row_at(self.offsets[found].1);
        Ok(cursor.next()?.as_ref().map(Loaded::from))
    }
}
