//! What a pass learns of one cache before it writes: its rows, and the keys that have none.

use super::gone::Rowless;
use crate::cache::{Names, Origin};
use crate::error::Failure;
use crate::event::cache::CacheEvent;
use crate::event::problem::Problem;
use crate::key::{Fingerprint, Seen};
use crate::ops::Work;
use crate::ops::sources::{Loadable, require_rows};
use crate::run::Run;
use crate::source::{self, Checked};

enum Rows<'s> {
    OfFile(&'s Checked),
    Streamed(Box<Checked>),
}

pub struct Survey<'s> {
    rows: Rows<'s>,
    pub rowless: Rowless,
    /// In a service, the keys of the rows that could not be made into values.
    pub bad_keys: Names,
}

impl<'s> Survey<'s> {
    pub fn of(work: &mut Work, source: &'s Loadable) -> Result<Survey<'s>, Failure> {
        let mut bad_keys = Names::default();
        let (rows, keys) = match source.loader.file_rows() {
            Some(rows) => (Rows::OfFile(rows), keys_of(rows)?),
            None => {
                let mut rows = stream(&source.cache.origin, work.run)?;
                let mut keys = std::mem::take(&mut rows.keys);
                let own = rows
                    .bad
                    .keys
                    .iter()
                    .filter(|key| source.loader.accepts(key).is_ok());
                for key in own.filter(|_| work.queue.is_some()) {
                    keys.insert(Fingerprint::of(key));
                    bad_keys.push(key);
                }
                (Rows::Streamed(Box::new(rows)), keys)
            }
        };
        let rowless = Rowless::find(work, source, keys)?;
        Ok(Survey {
            rows,
            rowless,
            bad_keys,
        })
    }

    pub fn rows(&self) -> &Checked {
        match &self.rows {
            Rows::OfFile(rows) => rows,
            Rows::Streamed(rows) => rows,
        }
    }
}

fn keys_of(rows: &Checked) -> Result<Seen, Failure> {
    let mut keys = Seen::default();
    let mut cursor = rows.cursor();
    while let Some(row) = cursor.next_key()? {
        keys.insert(Fingerprint::of(row.key));
    }
    Ok(keys)
}

/// A live table may be empty, and one bad row in it does not stop the others.
fn stream(origin: &Origin, run: &Run) -> Result<Checked, Failure> {
    let source = origin.source()?.ok_or(Problem::NoRows)?;
    let rows = source::check_even_if_empty(source, &origin.shape, run)?;
    require_rows(origin, source, rows.rows)?;
    for row in rows.bad.faulty() {
        let failure = row.failure.clone();
        run.emit(CacheEvent::SkippedRow { failure });
    }
    if let Some(failure) = rows.bad.unsettled() {
        run.emit(CacheEvent::SkippedUnproven { failure });
    }
    let undescribed = rows.bad.undescribed();
    if undescribed > 0 {
        run.emit(CacheEvent::SkippedMoreRows { rows: undescribed });
    }
    Ok(rows)
}
