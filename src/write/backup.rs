//! The `--backup` file: JSON Lines, a header and then a record for each key about to be changed.
//!
//! Records reach the disk before their keys are written, so a run that is killed can be undone.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::change::{Change, Digest};
use crate::error::Failure;
use crate::input;
use crate::store::{Store, Stored};
use crate::time;
use crate::value::collection::RedisType;

const FORMAT: &str = "cachectl-backup";
const VERSION: u32 = 1;
/// Redis's largest value, in base64.
const LONGEST_LINE: u64 = 1 << 30;

#[derive(Serialize, Deserialize)]
pub struct BackupHeader {
    format: String,
    version: u32,
    #[serde(default)]
    pub command: String,
    #[serde(default)]
    pub server: String,
    #[serde(default)]
    pub created_at_ms: i64,
}

/// Text where it is UTF-8, so that a backup can be searched.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Bytes {
    Text(String),
    Binary {
        base64: String,
    },
    /// A value of another Redis type.
    Dump {
        dump: String,
    },
}

impl Bytes {
    fn of(bytes: &[u8]) -> Bytes {
        str::from_utf8(bytes).map_or_else(
            |_| Bytes::Binary {
                base64: BASE64_STANDARD.encode(bytes),
            },
            |text| Bytes::Text(text.into()),
        )
    }

    fn decode(self) -> Option<Vec<u8>> {
        match self {
            Bytes::Text(text) => Some(text.into_bytes()),
            Bytes::Binary { base64: encoded } | Bytes::Dump { dump: encoded } => {
                BASE64_STANDARD.decode(encoded).ok()
            }
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct BackupLine {
    key: Bytes,
    #[serde(deserialize_with = "Option::deserialize")]
    old: Option<Bytes>,
    deleted_at_ms: Option<i64>,
    #[serde(deserialize_with = "Option::deserialize")]
    left: Option<String>,
    /// For a collection, `old` and `left` are of its text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    old_type: Option<RedisType>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    left_type: Option<RedisType>,
}

pub enum Old {
    Absent,
    /// With no type, a string.
    Bytes(Option<RedisType>, Vec<u8>),
    Dump(Vec<u8>),
}

pub struct BackupRecord {
    pub key: Vec<u8>,
    pub old: Old,
    /// When the old Redis TTL would have ended.
    pub deleted_at: Option<i64>,
    left: Option<String>,
    left_type: Option<RedisType>,
}

fn digest(value: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(value))
}

impl BackupRecord {
    /// Whether the key holds what the run left in it.
    pub fn is_as_left(&self, stored: &Stored) -> bool {
        !matches!(stored, Stored::Other(_))
            && stored.redis_type() == self.left_type
            && stored.bytes().map(digest) == self.left
    }

    pub fn has_collection(&self) -> bool {
        self.left_type.is_some() || matches!(self.old, Old::Bytes(Some(_), _))
    }

    pub fn left(&self) -> Digest {
        let parse = |left: &String| u128::from_str_radix(left, 16).ok();
        match self.left.as_ref().and_then(parse) {
            Some(digest) => Digest(digest as u64),
            None => Digest::ABSENT,
        }
    }

    /// One record for two changes of a key. If someone else wrote in between, theirs is what to
    /// go back to.
    pub fn then(self, next: BackupRecord) -> BackupRecord {
        let is_chain = match &next.old {
            Old::Absent => self.left.is_none(),
            Old::Bytes(old_type, old) => {
                self.left_type == *old_type && self.left == Some(digest(old))
            }
            Old::Dump(_) => false,
        };
        if is_chain {
            BackupRecord {
                left: next.left,
                left_type: next.left_type,
                ..self
            }
        } else {
            next
        }
    }
}

pub struct Backup {
    path: PathBuf,
    file: File,
}

impl Backup {
    /// Never overwrites: the file that is there may be the only way to undo an earlier run.
    pub fn create(path: &Path, command: &str, store: &Store) -> Result<Backup, Failure> {
        let file = crate::platform::create_private(path).map_err(|error| {
            Failure::usage(format!(
                "cannot create the backup {}: {error}",
                path.display()
            ))
            .fix("name a new file in a folder that you can write to")
        })?;
        let mut backup = Backup {
            path: path.into(),
            file,
        };
        let header = BackupHeader {
            format: FORMAT.into(),
            version: VERSION,
            command: command.into(),
            server: store.name(),
            created_at_ms: time::now(),
        };
        backup.append(&[header])?;
        // Makes the file's name durable too, where the file system allows it.
        let _ = File::open(
            path.parent()
                .filter(|folder| folder.is_dir())
                .unwrap_or(Path::new(".")),
        )
        .and_then(|folder| folder.sync_all());
        Ok(backup)
    }

    pub fn is_empty(path: &Path) -> bool {
        let first = BackupReader::open(path).and_then(|mut reader| {
            reader.rewind()?;
            reader.next()
        });
        matches!(first, Ok(None))
    }

    pub fn save(&mut self, store: &mut Store, changes: &[Change]) -> Result<(), Failure> {
        let mut lines = Vec::with_capacity(changes.len());
        for Change { found, action, .. } in changes {
            lines.push(BackupLine {
                key: Bytes::of(&found.key),
                old: match &found.stored {
                    Stored::Other(_) => store.dump(&found.key)?.map(|dump| Bytes::Dump {
                        dump: BASE64_STANDARD.encode(dump),
                    }),
                    stored => stored.bytes().map(Bytes::of),
                },
                deleted_at_ms: found.ttl.map(|ttl| time::now().saturating_add(ttl)),
                left: action.value().map(digest),
                old_type: found.stored.redis_type(),
                left_type: action.redis_type(),
            });
        }
        self.append(&lines)
    }

    fn append(&mut self, lines: &[impl Serialize]) -> Result<(), Failure> {
        let mut bytes = Vec::new();
        let written = lines.iter().try_for_each(|line| {
            serde_json::to_writer(&mut bytes, line).map(|()| bytes.push(b'\n'))
        });
        written
            .map_err(Into::into)
            .and_then(|()| self.file.write_all(&bytes))
            .and_then(|()| self.file.sync_data())
            .map_err(|error| {
                Failure::failed(format!(
                    "cannot write the backup {}: {error}",
                    self.path.display()
                ))
                .fix("the run stopped before changing any key that is not in it")
            })
    }
}

pub struct BackupReader {
    path: PathBuf,
    file: BufReader<File>,
    line: u64,
}

fn unreadable(path: &Path, error: io::Error) -> Failure {
    Failure::usage(format!("cannot read {}: {error}", path.display())).fix("check the path")
}

impl BackupReader {
    /// A backup is read more than once, so it is first copied: it may be a pipe, or packed.
    pub fn open(path: &Path) -> Result<BackupReader, Failure> {
        let open = || {
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut input::open(path)?, &mut copy)?;
            Ok(copy)
        };
        Ok(BackupReader {
            path: path.into(),
            file: BufReader::new(open().map_err(|error| unreadable(path, error))?),
            line: 0,
        })
    }

    /// Goes to the start, and reads the header.
    pub fn rewind(&mut self) -> Result<BackupHeader, Failure> {
        let path = self.path.clone();
        self.file
            .rewind()
            .map_err(|error| unreadable(&path, error))?;
        self.line = 0;
        let header = self
            .line(4096)?
            .and_then(|line| serde_json::from_slice::<BackupHeader>(&line).ok());
        match header.filter(|header| header.format == FORMAT) {
            Some(header) if header.version == VERSION => Ok(header),
            Some(header) => Err(Failure::usage(format!(
                "{} is a backup of format version {}",
                path.display(),
                header.version
            ))
            .fix(format!(
                "this cachectl reads version {VERSION}; use the one that wrote it, or a later one"
            ))),
            None => Err(
                Failure::usage(format!("{} is not a cachectl backup", path.display()))
                    .fix("give the file that --backup wrote"),
            ),
        }
    }

    /// A last line that is cut off is from a run that was killed before it wrote that key.
    pub fn next(&mut self) -> Result<Option<BackupRecord>, Failure> {
        let Some(text) = self.line(LONGEST_LINE)? else {
            return Ok(None);
        };
        let record = serde_json::from_slice::<BackupLine>(&text)
            .ok()
            .and_then(|line| {
                let old = match line.old {
                    None => Old::Absent,
                    Some(dump @ Bytes::Dump { .. }) => Old::Dump(dump.decode()?),
                    Some(bytes) => {
                        let bytes = bytes.decode()?;
                        if line.old_type.is_some_and(|of| of.items(&bytes).is_empty()) {
                            return None;
                        }
                        Old::Bytes(line.old_type, bytes)
                    }
                };
                Some(BackupRecord {
                    key: line.key.decode()?,
                    old,
                    deleted_at: line.deleted_at_ms,
                    left: line.left,
                    left_type: line.left_type,
                })
            });
        if record.is_none() && (text.ends_with(b"\n") || text.len() as u64 == LONGEST_LINE) {
            return Err(Failure::usage(format!(
                "{} line {}: the record is damaged",
                self.path.display(),
                self.line
            ))
            .fix("remove that line to restore the other keys"));
        }
        Ok(record)
    }

    fn line(&mut self, most: u64) -> Result<Option<Vec<u8>>, Failure> {
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            self.line += 1;
            let read = self.file.by_ref().take(most).read_until(b'\n', &mut line);
            if read.map_err(|error| unreadable(&self.path, error))? == 0 {
                return Ok(None);
            }
        }
        Ok(Some(line))
    }
}
