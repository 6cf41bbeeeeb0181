//! Reads the key of every checked row, for comparing the two.

use crate::error::Failure;
use crate::source::{Checked, Cursor};
use crate::store::{BATCH_BYTES, Details, Found, KeyReader, Pace, Store, Wanted};

/// What a key holds, and its row's payload.
pub type KeyAndRow = (Found, Vec<u8>);

pub struct RowReader<'a> {
    cursor: Cursor<'a>,
    reader: KeyReader<Vec<u8>>,
    has_payloads: bool,
}

impl<'a> RowReader<'a> {
    pub fn new(rows: &'a Checked, details: Details, rate: Option<f64>) -> RowReader<'a> {
        RowReader {
            cursor: rows.cursor(),
            reader: KeyReader::new(details, Pace::new(rate)),
            has_payloads: true,
        }
    }

    /// Gives empty payloads, which is quicker.
    pub fn without_payloads(self) -> RowReader<'a> {
        RowReader {
            has_payloads: false,
            ..self
        }
    }

    pub fn next(&mut self, store: &mut Store) -> Result<Option<Vec<KeyAndRow>>, Failure> {
        let mut feed = |_: &mut Store, most| {
            let mut wanted = Vec::with_capacity(most);
            let mut bytes = 0;
            while wanted.len() < most && bytes < BATCH_BYTES {
                let row = if self.has_payloads {
                    self.cursor.next()?
                } else {
                    self.cursor.next_key()?
                };
                let Some(row) = row else { break };
                bytes += row.payload.len();
                wanted.push(Wanted::new(row.key.to_vec(), row.payload.to_vec()));
            }
            Ok((!wanted.is_empty()).then_some(wanted))
        };
        self.reader.next(store, &mut feed)
    }
}
