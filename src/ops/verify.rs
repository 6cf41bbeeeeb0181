//! Checks from the source's side that every row has its value, which a scan cannot see.

use std::collections::HashMap;

use super::rows::{KeyAndRow, RowReader};
use crate::cache::{Cache, Outcome, Report, Sink, describe, warn_of_extra_members};
use crate::error::Failure;
use crate::event::reason::Reason;
use crate::key::Key;
use crate::run::Run;
use crate::source::Checked;
use crate::store::{Details, Found, Store};
use crate::time;
use crate::value::envelope::Value;

pub struct Verify<'a> {
    pub cache: &'a Cache,
    pub fresh_until: Option<i64>,
    pub compare_data: bool,
    pub run: &'a Run,
}

impl Verify<'_> {
    /// Failures go to `sink`, and `passed` counts the rest.
    pub fn run(
        &self,
        store: &mut Store,
        rows: &Checked,
        passed: &mut u64,
        sink: &mut Sink,
    ) -> Result<(), Failure> {
        self.run.stage("verifying", Some(rows.rows));
        let details = Details {
            ttls: self.fresh_until.is_some(),
            ..Details::default()
        };
        let mut reader = RowReader::new(rows, details, self.cache.policy.rate);
        if !self.compare_data {
            reader = reader.without_payloads();
        }
        let mut has_differed = false;
        while let Some(batch) = reader.next(store)? {
            self.run.advance(batch.len() as u64);
            let mut unreadable = self.ask_reader(&batch)?;
            for (found, payload) in batch {
                match unreadable
                    .remove(&found.key)
                    .or_else(|| self.fault(&found, &payload))
                {
                    Some(report) => {
                        if report.outcome == Outcome::Different && !has_differed {
                            has_differed = true;
                            self.note_another_form(&found, &payload);
                        }
                        sink(report);
                    }
                    None => *passed += 1,
                }
            }
        }
        Ok(())
    }

    /// The reports for the live values that `--reader` cannot read.
    fn ask_reader(&self, batch: &[KeyAndRow]) -> Result<HashMap<Key, Report>, Failure> {
        let cache = self.cache;
        let Some(reader) = &cache.reader else {
            return Ok(HashMap::new());
        };
        let found = batch.iter().map(|(found, _)| found);
        let live: Vec<&Found> = found
            .filter(|found| cache.payload(&found.stored).is_some())
            .collect();
        let values: Vec<&[u8]> = live
            .iter()
            .filter_map(|found| found.stored.bytes())
            .collect();
        let answers = live
            .iter()
            .zip(reader.objections(&values, &self.run.cancel)?);
        let reports = answers.filter_map(|(found, objection)| {
            let report = Report::new(&found.key, Some(cache), Outcome::Unreadable);
            Some((
                found.key.clone(),
                report.because(Reason::ReaderSays(objection?)),
            ))
        });
        Ok(reports.collect())
    }

    fn note_another_form(&self, found: &Found, wanted: &[u8]) {
        if let Some(live) = self.cache.payload(&found.stored)
            && self.cache.origin.payload_template().is_none()
            && let mismatches = self
                .cache
                .outline(wanted)
                .mismatches(&self.cache.outline(&live))
            && mismatches.iter().any(|found| self.cache.can_show(found))
        {
            self.run.note(
                "the live values have other names, types or date spellings than the rows; \
                 pass --learn or --payload to compare by meaning",
            );
        }
    }

    fn fault(&self, found: &Found, wanted: &[u8]) -> Option<Report> {
        let cache = self.cache;
        let report = |outcome| Report::new(&found.key, Some(cache), outcome);
        if let Err(failure) = found.stored.readable() {
            return Some(report(Outcome::Failed).because(failure));
        }
        let value = cache.read(&found.stored);
        let unlike =
            |outcome| Some(report(outcome).because(Reason::Holds(describe(value.as_ref()))));
        let envelope = match &value {
            None => return Some(report(Outcome::Missing)),
            Some(value) if cache.policy.only_missing && !matches!(value, Value::Null) => {
                return None;
            }
            Some(Value::Plain) if cache.format.layout.is_none() => None,
            Some(Value::Envelope(_)) if cache.format.layout.is_none() => {
                return unlike(Outcome::Different);
            }
            Some(Value::Envelope(envelope)) => Some(envelope),
            Some(Value::Null) => return unlike(Outcome::Null),
            Some(Value::Plain) => return unlike(Outcome::Plain),
            Some(Value::Malformed(_)) => return unlike(Outcome::Malformed),
            Some(Value::Foreign(_)) => return unlike(Outcome::Foreign),
        };
        let report = |outcome| Report {
            expires_at: envelope.map(|envelope| envelope.expires_at(&cache.format.zone)),
            ..report(outcome)
        };
        envelope.inspect(|envelope| warn_of_extra_members(envelope, self.run));
        if envelope.is_some_and(|envelope| !envelope.has_data()) {
            return Some(report(Outcome::NoData).because(Reason::EmptyEnvelope));
        }
        if self.compare_data {
            let live = match envelope {
                Some(envelope) => envelope.payload(),
                None => cache.payload(&found.stored),
            };
            let live = live.unwrap_or_default();
            let differences = cache.format.differences(&live, wanted);
            if !differences.is_empty() {
                return Some(Report {
                    differences,
                    ..report(Outcome::Different)
                });
            }
        }
        let until = self.fresh_until?;
        if envelope.is_some_and(|envelope| cache.expiry_of(envelope, self.run) <= until) {
            return Some(report(Outcome::Stale).because(Reason::NotFreshEnough));
        }
        let ttl = found.ttl?;
        (time::now().saturating_add(ttl) <= until)
            .then(|| report(Outcome::HasTtl).because(Reason::RedisDeletesIn(ttl)))
    }
}
