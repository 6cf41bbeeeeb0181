//! What a pass learns of one cache before it writes: its rows, and the keys that have none.

use super::gone::Rowless;
use crate::cache::{Names, Origin};
use crate::error::Failure;
use crate::key::Fingerprint;
use crate::ops::Work;
use crate::ops::sources::{Loadable, require_rows};
use crate::run::Run;
use crate::source::{self, Checked};
use crate::text::count;

enum SurveyedRows<'s> {
    OfFile(&'s Checked),
    Streamed(Box<Checked>),
}

pub struct Survey<'s> {
    rows: SurveyedRows<'s>,
    pub rowless: Rowless,
    /// In a service, the keys of the rows that could not be made into values.
    pub bad_keys: Names,
}

impl<'s> Survey<'s> {
    pub fn of(work: &mut Work, source: &'s Loadable) -> Result<Survey<'s>, Failure> {
        let mut bad_keys = Names::default();
        let (rows, keys) = match source.loader.file_rows() {
            Some(rows) => (SurveyedRows::OfFile(rows), rows.keys()?),
            None => {
                let rows = stream(&source.cache.origin, work.run)?;
                let mut keys = rows.keys()?;
                let own = rows
                    .bad
                    .keys
                    .iter()
                    .filter(|key| source.loader.accepts(key).is_ok());
                for key in own.filter(|_| work.queue.is_some()) {
                    keys.insert(Fingerprint::of(key));
                    bad_keys.push(key);
                }
                (SurveyedRows::Streamed(Box::new(rows)), keys)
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
            SurveyedRows::OfFile(rows) => rows,
            SurveyedRows::Streamed(rows) => rows,
        }
    }
}

/// A live table may be empty, and one bad row in it does not stop the others.
fn stream(origin: &Origin, run: &Run) -> Result<Checked, Failure> {
    let source = origin.required_source()?;
    let rows = source::check_even_if_empty(source, &origin.shape, run)?;
    require_rows(origin, source, rows.source_rows())?;
    for row in rows.bad.faulty() {
        run.warn(format!("skipped {}", row.failure.message));
    }
    if let Some(failure) = rows.bad.unsettled() {
        run.warn(format!(
            "skipped: {}\n{}",
            failure.message,
            failure.fix.as_deref().unwrap_or_default()
        ));
    }
    let undescribed = rows.bad.undescribed();
    if undescribed > 0 {
        run.warn(format!("skipped {}", count(undescribed, "more bad row")));
    }
    Ok(rows)
}
