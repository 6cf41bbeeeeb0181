//! Turns checked rows into batches of keys and envelopes.

use crate::cache::Cache;
use crate::error::Failure;
use crate::key::Key;
use crate::source::Cursor;
use crate::store::BATCH_BYTES;
use crate::value::envelope::Layout;

struct Place {
    key: usize,
    value: usize,
    end: usize,
    expires_at: i64,
}

#[derive(Default)]
pub struct Encoded {
    bytes: Vec<u8>,
    rows: Vec<Place>,
}

impl Encoded {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn pairs(&self) -> Vec<[&[u8]; 2]> {
        self.rows
            .iter()
            .map(|row| {
                [
                    &self.bytes[row.key..row.value],
                    &self.bytes[row.value..row.end],
                ]
            })
            .collect()
    }

    pub fn keys(&self) -> Vec<Key> {
        self.pairs()
            .into_iter()
            .map(|[key, _]| key.to_vec())
            .collect()
    }

    /// An envelope and its expiry.
    pub fn value(&self, index: usize) -> (&[u8], i64) {
        let row = &self.rows[index];
        (&self.bytes[row.value..row.end], row.expires_at)
    }

    /// The earliest and the latest.
    pub fn expiries(&self) -> Option<(i64, i64)> {
        let all = || self.rows.iter().map(|row| row.expires_at);
        all().min().zip(all().max())
    }
}

pub struct Encoder<'a> {
    cache: &'a Cache,
    layout: &'a Layout,
    cursor: Cursor<'a>,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(cache: &'a Cache, layout: &'a Layout, cursor: Cursor<'a>) -> Encoder<'a> {
        Encoder {
            cache,
            layout,
            cursor,
        }
    }

    pub fn is_done(&self) -> bool {
        self.cursor.is_done()
    }

    /// Replaces `batch` with the next rows. The same `most` and `now` give the same bytes.
    pub fn fill(&mut self, batch: &mut Encoded, most: usize, now: i64) -> Result<(), Failure> {
        batch.bytes.clear();
        batch.rows.clear();
        while batch.rows.len() < most && batch.bytes.len() < BATCH_BYTES {
            let Some(row) = self.cursor.next()? else {
                break;
            };
            let key = batch.bytes.len();
            batch.bytes.extend_from_slice(row.key);
            let expires_at = self
                .layout
                .settle(self.cache.format.lifetime.expiry(row.key, now, row.ttl));
            self.layout.write(
                row.payload,
                expires_at,
                &self.cache.format.zone,
                &mut batch.bytes,
            );
            batch.rows.push(Place {
                key,
                value: key + row.key.len(),
                end: batch.bytes.len(),
                expires_at,
            });
        }
        Ok(())
    }
}
