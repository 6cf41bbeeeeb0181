//! Turns checked rows into batches of keys and values.

use std::ops::Range;

use crate::error::Failure;
use crate::source::Cursor;
use crate::store::{BATCH_BYTES, Overwrite};
use crate::value::collection::RedisType;
use crate::value::envelope::Layout;
use crate::value::format::{Format, Times};
use crate::write::KeyValues;

struct EncodedSpan {
    key: Range<usize>,
    end: usize,
    times: Times,
}

#[derive(Default)]
pub struct Encoded {
    redis_type: Option<RedisType>,
    bytes: Vec<u8>,
    rows: Vec<EncodedSpan>,
}

impl Encoded {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Each write, and when its value goes stale.
    pub fn each(&self) -> impl Iterator<Item = (Overwrite<'_>, Option<i64>)> {
        self.rows.iter().map(|row| {
            let write = Overwrite {
                key: &self.bytes[row.key.clone()],
                redis_type: self.redis_type,
                value: &self.bytes[row.key.end..row.end],
                ttl: row.times.redis_ttl,
            };
            (write, row.times.expires_at)
        })
    }
}

impl KeyValues for Encoded {
    fn overwrites(&self) -> Vec<Overwrite<'_>> {
        self.each().map(|(write, _)| write).collect()
    }
}

pub struct Encoder<'a> {
    format: &'a Format,
    layout: &'a Layout,
    cursor: Cursor<'a>,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(format: &'a Format, layout: &'a Layout, cursor: Cursor<'a>) -> Encoder<'a> {
        Encoder {
            format,
            layout,
            cursor,
        }
    }

    pub fn is_done(&self) -> bool {
        self.cursor.is_done()
    }

    /// Replaces `batch` with the next rows. The same `most` and `now` give the same bytes.
    pub fn fill(&mut self, batch: &mut Encoded, most: usize, now: i64) -> Result<(), Failure> {
        batch.redis_type = self.format.redis_type();
        let Encoded { bytes, rows, .. } = batch;
        bytes.clear();
        rows.clear();
        while rows.len() < most
            && bytes.len() < BATCH_BYTES
            && let Some(row) = self.cursor.next()?
        {
            let key = bytes.len()..bytes.len() + row.key.len();
            bytes.extend_from_slice(row.key);
            let times =
                self.format
                    .encode(self.layout, row.key, row.payload, row.ttl, now, bytes)?;
            rows.push(EncodedSpan {
                key,
                end: bytes.len(),
                times,
            });
        }
        Ok(())
    }
}
