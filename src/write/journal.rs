//! Every change that a run has made, kept for the audit in memory and then in a temporary file.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use tempfile::SpooledTempFile;

use super::audit::{WriteRecord, Writes, Written};
use super::change::Digest;
use crate::error::Failure;
use crate::platform::TEMP_VARIABLE;
use crate::store::{Action, Ttl};
use crate::time;
use crate::value::collection::RedisType;

const IN_MEMORY: usize = 1 << 20;
const NO_TTL: i64 = 0;
const KEEP_TTL: i64 = -1;

pub(super) struct Journal {
    file: BufWriter<SpooledTempFile>,
}

fn disk(error: io::Error) -> Failure {
    let folder = std::env::temp_dir();
    Failure::failed(format!(
        "cannot keep a list of the writes in {}: {error}",
        folder.display()
    ))
    .fix(format!(
        "point {TEMP_VARIABLE} at a folder with room for a copy of the values"
    ))
}

impl Journal {
    pub fn new() -> Journal {
        Journal {
            file: BufWriter::with_capacity(1 << 16, SpooledTempFile::new(IN_MEMORY)),
        }
    }

    pub fn add(&mut self, key: &[u8], before: Digest, action: &Action) -> Result<(), Failure> {
        let number = |ttl: Ttl| match ttl {
            Ttl::Never => NO_TTL,
            Ttl::Keep => KEEP_TTL,
            Ttl::Millis(ms) => time::now().saturating_add(ms).max(1),
        };
        let (kind, bytes, ttl): (u8, &[u8], i64) = match action {
            Action::Set(value, ttl) => (b's', value, number(*ttl)),
            // Its kind is its type's number, which no letter has.
            Action::Fill(redis_type, text, ttl) => (*redis_type as u8, text, number(*ttl)),
            Action::Revive(dump, ttl) => (b'r', dump, number(Ttl::from(*ttl))),
            Action::Delete => (b'd', b"", NO_TTL),
            Action::Unlock { had_ttl: true } => (b'u', b"", KEEP_TTL),
            Action::Unlock { had_ttl: false } => (b'u', b"", NO_TTL),
        };
        let fields: [&[u8]; 7] = [
            &[kind],
            &before.0.to_le_bytes(),
            &ttl.to_le_bytes(),
            &(key.len() as u64).to_le_bytes(),
            key,
            &(bytes.len() as u64).to_le_bytes(),
            bytes,
        ];
        fields
            .iter()
            .try_for_each(|field| self.file.write_all(field))
            .map_err(disk)
    }
}

fn read_number(file: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

fn read_bytes(file: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; read_number(file)? as usize];
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn read_entry(file: &mut impl BufRead) -> io::Result<Option<Written>> {
    let Some(kind) = file.fill_buf()?.first().copied() else {
        return Ok(None);
    };
    file.consume(1);
    let before = Digest(read_number(file)?);
    let ttl = match read_number(file)? as i64 {
        NO_TTL => Ttl::Never,
        KEEP_TTL => Ttl::Keep,
        end => Ttl::Millis(end - time::now()),
    };
    let key = read_bytes(file)?;
    let bytes = read_bytes(file)?;
    let action = match (kind, ttl) {
        (b's', _) => Action::Set(bytes, ttl),
        (b'r', Ttl::Millis(ms)) => Action::Revive(bytes, Some(ms)),
        (b'r', _) => Action::Revive(bytes, None),
        (b'd', _) => Action::Delete,
        _ => match RedisType::ALL.get(usize::from(kind)) {
            Some(redis_type) => Action::Fill(*redis_type, bytes, ttl),
            None => Action::Unlock {
                had_ttl: ttl == Ttl::Keep,
            },
        },
    };
    Ok(Some(Written {
        key,
        before: Some(before),
        action,
    }))
}

impl WriteRecord for Journal {
    fn replay(&mut self) -> Result<Writes<'_>, Failure> {
        self.file.rewind().map_err(disk)?;
        let mut file = BufReader::new(self.file.get_mut());
        let next = move || read_entry(&mut file).map_err(disk).transpose();
        Ok(Box::new(std::iter::from_fn(next)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_action_is_replayed_as_it_was_added() {
        let actions = [
            Action::Set(vec![7; 2 * IN_MEMORY], Ttl::Keep),
            Action::Set(b"a".to_vec(), Ttl::Never),
            Action::Delete,
            Action::Revive(b"dump".to_vec(), None),
            Action::Unlock { had_ttl: true },
            Action::Unlock { had_ttl: false },
            Action::Fill(RedisType::Set, b"[1]".to_vec(), Ttl::Never),
        ];
        let mut journal = Journal::new();
        for (index, action) in actions.iter().enumerate() {
            journal
                .add(&[index as u8], Digest(index as u64), action)
                .unwrap();
        }
        for _ in 0..2 {
            let replayed: Vec<Written> = journal.replay().unwrap().map(Result::unwrap).collect();
            assert!(replayed.iter().map(|written| &written.action).eq(&actions));
            assert_eq!(replayed[3].key, [3]);
            assert_eq!(replayed[3].before, Some(Digest(3)));
        }
    }
}
